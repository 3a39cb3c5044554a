#!/usr/bin/env node
// Starts the binary for a person. Hooks skip this: `jackstay setup` leads them to the binary itself.

import { spawn } from "node:child_process";
import { constants } from "node:os";
import { packagedBinary } from "../binary.js";

/** @param {unknown} error */
function fail(error) {
  console.error(`error: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

try {
  const child = spawn(packagedBinary(), process.argv.slice(2), { stdio: "inherit" });
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
} catch (error) {
  fail(error);
}
