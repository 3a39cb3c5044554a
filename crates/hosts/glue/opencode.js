// Installed by jackstay setup, which also updates and removes this file.
// It shows each prompt, tool call and result to Jackstay, and does nothing where Jackstay is not installed.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isatty } from "node:tty";

const [PROGRAM, ...HOOK] = ["jackstay", "hook", "opencode"];
// Longer than the binary's own watchdog, which can name the cause.
const TIMEOUT_MS = 15_000;

/** @typedef {{ decision?: "deny", reason?: string, systemMessage?: string, additionalContext?: string }} Answer */

// The project's copy of this file and the user's may both be loaded, and one of them reports.
const shared = /** @type {{ jackstay?: { running: Map<string, object>, prompts: WeakSet<object> } }} */ (globalThis);
const { running, prompts } = (shared.jackstay ??= { running: new Map(), prompts: new WeakSet() });
const briefed = /** @type {{ jackstayBriefings?: Map<string, Promise<string | undefined>> }} */ (globalThis);
const briefings = (briefed.jackstayBriefings ??= new Map());

function findBinary() {
  const linked = join(homedir(), ".local/state/jackstay/bin");
  const folders = [linked, ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  return folders.map((folder) => join(folder, PROGRAM)).find((file) => existsSync(file));
}

/**
 * @param {string} binary
 * @param {object} payload
 * @param {string[]} event
 * @returns {Promise<Answer>} A refusal if the binary fails.
 */
async function submit(binary, payload, ...event) {
  try {
    const input = JSON.stringify(payload);
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = execFile(binary, [...HOOK, ...event], { timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
        error ? reject(error.killed ? new Error("no answer in time") : error) : resolve(stdout),
      );
      // A broken pipe shows in the exit status.
      child.stdin?.on("error", () => {}).end(input);
    });
    return output.trim() ? JSON.parse(output) : {};
  } catch (error) {
    const reason = `Jackstay could not check this call (${String(error).trim()}). Tell the user to run \`jackstay doctor\`.`;
    return { decision: "deny", reason };
  }
}

/** @type {import("@opencode-ai/plugin").Plugin} */
export const Jackstay = async ({ client, directory }) => {
  /** @type {Promise<unknown>} */
  let lastFailure = Promise.resolve();
  const failed = new Set();

  /** @param {Answer} answer */
  function warn({ systemMessage }) {
    if (!systemMessage) return;
    // A toast that cannot be shown must not cost the call.
    client.tui.showToast({ body: { message: systemMessage, variant: "warning" } }).catch(() => {});
    // On a terminal this would tear the interface.
    if (!isatty(2)) console.error(systemMessage);
  }

  /**
   * Gives the context for the model, if there is any. A refusal means nothing here.
   * @param {"start" | "prompt" | "result" | "end"} event
   * @param {object} payload
   */
  async function witness(event, payload) {
    const binary = findBinary();
    const answer = binary ? await submit(binary, { hook_event_name: event, ...payload }, event) : {};
    warn(answer);
    return answer.additionalContext;
  }

  /**
   * Gives the context for the model, if there is any.
   * @param {{ sessionID: string, callID: string }} id
   * @param {object} ending
   */
  async function finish({ sessionID, callID }, ending) {
    const key = `${sessionID} ${callID}`;
    const call = running.get(key);
    return running.delete(key) ? witness("result", { ...call, ...ending }) : undefined;
  }

  /**
   * A run that the user or an error has ended is not started again.
   * @param {string} id
   */
  async function end(id) {
    const text = await witness("end", { session_id: id, cwd: directory, stop_hook_active: failed.delete(id) });
    if (text) await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text, synthetic: true }] } });
  }

  /**
   * Once for each session. It gives the start text.
   * @param {string} sessionID
   */
  function start(sessionID) {
    if (!briefings.has(sessionID)) briefings.set(sessionID, witness("start", { session_id: sessionID, cwd: directory }));
    return briefings.get(sessionID);
  }

  return {
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const binary = findBinary();
      if (!binary) return;
      await lastFailure;
      const call = { session_id: sessionID, cwd: directory, tool_name: tool, tool_input: args, tool_use_id: callID };
      const answer = await submit(binary, call);
      const key = `${sessionID} ${callID}`;
      if (!running.has(key)) warn(answer);
      if (answer.decision) throw new Error(answer.reason);
      running.set(key, call);
    },

    // An MCP tool's result has `content` in place of `output`.
    "tool.execute.after": async (id, result) => {
      const { output, content, isError, metadata } = /** @type {Record<string, any>} */ (result ?? {});
      const success = !isError && (metadata?.exit === undefined || metadata.exit === 0);
      const text = await finish(id, { tool_response: { output: output ?? content, success } });
      if (!text) return;
      if (typeof output === "string") result.output = `${output}\n\n${text}`;
      else if (Array.isArray(content)) content.push({ type: "text", text });
    },

    // A tool that throws gets no `tool.execute.after`, and the host does not wait for this handler.
    event: async ({ event }) => {
      if (event.type === "session.error") failed.add(event.properties.sessionID);
      if (event.type === "session.idle") await end(event.properties.sessionID);
      if (event.type !== "message.part.updated") return;
      const { part } = event.properties;
      if (part.type !== "tool" || part.state.status !== "error") return;
      const ending = { error: part.state.error };
      lastFailure = lastFailure.then(() => finish(part, ending)).catch(() => {});
      await lastFailure;
    },

    // No event at a session's start carries context. In the system prompt, the text outlasts a compaction.
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!sessionID) return;
      const text = await start(sessionID);
      // Some providers take only one system message.
      if (text && !system.some((part) => part.includes(text))) system.push([system.pop(), text].filter(Boolean).join("\n\n"));
    },

    "chat.message": async ({ sessionID }, { message, parts }) => {
      if (prompts.has(message)) return;
      prompts.add(message);
      // Before its start, a session would be told of earlier decisions as if they were news.
      await start(sessionID);
      const prompt = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : [])).join("\n");
      const context = prompt && (await witness("prompt", { session_id: sessionID, cwd: directory, prompt }));
      if (context) message.system = [message.system, context].filter(Boolean).join("\n\n");
    },
  };
};
