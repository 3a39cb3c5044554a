//! Keeps large amounts of parsing out of the hooks.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use jackstay_chart::{Store, StoreError};
use jackstay_rules::Policy;
use jackstay_worktree::{Site, write_private};

use super::{Ledger, Place};
use crate::checkpoints::is_boundless;

/// About a fiftieth of a second's parsing.
const MOST_BYTES: u64 = 1 << 20;

/// No second indexer is started this soon after one.
const HEAD_START: Duration = Duration::from_secs(10);

/// An agent that changes more files than this while the index is cold is not told about them.
const MOST_OWED: usize = 5000;

pub(super) fn store<'s>(site: &'s Site, policy: &Policy) -> Store<'s> {
    Store::open(site, &policy.chart_exclusions).parsing_at_most(MOST_BYTES)
}

/// Brings the chart up to date before an agent's first edit, so that it is not cold then.
pub(crate) fn prepare(site: &Site, policy: &Policy) {
    if policy.features.checks && !is_boundless(site, site.project()) {
        Ledger::remove_old(site);
        if let Err(StoreError::Cold) = store(site, policy).worktree() {
            start(&Place { site, root: site.project(), repo: None }, "check");
        }
    }
}

/// The ledger keeps what it is owed, for when the index is there.
pub(super) fn put_off(place: &Place, error: &StoreError, mut ledger: Ledger) -> Ledger {
    if matches!(error, StoreError::Cold) {
        start(place, "check");
    }
    if !matches!(error, StoreError::Cold) || ledger.owed.len() > MOST_OWED {
        ledger.owed.clear();
    }
    ledger
}

/// Runs one of our own queries, for the sake of what it leaves in the cache. Nobody waits for it.
pub(super) fn start(place: &Place, query: &str) {
    let Some(binary) = place.site.env().own_binary() else { return };
    let note = Store::folder_of(place.site).join(format!(
        "{query}-{:x}.started",
        jackstay_chart::facts::hash_of(&place.root.to_string_lossy())
    ));
    let age =
        note.metadata().and_then(|it| it.modified()).ok().and_then(|time| time.elapsed().ok());
    if age.is_none_or(|age| age > HEAD_START) && write_private(&note, "").is_ok() {
        let mut command = Command::new(binary);
        command.arg(query).args((query == "check").then_some("--quick")).current_dir(place.root);
        let _ = command
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn();
    }
}
