//! The judge that needs no model. It also ranks decisions for the one that does.

mod knowledge;
mod packages;
mod reading;
mod relation;
mod words;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::packages::Packages;
use self::reading::{Reader, Reading};
pub(crate) use self::relation::Relation;
use self::relation::relation;
use self::words::Stem;
use crate::decision::Decision;

/// With fewer decisions than this, no threads are started.
const MANY: usize = 500;

/// A word in a topic counts for this many in a choice.
const TOPIC_WEIGHT: f32 = 3.0;

/// Decisions as they were read, and which of them have each word.
pub(crate) struct Shelf<'d> {
    decisions: Vec<&'d Decision>,
    readings: Vec<Reading>,
    holders: FxHashMap<Stem, Vec<u32>>,
}

fn read(topic: &str, choice: &str) -> Reading {
    Reader::default().read(topic, choice)
}

pub(crate) fn between(a: &Decision, b: &Decision) -> Relation {
    relation(&read(&a.topic, &a.choice), &read(&b.topic, &b.choice))
}

impl<'d> Shelf<'d> {
    pub fn of(decisions: Vec<&'d Decision>) -> Self {
        let read_all = |some: &[&'d Decision]| {
            let mut reader = Reader::default();
            Vec::from_iter(some.iter().map(|it| reader.read(&it.topic, &it.choice)))
        };
        let readings: Vec<Reading> = match decisions.len() < MANY {
            true => read_all(&decisions),
            false => decisions.par_chunks(2 * MANY).flat_map_iter(read_all).collect(),
        };
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for (at, reading) in (0..).zip(&readings) {
            reading.keys().into_iter().for_each(|key| holders.entry(key).or_default().push(at));
        }
        Self { decisions, readings, holders }
    }

    /// Those that have anything in common with it, the nearest in meaning first.
    pub fn near(&self, topic: &str, choice: &str) -> Vec<(&'d Decision, Relation)> {
        let (own, mut scores) = (read(topic, choice), vec![0.0; self.readings.len()]);
        let asked = knowledge::KNOWLEDGE.questions.iter().enumerate().filter(|(_, it)| {
            choice.is_empty()
                && !it.is_common
                && own.subject.iter().all(|word| it.cues.contains(word))
        });
        // A topic alone may name a technology, or a question that others have answered in other words.
        let named = if choice.is_empty() { read(topic, topic).keys() } else { own.keys() };
        for key in named.into_iter().chain(asked.map(|(at, _)| at as Stem)) {
            let holders = self.holders.get(&key).map_or(&[][..], Vec::as_slice);
            let rarity = (1.0 + self.readings.len() as f32 / holders.len().max(1) as f32).ln();
            for at in holders.iter().map(|it| *it as usize) {
                let is_topical =
                    own.subject.contains(&key) && self.readings[at].subject.contains(&key);
                scores[at] += rarity * if is_topical { TOPIC_WEIGHT } else { 1.0 };
            }
        }
        let mut found = Vec::from_iter((0..scores.len()).filter(|at| scores[*at] > 0.0));
        found.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        let relate = |at: usize| match choice.is_empty() {
            true => (self.decisions[at], Relation::Unsure),
            false => (self.decisions[at], relation(&own, &self.readings[at])),
        };
        found.into_iter().map(relate).collect()
    }
}

/// Why the offline judge takes two decisions to clash, if it does.
pub fn clash_by_words(a: &Decision, b: &Decision) -> Option<String> {
    if let Relation::Conflicts { rationale, .. } = between(a, b) { Some(rationale) } else { None }
}
