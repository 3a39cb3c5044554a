//! Parameters, of values and of types.

use ruff_python_ast::{self as ast, AnyParameterRef, Expr};
use ruff_text_size::Ranged;

use super::decorators::Decorated;
use super::node::Node;
use super::scope::ScopeKind;
use super::{Lowering, Mark};
use crate::facts::{NodeId, Passing, Role, type_hash};

/// A parameter, with its annotation's node and its default's.
pub(super) struct Input<'a> {
    pub name: &'a ast::Identifier,
    pub passing: Passing,
    pub is_optional: bool,
    pub annotation: NodeId,
    pub type_hash: u32,
    default: NodeId,
}

impl<'a> Lowering<'a> {
    /// Lowers the annotations and defaults, which belong to the scope outside.
    pub(super) fn inputs(
        &mut self,
        all: &'a ast::Parameters,
        has_receiver: bool,
    ) -> Vec<Input<'a>> {
        let positional = all.posonlyargs.len() + all.args.len();
        let lower = |(index, it): (usize, AnyParameterRef<'a>)| {
            let passing = match index {
                0 if has_receiver && positional > 0 => Passing::Receiver,
                _ if index < all.posonlyargs.len() => Passing::Position,
                _ if index < positional => Passing::PositionOrName,
                _ if !it.is_variadic() => Passing::Name,
                _ if index == positional && all.vararg.is_some() => Passing::OtherPositions,
                _ => Passing::OtherNames,
            };
            self.out.tag(0x200 + passing as u16);
            let annotation = it.annotation().map_or(NodeId::NONE, |it| self.annotation(it));
            let default = self.optional(it.default());
            // A literal says little of what callers pass.
            let is_telling =
                matches!(it.default(), Some(Expr::Name(_) | Expr::Attribute(_) | Expr::Call(_)));
            let default = if is_telling { default } else { NodeId::NONE };
            let is_optional = it.default().is_some() || it.is_variadic();
            let type_hash = type_hash(self.text_of(it.annotation()));
            Input { name: it.name(), passing, is_optional, annotation, type_hash, default }
        };
        all.iter().enumerate().map(lower).collect()
    }

    pub(super) fn text_of(&self, it: Option<&Expr>) -> &str {
        it.map_or("", |it| &self.text[it.range()])
    }

    pub(super) fn request_fixtures(&mut self, inputs: &mut [Input<'a>], decorated: &Decorated) {
        let is_given = |it: &Input| {
            it.is_optional
                || it.passing == Passing::Receiver
                || decorated.parametrized.contains(&it.name.as_str())
        };
        for input in inputs.iter_mut().filter(|it| !is_given(it)) {
            let name = self.out.name(input.name);
            let fixture = self.node(Node::Fixture(self.out.current(), name));
            self.refer(input.name, input.name.start(), Role::Read, fixture);
            // Its name picks its value, so the body depends on it.
            self.out.token(input.name);
            input.default = fixture;
        }
    }

    pub(super) fn take_inputs(&mut self, inputs: &[Input<'a>], receiver: NodeId) {
        for &Input { name, passing, annotation, default, .. } in inputs {
            let declared = self.derive(annotation, |annotation| Node::Declared {
                annotation,
                value: NodeId::NONE,
            });
            let value = match passing {
                Passing::Receiver => receiver,
                Passing::OtherPositions => self.node(Node::Collection(declared)),
                Passing::OtherNames => self.node(Node::Mapping(self.literal, declared)),
                _ if declared != NodeId::NONE => declared,
                _ => self.either(vec![NodeId::NONE, default]),
            };
            self.declare(name, name.start(), false);
            if let Some(found) = self.find(name) {
                if !matches!(passing, Passing::OtherPositions | Passing::OtherNames) {
                    self.flow.variables[found.slot].annotation = annotation;
                }
                self.hold(found.slot, value, name.start());
            }
            if passing == Passing::Receiver {
                self.scope_mut().function.receiver = receiver;
            }
        }
    }

    /// Lowers in the scope of the parameters in square brackets, if there are any.
    pub(super) fn with_type_parameters<T>(
        &mut self,
        parameters: Option<&'a ast::TypeParams>,
        lower: impl FnOnce(&mut Self, Vec<NodeId>) -> T,
    ) -> T {
        let Some(parameters) = parameters else { return lower(self, Vec::new()) };
        self.enter(ScopeKind::TypeParameters, self.out.current());
        parameters.iter().for_each(|it| self.declare(it.name(), it.start(), false));
        let mut nodes = Vec::new();
        for parameter in parameters.iter() {
            self.mark(Mark::TypeParameter);
            self.out.tag(ast::AnyNodeRef::from(parameter).kind() as u16);
            let bound = parameter.as_type_var().and_then(|it| it.bound.as_deref());
            let bound = bound.map_or(NodeId::NONE, |it| self.annotation(it));
            self.optional(parameter.default());
            let node = self.node(Node::TypeParameter { bound });
            self.introduce(parameter.name(), node, parameter.start());
            nodes.push(node);
        }
        let made = lower(self, nodes);
        self.leave();
        made
    }
}
