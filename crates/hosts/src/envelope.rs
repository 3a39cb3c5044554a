//! What surrounds a tool call in a payload: who makes it, where, and under which id.

use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};

use jackstay_model::{
    Action, AgentId, Call, CallResult, Event, HostTraits, Prompt, SessionStart, TurnEnd,
};
use serde_json::{Value, json};

use crate::channel::{Channel, Occasion, ToModel, ToUser};
use crate::ending::{self, Ending};
use crate::moment::OURS;
use crate::payload::{self, Fields};
use crate::tools::{self, Dialect};
use crate::{Moment, Request, Variables};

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
    /// False if the id that `fill` finds in a result is not the call's.
    pub(crate) keeps_id: bool,
    pub(crate) has_failed: fn(&Ending) -> Option<bool>,
    /// Not asked about a call, nor about the end of a turn.
    pub(crate) to_model: fn(&Occasion) -> ToModel,
    /// How a text at the end of a turn starts another.
    pub(crate) sends_back: ToModel,
    pub(crate) to_user: ToUser,
}

/// A payload, with the moment that the hook's command line named for it.
pub(crate) struct Delivery {
    /// `None` for a call, and where only the payload can tell.
    pub(crate) witnessed: Option<Moment>,
    pub(crate) fields: Result<Fields, String>,
}

impl Delivery {
    /// Gives `read` the delivery, unless the payload is no JSON object.
    pub(crate) fn open(
        event: Option<&str>,
        payload: &[u8],
        read: impl FnOnce(Self) -> Request,
    ) -> Request {
        let witnessed = event.and_then(Moment::witnessed);
        let (fields, otherwise) = match witnessed {
            Some(_) => (payload::mended_object(payload), Request::OtherEvent),
            None => match payload::object(payload) {
                Some(Err(cause)) => {
                    (Some(mended_unless_a_call(payload).ok_or(cause)), Request::NotAnObject)
                }
                fields => (fields, Request::NotAnObject),
            },
        };
        fields.map_or(otherwise, |fields| read(Self { witnessed, fields }))
    }

    pub(crate) fn peek(&self, name: &str) -> Option<&str> {
        self.fields.as_ref().ok()?.peek(name)
    }

    pub(crate) fn has(&self, names: &[&str]) -> bool {
        self.fields.as_ref().is_ok_and(|fields| fields.has(names))
    }
}

/// A refusal at the end of a turn would send the agent back to work, over half a character.
fn mended_unless_a_call(payload: &[u8]) -> Option<Fields> {
    let fields = payload::mended_object(payload)?.ok()?;
    Moment::witnessed(fields.peek("hook_event_name")?).map(|_| fields)
}

impl Caller {
    pub(crate) fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request {
        Delivery::open(event, payload, |delivery| self.read(delivery, env))
    }

    pub(crate) fn read(&self, delivery: Delivery, env: Variables) -> Request {
        let name = delivery.peek("hook_event_name");
        let moment = match delivery.witnessed.or_else(|| Moment::witnessed(name?)) {
            Some(moment) => moment,
            None if name.is_none_or(|name| self.events.contains(&name)) => Moment::Call,
            None => return Request::OtherEvent,
        };
        if moment != Moment::Call && delivery.fields.is_err() {
            return Request::OtherEvent;
        }
        let channel = self.channel(moment, &delivery);
        let start_dir =
            self.start_variable.and_then(env).map(PathBuf::from).filter(|dir| dir.is_absolute());
        let mut event = Event {
            agent: AgentId { host: self.name.to_owned(), session: String::new(), subagent: None },
            cwd: start_dir.clone().unwrap_or_else(|| ".".into()),
            start_dir,
            traits: self.traits,
            call: Call { id: None, tool: String::new(), action: Action::Other },
        };
        let is_background = delivery.fields.as_ref().is_ok_and(ending::is_background);
        let (filled, mut fields) = match delivery.fields {
            Ok(mut fields) => ((self.fill)(&mut event, &mut fields), fields),
            Err(cause) => (Err(cause), Fields::default()),
        };
        match (moment, filled) {
            (Moment::Call, Ok(())) => Request::Call(event),
            (Moment::Call, Err(cause)) => Request::Unreadable { event, cause },
            (Moment::Result, Ok(())) => {
                event.call.id.take_if(|_| !self.keeps_id);
                Request::Result(
                    ending::read(event, &mut fields, is_background, self.has_failed),
                    channel,
                )
            }
            (Moment::Result, Err(_)) => Request::OtherEvent,
            // The rest have a call's envelope with no tool in it, so filling stops short.
            (Moment::Prompt, _) => match fields.required(&["prompt"]) {
                Ok(text) => {
                    let Event { agent, cwd, start_dir, .. } = event;
                    Request::Prompt(Prompt { agent, cwd, start_dir, text }, channel)
                }
                Err(_) => Request::OtherEvent,
            },
            (Moment::Start, _) => {
                let Event { agent, cwd, start_dir, .. } = event;
                let source = fields.peek("source").unwrap_or_default().to_owned();
                Request::Start(SessionStart { agent, cwd, start_dir, source }, channel)
            }
            (Moment::End, _) => {
                let Event { agent, cwd, start_dir, .. } = event;
                let was_sent_back = was_sent_back(&mut fields);
                Request::End(TurnEnd { agent, cwd, start_dir, was_sent_back }, channel)
            }
        }
    }

    fn channel(&self, moment: Moment, delivery: &Delivery) -> Channel {
        let model = match moment {
            Moment::Call => ToModel::Never,
            Moment::End => self.sends_back,
            _ => (self.to_model)(&Occasion {
                moment,
                is_error: moment == Moment::Result && delivery.has(ending::ERROR),
                source: delivery.peek("source"),
            }),
        };
        Channel { model, user: self.to_user }
    }
}

/// In doubt it was, so that the agent is not sent round for ever. Cursor counts the rounds, and
/// also ends a turn that the user has stopped, which must not be started again.
fn was_sent_back(fields: &mut Fields) -> bool {
    !matches!(fields.flag(&["stop_hook_active"], true), Ok(None | Some(false)))
        || fields.0.get("loop_count").and_then(Value::as_u64).is_some_and(|rounds| rounds > 0)
        || matches!(fields.peek("status"), Some("aborted" | "error"))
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

pub(crate) fn imitate_prompt(prompt: &Prompt, event_name: &str) -> Option<Value> {
    let mut payload = json!({
        "hook_event_name": event_name,
        "session_id": prompt.agent.session,
        "cwd": prompt.cwd.to_str()?,
        "prompt": prompt.text,
    });
    if let Some(subagent) = &prompt.agent.subagent {
        payload["agent_id"] = subagent.as_str().into();
    }
    Some(payload)
}

/// What every host's hook takes for a session's start or a turn's end, once its arguments name one.
pub fn imitate_session(agent: &AgentId, cwd: &Path) -> Option<String> {
    Some(json!({ "session_id": agent.session, "cwd": cwd.to_str()? }).to_string())
}

/// A result as our glue sends it.
pub(crate) fn imitate_glue_result(result: &CallResult, dialect: &Dialect) -> Option<String> {
    let mut payload = imitate(&result.event, OURS.result[0], dialect)?;
    let success = result.failed.map(|failed| !failed);
    payload["tool_response"] = json!({ "output": result.output, "success": success });
    Some(payload.to_string())
}

/// For imitating a host that spells a field of [`imitate`]'s payload in its own way.
pub(crate) fn rename(payload: &mut Value, from: &str, to: &str) {
    if let Some(value) = payload.as_object_mut().and_then(|fields| fields.remove(from)) {
        payload[to] = value;
    }
}
