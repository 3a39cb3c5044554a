//! Reading the decisions, and recording one.

use std::cell::{RefCell, RefMut};
use std::path::{Path, PathBuf};

use jackstay_secrets::Redactor;
use jackstay_worktree::Site;
use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Serialize;

use crate::decision::{Clash, Decision, Draft, LONGEST_TOPIC, PERSON, Status};
use crate::error::{Result, unusable};
use crate::intake::{FileProblem, Intake};
use crate::judge::{Judge, Judgement};
use crate::ledger::{Ledger, lock};
use crate::offline::Shelf;

/// A reply names at most this many decisions that are only related.
const MOST_RELATED: usize = 5;
const MOST_ON_A_TOPIC: usize = 10;

/// The decisions as one worktree sees them.
pub struct Book<'s> {
    pub(crate) site: &'s Site,
    pub(crate) ledger: Ledger,
    redactor: RefCell<Redactor>,
    /// The files that could not be read. What each last said still counts.
    pub problems: Vec<FileProblem>,
}

/// How a choice stands to the active decisions.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Comparison {
    /// Each with the decision that it contradicts.
    pub conflicts: Vec<(Clash, Decision)>,
    pub agrees: Vec<Decision>,
    /// They may bear on it. For a topic alone, these are the answer.
    pub related: Vec<Decision>,
    pub judge: String,
    /// Why no model answered, if one was to.
    pub fallback: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Recorded {
    pub decision: Decision,
    /// The same was recorded before, so nothing was written.
    pub was_known: bool,
    pub file: PathBuf,
    #[serde(flatten)]
    pub comparison: Comparison,
}

impl<'s> Book<'s> {
    /// Takes in what has changed in the worktree's files. Where the state is read-only, that lasts for this book.
    pub fn open(site: &'s Site, redactor: Redactor) -> Result<Self> {
        let (mut intake, redactor) = (Intake::look(site)?, RefCell::new(redactor));
        let lock = intake.is_due().then(|| lock(site).ok()).flatten();
        let mut book = Self { site, ledger: Ledger::load(site)?, redactor, problems: Vec::new() };
        if intake.is_due() {
            let is_changed = intake.take(&mut book.ledger, site, book.redactor.get_mut())?;
            if lock.is_some() && (!is_changed || book.ledger.save(site).is_ok()) {
                let _ = intake.save();
            }
        }
        Ok(Self { problems: intake.problems(), ..book })
    }

    pub fn site(&self) -> &'s Site {
        self.site
    }

    pub(crate) fn redactor(&self) -> RefMut<'_, Redactor> {
        self.redactor.borrow_mut()
    }

    /// Changes the newest ledger, with nobody else at it.
    pub(crate) fn change<T>(&mut self, work: impl FnOnce(&mut Ledger) -> Result<T>) -> Result<T> {
        let _lock = lock(self.site)?;
        self.ledger = Ledger::load(self.site)?;
        let outcome = work(&mut self.ledger);
        // Files may have been written before a failure.
        self.ledger.save(self.site)?;
        outcome
    }

    /// Rewrites the announcements that agents are given, and counts those that this changes.
    pub fn reword_news(
        &mut self,
        reword: impl Fn(&str) -> String,
        is_dry_run: bool,
    ) -> Result<u64> {
        let count = self.ledger.news.iter().filter(|it| reword(&it.text) != it.text).count();
        if count > 0 && !is_dry_run {
            self.change(|ledger| {
                ledger.news.iter_mut().for_each(|it| it.text = reword(&it.text));
                Ok(())
            })?;
        }
        Ok(count as u64)
    }

    /// Oldest first.
    pub fn all(&self) -> Vec<&Decision> {
        let mut all = Vec::from_iter(self.ledger.decisions());
        all.sort_by_key(|it| &it.date);
        all
    }

    /// With its file, if it has one here or in another worktree.
    pub fn get(&self, id: &str) -> Result<(&Decision, Option<PathBuf>)> {
        let entry = &self.ledger.entries[self.ledger.find(id)?];
        Ok((&entry.decision, entry.files(self.site.project()).into_iter().next()))
    }

    /// The worktree's files that give a status which their decision no longer has.
    pub fn files_behind(&self) -> Vec<(PathBuf, &Decision)> {
        let files = self.ledger.entries.iter().flat_map(|entry| {
            let behind = entry.files_behind(self.site.project());
            behind.into_iter().map(|(path, _)| (path, &entry.decision))
        });
        files.collect()
    }

    /// A home or temp folder is no project, unless it is a repository.
    pub(crate) fn worktree_to_write(&self) -> Result<&'s Path> {
        let (site, project) = (self.site, self.site.project());
        let mut shared = site.temp_dirs().iter().map(PathBuf::as_path).chain([site.home()]);
        if site.repo().is_none() && shared.any(|it| it.starts_with(project)) {
            return Err(unusable(
                format!("`{}` is not a project", project.display()),
                "go to the project that the decision is about",
            ));
        }
        Ok(project)
    }

    /// It records nothing. A choice with no topic is its own.
    pub fn check(&self, topic: &str, choice: Option<&str>, judge: &Judge) -> Result<Comparison> {
        let stand_in = choice.filter(|_| topic.trim().is_empty());
        let draft = Draft {
            topic: stand_in.map_or(topic.to_owned(), |it| it.chars().take(LONGEST_TOPIC).collect()),
            choice: choice.unwrap_or("-").to_owned(),
            ..Draft::default()
        };
        let (new, active) =
            (Decision::new(draft, PERSON, &mut self.redactor())?, self.ledger.active());
        if choice.is_some() {
            return Ok(self.comparison(judge.compare(&[&new], &active)));
        }
        let near = Shelf::of(active).near(&new.topic, "").into_iter().take(MOST_ON_A_TOPIC);
        Ok(Comparison {
            related: near.map(|(it, _)| it.clone()).collect(),
            ..Comparison::default()
        })
    }

    fn comparison(
        &self,
        Judgement { judge, fallback, clashes, agrees, unsure }: Judgement,
    ) -> Comparison {
        let active = |id: &String| {
            self.ledger.decisions().find(|it| it.id == *id && it.is_active()).cloned()
        };
        let some = |ids: Vec<String>| ids.iter().filter_map(active).take(MOST_RELATED).collect();
        let conflicts =
            clashes.into_iter().filter_map(|(_, clash)| active(&clash.with).map(|it| (clash, it)));
        Comparison {
            conflicts: conflicts.collect(),
            agrees: some(agrees),
            related: some(unsure),
            judge,
            fallback,
        }
    }

    /// An agent's is held if it contradicts an active one. A person's never is.
    pub fn record(
        &mut self,
        draft: Draft,
        author: &str,
        checkpoint: Option<String>,
        judge: &Judge,
    ) -> Result<Recorded> {
        let worktree = self.worktree_to_write()?;
        let mut new =
            Decision { checkpoint, ..Decision::new(draft, author, &mut self.redactor())? };
        let (mut judgement, mut compared) = (Judgement::default(), FxHashSet::default());
        // A model takes seconds, so it is asked with no lock, and again about whatever came meanwhile.
        let _lock = loop {
            let lock = lock(self.site)?;
            self.ledger = Ledger::load(self.site)?;
            let mut due = self.ledger.active();
            due.retain(|it| compared.insert((it.id.clone(), it.choice.clone())));
            let lock = (due.is_empty() || !judge.may_ask_a_model()).then_some(lock);
            judgement.add(judge.compare(&[&new], &due));
            if let Some(lock) = lock {
                break lock;
            }
        };
        let mut comparison = self.comparison(judgement);
        if author == PERSON {
            comparison.conflicts.iter_mut().for_each(|(clash, _)| clash.advise(&new));
        } else if !comparison.conflicts.is_empty() {
            new.status = Status::Held;
            new.against = comparison.conflicts.iter().map(|(clash, _)| clash.clone()).collect();
        }
        let adds_nothing = |it: &Decision| {
            new.governs.iter().all(|place| it.governs.contains(place))
                && (new.rule.is_none() || new.rule == it.rule)
        };
        let known = self.ledger.decisions().position(|it| {
            it.status == new.status && it.says_the_same_as(&new) && adds_nothing(it)
        });
        let at = known.unwrap_or(self.ledger.entries.len());
        if known.is_none() {
            self.ledger.add(new, worktree)?;
            self.ledger.announce_record(at, author, false);
            self.ledger.save(self.site)?;
        }
        let entry = &self.ledger.entries[at];
        Ok(Recorded {
            decision: entry.decision.clone(),
            was_known: known.is_some(),
            file: entry.files(worktree).into_iter().next().unwrap_or_default(),
            comparison,
        })
    }
}
