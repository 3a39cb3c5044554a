//! All that waits for a person in a project.

use std::path::Path;

use jackstay_rules::scars::{Known, Scars};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use crate::waiting::{self, WaitingCall, denial_name};
use crate::{Conflict, Filter, StepSummary, agent_name, open_decisions};

/// A step may be dated this long before its call began to wait.
const LONGEST_HOOK_MS: u64 = 30_000;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Inbox {
    /// From every worktree, oldest first.
    pub calls: Vec<InboxCall>,
    /// The proposed ones.
    pub scars: Vec<Known>,
    pub conflicts: Vec<Conflict>,
    /// Why the decisions could not be read.
    pub trouble: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct InboxCall {
    pub call: WaitingCall,
    /// The latest try at it, which has all of its text.
    pub step: Option<StepSummary>,
    pub agent: Option<String>,
}

pub fn inbox(site: &Site) -> Inbox {
    let mut inbox = inbox_without_steps(site);
    let since = inbox.calls.iter().filter_map(|it| it.call.since()).min().unwrap_or(u64::MAX);
    let filter = Filter {
        verdict: Some("stopped".to_owned()),
        since: Some(since.saturating_sub(LONGEST_HOOK_MS)),
        ..Filter::default()
    };
    let (mut open, mut stopped) =
        (Vec::from_iter(&mut inbox.calls), filter.entries(site, site.project()));
    while !open.is_empty()
        && let Some(entry) = stopped.next()
    {
        let name = entry.call().map(|step| denial_name(&step.call.to_string()));
        let is_it = |it: &mut &mut InboxCall| {
            it.call.project == Path::new(&entry.worktree)
                && name == Some(denial_name(&it.call.call))
        };
        for it in open.extract_if(.., is_it) {
            (it.step, it.agent) = (Some(StepSummary::of(&entry)), Some(agent_name(&entry.agent)));
        }
    }
    inbox
}

pub(super) fn inbox_without_steps(site: &Site) -> Inbox {
    let worktrees = super::worktrees(site);
    let is_here = |call: &WaitingCall| worktrees.iter().any(|it| it.path == call.project);
    let calls = waiting::all(site).into_iter().filter(is_here);
    let calls = calls.map(|call| InboxCall { call, step: None, agent: None }).collect();
    let mut scars = Scars::load(site).all;
    scars.retain(Known::is_proposal);
    let (conflicts, trouble) = match open_decisions(site) {
        Ok(book) => (book.conflicts(), None),
        Err(error) => (Vec::new(), Some(error.to_string())),
    };
    Inbox { calls, scars, conflicts, trouble }
}
