// A real viewer in a throwaway home, a real Chromium, and agents that call the real hook.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  mkdirSync,
  mkdtempSync,
  readFileSync,
  readdirSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";

import { AxeBuilder } from "@axe-core/playwright";
import { chromium } from "playwright-core";

const { JACKSTAY, CHROMIUM, SCREENSHOTS } = process.env;
const PATH = `${dirname(process.execPath)}:/usr/bin:/bin`;
export const WIDE = { width: 1360, height: 820 };
export const NARROW = { width: 390, height: 800 };

const browser = await chromium.launch({ executablePath: CHROMIUM });
after(() => browser.close());

export class Project {
  /** One with no commit and no journal. */
  static create(test) {
    const home = temporaryFolder(test);
    const project = new Project(test, home, join(home, "app"));
    mkdirSync(project.folder);
    project.git("init", "--initial-branch=main");
    return project;
  }

  /** The demo's, with its viewer running. */
  static async demo(test) {
    const root = temporaryFolder(test);
    const { address } = await new Project(test, root, root).serve("demo", "--ui", "--no-browser");
    const home = join(
      root,
      readdirSync(root).find((it) => it.startsWith("jackstay-demo-")),
      "home",
    );
    return Object.assign(new Project(test, home, join(home, "shop")), { address });
  }

  constructor(test, home, folder) {
    Object.assign(this, { test, home, folder, calls: 0 });
    this.env = { HOME: home, TMPDIR: home, PATH, JACKSTAY_JUDGE: "heuristic" };
  }

  git(...words) {
    const identity = ["-c", "user.name=a", "-c", "user.email=a@example.com"];
    execFileSync("git", [...identity, ...words], {
      cwd: this.folder,
      env: this.env,
      stdio: "pipe",
    });
  }

  commit() {
    this.git("add", "--all");
    this.git("commit", "--message", "Work");
  }

  read(name) {
    return readFileSync(join(this.folder, name), "utf8");
  }

  write(name, text) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text);
  }

  run(words, input = "", cwd = this.folder) {
    return spawnSync(JACKSTAY, words, { cwd, env: this.env, input, encoding: "utf8" });
  }

  json(...words) {
    return JSON.parse(this.run([...words, "--json"]).stdout);
  }

  start(...words) {
    const child = spawn(JACKSTAY, words, {
      cwd: this.folder,
      env: this.env,
      stdio: ["ignore", "pipe", "pipe"],
    });
    const ended = once(child, "close");
    endings.get(this.test).unshift(() => child.kill() && ended);
    return Object.assign(child, { ended });
  }

  async serve(...words) {
    const server = this.start(...(words.length > 0 ? words : ["ui", "--no-browser"]));
    let remarks = "";
    server.stderr.on("data", (it) => (remarks += it));
    const failed = server.ended.then(() => [`it ended: ${remarks}`]);
    const [line] = await Promise.race([once(server.stdout, "data"), failed]);
    assert.match(String(line), /^http:\/\/127\.0\.0\.1:\d+\/#token=[0-9a-f]{32}\n$/);
    return Object.assign(this, { server, address: String(line).trim() });
  }

  /** What the hook prints for one of Claude Code's events. */
  hook(event, { host = "claude-code", cwd = this.folder, ...fields }) {
    const payload = { hook_event_name: event, session_id: "tester", cwd, ...fields };
    return this.run(["hook", host], JSON.stringify(payload), cwd).stdout;
  }

  /** The command is only text for the guard to judge. */
  tries(command, fields = {}) {
    const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `use-${this.calls++}` };
    return this.hook("PreToolUse", { ...call, ...fields });
  }

  agentWrites(name, content, output = "") {
    const input = { file_path: join(this.folder, name), content };
    const call = { tool_name: "Write", tool_input: input, tool_use_id: `use-${this.calls++}` };
    this.hook("PreToolUse", call);
    this.write(name, content);
    this.hook("PostToolUse", { ...call, tool_response: output });
  }

  /** A script's error, or a breach of the content security policy, fails the test. */
  async open(path = "", { viewport = WIDE, colorScheme = "light", address = this.address } = {}) {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport, colorScheme, permissions });
    const faults = [];
    context.setDefaultTimeout(20_000);
    context.on("weberror", (it) => faults.push(it.error().stack));
    context.on("console", (it) => it.text().startsWith("Failed to load") || faults.push(it.text()));
    endings.get(this.test).unshift(() => context.close());
    endings.get(this.test).push(() => assert.deepEqual(faults, []));
    const page = await context.newPage();
    await page.goto(address.replace("/#", `/${path}#`));
    return page;
  }
}

/** What is left to do when each test ends, in order. */
const endings = new Map();

function temporaryFolder(test) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "jackstay-browser-")));
  const steps = [() => rmSync(folder, { recursive: true })];
  endings.set(test, steps);
  test.after(() => steps.reduce((last, step) => last.then(step), Promise.resolve()));
  return folder;
}

/** Waits until it does. */
export function shows(place, text) {
  return place.getByText(text).filter({ visible: true }).first().waitFor();
}

export function button(place, name) {
  return place.getByRole("button", { name, exact: true });
}

/** Scans the page as it is, and keeps a picture of it. */
export async function inspect(page, name) {
  await page.locator("[aria-busy=true]").first().waitFor({ state: "detached" });
  const { violations, passes } = await new AxeBuilder({ page }).analyze();
  const serious = violations.filter((it) => ["serious", "critical"].includes(it.impact));
  assert.ok(passes.length > 10);
  assert.deepEqual(
    serious.flatMap((it) => it.nodes.map((node) => `${name}: ${it.id}: ${node.html}`)),
    [],
  );
  const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  assert.equal(overflow, 0, `${name} is wider than the window`);
  await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`) });
}
