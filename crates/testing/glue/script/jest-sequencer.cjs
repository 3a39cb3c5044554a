// Leaves out the test files that the plan names. jest shards before it sorts, so shards stay as they were.
"use strict";

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const { choose } = require("./plan.cjs");
const { start } = require("./recorder.cjs");

const cli = createRequire(realpathSync(process.env.JACKSTAY_RUNNER ?? "")).resolve("jest-cli");
const Sequencer = createRequire(createRequire(cli).resolve("jest-config"))("@jest/test-sequencer").default;

module.exports = class extends Sequencer {
  /** @param {{ path: string }[]} tests */
  async sort(tests) {
    // oxlint-disable-next-line no-array-sort -- It is the sequencer's method.
    const chosen = choose(await super.sort(tests), (/** @type {{ path: string }} */ test) => test.path);
    // The tests may run in this process, and their setup files come before the runner.
    start();
    return chosen;
  }
};
