//! Finding conflicts among decisions, and ending them.

use std::path::Path;

use serde::Serialize;

use crate::book::Book;
use crate::decision::{Clash, Decision, PERSON, Status};
use crate::error::{Result, unusable};
use crate::judge::Judge;
use crate::ledger::Ledger;
use crate::offline::{Relation, between};

#[derive(Debug, Serialize)]
pub struct Conflict {
    /// The one that is held, or would be.
    pub challenger: Decision,
    /// None if nothing that is active stands against it any more.
    pub standing: Option<Decision>,
    pub clash: Clash,
}

#[derive(Debug, Serialize)]
pub struct Audit {
    /// How many active decisions were compared.
    pub compared: usize,
    pub conflicts: Vec<Conflict>,
    pub judge: String,
    pub fallback: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Settled {
    pub kept: Decision,
    /// Now rejected or superseded.
    pub ended: Vec<Decision>,
}

/// Of two that clash, an agent's yields to a person's, and else the later one to the earlier.
fn rank(decision: &Decision) -> (bool, &str, &str) {
    (decision.author != PERSON, &decision.date, &decision.id)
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
            let live = held
                .against
                .iter()
                .filter_map(|it| Some(conflict(Some(self.active_one(&it.with)?), it.clone())));
            let live = Vec::from_iter(live);
            found.extend(live.is_empty().then(|| conflict(None, Clash::default())));
            found.extend(live);
        }
        found
    }

    pub fn audit(&mut self, holds: bool, judge: &Judge) -> Result<Audit> {
        self.audit_of(&|_| true, holds, judge)
    }

    /// Compares the active decisions that are `is_new` with each other, and with the rest.
    pub(crate) fn audit_of(
        &mut self,
        is_new: &dyn Fn(&Decision) -> bool,
        holds: bool,
        judge: &Judge,
    ) -> Result<Audit> {
        let (new, rest): (Vec<_>, Vec<_>) =
            self.ledger.active().into_iter().partition(|it| is_new(it));
        let (compared, judgement) = (new.len() + rest.len(), judge.compare(&new, &rest));
        let conflict = |(id, clash): (String, Clash)| {
            let mut pair = [self.active_one(&id)?, self.active_one(&clash.with)?];
            pair.sort_by(|a, b| rank(a).cmp(&rank(b)));
            let [standing, challenger] = pair;
            let clash = Clash { with: standing.id.clone(), ..clash };
            let clash =
                if clash.judge == Judge::OFFLINE { clash.advising(&standing) } else { clash };
            Some(Conflict { challenger, standing: Some(standing), clash })
        };
        let mut conflicts = Vec::from_iter(judgement.clashes.into_iter().filter_map(conflict));
        conflicts.sort_by(|a, b| {
            (rank(&a.challenger), &a.clash.with).cmp(&(rank(&b.challenger), &b.clash.with))
        });
        conflicts.dedup_by(|a, b| {
            (&a.challenger.id, &a.clash.with) == (&b.challenger.id, &b.clash.with)
        });
        if holds && !conflicts.is_empty() {
            let worktree = self.site.project();
            self.change(|ledger| {
                conflicts.iter_mut().try_for_each(|it| hold(it, ledger, worktree))
            })?;
        }
        Ok(Audit { compared, conflicts, judge: judgement.judge, fallback: judgement.fallback })
    }

    /// Makes `keep` active, and ends `id` and all else that contradicts `keep`.
    pub fn resolve(&mut self, id: &str, keep: &str, judge: &Judge) -> Result<Settled> {
        let [named, kept] = [self.get(id)?.0.clone(), self.get(keep)?.0.clone()];
        let is_against = |a: &Decision, b: &Decision| a.against.iter().any(|it| it.with == b.id);
        let others = Vec::from_iter(self.ledger.active().into_iter().filter(|it| it.id != kept.id));
        let is_whole = !kept.is_active() || named.id == kept.id;
        let judged = if is_whole || !is_against(&named, &kept) {
            judge.clashes(&kept, &others)
        } else {
            Vec::new()
        };
        let is_opposed =
            |it: &Decision| is_against(&kept, it) || judged.iter().any(|clash| clash.with == it.id);
        if named.id != kept.id
            && !is_opposed(&named)
            && !is_against(&named, &kept)
            && named.status == Status::Held
        {
            let rivals = named.against.iter().map(|it| format!("`--keep {}`, or ", it.with));
            return Err(unusable(
                format!("{named} is not held against {kept}"),
                format!("write {}`--keep {}`", String::from_iter(rivals), named.id),
            ));
        }
        let is_loser = |it: &&Decision| {
            let loses = it.id == named.id
                || it.is_active() && is_whole && is_opposed(it)
                || it.status == Status::Held
                    && kept.is_active()
                    && is_whole
                    && is_against(it, &kept);
            it.id != kept.id && loses && matches!(it.status, Status::Active | Status::Held)
        };
        let losers =
            Vec::from_iter(self.ledger.decisions().filter(is_loser).map(|it| it.id.clone()));
        if losers.is_empty() && kept.is_active() {
            return Err(unusable(
                format!("{kept} is active, and there is nothing to end"),
                "`jackstay decision conflicts` lists what is held",
            ));
        }
        let worktree = self.site.project();
        self.change(|ledger| settle(&kept, &losers, ledger, worktree))
    }

    /// Retires an active decision, or rejects a held one.
    pub fn supersede(&mut self, id: &str) -> Result<Decision> {
        let worktree = self.site.project();
        self.change(|ledger| {
            let at = ledger.find(id)?;
            let old = &ledger.entries[at].decision;
            if !matches!(old.status, Status::Active | Status::Held) {
                return Err(unusable(
                    format!("{old} is {} already", old.status.name()),
                    "`jackstay decision list` lists the active ones",
                ));
            }
            let ended = end(at, None, ledger, worktree)?;
            ledger.announce(PERSON, format!("The user has withdrawn {ended}."));
            Ok(ended)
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

fn end(at: usize, winner: Option<&str>, ledger: &mut Ledger, worktree: &Path) -> Result<Decision> {
    ledger.revise(at, worktree, |it| {
        it.status = if it.status == Status::Held { Status::Rejected } else { Status::Superseded };
        let winner = winner.filter(|id| it.against.iter().all(|it| it.with != *id));
        it.against.extend(winner.map(|id| Clash { with: id.to_owned(), ..Clash::default() }));
    })?;
    Ok(ledger.entries[at].decision.clone())
}

fn settle(
    kept: &Decision,
    losers: &[String],
    ledger: &mut Ledger,
    worktree: &Path,
) -> Result<Settled> {
    let (at, mut ended) = (ledger.find(&kept.id)?, Vec::new());
    for id in losers {
        ended.push(end(ledger.find(id)?, Some(&kept.id), ledger, worktree)?);
    }
    let replaced = Vec::from_iter(
        ended.iter().filter(|it| it.status == Status::Superseded).map(|it| it.id.clone()),
    );
    if !kept.is_active() || !replaced.is_empty() {
        ledger.revise(at, worktree, |it| {
            (it.status, it.against) = (Status::Active, Vec::new());
            it.replaces.extend(replaced.iter().cloned());
        })?;
    }
    // What was held against a loser now has the winner to reckon with.
    let waited = |it: &Decision| {
        it.status == Status::Held && it.against.iter().any(|it| replaced.contains(&it.with))
    };
    for waiting in
        Vec::from_iter((0..ledger.entries.len()).filter(|at| waited(&ledger.entries[*at].decision)))
    {
        let agrees = between(&ledger.entries[waiting].decision, kept) == Relation::Agrees;
        ledger.revise(waiting, worktree, |it| {
            it.against.retain(|it| !replaced.contains(&it.with));
            let rationale =
                "both were held against one decision, and the other was kept".to_owned();
            let clash = Clash { with: kept.id.clone(), rationale, ..Clash::default() };
            it.against.extend((!agrees).then_some(clash));
            it.status = if it.against.is_empty() { Status::Active } else { Status::Held };
        })?;
    }
    let kept = ledger.entries[at].decision.clone();
    let fates = String::from_iter(ended.iter().map(|it| format!(" {it} is {}.", it.status.name())));
    ledger.announce(PERSON, format!("The user has resolved a conflict, and kept {kept}.{fates}"));
    Ok(Settled { kept, ended })
}
