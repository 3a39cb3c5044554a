//! What a ruling comes to on any host, and the shapes in which several hosts take it.

use jackstay_model::{Outcome, Ruling};
use serde_json::{Value, json};

use crate::channel::{ToModel, ToUser};
use crate::claude_code::BEFORE_TOOL;
use crate::message::{message, sentence, warning};
use crate::{Answer, Heard};

/// No host takes an empty reason for a refusal, and Codex would let the call run.
const BARE_REFUSAL: &str = "Jackstay refused this call.";

pub(crate) struct Reply {
    pub(crate) stop: Option<Stop>,
    /// For the user alone.
    pub(crate) notice: Option<String>,
    warning: Option<String>,
    model: ToModel,
}

pub(crate) struct Stop {
    pub(crate) asks: bool,
    pub(crate) reason: String,
}

impl Reply {
    pub(crate) fn asking(ruling: &Ruling) -> Self {
        let mut notices: Vec<_> = ruling.warnings.iter().map(|warning| sentence(warning)).collect();
        let warning = warning(ruling);
        notices.extend(warning.clone());
        let stop = (!ruling.outcome.runs()).then(|| {
            let reason = message(ruling).unwrap_or_else(|| BARE_REFUSAL.to_owned());
            Stop { asks: ruling.outcome == Outcome::Asked, reason }
        });
        let notice = (!notices.is_empty()).then(|| notices.join("\n"));
        Self { stop, notice, warning, model: ToModel::Later }
    }

    /// For a host on which a question would hang or let the call run.
    pub(crate) fn never_asking(ruling: &Ruling) -> Self {
        let reply = Self::asking(ruling);
        Self { stop: reply.stop.map(|stop| Stop { asks: false, ..stop }), ..reply }
    }

    /// Gives the model the warning too, for a host that takes context before a call.
    pub(crate) fn warning_by(self, model: ToModel) -> Self {
        Self { model, ..self }
    }

    /// The fields that `stopping` gives or the warning for the model, with the notice for the user.
    pub(crate) fn answer(self, user: ToUser, stopping: impl FnOnce(Stop) -> Value) -> Answer {
        let warning = self.warning.and_then(|text| self.model.fields(&text));
        user.answer(self.stop.map(stopping).or(warning), self.notice)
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
