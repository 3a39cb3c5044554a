//! Lowers the expressions of JavaScript and TypeScript.

use oxc_ast::ast::{
    self, Argument, ArrayExpressionElement, ArrowFunctionBody, ChainElement, Expression,
    MemberExpression, ObjectPropertyKind, UnaryOperator,
};

use super::Lowering;
use crate::tree::{Binding, Node};

impl Lowering {
    pub(super) fn expression(&mut self, expression: &Expression) -> Node {
        self.nested(|this| this.lower(expression))
    }

    pub(super) fn optional(&mut self, expression: Option<&Expression>) -> Node {
        expression.map_or(Node::Null, |expression| self.expression(expression))
    }

    fn lower(&mut self, expression: &Expression) -> Node {
        match expression {
            Expression::Identifier(it) if it.name == "undefined" => Node::Null,
            Expression::Identifier(it) => Node::variable(&it.name),
            Expression::ThisExpression(_) => Node::variable("this"),
            Expression::Super(_) => Node::library("super", Vec::new()),
            Expression::ImportMeta(_) => Node::Library("import.meta".into()),
            Expression::NullLiteral(_) => Node::Null,
            Expression::BooleanLiteral(it) => Node::Bool(it.value),
            Expression::NumericLiteral(it) if it.value.fract() == 0.0 => Node::Int(it.value as i64),
            Expression::StringLiteral(it) => Node::text(&it.value),
            Expression::RegExpLiteral(it) => {
                let flags = Node::text(&it.regex.flags.to_string());
                Node::library("<regex>", vec![Node::text(&it.regex.pattern.text), flags])
            }
            Expression::TemplateLiteral(it) => self.template(it),
            Expression::TaggedTemplateExpression(it) => self.tagged(it),
            Expression::ArrayExpression(it) => {
                let items = it.elements.iter().map(|item| match item {
                    ArrayExpressionElement::SpreadElement(it) => {
                        self.expression(&it.argument).spread()
                    }
                    _ => self.optional(item.as_expression()),
                });
                Node::List(items.collect())
            }
            Expression::ObjectExpression(it) => {
                let entries = it.properties.iter().map(|entry| match entry {
                    ObjectPropertyKind::ObjectProperty(it) => {
                        self.key(&it.key).pair(self.expression(&it.value))
                    }
                    ObjectPropertyKind::SpreadProperty(it) => {
                        self.expression(&it.argument).spread()
                    }
                });
                Node::Map(entries.collect())
            }
            Expression::CallExpression(it) => self.call(&it.callee, &it.arguments),
            Expression::NewExpression(it) => {
                let class = self.expression(&it.callee);
                Node::library(
                    "<new>",
                    std::iter::once(class).chain(self.arguments(&it.arguments)).collect(),
                )
            }
            Expression::ImportExpression(it) => {
                Node::library("<import>", vec![self.expression(&it.source)])
            }
            Expression::ChainExpression(it) => match &it.expression {
                ChainElement::CallExpression(it) => self.call(&it.callee, &it.arguments),
                ChainElement::TSNonNullExpression(it) => self.expression(&it.expression),
                other => other.as_member_expression().map_or(Node::UNKNOWN, |it| self.member(it)),
            },
            Expression::FunctionExpression(it) => self.function(it),
            Expression::ArrowFunctionExpression(it) => {
                let body = match &it.body {
                    ArrowFunctionBody::FunctionBody(it) => {
                        Node::Block(self.statements(&it.statements))
                    }
                    other => self.optional(other.as_expression()).returned(),
                };
                Node::function("", self.parameters(&it.params), body, true)
            }
            Expression::ClassExpression(it) => self.class(it),
            Expression::AssignmentExpression(it) => {
                let target = self.target(&it.left);
                let value = match it.operator.as_str().strip_suffix('=') {
                    Some("") | None => self.expression(&it.right),
                    Some(operator) => target.reread().infix(operator, self.expression(&it.right)),
                };
                target.assign(value, Binding::Nearest)
            }
            Expression::UpdateExpression(it) => {
                let step = if it.operator == ast::UpdateOperator::Increment { 1 } else { -1 };
                let target = self.place(&it.argument);
                let value = target.reread().infix("+", Node::Int(step));
                let undo = Node::Int(if it.prefix { 0 } else { step });
                target.assign(value, Binding::Nearest).infix("-", undo)
            }
            Expression::BinaryExpression(it) => {
                self.expression(&it.left).infix(it.operator.as_str(), self.expression(&it.right))
            }
            Expression::LogicalExpression(it) => {
                self.expression(&it.left).infix(it.operator.as_str(), self.expression(&it.right))
            }
            Expression::UnaryExpression(it) => match (it.operator, self.expression(&it.argument)) {
                (UnaryOperator::LogicalNot, operand) => operand.negated(),
                (UnaryOperator::UnaryNegation, operand) => Node::Int(0).infix("-", operand),
                (UnaryOperator::Delete, operand) => operand.assign(Node::Null, Binding::Nearest),
                (_, operand) => Node::Block(vec![operand, Node::UNKNOWN]),
            },
            Expression::ConditionalExpression(it) => self
                .expression(&it.test)
                .choose(self.expression(&it.consequent), self.expression(&it.alternate)),
            Expression::SequenceExpression(it) => {
                Node::Block(it.expressions.iter().map(|it| self.expression(it)).collect())
            }
            Expression::YieldExpression(it) => {
                let value = self.optional(it.argument.as_ref());
                Node::Yield(if it.delegate { value.spread() } else { value }.into())
            }
            Expression::AwaitExpression(it) => self.expression(&it.argument),
            Expression::ParenthesizedExpression(it) => self.expression(&it.expression),
            Expression::TSAsExpression(it) => self.expression(&it.expression),
            Expression::TSSatisfiesExpression(it) => self.expression(&it.expression),
            Expression::TSTypeAssertion(it) => self.expression(&it.expression),
            Expression::TSNonNullExpression(it) => self.expression(&it.expression),
            Expression::TSInstantiationExpression(it) => self.expression(&it.expression),
            _ => expression.as_member_expression().map_or(Node::UNKNOWN, |it| self.member(it)),
        }
    }

    pub(super) fn member(&mut self, member: &MemberExpression) -> Node {
        let object = self.expression(member.object());
        match member {
            MemberExpression::StaticMemberExpression(it) => object.member(&it.property.name),
            MemberExpression::PrivateFieldExpression(it) => object.member(&it.field.name),
            MemberExpression::ComputedMemberExpression(it) => {
                object.index(self.expression(&it.expression))
            }
        }
    }

    fn arguments(&mut self, arguments: &[Argument]) -> Vec<Node> {
        let arguments = arguments.iter().map(|argument| match argument {
            Argument::SpreadElement(it) => self.expression(&it.argument).spread(),
            _ => self.optional(argument.as_expression()),
        });
        arguments.collect()
    }

    fn call(&mut self, callee: &Expression, arguments: &[Argument]) -> Node {
        let function = match callee {
            Expression::Super(_) => self.expression(callee).member("constructor"),
            _ => self.expression(callee),
        };
        function.call(self.arguments(arguments))
    }

    fn template(&mut self, template: &ast::TemplateLiteral) -> Node {
        let mut values = template.expressions.iter();
        let mut parts = Vec::new();
        for piece in &template.quasis {
            parts.push(literal(piece));
            parts.extend(values.next().map(|value| self.expression(value)));
        }
        Node::Template(parts)
    }

    /// The tag gets the list of literal pieces, and then the values that go between them.
    fn tagged(&mut self, tagged: &ast::TaggedTemplateExpression) -> Node {
        let pieces = Node::List(tagged.quasi.quasis.iter().map(literal).collect());
        let mut arguments = vec![pieces];
        arguments.extend(tagged.quasi.expressions.iter().map(|value| self.expression(value)));
        self.expression(&tagged.tag).call(arguments)
    }
}

fn literal(piece: &ast::TemplateElement) -> Node {
    Node::text(piece.value.cooked.as_ref().unwrap_or(&piece.value.raw))
}
