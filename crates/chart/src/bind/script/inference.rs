//! Infers type arguments by comparing two types.

use jackstay_syntax::outline::script::Node;

use super::prelude::PRELUDE;
use super::types::{Env, Ty, Type};
use super::{At, Script};
use crate::bind::memo::Remembering;

/// How far into two types a comparison goes.
pub const LEVELS: u32 = 7;

const ITERABLES: [&str; 3] = ["Iterable", "AsyncIterable", "ArrayLike"];

struct Unknowns<'u> {
    parameters: &'u [Ty],
    found: Vec<Option<Ty>>,
}

impl<'c> Script<'c> {
    /// The types for `parameters` that make each pattern in `pairs` like the type beside it.
    pub(super) fn infer_all(
        &mut self,
        parameters: &[Ty],
        pairs: impl IntoIterator<Item = (Ty, Ty)>,
    ) -> Vec<Option<Ty>> {
        let mut unknowns = Unknowns { parameters, found: vec![None; parameters.len()] };
        pairs
            .into_iter()
            .for_each(|(pattern, given)| self.infer(pattern, given, &mut unknowns, LEVELS));
        unknowns.found
    }

    /// False only if none of `parameters` is in it.
    pub(super) fn may_mention(&mut self, ty: Ty, parameters: &[Ty]) -> bool {
        let env = self.types.env(parameters.iter().map(|it| (*it, Ty::UNKNOWN)));
        self.substitute(ty, env) != ty
    }

    fn infer(&mut self, pattern: Ty, given: Ty, unknowns: &mut Unknowns, levels: u32) {
        if let Some(position) = unknowns.parameters.iter().position(|it| *it == pattern) {
            let is_vague = |this: &mut Self, ty: Ty| {
                [Ty::UNKNOWN, Ty::NOTHING].contains(&ty)
                    || this.types.get(ty) == Type::Array(Ty::NOTHING)
            };
            if unknowns.found[position]
                .is_none_or(|known| is_vague(self, known) && given != Ty::NOTHING)
            {
                unknowns.found[position] = Some(given).filter(|it| *it != Ty::UNKNOWN);
            }
        } else if levels > 0
            && given != Ty::UNKNOWN
            && self.may_mention(pattern, unknowns.parameters)
        {
            self.deeper((), |this| this.infer_parts(pattern, given, unknowns, levels - 1));
        }
    }

    fn infer_parts(&mut self, pattern: Ty, given: Ty, unknowns: &mut Unknowns, levels: u32) {
        match self.types.get(pattern) {
            Type::Union(parts) => {
                // In `T | Promise<T>`, the bare parameter gets what no other part takes.
                let (bare, others): (Vec<Ty>, Vec<Ty>) =
                    parts.iter().partition(|it| unknowns.parameters.contains(it));
                others.iter().for_each(|it| self.infer(*it, given, unknowns, levels));
                bare.iter().for_each(|it| self.infer(*it, given, unknowns, levels));
            }
            Type::Intersection(parts) => {
                parts.iter().for_each(|it| self.infer(*it, given, unknowns, levels))
            }
            Type::Array(item) => {
                let given = self.apparent(given);
                let is_array = |it: &Ty| {
                    matches!(self.types.get(*it), Type::Array(_) | Type::Tuple(_) | Type::Named(..))
                };
                let arrays =
                    Vec::from_iter(self.types.alternatives(given).iter().copied().filter(is_array));
                if !arrays.is_empty() {
                    let items = self.each(&arrays, Self::element);
                    self.infer(item, items, unknowns, levels);
                }
            }
            Type::Tuple(items) => {
                for (position, item) in (0..).zip(items.iter()) {
                    let index = self.types.make(Type::Number(position));
                    let part = self.types.make(Type::Index(given, index));
                    self.infer(*item, part, unknowns, levels);
                }
            }
            Type::Picked(of, ..) | Type::Awaited(of) => self.infer(of, given, unknowns, levels),
            Type::Named(parts, arguments) => {
                if let Some([item, ..]) = self.held_by(pattern, &ITERABLES).as_deref() {
                    let items = self.element(given);
                    return self.infer(*item, items, unknowns, levels);
                }
                if let Some(theirs) = self.arguments_as(given, parts[0], LEVELS) {
                    return arguments
                        .iter()
                        .zip(theirs)
                        .for_each(|(ours, theirs)| self.infer(*ours, theirs, unknowns, levels));
                }
                match self.reduce_once(pattern) {
                    Some(meant) => self.infer(meant, given, unknowns, levels),
                    None if parts[0].file == PRELUDE
                        && self.signatures(pattern, false).is_empty() => {}
                    None => {
                        let body = self.body(parts[0], &arguments, None);
                        body.into_iter().for_each(|(at, env)| {
                            self.infer_closure(at, env, given, unknowns, levels.min(3))
                        });
                    }
                }
            }
            Type::Closure(at, env) => self.infer_closure(at, env, given, unknowns, levels),
            _ => {}
        }
    }

    fn infer_closure(&mut self, at: At, env: Env, given: Ty, unknowns: &mut Unknowns, levels: u32) {
        let pattern = self.types.make(Type::Closure(at, env));
        for is_new in [false, true] {
            let Some(ours) = self.signatures(pattern, is_new).pop() else { continue };
            let Some(theirs) = self.signatures(given, is_new).pop() else { continue };
            let open = self.fill(theirs.at, &theirs.function.type_parameters, |_, _| None);
            let open = self.types.env(open);
            let result = self.result(&ours);
            if self.may_mention(result, unknowns.parameters) {
                let given = self.result(&theirs);
                let given = self.substitute(given, open);
                self.infer(result, given, unknowns, levels);
            }
            if let (Some((_, wanted)), Some((_, given))) =
                (ours.function.predicate, theirs.function.predicate)
            {
                let (wanted, given) = (
                    self.evaluate_in(ours.at.to(wanted), ours.env),
                    self.evaluate_in(theirs.at.to(given), theirs.env),
                );
                self.infer(wanted, given, unknowns, levels);
            }
            let given = Vec::from_iter(
                (0..theirs.function.parameters.len()).map(|it| self.parameter(&theirs, it)),
            );
            for (position, given) in given.iter().enumerate().take(ours.function.parameters.len()) {
                let (wanted, given) =
                    (self.parameter(&ours, position), self.substitute(*given, open));
                self.infer(wanted, given, unknowns, levels);
            }
            if let Some(rest) = ours.function.rest.filter(|_| ours.function.parameters.is_empty()) {
                let (rest, given) = (
                    self.evaluate_in(ours.at.to(rest), ours.env),
                    self.types.make(Type::Tuple(given.into())),
                );
                self.infer(rest, given, unknowns, levels);
            }
        }
        let values = match self.node(at) {
            Some(Node::Mapped { keys, value, .. }) => match self.node(at.to(keys)) {
                Some(Node::Keys(source)) => {
                    let source = self.evaluate_in(at.to(source), env);
                    return self.infer(source, given, unknowns, levels);
                }
                _ => Some(value),
            },
            Some(Node::Shape(shape)) => shape.index,
            _ => None,
        };
        if let Some(values) = values {
            let (ours, theirs) = (self.evaluate_in(at.to(values), env), self.any_member(given));
            self.infer(ours, theirs, unknowns, levels);
        }
        for name in self.names_in(at) {
            let ours = self.member_type(pattern, name.0);
            if unknowns.found.contains(&None) && self.may_mention(ours, unknowns.parameters) {
                let theirs = self.member_type(given, name.0);
                self.infer(ours, theirs, unknowns, levels.min(4));
            }
        }
    }
}
