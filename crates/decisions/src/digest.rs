//! The little that hooks need of the ledger, kept beside it.

use std::path::Path;

use jackstay_worktree::{Site, write_private};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::decision::{Decision, Status};
use crate::ledger::{Ledger, folder_in};
use crate::offline::packages;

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
    pub packages: Vec<String>,
    pub why: String,
}

impl Digest {
    pub fn load(site: &Site) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(folder_in(&site.state_path().ok()?).join(FILE)).ok()?)
            .ok()
    }

    pub(crate) fn save(&self, folder: &Path) -> std::io::Result<()> {
        write_private(&folder.join(FILE), serde_json::to_vec(self)?)
    }

    pub(crate) fn of(ledger: &Ledger) -> Self {
        let current = ledger.decisions().filter(|it| it.status != Status::Superseded);
        let all = Vec::from_iter(current.clone().zip(packages(current)));
        let in_use = all.iter().filter(|(it, _)| it.is_active()).flat_map(|(_, [taken, _])| taken);
        let in_use = FxHashSet::from_iter(in_use);
        let barred = |(decision, [taken, denied]): &(&Decision, [Vec<String>; 2])| {
            let named = if decision.is_active() { denied } else { taken };
            let packages = Vec::from_iter(named.iter().filter(|it| !in_use.contains(it)).cloned());
            (!packages.is_empty()).then(|| {
                let others = decision.against.iter().filter_map(|it| ledger.position(&it.with));
                let others =
                    others.map(|at| &ledger.entries[at].decision).filter(|it| it.is_active());
                let standing = String::from_iter(
                    others.take(1).map(|it| format!(" What stands: {}", it.with_reason())),
                );
                let why = match decision.status {
                    Status::Active => {
                        format!("A decision rules it out: {}", decision.with_reason())
                    }
                    status => format!("The decision {decision} is {}.{standing}", status.name()),
                };
                Barred { packages, why }
            })
        };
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
            barred: all.iter().filter_map(barred).collect(),
        }
    }
}
