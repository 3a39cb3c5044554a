// Installed by jackstay setup, which also updates and removes this file.
// It shows each prompt, tool call and result to Jackstay, and does nothing where Jackstay is not installed.

import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, isAbsolute, join } from "node:path";
import type { ExtensionAPI, ExtensionContext, ToolCallEvent } from "@earendil-works/pi-coding-agent";

const [PROGRAM, ...HOOK] = ["jackstay", "hook", "pi"];
// Longer than the binary's own watchdog, which can name the cause.
const TIMEOUT_MS = 15_000;
const TARGET_LENGTH = 600;

// The first is what a stray Enter picks.
const DENY_ONCE = { allow: false, reach: "once" };
const CHOICES = new Map([
  ["Deny once", DENY_ONCE],
  ["Allow once", { allow: true, reach: "once" }],
  ["Allow in this project", { allow: true, reach: "project" }],
  ["Deny in this project", { allow: false, reach: "project" }],
  ["Allow everywhere", { allow: true, reach: "everywhere" }],
  ["Deny everywhere", { allow: false, reach: "everywhere" }],
]);

const SUBCOMMANDS = new Map([
  ["status", ["status"]],
  ["policy", ["policy", "show"]],
  ["doctor", ["doctor"]],
]);

interface Answer {
  decision?: "deny" | "ask";
  reason?: string;
  guidance?: string | null;
  question?: string;
  code?: string | null;
  systemMessage?: string;
  additionalContext?: string;
}

// The project's copy of this file and the user's may both be loaded. So may the npm package's.
// They share what has passed, and the folder of the package's binary.
const shared = globalThis as { jackstayPassed?: WeakMap<ToolCallEvent, string>; jackstayPackaged?: string };
const passed = (shared.jackstayPassed ??= new WeakMap());

function findBinary(): string | undefined {
  const linked = join(homedir(), ".local/state/jackstay/bin");
  const folders = [linked, shared.jackstayPackaged ?? "", ...(process.env.PATH ?? "").split(delimiter)].filter(isAbsolute);
  return folders.map((folder) => join(folder, PROGRAM)).find((file) => existsSync(file));
}

/** A refusal if the binary fails. */
async function submit(binary: string, payload: object, ctx: ExtensionContext, ...event: string[]): Promise<Answer> {
  try {
    const input = JSON.stringify(payload);
    const output = await new Promise<string>((resolve, reject) => {
      const child = execFile(binary, [...HOOK, ...event], { timeout: TIMEOUT_MS, killSignal: "SIGKILL" }, (error, stdout) =>
        error ? reject(error.killed ? new Error("no answer in time") : error) : resolve(stdout),
      );
      // A broken pipe shows in the exit status.
      child.stdin?.on("error", () => {}).end(input);
    });
    const answer: Answer = output.trim() ? JSON.parse(output) : {};
    if (answer.systemMessage) tell(ctx, answer.systemMessage, "warning");
    return answer;
  } catch (error) {
    const reason = `Jackstay could not check this call (${String(error).trim()}). Tell the user to run \`jackstay doctor\`.`;
    return { decision: "deny", reason };
  }
}

/** Gives the context for the model, if there is any. A refusal means nothing here. */
async function witness(event: "start" | "prompt" | "result" | "end", fields: object, ctx: ExtensionContext) {
  const binary = findBinary();
  if (!binary) return undefined;
  return (await submit(binary, { hook_event_name: event, ...place(ctx), ...fields }, ctx, event)).additionalContext;
}

function place(ctx: ExtensionContext) {
  return { session_id: ctx.sessionManager.getSessionId(), cwd: ctx.cwd };
}

function toolUse({ toolName, input, toolCallId }: { toolName: string; input: object; toolCallId: string }) {
  return { tool_name: toolName, tool_input: input, tool_use_id: toolCallId };
}

/** A message that only the model sees. */
function aside(content: string) {
  return { customType: "jackstay", content, display: false };
}

function tell(ctx: ExtensionContext, text: string, level: "info" | "warning") {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

/** The call on one line, with nothing in it that a terminal would act on. */
function target({ toolName, input }: ToolCallEvent): string {
  const { command, path } = input as Record<string, unknown>;
  const text = JSON.stringify(command ?? path ?? input).replace(/\p{C}/gu, "\uFFFD");
  const cut = text.length - TARGET_LENGTH;
  return `${toolName} ${cut > 0 ? `${text.slice(0, TARGET_LENGTH)}... [${cut} more characters]` : text}`;
}

async function judge(binary: string, event: ToolCallEvent, ctx: ExtensionContext): Promise<Answer> {
  const call = { ...place(ctx), ...toolUse(event), has_ui: ctx.hasUI };
  const answer = await submit(binary, call, ctx);
  if (answer.decision !== "ask" || !answer.code) return answer;

  const label = await ctx.ui.select(`${answer.question}\nTarget: ${target(event)}`, [...CHOICES.keys()], {
    signal: ctx.signal,
  });
  const choice = CHOICES.get(label ?? "") ?? DENY_ONCE;
  const decided = await submit(binary, { code: answer.code, choice }, ctx);
  if (choice.allow && decided.decision) return decided;
  // Submitting the call again uses up a one-time choice.
  const final = await submit(binary, call, ctx);
  return choice.allow ? final : { ...answer, reason: "Jackstay asked the user, who refused this call. Do not repeat it." };
}

/** Only the first copy records, and registers the command: Pi would rename a second one. */
function isFirstCopy(pi: ExtensionAPI, job: "records" | "command"): boolean {
  let isFirst = true;
  pi.events.emit(`jackstay:${job}`, () => (isFirst = false));
  pi.events.on(`jackstay:${job}`, (reply) => (reply as () => void)());
  return isFirst;
}

export default function jackstay(pi: ExtensionAPI) {
  pi.on("tool_call", async (event, ctx) => {
    const binary = findBinary();
    // Another extension may have changed the input since the other copy saw it.
    const input = JSON.stringify(event.input);
    if (!binary || (passed.has(event) && passed.get(event) === input)) return undefined;
    const { decision, reason, guidance } = await judge(binary, event, ctx);
    if (!decision) {
      passed.set(event, input);
      return undefined;
    }
    if (guidance) pi.sendMessage(aside(guidance), { deliverAs: "steer" });
    return { block: true, reason };
  });

  if (isFirstCopy(pi, "records")) record(pi);
  if (findBinary() && isFirstCopy(pi, "command")) addCommand(pi);
}

function record(pi: ExtensionAPI) {
  pi.on("tool_result", async (event, ctx) => {
    const output = event.content.filter((part) => part.type === "text");
    const text = await witness("result", { ...toolUse(event), tool_response: { output, success: !event.isError } }, ctx);
    if (!text) return undefined;
    // The result of a script's inner call goes to the script, not to the model.
    if (event.parentToolCallId) return pi.sendMessage(aside(text), { triggerTurn: false });
    return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });
  pi.on("session_start", async ({ reason }, ctx) => {
    const context = reason !== "reload" && (await witness("start", { source: reason }, ctx));
    if (context) pi.sendMessage(aside(context), { deliverAs: "nextTurn" });
  });
  pi.on("session_compact", async (_event, ctx) => {
    const context = await witness("start", { source: "compact" }, ctx);
    if (context) pi.sendMessage(aside(context), { triggerTurn: false });
  });
  pi.on("agent_end", async ({ messages }, ctx) => {
    // A run that the user or an error has ended is not started again.
    const last = messages.at(-1);
    const isCutShort = last?.role !== "assistant" || last.stopReason !== "stop";
    const errand = await witness("end", { stop_hook_active: isCutShort }, ctx);
    if (errand) pi.sendMessage(aside(errand), { deliverAs: "followUp", triggerTurn: true });
  });
  pi.on("before_agent_start", async (event, ctx) => {
    const context = "prompt" in event && (await witness("prompt", { prompt: event.prompt }, ctx));
    return context ? { message: aside(context) } : undefined;
  });
  // What the user types while the agent works starts no run of its own.
  pi.on("input", async ({ text, streamingBehavior }, ctx) => {
    const context = streamingBehavior && (await witness("prompt", { prompt: text }, ctx));
    if (context) pi.sendMessage(aside(context), { deliverAs: "steer" });
  });
}

function addCommand(pi: ExtensionAPI) {
  const names = [...SUBCOMMANDS.keys()];
  pi.registerCommand("jackstay", {
    description: `Show Jackstay's ${names.join(", ")}`,
    getArgumentCompletions: (typed) =>
      names.filter((name) => name.startsWith(typed)).map((name) => ({ value: name, label: name })),
    handler: async (typed, ctx) => {
      const words = SUBCOMMANDS.get(typed.trim() || "status");
      if (!words) return tell(ctx, `Usage: /jackstay [${names.join("|")}]`, "warning");
      const { stdout, stderr, code } = await pi.exec(findBinary() ?? PROGRAM, words, { cwd: ctx.cwd, timeout: TIMEOUT_MS });
      tell(ctx, (stdout + stderr).trim(), code === 0 ? "info" : "warning");
    },
  });
}
