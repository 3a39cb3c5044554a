//! Holds each file's imports to what they were, but for what a move explains.

use std::collections::BTreeSet;

use jackstay_chart::facts::Import;
use jackstay_chart::{Def, Dialect, Difference, FileId};

use super::Proof;
use crate::loading::calls_before;
use crate::review::{Side, definition, module_of};
use crate::{Evidence, Review};

/// What an import brings in, in terms of the newer chart.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Brought {
    Inside(Option<Def>),
    /// By the hash of how it is written.
    Outside(u64),
}

impl Review<'_> {
    /// How a file imports `name`, or else everything that it imports whole.
    pub(super) fn imported(&mut self, side: Side, file: FileId, name: &str) -> BTreeSet<u64> {
        let facts = self.chart(side).facts(file);
        let named = |name: &str| {
            Vec::from_iter(facts.imports.iter().filter(|it| facts.text(it.name) == name))
        };
        let all = Some(named(name)).filter(|it| !it.is_empty()).unwrap_or_else(|| named("*"));
        let outside = |it| {
            if let Brought::Outside(source) = self.brought(side, file, it) {
                Some(source)
            } else {
                None
            }
        };
        all.into_iter().filter_map(outside).collect()
    }

    fn brought(&mut self, side: Side, file: FileId, import: &Import) -> Brought {
        match self.binder(side).imported_by(file, import) {
            Some(def) if side == Side::Old => Brought::Inside(self.newer(def)),
            Some(def) => Brought::Inside(Some(def)),
            None => Brought::Outside(import.source),
        }
    }

    /// Each with whether it is passed on, the attributes on it, and how much has run before it.
    fn import_list(
        &mut self,
        side: Side,
        file: FileId,
    ) -> Vec<((Brought, bool, String, usize), Import)> {
        let (chart, source) = (self.chart(side), self.source(side, file).unwrap_or_default());
        let is_in_order = chart.dialect(file) == Dialect::Python;
        let entry = |it: &Import| {
            let text = source.get(it.start as usize..it.end as usize).unwrap_or_default();
            let attributes =
                text.lines().map(str::trim).filter(|line| line.starts_with("#[")).collect();
            let before = if is_in_order { calls_before(chart, file, it.start) } else { 0 };
            ((self.brought(side, file, it), it.is_public(), attributes, before), *it)
        };
        chart.facts(file).imports.iter().map(entry).collect()
    }

    pub(super) fn has_same_imports(&mut self, moves: &[&Difference]) -> Proof {
        let ends = moves.iter().flat_map(|it| {
            [
                it.new.map(|def| module_of(def.file)),
                it.old.and_then(|def| self.newer(module_of(def.file))),
            ]
        });
        let moved = BTreeSet::from_iter(
            moves.iter().map(|it| it.new).chain(ends).chain((!moves.is_empty()).then_some(None)),
        );
        for (side, other) in [(Side::New, Side::Old), (Side::Old, Side::New)] {
            let chart = self.chart(side);
            for file in self.changed_files(side) {
                let theirs = self
                    .partner(side, module_of(file))
                    .map(|it| self.import_list(other, it.file))
                    .unwrap_or_default();
                let facts = chart.facts(file);
                // What came into the file, or left it, needs its imports here.
                let travellers =
                    moves.iter().filter_map(|it| if side == Side::Old { it.old } else { it.new });
                let spans = Vec::from_iter(
                    travellers.filter(|def| def.file == file).map(|def| definition(chart, def)),
                );
                let is_needed = |import: &Import| {
                    let mut named = facts.references.iter().filter(|it| it.name == import.name);
                    named.any(|it| spans.iter().any(|def| (def.start..def.end).contains(&it.at)))
                };
                for (key, import) in self.import_list(side, file) {
                    let is_of_a_move =
                        matches!(key.0, Brought::Inside(def) if moved.contains(&def));
                    let is_explained = key.2.is_empty() && (is_of_a_move || is_needed(&import));
                    if !is_explained && theirs.iter().all(|(other, _)| *other != key) {
                        let line = facts
                            .references
                            .iter()
                            .find(|it| it.at >= import.start)
                            .map_or(1, |it| it.line);
                        let text = format!("the import of `{}` changed", facts.text(import.name));
                        return Err(Evidence { path: chart.path(file).to_owned(), line, text });
                    }
                }
            }
        }
        Ok(())
    }
}
