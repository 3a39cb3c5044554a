//! What `setup` and `uninstall` did, or would do.

use jackstay_hosts::Scope;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct SetupReport {
    /// False for a plan that has not been carried out.
    pub applied: bool,
    pub scope: Scope,
    pub hosts: Vec<&'static str>,
    pub files: Vec<FileReport>,
    /// What the user must still do in each host. We never do it for them.
    pub trust: Vec<TrustStep>,
    pub warnings: Vec<String>,
}

impl SetupReport {
    pub fn has_changes(&self) -> bool {
        self.files.iter().any(|file| file.change != Change::Keep)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct FileReport {
    pub path: String,
    pub change: Change,
    pub roles: Vec<Role>,
    /// The hosts that read the file.
    pub hosts: Vec<&'static str>,
    /// Where the earlier contents were saved.
    pub backup: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Create,
    Update,
    /// Put back to the bytes that it had before `setup`.
    Restore,
    Remove,
    Keep,
}

/// What a file is to us.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Hook,
    Server,
    StatusLine,
    Instructions,
    Policy,
    /// Keeps a personal settings file out of git.
    Ignore,
    /// Leads hooks to the binary.
    Link,
    /// Stands in for a binary that may not last.
    Copy,
    /// The user's own rules and history.
    Data,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct TrustStep {
    pub host: &'static str,
    pub step: String,
}

impl FileReport {
    pub(super) fn of(path: &std::path::Path, change: Change, role: Role) -> Self {
        let path = super::name_of(path);
        Self { path, change, roles: vec![role], hosts: Vec::new(), backup: None }
    }
}
