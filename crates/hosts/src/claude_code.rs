//! Claude Code, and telling it from the other hosts that run its hooks.

use jackstay_model::text::shorten;
use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};
use serde_json::json;

use crate::answer::{self, Reply};
use crate::channel::{Occasion, ToModel, ToUser};
use crate::envelope::{self, Caller, Delivery};
use crate::moment::Events;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables, copilot, cursor, windsurf};

pub(crate) const NAME: &str = "claude-code";
pub(crate) const BEFORE_TOOL: &str = "PreToolUse";
pub(crate) const AFTER_TOOL: &str = "PostToolUse";
/// It fires in place of [`AFTER_TOOL`], also for a command that exits with anything but 0.
const AFTER_FAILURE: &str = "PostToolUseFailure";
pub(crate) const PROMPT: &str = "UserPromptSubmit";
pub(crate) const START: &str = "SessionStart";
pub(crate) const STOP: &str = "Stop";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &[PROMPT],
    result: &[AFTER_TOOL, AFTER_FAILURE],
    start: &[START],
    end: &[STOP],
};
/// For the hosts that took these names over, and have no event for a failure.
pub(crate) const BORROWED_EVENTS: Events = Events { result: &[AFTER_TOOL], ..EVENTS };

/// Keeps the whole answer within Claude Code's 10,000 characters though it holds the reason twice.
const SECOND_REASON_BYTES: usize = 2000;

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        shell: "Bash",
        power_shell: Some("PowerShell"),
        files: Some(["Read", "Write", "Edit"]),
        search: Some(["Grep", "Glob"]),
        fetch: Some(["WebFetch", "url"]),
        file_arguments: ["file_path", "content", "old_string", "new_string"],
    },
    search: SearchArguments {
        file_type: &["type"],
        ignore_case: &["-i"],
        output_mode: &["output_mode"],
        prints_lines_by_default: false,
        splits_globs: true,
        ..Dialect::PLAIN.search
    },
    ..Dialect::PLAIN
};

const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: true, types_unseen: false },
    start_variable: Some("CLAUDE_PROJECT_DIR"),
    events: &[BEFORE_TOOL],
    fill: |event, fields| envelope::fill(event, fields, &DIALECT),
    keeps_id: true,
    has_failed: |ending| Some(ending.response["interrupted"] == true),
    to_model: |occasion| match occasion.is_error {
        true => ToModel::Nested(AFTER_FAILURE),
        false => borrowed_context(occasion),
    },
    sends_back: ToModel::Block,
    to_user: ToUser::SystemMessage,
};

pub(crate) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        Delivery::open(event, payload, |delivery| real_caller(&delivery, env).read(delivery, env))
    }

    /// Copilot and Cursor take Claude Code's own shape. Devin reads only the older top-level one,
    /// which a refusal therefore carries too.
    fn answer(&self, ruling: &Ruling) -> Answer {
        let reply = Reply::asking(ruling).warning_by(ToModel::Nested(BEFORE_TOOL));
        reply.answer(ToUser::SystemMessage, |stop| {
            let refusal =
                (!stop.asks).then(|| shorten(&stop.reason, SECOND_REASON_BYTES).into_owned());
            let mut answer = stop.nested();
            if let Some(reason) = refusal {
                answer["decision"] = "block".into();
                answer["reason"] = reason.into();
            }
            answer
        })
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(envelope::imitate(event, BEFORE_TOOL, &DIALECT)?.to_string())
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        Some(envelope::imitate_prompt(prompt, PROMPT)?.to_string())
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let (name, key, value) = match result.failed {
            Some(true) => (AFTER_FAILURE, "error", json!(result.output)),
            _ => (AFTER_TOOL, "tool_response", json!({ "stdout": result.output, "stderr": "" })),
        };
        let mut payload = envelope::imitate(&result.event, name, &DIALECT)?;
        payload[key] = value;
        Some(payload.to_string())
    }

    fn warns_before_call(&self) -> bool {
        true
    }

    fn delivers_once(&self) -> bool {
        true
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_nested(answer)
    }
}

/// Context under the names of [`BORROWED_EVENTS`].
pub(crate) fn borrowed_context(occasion: &Occasion) -> ToModel {
    BORROWED_EVENTS.nested(occasion.moment)
}

/// The payload counts before the environment, which a host started by another one inherits.
fn real_caller(delivery: &Delivery, env: Variables) -> &'static Caller {
    let has = |name| delivery.has(&[name]);
    let is_running = |caller: &Caller| caller.start_variable.and_then(env).is_some();
    if has("cursor_version") || has("workspace_roots") {
        &cursor::CALLER
    } else if has("timestamp") && !has("tool_use_id") && !is_running(&windsurf::DEVIN) {
        &copilot::CALLER
    } else if has("transcript_path") && (has("permission_mode") || has("source")) {
        &CALLER
    } else {
        let others = [&windsurf::DEVIN, &cursor::CALLER, &copilot::CALLER];
        others.into_iter().find(|caller| is_running(caller)).unwrap_or(&CALLER)
    }
}
