//! Interfaces, aliases, enums, and the members of types.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Block, Lowering, NONE, Receiver, Site};
use super::nodes::{Declaration, GLOBALS, Holder, Node, SHAPE, Shape, space};
use crate::facts::{DefId, Flags, Kind, NodeId, Role};

const MOST_COMPARED: usize = 10;

impl<'a> Lowering<'a, '_> {
    pub fn shape(&mut self, shape: Shape) -> NodeId {
        let (scope, has_bases) = (shape.scope, shape.bases.len() + shape.implements.len() > 0);
        let node = self.node(Node::Shape(shape));
        if has_bases {
            self.out.bind(scope, SHAPE, node);
        }
        node
    }

    pub fn interface(&mut self, it: &TSInterfaceDeclaration<'a>, site: Site) {
        let scopes = self.scopes_of(Some(&it.id));
        self.local_name_token(&it.id);
        let id = self.open(site, Kind::Trait);
        self.out.definition(id).body_at = it.body.span.start;
        let (parameters, mut bases): (_, Vec<_>) = self.in_signature(|this| {
            let parameters = this.type_parameters(it.type_parameters.as_deref());
            let base = |it: &TSInterfaceHeritage<'a>| {
                this.type_reference(&it.type_name, it.type_arguments.as_deref(), Role::Base)
            };
            (parameters, it.extends.iter().map(base).collect())
        });
        // A global one, or one in a package's block, may add to an interface from outside.
        if self.blocks.last().is_some_and(|it| it.exports == GLOBALS || it.merged != NONE) {
            bases.push(self.node(Node::External));
        }
        let name = self.symbol_node(scopes, space::TYPE);
        let own = self.node(Node::Apply { name, arguments: parameters.clone() });
        let receiver = Receiver { this: self.node(Node::This(own)), ..Receiver::default() };
        let shape = self.with_receiver(receiver, |this| this.signatures(&it.body.body, false));
        let body = self.shape(Shape { bases, ..shape });
        self.declare_type(&it.id, site, id, Node::Generic { parameters, body });
    }

    pub fn type_alias(&mut self, it: &TSTypeAliasDeclaration<'a>, site: Site) {
        self.local_name_token(&it.id);
        let id = self.open(site, Kind::Type);
        let (parameters, body) = self.in_signature(|this| {
            (this.type_parameters(it.type_parameters.as_deref()), this.ty(&it.type_annotation))
        });
        self.declare_type(&it.id, site, id, Node::Generic { parameters, body });
    }

    fn declare_type(&mut self, name: &BindingIdentifier, site: Site, id: DefId, ty: Node) {
        self.close();
        let (scopes, ty) = (self.scopes_of(Some(name)), self.node(ty));
        self.declare(
            scopes,
            site,
            Declaration { def: Some(id), spaces: space::TYPE, ty, ..Declaration::default() },
        );
    }

    pub fn enumeration(&mut self, it: &TSEnumDeclaration<'a>, site: Site) {
        let scopes = self.scopes_of(Some(&it.id));
        self.local_name_token(&it.id);
        let (id, statics) = (self.open(site, Kind::Type), scopes.statics());
        self.out.definition(id).body_at = it.body.span.start;
        self.flags(&[it.r#const, it.declare]);
        let merged = self.blocks.last().map_or(NONE, |it| it.merged);
        self.blocks.push(Block { exports: statics, exports_all: false, merged });
        for member in &it.body.members {
            let name = member.id.static_name();
            self.out.token(&name);
            let site = Site::new(&name, member.id.span().start, member.span);
            let def =
                self.open_member(site, Kind::Variant, Holder { scope: statics, is_literal: false });
            member.initializer.iter().for_each(|it| _ = self.expression(it, Wanted::default()));
            // A variant with no value of its own takes it from those before it.
            self.close_as_part();
            let value = self.text(&format!("{}.{name}", it.id.name));
            let spaces = space::VALUE | space::TYPE;
            self.declare_member(
                statics,
                &name,
                Declaration { spaces, ty: value, ..Declaration::of_value(Some(def), value) },
            );
        }
        self.blocks.pop();
        self.close();
        self.declare(
            scopes,
            site,
            Declaration {
                def: Some(id),
                spaces: space::ANY,
                ty: self.primitive,
                statics,
                value: self.nothing,
                is_fallback: false,
            },
        );
    }

    /// A literal's members also count as the code of what is around it. An interface's do not.
    pub fn signatures(&mut self, members: &[TSSignature<'a>], is_literal: bool) -> Shape {
        let mut shape = Shape { scope: self.new_scopes().0, ..Shape::default() };
        for member in members {
            match member {
                TSSignature::TSIndexSignature(it) => shape.index = Some(self.index_signature(it)),
                TSSignature::TSCallSignatureDeclaration(it) => {
                    let header = Callable::header(
                        it.type_parameters.as_deref(),
                        it.this_param.as_deref(),
                        &it.params,
                        it.return_type.as_deref(),
                    );
                    shape.calls.push(self.function_type(header));
                }
                TSSignature::TSConstructSignatureDeclaration(it) => {
                    self.begin(AstType::TSConstructSignatureDeclaration);
                    let header = Callable::header(
                        it.type_parameters.as_deref(),
                        None,
                        &it.params,
                        it.return_type.as_deref(),
                    );
                    shape.constructs.push(self.function_type(header));
                }
                TSSignature::TSPropertySignature(it) => {
                    let member = (&it.key, it.computed, it.span, Kind::Field);
                    let id = self.signature(member, shape.scope, is_literal, |this, _| {
                        this.flags(&[it.optional, it.readonly]);
                        this.annotation(it.type_annotation.as_deref()).unwrap_or(NONE)
                    });
                    self.flag(id, if it.optional { Flags::empty() } else { Flags::ABSTRACT });
                    shape.members.push((id, !it.optional && !it.computed));
                }
                TSSignature::TSMethodSignature(it) => {
                    let member = (&it.key, it.computed, it.span, Kind::Method);
                    let id = self.signature(member, shape.scope, is_literal, |this, id| {
                        this.method_signature(it, shape.scope, id)
                    });
                    shape.members.push((id, !it.optional && !it.computed));
                }
            }
        }
        shape.members.truncate(MOST_COMPARED);
        shape
    }

    fn signature(
        &mut self,
        (key, is_computed, span, kind): (&PropertyKey<'a>, bool, Span, Kind),
        scope: u32,
        is_literal: bool,
        lower: impl FnOnce(&mut Self, DefId) -> NodeId,
    ) -> DefId {
        let name = self.member_name(key, is_computed);
        if is_literal || kind == Kind::Field || !self.frames.is_empty() {
            self.out.token(&name);
        }
        let id = self.open_member(
            Site::new(&name, key.span().start, span),
            kind,
            Holder { scope, is_literal: false },
        );
        key.as_expression()
            .filter(|_| is_computed)
            .into_iter()
            .for_each(|it| self.visit_expression(it));
        let value = self.in_signature(|this| lower(this, id));
        if is_literal {
            self.close_as_part()
        } else {
            self.close()
        }
        self.declare_member(scope, &name, Declaration::of_value(Some(id), value));
        id
    }

    fn method_signature(&mut self, it: &TSMethodSignature<'a>, scope: u32, id: DefId) -> NodeId {
        self.choice(it.kind as u8);
        self.flags(&[it.optional]);
        self.flag(id, if it.optional { Flags::empty() } else { Flags::ABSTRACT });
        let header = Callable::header(
            it.type_parameters.as_deref(),
            it.this_param.as_deref(),
            &it.params,
            it.return_type.as_deref(),
        );
        let function = self.function(header, NONE, self.receiver, Some(id));
        if it.kind == TSMethodSignatureKind::Method {
            self.note_overload(scope, &self.member_name(&it.key, it.computed), id, false);
            return self.node(Node::Function(function));
        }
        self.flag(id, Flags::PROPERTY);
        function.parameters.first().copied().unwrap_or(function.returns)
    }

    pub fn function_type(&mut self, header: Callable<'_, 'a>) -> NodeId {
        let function = self.function(header, NONE, self.receiver, None);
        self.node(Node::Function(function))
    }
}
