//! Tells whether one type fits another, where that is plain.

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::script::Node;

use super::inference::LEVELS;
use super::prelude::PRELUDE;
use super::types::{Ty, Type};
use super::{At, Script};
use crate::bind::memo::Remembering;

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

impl<'c> Script<'c> {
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
        let is_function = match self.types.get(given) {
            Type::Closure(at, _) => matches!(self.node(at), Some(Node::Function(_))),
            _ => false,
        };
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
        let has_bases = matches!(self.node(at), Some(Node::Shape(it)) if !it.bases.is_empty());
        either(verdicts.iter().copied(), false).filter(|fits| !*fits || !has_bases && has_required)
    }
}
