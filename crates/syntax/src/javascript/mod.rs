//! Lowers the statements of JavaScript and TypeScript.

mod definition;
mod expression;
mod module;

use oxc_allocator::Allocator;
use oxc_ast::ast::{self, Declaration, Statement};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::SourceType;

use crate::nesting::{Depth, rereads_too_much};
use crate::tree::{Binding, Node};
use crate::{Language, ParseError};

/// Whether the source is a module, and whether it has JSX, is found by trying each.
pub fn parse(language: Language, source: &str) -> Result<Node, ParseError> {
    let [usual, other] = match language {
        Language::TypeScript => [SourceType::ts(), SourceType::tsx()],
        _ => [SourceType::mjs(), SourceType::cjs().with_jsx(true)],
    };
    match parse_as(usual, source) {
        // Node strips types from inline code, too.
        Err(error @ ParseError::Syntax { .. }) => parse_as(other, source)
            .or_else(|_| parse_as(SourceType::ts().with_module(true), source))
            .map_err(|_| error),
        result => result,
    }
}

fn parse_as(source_type: SourceType, source: &str) -> Result<Node, ParseError> {
    if rereads_too_much(source, source_type.is_typescript()) {
        return Err(ParseError::TooDeep);
    }
    let allocator = Allocator::default();
    let options = ParseOptions { allow_return_outside_function: true, ..ParseOptions::default() };
    let parsed = Parser::new(&allocator, source, source_type).with_options(options).parse();
    if let Some(error) = parsed.diagnostics.iter().next() {
        let offset = error.labels.iter().next().map_or(0, |label| label.offset() as usize);
        return Err(ParseError::at(source, offset, error.message.to_string()));
    }
    let mut lowering = Lowering::default();
    let directives = parsed.program.directives.iter().map(|it| Node::text(&it.expression.value));
    let tree = Node::Block(directives.chain(lowering.statements(&parsed.program.body)).collect());
    lowering.depth.check(tree)
}

#[derive(Default)]
struct Lowering {
    depth: Depth,
}

fn declare(name: &str, value: Node) -> Node {
    Node::variable(name).assign(value, Binding::Block)
}

/// A loop of one round, for `break` to leave.
fn breakable(body: Node) -> Node {
    Node::Null.for_each(Node::List(vec![Node::Null]), body)
}

fn is_hoisted(statement: &Statement) -> bool {
    match statement {
        Statement::FunctionDeclaration(_) | Statement::ImportDeclaration(_) => true,
        Statement::ExportDeclaration(it) => {
            matches!(it.declaration, Declaration::FunctionDeclaration(_))
        }
        Statement::ExportDefaultDeclaration(it) => {
            matches!(it.declaration, ast::ExportDefaultDeclarationKind::FunctionDeclaration(_))
        }
        _ => false,
    }
}

impl Lowering {
    fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        Depth::nested(self, |it| &mut it.depth, lower).unwrap_or(Node::Null)
    }

    fn statements(&mut self, body: &[Statement]) -> Vec<Node> {
        let hoisted = body.iter().filter(|statement| is_hoisted(statement));
        let others = body.iter().filter(|statement| !is_hoisted(statement));
        hoisted.chain(others).map(|statement| self.statement(statement)).collect()
    }

    fn scope(&mut self, body: &[Statement]) -> Node {
        let declares = body.iter().any(|it| matches!(it, Statement::VariableDeclaration(_)));
        let body = self.statements(body);
        if declares { Node::Scope(body) } else { Node::Block(body) }
    }

    fn statement(&mut self, statement: &Statement) -> Node {
        self.nested(|this| this.lower_statement(statement))
    }

    fn lower_statement(&mut self, statement: &Statement) -> Node {
        match statement {
            Statement::ExpressionStatement(it) => self.expression(&it.expression),
            Statement::BlockStatement(it) => self.scope(&it.body),
            Statement::IfStatement(it) => {
                let otherwise = it.alternate.as_ref().map_or(Node::Null, |it| self.statement(it));
                self.expression(&it.test).choose(self.statement(&it.consequent), otherwise)
            }
            Statement::ForOfStatement(it) => {
                let items = self.expression(&it.right);
                self.for_each(&it.left, items, &it.body)
            }
            Statement::ForInStatement(it) => {
                let keys = Node::library("Object.keys", vec![self.expression(&it.right)]);
                self.for_each(&it.left, keys, &it.body)
            }
            Statement::ForStatement(it) => self.counted_loop(it),
            Statement::WhileStatement(it) => {
                self.expression(&it.test).repeat(self.statement(&it.body), Node::Null)
            }
            Statement::DoWhileStatement(it) => {
                let step = self.expression(&it.test).choose(Node::Null, Node::Break);
                Node::Bool(true).repeat(self.statement(&it.body), step)
            }
            Statement::SwitchStatement(it) => self.switch(it),
            Statement::TryStatement(it) => self.attempt(it),
            Statement::ReturnStatement(it) => self.optional(it.argument.as_ref()).returned(),
            Statement::ThrowStatement(it) => Node::Throw(self.expression(&it.argument).into()),
            // Where a labelled jump lands is not kept, so it is taken as one that may not happen.
            Statement::BreakStatement(it) if it.label.is_none() => Node::Break,
            Statement::ContinueStatement(it) if it.label.is_none() => Node::Continue,
            Statement::LabeledStatement(it) => self.statement(&it.body),
            Statement::WithStatement(it) => Node::Scope(vec![
                Node::library("<import_all>", vec![self.expression(&it.object)]),
                self.statement(&it.body),
            ]),
            _ => match (statement.as_declaration(), statement.as_module_declaration()) {
                (Some(declaration), _) => self.declaration(declaration),
                (_, Some(declaration)) => self.module_declaration(declaration),
                _ => Node::Null,
            },
        }
    }

    fn for_each(&mut self, left: &ast::ForStatementLeft, items: Node, body: &Statement) -> Node {
        let target = match left {
            ast::ForStatementLeft::VariableDeclaration(it) => {
                it.declarations.first().map(|it| self.pattern(&it.id))
            }
            _ => left.as_assignment_target().map(|target| self.target(target)),
        };
        Node::Scope(vec![target.unwrap_or(Node::Null).for_each(items, self.statement(body))])
    }

    fn counted_loop(&mut self, it: &ast::ForStatement) -> Node {
        let start = match &it.init {
            Some(ast::ForStatementInit::VariableDeclaration(it)) => self.variables(it),
            start => self.optional(start.as_ref().and_then(|it| it.as_expression())),
        };
        let test = it.test.as_ref().map_or(Node::Bool(true), |test| self.expression(test));
        let rounds = test.repeat(self.statement(&it.body), self.optional(it.update.as_ref()));
        Node::Scope(vec![start, rounds])
    }

    /// Each case runs if it or one before it has matched, until a `break`.
    fn switch(&mut self, switch: &ast::SwitchStatement) -> Node {
        let (subject, matched) = ("<subject>", "<matched>");
        let mut body = vec![
            declare(subject, self.expression(&switch.discriminant)),
            declare(matched, Node::Bool(false)),
        ];
        for (position, case) in switch.cases.iter().enumerate() {
            let test = match &case.test {
                Some(test) => Node::variable(subject).infix("==", self.expression(test)),
                None if position + 1 == switch.cases.len() => Node::Bool(true),
                None => Node::UNKNOWN,
            };
            let test = declare(matched, Node::variable(matched).infix("||", test));
            body.push(test.choose(Node::Block(self.statements(&case.consequent)), Node::Null));
        }
        breakable(Node::Scope(body))
    }

    fn attempt(&mut self, attempt: &ast::TryStatement) -> Node {
        let handlers = attempt.handler.iter().map(|handler| {
            let error = handler.param.as_ref().map_or(Node::Null, |it| self.pattern(&it.pattern));
            let error = error.assign(Node::UNKNOWN, Binding::Block);
            Node::Scope(vec![error, self.scope(&handler.body.body)])
        });
        let handlers = handlers.collect();
        let finally = attempt.finalizer.as_ref().map_or(Node::Null, |it| self.scope(&it.body));
        Node::Try {
            body: self.scope(&attempt.block.body).into(),
            handlers,
            finally: finally.into(),
        }
    }
}
