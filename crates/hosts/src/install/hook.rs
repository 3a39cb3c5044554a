//! The two forms that our hook takes: an entry in a host's settings, or a plugin file.

use super::document::SettingsError;
use super::entry::{self, Entry};
use crate::Moment;
use crate::settings::{holds_our_hook, our_commands};

pub struct Hook(Form);

enum Form {
    Entry(Entry),
    /// The whole file is ours.
    Plugin(&'static str),
}

impl Hook {
    pub(super) fn entry(entry: Entry) -> Self {
        Self(Form::Entry(entry))
    }

    pub(super) fn plugin(source: &'static str) -> Self {
        Self(Form::Plugin(source))
    }

    /// Puts the hook into the text of a file, and changes nothing else.
    pub fn add(&self, text: &str) -> Result<String, SettingsError> {
        match &self.0 {
            Form::Entry(entry) => entry.add(text),
            // git may have checked it out with other line endings.
            Form::Plugin(source) if text.lines().eq(source.lines()) => Ok(text.to_owned()),
            Form::Plugin(source) => Ok((*source).to_owned()),
        }
    }

    /// The text without the hook: empty if that was all there was.
    pub fn remove(&self, text: &str) -> Result<String, SettingsError> {
        match &self.0 {
            Form::Entry(_) if text.contains("jackstay") => entry::remove(text),
            Form::Plugin(_) if holds_our_hook(text) => Ok(String::new()),
            _ => Ok(text.to_owned()),
        }
    }

    /// What in this text keeps the host from loading it, such as "a comment".
    pub fn flaw(&self, text: &str) -> Option<&'static str> {
        match &self.0 {
            Form::Entry(entry) => entry.flaw(text),
            Form::Plugin(_) => None,
        }
    }

    /// The shell command that the host would run at `moment`; `None` for a plugin.
    pub fn command_in(&self, text: &str, moment: Moment) -> Option<String> {
        our_commands(text).into_iter().find(|command| Moment::of_command(command) == moment)
    }

    pub fn is_plugin(&self) -> bool {
        matches!(self.0, Form::Plugin(_))
    }
}
