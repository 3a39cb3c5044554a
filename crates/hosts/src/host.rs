//! What every host whose hooks we serve has to provide.

use jackstay_model::{CallResult, Choice, Event, Prompt, Ruling};
use serde::Serialize;

use crate::{claude_code, codex, copilot, cursor, gemini, opencode, pi, windsurf};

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
    /// Where it names a prompt or a result, input that cannot be read is [`Request::OtherEvent`].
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

    /// Makes the answer to a prompt that gives the model a text. `None` if the host has no way.
    fn briefing(&self) -> Option<fn(&str) -> Answer> {
        None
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
    Prompt(Prompt),
    Result(CallResult),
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
