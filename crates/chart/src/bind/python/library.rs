//! As much of the standard library as carries the project's own types along.

use super::Python;
use super::calls::Passed;
use super::types::{Library, Shape, Type};

fn shape_of(name: &str) -> Option<Shape> {
    Some(match name {
        "list" | "List" | "set" | "Set" | "frozenset" | "FrozenSet" | "deque" | "Deque"
        | "Sequence" | "MutableSequence" | "AbstractSet" | "MutableSet" | "Collection"
        | "Iterable" | "Iterator" | "Reversible" | "Generator" | "AsyncIterable"
        | "AsyncIterator" | "AsyncGenerator" | "KeysView" | "ValuesView" | "Queue"
        | "LifoQueue" | "PriorityQueue" | "SimpleQueue" | "WeakSet" | "UserList" => {
            Shape::Collection
        }
        "dict"
        | "Dict"
        | "defaultdict"
        | "DefaultDict"
        | "OrderedDict"
        | "ChainMap"
        | "Mapping"
        | "MutableMapping"
        | "MappingProxyType"
        | "WeakKeyDictionary"
        | "WeakValueDictionary"
        | "UserDict" => Shape::Mapping,
        "tuple" | "Tuple" => Shape::Tuple,
        "Awaitable" | "Coroutine" | "Future" | "Task" | "ContextVar" => Shape::Awaitable,
        "ContextManager"
        | "AsyncContextManager"
        | "AbstractContextManager"
        | "AbstractAsyncContextManager" => Shape::Manager,
        "Callable" | "ref" | "ReferenceType" | "partial" => Shape::Callable,
        _ => return None,
    })
}

/// Whether `from typing import *` brings a name that means something here.
pub fn is_form(name: &str) -> bool {
    shape_of(name).is_some()
        || ["Any", "Generic", "Optional", "Protocol", "Self", "Type", "Union"].contains(&name)
}

/// As far as its name can tell.
pub fn is_class(library: Library) -> bool {
    let name = library.standard_name();
    library.name.starts_with(char::is_uppercase) && library.name.contains(char::is_lowercase)
        || shape_of(name).is_some()
        || ["bool", "bytearray", "bytes", "float", "int", "slice", "str", "type"].contains(&name)
}

/// The type that `library[arguments]` stands for.
pub fn form<'c>(library: Library<'c>, arguments: &[Type<'c>]) -> Type<'c> {
    let (name, first) = (library.standard_name(), arguments.first().cloned().unwrap_or_default());
    match (name, shape_of(name)) {
        ("Any" | "object" | "TypeAlias" | "Generic" | "Protocol", _) => Type::Unknown,
        ("Self", _) => Type::Receiver,
        ("NoReturn" | "Never", _) => Type::None,
        ("Optional", _) => Type::union([first, Type::None]),
        ("Union", _) => Type::union(arguments.iter().cloned()),
        ("type" | "Type", _) => first.class(),
        (
            "Annotated" | "ClassVar" | "Final" | "InitVar" | "NotRequired" | "ReadOnly"
            | "Required",
            _,
        ) => first,
        ("Callable" | "Coroutine", Some(shape)) => {
            Type::holding(shape, arguments.last().cloned().unwrap_or_default())
        }
        (_, Some(Shape::Tuple)) if matches!(arguments, [] | [_, Type::Slice]) => {
            Type::holding(Shape::Collection, first)
        }
        (_, Some(shape @ (Shape::Tuple | Shape::Mapping))) => {
            Type::Standard(shape, arguments.into())
        }
        (_, Some(shape)) => Type::holding(shape, first),
        _ => Type::Foreign,
    }
}

impl<'c> Python<'c> {
    fn element_of_argument(&mut self, passed: Passed<'_, 'c>, index: usize) -> Type<'c> {
        self.argument(passed, index).map(|it| self.element(it))
    }

    pub(super) fn call_library(
        &mut self,
        library: Library<'c>,
        passed: Passed<'_, 'c>,
    ) -> Type<'c> {
        let list = |element| Type::holding(Shape::Collection, element);
        let tuples = |parts: Vec<Type<'c>>| list(Type::Standard(Shape::Tuple, parts.into()));
        match library.standard_name() {
            "cast" => {
                let wanted = self.argument(passed, 0);
                self.denoted(&wanted)
            }
            "type" if passed.count() == 1 => self.argument(passed, 0).map(|it| it.clone().class()),
            "type" => Type::Unknown,
            "__new__" => self.argument(passed, 0).map(|it| self.denoted(it)),
            "NewType" => self.argument(passed, 1),
            "copy" | "deepcopy" | "replace" | "proxy" | "create_task" | "ensure_future"
            | "wait_for" | "shield" => self.argument(passed, 0),
            "run" => self.argument(passed, 0).map(|it| self.awaited(it)),
            "closing" | "aclosing" | "nullcontext" => {
                Type::holding(Shape::Manager, self.argument(passed, 0))
            }
            "ref" => Type::holding(Shape::Callable, self.argument(passed, 0)),
            "partial" | "property" | "defaultdict" => {
                let made = self.argument(passed, 0).map(|it| self.call(it, Passed::Types(&[])));
                match library.name {
                    "partial" => Type::holding(Shape::Callable, made),
                    "property" => made,
                    _ => Type::Standard(Shape::Mapping, [Type::Unknown, made].into()),
                }
            }
            "list" | "set" | "frozenset" | "tuple" | "deque" | "sorted" | "reversed" | "iter"
            | "islice" | "cycle" => list(self.element_of_argument(passed, 0)),
            "filter" => list(self.element_of_argument(passed, 1)),
            "map" => list(self.argument(passed, 0).map(|it| self.call(it, Passed::Types(&[])))),
            "chain" => list(Type::union(
                (0..passed.count()).map(|it| self.element_of_argument(passed, it)),
            )),
            "enumerate" => tuples(vec![Type::Foreign, self.element_of_argument(passed, 0)]),
            "zip" | "zip_longest" | "product" => {
                tuples((0..passed.count()).map(|it| self.element_of_argument(passed, it)).collect())
            }
            "min" | "max" if passed.count() > 1 => self.argument(passed, 0),
            "next" | "min" | "max" | "choice" | "heappop" => self.element_of_argument(passed, 0),
            "dict" | "OrderedDict" => match self.argument(passed, 0) {
                mapping @ Type::Standard(Shape::Mapping, _) => mapping,
                _ => form(library, &[]),
            },
            "len" | "open" | "repr" | "format" | "range" => Type::Foreign,
            // A mock stands in for anything.
            _ if is_class(library) && !library.name.ends_with("Mock") => form(library, &[]),
            _ => Type::Unknown,
        }
    }

    pub(super) fn call_standard_method(
        &mut self,
        receiver: &Type<'c>,
        name: &str,
        passed: Passed<'_, 'c>,
    ) -> Type<'c> {
        let Type::Standard(shape, parts) = receiver else { return Type::Unknown };
        let (first, list) = (receiver.part(0), |element| Type::holding(Shape::Collection, element));
        match (shape, name) {
            (_, "copy" | "union" | "difference" | "intersection" | "__iter__") => receiver.clone(),
            (Shape::Mapping, "get" | "pop" | "setdefault") if passed.count() > 1 => {
                Type::union([receiver.part(1), self.argument(passed, 1)])
            }
            (Shape::Mapping, "get" | "pop" | "__getitem__") => receiver.part(1),
            (Shape::Mapping, "keys") => list(first),
            (Shape::Mapping, "values") => list(receiver.part(1)),
            (Shape::Mapping, "items") => list(Type::Standard(Shape::Tuple, parts.clone())),
            (Shape::Mapping, "popitem") => Type::Standard(Shape::Tuple, parts.clone()),
            (Shape::Collection, "pop" | "popleft" | "get" | "get_nowait" | "__next__")
            | (Shape::Awaitable, "result" | "get")
            | (Shape::Manager, "__enter__") => first,
            _ => Type::Unknown,
        }
    }
}
