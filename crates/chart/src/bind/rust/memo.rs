//! Remembers answers to questions that may lead back to themselves.

use std::hash::Hash;

use jackstay_syntax::with_stack;
use rustc_hash::FxHashMap;

use super::{Memos, Rust};

const MOST_DEPTH: usize = 400;
const MOST_STEPS: u32 = 400_000;

/// After each so many open questions, this much stack is made sure of.
const LEVELS_PER_STACK: usize = 32;
const STACK_BYTES: usize = 1 << 20;

/// An answer that rests on an open question holds only as long as that is open.
#[derive(Clone, Copy)]
struct Question {
    depth: usize,
    serial: u64,
}

pub struct Memo<K, V>(FxHashMap<K, (V, Option<Question>)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

#[derive(Default)]
pub struct Progress {
    /// The serial number of each open question, with the outermost one that it rests on.
    open: Vec<(u64, usize)>,
    asked: u64,
    steps: u32,
    pub is_exhausted: bool,
}

impl Progress {
    pub fn restart(&mut self) {
        (self.steps, self.is_exhausted) = (0, false);
    }

    /// False once the limit is reached.
    pub fn step(&mut self) -> bool {
        self.steps = self.steps.saturating_add(1);
        self.is_exhausted |= self.steps > MOST_STEPS || self.open.len() > MOST_DEPTH;
        !self.is_exhausted
    }

    fn rest_on(&mut self, depth: usize) {
        if let Some((_, outermost)) = self.open.last_mut() {
            *outermost = depth.min(*outermost);
        }
    }
}

impl<'c> Rust<'c> {
    /// `meanwhile` is the answer if the question comes up again while it is being answered.
    pub(super) fn remembered<K: Hash + Eq + Copy, V: Clone>(
        &mut self,
        table: for<'a> fn(&'a mut Memos<'c>) -> &'a mut Memo<K, V>,
        key: K,
        meanwhile: V,
        answer: impl FnOnce(&mut Self) -> V,
    ) -> V {
        match table(&mut self.memos).0.get(&key).cloned() {
            Some((known, None)) => return known,
            Some((known, Some(Question { depth, serial })))
                if self.progress.open.get(depth).is_some_and(|it| it.0 == serial) =>
            {
                self.progress.rest_on(depth);
                return known;
            }
            _ if !self.progress.step() => return meanwhile,
            _ => {}
        }
        self.progress.asked += 1;
        let (depth, serial) = (self.progress.open.len(), self.progress.asked);
        self.progress.open.push((serial, depth));
        table(&mut self.memos).0.insert(key, (meanwhile, Some(Question { depth, serial })));
        let value = match (depth + 1).is_multiple_of(LEVELS_PER_STACK) {
            true => with_stack(STACK_BYTES, || answer(self)),
            false => answer(self),
        };
        let outermost = self.progress.open.pop().map_or(depth, |it| it.1);
        if !self.progress.is_exhausted {
            let rests_on = self
                .progress
                .open
                .get(outermost)
                .map(|it| Question { depth: outermost, serial: it.0 });
            self.progress.rest_on(outermost);
            table(&mut self.memos).0.insert(key, (value.clone(), rests_on));
        }
        value
    }
}
