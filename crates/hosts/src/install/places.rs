//! The folders below which hosts keep their files, and whom each file covers.

use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::Serialize;

use crate::Variables;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "HookScope")]
pub enum Scope {
    /// This repository, for all who clone it.
    Repo,
    /// This repository, for this user.
    Local,
    /// Every project of this user.
    Global,
    All,
}

impl Scope {
    pub fn covers_project(self) -> bool {
        self != Scope::Global
    }

    pub fn covers_user(self) -> bool {
        matches!(self, Scope::Global | Scope::All)
    }

    pub fn name(self) -> &'static str {
        match self {
            Scope::Repo => "repo",
            Scope::Local => "local",
            Scope::Global => "global",
            Scope::All => "all",
        }
    }
}

pub struct Places<'a> {
    pub home: &'a Path,
    pub project: &'a Path,
    /// The same as `project` unless that is a linked worktree.
    pub main_checkout: &'a Path,
    pub env: Variables<'a>,
}

impl Places<'_> {
    /// The path that `variable` names, if it is absolute or starts with `~`.
    pub(super) fn chosen(&self, variable: &str) -> Option<PathBuf> {
        let path = PathBuf::from((self.env)(variable)?);
        match path.strip_prefix("~") {
            Ok(rest) => Some(self.home.join(rest)),
            Err(_) => path.is_absolute().then_some(path),
        }
    }

    /// The folder that `variable` names, or else `default` below the home folder.
    pub(super) fn folder(&self, variable: &str, default: &str) -> PathBuf {
        self.chosen(variable).unwrap_or_else(|| self.home.join(default))
    }

    pub(super) fn shared_file(&self, name: &str) -> SettingsFile {
        SettingsFile { path: self.project.join(name), scopes: &[Scope::Repo] }
    }
}

pub(super) fn user_file(path: PathBuf) -> SettingsFile {
    SettingsFile { path, scopes: &[Scope::Global] }
}

pub(super) fn below(folder: &Path, names: &[&str]) -> Vec<PathBuf> {
    names.iter().map(|name| folder.join(name)).collect()
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SettingsFile {
    pub path: PathBuf,
    /// The scopes that write the file, its own first.
    pub(super) scopes: &'static [Scope],
}

impl SettingsFile {
    /// [`Scope::Local`] is a file that sits in the repository yet is not meant to be committed.
    pub fn scope(&self) -> Scope {
        self.scopes.first().copied().unwrap_or(Scope::All)
    }
}
