//! Items, each of which is a definition.

use ra_ap_parser::SyntaxKind::*;

use super::attributes::{self, Attributes};
use super::imports::header_hash;
use super::nodes::{Detail, Index, MACRO_USES, Meaning, Node, Space, Visibility};
use super::syntax::Syntax;
use super::{Context, Lowering, is_among};
use crate::facts::{DefId, Flags, Kind, NodeId};

const STANDARD_DERIVES: &str =
    "Clone Copy Debug Default Eq Hash Ord PartialEq PartialOrd Serialize Deserialize serde";

/// A definition that is being read.
pub struct Item<'t> {
    pub syntax: Syntax<'t>,
    pub id: DefId,
    pub name: &'t str,
    pub attributes: Attributes<'t>,
    pub detail: Detail<'t>,
}

impl<'t> Lowering<'t> {
    pub(super) fn item_list(&mut self, list: Syntax<'t>) {
        self.context.condition = Attributes::of(list).condition(self.context.condition);
        self.with_imports(|this| this.last(list));
    }

    pub(super) fn item(&mut self, it: Syntax<'t>) {
        let (outer, floor, count) = (self.context, self.locals.floor, self.locals.count);
        let attributes = Attributes::of(it);
        self.context.condition = attributes.condition(outer.condition);
        // A macro sees the variables around it, and a member the parameters of its impl.
        if outer.container.is_none() && it.kind() != MACRO_RULES {
            self.locals.floor = self.locals.mark();
        }
        match (it.kind(), it.child(NAME)) {
            (USE, _) => self.import(it),
            (EXTERN_CRATE, _) => self.extern_crate(it, &attributes),
            (MODULE, Some(name)) if !it.has(ITEM_LIST) => self.module_file(it, &attributes, name),
            (EXTERN_BLOCK, _) => {
                self.context.wrappers = header_hash(it, outer.wrappers);
                it.all(EXTERN_ITEM_LIST).for_each(|list| _ = self.last(list));
            }
            _ => self.scoped(|this| this.definition(it, attributes)),
        }
        (self.context, self.locals.floor, self.locals.count) = (outer, floor, count);
    }

    fn definition(&mut self, it: Syntax<'t>, attributes: Attributes<'t>) {
        let (kind, space) = match it.kind() {
            FN if self.context.container.is_some() => (Kind::Method, Space::Value),
            FN if attributes.is_test() => (Kind::Test, Space::Value),
            FN => (Kind::Function, Space::Value),
            CONST => (Kind::Constant, Space::Value),
            STATIC => (Kind::Variable, Space::Value),
            TRAIT => (Kind::Trait, Space::Type),
            MODULE => (Kind::Module, Space::Type),
            MACRO_RULES | MACRO_DEF => (Kind::Macro, Space::Macro),
            IMPL => return self.implementation(it, attributes),
            _ => (Kind::Type, Space::Type),
        };
        let (name, at) = it.child(NAME).map_or(("_", it.start()), |it| (it.name(), it.start()));
        let mut item = self.open(it, name, at, kind, attributes);
        self.give_out(&item, space);
        let Context { container, wrapper, .. } = self.context;
        self.context = Context { container: None, wrapper: "", wrappers: 0, ..self.context };
        match it.kind() {
            FN => self.function(&mut item, container),
            TRAIT => self.trait_definition(&mut item),
            MODULE => self.module(&mut item),
            MACRO_RULES | MACRO_DEF => self.macro_definition(&mut item),
            STRUCT | ENUM | UNION => self.data_type(&mut item, wrapper),
            _ => self.typed_item(&mut item, container, wrapper),
        }
        self.close(item);
    }

    /// From here on, tokens are those of its signature.
    pub(super) fn open(
        &mut self,
        syntax: Syntax<'t>,
        name: &str,
        at: u32,
        kind: Kind,
        attributes: Attributes<'t>,
    ) -> Item<'t> {
        let current = self.out.current();
        let outer = self.out.definition(current);
        // A function's hash has only the shapes of the items in it, which are blind to their names.
        if outer.flags.contains(Flags::LOCAL)
            || matches!(outer.kind(), Kind::Function | Kind::Method | Kind::Test)
        {
            self.out.token(name);
        }
        let id = self.out.open(name, kind, at, syntax.span());
        let condition = attributes.condition(self.context.condition);
        let detail = Detail {
            scope: self.context.scope,
            visibility: attributes::visibility(syntax),
            is_likely: !condition.is_unlikely,
            wrapper: condition.wrapper,
            is_open: attributes.may_be_macro(),
            ..Detail::default()
        };
        let flags = &mut self.out.definition(id).flags;
        flags.set(Flags::PUBLIC, detail.visibility == Visibility::Public);
        // A macro may give what it is handed any visibility.
        let may_be_hidden = !matches!(kind, Kind::Impl | Kind::Macro)
            && super::macros::is_transparent(self.context.wrapper);
        flags.set(
            Flags::PRIVATE,
            may_be_hidden && !detail.is_open && detail.visibility == Visibility::Private,
        );
        flags.set(Flags::CONDITIONAL, condition.is_conditional);
        flags.set(Flags::ENTRY, attributes.is_entry() || name == "_");
        self.out.in_signature(true);
        self.hash_number(self.context.wrappers);
        let name = syntax.child(NAME).map_or("_", Syntax::name);
        Item { syntax, id, name, attributes, detail }
    }

    pub(super) fn close(&mut self, item: Item<'t>) {
        self.out.definition(item.id).detail = self.out.node(&item.detail);
        self.out.close();
    }

    pub(super) fn start_body(&mut self, item: &Item, body: Syntax) {
        self.out.definition(item.id).body_at = body.start();
        self.out.in_signature(false);
    }

    /// Puts it where paths will look for it.
    fn give_out(&mut self, item: &Item<'t>, space: Space) {
        let Item { syntax, id, name, ref attributes, .. } = *item;
        if let Some(container) = self.context.container {
            return self.member(container, item, space);
        }
        if syntax.kind() == MACRO_RULES {
            self.declare(syntax, name, Meaning::Rules(id));
        } else if name != "_" {
            self.declare(syntax, name, Meaning::Item(id, space));
        }
        if syntax.kind() == STRUCT && !syntax.has(RECORD_FIELD_LIST) {
            self.declare(syntax, name, Meaning::Item(id, Space::Value));
        }
        // The macro around it may add the attribute.
        let may_be_exported =
            syntax.kind() == MACRO_RULES && !super::macros::is_transparent(self.context.wrapper);
        if attributes.has("macro_export") || may_be_exported {
            self.index_definition(Index::Exports, name, id);
            self.out.definition(id).flags |= Flags::PUBLIC;
        }
        if attributes.has("proc_macro") || attributes.has("proc_macro_attribute") {
            self.declare(syntax, name, Meaning::Item(id, Space::Macro));
        }
        if let Some(derived) = attributes.words("proc_macro_derive").first() {
            self.declare(syntax, derived, Meaning::Item(id, Space::Macro));
            self.out.definition(id).alias = self.out.name(derived);
        }
        if syntax.kind() == MODULE && attributes.has("macro_use") {
            let entry = self.entry(syntax, Meaning::Item(id, space));
            self.out.bind(self.context.scope, MACRO_USES, entry);
        }
        if item.detail.is_open && !attributes.is_test() && name != "main" {
            self.may_add_items();
        }
    }

    fn module(&mut self, item: &mut Item<'t>) {
        item.detail.path = item.attributes.paths().pop();
        let condition = self.context.condition;
        for child in item.syntax.children().filter(|it| it.kind() != NAME) {
            if child.kind() == ITEM_LIST {
                self.start_body(item, child);
                self.context =
                    Context { scope: item.id.0, module: item.id, condition, ..Context::default() };
                if item.detail.is_open {
                    self.may_add_items();
                }
                self.item_list(child);
            } else {
                self.walk(child);
            }
        }
    }

    fn data_type(&mut self, item: &mut Item<'t>, wrapper: &str) {
        let detail = &mut item.detail;
        detail.derives = item.attributes.words("derive");
        detail.is_pinned = wrapper == "pin_project" || item.attributes.has("pin_project");
        detail.is_open |= !wrapper.is_empty() && !wrapper.starts_with("cfg_")
            || detail.derives.iter().any(|it| !is_among(STANDARD_DERIVES, it));
        if detail.is_open {
            // A derive may name what it makes after the type, as in `PointBuilder`.
            self.may_add_items();
        }
        (self.context.own, self.context.own_name) = (self.node(Node::Own(item.id)), item.name);
        self.index_definition(Index::Types, item.name, item.id);
        self.declare_generics(item);
        self.fields(item);
    }

    /// A constant, a static or a type alias.
    fn typed_item(&mut self, item: &mut Item<'t>, container: Option<DefId>, wrapper: &str) {
        self.declare_generics(item);
        let it = item.syntax;
        item.detail.is_alias = it.kind() == TYPE_ALIAS;
        let mut is_value = false;
        for child in it.children().filter(|it| it.kind() != NAME) {
            match child.kind() {
                EQ if !item.detail.is_alias => is_value = true,
                TYPE_BOUND_LIST => {
                    let own = self.locals.get(Space::Type, "Self").map(|it| (it.slot, item.name));
                    self.bounds_on(own, child);
                }
                ATTR | VISIBILITY | GENERIC_PARAM_LIST | WHERE_CLAUSE => _ = self.walk(child),
                _ if child.is_token() => _ = self.walk(child),
                _ if is_value => {
                    self.start_body(item, child);
                    self.expecting(child, item.detail.ty);
                }
                _ => {
                    item.detail.ty = self.walk(child);
                    if let Some(name) =
                        child.last_name().filter(|_| item.detail.is_alias && container.is_none())
                    {
                        self.alias(name.name(), item.name);
                    }
                }
            }
        }
        if it.kind() == STATIC && wrapper.ends_with("thread_local") {
            item.detail.ty = self.builtin("LocalKey", &[item.detail.ty]);
        } else if it.kind() == STATIC && !super::macros::is_transparent(wrapper) {
            // Such a macro is there to give it another type.
            item.detail.ty = NodeId::NONE;
        }
        self.out.definition(item.id).flags.set(Flags::ABSTRACT, container.is_some() && !it.has(EQ));
    }
}
