//! Whether a change is only renames, moves, formatting and comments.
//!
//! The renames are made again in the old text, which then has to hash as the new text does. Every
//! reference has to lead where it led, so that no name captures another. In doubt there is no certificate.

mod code;
mod comments;
mod imports;
mod names;

use jackstay_chart::facts::{DefId, Flags, Kind};
use jackstay_chart::{Change, Def, Dialect, Difference};
use schemars::JsonSchema;
use serde::Serialize;

use crate::review::{Side, definition, module_of};
use crate::{Evidence, Review};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Certificate {
    pub renames: usize,
    pub moves: usize,
    /// How many source files differ.
    pub files: usize,
}

/// What the charts do not know.
pub trait Surroundings {
    /// A file that differs, is in neither chart, and is not documentation that no code names.
    fn other_change(&self) -> Option<String>;

    /// Calls `look` with the path and the text of each file, as they are after the change, until it
    /// gives something.
    fn search(&self, look: &mut dyn FnMut(&str, &str) -> Option<Evidence>) -> Option<Evidence>;
}

/// The first thing that stands in the way.
type Proof<T = ()> = Result<T, Evidence>;

impl Review<'_> {
    pub fn certify(&mut self, surroundings: &dyn Surroundings) -> Result<Certificate, Evidence> {
        self.has_only_code()?;
        let differences = self.differences().to_vec();
        differences.iter().try_for_each(|it| self.may_be_refactoring(it))?;
        let with =
            |change| Vec::from_iter(differences.iter().filter(|it| it.changes.contains(&change)));
        let (renames, moves) = (with(Change::Renamed), with(Change::Moved));
        self.has_same_code_throughout()?;
        self.has_same_imports(&moves)?;
        self.keeps_its_order()?;
        self.has_same_active_comments()?;
        for it in renames.iter().chain(&moves) {
            self.may_be_renamed_or_moved(it)?;
        }
        self.binds_alike_elsewhere(&[renames.as_slice(), &moves].concat())?;
        if let Some(path) = surroundings.other_change() {
            return Err(Evidence {
                path,
                line: 1,
                text: "this file changed, and is not code that can be compared".into(),
            });
        }
        self.is_named_by_no_text(&[renames.as_slice(), &moves].concat(), surroundings)?;
        let files = [Side::Old, Side::New].map(|side| self.changed_files(side).len());
        Ok(Certificate {
            renames: renames.len(),
            moves: moves.len(),
            files: files[0].max(files[1]),
        })
    }

    fn refuse<T>(&self, side: Side, def: Def, text: &str) -> Proof<T> {
        Err(Evidence::at_def(self.chart(side), def, text))
    }

    fn has_only_code(&self) -> Proof {
        for side in [Side::New, Side::Old] {
            for file in self.changed_files(side) {
                let chart = self.chart(side);
                if chart.problem(file).is_some() {
                    return self.refuse(
                        side,
                        module_of(file),
                        "this file changed, and cannot be parsed",
                    );
                } else if chart.dialect(file) == Dialect::Manifest {
                    return self.refuse(side, module_of(file), "this manifest changed");
                }
            }
        }
        Ok(())
    }

    /// Rules out what is plainly more, before anything is parsed again.
    fn may_be_refactoring(&mut self, it: &Difference) -> Proof {
        let is_fine = match (it.old, it.new) {
            (Some(was), Some(now)) => {
                let [was, now] = [definition(self.old.chart, was), definition(self.new.chart, now)];
                let may_differ = if it.changes.contains(&Change::Moved) {
                    Flags::PUBLIC | Flags::PRIVATE
                } else {
                    Flags::empty()
                };
                was.kind() == now.kind() && was.flags - may_differ == now.flags - may_differ
            }
            // A file may come or go around what is moved.
            (Some(def), None) | (None, Some(def)) => def.id == DefId::MODULE,
            (None, None) => true,
        };
        let is_member_moved = it.changes.contains(&Change::Moved)
            && it.old.is_some_and(|def| {
                self.old.chart.is_member(def)
                    && definition(self.old.chart, def).kind() != Kind::Module
            });
        if is_fine && !is_member_moved { Ok(()) } else { Err(self.describe(it)) }
    }

    /// Each definition in the files that differ, with its older self.
    fn pairs(&self) -> Vec<(Def, Def)> {
        let mut pairs = Vec::from_iter(self.diff.older.iter().map(|(now, was)| (*was, *now)));
        pairs.sort_unstable();
        pairs
    }
}
