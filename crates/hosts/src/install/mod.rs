//! Where each host keeps its settings, and how our hook goes into them.

mod claude_code;

use std::path::{Path, PathBuf};

use crate::Variables;

pub static INSTALLERS: &[&dyn Installer] = &[&claude_code::ClaudeCode];

/// Below the home folder: the link by which hooks find the binary where it is not on `PATH`.
/// The place is fixed because a host may start with other variables than the user's shell has.
pub const BINARY_LINK: &str = ".local/state/jackstay/bin/jackstay";

pub trait Installer: Sync {
    /// As in [`crate::Host::name`].
    fn name(&self) -> &'static str;

    /// As its makers write it.
    fn title(&self) -> &'static str;

    /// The files that must hold our hook for `scope` to be guarded.
    fn settings_files(&self, scope: Scope, places: &Places) -> Vec<SettingsFile>;

    /// Puts our hook into the text of a settings file, and changes nothing else.
    fn install(&self, settings: &str) -> Result<Installed, SettingsError>;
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
