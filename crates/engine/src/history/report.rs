//! What the agents did over a span of time. Every number is a count of recorded steps.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use jackstay_journal::{Entry, Step};
use jackstay_model::{EffectKind, Level, Reversibility};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Filter, StepKind, StepSummary};
use crate::agents::full_name;

/// How many items a list holds. The counts are of all of them.
const LISTED: usize = 20;

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "ActivityReport")]
pub struct Report {
    pub project: String,
    /// Milliseconds since the Unix epoch.
    pub first_step: Option<u64>,
    pub last_step: Option<u64>,
    pub prompts: u64,
    pub calls: u64,
    pub failed_calls: u64,
    pub imported_calls: u64,
    pub rewinds: u64,
    /// Calls, by agent.
    pub agents: BTreeMap<String, u64>,
    pub tools: BTreeMap<String, u64>,
    pub outcomes: BTreeMap<&'static str, u64>,
    /// Of the calls that were let through.
    pub reversibility: BTreeMap<&'static str, u64>,
    /// The rule that objected most often first.
    pub rules: Vec<RuleTally>,
    /// The paths that the most calls were seen to change, with the number of those calls.
    pub most_changed: Vec<(String, u64)>,
    /// The newest calls that were stopped.
    pub stopped: Vec<StepSummary>,
    /// The newest irreversible calls that were let through.
    pub irreversible: Vec<StepSummary>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct RuleTally {
    pub rule: String,
    pub level: Level,
    pub calls: u64,
}

pub fn report(filter: &Filter, site: &Site, cwd: &Path) -> Report {
    let mut report = Report { project: site.project().display().to_string(), ..Report::default() };
    let mut rules = BTreeMap::<(String, Level), u64>::new();
    let mut changed = BTreeMap::<String, u64>::new();
    for entry in filter.entries(site, cwd) {
        report.count(&entry);
        let Some(step) = entry.call() else { continue };
        for objection in step.verdict.objections() {
            *rules.entry((objection.rule.clone(), objection.level)).or_default() += 1;
        }
        for path in changed_paths(step).into_iter().filter(|_| step.outcome.runs()) {
            let inside = path.strip_prefix(&step.worktree).unwrap_or(path);
            *changed.entry(inside.display().to_string()).or_default() += 1;
        }
    }
    let rules = rules.into_iter().map(|((rule, level), calls)| RuleTally { rule, level, calls });
    report.rules = rules.collect();
    report.rules.sort_by_key(|tally| Reverse(tally.calls));
    report.most_changed = changed.into_iter().collect();
    report.most_changed.sort_by_key(|(_, calls)| Reverse(*calls));
    report.most_changed.truncate(LISTED);
    report
}

impl Report {
    /// Entries come newest first.
    fn count(&mut self, entry: &Entry) {
        let step = StepSummary::of(entry);
        self.last_step = self.last_step.max(Some(step.time));
        self.first_step = Some(step.time);
        let by_agent = self.agents.entry(full_name(&step.agent)).or_default();
        match step.kind {
            StepKind::Prompt => return self.prompts += 1,
            StepKind::Rewind => return self.rewinds += 1,
            StepKind::Call => *by_agent += 1,
        }
        self.calls += 1;
        self.failed_calls += u64::from(step.failed == Some(true));
        self.imported_calls += u64::from(step.is_imported);
        *self.tools.entry(step.tool.clone().unwrap_or_default()).or_default() += 1;
        if let Some(outcome) = step.outcome {
            *self.outcomes.entry(outcome.name()).or_default() += 1;
        }
        let list = match step.reversibility {
            _ if step.outcome.is_some_and(|outcome| !outcome.runs()) => Some(&mut self.stopped),
            Some(tag) => {
                *self.reversibility.entry(tag.name()).or_default() += 1;
                (tag == Reversibility::Irreversible).then_some(&mut self.irreversible)
            }
            None => None,
        };
        if let Some(list) = list.filter(|list| list.len() < LISTED) {
            list.push(step);
        }
    }
}

fn changed_paths(step: &Step) -> BTreeSet<&Path> {
    let targets = step.effects.iter().flat_map(|effect| match &effect.kind {
        EffectKind::Write { target, .. } | EffectKind::Delete { target } => vec![target],
        EffectKind::Move { from, to } => vec![from, to],
        _ => Vec::new(),
    });
    targets.filter_map(|target| target.path()).filter(|path| !path.starts_with("/dev")).collect()
}
