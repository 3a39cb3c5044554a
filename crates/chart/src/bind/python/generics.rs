//! Annotations, and the type parameters in them.

use jackstay_syntax::facts::NodeId;
use jackstay_syntax::outline::python::node::Node;

use super::Python;
use super::calls::Passed;
use super::library;
use super::types::{Shape, Type, Types};
use crate::bind::memo::Remembering;
use crate::{Def, FileId};

/// Each type parameter, with what it stands for.
pub type Solved<'c> = Vec<(Type<'c>, Type<'c>)>;

impl<'c> Python<'c> {
    /// The type of the values that an annotation allows.
    pub(super) fn annotated(&mut self, file: FileId, annotation: NodeId) -> Type<'c> {
        let value = self.value(file, annotation);
        self.denoted(&value)
    }

    pub(super) fn denoted(&self, annotation: &Type<'c>) -> Type<'c> {
        match annotation {
            Type::Class(inner) => (**inner).clone(),
            Type::None => Type::None,
            Type::Union(all) => Type::union(all.iter().map(|it| self.denoted(it))),
            Type::Library(it) => library::form(*it, &[]),
            _ => Type::Unknown,
        }
    }

    /// The value of `Base` in `Base[T]`.
    pub(super) fn unsubscripted(&mut self, file: FileId, node: NodeId) -> Type<'c> {
        match self.facts(file).node(node) {
            Some(Node::Subscript(whole, _)) => self.value(file, whole),
            _ => self.value(file, node),
        }
    }

    fn type_arguments(&mut self, file: FileId, index: NodeId) -> Vec<Type<'c>> {
        let parts = match self.facts(file).node(index) {
            Some(Node::Tuple(parts)) => parts,
            _ => vec![index],
        };
        let argument = |part| match self.value(file, part) {
            Type::Slice => Type::Slice,
            value => self.denoted(&value),
        };
        parts.into_iter().map(argument).collect()
    }

    pub(super) fn subscript(&mut self, whole: &Type<'c>, file: FileId, index: NodeId) -> Type<'c> {
        match whole {
            Type::Library(it) if it.name == "environ" => Type::Foreign,
            Type::Library(it) if !library::is_class(*it) => Type::Unknown,
            Type::Library(it) => library::form(*it, &self.type_arguments(file, index)).class(),
            Type::Class(inner) => match **inner {
                Type::Instance(class, _)
                    if self.has_standard_base(class, super::classes::is_enum) =>
                {
                    whole.part(0)
                }
                Type::Instance(class, ref given) if given.is_empty() => {
                    Type::Instance(class, self.type_arguments(file, index).into()).class()
                }
                // An alias that has parameters.
                _ => {
                    let mut parameters = Vec::new();
                    inner.gather_parameters(&mut parameters);
                    whole.replacing(&Vec::from_iter(
                        parameters.into_iter().zip(self.type_arguments(file, index)),
                    ))
                }
            },
            Type::Standard(Shape::Mapping, _) => whole.part(1),
            Type::Standard(..) => match self.facts(file).node(index) {
                Some(Node::Slice) => Type::holding(Shape::Collection, self.element(whole)),
                Some(Node::Index(index)) => self.unpacked(whole, index),
                _ => self.element(whole),
            },
            Type::Instance(..) | Type::Own(_) => match self.attribute(whole, "__getitem__") {
                Type::Method(base, _) => self.subscript(&base, file, index),
                method => method.map(|it| self.call(it, Passed::Nodes(file, &[index]))),
            },
            _ => Type::Unknown,
        }
    }

    pub(super) fn type_parameters(&mut self, class: Def) -> Types<'c> {
        self.remember(
            |it| &mut it.type_parameters,
            class,
            |this| {
                let (detail, file) = (this.class_detail(class), class.file);
                let mut found = Vec::from_iter(
                    detail.type_parameters.iter().map(|it| Type::Parameter(file, *it)),
                );
                // `Generic[...]` gives the order, and comes last.
                for base in detail.bases {
                    let Some(Node::Subscript(whole, index)) = this.facts(file).node(base) else {
                        continue;
                    };
                    let arguments = this.type_arguments(file, index);
                    if let Type::Library(it) = this.value(file, whole)
                        && matches!(it.name, "Generic" | "Protocol")
                    {
                        return arguments.into();
                    }
                    arguments.iter().for_each(|it| it.gather_parameters(&mut found));
                }
                found.into()
            },
        )
    }

    /// Each base, direct or not, with its arguments in terms of the class's own parameters.
    fn generic_bases(&mut self, class: Def) -> Types<'c> {
        self.remember(
            |it| &mut it.generic_bases,
            class,
            |this| {
                let mut found: Vec<Type> = Vec::new();
                for node in this.class_detail(class).bases {
                    let base = this.annotated(class.file, node);
                    let inherited = base
                        .class_def()
                        .map(|it| (this.generic_bases(it), this.arguments_of(&base)));
                    let inherited = inherited.iter().flat_map(|(all, solved)| {
                        all.iter().map(|it| it.replacing(solved).bounded())
                    });
                    for it in
                        [base].into_iter().chain(inherited).filter(|it| !it.parts().is_empty())
                    {
                        if !found.iter().any(|known| known.class_def() == it.class_def()) {
                            found.push(it);
                        }
                    }
                }
                found.into()
            },
        )
    }

    fn arguments_of(&mut self, instance: &Type<'c>) -> Solved<'c> {
        let Type::Instance(class, arguments) = instance else { return Vec::new() };
        let parameters = self.type_parameters(*class);
        parameters
            .iter()
            .cloned()
            .zip(arguments.iter().cloned())
            .filter(|(_, it)| it.is_known())
            .collect()
    }

    /// The instance as one of a base: of the project's, or with None a standard container.
    fn as_base(&mut self, instance: &Type<'c>, base: Option<Def>) -> Option<Type<'c>> {
        let class = instance.class_def()?;
        if base == Some(class) {
            return Some(instance.clone());
        }
        let bases = self.generic_bases(class);
        let found = bases.iter().find(|it| it.class_def() == base)?;
        Some(found.replacing(&self.arguments_of(instance)))
    }

    pub(super) fn standard_base(&mut self, instance: &Type<'c>) -> Option<Type<'c>> {
        self.as_base(instance, None).filter(|it| matches!(it, Type::Standard(..)))
    }

    /// The type of a member of `owner`, for this receiver.
    pub(super) fn seen_from(
        &mut self,
        declared: &Type<'c>,
        owner: Def,
        instance: &Type<'c>,
    ) -> Type<'c> {
        if !declared.is_open() {
            return declared.clone();
        }
        let base = self.as_base(instance, Some(owner));
        let mut solved = base.map_or_else(Vec::new, |it| self.arguments_of(&it));
        solved.extend([Type::Own(owner), Type::Receiver].map(|it| (it, instance.clone())));
        declared.replacing(&solved)
    }

    /// What the arguments make of the function's type parameters, past the first `skipped` parameters.
    pub(super) fn solve(
        &mut self,
        function: Def,
        skipped: usize,
        passed: Passed<'_, 'c>,
    ) -> Solved<'c> {
        let mut solved = Vec::new();
        for (index, annotation) in
            self.function_detail(function).annotations.into_iter().skip(skipped).enumerate()
        {
            let wanted = self.annotated(function.file, annotation);
            if wanted.is_open() {
                let given = self.argument(passed, index);
                self.unify(&wanted, &given, &mut solved);
            }
        }
        solved
    }

    pub(super) fn unify(&mut self, wanted: &Type<'c>, given: &Type<'c>, solved: &mut Solved<'c>) {
        let given = match (wanted, given) {
            _ if !given.is_known() => return,
            (Type::Parameter(..), _) => return solved.push((wanted.clone(), given.clone())),
            (Type::Union(all), _) => {
                // In `T | list[T]`, the more telling form goes first.
                let (plain, shaped): (Vec<_>, Vec<_>) =
                    all.iter().partition(|it| it.parts().is_empty());
                return shaped
                    .into_iter()
                    .chain(plain)
                    .for_each(|it| self.unify(it, given, solved));
            }
            (Type::Class(_), Type::Class(_)) => given.clone(),
            (Type::Standard(Shape::Collection, _), _) => {
                Type::holding(Shape::Collection, given.map(|it| self.element(it)))
            }
            (Type::Standard(Shape::Callable, _), _) => {
                Type::holding(Shape::Callable, given.map(|it| self.uncalled_result(it)))
            }
            (Type::Standard(shape, _), Type::Standard(other, _)) if shape == other => given.clone(),
            (Type::Instance(class, _), _) => self.as_base(given, Some(*class)).unwrap_or_default(),
            _ => return,
        };
        wanted
            .parts()
            .iter()
            .zip(given.parts())
            .for_each(|(wanted, given)| self.unify(wanted, given, solved));
    }

    fn uncalled_result(&mut self, callee: &Type<'c>) -> Type<'c> {
        match callee {
            Type::Function(function, _) => self.result(*function),
            Type::Class(_) | Type::Standard(Shape::Callable, _) => callee.part(0),
            _ => Type::Unknown,
        }
    }
}
