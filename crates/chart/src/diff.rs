//! What differs between two charts, definition by definition.
//!
//! A definition is matched to its older self by its place, then by its shape, and last by its name. A match
//! that could be made in two ways is not made, and shows as a removal and an addition.

use std::hash::Hash;

use jackstay_syntax::facts::{DefId, Definition, Flags, Kind};
use rustc_hash::{FxHashMap, FxHashSet};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Chart, Def, Dialect, FileId};

/// In bytes. Shorter bodies are alike by chance.
const SHORTEST_TELLING_BODY: u32 = 24;

/// How long a chain of renamed definitions, each using the last, is followed.
const MOST_RENAME_ROUNDS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ChartChange")]
pub enum Change {
    Added,
    Removed,
    Renamed,
    Moved,
    Signature,
    Body,
}

impl Change {
    pub const ALL: [Self; 6] =
        [Self::Added, Self::Removed, Self::Renamed, Self::Moved, Self::Signature, Self::Body];

    pub fn name(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Renamed => "renamed",
            Self::Moved => "moved",
            Self::Signature => "signature",
            Self::Body => "body",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Difference {
    pub old: Option<Def>,
    pub new: Option<Def>,
    /// Never empty, and in order. A changed signature is not also a changed body.
    pub changes: Vec<Change>,
}

pub struct Diff {
    pub differences: Vec<Difference>,
    /// Those of the older chart that differ, and those of the newer.
    pub files: [Vec<FileId>; 2],
    /// The older self of each definition in the files that differ.
    pub older: FxHashMap<Def, Def>,
}

/// One chart's definitions in the files that differ.
struct Side<'c> {
    chart: &'c Chart,
    defs: Vec<Def>,
    /// With those that lie outside their parent, as `A.prototype.b` does.
    members: FxHashMap<Def, Vec<Def>>,
    partners: FxHashMap<Def, Def>,
}

impl<'c> Side<'c> {
    fn of(chart: &'c Chart, files: &[FileId]) -> Self {
        let files = files.iter().filter(|file| chart.dialect(**file) != Dialect::Manifest);
        let defs = files.flat_map(|&file| {
            let named = chart.facts(file).ids().filter(|(_, it)| !it.flags.contains(Flags::LOCAL));
            named.map(move |(id, _)| Def { file, id })
        });
        let (members, partners) = Default::default();
        let mut side = Self { chart, defs: defs.collect(), members, partners };
        for &def in &side.defs {
            side.parent(def)
                .into_iter()
                .for_each(|it| side.members.entry(it).or_default().push(def));
        }
        side
    }

    fn get(&self, def: Def) -> Definition {
        self.chart.definition(def).copied().unwrap_or_default()
    }

    fn name(&self, def: Def) -> (&'c str, &'c str) {
        let (facts, definition) = (self.chart.facts(def.file), self.get(def));
        (facts.text(definition.name), facts.text(definition.aspect))
    }

    fn parent(&self, def: Def) -> Option<Def> {
        (def.id != DefId::MODULE).then(|| Def { id: self.get(def).parent, ..def })
    }

    fn members(&self, def: Def) -> &[Def] {
        self.members.get(&def).map_or(&[], Vec::as_slice)
    }

    fn member_names(&self, def: Def) -> Vec<&'c str> {
        self.members(def).iter().map(|member| self.name(*member).0).collect()
    }

    /// A field has so little code that its place among its neighbours is part of its shape.
    fn rank(&self, def: Def) -> Option<usize> {
        let parent = self
            .parent(def)
            .filter(|_| matches!(self.get(def).kind(), Kind::Field | Kind::Variant))?;
        self.members(parent).binary_search(&def).ok()
    }

    fn unmatched<K: Hash + Eq>(
        &self,
        defs: &[Def],
        key: impl Fn(Def) -> Option<K>,
    ) -> FxHashMap<K, Vec<Def>> {
        let mut groups = FxHashMap::<K, Vec<Def>>::default();
        for def in defs.iter().filter(|def| !self.partners.contains_key(def)) {
            key(*def).into_iter().for_each(|key| groups.entry(key).or_default().push(*def));
        }
        groups
    }
}

struct Matching<'c> {
    old: Side<'c>,
    new: Side<'c>,
}

impl<'c> Matching<'c> {
    /// Also matches their members by name.
    fn pair(&mut self, old: Def, new: Def) {
        let mut pending = vec![(old, new)];
        while let Some((old, new)) = pending.pop() {
            if self.old.partners.contains_key(&old) || self.new.partners.contains_key(&new) {
                continue;
            }
            self.old.partners.insert(old, new);
            self.new.partners.insert(new, old);
            let [olds, mut news] = [(&self.old, old), (&self.new, new)].map(|(side, def)| {
                side.unmatched(side.members(def), |it| {
                    Some((side.name(it), side.get(it).kind() == Kind::Impl))
                })
            });
            for (name, mut olds) in olds {
                // Of several with one name, those that have not changed find each other first.
                let mut news = news.remove(&name).unwrap_or_default();
                olds.retain(|old| {
                    let same = news.iter().position(|new| {
                        self.new.get(*new).shape_hash == self.old.get(*old).shape_hash
                    });
                    same.map(|at| pending.push((*old, news.remove(at)))).is_none()
                });
                pending.extend(olds.into_iter().zip(news));
            }
        }
    }

    /// Matches those that alone have their key, on both sides. The outer ones go first.
    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(&Side<'c>, Def, bool) -> Option<K>) {
        let olds = self.old.unmatched(&self.old.defs, |def| key(&self.old, def, true));
        let news = self.new.unmatched(&self.new.defs, |def| key(&self.new, def, false));
        let only = |(key, olds): (K, Vec<Def>)| match (olds.as_slice(), news.get(&key)?.as_slice())
        {
            ([old], [new]) => Some((*old, *new)),
            _ => None,
        };
        let mut pairs: Vec<_> = olds.into_iter().filter_map(only).collect();
        pairs.sort_unstable();
        pairs.into_iter().for_each(|(old, new)| self.pair(old, new));
    }

    fn match_all(&mut self) {
        let holds_many =
            |side: &Side<'c>, def| Some(side.member_names(def)).filter(|names| names.len() > 1);
        let stands_alone = |side: &Side, def| {
            !matches!(side.get(def).kind(), Kind::Field | Kind::Variant | Kind::Module)
        };
        self.pair_by(|side, def, _| (def.id == DefId::MODULE).then(|| side.chart.path(def.file)));
        self.pair_by(|side, def, _| {
            (def.id == DefId::MODULE && side.get(def).after.0 > 1).then(|| side.get(def).shape_hash)
        });
        self.pair_by(|side, def, _| Some((side.get(def).kind(), holds_many(side, def)?)));
        self.pair_by(|side, def, _| {
            stands_alone(side, def).then(|| (side.name(def), side.get(def).shape_hash))
        });
        self.pair_in_place();
        self.pair_in_place();
        let is_top = |side: &Side, def| stands_alone(side, def) && !side.chart.is_member(def);
        self.pair_by(|side, def, _| {
            is_top(side, def).then(|| (side.name(def), side.get(def).kind()))
        });
        let has_code =
            |side: &Side, def| side.get(def).end > side.get(def).body_at + SHORTEST_TELLING_BODY;
        self.pair_by(|side, def, _| {
            (stands_alone(side, def) && has_code(side, def)).then(|| side.get(def).shape_hash)
        });
        self.pair_by(|side, def, _| {
            let shapes = Vec::from_iter(side.members(def).iter().map(|it| side.get(*it)));
            let has_method = shapes.iter().any(|it| it.kind() == Kind::Method);
            has_method.then(|| Vec::from_iter(shapes.iter().map(|it| it.shape_hash)))
        });
        for _ in 0..MOST_RENAME_ROUNDS {
            let matched = self.new.partners.len();
            self.pair_through_renames();
            if matched == self.new.partners.len() {
                break;
            }
        }
    }

    /// Code that uses something renamed has another shape. It is known by using the same things in the
    /// same order, and what holds it is known by that.
    fn pair_through_renames(&mut self) {
        let pairs = self
            .old
            .partners
            .iter()
            .map(|(old, new)| (self.old.name(*old).0, self.new.name(*new).0));
        let renames: FxHashMap<&str, &str> = pairs.filter(|(old, new)| old != new).collect();
        let new_names: FxHashSet<&str> = renames.values().copied().collect();
        self.pair_by(|side, def, is_old| {
            let (name, aspect) =
                Some(side.name(def)).filter(|_| side.get(def).kind() == Kind::Impl)?;
            Some((if is_old { *renames.get(name)? } else { name }, aspect))
        });
        self.pair_by(|side, def, is_old| {
            let (it, facts) = (side.get(def), side.chart.facts(def.file));
            let inside = facts.references
                [facts.references.partition_point(|one| one.at < it.start)..]
                .iter();
            let names = inside
                .take_while(|one| one.at < it.end && !renames.is_empty())
                .map(|one| facts.text(one.name));
            let names = Vec::from_iter(
                names.map(|name| renames.get(name).filter(|_| is_old).copied().unwrap_or(name)),
            );
            let is_telling =
                def.id != DefId::MODULE && names.iter().any(|name| new_names.contains(name));
            is_telling.then_some((it.kind(), side.members(def).len(), names))
        });
        self.pair_by(|side, def, is_old| {
            let first = side.members(def).first().filter(|_| def.id != DefId::MODULE)?;
            let partner = side.partners.get(first)?;
            Some((side.get(def).kind(), *if is_old { partner } else { first }))
        });
        self.pair_in_place();
    }

    /// Those with one shape and one parent.
    fn pair_in_place(&mut self) {
        self.pair_by(|side, def, is_old| {
            let parent = side.parent(def)?;
            let parent = if is_old { parent } else { *side.partners.get(&parent)? };
            Some((parent, side.get(def).shape_hash, side.rank(def)))
        });
    }

    fn changes(&self, old: Def, new: Def) -> Vec<Change> {
        let (before, after) = (self.old.get(old), self.new.get(new));
        let is_renamed = self.old.name(old) != self.new.name(new);
        let is_moved = match self.old.parent(old) {
            Some(parent) => self.old.partners.get(&parent).copied() != self.new.parent(new),
            None => self.old.chart.path(old.file) != self.new.chart.path(new.file),
        };
        let has_new_signature = before.signature_hash != after.signature_hash;
        let has_members = !self.old.members(old).is_empty();
        let has_new_body = match is_renamed {
            true => before.shape_hash != after.shape_hash && !has_members,
            false => before.body_hash != after.body_hash,
        };
        let all = [
            (is_renamed, Change::Renamed),
            (is_moved, Change::Moved),
            (has_new_signature, Change::Signature),
            (has_new_body && !has_new_signature, Change::Body),
        ];
        all.into_iter().filter(|(is_so, _)| *is_so).map(|(_, change)| change).collect()
    }
}

pub fn diff(old: &Chart, new: &Chart) -> Diff {
    let files = old.files_unlike(new);
    let mut matching = Matching { old: Side::of(old, &files[0]), new: Side::of(new, &files[1]) };
    matching.match_all();
    let mut differences = Vec::new();
    for &def in &matching.new.defs {
        let older = matching.new.partners.get(&def).copied();
        let changes = older.map_or(vec![Change::Added], |older| matching.changes(older, def));
        differences.extend((!changes.is_empty()).then_some(Difference {
            old: older,
            new: Some(def),
            changes,
        }));
    }
    let gone = matching.old.defs.iter().filter(|def| !matching.old.partners.contains_key(def));
    differences.extend(gone.map(|def| Difference {
        old: Some(*def),
        new: None,
        changes: vec![Change::Removed],
    }));
    let place = |it: &Difference| {
        it.new.map(|def| new.path(def.file)).or(it.old.map(|def| old.path(def.file)))
    };
    differences.sort_by_key(place);
    // A file that cannot be parsed has not thereby lost its definitions.
    let is_blank = |path| new.file_at(path).is_some_and(|it| new.facts(it).definitions.is_empty());
    differences.retain(|it| it.new.is_some() || !place(it).is_some_and(is_blank));
    Diff { differences, files, older: matching.new.partners }
}
