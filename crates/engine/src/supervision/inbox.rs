//! All that waits for a person in a project.

use jackstay_rules::scars::{Known, Scars};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use crate::waiting::{self, WaitingCall};
use crate::{Conflict, open_decisions};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Inbox {
    /// From every worktree, oldest first.
    pub calls: Vec<WaitingCall>,
    /// The proposed ones.
    pub scars: Vec<Known>,
    pub conflicts: Vec<Conflict>,
    /// Why the decisions could not be read.
    pub trouble: Option<String>,
}

pub fn inbox(site: &Site) -> Inbox {
    let worktrees = super::worktrees(site);
    let mut calls = waiting::all(site);
    calls.retain(|call| worktrees.iter().any(|it| it.path == call.project));
    let mut scars = Scars::load(site).all;
    scars.retain(Known::is_proposal);
    let (conflicts, trouble) = match open_decisions(site) {
        Ok(book) => (book.conflicts(), None),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    Inbox { calls, scars, conflicts, trouble }
}
