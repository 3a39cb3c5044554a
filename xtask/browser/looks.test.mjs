// Every page, wide and narrow, light and dark, full and empty.

import assert from "node:assert/strict";
import test from "node:test";

import { NARROW, Project, WIDE, button, inspect, shows } from "./rig.mjs";

async function tour(project, name, options) {
  const page = await project.open("", options);
  const look = async (what, text) => {
    await shows(page, text);
    await inspect(page, `${name}-${what}`);
  };
  await look("timeline", "Let people buy gift cards.");
  await page.locator("a.step", { hasText: "src/cart.mjs" }).click();
  await look("step", "postage");
  await button(page, "Rewind").and(page.locator("#rewind")).click();
  await look("rewind", "1 file to change");
  await page.keyboard.press("Escape");
  await page.keyboard.press("2");
  await look("inbox", "It would have stopped");
  await page.keyboard.press("3");
  await page.locator(".list a", { hasText: "npm install" }).click();
  await look("hits", "2 calls caught");
  await page.keyboard.press("Escape");
  await page.locator(".list a", { hasText: "never flow" }).click();
  await look("cassette", "The cause");
  await page.keyboard.press("Escape");
  await page.locator(".list a", { hasText: "blocked" }).click();
  await look("gate", "of at most 20");
  await page.keyboard.press("4");
  await look("review", "1 clash");
}

test("no page has a serious fault of accessibility", async (t) => {
  const project = await Project.demo(t);
  await tour(project, "wide-light", { viewport: WIDE });
  await tour(project, "wide-dark", { viewport: WIDE, colorScheme: "dark" });
  await tour(project, "narrow", { viewport: NARROW });
});

test("an empty page says what will fill it", async (t) => {
  const page = await (await Project.create(t).serve()).open();
  const look = async (key, text) => {
    await shows(page, "Live");
    await page.keyboard.press(key);
    await shows(page, text);
    await inspect(page, `empty-${key}`);
  };
  await look("1", "jackstay setup");
  await look("2", "Nothing waits for you");
  await look("3", "jackstay scar suggest");
  await look("4", "No code has changed");
  await look("?", "Search the timeline");
});

test("the theme follows the system until one is chosen", async (t) => {
  const page = await (await Project.create(t).serve()).open("", { colorScheme: "dark" });
  const ground = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  assert.equal(await ground(), "rgb(15, 20, 26)");
  await button(page, "Light").click();
  await page.reload();
  await button(page, "Dark").waitFor();
  assert.equal(await ground(), "rgb(245, 246, 248)");
});
