//! Remembers a binder's answers so that none depends on the order of the questions.
//!
//! An answer that was worked out inside a cycle depends on where the cycle was entered. It is kept only
//! until that cycle is left.

use std::hash::Hash;

use jackstay_syntax::with_stack;
use rustc_hash::FxHashMap;

/// After each so many open questions, this much stack is made sure of.
const LEVELS_PER_STACK: u32 = 32;
const STACK_BYTES: usize = 1 << 20;

/// What one reference may take.
#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub depth: u32,
    pub steps: u32,
    /// Of the steps, those whose answers lay inside a cycle.
    pub in_cycles: u32,
}

pub(super) struct Table<K, V>(FxHashMap<K, State<V>>);

enum State<V> {
    /// It is being worked out, at this depth.
    Open(u32),
    /// With the depth that it took, which counts as if it were worked out again.
    Known(V, u32),
    /// It rests on the open question at `depth`, and holds for as long as that has this `number`.
    Passing { value: V, depth: u32, number: u64 },
}

pub(super) struct Progress {
    limits: Limits,
    /// The number of each open question, the outermost first.
    open: Vec<u64>,
    asked: u64,
    /// The least depth that a cycle has led back to.
    cycle: Option<u32>,
    deepest: u32,
    steps: u32,
    in_cycles: u32,
    is_exhausted: bool,
}

impl<K, V> Default for Table<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl Progress {
    pub fn new(limits: Limits) -> Self {
        let (open, asked, cycle, deepest, steps, in_cycles, is_exhausted) = Default::default();
        Self { limits, open, asked, cycle, deepest, steps, in_cycles, is_exhausted }
    }

    /// Ends a reference's work. Gives whether it was cut short.
    pub fn finish(&mut self) -> bool {
        (self.steps, self.in_cycles, self.deepest, self.cycle) = (0, 0, 0, None);
        std::mem::take(&mut self.is_exhausted)
    }

    /// False once the reference has to be given up.
    pub fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.reach(self.open.len() as u32);
        !self.is_exhausted
    }

    fn lean_on(&mut self, depth: u32) {
        self.cycle = Some(self.cycle.map_or(depth, |other| other.min(depth)));
    }

    fn reach(&mut self, depth: u32) {
        let Limits { depth: deepest, steps, in_cycles } = self.limits;
        self.deepest = self.deepest.max(depth);
        self.is_exhausted |= depth > deepest || self.steps > steps || self.in_cycles > in_cycles;
    }
}

pub(super) trait Remembering: Sized {
    /// Its tables.
    type Known;

    fn memory(&mut self) -> (&mut Progress, &mut Self::Known);

    /// One level of recursion, or `otherwise` if there is no room for it.
    fn deeper<V>(&mut self, otherwise: V, work: impl FnOnce(&mut Self) -> V) -> V {
        let progress = self.memory().0;
        if !progress.step() {
            return otherwise;
        }
        progress.asked += 1;
        progress.open.push(progress.asked);
        let value = match (progress.open.len() as u32).is_multiple_of(LEVELS_PER_STACK) {
            true => with_stack(STACK_BYTES, || work(self)),
            false => work(self),
        };
        self.memory().0.open.pop();
        value
    }

    /// `otherwise` is also the answer to a question that leads back to itself.
    fn remember_or<K: Copy + Eq + Hash, V: Clone>(
        &mut self,
        table: fn(&mut Self::Known) -> &mut Table<K, V>,
        key: K,
        otherwise: V,
        work: impl FnOnce(&mut Self) -> V,
    ) -> V {
        let (progress, known) = self.memory();
        let own = progress.open.len() as u32;
        match table(known).0.get(&key) {
            _ if progress.is_exhausted => return otherwise,
            Some(State::Known(value, height)) => {
                progress.reach(own + height);
                return value.clone();
            }
            Some(State::Open(depth)) => {
                progress.lean_on(*depth);
                return otherwise;
            }
            Some(State::Passing { value, depth, number })
                if progress.open.get(*depth as usize) == Some(number) =>
            {
                progress.lean_on(*depth);
                return value.clone();
            }
            _ => table(known).0.insert(key, State::Open(own)),
        };
        let outer = (progress.cycle.take(), std::mem::replace(&mut progress.deepest, own));
        let value = self.deeper(otherwise, work);

        let (progress, known) = self.memory();
        let (cycle, height) = (progress.cycle, progress.deepest - own);
        (progress.cycle, progress.deepest) = (outer.0, progress.deepest.max(outer.1));
        progress.in_cycles += u32::from(cycle.is_some());
        let state = match cycle {
            _ if progress.is_exhausted => None,
            None => Some(State::Known(value.clone(), height)),
            Some(depth) => progress.open.get(depth as usize).copied().map(|number| {
                progress.lean_on(depth);
                State::Passing { value: value.clone(), depth, number }
            }),
        };
        match state {
            Some(state) => table(known).0.insert(key, state),
            None => table(known).0.remove(&key),
        };
        value
    }

    fn remember<K: Copy + Eq + Hash, V: Clone + Default>(
        &mut self,
        table: fn(&mut Self::Known) -> &mut Table<K, V>,
        key: K,
        work: impl FnOnce(&mut Self) -> V,
    ) -> V {
        self.remember_or(table, key, V::default(), work)
    }
}
