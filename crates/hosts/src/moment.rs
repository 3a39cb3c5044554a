//! The moments at which hosts call us, under every name that they have.

use crate::channel::ToModel;
use crate::{claude_code, copilot, cursor, gemini, opencode, pi, windsurf};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    /// A tool is about to run. Only here can we stop anything.
    Call,
    Prompt,
    Result,
    /// A session starts, or has lost its context.
    Start,
    /// A turn ends.
    End,
}

/// What a host names its events.
pub(crate) struct Events {
    pub(crate) call: &'static [&'static str],
    pub(crate) prompt: &'static [&'static str],
    pub(crate) result: &'static [&'static str],
    pub(crate) start: &'static [&'static str],
    pub(crate) end: &'static [&'static str],
}

/// Our own words: the installed commands and the glue use them.
pub(crate) const OURS: Events = Events {
    call: &[],
    prompt: &["prompt"],
    result: &["result"],
    start: &["start"],
    end: &["end"],
};

/// No name means two things.
const VOCABULARIES: [&Events; 8] = [
    &OURS,
    &claude_code::EVENTS,
    &copilot::EVENTS,
    &cursor::EVENTS,
    &gemini::EVENTS,
    &opencode::EVENTS,
    &pi::EVENTS,
    &windsurf::CASCADE_EVENTS,
];

impl Events {
    pub(crate) fn at(&self, moment: Moment) -> &'static [&'static str] {
        match moment {
            Moment::Call => self.call,
            Moment::Prompt => self.prompt,
            Moment::Result => self.result,
            Moment::Start => self.start,
            Moment::End => self.end,
        }
    }

    /// Context that names the usual event of this moment.
    pub(crate) fn nested(&self, moment: Moment) -> ToModel {
        self.at(moment).first().map_or(ToModel::Never, |event| ToModel::Nested(event))
    }
}

impl Moment {
    pub const ALL: [Self; 5] = [Self::Call, Self::Prompt, Self::Result, Self::Start, Self::End];

    /// The moment that `event` is our name or any host's for, unless it is a call.
    pub fn witnessed(event: &str) -> Option<Self> {
        Self::ALL
            .into_iter()
            .filter(|moment| *moment != Self::Call)
            .find(|moment| VOCABULARIES.iter().any(|events| events.at(*moment).contains(&event)))
    }

    /// The arguments of `jackstay` at this moment. All but a call are named there, so that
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
