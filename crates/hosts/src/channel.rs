//! The way back from a hook that stops no call: a text for the model, and a line for the user.

use jackstay_model::text::shorten;
use serde_json::{Value, json};

use crate::Answer;
use crate::answer::lines;
use crate::message::sentence;

/// Claude Code takes 10,000 characters from a hook.
const CONTEXT_BYTES: usize = 8000;

/// What the real caller takes in answer to one delivery, whichever host's hook it came through.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Channel {
    pub(crate) model: ToModel,
    pub(crate) user: ToUser,
}

/// When a text can reach the model.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Now,
    /// Not in this answer, but in that to a later prompt or result.
    Later,
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToModel {
    /// In `hookSpecificOutput`, which has to name this event.
    Nested(&'static str),
    /// Under this key.
    Flat(&'static str),
    /// As the reason why the turn may not end.
    Block,
    Later,
    Never,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ToUser {
    SystemMessage,
    /// A line of JSON of its own, before the answer.
    Progress,
    Stderr,
}

/// What a host's choice of channel depends on.
pub(crate) struct Occasion<'a> {
    pub(crate) moment: crate::Moment,
    /// A result that comes as an error, which most hosts send in an event of its own.
    pub(crate) is_error: bool,
    /// Why a session starts.
    pub(crate) source: Option<&'a str>,
}

impl ToModel {
    /// As Copilot and our own glue take it.
    pub(crate) const FLAT: Self = Self::Flat("additionalContext");

    pub(crate) fn fields(self, text: &str) -> Option<Value> {
        let text = shorten(text, CONTEXT_BYTES);
        match self {
            Self::Nested(event) => Some(json!({
                "hookSpecificOutput": { "hookEventName": event, "additionalContext": text }
            })),
            Self::Flat(key) => Some(json!({ key: text })),
            Self::Block => Some(json!({ "decision": "block", "reason": text })),
            Self::Later | Self::Never => None,
        }
    }
}

impl ToUser {
    /// The answer that holds the host's own `fields` and shows the user `notice`.
    pub(crate) fn answer(self, mut fields: Option<Value>, notice: Option<String>) -> Answer {
        let mut answer = Answer::default();
        match (self, notice) {
            (_, None) => {}
            (Self::SystemMessage, Some(notice)) => {
                fields.get_or_insert_default()["systemMessage"] = notice.into();
            }
            (Self::Progress, Some(notice)) => {
                answer.stdout = lines([json!({ "type": "progress", "message": notice })]);
            }
            (Self::Stderr, Some(notice)) => answer.stderr = lines([notice]),
        }
        answer.stdout += &lines(fields);
        answer
    }
}

/// The text for the model in what a hook has printed after a call, in any host's shape.
pub fn context_in(stdout: &str) -> Option<String> {
    let answer: Value = serde_json::from_str(stdout.lines().last()?).ok()?;
    let places = [
        &answer["hookSpecificOutput"]["additionalContext"],
        &answer["additionalContext"],
        &answer["additional_context"],
    ];
    places.into_iter().find_map(Value::as_str).map(str::to_owned)
}

impl Channel {
    pub fn timing(&self) -> Timing {
        match self.model {
            ToModel::Nested(_) | ToModel::Flat(_) | ToModel::Block => Timing::Now,
            ToModel::Later => Timing::Later,
            ToModel::Never => Timing::Never,
        }
    }

    /// It is silence when there is nothing to say. `for_model` is left out unless the timing is
    /// [`Timing::Now`], and at the end of a turn it sends the agent back to work.
    pub fn answer(&self, for_model: Option<&str>, for_user: Option<&str>) -> Answer {
        self.user.answer(for_model.and_then(|text| self.model.fields(text)), for_user.map(sentence))
    }
}
