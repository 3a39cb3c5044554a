//! Generic parameters, their bounds, and the types that are not paths.

use ra_ap_parser::SyntaxKind::*;

use super::Lowering;
use super::items::Item;
use super::nodes::{self, Bound, FIRST_BOUNDS, Node, Space};
use super::syntax::Syntax;
use crate::facts::{NodeId, Role};

impl<'t> Lowering<'t> {
    /// Puts them in scope before any bound is read, since a bound may name a later one.
    pub(super) fn declare_generics(&mut self, item: &mut Item<'t>) {
        for it in item.syntax.all(GENERIC_PARAM_LIST).flat_map(Syntax::nodes) {
            let Some(name) = it.nodes().next().map(Syntax::name) else { continue };
            let (slot, node) = self.declare_parameter(Space::Type, name);
            if it.kind() == CONST_PARAM {
                self.locals.declare(Space::Value, name, node);
            }
            if it.kind() != LIFETIME_PARAM {
                let default = it.nodes().last().filter(|_| it.has(EQ));
                item.detail.generics.push((slot, default.map_or(NodeId::NONE, |it| self.walk(it))));
            }
        }
    }

    pub(super) fn declare_parameter(&mut self, space: Space, name: &'t str) -> (u32, NodeId) {
        let slot = self.next_number();
        let node = self.node(Node::Parameter(slot));
        self.locals.declare(space, name, node).slot = slot;
        (slot, node)
    }

    pub(super) fn bound(&mut self, slot: u32, member: &str, path: NodeId) {
        let bound = self.out.node(&Bound { path, owner: self.out.current() });
        self.out.bind(FIRST_BOUNDS + slot, member, bound);
    }

    /// `subject` is a parameter's number, with the name of its associated type or with none.
    pub(super) fn bounds_on(&mut self, subject: Option<(u32, &str)>, list: Syntax<'t>) {
        for path in self.bound_list(list) {
            subject.into_iter().for_each(|(slot, member)| self.bound(slot, member, path));
        }
    }

    fn bound_list(&mut self, list: Syntax<'t>) -> Vec<NodeId> {
        let bounds = list.nodes().map(|it| (self.walk(it), it.has(QUESTION)));
        bounds
            .filter(|(path, is_lifted)| *path != NodeId::NONE && !is_lifted)
            .map(|it| it.0)
            .collect()
    }

    /// The trait of an impl.
    pub(super) fn base(&mut self, it: Syntax<'t>) -> NodeId {
        match it.child(PATH) {
            Some(path) => self.path(path, Space::Type, Role::Base),
            None => self.walk(it),
        }
    }

    /// A parameter where it is declared, or a predicate of `where`.
    fn predicate(&mut self, it: Syntax<'t>) {
        let subject = it.nodes().find(|it| matches!(it.kind(), NAME | PATH_TYPE));
        let subject = subject.and_then(|subject| {
            let (name, member) = subject.name().split_once("::").unwrap_or((subject.name(), ""));
            Some((self.locals.get(Space::Type, name)?.slot, member))
        });
        // A default was read when the parameter was declared.
        for child in it.children().take_while(|it| it.kind() != EQ) {
            match child.kind() {
                NAME => {}
                TYPE_BOUND_LIST => self.bounds_on(subject, child),
                _ => _ = self.walk(child),
            }
        }
    }

    pub(super) fn ty(&mut self, it: Syntax<'t>) -> NodeId {
        let name = match it.kind() {
            TYPE_PARAM | CONST_PARAM | WHERE_PRED => {
                self.predicate(it);
                return NodeId::NONE;
            }
            PATH_TYPE => {
                return it
                    .child(PATH)
                    .map_or(NodeId::NONE, |path| self.path(path, Space::Type, Role::Type));
            }
            DYN_TRAIT_TYPE | IMPL_TRAIT_TYPE => {
                self.trimmings(it);
                let bounds = it.nodes().flat_map(|list| self.bound_list(list)).collect();
                return self.node(Node::Bounds(bounds));
            }
            FN_PTR_TYPE => {
                let arguments = self.scoped(|this| this.call_signature(it));
                let bound = self.builtin("Fn", &arguments);
                return self.node(Node::Bounds(vec![bound]));
            }
            ASSOC_TYPE_ARG => {
                let (value, name) = (self.last(it), it.child(NAME_REF).map_or("", Syntax::name));
                return self.node(Node::Equals(name, value));
            }
            ABI => {
                // The formatter writes out the default.
                self.out.token(it.child(STRING).map_or("\"C\"", Syntax::text));
                return NodeId::NONE;
            }
            VISIBILITY => {
                self.spell(it);
                return NodeId::NONE;
            }
            REF_TYPE => nodes::REFERENCE,
            PTR_TYPE => nodes::POINTER,
            TUPLE_TYPE => nodes::TUPLE,
            SLICE_TYPE | ARRAY_TYPE => nodes::SLICE,
            NEVER_TYPE => nodes::NEVER,
            _ => return self.last(it),
        };
        let mut parts = self.parts(it);
        match it.kind() {
            REF_TYPE => _ = parts.drain(..parts.len().saturating_sub(1)),
            ARRAY_TYPE => parts.truncate(1),
            _ => {}
        }
        self.builtin(name, &parts)
    }

    /// The arguments that `(A, B) -> C` gives to a trait.
    pub(super) fn call_signature(&mut self, it: Syntax<'t>) -> Vec<NodeId> {
        let mut arguments = Vec::new();
        for child in it.children().filter(|it| it.kind() != NAME_REF) {
            let node = match child.kind() {
                PARAM_LIST => {
                    let inputs = child.nodes().map(|it| self.typed_pattern(it, NodeId::NONE));
                    Node::Builtin(nodes::TUPLE, inputs.collect())
                }
                PARENTHESIZED_ARG_LIST => Node::Builtin(nodes::TUPLE, self.parts(child)),
                RET_TYPE => Node::Equals("Output", self.walk(child)),
                _ => {
                    self.walk(child);
                    continue;
                }
            };
            arguments.push(self.node(node));
        }
        arguments
    }

    pub(super) fn future(&mut self, output: NodeId) -> NodeId {
        let output = self.node(Node::Equals("Output", output));
        let bound = self.builtin("Future", &[output]);
        self.node(Node::Bounds(vec![bound]))
    }
}
