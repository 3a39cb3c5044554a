//! Finding a breakage again, to tell whether it has been mended.

use jackstay_chart::facts::Role;
use jackstay_chart::{Binder, Binding, Chart, Def, Dialect, FileId, Problem, Site};
use serde::{Deserialize, Serialize};

use super::{faults_named, overrides};
use crate::review::{definition, module_of, parent_of};
use crate::{FindingKind, Review};

/// What it takes to find a breakage again in a later chart, with no earlier one at hand.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Handle {
    pub kind: FindingKind,
    pub path: String,
    pub(super) name: String,
    pub(super) proof: Proof,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Proof {
    /// The fault shows in any chart that has it. The file had this many like it before.
    Plain { excused: usize },
    /// It showed only against the older chart, and stands while neither end is edited.
    Standing { user_hash: u64, signature_hash: u64 },
}

impl Handle {
    /// The lines at which it still stands, each with its fault if that can be put in words again.
    pub fn find(&self, binder: &mut Binder) -> Vec<(u32, Option<String>)> {
        let Some(file) = binder.chart.file_at(&self.path) else { return Vec::new() };
        match (self.proof, binder.chart.problem(file)) {
            (_, Some(Problem::Syntax { line, .. })) if self.kind == FindingKind::SyntaxError => {
                vec![(*line as u32, None)]
            }
            _ if self.kind == FindingKind::SyntaxError => Vec::new(),
            (Proof::Plain { excused }, _) => {
                let found = faults_named(binder, file, &self.name, self.kind);
                let is_open = found.len() > excused;
                found
                    .into_iter()
                    .filter(|_| is_open)
                    .map(|(line, what)| (line, Some(what)))
                    .collect()
            }
            (Proof::Standing { .. }, _) => self.standing(binder, file),
        }
    }

    fn standing(&self, binder: &mut Binder, file: FileId) -> Vec<(u32, Option<String>)> {
        let (chart, facts) = (binder.chart, binder.chart.facts(file));
        if self.kind == FindingKind::BrokenOverride {
            return overrides::stranded(binder, file, &self.name);
        }
        let named = facts.references.iter().filter(|it| facts.text(it.name) == self.name);
        let named =
            named.filter(|it| self.kind == FindingKind::BrokenUse || it.role() != Role::Import);
        let stands = |reference: &&_| {
            let site = Site { file, reference };
            let target = match binder.bind(file, reference) {
                Binding::Bound(edge) => Some(edge.constructor.unwrap_or(edge.target)),
                _ => None,
            };
            Proof::of(chart, site, target) == self.proof
        };
        named.filter(stands).map(|it| (it.line, None)).collect()
    }

    /// Follows its file, if the change moved that.
    pub fn follow(&mut self, review: &Review) {
        let moved = review.old.chart.file_at(&self.path).map(module_of);
        if let Some(now) = moved.and_then(|module| review.newer(module)) {
            self.path = review.new.chart.path(now.file).to_owned();
        }
    }

    /// Whether both stand for the same faults.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.kind, &self.path, &self.name) == (other.kind, &other.path, &other.name)
    }
}

impl Proof {
    pub fn of(chart: &Chart, site: Site, target: Option<Def>) -> Self {
        Self::Standing {
            user_hash: definition(chart, site.user(chart)).body_hash,
            signature_hash: target.map_or(0, |def| match site.reference.role() {
                // A literal's key answers to all of its type.
                Role::Write => definition(chart, parent_of(chart, def)).shape_hash,
                // A declaration is not the code that it describes, though their hashes may be alike.
                _ => {
                    let is_declared = chart.dialect(def.file) == Dialect::Declarations;
                    definition(chart, def).signature_hash ^ u64::from(is_declared)
                }
            }),
        }
    }
}
