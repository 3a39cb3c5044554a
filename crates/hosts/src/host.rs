//! What every host whose hooks we serve has to provide.

use std::path::{Path, PathBuf};

use jackstay_model::{Event, Verdict};
use serde::Serialize;

use crate::claude_code::ClaudeCode;

pub static HOSTS: &[&dyn Host] = &[&ClaudeCode];

/// Below the home folder: the link by which hooks find the binary where it is not on `PATH`.
/// The place is fixed because a host may start with other variables than the user's shell has.
pub const BINARY_LINK: &str = ".local/state/jackstay/bin/jackstay";

/// Looks up an environment variable.
pub type Variables<'a> = &'a dyn Fn(&str) -> Option<String>;

pub trait Host: Sync {
    /// As typed after `jackstay hook`.
    fn name(&self) -> &'static str;

    /// As its makers write it.
    fn title(&self) -> &'static str;

    fn decode(&self, payload: &[u8], env: Variables) -> Request;

    /// What the hook prints. It never approves: with no objection and no warning it is empty.
    fn answer(&self, verdict: &Verdict, warning: Option<&str>) -> String;

    /// The files that must hold our hook for `scope` to be guarded.
    fn settings_files(&self, scope: Scope, places: &Places) -> Vec<SettingsFile>;

    /// Puts our hook into the text of a settings file, and changes nothing else.
    fn install(&self, settings: &str) -> Result<Installed, SettingsError>;

    /// The payload that the host would send for a shell command or a file read, so that the hook
    /// can be exercised without the host.
    fn imitate(&self, event: &Event) -> Option<String>;

    /// What the host would make of our answer, if it is an objection.
    fn hear(&self, answer: &str) -> Option<Heard>;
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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// This repository, for all who clone it.
    Repo,
    /// This repository, for this user.
    Local,
    /// Every project of this user.
    Global,
    All,
}

pub struct Places<'a> {
    pub home: &'a Path,
    pub project: &'a Path,
    /// The same as `project` unless that is a linked worktree.
    pub main_checkout: &'a Path,
    pub env: Variables<'a>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// Whether the file sits in the repository yet is not meant to be committed.
    pub is_personal: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Installed {
    pub text: String,
    /// The settings that silence hooks, each as the end of a sentence about the file.
    pub switches: Vec<String>,
    /// Why the host would skip this file, in the same form.
    pub flaw: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct SettingsError {
    pub line: usize,
    pub cause: String,
}
