//! Assignments, and the members that JavaScript defines by them.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_span::GetSpan;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Export, Lowering, NONE, Receiver, Scopes, Site};
use super::nodes::{Declaration, EXPORTS, Holder, INHERITED, Node, OWN, space};
use crate::facts::{DefId, Flags, Kind, NodeId, Role, hash_of};

fn assigned_member<'n, 'a>(
    it: &'n Expression<'a>,
) -> Option<(&'n MemberExpression<'a>, &'n Expression<'a>)> {
    let Expression::AssignmentExpression(it) = it else { return None };
    Some((it.left.as_member_expression().filter(|_| it.operator.is_assign())?, &it.right))
}

impl<'a> Lowering<'a, '_> {
    /// A class, a function or any other value as a definition. `method_of` is its `this`.
    pub fn define_value(
        &mut self,
        value: &Expression<'a>,
        scopes: Scopes,
        site: Site,
        method_of: Option<Receiver>,
    ) -> Declaration {
        if let Expression::ClassExpression(class) = value {
            return self.class(class, scopes, site);
        }
        let function = Callable::of(value);
        let is_method = method_of.is_some_and(|it| it.fields != EXPORTS);
        let kind = match (function, is_method) {
            (Some(_), true) => Kind::Method,
            (Some(_), false) => Kind::Function,
            (None, true) => Kind::Field,
            (None, false) => Kind::Constant,
        };
        let id = self.open(site, kind);
        self.out.definition(id).body_at = value.span().start;
        let value =
            match (function, method_of.filter(|_| !site.name.starts_with(char::is_uppercase))) {
                (Some(function), Some(receiver)) => {
                    self.alias_own_name(function.own_name, scopes);
                    let function = self.function(function, NONE, receiver, Some(id));
                    self.node(Node::Function(function))
                }
                (Some(function), None) => self.named_function(function, NONE, scopes, site, id),
                (None, _) => self.expression(value, Wanted::held()),
            };
        self.close();
        let declaration =
            Declaration { statics: scopes.statics(), ..Declaration::of_value(Some(id), value) };
        self.declare(scopes, site, declaration);
        declaration
    }

    /// The symbol in `Name.prototype`.
    fn prototype_of(&self, it: &MemberExpression<'a>) -> Option<Scopes> {
        let name = it
            .object()
            .get_identifier_reference()
            .filter(|_| it.static_property_name() == Some("prototype"))?;
        self.symbol_of(name).map(Scopes::of)
    }

    fn this_of(&mut self, holder: Node) -> NodeId {
        let holder = self.node(holder);
        self.node(Node::This(holder))
    }

    /// What an assignment to a member of `object` adds that member to.
    fn holder(&mut self, object: &Expression<'a>, value: &Expression<'a>) -> Option<Receiver> {
        if self.is_exports(object) {
            return Some(Receiver {
                this: self.this_of(Node::Exports),
                fields: EXPORTS,
                ..Receiver::default()
            });
        }
        if let Some(scopes) = object.as_member_expression().and_then(|it| self.prototype_of(it)) {
            return self.is_javascript.then(|| self.prototype_receiver(scopes));
        }
        if let Expression::StaticMemberExpression(it) = object
            && (it.object.is_identifier_reference() || self.is_exports(&it.object))
        {
            let key = (self.holder(&it.object, value)?.fields, hash_of(&it.property.name));
            let scopes = *self.added.get(&key).filter(|_| self.frames.is_empty())?;
            return Some(self.static_receiver(scopes));
        }
        let Expression::Identifier(name) = object else { return None };
        let symbol = self.symbol_of(name)?;
        let (scopes, flags) = (Scopes::of(symbol), self.scoping.symbol_flags(symbol));
        let owner = self.named.get(&scopes).copied().flatten();
        let kind = owner.map(|id| self.out.definition(id).kind());
        let is_code = flags.is_function()
            || kind == Some(Kind::Function) && !self.annotated.contains(&scopes);
        let is_open = self.is_javascript
            && owner.is_some()
            && (kind == Some(Kind::Class) || value.is_function() || self.empty.contains(&scopes));
        let is_beside = self.frames.is_empty() || !self.is_outermost(symbol);
        (is_beside && (is_code || is_open)).then(|| self.static_receiver(scopes))
    }

    fn static_receiver(&mut self, scopes: Scopes) -> Receiver {
        let this = self.this_of(Node::Symbol { scope: scopes.0, space: space::VALUE, name: "" });
        let owner = self.named.get(&scopes).copied().flatten();
        Receiver { this, fields: scopes.statics(), owner, ..Receiver::default() }
    }

    /// Lowers a statement that defines something by assignment. False if it is no such statement.
    pub fn defining_statement(&mut self, it: &ExpressionStatement<'a>) -> bool {
        if let Some(value) = self.past_module_exports(&it.expression) {
            self.root.has_fixed_exports = false;
            self.export_value(value, it.span, Export::Whole);
            return true;
        }
        let Some((target, mut value)) = assigned_member(&it.expression) else { return false };
        if let (Some(scopes), true) = (self.prototype_of(target), self.is_javascript) {
            self.begin(AstType::AssignmentExpression);
            self.member_expression(target, Wanted::role(Role::Write));
            let base = match value {
                Expression::ObjectExpression(object) => {
                    self.object(object, Wanted::held(), Some(scopes.prototype()))
                }
                _ => self.expression(value, Wanted::held()),
            };
            if !matches!(value, Expression::ObjectExpression(_)) {
                self.out.bind(scopes.prototype(), INHERITED, base);
            }
            return true;
        }
        // In `a.x = a.y = value`, the last is the definition, and the others are its other names.
        let mut targets = vec![target];
        while let Some((target, rest)) = assigned_member(value) {
            targets.push(target);
            value = rest;
        }
        let place = |target: &&MemberExpression<'a>| {
            let ((at, name), holder) =
                (target.static_property_info()?, self.holder(target.object(), value)?);
            let is_new = !self.members.contains(&(holder.fields, hash_of(name)));
            (is_new && name != "constructor" && !value.is_void())
                .then_some((Site::new(name, at.start, it.span), holder))
        };
        let Some(places) = targets.iter().map(place).collect::<Option<Vec<_>>>() else {
            return false;
        };
        self.define_members(&targets, &places, value);
        true
    }

    fn define_members(
        &mut self,
        targets: &[&MemberExpression<'a>],
        places: &[(Site, Receiver)],
        value: &Expression<'a>,
    ) {
        let Some((site, holder)) = places.last().copied() else { return };
        let is_alias = holder.fields == EXPORTS && self.is_name(value);
        for (target, (other, holder)) in targets.iter().zip(places) {
            self.members.insert((holder.fields, hash_of(other.name)));
            self.begin(AstType::AssignmentExpression);
            self.visit_expression(target.object());
            if is_alias || other.name != site.name || !self.frames.is_empty() {
                self.out.token(other.name);
            }
        }
        let target = if is_alias {
            self.exported_name(site.name, value)
        } else {
            let scopes = self.new_scopes();
            if let Some(id) = self.define_value(value, scopes, site, Some(holder)).def {
                self.adopt(id, holder);
            }
            self.added.insert((holder.fields, hash_of(site.name)), scopes);
            self.symbol_node(scopes, space::ANY)
        };
        let alias = self.node(Node::Alias(target));
        for (other, holder) in places {
            self.out.bind(holder.fields, other.name, alias);
            if self.members.insert((holder.fields, hash_of(OWN))) {
                self.out.bind(holder.fields, OWN, NONE);
            }
            if other.name != site.name {
                self.refer(site.name, other.name_at, target, Wanted::exported_as(other.name));
            }
        }
    }

    /// Names a member after what it is added to, though it lies outside that.
    fn adopt(&mut self, id: DefId, holder: Receiver) {
        let detail = self.out.node(&Holder { scope: holder.fields, is_literal: false });
        let inherited =
            holder.owner.map_or(Flags::empty(), |it| self.out.definition(it).flags & Flags::PUBLIC);
        let definition = self.out.definition(id);
        definition.parent = holder.owner.unwrap_or(definition.parent);
        definition.detail = detail;
        definition.flags |= if holder.fields == EXPORTS { Flags::PUBLIC } else { inherited };
    }

    /// Notes the base in `util.inherits(A, B)` and `Object.setPrototypeOf(A.prototype, B.prototype)`.
    pub fn inheriting_call(&mut self, it: &CallExpression<'a>) {
        let ([first, second], true) = (&it.arguments[..], self.is_javascript) else { return };
        let (Some(first), Some(second)) = (first.as_expression(), second.as_expression()) else {
            return;
        };
        let (scopes, base) = match it.callee_name() {
            Some("inherits") => {
                let base = self.path_node(second);
                (
                    first
                        .get_identifier_reference()
                        .and_then(|it| self.symbol_of(it))
                        .map(Scopes::of),
                    self.member(base, "prototype"),
                )
            }
            Some("setPrototypeOf") => (
                first.as_member_expression().and_then(|it| self.prototype_of(it)),
                self.path_node(second),
            ),
            _ => return,
        };
        scopes.into_iter().for_each(|it| self.out.bind(it.prototype(), INHERITED, base));
    }

    pub fn assignment(&mut self, it: &AssignmentExpression<'a>, wanted: Wanted) -> NodeId {
        self.begin(AstType::AssignmentExpression);
        self.choice(it.operator as u8);
        let Some(target) = it.left.as_simple_assignment_target() else {
            self.visit_assignment_target(&it.left);
            return self.expression(&it.right, Wanted::default());
        };
        let field = target.as_member_expression().filter(|it| {
            self.is_javascript && matches!(it.object(), Expression::ThisExpression(_))
        });
        let field = field
            .filter(|_| !it.right.is_void())
            .and_then(MemberExpression::static_property_info)
            .filter(|_| self.receiver.fields != super::NO_SCOPE);
        let receiver = self.receiver;
        let def = field
            .filter(|(_, name)| self.members.insert((receiver.fields, hash_of(name))))
            .map(|(at, name)| {
                let id = self.open(Site::new(name, at.start, it.span), Kind::Field);
                self.close();
                self.adopt(id, receiver);
                if let Some(owner) = receiver.owner {
                    let is_local = self.out.definition(owner).flags.contains(Flags::LOCAL);
                    self.out.definition(id).flags.set(Flags::LOCAL, is_local);
                }
                id
            });
        let variable = match target {
            SimpleAssignmentTarget::AssignmentTargetIdentifier(it) => {
                self.symbol_of(it).map(Scopes::of).filter(|it| self.untyped.contains(it))
            }
            _ => None,
        };
        let ty = self.target(target);
        let is_untyped = def.is_some() || variable.is_some();
        let wanted = if is_untyped { Wanted::held() } else { wanted.expecting(ty) };
        let value = self.expression(&it.right, wanted);
        self.forget(target);
        self.note_export(target, value);
        let value = def.and_then(|_| self.documented_at(it.span.start)).unwrap_or(value);
        match (field, variable) {
            (Some((_, name)), _) if def.is_some() => {
                self.declare_member(receiver.fields, name, Declaration::of_value(def, value))
            }
            (Some((_, name)), _) => self.note_assigned(receiver.fields, name, value),
            (_, Some(variable)) => self.note_assigned(variable.0, OWN, value),
            _ => {}
        }
        value
    }

    fn note_assigned(&mut self, scope: u32, name: &str, value: NodeId) {
        let assigned = self.node(Node::Assigned(value));
        self.out.bind(scope, name, assigned);
    }

    pub fn target(&mut self, it: &SimpleAssignmentTarget<'a>) -> NodeId {
        let wanted = Wanted::role(Role::Write);
        match (it, it.as_member_expression()) {
            (SimpleAssignmentTarget::AssignmentTargetIdentifier(it), _) => {
                self.identifier(it, space::VALUE, wanted)
            }
            (_, Some(member)) => self.member_expression(member, wanted),
            _ => {
                walk::walk_simple_assignment_target(self, it);
                NONE
            }
        }
    }
}
