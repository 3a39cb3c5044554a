//! Functions of every form, and their types.

use oxc_ast::AstType;
use oxc_ast::ast::{self, *};
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::callable::Callable;
use super::calls::Usage;
use super::expressions::Wanted;
use super::lowering::{Export, Frame, Lowering, NONE, Receiver, Scopes, Site};
use super::nodes::{Declaration, Function, Node, OWN, Shape, space};
use crate::facts::{
    DefId, Flags, Kind, NameId, NodeId, Parameter, Passing, Signature, hash_of, type_hash,
};

impl<'a> Lowering<'a, '_> {
    /// A function that is no definition.
    pub fn callback(&mut self, it: Callable<'_, 'a>, expected: NodeId) -> NodeId {
        let function = self.function(it, expected, Receiver::default(), None);
        let node = self.node(Node::Function(function));
        if let Some(name) = it.own_name {
            let scopes = self.scopes_of(Some(name));
            self.declare_member(scopes.0, OWN, Declaration::of_value(None, node));
        }
        node
    }

    pub fn function_declaration(&mut self, it: &ast::Function<'a>, span: Span, export: Export) {
        let unnamed = Site { export, ..Site::new("default", it.span.start, span) };
        let site = it.id.as_ref().map_or(unnamed, |id| Site::of(id, span, export));
        let scopes = self.scopes_of(it.id.as_ref());
        it.id.iter().for_each(|id| self.local_name_token(id));
        let id = self.open(site, Kind::Function);
        let is_fallback = self.note_overload(scopes.0, site.name, id, it.body.is_some());
        let value = self.named_function(it.into(), NONE, scopes, site, id);
        self.close();
        let statics = scopes.statics();
        self.declare(
            scopes,
            site,
            Declaration { statics, is_fallback, ..Declaration::of_value(Some(id), value) },
        );
    }

    /// The hash of what is around a local definition has to tell it from its neighbours.
    pub fn local_name_token(&mut self, name: &BindingIdentifier) {
        if name.symbol_id.get().is_some_and(|it| !self.is_outermost(it)) {
            self.binding_token(name);
        }
    }

    /// The function that the open definition `id` is. In JavaScript it may be a constructor.
    pub fn named_function(
        &mut self,
        it: Callable<'_, 'a>,
        expected: NodeId,
        scopes: Scopes,
        site: Site,
        id: DefId,
    ) -> NodeId {
        self.named.entry(scopes).or_insert(Some(id));
        let mut receiver = Receiver::default();
        if self.is_javascript && !it.is_arrow && site.name.starts_with(char::is_uppercase) {
            receiver = self.prototype_receiver(scopes);
            self.instances.insert(scopes, receiver.this);
        }
        self.alias_own_name(it.own_name, scopes);
        let function = self.function(it, expected, receiver, Some(id));
        self.node(Node::Function(Function { instance: receiver.this, ..function }))
    }

    /// The inner name in `const a = function b() {}`.
    pub fn alias_own_name(&mut self, name: Option<&BindingIdentifier>, scopes: Scopes) {
        if let Some(own) = name.map(|it| self.scopes_of(Some(it))).filter(|own| *own != scopes) {
            let (id, own_name) =
                (self.out.current(), self.out.name(name.map_or("", |it| &it.name)));
            let definition = self.out.definition(id);
            if definition.alias == NameId::default() && definition.name != own_name {
                definition.alias = own_name;
            }
            let outer = self.symbol_node(scopes, space::ANY);
            let alias = self.node(Node::Alias(outer));
            self.out.bind(own.0, OWN, alias);
        }
    }

    pub fn prototype_receiver(&mut self, scopes: Scopes) -> Receiver {
        let fields = scopes.prototype();
        let this = self.node(Node::Shape(Shape { scope: fields, ..Shape::default() }));
        Receiver {
            this,
            fields,
            owner: self.named.get(&scopes).copied().flatten(),
            ..Receiver::default()
        }
    }

    /// Flags the signatures of an overloaded function. True for the body behind them.
    pub fn note_overload(&mut self, scope: u32, name: &str, id: DefId, has_body: bool) -> bool {
        let key = (scope, hash_of(name));
        let earlier = self.overloaded.take().filter(|it| (it.0, it.1) == key);
        if let Some((_, _, earlier)) = earlier {
            self.flag(earlier, Flags::OVERLOAD);
            self.flag(id, Flags::OVERLOAD);
        }
        self.overloaded = Some((key.0, key.1, id)).filter(|_| !has_body);
        has_body && earlier.is_some()
    }

    /// `def` is the open definition, if this function is what it defines.
    pub fn function(
        &mut self,
        it: Callable<'_, 'a>,
        expected: NodeId,
        receiver: Receiver,
        def: Option<DefId>,
    ) -> Function {
        let (outer, known) = (self.receiver, self.narrowings.len());
        let doc = def.map_or("", |_| self.docs.latest);
        if !it.is_arrow {
            self.receiver = receiver;
        }
        let was_in_signature = self.out.in_signature(true);
        self.out.in_signature(was_in_signature || def.is_some());
        self.begin(AstType::Function);
        self.flags(&[it.is_arrow, it.is_async, it.is_generator, it.body_at().is_some()]);
        it.own_name.iter().for_each(|name| self.binding_token(name));
        // What is declared in the header of a function with a body is local to it.
        self.frames
            .extend(it.body_at().map(|_| Frame { is_arrow: it.is_arrow, ..Frame::default() }));
        let mut function = self.header(it, expected, doc);
        let documented = self.documented(doc, &["returns", "return"], None);
        self.out.in_signature(was_in_signature);
        let mut is_opaque = false;
        if it.body_at().is_some() {
            let result = if it.returns.is_some() {
                function.returns
            } else {
                self.wrap(expected, Node::ResultOf)
            };
            let expected = if it.is_async { self.wrap(result, Node::Await) } else { result };
            if let Some(frame) = self.frames.last_mut() {
                (frame.expected, frame.is_annotated) = (expected, it.returns.is_some());
            }
            it.block.iter().for_each(|body| self.visit_function_body(body));
            it.value.iter().for_each(|value| self.returned(value));
            let frame = self.frames.pop().unwrap_or_default();
            is_opaque = frame.uses_arguments;
            if let Some(result) = documented {
                function.returns = result;
            } else if it.returns.is_none() && !it.is_generator {
                let result = self.union(frame.returns);
                function.returns =
                    if it.is_async { self.node(Node::Promise(result)) } else { result };
            }
        }
        self.end();
        self.receiver = outer;
        self.narrowings.truncate(known);
        if let Some(id) = def {
            // Its callers go by the type that it is declared to have.
            self.describe(id, it, is_opaque || expected != NONE);
        }
        function
    }

    pub fn returned(&mut self, value: &Expression<'a>) {
        let frame = self.frames.last();
        let (ty, is_held) = frame.map_or((NONE, false), |it| (it.expected, !it.is_annotated));
        let usage = Usage { is_returned: true, ..Usage::default() };
        let node = self.expression(value, Wanted { ty, is_held, usage, ..Wanted::default() });
        self.frames.last_mut().into_iter().for_each(|frame| frame.returns.push(node));
    }

    fn header(&mut self, it: Callable<'_, 'a>, expected: NodeId, doc: &str) -> Function {
        let mut function = Function {
            type_parameters: self.type_parameters(it.type_parameters),
            ..Function::default()
        };
        if let Some(this) = it.this {
            self.begin(AstType::TSThisParameter);
            self.receiver.this = self.annotation(this.type_annotation.as_deref()).unwrap_or(NONE);
        }
        for (position, parameter) in (0..).zip(&it.parameters.items) {
            let given = self.wrap(expected, |function| Node::ParameterOf { function, position });
            let name = parameter.pattern.get_identifier_name().map(|it| it.as_str());
            let documented = name.and_then(|_| self.documented(doc, &["param"], name));
            function.parameters.push(self.parameter(parameter, given, documented));
            if !parameter.optional && parameter.initializer.is_none() {
                function.required = position + 1;
            }
        }
        if let Some(rest) = &it.parameters.rest {
            self.begin(AstType::FormalParameterRest);
            self.visit_decorators(&rest.decorators);
            let ty = self.annotation(rest.type_annotation.as_deref()).unwrap_or(NONE);
            self.pattern(&rest.rest.argument, ty, None);
            function.rest = Some(ty);
        }
        self.end();
        function.returns = self.annotation(it.returns).unwrap_or(NONE);
        if let Some(TSType::TSTypePredicate(predicate)) = it.returns.map(|it| &it.type_annotation) {
            let position = match &predicate.parameter_name {
                TSTypePredicateName::Identifier(name) => it
                    .parameters
                    .items
                    .iter()
                    .position(|it| it.pattern.get_identifier_name() == Some(name.name)),
                TSTypePredicateName::This(_) => None,
            };
            self.choice(position.map_or(u8::MAX, |it| it as u8));
            function.predicate = Some((position.map(|it| it as u32), function.returns));
            function.returns = self.primitive;
        }
        function
    }

    /// Gives its declared type. Inside the function it may also have the type that is `given` to it.
    fn parameter(
        &mut self,
        it: &FormalParameter<'a>,
        given: NodeId,
        documented: Option<NodeId>,
    ) -> NodeId {
        self.begin(AstType::FormalParameter);
        self.flags(&[it.optional, it.readonly, it.r#override, it.initializer.is_some()]);
        self.accessibility(it.accessibility);
        self.visit_decorators(&it.decorators);
        let declared = self.annotation(it.type_annotation.as_deref()).or(documented);
        let wanted = Wanted::default().expecting(declared.unwrap_or(given));
        let default = it.initializer.as_ref().map(|value| self.expression(value, wanted));
        let ty = declared.or(default.filter(|_| given == NONE));
        self.pattern(&it.pattern, ty.unwrap_or(given), None);
        ty.unwrap_or(NONE)
    }

    pub fn describe(&mut self, id: DefId, it: Callable<'_, 'a>, is_opaque: bool) {
        let name = |pattern: &BindingPattern<'a>| {
            pattern.get_identifier_name().map_or("", |it| it.as_str())
        };
        let source = self.source;
        let text = |it: Option<&TSTypeAnnotation>| {
            it.map_or("", |it| it.type_annotation.span().source_text(source))
        };
        let fixed = it.parameters.items.iter().map(|it| Parameter {
            name: name(&it.pattern),
            passing: Passing::Position,
            is_optional: it.optional
                || it.initializer.is_some()
                || text(it.type_annotation.as_deref()).split('|').any(|it| it.trim() == "void"),
            type_hash: type_hash(text(it.type_annotation.as_deref())),
        });
        let rest = it.parameters.rest.iter().map(|it| Parameter {
            name: name(&it.rest.argument),
            passing: Passing::OtherPositions,
            is_optional: true,
            type_hash: type_hash(text(it.type_annotation.as_deref())),
        });
        let (parameters, is_async) = (fixed.chain(rest).collect(), it.is_async && !it.is_generator);
        let signature = Signature { parameters, is_async, is_opaque, ..Signature::default() };
        let signature = self.out.node(&signature.giving(text(it.returns)));
        let definition = self.out.definition(id);
        definition.parameters = signature;
        definition.body_at = it.body_at().unwrap_or(definition.end);
    }
}
