//! The names whose meaning a change took away or altered, which is where to look for what it broke.

use std::collections::{BTreeMap, BTreeSet};

use jackstay_chart::facts::{DefId, Flags, Passing, Role};
use jackstay_chart::{Change, Chart, Def, Dialect, FileId, Site};
use rustc_hash::FxHashSet;

use super::fit::signature_of;
use crate::review::{
    Side, ancestors_of, definition, import_around, members_of, module_of, name_of,
};
use crate::text::is_in_word;
use crate::{Evidence, Review};

#[derive(Default)]
pub(super) struct Names {
    /// Those of the newer chart whose signature or visibility changed.
    pub resigned: Vec<Def>,
    resigned_names: Vec<String>,
    gone: BTreeMap<String, Vec<Gone>>,
}

pub(super) struct Gone {
    pub cause: Evidence,
    /// In the older chart, unless it was only imported.
    pub def: Option<Def>,
    family: u8,
    reach: Reach,
}

/// Which files could have used a name.
#[derive(Clone)]
enum Reach {
    All,
    /// It was imported by the file at this path. Others may take it from there if they name its module.
    Through(String, Option<String>),
}

impl Names {
    pub fn of(review: &mut Review) -> Self {
        let (old, new, mut names) = (review.old.chart, review.new.chart, Self::default());
        for it in review.differences().to_vec() {
            let goes = [Change::Removed, Change::Renamed, Change::Moved];
            if let Some(def) = it.old.filter(|_| it.changes.iter().any(|it| goes.contains(it))) {
                let cause = review.describe(&it);
                names.note_definition(review, def, &cause);
            }
            if let Some((before, def)) = it.old.zip(it.new) {
                let is_resigned = it.changes.contains(&Change::Signature);
                names.resigned.extend(is_resigned.then_some(def));
                names.note_lost_bases(review, before, def);
            }
        }
        for (&def, &before) in &review.diff.older.clone().into_iter().collect::<BTreeMap<_, _>>() {
            let [was, now] = [definition(old, before).flags, definition(new, def).flags];
            let is_hidden = (was - now).contains(Flags::PUBLIC)
                || (now - was).contains(Flags::PRIVATE)
                || names.resigned.contains(&def) && has_lost_export(review, before, def);
            let lost_alias = old.facts(before.file).text(definition(old, before).alias)
                != new.facts(def.file).text(definition(new, def).alias);
            if old.dialect(before.file) == Dialect::Rust
                && takes_self(old, before)
                && !takes_self(new, def)
            {
                let text = format!("`{}` no longer takes `self`", name_of(old, before));
                names.note_one(old, before, &Evidence::at_def(new, def, text));
            } else if is_hidden || lost_alias {
                let text = format!("`{}` is no longer exported as it was", name_of(old, before));
                names.note_one(old, before, &Evidence::at_def(new, def, text));
            }
        }
        for file in review.changed_files(Side::Old) {
            names.note_imports(review, file);
            names.note_assigned_exports(review, file);
        }
        names.resigned_names.extend(names.resigned.iter().map(|def| name_of(new, *def).to_owned()));
        names
    }

    fn add(&mut self, name: &str, gone: Gone) {
        if !name.is_empty() {
            self.gone.entry(name.to_owned()).or_default().push(gone);
        }
    }

    fn note_one(&mut self, old: &Chart, def: Def, cause: &Evidence) {
        let (it, family) = (definition(old, def), old.dialect(def.file).family());
        for name in [it.name, it.alias].map(|name| old.facts(def.file).text(name)) {
            self.add(
                name,
                Gone { cause: cause.clone(), def: Some(def), family, reach: Reach::All },
            );
        }
    }

    fn note_definition(&mut self, review: &mut Review, def: Def, cause: &Evidence) {
        let old = review.old.chart;
        if def.id != DefId::MODULE {
            return self.note_one(old, def, cause);
        }
        // Script modules are named by strings, so there it is the imported names that show the loss.
        let (module, family) =
            (review.old.short_module_name(def.file), old.dialect(def.file).family());
        for name in [module.as_str(), "default", "*"] {
            self.add(
                name,
                Gone { cause: cause.clone(), def: Some(def), family, reach: Reach::All },
            );
        }
        self.note_contents(review, def, cause);
    }

    /// All that could be named through `holder`, which has gone out of reach.
    fn note_contents(&mut self, review: &mut Review, holder: Def, cause: &Evidence) {
        let (old, mut pending, mut seen) = (review.old.chart, vec![holder], FxHashSet::default());
        while let Some(holder) = pending.pop() {
            if !seen.insert(holder) {
                continue;
            }
            members_of(old, holder).for_each(|member| self.note_one(old, member, cause));
            let (facts, family) = (old.facts(holder.file), old.dialect(holder.file).family());
            for import in facts.imports.iter().filter(|_| holder.id == DefId::MODULE) {
                match facts.text(import.name) {
                    "*" => pending.extend(review.old.imported_by(holder.file, import)),
                    name if import.is_export() => self.add(
                        name,
                        Gone { cause: cause.clone(), def: None, family, reach: Reach::All },
                    ),
                    _ => {}
                }
            }
        }
    }

    fn note_lost_bases(&mut self, review: &mut Review, before: Def, def: Def) {
        let (old, new) = (review.old.chart, review.new.chart);
        if definition(old, before).kind() != jackstay_chart::facts::Kind::Class {
            return;
        }
        let now = ancestors_of(&mut review.new, def).0;
        for base in ancestors_of(&mut review.old, before).0 {
            if !review.newer(base).is_some_and(|it| now.contains(&it)) {
                let [heir, name] = [name_of(new, def), name_of(old, base)];
                let text = format!("`{heir}` no longer inherits from `{name}`");
                self.note_contents(review, base, &Evidence::at_def(new, def, text));
            }
        }
    }

    /// Imports and re-exports that a file has lost, or now takes from elsewhere.
    fn note_imports(&mut self, review: &mut Review, file: FileId) {
        let (old, new) = (review.old.chart, review.new.chart);
        let Some(now) = review.newer(module_of(file)).map(|it| it.file) else { return };
        let (was, is, path) = (old.facts(file), new.facts(now), new.path(now).to_owned());
        let (dialect, module) = (old.dialect(file), review.old.short_module_name(file));
        let family = dialect.family();
        let cause = |line: u32, name: &str| Evidence {
            path: path.clone(),
            line,
            text: format!("`{name}` is no longer imported or exported as it was"),
        };
        let reach = |is_export: bool| match dialect {
            Dialect::Python => Reach::Through(path.clone(), Some(module.clone())),
            _ if is_export => Reach::All,
            Dialect::Rust => Reach::Through(path.clone(), Some(String::new())),
            _ => Reach::Through(path.clone(), None),
        };
        let kept = FxHashSet::from_iter(is.imports.iter().map(|it| (is.text(it.name), it.source)));
        for import in
            was.imports.iter().filter(|it| !kept.contains(&(was.text(it.name), it.source)))
        {
            let name = was.text(import.name);
            let line =
                was.references.iter().find(|it| it.at >= import.start).map_or(1, |it| it.line);
            if let Some(holder) = review.old.imported_by(file, import).filter(|_| name == "*") {
                self.note_contents(review, holder, &cause(line, name));
            }
            self.add(
                name,
                Gone {
                    cause: cause(line, name),
                    def: None,
                    family,
                    reach: reach(import.is_export()),
                },
            );
        }
        // A list such as `__all__` exports by references alone.
        let is_listed = |it: &&jackstay_chart::facts::Reference| it.role() == Role::Import;
        let listed = |facts: &jackstay_chart::facts::Facts<'_>, name: &str| {
            let id = facts.name_id(name);
            facts.references.iter().filter(|it| Some(it.name) == id).filter(is_listed).count()
        };
        let is_outside = |at: u32| import_around(was.imports, at).is_none();
        for it in was.references.iter().filter(is_listed).filter(|it| is_outside(it.at)) {
            let name = was.text(it.name);
            if listed(&was, name) > listed(&is, name) {
                self.add(
                    name,
                    Gone { cause: cause(it.line, name), def: None, family, reach: reach(true) },
                );
            }
        }
    }

    /// In CommonJS, `exports.name = value` gives out a name that no definition has.
    fn note_assigned_exports(&mut self, review: &mut Review, file: FileId) {
        let dialect = review.old.chart.dialect(file);
        let now = review.newer(module_of(file)).filter(|_| dialect == Dialect::JavaScript);
        let Some(now) = now.map(|it| it.file) else { return };
        let [before, after] = [(Side::Old, file), (Side::New, now)]
            .map(|(side, file)| review.source(side, file).unwrap_or_default());
        let (path, family) = (review.new.chart.path(now).to_owned(), dialect.family());
        for name in &assigned_exports(&before) - &assigned_exports(&after) {
            let text = format!("`{name}` is no longer exported");
            let cause = Evidence { path: path.clone(), line: 1, text };
            self.add(name, Gone { cause, def: None, family, reach: Reach::All });
        }
    }

    pub fn gone(&self, name: &str) -> &[Gone] {
        self.gone.get(name).map_or(&[], Vec::as_slice)
    }

    /// The references that have a name that has gone.
    pub fn sites<'c>(&self, chart: &'c Chart) -> Vec<Site<'c>> {
        let mut sites = Vec::new();
        for (name, all) in &self.gone {
            let may_use = |file: &FileId| all.iter().any(|it| it.may_be_used_by(chart, *file));
            for file in chart.files_naming(name).filter(may_use) {
                let (facts, id) = (chart.facts(file), chart.facts(file).name_id(name));
                let named = facts.references.iter().filter(|it| Some(it.name) == id);
                sites.extend(named.map(|reference| Site { file, reference }));
            }
        }
        sites
    }

    pub fn into_set(self) -> BTreeSet<String> {
        let is_definition = |(_, all): &(String, Vec<Gone>)| all.iter().any(|it| it.def.is_some());
        let gone = self.gone.into_iter().filter(is_definition).map(|(name, _)| name);
        gone.chain(self.resigned_names).collect()
    }
}

impl Gone {
    fn may_be_used_by(&self, chart: &Chart, file: FileId) -> bool {
        let path = chart.path(file);
        chart.dialect(file).family() == self.family
            && match &self.reach {
                Reach::All => true,
                Reach::Through(own, None) => path == own,
                Reach::Through(own, Some(module)) => {
                    let folder = own.rsplit_once('/').map_or("", |(folder, _)| folder);
                    path.starts_with(folder) || chart.may_name(file, module)
                }
            }
    }
}

fn assigned_exports(text: &str) -> BTreeSet<&str> {
    text.split("exports.")
        .skip(1)
        .filter_map(|rest| rest.split(|it| !is_in_word(it)).next())
        .collect()
}

/// Without its last `export`, a file is a script, whose names are public and cannot be imported.
fn has_lost_export(review: &mut Review, before: Def, def: Def) -> bool {
    let mut has_export =
        |side, def| review.lead_of(side, def).is_some_and(|it| it.starts_with("export "));
    has_export(Side::Old, before) && !has_export(Side::New, def)
}

fn takes_self(chart: &Chart, def: Def) -> bool {
    let first = signature_of(chart, def).and_then(|it| it.parameters.first().copied());
    first.is_some_and(|it| it.passing == Passing::Receiver)
}
