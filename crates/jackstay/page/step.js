// The panel that shows one step.

/** @import { StepView } from "./api.d.ts" */

import { forkDialog, rewindDialog, scarDialog } from "./dialogs.js";
import { fill, h } from "./dom.js";
import {
  address,
  copyLink,
  diff,
  live,
  objections,
  parameter,
  pill,
  prose,
  section,
  stepLink,
  time,
  trouble,
} from "./parts.js";
import { call } from "./session.js";

export function stepPanel() {
  const body = h("div", { class: "body" });
  const close = h("a", { class: "button quiet", "data-close": true }, "Close");
  const element = h(
    "aside",
    { class: "panel", "aria-label": "Step", tabindex: -1, hidden: true },
    h("div", { class: "head" }, h("h2", {}, "Step"), copyLink(), close),
    body,
  );
  let open = "";
  let isFull = false;
  const showAll = () => {
    isFull = true;
    void load();
  };
  const ask = async () => (open ? call("step", { step: open, is_full: isFull }) : null);
  const load = live(body, ask, (view) => view && details(view, showAll));
  return {
    element,
    follow() {
      const [before, wanted] = [open, parameter("step") ?? ""];
      close.href = address({ step: null });
      if (wanted === before) return;
      [open, isFull, element.hidden] = [wanted, false, !wanted];
      if (!before) fill(body);
      element.scrollTo(0, 0);
      void load();
      const next = wanted ? !before && element : document.getElementById(`step-${before}`);
      if (next) next.focus();
    },
    refresh: () => void (open && load()),
  };
}

/** @param {StepView} view @param {() => void} showAll */
function details(view, showAll) {
  const { step, prompt, text, output, facts, uncertain, ...detail } = view.detail;
  const marks = [
    step.outcome,
    step.reversibility,
    step.failed && "failed",
    step.is_abandoned && "abandoned",
  ];
  const fact = (/** @type {string} */ name, /** @type {import("./dom.js").Content} */ value) =>
    value && [h("dt", {}, name), h("dd", {}, value)];
  const block = (/** @type {string} */ title, /** @type {string | null} */ content) =>
    content &&
    section(title, h("pre", { tabindex: 0, role: "region", "aria-label": title }, content));
  return [
    h(
      "p",
      { class: "row title" },
      h("b", {}, step.tool ?? step.kind),
      h("code", {}, step.id.slice(0, 8)),
      marks.map((it) => it && pill(it)),
    ),
    h(
      "dl",
      { class: "facts" },
      fact("Agent", view.agent),
      fact("Time", time(step.time)),
      fact("Folder", detail.cwd ?? step.worktree),
      fact("Prompt", prompt && stepLink(prompt.id, prompt.text)),
    ),
    actions(view),
    detail.objections.length > 0 && section("Verdict", objections(detail.objections)),
    block("Text", text),
    block("Input", view.input),
    view.diffs.length > 0 &&
      section(
        "Changes",
        view.diffs.map(diff),
        uncertain.map((path) =>
          h(
            "p",
            { class: "dim" },
            h("code", {}, path),
            " changed meanwhile, though no effect explains that.",
          ),
        ),
      ),
    detail.diff_error && trouble(new Error(`there is no diff: ${detail.diff_error}`)),
    view.asked.length > 0 && section("Input", view.asked.map(diff)),
    view.effects.length > 0 &&
      section(
        "Effects",
        h(
          "ul",
          { class: "plain" },
          view.effects.map((it) => h("li", {}, prose(it))),
          detail.effects_omitted > 0 && h("li", {}, `and ${detail.effects_omitted} more`),
        ),
      ),
    facts.length > 0 &&
      section(
        "Consulted",
        h(
          "ul",
          { class: "plain" },
          facts.map((it) => h("li", {}, prose(`${it.about}: ${it.found}`))),
        ),
      ),
    block("Output", output),
    detail.is_cut && h("button", { type: "button", click: showAll }, "Show all of it"),
  ];
}

/** @param {StepView} view */
function actions({ detail: { step }, saved_in: worktree, drafts }) {
  const button = (
    /** @type {string} */ id,
    /** @type {string} */ label,
    /** @type {() => void} */ click,
  ) => h("button", { type: "button", id, click }, label);
  const place = worktree && { worktree, checkpoint: step.id };
  return h(
    "p",
    { class: "row" },
    place && button("rewind", "Rewind", () => rewindDialog(place, true)),
    place && button("fork", "Fork", () => forkDialog(place)),
    step.kind === "call" && button("make-scar", "Make a scar of this", () => scarDialog(drafts)),
  );
}
