//! What a call takes and gives.

use jackstay_syntax::facts::{Kind, NodeId};
use jackstay_syntax::outline::rust::nodes::{Node, POINTER, REFERENCE, TUPLE};

use super::Rust;
use super::methods::{PROJECTION, Pick};
use super::types::{Head, Ty, UNKNOWN, Values};
use crate::{Def, FileId};

impl Rust<'_> {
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
        let is_pointer = matches!(self.head(input), Head::Other(REFERENCE | POINTER));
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
