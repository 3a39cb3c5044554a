//! Finding conflicts among decisions, and holding one side of each.

use std::cmp::Ordering;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::book::Book;
use crate::decision::{Clash, Decision, PERSON, Status};
use crate::error::Result;
use crate::judge::Judge;
use crate::ledger::Ledger;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Conflict {
    /// The one that is held, or would be.
    pub challenger: Decision,
    /// None if nothing that is active stands against it any more.
    pub standing: Option<Decision>,
    pub clash: Clash,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Audit {
    /// How many active decisions were compared.
    pub compared: usize,
    pub conflicts: Vec<Conflict>,
    pub judge: String,
    pub fallback: Option<String>,
}

/// Which decisions an audit may hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    None,
    /// For when an agent asks.
    OnlyAgents,
    Any,
}

/// The one that stands comes first: a person's before an agent's, a person's later word, and an agent's earlier one.
fn precedence(a: &Decision, b: &Decision) -> Ordering {
    let by_age = (&a.date, &a.id).cmp(&(&b.date, &b.id));
    match (a.author == PERSON, b.author == PERSON) {
        (true, true) => by_age.reverse(),
        (a, b) => b.cmp(&a).then(by_age),
    }
}

impl Book<'_> {
    fn active_one(&self, id: &str) -> Option<Decision> {
        self.ledger.decisions().find(|it| it.id == id && it.is_active()).cloned()
    }

    /// The held decisions, once for each that stands against them.
    pub fn conflicts(&self) -> Vec<Conflict> {
        let mut found = Vec::new();
        for held in self.all().into_iter().filter(|it| it.status == Status::Held) {
            let conflict = |standing, clash| Conflict { challenger: held.clone(), standing, clash };
            // One that was written or imported as held names no rival.
            let against = match held.against.is_empty() {
                true => Judge::offline().clashes(held, &self.ledger.active()),
                false => held.against.clone(),
            };
            let live = against
                .into_iter()
                .filter_map(|it| Some(conflict(Some(self.active_one(&it.with)?), it)));
            let live = Vec::from_iter(live);
            let unopposed = || Clash { rationale: self.why_unopposed(held), ..Clash::default() };
            found.extend(live.is_empty().then(|| conflict(None, unopposed())));
            found.extend(live);
        }
        found
    }

    pub fn audit(&mut self, holding: Holding, judge: &Judge) -> Result<Audit> {
        let (worktree, is_held) = (self.site.project(), |it: &Decision| it.status == Status::Held);
        if holding != Holding::None && self.files_behind().iter().any(|(_, it)| is_held(it)) {
            self.change(|ledger| {
                let mut held = ledger.entries.iter_mut().filter(|it| is_held(&it.decision));
                Ok(held.try_for_each(|it| it.catch_up(worktree).map(drop))?)
            })?;
        }
        self.audit_of(&|_| true, holding, judge)
    }

    /// Compares the active decisions that are `is_new` with each other, and with the rest.
    pub(crate) fn audit_of(
        &mut self,
        is_new: &dyn Fn(&Decision) -> bool,
        holding: Holding,
        judge: &Judge,
    ) -> Result<Audit> {
        let (new, rest): (Vec<_>, Vec<_>) =
            self.ledger.active().into_iter().partition(|it| is_new(it));
        let (compared, judgement) = (new.len() + rest.len(), judge.compare(&new, &rest));
        let conflict = |(id, clash): (String, Clash)| {
            let mut pair = [self.active_one(&id)?, self.active_one(&clash.with)?];
            pair.sort_by(precedence);
            let [standing, challenger] = pair;
            let mut clash = Clash { with: standing.id.clone(), ..clash };
            if clash.judge == Judge::OFFLINE || standing.author == PERSON {
                clash.advise(&standing);
            }
            Some(Conflict { challenger, standing: Some(standing), clash })
        };
        let mut conflicts = Vec::from_iter(judgement.clashes.into_iter().filter_map(conflict));
        conflicts.sort_by(|a, b| {
            precedence(&a.challenger, &b.challenger).then(a.clash.with.cmp(&b.clash.with))
        });
        conflicts.dedup_by(|a, b| {
            (&a.challenger.id, &a.clash.with) == (&b.challenger.id, &b.clash.with)
        });
        if holding != Holding::None && !conflicts.is_empty() {
            let worktree = self.site.project();
            self.change(|ledger| {
                let may_hold =
                    |it: &&mut Conflict| holding == Holding::Any || it.challenger.author != PERSON;
                conflicts.iter_mut().filter(may_hold).try_for_each(|it| hold(it, ledger, worktree))
            })?;
        }
        Ok(Audit { compared, conflicts, judge: judgement.judge, fallback: judgement.fallback })
    }

    fn why_unopposed(&self, held: &Decision) -> String {
        let rival = self.ledger.decisions().find(|it| held.is_against(it));
        rival.map_or("it was written or imported as held".to_owned(), |it| {
            format!("it was held against {it}, which is now {}", it.status.name())
        })
    }
}

fn hold(conflict: &mut Conflict, ledger: &mut Ledger, worktree: &Path) -> Result<()> {
    let [at, other] = [ledger.find(&conflict.challenger.id)?, ledger.find(&conflict.clash.with)?];
    // What it clashes with may have been held itself.
    if ledger.entries[other].decision.is_active() {
        ledger.revise(at, worktree, |it| {
            it.status = Status::Held;
            it.against.push(conflict.clash.clone());
        })?;
        conflict.challenger = ledger.entries[at].decision.clone();
        let standing = ledger.entries[other].decision.with_reason();
        ledger.announce(
            PERSON,
            format!(
                "{} is now held, so do not build on it. It contradicts {standing}",
                conflict.challenger
            ),
        );
    }
    Ok(())
}
