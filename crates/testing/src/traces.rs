//! A record in the form in which it is changed: for each unit, all that it reached.

use std::collections::BTreeMap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::files::{ABSENT, is_output};
use crate::present::Present;
use crate::record::{Entry, Generation, Packed, Part, Record, Source, State, Unit, Units};
use crate::selection::Selection;

/// How many generations back a test's last pass can be found.
const GENERATIONS_KEPT: usize = 64;

#[derive(Default)]
pub(crate) struct Trace {
    pub unit: Unit,
    /// Places in [`Traces::subjects`].
    pub subjects: Vec<u32>,
    /// The names of units that are no tests.
    pub shares: Vec<String>,
}

pub(crate) struct Traces {
    pub subjects: IndexSet<(Source, Part), FxBuildHasher>,
    /// By whether it is a test, and its name. The first is what all tests share.
    pub all: IndexMap<(bool, String), Trace, FxBuildHasher>,
    pub generation: u32,
    past: Vec<Generation>,
}

impl Traces {
    pub fn of(record: &Record) -> Self {
        let units = record.units.get();
        let (mut subjects, mut reached) = (IndexSet::default(), vec![Vec::new(); units.len()]);
        for entry in &record.entries {
            for (part, reaching) in entry.reach.get() {
                let (at, _) = subjects.insert_full((entry.source.clone(), part));
                reaching.below(units.len()).for_each(|unit| reached[unit as usize].push(at as u32));
            }
        }
        let trace = |(unit, subjects): (&Unit, Vec<u32>)| {
            let shares = unit
                .shares
                .iter()
                .filter_map(|it| Some(units.get(*it as usize)?.name.clone()))
                .collect();
            ((unit.is_test, unit.name.clone()), Trace { unit: unit.clone(), subjects, shares })
        };
        let mut all = IndexMap::from_iter([((false, String::new()), Trace::default())]);
        all.extend(units.iter().zip(reached).map(trace));
        Self { subjects, all, generation: record.generation, past: record.past.get() }
    }

    /// Brought forward to the present: the tests that a change reaches are marked as stale.
    pub fn carried(record: &Record, selection: &Selection) -> Self {
        let mut traces = Self::of(record);
        if !selection.differing.is_empty() && !record.entries.is_empty() {
            traces.past.push((record.generation, selection.differing.clone()));
            traces.generation += 1;
        }
        for (id, test) in selection.tests() {
            let Some(Trace { unit, .. }) = traces.all.get_mut(&(true, test.name.clone())) else {
                continue;
            };
            unit.stale = selection.staleness(id).map(str::to_owned);
            unit.last_green =
                if unit.is_green() { Some(traces.generation) } else { unit.last_green };
        }
        traces
    }

    pub fn subject(&mut self, source: Source, part: Part) -> u32 {
        self.subjects.insert_full((source, part)).0 as u32
    }

    pub fn trace(&mut self, is_test: bool, name: &str) -> &mut Trace {
        let blank = || Trace {
            unit: Unit { name: name.to_owned(), is_test, ..Unit::default() },
            ..Trace::default()
        };
        self.all.entry((is_test, name.to_owned())).or_insert_with(blank)
    }

    /// Takes the passes that it lacks from the imported `other`, which has been carried to the same tree.
    pub fn merge(&mut self, other: Self) {
        let places = Vec::from_iter(
            other.subjects.into_iter().map(|(source, part)| self.subject(source, part)),
        );
        let generation = self.generation;
        for ((is_test, name), theirs) in other.all {
            let is_known = self.all.contains_key(&(is_test, name.clone()));
            let ours = self.trace(is_test, &name);
            let subjects = theirs.subjects.iter().map(|it| places[*it as usize]);
            if !is_test {
                ours.subjects.extend(subjects);
                ours.unit.blind = ours.unit.blind.take().or(theirs.unit.blind);
                ours.unit.uses_network |= theirs.unit.uses_network;
            } else if !is_known
                || theirs.unit.is_green() && !ours.unit.is_green() && !ours.unit.has_failed
            {
                let last_green = theirs.unit.is_green().then_some(generation);
                let unit = Unit { is_imported: true, last_green, ..theirs.unit };
                *ours = Trace { unit, subjects: subjects.collect(), shares: theirs.shares };
            }
        }
    }

    /// `like` gives the key, and the outlines that are still good. `contents` overrides what sources hold.
    pub fn pack(
        mut self,
        like: &Record,
        present: &Present,
        contents: &FxHashMap<Source, u64>,
    ) -> Record {
        let shared =
            rustc_hash::FxHashSet::from_iter(self.all.values().flat_map(|it| it.shares.clone()));
        self.all.retain(|(is_test, name), _| *is_test || name.is_empty() || shared.contains(name));
        let mut reaching = vec![None::<Units>; self.subjects.len()];
        for (id, trace) in (0..).zip(self.all.values_mut()) {
            trace.subjects.sort_unstable();
            trace.subjects.dedup();
            trace
                .subjects
                .iter()
                .for_each(|it| reaching[*it as usize].get_or_insert_default().push(id));
        }
        let listed = present.files.listed.iter().map(|(path, _)| Source::file(path));
        let listed = listed
            .chain(contents.keys().cloned())
            .filter(|it| like.entry(it).is_some() || !is_output(it.name()));
        let mut sources = BTreeMap::from_iter(listed.map(|it| (it, Vec::new())));
        for ((source, part), units) in self.subjects.into_iter().zip(reaching) {
            // These two say something of a file even with no units.
            let is_kept =
                matches!(part, Part::Watched(_) | Part::Load) && sources.contains_key(&source);
            if units.is_some() || is_kept {
                sources.entry(source).or_default().push((part, units.unwrap_or_default()));
            }
        }
        let entry = |(source, reach): (Source, Vec<(Part, Units)>)| {
            let state = match contents.get(&source) {
                Some(&content) => State { content, outline: Packed::default() },
                None => present.state(&source, like),
            };
            (state.content != ABSENT || !reach.is_empty()).then(|| Entry {
                source,
                state,
                reach: Packed::of(&reach),
            })
        };
        let unit = |trace: &Trace| {
            let shares =
                trace.shares.iter().filter_map(|it| self.all.get_index_of(&(false, it.clone())));
            Unit { shares: shares.map(|it| it as u32).collect(), ..trace.unit.clone() }
        };
        let units = Vec::from_iter(self.all.values().map(unit));
        let oldest = units.iter().filter(|it| it.is_test).filter_map(|it| it.last_green).min();
        self.past.retain(|(generation, _)| oldest.is_some_and(|it| it <= *generation));
        self.past.drain(..self.past.len().saturating_sub(GENERATIONS_KEPT));
        Record {
            key: like.key.clone(),
            facts_format: jackstay_chart::facts::FORMAT.to_owned(),
            is_complete: like.is_complete,
            generation: self.generation,
            units: Packed::of(&units),
            entries: sources.into_iter().filter_map(entry).collect(),
            past: Packed::of(&self.past),
            absorbed: like.absorbed.clone(),
        }
    }
}
