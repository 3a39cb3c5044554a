// Notes what tests take from outside their code: files, programs and the network.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const net = require("node:net");
const { tmpdir } = require("node:os");
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { folder, root } = require("./plan.cjs");

const ROOTS = [root, ...(process.env.JACKSTAY_WORKTREES?.split("\n") ?? [])];
const OTHERS = [tmpdir(), __dirname, "/tmp", "/private", "/proc", "/sys", "/dev", "/usr", "/etc"];
const LOOPBACK = /^(127\.|::1?$|localhost$|0\.0\.0\.0$|$)/;

const seen = {
  isOn: false,
  /** @type {Map<string, boolean>} Each with whether the project's own code read it. */
  files: new Map(),
  /** @type {Set<string>} */
  folders: new Set(),
  /** @type {Set<string>} */
  wrote: new Set(),
  children: 0,
  network: false,
};

/** @type {Set<unknown>} */
const ownPorts = new Set();

/**
 * The whole path, if it is the user's own: neither Node's, nor installed, nor made by a test.
 * @param {unknown} given
 */
function ownPath(given) {
  const isUrl = String(given).startsWith("file:");
  if (!isUrl && typeof given !== "string") return undefined;
  const path = isUrl ? fileURLToPath(String(given)) : resolve(String(given));
  if (/\/(node_modules|\.git)(\/|$)/.test(path) || path.startsWith(folder)) return undefined;
  const isIn = (/** @type {string} */ it) => `${path}/`.startsWith(`${it}/`);
  return ROOTS.some(isIn) || !OTHERS.some(isIn) ? path : undefined;
}

/** @param {Error} _ @param {unknown} frames */
const asTheyAre = (_, frames) => frames;

/** For each frame of the stack that is not Node's or ours, whether it is the project's. */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: asTheyAre, stackTraceLimit: 60 });
  const frames = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error("where").stack));
  Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  const names = frames.map((it) => it.getFileName() ?? "").filter((it) => /^(\/|file:)/.test(it));
  return names.filter((it) => !it.startsWith(__dirname)).map((it) => ownPath(it) !== undefined);
}

/**
 * @param {any} holder
 * @param {string} names
 * @param {(this: any, ...values: any[]) => void} note
 */
function before(holder, names, note) {
  for (const name of names.split(" ").filter((it) => holder[it])) {
    holder[name] = new Proxy(holder[name], {
      apply(original, self, values) {
        if (seen.isOn) note.apply(self, values);
        return Reflect.apply(original, self, values);
      },
    });
  }
}

/** @param {unknown} given @param {unknown} flags */
function noteOpening(given, flags) {
  const path = ownPath(given);
  if (path && typeof flags === "string" && /^[wa]/.test(flags)) seen.wrote.add(path);
  else if (path && !seen.files.get(path)) seen.files.set(path, callers()[0] === true);
}

function noteChild() {
  if (callers().includes(true)) seen.children += 1;
}

/** @param {any[]} values */
function noteConnection(...values) {
  const [first, second] = values.flat();
  const { port, path, host } = typeof first === "object" ? first : { port: first, path: first, host: second };
  const isOwn = ownPorts.has(path) || (ownPorts.has(Number(port)) && LOOPBACK.test(typeof host === "string" ? host : ""));
  // A loader talks to its own process through a pipe.
  seen.network ||= !isOwn && (Number(port) > 0 || callers().includes(true));
}

/** @this {net.Server} */
function noteServer() {
  this.prependOnceListener("listening", () => {
    const address = this.address();
    ownPorts.add(typeof address === "string" ? address : address?.port);
  });
}

for (const holder of [fs, fs.promises]) {
  before(holder, "readFile readFileSync createReadStream copyFile copyFileSync", (path) => noteOpening(path, "r"));
  before(holder, "writeFile writeFileSync createWriteStream", (path) => noteOpening(path, "w"));
  before(holder, "open openSync", noteOpening);
  before(holder, "readdir readdirSync opendir opendirSync", (given) => {
    const path = ownPath(given);
    if (path) seen.folders.add(path);
  });
}
before(childProcess, "spawnSync execSync execFileSync", noteChild);
before(childProcess.ChildProcess.prototype, "spawn", noteChild);
before(require("node:worker_threads").Worker.prototype, "on once postMessage", () => {
  if (callers()[0]) seen.children += 1;
});
before(net.Socket.prototype, "connect", noteConnection);
before(net.Server.prototype, "listen", noteServer);
syncBuiltinESMExports();

module.exports = { ownPath, seen };
