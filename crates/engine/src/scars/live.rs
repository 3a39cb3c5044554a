//! Scars in the hooks.

use std::sync::OnceLock;
use std::time::{SystemTime, UNIX_EPOCH};

use jackstay_effects::{Focus, analyse};
use jackstay_journal::{Entries, Marks, project_key};
use jackstay_model::{AgentId, CallResult, Event};
use jackstay_rules::scars::{
    Attempt, Ending, Features, Freshness, Index, Lessons, Loaded, Memory, ScarMode, Scars, Stage,
};
use jackstay_rules::{Finding, Policy};
use jackstay_secrets::Fingerprinter;
use jackstay_worktree::Site;

use super::past;
use crate::checkpoints::has_changed_since;
use crate::echoes::is_news;

/// A scar that is new to a session learns from this many of its earlier steps.
const MOST_STEPS_RECALLED: usize = 20_000;

/// What the scars make of a call.
#[derive(Default)]
pub(crate) struct Judged {
    pub findings: Vec<Finding>,
    /// For the user.
    pub warnings: Vec<String>,
    /// What to remember if the call runs.
    lessons: Lessons,
    history: u64,
}

/// A session's marks, and those about to join them.
struct RunMemory<'a> {
    site: &'a Site,
    marks: Option<Marks>,
    pending: std::collections::HashMap<u64, u64>,
    fingerprinter: OnceLock<Option<Fingerprinter>>,
    /// The call that is judged, if checkpoints can tell what has changed around it.
    event: Option<&'a Event>,
}

impl Memory for RunMemory<'_> {
    fn get(&self, key: u64) -> Option<u64> {
        self.pending.get(&key).copied().max(self.marks.as_ref().and_then(|marks| marks.get(key)))
    }

    fn fingerprinter(&self) -> Option<&Fingerprinter> {
        let load = || project_key(self.site).ok().map(|key| Fingerprinter::new(&key));
        self.fingerprinter.get_or_init(load).as_ref()
    }

    fn has_changed_since(&self, microseconds: u64) -> bool {
        self.event.is_some_and(|event| has_changed_since(self.site, event, microseconds / 1000))
    }
}

/// Stands for a lost history: that of a run which may have done anything.
struct Anything(Fingerprinter);

impl Memory for Anything {
    fn get(&self, _key: u64) -> Option<u64> {
        Some(1)
    }

    fn fingerprinter(&self) -> Option<&Fingerprinter> {
        Some(&self.0)
    }
}

pub(crate) fn microseconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as u64
}

impl<'a> RunMemory<'a> {
    fn empty(site: &'a Site) -> Self {
        Self {
            site,
            marks: None,
            pending: Default::default(),
            fingerprinter: OnceLock::new(),
            event: None,
        }
    }

    fn open(site: &'a Site, agent: &AgentId, index: &Index) -> std::io::Result<Self> {
        let mut memory = Self::empty(site);
        let Some(history) = index.history() else { return Ok(memory) };
        memory.marks = Some(Marks::open(agent, site)?);
        if memory.marks.as_ref().is_some_and(|marks| marks.label() != history) {
            let lessons = memory.recall(agent, index);
            memory
                .marks
                .iter_mut()
                .try_for_each(|it| it.add(&lessons.marks, &lessons.features, history))?;
        }
        Ok(memory)
    }

    /// Teaches the present scars the session's recorded steps, which other scars were in force for.
    fn recall(&mut self, agent: &AgentId, index: &Index) -> Lessons {
        let (site, mut all) = (self.site, Lessons::default());
        let entries = Entries::of_run(agent, site).take(MOST_STEPS_RECALLED);
        for call in past::calls(entries, site).iter().filter(|call| call.has_run()) {
            let (attempt, mut lessons) = (call.attempt(site), Lessons::default());
            let mut features = self.features_of(&attempt);
            all.features.iter().for_each(|feature| features.add(*feature));
            for scar in index.candidates(Stage::Call, &attempt, &features).unwrap_or_default() {
                scar.rule.learn_call(&attempt, self, &mut lessons);
            }
            if let Some(ending) = call.ending() {
                for scar in index.candidates(Stage::Result, &attempt, &features).unwrap_or_default()
                {
                    scar.rule.learn_result(&attempt, &ending, self, &mut lessons);
                }
            }
            self.pending.extend(lessons.marks);
            lessons.features.retain(|feature| !all.features.contains(feature));
            all.features.extend(lessons.features);
        }
        all.marks.extend(std::mem::take(&mut self.pending));
        all
    }

    fn features_of(&self, attempt: &Attempt) -> Features {
        let mut features = Features::of(attempt);
        self.marks.iter().flat_map(Marks::flags).for_each(|feature| features.add(feature));
        features
    }
}

/// With no `event`, as for the first call of a session, of which nothing is stored.
pub(crate) fn judge(
    site: &Site,
    policy: &Policy,
    attempt: &Attempt,
    event: Option<&Event>,
) -> Judged {
    let by_index = |freshness| {
        let Some(index) = Index::open(site, freshness).filter(|_| policy.features.scars) else {
            return Some(Judged::default());
        };
        let memory = match event.map(|event| RunMemory::open(site, &event.agent, &index)) {
            Some(Ok(memory)) => {
                RunMemory { event: event.filter(|_| policy.features.checkpoints), ..memory }
            }
            Some(Err(cause)) => return Some(without_history(site, attempt, &cause)),
            None => RunMemory::empty(site),
        };
        let features = memory.features_of(attempt);
        let mut judged = Judged { warnings: index.warnings().to_vec(), ..Judged::default() };
        for scar in index.candidates(Stage::Judge, attempt, &features)? {
            let Some(breach) = scar.rule.judge(attempt, &memory) else { continue };
            if freshness == Freshness::Quick && scar.is_outdated() {
                return None;
            }
            judged.findings.push(Finding::of_scar(&scar, &breach.what));
        }
        if let Some(history) = index.history().filter(|_| event.is_some()) {
            judged.history = history;
            for scar in index.candidates(Stage::Call, attempt, &features)? {
                scar.rule.learn_call(attempt, &memory, &mut judged.lessons);
            }
        }
        Some(judged)
    };
    let mut judged =
        by_index(Freshness::Quick).or_else(|| by_index(Freshness::Afresh)).unwrap_or_default();
    judged.warnings.retain(|text| event.is_none_or(|event| is_news(site, &event.agent, text)));
    judged
}

/// A scar that might object, given a history that is lost, asks.
fn without_history(site: &Site, attempt: &Attempt, cause: &std::io::Error) -> Judged {
    let (scars, anything) = (Scars::load(site), Anything(Fingerprinter::new(b"lost")));
    let findings = scars.in_force().filter_map(|known| {
        let (mut scar, rule) = (Loaded::from(known), &known.scar.rule);
        let (at_first, at_worst) =
            (rule.judge(attempt, &RunMemory::empty(site)), rule.judge(attempt, &anything));
        match (at_first, at_worst) {
            (Some(breach), Some(_)) if rule.forbids_outright(attempt, &RunMemory::empty(site)) => {
                Some(Finding::of_scar(&scar, &breach.what))
            }
            (None, None) => None,
            _ => {
                if scar.mode == ScarMode::Block {
                    scar.mode = ScarMode::Ask;
                }
                let what =
                    "cannot be checked, since this session's earlier calls could not be stored";
                Some(Finding::of_scar(&scar, what))
            }
        }
    });
    let warnings = vec![format!("Jackstay cannot keep the history that some scars need: {cause}.")];
    Judged { findings: findings.collect(), warnings, ..Judged::default() }
}

impl Judged {
    /// For a call that may run.
    pub(crate) fn remember(&self, site: &Site, agent: &AgentId) {
        let Lessons { marks, features } = &self.lessons;
        if !marks.is_empty() {
            // A store that fails is met again, and reported, at the next call.
            let _ =
                Marks::open(agent, site).and_then(|mut it| it.add(marks, features, self.history));
        }
    }
}

pub(crate) fn learn_result(site: &Site, policy: &Policy, result: &CallResult) -> Option<()> {
    let CallResult { event, output, failed } = result;
    let index = Index::open(site, Freshness::Quick).filter(|_| policy.features.scars)?;
    let (history, mut memory) =
        (index.history()?, RunMemory::open(site, &event.agent, &index).ok()?);
    let effects = analyse(&event.call.action, &event.cwd, site, Focus::default());
    let attempt = Attempt::new(site, &event.call, &event.cwd, &effects, microseconds());
    let scars = index.candidates(Stage::Result, &attempt, &memory.features_of(&attempt))?;
    scars.first()?;
    let ending = Ending { output: &output.as_str().into(), failed: *failed, time: microseconds() };
    let mut lessons = Lessons::default();
    scars.iter().for_each(|scar| scar.rule.learn_result(&attempt, &ending, &memory, &mut lessons));
    lessons.marks.first()?;
    memory.marks.as_mut()?.add(&lessons.marks, &lessons.features, history).ok()
}
