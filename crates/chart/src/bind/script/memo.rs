//! Remembers answers, and bounds the work on one question.
//!
//! Invariant: an answer that met a cycle or a limit is not kept, and one that is kept counts for the
//! depth that it took. So what was asked before changes no answer that takes fewer than `MOST_STEPS`.

use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::barrels::{Place, Reach};
use super::meaning::Meaning;
use super::members::Lookup;
use super::types::{Env, Ty};
use super::{At, Script};
use crate::FileId;

/// A level takes up to some kilobytes of stack.
const MOST_DEPTH: u32 = 600;
const MOST_STEPS: u32 = 60_000;

/// An answer with the depth that it took, or none while it is being worked out.
pub type Table<K, V> = FxHashMap<K, Option<(V, u32)>>;

#[derive(Default)]
pub struct Memory<'c> {
    pub types: Table<At, Ty>,
    pub meanings: Table<(At, u8), Meaning>,
    pub scopes: Table<(FileId, u32, &'c str, u8), Meaning>,
    pub members: Table<(Ty, Ty, &'c str, bool), Lookup>,
    pub substitutions: Table<(Ty, Env), Ty>,
    pub barrels: Table<Place, Option<Rc<Reach>>>,
    pub reductions: Table<Ty, Ty>,
    depth: u32,
    deepest: u32,
    steps: u32,
    cuts: u32,
    is_exhausted: bool,
}

impl Memory<'_> {
    pub fn start(&mut self) {
        (self.steps, self.cuts, self.deepest, self.is_exhausted) = (0, 0, 0, false);
    }

    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted
    }

    /// False once the question has to be given up.
    fn reach(&mut self, levels: u32) -> bool {
        self.deepest = self.deepest.max(self.depth + levels);
        self.is_exhausted |= self.deepest > MOST_DEPTH || self.steps > MOST_STEPS;
        !self.is_exhausted
    }
}

impl<'c> Script<'c> {
    /// One level of recursion, or `otherwise` if there is no room for it.
    pub(super) fn deeper<V>(&mut self, otherwise: V, work: impl FnOnce(&mut Self) -> V) -> V {
        self.memory.steps += 1;
        if !self.memory.reach(1) {
            return otherwise;
        }
        self.memory.depth += 1;
        let answer = work(self);
        self.memory.depth -= 1;
        answer
    }

    /// `otherwise` is also the answer to a question that depends on itself.
    pub(super) fn remember<K: Hash + Eq + Copy, V: Clone>(
        &mut self,
        table: for<'m> fn(&'m mut Memory<'c>) -> &'m mut Table<K, V>,
        key: K,
        otherwise: V,
        work: impl FnOnce(&mut Self) -> V,
    ) -> V {
        match table(&mut self.memory).get(&key).cloned() {
            Some(Some((answer, levels))) => {
                return if self.memory.reach(levels) { answer } else { otherwise };
            }
            Some(None) => {
                self.memory.cuts += 1;
                return otherwise;
            }
            None => table(&mut self.memory).insert(key, None),
        };
        let (cuts, depth) = (self.memory.cuts, self.memory.depth);
        let deepest = std::mem::replace(&mut self.memory.deepest, depth);
        let answer = self.deeper(otherwise, work);
        let levels = self.memory.deepest - depth;
        self.memory.deepest = self.memory.deepest.max(deepest);
        match self.memory.cuts == cuts && !self.memory.is_exhausted {
            true => table(&mut self.memory).insert(key, Some((answer.clone(), levels))),
            false => table(&mut self.memory).remove(&key),
        };
        answer
    }
}
