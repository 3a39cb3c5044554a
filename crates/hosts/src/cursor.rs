//! Cursor, through its own `preToolUse` hook or Claude Code's. That event does not enforce `ask`.

use std::path::{Path, PathBuf};

use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};
use serde_json::{Value, json};

use crate::answer::{self, Reply};
use crate::channel::{ToModel, ToUser};
use crate::ending::Ending;
use crate::envelope::{self, Caller};
use crate::moment::Events;
use crate::payload::Fields;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Moment, Request, Variables, claude_code};

pub(crate) const NAME: &str = "cursor";
pub(crate) const BEFORE_TOOL: &str = "preToolUse";
const AFTER_TOOL: &str = "postToolUse";
const AFTER_FAILURE: &str = "postToolUseFailure";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &["beforeSubmitPrompt"],
    result: &[AFTER_TOOL, AFTER_FAILURE],
    start: &["sessionStart"],
    end: &["stop"],
};

const DIALECT: Dialect = Dialect {
    names: Names { shell: "Shell", power_shell: None, ..claude_code::DIALECT.names },
    workdir: &["working_directory", "cwd"],
    search: SearchArguments {
        root: &["path", "file_path", "target_directory"],
        prints_lines_by_default: true,
        splits_globs: false,
        ..claude_code::DIALECT.search
    },
    mcp: ("MCP:", ":"),
    ..Dialect::PLAIN
};

pub(crate) const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: Some("CURSOR_PROJECT_DIR"),
    // Its narrower events, such as `beforeShellExecution`, repeat a call without its id.
    events: &[BEFORE_TOOL, claude_code::BEFORE_TOOL],
    fill,
    keeps_id: true,
    has_failed,
    to_model: |occasion| match occasion.is_error || occasion.moment == Moment::Prompt {
        true => ToModel::Later,
        false => ToModel::Flat("additional_context"),
    },
    sends_back: ToModel::Flat("followup_message"),
    to_user: ToUser::Stderr,
};

pub(crate) struct Cursor;

impl Host for Cursor {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        CALLER.decode(event, payload, env)
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::never_asking(ruling).answer(CALLER.to_user, |stop| {
            json!({ "permission": "deny", "user_message": stop.reason, "agent_message": stop.reason })
        })
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        let payload = envelope::imitate(event, BEFORE_TOOL, &DIALECT)?;
        in_workspace(payload, event.start_dir.as_ref().unwrap_or(&event.cwd))
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        let payload = envelope::imitate_prompt(prompt, EVENTS.prompt[0])?;
        in_workspace(payload, prompt.start_dir.as_ref().unwrap_or(&prompt.cwd))
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let CallResult { event, output, failed } = result;
        let (name, key) = match failed {
            Some(true) => (AFTER_FAILURE, "error_message"),
            _ => (AFTER_TOOL, "tool_output"),
        };
        let mut payload = envelope::imitate(event, name, &DIALECT)?;
        payload[key] = output.as_str().into();
        in_workspace(payload, event.start_dir.as_ref().unwrap_or(&event.cwd))
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear(answer, "/permission", "/agent_message")
    }
}

fn in_workspace(mut payload: Value, root: &Path) -> Option<String> {
    envelope::rename(&mut payload, "session_id", "conversation_id");
    payload["workspace_roots"] = json!([root.to_str()?]);
    Some(payload.to_string())
}

/// A command's output is JSON in a string.
fn has_failed(ending: &Ending) -> Option<bool> {
    if !ending.is_shell {
        return Some(false);
    }
    Some(serde_json::from_str::<Value>(ending.output).ok()?["exitCode"].as_i64()? != 0)
}

fn fill(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    // `cwd` may be empty, and a user's hooks run in `~/.cursor`.
    let roots = fields.strings(&["workspace_roots"])?;
    if let Some(root) = roots.into_iter().map(PathBuf::from).find(|root| root.is_absolute()) {
        event.cwd.clone_from(event.start_dir.get_or_insert(root));
    }
    if let Some(conversation) = fields.value(&["conversation_id"])? {
        fields.0.insert("session_id".to_owned(), conversation);
    }
    envelope::fill(event, fields, &DIALECT)
}
