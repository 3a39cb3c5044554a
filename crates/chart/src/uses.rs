//! Who uses a definition, and who uses those.

use jackstay_syntax::facts::{DefId, Flags, Import, Kind, Reference, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Binder, Binding, Cause, Chart, Def, Edge, FileId};

/// For more names than this, opening every file costs less than asking each one's filter.
const MOST_NAMES_FILTERED: usize = 200;

/// A reference, and where it is.
#[derive(Clone, Copy)]
pub struct Site<'c> {
    pub file: FileId,
    pub reference: &'c Reference,
}

pub struct Use<'c> {
    pub site: Site<'c>,
    /// Which of those that were asked about it is.
    pub target: Def,
    pub edge: Edge,
}

/// A reference that may be a use, though nothing shows it.
pub struct Possible<'c> {
    pub site: Site<'c>,
    /// Why it is not bound. None if it is bound to a member that the target overrides, or the reverse.
    pub cause: Option<Cause>,
}

#[derive(Default)]
pub struct Uses<'c> {
    /// In order of their files and places.
    pub bound: Vec<Use<'c>>,
    pub possible: Vec<Possible<'c>>,
}

pub struct Walk<'c> {
    /// The uses at each depth that was finished, from 1.
    pub levels: Vec<Uses<'c>>,
    /// Where a deeper walk would go on. Empty if there is nothing further.
    pub frontier: Vec<Def>,
}

impl Site<'_> {
    /// The definition that it lies in, or the one around that if that is local.
    pub fn user(&self, chart: &Chart) -> Def {
        let facts = chart.facts(self.file);
        let outer = |id: &DefId| {
            facts.definition(*id).filter(|it| it.flags.contains(Flags::LOCAL)).map(|it| it.parent)
        };
        let id = std::iter::successors(Some(self.reference.owner), outer).last();
        Def { file: self.file, id: id.unwrap_or_default() }
    }
}

/// What a name that is looked for could be a use of.
#[derive(Clone, Copy, Default)]
struct Sought {
    /// The languages of the targets that have it as their own name, a bit for each.
    languages: u8,
    is_member: bool,
}

impl Chart {
    /// Whether it is reached through a value, so that a receiver of unknown type could lead to it.
    pub fn is_member(&self, def: Def) -> bool {
        let parent = self.definition(def).and_then(|it| self.facts(def.file).definition(it.parent));
        parent.is_some_and(|parent| parent.kind() != Kind::Module)
    }
}

impl<'c> Binder<'c> {
    /// The members that `def` overrides, and those that they do.
    pub fn all_overridden(&mut self, def: Def) -> Vec<Def> {
        let (mut found, mut next) = (vec![def], 0);
        while let Some(member) = found.get(next).copied().filter(|it| self.chart.is_member(*it)) {
            let new: Vec<_> =
                self.overridden(member).into_iter().filter(|it| !found.contains(it)).collect();
            found.extend(new);
            next += 1;
        }
        found.split_off(1)
    }

    /// The members that override any of `targets`, near or far.
    pub fn overriders(&mut self, targets: &[Def]) -> Vec<Def> {
        let chart = self.chart;
        let named = |def: &Def| {
            let it = chart
                .definition(*def)
                .filter(|it| chart.is_member(*def) && !it.flags.contains(Flags::CONSTRUCTOR))?;
            Some(chart.facts(def.file).text(it.name))
        };
        let names = std::collections::BTreeSet::from_iter(targets.iter().filter_map(named));
        let mut found =
            Vec::from_iter(names.into_iter().flat_map(|name| chart.definitions_named(name)));
        found.retain(|def| self.all_overridden(*def).iter().any(|base| targets.contains(base)));
        found
    }

    /// For an import of everything, what that is taken from. None if it is not in the chart.
    pub fn imported_by(&mut self, file: FileId, import: &Import) -> Option<Def> {
        let all = self.chart.facts(file).references;
        let last = all[..all.partition_point(|it| it.at <= import.at)].last();
        match self.bind(file, last.filter(|it| it.at >= import.start)?) {
            Binding::Bound(edge) => Some(edge.target),
            _ => None,
        }
    }

    fn names_of(&mut self, targets: &[Def]) -> FxHashMap<String, Sought> {
        let (chart, mut names) = (self.chart, FxHashMap::<String, Sought>::default());
        for &def in targets {
            let (facts, Some(definition)) = (chart.facts(def.file), chart.definition(def)) else {
                continue;
            };
            let own = match def.id == DefId::MODULE {
                true => self.short_module_name(def.file),
                false => facts.text(definition.name).to_owned(),
            };
            let sought = names.entry(own).or_default();
            sought.languages |= chart.dialect(def.file).family();
            sought.is_member |= chart.is_member(def);
            let class = facts
                .definition(definition.parent)
                .filter(|_| definition.flags.contains(Flags::CONSTRUCTOR));
            for other in [definition.alias].into_iter().chain(class.map(|it| it.name)) {
                names.entry(facts.text(other).to_owned()).or_default();
            }
            if class.is_some() {
                names.extend(["super", "cls"].map(|it| (it.to_owned(), Sought::default())));
            }
        }
        names.remove("");
        names
    }

    pub fn uses(&mut self, targets: &[Def]) -> Uses<'c> {
        let (chart, mut names) = (self.chart, self.names_of(targets));
        let wanted: FxHashSet<Def> = targets.iter().copied().collect();
        let bases: FxHashSet<Def> =
            targets.iter().flat_map(|def| self.all_overridden(*def)).collect();
        // A constructor is also run by the subclasses that have none of their own.
        let is_constructor = |def: &&Def| {
            chart.definition(**def).is_some_and(|it| it.flags.contains(Flags::CONSTRUCTOR))
        };
        let class = |def: &Def| Some(Def { id: chart.definition(*def)?.parent, ..*def });
        let mut classes: FxHashSet<Def> =
            targets.iter().filter(is_constructor).filter_map(class).collect();
        // A module is imported by its path, which is no one name.
        let mut scans_imports = targets.iter().any(|def| def.id == DefId::MODULE);

        let mut is_override = FxHashMap::default();
        let (mut uses, mut done) = (Uses::default(), FxHashSet::default());
        while !names.is_empty() || scans_imports {
            let mut files: Vec<FileId> = match names.len() > MOST_NAMES_FILTERED || scans_imports {
                true => chart.files().collect(),
                false => names.keys().flat_map(|name| chart.files_naming(name)).collect(),
            };
            files.sort_unstable();
            files.dedup();
            let found = self.map_files(&files, |binder, file| {
                let facts = chart.facts(file);
                let ids: FxHashMap<_, _> = names
                    .iter()
                    .filter_map(|(name, it)| Some((facts.name_id(name)?, *it)))
                    .collect();
                let is_sought = |it: &&Reference| {
                    ids.contains_key(&it.name) || scans_imports && it.role() == Role::Import
                };
                let references = facts
                    .references
                    .iter()
                    .filter(|_| scans_imports || !ids.is_empty())
                    .filter(is_sought);
                let bind = |it: &'c Reference| {
                    (
                        Site { file, reference: it },
                        ids.get(&it.name).copied(),
                        binder.bind(file, it),
                    )
                };
                references.map(bind).collect::<Vec<_>>()
            });
            done.extend(names.drain().map(|(name, _)| name));
            scans_imports = false;
            for (site, sought, binding) in found.into_iter().flatten() {
                let sought =
                    sought.filter(|it| it.languages & chart.dialect(site.file).family() != 0);
                match binding {
                    Binding::Bound(edge) => {
                        let facts = chart.facts(site.file);
                        let is_heir = edge.targets().any(|def| classes.contains(&def));
                        let heir = Def { file: site.file, id: site.reference.owner };
                        let target = edge.targets().find(|def| wanted.contains(def));
                        let mut others = Vec::from_iter(
                            (target.is_some() || is_heir).then_some(site.reference.alias),
                        );
                        if is_heir && site.reference.role() == Role::Base {
                            classes.insert(heir);
                            others.extend(chart.definition(heir).map(|it| it.name));
                        }
                        let others = others
                            .into_iter()
                            .map(|name| facts.text(name))
                            .filter(|it| !it.is_empty() && !done.contains(*it));
                        names.extend(others.map(|name| (name.to_owned(), Sought::default())));
                        match target {
                            Some(target) => uses.bound.push(Use { site, target, edge }),
                            None if edge.grade != crate::Grade::Proven
                                && bases.contains(&edge.target) =>
                            {
                                uses.possible.push(Possible { site, cause: None })
                            }
                            None if sought.is_some_and(|it| it.is_member)
                                && *is_override.entry(edge.target).or_insert_with(|| {
                                    self.all_overridden(edge.target)
                                        .iter()
                                        .any(|it| wanted.contains(it))
                                }) =>
                            {
                                uses.possible.push(Possible { site, cause: None })
                            }
                            None => {}
                        }
                    }
                    Binding::Declined(cause)
                        if sought.is_some_and(|it| cause.may_hide(it.is_member)) =>
                    {
                        uses.possible.push(Possible { site, cause: Some(cause) })
                    }
                    _ => {}
                }
            }
        }
        uses.bound.sort_by_key(|it| (it.site.file, it.site.reference.at));
        uses.bound.dedup_by_key(|it| (it.site.file, it.site.reference.at, it.target));
        uses
    }

    /// Follows users of users for `depth` levels, unless a level would start from more than `most`.
    pub fn walk_users(&mut self, targets: &[Def], depth: usize, most: usize) -> Walk<'c> {
        let mut seen: FxHashSet<Def> = targets.iter().copied().collect();
        let mut walk = Walk { levels: Vec::new(), frontier: targets.to_vec() };
        while walk.levels.len() < depth
            && !walk.frontier.is_empty()
            && (walk.levels.is_empty() || walk.frontier.len() <= most)
        {
            let uses = self.uses(&walk.frontier);
            let users = uses.bound.iter().map(|it| it.site.user(self.chart));
            walk.frontier =
                users.filter(|user| user.id != DefId::MODULE && seen.insert(*user)).collect();
            walk.levels.push(uses);
        }
        walk
    }

    /// What the code of `def` is bound to, its members' included, in order and once each.
    pub fn used_by(&mut self, def: Def) -> Vec<(Def, crate::Grade)> {
        let (chart, mut seen) = (self.chart, FxHashSet::default());
        let Some(definition) = chart.definition(def) else { return Vec::new() };
        let all = chart.facts(def.file).references;
        let later = &all[all.partition_point(|it| it.at < definition.start)..];
        let own = later
            .iter()
            .take_while(|it| it.at < definition.end)
            .filter(|it| (def.id..definition.after).contains(&it.owner));
        let edges = own.filter_map(|it| {
            if let Binding::Bound(edge) = self.bind(def.file, it) { Some(edge) } else { None }
        });
        let targets = edges.flat_map(|edge| {
            [Some(edge.target), edge.constructor]
                .into_iter()
                .flatten()
                .map(move |it| (it, edge.grade))
        });
        let is_outside =
            |it: &Def| it.file != def.file || !(def.id..definition.after).contains(&it.id);
        targets.filter(|(target, _)| is_outside(target) && seen.insert(*target)).collect()
    }
}
