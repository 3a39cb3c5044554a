//! Lowers Python's expressions.

use ruff_python_ast::{self as ast, Expr};

use super::{Lowering, set};
use crate::tree::{Binding, Node};

/// The variable in which a comprehension collects its result.
const RESULT: &str = "<result>";

impl Lowering {
    pub(super) fn expression(&mut self, expression: &Expr) -> Node {
        self.nested(|this| this.lower(expression))
    }

    pub(super) fn expressions(&mut self, expressions: &[Expr]) -> Vec<Node> {
        expressions.iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn optional(&mut self, expression: Option<&Expr>) -> Node {
        expression.map_or(Node::Null, |expression| self.expression(expression))
    }

    fn lower(&mut self, expression: &Expr) -> Node {
        match expression {
            Expr::Name(it) => Node::variable(&it.id),
            Expr::StringLiteral(it) => Node::text(it.value.to_str()),
            Expr::BytesLiteral(it) => {
                Node::text(&String::from_utf8_lossy(&it.value.bytes().collect::<Vec<_>>()))
            }
            Expr::NumberLiteral(it) => {
                it.value.as_int().and_then(ast::Int::as_i64).map_or(Node::UNKNOWN, Node::Int)
            }
            Expr::BooleanLiteral(it) => Node::Bool(it.value),
            Expr::NoneLiteral(_) => Node::Null,
            Expr::FString(it) => self.formatted(it),
            Expr::Attribute(it) => self.expression(&it.value).member(&it.attr),
            Expr::Subscript(it) => self.subscript(it),
            Expr::Call(it) => self.call(it),
            Expr::Starred(it) => self.expression(&it.value).spread(),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => Node::List(self.expressions(elts)),
            Expr::Dict(it) => {
                let entries = it.items.iter().map(|item| match &item.key {
                    Some(key) => self.expression(key).pair(self.expression(&item.value)),
                    None => self.expression(&item.value).spread(),
                });
                Node::Map(entries.collect())
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                let add = Node::variable(RESULT).member("append").call(vec![self.expression(elt)]);
                self.comprehension(Node::List(Vec::new()), generators, add)
            }
            Expr::DictComp(it) => {
                let entry = Node::variable(RESULT).index(self.optional(it.key.as_deref()));
                let add = set(entry, self.expression(&it.value));
                self.comprehension(Node::Map(Vec::new()), &it.generators, add)
            }
            Expr::BinOp(it) => {
                self.expression(&it.left).infix(it.op.as_str(), self.expression(&it.right))
            }
            Expr::BoolOp(it) => {
                let Some((last, others)) = it.values.split_last() else { return Node::Null };
                let last = self.expression(last);
                self.wrap(others, last, &|this, left, right| {
                    this.expression(left).infix(it.op.as_str(), right)
                })
            }
            Expr::Compare(it) => {
                let left = self.expression(&it.left);
                match (&*it.ops, &*it.comparators) {
                    ([operator], [right]) => left.infix(operator.as_str(), self.expression(right)),
                    (_, others) => left.infix("in", Node::Opaque(self.expressions(others))),
                }
            }
            Expr::UnaryOp(it) => match (it.op, self.expression(&it.operand)) {
                (ast::UnaryOp::Not, operand) => operand.negated(),
                (ast::UnaryOp::USub, operand) => Node::Int(0).infix("-", operand),
                (_, operand) => Node::Opaque(vec![operand]),
            },
            Expr::If(it) => self
                .expression(&it.test)
                .choose(self.expression(&it.body), self.expression(&it.orelse)),
            Expr::Named(it) => set(self.expression(&it.target), self.expression(&it.value)),
            Expr::Lambda(it) => {
                let parameters = it.parameters.as_ref().map(|all| self.parameters(all));
                let body = self.expression(&it.body).returned();
                Node::function("", parameters.unwrap_or_default(), body, true)
            }
            Expr::Await(it) => self.expression(&it.value),
            Expr::Yield(it) => Node::Yield(self.optional(it.value.as_deref()).into()),
            Expr::YieldFrom(it) => Node::Yield(self.expression(&it.value).spread().into()),
            Expr::TString(it) => {
                Node::Opaque(it.value.elements().map(|element| self.element(element)).collect())
            }
            Expr::Slice(_) | Expr::EllipsisLiteral(_) | Expr::IpyEscapeCommand(_) => Node::UNKNOWN,
        }
    }

    fn call(&mut self, call: &ast::ExprCall) -> Node {
        let mut arguments = self.expressions(&call.arguments.args);
        for keyword in &call.arguments.keywords {
            let value = self.expression(&keyword.value);
            arguments.push(match &keyword.arg {
                Some(name) => Node::text(name).pair(value),
                None => Node::Map(vec![value.spread()]).spread(),
            });
        }
        self.expression(&call.func).call(arguments)
    }

    fn subscript(&mut self, subscript: &ast::ExprSubscript) -> Node {
        let object = self.expression(&subscript.value);
        let Expr::Slice(slice) = &*subscript.slice else {
            return object.index(self.expression(&subscript.slice));
        };
        let bounds = [&slice.lower, &slice.upper, &slice.step];
        let bounds = bounds.map(|bound| self.optional(bound.as_deref()));
        Node::library("<slice>", std::iter::once(object).chain(bounds).collect())
    }

    fn formatted(&mut self, string: &ast::ExprFString) -> Node {
        let mut parts = Vec::new();
        for part in &string.value {
            match part {
                ast::FStringPart::Literal(it) => parts.push(Node::text(&it.value)),
                ast::FStringPart::FString(it) => {
                    parts.extend(it.elements.iter().map(|element| self.element(element)));
                }
            }
        }
        Node::Template(parts)
    }

    fn element(&mut self, element: &ast::InterpolatedStringElement) -> Node {
        let field = match element {
            ast::InterpolatedStringElement::Literal(it) => return Node::text(&it.value),
            ast::InterpolatedStringElement::Interpolation(it) => it,
        };
        let value = self.expression(&field.expression);
        match &field.format_spec {
            Some(spec) => self.nested(|this| {
                let spec = spec.elements.iter().map(|element| this.element(element)).collect();
                Node::library("format", vec![value, Node::Template(spec)])
            }),
            None if field.conversion == ast::ConversionFlag::Repr => {
                Node::library("repr", vec![value])
            }
            None => value,
        }
    }

    fn comprehension(&mut self, empty: Node, loops: &[ast::Comprehension], add: Node) -> Node {
        let rounds = self.wrap(loops, add, &|this, round, body| {
            let body = this.wrap(&round.ifs, body, &|this, test, body| {
                this.expression(test).choose(body, Node::Null)
            });
            this.expression(&round.target).for_each(this.expression(&round.iter), body)
        });
        let start = Node::variable(RESULT).assign(empty, Binding::Block);
        Node::Scope(vec![start, rounds, Node::variable(RESULT)])
    }
}
