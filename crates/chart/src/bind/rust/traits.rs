//! Which traits a type implements, and by which impls.

use std::rc::Rc;

use jackstay_syntax::facts::{DefId, Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{Bound, FIRST_BOUNDS, Index, REFERENCE};

use super::Rust;
use super::library::LIBRARY;
use super::types::{Head, Ty, UNKNOWN, Values};
use crate::{Def, FileId};

#[derive(Clone, Copy)]
pub struct Impl {
    pub def: Def,
    pub ty: Ty,
    /// None for an inherent one.
    pub implemented: Option<Ty>,
}

impl<'c> Rust<'c> {
    /// Those that are filed under a name, or under any other name for it.
    fn impls_named(&mut self, index: Index, name: &'c str) -> Rc<[Impl]> {
        self.remembered(
            |it| &mut it.impls,
            (index, name),
            Rc::default(),
            |this| {
                let (mut names, mut done, mut found) = (vec![name], 0, Vec::new());
                while let Some(&name) = names.get(done).filter(|_| this.progress.step()) {
                    for (_, alias) in this.announced::<&str>(Index::Aliases, name) {
                        if !names.contains(&alias) {
                            names.push(alias);
                        }
                    }
                    for def in this.indexed(index, name) {
                        let detail = this.detail(def);
                        let implemented = (detail.implemented != NodeId::NONE)
                            .then(|| this.type_of(def.file, detail.implemented));
                        found.push((
                            !detail.is_likely,
                            Impl { def, ty: this.type_of(def.file, detail.ty), implemented },
                        ));
                    }
                    done += 1;
                }
                found.sort_by_key(|it| it.0);
                found.into_iter().map(|it| it.1).filter(|it| it.ty != UNKNOWN).collect()
            },
        )
    }

    fn name_of_head(&self, head: Head<'c>) -> Option<&'c str> {
        match head {
            Head::Def(def) => Some(self.name(def)),
            Head::Other(name) => Some(name),
            _ => None,
        }
    }

    /// Those on this type's head or on a reference to it, whatever its arguments.
    pub(super) fn impls_on(&mut self, ty: Ty) -> Rc<[Impl]> {
        let named = |this: &Self, ty| match this.head(this.peeled(ty)) {
            Head::Bounds => this.head(this.argument(this.peeled(ty), 0)),
            head => head,
        };
        let head = named(self, ty);
        let Some(name) = self.name_of_head(head) else { return Rc::default() };
        self.remembered(
            |it| &mut it.impls_by_head,
            head,
            Rc::default(),
            |this| {
                let all = this.impls_named(Index::Impls, name);
                all.iter().copied().filter(|it| named(this, it.ty) == head).collect()
            },
        )
    }

    /// The values of its parameters, if the impl is for that type.
    pub(super) fn fit(&mut self, candidate: Impl, ty: Ty) -> Option<Values> {
        let mut values = self.values_of(candidate.def, &[]);
        self.unify(candidate.ty, ty, &mut values).then_some(())?;
        for at in 0..values.len() {
            let (parameter, value) = values[at];
            for bound in self.stated_bounds(parameter, "", Some(candidate.def.id)) {
                self.may_implement(value, self.head(bound)).then_some(())?;
                self.learn_from_bound(bound, value, &mut values);
            }
        }
        Some(values)
    }

    pub(super) fn trait_impls(&mut self, ty: Ty, wanted: Head<'c>) -> Vec<(Impl, Values)> {
        let own = self.impls_on(ty);
        let blankets = self
            .name_of_head(wanted)
            .map(|it| self.impls_named(Index::Blankets, it))
            .unwrap_or_default();
        for candidates in [own, blankets] {
            let of_trait = candidates
                .iter()
                .copied()
                .filter(|it| it.implemented.is_some_and(|it| self.head(it) == wanted));
            let fitting =
                Vec::from_iter(of_trait).into_iter().filter_map(|it| Some((it, self.fit(it, ty)?)));
            let fitting = Vec::from_iter(fitting);
            if !fitting.is_empty() {
                return fitting;
            }
        }
        Vec::new()
    }

    pub(super) fn derives(&mut self, ty: Ty, wanted: Head<'c>) -> bool {
        let (Head::Def(def), Some(name)) = (self.head(ty), self.name_of_head(wanted)) else {
            return false;
        };
        self.detail(def).derives.contains(&name)
    }

    /// False only where all the impls that could be meant are known.
    pub(super) fn may_implement(&mut self, ty: Ty, wanted: Head<'c>) -> bool {
        let is_known = match wanted {
            Head::Def(def) if def.file == LIBRARY => match self.name(def) {
                "Fn" => {
                    let held = self.dereferences(ty).pop().unwrap_or_default();
                    let is_unseen = matches!(
                        self.head(held),
                        Head::Unknown | Head::Closure(..) | Head::Function(_)
                    );
                    return is_unseen
                        || self.is_foreign(held)
                        || self.bound_on(held, wanted).is_some();
                }
                name => matches!(name, "Iterator" | "Future") && !self.is_foreign(ty),
            },
            head => matches!(head, Head::Def(_)),
        };
        if ty == UNKNOWN || !is_known {
            return true;
        }
        self.remembered(
            |it| &mut it.implements,
            (ty, wanted),
            false,
            |this| {
                this.bound_on(ty, wanted).is_some()
                    || this.derives(ty, wanted)
                    || !this.trait_impls(ty, wanted).is_empty()
            },
        )
    }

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
        self.remembered(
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
        self.remembered(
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

    /// The members of traits that one of an impl's stands for.
    pub(super) fn implemented_members(&mut self, member: Def) -> Vec<Def> {
        let container = self.container(member);
        let implemented = self.detail(container).implemented;
        let implemented = self.type_of(member.file, implemented);
        match self.head(implemented) {
            Head::Def(def) if def.file != LIBRARY && self.kind(container) == Some(Kind::Impl) => {
                self.members(def, self.name(member))
            }
            _ => Vec::new(),
        }
    }

    pub(super) fn announced<T: serde::Deserialize<'c>>(
        &self,
        index: Index,
        name: &str,
    ) -> Vec<(FileId, T)> {
        let files = self.chart.files_announcing(&index.key(name)).chain([LIBRARY]);
        let nodes =
            |file| self.facts(file).lookup(index.scope(), name).map(move |node| (file, node));
        files
            .flat_map(nodes)
            .filter_map(|(file, node)| Some((file, self.facts(file).node(node)?)))
            .collect()
    }

    pub(super) fn indexed(&self, index: Index, name: &str) -> Vec<Def> {
        self.announced(index, name).into_iter().map(|(file, id)| Def { file, id }).collect()
    }
}
