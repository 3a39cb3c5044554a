//! Variables, and the patterns that declare them.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Export, Lowering, NONE, Receiver, Site};
use super::nodes::{Declaration, Node, OWN};
use crate::facts::{Kind, NodeId, Role};

/// What the names in a pattern become, if they are more than local variables.
#[derive(Clone, Copy)]
pub enum Outcome {
    Definitions(Kind, Export),
    Imports,
}

impl<'a> Lowering<'a, '_> {
    pub fn variables(&mut self, it: &VariableDeclaration<'a>, span: Span, export: Export) {
        for (position, variable) in it.declarations.iter().enumerate() {
            let start = if position == 0 { span.start } else { variable.span.start };
            let end =
                if position + 1 == it.declarations.len() { span.end } else { variable.span.end };
            self.variable(variable, it.kind, Span::new(start, end), export);
        }
    }

    fn variable(
        &mut self,
        it: &VariableDeclarator<'a>,
        keyword: VariableDeclarationKind,
        span: Span,
        export: Export,
    ) {
        let kind = if keyword.is_const() { Kind::Constant } else { Kind::Variable };
        let name = it.id.get_binding_identifier();
        let is_fixed = name
            .and_then(|it| it.symbol_id.get())
            .is_none_or(|it| !self.scoping.symbol_is_mutated(it));
        let is_import = is_fixed
            && export == Export::No
            && it.type_annotation.is_none()
            && it.init.as_ref().is_some_and(|it| self.is_import(it));
        if let Some(name) = name.filter(|_| !is_import) {
            let is_code =
                |it: &Expression| it.is_function() || matches!(it, Expression::ClassExpression(_));
            let is_outermost = name.symbol_id.get().is_some_and(|it| self.is_outermost(it));
            if is_outermost || is_fixed && it.init.as_ref().is_some_and(is_code) {
                return self.defined_variable(it, name, keyword, Site::of(name, span, export));
            }
        }
        self.begin(AstType::VariableDeclarator);
        self.keyword(keyword);
        let declared = self.annotation(it.type_annotation.as_deref());
        let alias = name.filter(|_| is_import).map_or("", |it| it.name.as_str());
        let is_held = declared.is_none() && name.is_some();
        let wanted = Wanted { ty: declared.unwrap_or(NONE), is_held, alias, ..Wanted::default() };
        let value = it.init.as_ref().map(|value| self.expression(value, wanted));
        if declared.is_none() && value.is_none_or(|it| it == self.nothing) && name.is_some() {
            let scopes = self.scopes_of(name);
            self.untyped.insert(scopes);
        }
        if let (Some(name), Some(value), true) = (name, &it.init, keyword.is_const()) {
            self.name_condition(name, value);
        }
        let outcome = if is_import { Outcome::Imports } else { Outcome::Definitions(kind, export) };
        let documented = self.documented_at(span.start).filter(|_| !is_import);
        self.pattern(
            &it.id,
            declared.or(documented).or(value).unwrap_or(self.nothing),
            Some(outcome),
        );
        self.end();
    }

    fn defined_variable(
        &mut self,
        it: &VariableDeclarator<'a>,
        name: &BindingIdentifier<'a>,
        keyword: VariableDeclarationKind,
        mut site: Site,
    ) {
        let scopes = self.scopes_of(Some(name));
        self.local_name_token(name);
        let init = it.init.as_ref().map(|value| match self.past_module_exports(value) {
            Some(value) => {
                site.export = Export::Whole;
                value
            }
            None => value,
        });
        if let (Some(Expression::ClassExpression(class)), None) = (init, &it.type_annotation) {
            self.class(class, scopes, site);
            return;
        }
        let function = init.and_then(Callable::of);
        let kind = match function {
            Some(_) => Kind::Function,
            None if keyword.is_const() => Kind::Constant,
            None => Kind::Variable,
        };
        let (id, calls) = (self.open(site, kind), self.calls);
        self.named.entry(scopes).or_insert(Some(id));
        let declared = self.in_signature(|this| {
            this.keyword(keyword);
            this.annotation(it.type_annotation.as_deref())
        });
        let ty = declared.unwrap_or(NONE);
        self.annotated.extend(declared.map(|_| scopes));
        self.empty.extend(init.filter(|it| is_empty_object(it)).map(|_| scopes));
        self.out.definition(id).body_at = init.map_or(site.span.end, |it| it.span().start);
        let value = match (function, init) {
            (Some(function), _) => Some(self.named_function(function, ty, scopes, site, id)),
            (_, Some(value)) => Some(self.with_receiver(Receiver::default(), |this| {
                this.expression(value, Wanted::held().expecting(ty))
            })),
            _ => None,
        };
        self.close();
        if declared.is_none() && value.is_none_or(|it| it == self.nothing) {
            self.untyped.insert(scopes);
        }
        // First values are worked out in order, and a call may have effects.
        if self.calls > calls && function.is_none() {
            self.out.token(site.name);
        }
        let documented = self.documented_at(site.span.start).filter(|_| function.is_none());
        let value = declared.or(documented).or(value).unwrap_or(self.nothing);
        self.declare(
            scopes,
            site,
            Declaration { statics: scopes.statics(), ..Declaration::of_value(Some(id), value) },
        );
    }

    pub fn pattern(&mut self, it: &BindingPattern<'a>, value: NodeId, outcome: Option<Outcome>) {
        self.nested(|this| {
            this.lower_pattern(it, value, outcome);
            this.end();
            NONE
        });
    }

    fn lower_pattern(&mut self, it: &BindingPattern<'a>, value: NodeId, outcome: Option<Outcome>) {
        match it {
            BindingPattern::BindingIdentifier(name) => self.bind_name(name, value, outcome),
            BindingPattern::AssignmentPattern(it) => {
                self.begin(AstType::AssignmentPattern);
                self.pattern(&it.left, value, outcome);
                self.expression(&it.right, Wanted::default().expecting(value));
            }
            BindingPattern::ObjectPattern(it) => {
                self.begin(AstType::ObjectPattern);
                for property in &it.properties {
                    let member = self.key(&property.key, property.computed).map_or(NONE, |name| {
                        let member = self.member(value, &name);
                        let local =
                            property.value.get_identifier_name().map_or("", |it| it.as_str());
                        let wanted = match outcome {
                            Some(Outcome::Imports) => {
                                Wanted { alias: local, ..Wanted::role(Role::Import) }
                            }
                            _ => Wanted::default(),
                        };
                        self.refer(&name, property.key.span().start, member, wanted);
                        member
                    });
                    self.pattern(&property.value, member, outcome);
                }
                self.rest(it.rest.as_deref(), value, outcome);
            }
            BindingPattern::ArrayPattern(it) => {
                self.begin(AstType::ArrayPattern);
                for (position, item) in it.elements.iter().enumerate() {
                    self.flags(&[item.is_some()]);
                    let index = if value == NONE { NONE } else { self.number(position as f64) };
                    let part = self.wrap(value, |object| Node::Index { object, index });
                    item.iter().for_each(|item| self.pattern(item, part, outcome));
                }
                self.rest(it.rest.as_deref(), value, outcome);
            }
        }
    }

    fn rest(
        &mut self,
        it: Option<&BindingRestElement<'a>>,
        value: NodeId,
        outcome: Option<Outcome>,
    ) {
        if let Some(rest) = it {
            self.begin(AstType::BindingRestElement);
            self.pattern(
                &rest.argument,
                value,
                outcome.filter(|it| !matches!(it, Outcome::Imports)),
            );
        }
    }

    fn bind_name(&mut self, name: &BindingIdentifier<'a>, value: NodeId, outcome: Option<Outcome>) {
        self.binding_token(name);
        let scopes = self.scopes_of(Some(name));
        match outcome {
            Some(Outcome::Imports) => {
                self.named.insert(scopes, None);
                let alias = self.node(Node::Alias(value));
                self.out.bind(scopes.0, OWN, alias);
            }
            Some(Outcome::Definitions(kind, export))
                if name.symbol_id.get().is_some_and(|it| self.is_outermost(it)) =>
            {
                let site = Site::of(name, name.span, export);
                let id = self.open(site, kind);
                self.close();
                self.declare(scopes, site, Declaration::of_value(Some(id), value));
            }
            _ if value == NONE => {}
            _ => {
                self.declare_member(scopes.0, OWN, Declaration::of_value(None, value));
            }
        }
    }

    /// Hashes a key, and gives its name unless it is computed.
    pub fn key(
        &mut self,
        key: &PropertyKey<'a>,
        is_computed: bool,
    ) -> Option<std::borrow::Cow<'a, str>> {
        let name = key_name(key, is_computed);
        match &name {
            Some(name) => self.out.token(name),
            None => self.visit_property_key(key),
        }
        name
    }
}

pub fn key_name<'a>(key: &PropertyKey<'a>, is_computed: bool) -> Option<std::borrow::Cow<'a, str>> {
    match key {
        PropertyKey::PrivateIdentifier(it) => Some(format!("#{}", it.name).into()),
        PropertyKey::StringLiteral(it) => Some(it.value.as_str().into()),
        _ if is_computed => None,
        _ => key.static_name(),
    }
}

pub fn is_empty_object(it: &Expression) -> bool {
    match it {
        Expression::ObjectExpression(it) => it.properties.is_empty(),
        Expression::CallExpression(it) => it.callee.is_specific_member_access("Object", "create"),
        _ => false,
    }
}
