//! Assignments, and the variables, constants and fields that they define.

use ruff_python_ast::{self as ast, Expr};
use ruff_text_size::{Ranged, TextRange, TextSize};

use super::node::{self, Node};
use super::scope::ScopeKind;
use super::{Lowering, Mark, last_name};
use crate::facts::{DefId, Kind, NodeId, Role};

impl<'a> Lowering<'a> {
    pub(super) fn assignment(
        &mut self,
        range: TextRange,
        targets: &'a [Expr],
        annotation: Option<&'a Expr>,
        value: Option<&'a Expr>,
    ) {
        let name = targets.first().and_then(Expr::as_name_expr);
        let found = name.and_then(|it| self.find(&it.id)).filter(|it| !it.is_deferred);
        let is_new = found.is_some_and(|it| {
            !it.kind.is_local() && self.flow.variables[it.slot].definition.is_none()
        });
        let opened = name.zip(found).filter(|_| is_new).map(|(name, found)| {
            let kind = self.variable_kind(&name.id, annotation, value);
            if kind == Kind::Field {
                self.scope_mut().class.declare_field(&name.id, annotation, value);
            }
            let id = self.open(&name.id, kind, name.start(), range);
            let header_end = self.place(annotation.map_or(name.end(), Ranged::end));
            self.out.definition(id).body_at = header_end;
            self.flow.variables[found.slot].definition = Some(id);
            (id, name, found.slot)
        });

        let (mut declared, calls_before) = (NodeId::NONE, self.calls);
        let is_alias = annotation.is_some_and(|it| last_name(it) == "TypeAlias");
        if let Some(annotation) = annotation {
            let was = self.out.in_signature(opened.is_some());
            declared = self.annotation(annotation);
            self.out.in_signature(was);
            if let Some(found) = found.filter(|_| !is_alias) {
                self.flow.variables[found.slot].annotation = declared;
            }
        }
        self.mark(Mark::Value);
        let made = match value {
            Some(value) if is_alias => self.annotation(value),
            _ => self.optional(value),
        };
        if let Some((name, value)) = name.zip(value) {
            self.note_special_variable(&name.id, value);
        }

        if let Some((id, name, slot)) = opened {
            let value = match declared {
                _ if is_alias => made,
                NodeId::NONE => made,
                annotation => self.node(Node::Declared { annotation, value: made }),
            };
            let variable = self.node(Node::Variable(id, value));
            self.hold(slot, variable, name.start());
            self.out.close();
            // Other code can tell when it ran, or takes its value from it.
            let is_ordered = self.scope().kind == ScopeKind::Class
                || self.calls > calls_before
                || self.flow.variables[slot].stores > 1
                || targets.len() > 1;
            self.note_member(&name.id, is_ordered);
        }
        for target in &targets[usize::from(opened.is_some())..] {
            match target {
                Expr::Attribute(it) if annotation.is_some() => {
                    let value = self.node(Node::Declared { annotation: declared, value: made });
                    self.set_attribute(it, value);
                }
                _ => self.assign(target, made),
            }
        }
    }

    fn note_special_variable(&mut self, name: &str, value: &'a Expr) {
        match name {
            "__all__" => self.export(value),
            "__slots__" => {
                for slot in super::items(value).iter().filter_map(Expr::as_string_literal_expr) {
                    self.out.announce(&node::sets_key(slot.value.to_str()));
                }
            }
            "pytestmark" => self.scope_mut().class.is_skipped |= super::decorators::has_skip(value),
            _ => {}
        }
    }

    /// Tells the container's hash where a member is, if that matters.
    pub(super) fn note_member(&mut self, name: &str, is_ordered: bool) {
        if is_ordered || self.scope().branches > 0 {
            self.out.token(name);
        }
    }

    fn variable_kind(&self, name: &str, annotation: Option<&Expr>, value: Option<&Expr>) -> Kind {
        let (scope, annotated) = (self.scope(), annotation.map_or("", last_name));
        let is_in_class = scope.kind == ScopeKind::Class;
        let maker = value.filter(|it| it.is_call_expr()).map_or("", last_name);
        match () {
            () if annotated == "TypeAlias" || maker == "NewType" => Kind::Type,
            () if scope.class.is_enum && value.is_some() && !name.starts_with('_') => Kind::Variant,
            () if is_in_class && annotation.is_some() && annotated != "ClassVar" => Kind::Field,
            () if annotated == "Final" => Kind::Constant,
            () if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) => {
                Kind::Constant
            }
            () => Kind::Variable,
        }
    }

    /// For a name that gets its value from code around it, such as a loop's or a tuple's.
    pub(super) fn define_in_passing(&mut self, name: &str, at: TextSize) -> DefId {
        let range = TextRange::at(at, TextSize::of(name));
        let id = self.open(name, self.variable_kind(name, None, None), at, range);
        self.out.close();
        id
    }

    pub(super) fn type_alias(&mut self, alias: &'a ast::StmtTypeAlias) {
        let Expr::Name(name) = &*alias.name else { return };
        let is_local = self.scope().kind.is_local();
        self.note_member(&name.id, false);
        let id = (!is_local).then(|| self.open(&name.id, Kind::Type, name.start(), alias.range));
        let was = self.out.in_signature(!is_local);
        let value = self.with_type_parameters(alias.type_params.as_deref(), |this, _| {
            this.annotation(&alias.value)
        });
        self.out.in_signature(was);
        let Some(id) = id else { return self.store(&name.id, name.start(), value) };
        self.out.close();
        let variable = self.node(Node::Variable(id, value));
        self.introduce(&name.id, variable, name.start());
    }

    pub(super) fn augmented(&mut self, statement: &'a ast::StmtAugAssign) {
        self.out.token(statement.op.as_str());
        let added = self.expression(&statement.value);
        match &*statement.target {
            Expr::Name(name) => {
                let (before, is_reference) = self.read(&name.id);
                if is_reference {
                    self.refer(&name.id, name.start(), Role::Write, before);
                    if name.id == "__all__" {
                        self.export(&statement.value);
                    }
                } else if let Some(found) = self.find(&name.id).filter(|it| !it.is_deferred) {
                    let method = self.out.name(statement.op.dunder());
                    let value = self.derive(before, |left| Node::Operator(left, method, added));
                    self.hold(found.slot, value, name.start());
                }
            }
            target => _ = self.used_as(target, Role::Write),
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: NodeId) {
        match target {
            Expr::Name(it) => self.store(&it.id, it.start(), value),
            Expr::Attribute(it) => self.set_attribute(it, value),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                self.out.tag(ast::NodeKind::ExprTuple as u16);
                let star = elts.iter().position(Expr::is_starred_expr).unwrap_or(elts.len());
                for (index, part) in elts.iter().enumerate() {
                    let place = index as isize - if index > star { elts.len() as isize } else { 0 };
                    let value = match i8::try_from(place) {
                        _ if index == star => {
                            let element = self.derive(value, Node::Element);
                            self.node(Node::Collection(element))
                        }
                        Ok(place) => self.derive(value, |whole| Node::Unpacked(whole, place)),
                        Err(_) => NodeId::NONE,
                    };
                    self.nested(|this| this.assign(part, value));
                }
                self.mark(Mark::End);
            }
            Expr::Starred(it) => {
                self.out.tag(ast::NodeKind::ExprStarred as u16);
                self.nested(|this| this.assign(&it.value, value));
            }
            _ => _ = self.expression(target),
        }
    }

    fn set_attribute(&mut self, target: &'a ast::ExprAttribute, value: NodeId) {
        let (owner, mut node) = self.attribute(target);
        self.widen_attribute(target, owner);
        match self.class_of_receiver(owner) {
            Some(level) => node = self.set_field(level, target, value).unwrap_or(node),
            None => self.out.announce(&node::sets_key(&target.attr)),
        }
        self.refer(&target.attr, target.attr.start(), Role::Write, node);
    }
}
