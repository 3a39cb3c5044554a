//! Reads and assigns plain names.

use ruff_text_size::TextSize;

use super::flow::Slot;
use super::node::Node;
use super::scope::{Meaning, ScopeKind};
use super::{Lowering, is_dunder};
use crate::facts::{DefId, Kind, NodeId, Role};

/// A variable, as seen from the current scope.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub slot: Slot,
    /// Its scope's place among the open ones.
    pub level: usize,
    pub kind: ScopeKind,
    /// This code is in an inner function, and so runs at some other time.
    pub is_deferred: bool,
}

impl<'a> Lowering<'a> {
    pub(super) fn find(&self, name: &str) -> Option<Found> {
        self.find_below(name, self.scopes.len())
    }

    fn find_below(&self, name: &str, end: usize) -> Option<Found> {
        let (mut is_deferred, mut sees_class, mut is_global) = (false, true, false);
        for (level, scope) in self.scopes.iter().enumerate().rev() {
            let is_visible = match scope.kind {
                ScopeKind::Module => true,
                ScopeKind::Class => sees_class && !is_global,
                _ => !is_global,
            };
            match (is_visible && level < end).then(|| scope.names.get(name)).flatten() {
                Some(&Meaning::Own(slot)) => {
                    return Some(Found { slot, level, kind: scope.kind, is_deferred });
                }
                Some(Meaning::Global) => is_global = true,
                Some(Meaning::Nonlocal) | None => {}
            }
            is_deferred |= scope.kind == ScopeKind::Function;
            sees_class &= scope.kind == ScopeKind::TypeParameters;
        }
        None
    }

    pub(super) fn global(&mut self, name: &str) -> NodeId {
        let name = self.out.name(name);
        *self.globals.entry(name).or_insert_with(|| self.out.node(&Node::Global(name)))
    }

    /// Gives its value, and whether it is a reference.
    pub(super) fn read(&mut self, name: &str) -> (NodeId, bool) {
        let mut found = self.find(name);
        // A class's body looks outside for what it has not yet assigned.
        if let Some(it) = found.filter(|it| it.kind == ScopeKind::Class)
            && self.flow.variables[it.slot].held.value.is_none()
        {
            found = self.find_below(name, it.level);
        }
        self.spell(name, found);
        match found {
            Some(it) if it.kind.is_local() => {
                (self.local_value(it), self.flow.variables[it.slot].is_named)
            }
            Some(it) if !it.is_deferred => {
                let (held, scope) = (self.flow.variables[it.slot].held, &self.scopes[it.level]);
                if held.value.is_none() && !self.is_in_annotation && self.flow.loops.is_empty() {
                    let name = self.out.name(name);
                    return (self.node(Node::Earlier(name)), true);
                }
                let value = held.value.filter(|_| held.since >= scope.last_star);
                (value.unwrap_or_else(|| self.global(name)), true)
            }
            _ => (self.global(name), true),
        }
    }

    pub(super) fn local_value(&mut self, found: Found) -> NodeId {
        let variable = &self.flow.variables[found.slot];
        let may_change = variable.is_shared
            || variable.stores > 1
                && found.is_deferred
                && variable.last_store > variable.held.since
            || self.flow.may_come_round(found.slot, self.scopes[found.level].first_loop);
        variable.held.value.filter(|_| !may_change).unwrap_or_else(|| self.late(found.slot))
    }

    /// Feeds a name to the hashes.
    pub(super) fn spell(&mut self, name: &str, found: Option<Found>) {
        let current = self.out.current();
        let own = self.out.definition(current);
        // In a method, its own bare name is something else's.
        let may_be_own =
            own.parent == DefId::MODULE && matches!(own.kind(), Kind::Function | Kind::Class);
        match found {
            Some(it) if it.kind.is_local() => {
                self.out.local_token(self.flow.variables[it.slot].number);
            }
            Some(it) if it.kind == ScopeKind::Module && may_be_own => self.out.name_token(name),
            _ => self.out.token(name),
        }
    }

    /// Gives a name the value of an import, a function or a class.
    pub(super) fn introduce(&mut self, name: &str, value: NodeId, at: TextSize) {
        match self.find(name) {
            Some(it) if !it.is_deferred => self.hold(it.slot, value, at),
            Some(it) if it.kind.is_local() => self.share(it.slot, value),
            _ => self.out.bind(DefId::MODULE.0, name, value),
        }
    }

    fn share(&mut self, slot: Slot, value: NodeId) {
        self.flow.variables[slot].is_shared = true;
        self.flow.assigned.push((slot, value));
    }

    /// Assigns any other value. In a module or a class, the first assignment makes a definition.
    pub(super) fn store(&mut self, name: &str, at: TextSize, mut value: NodeId) {
        let found = self.find(name);
        self.spell(name, found);
        let Some(it) = found.filter(|it| it.kind.is_local() || !it.is_deferred) else {
            let (assigned, global) = (self.node(Node::Assigned(value)), self.global(name));
            self.out.bind(DefId::MODULE.0, name, assigned);
            self.refer(name, at, Role::Write, global);
            return;
        };
        let variable = &self.flow.variables[it.slot];
        let (annotation, is_named, known) =
            (variable.annotation, variable.is_named, variable.definition);
        if annotation != NodeId::NONE {
            value = self.node(Node::Declared { annotation, value });
        }
        if !it.kind.is_local() {
            let id = known.unwrap_or_else(|| self.define_in_passing(name, at));
            self.flow.variables[it.slot].definition = Some(id);
            value = self.node(Node::Variable(id, value));
            if known.is_some() && self.out.current() != id {
                self.refer(name, at, Role::Write, value);
                // After `f = wrap(f)`, nothing is known of what it takes.
                self.out.definition(id).parameters = NodeId::NONE;
            }
        } else if is_named {
            value = self.node(Node::Assigned(value));
        }
        if it.is_deferred { self.share(it.slot, value) } else { self.hold(it.slot, value, at) }
    }

    /// What Python makes of a private name in a class, if it is one.
    pub(super) fn mangled(&self, name: &str) -> Option<String> {
        if !name.starts_with("__") || is_dunder(name) {
            return None;
        }
        let class = self.scopes.iter().rfind(|scope| scope.kind == ScopeKind::Class)?;
        Some(format!("_{}{name}", class.class.name.trim_start_matches('_')))
    }
}
