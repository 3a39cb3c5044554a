//! Expressions. Each gives the node of its value.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use ruff_text_size::{Ranged, TextSize};

use super::call::Usage;
use super::node::Node;
use super::{Lowering, Mark, last_name};
use crate::facts::{Arguments, NodeId, Role};

/// A longer tuple is taken for a list, and a list's element is told from this many.
const FOLLOWED_ITEMS: usize = 16;

impl<'a> Lowering<'a> {
    pub(super) fn expression(&mut self, expression: &'a Expr) -> NodeId {
        self.used_as(expression, if self.is_in_annotation { Role::Type } else { Role::Read })
    }

    pub(super) fn optional(&mut self, expression: Option<&'a Expr>) -> NodeId {
        let Some(expression) = expression else {
            self.mark(Mark::Absent);
            return NodeId::NONE;
        };
        self.expression(expression)
    }

    pub(super) fn annotation(&mut self, annotation: &'a Expr) -> NodeId {
        self.mark(Mark::Annotation);
        let was = std::mem::replace(&mut self.is_in_annotation, true);
        let node = self.expression(annotation);
        self.is_in_annotation = was;
        node
    }

    /// A name with no brackets after it. As a decorator it is called all the same, with what it decorates.
    fn refer_uncalled(&mut self, name: &str, at: TextSize, role: Role, node: NodeId) {
        let arguments = match role {
            Role::Decorator => self.out.node(&Arguments { positional: 1, ..Arguments::default() }),
            _ => NodeId::NONE,
        };
        self.refer(name, at, role, node).arguments = arguments;
    }

    /// `role` is that of its last name.
    pub(super) fn used_as(&mut self, expression: &'a Expr, role: Role) -> NodeId {
        self.nested(|this| match expression {
            Expr::Attribute(it) => {
                let (owner, node) = this.attribute(it);
                this.refer_uncalled(&it.attr, it.attr.start(), role, node);
                this.narrowed_attribute(it, owner).unwrap_or(node)
            }
            Expr::Name(_) => {
                let (node, reference) = this.callee(expression);
                if let Some((name, at)) = reference {
                    this.refer_uncalled(name, at, role, node);
                }
                node
            }
            Expr::Call(it) => {
                let role = if role == Role::Decorator { role } else { Role::Call };
                this.call(it, Usage { role, is_awaited: false, is_discarded: false })
            }
            Expr::Subscript(it) => this.subscript(it, role),
            Expr::StringLiteral(it) => this.string(it),
            Expr::FString(it) => this.formatted(it),
            _ => {
                this.out.tag(AnyNodeRef::from(expression).kind() as u16);
                this.compound(expression)
            }
        })
    }

    /// Leaves the reference, if it is one, to the caller: gives its name and its place.
    pub(super) fn callee(&mut self, expression: &'a Expr) -> (NodeId, Option<(&'a str, TextSize)>) {
        match expression {
            Expr::Name(it) => {
                let (node, is_reference) = self.read(&it.id);
                // It is a variable, but calling it runs its class's constructor.
                let is_class = &it.id == "cls" && self.class_of_receiver(node).is_some();
                (node, (is_reference || is_class).then_some((&it.id, it.start())))
            }
            Expr::Attribute(it) => (self.attribute(it).1, Some((&it.attr, it.attr.start()))),
            _ => (self.expression(expression), None),
        }
    }

    /// Gives the nodes of its owner and of itself.
    pub(super) fn attribute(&mut self, attribute: &'a ast::ExprAttribute) -> (NodeId, NodeId) {
        self.out.tag(ast::NodeKind::ExprAttribute as u16);
        let (owner, name) = (self.expression(&attribute.value), attribute.attr.as_str());
        match owner != NodeId::NONE && owner == self.scope().function.receiver {
            true => self.out.name_token(name),
            false => self.out.token(name),
        }
        match name {
            "__dict__" => self.note_dynamic_members(),
            "modules" if last_name(&attribute.value) == "sys" => self.module.is_dynamic = true,
            _ => {}
        }
        if owner == NodeId::NONE {
            return (owner, owner);
        }
        let name = self.out.name(self.mangled(name).as_deref().unwrap_or(name));
        (owner, self.node(Node::Attribute(owner, name)))
    }

    fn subscript(&mut self, subscript: &'a ast::ExprSubscript, role: Role) -> NodeId {
        self.out.tag(ast::NodeKind::ExprSubscript as u16);
        let role = if role == Role::Write { Role::Read } else { role };
        let (whole, was) = (self.used_as(&subscript.value, role), self.is_in_annotation);
        let form = if was || role == Role::Base { last_name(&subscript.value) } else { "" };
        self.is_in_annotation = !matches!(form, "" | "Literal");
        let index = match &*subscript.slice {
            Expr::Tuple(parts) if form == "Annotated" && !parts.is_empty() => {
                let first = self.expression(&parts.elts[0]);
                self.is_in_annotation = false;
                self.all(&parts.elts[1..]);
                first
            }
            slice => {
                let node = self.expression(slice);
                super::literal::small_index(slice).map_or(node, |it| self.node(Node::Index(it)))
            }
        };
        self.is_in_annotation = was;
        self.derive(whole, |whole| Node::Subscript(whole, index))
    }

    /// Gives the nodes of the first few.
    fn all(&mut self, items: &'a [Expr]) -> Vec<NodeId> {
        let mut nodes = Vec::new();
        for item in items {
            let node = self.expression(item);
            if nodes.len() < FOLLOWED_ITEMS {
                nodes.push(node);
            }
        }
        self.mark(Mark::End);
        nodes
    }

    fn collection(&mut self, items: &'a [Expr]) -> NodeId {
        let nodes = self.all(items);
        let element = self.either(nodes);
        self.node(Node::Collection(element))
    }

    fn compound(&mut self, expression: &'a Expr) -> NodeId {
        match expression {
            Expr::Tuple(it)
                if it.len() <= FOLLOWED_ITEMS && !it.iter().any(Expr::is_starred_expr) =>
            {
                let parts = self.all(&it.elts);
                self.node(Node::Tuple(parts))
            }
            Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::List(ast::ExprList { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => self.collection(elts),
            Expr::Dict(it) => self.dictionary(it),
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, None, elt)
            }
            Expr::DictComp(it) => self.comprehension(&it.generators, it.key.as_deref(), &it.value),
            Expr::Lambda(it) => self.lambda(it),
            Expr::BoolOp(it) => self.logical(it),
            Expr::If(it) => self.choice(it),
            Expr::Named(it) => {
                let value = self.expression(&it.value);
                self.assign(&it.target, value);
                value
            }
            Expr::BinOp(it) => {
                self.out.tag(it.op as u16);
                let (left, right) = (self.expression(&it.left), self.expression(&it.right));
                if left == self.literal && it.op.is_mod() || left == NodeId::NONE {
                    return left;
                }
                let method = self.out.name(it.op.dunder());
                self.node(Node::Operator(left, method, right))
            }
            Expr::UnaryOp(it) => {
                self.out.tag(it.op as u16);
                let operand = self.expression(&it.operand);
                if it.op.is_not() { self.literal } else { operand }
            }
            Expr::Compare(it) => {
                it.ops.iter().for_each(|operator| self.out.tag(0x300 + *operator as u16));
                self.expression(&it.left);
                it.comparators.iter().for_each(|other| _ = self.expression(other));
                NodeId::NONE
            }
            Expr::Await(it) => {
                let usage = Usage { role: Role::Call, is_awaited: true, is_discarded: false };
                let value = match &*it.value {
                    Expr::Call(call) => self.call(call, usage),
                    other => self.expression(other),
                };
                self.derive(value, Node::Awaited)
            }
            Expr::Yield(it) => {
                let value = self.optional(it.value.as_deref());
                self.scope_mut().function.yielded.push(value);
                NodeId::NONE
            }
            Expr::YieldFrom(ast::ExprYieldFrom { value, .. })
            | Expr::Starred(ast::ExprStarred { value, .. }) => {
                let all = self.expression(value);
                let element = self.derive(all, Node::Element);
                if expression.is_starred_expr() {
                    return element;
                }
                self.scope_mut().function.yielded.push(element);
                NodeId::NONE
            }
            Expr::Slice(it) => {
                for part in [&it.lower, &it.upper, &it.step] {
                    self.optional(part.as_deref());
                }
                self.node(Node::Slice)
            }
            _ => self.constant(expression),
        }
    }

    fn dictionary(&mut self, dictionary: &'a ast::ExprDict) -> NodeId {
        let (mut keys, mut values) = (Vec::new(), Vec::new());
        for item in &dictionary.items {
            let (key, value) = (self.optional(item.key.as_ref()), self.expression(&item.value));
            if keys.len() < FOLLOWED_ITEMS {
                keys.push(key);
                values.push(if item.key.is_some() { value } else { NodeId::NONE });
            }
        }
        self.mark(Mark::End);
        let (key, value) = (self.either(keys), self.either(values));
        self.node(Node::Mapping(key, value))
    }
}
