//! What bounds say of a type, and its associated types.

use std::rc::Rc;

use jackstay_syntax::facts::DefId;
use jackstay_syntax::outline::rust::nodes::{Bound, FIRST_BOUNDS, REFERENCE};

use super::Rust;
use super::types::{Head, Ty, UNKNOWN, Values};
use crate::bind::memo::Remembering;

impl<'c> Rust<'c> {
    /// On a parameter or on its associated type, by any item or by `owner` alone.
    pub(super) fn stated_bounds(
        &mut self,
        parameter: Ty,
        member: &str,
        owner: Option<DefId>,
    ) -> Vec<Ty> {
        let Head::Parameter(file, slot) = self.head(parameter) else { return Vec::new() };
        let facts = self.facts(file);
        let bounds =
            facts.lookup(FIRST_BOUNDS + slot, member).filter_map(|it| facts.node::<Bound>(it));
        let bounds = bounds.filter(|it| owner.is_none_or(|owner| owner == it.owner));
        bounds.map(|it| self.type_of(file, it.path)).filter(|it| *it != UNKNOWN).collect()
    }

    /// The values of a trait's parameters where `ty` implements it as `bound` says.
    pub(super) fn trait_values(&mut self, ty: Ty, bound: Ty) -> Values {
        let Head::Def(def) = self.head(bound) else { return Vec::new() };
        self.values_of(def, &[&[ty], &self.arguments(bound)[..]].concat())
    }

    /// The traits that are all that is known of a type, with their supertraits.
    pub(super) fn bounds(&mut self, ty: Ty) -> Rc<[Ty]> {
        if !matches!(self.head(ty), Head::Parameter(..) | Head::Bounds | Head::Member(_)) {
            return Rc::default();
        }
        self.remember_or(
            |it| &mut it.bounds,
            ty,
            Rc::default(),
            |this| {
                let mut all = match this.head(ty) {
                    Head::Bounds => this.arguments(ty).to_vec(),
                    Head::Member(name) => {
                        let base = this.argument(ty, 0);
                        let mut all = this.stated_bounds(base, name, None);
                        this.bounds(base)
                            .iter()
                            .for_each(|bound| all.extend(this.implied(base, *bound, name)));
                        all
                    }
                    _ => this.stated_bounds(ty, "", None),
                };
                let mut done = 0;
                while let Some(&bound) = all.get(done) {
                    for implied in this.implied(ty, bound, "") {
                        if !all.iter().any(|it| this.head(*it) == this.head(implied)) {
                            all.push(implied);
                        }
                    }
                    done += 1;
                }
                all.into()
            },
        )
    }

    /// What a trait asks of `Self`, or of an associated type.
    fn implied(&mut self, ty: Ty, bound: Ty, member: &str) -> Vec<Ty> {
        let (values, Head::Def(def)) = (self.trait_values(ty, bound), self.head(bound)) else {
            return Vec::new();
        };
        let stated = values
            .first()
            .map(|own| self.stated_bounds(own.0, member, member.is_empty().then_some(def.id)));
        stated.into_iter().flatten().map(|it| self.substituted(it, &values)).collect()
    }

    pub(super) fn bound_on(&mut self, ty: Ty, wanted: Head<'c>) -> Option<Ty> {
        self.bounds(ty).iter().copied().find(|it| self.head(*it) == wanted)
    }

    pub(super) fn library_member(&mut self, ty: Ty, of: &'c str, name: &'c str) -> Ty {
        let of = self.outside(of, true, &[]);
        self.associated_type(ty, of, name)
    }

    /// `<ty as of>::name`, where the trait may be unknown.
    pub(super) fn associated_type(&mut self, ty: Ty, of: Ty, name: &'c str) -> Ty {
        if ty == UNKNOWN {
            return UNKNOWN;
        }
        self.remember_or(
            |it| &mut it.associated,
            (ty, of, name),
            UNKNOWN,
            |this| {
                let bounds = this.bounds(ty);
                let mut stated = bounds.iter().flat_map(|it| this.arguments(*it).to_vec());
                if let Some(equation) = stated.find(|it| this.head(*it) == Head::Equals(name)) {
                    return this.argument(equation, 0);
                }
                let impls = match of.known() {
                    Some(of) => this.trait_impls(ty, this.head(of)),
                    None => this
                        .impls_on(ty)
                        .iter()
                        .filter_map(|it| {
                            this.member(it.def, name).and_then(|_| Some((*it, this.fit(*it, ty)?)))
                        })
                        .collect(),
                };
                let mut found = Vec::new();
                for (candidate, mut values) in impls {
                    if let Some(alias) = this.member(candidate.def, name)
                        && this.unify(candidate.implemented.unwrap_or_default(), of, &mut values)
                    {
                        let written = this.declared_type(alias);
                        found.push(this.substituted(written, &values));
                    }
                }
                match (&found[..], this.head(ty)) {
                    ([first, ..], _) => {
                        if found.iter().all(|it| it == first) {
                            *first
                        } else {
                            UNKNOWN
                        }
                    }
                    (_, Head::Parameter(..) | Head::Member(_) | Head::Bounds) => {
                        this.make(Head::Member(name), &[ty, of])
                    }
                    (_, Head::Other(REFERENCE)) if name == "Target" => this.argument(ty, 0),
                    (_, Head::Other(REFERENCE)) => this.associated_type(this.peeled(ty), of, name),
                    _ if name == "Item" => this
                        .dereferenced(ty)
                        .map_or(UNKNOWN, |inner| this.associated_type(inner, of, name)),
                    _ => UNKNOWN,
                }
            },
        )
    }

    pub(super) fn dereferenced(&mut self, ty: Ty) -> Option<Ty> {
        if self.head(ty) == Head::Other(REFERENCE) {
            return Some(self.argument(ty, 0));
        }
        let deref = self.outside("Deref", true, &[]);
        let is_pointer = self.bound_on(ty, self.head(deref)).is_some()
            || !self.trait_impls(ty, self.head(deref)).is_empty();
        is_pointer.then(|| self.associated_type(ty, deref, "Target"))
    }
}
