//! Simple statements, and blocks of any.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use ruff_text_size::Ranged;

use super::call::Usage;
use super::{Lowering, Mark, items};
use crate::facts::Role;

fn is_import(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Import(_) | Stmt::ImportFrom(_))
}

impl<'a> Lowering<'a> {
    pub(super) fn block(&mut self, body: &'a [Stmt]) {
        for run in body.chunk_by(|one, next| is_import(one) && is_import(next)) {
            match run {
                [only] if !is_import(only) => self.nested(|this| this.statement(only)),
                _ => self.imports(run),
            }
        }
        self.mark(Mark::End);
    }

    fn statement(&mut self, statement: &'a Stmt) {
        // These leave no mark of their own: they do nothing, or may be a definition with its own hash.
        match statement {
            Stmt::Pass(_) => return,
            Stmt::Expr(it) if it.value.is_string_literal_expr() => return,
            Stmt::FunctionDef(it) => return self.function(it),
            Stmt::ClassDef(it) => return self.class(it),
            Stmt::TypeAlias(it) => return self.type_alias(it),
            Stmt::Assign(it) => {
                return self.assignment(it.range, &it.targets, None, Some(&it.value));
            }
            Stmt::AnnAssign(it) => {
                let targets = std::slice::from_ref(&*it.target);
                return self.assignment(
                    it.range,
                    targets,
                    Some(&it.annotation),
                    it.value.as_deref(),
                );
            }
            _ => self.out.tag(AnyNodeRef::from(statement).kind() as u16),
        }
        match statement {
            Stmt::Expr(it) => self.discarded(&it.value),
            Stmt::Return(it) => {
                let value = self.optional(it.value.as_deref());
                let value = if it.value.is_some() { value } else { self.none };
                self.scope_mut().function.returned.push(value);
                self.flow.has_ended = true;
            }
            Stmt::Raise(it) => {
                self.optional(it.exc.as_deref());
                self.optional(it.cause.as_deref());
                self.flow.has_ended = true;
            }
            Stmt::Break(_) | Stmt::Continue(_) => self.flow.has_ended = true,
            Stmt::Assert(it) => {
                self.count_assertion();
                self.expression(&it.test);
                self.optional(it.msg.as_deref());
                self.assume(&it.test, true);
            }
            Stmt::Delete(it) => {
                for target in it.targets.iter().flat_map(items) {
                    self.used_as(target, Role::Write);
                }
                self.mark(Mark::End);
            }
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                names.iter().for_each(|name| self.spell(name, self.find(name)));
                self.mark(Mark::End);
            }
            Stmt::AugAssign(it) => self.augmented(it),
            Stmt::If(it) => self.conditional(it),
            Stmt::For(it) => self.for_loop(it),
            Stmt::While(it) => self.while_loop(it),
            Stmt::With(it) => self.with(it),
            Stmt::Try(it) => self.attempt(it),
            Stmt::Match(it) => self.matching(it),
            _ => self.out.token(&self.text[statement.range()]),
        }
    }

    fn discarded(&mut self, value: &'a Expr) {
        let awaited = value.as_await_expr().map(|it| &*it.value);
        let Expr::Call(call) = awaited.unwrap_or(value) else {
            self.expression(value);
            return;
        };
        let usage = Usage { role: Role::Call, is_awaited: awaited.is_some(), is_discarded: true };
        self.call(call, usage);
    }

    pub(super) fn count_assertion(&mut self) {
        // Those of a test's inner functions are the test's.
        let outermost = self.scopes.iter().find(|it| it.kind == super::ScopeKind::Function);
        let owner = outermost.map_or(self.out.current(), |it| it.owner);
        self.out.definition(owner).assertions += 1;
    }
}
