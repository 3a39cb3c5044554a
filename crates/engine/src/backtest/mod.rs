//! Judges the journal's calls again, to show what a policy would have stopped.
//!
//! Invariant: a call counts as stopped or passed only for reasons that do not hang on what the disk
//! held at the time. The disk is read, as it is by a hook, and nothing is run.

mod doubt;
mod relocate;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use jackstay_chart::on_all_cores;
use jackstay_journal::{Content, Entries, Step, StepId};
use jackstay_model::limits::WATCHDOG;
use jackstay_model::{AgentId, Event, Level, Outcome, Verdict};
use jackstay_rules::policy::{Problem, check_file};
use jackstay_rules::{Approvals, Context, Policy, judge};
use jackstay_worktree::Site;
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::doubt::Doubt;
pub(crate) use self::relocate::{into_project, move_paths};
use crate::assess::Assessment;
use crate::worker::Worker;

/// Each has a deep stack.
const MOST_WORKERS: usize = 4;

#[derive(Debug, thiserror::Error)]
pub enum BacktestError {
    #[error("there is no policy file `{}`", .0.display())]
    NoSuchFile(PathBuf),
    #[error("`{}` has a problem in line {}: {}", .0.display(), .1.line, .1.message)]
    Broken(PathBuf, Problem),
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Backtest {
    pub total: usize,
    pub passed: usize,
    pub stopped: usize,
    pub undetermined: usize,
    /// The busiest first. A call counts under each rule that stops it.
    pub rules: Vec<RuleCount>,
    /// Those that are stopped or undetermined, oldest first.
    pub calls: Vec<Retrial>,
    /// Problems in the policy files.
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RuleCount {
    pub rule: String,
    pub level: Level,
    pub calls: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Retrial {
    pub step: StepId,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    /// The command, or the tool and its target.
    pub call: String,
    /// What the hook did at the time. None for an imported call.
    pub outcome: Option<Outcome>,
    /// Empty if the call is undetermined.
    pub objections: Verdict,
    pub undetermined: Option<Doubt>,
}

struct Past {
    id: StepId,
    is_imported: bool,
    step: Box<Step>,
}

/// `draft` takes the place of the repository's policy file, and counts as trusted.
pub fn backtest(site: Site, draft: Option<&Path>) -> Result<Backtest, BacktestError> {
    if let Some(path) = draft {
        let problems = check_file(&site, path).ok_or(BacktestError::NoSuchFile(path.into()))?;
        if let Some(problem) = problems.into_iter().next() {
            return Err(BacktestError::Broken(path.into(), problem));
        }
    }
    let mut policy = Policy::load_with(&site, draft);
    policy.features.guard = true;
    let mut result = Backtest { warnings: policy.warnings().collect(), ..Backtest::default() };
    let calls_of = |run: Entries| {
        let calls = run.filter_map(|entry| match entry.content {
            Content::Call { step, .. } => {
                Some(Past { id: entry.id, is_imported: entry.is_imported, step })
            }
            _ => None,
        });
        Vec::from_iter(calls).into_iter().rev()
    };
    let mut history: Vec<Past> =
        on_all_cores(|| Entries::runs(&site).into_par_iter().flat_map_iter(calls_of).collect());
    history.sort_by_key(|past| past.step.time);

    // The calls are dealt out in turn, to a worker for each core.
    let cores = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS);
    let shared = Arc::new((site.with_roots(policy.roots.clone()), policy, history));
    let start_at = |first: usize| {
        let shared = Arc::clone(&shared);
        Worker::start(move |report| {
            let (site, policy, history) = &*shared;
            for past in history.iter().skip(first).step_by(cores) {
                report(retry(&past.step, site, policy));
            }
        })
    };
    let mut workers = Vec::from_iter((0..cores).map(start_at));
    for (number, past) in shared.2.iter().enumerate() {
        let worker = &mut workers[number % cores];
        // The hook, too, would have stopped a call that it could not work out.
        let judged = worker.next(WATCHDOG).unwrap_or_else(|failure| {
            *worker = start_at(number + cores);
            Ok(failure.verdict())
        });
        result.add(past, judged);
    }
    result.count_rules();
    Ok(result)
}

fn retry(step: &Step, site: &Site, policy: &Policy) -> Result<Verdict, Doubt> {
    if doubt::is_unknowable(step) {
        return Err(Doubt::NotKept);
    }
    let event: Event = into_project(step, site);
    let action = &event.call.action;
    let context = Context::alone(site, policy, action, event.traits);
    let first_look = OnceLock::new();
    let mut today = Assessment::noting(&event.cwd, &context, Some(&first_look), &|_| ());
    let doubt = Doubt::about(&today, first_look.get().copied(), &context);
    if doubt.is_some() && today.verdict.stops() {
        today.effects.retain(|effect| doubt::is_spelt_out(effect, action));
        let (mut findings, _) = judge(&today.effects, &context);
        findings.retain(|finding| !doubt::weighs_the_disk(&finding.objection));
        Approvals::load(site).apply(site, &mut findings);
        today.verdict = jackstay_rules::verdict(&findings);
    }
    if !today.verdict.stops() {
        return doubt.map_or(Ok(Verdict::default()), Err);
    }
    // A reason may quote a variable that was expanded just now.
    Ok(Step::preview(&event, &today.effects, &today.verdict, site).verdict)
}

impl Backtest {
    fn add(&mut self, Past { id, is_imported, step }: &Past, judged: Result<Verdict, Doubt>) {
        self.total += 1;
        match &judged {
            Ok(verdict) if !verdict.stops() => return self.passed += 1,
            Ok(_) => self.stopped += 1,
            Err(_) => self.undetermined += 1,
        }
        self.calls.push(Retrial {
            step: *id,
            time: step.time,
            agent: step.agent.clone(),
            call: step.call.to_string(),
            outcome: (!is_imported).then_some(step.outcome),
            undetermined: judged.as_ref().err().copied(),
            objections: judged.unwrap_or_default(),
        });
    }

    fn count_rules(&mut self) {
        let mut counts = BTreeMap::new();
        let objections = self.calls.iter().flat_map(|call| call.objections.objections());
        for objection in objections.filter(|it| it.level > Level::Warn) {
            *counts.entry((objection.rule.clone(), objection.level)).or_default() += 1;
        }
        let rules =
            counts.into_iter().map(|((rule, level), calls)| RuleCount { rule, level, calls });
        self.rules = rules.collect();
        self.rules.sort_by_key(|it| std::cmp::Reverse(it.calls));
    }
}
