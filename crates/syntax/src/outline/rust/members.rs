//! Functions, fields and variants, and the traits and impls that hold members.

use ra_ap_parser::SyntaxKind::*;

use super::Lowering;
use super::attributes::Attributes;
use super::items::Item;
use super::nodes::{self, Index, Meaning, Node, Receiver, Space, Visibility};
use super::syntax::Syntax;
use crate::facts::{DefId, Flags, Kind, NameId, NodeId, Parameter, Passing, Signature, type_hash};

impl<'t> Lowering<'t> {
    pub(super) fn member(&mut self, container: DefId, item: &Item<'t>, space: Space) {
        let entry = self.entry(item.syntax, Meaning::Item(item.id, space));
        self.out.bind(container.0, item.name, entry);
        let outer = *self.out.definition(container);
        if outer.kind() == Kind::Trait || outer.aspect != NameId::default() {
            self.out.definition(item.id).flags -= Flags::PRIVATE;
        }
        if outer.kind() == Kind::Trait {
            self.index_definition(Index::Traits, item.name, container);
            self.out.definition(item.id).flags |= outer.flags & Flags::PUBLIC;
        } else if outer.aspect != NameId::default() {
            self.out.definition(item.id).flags |= Flags::ENTRY;
        }
    }

    pub(super) fn trait_definition(&mut self, item: &mut Item<'t>) {
        let (slot, own) = self.declare_parameter(Space::Type, "Self");
        item.detail.generics.push((slot, NodeId::NONE));
        (self.context.own, self.context.own_name) = (own, "");
        self.declare_generics(item);
        item.detail.ty = self.node(Node::Own(item.id));
        self.bound(slot, "", item.detail.ty);
        for child in item.syntax.children().filter(|it| it.kind() != NAME) {
            match child.kind() {
                TYPE_BOUND_LIST => self.bounds_on(Some((slot, "")), child),
                ASSOC_ITEM_LIST => self.members(item, child),
                _ => _ = self.walk(child),
            }
        }
    }

    pub(super) fn implementation(&mut self, it: Syntax<'t>, attributes: Attributes<'t>) {
        let is_type = |it: &Syntax| {
            !matches!(it.kind(), VISIBILITY | GENERIC_PARAM_LIST | WHERE_CLAUSE | ASSOC_ITEM_LIST)
        };
        let Some(ty) = it.nodes().filter(is_type).last() else { return };
        let implemented = it.nodes().find(is_type).filter(|_| it.has(FOR_KW));
        let (name, at) = head_of(ty);
        let mut item = self.open(it, name, at, Kind::Impl, attributes);
        self.out.definition(item.id).aspect = self.out.name(&aspect(implemented, ty));
        (self.context.wrapper, self.context.wrappers) = ("", 0);
        (self.context.own, self.context.own_name) = (self.node(Node::Own(item.id)), name);
        self.declare_generics(&mut item);
        let is_blanket = self.locals.get(Space::Type, name).is_some();
        match implemented {
            _ if it.has(BANG) => {}
            Some(implemented) if is_blanket => {
                self.context.own_name = "";
                self.index_definition(Index::Blankets, head_of(implemented).0, item.id);
            }
            _ => self.index_definition(Index::Impls, name, item.id),
        }
        for child in it.children() {
            match child.kind() {
                ASSOC_ITEM_LIST => self.members(&item, child),
                _ if child.index == ty.index => item.detail.ty = self.walk(child),
                _ if implemented.is_some_and(|it| it.index == child.index) => {
                    item.detail.implemented = self.base(child);
                }
                _ => _ = self.walk(child),
            }
        }
        self.close(item);
    }

    fn members(&mut self, item: &Item<'t>, list: Syntax<'t>) {
        self.start_body(item, list);
        (self.context.container, self.context.within) = (Some(item.id), item.id);
        self.last(list);
    }

    pub(super) fn function(&mut self, item: &mut Item<'t>, container: Option<DefId>) {
        let it = item.syntax;
        self.declare_generics(item);
        let mut signature = Signature {
            is_async: it.has(ASYNC_KW),
            is_opaque: item.detail.is_open,
            ..Signature::default().giving(it.child(RET_TYPE).map_or("()", Syntax::text))
        };
        for child in it.children().filter(|it| it.kind() != NAME) {
            match child.kind() {
                PARAM_LIST => self.framed(PARAM_LIST, |this| {
                    child.nodes().for_each(|one| this.parameter(item, one, &mut signature));
                }),
                RET_TYPE => item.detail.ty = self.walk(child),
                BLOCK_EXPR => {
                    self.start_body(item, child);
                    self.expecting(child, item.detail.ty);
                }
                _ => _ = self.walk(child),
            }
        }
        if !it.has(RET_TYPE) {
            item.detail.ty = self.builtin(nodes::TUPLE, &[]);
        }
        if signature.is_async {
            item.detail.ty = self.future(item.detail.ty);
        }
        let parameters = self.out.node(&signature);
        let definition = self.out.definition(item.id);
        definition.parameters = parameters;
        definition.assertions += u32::from(item.attributes.has("should_panic"));
        definition.flags.set(Flags::SKIPPED, item.attributes.has("ignore"));
        definition.flags.set(Flags::ABSTRACT, container.is_some() && !it.has(BLOCK_EXPR));
        if item.name == "main" && definition.parent == DefId::MODULE {
            definition.flags |= Flags::ENTRY;
        }
    }

    fn parameter(&mut self, item: &mut Item<'t>, it: Syntax<'t>, signature: &mut Signature<'t>) {
        signature.is_opaque |= it.has(ATTR) || it.has(DOT3);
        let (ty, name, passing) = if it.kind() == SELF_PARAM {
            let (written, own) = (self.last(it), self.context.own);
            let ty;
            (item.detail.receiver, ty) = match it.nodes().last().filter(|_| it.has(COLON)) {
                Some(ty) if ty.kind() == REF_TYPE => (Receiver::Reference, written),
                Some(ty) if ty.text() != "Self" => (Receiver::Wrapped, written),
                _ if it.has(AMP) => (Receiver::Reference, self.builtin(nodes::REFERENCE, &[own])),
                _ => (Receiver::Value, own),
            };
            self.locals.declare(Space::Value, "self", ty);
            (ty, "self", Passing::Receiver)
        } else {
            let name = it.child(IDENT_PAT).and_then(|it| it.child(NAME)).map_or("", Syntax::name);
            (self.typed_pattern(it, NodeId::NONE), name, Passing::Position)
        };
        item.detail.inputs.push(ty);
        let type_hash = type_hash(it.nodes().last().filter(|_| it.has(COLON)).unwrap_or(it).text());
        signature.parameters.push(Parameter { name, passing, is_optional: false, type_hash });
    }

    /// Reads a struct, union, enum or variant from its header on.
    pub(super) fn fields(&mut self, item: &mut Item<'t>) {
        for child in item.syntax.children().filter(|it| it.kind() != NAME) {
            if !matches!(child.kind(), RECORD_FIELD_LIST | TUPLE_FIELD_LIST | VARIANT_LIST) {
                self.walk(child);
                continue;
            }
            self.out.tag(child.kind() as u16);
            let types = Vec::from_iter(
                child.nodes().enumerate().map(|(place, it)| self.field(item, place, it)),
            );
            if child.kind() != VARIANT_LIST && !item.syntax.has(UNION_KW) {
                self.out.definition(item.id).parameters = self.out.node(&as_signature(child, item));
            }
            if child.kind() == TUPLE_FIELD_LIST {
                item.detail.inputs = types;
            } else {
                self.out.definition(item.id).body_at = child.start();
            }
        }
    }

    /// Or a variant.
    fn field(&mut self, owner: &Item<'t>, place: usize, it: Syntax<'t>) -> NodeId {
        let name = it.child(NAME).map_or_else(|| place.to_string(), |it| it.name().to_owned());
        let at = it.child(NAME).or(it.nodes().last()).unwrap_or(it).start();
        self.out.token(&name);
        let kind = if it.kind() == VARIANT { Kind::Variant } else { Kind::Field };
        let mut item = self.open(it, &name, at, kind, Attributes::of(it));
        if it.kind() == VARIANT || owner.syntax.kind() == VARIANT {
            item.detail.visibility = Visibility::Public;
            let inherited = self.out.definition(owner.id).flags & Flags::PUBLIC;
            self.out.definition(item.id).flags |= inherited;
            self.out.definition(item.id).flags -= Flags::PRIVATE;
        }
        let outer = self.context.condition;
        self.context.condition = item.attributes.condition(outer);
        let entry = self.entry(it, Meaning::Item(item.id, Space::Any));
        self.context.condition = outer;
        self.out.bind(owner.id.0, &name, entry);
        if it.kind() == VARIANT {
            self.fields(&mut item);
        } else {
            item.detail.is_pinned = item.attributes.has("pin");
            for child in it.children().filter(|it| it.kind() != NAME) {
                let node = self.walk(child);
                item.detail.ty = if child.kind() == CONST_ARG {
                    item.detail.ty
                } else {
                    node.max(item.detail.ty)
                };
            }
        }
        let ty = item.detail.ty;
        self.close(item);
        ty
    }
}

/// What a call or a literal has to give for these fields.
fn as_signature<'t>(fields: Syntax<'t>, owner: &Item) -> Signature<'t> {
    let parameter = |it: Syntax<'t>| Parameter {
        name: it.child(NAME).map_or("", Syntax::name),
        passing: if it.has(NAME) { Passing::Name } else { Passing::Position },
        is_optional: it.has(EQ),
        type_hash: type_hash(it.nodes().last().map_or("", Syntax::text)),
    };
    let is_conditional = |it| Attributes::of(it).condition(Default::default()).is_conditional;
    let is_opaque = owner.attributes.may_be_macro() || fields.nodes().any(is_conditional);
    Signature {
        parameters: fields.nodes().map(parameter).collect(),
        is_opaque,
        ..Signature::default()
    }
}

/// The name by which impls on a type are found, and its place.
fn head_of(mut ty: Syntax<'_>) -> (&str, u32) {
    loop {
        let inner = match ty.kind() {
            TUPLE_TYPE => return (nodes::TUPLE, ty.start()),
            SLICE_TYPE | ARRAY_TYPE => return (nodes::SLICE, ty.start()),
            PTR_TYPE => return (nodes::POINTER, ty.start()),
            REF_TYPE | PAREN_TYPE | DYN_TRAIT_TYPE | TYPE_BOUND_LIST | TYPE_BOUND => {
                ty.nodes().find(|it| it.kind() != LIFETIME)
            }
            _ => None,
        };
        let Some(inner) = inner else {
            return ty.last_name().map_or(("_", ty.start()), |it| (it.name(), it.start()));
        };
        ty = inner;
    }
}

/// Such as `From<u8>` or `IntoIterator for &mut`.
fn aspect(implemented: Option<Syntax>, ty: Syntax) -> String {
    let segment = implemented.and_then(|it| it.child(PATH)?.child(PATH_SEGMENT));
    let tokens = segment.into_iter().flat_map(Syntax::descendants).filter(|it| it.is_token());
    let text = String::from_iter(tokens.map(|it| match it.kind() {
        LIFETIME_IDENT => "'_",
        MUT_KW => "mut ",
        DYN_KW => "dyn ",
        _ => it.text(),
    }));
    let text = text.replace(",>", ">").replace("&'_", "&").replace("'_,", "").replace("<'_>", "");
    match (ty.kind() == REF_TYPE, ty.has(MUT_KW)) {
        (true, true) => text + " for &mut",
        (true, false) => text + " for &",
        _ => text,
    }
}
