//! The questions for which every reference is bound.

use std::collections::BTreeMap;

use jackstay_syntax::facts::{DefId, Flags, Kind, Role, hash_of};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::uses::Site;
use crate::{Binder, Binding, Cause, Def, Dialect, FileId, Grade};

#[derive(Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ChartCounts")]
pub struct Counts {
    /// By language.
    pub files: BTreeMap<&'static str, usize>,
    /// A file's own module is not counted.
    #[schemars(with = "BTreeMap<String, usize>")]
    pub definitions: BTreeMap<Kind, usize>,
    #[schemars(with = "BTreeMap<String, usize>")]
    pub edges: BTreeMap<Grade, usize>,
    #[schemars(with = "BTreeMap<String, usize>")]
    pub declined: BTreeMap<Cause, usize>,
}

/// How much each definition is used.
pub struct Demand {
    /// How many other definitions use it, and in how many files.
    pub users: FxHashMap<Def, (usize, usize)>,
    /// The names of the references that were not bound, and whether only a member could be meant.
    unbound: FxHashSet<(u64, bool)>,
    /// The classes and impls that take after something which is not in the chart.
    foreign_heirs: FxHashSet<Def>,
}

impl Binder<'_> {
    pub fn count(&mut self) -> Counts {
        let (chart, mut counts) = (self.chart, Counts::default());
        let files: Vec<FileId> = chart.files().collect();
        let tallies = self.map_files(&files, |binder, file| {
            let facts = chart.facts(file);
            let (mut kinds, mut grades, mut causes) =
                ([0; Kind::ALL.len()], [0; Grade::ALL.len()], [0; Cause::ALL.len()]);
            facts
                .definitions
                .iter()
                .skip(1)
                .for_each(|definition| kinds[definition.kind() as usize] += 1);
            for reference in facts.references {
                match binder.bind(file, reference) {
                    Binding::Bound(edge) => grades[edge.grade as usize] += 1,
                    Binding::Declined(cause) => causes[cause as usize] += 1,
                    Binding::Local => {}
                }
            }
            (kinds, grades, causes)
        });
        fn add<K: Ord + Copy>(totals: &mut BTreeMap<K, usize>, keys: &[K], more: &[usize]) {
            let found = keys.iter().zip(more).filter(|(_, count)| **count > 0);
            found.for_each(|(key, count)| *totals.entry(*key).or_default() += count);
        }
        for (file, (kinds, grades, causes)) in files.iter().zip(tallies) {
            add(&mut counts.files, chart.dialect(*file).language().as_slice(), &[1]);
            add(&mut counts.definitions, Kind::ALL, &kinds);
            add(&mut counts.edges, &Grade::ALL, &grades);
            add(&mut counts.declined, &Cause::ALL, &causes);
        }
        counts
    }

    pub fn demand(&mut self) -> Demand {
        let (chart, files) = (self.chart, Vec::from_iter(self.chart.files()));
        let found = self.map_files(&files, |binder, file| {
            let (facts, mut edges, mut unbound, mut heirs) =
                (chart.facts(file), Vec::new(), FxHashSet::default(), Vec::new());
            for reference in facts.references {
                let user = Site { file, reference }.user(chart);
                match binder.bind(file, reference) {
                    Binding::Bound(edge) => {
                        let is_outside = |it: &Def| {
                            it.file != file
                                || facts.definition(it.id).is_none_or(|own| {
                                    !(it.id..own.after).contains(&reference.owner)
                                })
                        };
                        edges.extend(
                            edge.targets().filter(is_outside).map(|target| (target, user.id)),
                        );
                    }
                    Binding::Declined(cause) => {
                        heirs.extend(
                            (reference.role() == Role::Base)
                                .then_some(Def { file, id: reference.owner }),
                        );
                        unbound.extend(cause.may_hide(true).then(|| {
                            (hash_of(facts.text(reference.name)), !cause.may_hide(false))
                        }));
                    }
                    Binding::Local => {}
                }
            }
            edges.sort_unstable();
            edges.dedup();
            (edges, unbound, heirs)
        });
        let mut demand = Demand {
            users: FxHashMap::default(),
            unbound: FxHashSet::default(),
            foreign_heirs: FxHashSet::default(),
        };
        for (edges, unbound, heirs) in found {
            for same in edges.chunk_by(|a, b| a.0 == b.0) {
                let (users, files) = demand.users.entry(same[0].0).or_default();
                (*users, *files) = (*users + same.len(), *files + 1);
            }
            demand.unbound.extend(unbound);
            demand.foreign_heirs.extend(heirs);
        }
        demand
    }

    /// Those that nothing in the chart uses or possibly uses, and that nothing outside calls unasked.
    /// A member of an orphan is not listed besides.
    pub fn orphans(&mut self, demand: &Demand) -> Vec<Def> {
        let (chart, files) = (self.chart, Vec::from_iter(self.chart.files()));
        let overridden = self.map_files(&files, |binder, file| {
            let members = chart
                .facts(file)
                .ids()
                .map(|(id, _)| Def { file, id })
                .filter(|def| chart.is_member(*def));
            Vec::from_iter(members.flat_map(|def| binder.overridden(def)))
        });
        let overridden = FxHashSet::from_iter(overridden.into_iter().flatten());
        let found = self.map_files(&files, |binder, file| {
            let (facts, mut orphans, mut next) = (chart.facts(file), Vec::new(), DefId::MODULE);
            let is_needed = |binder: &mut Binder, id: DefId| {
                let (def, Some(definition)) = (Def { file, id }, facts.definition(id)) else {
                    return true;
                };
                let (name, is_member) =
                    (hash_of(facts.text(definition.name)), chart.is_member(def));
                definition.kind() == Kind::Test
                    || definition.flags.intersects(Flags::ENTRY | Flags::OVERLOAD)
                    || demand.users.contains_key(&def)
                    || overridden.contains(&def)
                    || demand.unbound.contains(&(name, false))
                    || is_member
                        && (demand.unbound.contains(&(name, true))
                            || !binder.overridden(def).is_empty())
                    || demand.foreign_heirs.contains(&Def { file, id: definition.parent })
            };
            for (id, definition) in facts.ids().skip(1) {
                // A tuple's fields and an object's keys are used by using the whole.
                let holder = facts.definition(definition.parent).map(|it| it.kind());
                let is_part = match chart.dialect(file) {
                    Dialect::Rust => facts.text(definition.name).starts_with(char::is_numeric),
                    _ => {
                        matches!(definition.kind(), Kind::Field | Kind::Method)
                            && holder != Some(Kind::Class)
                    }
                };
                let is_listed = !is_part
                    && !matches!(definition.kind(), Kind::Module | Kind::Impl)
                    && !definition.flags.intersects(Flags::LOCAL | Flags::CONSTRUCTOR);
                let holds_a_test =
                    || facts.members(id).any(|(_, member)| member.kind() == Kind::Test);
                if id >= next && is_listed && !is_needed(binder, id) && !holds_a_test() {
                    orphans.push(Def { file, id });
                    next = definition.after;
                }
            }
            orphans
        });
        found.concat()
    }
}
