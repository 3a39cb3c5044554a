//! New code that the project already has.

use jackstay_chart::facts::{Flags, Kind};
use jackstay_chart::{Def, FileId};

use crate::review::{definition, is_test_code, name_of, own_references};
use crate::{Evidence, Finding, FindingKind, Review};

/// Shorter functions are alike by chance, and not worth sharing.
const FEWEST_LINES: u32 = 4;
const FEWEST_BYTES: u32 = 80;

impl Review<'_> {
    /// Functions that now have the code of another, whatever their names and their variables'.
    pub fn clones(&mut self) -> Vec<Finding> {
        let (old, chart, mut found) = (self.old.chart, self.new.chart, Vec::new());
        for def in Vec::from_iter(self.differences().iter().filter_map(|it| it.new)) {
            let it = definition(chart, def);
            let is_weighty = matches!(it.kind(), Kind::Function | Kind::Method)
                && it.end_line - it.line + 1 >= FEWEST_LINES
                && it.end.saturating_sub(it.body_at) >= FEWEST_BYTES;
            let had_shape = |def: Def| {
                self.older(def).is_some_and(|was| definition(old, was).shape_hash == it.shape_hash)
            };
            if !is_weighty || had_shape(def) || is_test_code(chart, def) {
                continue;
            }
            // Its twin has to have the same names, which the filters can tell without opening a file.
            let names = own_references(chart, def).map(|it| chart.facts(def.file).text(it.name));
            let names = Vec::from_iter(names.filter(|name| *name != name_of(chart, def)).take(6));
            let may_hold = |file: &FileId| names.iter().all(|name| chart.may_name(*file, name));
            let twins = chart.files().filter(may_hold).flat_map(|file| {
                let alike = chart.facts(file).ids().filter(|(_, other)| {
                    other.shape_hash == it.shape_hash && !other.flags.contains(Flags::LOCAL)
                });
                alike.map(move |(id, _)| Def { file, id })
            });
            let mut twins = twins.filter(|twin| *twin != def && !is_test_code(chart, *twin));
            let Some(twin) = twins.find(|twin| had_shape(*twin)) else { continue };
            // Each implementer of a trait may need its own.
            if self.new.overridden(def).is_empty() && !it.flags.contains(Flags::ENTRY) {
                let original = Evidence::at_def(chart, twin, "the same code is here");
                let (name, place) =
                    (self.new.qualified_name(twin), format!("{}:{}", original.path, original.line));
                let text = format!("`{}` is a copy of `{name}` ({place})", name_of(chart, def));
                found.push(
                    Finding::new(FindingKind::Clone, Evidence::at_def(chart, def, text))
                        .because([original]),
                );
            }
        }
        found
    }
}
