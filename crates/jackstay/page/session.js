// The page's line to the engine: its token, its calls and its events.

/** @import { Operations, Pulse } from "./api.d.ts" */

/** A tab that follows a link has no token, so it asks the other tabs of this launch. */
const tabs = new BroadcastChannel("jackstay");
const ANSWER_MS = 400;

let token = sessionStorage.getItem("token") ?? "";

/** @type {Pulse | null} Set only in the tab that listens, while the server takes its token. */
let latest = null;
let isSignedIn = false;

/** @type {(pulse: Pulse | null) => void} */
let onPulse = () => {};

export class Refusal extends Error {
  /** @param {{ error: string, hint?: string, details?: string[] }} body @param {number} status */
  constructor(body, status) {
    super(body.error);
    this.hint = body.hint;
    this.details = body.details ?? [];
    this.isLockedOut = status === 401;
  }
}

/** @param {string} given */
export function keepToken(given) {
  token = given;
  sessionStorage.setItem("token", given);
}

/** @param {object} message */
function tellTabs(message) {
  // oxlint-disable-next-line require-post-message-target-origin -- a channel has only our origin
  tabs.postMessage(message);
}

tabs.addEventListener("message", ({ data }) => {
  if (data.wants && latest) tellTabs({ token, pulse: latest });
  if (data.pulse && data.token !== token) {
    keepToken(data.token);
    // The server was started again.
    if (isSignedIn) location.reload();
  } else if ("pulse" in data) {
    onPulse(data.pulse);
  }
});

/** Takes the token or the ticket out of the address, so that a copied link has neither. */
export async function signIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [fromAddress, ticket] = [given.get("token"), given.get("ticket")];
  if (fromAddress || ticket) history.replaceState(null, "", location.pathname + location.search);
  if (fromAddress) keepToken(fromAddress);
  const redeemed = ticket && (await fetch("/ticket", { method: "POST", body: ticket }));
  if (redeemed && redeemed.ok) keepToken(await redeemed.text());
  tellTabs({ wants: true });
  await new Promise((done) => {
    tabs.addEventListener("message", done, { once: true });
    setTimeout(done, token ? 0 : ANSWER_MS);
  });
  isSignedIn = true;
}

/**
 * @template {keyof Operations} Name
 * @param {Name} name
 * @param {Operations[Name]["request"]} request
 * @returns {Promise<Operations[Name]["reply"]>}
 */
export async function call(name, request) {
  const headers = { authorization: `Bearer ${token}` };
  const body = JSON.stringify(request);
  const response = await fetch(`/api/${name}`, { method: "POST", headers, body }).catch(() => {
    const hint = "start `jackstay ui` again, and open the address that it prints";
    throw new Refusal({ error: "the viewer has stopped", hint }, 0);
  });
  if (!response.ok) {
    const unread = () => ({ error: response.statusText });
    throw new Refusal(await response.json().catch(unread), response.status);
  }
  return response.json();
}

/**
 * A browser allows six connections to a server, so one tab listens for all.
 * @param {(pulse: Pulse | null) => void} listener It is given null while the line is down.
 */
export function listen(listener) {
  onPulse = listener;
  tellTabs({ wants: true });
  /** @param {Pulse | null} pulse */
  const share = (pulse) => {
    onPulse((latest = pulse));
    tellTabs({ token, pulse });
  };
  void navigator.locks.request(
    "events",
    () =>
      new Promise((release) => {
        const events = new EventSource(`/api/events?token=${token}`);
        events.addEventListener("message", ({ data }) => share(JSON.parse(data)));
        events.addEventListener("error", () => {
          share(null);
          if (events.readyState === EventSource.CLOSED) release(null);
        });
      }),
  );
}
