//! Whether anything but a bound reference could depend on a definition's name or place.

use std::collections::BTreeSet;

use jackstay_chart::facts::{DefId, Flags, Kind, Role};
use jackstay_chart::{Binding, Change, Chart, Def, Dialect, Difference, Site};

use super::{Proof, Surroundings};
use crate::loading::calls_before;
use crate::review::{
    Side, ancestors_of, definition, has_flag, import_around, name_of, outwards, own_references,
    parent_of,
};
use crate::text::{around, has_word};
use crate::{Evidence, Review};

/// Code that has one of these depends on which file it is in.
const OF_THE_FILE: &str = "__name__ __file__ __package__ globals __dirname __filename import.meta require \
    module_path! file! include! include_str! include_bytes!";

/// Derives that show no field's name, but to a person who is debugging.
const BLIND_DERIVES: &str = "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd";

/// Whether a format or a framework could read the names of the type's fields, or its own.
fn is_reflected(chart: &Chart, def: Def) -> bool {
    let decorators = own_references(chart, def).filter(|it| it.role() == Role::Decorator);
    let mut names = decorators.map(|it| chart.facts(def.file).text(it.name));
    names.any(|name| name != "dataclass" && !has_word(BLIND_DERIVES, name))
}

impl Review<'_> {
    pub(super) fn may_be_renamed_or_moved(&mut self, it: &Difference) -> Proof {
        let Some((was, now)) = it.old.zip(it.new) else { return Ok(()) };
        let (old, new) = (self.old.chart, self.new.chart);
        let (kind, is_rust) = (definition(old, was).kind(), old.dialect(was.file) == Dialect::Rust);
        let holder = if old.is_member(was) { parent_of(old, was) } else { was };
        let is_data = old.is_member(was)
            && matches!(kind, Kind::Field | Kind::Variant | Kind::Variable | Kind::Constant);
        let overridden =
            BTreeSet::from_iter(self.old.overridden(was).into_iter().map(|it| self.newer(it)));
        let is_moved = it.changes.contains(&Change::Moved);
        let text = self.text_of(Side::Old, was).unwrap_or_default();
        let [start, end] = [definition(old, was).start, definition(old, was).end]
            .map(|at| calls_before(old, was.file, at));
        let reason = if overridden != self.new.overridden(now).into_iter().map(Some).collect() {
            "no longer overrides what it did"
        } else if was.id == DefId::MODULE
            && self.old.uses(&[was]).bound.is_empty()
            && !self.is_used_inside(was)
        {
            "is a file that nothing imports, so a tool may find it by its name"
        } else if kind == Kind::Test && !is_moved {
            return Ok(());
        } else if overridden.is_empty()
            && [(old, was), (new, now)]
                .iter()
                .any(|(chart, def)| has_flag(chart, *def, Flags::ENTRY))
        {
            "may be found by its name or place, by the language or a framework"
        } else if kind != Kind::Impl
            && (is_data && !is_rust
                || is_reflected(old, holder)
                || is_data && is_reflected(old, parent_of(old, holder)))
        {
            "may be stored or looked up under its name"
        } else if !(is_rust && is_moved)
            && kind != Kind::Impl
            && !ancestors_of(&mut self.old, holder).1
        {
            "belongs to a type whose base is outside the repository, and may go by names"
        } else if is_rust && it.changes.contains(&Change::Renamed) && self.may_be_printed(now) {
            "may be printed with `{:?}`"
        } else if is_moved && OF_THE_FILE.split_whitespace().any(|word| has_word(&text, word)) {
            "depends on which file it is in"
        } else if is_moved && was.id != DefId::MODULE && start < end {
            "runs code as its file is loaded"
        } else {
            return Ok(());
        };
        let name = self.new.qualified_name(now);
        self.refuse(Side::New, now, &format!("`{name}` was renamed or moved, and {reason}"))
    }

    /// Whether it is, or is in, a type that derives `Debug`, which a file that names the type makes use of.
    fn may_be_printed(&mut self, def: Def) -> bool {
        let chart = self.new.chart;
        let derives_debug = |it: &Def| {
            let mut all = own_references(chart, *it).filter(|it| it.role() == Role::Decorator);
            all.any(|it| chart.facts(def.file).text(it.name) == "Debug")
        };
        let mut files = outwards(chart, def)
            .filter(derives_debug)
            .flat_map(|it| chart.files_naming(name_of(chart, it)));
        files.any(|file| self.source(Side::New, file).is_none_or(|it| it.contains("?}")))
    }

    /// A script's file is imported by the names in it.
    fn is_used_inside(&mut self, module: Def) -> bool {
        let members = Vec::from_iter(crate::review::members_of(self.old.chart, module));
        self.old.uses(&members).bound.iter().any(|it| it.site.file != module.file)
    }

    fn names_of(&mut self, it: &Difference) -> [String; 2] {
        [(Side::Old, it.old), (Side::New, it.new)].map(|(side, def)| match def {
            Some(def) if def.id == DefId::MODULE => self.binder(side).short_module_name(def.file),
            def => def.map_or("", |def| name_of(self.chart(side), def)).to_owned(),
        })
    }

    /// Each reference that has one of the names, old or new, has to be bound, and bound as it was.
    pub(super) fn binds_alike_elsewhere(&mut self, all: &[&Difference]) -> Proof {
        let (old, new) = (self.old.chart, self.new.chart);
        for it in all {
            let (is_member, is_renamed) = (
                it.old.is_some_and(|def| old.is_member(def)),
                it.changes.contains(&Change::Renamed),
            );
            let mut names = BTreeSet::from_iter(self.names_of(it));
            let inside = it
                .old
                .filter(|def| def.id == DefId::MODULE)
                .into_iter()
                .flat_map(|def| crate::review::members_of(old, def));
            names.extend(inside.map(|def| name_of(old, def).to_owned()));
            for name in &names {
                for file in new.files_naming(name) {
                    let (facts, before) = (new.facts(file), old.file_at(new.path(file)));
                    let before = before.filter(|_| !self.is_changed(Side::New, file));
                    for reference in
                        facts.references.iter().filter(|one| facts.text(one.name) == name)
                    {
                        let site = Site { file, reference };
                        let may_be_it = match is_renamed.then(|| self.new.bind(file, reference)) {
                            Some(Binding::Declined(cause)) => cause.may_hide(is_member),
                            _ => false,
                        };
                        if may_be_it
                            || before.is_some_and(|was| {
                                !self.binds_alike([Site { file: was, reference }, site])
                            })
                        {
                            return Err(Evidence::at_site(
                                new,
                                site,
                                format!("`{name}` here is not shown to mean what it did"),
                            ));
                        }
                    }
                }
            }
            // A member that is given another's name comes to override it, with no reference to show that.
            for def in
                names.iter().filter(|_| is_member).flat_map(|name| new.definitions_named(name))
            {
                let was = self.older(def).map(|was| self.old.overridden(was)).unwrap_or_default();
                let was = BTreeSet::from_iter(was.into_iter().map(|it| self.newer(it)));
                if was != self.new.overridden(def).into_iter().map(Some).collect() {
                    return self.refuse(Side::New, def, "this no longer overrides what it did");
                }
            }
        }
        Ok(())
    }

    /// A string, a template or a setting may name what was renamed.
    pub(super) fn is_named_by_no_text(
        &mut self,
        all: &[&Difference],
        surroundings: &dyn Surroundings,
    ) -> Proof {
        let new = self.new.chart;
        let is_test =
            |it: &&&Difference| it.new.is_some_and(|def| definition(new, def).kind() == Kind::Test);
        let names = BTreeSet::from_iter(
            all.iter().filter(|it| !is_test(it)).map(|it| self.names_of(it)[0].clone()),
        );
        let mut look = |path: &str, text: &str| {
            let file = new
                .file_at(path)
                .filter(|it| new.problem(*it).is_none() && new.dialect(*it) != Dialect::Manifest);
            let facts = file.map(|it| new.facts(it));
            let is_text = |(before, after): &(&str, &str)| {
                let Some(facts) = facts else { return true };
                let at = before.len() as u32;
                let is_code = facts.references.iter().any(|it| it.at == at)
                    || import_around(facts.imports, at).is_some();
                let word = before
                    .rsplit(|it: char| !it.is_alphanumeric() && !"_.:/".contains(it))
                    .next()
                    .unwrap_or_default();
                let is_quoted = before[..before.len() - word.len()].ends_with(['"', '\''])
                    && after.starts_with(['"', '\'', '.', ':']);
                is_quoted && !is_code
            };
            names.iter().filter(|name| !name.is_empty()).find_map(|name| {
                let (before, _) = around(text, name).find(is_text)?;
                let (line, text) = (
                    before.matches('\n').count() as u32 + 1,
                    format!("this text may name `{name}`, which was renamed or moved"),
                );
                Some(Evidence { path: path.to_owned(), line, text })
            })
        };
        (!names.is_empty()).then(|| surroundings.search(&mut look)).flatten().map_or(Ok(()), Err)
    }
}
