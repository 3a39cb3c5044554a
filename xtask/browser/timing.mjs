// Prints, in milliseconds, how long the viewer takes on the journal of the folder that is given.

import { spawn } from "node:child_process";
import { once } from "node:events";

import { chromium } from "playwright-core";

const [folder, home] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
const page = await browser.newPage();
const times = [];

async function time(work) {
  const started = performance.now();
  await work();
  times.push(performance.now() - started);
}

/** Playwright's own waiting looks too seldom to time anything by. */
const drawn = (selector) => page.waitForFunction((it) => document.querySelector(it), selector);

let server;
await time(async () => {
  server = spawn(process.env.JACKSTAY, ["ui", "--no-browser"], {
    cwd: folder,
    env: { HOME: home },
  });
  await page.goto(String(await once(server.stdout, "data")));
  await drawn("a.step");
});
await time(async () => {
  await page.evaluate(() => document.querySelector("a.step").click());
  await drawn(".panel .facts");
});
await time(async () => {
  await page.getByRole("searchbox").fill("no step has this");
  await drawn(".empty");
});
server.kill();
await browser.close();
console.log(JSON.stringify(times));
