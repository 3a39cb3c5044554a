//! The type that a node stands for.

use jackstay_syntax::facts::NodeId;
use jackstay_syntax::outline::script::{NO_SCOPE, Node, OWN, space};

use super::meaning::{Meaning, Part};
use super::prelude::PRELUDE;
use super::types::{Env, Ty, Type};
use super::{At, Script};
use crate::bind::Cause;
use crate::bind::memo::Remembering;

impl<'c> Script<'c> {
    pub(super) fn evaluate(&mut self, at: At) -> Ty {
        if at.node == NodeId::NONE {
            return Ty::UNKNOWN;
        }
        self.remember_or(
            |it| &mut it.types,
            at,
            Ty::UNKNOWN,
            |this| this.node(at).map_or(Ty::UNKNOWN, |node| this.evaluate_node(at, node)),
        )
    }

    pub(super) fn evaluate_all(&mut self, at: At, nodes: &[NodeId]) -> Vec<Ty> {
        nodes.iter().map(|node| self.evaluate(at.to(*node))).collect()
    }

    pub(super) fn evaluate_in(&mut self, at: At, env: Env) -> Ty {
        let ty = self.evaluate(at);
        self.substitute(ty, env)
    }

    fn evaluate_node(&mut self, at: At, node: Node<'c>) -> Ty {
        let inner = |this: &mut Self, node: NodeId| this.evaluate(at.to(node));
        let made = match node {
            Node::Symbol { space: space::TYPE, .. }
            | Node::Free { space: space::TYPE, .. }
            | Node::Member { space: space::TYPE, .. } => {
                return self.apply(at, Vec::new());
            }
            Node::Apply { name, arguments } => {
                let arguments = self.evaluate_all(at, &arguments);
                return self.apply(at.to(name), arguments);
            }
            Node::Symbol { .. }
            | Node::Free { .. }
            | Node::Module(_)
            | Node::Require(_)
            | Node::Exports => {
                let meaning = self.resolve(at, space::VALUE);
                return self.value_of(meaning);
            }
            Node::Member { object, name, .. } => {
                if let Some(meaning) = self.member_by_name(at.to(object), name, space::VALUE) {
                    return self.value_of(meaning);
                }
                let object = inner(self, object);
                return self.member_type(object, name);
            }
            Node::Key { expected, name, literal } => {
                let expected = self.expected_of_literal(at.to(expected), name, literal);
                return self.member_type(expected, name);
            }
            Node::Later(scope) => {
                return self
                    .lookup(at.file, scope, OWN)
                    .next()
                    .map_or(Ty::UNKNOWN, |it| self.evaluate(it));
            }
            Node::Nothing => Type::Nothing,
            Node::External => Type::External,
            Node::Primitive => Type::Primitive,
            Node::Text(text) => Type::Text(text),
            Node::Number(number) => Type::Number(number),
            Node::Boolean(value) => Type::Boolean(value),
            Node::Array(item) => Type::Array(inner(self, item)),
            Node::Tuple(items) => Type::Tuple(self.evaluate_all(at, &items).into()),
            Node::Union(parts) => {
                let parts = self.evaluate_all(at, &parts);
                return self.types.union(parts);
            }
            Node::Intersection(parts) => {
                let parts = self.evaluate_all(at, &parts);
                return self.types.intersection(parts);
            }
            Node::Index { object, index } => Type::Index(inner(self, object), inner(self, index)),
            Node::Keys(of) => Type::Keys(inner(self, of)),
            Node::Await(of) => Type::Awaited(inner(self, of)),
            Node::TypeParameter { .. } => Type::Parameter(at),
            Node::This(own) => Type::This(inner(self, own)),
            Node::Shape(_) | Node::Function(_) | Node::Mapped { .. } | Node::Conditional { .. } => {
                Type::Closure(at, Env::EMPTY)
            }
            Node::Call(call) => return self.call(at, &call),
            Node::Promise(of) => {
                let of = Type::Awaited(inner(self, of));
                let of = self.types.make(of);
                return self.built_in("Promise", of);
            }
            Node::Element(of) => {
                let of = inner(self, of);
                return self.element(of);
            }
            Node::Narrowed { value, guard, holds } => {
                let value = inner(self, value);
                return self.narrow(value, at.to(guard), holds);
            }
            Node::Argument { call, position } => {
                return self.expected_argument(at.file, call, position as usize);
            }
            Node::ParameterOf { function, position } => {
                let function = inner(self, function);
                return self
                    .expected_signature(function)
                    .map_or(Ty::UNKNOWN, |it| self.parameter(&it, position as usize));
            }
            Node::ResultOf(function) => {
                let function = inner(self, function);
                return self
                    .expected_signature(function)
                    .map_or(Ty::UNKNOWN, |it| self.result(&it));
            }
            Node::Declared(_)
            | Node::Alias(_)
            | Node::Assigned(_)
            | Node::Generic { .. }
            | Node::Guard(_)
            | Node::Documented(_)
            | Node::Ambient(_)
            | Node::Augments { .. } => Type::Unknown,
        };
        self.types.make(made)
    }

    fn value_of(&mut self, meaning: Meaning) -> Ty {
        match meaning {
            Ok(found) if !found.parts.is_empty() => self.value_of_parts(&found.parts, Env::EMPTY),
            Err(Cause::External) => Ty::EXTERNAL,
            _ => Ty::UNKNOWN,
        }
    }

    /// Overloads and merged declarations are all true at once. Assigned values are alternatives.
    pub(super) fn value_of_parts(&mut self, parts: &[Part], env: Env) -> Ty {
        let has_others = parts.iter().any(|it| !it.declaration.is_fallback);
        let (mut all, mut assigned) = (Vec::new(), Vec::new());
        for (position, Part { file, def, declaration }) in parts.iter().enumerate() {
            let is_module = declaration.is_fallback && declaration.value == NodeId::NONE;
            if !(is_module || declaration.is_fallback && has_others) {
                let value = self.evaluate_in(At { file: *file, node: declaration.value }, env);
                let is_assigned = position > 0 && def.is_none();
                if is_assigned {
                    assigned.extend((value != Ty::UNKNOWN).then_some(value))
                } else {
                    all.push(value)
                }
            }
            let has_statics = declaration.statics != NO_SCOPE
                && (declaration.is_fallback
                    || declaration.spaces == space::ANY
                    || self.lookup(*file, declaration.statics, OWN).next().is_some());
            if has_statics {
                all.push(self.types.make(Type::Scope(*file, declaration.statics)));
            }
        }
        all.push(self.types.union(assigned));
        self.types.intersection(all)
    }

    fn apply(&mut self, name: At, arguments: Vec<Ty>) -> Ty {
        match self.resolve(name, space::TYPE) {
            Ok(found) => self.type_of_parts(&found.parts, arguments),
            Err(Cause::External) if arguments.is_empty() => Ty::EXTERNAL,
            Err(Cause::External) => Ty::OPAQUE,
            Err(_) => Ty::UNKNOWN,
        }
    }

    pub(super) fn type_of_parts(&mut self, parts: &[Part], arguments: Vec<Ty>) -> Ty {
        let types = parts.iter().filter(|it| it.declaration.ty != NodeId::NONE);
        let mut nodes =
            Vec::from_iter(types.map(|it| At { file: it.file, node: it.declaration.ty }));
        let Some(first) = nodes.first().copied() else { return Ty::UNKNOWN };
        if !matches!(self.node(first), Some(Node::Generic { .. })) {
            return self.evaluate(first);
        }
        let def = parts.iter().find_map(|it| it.def);
        let name = def.map_or("", |def| {
            let facts = *self.facts(def.file);
            facts.definition(def.id).map_or("", |it| facts.text(it.name))
        });
        let made = match (name, &arguments[..]) {
            _ if first.file != PRELUDE => {
                nodes.extend(self.augmentations(name, first));
                Type::Named(nodes.into(), arguments.into())
            }
            ("Array" | "ReadonlyArray", [item]) => Type::Array(*item),
            ("Awaited", [of]) => Type::Awaited(*of),
            ("Pick" | "Omit", [of, keys]) => Type::Picked(*of, *keys, name == "Pick"),
            _ => Type::Named(nodes.into(), arguments.into()),
        };
        self.types.make(made)
    }
}
