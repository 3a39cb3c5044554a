// Installed by jackstay setup, which also updates and removes this file.
// It shows each tool call to Jackstay, and does nothing where Jackstay is not installed.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import { isatty } from "node:tty";

const [PROGRAM, ...HOOK] = ["jackstay", "hook", "opencode"];
// Longer than the binary's own watchdog, which can name the cause.
const TIMEOUT_MS = 15_000;

/** @typedef {{ decision?: "deny", reason?: string, systemMessage?: string }} Answer */

function findBinary() {
  const linked = join(homedir(), ".local/state/jackstay/bin");
  const folders = [linked, ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  return folders.map((folder) => join(folder, PROGRAM)).find((file) => existsSync(file));
}

/**
 * @param {string} binary
 * @param {object} payload
 * @returns {Promise<Answer>} A refusal if the binary fails.
 */
async function submit(binary, payload) {
  try {
    const input = JSON.stringify(payload);
    /** @type {string} */
    const output = await new Promise((resolve, reject) => {
      const child = execFile(binary, HOOK, { timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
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
export const Jackstay = async ({ client, directory }) => ({
  "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
    const binary = findBinary();
    if (!binary) return;
    const answer = await submit(binary, {
      session_id: sessionID,
      cwd: directory,
      tool_name: tool,
      tool_input: args,
      tool_use_id: callID,
    });
    if (answer.systemMessage) {
      // A toast that cannot be shown must not cost the call.
      client.tui.showToast({ body: { message: answer.systemMessage, variant: "warning" } }).catch(() => {});
      // On a terminal this would tear the interface.
      if (!isatty(2)) console.error(answer.systemMessage);
    }
    if (answer.decision) throw new Error(answer.reason);
  },
});
