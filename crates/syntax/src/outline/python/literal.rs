//! Literals, hashed by their value, and the types that are written in strings.

use ruff_python_ast::{self as ast, Expr, InterpolatedStringElement as Element, Number};
use ruff_python_parser::parse_string_annotation;
use ruff_text_size::Ranged;

use super::node::Node;
use super::{Lowering, Mark};
use crate::facts::{NodeId, Role};

/// A longer string is not read as a type, which bounds how deeply it can nest.
const LONGEST_QUOTED_TYPE: usize = 400;

pub(super) fn small_index(expression: &Expr) -> Option<i8> {
    let whole = |it: &Expr| it.as_number_literal_expr()?.value.as_int()?.as_i8();
    match expression {
        Expr::UnaryOp(it) if it.op.is_u_sub() => whole(&it.operand).map(|it| -it),
        _ => whole(expression),
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn constant(&mut self, expression: &'a Expr) -> NodeId {
        match expression {
            Expr::NoneLiteral(_) => return self.none,
            Expr::EllipsisLiteral(_) => return self.node(Node::Slice),
            Expr::BooleanLiteral(it) => self.out.tag(it.value.into()),
            Expr::NumberLiteral(it) => self.number(&it.value),
            Expr::BytesLiteral(it) => {
                self.out.token(&String::from_iter(it.value.bytes().map(char::from)))
            }
            Expr::TString(it) => {
                let mut text = String::new();
                it.value.iter().for_each(|part| self.elements(&part.elements, &mut text, true));
                self.out.token(&text);
            }
            _ => self.out.token(&self.text[expression.range()]),
        }
        self.literal
    }

    fn number(&mut self, number: &Number) {
        let (kind, bits) = match number {
            Number::Int(whole) => match whole.as_u64() {
                Some(small) => (0, small),
                None => return self.out.token(&whole.to_string().to_lowercase().replace('_', "")),
            },
            Number::Float(real) => (1, real.to_bits()),
            Number::Complex { imag, .. } => (2, imag.to_bits()),
        };
        self.out.tag(kind);
        self.out.wide_tag(bits);
    }

    pub(super) fn string(&mut self, string: &'a ast::ExprStringLiteral) -> NodeId {
        self.out.tag(ast::NodeKind::ExprStringLiteral as u16);
        self.out.token(string.value.to_str());
        let quoted = string.as_single_part_string().filter(|_| self.is_in_annotation);
        let quoted = quoted.filter(|it| it.len() <= LONGEST_QUOTED_TYPE);
        match quoted.and_then(|it| parse_string_annotation(self.text, it).ok()) {
            Some(parsed) => self.quoted_type(parsed.expr()),
            None => self.literal,
        }
    }

    /// Only what a type is made of is followed.
    fn quoted_type(&mut self, expression: &Expr) -> NodeId {
        let (node, name, at) = match expression {
            Expr::Name(it) => match self.read(&it.id) {
                (node, true) => (node, it.id.as_str(), it.start()),
                (node, false) => return node,
            },
            Expr::Attribute(it) => {
                let (owner, name) = (self.quoted_type(&it.value), self.out.name(&it.attr));
                (self.node(Node::Attribute(owner, name)), it.attr.as_str(), it.attr.start())
            }
            Expr::Subscript(it) => {
                let node =
                    Node::Subscript(self.quoted_type(&it.value), self.quoted_type(&it.slice));
                return self.node(node);
            }
            Expr::BinOp(it) => {
                let (left, right) = (self.quoted_type(&it.left), self.quoted_type(&it.right));
                let method = self.out.name(it.op.dunder());
                return self.node(Node::Operator(left, method, right));
            }
            Expr::Tuple(_) | Expr::List(_) => {
                let parts =
                    super::items(expression).iter().map(|it| self.quoted_type(it)).collect();
                return self.node(Node::Tuple(parts));
            }
            Expr::NoneLiteral(_) => return self.none,
            Expr::EllipsisLiteral(_) => return self.node(Node::Slice),
            _ => return NodeId::NONE,
        };
        self.refer(name, at, Role::Type, node);
        node
    }

    /// Adjacent pieces of text are joined, as a formatter may join them.
    pub(super) fn formatted(&mut self, string: &'a ast::ExprFString) -> NodeId {
        self.out.tag(ast::NodeKind::ExprStringLiteral as u16);
        let mut text = String::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(it) => text.push_str(it),
                ast::FStringPart::FString(it) => self.elements(&it.elements, &mut text, false),
            }
        }
        self.out.token(&text);
        self.literal
    }

    /// `text` is what has not been hashed yet. A template keeps each expression's source.
    fn elements(&mut self, elements: &'a [Element], text: &mut String, keeps_source: bool) {
        for element in elements {
            let it = match element {
                Element::Literal(it) => {
                    text.push_str(&it.value);
                    continue;
                }
                Element::Interpolation(it) => it,
            };
            self.mark(Mark::Interpolation);
            self.out.token(&std::mem::take(text));
            let source = if keeps_source { &self.text[it.expression.range()] } else { "" };
            self.out.token(it.debug_text.as_ref().map_or(source, |it| it.as_str()));
            self.out.tag(it.conversion as u16);
            self.expression(&it.expression);
            if let Some(format) = &it.format_spec {
                self.nested(|this| this.elements(&format.elements, text, false));
            }
            self.out.token(&std::mem::take(text));
            self.mark(Mark::End);
        }
    }
}
