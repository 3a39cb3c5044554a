//! What the well-known decorators mean. They are told by name, since facts know of no other file.

use ruff_python_ast::{self as ast, Expr};

use super::node::Receiver;
use super::{Lowering, Mark, last_name};
use crate::facts::{Flags, NodeId, Role};

/// They change neither what a function takes nor what it gives.
const TRANSPARENT: [&str; 10] = [
    "cache",
    "deprecated",
    "final",
    "lru_cache",
    "no_type_check",
    "override",
    "runtime_checkable",
    "total_ordering",
    "unique",
    "wraps",
];

/// Those of attrs and its like.
const CLASS_BUILDERS: [&str; 7] =
    ["attrs", "dataclass", "define", "frozen", "model", "mutable", "s"];

#[derive(Default)]
pub(super) struct Decorated<'a> {
    pub flags: Flags,
    pub receiver: Option<Receiver>,
    pub is_context_manager: bool,
    /// It adds to an earlier definition of the same name, as a setter does.
    pub is_addition: bool,
    pub may_write_constructor: bool,
    pub dataclass: Option<&'a Expr>,
    pub fixture: Option<&'a Expr>,
    /// The names that `parametrize` gives values to.
    pub parametrized: Vec<&'a str>,
    pub unknown: Vec<NodeId>,
}

fn is_mark(decorator: &Expr) -> bool {
    let callee = decorator.as_call_expr().map_or(decorator, |call| &call.func);
    callee.as_attribute_expr().is_some_and(|it| last_name(&it.value) == "mark")
}

/// Whether a mark, or one in a list of them, keeps a test from running or from counting.
pub(super) fn has_skip(marks: &Expr) -> bool {
    let skips = ["skip", "skipif", "skipIf", "skipUnless", "xfail", "expectedFailure"];
    super::items(marks).iter().any(|mark| skips.contains(&last_name(mark)))
}

fn parametrized(decorator: &Expr) -> Vec<&str> {
    let call = decorator.as_call_expr();
    let names = call.and_then(|it| it.arguments.find_argument_value("argnames", 0));
    let names = names.map_or(&[][..], super::items);
    let texts = names.iter().filter_map(Expr::as_string_literal_expr);
    texts.flat_map(|it| it.value.to_str().split(',').map(str::trim)).collect()
}

impl<'a> Lowering<'a> {
    pub(super) fn decorators(&mut self, decorators: &'a [ast::Decorator]) -> Decorated<'a> {
        let mut it = Decorated::default();
        for ast::Decorator { expression, .. } in decorators {
            self.mark(Mark::Decorator);
            let (node, name) = (self.used_as(expression, Role::Decorator), last_name(expression));
            it.may_write_constructor |= CLASS_BUILDERS.contains(&name);
            match name {
                "staticmethod" => it.receiver = Some(Receiver::None),
                "classmethod" => it.receiver = Some(Receiver::Class),
                "abstractmethod" => it.flags |= Flags::ABSTRACT,
                "abstractproperty" => it.flags |= Flags::ABSTRACT | Flags::PROPERTY,
                "overload" => it.flags |= Flags::OVERLOAD,
                "contextmanager" | "asynccontextmanager" => it.is_context_manager = true,
                "dataclass" => it.dataclass = Some(expression),
                "parametrize" => it.parametrized.extend(parametrized(expression)),
                "setter" | "getter" | "deleter" => {
                    it.flags |= Flags::PROPERTY;
                    it.is_addition = true;
                }
                "fixture" => {
                    it.flags |= Flags::ENTRY;
                    it.fixture = Some(expression);
                }
                _ if has_skip(expression) => it.flags |= Flags::SKIPPED,
                _ if name.ends_with("property") || name == "reify" => {
                    it.flags |= Flags::PROPERTY;
                    it.receiver = it.receiver.or(name.contains("class").then_some(Receiver::Class));
                }
                _ if TRANSPARENT.contains(&name) || is_mark(expression) => {}
                // It may well register what it is given, as a route or a command does.
                _ => {
                    it.flags |= Flags::ENTRY;
                    it.unknown.push(node);
                }
            }
        }
        it
    }
}
