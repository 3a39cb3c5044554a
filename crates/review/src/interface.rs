//! What a change does to the definitions that others depend on.

use jackstay_chart::facts::{DefId, Flags, Kind};
use jackstay_chart::{Change, Chart, Def, Dialect, Difference, FileId};
use jackstay_model::text::counted;

use crate::review::{
    Side, definition, has_flag, is_offered, is_test_code, module_of, name_of, outwards,
};
use crate::{Evidence, Finding, FindingKind, Level, Review};

/// A change to how a definition is named or called.
pub(crate) struct Move {
    pub difference: Difference,
    /// Code that used it as it was may no longer work.
    pub is_breaking: bool,
}

fn is_public(chart: &Chart, def: Def) -> bool {
    let is_open = |it: Def| {
        matches!(definition(chart, it).kind(), Kind::Module | Kind::Impl)
            || has_flag(chart, it, Flags::PUBLIC)
    };
    def.id != DefId::MODULE && outwards(chart, def).all(is_open) && !is_test_code(chart, def)
}

/// Whether the nearest manifest above the file makes a package that others can depend on.
fn is_published(chart: &Chart, file: FileId) -> bool {
    let path = chart.path(file);
    let ends = path.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
    let mut folders = ends.map(|end| &path[..end]);
    let manifest = |folder: &str, name: &str| {
        let text = chart.manifest(chart.file_at(&format!("{folder}{name}"))?)?;
        Some(text.replace([' ', '\t'], ""))
    };
    let found = folders.find_map(|folder| match chart.dialect(file) {
        Dialect::Rust => manifest(folder, "Cargo.toml").map(|it| {
            let is_library =
                it.contains("[lib]") || chart.file_at(&format!("{folder}src/lib.rs")).is_some();
            is_library && !it.contains("publish=false") && !it.contains("publish.workspace")
        }),
        Dialect::Python => manifest(folder, "pyproject.toml")
            .map(|it| it.contains("[build-system]"))
            .or(chart.file_at(&format!("{folder}setup.py")).map(|_| true)),
        _ => manifest(folder, "package.json").map(|it| {
            !it.contains("\"private\":true")
                && ["\"main\":", "\"exports\":"].iter().any(|key| it.contains(key))
        }),
    });
    found.unwrap_or(false)
}

impl Review<'_> {
    /// Additions aside. Where a whole class went, its members are not listed besides.
    pub(crate) fn moves(&self) -> Vec<Move> {
        let old = self.old.chart;
        let is_move = |it: &&Difference| {
            let Some(def) = it.old else { return false };
            let went_along = it.new.is_none()
                && outwards(old, def)
                    .nth(1)
                    .is_some_and(|it| old.is_member(def) && self.newer(it).is_none());
            it.changes != [Change::Body]
                && !went_along
                && !matches!(definition(old, def).kind(), Kind::Module | Kind::Test)
        };
        let moved = |it: &Difference| Move {
            is_breaking: it.changes != [Change::Signature]
                || it.new.is_some_and(|def| self.may_break_users(def)),
            difference: it.clone(),
        };
        self.differences().iter().filter(is_move).map(moved).collect()
    }

    /// Each change to what is public. One fails if it can break the users of a published package.
    pub fn interface_moves(&mut self, is_promised: &dyn Fn(&Difference) -> bool) -> Vec<Finding> {
        let (old, new, mut found) = (self.old.chart, self.new.chart, Vec::new());
        for Move { difference, is_breaking } in self.moves() {
            let is_open = |def: &Def| is_public(old, *def) && !self.old.is_internal(*def);
            let Some(def) = difference.old.into_iter().find(is_open) else { continue };
            let fails = is_breaking && is_published(old, def.file) && !is_promised(&difference);
            let finding = Finding::new(FindingKind::InterfaceMove, self.describe(&difference));
            found.push(finding.or_only(fails, Level::Note));
        }
        for (&def, &before) in &self.diff.older {
            if is_public(old, before)
                && !has_flag(new, def, Flags::PUBLIC)
                && has_flag(old, before, Flags::PUBLIC)
                && !self.old.is_internal(before)
            {
                let at = Evidence::at_def(
                    new,
                    def,
                    format!("`{}` is no longer public", name_of(new, def)),
                );
                found.push(
                    Finding::new(FindingKind::InterfaceMove, at)
                        .or_only(is_published(old, before.file), Level::Note),
                );
            }
        }
        found.extend(self.exports_only_in(Side::Old));
        found
    }

    /// The re-exports that a file has on one side alone.
    fn exports_only_in(&mut self, side: Side) -> Vec<Finding> {
        let (chart, mut found) = (self.chart(side), Vec::new());
        let (other, verb) = match side {
            Side::Old => (self.new.chart, "no longer"),
            Side::New => (self.old.chart, "now"),
        };
        for file in
            self.changed_files(side).into_iter().filter(|it| !is_test_code(chart, module_of(*it)))
        {
            let Some(partner) = self.partner(side, module_of(file)) else { continue };
            let (own, theirs) = (chart.facts(file), other.facts(partner.file));
            for import in own.imports.iter().filter(|it| is_offered(chart, file, it)) {
                let name = own.text(import.name);
                let is_kept = theirs
                    .imports
                    .iter()
                    .any(|it| it.is_public() && theirs.text(it.name) == name)
                    || theirs.members(DefId::MODULE).any(|(_, it)| theirs.text(it.name) == name);
                if !is_kept && !self.binder(side).is_internal(module_of(file)) {
                    let text = format!("`{name}` is {verb} exported from here");
                    let finding = Finding::new(
                        FindingKind::InterfaceMove,
                        Evidence::at_def(chart, module_of(file), text),
                    );
                    found.push(
                        finding
                            .or_only(side == Side::Old && is_published(chart, file), Level::Note),
                    );
                }
            }
        }
        found
    }

    /// Whatever the change does to what is public, additions included.
    pub fn api_changes(&mut self) -> Vec<Finding> {
        let (old, new) = (self.old.chart, self.new.chart);
        let mut found = self.interface_moves(&|_| false);
        let is_new = |def: &Def| {
            is_public(new, *def) && self.older(*def).is_none_or(|before| !is_public(old, before))
        };
        let added = self
            .differences()
            .iter()
            .filter_map(|it| it.new)
            .chain(self.diff.older.keys().copied());
        let mut added = std::collections::BTreeSet::from_iter(added.filter(is_new));
        added.retain(|def| !self.new.is_internal(*def));
        let is_named = |def: &Def| {
            let it = definition(new, *def);
            it.kind() != Kind::Module
                && (it.kind() != Kind::Impl || it.aspect != Default::default())
        };
        found.extend(added.into_iter().filter(is_named).map(|def| {
            let text = format!("`{}` is newly public", name_of(new, def));
            Finding::new(FindingKind::InterfaceMove, Evidence::at_def(new, def, text))
        }));
        found.extend(self.exports_only_in(Side::New));
        found.into_iter().map(|it| Finding { level: Level::Finding, ..it }).collect()
    }

    /// One finding for each changed signature whose uses no compiler has seen. The uses themselves
    /// follow as possible. `is_unseen` is None where the project has no compiler for a definition.
    pub fn uncompiled(
        &mut self,
        unproven: Vec<(Def, Vec<Finding>)>,
        is_unseen: &dyn Fn(Def) -> Option<bool>,
    ) -> Vec<Finding> {
        let mut found = Vec::new();
        for (def, uses) in unproven.into_iter().filter(|(_, uses)| !uses.is_empty()) {
            let is_unseen = is_unseen(def);
            if is_unseen == Some(true) {
                let (name, count) = (self.new.qualified_name(def), counted(uses.len(), "use"));
                let text = format!(
                    "the signature of `{name}` changed, and nothing has compiled its {count} since"
                );
                let finding = Finding::new(
                    FindingKind::Uncompiled,
                    Evidence::at_def(self.new.chart, def, text),
                );
                found.push(finding.because(uses.iter().map(Finding::as_evidence)));
            }
            found.extend(uses.into_iter().filter(|_| is_unseen != Some(false)));
        }
        found
    }
}
