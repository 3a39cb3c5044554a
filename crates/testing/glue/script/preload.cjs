// Loaded into every Node process of a run. It traces the children of tests, and the files of `node --test`.
"use strict";

const { isMainThread } = require("node:worker_threads");
const { scopeOf } = require("./plan.cjs");
const { flush, noteTestFile, start } = require("./recorder.cjs");

/** @param {(code: number) => void} finish */
function atExit(finish) {
  // Others' listeners may yet run the project's code, or set the exit code.
  const { emit } = process;
  process.emit = new Proxy(emit, {
    apply(original, self, values) {
      const result = Reflect.apply(original, self, values);
      if (values[0] === "exit") finish(Number(process.exitCode ?? values[1]));
      return result;
    },
  });
}

const { JACKSTAY_PARENT, JACKSTAY_SCOPE, JEST_WORKER_ID, NODE_TEST_CONTEXT } = process.env;
if (isMainThread && JACKSTAY_SCOPE) {
  const children = JACKSTAY_PARENT === String(process.ppid) ? -1 : 0;
  start();
  atExit(() => flush(JACKSTAY_SCOPE, { children }));
} else if (isMainThread && NODE_TEST_CONTEXT) {
  const file = require("node:path").resolve(process.argv[1]);
  start(scopeOf(file));
  noteTestFile(file);
  atExit((code) => flush(scopeOf(file), { file, passed: code === 0 }));
} else if (JEST_WORKER_ID) {
  start();
}
