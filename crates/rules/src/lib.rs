//! Turns a call's effects into a verdict.
//!
//! The rules never see a command line, only what it would do, so one rule holds for every tool and
//! spelling. Deleting is judged by what would be lost, which is the one question that needs git.
//!
//! Invariant: whatever cannot be found out counts against the call.

mod catalogue;
mod files;
mod git;
mod hooks;
mod judge;
mod ledger;
mod loss;
mod protected;

use jackstay_model::{Effect, Verdict};
use jackstay_worktree::Site;

pub use catalogue::{RULES, Rule};
pub use hooks::with_places;

/// `earlier` gives the effects of the agent's earlier calls that ran, oldest first. It is only
/// called when something is about to be lost, to see whether the agent made it.
pub fn judge(effects: &[Effect], site: &Site, earlier: &dyn Fn() -> Vec<Effect>) -> Verdict {
    let mut judge = judge::Judge::new(site, earlier);
    effects.iter().for_each(|effect| judge.consider(effect));
    judge.verdict()
}

/// The verdict on a call that could not be worked out at all.
pub fn unreadable(reason: String) -> Verdict {
    Verdict::new(vec![catalogue::UNREADABLE.objection(reason)])
}
