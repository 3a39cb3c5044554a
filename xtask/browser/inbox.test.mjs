import assert from "node:assert/strict";
import test from "node:test";

import { Project, button, shows } from "./rig.mjs";

/** A click within moments of the list's moving is ignored. */
async function settle(page, text, label, outcome) {
  const card = page.locator("article", { hasText: text });
  await card.waitFor();
  await page.locator(".settling").waitFor({ state: "detached" });
  await button(card, label).click();
  await shows(page.locator("#toast"), outcome);
  await card.waitFor({ state: "detached" });
}

test("a waiting call is allowed or denied, once or for good", async (t) => {
  const project = await Project.create(t).serve();
  const page = await project.open("inbox");
  await shows(page, "Nothing waits for you");
  const runs = (branch) =>
    !project.tries(`git push --force origin ${branch}`, { host: "codex" }).includes("deny");
  const answer = async (branch, label, outcome) => {
    assert.equal(runs(branch), false);
    await page.waitForFunction(() => document.title.startsWith("(1)"));
    await settle(page, `origin ${branch}`, label, outcome);
  };
  await answer("always", "Always allow in this project", "approve --remove");
  assert.deepEqual([runs("always"), runs("always")], [true, true]);
  await answer("never", "Always deny in this project", "Denied");
  await answer("not-now", "Deny once", "Denied");
  assert.deepEqual([runs("never"), runs("not-now"), project.json("approve")], [false, false, []]);
  await answer("once", "Allow once", "make the call again");
  assert.deepEqual([runs("once"), runs("once")], [true, false]);
});

test("a click just as the list moves settles nothing", async (t) => {
  const project = await Project.create(t).serve();
  const page = await project.open("inbox");
  await shows(page, "Nothing waits for you");
  await page.evaluate(() => {
    const observer = new MutationObserver(() => document.querySelector("article button")?.click());
    observer.observe(document.querySelector(".column"), { childList: true });
  });
  project.tries("git push --force", { host: "codex" });
  await shows(page, "Allow once");
  await page.locator(".settling").waitFor({ state: "detached" });
  assert.equal(project.json("approve").length, 1);
});

test("a proposed scar shows its backtest, and is accepted or dismissed", async (t) => {
  const project = await Project.demo(t);
  const page = await project.open("inbox");
  const card = page.locator("article", { hasText: "migrations/**" });
  await shows(card, /It would have stopped 1 of \d+ calls/);
  await shows(card, "001_orders.sql");
  await settle(page, "migrations/**", "Accept", "Accepted");
  assert.match(project.tries("echo x > migrations/002.sql"), /Applied migrations are history/);

  project.run(["scar", "propose", "--rule", "never run npm install", "--why", "Use yarn."]);
  await settle(page, "Use yarn.", "Dismiss", "Dismissed");
  assert.match(project.tries("npm install"), /This project uses pnpm/);
});

test("a held decision stands beside its rival, and either can be kept", async (t) => {
  const project = await Project.demo(t);
  const page = await project.open("inbox");
  const card = page.locator("article", { hasText: "MongoDB" });
  await shows(card, "The judge (heuristic)");
  await shows(card, "are alternatives");
  const [old, held] = await card.locator(".side").all();
  assert.equal((await old.boundingBox()).y, (await held.boundingBox()).y);
  await button(held, "Keep this one").click();
  await shows(page, "Kept datastore: MongoDB");
  assert.deepEqual(
    project.json("decision", "list").map((it) => it.choice),
    ["MongoDB"],
  );
});

test("a paused guard is shown on every page", async (t) => {
  const project = await Project.create(t).serve();
  const page = await project.open("inbox");
  await shows(page, "Live");
  project.run(["pause", "10m"]);
  await shows(page, "Nothing is being stopped: the guard is paused");
});

test("a waiting call names its agent, and leads to all of its text", async (t) => {
  const project = await Project.create(t).serve();
  project.tries(`git push --force # ${"long ".repeat(1500)}the end`, { host: "codex" });
  const page = await project.open("inbox");
  await shows(page, "codex/tester in main wants to run");
  await page.getByRole("link", { name: "See the whole step" }).click();
  await shows(page.getByRole("complementary"), "long the end");
});
