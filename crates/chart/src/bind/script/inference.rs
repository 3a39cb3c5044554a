//! Compares types: infers type arguments, and tells whether one type fits another.

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::script::{Node, SHAPE};

use super::prelude::PRELUDE;
use super::types::{Env, Ty, Type};
use super::{At, Script};

/// How far into two types a comparison goes.
const LEVELS: u32 = 7;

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

    /// The first members that a type declares itself, each with whether it is required.
    pub(super) fn names_in(&mut self, at: At) -> Vec<(&'c str, bool)> {
        let Some(Node::Shape(shape)) = self.node(at) else { return Vec::new() };
        let facts = *self.facts(at.file);
        let name = |(id, is_required): &(DefId, bool)| {
            Some((facts.text(facts.definition(*id)?.name), *is_required))
        };
        shape.members.iter().filter_map(name).collect()
    }

    /// The arguments that `ty` gives to the named type `generic`, if it is or extends that.
    pub(super) fn arguments_as(&mut self, ty: Ty, generic: At, levels: u32) -> Option<Vec<Ty>> {
        let levels = levels.checked_sub(1)?;
        let others = match self.types.get(ty) {
            Type::Named(parts, arguments) if parts.contains(&generic) => {
                return Some(arguments.to_vec());
            }
            Type::Union(parts) | Type::Intersection(parts) => parts.to_vec(),
            Type::Named(parts, arguments) if self.reduce(ty) == ty => {
                let mut bases = Vec::new();
                for part in parts.iter() {
                    let Some((at, env)) = self.body(*part, &arguments, None) else { continue };
                    if let Some(Node::Shape(shape)) = self.node(at) {
                        bases.extend(
                            shape
                                .bases
                                .iter()
                                .chain(&shape.implements)
                                .map(|it| self.evaluate_in(at.to(*it), env)),
                        );
                    }
                }
                bases
            }
            _ => Vec::from_iter(
                self.reduce_once(ty).or_else(|| Some(self.apparent(ty))).filter(|it| *it != ty),
            ),
        };
        others
            .into_iter()
            .find_map(|it| self.deeper(None, |this| this.arguments_as(it, generic, levels)))
    }

    /// Whether a value of `given` may stand where `wanted` is. None if it is not plain either way.
    pub(super) fn fits(&mut self, given: Ty, wanted: Ty) -> Option<bool> {
        self.fits_within(given, wanted, 3)
    }

    fn fits_within(&mut self, given: Ty, wanted: Ty, levels: u32) -> Option<bool> {
        let (given, wanted) = (self.apparent(given), self.apparent(wanted));
        if given == wanted && given != Ty::PRIMITIVE && given != Ty::UNKNOWN {
            return Some(true);
        }
        let levels = levels.checked_sub(1)?;
        let inner = |this: &mut Self, given, wanted, levels| {
            this.deeper(None, |this| this.fits_within(given, wanted, levels))
        };
        use Type::*;
        match (self.types.get(given), self.types.get(wanted)) {
            (Unknown | External | Opaque | Nothing | Keys(_) | Picked(..), _)
            | (_, Unknown | External | Opaque | Picked(..)) => None,
            (_, Nothing) => Some(false),
            (Union(parts), _) => {
                let verdicts =
                    Vec::from_iter(parts.iter().map(|it| inner(self, *it, wanted, levels)));
                verdicts[0].filter(|_| verdicts.iter().all(|it| *it == verdicts[0]))
            }
            (_, Union(parts)) => {
                either(parts.iter().map(|it| inner(self, given, *it, levels)), true)
            }
            (_, Intersection(parts)) => {
                either(parts.iter().map(|it| inner(self, given, *it, levels)), false)
            }
            (Text(name), Keys(of)) => self.member(of, name, false).is_ok().then_some(true),
            (Text(_) | Number(_) | Boolean(_), Text(_) | Number(_) | Boolean(_)) => Some(false),
            (
                Text(_) | Number(_) | Boolean(_) | Primitive,
                Primitive | Keys(_) | Text(_) | Number(_) | Boolean(_),
            ) => None,
            (Intersection(_), Primitive) => None,
            (_, Primitive | Keys(_) | Text(_) | Number(_) | Boolean(_)) => Some(false),
            (Array(_) | Tuple(_), Array(_)) => Some(true),
            (Array(_) | Tuple(_) | Intersection(_), Array(_) | Tuple(_)) => None,
            (Named(..), Array(_) | Tuple(_)) => {
                self.member(given, "length", false).is_err().then_some(false)
            }
            (_, Array(_) | Tuple(_)) => Some(false),
            (_, Named(parts, _)) if self.arguments_as(given, parts[0], LEVELS).is_some() => {
                Some(true)
            }
            _ => self.has_members_of(given, wanted, levels),
        }
    }

    fn has_members_of(&mut self, given: Ty, wanted: Ty, levels: u32) -> Option<bool> {
        let is_callable = !self.signatures(wanted, false).is_empty();
        if is_callable {
            return Some(!self.signatures(given, false).is_empty());
        }
        let at = match self.types.get(wanted) {
            Type::Closure(at, _) => at,
            Type::Named(parts, arguments) => self.body(parts[0], &arguments, None)?.0,
            _ => return None,
        };
        let names = self.names_in(at);
        let has_required = names.iter().any(|it| it.1);
        let is_function = matches!(self.types.get(given), Type::Closure(at, _) if matches!(self.node(at), Some(Node::Function(_))));
        if (is_function || self.types.is_primitive(given))
            && at.file != PRELUDE
            && !names.is_empty()
        {
            return Some(false);
        }
        let verdicts = Vec::from_iter(names.into_iter().map(|(name, is_required)| {
            match self.member(given, name, false) {
                Err(_) if !is_required => Some(true),
                Err(crate::Cause::Missing) => Some(false),
                Err(_) => (at.file == PRELUDE && !name.starts_with('[') && given != Ty::UNKNOWN)
                    .then_some(false),
                Ok(_) => {
                    let ours = self.member_type(wanted, name);
                    let ours = self.reduce(ours);
                    if !self.types.alternatives(ours).iter().all(|it| self.types.is_literal(*it)) {
                        return Some(true);
                    }
                    let theirs = self.member_type(given, name);
                    self.deeper(None, |this| this.fits_within(theirs, ours, levels + 1))
                }
            }
        }));
        let has_bases = matches!(self.node(at), Some(Node::Shape(it)) if self.lookup(at.file, it.scope, SHAPE).next().is_some());
        either(verdicts.iter().copied(), false).filter(|fits| !*fits || !has_bases && has_required)
    }
}

/// `decisive` if any verdict is, and its opposite if all are.
fn either(verdicts: impl Iterator<Item = Option<bool>>, decisive: bool) -> Option<bool> {
    let mut all = Some(!decisive);
    for verdict in verdicts {
        if verdict == Some(decisive) {
            return verdict;
        }
        all = all.and(verdict);
    }
    all
}
