//! Drafts rules, with no model, from the calls that the user objected to. Nothing is stored.

mod blame;
mod complaints;
mod deed;
mod draft;
mod remark;
mod tolerance;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use jackstay_journal::{Entry, StepId};
use jackstay_model::AgentId;
use jackstay_model::text::{printable, shorten};
use jackstay_rules::scars::{Rule, Scar, Scars};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use self::complaints::Record;
use self::draft::Draft;
use super::{ProposeRequest, ordinary, propose};
use crate::worker::on_deep_stack;

const REASON_BYTES: usize = 200;
const MOST_OFFERED: usize = 6;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suggestions {
    /// The calls that were looked through, recorded and imported.
    pub calls: usize,
    /// The most recurrent first.
    pub suggestions: Vec<Suggestion>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Suggestion {
    pub rule: String,
    pub why: String,
    /// The sessions in which the user objected, and how often in all.
    pub runs: usize,
    pub times: usize,
    /// Calls that break the rule, and ran with no objection.
    pub let_pass: usize,
    /// Newest first.
    pub evidence: Vec<Incident>,
    /// What proposes it, quoted for a shell.
    pub command: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Incident {
    pub signal: Signal,
    pub step: StepId,
    /// When the user objected, in milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub is_imported: bool,
    /// The command, or the tool and its target.
    pub call: String,
    /// The user's words, if the rule rests on them.
    pub said: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Rejected,
    Denied,
    Undone,
    Corrected,
}

impl Signal {
    pub fn name(self) -> &'static str {
        match self {
            Self::Rejected => "rejected",
            Self::Denied => "denied",
            Self::Undone => "undone",
            Self::Corrected => "corrected",
        }
    }
}

/// A rule that `propose` would take, and the narrow drafts that it stands for.
struct Candidate<'a> {
    rule: Rule,
    members: Vec<&'a Draft>,
    evidence: Vec<Incident>,
}

pub fn suggest_scars(site: &Site) -> Suggestions {
    let (record, scars) = (Record::read(site), Scars::load(site));
    let drafts = on_deep_stack(|| blame::drafts(&record, &scars, site));
    let candidates = on_deep_stack(|| candidates(&drafts, &scars, site));
    let passes = tolerance::passes(&candidates, site);

    // The widest come first, and one that holds speaks for its members.
    let (mut suggestions, mut spoken_for) = (Vec::new(), BTreeSet::<&Draft>::new());
    for (candidate, let_pass) in candidates.iter().zip(passes) {
        let is_new = candidate.members.iter().any(|it| !spoken_for.contains(it));
        if let Some(let_pass) = let_pass.filter(|it| is_new && *it < candidate.weight()) {
            spoken_for.extend(&candidate.members);
            suggestions.push(candidate.suggestion(let_pass));
        }
    }
    suggestions.sort_by_key(|it| Reverse((it.runs, it.times, it.evidence[0].time)));
    Suggestions { calls: record.calls().count(), suggestions }
}

/// For a call that a person points at: what stands out in it, and then all else that it did.
pub(crate) fn rules_against(entry: &Entry, site: &Site) -> Vec<String> {
    let Some((_, deed)) = on_deep_stack(|| blame::examine(entry, site)) else { return Vec::new() };
    let (all, mut seen) = ([draft::unprompted(&deed), draft::all_of(&deed)], HashSet::new());
    let rules = all.iter().flatten().map(Draft::rule).filter(|it| seen.insert(it.clone()));
    rules.take(MOST_OFFERED).collect()
}

/// Each draft, and what any two neighbours have in common, with the most members first.
fn candidates<'a>(
    drafts: &'a BTreeMap<Draft, Vec<Incident>>,
    scars: &Scars,
    site: &Site,
) -> Vec<Candidate<'a>> {
    let neighbours = drafts.keys().zip(drafts.keys().skip(1));
    let wider = neighbours.filter_map(|(one, next)| one.common(next));
    let candidate = |draft: Draft| {
        let scar = proposable(&draft, site)?;
        if scars.all.iter().any(|known| known.scar.id == scar.id) {
            return None;
        }
        let is_member = |it: &&Draft| **it == draft || draft.common(it).as_ref() == Some(&draft);
        let members = Vec::from_iter(drafts.keys().filter(is_member));
        let evidence = counted_once(members.iter().flat_map(|it| &drafts[*it]));
        (!evidence.is_empty()).then_some(Candidate { rule: scar.rule, members, evidence })
    };
    let all = BTreeSet::from_iter(wider.chain(drafts.keys().cloned()));
    let mut candidates = Vec::from_iter(all.into_iter().filter_map(candidate));
    candidates.sort_by_key(|it| Reverse(it.members.len()));
    candidates
}

fn proposable(draft: &Draft, site: &Site) -> Option<Scar> {
    let request = ProposeRequest { rule: draft.rule(), why: "-".into(), ..Default::default() };
    propose::draft(&request, site).ok().filter(|it| ordinary::blocked_by(&it.rule, site).is_empty())
}

/// Of a session that was both recorded and imported, the record that shows more counts.
fn counted_once<'a>(incidents: impl Iterator<Item = &'a Incident>) -> Vec<Incident> {
    let (mut runs, mut steps) = (BTreeMap::<_, [Vec<Incident>; 2]>::new(), HashSet::new());
    for it in incidents.filter(|it| steps.insert(it.step)) {
        let records = runs.entry((&it.agent.host, &it.agent.session)).or_default();
        records[usize::from(!it.is_imported)].push(it.clone());
    }
    let fuller = runs.into_values().filter_map(|records| records.into_iter().max_by_key(Vec::len));
    let mut evidence = Vec::from_iter(fuller.flatten());
    evidence.sort_by_key(|it| Reverse(it.time));
    evidence
}

impl Candidate<'_> {
    /// How many passes it takes to outweigh the objections. One in words counts double.
    fn weight(&self) -> usize {
        self.evidence.iter().map(|it| 1 + usize::from(it.said.is_some())).sum()
    }

    fn suggestion(&self, let_pass: usize) -> Suggestion {
        let Self { evidence, .. } = self;
        let runs =
            HashSet::<_>::from_iter(evidence.iter().map(|it| (&it.agent.host, &it.agent.session)));
        let signals = BTreeSet::from_iter(evidence.iter().map(|it| it.signal));
        let signals = Vec::from_iter(signals.into_iter().map(Signal::name)).join(" or ");
        let why = match evidence.iter().find_map(|it| it.said.as_deref()) {
            Some(said) => format!("The user said: {}", shorten(&printable(said), REASON_BYTES)),
            None => format!("Such calls were {signals} by the user"),
        };
        let rule = self.rule.to_string();
        let command =
            format!("jackstay scar propose --rule {} --why {}", quote(&rule), quote(&why));
        let (runs, times) = (runs.len(), evidence.len());
        Suggestion { rule, why, runs, times, let_pass, evidence: evidence.clone(), command }
    }
}

/// Single quotes throughout, which read better around a rule than the mix that `shlex` picks.
fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
