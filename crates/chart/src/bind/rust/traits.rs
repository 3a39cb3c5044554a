//! Which traits a type implements, by which impls, and which are in scope.

use std::rc::Rc;

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{GLOBS, Index, RENAMED, Site, Space};

use super::Rust;
use super::library::{LIBRARY, PRELUDE, is_among};
use super::methods::Query;
use super::scopes::{Target, any_of};
use super::types::{Head, Ty, UNKNOWN, Values};
use crate::bind::memo::Remembering;
use crate::{Cause, Def, FileId};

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
        self.remember_or(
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
                            !(detail.is_likely && this.is_usual(def.file, detail.wrapper)),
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
        self.remember_or(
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
                // A macro on a type may implement anything, though not so often as to choose a blanket impl.
                let may_be_made = matches!(self.head(candidate.ty), Head::Def(def) if def.file != LIBRARY)
                    && matches!(self.head(value), Head::Def(def) if self.detail(def).is_open);
                (may_be_made || self.may_implement(value, self.head(bound))).then_some(())?;
                self.learn_from_bound(bound, value, &mut values);
            }
            for bound in self.stated_bounds(parameter, "Target", Some(candidate.def.id)) {
                let target = self.dereferenced(value).unwrap_or_default();
                self.may_implement(target, self.head(bound)).then_some(())?;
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
        self.remember_or(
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

    pub(super) fn is_in_scope(&mut self, wanted: Head<'c>, query: Query<'c>) -> bool {
        let (file, Site { scope, within, .. }) = (query.file, query.site);
        let (name, target) = match wanted {
            Head::Def(def) if def.file == LIBRARY => return true,
            Head::Def(def) => (self.name(def), Some(def)),
            Head::Other(name) if !is_among(PRELUDE, name) => (name, None),
            other => return other != Head::Unknown,
        };
        let around = Def { file, id: within };
        let implemented = self.detail(around).implemented;
        let implemented = self.type_of(file, implemented);
        let is_it = |it: &Target| match *it {
            Target::Inside(def) => Some(def) == target,
            Target::Outside(other, _) => other == name && target.is_none(),
        };
        let scopes = Vec::from_iter(std::iter::successors(Some(scope), |it| {
            Some(self.block(file, *it)?.outer)
        }));
        self.head(implemented) == wanted
            || Some(around) == target
            || self.lexical(file, scope, name, Space::Type).is_ok_and(|it| it.iter().any(is_it))
            || scopes.into_iter().any(|it| self.renamed(file, it).iter().any(is_it))
    }

    /// What a scope imports under another name or under none, by globs too.
    fn renamed(&mut self, file: FileId, scope: u32) -> Rc<[Target<'c>]> {
        self.remember_or(
            |it| &mut it.renamed,
            (file, scope),
            [].into(),
            |this| {
                let mut all = Vec::new();
                for name in [RENAMED, GLOBS] {
                    for entry in this.entries(file, scope, name) {
                        for &target in
                            this.meaning(file, &entry, Space::Type).iter().flat_map(|it| it.iter())
                        {
                            match target {
                                Target::Inside(def) if name == GLOBS => {
                                    all.extend(this.renamed(def.file, def.id.0).iter())
                                }
                                _ => all.push(target),
                            }
                        }
                    }
                }
                any_of(all, Cause::Missing).unwrap_or_default()
            },
        )
    }
}
