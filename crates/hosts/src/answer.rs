//! What a ruling comes to on any host, and the shapes in which several hosts take it.

use jackstay_model::text::shorten;
use jackstay_model::{Outcome, Ruling};
use serde_json::{Map, Value, json};

use crate::claude_code::BEFORE_TOOL;
use crate::message::{message, sentence};
use crate::{Answer, Heard};

/// No host takes an empty reason for a refusal, and Codex would let the call run.
const BARE_REFUSAL: &str = "Jackstay refused this call.";

/// Claude Code takes 10,000 characters from a hook.
const CONTEXT_BYTES: usize = 8000;

pub(crate) struct Reply {
    pub(crate) stop: Option<Stop>,
    /// For the user alone.
    pub(crate) notice: Option<String>,
}

pub(crate) struct Stop {
    pub(crate) asks: bool,
    pub(crate) reason: String,
}

impl Reply {
    pub(crate) fn asking(ruling: &Ruling) -> Self {
        let mut notices: Vec<_> = ruling.warnings.iter().map(|warning| sentence(warning)).collect();
        let stop = if ruling.outcome.runs() {
            notices.extend(message(ruling));
            None
        } else {
            let reason = message(ruling).unwrap_or_else(|| BARE_REFUSAL.to_owned());
            Some(Stop { asks: ruling.outcome == Outcome::Asked, reason })
        };
        Self { stop, notice: (!notices.is_empty()).then(|| notices.join("\n")) }
    }

    /// For a host on which a question would hang or let the call run.
    pub(crate) fn never_asking(ruling: &Ruling) -> Self {
        let reply = Self::asking(ruling);
        Self { stop: reply.stop.map(|stop| Stop { asks: false, ..stop }), ..reply }
    }

    /// One JSON object: the fields that `stopping` gives, and the notice as `systemMessage`.
    pub(crate) fn in_json(self, stopping: impl FnOnce(Stop) -> Value) -> Answer {
        let mut fields = match self.stop.map(stopping) {
            Some(Value::Object(fields)) => fields,
            _ => Map::new(),
        };
        fields.extend(self.notice.map(|notice| ("systemMessage".to_owned(), notice.into())));
        let stdout = lines((!fields.is_empty()).then_some(Value::Object(fields)));
        Answer { stdout, ..Answer::default() }
    }
}

impl Stop {
    pub(crate) fn decision(&self) -> &'static str {
        if self.asks { "ask" } else { "deny" }
    }

    /// As Claude Code and Codex take it.
    pub(crate) fn nested(self) -> Value {
        json!({ "hookSpecificOutput": {
            "hookEventName": BEFORE_TOOL,
            "permissionDecision": self.decision(),
            "permissionDecisionReason": self.reason,
        }})
    }

    /// As Gemini CLI and our own glue take it.
    pub(crate) fn flat(self) -> Value {
        json!({ "decision": self.decision(), "reason": self.reason })
    }
}

/// Context for the model, as Copilot and our own glue take it.
pub(crate) fn flat_context(text: &str) -> Answer {
    Answer { stdout: lines([context(text)]), ..Answer::default() }
}

/// The same as Claude Code, Codex and Gemini CLI take it.
pub(crate) fn nested_context(event: &str, text: &str) -> Answer {
    let mut context = context(text);
    context["hookEventName"] = event.into();
    Answer { stdout: lines([json!({ "hookSpecificOutput": context })]), ..Answer::default() }
}

fn context(text: &str) -> Value {
    json!({ "additionalContext": shorten(text, CONTEXT_BYTES) })
}

pub(crate) fn lines(items: impl IntoIterator<Item = impl ToString>) -> String {
    items.into_iter().map(|item| item.to_string() + "\n").collect()
}

/// Reads the last line of an answer, given the JSON pointers to its two parts.
pub(crate) fn hear(answer: &Answer, decision: &str, message: &str) -> Option<Heard> {
    let answer: Value = serde_json::from_str(answer.stdout.lines().next_back()?).ok()?;
    let text = |pointer| Some(answer.pointer(pointer)?.as_str()?.to_owned());
    Some(Heard { decision: text(decision)?, message: text(message)? })
}

pub(crate) fn hear_nested(answer: &Answer) -> Option<Heard> {
    hear(
        answer,
        "/hookSpecificOutput/permissionDecision",
        "/hookSpecificOutput/permissionDecisionReason",
    )
}

pub(crate) fn hear_flat(answer: &Answer) -> Option<Heard> {
    hear(answer, "/decision", "/reason")
}
