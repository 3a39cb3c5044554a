//! What `for`, unpacking, `with` and `await` get out of a value.

use jackstay_syntax::facts::Kind;

use super::Python;
use super::classes::is_enum;
use super::types::{Shape, Type};

impl<'c> Python<'c> {
    pub(super) fn element(&mut self, all: &Type<'c>) -> Type<'c> {
        match all {
            Type::Standard(Shape::Tuple, parts) => Type::union(parts.iter().cloned()),
            Type::Standard(Shape::Collection | Shape::Mapping, _) => all.part(0),
            Type::Class(inner)
                if inner.class_def().is_some_and(|it| self.has_standard_base(it, is_enum)) =>
            {
                all.part(0)
            }
            _ => {
                let iterator = self
                    .call_method(all, "__iter__")
                    .or_else(|| self.call_method(all, "__aiter__"));
                let iterator = iterator.or_else(|| self.standard_base(all).unwrap_or_default());
                iterator.map(|it| match it {
                    Type::Standard(..) => self.element(it),
                    _ => self
                        .call_method(it, "__next__")
                        .or_else(|| self.call_method(it, "__anext__").map(|it| self.awaited(it))),
                })
            }
        }
    }

    pub(super) fn unpacked(&mut self, whole: &Type<'c>, index: i8) -> Type<'c> {
        let pick = |count: usize| {
            if index < 0 { count.wrapping_add_signed(index.into()) } else { index as usize }
        };
        match *whole {
            Type::Standard(Shape::Tuple, ref parts) => whole.part(pick(parts.len())),
            Type::Instance(class, _) if self.has_standard_base(class, |it| it == "NamedTuple") => {
                let facts = self.facts(class.file);
                let fields = Vec::from_iter(
                    facts.members(class.id).filter(|(_, it)| it.kind() == Kind::Field),
                );
                fields
                    .get(pick(fields.len()))
                    .map_or(Type::Unknown, |(_, it)| self.attribute(whole, facts.text(it.name)))
            }
            _ => self.element(whole),
        }
    }

    pub(super) fn entered(&mut self, manager: &Type<'c>, is_async: bool) -> Type<'c> {
        match manager {
            Type::Standard(Shape::Manager, _) => manager.part(0),
            _ if is_async => self.call_method(manager, "__aenter__").map(|it| self.awaited(it)),
            _ => self.call_method(manager, "__enter__"),
        }
    }

    pub(super) fn awaited(&mut self, value: &Type<'c>) -> Type<'c> {
        match self.standard_base(value).as_ref().unwrap_or(value) {
            it @ Type::Standard(Shape::Awaitable, _) => it.part(0),
            _ => Type::Unknown,
        }
    }
}
