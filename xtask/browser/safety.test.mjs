import assert from "node:assert/strict";
import { chmodSync, existsSync, readFileSync, readdirSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import test from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { Project, button, inspect, shows } from "./rig.mjs";

const MARKUP = `<img src=x onerror="document.title='taken'"><script>document.title='taken'</script>`;

function send(project, path, headers, body = "{}") {
  const { hostname, port } = new URL(project.address);
  return new Promise((done, fail) => {
    const sent = request(
      { hostname, port, path, headers, method: body ? "POST" : "GET" },
      (reply) => {
        reply.destroy();
        done(reply);
      },
    );
    sent.on("error", fail).end(body);
  });
}

async function until(holds, tries = 200) {
  assert.ok(tries > 0, `never: ${holds}`);
  return holds() || sleep(50).then(() => until(holds, tries - 1));
}

test("markup that an agent has written stays text on every page", async (t) => {
  const project = await Project.create(t).serve();
  project.hook("UserPromptSubmit", { prompt: `prompt ${MARKUP}`, session_id: "<i>run" });
  project.agentWrites("<b>name.py", `def f():\n    return '''${MARKUP}'''\n`, `output ${MARKUP}`);
  project.tries(`git push --force # ${MARKUP} \u001b[2J \u202egnp`, { host: "codex" });
  project.run(["scar", "propose", "--rule", 'never write "<b>name.py"', "--why", `why ${MARKUP}`]);
  const page = await project.open();
  const isText = async (text) => {
    await shows(page, text);
    assert.equal(await page.locator("main :is(img, script, i)").count(), 0);
    assert.doesNotMatch(await page.title(), /taken/);
  };
  await isText(`prompt ${MARKUP}`);
  await page.locator("a.step", { hasText: "<b>name.py" }).first().click();
  await isText(`output ${MARKUP}`);
  await page.keyboard.press("2");
  await isText(`git push --force # ${MARKUP} \\u{1b}[2J \\u{202e}gnp`);
  await page.keyboard.press("3");
  await isText(`why ${MARKUP}`);
  await page.keyboard.press("4");
  await isText("<b>name");

  const printed = project.run(["log"]).stdout + project.run(["approve"]).stdout;
  assert.ok(
    printed.includes("\\u{1b}[2J") && !printed.includes("\u001b") && !printed.includes("\u202e"),
  );
});

test("only our own page, with the token, is answered", async (t) => {
  const project = await Project.create(t).serve();
  const { host, origin, hash } = new URL(project.address);
  const authorization = `Bearer ${hash.split("=")[1]}`;
  const status = async (...call) => (await send(project, ...call)).statusCode;
  assert.equal(await status("/api/overview", { authorization, origin }), 200);
  assert.equal(await status("/api/overview", {}), 401);
  assert.equal(await status("/api/overview", { authorization: authorization.slice(0, -1) }), 401);
  assert.equal(await status("/api/events", {}, ""), 401);
  assert.equal(await status("/api/events?token=", {}, ""), 401);
  assert.equal(await status("/ticket", {}), 401);
  assert.equal(await status("/api/overview", { authorization, origin: "http://127.0.0.1:1" }), 403);
  assert.equal(await status("/api/overview", { authorization, origin: "null" }), 403);
  assert.equal(await status("/api/overview", { authorization, host: `${host}.example.com` }), 403);
  assert.equal(await status("/", { host: "example.com" }, ""), 403);
  assert.equal(await status("/../Cargo.toml", {}, ""), 404);
  assert.equal(await status("/api/overview", { authorization }, "[[["), 422);
  assert.equal(
    await status("/api/review", { authorization }, JSON.stringify({ worktree: project.home })),
    422,
  );
  const policy = (await send(project, "/", {}, "")).headers["content-security-policy"];
  assert.match(policy, /^default-src 'none'; script-src 'self';.*trusted-types 'none'$/);
});

test("a tab with no token shows nothing until it is given the address", async (t) => {
  const project = await Project.create(t).serve();
  project.hook("UserPromptSubmit", { prompt: "A private plan." });
  const page = await project.open("", { address: project.address.split("#")[0] });
  await shows(page, "This tab has no token");
  await inspect(page, "locked");
  await page.getByLabel("The printed address").fill(project.address);
  await button(page, "Open").click();
  await shows(page, "A private plan.");
});

test("the browser is given a ticket that works once, and the token reaches no file", async (t) => {
  const project = Project.create(t);
  for (const opener of ["xdg-open", "open"]) {
    project.write(
      `../bin/${opener}`,
      '#!/bin/sh\necho "$1" > "$HOME/new" && mv "$HOME/new" "$HOME/opened"\n',
    );
    chmodSync(join(project.home, "bin", opener), 0o755);
  }
  project.env.PATH = `${project.home}/bin:${project.env.PATH}`;
  await project.serve("ui");
  await until(() => existsSync(join(project.home, "opened")));
  const address = project.read("../opened").trim();
  project.tries("ls");
  await shows(await project.open("", { address }), /^ls$/);
  await shows(await project.open("", { address }), "This tab has no token");

  const files = readdirSync(project.home, { recursive: true, withFileTypes: true }).filter((it) =>
    it.isFile(),
  );
  const texts = files.map((it) => readFileSync(join(it.parentPath, it.name), "latin1"));
  assert.ok(texts.some((it) => it.includes('"ls"')));
  assert.ok(!texts.some((it) => it.includes(project.address.split("=")[1])));
});

test("an agent cannot start it, and a taken port is named", async (t) => {
  const project = await Project.create(t).serve();
  assert.match(project.tries("nohup jackstay ui --no-browser > log &"), /"deny"/);
  const taken = project.run(["ui", "--no-browser", "--port", new URL(project.address).port]);
  assert.deepEqual([taken.status, /cannot listen on port/.test(taken.stderr)], [2, true]);
  project.env.CLAUDECODE = "1";
  const refused = project.run(["ui", "--no-browser"]);
  assert.deepEqual([refused.status, refused.stdout], [2, ""]);
});
