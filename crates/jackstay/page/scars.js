// The scars, each with its evidence and hits, and the shrinks and gates that work on them.

/** @import { Job, ListedScar, ScarList, ScarStory } from "./api.d.ts" */
/** @import { Page } from "./parts.js" */

import { jobDetails, jobSummary, shrinking } from "./cassettes.js";
import { scarDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import {
  DAY,
  action,
  address,
  copyLink,
  counted,
  empty,
  live,
  parameter,
  pill,
  prose,
  section,
  stepLink,
  time,
} from "./parts.js";
import { call } from "./session.js";

const JOBS_SHOWN = 6;

/** @param {HTMLElement} root @returns {Page} */
export function scarsPage(root) {
  const list = h("div", { class: "list" });
  const details = h("div", {
    class: "scroll details",
    tabindex: 0,
    role: "region",
    "aria-label": "Details",
  });
  fill(root, h("h1", { class: "unseen" }, "Scars"), h("div", { class: "split" }, list, details));

  /** @type {{ scars: ScarList, jobs: Job[], id: string | null, job: Job | undefined }} */
  let state;
  const loadList = live(
    list,
    async () => {
      const [scars, jobs] = await Promise.all([call("scar.list", {}), call("jobs", {})]);
      const job = jobs.find((it) => it.id === parameter("job"));
      state = {
        scars,
        jobs,
        job,
        id: parameter("job") ? null : (parameter("id") ?? scars.scars[0]?.id ?? null),
      };
      return state;
    },
    ({ scars, jobs, id, job }) => [scarList(scars, id), jobList(jobs, job)],
  );

  const loadDetails = live(
    details,
    async () => {
      const { id, job } = state;
      const story =
        id && (await call("scar.show", { id, minutes_east: -new Date().getTimezoneOffset() }));
      const cassettes =
        job?.state === "finished" ? await call("job.cassettes", { id: job.id }) : null;
      return { story, job, cassettes };
    },
    ({ story, job, cassettes }) => {
      if (!job && parameter("job")) return empty("That run is no longer on record");
      if (job) return [heading(null), jobDetails(job), cassettes && shrinking(cassettes)];
      return story ? [heading(story), scarDetails(story)] : noScars();
    },
  );

  const load = () => loadList().then(() => state && loadDetails());
  return {
    follow() {
      root.classList.toggle("open", Boolean(parameter("id") ?? parameter("job")));
      details.scrollTo(0, 0);
      void load();
    },
    refresh: (topics) => void (topics.some((it) => it === "rules" || it === "jobs") && load()),
  };
}

function noScars() {
  return empty(
    "There is no scar yet",
    "A scar is a rule learnt from a mistake. It then holds for every agent and worktree.",
    prose(
      "Open a step in the timeline and make a scar of it, or let `jackstay scar suggest` draft some.",
    ),
  );
}

/** @param {ScarList} list @param {string | null} open */
function scarList({ scars, damaged }, open) {
  /** @param {ListedScar} it @param {number} at */
  const item = (it, at) =>
    h(
      "li",
      {},
      h(
        "a",
        {
          id: `scar-${at}`,
          href: address({ id: it.id }, "/scars"),
          "data-item": true,
          "aria-current": it.id === open && "true",
        },
        h("code", {}, it.rule),
        h("span", { class: "row dim" }, pill(it.status), it.mode, " · ", counted(it.hits, "hit")),
      ),
    );
  return [
    h(
      "div",
      { class: "head" },
      h("h2", {}, counted(scars.length, "scar")),
      h("button", { type: "button", id: "new-scar", click: () => scarDialog([]) }, "New scar"),
    ),
    damaged.map(({ file, problem, is_covered: isCovered }) =>
      h(
        "p",
        { class: "notice bad" },
        h("code", {}, `${file}:${problem.line}`),
        " ",
        prose(`${problem.message}; ${problem.fix}. `),
        isCovered ? "An earlier version still holds." : "It is not in force.",
      ),
    ),
    scars.length > 0 && h("ul", {}, scars.map(item)),
  ];
}

/** @param {Job[]} jobs @param {Job | undefined} open */
function jobList(jobs, open) {
  const shown = jobs.filter((it, at) => at < JOBS_SHOWN || it.state === "running" || it === open);
  /** @param {Job} it */
  const item = (it) =>
    h(
      "li",
      {},
      h(
        "a",
        {
          id: it.id,
          href: address({ job: it.id }, "/scars"),
          "data-item": true,
          "aria-current": it === open && "true",
        },
        jobSummary(it),
      ),
    );
  const none = prose("`jackstay scar shrink` and `jackstay scar run` show up here as they run.");
  return [
    h("div", { class: "head" }, h("h2", {}, "Shrinks and gates")),
    shown.length > 0 ? h("ul", {}, shown.map(item)) : h("p", { class: "dim" }, none),
  ];
}

/** @param {ScarStory | null} story */
function heading(story) {
  const { id = "", status } = story?.detail ?? {};
  const change = (/** @type {"scar.accept" | "scar.retire"} */ name, /** @type {string} */ label) =>
    action(
      { id: "change-scar" },
      label,
      async () => `${id} is ${(await call(name, { id })).status}.`,
    );
  return h(
    "div",
    { class: "head" },
    h("a", { class: "button quiet back", href: "/scars", "data-close": true }, "All scars"),
    h("h2", {}, story ? id : "Run"),
    copyLink(),
    status === "active" && change("scar.retire", "Retire"),
    story &&
      status !== "active" &&
      change("scar.accept", status === "retired" ? "Bring back" : "Accept"),
  );
}

/** @param {ScarStory} story */
function scarDetails({ detail: scar, days, cassettes }) {
  const tests = (scar.tests ?? []).map(({ admission: it }, at) =>
    section(
      "Cassette",
      it.runs > 0 &&
        h(
          "p",
          { class: "row" },
          pill("failed", `${it.bad}: red in ${it.red_runs} of ${it.runs}`),
          pill("passed", `${it.good}: green in ${it.runs} of ${it.runs}`),
        ),
      it.breach && h("p", { class: "sentence" }, prose(it.breach)),
      cassettes[at]
        ? shrinking(cassettes[at])
        : h("p", { class: "notice bad" }, "This cassette is damaged."),
    ),
  );
  const evidence = scar.evidence.map((it) =>
    h(
      "li",
      {},
      stepLink(it.step, h("code", {}, it.call)),
      h("span", { class: "dim" }, `${it.host} · ${it.date}`),
    ),
  );
  const unproven = scar.preventive
    ? "It guards against a mistake that was not made yet."
    : "No call is on record.";
  return [
    h("pre", { class: "whole rule" }, scar.rule),
    h("p", {}, prose(scar.why)),
    h(
      "p",
      { class: "row dim" },
      pill(scar.status),
      pill(scar.mode),
      scar.created && `since ${scar.created}`,
    ),
    scar.notes.length > 0 &&
      h(
        "ul",
        { class: "plain dim" },
        scar.notes.map((it) => h("li", {}, prose(it))),
      ),
    section(
      "Hits",
      h(
        "p",
        {},
        counted(scar.hits, "call"),
        " caught",
        scar.last_hit && [`, the last by ${scar.last_host} at `, time(scar.last_hit)],
        ".",
      ),
      scar.hits > 0 && hitChart(days),
    ),
    (evidence.length > 0 || tests.length === 0) &&
      section(
        "Evidence",
        evidence.length > 0
          ? h("ul", { class: "calls" }, evidence)
          : h("p", { class: "dim" }, unproven),
      ),
    tests,
  ];
}

/** @param {ScarStory["days"]} days */
function hitChart(days) {
  const most = Math.max(1, ...days.map((it) => it.hits));
  const told = days.map((it) => `${DAY.format(it.start)}: ${counted(it.hits, "hit")}`);
  const label = `Hits in the last ${days.length} days. ${told.filter((_, at) => days[at].hits).join(", ")}`;
  const bar = (/** @type {number} */ hits, /** @type {number} */ at) =>
    h("span", { title: told[at], "--share": hits / most }, hits > 0 && h("b", {}, hits));
  return h(
    "div",
    { class: "hits" },
    h(
      "div",
      { class: "bars", role: "img", "aria-label": label },
      days.map((it, at) => bar(it.hits, at)),
    ),
    h("p", { class: "dim" }, h("span", {}, DAY.format(days[0].start)), h("span", {}, "Today")),
  );
}
