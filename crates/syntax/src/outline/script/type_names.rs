//! The names of types, and type parameters.

use oxc_ast::AstType;
use oxc_ast::ast::*;

use super::expressions::Wanted;
use super::lowering::{Lowering, NONE};
use super::nodes::{Declaration, Node, OWN, space};
use crate::facts::{NodeId, Role};

/// What `a` has to be in `a.b`.
fn space_before(space: u8) -> u8 {
    if space == space::VALUE { space } else { space::NAMESPACE }
}

impl<'a> Lowering<'a, '_> {
    pub fn type_reference(
        &mut self,
        name: &TSTypeName<'a>,
        arguments: Option<&TSTypeParameterInstantiation<'a>>,
        role: Role,
    ) -> NodeId {
        self.begin(AstType::TSTypeReference);
        let name = self.type_name(name, space::TYPE, Wanted::role(role));
        let arguments = self.type_arguments(arguments);
        if arguments.is_empty() { name } else { self.node(Node::Apply { name, arguments }) }
    }

    pub fn type_name(&mut self, it: &TSTypeName<'a>, space: u8, wanted: Wanted) -> NodeId {
        match it {
            TSTypeName::IdentifierReference(it) => self.identifier(it, space, wanted),
            TSTypeName::QualifiedName(it) => self.qualified_name(it, space, wanted),
            TSTypeName::ThisExpression(_) => {
                self.begin(AstType::ThisExpression);
                self.receiver.this
            }
        }
    }

    pub fn qualified_name(
        &mut self,
        it: &TSQualifiedName<'a>,
        space: u8,
        wanted: Wanted,
    ) -> NodeId {
        let object = self
            .nested(|this| this.type_name(&it.left, space_before(space), Wanted::role(Role::Type)));
        self.qualify(object, &it.right, space, wanted)
    }

    fn qualify(
        &mut self,
        object: NodeId,
        name: &IdentifierName,
        space: u8,
        wanted: Wanted,
    ) -> NodeId {
        self.out.token(&name.name);
        let node = self.node(Node::Member { object, name: &name.name, space });
        self.refer(&name.name, name.span.start, node, wanted);
        node
    }

    pub fn import_type(&mut self, it: &TSImportType<'a>, space: u8) -> NodeId {
        self.begin(AstType::TSImportType);
        self.out.token(&it.source.value);
        let (mut names, mut rest) = (Vec::new(), it.qualifier.as_ref());
        while let Some(qualifier) = rest {
            let (name, left) = match qualifier {
                TSImportTypeQualifier::Identifier(name) => (name.as_ref(), None),
                TSImportTypeQualifier::QualifiedName(it) => (&it.right, Some(&it.left)),
            };
            names.push(name);
            rest = left;
        }
        let module = self.node(Node::Module(&it.source.value));
        let name = names.iter().enumerate().rev().fold(module, |object, (before_last, name)| {
            let space = if before_last == 0 { space } else { space_before(space) };
            self.qualify(object, name, space, Wanted::role(Role::Type))
        });
        let arguments = self.type_arguments(it.type_arguments.as_deref());
        if space == space::TYPE { self.node(Node::Apply { name, arguments }) } else { name }
    }

    pub fn type_parameters(&mut self, it: Option<&TSTypeParameterDeclaration<'a>>) -> Vec<NodeId> {
        it.iter().flat_map(|it| &it.params).map(|it| self.type_parameter(it)).collect()
    }

    pub fn type_parameter(&mut self, it: &TSTypeParameter<'a>) -> NodeId {
        self.begin(AstType::TSTypeParameter);
        self.flags(&[it.r#in, it.out, it.r#const, it.constraint.is_some(), it.default.is_some()]);
        self.binding_token(&it.name);
        let [constraint, default] =
            [&it.constraint, &it.default].map(|it| it.as_ref().map_or(NONE, |it| self.ty(it)));
        self.declare_type_parameter(&it.name, constraint, default)
    }

    pub fn declare_type_parameter(
        &mut self,
        name: &BindingIdentifier,
        constraint: NodeId,
        default: NodeId,
    ) -> NodeId {
        let (ty, scopes) =
            (self.node(Node::TypeParameter { constraint, default }), self.scopes_of(Some(name)));
        self.declare_member(
            scopes.0,
            OWN,
            Declaration { spaces: space::TYPE, ty, ..Declaration::default() },
        );
        ty
    }
}
