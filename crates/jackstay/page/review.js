// The review of a worktree: its check, the graph of its change, and the other worktrees.

/** @import { Finding, CheckReport, Interference, Overview, Review } from "./api.d.ts" */
/** @import { Page } from "./parts.js" */

import { fill, h, redraw } from "./dom.js";
import { graph } from "./graph.js";
import { address, counted, empty, live, parameter, pill, prose } from "./parts.js";
import { call } from "./session.js";

/** @param {HTMLElement} root @param {() => Overview} overview @returns {Page} */
export function reviewPage(root, overview) {
  if (!overview().is_repository) {
    const advice = prose("A review compares with the last commit, so it needs `git init`.");
    fill(root, empty("This folder is no git repository", advice));
    return { follow() {}, refresh() {} };
  }
  const tabs = h("div", { class: "filters" });
  const body = h(
    "div",
    { class: "scroll column wide", tabindex: 0, role: "region", "aria-label": "Review" },
    h("p", { class: "dim" }, "Checking…"),
  );
  fill(root, h("h1", { class: "unseen" }, "Review"), tabs, body);

  const chosen = () => parameter("worktree") ?? overview().worktrees[0].path;
  const load = live(body, () => call("review", { worktree: chosen() }), review);
  const showTabs = () =>
    redraw(tabs, [
      overview().worktrees.map(({ path, name }, at) =>
        h(
          "a",
          {
            class: "button",
            id: `worktree-${at}`,
            title: path,
            href: address({ worktree: path }),
            "aria-current": path === chosen() && "true",
          },
          name,
        ),
      ),
      h(
        "button",
        { class: "quiet", id: "check", type: "button", click: () => void load() },
        "Check again",
      ),
    ]);
  const follow = () => {
    showTabs();
    void load();
  };
  return { follow, refresh: (topics) => void (topics.some((it) => it !== "jobs") && follow()) };
}

/** @param {Review} answer */
function review({ check, drawing, interference }) {
  const isClean = check.passed && check.changed === 0 && !check.certificate;
  return [
    isClean &&
      empty(
        "No code has changed since the last commit",
        "Once it has, this shows what broke, what depends on the change and which tests reach it.",
      ),
    !isClean && h("section", { class: "stack" }, checked(check)),
    drawing.boxes.length > 0 &&
      h("section", { class: "stack" }, h("h2", {}, "What the change reaches"), graph(drawing)),
    h("section", { class: "stack" }, h("h2", {}, "Other worktrees"), others(interference)),
  ];
}

/** @param {CheckReport} report */
function checked({ passed, changed, findings, notes, possible, certificate }) {
  const fold = (/** @type {string} */ noun, /** @type {Finding[]} */ all) =>
    all.length > 0 &&
    h(
      "details",
      { id: noun.replace(" ", "-") },
      h("summary", {}, counted(all.length, noun)),
      h("div", { class: "stack" }, all.map(finding)),
    );
  return [
    h(
      "h2",
      { class: "row" },
      "Check",
      pill(passed ? "passed" : "failed", passed ? "passed" : counted(findings.length, "finding")),
      h(
        "span",
        { class: "dim" },
        `${counted(changed, "definition")} changed since the last commit`,
      ),
    ),
    certificate &&
      h(
        "p",
        { class: "notice good" },
        h("b", {}, "A certified refactor: "),
        `${counted(certificate.renames, "rename")} and ${counted(certificate.moves, "move")}, and nothing else.`,
      ),
    findings.map(finding),
    fold("note", notes),
    fold("possible fault", possible),
  ];
}

/** @param {Finding} it */
function finding({ kind, level, path, line, message, grade, evidence }) {
  const id = `${kind}:${path}:${line}`;
  return h(
    "article",
    { class: `card finding ${level}`, id, tabindex: -1, "data-item": true },
    h(
      "p",
      { class: "row" },
      pill(level === "finding" ? "failed" : "", kind),
      h("code", {}, `${path}:${line}`),
      h("span", { class: "dim" }, grade),
    ),
    h("p", {}, prose(message)),
    evidence.length > 0 &&
      h(
        "details",
        { id: `why-${id}` },
        h("summary", {}, "Why"),
        h(
          "ol",
          { class: "plain" },
          evidence.map((it) =>
            h("li", {}, h("code", {}, `${it.path}:${it.line}`), " ", prose(it.text)),
          ),
        ),
      ),
  );
}

/** @param {Interference} interference */
function others({ others: all }) {
  if (all.length === 0) {
    return h(
      "p",
      { class: "dim" },
      "There is none. Work in another worktree that does not go with this one's shows up here.",
    );
  }
  return all.map(({ worktree, branch, agent, base, findings }) => [
    h(
      "p",
      { class: "row" },
      h("a", { href: address({ worktree }) }, branch ?? worktree),
      agent && h("span", { class: "dim" }, agent),
      !base && pill("", "no commit in common"),
      base &&
        (findings.length > 0
          ? pill("failed", counted(findings.length, "clash", "clashes"))
          : pill("passed", "goes with this one")),
    ),
    findings.map(finding),
  ]);
}
