//! What a path or a method call names.

use jackstay_syntax::facts::{Flags, Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{Node, Path, REFERENCE, Space};

use super::Rust;
use super::library::{self, LIBRARY};
use super::methods::{Pick, Picks, Query, picks};
use super::scopes::Target;
use super::types::{Head, Ty, UNKNOWN};
use crate::{Cause, Def, FileId};

impl<'c> Rust<'c> {
    /// What a path or a method call names. `given` are the arguments, if it is called.
    pub(super) fn callee(&mut self, file: FileId, node: NodeId, given: &[NodeId]) -> Picks {
        let (mut found, written, skipped) = match self.node(file, node) {
            Some(Node::Method { receiver, name, arguments, site }) => {
                let receiver = self.type_of(file, receiver);
                (self.method(receiver, Query { file, site, name })?, arguments, 1)
            }
            Some(Node::Path(path)) => (self.named(file, node, &path, given)?, path.arguments, 0),
            Some(Node::Own(_)) => {
                let own = self.type_of(file, node);
                let Head::Def(def) = self.head(own) else { return Err(Cause::External) };
                return Ok(picks(vec![def], &self.values_of(def, &self.arguments(own)), false));
            }
            _ => return Err(Cause::UntypedReceiver),
        };
        let written = self.types_of(file, &written);
        for pick in &mut found {
            let owner = if self.kind(pick.def) == Some(Kind::Variant) {
                self.container(pick.def)
            } else {
                pick.def
            };
            let own = self.values_of(owner, &written);
            pick.values.retain(|it| it.1 != UNKNOWN || !own.iter().any(|own| own.0 == it.0));
            pick.values.extend(own);
        }
        if found[0].is_dispatched && self.has_trait_arguments(found[0].def) {
            found = self.fitting(file, found, skipped, given);
        }
        if found.is_empty() { Err(Cause::External) } else { Ok(found) }
    }

    /// Whether several impls could have this member for one type, as with `From<A>` and `From<B>`.
    fn has_trait_arguments(&mut self, member: Def) -> bool {
        let implemented = self.detail(self.container(member)).implemented;
        let implemented = self.type_of(member.file, implemented);
        !self.arguments(implemented).is_empty()
    }

    /// Those that take these arguments. Where not all impls are in view, they have to be known to.
    fn fitting(
        &mut self,
        file: FileId,
        mut found: Vec<Pick>,
        skipped: usize,
        given: &[NodeId],
    ) -> Vec<Pick> {
        let given = self.types_of(file, given);
        let owner = self.declared_type(self.container(found[0].def));
        let is_closed = match self.head(owner) {
            Head::Def(def) => def.file != LIBRARY && !self.detail(def).is_open,
            _ => false,
        };
        let is_known = !given.is_empty() && !given.iter().any(|it| self.peeled(*it) == UNKNOWN);
        if !is_known && !is_closed && self.implemented_members(found[0].def).is_empty() {
            return Vec::new();
        }
        found.retain_mut(|pick| {
            let inputs = self.types_of(pick.def.file, &self.detail(pick.def).inputs);
            inputs
                .iter()
                .skip(skipped)
                .zip(&given)
                .all(|(input, given)| self.pass(*input, *given, &mut pick.values))
        });
        found
    }

    /// Whether the picks are one thing under several `cfg`s.
    pub(super) fn are_twins(&mut self, found: &[Pick]) -> bool {
        let mut header = |pick: &Pick| {
            let container = self.container(pick.def);
            let (detail, values) = (self.detail(container), self.values_of(container, &[]));
            let parts = self.types_of(container.file, &[detail.ty, detail.implemented]);
            Vec::from_iter(parts.into_iter().map(|it| self.substituted(it, &values)))
        };
        let [first, others @ ..] = found else { return true };
        others.iter().all(|it| it.def == first.def)
            || others.iter().all(|it| header(it) == header(first))
                && (!first.is_dispatched
                    || found.iter().any(|it| self.flags(it.def).contains(Flags::CONDITIONAL)))
    }

    /// Whether the path goes through a type or a trait, and not only through modules.
    pub(super) fn is_associated(&mut self, file: FileId, path: &Path<'c>) -> bool {
        if path.parent == NodeId::NONE || path.is_import {
            return false;
        }
        let is_primitive = |name| library::is_among(library::PRIMITIVES, name);
        let parent = |this: &Self| match this.node(file, path.parent) {
            Some(Node::Path(parent)) => Some(parent),
            _ => None,
        };
        match self.resolve(file, path.parent, Space::Type) {
            Ok(owners) => match owners[0] {
                // `str::len` means the type, unless a module `str` has that name.
                Target::Inside(def) if self.is_module(def) => {
                    parent(self).is_some_and(|it| is_primitive(it.name))
                        && self.in_each(&owners, path.name, path.space).is_err()
                }
                Target::Inside(_) => true,
                Target::Outside(name, _) => {
                    name.starts_with(char::is_uppercase)
                        || is_primitive(name) && !path.name.starts_with(char::is_uppercase)
                }
            },
            Err(Cause::UntypedReceiver) => true,
            Err(_) => parent(self).is_some_and(|it| self.is_associated(file, &it)),
        }
    }

    fn named(&mut self, file: FileId, node: NodeId, path: &Path<'c>, given: &[NodeId]) -> Picks {
        if !self.is_associated(file, path) {
            let targets = self.resolve(file, node, path.space)?;
            let def = match targets[0] {
                Target::Inside(def) => Some(def),
                Target::Outside(name @ ("Some" | "None"), _) => {
                    library::find("Option", true).and_then(|it| self.member(it, name))
                }
                Target::Outside(name @ ("Ok" | "Err"), _) => {
                    library::find("Result", true).and_then(|it| self.member(it, name))
                }
                Target::Outside(name, is_standard) => library::find(name, is_standard),
            };
            return Ok(picks(vec![def.ok_or(Cause::External)?], &Vec::new(), false));
        }
        let (mut ty, mut bound) = (self.type_of(file, path.parent), UNKNOWN);
        if let Some(Node::Qualified(_, of)) = self.node(file, path.parent) {
            bound = self.type_of(file, of);
        } else if matches!(self.head(ty), Head::Def(def) if self.kind(def) == Some(Kind::Trait))
            || self.is_foreign(ty) && !given.is_empty() && self.impls_on(ty).is_empty()
        {
            (bound, ty) = (ty, self.implementer(file, ty, path.name, given));
        }
        if bound == UNKNOWN {
            return self.associated(ty, Query { file, site: path.site, name: path.name });
        }
        let found =
            ty.known().map(|ty| self.of_trait(ty, self.head(bound), path.name)).unwrap_or_default();
        if !found.is_empty() {
            return Ok(found);
        }
        // It may be a supertrait's, or one of `impl dyn Trait`.
        let object = self.make(Head::Bounds, &[bound]);
        let mut found =
            self.associated(object, Query { file, site: path.site, name: path.name })?;
        found
            .iter_mut()
            .flat_map(|it| &mut it.values)
            .filter(|it| it.1 == object)
            .for_each(|it| it.1 = ty);
        Ok(found)
    }

    /// The `Self` of `Trait::name(first)`.
    fn implementer(&mut self, file: FileId, bound: Ty, name: &str, given: &[NodeId]) -> Ty {
        let first = self.type_of(file, given.first().copied().unwrap_or_default());
        let Head::Def(def) = self.head(bound) else {
            let is_wrapped = matches!(self.outside_name(first), Some(REFERENCE | "Pin"));
            return if is_wrapped { self.argument(first, 0) } else { UNKNOWN };
        };
        let input = self.member(def, name).and_then(|it| self.detail(it).inputs.first().copied());
        let (input, mut values) =
            (self.type_of(def.file, input.unwrap_or_default()), self.values_of(def, &[]));
        self.pass(input, first, &mut values);
        values.first().map_or(UNKNOWN, |it| it.1)
    }
}
