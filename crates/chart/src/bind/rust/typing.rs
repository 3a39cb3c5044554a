//! The type that a node stands for.

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{
    FIRST_BOUNDS, NEVER, Node, POINTER, Path, SLICE, Space, TUPLE,
};

use super::Rust;
use super::library::{LIBRARY, PRIMITIVES, is_among};
use super::methods::{Pick, Query};
use super::scopes::Target;
use super::types::{COLLECTED, Head, INDEXED, PEELED, Ty, UNKNOWN};
use crate::bind::memo::Remembering;
use crate::{Cause, Def, FileId};

/// Later uses of a variable that are asked about its type.
const MOST_HINTS: usize = 6;

impl<'c> Rust<'c> {
    pub(super) fn type_of(&mut self, file: FileId, node: NodeId) -> Ty {
        if node == NodeId::NONE {
            return UNKNOWN;
        }
        self.remember_or(
            |it| &mut it.typed,
            (file, node, self.is_in_hint),
            UNKNOWN,
            |this| this.evaluate(file, node).unwrap_or_default(),
        )
    }

    pub(super) fn types_of(&mut self, file: FileId, nodes: &[NodeId]) -> Vec<Ty> {
        nodes.iter().map(|it| self.type_of(file, *it)).collect()
    }

    pub(super) fn declared_type(&mut self, def: Def) -> Ty {
        let node = self.detail(def).ty;
        self.type_of(def.file, node)
    }

    /// A type or a trait with its own parameters as arguments.
    pub(super) fn own_type(&mut self, def: Def) -> Ty {
        let skipped = usize::from(self.kind(def) == Some(Kind::Trait));
        let parameters =
            Vec::from_iter(self.values_of(def, &[]).into_iter().skip(skipped).map(|it| it.0));
        self.make(Head::Def(def), &parameters)
    }

    fn evaluate(&mut self, file: FileId, id: NodeId) -> Option<Ty> {
        Some(match self.node(file, id)? {
            Node::Path(path) if path.space == Space::Value => self.value(file, id)?,
            Node::Path(path) => self.named_type(file, id, &path)?,
            Node::Parameter(slot) => self.make(Head::Parameter(file, slot), &[]),
            Node::Own(id) if self.kind(Def { file, id }) == Some(Kind::Impl) => {
                self.declared_type(Def { file, id })
            }
            Node::Own(id) => self.own_type(Def { file, id }),
            Node::Builtin(name, arguments) => {
                let arguments = self.types_of(file, &arguments);
                self.outside(name, true, &arguments)
            }
            Node::Bounds(bounds) => {
                let bounds = self.types_of(file, &bounds);
                self.make(Head::Bounds, &bounds)
            }
            Node::Equals(name, value) => {
                let value = self.type_of(file, value);
                self.make(Head::Equals(name), &[value])
            }
            Node::Qualified(ty, _) => self.type_of(file, ty),
            Node::Field { receiver, name, site } => {
                let receiver = self.type_of(file, receiver);
                self.field(receiver, Query { file, site, name }).ok()?.1
            }
            Node::Call(callee, given) => self.call(file, callee, &given),
            Node::Expected(callee, earlier) => self.expected(file, callee, &earlier),
            Node::Closure(body) => self.make(Head::Closure(file, body), &[]),
            Node::Record(path, fields) => self.record(file, path, &fields)?,
            Node::Part { path, name, whole } => {
                let mut pick = self.constructor(file, path).ok()?;
                let (own, whole) = (self.output(pick.def), self.type_of(file, whole));
                let mut matched = Vec::from_iter(pick.values.iter().map(|it| (it.0, UNKNOWN)));
                self.unify(own, self.peeled(whole), &mut matched);
                pick.values
                    .iter_mut()
                    .zip(matched)
                    .for_each(|(it, other)| it.1 = other.1.known().unwrap_or(it.1));
                let written = self.declared_type(self.member(pick.def, name)?);
                self.substituted(written, &pick.values)
            }
            Node::Macro(path, argument) => {
                let Target::Inside(def) = self.resolve(file, path, Space::Macro).ok()?[0] else {
                    return None;
                };
                self.detail(def)
                    .is_like_try
                    .then(|| self.operation(file, &Node::Tried(argument)))??
            }
            Node::Same(nodes) => self.combined(file, UNKNOWN, nodes),
            Node::Variable(first, _) if self.is_in_hint => self.type_of(file, first),
            Node::Variable(first, slot) => {
                let hints = self.facts(file).lookup(FIRST_BOUNDS + slot, "").take(MOST_HINTS);
                let first = self.type_of(file, first);
                self.is_in_hint = true;
                let ty = self.combined(file, first, hints);
                self.is_in_hint = false;
                ty
            }
            node => self.operation(file, &node)?,
        })
    }

    /// `ty`, with its gaps filled from as many of the nodes as it takes.
    fn combined(
        &mut self,
        file: FileId,
        mut ty: Ty,
        nodes: impl IntoIterator<Item = NodeId>,
    ) -> Ty {
        for node in nodes {
            if self.mentions(ty, UNKNOWN) || self.head(ty) == Head::Other(NEVER) {
                let next = self.type_of(file, node);
                ty = self.merged(ty, next);
            }
        }
        ty
    }

    /// What is done to one operand.
    fn operation(&mut self, file: FileId, node: &Node<'c>) -> Option<Ty> {
        let (Node::Input(operand, _)
        | Node::Element(operand, _)
        | Node::Dereferenced(operand)
        | Node::Peeled(operand)
        | Node::Tried(operand)
        | Node::Awaited(operand)
        | Node::Item(operand)
        | Node::Indexed(operand, _)
        | Node::Operator(_, operand)) = *node
        else {
            return None;
        };
        let ty = self.type_of(file, operand).known()?;
        let plain = self.peeled(ty);
        Some(match *node {
            Node::Input(_, place) => self.input_of(ty, place as usize),
            Node::Element(_, place) if self.head(plain) == Head::Other(TUPLE) => {
                let start = if place < 0 { self.arguments(plain).len() } else { 0 };
                self.argument(plain, start.checked_add_signed(place as isize)?)
            }
            Node::Dereferenced(_) if self.head(ty) == Head::Other(POINTER) => self.argument(ty, 0),
            // A pattern's variable may be a reference without our knowing.
            Node::Dereferenced(_) => {
                self.dereferenced(ty).or((!self.is_foreign(ty)).then_some(ty))?
            }
            Node::Peeled(_) => plain,
            Node::Tried(_) if matches!(self.outside_name(plain)?, "Option" | "Result" | "Poll") => {
                self.argument(plain, 0)
            }
            // Another crate's lock gives its guard at once, or when it is awaited.
            Node::Awaited(_) if self.outside_name(ty) == Some("Guard") => ty,
            Node::Awaited(_) => self
                .dereferences(ty)
                .into_iter()
                .find_map(|it| self.library_member(it, "Future", "Output").known())?,
            Node::Item(_) => self.library_member(ty, "IntoIterator", "Item"),
            Node::Indexed(_, index) => {
                let index = self.type_of(file, index);
                let of = self.outside("Index", true, &[index]);
                self.dereferences(ty).into_iter().find_map(|step| match self.head(step) {
                    Head::Other(SLICE) => Some(self.slice_part(self.argument(step, 0), index)),
                    Head::Other("str") => Some(step),
                    Head::Def(def) if def.file == LIBRARY => {
                        self.library_member(step, "Index", "Output").known()
                    }
                    Head::Def(_) => {
                        let exact = self.associated_type(step, of, "Output").known();
                        exact.or_else(|| self.library_member(step, "Index", "Output").known())
                    }
                    _ => None,
                })?
            }
            Node::Operator(..)
                if matches!(self.head(plain), Head::Other(_)) && !self.is_foreign(plain) =>
            {
                plain
            }
            Node::Operator(name, _) => self.library_member(ty, name, "Output"),
            _ => return None,
        })
    }

    fn value(&mut self, file: FileId, path: NodeId) -> Option<Ty> {
        let Pick { def, values, .. } = self.callee(file, path, &[]).ok()?.into_iter().next()?;
        if self.is_callable(def) {
            return Some(self.make(
                Head::Function(def),
                &Vec::from_iter(values.iter().flat_map(|it| [it.0, it.1])),
            ));
        }
        let output = self.output(def);
        Some(self.substituted(output, &values))
    }

    fn named_type(&mut self, file: FileId, id: NodeId, path: &Path<'c>) -> Option<Ty> {
        if self.is_associated(file, path) {
            let (base, of) = (self.type_of(file, path.parent), self.trait_of_member(file, path));
            return Some(self.associated_type(base, of, path.name));
        }
        let mut arguments = self.types_of(file, &path.arguments);
        let def = match (self.resolve(file, id, Space::Type).map(|it| it[0]), path.name) {
            (Ok(Target::Inside(def)), _) if !self.is_module(def) => def,
            (_, name) if is_among(PRIMITIVES, name) => {
                return Some(self.make(Head::Other(name), &[]));
            }
            (Ok(Target::Outside(name, is_standard)), _) => {
                return Some(self.outside(name, is_standard, &arguments));
            }
            (_, name) if file == LIBRARY => {
                let computed =
                    [PEELED, INDEXED, COLLECTED].into_iter().find(|it| &it[1..] == name)?;
                return Some(self.make(Head::Other(computed), &arguments));
            }
            _ => return None,
        };
        let detail = self.detail(def);
        if self.kind(def) == Some(Kind::Type) {
            for &(_, default) in detail.generics.iter().skip(arguments.len()) {
                let (default, values) =
                    (self.type_of(def.file, default), self.values_of(def, &arguments));
                arguments.push(self.substituted(default, &values));
            }
        }
        if !detail.is_alias {
            return Some(self.make(Head::Def(def), &arguments));
        }
        let (aliased, values) = (self.declared_type(def), self.values_of(def, &arguments));
        Some(self.substituted(aliased, &values))
    }

    /// The trait that `T::Name` takes its type from, where the path or its surroundings say.
    pub(super) fn trait_of_member(&mut self, file: FileId, path: &Path<'c>) -> Ty {
        let (stated, is_sure) = match self.node(file, path.parent) {
            Some(Node::Qualified(_, of)) => (self.type_of(file, of), true),
            Some(Node::Own(id)) => {
                let implemented = self.detail(Def { file, id }).implemented;
                (
                    self.type_of(file, implemented),
                    self.member(Def { file, id }, path.name).is_some(),
                )
            }
            _ => (UNKNOWN, false),
        };
        let base = match stated.known() {
            Some(stated) => self.make(Head::Bounds, &[stated]),
            None => self.type_of(file, path.parent),
        };
        let declares = |this: &Self, it: Ty| {
            let Head::Def(def) = this.head(it) else { return false };
            this.kind(def) == Some(Kind::Trait) && this.member(def, path.name).is_some()
        };
        let declaring = self.bounds(base).iter().copied().find(|it| declares(self, *it));
        let of = declaring.unwrap_or(if is_sure { stated } else { UNKNOWN });
        let mut arguments = self.arguments(of).to_vec();
        arguments.retain(|it| !matches!(self.head(*it), Head::Equals(_)));
        self.make(self.head(of), &arguments)
    }

    /// The struct or variant that a literal or a pattern names.
    pub(super) fn constructor(&mut self, file: FileId, path: NodeId) -> Result<Pick, Cause> {
        let pick = self.callee(file, path, &[])?.swap_remove(0);
        if !self.detail(pick.def).is_alias {
            return Ok(pick);
        }
        let ty = self.type_of(file, path);
        let Head::Def(def) = self.head(ty) else { return Err(Cause::External) };
        Ok(Pick { def, values: self.values_of(def, &self.arguments(ty)), is_dispatched: false })
    }

    fn record(&mut self, file: FileId, path: NodeId, fields: &[(&str, NodeId)]) -> Option<Ty> {
        let mut pick = self.constructor(file, path).ok()?;
        for (name, value) in fields {
            if let Some(field) = self.member(pick.def, name)
                && pick.values.iter().any(|it| it.1 == UNKNOWN)
            {
                let (written, value) = (self.declared_type(field), self.type_of(file, *value));
                self.unify(written, value, &mut pick.values);
            }
        }
        let own = self.output(pick.def);
        Some(self.substituted(own, &pick.values))
    }
}
