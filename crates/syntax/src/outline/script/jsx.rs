//! JSX, where an element is a call of its component with its attributes.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::expressions::Wanted;
use super::lowering::{Lowering, NONE};
use super::nodes::{Call, Declaration, Form, Node, OWN, Shape, space};
use crate::facts::{NodeId, Role};

/// Text as JSX gives it: lines are trimmed, and those that are left are joined by a space.
fn push_text(text: &mut String, written: &str) {
    let (last, blank, start) = (written.matches('\n').count(), [' ', '\t', '\r'], text.len());
    for (number, mut line) in written.split('\n').enumerate() {
        line = if number > 0 { line.trim_start_matches(blank) } else { line };
        line = if number < last { line.trim_end_matches(blank) } else { line };
        if !line.is_empty() && text.len() > start {
            text.push(' ');
        }
        text.push_str(line);
    }
}

impl<'a> Lowering<'a, '_> {
    pub fn element(&mut self, it: &JSXElement<'a>) -> NodeId {
        self.begin(AstType::JSXElement);
        let (opening, called) = (&it.opening_element, Wanted::role(Role::Call));
        let callee = match &opening.name {
            JSXElementName::IdentifierReference(name) => {
                self.identifier(name, space::VALUE, called)
            }
            JSXElementName::MemberExpression(name) => self.component_path(name, called),
            name => {
                self.visit_jsx_element_name(name);
                NONE
            }
        };
        let type_arguments = self.type_arguments(opening.type_arguments.as_deref());
        let scopes = self.new_scopes();
        let expected = self.wrap(callee, |_| Node::Argument { call: scopes.0, position: 0 });
        for attribute in &opening.attributes {
            match attribute {
                JSXAttributeItem::Attribute(it) => self.attribute(it, expected, scopes.statics()),
                JSXAttributeItem::SpreadAttribute(it) => self.visit_jsx_spread_attribute(it),
            }
        }
        if callee != NONE {
            let arguments =
                vec![self.node(Node::Shape(Shape { scope: scopes.statics(), ..Shape::default() }))];
            let call = self.node(Node::Call(Call {
                callee,
                type_arguments,
                arguments,
                is_open: true,
                form: Form::Element,
            }));
            self.out.bind(scopes.0, OWN, call);
        }
        self.children(&it.children, expected)
    }

    fn component_path(&mut self, it: &JSXMemberExpression<'a>, wanted: Wanted) -> NodeId {
        let object = match &it.object {
            JSXMemberExpressionObject::IdentifierReference(it) => {
                self.identifier(it, space::VALUE, Wanted::default())
            }
            JSXMemberExpressionObject::MemberExpression(it) => {
                self.nested(|this| this.component_path(it, Wanted::default()))
            }
            JSXMemberExpressionObject::ThisExpression(_) => self.receiver.this,
        };
        self.out.token(&it.property.name);
        let node = self.member(object, &it.property.name);
        self.refer(&it.property.name, it.property.span.start, node, wanted);
        node
    }

    fn attribute(&mut self, it: &JSXAttribute<'a>, expected: NodeId, literal: u32) {
        self.begin(AstType::JSXAttribute);
        self.visit_jsx_attribute_name(&it.name);
        let name = it.name.as_identifier().filter(|_| expected != NONE);
        let ty = name.map_or(NONE, |name| {
            let key = self.node(Node::Key { expected, name: &name.name, literal });
            self.refer(&name.name, name.span.start, key, Wanted::role(Role::Write));
            key
        });
        let value = match &it.value {
            Some(JSXAttributeValue::StringLiteral(it)) => {
                self.out.token(
                    &it.value.replace("\r\n", "\n").replace("&quot;", "\"").replace("&apos;", "'"),
                );
                self.text(&it.value)
            }
            Some(JSXAttributeValue::ExpressionContainer(it)) => it
                .expression
                .as_expression()
                .map_or(NONE, |it| self.expression(it, Wanted::default().expecting(ty))),
            Some(JSXAttributeValue::Element(it)) => self.nested(|this| this.element(it)),
            Some(JSXAttributeValue::Fragment(it)) => {
                self.nested(|this| this.children(&it.children, NONE))
            }
            None => self.primitive,
        };
        self.end();
        name.into_iter().for_each(|name| {
            self.declare_member(literal, &name.name, Declaration::of_value(None, value))
        });
    }

    /// Formatters move spaces between the text and `{" "}`, so the two are hashed as one.
    pub fn children(&mut self, children: &[JSXChild<'a>], attributes: NodeId) -> NodeId {
        self.begin(AstType::JSXFragment);
        let mut text = String::new();
        for child in children {
            let value = if let JSXChild::ExpressionContainer(it) = child {
                Some(&it.expression)
            } else {
                None
            };
            match (child, value) {
                (JSXChild::Text(it), _) => push_text(&mut text, &it.value),
                (_, Some(JSXExpression::StringLiteral(it))) if it.value == " " => text.push(' '),
                (_, Some(JSXExpression::EmptyExpression(_))) => {}
                _ => {
                    self.out.token(&std::mem::take(&mut text));
                    self.nested(|this| this.child(child, attributes));
                }
            }
        }
        self.out.token(&text);
        self.end();
        self.primitive
    }

    fn child(&mut self, it: &JSXChild<'a>, attributes: NodeId) -> NodeId {
        match it {
            JSXChild::Element(it) => self.element(it),
            JSXChild::Fragment(it) => self.children(&it.children, NONE),
            JSXChild::ExpressionContainer(it) => it.expression.as_expression().map_or(NONE, |it| {
                let ty = if it.is_function() { self.member(attributes, "children") } else { NONE };
                self.expression(it, Wanted::default().expecting(ty))
            }),
            _ => {
                self.visit_jsx_child(it);
                NONE
            }
        }
    }
}
