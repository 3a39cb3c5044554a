//! Finds a field, a method or an associated item on a type, in the compiler's order.

use jackstay_syntax::facts::Kind;
use jackstay_syntax::outline::rust::nodes::{Index, REFERENCE, Receiver, Site, TUPLE};

use super::Rust;
use super::library::LIBRARY;
use super::types::{Head, Ty, UNKNOWN, Values};
use crate::bind::memo::Remembering;
use crate::{Cause, Def, FileId};

const MOST_DEREFERENCES: usize = 12;

/// What `project()` gives for a type with `pin_project`.
pub const PROJECTION: &str = "'Projection";

/// A member that a name may mean, with what its impl or trait is used for.
#[derive(Clone)]
pub struct Pick {
    pub def: Def,
    pub values: Values,
    /// It is taken from a trait's impl, which the type chose.
    pub is_dispatched: bool,
}

/// Never empty. Several are twins, or impls of one trait among which the arguments choose.
pub type Picks = Result<Vec<Pick>, Cause>;

#[derive(Clone, Copy)]
pub struct Query<'c> {
    pub file: FileId,
    pub site: Site,
    pub name: &'c str,
}

/// A test of how a member takes `self`.
type Takes = fn(Receiver) -> bool;

impl<'c> Rust<'c> {
    pub(super) fn dereferences(&mut self, ty: Ty) -> Vec<Ty> {
        std::iter::successors(Some(ty), |it| self.dereferenced(*it))
            .take(MOST_DEREFERENCES)
            .collect()
    }

    fn is_visible(&mut self, member: Def, query: Query) -> bool {
        let (viewer, detail) = (self.module_of(query.file, query.site.scope), self.detail(member));
        self.can_see(viewer, self.module_of(member.file, detail.scope), detail.visibility)
    }

    /// Its definitions, which a tuple's has none of, and its type.
    pub(super) fn field(
        &mut self,
        receiver: Ty,
        query: Query<'c>,
    ) -> Result<(Vec<Def>, Ty), Cause> {
        let steps = self.dereferences(receiver);
        for &step in &steps {
            let is_projected = self.head(step) == Head::Other(PROJECTION);
            let ty = if is_projected { self.argument(step, 0) } else { step };
            match self.head(ty) {
                Head::Other(TUPLE) => {
                    return Ok((
                        Vec::new(),
                        self.argument(ty, query.name.parse().unwrap_or(usize::MAX)),
                    ));
                }
                Head::Def(def) => {
                    let fields = self.members(def, query.name);
                    if let Some(&first) = fields.first()
                        && self.is_visible(first, query)
                    {
                        let (written, values) =
                            (self.declared_type(first), self.values_of(def, &self.arguments(ty)));
                        let mut found = self.substituted(written, &values);
                        if is_projected {
                            found = self.make(Head::Other(REFERENCE), &[found]);
                            found = if self.detail(first).is_pinned {
                                self.outside("Pin", true, &[found])
                            } else {
                                found
                            };
                        }
                        return Ok((fields, found));
                    }
                }
                _ => {}
            }
        }
        Err(self.why_not(&steps, query, true))
    }

    pub(super) fn method(&mut self, receiver: Ty, query: Query<'c>) -> Picks {
        let steps = self.dereferences(receiver);
        for (at, &step) in steps.iter().enumerate().take_while(|it| *it.1 != UNKNOWN) {
            let inner = self.argument(step, 0);
            // First come the methods whose `self` is of this very type, and then those that borrow it.
            let tries: &[(Ty, Takes)] = match self.outside_name(step) {
                Some(REFERENCE) => {
                    &[(inner, |it| it == Receiver::Reference), (step, |it| it == Receiver::Value)]
                }
                Some("Pin" | "Box" | "Rc" | "Arc") => {
                    let mut later = steps[at + 1..].iter().copied();
                    let is_pointer =
                        |it: &Ty| matches!(self.outside_name(*it), Some(REFERENCE | "Box"));
                    let held =
                        later.clone().nth(usize::from(is_pointer(&inner))).unwrap_or_default();
                    let innermost = later.find(|it| !is_pointer(it)).unwrap_or_default();
                    let is_wrapped: Takes = |it| it == Receiver::Wrapped;
                    &[
                        (held, is_wrapped),
                        (innermost, is_wrapped),
                        (step, |it| it != Receiver::None),
                    ]
                }
                _ => &[(step, |it| it == Receiver::Value), (step, |it| it == Receiver::Reference)],
            };
            for &(ty, takes) in tries.iter().filter(|it| it.0 != UNKNOWN) {
                if let Some(picks) = self.on_type(ty, query, takes) {
                    return picks;
                }
            }
        }
        // Last, a trait of a reference that the call takes.
        let last =
            steps.last().copied().filter(|it| *it != UNKNOWN).ok_or(Cause::UntypedReceiver)?;
        let borrowed = self.make(Head::Other(REFERENCE), &[last]);
        let found = self
            .on_type(last, query, |it| it == Receiver::Wrapped)
            .or_else(|| self.on_type(borrowed, query, |it| it != Receiver::None));
        found.unwrap_or_else(|| Err(self.why_not(&steps, query, false)))
    }

    /// `Type::name`
    pub(super) fn associated(&mut self, ty: Ty, query: Query<'c>) -> Picks {
        if let Head::Def(def) = self.head(ty) {
            let (mut variants, values) =
                (self.members(def, query.name), self.values_of(def, &self.arguments(ty)));
            variants.retain(|it| self.kind(*it) == Some(Kind::Variant));
            if !variants.is_empty() {
                return Ok(picks(variants, &values, false));
            }
        }
        let found = ty.known().and_then(|ty| self.on_type(ty, query, |_| true));
        found.unwrap_or_else(|| Err(self.why_not(&[ty], query, false)))
    }

    fn taking(&mut self, container: Def, name: &str, takes: Takes) -> Vec<Def> {
        let mut members = self.members(container, name);
        members.retain(|it| takes(self.detail(*it).receiver));
        members
    }

    /// Inherent members, then those of bounds, then those of the traits in scope.
    fn on_type(&mut self, ty: Ty, query: Query<'c>, takes: Takes) -> Option<Picks> {
        let (mut found, mut traits) = (Vec::new(), Vec::new());
        for &candidate in self.impls_on(ty).iter() {
            let mut members = self.taking(candidate.def, query.name, takes);
            match candidate.implemented {
                _ if members.is_empty() => {}
                Some(implemented) => traits.push(self.head(implemented)),
                None => {
                    members.retain(|it| self.is_visible(*it, query));
                    found.extend(
                        self.fit(candidate, ty)
                            .into_iter()
                            .flat_map(|it| picks(members.clone(), &it, false)),
                    );
                }
            }
        }
        for &bound in self.bounds(ty).iter() {
            if let Head::Def(def) = self.head(bound)
                && found.is_empty()
            {
                found = picks(
                    self.taking(def, query.name, takes),
                    &self.trait_values(ty, bound),
                    false,
                );
            }
        }
        if !found.is_empty() {
            return Some(Ok(found));
        }
        let declaring = self.remember_or(
            |it| &mut it.declaring,
            query.name,
            [].into(),
            |this| this.indexed(Index::Traits, query.name).into(),
        );
        for &def in declaring.iter() {
            if !self.taking(def, query.name, takes).is_empty() {
                traits.push(Head::Def(def));
            }
        }
        let mut offered = Vec::new();
        for (at, &wanted) in traits.iter().enumerate() {
            if !traits[..at].contains(&wanted) && self.is_in_scope(wanted, query) {
                offered.extend(
                    Some(self.of_trait(ty, wanted, query.name)).filter(|it| !it.is_empty()),
                );
            }
        }
        // A type from outside may have a method of its own, which no impl for every type would hide.
        let is_blanket = |it: &Pick| it.values.iter().any(|value| value.1 == ty);
        if self.is_foreign(ty)
            && offered.iter().flatten().any(is_blanket)
            && self.impls_on(ty).is_empty()
        {
            return Some(Err(Cause::Ambiguous));
        }
        // In its own impl, the call is handed on to the type's method of the same name.
        let around = Def { file: query.file, id: query.site.within };
        if self.is_foreign(self.peeled(ty))
            && offered
                .iter()
                .flatten()
                .any(|it| self.container(it.def) == around && it.is_dispatched)
        {
            return Some(Err(Cause::Ambiguous));
        }
        if offered.len() > 1 { Some(Err(Cause::Ambiguous)) } else { offered.pop().map(Ok) }
    }

    /// What a type has for a trait's member: its impl's, or else the trait's own.
    pub(super) fn of_trait(&mut self, ty: Ty, wanted: Head<'c>, name: &'c str) -> Vec<Pick> {
        let declared =
            if let Head::Def(def) = wanted { self.members(def, name) } else { Vec::new() };
        let (bound, mut found) = (self.bound_on(ty, wanted), Vec::new());
        if bound.is_some() || self.derives(ty, wanted) {
            let bound = bound.unwrap_or_else(|| self.make(wanted, &[]));
            return picks(declared, &self.trait_values(ty, bound), false);
        }
        for (candidate, values) in self.trait_impls(ty, wanted) {
            let own = self.members(candidate.def, name);
            found.extend(if own.is_empty() || candidate.def.file == LIBRARY {
                let bound = self.substituted(candidate.implemented.unwrap_or_default(), &values);
                picks(declared.clone(), &self.trait_values(ty, bound), true)
            } else {
                picks(own, &values, true)
            });
        }
        found
    }
}

pub fn picks(members: Vec<Def>, values: &Values, is_dispatched: bool) -> Vec<Pick> {
    members.into_iter().map(|def| Pick { def, values: values.clone(), is_dispatched }).collect()
}
