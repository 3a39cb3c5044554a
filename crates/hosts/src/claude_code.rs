//! Claude Code, and telling it from the other hosts that run its hooks.

use jackstay_model::text::shorten;
use jackstay_model::{Event, HostTraits, Ruling};

use crate::answer::{self, Reply};
use crate::envelope::{self, Caller};
use crate::payload::{self, Fields};
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables, copilot, cursor, windsurf};

pub(crate) const NAME: &str = "claude-code";
pub(crate) const BEFORE_TOOL: &str = "PreToolUse";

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
};

pub(crate) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, _: Option<&str>, payload: &[u8], env: Variables) -> Request {
        let Some(fields) = payload::object(payload) else { return Request::NotAnObject };
        real_caller(fields.as_ref().ok(), env).read(fields, env)
    }

    /// Copilot and Cursor take Claude Code's own shape. Devin reads only the older top-level one,
    /// which a refusal therefore carries too.
    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::asking(ruling).in_json(|stop| {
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

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_nested(answer)
    }
}

/// The payload counts before the environment, which a host started by another one inherits.
fn real_caller(fields: Option<&Fields>, env: Variables) -> &'static Caller {
    let has = |name| fields.is_some_and(|fields| fields.has(&[name]));
    let is_running = |caller: &Caller| caller.start_variable.and_then(env).is_some();
    if has("cursor_version") || has("workspace_roots") {
        &cursor::CALLER
    } else if has("timestamp") && !has("tool_use_id") && !is_running(&windsurf::DEVIN) {
        &copilot::CALLER
    } else if has("transcript_path") && has("permission_mode") {
        &CALLER
    } else {
        let others = [&windsurf::DEVIN, &cursor::CALLER, &copilot::CALLER];
        others.into_iter().find(|caller| is_running(caller)).unwrap_or(&CALLER)
    }
}
