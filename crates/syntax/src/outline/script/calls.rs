//! Calls, and those that are tests or assertions.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::{GetSpan, Span};

use super::expressions::Wanted;
use super::lowering::{Lowering, NONE, Receiver, Site};
use super::nodes::{Call, Form, Node, OWN};
use crate::facts::{Arguments, Flags, Kind, NodeId, Role};

const TESTS: [&str; 12] = [
    "it",
    "test",
    "describe",
    "suite",
    "context",
    "specify",
    "bench",
    "fit",
    "fdescribe",
    "xit",
    "xtest",
    "xdescribe",
];
const NOT_TESTS: [&str; 6] = ["step", "use", "extend", "beforeEach", "afterEach", "beforeAll"];

/// The checks of `node:assert`, Ava and tap, where they are called by their own name or on `t`.
const CHECKS: [&str; 20] = [
    "ok",
    "equal",
    "notEqual",
    "strictEqual",
    "notStrictEqual",
    "deepEqual",
    "notDeepEqual",
    "deepStrictEqual",
    "throws",
    "throwsAsync",
    "rejects",
    "same",
    "is",
    "not",
    "true",
    "false",
    "truthy",
    "falsy",
    "like",
    "snapshot",
];

/// What is done with a call's result.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    pub is_awaited: bool,
    pub is_discarded: bool,
    pub is_returned: bool,
}

/// The names in `it.skip.each(rows)`, from the last to the first. Empty for any other expression.
fn chain<'a>(mut callee: &Expression<'a>) -> Vec<&'a str> {
    let mut names = Vec::new();
    loop {
        callee = match callee {
            Expression::Identifier(it) => break names.push(it.name.as_str()),
            Expression::StaticMemberExpression(it) if names.len() < 4 => {
                names.push(it.property.name.as_str());
                &it.object
            }
            Expression::CallExpression(it) if names.is_empty() => &it.callee,
            Expression::TaggedTemplateExpression(it) if names.is_empty() => &it.tag,
            _ => break names.clear(),
        }
    }
    names
}

fn is_assertion(callee: &Expression) -> bool {
    let is_check = |name: &str| name.starts_with("assert") || name.starts_with("expect");
    match callee {
        Expression::Identifier(it) => {
            is_check(&it.name) || CHECKS[..11].contains(&it.name.as_str())
        }
        Expression::StaticMemberExpression(it) => match (&it.object, it.property.name.as_str()) {
            (_, "expect" | "should") => true,
            (Expression::Identifier(object), name) => match object.name.as_str() {
                "assert" | "should" => true,
                "expect" => ["soft", "poll"].contains(&name),
                object => is_check(name) || object == "t" && CHECKS.contains(&name),
            },
            (object, _) => chain(object).iter().any(|it| ["should", "assert"].contains(it)),
        },
        _ => false,
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn call(&mut self, it: &CallExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::CallExpression);
        self.flags(&[it.optional]);
        if let Some(source) = self.required(it) {
            self.out.token(&source.value);
            let node = self.node(Node::Require(&source.value));
            let role = wanted.role.filter(|it| *it == Role::Call).or(Some(Role::Import));
            self.refer("default", source.span.start, node, Wanted { role, ..wanted });
            return node;
        }
        if is_assertion(&it.callee) {
            let owner = self.out.current();
            self.out.definition(owner).assertions += 1;
        }
        self.inheriting_call(it);
        let is_super = matches!(it.callee, Expression::Super(_));
        let form = if is_super { Form::New } else { Form::Call };
        self.invocation(form, &it.callee, it.type_arguments.as_deref(), &it.arguments, wanted)
    }

    pub fn new_expression(&mut self, it: &NewExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::NewExpression);
        self.invocation(Form::New, &it.callee, it.type_arguments.as_deref(), &it.arguments, wanted)
    }

    pub fn tagged_template(&mut self, it: &TaggedTemplateExpression<'a>) -> NodeId {
        self.begin(AstType::TaggedTemplateExpression);
        let callee = self.expression(&it.tag, Wanted::role(Role::Call));
        let type_arguments = self.type_arguments(it.type_arguments.as_deref());
        self.visit_template_literal(&it.quasi);
        self.wrap(callee, |callee| {
            Node::Call(Call { callee, type_arguments, is_open: true, ..Call::default() })
        })
    }

    fn invocation(
        &mut self,
        form: Form,
        callee: &Expression<'a>,
        type_arguments: Option<&TSTypeParameterInstantiation<'a>>,
        given: &[Argument<'a>],
        wanted: Wanted,
    ) -> NodeId {
        self.calls += u32::from(self.frames.is_empty());
        let fixed = given.iter().take_while(|it| !it.is_spread()).count();
        let arguments = self.out.node(&Arguments {
            positional: given.iter().filter(|it| !it.is_spread()).count() as u32,
            spreads_positions: fixed < given.len(),
            is_awaited: wanted.usage.is_awaited,
            is_discarded: wanted.usage.is_discarded,
            is_returned: wanted.usage.is_returned,
            ..Arguments::default()
        });
        let role = wanted.role.filter(|it| *it == Role::Decorator).unwrap_or(Role::Call);
        let as_callee = Wanted { arguments, ..Wanted::role(role) };
        let callee = match (self.expression(callee, as_callee), callee) {
            (_, Expression::Super(it)) => {
                let Receiver { base_class, base_name, .. } = self.receiver;
                if let Some(name) = self
                    .source
                    .get(base_name.start as usize..base_name.end as usize)
                    .filter(|it| !it.is_empty())
                {
                    self.refer(name, it.span.start, base_class, as_callee);
                }
                base_class
            }
            (node, _) => node,
        };
        let type_arguments = self.type_arguments(type_arguments);
        let (mut later, mut arguments) = (None, Vec::with_capacity(fixed));
        for (position, argument) in (0..).zip(given) {
            let Some(argument) = argument.as_expression() else {
                self.visit_argument(argument);
                continue;
            };
            let is_plain = argument.is_literal()
                || argument.is_identifier_reference()
                || argument.is_member_expression()
                || argument.is_call_expression();
            let ty = if is_plain || callee == NONE || position as usize >= fixed {
                NONE
            } else {
                let call = *later.get_or_insert_with(|| self.new_scopes().0);
                self.node(Node::Argument { call, position })
            };
            let is_held = wanted.is_held && self.frames.is_empty();
            arguments.push(self.expression(argument, Wanted { ty, is_held, ..Wanted::default() }));
        }
        arguments.truncate(fixed);
        let is_open = fixed < given.len();
        let call = self.wrap(callee, |callee| {
            Node::Call(Call { callee, type_arguments, arguments, is_open, form })
        });
        later.into_iter().for_each(|later| self.out.bind(later, OWN, call));
        call
    }

    /// Makes a definition of a statement such as `it("adds", () => {})`. False if it is none.
    pub fn test(&mut self, statement: &Expression<'a>, span: Span) -> bool {
        let call = match statement {
            Expression::AwaitExpression(it) => &it.argument,
            _ => statement,
        };
        let Expression::CallExpression(call) = call else { return false };
        let Some(title) = call.arguments.first().and_then(Argument::as_expression) else {
            return false;
        };
        let names = chain(&call.callee);
        let (first, last) = (names.last().unwrap_or(&""), names.first().unwrap_or(&""));
        let is_subtest = ["t", "Deno"].contains(first) && names.contains(&"test");
        if !TESTS.contains(first) && !is_subtest || NOT_TESTS.contains(last) {
            return false;
        }
        let body = call.arguments[1..]
            .iter()
            .find(|it| it.as_expression().is_some_and(Expression::is_function));
        let name = match title {
            Expression::StringLiteral(it) if call.arguments.len() > 1 || *last == "todo" => {
                it.value.to_string()
            }
            Expression::TemplateLiteral(it) if call.arguments.len() > 1 => {
                Vec::from_iter(it.quasis.iter().map(|it| it.value.raw.replace("\r\n", "\n")))
                    .join("${}")
            }
            _ if body.is_some() => Vec::from_iter(chain(title).into_iter().rev()).join("."),
            _ => return false,
        };
        let is_named_by_text = matches!(title, Expression::StringLiteral(_));
        let name = if name.is_empty() { first } else { name.as_str() };
        let id = self.open(Site::new(name, title.span().start, span), Kind::Test);
        let is_skipped =
            first.starts_with('x') || names.iter().any(|it| ["skip", "todo", "fixme"].contains(it));
        self.flag(id, if is_skipped { Flags::ENTRY | Flags::SKIPPED } else { Flags::ENTRY });
        self.out.definition(id).body_at = body.map_or(span.end, |it| it.span().start);
        self.flags(&[matches!(statement, Expression::AwaitExpression(_))]);
        // The title is the test's name, so it stays out of the shape hash.
        let rest = &call.arguments[usize::from(is_named_by_text)..];
        self.expression(&call.callee, Wanted::role(Role::Call));
        rest.iter().for_each(|it| self.visit_argument(it));
        // What registers a test in a function of its own has that test for a part.
        let is_in_function = {
            let outer = self.out.definition(id).parent;
            matches!(self.out.definition(outer).kind(), Kind::Function | Kind::Method)
        };
        if is_in_function {
            self.close_as_part()
        } else {
            self.close()
        }
        true
    }
}
