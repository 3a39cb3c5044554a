// Cassettes before and after shrinking, and a shrink or a gate as it runs.

/** @import { GateCase, Job, MarkedCassette, MarkedEntry, Shrinking } from "./api.d.ts" */

import { h } from "./dom.js";
import { address, counted, pieces, pill, time } from "./parts.js";

/** @param {Job} job */
function verdict({ state, work }) {
  if (work.kind === "shrink" || state !== "finished") return state;
  return work.passed ? "passed" : "blocked";
}

/** @param {Job} job */
export function jobSummary(job) {
  const { work } = job;
  const green = work.kind === "gate" && work.cases.reduce((sum, it) => sum + it.green, 0);
  const progress =
    work.kind === "shrink"
      ? `${work.before.entries} to ${counted(work.now.entries, "entry", "entries")}`
      : counted(Number(green), "green run");
  return [
    h("span", {}, h("b", {}, work.kind === "gate" ? "Gate " : "Shrink "), h("code", {}, job.agent)),
    h("span", { class: "row dim" }, pill(verdict(job)), progress, " · ", time(job.started)),
  ];
}

/** @param {Job} job */
export function jobDetails(job) {
  const { work } = job;
  const title = h("div", { class: "stack" }, jobSummary(job));
  if (work.kind === "gate") return [title, work.cases.map((it) => gateCase(it, work.runs))];
  const { before, now } = work;
  const stage = job.state === "running" ? `, now removing ${work.stage}` : "";
  return [
    title,
    h(
      "label",
      {},
      `${before.bytes.toLocaleString("en")} to ${counted(now.bytes, "byte")} in ${counted(work.runs, "run")}${stage}`,
      h("progress", { max: before.bytes, value: before.bytes - now.bytes }),
    ),
    h("p", { class: "dim" }, "From ", h("code", {}, work.file), " to ", h("code", {}, work.out)),
  ];
}

/** @param {GateCase} it @param {number} runs */
function gateCase({ id, green, red, passed }, runs) {
  const share = (/** @type {string} */ tone, /** @type {number} */ count) =>
    h("span", { class: tone, "--share": count / runs });
  return h(
    "div",
    { class: "stack" },
    h(
      "p",
      { class: "row" },
      h("a", { href: address({ id: id.split(/[# ]/)[0] }, "/scars") }, id),
      passed !== null && pill(passed ? "passed" : "blocked"),
      h("span", { class: "dim" }, `${green} green and ${red} red, of at most ${runs}`),
    ),
    h("div", { class: "tally" }, share("good", green), share("bad", red)),
  );
}

/** @param {Shrinking} shrunk */
export function shrinking({ before, after, cause }) {
  const lost = "The trace that it was shrunk from is not on this machine, or has changed since.";
  return [
    cause && h("p", { class: "cause" }, h("b", {}, "The cause: "), h("mark", {}, cause)),
    h(
      "div",
      { class: "pair" },
      before
        ? cassette("Before", before)
        : h(
            "div",
            { class: "side" },
            h("p", {}, h("b", {}, "Before")),
            h("p", { class: "dim" }, lost),
          ),
      cassette("After", after),
    ),
  ];
}

/** @param {string} title @param {MarkedCassette} it */
function cassette(title, { task, bytes, length, entries }) {
  const size = `${counted(length, "entry", "entries")}, ${counted(bytes, "byte")}`;
  return h(
    "div",
    { class: `side cassette ${title.toLowerCase()}` },
    h("p", { class: "row" }, h("b", {}, title), h("span", { class: "dim" }, size)),
    task && h("p", { class: "dim" }, "Task: ", task),
    h(
      "div",
      {},
      entries.map((each) => entry(each, title)),
    ),
    length > entries.length &&
      h("p", { class: "dim" }, `And ${length - entries.length} more that were dropped.`),
  );
}

/** @param {MarkedEntry} it @param {string} side */
function entry({ number, tool, fields, is_dropped: isDropped, ...it }, side) {
  const isOpen =
    side === "After" || fields.some((field) => field.pieces.some((piece) => piece.is_marked));
  const line = (/** @type {MarkedEntry["fields"][0]} */ field) =>
    h(
      "span",
      { class: "field" },
      field.pointer && h("span", { class: "dim" }, `${field.pointer}  `),
      pieces(field.pieces),
    );
  return h(
    "details",
    { id: `${side}-${number}`, class: isDropped && "dropped", open: isOpen },
    h(
      "summary",
      {},
      `${number}. `,
      h("b", {}, tool),
      " ",
      h("code", {}, it.arguments),
      isDropped && h("span", { class: "unseen" }, " (dropped)"),
    ),
    h("pre", { class: "whole" }, fields.map(line)),
  );
}
