//! Remembers answers so that none depends on the order of the questions.
//!
//! An answer that was worked out inside a cycle depends on where the cycle was entered. It is kept only
//! until that cycle is left.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Python;

const DEEPEST: u32 = 300;

/// How many answers inside cycles one reference may take.
const MOST_STEPS: u32 = 3_000;

pub struct Table<K, V>(FxHashMap<K, State<V>>);

enum State<V> {
    /// It is being worked out, at this depth.
    Open(u32),
    /// With the depth that it took, which counts as if it were worked out again.
    Known(V, u32),
    /// It rests on the open question at `depth`, and holds for as long as that has this `number`.
    Passing { value: V, depth: u32, number: u64 },
}

#[derive(Default)]
pub struct Progress {
    /// The number of each open question, the outermost first.
    open: Vec<u64>,
    asked: u64,
    /// The least depth that a cycle has led back to.
    cycle: Option<u32>,
    deepest: u32,
    steps: u32,
    is_exhausted: bool,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl Progress {
    /// Ends a reference's work. Gives whether it was cut short.
    pub fn finish(&mut self) -> bool {
        (self.steps, self.deepest, self.cycle) = (0, 0, None);
        std::mem::take(&mut self.is_exhausted)
    }

    fn lean_on(&mut self, depth: u32) {
        self.cycle = Some(self.cycle.map_or(depth, |other| other.min(depth)));
    }

    fn reach(&mut self, depth: u32) {
        self.deepest = self.deepest.max(depth);
        self.is_exhausted |= depth > DEEPEST || self.steps > MOST_STEPS;
    }
}

impl Python<'_> {
    /// A question that leads back to itself gets the default there.
    pub(super) fn remember<K: Copy + Eq + Hash, V: Clone + Default>(
        &mut self,
        table: fn(&mut Self) -> &mut Table<K, V>,
        key: K,
        work: impl FnOnce(&mut Self) -> V,
    ) -> V {
        if self.progress.is_exhausted {
            return V::default();
        }
        let own = self.progress.open.len() as u32;
        match table(self).0.get(&key) {
            Some(&State::Known(ref value, height)) => {
                let value = value.clone();
                self.progress.reach(own + height);
                return value;
            }
            Some(&State::Open(depth)) => {
                self.progress.lean_on(depth);
                return V::default();
            }
            Some(&State::Passing { ref value, depth, number }) => {
                let value = value.clone();
                if self.progress.open.get(depth as usize) == Some(&number) {
                    self.progress.lean_on(depth);
                    return value;
                }
            }
            None => {}
        }
        self.progress.reach(own);
        if self.progress.is_exhausted {
            return V::default();
        }
        table(self).0.insert(key, State::Open(own));
        let progress = &mut self.progress;
        progress.asked += 1;
        progress.open.push(progress.asked);
        let outer = (progress.cycle.take(), std::mem::replace(&mut progress.deepest, own));
        let value = work(self);

        let progress = &mut self.progress;
        progress.open.pop();
        let (cycle, height) = (progress.cycle, progress.deepest - own);
        (progress.cycle, progress.deepest) = (outer.0, progress.deepest.max(outer.1));
        progress.steps += u32::from(cycle.is_some());
        let state = match cycle {
            _ if progress.is_exhausted => None,
            None => Some(State::Known(value.clone(), height)),
            Some(depth) => progress.open.get(depth as usize).copied().map(|number| {
                progress.lean_on(depth);
                State::Passing { value: value.clone(), depth, number }
            }),
        };
        match state {
            Some(state) => table(self).0.insert(key, state),
            None => table(self).0.remove(&key),
        };
        value
    }
}
