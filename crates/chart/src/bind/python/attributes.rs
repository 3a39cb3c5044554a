//! What `receiver.name` leads to, and of what type it is.

use jackstay_syntax::facts::{Flags, Kind};
use jackstay_syntax::outline::python::node::Node;

use super::Python;
use super::calls::Passed;
use super::classes::{Ancestor, Member};
use super::origins::Origin;
use super::types::{Library, Type};
use crate::bind::memo::Remembering;
use crate::{Cause, Def};

/// A member, and how it was reached.
pub struct Access<'c> {
    pub member: Member<'c>,
    /// In whose order it was looked for.
    pub class: Def,
    pub instance: Type<'c>,
    pub is_on_class: bool,
}

impl<'c> Python<'c> {
    /// A type parameter stands for its bound.
    pub(super) fn concrete(&mut self, receiver: &Type<'c>) -> Type<'c> {
        match *receiver {
            Type::Parameter(file, id) => match self.facts(file).node(id) {
                Some(Node::TypeParameter { bound }) => self.annotated(file, bound).map(|it| {
                    if it.is_open() && it.parts().is_empty() { Type::Unknown } else { it.clone() }
                }),
                _ => Type::Unknown,
            },
            _ => receiver.clone(),
        }
    }

    /// None if the receiver is no class of the project's, nor an instance of one.
    pub(super) fn access(&mut self, receiver: &Type<'c>, name: &'c str) -> Option<Access<'c>> {
        let (receiver, after) = match receiver {
            Type::Super(class, receiver) => (&**receiver, Some(*class)),
            _ => (receiver, None),
        };
        let (instance, is_on_class) = match receiver {
            Type::Class(inner) => ((**inner).clone(), true),
            _ => (receiver.clone(), false),
        };
        let class = self.concrete(&instance).class_def();
        let class =
            class.filter(|it| after.is_none_or(|after| self.inherits(*it, after))).or(after)?;
        let member = self.member(class, after, name);
        if is_on_class
            && member.owner.is_none()
            && let Some(metaclass) = self.metaclass(class).and_then(|it| it.part(0).class_def())
            && let found @ Member { owner: Some(_), .. } = self.member(metaclass, None, name)
        {
            return Some(Access {
                member: found,
                class: metaclass,
                instance: receiver.clone(),
                is_on_class: false,
            });
        }
        Some(Access { member, class, instance, is_on_class })
    }

    /// Why the access gives no edge, if it gives none.
    pub(super) fn doubt(&mut self, access: &Access<'c>, name: &'c str) -> Option<Cause> {
        Some(match (access.member.owner, access.member.hidden_by) {
            (Some(_), None) => return None,
            (Some(_), Some(_)) => Cause::Ambiguous,
            (None, Some(Ancestor::Foreign(_))) => Cause::External,
            (None, Some(_)) => Cause::Dynamic,
            (None, None) => self.cause_of_absence(access.class, name),
        })
    }

    pub(super) fn attribute(&mut self, receiver: &Type<'c>, name: &'c str) -> Type<'c> {
        match receiver {
            Type::Module(module) => {
                let origins = self.in_module(*module, name);
                self.type_of(&origins)
            }
            Type::Library(library) => Type::Library(Library { name, ..*library }),
            Type::Standard(..) => Type::Method(receiver.clone().into(), name),
            Type::Instance(..) | Type::Own(_) | Type::Parameter(..) if name == "__class__" => {
                receiver.clone().class()
            }
            _ => match self.access(receiver, name) {
                Some(access) if access.member.owner.is_some() => self.member_value(access, name),
                Some(access) if !access.is_on_class => match self.standard_base(&access.instance) {
                    Some(base) => Type::Method(base.into(), name),
                    None => Type::Unknown,
                },
                _ => Type::Unknown,
            },
        }
    }

    fn member_value(&mut self, access: Access<'c>, name: &'c str) -> Type<'c> {
        let Access { mut member, class, instance, is_on_class } = access;
        if member.hidden_by.is_some() {
            return Type::Unknown;
        }
        while let Some(owner) = member.owner {
            let first = self.principal(&member.origins);
            if first.is_some_and(|it| self.kind(it) == Some(Kind::Variant)) {
                return Type::instance(owner);
            }
            let value = self.member_type(owner, name, &member.origins);
            if value.is_known() {
                // Only what the class itself holds is bound or asked for its value.
                let is_of_class = member.origins.iter().any(
                    |it| matches!(it, Origin::Defined(def, _) if !self.is_instance_field(*def)),
                );
                let seen = self.seen_from(&value, owner, &instance);
                return if is_of_class {
                    seen.map(|it| self.got(it, &instance, is_on_class))
                } else {
                    seen
                };
            }
            member = self.member(class, Some(owner), name);
        }
        Type::Unknown
    }

    fn member_type(&mut self, owner: Def, name: &'c str, origins: &[Origin<'c>]) -> Type<'c> {
        self.remember(
            |it| &mut it.member_types,
            (owner, name),
            |this| this.type_of(origins).bounded(),
        )
    }

    /// Whether it is defined by an assignment to `self.name`.
    pub(super) fn is_instance_field(&self, def: Def) -> bool {
        self.chart
            .definition(def)
            .is_some_and(|it| it.kind() == Kind::Field && it.name_at > it.start)
    }

    /// The descriptor protocol.
    fn got(&mut self, value: &Type<'c>, instance: &Type<'c>, is_on_class: bool) -> Type<'c> {
        match *value {
            Type::Function(def, None) => {
                let method = Type::Function(def, Some(instance.clone().into()));
                match self.flags(def).contains(Flags::PROPERTY) {
                    true if is_on_class && !self.takes_class(def) => Type::Foreign,
                    true => self.call(&method, Passed::Types(&[])),
                    false if is_on_class && !self.takes_class(def) => value.clone(),
                    false => method,
                }
            }
            Type::Instance(class, _) if self.member(class, None, "__get__").owner.is_some() => {
                if is_on_class {
                    return value.clone();
                }
                // Only the instance is passed on, so that a descriptor which holds its own kind ends here.
                let origins = self.member(class, None, "__get__").origins;
                let Some(getter) = self.principal(&origins) else { return Type::Unknown };
                let got = self.call(
                    &Type::Function(getter, Some(value.clone().into())),
                    Passed::Types(std::slice::from_ref(instance)),
                );
                Type::union(got.alternatives().iter().filter(|it| *it != value).cloned())
            }
            _ => value.clone(),
        }
    }
}
