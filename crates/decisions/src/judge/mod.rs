//! Who says whether decisions clash: a model behind a host's CLI, or else the offline judge.

mod model;

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jackstay_hosts::{JUDGES, JudgeProgram};
use jackstay_rules::Policy;
use jackstay_worktree::Site;
use rustc_hash::FxHashSet;

use crate::decision::{Clash, Decision, Severity};
use crate::error::{Result, unusable};
use crate::offline::{Relation, Shelf};

const VARIABLE: &str = "JACKSTAY_JUDGE";

/// A model is shown this many decisions at once, of which at most this many are new.
const MOST_SHOWN: usize = 400;
const MOST_NEW: usize = 100;

/// A model that is less sure than this holds nothing.
const LEAST_CONFIDENCE: f32 = 0.5;

pub struct Judge<'s> {
    site: Option<&'s Site>,
    /// Those that have not failed yet, in order.
    programs: RefCell<Vec<(&'static JudgeProgram, PathBuf)>>,
    failures: RefCell<Vec<String>>,
    model: String,
    /// How long models may yet take, for one decision or one batch of them.
    patience: Duration,
    spent: RefCell<Duration>,
}

#[derive(Debug, Default)]
pub(crate) struct Judgement {
    pub judge: String,
    pub fallback: Option<String>,
    /// Each with the id of the new decision.
    pub clashes: Vec<(String, Clash)>,
    pub agrees: Vec<String>,
    pub unsure: Vec<String>,
}

impl Judgement {
    pub fn add(&mut self, later: Self) {
        if self.judge.is_empty() || later.fallback.is_some() {
            (self.judge, self.fallback) = (later.judge, later.fallback);
        }
        self.clashes.extend(later.clashes);
        self.agrees.extend(later.agrees);
        self.unsure.extend(later.unsure);
    }
}

impl<'s> Judge<'s> {
    pub const OFFLINE: &'static str = "heuristic";

    pub(crate) fn offline() -> Self {
        let (programs, failures, model, patience, spent) = Default::default();
        Self { site: None, programs, failures, model, patience, spent }
    }

    pub fn of(site: &'s Site, policy: &Policy) -> Result<Self> {
        let given = site.env().get(VARIABLE).map(str::trim).filter(|it| !it.is_empty());
        let backend = given.or(policy.judge.backend.as_deref()).unwrap_or("auto").to_lowercase();
        let wanted =
            Vec::from_iter(JUDGES.iter().filter(|it| backend == "auto" || backend == it.name));
        if wanted.is_empty() && backend != Self::OFFLINE {
            return Err(unusable(
                format!("the judge `{backend}` is not known"),
                format!("set {VARIABLE} to auto, claude, codex, gemini or heuristic"),
            ));
        }
        let folders =
            Vec::from_iter(std::env::split_paths(site.env().get("PATH").unwrap_or_default()));
        // A relative folder could be the repository's.
        let find = |name| {
            folders
                .iter()
                .filter(|it| it.is_absolute())
                .map(|it| it.join(name))
                .find(|it| it.is_file())
        };
        let programs = Vec::from_iter(wanted.iter().filter_map(|it| Some((*it, find(it.name)?))));
        let missing = match wanted.as_slice() {
            [one] if programs.is_empty() => Some(format!("`{}` is not installed", one.name)),
            [_, ..] if programs.is_empty() => Some("no agent's CLI is installed".to_owned()),
            _ => None,
        };
        Ok(Self {
            site: Some(site),
            programs: programs.into(),
            failures: Vec::from_iter(missing).into(),
            model: policy.judge.model.clone().unwrap_or_default(),
            patience: Duration::from_secs(policy.judge.seconds()),
            spent: RefCell::default(),
        })
    }

    /// The one that would be asked first.
    pub fn name(&self) -> &'static str {
        self.programs.borrow().first().map_or(Self::OFFLINE, |it| it.0.name)
    }

    pub(crate) fn may_ask_a_model(&self) -> bool {
        !self.programs.borrow().is_empty()
    }

    pub(crate) fn clashes(&self, new: &Decision, standing: &[&Decision]) -> Vec<Clash> {
        self.compare(&[new], standing).clashes.into_iter().map(|it| it.1).collect()
    }

    /// Each of `new` against the others of them, and against `standing`.
    pub(crate) fn compare(&self, new: &[&Decision], standing: &[&Decision]) -> Judgement {
        let all = [standing, new].concat();
        let mut judgement = Judgement::default();
        if all.len() < 2 || new.is_empty() {
            return Judgement { judge: self.name().to_owned(), ..judgement };
        }
        let shelf = Shelf::of(if new.len() == 1 { standing.to_vec() } else { all.clone() });
        for batch in new.chunks(if all.len() <= MOST_SHOWN { MOST_SHOWN } else { MOST_NEW }) {
            if new.len() > 1 {
                self.spent.take();
            }
            let near = Vec::from_iter(batch.iter().map(|it| shelf.near(&it.topic, &it.choice)));
            let asked = self
                .may_ask_a_model()
                .then(|| self.ask(batch, &shown_with(batch, &near, &all)))
                .flatten();
            judgement.add(asked.unwrap_or_else(|| self.by_words(batch, near)));
        }
        judgement
    }

    fn ask(&self, new: &[&Decision], standing: &[&Decision]) -> Option<Judgement> {
        loop {
            let (program, path) = self.programs.borrow().first()?.clone();
            let (started, time) =
                (Instant::now(), self.patience.saturating_sub(*self.spent.borrow()));
            let question = model::Question {
                site: self.site?,
                program,
                path: &path,
                model: &self.model,
                time,
            };
            let answer = question.ask(new, standing);
            *self.spent.borrow_mut() += started.elapsed();
            match answer {
                Ok(found) => {
                    let (clashes, doubts): (Vec<_>, Vec<_>) =
                        found.into_iter().partition(|it| it.1.confidence >= LEAST_CONFIDENCE);
                    let unsure = doubts.into_iter().map(|it| it.1.with).collect();
                    return Some(Judgement {
                        judge: program.name.to_owned(),
                        clashes,
                        unsure,
                        ..Judgement::default()
                    });
                }
                Err(why) => self.failures.borrow_mut().push(format!("`{}` {why}", program.name)),
            }
            let mut programs = self.programs.borrow_mut();
            let failed = if *self.spent.borrow() >= self.patience { programs.len() } else { 1 };
            programs.drain(..failed);
        }
    }

    fn by_words(&self, new: &[&Decision], near: Vec<Vec<(&Decision, Relation)>>) -> Judgement {
        let fallback = Some(self.failures.borrow().join(", and ")).filter(|it| !it.is_empty());
        let mut judgement =
            Judgement { judge: Self::OFFLINE.to_owned(), fallback, ..Judgement::default() };
        for (own, near) in new.iter().zip(near) {
            for (other, relation) in near.into_iter().filter(|(it, _)| it.id != own.id) {
                match relation {
                    Relation::Conflicts { confidence, rationale } => {
                        let severity =
                            if confidence >= 0.9 { Severity::High } else { Severity::Medium };
                        let (with, judge) = (other.id.clone(), Self::OFFLINE.to_owned());
                        let mut clash = Clash {
                            with,
                            severity,
                            confidence,
                            judge,
                            rationale,
                            ..Clash::default()
                        };
                        clash.advise(other);
                        judgement.clashes.push((own.id.clone(), clash));
                    }
                    Relation::Agrees if new.len() == 1 => judgement.agrees.push(other.id.clone()),
                    Relation::Unsure if new.len() == 1 => judgement.unsure.push(other.id.clone()),
                    _ => {}
                }
            }
        }
        judgement
    }
}

/// All the others, or if they are too many the nearest and then the newest.
fn shown_with<'d>(
    new: &[&Decision],
    near: &[Vec<(&'d Decision, Relation)>],
    all: &[&'d Decision],
) -> Vec<&'d Decision> {
    let mut seen = FxHashSet::from_iter(new.iter().map(|it| it.id.clone()));
    let nearest =
        (0..MOST_SHOWN).flat_map(|rank| near.iter().filter_map(move |it| Some(it.get(rank)?.0)));
    let others = nearest.chain(all.iter().rev().copied()).filter(|it| seen.insert(it.id.clone()));
    let mut shown = Vec::from_iter(others.take(MOST_SHOWN.saturating_sub(new.len())));
    shown.sort_by_key(|it| (&it.date, &it.id));
    shown
}
