//! What every host whose hooks we serve has to provide.

use jackstay_model::{CallResult, Choice, Event, Prompt, Ruling, SessionStart, TurnEnd};
use serde::Serialize;

use crate::{Channel, claude_code, codex, copilot, cursor, gemini, opencode, pi, windsurf};

pub static HOSTS: &[&dyn Host] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &gemini::Gemini,
    &copilot::Copilot,
    &opencode::OpenCode,
    &pi::Pi,
    &cursor::Cursor,
    &windsurf::Windsurf,
];

/// Looks up an environment variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub trait Host: Sync {
    /// As typed after `jackstay hook`.
    fn name(&self) -> &'static str;

    /// `event` is the word after the host's name in `jackstay hook`, for payloads that lack it.
    /// Where it names any moment but a call, input that cannot be read is [`Request::OtherEvent`].
    fn decode(&self, event: Option<&str>, payload: &[u8], env: Variables) -> Request;

    /// It never approves: for a call that runs, with no warning, it is silence.
    fn answer(&self, ruling: &Ruling) -> Answer;

    /// The payload that the host would send for this call, so that the hook can be exercised without
    /// the host. Where the host has no such tool, it is the shell command that does the same.
    fn imitate(&self, event: &Event) -> Option<String>;

    /// The payload that the host would send for this prompt.
    fn imitate_prompt(&self, prompt: &Prompt) -> Option<String>;

    /// The payload that the host would send once the call has ended so.
    fn imitate_result(&self, result: &CallResult) -> Option<String>;

    /// Whether [`Self::answer`] gives the model the [warning](crate::warning) about a call that
    /// runs. If not, it has to go with the call's result.
    fn warns_before_call(&self) -> bool {
        false
    }

    /// Whether the model would read an answer only once, in however many places the hook is installed.
    fn delivers_once(&self) -> bool {
        false
    }

    /// What the host would make of our answer, if it is an objection.
    fn hear(&self, answer: &Answer) -> Option<Heard>;
}

/// What the hook process prints, and how it ends.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Answer {
    pub stdout: String,
    pub stderr: String,
    pub exit_code: u8,
}

/// What a hook's input turned out to be.
#[derive(Debug, Clone, PartialEq)]
pub enum Request {
    Call(Event),
    /// A JSON object that cannot be judged. The event holds what could be made out.
    Unreadable {
        event: Event,
        cause: String,
    },
    /// The user's answer in the host's own dialog.
    Decision {
        code: String,
        choice: Choice,
    },
    Start(SessionStart, Channel),
    Prompt(Prompt, Channel),
    Result(CallResult, Channel),
    End(TurnEnd, Channel),
    /// An event on which we have nothing to say.
    OtherEvent,
    NotAnObject,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Heard {
    /// The host's word for it.
    pub decision: String,
    pub message: String,
}
