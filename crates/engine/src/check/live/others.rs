//! What an edit does to the work in the repository's other worktrees.

use std::time::Duration;

use jackstay_chart::{Chart, Store, StoreError};
use jackstay_review::Finding;

use super::{Ledger, Place, indexing};
use crate::check::interfere::{OtherSide, siblings};

/// Looking through this many files costs about a millisecond.
const FILES_SWEPT: usize = 400;

/// In a larger tree, another worktree's chart is as its own hooks left it, unless that was longer ago.
const TRUSTED_FOR: Duration = Duration::from_secs(30);

/// The clashes in the files that were `edited` which the agent has not heard of. With none named, all.
pub(super) fn clashes(
    place: &Place,
    store: &Store,
    ours: &Chart,
    edited: &[&str],
    ledger: &mut Ledger,
) -> Vec<Finding> {
    let Some(own) = place.repo else { return Vec::new() };
    let mut found = Vec::new();
    for other in siblings(place.site, own) {
        let side = OtherSide::of_worktree(place.site, own, &other);
        let Some(commit) = &side.base else { continue };
        let is_recent = ours.files().len() > FILES_SWEPT
            && store.age_at(other.root()).is_some_and(|age| age < TRUSTED_FOR);
        let last = is_recent.then(|| store.last_worktree_at(other.root())).flatten();
        let theirs = last.map_or_else(|| store.worktree_at(other.root(), Some(&other)), Ok);
        match theirs.and_then(|theirs| Ok((store.version(commit)?, theirs))) {
            Ok((base, theirs)) if base.snapshot() != theirs.snapshot() => {
                let clashes = side.clashes(&base, ours, &theirs).into_iter();
                let own = clashes
                    .filter(|it| edited.is_empty() || edited.contains(&it.finding.path.as_str()));
                found.extend(
                    own.filter(|it| ledger.told.insert(it.identity.clone())).map(|it| it.finding),
                );
            }
            Err(StoreError::Cold) => indexing::start(place, "interfere"),
            _ => {}
        }
    }
    found
}
