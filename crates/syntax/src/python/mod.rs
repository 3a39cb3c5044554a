//! Lowers Python's statements.

mod expression;

use ruff_python_ast::{self as ast, Stmt};

use crate::ParseError;
use crate::nesting::Depth;
use crate::tree::{Binding, Node};

pub fn parse(source: &str) -> Result<Node, ParseError> {
    let parsed = ruff_python_parser::parse_module(source).map_err(|error| {
        ParseError::at(source, error.location.start().into(), error.error.to_string())
    })?;
    let mut lowering = Lowering::default();
    let tree = lowering.block(parsed.suite());
    lowering.depth.check(tree)
}

#[derive(Default)]
struct Lowering {
    depth: Depth,
}

fn set(target: Node, value: Node) -> Node {
    target.assign(value, Binding::Function)
}

fn import(module: &str) -> Node {
    Node::library("<import>", vec![Node::text(module)])
}

impl Lowering {
    fn nested(&mut self, lower: impl FnOnce(&mut Self) -> Node) -> Node {
        Depth::nested(self, |it| &mut it.depth, lower).unwrap_or(Node::Null)
    }

    fn statements(&mut self, body: &[Stmt]) -> Vec<Node> {
        body.iter().map(|statement| self.nested(|this| this.statement(statement))).collect()
    }

    fn block(&mut self, body: &[Stmt]) -> Node {
        Node::Block(self.statements(body))
    }

    fn statement(&mut self, statement: &Stmt) -> Node {
        match statement {
            Stmt::Expr(it) => self.expression(&it.value),
            Stmt::FunctionDef(it) => {
                let parameters = self.parameters(&it.parameters);
                let function = Node::function(&it.name, parameters, self.block(&it.body), false);
                self.define(&it.name, function, &it.decorator_list)
            }
            Stmt::ClassDef(it) => {
                let class = Node::Class {
                    bases: self.expressions(it.bases()),
                    body: self.statements(&it.body),
                };
                self.define(&it.name, class, &it.decorator_list)
            }
            Stmt::Assign(it) => {
                let value = self.expression(&it.value);
                self.wrap(&it.targets, value, &|this, target, value| {
                    set(this.expression(target), value)
                })
            }
            Stmt::AugAssign(it) => {
                let target = self.expression(&it.target);
                let value = target.reread().infix(it.op.as_str(), self.expression(&it.value));
                set(target, value)
            }
            Stmt::AnnAssign(it) => {
                let value = it.value.as_ref().map_or(Node::UNKNOWN, |value| self.expression(value));
                set(self.expression(&it.target), value)
            }
            Stmt::Return(it) => self.optional(it.value.as_deref()).returned(),
            Stmt::Raise(it) => Node::Throw(self.optional(it.exc.as_deref()).into()),
            Stmt::Assert(it) => {
                let message = it.msg.as_ref().map_or(Node::Null, |it| self.expression(it));
                self.expression(&it.test).choose(Node::Null, message)
            }
            Stmt::If(it) => {
                let otherwise = self.wrap(&it.elif_else_clauses, Node::Null, &|this, arm, rest| {
                    let body = this.block(&arm.body);
                    match &arm.test {
                        Some(test) => this.expression(test).choose(body, rest),
                        None => body,
                    }
                });
                self.expression(&it.test).choose(self.block(&it.body), otherwise)
            }
            Stmt::Match(it) => {
                let arms =
                    self.wrap(&it.cases, Node::Null, &|this, case, rest| this.case(case, rest));
                let subject = set(Node::variable("<subject>"), self.expression(&it.subject));
                Node::Block(vec![subject, arms])
            }
            Stmt::For(it) => {
                let target = self.expression(&it.target);
                let rounds = target.for_each(self.expression(&it.iter), self.block(&it.body));
                self.with_else(rounds, &it.orelse)
            }
            Stmt::While(it) => {
                let rounds = self.expression(&it.test).repeat(self.block(&it.body), Node::Null);
                self.with_else(rounds, &it.orelse)
            }
            Stmt::With(it) => self.wrap_with(it),
            Stmt::Try(it) => self.attempt(it),
            Stmt::Import(it) => Node::Block(it.names.iter().flat_map(import_module).collect()),
            Stmt::ImportFrom(it) => import_from(it),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                Node::Block(names.iter().map(|name| Node::Outer(name.as_str().into())).collect())
            }
            Stmt::Delete(it) => {
                let containers = it.targets.iter().filter_map(|target| target.as_subscript_expr());
                let calls = containers.flat_map(|it| {
                    let call = self.expression(&it.value).member("__delitem__").call(Vec::new());
                    [self.expression(&it.slice), call]
                });
                Node::Block(calls.collect())
            }
            Stmt::Break(_) => Node::Break,
            Stmt::Continue(_) => Node::Continue,
            Stmt::Pass(_) | Stmt::TypeAlias(_) | Stmt::IpyEscapeCommand(_) => Node::Null,
        }
    }

    /// Puts `innermost` inside each of `layers`, the first outermost. Each layer counts as a level.
    fn wrap<T>(
        &mut self,
        layers: &[T],
        innermost: Node,
        layer: &dyn Fn(&mut Self, &T, Node) -> Node,
    ) -> Node {
        let Some((first, rest)) = layers.split_first() else { return innermost };
        self.nested(|this| {
            let inner = this.wrap(rest, innermost, layer);
            layer(this, first, inner)
        })
    }

    fn define(&mut self, name: &str, value: Node, decorators: &[ast::Decorator]) -> Node {
        let value = self.wrap(decorators, value, &|this, decorator, value| {
            Node::library("<decorate>", vec![this.expression(&decorator.expression), value])
        });
        set(Node::variable(name), value)
    }

    fn with_else(&mut self, rounds: Node, otherwise: &[Stmt]) -> Node {
        if otherwise.is_empty() {
            return rounds;
        }
        Node::Block(vec![rounds, Node::UNKNOWN.choose(self.block(otherwise), Node::Null)])
    }

    fn case(&mut self, case: &ast::MatchCase, rest: Node) -> Node {
        let test = match &case.pattern {
            ast::Pattern::MatchValue(it) => {
                Node::variable("<subject>").infix("==", self.expression(&it.value))
            }
            _ => Node::UNKNOWN,
        };
        let test = match &case.guard {
            Some(guard) => test.infix("and", self.expression(guard)),
            None => test,
        };
        test.choose(self.block(&case.body), rest)
    }

    /// A context manager may swallow an exception, so the body is as good as in a `try`.
    fn wrap_with(&mut self, with: &ast::StmtWith) -> Node {
        let mut body = Vec::new();
        for item in &with.items {
            let value = Node::library("<enter>", vec![self.expression(&item.context_expr)]);
            body.push(match &item.optional_vars {
                Some(target) => set(self.expression(target), value),
                None => value,
            });
        }
        body.extend(self.statements(&with.body));
        let body = Node::Block(body).into();
        Node::Try { body, handlers: vec![Node::Null], finally: Node::Null.into() }
    }

    fn attempt(&mut self, attempt: &ast::StmtTry) -> Node {
        let body = Node::Block(vec![self.block(&attempt.body), self.block(&attempt.orelse)]);
        let handlers = attempt.handlers.iter().map(|ast::ExceptHandler::ExceptHandler(handler)| {
            let error = handler.name.iter().map(|name| set(Node::variable(name), Node::UNKNOWN));
            Node::Block(error.chain(self.statements(&handler.body)).collect())
        });
        let handlers = handlers.collect();
        Node::Try { body: body.into(), handlers, finally: self.block(&attempt.finalbody).into() }
    }

    fn parameters(&mut self, parameters: &ast::Parameters) -> Vec<Node> {
        let mut plain = |it: &ast::ParameterWithDefault| {
            let default = it.default.as_ref().map(|default| self.expression(default));
            Node::variable(&it.parameter.name).or_default(default)
        };
        let rest = |it: &ast::Parameter| Node::variable(&it.name).spread();
        let mut all: Vec<_> =
            parameters.posonlyargs.iter().chain(&parameters.args).map(&mut plain).collect();
        all.extend(parameters.vararg.as_deref().map(rest));
        all.extend(parameters.kwonlyargs.iter().map(&mut plain));
        all.extend(parameters.kwarg.as_deref().map(|it| Node::Map(vec![rest(it)])));
        all
    }
}

fn import_module(alias: &ast::Alias) -> Vec<Node> {
    let module = import(&alias.name);
    match (&alias.asname, alias.name.split_once('.')) {
        (Some(name), _) => vec![set(Node::variable(name), module)],
        (None, None) => vec![set(Node::variable(&alias.name), module)],
        (None, Some((package, _))) => vec![module, set(Node::variable(package), import(package))],
    }
}

fn import_from(statement: &ast::StmtImportFrom) -> Node {
    let dots = ".".repeat(statement.level.min(32) as usize);
    let module = Node::text(&format!("{dots}{}", statement.module.as_deref().unwrap_or_default()));
    let names = statement.names.iter().map(|alias| {
        if alias.name.as_str() == "*" {
            return Node::library("<import_all>", vec![module.clone()]);
        }
        let value = Node::library("<import>", vec![module.clone(), Node::text(&alias.name)]);
        set(Node::variable(alias.asname.as_ref().unwrap_or(&alias.name)), value)
    });
    Node::Block(names.collect())
}
