//! GitHub Copilot CLI, through its own hooks or Claude Code's. Any exit but 0 denies the call.

use jackstay_model::{CallResult, Event, HostTraits, Prompt, Ruling};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::answer::{self, Reply};
use crate::channel::{ToModel, ToUser};
use crate::ending::Ending;
use crate::envelope::{self, Caller, Delivery};
use crate::moment::Events;
use crate::payload::Fields;
use crate::tools::{Dialect, Names, SearchArguments};
use crate::{Answer, Heard, Host, Moment, Request, Variables, claude_code};

pub(crate) const NAME: &str = "copilot";
pub(crate) const BEFORE_TOOL: &str = "preToolUse";

pub(crate) const EVENTS: Events = Events {
    call: &[BEFORE_TOOL],
    prompt: &["userPromptSubmitted"],
    result: &["postToolUse", "postToolUseFailure"],
    start: &["sessionStart"],
    end: &["agentStop"],
};

pub(crate) const DIALECT: Dialect = Dialect {
    names: Names {
        shell: "bash",
        power_shell: Some("powershell"),
        files: Some(["view", "create", "edit"]),
        search: Some(["grep", "glob"]),
        fetch: Some(["web_fetch", "url"]),
        file_arguments: ["path", "file_text", "old_str", "new_str"],
    },
    search: SearchArguments {
        root: &["paths", "path"],
        splits_globs: false,
        ..claude_code::DIALECT.search
    },
    mcp: ("", "-"),
    ..Dialect::PLAIN
};

pub(crate) const CALLER: Caller = Caller {
    name: NAME,
    traits: HostTraits { can_ask: true, types_unseen: false },
    start_variable: Some("COPILOT_PROJECT_DIR"),
    events: &[BEFORE_TOOL, claude_code::BEFORE_TOOL],
    fill,
    keeps_id: false,
    has_failed,
    to_model: |_| ToModel::FLAT,
    sends_back: ToModel::Block,
    to_user: ToUser::Progress,
};

pub(crate) struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        let is_served = |name| CALLER.events.contains(&name) || Moment::witnessed(name).is_some();
        if !event.is_none_or(is_served) {
            return Request::OtherEvent;
        }
        Delivery::open(event, payload, |mut delivery| {
            if event.is_none() {
                delivery.witnessed = witnessed_by_fields(&delivery);
            }
            CALLER.read(delivery, env)
        })
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        Reply::asking(ruling).warning_by(ToModel::FLAT).answer(CALLER.to_user, |stop| {
            json!({ "permissionDecision": stop.decision(), "permissionDecisionReason": stop.reason })
        })
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        in_own_spelling(envelope::imitate(event, BEFORE_TOOL, &DIALECT)?)
    }

    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String> {
        in_own_spelling(envelope::imitate_prompt(prompt, EVENTS.prompt[0])?)
    }

    fn imitate_result(&self, result: &CallResult) -> Option<String> {
        let mut payload = envelope::imitate(&result.event, EVENTS.result[0], &DIALECT)?;
        if result.failed == Some(true) {
            payload["error"] = result.output.as_str().into();
        } else {
            payload["toolResult"] =
                json!({ "resultType": "success", "textResultForLlm": result.output });
        }
        in_own_spelling(payload)
    }

    fn warns_before_call(&self) -> bool {
        true
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        answer::hear(answer, "/permissionDecision", "/permissionDecisionReason")
    }
}

fn in_own_spelling(mut payload: Value) -> Option<String> {
    payload.as_object_mut()?.remove("hook_event_name");
    for (from, to) in [
        ("session_id", "sessionId"),
        ("agent_id", "agentId"),
        ("tool_use_id", "timestamp"),
        ("tool_name", "toolName"),
        ("tool_input", "toolArgs"),
    ] {
        envelope::rename(&mut payload, from, to);
    }
    Some(payload.to_string())
}

/// Its payloads do not name their event.
fn witnessed_by_fields(delivery: &Delivery) -> Option<Moment> {
    if delivery.has(&["toolName"]) {
        delivery.has(&["toolResult", "error"]).then_some(Moment::Result)
    } else if delivery.has(&["prompt"]) {
        Some(Moment::Prompt)
    } else if delivery.has(&["stopReason"]) && !delivery.has(&["agentName"]) {
        Some(Moment::End)
    } else {
        delivery.has(&["source"]).then_some(Moment::Start)
    }
}

/// A command that exits with anything but 0 is still a `success`.
fn has_failed(ending: &Ending) -> Option<bool> {
    let kind = ["resultType", "result_type"].iter().find_map(|key| ending.response.get(key))?;
    Some(kind != "success" || ending.exit_code_fails(" with exit code ") == Some(true))
}

fn fill(event: &mut Event, fields: &mut Fields) -> Result<(), String> {
    let filled = envelope::fill(event, fields, &DIALECT);
    // A sub-agent gives its own id as the session.
    if let Some(parent) = fields.optional(&["parentAgentId", "parent_agent_id"])? {
        event.agent.session = parent;
    }
    let moment = fields.value(&["timestamp"])?.map(milliseconds);
    event.call.id = moment.map(|moment| envelope::derived_id(&moment, &event.call.action));
    filled
}

/// Every hook of one call gets the same instant: its own as a number, Claude Code's as a date.
fn milliseconds(timestamp: Value) -> String {
    match timestamp {
        Value::String(date) => {
            date.parse().map_or(date, |instant: Timestamp| instant.as_millisecond().to_string())
        }
        number => number.to_string(),
    }
}
