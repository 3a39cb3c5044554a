// Asks V8 which functions were called, and writes that with all else that was seen as a line of JSON.
"use strict";

const { Session } = require("node:inspector");
const { write } = require("./plan.cjs");
const { ownPath, seen } = require("./world.cjs");

/** @typedef {0 | [word: string, place: number, count: number]} At */

const CODE = /\.([cm]?[jt]s|[jt]sx)$/;

/** @type {Session | undefined} */
let session;
/** @type {Map<string, number>} */
const numbers = new Map();
/** @type {Set<number>} */
const entered = new Set();

/** @param {string} [scope] That of the test which is about to run, for its children to find. */
function start(scope) {
  if (scope !== undefined) Object.assign(process.env, { JACKSTAY_SCOPE: scope });
  process.env.JACKSTAY_PARENT = String(process.pid);
  seen.isOn = true;
  if (session) return;
  session = new Session();
  session.connect();
  session.post("Profiler.enable");
  // Without counts, V8 reports each function only once in a process's life.
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: false });
}

function takeScripts() {
  /** @type {import("node:inspector").Profiler.ScriptCoverage[]} */
  let scripts = [];
  // A session in its own thread is answered at once.
  session?.post("Profiler.takePreciseCoverage", (_, answer) => (scripts = answer?.result ?? []));
  return scripts.filter((it) => /^(\/|file:)/.test(it.url));
}

/**
 * For each name, how often each function that has it was called, in the order of the source.
 * @param {import("node:inspector").Profiler.FunctionCoverage[]} functions
 */
function byWord(functions) {
  /** @type {Map<string, number[]>} */
  const all = new Map();
  for (const { functionName, ranges } of functions) {
    const word = functionName.replace(/.*[. ]/, "");
    if (word) all.set(word, [...(all.get(word) ?? []), ranges[0].count]);
  }
  return all;
}

/**
 * @param {string} scope
 * @param {Record<string, unknown>} rest More of the line.
 * @param {boolean} [keepsModules] What is loaded stays for the next test file, and so do its effects.
 */
function flush(scope, rest, keepsModules = false) {
  /** @type {[string, At][]} */
  const places = [];
  /** @param {string} path @param {At} at */
  const place = (path, at) => {
    const key = `${at}\0${path}`;
    if (!numbers.has(key)) places.push([path, at]);
    return numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  };
  const [watched, loaded] = [/** @type {number[]} */ ([]), new Set()];
  for (const { url, functions } of takeScripts()) {
    const path = ownPath(url.replace(/\?.*/, ""));
    if (!path) continue;
    entered.add(place(path, 0));
    for (const [word, calls] of byWord(functions)) {
      calls.forEach((count, at) => count > 0 && entered.add(place(path, [word, at, calls.length])));
      watched.push(place(path, [word, 0, calls.length]));
    }
    loaded.add(path);
  }
  // The runner reads each module in order to load it.
  const files = [...seen.files].filter(([path, isAsked]) => isAsked || !(CODE.test(path) && loaded.has(path)));
  const folders = [...seen.folders].map((path) => ["folder", path, null]);
  const reads = [...files.map(([path]) => ["file", path, null]), ...folders];
  const children = seen.children + Number(rest.children ?? 0);
  const world = { reads, wrote: [...seen.wrote], network: seen.network };
  write({ scope, places, watched, entered: [...entered], ...world, ...rest, children });
  if (keepsModules) return;
  for (const gathered of [entered, seen.files, seen.folders, seen.wrote]) gathered.clear();
  Object.assign(seen, { children: 0, network: false });
}

/**
 * A test file's own text counts too, since a comment in it may choose its surroundings.
 * @param {string} file
 */
function noteTestFile(file) {
  seen.files.set(file, true);
}

module.exports = { flush, noteTestFile, start };
