//! References whose target has gone, or gone out of sight.

use jackstay_chart::facts::{DefId, Flags, Kind, Reference, Role};
use jackstay_chart::{Binder, Binding, Cause, Def, Dialect, Grade, Site};

use super::names::Names;
use super::{Fault, Group};
use crate::review::{
    Side, definition, has_flag, import_around, module_of, outwards, own_references, parent_of,
};
use crate::text::has_word;
use crate::{Evidence, Finding, FindingKind, Level, Review};

/// What a script may use with no import, so that removing a definition of the name is harmless.
const GLOBALS: &str = include_str!("globals.txt");

pub(super) fn fault(binder: &mut Binder, site: Site, binding: &Binding) -> Option<Fault> {
    let name = binder.chart.facts(site.file).text(site.reference.name);
    let (what, target, grade) = match binding {
        Binding::Declined(Cause::Missing) if matches!(name, "*" | "default") => {
            ("what is imported here does not exist".to_owned(), None, Grade::Proven)
        }
        Binding::Declined(Cause::Missing) => {
            (format!("`{name}` does not exist here"), None, Grade::Proven)
        }
        Binding::Bound(edge) if edge.targets().all(|it| is_hidden(binder, site, it)) => {
            (format!("`{name}` is private"), Some(edge.target), edge.grade)
        }
        _ => return None,
    };
    Some(Fault { kind: FindingKind::BrokenUse, what, target, grade })
}

/// In Rust what is private is its module's and those below it. In TypeScript it is its class's.
fn is_hidden(binder: &mut Binder, site: Site, target: Def) -> bool {
    let chart = binder.chart;
    if !has_flag(chart, target, Flags::PRIVATE) || has_flag(chart, target, Flags::LOCAL) {
        return false;
    }
    let (mut user, holder) =
        (Def { file: site.file, id: site.reference.owner }, parent_of(chart, target));
    if chart.dialect(site.file) != Dialect::Rust {
        let is_typed = chart.dialect(site.file) != Dialect::JavaScript;
        return is_typed && !outwards(chart, user).any(|it| it == holder);
    }
    let module =
        |def| outwards(chart, def).find(|it| definition(chart, *it).kind() == Kind::Module);
    // What a macro names is judged where it is expanded.
    let is_in_macro = outwards(chart, user).any(|it| definition(chart, it).kind() == Kind::Macro);
    user = module(user).unwrap_or(user);
    let [inner, outer] =
        [user, module(holder).unwrap_or(holder)].map(|it| binder.qualified_name(it) + "::");
    // The modules of a test or an example are named by their paths, and not after their root.
    let (folder, _) = chart.path(target.file).rsplit_once('/').unwrap_or_default();
    let may_be_root = ["tests", "benches", "examples", "bin"].iter().any(|it| has_word(folder, it))
        || chart.path(target.file).ends_with("main.rs");
    let may_be_below =
        may_be_root && site.file != target.file && chart.path(site.file).starts_with(folder);
    !is_in_macro && !may_be_below && !inner.starts_with(&outer)
}

impl<'c> Review<'c> {
    /// What a reference was bound to, if it was. Where others of its name have come or gone beside it,
    /// any of them stands for it.
    pub(super) fn older_edge(&mut self, site: Site, group: Group) -> Option<jackstay_chart::Edge> {
        let mut sites = self.older_sites(group);
        let own = own_references(self.new.chart, group.0).filter(|it| it.name == group.1);
        let own = Vec::from_iter(own.map(|it| std::ptr::eq(it, site.reference)));
        if own.len() == sites.len() {
            sites = sites.into_iter().zip(own).filter(|it| it.1).map(|it| it.0).collect();
        }
        sites.into_iter().find_map(|it| match self.old.bind(it.file, it.reference) {
            Binding::Bound(edge) => Some(edge),
            _ => None,
        })
    }

    pub(super) fn broken_use(
        &mut self,
        site: Site,
        group: Group,
        fault: &Fault,
        names: &Names,
        is_recent: bool,
    ) -> Finding {
        let chart = self.new.chart;
        let (edge, gone) =
            (self.older_edge(site, group), names.gone(chart.facts(site.file).text(group.1)));
        let was = edge.as_ref().map(|it| it.target);
        let own_import =
            || gone.iter().find(|it| it.def.is_none() && it.cause.path == chart.path(site.file));
        let cause = gone
            .iter()
            .find(|it| was.is_some() && it.def == was)
            .or_else(own_import)
            .or(gone.first());
        let text = match cause {
            Some(gone) => format!("{}: {}", fault.what, gone.cause.text),
            None => fault.what.clone(),
        };
        let grade = edge.as_ref().map_or(fault.grade, |it| it.grade);
        let bound = was.map(|def| {
            let text = format!("it was bound to `{}`", self.old.qualified_name(def));
            Evidence::at_site(chart, site, text)
        });
        // A name that never existed may be about to, or be made by a tool.
        let has_moved = self
            .older(group.0)
            .is_some_and(|it| self.old.chart.path(it.file) != chart.path(site.file));
        let is_ours = cause.is_some()
            || was.is_some() && has_moved
            || is_recent
            || fault.target.is_some()
            || self.is_finished && self.is_taken_from_a_plain_module(site);
        Finding::new(fault.kind, Evidence::at_site(chart, site, text))
            .graded(grade)
            .because(cause.map(|it| it.cause.clone()).into_iter().chain(bound))
            .or_only(is_ours, Level::Possible)
    }

    /// Whether it is imported from a file that is there. A package may have a module that a tool makes.
    fn is_taken_from_a_plain_module(&mut self, site: Site) -> bool {
        let (chart, at) = (self.new.chart, site.reference.at);
        let facts = chart.facts(site.file);
        let is_python = chart.dialect(site.file) == Dialect::Python;
        let Some(import) = import_around(facts.imports, at).filter(|_| is_python) else {
            return false;
        };
        let up_to = |end: u32| facts.references.partition_point(|it| it.at <= end);
        let is_taken = |number: &usize| facts.imports.iter().any(|it| up_to(it.at) == number + 1);
        let source = (up_to(import.start)..up_to(at)).rfind(|number| !is_taken(number));
        let source = source.map(|number| self.new.bind(site.file, &facts.references[number]));
        matches!(source, Some(Binding::Bound(edge)) if edge.target.id == DefId::MODULE
                && !chart.path(edge.target.file).contains("__init__."))
    }

    /// For a reference that has a name which has gone, though the newer chart alone shows no fault.
    pub(super) fn lost_target(
        &mut self,
        site: Site,
        group: Group,
        names: &Names,
    ) -> Option<(Finding, Option<Def>)> {
        let (old, new) = (self.old.chart, self.new.chart);
        let name = new.facts(site.file).text(group.1);
        let gone = Some(names.gone(name)).filter(|it| !it.is_empty())?;
        let Binding::Declined(cause) = self.new.bind(site.file, site.reference) else {
            return None;
        };
        let finding = |text: String, gone: &super::names::Gone| {
            let at = Evidence::at_site(new, site, format!("{text}: {}", gone.cause.text));
            Finding::new(FindingKind::BrokenUse, at).because([gone.cause.clone()])
        };
        let Some(edge) = self.older_edge(site, group) else {
            let may_be_it = |it: &&super::names::Gone| {
                it.def.is_some_and(|def| cause.may_hide(old.is_member(def)))
            };
            let found = finding(format!("may use `{name}`"), gone.iter().find(may_be_it)?);
            return Some((found.graded(Grade::Heuristic).possible(), None));
        };
        let gone = gone
            .iter()
            .find(|it| it.def == Some(edge.target))
            .or(gone.iter().find(|it| it.def.is_none()))?;
        let is_open =
            matches!(cause, Cause::External | Cause::Dynamic) && gone.def == Some(edge.target);
        // As by `exports.name = value`, which is no definition.
        let is_assigned = gone.def.is_none()
            && gone.cause.path == old.path(edge.target.file)
            && name != "default"
            && self.has_same_code(group.0);
        let is_sure =
            is_open && site.reference.role() != Role::Write && self.is_missed(group.0, edge.target)
                || cause == Cause::External
                    && edge.grade == Grade::Proven
                    && self.is_unprovided(site, name, edge.target)
                || edge.grade == Grade::Proven
                    && (gone.def == Some(edge.target) || is_assigned)
                    && old.path(edge.target.file) != new.path(site.file)
                    && self.is_no_longer_exported(edge.target);
        let text = format!("`{name}` {} be found here", if is_sure { "cannot" } else { "may not" });
        Some((finding(text, gone).graded(edge.grade).or_only(is_sure, Level::Possible), None))
    }

    /// Whether a name that now seems to come from outside has nowhere to come from.
    fn is_unprovided(&mut self, site: Site, name: &str, was: Def) -> bool {
        let (old, new, facts) = (self.old.chart, self.new.chart, self.new.chart.facts(site.file));
        match new.dialect(site.file) {
            Dialect::Rust => false,
            Dialect::Python => {
                let is_declared =
                    |it: &jackstay_chart::FileId| new.dialect(*it) == Dialect::Manifest;
                let is_unedited = self.older(module_of(site.file)).is_some_and(|it| {
                    import_around(facts.imports, site.reference.at).is_some_and(|now| {
                        old.facts(it.file).imports.iter().any(|one| one.source == now.source)
                    })
                });
                site.reference.role() == Role::Import
                    && is_unedited
                    && new.file_at(old.path(was.file)).is_none()
                    && !self.changed_files(Side::New).iter().any(is_declared)
            }
            _ => {
                let source = self.source(Side::New, site.file);
                // What `require` gives is not among the imports.
                let takes_it =
                    |it: &Reference| it.role() == Role::Import && it.name == site.reference.name;
                let names_it = |line: &str| line.contains("require(") && has_word(line, name);
                let is_imported = facts.imports.iter().any(|it| facts.text(it.name) == name)
                    || facts.references.iter().any(takes_it)
                    || source.iter().flat_map(|it| it.lines()).any(names_it);
                let before = source.as_ref().and_then(|it| it.get(..site.reference.at as usize));
                let is_alone =
                    before.is_some_and(|it| !it.trim_end().ends_with('.') || it.ends_with("..."));
                let is_global = GLOBALS.split_whitespace().any(|it| it == name)
                    || ["HTML", "SVG", "WebGL"].iter().any(|it| name.starts_with(it));
                site.reference.role() != Role::Import && is_alone && !is_imported && !is_global
            }
        }
    }
}
