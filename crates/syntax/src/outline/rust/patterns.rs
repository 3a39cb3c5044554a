//! Patterns, which declare variables as parts of a value.

use ra_ap_parser::SyntaxKind::*;
use rustc_hash::FxHashSet;

use super::nodes::{Node, Space};
use super::syntax::Syntax;
use super::{Lowering, is_capitalised};
use crate::facts::{NodeId, Role};

pub fn lower_case_constants(file: Syntax<'_>) -> FxHashSet<&str> {
    let may_be_matched =
        |it: &Syntax| it.kind() == CONST || it.kind() == VARIANT && it.nodes().count() == 1;
    let names = file.descendants().filter(may_be_matched).filter_map(|it| it.child(NAME));
    names.map(Syntax::name).filter(|name| !is_capitalised(name)).collect()
}

impl<'t> Lowering<'t> {
    pub(super) fn pattern(&mut self, it: Syntax<'t>, value: NodeId) {
        self.subpattern(it, value, self.locals.mark());
    }

    /// A parameter, which has a pattern, a type or both. It gives the type, or else `inferred`.
    pub(super) fn typed_pattern(&mut self, it: Syntax<'t>, inferred: NodeId) -> NodeId {
        self.trimmings(it);
        let is_pattern = |it: &Syntax| {
            matches!(
                it.kind(),
                IDENT_PAT
                    | WILDCARD_PAT
                    | TUPLE_PAT
                    | REF_PAT
                    | TUPLE_STRUCT_PAT
                    | RECORD_PAT
                    | SLICE_PAT
                    | PAREN_PAT
            )
        };
        let pattern = it.nodes().next().filter(|first| it.has(COLON) || is_pattern(first));
        let written = it.nodes().nth(usize::from(pattern.is_some())).map(|ty| self.walk(ty));
        let ty = self.same(vec![written.unwrap_or_default(), inferred]);
        pattern.into_iter().for_each(|pattern| self.irrefutable(pattern, ty));
        ty
    }

    /// Here a name by itself is a variable, however it is spelled.
    pub(super) fn irrefutable(&mut self, it: Syntax<'t>, value: NodeId) {
        match it.kind() {
            IDENT_PAT => {
                self.framed(IDENT_PAT, |this| this.variable(it, value, this.locals.mark()))
            }
            _ => self.pattern(it, value),
        }
    }

    /// Variables from `start` on are this pattern's.
    fn subpattern(&mut self, it: Syntax<'t>, value: NodeId, start: usize) {
        if matches!(it.kind(), PAREN_PAT | OR_PAT) && it.nodes().count() == 1 {
            return it.nodes().for_each(|inner| self.subpattern(inner, value, start));
        }
        self.framed(it.kind(), |this| match it.kind() {
            IDENT_PAT => match it.children().next().filter(|name| this.is_constant(it, *name)) {
                Some(name) => this.constant_pattern(name),
                None => this.variable(it, value, start),
            },
            PATH_PAT => it.all(PATH).for_each(|path| _ = this.path(path, Space::Value, Role::Type)),
            TUPLE_PAT => {
                for (inner, place) in places(it.nodes()) {
                    let element = this.derived(value, |tuple| Node::Element(tuple, place));
                    this.subpattern(inner, element, start);
                }
            }
            TUPLE_STRUCT_PAT => {
                let path = it.child(PATH).map(|path| this.path(path, Space::Value, Role::Type));
                for (inner, place) in places(it.nodes().skip(1)) {
                    let (path, name) = (path.unwrap_or_default(), &place.to_string());
                    let part = this.node(Node::Part { path, name, whole: value });
                    this.subpattern(inner, part, start);
                }
            }
            RECORD_PAT => this.record_pattern(it, value, start),
            SLICE_PAT => {
                let item = this.derived(value, Node::Item);
                for inner in it.nodes() {
                    this.subpattern(inner, if inner.has(REST_PAT) { value } else { item }, start);
                }
            }
            OR_PAT => it.nodes().for_each(|inner| this.subpattern(inner, value, start)),
            REF_PAT | BOX_PAT | RANGE_PAT => {
                let value = this.derived(value, Node::Peeled);
                for child in it.children() {
                    if child.is_token() {
                        _ = this.walk(child)
                    } else {
                        this.subpattern(child, value, start)
                    }
                }
            }
            _ => _ = this.last(it),
        });
    }

    fn is_constant(&self, it: Syntax, name: Syntax) -> bool {
        it.children().count() == 1
            && (is_capitalised(name.name()) || self.constants.contains(name.name()))
    }

    fn constant_pattern(&mut self, name: Syntax<'t>) {
        self.out.token(name.name());
        self.loose_path(&Vec::from_iter(name.children()), Space::Value, Role::Type);
        let count = self.locals.count;
        self.locals.declare(Space::Value, name.name(), NodeId::NONE).is_doubtful = true;
        self.locals.count = count;
    }

    fn variable(&mut self, it: Syntax<'t>, value: NodeId, start: usize) {
        self.trimmings(it);
        let Some(name) = it.child(NAME).map(Syntax::name) else { return };
        // Each alternative of `A(x) | B(x)` declares the same variable.
        let local = match self.locals.get(Space::Value, name).filter(|it| it.mark >= start) {
            Some(local) => local,
            None if it.has(MUT_KW) => {
                let slot = self.next_number();
                let node = self.node(Node::Variable(value, slot));
                let local = self.locals.declare(Space::Value, name, node);
                local.slot = slot;
                *local
            }
            None => *self.locals.declare(Space::Value, name, value),
        };
        self.out.local_token(local.number);
        it.nodes().skip(1).for_each(|inner| self.subpattern(inner, value, start));
    }

    fn record_pattern(&mut self, it: Syntax<'t>, whole: NodeId, start: usize) {
        let path = it.child(PATH).map_or(NodeId::NONE, |path| self.record_path(path, Role::Type));
        for field in it.all(RECORD_PAT_FIELD_LIST).flat_map(Syntax::nodes) {
            let pattern = field.nodes().last();
            let name = field.child(NAME_REF).or(pattern.and_then(|it| it.child(NAME)));
            let (Some(pattern), Some(name)) = (pattern, name) else {
                self.walk(field);
                continue;
            };
            field.all(ATTR).for_each(|it| self.attribute(it));
            self.out.token(name.name());
            let part = self.node(Node::Part { path, name: name.name(), whole });
            self.out.refer(name.name(), name.start(), Role::Read, part);
            self.subpattern(pattern, part, start);
        }
    }

    /// The path before the braces of a struct literal or pattern.
    pub(super) fn record_path(&mut self, path: Syntax<'t>, role: Role) -> NodeId {
        self.path(path, if path.text() == "Self" { Space::Value } else { Space::Type }, role)
    }
}

/// Each with its place, which is counted back from the end after a `..`.
fn places<'t>(
    patterns: impl Iterator<Item = Syntax<'t>> + Clone,
) -> impl Iterator<Item = (Syntax<'t>, i32)> {
    let (count, rest) =
        (patterns.clone().count(), patterns.clone().position(|it| it.kind() == REST_PAT));
    patterns.enumerate().map(move |(at, it)| {
        (it, at as i32 - if rest.is_some_and(|rest| at > rest) { count as i32 } else { 0 })
    })
}
