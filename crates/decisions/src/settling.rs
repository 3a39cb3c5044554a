//! What only a person does: settling a conflict, and retiring a decision.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::book::Book;
use crate::decision::{Clash, Decision, PERSON, Status};
use crate::error::{Result, unusable};
use crate::judge::Judge;
use crate::ledger::Ledger;
use crate::offline::{Relation, between};

#[derive(Debug, Serialize, JsonSchema)]
pub struct Settled {
    pub kept: Decision,
    /// Now rejected or superseded.
    pub ended: Vec<Decision>,
}

impl Book<'_> {
    /// Makes `keep` active, and ends `id` and all else that contradicts `keep`. If that is done, it mends their files.
    pub fn resolve(&mut self, id: &str, keep: &str, judge: &Judge) -> Result<Settled> {
        let [named, kept] = [self.get(id)?.0.clone(), self.get(keep)?.0.clone()];
        let (is_against, worktree) = (Decision::is_against, self.site.project());
        let is_settled = kept.is_active() && (named.id == kept.id || !named.is_live());
        let is_part = |it: &Decision| {
            [&named.id, &kept.id].contains(&&it.id) || !it.is_live() && it.is_against(&kept)
        };
        let behind = self.files_behind().into_iter().filter(|(_, it)| is_settled && is_part(it));
        let mut behind = Vec::from_iter(behind.map(|(_, it)| it.clone()));
        if !behind.is_empty() {
            self.change(|ledger| {
                behind.iter().try_for_each(|it| {
                    let at = ledger.find(&it.id)?;
                    Ok(ledger.entries[at].catch_up(worktree).map(drop)?)
                })
            })?;
            behind.retain(|it| it.id != kept.id);
            return Ok(Settled { kept, ended: behind });
        }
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
            && !named.against.is_empty()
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
            it.id != kept.id && loses && it.is_live()
        };
        let losers =
            Vec::from_iter(self.ledger.decisions().filter(is_loser).map(|it| it.id.clone()));
        if losers.is_empty() && kept.is_active() {
            return Err(unusable(
                format!("{kept} is active, and there is nothing to end"),
                "`jackstay decision conflicts` lists what is held",
            ));
        }
        self.change(|ledger| settle(&kept, &losers, ledger, worktree))
    }

    /// Retires an active decision, or rejects a held one. If that is done, it mends its file.
    pub fn supersede(&mut self, id: &str) -> Result<Decision> {
        let worktree = self.site.project();
        self.change(|ledger| {
            let at = ledger.find(id)?;
            let entry = &mut ledger.entries[at];
            if !entry.decision.is_live() && entry.catch_up(worktree)? {
                return Ok(entry.decision.clone());
            }
            let old = &entry.decision;
            if !old.is_live() {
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
    ledger.entries[at].catch_up(worktree)?;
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
