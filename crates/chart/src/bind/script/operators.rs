//! Works out the types that are computed from others: aliases, indexing, `await`, conditions.

use std::rc::Rc;

use jackstay_syntax::facts::NodeId;
use jackstay_syntax::outline::script::Node;

use super::prelude::PRELUDE;
use super::types::{Env, Ty, Type};
use super::{At, Script};
use crate::bind::memo::Remembering;

/// An alias that recurs with ever new arguments is followed so far.
const MOST_REDUCTIONS: usize = 24;

impl<'c> Script<'c> {
    /// A type of the same meaning that is no alias and no operator, nor a union of any.
    pub(super) fn reduce(&mut self, ty: Ty) -> Ty {
        use Type::*;
        if !matches!(
            self.types.get(ty),
            Named(..) | Closure(..) | Index(..) | Awaited(_) | Union(_)
        ) {
            return ty;
        }
        self.remember_or(
            |it| &mut it.reductions,
            ty,
            Ty::UNKNOWN,
            |this| {
                let mut ty = ty;
                for _ in 0..MOST_REDUCTIONS {
                    match this.reduce_once(ty) {
                        Some(next) => ty = next,
                        None => {
                            let Union(parts) = this.types.get(ty) else { return ty };
                            return this.each(&parts, Self::reduce);
                        }
                    }
                }
                Ty::UNKNOWN
            },
        )
    }

    /// The union of what `work` makes of each.
    pub(super) fn each(&mut self, parts: &[Ty], mut work: impl FnMut(&mut Self, Ty) -> Ty) -> Ty {
        let made =
            Vec::from_iter(parts.iter().map(|it| self.deeper(Ty::UNKNOWN, |this| work(this, *it))));
        self.types.union(made)
    }

    pub(super) fn reduce_once(&mut self, ty: Ty) -> Option<Ty> {
        match self.types.get(ty) {
            Type::Named(parts, arguments) => {
                let (body, env) = self.body(*parts.first()?, &arguments, None)?;
                (!matches!(self.node(body), Some(Node::Shape(_))))
                    .then(|| self.evaluate_in(body, env))
            }
            Type::Closure(at, env) => match self.node(at)? {
                Node::Conditional { check, pattern, inferred, branches } => {
                    Some(self.conditional(at.to(check), pattern, &inferred, branches, env))
                }
                _ => None,
            },
            Type::Index(object, index) => Some(self.index(object, index)),
            Type::Awaited(of) => Some(self.awaited(of)),
            _ => None,
        }
    }

    /// Like [`Self::reduce`], with each type parameter taken for its constraint.
    pub(super) fn apparent(&mut self, ty: Ty) -> Ty {
        let mut ty = self.reduce(ty);
        for _ in 0..MOST_REDUCTIONS {
            let bound = match self.types.get(ty) {
                Type::This(own) => own,
                Type::Parameter(at) => match self.node(at) {
                    Some(Node::TypeParameter { constraint, .. }) => {
                        self.evaluate(at.to(constraint))
                    }
                    _ => Ty::UNKNOWN,
                },
                _ => return ty,
            };
            ty = self.reduce(bound);
        }
        Ty::UNKNOWN
    }

    /// The body of one declaration of a named type, and what its parameters and `this` stand for.
    pub(super) fn body(
        &mut self,
        generic: At,
        arguments: &[Ty],
        receiver: Option<Ty>,
    ) -> Option<(At, Env)> {
        let Node::Generic { parameters, body } = self.node(generic)? else { return None };
        let mut pairs =
            self.fill(generic, &parameters, |position, _| arguments.get(position).copied());
        pairs.extend(receiver.map(|it| (Ty::RECEIVER, it)));
        Some((generic.to(body), self.types.env(pairs)))
    }

    /// Pairs type parameters with what is `given` for them, or else their defaults or constraints.
    pub(super) fn fill(
        &mut self,
        at: At,
        parameters: &[NodeId],
        given: impl Fn(usize, Ty) -> Option<Ty>,
    ) -> Vec<(Ty, Ty)> {
        let mut pairs = Vec::new();
        for (position, node) in parameters.iter().enumerate() {
            let parameter = self.types.make(Type::Parameter(at.to(*node)));
            let value = given(position, parameter).unwrap_or_else(|| {
                let Some(Node::TypeParameter { constraint, default }) = self.node(at.to(*node))
                else {
                    return Ty::UNKNOWN;
                };
                let earlier =
                    self.types.env(pairs.iter().copied().chain([(parameter, Ty::UNKNOWN)]));
                self.evaluate_in(
                    at.to(if default == NodeId::NONE { constraint } else { default }),
                    earlier,
                )
            });
            pairs.push((parameter, value));
        }
        pairs
    }

    fn index(&mut self, object: Ty, index: Ty) -> Ty {
        let index = self.apparent(index);
        match self.types.get(index) {
            Type::Union(keys) => return self.each(&keys, |this, key| this.index(object, key)),
            Type::Text(name) if self.member(object, name, false).is_ok() => {
                return self.member_type(object, name);
            }
            _ => {}
        }
        let object = self.apparent(object);
        match (self.types.get(object), self.types.get(index)) {
            (Type::Union(parts), _) => self.each(&parts, |this, part| this.index(part, index)),
            (Type::Tuple(items), Type::Number(position)) => {
                items.get(position as usize).copied().unwrap_or(Ty::UNKNOWN)
            }
            (Type::Tuple(_) | Type::Array(_), _) => self.element(object),
            (Type::External, _) => object,
            _ => self.any_member(object),
        }
    }

    /// The one argument of a built-in type of one of these names.
    pub(super) fn held_by(&mut self, ty: Ty, names: &[&str]) -> Option<Rc<[Ty]>> {
        let Type::Named(parts, arguments) = self.types.get(ty) else { return None };
        let first = *parts.first().filter(|it| it.file == PRELUDE)?;
        names.iter().any(|name| self.built_in_node(name) == Some(first)).then_some(arguments)
    }

    fn awaited(&mut self, of: Ty) -> Ty {
        let reduced = self.reduce(of);
        if let Type::Union(parts) = self.types.get(reduced) {
            return self.each(&parts, Self::awaited);
        }
        let promise = self.apparent(reduced);
        match self.held_by(promise, &["Promise", "PromiseLike"]) {
            Some(held) => self.each(&held, Self::awaited),
            None if reduced == Ty::OPAQUE => Ty::UNKNOWN,
            None => of,
        }
    }

    /// What iterating gives.
    pub(super) fn element(&mut self, of: Ty) -> Ty {
        let of = self.apparent(of);
        match self.types.get(of) {
            Type::Array(item) => item,
            Type::Tuple(items) => self.types.union(items.iter().copied()),
            Type::Union(parts) => self.each(&parts, Self::element),
            Type::External | Type::Nothing | Type::Primitive => of,
            _ => {
                let method = ["[Symbol.iterator]", "[Symbol.asyncIterator]"]
                    .into_iter()
                    .find_map(|name| self.member(of, name, true).ok());
                let iterator = method
                    .and_then(|it| self.expected_signature(it.ty))
                    .map_or(Ty::UNKNOWN, |it| self.result(&it));
                self.member_type(iterator, "[element]")
            }
        }
    }

    fn conditional(
        &mut self,
        check: At,
        pattern: NodeId,
        inferred: &[NodeId],
        branches: [NodeId; 2],
        env: Env,
    ) -> Ty {
        let written = self.evaluate(check);
        let given = self.substitute(written, env);
        // A bare type parameter is distributed over.
        let is_bare = matches!(self.types.get(written), Type::Parameter(_));
        let subject = self.apparent(given);
        if [Ty::UNKNOWN, Ty::NOTHING].contains(&subject) && is_bare {
            return subject;
        }
        let subjects = if is_bare && matches!(self.types.get(subject), Type::Union(_)) {
            self.types.alternatives(subject)
        } else {
            Rc::new([given])
        };
        let unknowns = self.evaluate_all(check, inferred);
        self.each(&subjects, |this, subject| {
            let outer = this.types.pairs(env);
            let kept = outer
                .iter()
                .copied()
                .filter(|it| !(unknowns.contains(&it.0) || is_bare && it.0 == written));
            let mut pairs = Vec::from_iter(kept.chain(is_bare.then_some((written, subject))));
            let env = this.types.env(pairs.iter().copied());
            let pattern = this.evaluate_in(check.to(pattern), env);
            let found = this.infer_all(&unknowns, [(pattern, subject)]);
            let verdict = match this.fits(subject, pattern) {
                None if !unknowns.is_empty() && found.iter().any(Option::is_some) => Some(true),
                verdict => verdict,
            };
            pairs.extend(
                unknowns
                    .iter()
                    .zip(found)
                    .map(|(unknown, it)| (*unknown, it.unwrap_or(Ty::UNKNOWN))),
            );
            let env = this.types.env(pairs);
            match verdict {
                Some(holds) => this.evaluate_in(check.to(branches[usize::from(!holds)]), env),
                // Where one branch is `never`, any value is of the other.
                None => match branches
                    .map(|it| matches!(this.node(check.to(it)), Some(Node::Nothing)))
                {
                    [true, _] => this.evaluate_in(check.to(branches[1]), env),
                    [_, true] => this.evaluate_in(check.to(branches[0]), env),
                    _ => Ty::UNKNOWN,
                },
            }
        })
    }
}
