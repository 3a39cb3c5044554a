//! Gemini CLI. Headless, it hangs on `ask`.

use jackstay_model::{Action, CallResult, Event, HostTraits, Prompt, Ruling};
use serde_json::{Value, json};

use crate::answer::{self, Reply, Stop};
use crate::channel::{ToModel, ToUser};
use crate::envelope::{self, Caller};
use crate::moment::Events;
use crate::payload::Fields;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Request, Variables};

pub(crate) const NAME: &str = "gemini-cli";
pub(crate) const BEFORE_TOOL: &str = "BeforeTool";
const AFTER_TOOL: &str = "AfterTool";
const PROMPT: &str = "BeforeAgent";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &[PROMPT],
    result: &[AFTER_TOOL],
    start: &["SessionStart"],
    end: &["AfterAgent"],
};

/// What the host puts before the user's words, or sends in their name.
const INJECTED: &[(&str, &str)] =
    &[("<session_context>", "</session_context>"), ("<hook_context>", "</hook_context>")];

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        shell: "run_shell_command",
        files: Some(["read_file", "write_file", "replace"]),
        search: Some(["grep_search", "glob"]),
        fetch: Some(["web_fetch", "prompt"]),
        ..Dialect::PLAIN.names
    },
    workdir: &["dir_path"],
    search: SearchArguments {
        root: &["dir_path"],
        glob: &["include_pattern"],
        ignore_case: &[],
        match_case: &["case_sensitive"],
        names_only: &["names_only"],
        fixed_string: &["fixed_strings"],
        no_ignore: &["no_ignore"],
        ..Dialect::PLAIN.search
    },
    mcp: ("mcp_", "_"),
    mends_paths: true,
};

const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: false, types_unseen: false },
    start_variable: Some("GEMINI_PROJECT_DIR"),
    events: &[BEFORE_TOOL],
    fill,
    keeps_id: false,
    has_failed: |ending| {
        Some(
            !ending.response["error"].is_null()
                || ending.exit_code_fails("Exit Code: ") == Some(true),
        )
    },
    to_model: |occasion| match occasion.source {
        // `/clear` runs the hook, and drops its context.
        Some("clear") => ToModel::Later,
        _ => EVENTS.nested(occasion.moment),
    },
    sends_back: ToModel::Block,
    to_user: ToUser::SystemMessage,
};

pub(crate) struct Gemini;

impl Host for Gemini {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        let mut request = CALLER.decode(event, payload, env);
        if let Request::Prompt(prompt, _) = &mut request {
            prompt.text = typed(&prompt.text).to_owned();
        }
        request
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::never_asking(ruling).answer(CALLER.to_user, Stop::flat)
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        Some(imitate(event, BEFORE_TOOL)?.to_string())
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        Some(envelope::imitate_prompt(prompt, PROMPT)?.to_string())
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let mut payload = imitate(&result.event, AFTER_TOOL)?;
        let error = (result.failed == Some(true)).then(|| json!({ "message": result.output }));
        payload["tool_response"] = json!({ "llmContent": result.output, "error": error });
        Some(payload.to_string())
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear_flat(answer)
    }
}

fn imitate(event: &Event, event_name: &str) -> Option<Value> {
    let mut payload = envelope::imitate(event, event_name, &DIALECT)?;
    envelope::rename(&mut payload, "tool_use_id", "timestamp");
    if let Action::Mcp { server, tool, .. } = &event.call.action {
        payload["mcp_context"] = json!({ "server_name": server, "tool_name": tool });
    }
    Some(payload)
}

pub(crate) fn typed(text: &str) -> &str {
    INJECTED.iter().fold(text, |text, (open, close)| {
        let rest = text.strip_prefix(open).and_then(|rest| rest.split_once(close));
        rest.map_or(text, |(_, after)| after.trim_start())
    })
}

fn fill(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    let filled = envelope::fill(event, fields, &DIALECT);
    // The joined name is ambiguous when the server's own has an underscore.
    if let (Action::Mcp { server, tool, .. }, Some(context)) =
        (&mut event.call.action, fields.value(&["mcp_context"])?)
    {
        let mut context = Fields::of(context, "mcp_context")?;
        (*server, *tool) = (context.required(&["server_name"])?, context.required(&["tool_name"])?);
    }
    // Every hook of one call gets the same timestamp.
    let moment = fields.optional(&["timestamp"])?;
    event.call.id = moment.map(|moment| envelope::derived_id(&moment, &event.call.action));
    filled
}
