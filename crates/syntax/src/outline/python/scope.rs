//! Which names belong to which scope.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Pattern, Stmt};
use ruff_text_size::{Ranged, TextSize};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::class::ClassState;
use super::flow::{Slot, Variable};
use super::function::FunctionState;
use super::node::{STANDINGS, Standing};
use crate::facts::DefId;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ScopeKind {
    Module,
    Class,
    /// Or a lambda.
    Function,
    Comprehension,
    TypeParameters,
}

pub(super) struct Scope<'a> {
    pub kind: ScopeKind,
    pub owner: DefId,
    pub names: FxHashMap<&'a str, Meaning>,
    /// How many conditions this point lies under.
    pub branches: u32,
    pub class: ClassState<'a>,
    pub function: FunctionState<'a>,
    pub first_loop: usize,
    /// Where the last star import was.
    pub last_star: TextSize,
    next_number: u32,
    first_slot: Slot,
    first_change: usize,
    first_assigned: usize,
    had_ended: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Own(Slot),
    Global,
    Nonlocal,
}

impl ScopeKind {
    /// Whether its names are variables that no other code can see.
    pub fn is_local(self) -> bool {
        !matches!(self, Self::Module | Self::Class)
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn scope(&self) -> &Scope<'a> {
        &self.scopes[self.scopes.len() - 1]
    }

    pub(super) fn scope_mut(&mut self) -> &mut Scope<'a> {
        let last = self.scopes.len() - 1;
        &mut self.scopes[last]
    }

    pub(super) fn enter(&mut self, kind: ScopeKind, owner: DefId) {
        self.scopes.push(Scope {
            kind,
            owner,
            names: FxHashMap::default(),
            branches: 0,
            class: ClassState::default(),
            function: FunctionState::default(),
            first_loop: self.flow.loops.len(),
            last_star: TextSize::default(),
            next_number: self.scopes.last().map_or(0, |outer| outer.next_number),
            first_slot: self.flow.variables.len(),
            first_change: self.flow.trail.len(),
            first_assigned: self.flow.assigned.len(),
            had_ended: std::mem::take(&mut self.flow.has_ended),
        });
    }

    /// Puts into the table what other code can ask of the scope.
    pub(super) fn leave(&mut self) {
        let &Scope { kind, owner, first_slot, first_change, first_assigned, last_star, .. } =
            self.scope();
        for index in first_assigned..self.flow.assigned.len() {
            let (slot, value) = self.flow.assigned[index];
            if let Some((late, _)) = self.flow.variables[slot].late.filter(|_| slot >= first_slot) {
                self.out.bind(late, "", value);
            }
        }
        for slot in (first_slot..self.flow.variables.len()).filter(|_| !kind.is_local()) {
            let Variable { name, held, .. } = self.flow.variables[slot];
            if name.is_empty() {
                continue;
            }
            // What is assigned only in a branch that ends is still no built-in.
            let value = held.value.unwrap_or_default();
            let mangled = self.mangled(name);
            self.out.bind(owner.0, mangled.as_deref().unwrap_or(name), value);
            if last_star > TextSize::default() {
                let standing = Standing { since: held.since.into(), is_certain: held.is_certain };
                let standing = self.out.node(&standing);
                self.out.bind(STANDINGS, name, standing);
            }
        }
        let flow = &mut self.flow;
        flow.variables.truncate(first_slot);
        flow.trail.extract_if(first_change.., |(slot, _)| *slot >= first_slot).for_each(drop);
        flow.assigned.extract_if(first_assigned.., |(slot, _)| *slot >= first_slot).for_each(drop);
        flow.has_ended = self.scopes.pop().is_some_and(|scope| scope.had_ended);
    }

    /// Feeds the names of this scope's variables to the hash, for code that can see them.
    pub(super) fn spell_locals(&mut self) {
        for variable in &self.flow.variables[self.scope().first_slot..] {
            self.out.token(variable.name);
        }
    }

    /// Notes an assignment to `name` somewhere in the current scope.
    pub(super) fn declare(&mut self, name: &'a str, at: TextSize, is_named: bool) {
        let (last, variables) = (self.scopes.len() - 1, &mut self.flow.variables);
        let scope = &mut self.scopes[last];
        let meaning = scope.names.entry(name).or_insert_with(|| {
            variables.push(Variable { name, number: scope.next_number, ..Variable::default() });
            scope.next_number += u32::from(scope.kind.is_local());
            Meaning::Own(variables.len() - 1)
        });
        if let Meaning::Own(slot) = *meaning {
            let variable = &mut variables[slot];
            variable.stores += 1;
            variable.last_store = variable.last_store.max(at);
            variable.is_named |= is_named;
        }
    }

    pub(super) fn declare_all(&mut self, body: &'a [Stmt]) {
        Declarations(self).visit_body(body);
    }

    /// The names in a target, or those that a walrus assigns.
    pub(super) fn declare_in(&mut self, expression: &'a Expr) {
        Declarations(self).visit_expr(expression);
    }
}

/// Finds a scope's names before its code is lowered, since an assignment anywhere makes a name local.
struct Declarations<'l, 'a>(&'l mut Lowering<'a>);

impl<'a> Declarations<'_, 'a> {
    fn name(&mut self, name: Option<&'a ast::Identifier>, is_named: bool) {
        if let Some(name) = name {
            self.0.declare(name, name.start(), is_named);
        }
    }

    fn redirect(&mut self, names: &'a [ast::Identifier], meaning: Meaning) {
        let scope = self.0.scope_mut();
        if scope.kind != ScopeKind::Module {
            scope.names.extend(names.iter().map(|name| (name.as_str(), meaning)));
        }
    }

    fn deeper(&mut self, visit: impl FnOnce(&mut Declarations<'_, 'a>)) {
        self.0.nested(|lowering| visit(&mut Declarations(lowering)));
    }
}

impl<'a> Visitor<'a> for Declarations<'_, 'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(it) => self.name(Some(&it.name), true),
            Stmt::ClassDef(it) => self.name(Some(&it.name), true),
            Stmt::Import(ast::StmtImport { names, .. })
            | Stmt::ImportFrom(ast::StmtImportFrom { names, .. }) => {
                for alias in names.iter().filter(|alias| alias.name.as_str() != "*") {
                    self.0.declare(super::import::bound_name(alias), alias.start(), true);
                }
            }
            Stmt::Global(it) => self.redirect(&it.names, Meaning::Global),
            Stmt::Nonlocal(it) => self.redirect(&it.names, Meaning::Nonlocal),
            _ => self.deeper(|this| visitor::walk_stmt(this, statement)),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(it) if !it.ctx.is_load() => self.0.declare(&it.id, it.start(), false),
            Expr::Name(_) | Expr::Lambda(_) => {}
            Expr::Tuple(ast::ExprTuple { ctx, .. })
            | Expr::List(ast::ExprList { ctx, .. })
            | Expr::Starred(ast::ExprStarred { ctx, .. })
                if !ctx.is_load() =>
            {
                self.deeper(|this| visitor::walk_expr(this, expression));
            }
            _ if self.0.has_walrus => self.deeper(|this| visitor::walk_expr(this, expression)),
            _ => {}
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        comprehension.ifs.iter().for_each(|test| self.visit_expr(test));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(it) = handler;
        self.name(it.name.as_ref(), false);
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        match pattern {
            Pattern::MatchAs(it) => self.name(it.name.as_ref(), false),
            Pattern::MatchStar(it) => self.name(it.name.as_ref(), false),
            Pattern::MatchMapping(it) => self.name(it.rest.as_ref(), false),
            _ => {}
        }
        self.deeper(|this| visitor::walk_pattern(this, pattern));
    }
}
