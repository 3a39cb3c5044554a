//! Decisions on their way between machines. Carrying them is the caller's job.

use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::book::Book;
use crate::decision::{Decision, PERSON, one_line};
use crate::error::{Result, unusable};
use crate::judge::Judge;
use crate::ledger::Entry;
use crate::settling::Audit;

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
        parcel.ok_or_else(|| {
            unusable(
                "the remote's decisions are damaged, or from a later Jackstay",
                "upgrade, or delete that ref on the remote",
            )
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
        let arrived: Vec<_> = parcel.decisions.iter().map(clean).collect::<Result<_>>()?;
        let received = self.change(|ledger| {
            let places = FxHashMap::from_iter(
                ledger.decisions().enumerate().map(|(at, it)| (it.id.clone(), at)),
            );
            let mut received = Vec::new();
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
            Ok(received)
        })?;
        let new = FxHashSet::from_iter(received.iter().map(|it| &it.id));
        Ok(Exchanged { audit: self.audit_of(&|it| new.contains(&it.id), true, judge)?, received })
    }
}
