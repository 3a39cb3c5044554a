//! Claude Code. Copilot runs the same hooks with its own argument names, so those are read too.

mod tools;

use std::path::PathBuf;

use jackstay_model::{Action, AgentId, Call, Event, HostTraits, Outcome, Ruling};
use serde_json::{Map, Value, json};

use crate::message::{message, sentence};
use crate::payload::{self, Fields};
use crate::{Answer, Heard, Host, Request, Variables};

pub(crate) const NAME: &str = "claude-code";
pub(crate) const BEFORE_TOOL: &str = "PreToolUse";

pub(crate) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn decode(&self, _: Option<&str>, payload: &[u8], env: Variables) -> Request {
        let Some(fields) = payload::object(payload) else { return Request::NotAnObject };
        let is_other = |name: &Value| name.as_str().is_some_and(|name| name != BEFORE_TOOL);
        if fields.as_ref().is_ok_and(|fields| fields.0.get("hook_event_name").is_some_and(is_other))
        {
            return Request::OtherEvent;
        }
        let start_dir =
            env("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|dir| dir.is_absolute());
        let mut event = Event {
            agent: AgentId { host: NAME.to_owned(), session: String::new(), subagent: None },
            cwd: start_dir.clone().unwrap_or_else(|| ".".into()),
            start_dir,
            traits: HostTraits { can_ask: true, types_unseen: false },
            call: Call { id: None, tool: String::new(), action: Action::Other },
        };
        match fields.and_then(|fields| fill(&mut event, fields)) {
            Ok(()) => Request::Call(event),
            Err(cause) => Request::Unreadable { event, cause },
        }
    }

    fn answer(&self, ruling: &Ruling) -> Answer {
        let mut answer = Map::new();
        let mut notices: Vec<_> = ruling.warnings.iter().map(|warning| sentence(warning)).collect();
        let decision = match ruling.outcome {
            Outcome::Passed | Outcome::Observed | Outcome::Approved => None,
            Outcome::Coached | Outcome::Held | Outcome::Denied => Some("deny"),
            Outcome::Asked => Some("ask"),
        };
        if let Some(decision) = decision {
            let output = json!({
                "hookEventName": BEFORE_TOOL,
                "permissionDecision": decision,
                "permissionDecisionReason": message(ruling),
            });
            answer.insert("hookSpecificOutput".into(), output);
        } else {
            notices.extend(message(ruling));
        }
        if !notices.is_empty() {
            answer.insert("systemMessage".into(), notices.join("\n").into());
        }
        let stdout =
            if answer.is_empty() { String::new() } else { format!("{}\n", Value::Object(answer)) };
        Answer { stdout, ..Answer::default() }
    }

    fn imitate(&self, event: &Event) -> Option<String> {
        let (tool, input) = match &event.call.action {
            Action::Shell { command } => ("Bash", json!({ "command": command })),
            Action::Read { path } => ("Read", json!({ "file_path": path })),
            _ => return None,
        };
        let payload = json!({
            "session_id": event.agent.session,
            "cwd": event.cwd.to_str()?,
            "hook_event_name": BEFORE_TOOL,
            "tool_name": tool,
            "tool_input": input,
        });
        Some(payload.to_string())
    }

    fn hear(&self, answer: &Answer) -> Option<Heard> {
        let answer: Value = serde_json::from_str(&answer.stdout).ok()?;
        let text = |key| answer["hookSpecificOutput"][key].as_str().map(str::to_owned);
        Some(Heard {
            decision: text("permissionDecision")?,
            message: text("permissionDecisionReason")?,
        })
    }
}

/// Fills in as much of `event` as can be read, so that even a refusal can be recorded.
fn fill(event: &mut Event, mut fields: Fields) -> Result<(), String> {
    event.agent.session = fields.optional(&["session_id"])?.unwrap_or_default();
    event.agent.subagent = fields.optional(&["agent_id"])?;
    event.call.id = fields.optional(&["tool_use_id"])?;
    if let Some(cwd) = fields.optional(&["cwd"])? {
        event.cwd.push(cwd);
    }
    event.call.tool = fields.required(&["tool_name"])?;
    event.call.action = tools::action(&event.call.tool, fields.value(&["tool_input"])?)?;
    Ok(())
}
