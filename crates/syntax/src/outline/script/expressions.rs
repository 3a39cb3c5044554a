//! Expressions.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::calls::Usage;
use super::lowering::{Lowering, NONE};
use super::nodes::{Node, space};
use crate::facts::{NodeId, Role};

/// What the place of an expression says of it.
#[derive(Clone, Copy, Default)]
pub struct Wanted<'n> {
    pub ty: NodeId,
    /// Something keeps it and has no type of its own, so an object literal's keys are definitions.
    pub is_held: bool,
    pub usage: Usage,
    /// These three go to its reference, if it is a name.
    pub role: Option<Role>,
    pub arguments: NodeId,
    pub alias: &'n str,
}

impl<'n> Wanted<'n> {
    pub fn held() -> Self {
        Self { is_held: true, ..Self::default() }
    }

    pub fn role(role: Role) -> Self {
        Self { role: Some(role), ..Self::default() }
    }

    pub fn exported_as(alias: &'n str) -> Self {
        Self { alias, is_held: true, ..Self::role(Role::Import) }
    }

    /// For a part that gives the whole its value.
    pub fn passed_on(self) -> Self {
        self.expecting(self.ty)
    }

    pub fn expecting(self, ty: NodeId) -> Self {
        Self { ty, is_held: self.is_held, ..Self::default() }
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn expression(&mut self, it: &Expression<'a>, wanted: Wanted) -> NodeId {
        self.nested(|this| {
            let cast = this.is_javascript.then(|| this.documented_cast(it.span().start)).flatten();
            let node = this.lower_expression(it, wanted);
            this.end();
            cast.unwrap_or_else(|| this.narrowed(it, node))
        })
    }

    fn lower_expression(&mut self, it: &Expression<'a>, wanted: Wanted) -> NodeId {
        if let Some(member) = it.as_member_expression() {
            return self.member_expression(member, wanted);
        }
        match it {
            Expression::Identifier(it) => self.identifier(it, space::VALUE, wanted),
            Expression::CallExpression(it) => self.call(it, wanted),
            Expression::NewExpression(it) => self.new_expression(it, wanted),
            Expression::TaggedTemplateExpression(it) => self.tagged_template(it),
            Expression::ObjectExpression(it) => self.object(it, wanted, None),
            Expression::ArrayExpression(it) => self.array(it, wanted),
            Expression::ArrowFunctionExpression(it) => self.callback(it.as_ref().into(), wanted.ty),
            Expression::FunctionExpression(it) => self.callback(it.as_ref().into(), wanted.ty),
            Expression::ClassExpression(it) => self.class_expression(it),
            Expression::AssignmentExpression(it) => self.assignment(it, wanted),
            Expression::LogicalExpression(it) => self.logical(it, wanted),
            Expression::JSXElement(it) => self.element(it),
            Expression::JSXFragment(it) => self.children(&it.children, NONE),
            Expression::ConditionalExpression(it) => {
                self.begin(AstType::ConditionalExpression);
                self.visit_expression(&it.test);
                let branches =
                    [(true, &it.consequent), (false, &it.alternate)].map(|(holds, branch)| {
                        self.assuming(&it.test, holds, |this| {
                            this.expression(branch, wanted.passed_on())
                        })
                    });
                self.union(branches.into())
            }
            Expression::AwaitExpression(it) => {
                self.begin(AstType::AwaitExpression);
                let usage = Usage { is_awaited: true, ..wanted.usage };
                let promise = self.expression(&it.argument, Wanted { usage, ..wanted.passed_on() });
                self.wrap(promise, Node::Await)
            }
            Expression::ChainExpression(it) => {
                self.begin(AstType::ChainExpression);
                match &it.expression {
                    ChainElement::CallExpression(it) => self.call(it, wanted),
                    ChainElement::TSNonNullExpression(it) => self.non_null(it, wanted),
                    it => it
                        .as_member_expression()
                        .map_or(NONE, |it| self.member_expression(it, wanted)),
                }
            }
            Expression::SequenceExpression(it) => {
                self.begin(AstType::SequenceExpression);
                it.expressions.iter().fold(NONE, |_, it| self.expression(it, Wanted::default()))
            }
            Expression::TSNonNullExpression(it) => self.non_null(it, wanted),
            Expression::TSAsExpression(it) => {
                self.cast(&it.expression, &it.type_annotation, wanted)
            }
            Expression::TSTypeAssertion(it) => {
                self.cast(&it.expression, &it.type_annotation, wanted)
            }
            Expression::TSSatisfiesExpression(it) => {
                self.begin(AstType::TSSatisfiesExpression);
                self.before_its_type(&it.expression, &it.type_annotation, wanted).0
            }
            Expression::TSInstantiationExpression(it) => {
                self.begin(AstType::TSInstantiationExpression);
                let value = self.expression(&it.expression, wanted);
                self.type_arguments(Some(&it.type_arguments));
                value
            }
            _ => {
                walk::walk_expression(self, it);
                self.simple_value(it)
            }
        }
    }

    /// The node of an expression whose parts do not matter to its type.
    pub fn simple_value(&mut self, it: &Expression<'a>) -> NodeId {
        match it {
            Expression::ThisExpression(_) => self.receiver.this,
            Expression::Super(_) => self.receiver.base,
            Expression::NullLiteral(_) => self.nothing,
            Expression::StringLiteral(it) => self.text(&it.value),
            Expression::BooleanLiteral(it) => self.node(Node::Boolean(it.value)),
            Expression::NumericLiteral(it) => self.number(it.value),
            Expression::ImportExpression(it) => match &it.source {
                Expression::StringLiteral(source) => {
                    let module = self.node(Node::Module(&source.value));
                    self.refer("*", source.span.start, module, Wanted::role(Role::Import));
                    self.node(Node::Promise(module))
                }
                _ => NONE,
            },
            Expression::YieldExpression(_) => NONE,
            Expression::ImportMeta(_) => self.global("ImportMeta", space::TYPE),
            _ if it.is_void() => self.nothing,
            _ => self.primitive,
        }
    }

    /// Long texts are neither keys nor tags, and would only fill the cache.
    pub fn text(&mut self, text: &str) -> NodeId {
        if text.len() > 64 { self.primitive } else { self.node(Node::Text(text)) }
    }

    pub fn number(&mut self, value: f64) -> NodeId {
        let is_whole = f64::from(value as u32) == value;
        if is_whole { self.node(Node::Number(value as u32)) } else { self.primitive }
    }

    fn non_null(&mut self, it: &TSNonNullExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::TSNonNullExpression);
        self.expression(&it.expression, wanted)
    }

    fn cast(&mut self, value: &Expression<'a>, ty: &TSType<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::TSAsExpression);
        if ty.is_const_type_reference() {
            return self.expression(value, wanted);
        }
        let is_held = wanted.is_held && self.frames.is_empty();
        self.before_its_type(value, ty, Wanted { is_held, ..wanted }).1
    }

    /// The value is read first, so that definitions stay in the order of the text.
    fn before_its_type(
        &mut self,
        value: &Expression<'a>,
        ty: &TSType<'a>,
        wanted: Wanted,
    ) -> (NodeId, NodeId) {
        let later = self.new_scopes().0;
        let expected = self.node(Node::Later(later));
        let nodes = (self.expression(value, Wanted { ty: expected, ..wanted }), self.ty(ty));
        self.out.bind(later, super::OWN, nodes.1);
        nodes
    }

    fn array(&mut self, it: &ArrayExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::ArrayExpression);
        let (mut items, mut is_fixed) = (Vec::new(), true);
        for (position, item) in it.elements.iter().enumerate() {
            items.push(if let ArrayExpressionElement::SpreadElement(spread) = item {
                is_fixed = false;
                self.begin(AstType::SpreadElement);
                let spread = self.expression(&spread.argument, wanted.passed_on());
                self.wrap(spread, Node::Element)
            } else if let Some(item) = item.as_expression() {
                let index = if wanted.ty == NONE || item.is_literal() {
                    NONE
                } else {
                    self.number(position as f64)
                };
                let ty = self.wrap(index, |index| Node::Index { object: wanted.ty, index });
                // The rows of a table are alike, so the first declares their keys.
                let is_held = wanted.is_held && position == 0;
                self.expression(item, Wanted { is_held, ..wanted.expecting(ty) })
            } else {
                self.begin(AstType::Elision);
                self.nothing
            });
        }
        items.truncate(32);
        if is_fixed && (1..32).contains(&items.len()) {
            return self.node(Node::Tuple(items));
        }
        let item = self.union(items);
        self.node(Node::Array(item))
    }
}
