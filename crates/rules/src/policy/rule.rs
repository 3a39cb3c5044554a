//! One rule of a policy: its key, its pattern, and the actions that it forbids or permits.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::pattern::Matcher;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PolicyRule {
    pub key: Key,
    pub pattern: String,
    /// Empty for all of them.
    pub actions: Vec<PathAction>,
    pub reason: Option<String>,
    pub source: Source,
    /// If not, only what it forbids counts.
    pub is_trusted: bool,
    #[serde(skip)]
    pub(super) matcher: Matcher,
}

impl PolicyRule {
    /// A move may be either a move or a rename, so a rule for one holds for both.
    fn lists(&self, action: PathAction) -> bool {
        let same = |it| if it == PathAction::Rename { PathAction::Move } else { it };
        self.actions.is_empty() || self.actions.iter().any(|listed| same(*listed) == same(action))
    }

    pub(super) fn forbids(&self, action: PathAction) -> bool {
        match self.key {
            Key::ZeroAccessPaths | Key::ProtectedCredentialPaths => true,
            Key::ReadOnlyPaths => !action.only_looks(),
            Key::NoDeletePaths => {
                matches!(action, PathAction::Delete | PathAction::Move | PathAction::Rename)
            }
            Key::DenyPaths => self.lists(action),
            _ => false,
        }
    }

    pub(super) fn permits(&self, action: PathAction) -> bool {
        self.is_trusted
            && (self.key == Key::AllowPaths && self.lists(action)
                || self.key == Key::ReadOnlyPaths && action.only_looks())
    }
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "PolicySource")]
pub struct Source {
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PolicyKey")]
pub enum Key {
    ZeroAccessPaths,
    ProtectedCredentialPaths,
    ReadOnlyPaths,
    NoDeletePaths,
    DenyPaths,
    AllowPaths,
    DenyCommands,
    DangerousCommands,
    AllowCommands,
}

impl Key {
    pub(super) const ALL: [Self; 9] = [
        Self::ZeroAccessPaths,
        Self::ProtectedCredentialPaths,
        Self::ReadOnlyPaths,
        Self::NoDeletePaths,
        Self::DenyPaths,
        Self::AllowPaths,
        Self::DenyCommands,
        Self::DangerousCommands,
        Self::AllowCommands,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Key::ZeroAccessPaths => "zeroAccessPaths",
            Key::ProtectedCredentialPaths => "protectedCredentialPaths",
            Key::ReadOnlyPaths => "readOnlyPaths",
            Key::NoDeletePaths => "noDeletePaths",
            Key::DenyPaths => "denyPaths",
            Key::AllowPaths => "allowPaths",
            Key::DenyCommands => "denyCommands",
            Key::DangerousCommands => "dangerousCommands",
            Key::AllowCommands => "allowCommands",
        }
    }

    pub fn only_allows(self) -> bool {
        matches!(self, Key::AllowPaths | Key::AllowCommands)
    }

    pub(super) fn is_for_commands(self) -> bool {
        matches!(self, Key::DenyCommands | Key::DangerousCommands | Key::AllowCommands)
    }

    pub(super) fn takes_actions(self) -> bool {
        matches!(self, Key::DenyPaths | Key::AllowPaths)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PathAction {
    Read,
    List,
    Write,
    Edit,
    Delete,
    Move,
    Rename,
}

impl PathAction {
    pub(super) const ALL: [Self; 7] =
        [Self::Read, Self::List, Self::Write, Self::Edit, Self::Delete, Self::Move, Self::Rename];

    pub fn name(self) -> &'static str {
        match self {
            PathAction::Read => "read",
            PathAction::List => "list",
            PathAction::Write => "write",
            PathAction::Edit => "edit",
            PathAction::Delete => "delete",
            PathAction::Move => "move",
            PathAction::Rename => "rename",
        }
    }

    fn only_looks(self) -> bool {
        matches!(self, PathAction::Read | PathAction::List)
    }
}
