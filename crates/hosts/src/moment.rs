//! The three moments at which hosts call us, under every name that they have.

use crate::{claude_code, copilot, cursor, gemini, windsurf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// A tool is about to run. Only here can we stop anything.
    Call,
    Prompt,
    Result,
}

/// What a host names its events.
pub(crate) struct Events {
    pub(crate) call: &'static [&'static str],
    pub(crate) prompt: &'static [&'static str],
    pub(crate) result: &'static [&'static str],
}

/// Our own words: the installed commands and the glue use them.
pub(crate) const OURS: Events = Events { call: &[], prompt: &["prompt"], result: &["result"] };

/// No name means two things.
const VOCABULARIES: [&Events; 6] = [
    &OURS,
    &claude_code::EVENTS,
    &copilot::EVENTS,
    &cursor::EVENTS,
    &gemini::EVENTS,
    &windsurf::CASCADE_EVENTS,
];

impl Events {
    pub(crate) fn at(&self, moment: Moment) -> &'static [&'static str] {
        match moment {
            Moment::Call => self.call,
            Moment::Prompt => self.prompt,
            Moment::Result => self.result,
        }
    }
}

impl Moment {
    pub const ALL: [Self; 3] = [Self::Call, Self::Prompt, Self::Result];

    /// The prompt or the result, if `event` is our name or any host's for one of them.
    pub fn witnessed(event: &str) -> Option<Self> {
        [Self::Prompt, Self::Result]
            .into_iter()
            .find(|moment| VOCABULARIES.iter().any(|events| events.at(*moment).contains(&event)))
    }

    /// The arguments of `jackstay` at this moment. A prompt and a result are named there, so that
    /// not even a payload that never arrives is taken for a call and refused.
    pub fn arguments(self, host: &str) -> String {
        [&["hook", host], OURS.at(self)].concat().join(" ")
    }

    /// The moment that a hook's shell command serves.
    pub(crate) fn of_command(command: &str) -> Self {
        let mut words = command.split_whitespace().skip_while(|word| *word != "hook");
        words.nth(2).and_then(Self::witnessed).unwrap_or(Self::Call)
    }
}
