// The small pieces that several pages show.

/** @import { Attributes, Content } from "./dom.js" */
/** @import { MarkedDiff, Objection, Piece, ScarBacktest } from "./api.d.ts" */

import { fill, h, region } from "./dom.js";
import { Refusal } from "./session.js";

/**
 * @typedef {object} Page
 * @property {() => void} follow Shows what the address asks for.
 * @property {(topics: string[]) => void} refresh Loads again what is on those topics.
 */

const TOAST_MS = 7000;
const CALLS_SHOWN = 8;

/** The colour that each of the engine's words is shown in. */
const TONES = Object.entries({
  good: "pass passed approved active finished created added restore merge",
  warn: "warn coach coached ask asked held observed proposed medium stopped keep abandoned",
  bad: "deny denied failed blocked high deleted removed remove",
});

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) || null;
}

/**
 * The present address with some parameters changed, or that of another page with just these.
 * @param {Record<string, string | number | null | undefined>} changes @param {string} [page]
 */
export function address(changes, page) {
  const query = new URLSearchParams(page ? "" : location.search);
  for (const [name, value] of Object.entries(changes)) {
    if (value) query.set(name, String(value));
    else query.delete(name);
  }
  return `${page ?? location.pathname}${query.size > 0 ? "?" : ""}${query}`;
}

/** @param {string} target @param {"pushState" | "replaceState"} how */
export function go(target, how = "pushState") {
  history[how](null, "", target);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * @template Answer
 * @param {HTMLElement} element @param {() => Promise<Answer>} load
 * @param {(answer: Answer) => Content} show
 */
export function live(element, load, show) {
  return region(element, load, show, trouble);
}

/** @param {number} count @param {string} noun */
export function counted(count, noun, plural = `${noun}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? noun : plural}`;
}

const CLOCK = new Intl.DateTimeFormat([], { timeStyle: "medium", hour12: false });
const DAY_AND_YEAR = new Intl.DateTimeFormat([], { dateStyle: "medium" });
export const DAY = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });

/** @param {number} milliseconds */
export function time(milliseconds) {
  const date = new Date(milliseconds);
  if (Number.isNaN(date.getTime())) return null;
  const today = new Date();
  const format = date.getFullYear() === today.getFullYear() ? DAY : DAY_AND_YEAR;
  const day = date.toDateString() === today.toDateString() ? "" : `${format.format(date)} `;
  return h("time", { datetime: date.toISOString() }, day + CLOCK.format(date));
}

/** @param {string} word @param {Content} [text] */
export function pill(word, text = word) {
  const tone = TONES.find(([, words]) => words.split(" ").includes(word))?.[0] ?? "";
  return h("span", { class: `pill ${tone}` }, text);
}

/** One of the engine's sentences, whose backticks hold code. @param {string} text */
export function prose(text) {
  const parts = text.split("`");
  return parts.length % 2 ? parts.map((it, at) => (at % 2 ? h("code", {}, it) : it)) : text;
}

/** @param {string} title @param {Content[]} advice */
export function empty(title, ...advice) {
  return h(
    "div",
    { class: "empty" },
    h("h2", {}, title),
    advice.map((it) => h("p", {}, it)),
  );
}

/** @param {unknown} error */
export function trouble(error) {
  const { hint, details } = error instanceof Refusal ? error : { hint: "", details: [] };
  return h(
    "div",
    { class: "notice bad", role: "alert" },
    h("p", { class: "sentence" }, h("b", {}, prose(error instanceof Error ? error.message : "?"))),
    details.length > 0 && h("pre", {}, details.join("\n")),
    hint && h("p", { class: "sentence" }, prose(hint)),
  );
}

let toastTimer = 0;

/** @param {Content} message */
export function toast(message) {
  const place = document.querySelector("#toast") ?? document.body;
  fill(place, h("div", {}, message));
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => fill(place), TOAST_MS);
}

/**
 * A button that waits for its work, and then tells how that went.
 * @param {Attributes} attributes @param {Content} label @param {() => Promise<Content>} work
 */
export function action(attributes, label, work) {
  const click = async () => {
    if (button.ariaDisabled === "true" || button.closest(".settling")) return;
    button.ariaDisabled = "true";
    toast(await work().catch(trouble));
    button.ariaDisabled = "false";
  };
  const button = h("button", { type: "button", click, ...attributes }, label);
  return button;
}

export function copyLink() {
  return action({ class: "quiet", id: "copy-link" }, "Copy link", async () => {
    await navigator.clipboard.writeText(location.href);
    return "The link is copied. It holds no token.";
  });
}

/** @param {string} title @param {Content[]} content */
export function section(title, ...content) {
  return h("section", { class: "part" }, h("h3", {}, title), content);
}

/** @param {Piece[]} all */
export function pieces(all) {
  return all.map((it) => (it.is_marked ? h("mark", {}, it.text) : it.text));
}

/** @param {MarkedDiff} file */
export function diff(file) {
  const signs = { added: "+", removed: "-", same: "", note: "" };
  const rows = file.lines.map((line) =>
    h(
      "div",
      { class: `line ${line.kind}` },
      [line.old, line.new].map((it) => h("span", { class: "number", "aria-hidden": "true" }, it)),
      h("span", { class: "sign" }, signs[line.kind]),
      h("span", {}, pieces(line.pieces)),
    ),
  );
  return h(
    "figure",
    { class: "diff" },
    h("figcaption", {}, h("code", {}, file.path), pill(file.change)),
    rows.length > 0 ? rows : h("p", { class: "dim" }, "It has no lines."),
  );
}

/** @param {Objection[]} all */
export function objections(all) {
  return h(
    "ul",
    { class: "objections" },
    all.map(({ level, rule, reason, instead }) => {
      const scar =
        rule.startsWith("scar:") && address({ id: rule.slice("scar:".length) }, "/scars");
      return h(
        "li",
        {},
        h(
          "p",
          { class: "row" },
          pill(level),
          scar ? h("a", { href: scar }, rule) : h("b", {}, rule),
        ),
        h("p", {}, prose(reason)),
        h("p", { class: "dim" }, prose(instead)),
      );
    }),
  );
}

/** @param {string} step @param {Content} text */
export function stepLink(step, text) {
  return h("a", { href: address({ step }, "/timeline") }, text);
}

/** @param {ScarBacktest} result */
export function backtest({ stopped, total, runs, runs_affected: affected, calls }) {
  const item = (/** @type {ScarBacktest["calls"][0]} */ it) =>
    h(
      "li",
      {},
      stepLink(it.step, h("code", {}, it.call)),
      h("span", { class: "dim" }, it.agent.host, " · ", time(it.time)),
    );
  return [
    h(
      "p",
      {},
      "It would have stopped ",
      h("b", {}, stopped),
      ` of ${counted(total, "call")}`,
      `, in ${affected} of ${counted(runs, "run")}.`,
    ),
    calls.length > 0 && h("ul", { class: "calls" }, calls.slice(0, CALLS_SHOWN).map(item)),
  ];
}

/** @param {string} title @param {Content[]} content */
export function dialog(title, ...content) {
  const close = h("button", { class: "quiet", type: "button", click: () => box.close() }, "Close");
  const box = h(
    "dialog",
    { "aria-labelledby": "dialog-title", close: () => box.remove() },
    h("div", { class: "head" }, h("h2", { id: "dialog-title" }, title), close),
    content,
  );
  document.body.append(box);
  box.showModal();
  return box;
}
