// What Jackstay has planned for this run, and the log in which it is answered.
"use strict";

const { appendFileSync, readFileSync } = require("node:fs");
const { relative } = require("node:path");

const folder = process.env.JACKSTAY_TRACE ?? "";
const root = process.env.JACKSTAY_ROOT ?? "";
const log = `${folder}/${process.pid}-${Math.random().toString(36).slice(2)}.jsonl`;

/** @param {Record<string, unknown>} line */
function write(line) {
  try {
    appendFileSync(log, `${JSON.stringify(line)}\n`);
  } catch {
    // A child may outlive the run.
  }
}

/** @param {string} file */
const scopeOf = (file) => `test:${relative(root, file)}`;

/**
 * Logs all the test files, and gives those that are to run, in their order.
 * @template Test
 * @param {Test[]} tests
 * @param {(test: Test) => string} fileOf
 */
function choose(tests, fileOf) {
  /** @type {{ skip: string[], first: string[] }} */
  const plan = JSON.parse(readFileSync(`${folder}/plan.json`, "utf8"));
  const [skip, first] = [new Set(plan.skip), new Set(plan.first)];
  /** @param {Test} test */
  const nameOf = (test) => relative(root, fileOf(test));
  write({ listed: tests.map(nameOf) });
  const due = tests.filter((test) => !skip.has(nameOf(test)));
  return [...due.filter((it) => first.has(nameOf(it))), ...due.filter((it) => !first.has(nameOf(it)))];
}

module.exports = { choose, folder, root, scopeOf, write };
