//! What a test shows of a local variable, or of an attribute of one.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextSize};

use super::flow::{Held, Slot, Variable};
use super::node::Node;
use super::scope::ScopeKind;
use super::{Lowering, last_name};
use crate::facts::NodeId;

/// `variable.attribute`, for as long as the variable holds this value.
pub(super) type Place<'a> = (&'a str, NodeId, &'a str);

fn place(attribute: &ast::ExprAttribute, owner: NodeId) -> Option<Place<'_>> {
    Some((&attribute.value.as_name_expr()?.id, owner, &attribute.attr))
}

/// `__name__ == "__main__"`
pub(super) fn is_main_guard(test: &Expr) -> bool {
    let is_main = |it: &Expr| it.as_string_literal_expr().is_some_and(|it| it.value == *"__main__");
    test.as_compare_expr().is_some_and(|it| {
        last_name(&it.left) == "__name__"
            && *it.ops == [ast::CmpOp::Eq]
            && it.comparators.iter().all(is_main)
    })
}

impl<'a> Lowering<'a> {
    /// Narrows what `test` speaks of, given how it came out.
    pub(super) fn assume(&mut self, test: &'a Expr, holds: bool) {
        match test {
            Expr::UnaryOp(it) if it.op.is_not() => {
                self.nested(|this| this.assume(&it.operand, !holds));
            }
            Expr::BoolOp(it) if it.op.is_and() == holds => {
                it.values.iter().for_each(|part| self.nested(|this| this.assume(part, holds)));
            }
            Expr::Call(call) => {
                let Some(&[value, classes]) = self.scope().function.tested.get(&call.range())
                else {
                    return;
                };
                self.narrow(&call.arguments.args[0], value, call.end(), |value| match holds {
                    true => Node::Narrowed { value, classes },
                    false => Node::Excluded { value, classes },
                });
            }
            _ => {}
        }
    }

    /// `tested` is the value that `subject` had in the test.
    pub(super) fn narrow(
        &mut self,
        subject: &'a Expr,
        tested: NodeId,
        at: TextSize,
        by: impl FnOnce(NodeId) -> Node,
    ) {
        let Some(slot) = self.slot_of(subject.as_named_expr().map_or(subject, |it| &it.target))
        else {
            return;
        };
        let node = by(tested);
        if !matches!(node, Node::Excluded { value: NodeId::NONE, .. }) {
            let value = Some(self.node(node));
            self.flow.set(slot, Held { value, since: at, is_certain: true });
        }
    }

    fn slot_of(&mut self, subject: &'a Expr) -> Option<Slot> {
        let attribute = subject.as_attribute_expr();
        let found = self.find(&attribute.map_or(subject, |it| &it.value).as_name_expr()?.id)?;
        if !found.kind.is_local() || self.flow.variables[found.slot].is_named {
            return None;
        }
        let Some(attribute) = attribute else { return (!found.is_deferred).then_some(found.slot) };
        let place = place(attribute, self.local_value(found))?;
        let next = self.flow.variables.len();
        let slot = *self.scope_mut().function.attributes.entry(place).or_insert(next);
        if slot == next {
            self.flow.variables.push(Variable::default());
        }
        Some(slot)
    }

    fn narrowed_slot(&self, attribute: &'a ast::ExprAttribute, owner: NodeId) -> Option<Slot> {
        let place = place(attribute, owner)?;
        for scope in self.scopes.iter().rev() {
            let slot = scope.function.attributes.get(&place).copied();
            if slot.is_some() || scope.kind != ScopeKind::Comprehension {
                return slot.filter(|it| self.flow.variables[*it].held.is_certain);
            }
        }
        None
    }

    pub(super) fn narrowed_attribute(
        &self,
        attribute: &'a ast::ExprAttribute,
        owner: NodeId,
    ) -> Option<NodeId> {
        self.flow.variables[self.narrowed_slot(attribute, owner)?].held.value
    }

    /// An assignment ends what a test had shown.
    pub(super) fn widen_attribute(&mut self, attribute: &'a ast::ExprAttribute, owner: NodeId) {
        if let Some(slot) = self.narrowed_slot(attribute, owner) {
            self.flow.set(slot, Held::default());
        }
    }
}
