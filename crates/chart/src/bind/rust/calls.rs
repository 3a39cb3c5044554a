//! What a path or a method names, and what a call of it takes and gives.

use jackstay_syntax::facts::{Flags, Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{Node, Path, REFERENCE, Space, TUPLE};

use super::Rust;
use super::library::{self, LIBRARY};
use super::methods::{PROJECTION, Pick, Picks, Query, picks};
use super::scopes::Target;
use super::types::{Head, Ty, UNKNOWN, Values};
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
        let is_closed = matches!(self.head(owner), Head::Def(def) if def.file != LIBRARY && !self.detail(def).is_open);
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
    pub(super) fn is_associated(&mut self, file: FileId, path: &Path) -> bool {
        path.parent != NodeId::NONE
            && !path.is_import
            && match self.resolve(file, path.parent, Space::Type) {
                Ok(owners) => match owners[0] {
                    Target::Inside(def) => !self.is_module(def),
                    Target::Outside(name, _) => {
                        name.starts_with(char::is_uppercase)
                            || library::is_among(library::PRIMITIVES, name)
                                && !path.name.starts_with(char::is_uppercase)
                    }
                },
                Err(cause) => {
                    cause == Cause::UntypedReceiver
                        || matches!(self.node(file, path.parent), Some(Node::Path(it)) if self.is_associated(file, &it))
                }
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

    /// Like [`Self::unify`], with the coercions of an argument.
    pub(super) fn pass(&mut self, input: Ty, given: Ty, values: &mut Values) -> bool {
        if self.head(input) == Head::Bounds {
            self.arguments(input)
                .iter()
                .for_each(|bound| self.learn_from_bound(*bound, given, values));
            return true;
        }
        if self.unify(input, given, values) {
            return true;
        }
        let is_pointer = matches!(self.head(input), Head::Other(REFERENCE | "*"));
        let steps = if is_pointer { self.dereferences(given) } else { Vec::new() };
        let at = usize::from(self.head(given) == Head::Other(REFERENCE));
        steps.into_iter().skip(at).any(|step| self.unify(self.argument(input, 0), step, values))
    }

    /// Such as `B`, from the `Output = B` of a bound on `ty`.
    pub(super) fn learn_from_bound(&mut self, bound: Ty, ty: Ty, values: &mut Values) {
        for &equation in self.arguments(bound).iter() {
            if let Head::Equals(name) = self.head(equation)
                && values
                    .iter()
                    .any(|it| self.mentions(equation, it.0) && self.mentions(it.1, UNKNOWN))
            {
                let of = self.make(self.head(bound), &[]);
                let actual = if self.outside_name(of) == Some("Fn") {
                    self.result_of(ty)
                } else {
                    self.associated_type(ty, of, name)
                };
                self.unify(self.argument(equation, 0), actual, values);
            }
        }
    }

    /// Fills in what the arguments say of the parameters that `goal` has.
    fn infer(&mut self, file: FileId, callee: NodeId, pick: &mut Pick, given: &[NodeId], goal: Ty) {
        let inputs = self.inputs(file, callee, pick.def);
        for (&input, &argument) in inputs.iter().zip(given) {
            if !pick
                .values
                .iter()
                .any(|it| self.mentions(it.1, UNKNOWN) && self.mentions(goal, it.0))
            {
                return;
            }
            let argument = self.type_of(file, argument);
            self.pass(input, argument, &mut pick.values);
            for bound in self.bounds_of_input(input, &pick.values) {
                self.learn_from_bound(bound, argument, &mut pick.values);
            }
        }
    }

    /// Without the receiver of a method call.
    fn inputs(&mut self, file: FileId, callee: NodeId, def: Def) -> Vec<Ty> {
        let skipped = usize::from(matches!(self.node(file, callee), Some(Node::Method { .. })));
        self.types_of(def.file, self.detail(def).inputs.get(skipped..).unwrap_or_default())
    }

    fn bounds_of_input(&mut self, input: Ty, values: &Values) -> Vec<Ty> {
        let input = self.peeled(input);
        if values.iter().any(|it| it.0 == input) {
            self.stated_bounds(input, "", None)
        } else {
            Vec::new()
        }
    }

    /// What a function, a constant or a constructor gives, in terms of its own parameters.
    pub(super) fn output(&mut self, def: Def) -> Ty {
        match self.kind(def) {
            Some(Kind::Variant) => self.own_type(self.container(def)),
            Some(Kind::Type) if !self.detail(def).is_alias => self.own_type(def),
            _ => self.declared_type(def),
        }
    }

    pub(super) fn is_callable(&self, def: Def) -> bool {
        self.facts(def.file).definition(def.id).is_some_and(|it| it.parameters != NodeId::NONE)
    }

    pub(super) fn call(&mut self, file: FileId, callee: NodeId, given: &[NodeId]) -> Ty {
        let found = self.callee(file, callee, given).unwrap_or_default();
        let mut results = Vec::new();
        let count = if self.are_twins(&found) { 1 } else { found.len() };
        for mut pick in
            Vec::from_iter(found.into_iter().take(count).filter(|it| self.is_callable(it.def)))
        {
            let output = self.output(pick.def);
            self.infer(file, callee, &mut pick, given, output);
            results.push(self.substituted(output, &pick.values));
        }
        match (results.first(), self.node(file, callee)) {
            (Some(&first), _) if results.iter().all(|it| *it == first) => first,
            (Some(&first), _) if results.iter().all(|it| self.head(*it) == self.head(first)) => {
                self.make(self.head(first), &[])
            }
            (Some(_), _) => UNKNOWN,
            (_, Some(Node::Method { receiver, name, .. })) => {
                let receiver = self.type_of(file, receiver);
                self.unwritten_result(receiver, name)
            }
            (_, Some(Node::Path(path)))
                if self.is_associated(file, &path)
                    && matches!(path.name, "new" | "default" | "from") =>
            {
                let ty = self.type_of(file, path.parent);
                let is_own =
                    matches!(self.head(ty), Head::Def(def) if self.kind(def) == Some(Kind::Type));
                if is_own && path.name != "new" { ty } else { UNKNOWN }
            }
            _ => {
                let function = self.type_of(file, callee);
                self.result_of(function)
            }
        }
    }

    /// Of a method that no impl in view has.
    fn unwritten_result(&mut self, receiver: Ty, name: &str) -> Ty {
        match name {
            "clone" | "to_owned" | "min" | "max" => self.peeled(receiver),
            "to_string" => self.outside("String", true, &[]),
            "project" | "project_ref" => {
                let ty = self.dereferences(receiver).into_iter().find(
                    |it| matches!(self.head(*it), Head::Def(def) if self.detail(def).is_pinned),
                );
                ty.map_or(UNKNOWN, |ty| self.make(Head::Other(PROJECTION), &[ty]))
            }
            _ => UNKNOWN,
        }
    }

    /// What a call of a value of this type gives.
    pub(super) fn result_of(&mut self, function: Ty) -> Ty {
        let function = self.dereferences(function).pop().unwrap_or_default();
        match self.head(function) {
            Head::Closure(file, body) => self.type_of(file, body),
            Head::Function(def) => {
                let values = Vec::from_iter(
                    self.arguments(function).chunks_exact(2).map(|it| (it[0], it[1])),
                );
                let output = self.output(def);
                self.substituted(output, &values)
            }
            _ => self.library_member(function, "Fn", "Output"),
        }
    }

    /// The type of the argument that follows `earlier`.
    pub(super) fn expected(&mut self, file: FileId, callee: NodeId, earlier: &[NodeId]) -> Ty {
        let Some(mut pick) =
            self.callee(file, callee, &[]).ok().and_then(|it| it.into_iter().next())
        else {
            return UNKNOWN;
        };
        let input =
            self.inputs(file, callee, pick.def).get(earlier.len()).copied().unwrap_or_default();
        let bounds = self.bounds_of_input(input, &pick.values);
        let wanted = if bounds.is_empty() { input } else { self.make(Head::Bounds, &bounds) };
        self.infer(file, callee, &mut pick, earlier, wanted);
        self.substituted(wanted, &pick.values)
    }

    pub(super) fn input_of(&mut self, function: Ty, place: usize) -> Ty {
        let (function, wanted) =
            (self.dereferences(function).pop().unwrap_or_default(), self.outside("Fn", true, &[]));
        let inputs =
            self.bound_on(function, self.head(wanted)).map_or(UNKNOWN, |it| self.argument(it, 0));
        if self.head(inputs) == Head::Other(TUPLE) { self.argument(inputs, place) } else { UNKNOWN }
    }
}
