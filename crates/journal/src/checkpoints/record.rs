//! One line of a worktree's log.

use jackstay_model::AgentId;
use jackstay_worktree::{Entry, TreePath};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Checkpoint {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub cause: Cause,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Head>,
    /// False where only the targets of calls are saved.
    pub is_whole: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) updates: Vec<Update>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    Before(CallNote),
    /// It ends the call that began with this checkpoint.
    After(String),
    Named(String),
    /// The present, saved before an undo or a rewind writes anything.
    Restoring(RestoreNote),
    /// It ends the restore that began with this checkpoint.
    Restored(String),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct CallNote {
    pub agent: AgentId,
    /// The time of its step in the journal.
    pub step_time: u64,
    /// The command, or the tool and its target, as the journal has it.
    pub call: String,
    /// What its effects say that it changes, each with all that is in it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<TreePath>,
    /// What it does that no checkpoint can take back.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lasting: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RestoreNote {
    pub is_undo: bool,
    /// The checkpoint that is gone back to, or the one before the call that is undone.
    pub to: String,
    pub reason: String,
    /// The calls that it takes back, and those that it brings into force again.
    pub undoes: Vec<String>,
    pub redoes: Vec<String>,
    /// An agent or a client of the socket asked, which is no objection of the user's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_by_agent: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Head {
    pub branch: Option<String>,
    pub commit: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Update {
    pub path: TreePath,
    /// None if it is gone.
    #[serde(rename = "is")]
    pub entry: Option<Entry>,
    /// It is seen for the first time, but is not new, so no rewind removes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_there: bool,
}
