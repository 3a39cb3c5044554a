//! What each variable holds at the point that the walk has reached.
//!
//! Changes are kept on a trail, so a branch costs what it assigns and not what is in scope.

use ruff_text_size::{TextRange, TextSize};

use super::Lowering;
use super::node::{FIRST_LATE, Node};
use crate::facts::{DefId, NodeId};

/// A variable's place among those of all open scopes.
pub(super) type Slot = usize;

#[derive(Default)]
pub(super) struct Flow<'a> {
    pub variables: Vec<Variable<'a>>,
    /// Each change, with what it replaced.
    pub trail: Vec<(Slot, Held)>,
    /// Every value that has been assigned in the open scopes.
    pub assigned: Vec<(Slot, NodeId)>,
    /// The loops around this point, in all open scopes.
    pub loops: Vec<TextRange>,
    /// A `return`, `raise`, `break` or `continue` has ended this branch.
    pub has_ended: bool,
    late_scopes: u32,
}

#[derive(Default)]
pub(super) struct Variable<'a> {
    pub name: &'a str,
    pub held: Held,
    pub stores: u32,
    pub last_store: TextSize,
    /// For the hashes, if it is local.
    pub number: u32,
    /// An import, a function or a class gives it its value, so that a use of it is a reference.
    pub is_named: bool,
    /// An inner function assigns it.
    pub is_shared: bool,
    /// Its last definition was an overload, which the next one adds to.
    pub is_overloaded: bool,
    pub annotation: NodeId,
    /// What a further assignment in a module or a class refers to.
    pub definition: Option<DefId>,
    /// Its scope in the table and the node for that, once all of its values have been asked for.
    pub late: Option<(u32, NodeId)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Held {
    /// None until it is assigned.
    pub value: Option<NodeId>,
    pub since: TextSize,
    /// It has a value on every path.
    pub is_certain: bool,
}

/// What a branch left in the variables that it changed, in their order. None if it does not get to its end.
pub(super) type Outcome = Option<Vec<(Slot, Held)>>;

impl Flow<'_> {
    pub fn set(&mut self, slot: Slot, held: Held) {
        self.trail.push((slot, std::mem::replace(&mut self.variables[slot].held, held)));
    }

    /// Whether a later assignment may get here by way of a loop.
    pub fn may_come_round(&self, slot: Slot, first_loop: usize) -> bool {
        let variable = &self.variables[slot];
        let entered = self.loops[first_loop..].iter().find(|it| variable.held.since < it.start());
        entered.is_some_and(|it| variable.last_store > it.start())
    }
}

impl Lowering<'_> {
    /// Lowers code that may not run, and takes back what it assigned.
    pub(super) fn branch(&mut self, lower: impl FnOnce(&mut Self)) -> Outcome {
        let (start, had_ended) = (self.flow.trail.len(), std::mem::take(&mut self.flow.has_ended));
        self.scope_mut().branches += 1;
        lower(self);
        self.scope_mut().branches -= 1;
        let flow = &mut self.flow;
        let mut changes = Vec::new();
        for (slot, before) in flow.trail.drain(start..).rev() {
            changes.push((slot, std::mem::replace(&mut flow.variables[slot].held, before)));
        }
        changes.sort_by_key(|(slot, _)| *slot);
        changes.dedup_by_key(|(slot, _)| *slot);
        (!std::mem::replace(&mut flow.has_ended, had_ended)).then_some(changes)
    }

    /// Goes on from the end of whichever branch was taken.
    pub(super) fn join(&mut self, outcomes: impl IntoIterator<Item = Outcome>) {
        let (mut changes, mut ways) = (Vec::new(), 0);
        for outcome in outcomes.into_iter().flatten() {
            changes.extend(outcome);
            ways += 1;
        }
        self.flow.has_ended |= ways == 0;
        changes.sort_by_key(|(slot, _)| *slot);
        for changes in changes.chunk_by(|one, other| one.0 == other.0) {
            let slot = changes[0].0;
            let before = (changes.len() < ways).then_some(self.flow.variables[slot].held);
            let all = || changes.iter().map(|(_, held)| *held).chain(before);
            let held = Held {
                value: Some(self.either(all().filter_map(|it| it.value).collect())),
                since: all().map(|it| it.since).min().unwrap_or_default(),
                is_certain: all().all(|it| it.is_certain),
            };
            self.flow.set(slot, held);
        }
    }

    /// Goes on from any point of the code that has been lowered since `assigned` had this length.
    pub(super) fn join_any_since(&mut self, start: usize) {
        self.join_any_of(self.flow.assigned[start..].to_vec());
    }

    pub(super) fn join_any_of(&mut self, mut assigned: Vec<(Slot, NodeId)>) {
        assigned.sort_unstable();
        for values in assigned.chunk_by(|one, other| one.0 == other.0) {
            let (slot, before) = (values[0].0, self.flow.variables[values[0].0].held);
            let value = self.either(values.iter().map(|it| it.1).chain(before.value).collect());
            self.flow.set(slot, Held { value: Some(value), ..before });
        }
    }

    pub(super) fn hold(&mut self, slot: Slot, value: NodeId, at: TextSize) {
        self.flow.assigned.push((slot, value));
        self.flow.set(slot, Held { value: Some(value), since: at, is_certain: true });
    }

    /// All that the variable ever holds, which is known only at the end of its scope.
    pub(super) fn late(&mut self, slot: Slot) -> NodeId {
        if let Some((_, node)) = self.flow.variables[slot].late {
            return node;
        }
        let scope = FIRST_LATE + self.flow.late_scopes;
        self.flow.late_scopes += 1;
        let node = self.node(Node::Late(scope));
        self.flow.variables[slot].late = Some((scope, node));
        node
    }
}
