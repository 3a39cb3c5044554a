// Starts the page, and shows the part of it that the address names.

/** @import { Overview, Pulse } from "./api.d.ts" */
/** @import { Page } from "./parts.js" */

import { fill, h, visible } from "./dom.js";
import { inboxPage } from "./inbox.js";
import { listenForKeys, showKeys } from "./keys.js";
import { empty, go, prose, trouble } from "./parts.js";
import { reviewPage } from "./review.js";
import { scarsPage } from "./scars.js";
import { Refusal, call, keepToken, listen, signIn } from "./session.js";
import { timelinePage } from "./timeline.js";

/** @type {Record<string, (root: HTMLElement, overview: () => Overview) => Page>} */
const PAGES = { timeline: timelinePage, inbox: inboxPage, scars: scarsPage, review: reviewPage };

/** @param {string} id */
const part = (id) => document.getElementById(id) ?? h("div");

/** @type {Overview} */
let overview;
/** @type {{ name: string, page: Page } | undefined} */
let shown;
/** @type {Pulse | null} */
let lastPulse = null;

/** @param {HTMLElement} root @returns {Page} */
function missingPage(root) {
  fill(root, empty("There is no such page", h("a", { href: "/timeline" }, "To the timeline")));
  return { follow() {}, refresh() {} };
}

function route() {
  document.querySelector("dialog")?.close();
  const name = location.pathname.replaceAll("/", "") || "timeline";
  if (name !== shown?.name) {
    const root = h("div", { class: `page ${name}` });
    fill(part("main"), root);
    shown = {
      name,
      page: (Object.hasOwn(PAGES, name) ? PAGES[name] : missingPage)(root, () => overview),
    };
    showOverview();
  }
  shown.page.follow();
}

function showOverview() {
  const { project, waiting, idle } = overview;
  fill(part("project"), project);
  fill(part("waiting"), waiting);
  fill(part("idle"), idle && ["Nothing is being stopped: ", prose(idle), "."]);
  part("waiting").hidden = !waiting;
  part("idle").hidden = !idle;
  document.title = visible(`${waiting ? `(${waiting}) ` : ""}${project} ${shown?.name} · Jackstay`);
  for (const link of document.querySelectorAll("nav a")) {
    link.ariaCurrent = link.getAttribute("href") === `/${shown?.name}` ? "page" : null;
  }
}

/** @param {Pulse | null} pulse */
async function onPulse(pulse) {
  part("live").className = pulse ? "on" : "off";
  part("live").textContent = pulse ? "Live" : "Offline";
  part("offline").hidden = Boolean(pulse);
  const before = new Map(Object.entries(lastPulse ?? {}));
  const changed = Object.entries(pulse ?? {}).filter(([topic, beat]) => before.get(topic) !== beat);
  lastPulse = pulse;
  if (changed.length === 0) return;
  const topics = changed.map(([topic]) => topic);
  shown?.page.refresh(topics);
  if (topics.includes("rules") || topics.includes("worktrees")) {
    overview = await call("overview", {}).catch(() => overview);
    showOverview();
  }
}

/** @param {MouseEvent} event */
function followLink(event) {
  const href = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  const isPlain = !(event.metaKey || event.ctrlKey || event.shiftKey || event.altKey);
  if (!href || !href.startsWith("/") || !isPlain || !shown) return;
  event.preventDefault();
  go(href);
}

/** @param {string | null} chosen Null leaves it to the system. */
function showTheme(chosen) {
  const isDark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  if (chosen) document.documentElement.dataset.theme = chosen;
  part("theme").textContent = isDark ? "Light" : "Dark";
}

function askForToken() {
  const given = h("input", { type: "password", autocomplete: "off", required: true });
  const submit = (/** @type {Event} */ event) => {
    event.preventDefault();
    keepToken(given.value.trim().split("token=").at(-1) ?? "");
    location.reload();
  };
  return h(
    "div",
    { class: "page" },
    h("h1", { class: "unseen" }, "Jackstay"),
    empty(
      "This tab has no token",
      prose("Each launch of `jackstay ui` prints a new address, and only that lets you in."),
    ),
    h(
      "form",
      { class: "row unlock", submit },
      h("label", {}, "The printed address", given),
      h("button", { class: "main" }, "Open"),
    ),
  );
}

showTheme(localStorage.getItem("theme"));
part("theme").addEventListener("click", () => {
  localStorage.setItem("theme", part("theme").textContent?.toLowerCase() ?? "");
  showTheme(localStorage.getItem("theme"));
});
part("keys").addEventListener("click", showKeys);
// A new address that differs only in its token does not load the page again by itself.
addEventListener("hashchange", () => location.hash.includes("token=") && location.reload());
document.addEventListener("click", followLink);

try {
  await signIn();
  overview = await call("overview", {});
  route();
  addEventListener("popstate", route);
  addEventListener("focus", () => shown?.page.refresh(["files"]));
  listenForKeys();
  listen(onPulse);
} catch (error) {
  fill(
    part("main"),
    error instanceof Refusal && error.isLockedOut ? askForToken() : trouble(error),
  );
}
