//! Classes.

use oxc_ast::ast::*;
use oxc_ast_visit::Visit;

use super::expressions::Wanted;
use super::lowering::{Export, Frame, Lowering, NONE, Receiver, Scopes, Site};
use super::nodes::{Call, Declaration, Form, Function, Node, OWN, Shape, space};
use super::variables::key_name;
use crate::facts::{Flags, Kind, NodeId, Role, hash_of};

/// So many arguments of an inherited constructor have an expected type.
const INHERITED_PARAMETERS: u32 = 4;

impl<'a> Lowering<'a, '_> {
    pub fn class_declaration(&mut self, it: &Class<'a>, span: Span, export: Export) {
        let start = it.decorators.first().map_or(span.start, |it| it.span.start.min(span.start));
        let span = Span::new(start, span.end);
        let unnamed = Site { export, ..Site::new("default", it.span.start, span) };
        let site = it.id.as_ref().map_or(unnamed, |id| Site::of(id, span, export));
        let scopes = self.scopes_of(it.id.as_ref());
        it.id.iter().for_each(|id| self.local_name_token(id));
        self.class(it, scopes, site);
    }

    pub fn class_expression(&mut self, it: &Class<'a>) -> NodeId {
        let unnamed = Site::new("class", it.span.start, it.span);
        let site = it.id.as_ref().map_or(unnamed, |id| Site::of(id, it.span, Export::No));
        let scopes = self.scopes_of(it.id.as_ref());
        self.frames.push(Frame::default());
        self.class(it, scopes, site);
        self.frames.pop();
        self.symbol_node(scopes, space::VALUE)
    }

    pub fn class(&mut self, it: &Class<'a>, scopes: Scopes, site: Site) -> Declaration {
        let id = self.open(site, Kind::Class);
        self.named.entry(scopes).or_insert(Some(id));
        self.alias_own_name(it.id.as_ref(), scopes);
        self.out.definition(id).body_at = it.body.span.start;
        self.flag(id, if it.decorators.is_empty() { Flags::empty() } else { Flags::ENTRY });
        self.flag(id, if it.r#abstract { Flags::ABSTRACT } else { Flags::empty() });
        let mut instance = Shape { scope: scopes.prototype(), ..Shape::default() };
        let mut statics = Shape { scope: scopes.statics(), ..Shape::default() };
        let mut receiver = Receiver { owner: Some(id), ..Receiver::default() };

        let before = self.out.in_signature(true);
        self.flags(&[it.r#abstract, it.declare, it.heritage.is_some()]);
        self.visit_decorators(&it.decorators);
        let parameters = self.type_parameters(it.type_parameters.as_deref());
        let inherited = self.new_scopes().0;
        if let Some(heritage) = &it.heritage {
            let callee = self.expression(
                &heritage.expression,
                Wanted { is_held: true, ..Wanted::role(Role::Base) },
            );
            let type_arguments = self.type_arguments(heritage.type_arguments.as_deref());
            let call =
                Call { callee, type_arguments, is_open: true, form: Form::New, ..Call::default() };
            (receiver.base_class, receiver.base) = (callee, self.node(Node::Call(call)));
            receiver.base_name = match &heritage.expression {
                Expression::Identifier(it) => it.span,
                Expression::StaticMemberExpression(it) => it.property.span,
                _ => Span::default(),
            };
            self.out.bind(inherited, OWN, receiver.base);
            instance.bases.push(receiver.base);
            statics.bases.push(callee);
        }
        for it in &it.implements {
            instance.implements.push(self.type_reference(
                &it.expression,
                it.type_arguments.as_deref(),
                Role::Base,
            ));
        }
        self.out.in_signature(before);

        let name = self.symbol_node(scopes, space::TYPE);
        let own = self.node(Node::Apply { name, arguments: parameters.clone() });
        let class = self.symbol_node(scopes, space::VALUE);
        let receivers = [
            Receiver { this: self.node(Node::This(own)), fields: instance.scope, ..receiver },
            Receiver {
                this: self.node(Node::This(class)),
                fields: statics.scope,
                base: receiver.base_class,
                ..receiver
            },
        ];
        for member in &it.body.body {
            let scope = receivers[usize::from(member.r#static())].fields;
            let name = member.property_key().and_then(|key| key_name(key, member.computed()));
            self.members.extend(name.map(|name| (scope, hash_of(&name))));
        }
        let mut constructors = Vec::new();
        for member in &it.body.body {
            let receiver = receivers[usize::from(member.r#static())];
            self.with_receiver(receiver, |this| match member {
                ClassElement::TSIndexSignature(it) => {
                    instance.index = Some(this.index_signature(it))
                }
                ClassElement::StaticBlock(it) => {
                    this.frames.push(Frame::default());
                    this.with_receiver(receivers[1], |this| this.visit_static_block(it));
                    this.frames.pop();
                }
                _ => constructors.extend(this.class_member(member)),
            });
        }
        if constructors.is_empty() {
            let positions = 0..if it.heritage.is_some() { INHERITED_PARAMETERS } else { 0 };
            let parameters = positions
                .map(|position| self.node(Node::Argument { call: inherited, position }))
                .collect();
            constructors.push(Function { parameters, rest: Some(NONE), ..Function::default() });
        }
        for function in constructors {
            let function =
                Function { type_parameters: parameters.clone(), returns: own, ..function };
            statics.constructs.push(self.node(Node::Function(function)));
        }
        self.close();

        let [body, value] = [instance, statics].map(|shape| self.shape(shape));
        let ty = self.node(Node::Generic { parameters, body });
        let declaration = Declaration {
            spaces: space::VALUE | space::TYPE,
            ty,
            statics: scopes.statics(),
            ..Declaration::of_value(Some(id), value)
        };
        self.declare(scopes, site, declaration);
        declaration
    }
}
