//! How often the user let pass what a drafted rule would stop.

use jackstay_rules::scars::Monitor;
use jackstay_worktree::Site;

use super::Candidate;
use crate::scars::past::{PastCall, map_runs};

/// For each candidate, in one reading of the journal. None if its rule fires on no call at all.
pub(super) fn passes(candidates: &[Candidate], site: &Site) -> Vec<Option<usize>> {
    if candidates.is_empty() {
        return Vec::new();
    }
    let runs =
        map_runs(site, |calls| Vec::from_iter(candidates.iter().map(|it| in_run(it, calls, site))));
    let total = |at: usize| runs.iter().filter_map(|run| run[at]).reduce(|sum, more| sum + more);
    (0..candidates.len()).map(total).collect()
}

fn in_run(candidate: &Candidate, calls: &[PastCall], site: &Site) -> Option<usize> {
    // What passed before the user spoke out says nothing of what they want now.
    let spoken = candidate.evidence.iter().filter(|it| it.said.is_some()).map(|it| it.time).min();
    let has_results = calls.iter().any(|call| call.ending().is_some());
    let (mut monitor, mut passes) = (Monitor::new(&candidate.rule), None);
    for call in calls {
        let (attempt, ending) = (call.attempt(site), call.ending());
        if monitor.judge(&attempt).is_some() {
            let went_through = call.has_run()
                && ending.as_ref().map_or(!has_results, |it| {
                    let is_rejected =
                        it.output.as_str().and_then(jackstay_hosts::rejection).is_some();
                    it.failed != Some(true) && !is_rejected
                });
            let is_pass = went_through
                && spoken.is_none_or(|time| call.step.time > time)
                && candidate.evidence.iter().all(|it| it.step != call.id);
            *passes.get_or_insert(0) += usize::from(is_pass);
        }
        if call.has_run() {
            monitor.note(&attempt, ending.as_ref());
        }
    }
    passes
}
