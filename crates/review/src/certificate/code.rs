//! Holds the new code to the old, once the renames are made in that.

use std::collections::BTreeMap;
use std::ops::Range;

use jackstay_chart::facts::{DefId, Definition, Flags, Kind, Reference};
use jackstay_chart::{Binding, Chart, Def, Dialect, FileId, Site};

use super::Proof;
use crate::loading::{calls_on_load, runs_on_load};
use crate::review::{
    Side, definition, import_around, members_of, module_of, name_of, own_references,
};
use crate::{Evidence, Review};

/// What is to be replaced in each file's text.
type Patches = BTreeMap<FileId, Vec<(Range<usize>, String)>>;

/// Those of a definition's own that are not in an import at the top of a module.
fn code_references(chart: &Chart, def: Def) -> Vec<&Reference> {
    let imports = chart.facts(def.file).imports;
    own_references(chart, def).filter(|it| import_around(imports, it.at).is_none()).collect()
}

/// Whether the name between these is shorthand for a key too, as in `{ name }`.
fn is_shorthand(before: &str, after: &str) -> bool {
    let mut depth = 0;
    let mut opened = before.chars().rev().filter(|letter| {
        depth += i32::from(")]}".contains(*letter)) - i32::from("([{".contains(*letter));
        depth < 0
    });
    before.trim_end().ends_with(['{', ','])
        && after.trim_start().starts_with(['}', ','])
        && opened.next() == Some('{')
        && !before.ends_with("={")
        && !before.ends_with("${")
}

impl Review<'_> {
    pub(super) fn has_same_code_throughout(&mut self) -> Proof {
        let (old, new) = (self.old.chart, self.new.chart);
        let mut patches: [Patches; 2] = Default::default();
        for (was, now) in self.pairs() {
            self.align(was, now, &mut patches[0])?;
            if was.id != DefId::MODULE
                && self.partner(Side::Old, crate::review::parent_of(old, was))
                    != Some(crate::review::parent_of(new, now))
            {
                for (side, def) in [(Side::Old, was), (Side::New, now)] {
                    let visibility = self.visibility(side, def);
                    patches[side as usize]
                        .entry(def.file)
                        .or_default()
                        .extend(visibility.map(|it| (it, String::new())));
                }
            }
        }
        let [olds, news] =
            [Side::Old, Side::New].map(|side| self.rehashed(side, &mut patches[side as usize]));
        let (olds, news) = (olds?, news?);
        let hashes = |all: &BTreeMap<FileId, Vec<Definition>>, def: Def| {
            all.get(&def.file)?.get(def.id.index()).map(|it| (it.body_hash, it.signature_hash))
        };
        for (was, now) in self.pairs() {
            if hashes(&olds, was) != hashes(&news, now) {
                let name = self.new.qualified_name(now);
                return self.refuse(Side::New, now, &format!("the code of `{name}` changed"));
            }
        }
        // A file that comes or goes has to hash as an empty one does.
        for (side, all) in [(Side::Old, &olds), (Side::New, &news)] {
            for &file in all.keys().filter(|file| self.partner(side, module_of(**file)).is_none()) {
                let empty = Chart::of_sources([(self.chart(side).path(file), "")]);
                let empty = empty
                    .definition(module_of(FileId(0)))
                    .map(|it| (it.body_hash, it.signature_hash));
                if hashes(all, module_of(file)) != empty {
                    return self.refuse(
                        side,
                        module_of(file),
                        "this file was added or removed, and has code of its own",
                    );
                }
            }
        }
        Ok(())
    }

    /// Pairs the references of a definition with those of its older self, and notes the renames.
    fn align(&mut self, was: Def, now: Def, patches: &mut Patches) -> Proof {
        let (old, new) = (self.old.chart, self.new.chart);
        let (olds, news) = (code_references(old, was), code_references(new, now));
        let changed =
            |this: &mut Self| format!("the code of `{}` changed", this.new.qualified_name(now));
        if olds.len() != news.len() {
            let text = changed(self);
            return self.refuse(Side::New, now, &text);
        }
        let mut names = vec![(definition(old, was).name_at, name_of(old, was), name_of(new, now))];
        for (before, after) in olds.into_iter().zip(news) {
            let sites = [
                Site { file: was.file, reference: before },
                Site { file: now.file, reference: after },
            ];
            if !self.binds_alike(sites) {
                let name = new.facts(now.file).text(after.name);
                return Err(Evidence::at_site(
                    new,
                    sites[1],
                    format!("`{name}` here is not shown to mean what was there before"),
                ));
            }
            names.push((
                before.at,
                old.facts(was.file).text(before.name),
                new.facts(now.file).text(after.name),
            ));
        }
        for (at, from, to) in names.into_iter().filter(|(_, from, to)| from != to) {
            let source = self.source(Side::Old, was.file).unwrap_or_default();
            let (before, rest) = source.split_at_checked(at as usize).unwrap_or_default();
            // A test's title is in quotes, and `super` stands for a name that is not spelt.
            let start = before.len() + usize::from(rest.starts_with(['"', '\'', '`']));
            let Some(after) = source.get(start..).and_then(|rest| rest.strip_prefix(from)) else {
                continue;
            };
            let is_script = old.dialect(was.file).is_script();
            let shows = [".__name__", ".__qualname__", "=}"].iter().any(|it| after.starts_with(it))
                || before.ends_with("stringify!(")
                || is_script && (after.starts_with(".name") || is_shorthand(before, after));
            if shows {
                return self.refuse(
                    Side::New,
                    now,
                    &format!("the name `{from}` is itself a value here"),
                );
            }
            patches.entry(was.file).or_default().push((start..start + from.len(), to.to_owned()));
        }
        Ok(())
    }

    pub(super) fn binds_alike(&mut self, [was, now]: [Site; 2]) -> bool {
        let (old, new) = (self.old.chart, self.new.chart);
        let name = old.facts(was.file).text(was.reference.name);
        let has_same_name = name == new.facts(now.file).text(now.reference.name);
        match (self.old.bind(was.file, was.reference), self.new.bind(now.file, now.reference)) {
            (Binding::Bound(before), Binding::Bound(after)) => {
                let is_path = |chart, def| definition(chart, def).kind() == Kind::Module;
                let leads_on = |this: &mut Self, side, site: Site| {
                    let source = this.source(side, site.file).unwrap_or_default();
                    let rest = source.get(site.reference.at as usize..).unwrap_or_default();
                    rest.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_')
                        .starts_with(['.', ':'])
                };
                // The name that follows a module's is bound by itself.
                if is_path(old, before.target)
                    && is_path(new, after.target)
                    && leads_on(self, Side::Old, was)
                {
                    return true;
                }
                let is_local = |chart, def| definition(chart, def).flags.contains(Flags::LOCAL);
                let followed =
                    before.targets().map(|def| self.newer(def).filter(|_| !is_local(old, def)));
                let is_early = |chart: &Chart, site: Site, target: Def| {
                    runs_on_load(chart, site)
                        && site.file == target.file
                        && site.reference.at < definition(chart, target).start
                };
                followed.eq(after.targets().map(|def| Some(def).filter(|_| !is_local(new, def))))
                    && (has_same_name || self.newer(before.target).is_some())
                    && is_early(old, was, before.target) == is_early(new, now, after.target)
            }
            (before, after) => {
                before == after
                    && has_same_name
                    && self.imported(Side::Old, was.file, name)
                        == self.imported(Side::New, now.file, name)
            }
        }
    }

    /// Where a Rust item's `pub` is, which a move may have to add.
    fn visibility(&mut self, side: Side, def: Def) -> Option<Range<usize>> {
        let it = Some(definition(self.chart(side), def))
            .filter(|_| self.chart(side).dialect(def.file) == Dialect::Rust)?;
        let source = self.source(side, def.file)?;
        let header = source.get(it.start as usize..it.name_at as usize)?;
        let (before, after) =
            crate::text::around(header, "pub").last().filter(|(_, after)| !after.contains('\n'))?;
        let (start, scope) = (
            it.start as usize + before.len(),
            after.starts_with('(').then(|| after.find(')')).flatten(),
        );
        Some(start..start + "pub".len() + scope.map_or(0, |end| end + 1))
    }

    /// The definitions of each file that differs, once it is patched and its imports are taken out.
    fn rehashed(
        &mut self,
        side: Side,
        patches: &mut Patches,
    ) -> Proof<BTreeMap<FileId, Vec<Definition>>> {
        let (chart, mut all) = (self.chart(side), BTreeMap::new());
        for file in self.changed_files(side) {
            let (facts, mut patches) =
                (chart.facts(file), patches.remove(&file).unwrap_or_default());
            patches.extend(
                facts.imports.iter().map(|it| (it.start as usize..it.end as usize, String::new())),
            );
            patches.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
            patches.dedup();
            let patched = self.source(side, file).map(|source| {
                let (mut parts, mut rest) = (Vec::new(), &*source);
                for (range, text) in &patches {
                    parts.extend([rest.get(range.end..).unwrap_or_default(), text]);
                    rest = rest.get(..range.start).unwrap_or(rest);
                }
                String::from_iter([rest].into_iter().chain(parts.into_iter().rev()))
            });
            let patched =
                Chart::of_sources(patched.as_deref().map(|text| (chart.path(file), text)));
            let definitions = patched.facts(FileId(0)).definitions;
            if definitions.len() != facts.definitions.len() {
                return self.refuse(
                    side,
                    module_of(file),
                    "this file's two versions cannot be compared",
                );
            }
            all.insert(file, definitions.to_vec());
        }
        Ok(all)
    }

    /// Hashes are blind to the order of definitions, which matters where a file is run from its top.
    pub(super) fn keeps_its_order(&mut self) -> Proof {
        let (old, new) = (self.old.chart, self.new.chart);
        let [old_calls, new_calls] = [Side::Old, Side::New].map(|side| {
            let calls = |file| (file, Vec::from_iter(calls_on_load(self.chart(side), file)));
            BTreeMap::from_iter(self.changed_files(side).into_iter().map(calls))
        });
        let calls_before = |calls: &BTreeMap<FileId, Vec<u32>>, file: FileId, at: u32| {
            calls.get(&file).map_or(0, |all| all.partition_point(|it| *it < at))
        };
        for (was, now) in
            self.pairs().into_iter().filter(|(was, _)| old.dialect(was.file) != Dialect::Rust)
        {
            let is_placed = |def: &Def| {
                let it = definition(old, *def);
                let runs = calls_before(&old_calls, def.file, it.end)
                    > calls_before(&old_calls, def.file, it.start);
                runs || matches!(
                    it.kind(),
                    Kind::Field | Kind::Variant | Kind::Variable | Kind::Constant
                )
            };
            let placed = Vec::from_iter(
                members_of(old, was).filter(is_placed).filter_map(|it| self.newer(it)),
            );
            let stayed = placed.iter().filter(|it| it.file == now.file);
            let calls_then = calls_before(&old_calls, was.file, definition(old, was).start);
            let calls_now = calls_before(&new_calls, now.file, definition(new, now).start);
            let has_left = self.newer(module_of(was.file)) != Some(module_of(now.file));
            let is_later = calls_now > if has_left { 0 } else { calls_then };
            if !stayed.is_sorted() || is_later {
                return self.refuse(
                    Side::New,
                    now,
                    "the order of what runs as this file is loaded has changed",
                );
            }
        }
        Ok(())
    }
}
