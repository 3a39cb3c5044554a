//! Statements and expressions that branch or repeat.

use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::node::Node;
use super::scope::ScopeKind;
use super::{Lowering, Mark};
use crate::facts::NodeId;

impl<'a> Lowering<'a> {
    pub(super) fn conditional(&mut self, statement: &'a ast::StmtIf) {
        let later = statement.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body[..]));
        let clauses = [(Some(&*statement.test), &statement.body[..])].into_iter().chain(later);
        self.clauses(&Vec::from_iter(clauses));
        self.mark(Mark::End);
    }

    /// Each clause lies in the other branch of the one before. A long chain is cut up, to stay shallow.
    fn clauses(&mut self, clauses: &[(Option<&'a Expr>, &'a [Stmt])]) {
        const LONGEST_CHAIN: usize = 64;
        if clauses.len() > LONGEST_CHAIN {
            let parts =
                clauses.chunks(LONGEST_CHAIN).map(|it| self.branch(|this| this.clauses(it)));
            let outcomes = Vec::from_iter(parts);
            return self.join(outcomes);
        }
        let [(test, body), rest @ ..] = clauses else { return };
        self.mark(Mark::Else);
        self.optional(*test);
        let Some(test) = test else { return self.block(body) };
        let mut taken = self.branch(|this| {
            this.assume(test, true);
            this.block(body);
        });
        // A module that is imported keeps the names that it had before.
        if let Some(changes) = taken.as_mut().filter(|_| super::narrowing::is_main_guard(test)) {
            changes.retain(|(slot, _)| !self.flow.variables[*slot].held.is_certain);
        }
        let passed = self.branch(|this| {
            this.assume(test, false);
            this.nested(|this| this.clauses(rest));
        });
        self.join([taken, passed]);
    }

    pub(super) fn for_loop(&mut self, statement: &'a ast::StmtFor) {
        if statement.is_async {
            self.mark(Mark::Async);
        }
        let all = self.expression(&statement.iter);
        let element = self.derive(all, Node::Element);
        self.repeat(statement.range, &statement.orelse, |this| {
            this.assign(&statement.target, element);
            this.block(&statement.body);
        });
    }

    pub(super) fn while_loop(&mut self, statement: &'a ast::StmtWhile) {
        self.repeat(statement.range, &statement.orelse, |this| {
            this.expression(&statement.test);
            this.assume(&statement.test, true);
            this.block(&statement.body);
        });
    }

    fn repeat(&mut self, range: TextRange, otherwise: &'a [Stmt], round: impl FnOnce(&mut Self)) {
        let start = self.flow.assigned.len();
        self.flow.loops.push(range);
        self.branch(round);
        self.flow.loops.pop();
        self.join_any_since(start);
        let finished = self.branch(|this| this.block(otherwise));
        self.join([finished, Some(Vec::new())]);
    }

    pub(super) fn with(&mut self, statement: &'a ast::StmtWith) {
        let is_async = statement.is_async;
        if is_async {
            self.mark(Mark::Async);
        }
        for item in &statement.items {
            let manager = self.expression(&item.context_expr);
            match &item.optional_vars {
                Some(target) => {
                    let value = self.derive(manager, |manager| Node::Entered { manager, is_async });
                    self.mark(Mark::Value);
                    self.assign(target, value);
                }
                None => self.mark(Mark::Absent),
            }
        }
        self.mark(Mark::End);
        let had_ended = self.flow.has_ended;
        self.block(&statement.body);
        // The manager may swallow what is raised.
        if statement.body.last().is_some_and(Stmt::is_raise_stmt) {
            self.flow.has_ended = had_ended;
        }
    }

    pub(super) fn attempt(&mut self, statement: &'a ast::StmtTry) {
        self.out.tag(statement.is_star.into());
        let start = self.flow.assigned.len();
        let mut tried = Vec::new();
        let succeeded = self.branch(|this| {
            this.block(&statement.body);
            tried = this.flow.assigned[start..].to_vec();
            this.block(&statement.orelse);
        });
        let failed = self.branch(|this| {
            this.join_any_of(tried);
            let handle = |it| this.branch(|this| this.handler(it, statement.is_star));
            let outcomes = Vec::from_iter(statement.handlers.iter().map(handle));
            this.join(outcomes);
        });
        let outcomes = [succeeded, failed];
        if outcomes.iter().all(Option::is_none) {
            self.join_any_since(start);
        }
        self.join(outcomes);
        self.mark(Mark::Finally);
        self.block(&statement.finalbody);
    }

    fn handler(&mut self, handler: &'a ast::ExceptHandler, catches_group: bool) {
        let ast::ExceptHandler::ExceptHandler(handler) = handler;
        let classes = self.optional(handler.type_.as_deref());
        if let Some(name) = &handler.name {
            let caught = Node::Narrowed { value: NodeId::NONE, classes };
            let value = if catches_group { self.literal } else { self.node(caught) };
            self.mark(Mark::Value);
            self.store(name, name.start(), value);
        }
        self.block(&handler.body);
    }

    pub(super) fn logical(&mut self, logical: &'a ast::ExprBoolOp) -> NodeId {
        self.out.tag(logical.op as u16);
        let mut values = Vec::new();
        let [first, rest @ ..] = &logical.values[..] else { return NodeId::NONE };
        values.push(self.expression(first));
        let first_assigned = self.flow.assigned.len();
        self.branch(|this| {
            for (before, part) in logical.values.iter().zip(rest) {
                this.assume(before, logical.op.is_and());
                values.push(this.expression(part));
            }
        });
        self.join_any_since(first_assigned);
        self.mark(Mark::End);
        // All but the last of an `and` are its value only when they are false, and so of little use.
        if logical.op.is_and() { values.pop().unwrap_or_default() } else { self.either(values) }
    }

    pub(super) fn choice(&mut self, choice: &'a ast::ExprIf) -> NodeId {
        self.expression(&choice.test);
        let mut values = Vec::new();
        let outcomes = [(true, &choice.body), (false, &choice.orelse)].map(|(holds, part)| {
            self.branch(|this| {
                this.assume(&choice.test, holds);
                values.push(this.expression(part));
            })
        });
        self.join(outcomes);
        self.either(values)
    }

    pub(super) fn comprehension(
        &mut self,
        loops: &'a [ast::Comprehension],
        key: Option<&'a Expr>,
        value: &'a Expr,
    ) -> NodeId {
        // Only the first iterable belongs to the scope outside.
        let first = self.optional(loops.first().map(|it| &it.iter));
        let (start, mut made) = (self.flow.assigned.len(), NodeId::NONE);
        self.enter(ScopeKind::Comprehension, self.out.current());
        loops.iter().for_each(|it| self.declare_in(&it.target));
        self.branch(|this| {
            for (index, it) in loops.iter().enumerate() {
                this.out.tag(0x400 + u16::from(it.is_async));
                let all = if index == 0 { first } else { this.expression(&it.iter) };
                let element = this.derive(all, Node::Element);
                this.assign(&it.target, element);
                for test in &it.ifs {
                    this.expression(test);
                    this.assume(test, true);
                }
                this.mark(Mark::End);
            }
            let (keys, values) = (this.optional(key), this.expression(value));
            made = this.node(key.map_or(Node::Collection(values), |_| Node::Mapping(keys, values)));
        });
        self.leave();
        self.join_any_since(start);
        made
    }
}
