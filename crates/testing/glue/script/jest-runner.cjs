// Runs one test file with jest's own runner, and logs what it reached.
"use strict";

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { scopeOf, write } = require("./plan.cjs");
const { flush, noteTestFile, start } = require("./recorder.cjs");
const { ownPath } = require("./world.cjs");

const cli = createRequire(realpathSync(process.env.JACKSTAY_RUNNER ?? "")).resolve("jest-cli");
const circus = createRequire(createRequire(cli).resolve("jest-config"))("jest-circus/runner");

/** Settings, transformers and environments are loaded outside the tests' sandbox, once for all. */
function noteShared() {
  const files = Object.keys(require.cache).filter((it) => ownPath(it));
  write({ reads: files.map((path) => ["file", path, null]) });
}

/** @param {any[]} values The global and the project's settings, the environment, the runtime and the file. */
module.exports = async function run(...values) {
  const [, settings, environment, , file] = values;
  const scope = scopeOf(file);
  start(scope);
  Object.assign(environment.global.process.env, { JACKSTAY_SCOPE: scope, JACKSTAY_PARENT: String(process.pid) });
  noteTestFile(file);
  let verdict = { passed: false, count: 1 };
  try {
    const result = await (circus.default ?? circus)(...values);
    const hasFailed = result.numFailingTests > 0 || result.testExecError || result.testResults.length === 0;
    verdict = { passed: !hasFailed, count: result.testResults.length };
    return result;
  } finally {
    noteShared();
    write({ reads: [values[0].globalSetup, settings.globalSetup].filter(Boolean).map((path) => ["file", path, null]) });
    flush(scope, { file, ...verdict });
    delete process.env.JACKSTAY_SCOPE;
  }
};
