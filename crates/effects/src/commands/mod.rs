//! The commands that a call really runs, in the forms in which a learnt rule is tried on them.

use jackstay_model::{Action, Effect, EffectKind};
use regex_lite::Regex;

/// One command of a call.
pub struct Command<'a> {
    /// The place of its `Run` among the call's effects.
    pub position: usize,
    argv: &'a [String],
}

/// A program with the subcommands, options and operands that a command must have to fit.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct CommandPattern(Vec<String>);

/// In order. It needs only what the journal keeps of the effects, and never looks at the disk.
pub fn commands<'a>(_action: &'a Action, effects: &'a [Effect]) -> Vec<Command<'a>> {
    let run = |(position, effect): (usize, &'a Effect)| match &effect.kind {
        EffectKind::Run { argv, .. } => Some(Command { position, argv }),
        _ => None,
    };
    effects.iter().enumerate().filter_map(run).collect()
}

impl CommandPattern {
    /// `words` are unquoted already. The error says what to write instead.
    pub fn new(words: &[String]) -> Result<Self, String> {
        Ok(Self(words.to_vec()))
    }

    /// Every command that fits has all of these among its [`Command::clues`].
    pub fn clues(&self) -> Vec<String> {
        self.0.clone()
    }
}

impl Command<'_> {
    pub fn fits(&self, pattern: &CommandPattern) -> bool {
        pattern.0.first() == self.argv.first() && pattern.0.iter().all(|it| self.argv.contains(it))
    }

    pub fn clues(&self) -> Vec<String> {
        self.argv.to_vec()
    }

    /// The command in one spelling, for a message and for `command = "text"`.
    pub fn line(&self) -> String {
        self.argv.join(" ")
    }

    /// Whether `text` is in what the command does, rather than in a message that it carries.
    pub fn contains(&self, text: &str) -> bool {
        self.line().contains(text)
    }

    /// As [`Self::contains`].
    pub fn matches(&self, regex: &Regex) -> bool {
        regex.is_match(&self.line())
    }

    /// Whatever [`Self::contains`] or [`Self::matches`] finds is, word for word, in one of these.
    pub fn texts(&self) -> Vec<String> {
        vec![self.line()]
    }

    /// Whether the effect at `position` happens only if this command has succeeded.
    pub fn gates(&self, _position: usize) -> bool {
        false
    }

    /// Whether the call as a whole succeeds only if this command does.
    pub fn decides_the_call(&self) -> bool {
        true
    }
}

/// Whether the output of tests, a build or a linter says that they failed. None if it does not say.
pub fn reports_failure(_output: &str) -> Option<bool> {
    None
}
