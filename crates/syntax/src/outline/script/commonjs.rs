//! What `require`, `exports` and `module.exports` mean, and what a module gives out as a whole.

use oxc_ast::ast::*;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Export, Lowering, Scopes, Site};
use super::nodes::{Declaration, EXPORTS, Node, space};
use crate::facts::{Flags, Kind, NodeId, hash_of};

impl<'a> Lowering<'a, '_> {
    fn is_free(&self, it: &Expression, name: &str) -> bool {
        matches!(it, Expression::Identifier(it) if it.name == name && self.symbol_of(it).is_none())
    }

    pub fn is_module_exports(&self, it: &MemberExpression) -> bool {
        it.static_property_name() == Some("exports") && self.is_free(it.object(), "module")
    }

    pub fn is_exports(&self, it: &Expression) -> bool {
        self.is_free(it, "exports")
            || it.as_member_expression().is_some_and(|it| self.is_module_exports(it))
    }

    pub fn required<'n>(&self, it: &'n CallExpression<'a>) -> Option<&'n StringLiteral<'a>> {
        match &it.arguments[..] {
            [Argument::StringLiteral(source)] if self.is_free(&it.callee, "require") => {
                Some(source)
            }
            _ => None,
        }
    }

    /// `require("a")` or `require("a").b`.
    pub fn is_import(&self, mut it: &Expression<'a>) -> bool {
        while let Expression::StaticMemberExpression(member) = it {
            it = &member.object;
        }
        matches!(it, Expression::CallExpression(call) if self.required(call).is_some())
    }

    /// Whether exporting it gives out something that has a definition of its own.
    pub fn is_name(&self, it: &Expression<'a>) -> bool {
        match it {
            Expression::Identifier(it) => self.symbol_of(it).is_some_and(|it| {
                let flags = self.scoping.symbol_flags(it);
                self.is_outermost(it)
                    || self.named.contains_key(&Scopes::of(it))
                    || flags.is_function()
                    || flags.is_class()
            }),
            Expression::StaticMemberExpression(member)
                if let Some(object) = member.object.get_identifier_reference() =>
            {
                self.symbol_of(object)
                    .is_some_and(|it| self.named.get(&Scopes::of(it)) == Some(&None))
            }
            _ => self.is_import(it),
        }
    }

    /// The value in `exports = module.exports = value`.
    pub fn past_module_exports<'n>(
        &self,
        mut it: &'n Expression<'a>,
    ) -> Option<&'n Expression<'a>> {
        let mut is_exported = false;
        while let Expression::AssignmentExpression(assignment) = it
            && assignment.operator.is_assign()
        {
            match &assignment.left {
                AssignmentTarget::AssignmentTargetIdentifier(it) if it.name == "exports" => {}
                left if left
                    .as_member_expression()
                    .is_some_and(|it| self.is_module_exports(it)) =>
                {
                    is_exported = true
                }
                _ => break,
            }
            it = &assignment.right;
        }
        is_exported.then_some(it)
    }

    /// In `const a = exports.b = value`, the variable is what is given out.
    pub fn note_export(&mut self, target: &SimpleAssignmentTarget<'a>, value: NodeId) {
        let SimpleAssignmentTarget::StaticMemberExpression(target) = target else { return };
        let (id, name) = (self.out.current(), target.property.name.as_str());
        let is_variable = matches!(self.out.definition(id).kind(), Kind::Constant | Kind::Variable);
        if is_variable
            && self.frames.is_empty()
            && self.is_exports(&target.object)
            && self.members.insert((EXPORTS, hash_of(name)))
        {
            let alias = self.out.name(name);
            let definition = self.out.definition(id);
            definition.flags |= Flags::PUBLIC;
            if definition.name != alias {
                definition.alias = alias;
            }
            self.declare_member(EXPORTS, name, Declaration::of_value(Some(id), value));
        }
    }

    /// For `exports.name = value`, where the value is a name.
    pub fn export_name(&mut self, name: &str, value: &Expression<'a>) -> NodeId {
        let target = self.exported_name(name, value);
        let alias = self.node(Node::Alias(target));
        self.out.bind(EXPORTS, name, alias);
        target
    }

    pub fn exported_name(&mut self, alias: &str, value: &Expression<'a>) -> NodeId {
        let Expression::Identifier(name) = value else {
            return self.expression(value, Wanted::exported_as(alias));
        };
        self.mark_public(name);
        self.identifier(name, space::ANY, Wanted::exported_as(alias))
    }

    /// For `export default`, `export =` and `module.exports =`.
    pub fn export_value(&mut self, value: &Expression<'a>, span: Span, export: Export) {
        if self.is_name(value) {
            self.choice(export as u8);
            let target = self.exported_name("default", value);
            return self.export_alias("default", export, target);
        }
        if let (Expression::ObjectExpression(object), Export::Whole, true) =
            (value, export, self.is_javascript)
        {
            self.choice(export as u8);
            self.object(object, Wanted::held(), Some(EXPORTS));
            return;
        }
        let own_name = match value {
            Expression::ClassExpression(it) => it.id.as_ref(),
            _ => Callable::of(value).and_then(|it| it.own_name),
        };
        let unnamed = Site { export, ..Site::new("default", span.start, span) };
        let site = own_name.map_or(unnamed, |name| Site::of(name, span, export));
        let scopes = self.scopes_of(own_name);
        self.define_value(value, scopes, site, None);
    }
}
