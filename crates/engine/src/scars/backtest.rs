//! What one rule would have stopped in the journal.

use std::collections::BTreeSet;

use jackstay_journal::StepId;
use jackstay_model::text::shorten;
use jackstay_model::{AgentId, Outcome};
use jackstay_rules::scars::{Monitor, Rule};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::ordinary;
use super::past::{PastCall, map_runs};

const MOST_LISTED: usize = 200;
const CALL_BYTES: usize = 300;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ScarBacktest {
    /// The calls in the journal.
    pub total: usize,
    pub stopped: usize,
    pub runs: usize,
    /// Those in which the rule was broken, by a call or by what was left undone.
    pub runs_affected: usize,
    /// The latest of the stopped calls, newest first.
    pub calls: Vec<Caught>,
    #[serde(skip)]
    pub(super) ordinary: Ordinary,
}

/// The distinct recorded calls that only read or test.
#[derive(Debug, Default)]
pub(super) struct Ordinary {
    pub passed: usize,
    pub stopped: BTreeSet<String>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Caught {
    pub step: StepId,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    /// The command, or the tool and its target.
    pub call: String,
    /// How it breaks the rule.
    pub what: String,
    /// The call with no free-form value in it, for a file that is committed.
    #[serde(skip)]
    pub(super) outline: String,
    /// What the hook did at the time. None for an imported call.
    pub outcome: Option<Outcome>,
}

pub(super) fn backtest(rule: &Rule, site: &Site) -> ScarBacktest {
    let mut whole = ScarBacktest::default();
    for run in map_runs(site, |calls| of_run(rule, calls, site)) {
        whole.total += run.total;
        whole.stopped += run.stopped;
        whole.runs += run.runs;
        whole.runs_affected += run.runs_affected;
        whole.calls.extend(run.calls);
        whole.ordinary.passed += run.ordinary.passed;
        whole.ordinary.stopped.extend(run.ordinary.stopped);
    }
    whole.calls.sort_by_key(|call| std::cmp::Reverse(call.time));
    whole.calls.truncate(MOST_LISTED);
    whole
}

fn of_run(rule: &Rule, calls: &[PastCall], site: &Site) -> ScarBacktest {
    let (mut monitor, mut caught, mut ordinary) =
        (Monitor::new(rule), Vec::new(), Ordinary::default());
    for call in calls {
        let attempt = call.attempt(site);
        let breach = monitor.judge(&attempt);
        if ordinary::only_reads(&call.step.effects) {
            if breach.is_some() && rule.forbids_outright(&attempt, &Monitor::new(rule)) {
                ordinary.stopped.insert(shorten(&call.text(site), CALL_BYTES).into_owned());
            } else {
                ordinary.passed += 1;
            }
        }
        caught.extend(breach.map(|breach| (call, breach.what)));
        if call.has_run() {
            monitor.note(&attempt, call.ending().as_ref());
        }
    }
    let is_affected = !caught.is_empty() || !calls.is_empty() && monitor.finish(None).is_some();
    let (stopped, listed) = (caught.len(), caught.into_iter().rev().take(MOST_LISTED));
    let listed = listed.map(|(call, what)| Caught {
        step: call.id,
        time: call.step.time,
        agent: call.step.agent.clone(),
        call: shorten(&call.text(site), CALL_BYTES).into_owned(),
        outline: jackstay_secrets::redact(&call.outline(&what)).into_owned(),
        // An imported call's variables were expanded just now.
        what: jackstay_secrets::redact(&what).into_owned(),
        outcome: (!call.is_imported).then_some(call.step.outcome),
    });
    ScarBacktest {
        total: calls.len(),
        stopped,
        runs: usize::from(!calls.is_empty()),
        runs_affected: usize::from(is_affected),
        calls: listed.collect(),
        ordinary,
    }
}
