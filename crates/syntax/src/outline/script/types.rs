//! Types.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Lowering, NONE};
use super::nodes::{Node, Shape, space};
use crate::facts::{NodeId, Role};

impl<'a> Lowering<'a, '_> {
    pub fn annotation(&mut self, it: Option<&TSTypeAnnotation<'a>>) -> Option<NodeId> {
        self.flags(&[it.is_some()]);
        it.map(|it| self.ty(&it.type_annotation))
    }

    pub fn ty(&mut self, it: &TSType<'a>) -> NodeId {
        self.nested(|this| match it {
            TSType::TSParenthesizedType(it) => this.ty(&it.type_annotation),
            TSType::TSUnionType(it) if it.types.len() == 1 => this.ty(&it.types[0]),
            TSType::TSIntersectionType(it) if it.types.len() == 1 => this.ty(&it.types[0]),
            _ => {
                let node = this.lower_type(it);
                this.end();
                node
            }
        })
    }

    fn types(&mut self, kind: AstType, types: &[TSType<'a>]) -> Vec<NodeId> {
        self.begin(kind);
        let nodes = types.iter().map(|it| self.ty(it)).collect();
        self.end();
        nodes
    }

    pub fn type_arguments(&mut self, it: Option<&TSTypeParameterInstantiation<'a>>) -> Vec<NodeId> {
        it.map_or_else(Vec::new, |it| self.types(AstType::TSTypeParameterInstantiation, &it.params))
    }

    fn lower_type(&mut self, it: &TSType<'a>) -> NodeId {
        let node = match it {
            TSType::TSTypeReference(it) => {
                return self.type_reference(
                    &it.type_name,
                    it.type_arguments.as_deref(),
                    Role::Type,
                );
            }
            TSType::TSUnionType(it) => Node::Union(self.types(AstType::TSUnionType, &it.types)),
            TSType::TSIntersectionType(it) => {
                Node::Intersection(self.types(AstType::TSIntersectionType, &it.types))
            }
            TSType::TSArrayType(it) => {
                self.begin(AstType::TSArrayType);
                Node::Array(self.ty(&it.element_type))
            }
            TSType::TSTupleType(it) => return self.tuple(it),
            TSType::TSTypeLiteral(it) => {
                self.begin(AstType::TSTypeLiteral);
                Node::Shape(self.signatures(&it.members, true))
            }
            TSType::TSFunctionType(it) => {
                return self.function_type(Callable::header(
                    it.type_parameters.as_deref(),
                    it.this_param.as_deref(),
                    &it.params,
                    Some(&it.return_type),
                ));
            }
            TSType::TSConstructorType(it) => {
                self.begin(AstType::TSConstructorType);
                self.flags(&[it.r#abstract]);
                let header = Callable::header(
                    it.type_parameters.as_deref(),
                    None,
                    &it.params,
                    Some(&it.return_type),
                );
                Node::Shape(Shape {
                    constructs: vec![self.function_type(header)],
                    ..Shape::default()
                })
            }
            TSType::TSIndexedAccessType(it) => {
                self.begin(AstType::TSIndexedAccessType);
                let (object, index) = (self.ty(&it.object_type), self.ty(&it.index_type));
                if let TSType::TSLiteralType(key) = &it.index_type
                    && let TSLiteral::StringLiteral(key) = &key.literal
                {
                    let member = self.member(object, &key.value);
                    self.refer(&key.value, key.span.start, member, Wanted::role(Role::Type));
                }
                Node::Index { object, index }
            }
            TSType::TSTypeOperatorType(it) => {
                self.begin(AstType::TSTypeOperator);
                self.choice(it.operator as u8);
                let inner = self.ty(&it.type_annotation);
                if it.operator != TSTypeOperatorOperator::Keyof {
                    return inner;
                }
                Node::Keys(inner)
            }
            TSType::TSTypeQuery(it) => {
                self.begin(AstType::TSTypeQuery);
                let value = match &it.expr_name {
                    TSTypeQueryExprName::TSImportType(it) => self.import_type(it, space::VALUE),
                    name => name.as_ts_type_name().map_or(NONE, |it| {
                        self.type_name(it, space::VALUE, Wanted::role(Role::Type))
                    }),
                };
                self.type_arguments(it.type_arguments.as_deref());
                return value;
            }
            TSType::TSImportType(it) => return self.import_type(it, space::TYPE),
            TSType::TSConditionalType(it) => {
                self.begin(AstType::TSConditionalType);
                let check = self.ty(&it.check_type);
                let outer = std::mem::take(&mut self.inferred);
                let pattern = self.ty(&it.extends_type);
                let inferred = std::mem::replace(&mut self.inferred, outer);
                Node::Conditional {
                    check,
                    pattern,
                    inferred,
                    branches: [self.ty(&it.true_type), self.ty(&it.false_type)],
                }
            }
            TSType::TSInferType(it) => {
                self.begin(AstType::TSInferType);
                let parameter = self.type_parameter(&it.type_parameter);
                self.inferred.push(parameter);
                return parameter;
            }
            TSType::TSMappedType(it) => {
                self.begin(AstType::TSMappedType);
                [it.optional, it.readonly]
                    .into_iter()
                    .for_each(|it| self.choice(it.map_or(0, |it| 1 + it as u8)));
                self.flags(&[it.name_type.is_some()]);
                self.binding_token(&it.key);
                let keys = self.ty(&it.constraint);
                let key = self.declare_type_parameter(&it.key, keys, NONE);
                it.name_type.iter().for_each(|it| self.visit_ts_type(it));
                let value = it.type_annotation.as_ref().map_or(NONE, |it| self.ty(it));
                Node::Mapped { key, keys, value, is_renamed: it.name_type.is_some() }
            }
            TSType::TSTypePredicate(it) => {
                self.begin(AstType::TSTypePredicate);
                self.flags(&[it.asserts]);
                return self.annotation(it.type_annotation.as_deref()).unwrap_or(NONE);
            }
            _ => {
                walk::walk_ts_type(self, it);
                return self.simple_type(it);
            }
        };
        self.node(node)
    }

    fn simple_type(&mut self, it: &TSType<'a>) -> NodeId {
        match it {
            TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_) | TSType::TSObjectKeyword(_) => {
                NONE
            }
            TSType::TSNullKeyword(_)
            | TSType::TSUndefinedKeyword(_)
            | TSType::TSVoidKeyword(_)
            | TSType::TSNeverKeyword(_) => self.nothing,
            TSType::TSThisType(_) => self.receiver.this,
            TSType::TSLiteralType(it) => match &it.literal {
                TSLiteral::StringLiteral(it) => self.text(&it.value),
                TSLiteral::NumericLiteral(it) => self.number(it.value),
                TSLiteral::BooleanLiteral(it) => self.node(Node::Boolean(it.value)),
                _ => self.primitive,
            },
            _ => self.primitive,
        }
    }

    fn tuple(&mut self, it: &TSTupleType<'a>) -> NodeId {
        self.begin(AstType::TSTupleType);
        let (mut items, mut is_fixed) = (Vec::new(), true);
        for mut item in &it.element_types {
            if let TSTupleElement::TSNamedTupleMember(named) = item {
                self.flags(&[named.optional]);
                item = &named.element_type;
            }
            items.push(match item {
                TSTupleElement::TSOptionalType(it) => {
                    self.begin(AstType::TSOptionalType);
                    self.ty(&it.type_annotation)
                }
                TSTupleElement::TSRestType(it) => {
                    is_fixed = false;
                    self.begin(AstType::TSRestType);
                    let rest = self.ty(&it.type_annotation);
                    self.wrap(rest, Node::Element)
                }
                item => item.as_ts_type().map_or(NONE, |it| self.ty(it)),
            });
        }
        if is_fixed {
            return self.node(Node::Tuple(items));
        }
        let item = self.union(items);
        self.node(Node::Array(item))
    }
}
