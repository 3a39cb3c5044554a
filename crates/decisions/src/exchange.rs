//! Decisions on their way between machines. Carrying them is the caller's job.

use std::path::Path;

use jackstay_worktree::LaterVersion;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::auditing::{Audit, Conflict, Holding};
use crate::book::Book;
use crate::decision::{Clash, Decision, PERSON, Status, one_line};
use crate::entry::Entry;
use crate::error::{Result, unusable};
use crate::judge::Judge;
use crate::ledger::Ledger;

const VERSION: u32 = 1;

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Parcel {
    version: u32,
    /// In order of their ids, each with when it last changed.
    decisions: Vec<(Decision, u64)>,
}

#[derive(Debug, Serialize)]
pub struct Exchanged {
    /// Those that are new here, or newer than ours.
    pub received: Vec<Decision>,
    /// What was held on their account.
    #[serde(flatten)]
    pub audit: Audit,
}

impl Parcel {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let parcel = serde_json::from_slice(bytes).ok().filter(|it: &Self| it.version == VERSION);
        parcel.ok_or_else(|| match LaterVersion::of(bytes, VERSION) {
            Some(later) => unusable(format!("the remote's decisions: {later}"), LaterVersion::FIX),
            None => unusable("the remote's decisions are damaged", "delete that ref on the remote"),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        serde_json::to_vec_pretty(self).unwrap_or_default()
    }

    /// How many of its decisions `other` lacks, or has in another form.
    pub fn count_beyond(&self, other: &Self) -> usize {
        let known = FxHashMap::from_iter(other.decisions.iter().map(|it| (&it.0.id, &it.0)));
        self.decisions.iter().filter(|(it, _)| known.get(&it.id) != Some(&it)).count()
    }
}

impl Book<'_> {
    pub fn parcel(&self) -> Parcel {
        let mut decisions =
            Vec::from_iter(self.ledger.entries.iter().map(|it| (it.decision.clone(), it.updated)));
        decisions.sort_by(|a, b| a.0.id.cmp(&b.0.id));
        Parcel { version: VERSION, decisions }
    }

    /// Takes what is newer in it, and judges that against what is here. No file is written for it.
    pub fn receive(&mut self, parcel: &Parcel, judge: &Judge) -> Result<Exchanged> {
        let clean = |(decision, updated): &(Decision, u64)| {
            let mut decision = decision.clone().cleaned(&mut self.redactor())?;
            decision.against.iter_mut().for_each(|it| it.rationale = one_line(&it.rationale));
            Ok((decision, *updated))
        };
        let named = parcel.decisions.iter().filter(|(it, _)| !it.id.is_empty());
        let arrived: Vec<_> = named.map(clean).collect::<Result<_>>()?;
        let worktree = self.site.project();
        let (received, reopened) = self.change(|ledger| {
            let places = FxHashMap::from_iter(
                ledger.decisions().enumerate().map(|(at, it)| (it.id.clone(), at)),
            );
            let (disputes, mut received) = (disputes(ledger, &places, &arrived), Vec::new());
            for (decision, updated) in arrived {
                match places.get(&decision.id).map(|at| &mut ledger.entries[*at]) {
                    Some(own)
                        if own.decision == decision
                            || (own.decision.revision, own.updated)
                                >= (decision.revision, updated) =>
                    {
                        continue;
                    }
                    Some(own) => (own.decision, own.updated) = (decision.clone(), updated),
                    None => ledger.entries.push(Entry {
                        decision: decision.clone(),
                        updated,
                        ..Entry::default()
                    }),
                }
                let text = format!(
                    "From another machine, {}: {}",
                    decision.status.name(),
                    decision.with_reason()
                );
                ledger.announce(PERSON, text);
                received.push(decision);
            }
            ledger.apply_replacements();
            let reopened = disputes.into_iter().map(|it| reopen(it, ledger, worktree));
            Ok((received, reopened.collect::<Result<Vec<_>>>()?))
        })?;
        let standing = reopened.iter().filter_map(|it| it.standing.as_ref());
        let new = FxHashSet::from_iter(received.iter().chain(standing).map(|it| &it.id));
        let mut audit = self.audit_of(&|it| new.contains(&it.id), Holding::Any, judge)?;
        audit.conflicts.splice(..0, reopened);
        Ok(Exchanged { audit, received })
    }
}

/// Two decisions of which each machine has kept another, by their places in the ledger.
struct Dispute {
    kept_here: usize,
    kept_there: usize,
}

fn disputes(
    ledger: &Ledger,
    places: &FxHashMap<String, usize>,
    arrived: &[(Decision, u64)],
) -> Vec<Dispute> {
    let theirs = FxHashMap::from_iter(arrived.iter().map(|(it, _)| (&it.id, it)));
    let has_lost = |a: &Decision, b: &Decision| !a.is_active() && b.is_active() && a.is_against(b);
    let dispute = |kept_there: usize, rival: &String| {
        let kept_here = *places.get(rival)?;
        let [loser, winner] = [kept_there, kept_here].map(|at| &ledger.entries[at].decision);
        let [their_winner, their_loser] = [*theirs.get(&loser.id)?, *theirs.get(&winner.id)?];
        // Whoever reverses a settlement that they know of changes both decisions.
        let order = loser.revision.cmp(&their_winner.revision);
        let is_informed = order.is_ne() && order == winner.revision.cmp(&their_loser.revision);
        (has_lost(loser, winner) && has_lost(their_loser, their_winner) && !is_informed)
            .then_some(Dispute { kept_here, kept_there })
    };
    let pairs = ledger
        .decisions()
        .enumerate()
        .flat_map(|(at, it)| it.against.iter().map(move |it| (at, &it.with)));
    pairs.filter_map(|(at, rival)| dispute(at, rival)).collect()
}

/// The settlement that reached the remote first stands, and the other's winner is held against it.
fn reopen(dispute: Dispute, ledger: &mut Ledger, worktree: &Path) -> Result<Conflict> {
    let Dispute { kept_here, kept_there } = dispute;
    let [ours, theirs] = [kept_here, kept_there].map(|at| ledger.entries[at].decision.id.clone());
    let rationale = "each was kept over the other, here and on another machine".to_owned();
    let clash = Clash { with: theirs.clone(), rationale, ..Clash::default() };
    ledger.revise(kept_there, worktree, |it| {
        (it.status, it.against) = (Status::Active, Vec::new());
        it.replaces.retain(|it| *it != ours);
    })?;
    ledger.revise(kept_here, worktree, |it| {
        (it.status, it.against) = (Status::Held, vec![clash.clone()]);
        it.replaces.retain(|it| *it != theirs);
    })?;
    [kept_there, kept_here].into_iter().for_each(|at| ledger.announce_change(at));
    let [challenger, standing] =
        [kept_here, kept_there].map(|at| ledger.entries[at].decision.clone());
    Ok(Conflict { challenger, standing: Some(standing), clash })
}
