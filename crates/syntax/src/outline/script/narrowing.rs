//! What a condition tells of a name's type in the code that it guards.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::expressions::Wanted;
use super::lowering::{Lowering, NONE, Scopes};
use super::nodes::{Guard, Node, space};
use super::variables::is_empty_object;
use crate::facts::NodeId;

/// Only so many of the latest conditions count, which keeps the work linear.
const MOST_NARROWINGS: usize = 24;
const LONGEST_PATH: usize = 5;

#[derive(Clone, Copy)]
pub struct Narrowing {
    /// A hash of a path such as `a.b.c`, or none once that is assigned to.
    path: Option<u64>,
    guard: NodeId,
    holds: bool,
}

fn leaves(it: &Statement) -> bool {
    match it {
        Statement::BlockStatement(it) => it.body.last().is_some_and(leaves),
        _ => matches!(
            it,
            Statement::ReturnStatement(_)
                | Statement::ThrowStatement(_)
                | Statement::BreakStatement(_)
                | Statement::ContinueStatement(_)
        ),
    }
}

fn as_member<'n, 'a>(it: &'n Expression<'a>) -> Option<(&'n Expression<'a>, &'a str)> {
    let member = match it {
        Expression::ChainExpression(it) => it.expression.as_member_expression()?,
        _ => it.as_member_expression()?,
    };
    Some((member.object(), member.static_property_name()?))
}

impl<'a> Lowering<'a, '_> {
    fn path(&self, mut it: &Expression<'a>) -> Option<u64> {
        let mut hash = 0;
        for _ in 0..LONGEST_PATH {
            match it {
                Expression::Identifier(it) => {
                    return Some(hash ^ self.symbol_of(it)?.index() as u64);
                }
                Expression::ThisExpression(_) => return Some(!hash),
                _ => {
                    let (object, name) = as_member(it)?;
                    (it, hash) = (object, xxh3_64_with_seed(name.as_bytes(), hash));
                }
            }
        }
        None
    }

    /// The node of a literal or a path that has been lowered already.
    pub fn path_node(&mut self, it: &Expression<'a>) -> NodeId {
        self.nested(|this| match (it, as_member(it)) {
            (Expression::Identifier(it), _) => this.name_node(it, space::VALUE),
            (_, Some((object, name))) => {
                let object = this.path_node(object);
                this.member(object, name)
            }
            _ if it.is_literal() || matches!(it, Expression::ThisExpression(_)) => {
                this.simple_value(it)
            }
            _ => NONE,
        })
    }

    pub fn narrowed(&mut self, it: &Expression<'a>, mut value: NodeId) -> NodeId {
        let Some(path) = (!self.narrowings.is_empty()).then(|| self.path(it)).flatten() else {
            return value;
        };
        for at in self.narrowings.len().saturating_sub(MOST_NARROWINGS)..self.narrowings.len() {
            let Narrowing { path: narrowed, guard, holds } = self.narrowings[at];
            if narrowed == Some(path) {
                value = self.node(Node::Narrowed { value, guard, holds });
            }
        }
        value
    }

    pub fn forget(&mut self, target: &SimpleAssignmentTarget<'a>) {
        let SimpleAssignmentTarget::AssignmentTargetIdentifier(name) = target else { return };
        let path = self.symbol_of(name).map(|it| it.index() as u64);
        let latest = self.narrowings.iter_mut().rev().take(MOST_NARROWINGS);
        latest.filter(|it| it.path == path).for_each(|it| it.path = None);
    }

    fn narrow(
        &mut self,
        subject: &Expression<'a>,
        holds: bool,
        guard: impl FnOnce(&mut Self) -> Guard<'a>,
    ) {
        if let path @ Some(_) = self.path(subject) {
            let guard = guard(self);
            let guard = self.node(Node::Guard(guard));
            self.narrowings.push(Narrowing { path, guard, holds });
        }
    }

    fn narrow_by_member(
        &mut self,
        member: &Expression<'a>,
        values: &[&Expression<'a>],
        holds: bool,
    ) {
        if let Some((subject, member)) = as_member(member) {
            self.narrow(subject, holds, |this| Guard::Equals {
                member,
                values: values.iter().map(|it| this.path_node(it)).collect(),
            });
        }
    }

    /// `budget` bounds the parts of the test that are looked at.
    fn assume(&mut self, test: &Expression<'a>, holds: bool, budget: &mut usize) {
        let Some(left) = budget.checked_sub(1) else { return };
        *budget = left;
        match test {
            Expression::UnaryExpression(it) if it.operator.is_not() => {
                self.assume(&it.argument, !holds, budget)
            }
            Expression::LogicalExpression(it)
                if if holds { it.operator.is_and() } else { it.operator.is_or() } =>
            {
                self.assume(&it.left, holds, budget);
                self.assume(&it.right, holds, budget);
            }
            Expression::BinaryExpression(it) => match (it.operator, &it.left) {
                (BinaryOperator::Instanceof, _) => self
                    .narrow(&it.left, holds, |this| Guard::InstanceOf(this.path_node(&it.right))),
                (BinaryOperator::In, Expression::StringLiteral(name)) => {
                    self.narrow(&it.right, holds, |_| Guard::Has(name.value.as_str()))
                }
                (BinaryOperator::StrictEquality | BinaryOperator::Equality, _) => {
                    self.narrow_by_member(&it.left, &[&it.right], holds)
                }
                (BinaryOperator::StrictInequality | BinaryOperator::Inequality, _) => {
                    self.narrow_by_member(&it.left, &[&it.right], !holds)
                }
                _ => {}
            },
            Expression::Identifier(name) => {
                let named =
                    self.symbol_of(name).and_then(|it| self.conditions.get(&Scopes::of(it)));
                self.narrowings.extend(
                    named.iter().flat_map(|it| &it[usize::from(holds)]).take(MOST_NARROWINGS),
                );
            }
            Expression::CallExpression(it) => {
                let (subject, position) = match it.arguments.first() {
                    Some(first) => (first.as_expression(), Some(0)),
                    None => (as_member(&it.callee).map(|it| it.0), None),
                };
                if let Some(subject) = subject {
                    self.narrow(subject, holds, |this| Guard::Predicate {
                        callee: this.path_node(&it.callee),
                        position,
                    });
                }
            }
            _ => {
                if let Some((subject, member)) = as_member(test) {
                    self.narrow(subject, holds, |_| Guard::Truthy(member));
                }
            }
        }
    }

    /// Keeps what `const isLeaf = node instanceof Leaf` tells, for where that name is tested.
    pub fn name_condition(&mut self, name: &BindingIdentifier, test: &Expression<'a>) {
        if matches!(test, Expression::CallExpression(it) if !it.callee_name().is_some_and(|it| it.starts_with("is")))
            || test.is_member_expression()
        {
            return;
        }
        let known = self.narrowings.len();
        let outcomes = [false, true].map(|holds| {
            self.assume(test, holds, &mut { MOST_NARROWINGS });
            self.narrowings.split_off(known)
        });
        if outcomes.iter().any(|it| !it.is_empty()) {
            let scopes = self.scopes_of(Some(name));
            self.conditions.insert(scopes, outcomes);
        }
    }

    /// What holds after `assert(test)` or `assertLeaf(node)`.
    pub fn assume_asserted(&mut self, statement: &Expression<'a>) {
        let Expression::CallExpression(call) = statement else { return };
        let test = match call.callee_name() {
            Some("assert" | "invariant" | "ok") => {
                call.arguments.first().and_then(Argument::as_expression)
            }
            name => name.filter(|it| it.starts_with("assert")).map(|_| statement),
        };
        test.into_iter().for_each(|it| self.assume(it, true, &mut { MOST_NARROWINGS }));
    }

    pub fn assuming<T>(
        &mut self,
        test: &Expression<'a>,
        holds: bool,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let known = self.narrowings.len();
        self.assume(test, holds, &mut { MOST_NARROWINGS });
        let result = lower(self);
        self.narrowings.truncate(known);
        result
    }

    pub fn if_statement(&mut self, it: &IfStatement<'a>) {
        self.begin(AstType::IfStatement);
        self.visit_expression(&it.test);
        self.branches += 1;
        self.assuming(&it.test, true, |this| this.visit_statement(&it.consequent));
        if let Some(alternate) = &it.alternate {
            self.begin(AstType::IfStatement);
            self.assuming(&it.test, false, |this| this.visit_statement(alternate));
        }
        self.branches -= 1;
        self.end();
        if leaves(&it.consequent) {
            self.assume(&it.test, false, &mut { MOST_NARROWINGS });
        }
    }

    pub fn switch_statement(&mut self, it: &SwitchStatement<'a>) {
        self.begin(AstType::SwitchStatement);
        self.visit_expression(&it.discriminant);
        // The tests of the cases that fall into this one. There are none to go by after `default`.
        let mut reaching = Some(Vec::new());
        for case in &it.cases {
            self.begin(AstType::SwitchCase);
            self.flags(&[case.test.is_some()]);
            case.test.iter().for_each(|it| self.visit_expression(it));
            reaching = reaching
                .zip(case.test.as_ref())
                .filter(|(tests, _)| tests.len() < 4 * MOST_NARROWINGS)
                .map(|(mut tests, test)| {
                    tests.push(test);
                    tests
                });
            let known = self.narrowings.len();
            if let Some(tests) = reaching.as_ref().filter(|_| !case.consequent.is_empty()) {
                self.narrow_by_member(&it.discriminant, tests, true);
            }
            self.visit_statements(&case.consequent);
            self.narrowings.truncate(known);
            self.end();
            if case.consequent.last().is_some_and(leaves) {
                reaching = Some(Vec::new());
            }
        }
        self.end();
    }

    /// Formatters drop the brackets in `a && (b && c)`, so a run of one operator is hashed flat.
    pub fn logical(&mut self, it: &LogicalExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::LogicalExpression);
        self.choice(it.operator as u8);
        let (known, mut waiting, mut values) =
            (self.narrowings.len(), vec![&it.right, &it.left], Vec::new());
        while let Some(operand) = waiting.pop() {
            match operand {
                Expression::LogicalExpression(inner) if inner.operator == it.operator => {
                    waiting.extend([&inner.right, &inner.left])
                }
                _ => {
                    // `given || {}` stands in for what is given, and declares nothing.
                    let is_stand_in = is_empty_object(operand);
                    let value = self.expression(operand, wanted.passed_on());
                    values.extend((!is_stand_in).then_some(value));
                    if !it.operator.is_coalesce() && !waiting.is_empty() {
                        self.assume(operand, it.operator.is_and(), &mut { MOST_NARROWINGS });
                    }
                }
            }
        }
        self.narrowings.truncate(known);
        if it.operator.is_and() { values.pop().unwrap_or(NONE) } else { self.union(values) }
    }
}
