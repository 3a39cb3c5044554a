// The timeline: its filters, and a lane for each agent and worktree.

/** @import { Lane, Overview, Row, TimelinePage } from "./api.d.ts" */
/** @import { Page } from "./parts.js" */

import { forkDialog, rewindDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { address, counted, empty, go, live, parameter, pill, prose, time } from "./parts.js";
import { call } from "./session.js";
import { stepPanel } from "./step.js";

const FILTERS = /** @type {const} */ (["text", "agent", "tool", "path", "verdict", "worktree"]);
const VERDICTS = ["stopped", "denied", "held", "asked", "coached", "approved", "warn", "passed"];
const TYPING_MS = 200;
const COLOURS = 6;
/** With less than this for each column, the lanes become one list. */
const LANE_PIXELS = 180;

function request() {
  const filters = Object.fromEntries(FILTERS.map((name) => [name, parameter(name)]));
  return { ...filters, until: Number(parameter("until")) || null };
}

/** @param {HTMLElement} root @param {() => Overview} overview @returns {Page} */
export function timelinePage(root, overview) {
  const board = h("div", { class: "board", tabindex: -1 });
  const [filters, panel] = [filterForm(overview), stepPanel()];
  fill(
    root,
    h("h1", { class: "unseen" }, "Timeline"),
    filters.form,
    h("div", { class: "split" }, board, panel.element),
  );

  let columns = 1;
  const fit = () =>
    board.classList.toggle("stacked", board.clientWidth < Math.max(columns, 3) * LANE_PIXELS);
  new ResizeObserver(fit).observe(board);
  const load = live(
    board,
    () => call("timeline", request()),
    (page) => {
      columns = Math.max(0, ...page.lanes.map((it) => it.column)) + 1;
      fit();
      return lanes(page, columns);
    },
  );
  const markOpenStep = () => {
    const open = parameter("step");
    for (const link of board.querySelectorAll("a.step")) {
      link.ariaCurrent = open && link.id.startsWith(`step-${open}`) ? "true" : null;
    }
  };
  const showOpenStep = () => {
    markOpenStep();
    fit();
    board.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  };
  let asked = "";
  return {
    follow() {
      filters.follow();
      panel.follow();
      showOpenStep();
      if (asked === JSON.stringify(request())) return;
      asked = JSON.stringify(request());
      board.scrollTo(0, 0);
      void load().then(showOpenStep);
    },
    refresh(topics) {
      if (!topics.includes("steps")) return;
      void load().then(markOpenStep);
      panel.refresh();
    },
  };
}

/** @param {() => Overview} overview */
function filterForm(overview) {
  const verdicts = h("select", { name: "verdict", "aria-label": "Verdict" });
  const worktrees = h("select", { name: "worktree", "aria-label": "Worktree" });
  const field = (/** @type {string} */ name) =>
    h("input", { name: name.toLowerCase(), "aria-label": name, placeholder: name, size: 9 });
  const search = "Search prompts, calls and output";
  const fields = [
    h("input", { type: "search", name: "text", "aria-label": search, placeholder: search }),
    verdicts,
    worktrees,
    ...["Agent", "Tool", "Path"].map(field),
  ];
  let timer = 0;
  const input = () => {
    const values = Object.fromEntries(fields.map((it) => [it.name, it.value.trim()]));
    clearTimeout(timer);
    timer = window.setTimeout(() => {
      if (form.isConnected) go(address({ ...values, until: null }), "replaceState");
    }, TYPING_MS);
  };
  const keydown = (/** @type {Event} */ event) => {
    if (!(event instanceof KeyboardEvent && event.key === "Enter")) return;
    event.preventDefault();
    /** @type {HTMLElement | null} */ (document.querySelector(".board"))?.focus();
  };
  const form = h(
    "form",
    { class: "filters", role: "search", autocomplete: "off", input, keydown },
    fields,
  );
  const listWorktrees = () =>
    offer(
      worktrees,
      overview().worktrees.map((it) => it.name),
    );
  worktrees.addEventListener("focus", listWorktrees);
  const follow = () => {
    for (const it of fields.filter((each) => each !== document.activeElement)) {
      if (it === worktrees) listWorktrees();
      else if (it === verdicts) offer(verdicts, VERDICTS);
      else it.value = parameter(it.name) ?? "";
    }
  };
  return { form, follow };
}

/**
 * What the address asks for is offered too, such as a rule's id or a worktree that has gone.
 * @param {HTMLSelectElement} menu @param {string[]} usual
 */
function offer(menu, usual) {
  const chosen = parameter(menu.name) ?? "";
  const options = [...new Set(["", ...usual, chosen])];
  fill(
    menu,
    options.map((value) => h("option", { value }, value || `Any ${menu.name}`)),
  );
  menu.value = chosen;
}

/** @param {TimelinePage} page @param {number} columns */
function lanes(page, columns) {
  if (page.rows.length === 0) return nothing();
  const { until } = request();
  const starts = gridRows(page, columns);
  const rows = page.rows.map((row, at) => {
    if (row.row === "checkpoint") return checkpoint(row, starts[at]);
    const lane = page.lanes[row.lane];
    const isTop = page.lanes.find((it) => it.column === lane.column) === lane;
    const [head, foot] = [isTop ? 1 : starts[at] - 1, starts[lane.last_row] + 2];
    return [lane.first_row === at && strip(lane, head, foot), step(row, lane, starts[at])];
  });
  return [
    until &&
      h(
        "p",
        { class: "notice warn" },
        "These are the steps before ",
        time(until),
        ". ",
        h("a", { href: address({ until: null }) }, "Back to the newest"),
      ),
    h("div", { class: "lanes", "--columns": columns }, rows),
    h(
      "p",
      { class: "row paging" },
      page.older && h("a", { href: address({ until: page.older }) }, "Older steps"),
    ),
  ];
}

/**
 * Where each row starts in the grid. A step is two high, so that one in another lane can start
 * halfway down it, and a lane's head and foot are one high.
 * @param {TimelinePage} page @param {number} columns
 */
function gridRows(page, columns) {
  const free = Array.from({ length: columns }, () => 1);
  let start = 1;
  return page.rows.map((row, at) => {
    if (row.row === "checkpoint") {
      start = Math.max(start + 1, ...free);
      free.fill(start + 1);
    } else {
      const lane = page.lanes[row.lane];
      start = Math.max(start + 1, free[lane.column] + Number(lane.first_row === at));
      free[lane.column] = start + 2 + Number(lane.last_row === at);
    }
    return start;
  });
}

function nothing() {
  if (Object.values(request()).some(Boolean)) {
    return empty("No step matches", h("a", { href: "/timeline" }, "Clear the filters"));
  }
  return empty(
    "No agent has worked here yet",
    "Each prompt and call shows up here as it happens, in a lane for each agent.",
    prose(
      "`jackstay setup` puts the hook into your agents, and `jackstay import` brings in past sessions.",
    ),
  );
}

/** @param {Lane} lane */
function placed(lane) {
  return { "--column": lane.column + 1, "--lane": `var(--lane-${lane.column % COLOURS})` };
}

/** @param {Lane} lane @param {number} head @param {number} foot */
function strip(lane, head, foot) {
  const [{ host, session, subagent }, { path, name }] = [lane.agent, lane.worktree];
  return [
    h(
      "div",
      { class: "lane", ...placed(lane), "--row": `${head} / ${foot + 1}` },
      h(
        "h2",
        {},
        h("a", { href: address({ agent: lane.full_name }), title: lane.full_name }, host),
        h("a", { class: "dim", href: address({ worktree: path }), title: path }, name),
        h("span", { class: "dim" }, subagent ? `sub-agent ${subagent}` : `session ${session}`),
      ),
    ),
    h("div", { class: "lane-head", ...placed(lane), "--row": head }),
    h("div", { class: "lane-foot", ...placed(lane), "--row": foot }),
  ];
}

/** @param {Row & { row: "step" }} row @param {Lane} lane @param {number} at */
function step({ step: it, changed }, lane, at) {
  const ruling = it.outcome === "passed" ? it.verdict !== "pass" && it.verdict : it.outcome;
  const marks = [
    ruling,
    it.failed && "failed",
    it.is_abandoned && "abandoned",
    it.is_imported && "imported",
  ];
  const subject = it.text.startsWith(`${it.tool} `) ? it.text.slice(`${it.tool} `.length) : it.text;
  const text = subject.replaceAll(`${it.worktree}/`, "");
  const attributes = { id: `step-${it.id}`, href: address({ step: it.id }), "data-item": true };
  return h(
    "a",
    { class: `step ${it.kind}`, ...attributes, ...placed(lane), "--row": `${at} / span 2` },
    h(
      "span",
      { class: "about" },
      time(it.time),
      h("span", { class: "who" }, `${lane.name} in ${lane.worktree.name}`),
      h("span", {}, it.tool ?? it.kind),
      marks.map((mark) => mark && pill(mark)),
      changed > 0 && pill("", `${counted(changed, "file")} changed`),
    ),
    h("span", { class: "text" }, text),
  );
}

/** @param {Row & { row: "checkpoint" }} row @param {number} at */
function checkpoint({ id, label, worktree, time: saved }, at) {
  const place = { worktree: worktree.path, checkpoint: id };
  const button = (/** @type {string} */ name, /** @type {() => void} */ click) =>
    h("button", { class: "quiet", type: "button", id: `${name}-${id}`, click }, name);
  return h(
    "div",
    { class: "checkpoint", "--row": at },
    h("span", {}, "Checkpoint ", h("b", {}, label)),
    h("span", { class: "dim" }, worktree.name, " · ", time(saved)),
    button("Rewind", () => rewindDialog(place, false)),
    button("Fork", () => forkDialog(place)),
  );
}
