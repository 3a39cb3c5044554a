//! What surrounds a tool call in a payload: who makes it, where, and under which id.

use std::hash::{DefaultHasher, Hasher};
use std::path::PathBuf;

use jackstay_model::{Action, AgentId, Call, Event, HostTraits};
use serde_json::{Value, json};

use crate::payload::{self, Fields};
use crate::tools::{self, Dialect};
use crate::{Request, Variables};

/// How to read the payloads of the program that really made a call.
pub(crate) struct Caller {
    pub(crate) name: &'static str,
    pub(crate) traits: HostTraits,
    /// The variable that holds the folder in which the agent was started.
    pub(crate) start_variable: Option<&'static str>,
    /// The values of `hook_event_name` that announce a tool call.
    pub(crate) events: &'static [&'static str],
    /// Fills in as much of the event as can be read, so that even a refusal can be recorded.
    pub(crate) fill: fn(&mut Event, &mut Fields) -> Result<(), String>,
}

impl Caller {
    pub(crate) fn decode(&self, payload: &[u8], env: Variables) -> Request {
        payload::object(payload).map_or(Request::NotAnObject, |fields| self.read(fields, env))
    }

    pub(crate) fn read(&self, fields: Result<Fields, String>, env: Variables) -> Request {
        let event_name = fields.as_ref().ok().and_then(|fields| fields.peek("hook_event_name"));
        if event_name.is_some_and(|name| !self.events.contains(&name)) {
            return Request::OtherEvent;
        }
        let start_dir =
            self.start_variable.and_then(env).map(PathBuf::from).filter(|dir| dir.is_absolute());
        let mut event = Event {
            agent: AgentId { host: self.name.to_owned(), session: String::new(), subagent: None },
            cwd: start_dir.clone().unwrap_or_else(|| ".".into()),
            start_dir,
            traits: self.traits,
            call: Call { id: None, tool: String::new(), action: Action::Other },
        };
        match fields.and_then(|mut fields| (self.fill)(&mut event, &mut fields)) {
            Ok(()) => Request::Call(event),
            Err(cause) => Request::Unreadable { event, cause },
        }
    }
}

/// Reads the envelope that Claude Code introduced, which most hosts and our glue share.
pub(crate) fn fill(
    event: &mut Event,
    fields: &mut Fields,
    dialect: &Dialect,
) -> Result<(), String> {
    event.agent.session = fields.optional(&["session_id", "sessionId"])?.unwrap_or_default();
    event.agent.subagent = fields.optional(&["agent_id", "agentId"])?;
    event.call.id = fields.optional(&["tool_use_id"])?.filter(|id| !id.is_empty());
    if let Some(cwd) = fields.optional(&["cwd"])? {
        enter(event, &cwd);
    }
    event.call.tool = fields.required(&["tool_name", "toolName"])?;
    let (action, workdir) =
        tools::decode(&event.call.tool, fields.value(&["tool_input", "toolArgs"])?, dialect)?;
    event.call.action = action;
    if let Some(workdir) = workdir {
        // The agent chooses this folder, so it must not pass for the project.
        event.start_dir.get_or_insert_with(|| event.cwd.clone());
        enter(event, &workdir);
    }
    Ok(())
}

pub(crate) fn enter(event: &mut Event, dir: &str) {
    if !dir.is_empty() {
        event.cwd.push(dir);
    }
}

/// An id for a host that gives none. `moment` is what every delivery of the call shares; the
/// action tells apart the calls of one moment.
pub(crate) fn derived_id(moment: &str, action: &Action) -> String {
    let mut hasher = DefaultHasher::new();
    hasher.write(&serde_json::to_vec(action).unwrap_or_default());
    format!("{moment}/{:08x}", hasher.finish() >> 32)
}

/// The payload that [`fill`] reads.
pub(crate) fn imitate(event: &Event, event_name: &str, dialect: &Dialect) -> Option<Value> {
    let (tool, input) = tools::imitate(&event.call.action, dialect)?;
    let mut payload = json!({
        "hook_event_name": event_name,
        "session_id": event.agent.session,
        "cwd": event.cwd.to_str()?,
        "tool_name": tool,
        "tool_input": input,
    });
    for (key, value) in [("tool_use_id", &event.call.id), ("agent_id", &event.agent.subagent)] {
        if let Some(value) = value {
            payload[key] = value.as_str().into();
        }
    }
    Some(payload)
}

/// For imitating a host that spells a field of [`imitate`]'s payload in its own way.
pub(crate) fn rename(payload: &mut Value, from: &str, to: &str) {
    if let Some(value) = payload.as_object_mut().and_then(|fields| fields.remove(from)) {
        payload[to] = value;
    }
}
