// The inbox: calls, scars and decisions that wait for a person.

/** @import { Choice, Conflict, Decision, Inbox, Known, Overview, InboxCall } from "./api.d.ts" */
/** @import { Content } from "./dom.js" */
/** @import { Page } from "./parts.js" */

import { fill, h } from "./dom.js";
import {
  action,
  address,
  backtest,
  counted,
  empty,
  live,
  objections,
  pill,
  prose,
  stepLink,
  time,
  trouble,
} from "./parts.js";
import { call } from "./session.js";

/** For this long after the list has moved, a click was meant for something else. */
const SETTLING_MS = 600;

/** @typedef {() => Promise<Content>} Work */
/** @typedef {(id: string, style: string, label: string, work: Work) => Content} Button */

/** @param {HTMLElement} root @param {() => Overview} overview @returns {Page} */
export function inboxPage(root, overview) {
  const list = h("div", { class: "scroll column", tabindex: -1 });
  fill(root, h("h1", { class: "unseen" }, "Inbox"), list);
  /** @type {Map<string, HTMLElement>} A backtest reads the whole journal, so it is asked for once. */
  const backtests = new Map();
  let timer = 0;

  /** @type {Button} */
  const button = (id, style, label, work) =>
    action({ id, class: style }, label, () =>
      work().finally(() => load().then(() => list.focus())),
    );

  /** @param {Inbox} inbox */
  const show = ({ calls, scars, conflicts, trouble: problem }) => {
    if (list.hasChildNodes()) list.classList.add("settling");
    clearTimeout(timer);
    timer = window.setTimeout(() => list.classList.remove("settling"), SETTLING_MS);
    /** @type {[string, Content[]][]} */
    const groups = [
      ["Calls that wait for approval", calls.map((it) => waitingCall(it, overview(), button))],
      ["Proposed scars", scars.map((it) => proposal(it, backtests, button))],
      ["Held decisions", conflicts.map((it) => conflict(it, button))],
    ];
    const filled = groups.filter(([, cards]) => cards.length > 0);
    return [
      problem && trouble(new Error(problem)),
      filled.map(([title, cards]) => h("section", { class: "stack" }, h("h2", {}, title), cards)),
      filled.length === 0 &&
        empty(
          "Nothing waits for you",
          "A call that needs your approval, a proposed scar or a held decision shows up here at once.",
        ),
    ];
  };
  const load = live(list, () => call("inbox", {}), show);
  return {
    follow: () => void load(),
    refresh: (topics) => void (topics.includes("rules") && load()),
  };
}

/** @param {string} id @param {Content[]} content */
const card = (id, ...content) =>
  h("article", { class: "card", id, tabindex: -1, "data-item": true }, content);

/** @param {InboxCall} waiting @param {Overview} overview @param {Button} button */
function waitingCall({ call: it, step, agent }, overview, button) {
  const { code } = it;
  const place = overview.worktrees.find(({ path }) => path === it.project)?.name ?? it.project;
  /** @param {string} label @param {boolean} allow @param {Choice["reach"]} reach */
  const answer = (label, allow, reach, style = "") =>
    button(`${code}-${allow}-${reach}`, style, label, async () => {
      const saved = await call("approve", { code, choice: { allow, reach } });
      const next = allow ? "Allowed. Tell the agent to make the call again." : "Denied.";
      return [next, saved && prose(` \`jackstay approve --remove ${saved.id}\` takes that back.`)];
    });
  return card(
    `call-${code}`,
    h(
      "h3",
      { class: "row" },
      `${agent ?? it.host} in ${place} wants to run`,
      h("code", { class: "dim" }, code),
    ),
    h("pre", { class: "whole" }, it.call),
    step &&
      h(
        "p",
        { class: "row dim" },
        step.outcome && pill(step.outcome),
        time(step.time),
        stepLink(step.id, "See the whole step"),
      ),
    objections(it.objections),
    h(
      "details",
      { id: `effects-${code}` },
      h("summary", {}, `Your answer covers ${counted(it.effects.length, "effect")}, and no other`),
      h(
        "ul",
        { class: "plain" },
        it.effects.map((effect) => h("li", {}, h("code", {}, effect))),
      ),
    ),
    h(
      "p",
      { class: "row" },
      answer("Allow once", true, "once"),
      answer("Deny once", false, "once"),
      answer("Always allow in this project", true, "project", "quiet"),
      answer("Always deny in this project", false, "project", "quiet"),
    ),
  );
}

/** @param {Known} scar @param {Map<string, HTMLElement>} backtests @param {Button} button */
function proposal({ id, rule, why, mode, origin }, backtests, button) {
  const result =
    backtests.get(id) ?? h("div", { class: "stack" }, h("p", { class: "dim" }, "Backtesting…"));
  if (!backtests.has(id)) void live(result, () => call("scar.backtest", { id }), backtest)();
  backtests.set(id, result);
  return card(
    `scar-${id}`,
    h(
      "h3",
      { class: "row" },
      h("a", { href: address({ id }, "/scars") }, h("code", {}, rule)),
      pill(mode),
      origin === "global_proposal" && pill("warn", "for every project"),
    ),
    h("p", {}, why),
    result,
    h(
      "p",
      { class: "row" },
      button(`accept-${id}`, "main", "Accept", async () => {
        await call("scar.accept", { id });
        return "Accepted. It now holds for every agent.";
      }),
      button(`dismiss-${id}`, "", "Dismiss", async () => {
        await call("scar.dismiss", { id });
        return "Dismissed.";
      }),
    ),
  );
}

/** @param {string[]} all */
const sentences = (all) => all.map((it) => h("p", { class: "dim sentence" }, prose(it)));

/** @param {Conflict} conflict @param {Button} button */
function conflict({ challenger, standing, clash }, button) {
  const key = `${challenger.id}-${standing?.id}`;
  /** @param {Decision} it */
  const keep = (it) =>
    button(`keep-${key}-${it.id}`, "", "Keep this one", async () => {
      const left = await call("decision.resolve", { id: challenger.id, keep: it.id });
      return [
        `Kept ${it.topic}: ${it.choice}. The agents hear of it on their next turn.`,
        sentences(left),
      ];
    });
  /** @param {Decision} it */
  const side = (it) =>
    h(
      "div",
      { class: "side" },
      h("p", { class: "row" }, pill(it.status), h("span", { class: "dim" }, it.topic)),
      h("p", { class: "choice" }, it.choice),
      h("p", {}, it.reason),
      h("p", { class: "dim" }, `${it.author} · ${it.date.slice(0, 10)} · `, h("code", {}, it.id)),
      h("p", {}, keep(it)),
    );
  const drop = button(`drop-${key}`, "", "Drop it", async () => {
    return ["Dropped.", sentences(await call("decision.supersede", { id: challenger.id }))];
  });
  const unopposed = h(
    "div",
    { class: "side" },
    h("p", {}, "What it contradicted is no longer active."),
    h("p", {}, drop),
  );
  return card(
    `conflict-${key}`,
    h("h3", {}, challenger.topic),
    h("div", { class: "pair" }, standing ? side(standing) : unopposed, side(challenger)),
    standing &&
      clash.judge &&
      h(
        "div",
        { class: "stack" },
        h(
          "p",
          { class: "row" },
          h("b", {}, `The judge (${clash.judge})`),
          pill(clash.severity, `${clash.severity} severity`),
          pill("", `${Math.round(clash.confidence * 100)}% sure`),
        ),
        h("p", { class: "sentence" }, prose(clash.rationale)),
        h("p", { class: "dim sentence" }, prose(clash.recommendation)),
      ),
  );
}
