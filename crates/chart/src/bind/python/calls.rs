//! What a call gives.

use jackstay_syntax::facts::{DefId, Flags, Kind, NodeId};
use jackstay_syntax::outline::python::node::{FunctionDetail, Receiver};

use super::Python;
use super::types::{Shape, Type};
use crate::bind::memo::Remembering;
use crate::{Def, FileId};

/// A call's first positional arguments. Nodes are evaluated only if the result depends on them.
#[derive(Clone, Copy)]
pub enum Passed<'p, 'c> {
    Nodes(FileId, &'p [NodeId]),
    Types(&'p [Type<'c>]),
}

impl Passed<'_, '_> {
    pub fn count(self) -> usize {
        match self {
            Self::Nodes(_, nodes) => nodes.len(),
            Self::Types(types) => types.len(),
        }
    }
}

impl<'c> Python<'c> {
    pub(super) fn function_detail(&self, function: Def) -> FunctionDetail {
        self.detail(function)
    }

    pub(super) fn takes_class(&self, function: Def) -> bool {
        self.function_detail(function).receiver == Receiver::Class
    }

    pub(super) fn argument(&mut self, passed: Passed<'_, 'c>, index: usize) -> Type<'c> {
        match passed {
            Passed::Nodes(file, nodes) => {
                self.value(file, nodes.get(index).copied().unwrap_or_default())
            }
            Passed::Types(types) => types.get(index).cloned().unwrap_or_default(),
        }
    }

    /// A function is taken to stay what it is, unless a decorator is seen to make an object of it.
    pub(super) fn decorated(&mut self, function: Def) -> Type<'c> {
        let mut value = Type::Function(function, None);
        for decorator in self.function_detail(function).decorators.into_iter().rev() {
            let passed = [value.clone()];
            let made = self
                .value(function.file, decorator)
                .map(|it| self.call(it, Passed::Types(&passed)));
            if matches!(made, Type::Instance(class, _) if self.member(class, None, "__get__").owner.is_none())
            {
                value = made;
            }
        }
        value
    }

    pub(super) fn call(&mut self, callee: &Type<'c>, passed: Passed<'_, 'c>) -> Type<'c> {
        match callee {
            Type::Class(made) => self.construct(made, passed),
            Type::Function(def, receiver) => self.call_function(*def, receiver.as_deref(), passed),
            Type::Library(library) => self.call_library(*library, passed),
            Type::Method(receiver, name) => self.call_standard_method(receiver, name, passed),
            Type::Standard(Shape::Callable, _) => callee.part(0),
            Type::Instance(..) | Type::Own(_) => match self.attribute(callee, "__call__") {
                method @ Type::Function(..) => self.call(&method, passed),
                _ => Type::Unknown,
            },
            _ => Type::Unknown,
        }
    }

    pub(super) fn call_method(&mut self, receiver: &Type<'c>, name: &'c str) -> Type<'c> {
        if !matches!(receiver, Type::Instance(..) | Type::Own(_) | Type::Parameter(..)) {
            return Type::Unknown;
        }
        self.attribute(receiver, name).map(|method| self.call(method, Passed::Types(&[])))
    }

    fn construct(&mut self, made: &Type<'c>, passed: Passed<'_, 'c>) -> Type<'c> {
        if let Type::Instance(class, arguments) = made
            && arguments.is_empty()
            && let parameters = self.type_parameters(*class)
            && !parameters.is_empty()
            && let Some(constructor) = self.constructor(*class)
        {
            let solved = self.solve(constructor, 1, passed);
            let argument =
                |it: &Type<'c>| solved.iter().find(|(own, _)| own == it).map(|(_, it)| it.clone());
            return Type::Instance(
                *class,
                parameters.iter().map(|it| argument(it).unwrap_or_default()).collect(),
            );
        }
        made.clone()
    }

    fn call_function(
        &mut self,
        function: Def,
        receiver: Option<&Type<'c>>,
        passed: Passed<'_, 'c>,
    ) -> Type<'c> {
        let function = self.overload(function, receiver.is_some(), passed);
        let result = self.result(function);
        if !result.is_open() {
            return result;
        }
        let (detail, owner) = (self.function_detail(function), self.parent(function));
        let is_method = detail.receiver != Receiver::None;
        let (result, mut solved) = match receiver {
            Some(receiver) => {
                let (mut solved, own) = (
                    Vec::new(),
                    self.annotated(
                        function.file,
                        detail.annotations.first().copied().unwrap_or_default(),
                    ),
                );
                if is_method {
                    let given = if detail.receiver == Receiver::Class {
                        receiver.clone().class()
                    } else {
                        receiver.clone()
                    };
                    self.unify(&own, &given, &mut solved);
                }
                (self.seen_from(&result, owner, receiver), solved)
            }
            None if is_method => {
                let receiver = self.argument(passed, 0).or_else(|| Type::instance(owner));
                (self.seen_from(&result, owner, &receiver), Vec::new())
            }
            None => (result, Vec::new()),
        };
        solved.extend(self.solve(function, usize::from(is_method && receiver.is_some()), passed));
        result.replacing(&solved)
    }

    /// The first signature that the arguments are not seen to miss. They lie just before `function`.
    fn overload(&mut self, function: Def, has_receiver: bool, passed: Passed<'_, 'c>) -> Def {
        let facts = self.facts(function.file);
        let Some(own) = facts.definition(function.id) else { return function };
        let earlier = (0..function.id.0).rev().map(DefId);
        let is_overload = |id: &_| {
            facts
                .definition(*id)
                .is_some_and(|it| it.name == own.name && it.flags.contains(Flags::OVERLOAD))
        };
        let overloads = Vec::from_iter(earlier.take_while(is_overload));
        let skipped = usize::from(has_receiver && own.kind() == Kind::Method);
        let fits = |this: &mut Self, def: Def| {
            let annotations = this.function_detail(def).annotations;
            let wanted = annotations.get(skipped..).unwrap_or_default();
            wanted.len() >= passed.count()
                && wanted.iter().take(passed.count()).enumerate().all(|(index, annotation)| {
                    let (wanted, given) =
                        (this.annotated(def.file, *annotation), this.argument(passed, index));
                    this.may_be(&given, &wanted)
                })
        };
        let all = overloads.iter().rev().map(|id| Def { id: *id, ..function });
        let fitting = Vec::from_iter(all.filter(|def| fits(self, *def)));
        let is_implemented = !own.flags.contains(Flags::OVERLOAD)
            && self.function_detail(function).declared != NodeId::NONE;
        match fitting[..] {
            [only] => only,
            [first, ..]
                if !is_implemented
                    || fitting.iter().all(|it| self.result(*it) == self.result(first)) =>
            {
                first
            }
            _ => function,
        }
    }

    fn may_be(&mut self, given: &Type<'c>, wanted: &Type<'c>) -> bool {
        wanted.alternatives().iter().any(|wanted| match (given, wanted) {
            (Type::Unknown | Type::Union(_) | Type::Parameter(..), _)
            | (_, Type::Unknown | Type::Parameter(..)) => true,
            (Type::None, _) | (_, Type::None) => given == wanted,
            (Type::Foreign | Type::Index(_) | Type::Slice, _) => {
                matches!(wanted, Type::Foreign | Type::Standard(Shape::Collection, _))
            }
            (Type::Function(..), _) => matches!(wanted, Type::Standard(Shape::Callable, _)),
            _ => given
                .class_def()
                .zip(wanted.class_def())
                .is_none_or(|(own, base)| self.inherits(own, base)),
        })
    }

    /// What the function is declared to give, or else is seen to.
    pub(super) fn result(&mut self, function: Def) -> Type<'c> {
        self.remember(
            |it| &mut it.results,
            function,
            |this| {
                let detail = this.function_detail(function);
                let mut result = match this.stub_twin(function) {
                    _ if detail.declared != NodeId::NONE => {
                        this.annotated(function.file, detail.declared)
                    }
                    Some(stub) => return this.result(stub),
                    None if detail.is_generator => {
                        Type::holding(Shape::Collection, this.value(function.file, detail.result))
                    }
                    None => this.value(function.file, detail.result),
                };
                if detail.is_context_manager {
                    result = Type::holding(Shape::Manager, result.map(|it| this.element(it)));
                } else if detail.is_async && !detail.is_generator {
                    result = Type::holding(Shape::Awaitable, result);
                }
                result
            },
        )
    }
}
