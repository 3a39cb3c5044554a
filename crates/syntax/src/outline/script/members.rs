//! A class's fields and methods.

use oxc_ast::AstType;
use oxc_ast::ast::*;
use oxc_ast_visit::Visit;
use oxc_span::GetSpan;

use super::callable::Callable;
use super::expressions::Wanted;
use super::lowering::{Export, Lowering, NONE, Site};
use super::nodes::{Declaration, Function, Holder, Node};
use super::variables::key_name;
use crate::facts::{DefId, Flags, Kind, NodeId};

/// Methods that the language or a framework calls.
const HOOKS: [&str; 16] = [
    "toString",
    "toJSON",
    "valueOf",
    "then",
    "render",
    "componentDidMount",
    "componentDidUpdate",
    "componentDidCatch",
    "componentWillUnmount",
    "shouldComponentUpdate",
    "connectedCallback",
    "disconnectedCallback",
    "ngOnInit",
    "ngOnChanges",
    "ngOnDestroy",
    "onModuleInit",
];

/// A field, with or without `accessor`.
struct Field<'n, 'a> {
    decorators: &'n [Decorator<'a>],
    annotation: Option<&'n TSTypeAnnotation<'a>>,
    value: Option<&'n Expression<'a>>,
    flags: [bool; 6],
}

impl<'a> Lowering<'a, '_> {
    /// Gives a constructor's type.
    pub fn class_member(&mut self, it: &ClassElement<'a>) -> Option<Function> {
        let (key, scope) = (it.property_key()?, self.receiver.fields);
        let name = self.member_name(key, it.computed());
        let field = match it {
            ClassElement::PropertyDefinition(it) => Some(Field {
                decorators: &it.decorators,
                annotation: it.type_annotation.as_deref(),
                value: it.value.as_ref(),
                flags: [false, it.declare, it.r#override, it.optional, it.definite, it.readonly],
            }),
            ClassElement::AccessorProperty(it) => Some(Field {
                decorators: &it.decorators,
                annotation: it.type_annotation.as_deref(),
                value: it.value.as_ref(),
                flags: [true, false, it.r#override, false, it.definite, false],
            }),
            _ => None,
        };
        let is_data =
            field.as_ref().is_some_and(|it| !it.value.is_some_and(Expression::is_function));
        if is_data || !self.frames.is_empty() {
            self.out.token(&name);
        }
        let site = Site::new(&name, key.span().start, it.span());
        let id = self.open_member(
            site,
            if is_data { Kind::Field } else { Kind::Method },
            Holder { scope, is_literal: false },
        );
        let flags = &mut self.out.definition(id).flags;
        flags.set(Flags::ABSTRACT, it.is_abstract());
        flags.set(Flags::ENTRY, it.computed() || it.has_decorator() || HOOKS.contains(&&*name));
        if it.accessibility() == Some(TSAccessibility::Private) || key.is_private_identifier() {
            *flags = (*flags - Flags::PUBLIC) | Flags::PRIVATE;
        }
        self.in_signature(|this| {
            this.flags(&[it.r#static(), it.is_abstract()]);
            this.accessibility(it.accessibility());
            key.as_expression()
                .filter(|_| it.computed())
                .into_iter()
                .for_each(|key| this.visit_expression(key));
        });
        match (field, it) {
            (_, ClassElement::MethodDefinition(it)) => return self.method(it, &name, id),
            (Some(field), _) => {
                let value = self.field(&field, id);
                let value = self.documented_at(it.span().start).unwrap_or(value);
                self.declare_member(scope, &name, Declaration::of_value(Some(id), value));
            }
            _ => {}
        }
        self.close();
        None
    }

    fn field(&mut self, it: &Field<'_, 'a>, id: DefId) -> NodeId {
        let declared = self.in_signature(|this| {
            this.flags(&it.flags);
            it.decorators.iter().for_each(|it| this.visit_decorator(it));
            this.annotation(it.annotation)
        });
        let ty = declared.unwrap_or(NONE);
        let value = it.value.map(|value| {
            self.out.definition(id).body_at = value.span().start;
            let Some(function) = Callable::of(value) else {
                return self.expression(
                    value,
                    Wanted { ty, is_held: declared.is_none(), ..Wanted::default() },
                );
            };
            let function = self.function(function, ty, self.receiver, Some(id));
            self.node(Node::Function(function))
        });
        // A field with neither has the type of what is assigned to it.
        declared.or(value).unwrap_or(self.nothing)
    }

    /// Closes the definition `id`.
    fn method(&mut self, it: &MethodDefinition<'a>, name: &str, id: DefId) -> Option<Function> {
        let scope = self.receiver.fields;
        self.in_signature(|this| {
            this.choice(it.kind as u8);
            this.flags(&[it.r#override, it.optional]);
            this.visit_decorators(&it.decorators);
        });
        let is_plain = !it.kind.is_accessor();
        let is_hidden = is_plain && self.note_overload(scope, name, id, it.value.body.is_some());
        let function = self.function(it.value.as_ref().into(), NONE, self.receiver, Some(id));
        let is_constructor = it.kind.is_constructor();
        let properties = Vec::from_iter(
            it.value
                .params
                .items
                .iter()
                .zip(function.parameters.clone())
                .filter(|(it, _)| it.has_modifier()),
        );
        let properties = properties
            .into_iter()
            .filter_map(|(it, ty)| Some((it, it.pattern.get_binding_identifier()?, ty)));
        let properties = Vec::from_iter(properties);
        properties.iter().for_each(|(_, name, _)| self.out.token(&name.name));
        self.close();
        for (parameter, name, ty) in properties {
            let id = self.open_member(
                Site::of(name, parameter.span, Export::No),
                Kind::Field,
                Holder { scope, is_literal: false },
            );
            if parameter.accessibility == Some(TSAccessibility::Private) {
                let flags = &mut self.out.definition(id).flags;
                *flags = (*flags - Flags::PUBLIC) | Flags::PRIVATE;
            }
            self.close();
            self.declare_member(scope, &name.name, Declaration::of_value(Some(id), ty));
        }
        let value = match it.kind {
            MethodDefinitionKind::Get => function.returns,
            MethodDefinitionKind::Set => function.parameters.first().copied().unwrap_or(NONE),
            MethodDefinitionKind::Method => self.node(Node::Function(function.clone())),
            MethodDefinitionKind::Constructor => NONE,
        };
        let is_fallback = is_hidden || it.kind.is_set();
        let name = if is_constructor { super::CONSTRUCTOR } else { name };
        self.declare_member(
            scope,
            name,
            Declaration { is_fallback, ..Declaration::of_value(Some(id), value) },
        );
        self.flag(
            id,
            if is_constructor {
                Flags::CONSTRUCTOR
            } else if is_plain {
                Flags::empty()
            } else {
                Flags::PROPERTY
            },
        );
        Some(function).filter(|_| is_constructor && !is_hidden)
    }

    /// A computed key is named by its text, as in `[Symbol.iterator]`.
    pub fn member_name(
        &self,
        key: &PropertyKey<'a>,
        is_computed: bool,
    ) -> std::borrow::Cow<'a, str> {
        key_name(key, is_computed).unwrap_or_else(|| {
            format!(
                "[{}]",
                key.span().source_text(self.source).split_whitespace().collect::<String>()
            )
            .into()
        })
    }

    pub fn index_signature(&mut self, it: &TSIndexSignature<'a>) -> NodeId {
        self.begin(AstType::TSIndexSignature);
        self.flags(&[it.readonly, it.r#static]);
        self.ty(&it.parameter.type_annotation.type_annotation);
        self.ty(&it.type_annotation.type_annotation)
    }
}
