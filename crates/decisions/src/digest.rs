//! The little that hooks need of the ledger, kept beside it.

use std::path::Path;

use jackstay_worktree::{Site, write_private};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::decision::{Decision, Status};
use crate::ledger::{Ledger, folder_in};
use crate::offline::Packages;

const FILE: &str = "digest.v1.json";

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Digest {
    /// How many decisions there are, of any status.
    pub count: usize,
    pub news: Vec<News>,
    pub governing: Vec<Governing>,
    pub barred: Vec<Barred>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct News {
    pub number: u64,
    /// In milliseconds since the Unix epoch.
    pub time: u64,
    pub by: String,
    /// The one agent that it is for, if it is not for all.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
    pub text: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Governing {
    pub id: String,
    pub governs: Vec<String>,
    pub text: String,
}

/// Packages that a decision speaks against installing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Barred {
    #[serde(flatten)]
    pub packages: Packages,
    pub why: String,
}

impl Digest {
    /// A damaged one is made from the ledger.
    pub fn load(site: &Site) -> Option<Self> {
        let bytes = std::fs::read(folder_in(&site.state_path().ok()?).join(FILE)).ok()?;
        serde_json::from_slice(&bytes).ok().or_else(|| Some(Self::of(&Ledger::load(site).ok()?)))
    }

    pub(crate) fn save(&self, folder: &Path) -> std::io::Result<()> {
        write_private(&folder.join(FILE), serde_json::to_vec(self)?)
    }

    pub(crate) fn of(ledger: &Ledger) -> Self {
        let governing = ledger.decisions().filter(|it| it.is_active() && !it.governs.is_empty());
        let governing = governing.map(|it| Governing {
            id: it.id.clone(),
            governs: it.governs.clone(),
            text: it.with_reason(),
        });
        Self {
            count: ledger.entries.len(),
            news: ledger.news.clone(),
            governing: governing.collect(),
            barred: barred(ledger),
        }
    }
}

fn barred(ledger: &Ledger) -> Vec<Barred> {
    let active = ledger.active();
    let (taken, denied): (Vec<_>, Vec<_>) = Packages::taken_and_denied(&active).into_iter().unzip();
    let in_use = FxHashSet::from_iter(taken.iter().flat_map(Packages::words));
    let by_id = FxHashMap::from_iter(ledger.decisions().map(|it| (&it.id, it)));
    let lost = ledger.decisions().filter(|it| matches!(it.status, Status::Held | Status::Rejected));
    let lost = lost.filter_map(|decision| {
        let rivals = decision.against.iter().filter_map(|it| by_id.get(&it.with).copied());
        let rivals = Vec::from_iter(rivals);
        let standing = rivals.iter().copied().find(|it| it.is_active());
        // A hold has no force once all that it was against has ended.
        let is_moot = decision.is_live() && !rivals.is_empty() && standing.is_none();
        (!is_moot).then(|| (decision, standing, Packages::in_dispute(decision, &rivals)))
    });
    let ruling = active.iter().zip(denied).map(|(it, packages)| (*it, None, packages));
    let bar = |(decision, standing, mut packages): (&Decision, Option<&Decision>, Packages)| {
        packages.leave_out(&in_use);
        packages.words().next()?;
        let standing = standing.map(|it| format!(" What stands: {}", it.with_reason()));
        let why = match decision.status {
            Status::Active => format!("A decision rules it out: {}", decision.with_reason()),
            status => format!(
                "The decision {decision} is {}.{}",
                status.name(),
                standing.unwrap_or_default()
            ),
        };
        Some(Barred { packages, why })
    };
    ruling.chain(lost).filter_map(bar).collect()
}
