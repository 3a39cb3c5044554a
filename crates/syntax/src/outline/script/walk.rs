//! The default walk, which hashes whatever needs no node, and hands the rest over.

use oxc_allocator::Vec as List;
use oxc_ast::ast::*;
use oxc_ast::{AstKind, AstType};
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::calls::Usage;
use super::expressions::Wanted;
use super::lowering::{Export, Lowering, NONE};
use super::nodes::{Node, space};
use crate::facts::Role;

impl<'a> Visit<'a> for Lowering<'a, '_> {
    fn enter_node(&mut self, kind: AstKind<'a>) {
        self.begin(kind.ty());
        self.leaves(kind);
    }

    fn leave_node(&mut self, _kind: AstKind<'a>) {
        self.end();
    }

    fn visit_statements(&mut self, statements: &List<'a, Statement<'a>>) {
        let known = self.narrowings.len();
        let is_empty = |it: &&Statement| matches!(it, Statement::EmptyStatement(_));
        statements.iter().filter(|it| !is_empty(it)).for_each(|it| self.visit_statement(it));
        self.narrowings.truncate(known);
    }

    fn visit_statement(&mut self, it: &Statement<'a>) {
        self.nested(|this| {
            match (it.as_declaration(), it.as_module_declaration()) {
                (Some(it), _) => this.declaration(it, it.span(), Export::No),
                (_, Some(it)) => this.module_declaration(it),
                _ => walk::walk_statement(this, it),
            }
            NONE
        });
    }

    fn visit_expression_statement(&mut self, it: &ExpressionStatement<'a>) {
        let usage = Usage { is_discarded: true, ..Usage::default() };
        if !self.test(&it.expression, it.span) && !self.defining_statement(it) {
            self.begin(AstType::ExpressionStatement);
            self.expression(&it.expression, Wanted { usage, ..Wanted::default() });
            self.assume_asserted(&it.expression);
        }
    }

    fn visit_variable_declaration(&mut self, it: &VariableDeclaration<'a>) {
        self.variables(it, it.span, Export::No);
    }

    fn visit_if_statement(&mut self, it: &IfStatement<'a>) {
        self.if_statement(it);
    }

    fn visit_switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.switch_statement(it);
    }

    fn visit_while_statement(&mut self, it: &WhileStatement<'a>) {
        self.begin(AstType::WhileStatement);
        self.visit_expression(&it.test);
        self.assuming(&it.test, true, |this| this.visit_statement(&it.body));
        self.end();
    }

    fn visit_for_of_statement(&mut self, it: &ForOfStatement<'a>) {
        self.begin(AstType::ForOfStatement);
        self.flags(&[it.r#await]);
        let items = self.expression(&it.right, Wanted::held());
        let item = self.wrap(items, Node::Element);
        let item = if it.r#await { self.wrap(item, Node::Await) } else { item };
        match &it.left {
            ForStatementLeft::VariableDeclaration(left) => {
                self.keyword(left.kind);
                left.declarations.iter().for_each(|it| self.pattern(&it.id, item, None));
            }
            left => self.visit_for_statement_left(left),
        }
        self.visit_statement(&it.body);
        self.end();
    }

    fn visit_return_statement(&mut self, it: &ReturnStatement<'a>) {
        self.begin(AstType::ReturnStatement);
        it.argument.iter().for_each(|value| self.returned(value));
        self.end();
    }

    fn visit_catch_parameter(&mut self, it: &CatchParameter<'a>) {
        let ty = self.annotation(it.type_annotation.as_deref());
        self.pattern(&it.pattern, ty.unwrap_or(NONE), None);
    }

    fn visit_expression(&mut self, it: &Expression<'a>) {
        self.expression(it, Wanted::default());
    }

    fn visit_ts_type(&mut self, it: &TSType<'a>) {
        self.ty(it);
    }

    fn visit_identifier_reference(&mut self, it: &IdentifierReference<'a>) {
        self.identifier(it, space::VALUE, Wanted::default());
    }

    fn visit_simple_assignment_target(&mut self, it: &SimpleAssignmentTarget<'a>) {
        self.target(it);
    }

    fn visit_assignment_target(&mut self, it: &AssignmentTarget<'a>) {
        self.nested(|this| {
            walk::walk_assignment_target(this, it);
            NONE
        });
    }

    fn visit_assignment_target_property_identifier(
        &mut self,
        it: &AssignmentTargetPropertyIdentifier<'a>,
    ) {
        self.begin(AstType::AssignmentTargetPropertyIdentifier);
        self.out.token(&it.binding.name);
        self.identifier(&it.binding, space::VALUE, Wanted::role(Role::Write));
        it.init.iter().for_each(|it| self.visit_expression(it));
        self.end();
    }

    fn visit_decorator(&mut self, it: &Decorator<'a>) {
        self.begin(AstType::Decorator);
        self.expression(&it.expression, Wanted::role(Role::Decorator));
    }
}
