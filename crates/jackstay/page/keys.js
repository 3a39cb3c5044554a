// The keyboard's shortcuts. None of them settles anything.

import { h } from "./dom.js";
import { dialog } from "./parts.js";

/** @param {string} selector */
const all = (selector) =>
  [...document.querySelectorAll(selector)].filter((it) => it instanceof HTMLElement);

/** @param {number} by */
function move(by) {
  const items = all("[data-item]").filter((it) => it.checkVisibility());
  const focused = items.findIndex((it) => it.contains(document.activeElement));
  const at = focused < 0 ? items.findIndex((it) => it.ariaCurrent) : focused;
  const next = items[Math.max(at + by, 0)];
  next?.focus();
  if (items[at]?.ariaCurrent) next?.click();
}

/** @type {[keys: string[], meaning: string, act: (key: string) => void][]} */
const KEYS = [
  [
    ["1", "2", "3", "4"],
    "Timeline, inbox, scars, review",
    (key) => all("nav a")[Number(key) - 1]?.click(),
  ],
  [["j", "k"], "Next or previous item; Enter opens it", (key) => move(key === "j" ? 1 : -1)],
  [["/"], "Search the timeline", () => all("input[type=search]")[0]?.focus()],
  [["Escape"], "Close what is open", () => all("[data-close]")[0]?.click()],
  [["?"], "This list", showKeys],
];

export function showKeys() {
  dialog(
    "Keys",
    h(
      "dl",
      { class: "facts" },
      KEYS.map(([keys, meaning]) => [
        h(
          "dt",
          {},
          keys.map((key) => h("kbd", {}, key)),
        ),
        h("dd", {}, meaning),
      ]),
    ),
  );
}

export function listenForKeys() {
  document.addEventListener("keydown", (event) => {
    const field = event.target instanceof HTMLElement && event.target.closest("input, select");
    if (event.ctrlKey || event.metaKey || event.altKey || all("dialog[open]").length > 0) return;
    if (field instanceof HTMLElement) {
      if (event.key === "Escape") field.blur();
      return;
    }
    const act = KEYS.find(([keys]) => keys.includes(event.key))?.[2];
    if (act) event.preventDefault();
    act?.(event.key);
  });
}
