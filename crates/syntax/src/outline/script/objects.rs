//! Object literals.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Lowering, NONE, Receiver, Site};
use super::nodes::{Declaration, EXPORTS, Holder, INHERITED, Node, OWN, Shape};
use crate::facts::{DefId, Flags, Kind, NodeId, Role, hash_of};

/// So many values are enough to tell the type of `table[key]`.
const MOST_VALUES: usize = 16;

#[derive(Clone, Copy)]
struct Literal<'n> {
    scope: u32,
    /// The scope under which what is expected of it is bound.
    expectation: u32,
    wanted: Wanted<'n>,
    receiver: Receiver,
}

impl<'a> Lowering<'a, '_> {
    /// Its members go `into` a scope that exists already, if it is `module.exports` or a prototype.
    pub fn object(
        &mut self,
        it: &ObjectExpression<'a>,
        wanted: Wanted,
        into: Option<u32>,
    ) -> NodeId {
        self.begin(AstType::ObjectExpression);
        let scopes = self.new_scopes();
        let (scope, expectation) = (into.unwrap_or(scopes.statics()), scopes.prototype());
        if wanted.ty != NONE {
            self.out.bind(expectation, OWN, wanted.ty);
        }
        let mut values = it.properties.iter().filter_map(|it| Some(&it.as_property()?.value));
        let has_methods = values.any(|it| matches!(it, Expression::FunctionExpression(_)));
        let this = match wanted.ty {
            _ if !has_methods => NONE,
            NONE => self.node(Node::Later(scopes.0)),
            expected if self.is_javascript => {
                let own = self.node(Node::Later(scopes.0));
                self.node(Node::Intersection(vec![own, expected]))
            }
            expected => expected,
        };
        let literal = Literal {
            scope,
            expectation,
            wanted,
            receiver: Receiver { this, ..Receiver::default() },
        };
        let mut shape = Shape { scope, ..Shape::default() };
        for property in &it.properties {
            match property {
                ObjectPropertyKind::SpreadProperty(spread) => {
                    self.begin(AstType::SpreadElement);
                    let base = self.expression(&spread.argument, wanted.passed_on());
                    shape.bases.insert(0, base);
                    into.into_iter().for_each(|scope| self.out.bind(scope, INHERITED, base));
                }
                ObjectPropertyKind::ObjectProperty(it) => {
                    shape.values.push(self.property(it, literal))
                }
            }
        }
        shape.values.truncate(MOST_VALUES);
        let node = self.node(Node::Shape(shape));
        if has_methods {
            self.out.bind(scopes.0, OWN, node);
        }
        node
    }

    fn property(&mut self, it: &ObjectProperty<'a>, literal: Literal) -> NodeId {
        let Literal { scope, wanted, .. } = literal;
        self.begin(AstType::ObjectProperty);
        self.choice(it.kind as u8);
        let Some(name) = self.key(&it.key, it.computed) else {
            let ty = self.wrap(wanted.ty, |object| Node::Index { object, index: NONE });
            return self.property_value(it, literal, ty, None);
        };
        let at = it.key.span().start;
        self.members.extend(wanted.is_held.then(|| (scope, hash_of(&name))));
        if scope == EXPORTS && self.is_name(&it.value) {
            return self.export_name(&name, &it.value);
        }
        let expected =
            self.wrap(wanted.ty, |expected| Node::Key { expected, name: &name, literal: scope });
        if expected != NONE {
            self.refer(&name, at, expected, Wanted::role(Role::Write));
        }
        let kind = if it.value.is_function() { Kind::Method } else { Kind::Field };
        let holder = Holder { scope: literal.expectation, is_literal: true };
        let def =
            wanted.is_held.then(|| self.open_member(Site::new(&name, at, it.span), kind, holder));
        // The calls in a function's plain data are that function's own.
        let is_shallow = kind == Kind::Field && !self.frames.is_empty();
        if let Some(id) = def {
            self.out.definition(id).body_at = it.value.span().start;
            let mut flags = Flags::empty();
            flags.set(Flags::PROPERTY, it.kind != PropertyKind::Init);
            flags.set(Flags::PUBLIC, scope == EXPORTS);
            self.flag(id, flags);
        }
        if def.is_some() && is_shallow {
            self.close();
        }
        let value = self.property_value(it, literal, expected, def);
        if def.is_some() && !is_shallow {
            self.close_as_part();
        }
        let is_fallback = it.kind == PropertyKind::Set;
        self.declare_member(
            scope,
            &name,
            Declaration { is_fallback, ..Declaration::of_value(def, value) },
        );
        value
    }

    fn property_value(
        &mut self,
        it: &ObjectProperty<'a>,
        literal: Literal,
        ty: NodeId,
        def: Option<DefId>,
    ) -> NodeId {
        let Some(function) = Callable::of(&it.value) else {
            return self.expression(&it.value, literal.wanted.expecting(ty));
        };
        let expected = if it.kind == PropertyKind::Init { ty } else { NONE };
        let function = self.function(function, expected, literal.receiver, def);
        match it.kind {
            PropertyKind::Init => self.node(Node::Function(function)),
            PropertyKind::Get => function.returns,
            PropertyKind::Set => function.parameters.first().copied().unwrap_or(NONE),
        }
    }
}
