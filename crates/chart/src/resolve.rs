//! Finds the definition that a person means.

use jackstay_syntax::facts::{DefId, Flags, Kind};

use crate::names::path_in_file;
use crate::paths::join;
use crate::{Binder, Def, Dialect, FileId};

const MOST_NEAREST: usize = 5;

/// People mix these up, so none is told from another.
const SEPARATORS: [char; 4] = ['.', ':', '/', '#'];

/// One thing, which may be defined several times: with overloads, a setter, or under each `cfg`.
pub type Target = Vec<Def>;

#[derive(Debug, PartialEq, Eq)]
pub enum Unresolved {
    Ambiguous(Vec<Def>),
    Unknown,
    /// The file is in the chart, but has no facts.
    Skipped(FileId),
    NoSuchLine(FileId),
}

fn segments(name: &str) -> Vec<&str> {
    name.split(SEPARATORS).filter(|segment| !segment.is_empty()).collect()
}

/// `Cart` also stands for `Cart(Display)` on the way to a member, though not for an impl itself.
fn ends_with(whole: &str, wanted: &[&str]) -> bool {
    let fits = |(own, wanted): (&&str, &&str)| {
        own == wanted
            || own
                .split_once('(')
                .is_some_and(|(name, rest)| name == *wanted && !rest.starts_with("impl"))
    };
    let own = segments(whole);
    own.len() >= wanted.len() && own.iter().rev().zip(wanted.iter().rev()).all(fits)
}

fn may_be_module(path: &str, name: &str) -> bool {
    path.contains(name) || path.ends_with("lib.rs") || path.ends_with("main.rs")
}

fn prefer<T>(all: &mut Vec<T>, is_preferred: impl Fn(&T) -> bool) {
    if all.iter().any(&is_preferred) {
        all.retain(is_preferred);
    }
}

impl Binder<'_> {
    /// `query` is any suffix of a qualified name, `FILE`, `FILE:LINE` or `FILE:NAME`. A file is looked
    /// for from `folder` first, which is a path in the tree.
    pub fn resolve(&mut self, query: &str, folder: &str) -> Result<Target, Unresolved> {
        let query = query.trim();
        let (path, inside) = query.split_once(':').unwrap_or((query, ""));
        let files = if Dialect::of(path.as_bytes()).is_some() {
            self.files_meant(path, folder)
        } else {
            Vec::new()
        };
        let found = match files.as_slice() {
            [] => self.named(query.trim_end_matches("()")),
            [file] if self.chart.facts(*file).definitions.is_empty() => {
                return Err(Unresolved::Skipped(*file));
            }
            [file] => self.in_file(*file, inside)?,
            several => several
                .iter()
                .flat_map(|file| self.in_file(*file, inside).unwrap_or_default())
                .collect(),
        };
        let first = found.first().ok_or(Unresolved::Unknown)?;
        let facts = self.chart.facts(first.file);
        let is_twin = |def: &Def| {
            def.file == first.file && path_in_file(&facts, def.id) == path_in_file(&facts, first.id)
        };
        if found.iter().all(is_twin) { Ok(found) } else { Err(Unresolved::Ambiguous(found)) }
    }

    fn files_meant(&self, path: &str, folder: &str) -> Vec<FileId> {
        let chart = self.chart;
        let from = |folder: &str| chart.file_at(&join(folder, path));
        let ending = format!("/{path}");
        let by_ending =
            || chart.files().filter(|file| chart.path(*file).ends_with(&ending)).collect();
        from(folder).or_else(|| from("")).map_or_else(by_ending, |file| vec![file])
    }

    fn in_file(&mut self, file: FileId, inside: &str) -> Result<Vec<Def>, Unresolved> {
        let (facts, wanted) = (self.chart.facts(file), segments(inside));
        let found: Vec<DefId> = match wanted.first().map(|first| first.parse::<u32>()) {
            None => vec![DefId::MODULE],
            Some(Ok(line)) => {
                let around =
                    facts.ids().filter(|(_, it)| (it.start_line..=it.end_line).contains(&line));
                // Of those that start on one line, the outermost; else the innermost around the line.
                let innermost = around.max_by_key(|(id, it)| {
                    (it.start_line, *id != DefId::MODULE, std::cmp::Reverse(*id))
                });
                vec![innermost.ok_or(Unresolved::NoSuchLine(file))?.0]
            }
            Some(Err(_)) => {
                let is_named =
                    |id: &DefId| ends_with(&path_in_file(&facts, *id).join("."), &wanted);
                facts.ids().map(|(id, _)| id).filter(is_named).collect()
            }
        };
        Ok(found.into_iter().map(|id| Def { file, id }).collect())
    }

    fn named(&mut self, query: &str) -> Vec<Def> {
        let (chart, wanted) = (self.chart, segments(query));
        let Some(last) = wanted.last() else { return Vec::new() };
        // A test's title may have separators in it.
        let tails = query.match_indices(SEPARATORS).map(|(at, _)| &query[at + 1..]);
        let names = tails.chain([query, last.split('(').next().unwrap_or(last)]);
        let mut found: Vec<Def> = names.flat_map(|name| chart.definitions_named(name)).collect();
        let modules = chart
            .files()
            .filter(|file| may_be_module(chart.path(*file), last))
            .filter(|file| chart.dialect(*file) != Dialect::Manifest);
        found.extend(modules.map(|file| Def { file, id: DefId::MODULE }));
        found.sort_unstable();
        found.dedup();

        let mut named: Vec<_> =
            found.into_iter().map(|def| (def, self.qualified_name(def))).collect();
        named.retain(|(_, name)| ends_with(name, &wanted));
        let flags = |def: Def| chart.definition(def).map_or(Flags::empty(), |it| it.flags);
        // A whole name wins over a longer one, and what can be named from outside over what cannot.
        if wanted.len() > 1 {
            prefer(&mut named, |(_, name)| segments(name) == wanted);
        }
        prefer(&mut named, |(def, _)| !flags(*def).contains(Flags::LOCAL));
        match wanted.split_last() {
            Some((name, module @ [_, ..])) if named.is_empty() => self.re_exported(module, name),
            _ => named.into_iter().map(|(def, _)| def).collect(),
        }
    }

    /// What a module gives out under `name`, as in `django.db.models.Model`.
    fn re_exported(&mut self, module: &[&str], name: &str) -> Vec<Def> {
        let chart = self.chart;
        let may_be_it = |file: &FileId| {
            module.last().is_some_and(|last| may_be_module(chart.path(*file), last))
        };
        let mut pending = Vec::from_iter(
            chart.files().filter(may_be_it).filter(|it| ends_with(&self.module_name(*it), module)),
        );
        let (mut found, mut seen) = (Vec::new(), std::collections::BTreeSet::new());
        while let Some(file) = pending.pop() {
            let facts = chart.facts(file);
            for import in
                facts.imports.iter().filter(|it| it.is_export() && seen.insert((file, it.at)))
            {
                match (facts.text(import.name), self.imported_by(file, import)) {
                    ("*", Some(source)) => {
                        let members = chart.facts(source.file).members(source.id);
                        let named = members
                            .filter(|(_, it)| chart.facts(source.file).text(it.name) == name);
                        found.extend(named.map(|(id, _)| Def { id, ..source }));
                        pending.push(source.file);
                    }
                    (own, def) => found.extend(def.filter(|_| own == name)),
                }
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// What an unknown name may have meant. It reads every file's facts, so ask only to show it.
    pub fn nearest(&mut self, query: &str) -> Vec<Def> {
        let (chart, query) = (self.chart, query.trim().to_lowercase());
        let last = segments(&query).pop().unwrap_or_default();
        let files: Vec<FileId> = chart.files().collect();
        let likely = self.map_files(&files, |_, file| {
            let facts = chart.facts(file);
            let score = |(id, it): (DefId, &jackstay_syntax::facts::Definition)| {
                let name = facts.text(it.name);
                let is_near = it.kind() != Kind::Impl
                    && name.len().abs_diff(last.len()) <= 3 + last.len() / 2;
                let likeness = is_near.then(|| strsim::jaro_winkler(&name.to_lowercase(), last))?;
                (likeness > 0.7).then_some((likeness, Def { file, id }))
            };
            Vec::from_iter(facts.ids().filter_map(score))
        });
        let mut likely = likely.concat();
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Among the many of one name, those whose qualifiers fit.
        let qualifiers = segments(&query);
        let rescore = |(likeness, def): (f64, Def)| {
            let name = self.qualified_name(def).to_lowercase();
            let shared =
                segments(&name).iter().filter(|it| **it != last && qualifiers.contains(it)).count();
            (likeness + 0.05 * shared as f64, def)
        };
        let mut best: Vec<_> = likely.into_iter().take(1000).map(rescore).collect();
        best.sort_by(|a, b| b.0.total_cmp(&a.0));
        best.into_iter().take(MOST_NEAREST).map(|(_, def)| def).collect()
    }
}
