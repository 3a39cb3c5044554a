import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import test from "node:test";

import { Project, button, shows } from "./rig.mjs";

async function hasSteps(page, count) {
  await page.waitForFunction((it) => document.querySelectorAll("a.step").length === it, count);
}

test("each agent has a lane, and filters narrow the steps", async (t) => {
  const project = await Project.demo(t);
  const page = await project.open();
  await hasSteps(page, project.json("log", "--all").length);
  const heads = await page
    .locator(".lane h2 a:first-child")
    .evaluateAll((all) => all.map((it) => it.title));
  assert.deepEqual(heads.toSorted(), ["claude-code/7d41c2", "codex/019a3f", "gemini-cli/b85e07"]);
  const lefts = await page.locator(".lane").evaluateAll((all) => all.map((it) => it.offsetLeft));
  assert.equal(new Set(lefts).size, 3);
  await shows(page, "before-tax");

  await page.getByLabel("Verdict").selectOption("coached");
  await hasSteps(page, 1);
  await page.getByLabel("Verdict").selectOption("stopped");
  await hasSteps(page, 4);
  await page.getByLabel("Worktree").selectOption({ label: "gift-cards" });
  await hasSteps(page, 2);
  await page.getByRole("searchbox").fill("FORCE");
  await hasSteps(page, 1);
  await page.reload();
  await hasSteps(page, 1);
  assert.equal(await page.getByRole("searchbox").inputValue(), "FORCE");
  await page.getByLabel("Agent").fill("nobody");
  await page.getByRole("link", { name: "Clear the filters" }).click();
  await page.getByLabel("Path").fill("migrations");
  await hasSteps(page, 1);
  await page.getByLabel("Path").fill("");
  await page.getByLabel("Tool").fill("prompt");
  await hasSteps(page, 4);
});

test("new steps come in by themselves, in every tab, and an idle page asks nothing", async (t) => {
  const project = await Project.create(t).serve();
  const page = await project.open();
  await shows(page, "No agent has worked here yet");
  project.hook("UserPromptSubmit", { prompt: "Sort the shelves." });
  await shows(page, "Sort the shelves.");

  const second = await page.context().newPage();
  await second.goto(page.url());
  await shows(second, "Sort the shelves.");
  await page.close();
  project.agentWrites("shelves.txt", "sorted\n");
  await shows(second, "1 file changed");

  await second.waitForTimeout(1000);
  const asked = [];
  second.on("request", (it) => asked.push(it.url()));
  await second.waitForTimeout(1000);
  assert.deepEqual(asked, []);
  project.server.kill();
  await shows(second, "Offline");
});

test("pages of a long journal join up, and a reader keeps their place", async (t) => {
  const project = await Project.create(t).serve();
  for (let number = 0; number < 230; number += 1) project.tries(`echo step-${number}`);
  const page = await project.open();
  await shows(page, "echo step-229");
  const first = await page.locator("a.step").count();
  const read = page.getByText("echo step-150");
  await read.scrollIntoViewIfNeeded();
  const { y } = await read.boundingBox();
  project.tries("echo newest");
  await page.getByText("echo newest").waitFor();
  assert.ok(Math.abs((await read.boundingBox()).y - y) < 2);
  await page.getByRole("link", { name: "Older steps" }).click();
  await shows(page, /^echo step-0$/);
  assert.equal(first + (await page.locator("a.step").count()), 231);
});

test("the keyboard alone opens a step, and its link can be shared", async (t) => {
  const project = await Project.create(t).serve();
  project.agentWrites("price.py", "def price(count):\n    return count * 2\n");
  project.agentWrites("price.py", "def price(count):\n    return count * 3\n", "all written");
  project.tries("cat ~/.ssh/id_rsa");
  const page = await project.open();
  await hasSteps(page, 3);
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  const panel = page.getByRole("complementary");
  await shows(panel, "credential");
  await page.keyboard.press("j");
  await shows(panel, "all written");
  await shows(panel, /price\.py/);
  assert.deepEqual(await panel.locator(".diff mark").allTextContents(), ["2", "3"]);

  await button(page, "Copy link").click();
  await shows(page, "The link is copied");
  const link = await page.evaluate(() => navigator.clipboard.readText());
  assert.match(link, /\/\?step=[0-9a-f]+$/);
  const second = await page.context().newPage();
  await second.goto(link);
  await shows(second, "all written");
  await page.keyboard.press("Escape");
  await panel.waitFor({ state: "hidden" });
  assert.match(await page.evaluate(() => document.activeElement.id), /^step-/);
});

test("a rewind does what was shown or nothing, and can be taken back", async (t) => {
  const project = await Project.create(t).serve();
  project.agentWrites("notes.txt", "one\n");
  project.agentWrites("notes.txt", "two\n");
  const page = await project.open();
  await page.locator("a.step").first().click();
  await button(page, "Rewind").click();
  const dialog = page.getByRole("dialog");
  await shows(dialog, "1 file to change");
  project.write("notes.txt", "mine\n");
  await dialog.getByLabel("Why?").fill("wrong count");
  await button(dialog, "Rewind").click();
  await shows(dialog, "nothing was changed");
  await shows(dialog, "mine");
  assert.equal(project.read("notes.txt"), "mine\n");

  await button(dialog, "Rewind").click();
  await shows(page, "Rewound.");
  assert.equal(project.read("notes.txt"), "one\n");
  assert.match(project.hook("UserPromptSubmit", { prompt: "Go on." }), /wrong count/);
  await button(page.locator(".checkpoint", { hasText: "before a rewind" }), "Rewind").click();
  await shows(dialog, "1 file to change");
  await dialog.getByLabel("Why?").fill("it was right");
  await page.keyboard.press("Enter");
  await dialog.waitFor({ state: "detached" });
  assert.equal(project.read("notes.txt"), "mine\n");
});

test("a step of another worktree is forked from there", async (t) => {
  const page = await (await Project.demo(t)).open();
  await page.locator("a.step", { hasText: "src/gifts.mjs" }).click();
  await page.locator("#fork").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("What should").fill("no shipping on cards");
  await button(dialog, "Fork").click();
  const folder = await dialog.locator(".notice code").first().textContent();
  assert.match(readFileSync(`${folder}/src/gifts.mjs`, "utf8"), /giftCard/);
  assert.ok(existsSync(`${folder}/.git`));
});

test("a step becomes a scar, which then stops the call", async (t) => {
  const project = await Project.create(t).serve();
  assert.equal(project.tries("yarn add left-pad"), "");
  const page = await project.open();
  await page.locator("a.step").click();
  await button(page, "Make a scar of this").click();
  const dialog = page.getByRole("dialog");
  assert.equal(await dialog.getByLabel("Rule").inputValue(), "never run yarn add");
  await dialog.getByLabel("What went wrong").fill("This project uses pnpm.");
  const propose = async (rule, answer) => {
    await dialog.getByLabel("Rule").fill(rule);
    await button(dialog, "Backtest and propose").click();
    await shows(dialog, answer);
  };
  await propose("never jump", "expected a verb");
  await propose("never run cargo publish", "it fires on nothing");
  await propose("never run yarn add", "It would have stopped 1 of 1 call");
  await button(dialog, "Accept").click();
  await shows(dialog, "It is in force");
  assert.match(project.tries("sh -c 'yarn add lodash'"), /This project uses pnpm/);
});

test("lanes hide no checkpoint, and become one list when they do not fit", async (t) => {
  const project = await Project.create(t).serve();
  const allWork = (count) => {
    for (let at = 0; at < count; at += 1) project.tries("ls", { agent_id: `helper-${at}` });
  };
  project.write("notes.txt", "one");
  allWork(3);
  project.run(["checkpoint", "save", "midway"]);
  project.tries("pwd", { agent_id: "helper-2" });
  project.run(["checkpoint", "save", "later"]);
  allWork(3);
  const page = await project.open();
  await shows(page, "sub-agent helper-2");
  await button(page.locator(".checkpoint", { hasText: "midway" }), "Fork").click();
  await page.getByRole("dialog").waitFor();
  await page.keyboard.press("Escape");
  allWork(9);
  allWork(9);
  await shows(page, "claude-code/tester/helper-8 in main");
  assert.equal(await page.locator(".board").evaluate((it) => it.scrollWidth - it.clientWidth), 0);
});

test("a refused edit shows what it asked for, and going back closes a dialog", async (t) => {
  const project = await Project.create(t).serve();
  const input = {
    file_path: `${project.folder}/.git/config`,
    old_string: "bare = false",
    new_string: "bare = true",
  };
  project.hook("PreToolUse", { tool_name: "Edit", tool_input: input });
  const page = await project.open();
  await page.locator("a.step").click();
  await shows(page, "asked for");
  assert.deepEqual(await page.locator(".diff mark").allTextContents(), ["false", "true"]);
  await button(page, "Make a scar of this").click();
  await page.goBack();
  await page.getByRole("dialog").waitFor({ state: "detached" });
  await page.goto(new URL("/nowhere", page.url()).href);
  await shows(page, "There is no such page");
});

test("after a restart on the same port, one tab lets the others in again", async (t) => {
  const project = await Project.create(t).serve();
  const first = await project.open();
  await shows(first, "Live");
  const second = await first.context().newPage();
  await second.goto(first.url());
  await shows(second, "Live");
  project.server.kill();
  await project.server.ended;
  await shows(second, "The viewer has stopped");
  await project.serve("ui", "--no-browser", "--port", new URL(project.address).port);
  project.tries("echo again");
  await first.goto(project.address);
  await shows(first, "echo again");
  await shows(second, "echo again");
});
