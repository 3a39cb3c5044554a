//! Classes, and the fields that their methods assign.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::Ranged;
use rustc_hash::FxHashSet;

use super::node::{self, ClassDetail, Node};
use super::scope::{Meaning, ScopeKind};
use super::{Lowering, Mark, last_name};
use crate::facts::{Flags, Kind, NodeId, Parameter, Passing, Role, Signature};

#[derive(Default)]
pub(super) struct ClassState<'a> {
    pub name: &'a str,
    pub is_enum: bool,
    pub is_test: bool,
    pub is_skipped: bool,
    pub is_dynamic: bool,
    /// The nodes of `self` and `cls`, which all its methods share.
    pub receivers: [NodeId; 2],
    fields: FxHashSet<&'a str>,
    /// They are defined once the method that assigns them has ended.
    new_fields: Vec<(&'a ast::ExprAttribute, NodeId)>,
    /// What it takes, if it is a dataclass.
    parameters: Vec<Parameter<'a>>,
    takes_names_only: bool,
}

fn keyword<'e>(call: &'e Expr, name: &str) -> Option<&'e Expr> {
    Some(&call.as_call_expr()?.arguments.find_keyword(name)?.value)
}

pub(super) fn switch(call: &Expr, name: &str) -> Option<bool> {
    Some(keyword(call, name)?.as_boolean_literal_expr()?.value)
}

impl<'a> ClassState<'a> {
    pub fn declare_field(
        &mut self,
        name: &'a str,
        annotation: Option<&Expr>,
        value: Option<&Expr>,
    ) {
        let field = value.filter(|it| it.is_call_expr() && last_name(it) == "field");
        let has = |option| field.is_some_and(|it| keyword(it, option).is_some());
        if annotation.is_some_and(|it| last_name(it) == "KW_ONLY") {
            self.takes_names_only = true;
        } else if field.and_then(|it| switch(it, "init")) != Some(false) {
            let is_named = field.and_then(|it| switch(it, "kw_only"));
            self.parameters.push(Parameter {
                name,
                // A field's type is in its own signature.
                type_hash: 0,
                passing: match is_named.unwrap_or(self.takes_names_only) {
                    true => Passing::Name,
                    false => Passing::PositionOrName,
                },
                is_optional: value.is_some() && field.is_none()
                    || has("default")
                    || has("default_factory"),
            });
        }
    }
}

impl<'a> Lowering<'a> {
    pub(super) fn class(&mut self, class: &'a ast::StmtClassDef) {
        self.note_definition(&class.name);
        let is_skipped = self.scope().class.is_skipped;
        let id = self.open(&class.name, Kind::Class, class.name.start(), class.range);
        self.out.in_signature(true);
        let decorated = self.decorators(&class.decorator_list);
        let mut detail = ClassDetail::default();
        let state = self.with_type_parameters(class.type_params.as_deref(), |this, parameters| {
            detail.type_parameters = parameters;
            this.bases(class, &mut detail);
            this.out.in_signature(false);
            this.enter(ScopeKind::Class, id);
            let names = || class.bases().iter().map(last_name);
            this.scope_mut().class = ClassState {
                name: &class.name,
                is_enum: names()
                    .any(|it| ["Enum", "Flag", "Choices"].iter().any(|end| it.ends_with(end))),
                is_test: names().chain([class.name.as_str()]).any(|it| it.contains("Test")),
                is_skipped: is_skipped || decorated.flags.contains(Flags::SKIPPED),
                receivers: [this.node(Node::Instance(id)), this.node(Node::Class(id))],
                takes_names_only: decorated.dataclass.and_then(|it| switch(it, "kw_only"))
                    == Some(true),
                ..ClassState::default()
            };
            this.declare_all(&class.body);
            this.block(&class.body);
            // A class with nothing in it is there to be filled.
            let is_empty = this.scope().names.is_empty() && class.bases().is_empty();
            this.scope_mut().class.is_dynamic |= is_empty;
            let state = std::mem::take(&mut this.scope_mut().class);
            this.scope_mut().class.name = state.name;
            let has_own =
                ["__init__", "__new__"].iter().any(|it| this.scope().names.contains_key(it));
            this.leave();
            (state, has_own)
        });
        let (mut state, has_own_constructor) = state;

        let is_tuple = matches!(class.bases(), [only] if last_name(only) == "NamedTuple");
        let is_dataclass = decorated.dataclass.is_some_and(|it| switch(it, "init") != Some(false));
        let is_decorated = !decorated.unknown.is_empty();
        detail.has_made_constructor = is_dataclass || decorated.may_write_constructor;
        detail.is_dynamic = state.is_dynamic
            || is_decorated
            || class.bases().iter().any(|it| last_name(it) == "Protocol");
        if (is_dataclass || is_tuple) && !has_own_constructor {
            state.parameters.sort_by_key(|it| it.passing == Passing::Name);
            for it in &state.parameters {
                self.out.signature_token(it.name);
                self.out.signature_token(if it.is_optional { "=" } else { "" });
            }
            // A base may bring fields of its own.
            let is_opaque = is_decorated || !is_tuple && !class.bases().is_empty();
            let signature =
                Signature { parameters: state.parameters, is_opaque, ..Signature::default() };
            self.out.definition(id).parameters = self.out.node(&signature);
        }
        let header_end = [
            class.arguments.as_ref().map(|it| it.end()),
            class.type_params.as_ref().map(|it| it.end()),
        ];
        let body_at =
            self.past_colon(header_end.into_iter().flatten().next().unwrap_or(class.name.end()));
        let detail = self.out.node(&detail);
        let definition = self.out.definition(id);
        (definition.detail, definition.body_at) = (detail, body_at);
        definition.flags |= decorated.flags;
        if state.is_test {
            definition.flags |= Flags::ENTRY;
        }
        self.out.close();
        let value = self.node(Node::Definition(id));
        if let Some(found) = self.find(&class.name) {
            self.flow.variables[found.slot].definition = Some(id);
        }
        self.introduce(&class.name, value, class.name.start());
    }

    fn bases(&mut self, class: &'a ast::StmtClassDef, detail: &mut ClassDetail) {
        for base in class.bases() {
            self.out.announce(&node::extends_key(last_name(base)));
            detail.bases.push(self.used_as(base, Role::Base));
        }
        for keyword in class.keywords() {
            let value = self.keyword(keyword);
            if keyword.arg.as_ref().is_some_and(|it| it.as_str() == "metaclass") {
                detail.metaclass = value;
            }
        }
        self.mark(Mark::End);
    }

    /// The place among the open scopes of the class whose `self` or `cls` this is.
    pub(super) fn class_of_receiver(&self, value: NodeId) -> Option<usize> {
        let has_it = |scope: &super::Scope| scope.class.receivers.contains(&value);
        self.scopes.iter().rposition(has_it).filter(|_| value != NodeId::NONE)
    }

    /// If the assignment defines the field, gives the node of what it may also refer to.
    pub(super) fn set_field(
        &mut self,
        level: usize,
        target: &'a ast::ExprAttribute,
        value: NodeId,
    ) -> Option<NodeId> {
        let (name, mangled) = (target.attr.as_str(), self.mangled(&target.attr));
        let (key, scope) = (mangled.as_deref().unwrap_or(name), &mut self.scopes[level]);
        let (class, is_declared) =
            (scope.owner, matches!(scope.names.get(name), Some(Meaning::Own(_))));
        if !is_declared && !super::is_dunder(name) && scope.class.fields.insert(name) {
            scope.class.new_fields.push((target, value));
            let key = self.out.name(key);
            return Some(self.node(Node::Inherited(class, key)));
        }
        if !super::is_dunder(name) {
            let assigned = self.node(Node::Assigned(value));
            self.out.bind(class.0, key, assigned);
        }
        None
    }

    /// Defines the fields that the method just ended was the first to assign.
    pub(super) fn define_fields(&mut self) {
        for (target, value) in std::mem::take(&mut self.scope_mut().class.new_fields) {
            let id = self.open(&target.attr, Kind::Field, target.attr.start(), target.range);
            self.out.close();
            let (variable, mangled) =
                (self.node(Node::Variable(id, value)), self.mangled(&target.attr));
            self.out.bind(
                self.scope().owner.0,
                mangled.as_deref().unwrap_or(&target.attr),
                variable,
            );
        }
    }
}
