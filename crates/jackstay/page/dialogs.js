// Rewinding, forking and making a scar. Each shows what it would do before it does it.

/** @import { Proposal, RewindPreview, ScarMode } from "./api.d.ts" */
/** @import { Content } from "./dom.js" */

import { fill, h } from "./dom.js";
import {
  address,
  backtest,
  counted,
  dialog,
  diff,
  live,
  pill,
  prose,
  section,
  toast,
  trouble,
} from "./parts.js";
import { call } from "./session.js";

/** @typedef {{ worktree: string, checkpoint: string }} Place */

/**
 * What `work` gives, or what it throws, is shown below the button.
 * @param {Content} fields @param {HTMLButtonElement} button @param {() => Promise<Content>} work
 */
function form(fields, button, work) {
  const result = h("div", { role: "status" });
  const submit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    button.ariaDisabled = "true";
    fill(result, await work().catch(trouble));
    button.ariaDisabled = "false";
  };
  return h(
    "form",
    { class: "stack", autocomplete: "off", submit },
    fields,
    h("p", {}, button),
    result,
  );
}

/** @param {Content} text @param {HTMLElement} field */
const labelled = (text, field) => h("label", {}, text, field);

/** @param {Place} place @param {boolean} isStep */
export function rewindDialog(place, isStep) {
  const when = h(
    "select",
    { change: () => void preview() },
    h("option", { value: "before" }, "As they were before this step"),
    h("option", { value: "after" }, "As this step left them"),
  );
  const reason = h("input", { required: true, autofocus: true });
  const [plan, button] = [h("div", { class: "stack" }), h("button", { class: "danger" }, "Rewind")];
  const to = () => ({ ...place, is_before: isStep && when.value === "before" });
  let seal = "";
  const preview = live(
    plan,
    () => call("rewind.preview", to()),
    (answer) => {
      seal = answer.seal;
      return changes(answer);
    },
  );
  const rewind = async () => {
    const done = await call("rewind", { to: to(), reason: reason.value, seal }).finally(preview);
    const left = [
      ...done.failures.map(([path, cause]) => `\`${path}\` could not be restored: ${cause}`),
      ...done.folders_left.map((path) => `\`${path}/\` stays, for the other files in it`),
    ];
    toast("Rewound. To take that back, rewind to the checkpoint “before a rewind”.");
    if (left.length === 0) box.close();
    return left.map((it) => h("p", { class: "notice warn" }, prose(it)));
  };
  const fields = [
    h("p", { class: "dim" }, "In ", h("code", {}, place.worktree)),
    isStep && labelled("Put the worktree's files back", when),
    labelled("Why? The agents are told on their next turn", reason),
  ];
  const box = dialog("Rewind", form(fields, button, rewind), plan);
  void preview();
}

/** @param {RewindPreview} plan */
function changes({ subject, files, cannot_undo: lasting, diffs }) {
  const file = (/** @type {RewindPreview["files"][0]} */ it) =>
    h(
      "li",
      { class: "row" },
      pill(it.treatment),
      h("code", {}, it.path),
      it.note && prose(it.note),
    );
  return [
    section(
      `${counted(files.length, "file")} to change`,
      h("p", { class: "dim" }, "Back to ", prose(subject)),
      files.length > 0
        ? h("ul", { class: "calls" }, files.map(file))
        : h("p", {}, "They are in that state already."),
    ),
    lasting.length > 0 &&
      section(
        "Cannot be undone",
        h(
          "ul",
          { class: "plain" },
          lasting.map((it) => h("li", {}, prose(it))),
        ),
      ),
    diffs.map(diff),
  ];
}

/** @param {Place} place */
export function forkDialog(place) {
  const [why, button] = [h("input", { autofocus: true }), h("button", { class: "main" }, "Fork")];
  const fork = async () => {
    const made = await call("fork", { ...place, why: why.value || null });
    button.hidden = why.disabled = true;
    return h(
      "div",
      { class: "notice good" },
      h("p", {}, "Start an agent in ", h("code", {}, made.worktree), "."),
      made.branch && h("p", {}, "Its branch is ", h("code", {}, made.branch), "."),
      made.missing.map((path) => h("p", {}, h("code", {}, path), " could not be put there.")),
    );
  };
  const about = h(
    "p",
    {},
    "This makes a new worktree with the files as they were then. Yours stay as they are.",
  );
  dialog(
    "Fork",
    form([about, labelled("What should the next agent try instead?", why)], button, fork),
  );
}

/** @param {string[]} drafts Rules that would forbid the step that it is made of. */
export function scarDialog(drafts) {
  const rule = h("input", {
    class: "code",
    required: true,
    placeholder: "never run git push --force",
  });
  const why = h("input", { required: true, maxlength: 500, autofocus: drafts.length > 0 });
  const mode = h(
    "select",
    {},
    h("option", { value: "block" }, "Block it"),
    h("option", { value: "ask" }, "Ask me"),
    h("option", { value: "warn" }, "Warn the agent"),
  );
  const preventive = h("input", { type: "checkbox" });
  rule.value = drafts[0] ?? "";
  const offer = (/** @type {string} */ it) =>
    h("button", { class: "chip", type: "button", click: () => (rule.value = it) }, it);
  const fields = [
    labelled("Rule", rule),
    drafts.length > 1 && h("p", { class: "row" }, drafts.map(offer)),
    labelled("What went wrong, and what should be done instead?", why),
    labelled("When a call breaks it", mode),
    h(
      "label",
      { class: "row" },
      preventive,
      h("span", {}, prose("The mistake has not been made yet (`--preventive`)")),
    ),
  ];
  const propose = async () => {
    const chosen = /** @type {ScarMode} */ (mode.value);
    const request = {
      rule: rule.value,
      why: why.value,
      mode: chosen,
      is_preventive: preventive.checked,
    };
    return proposed(await call("scar.propose", request));
  };
  dialog(
    "Make a scar",
    form(fields, h("button", { class: "main" }, "Backtest and propose"), propose),
  );
}

/** @param {Proposal} proposal */
function proposed({ scar: { id }, refusal, notes, ...proposal }) {
  const state = h("div", { class: "row" });
  const inForce = () =>
    h(
      "p",
      { class: "notice good" },
      "It is in force as ",
      h("a", { href: address({ id }, "/scars") }, id),
      ".",
    );
  const accept = async () => fill(state, await call("scar.accept", { id }).then(inForce, trouble));
  if (refusal) {
    fill(
      state,
      h(
        "div",
        { class: "notice bad" },
        h("p", {}, h("b", {}, "Refused: "), prose(refusal.reason), "."),
        refusal.examples.map((it) => h("p", {}, h("code", {}, it))),
        h("p", { class: "sentence" }, prose(refusal.fix)),
      ),
    );
  } else if (proposal.accept_command) {
    fill(
      state,
      h("button", { class: "main", type: "button", click: accept }, "Accept"),
      h("span", { class: "dim" }, "Until you do, it waits in the inbox."),
    );
  } else {
    fill(state, inForce());
  }
  return section(
    "Backtest",
    backtest(proposal.backtest),
    notes.map((it) => h("p", { class: "dim sentence" }, prose(it))),
    state,
  );
}
