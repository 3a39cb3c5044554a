//! `use`, `extern crate` and `mod name;`, whose order is no part of the hash.

use ra_ap_parser::SyntaxKind::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::attributes::{self, Attributes};
use super::nodes::{
    Entry, GLOBS, Index, MACRO_USES, Meaning, Node, Path, RENAMED, Space, Visibility,
};
use super::syntax::Syntax;
use super::{Lowering, is_capitalised};
use crate::facts::{NodeId, Reach, Role};

pub fn mix(hash: u64, text: &str) -> u64 {
    xxh3_64_with_seed(text.as_bytes(), hash)
}

/// Of the tokens of an item's attributes and visibility.
pub fn header_hash(item: Syntax, seed: u64) -> u64 {
    let header = item.children().filter(|it| matches!(it.kind(), ATTR | VISIBILITY | ABI));
    let tokens =
        header.flat_map(Syntax::descendants).filter(|it| it.is_token() && it.kind() != COMMA);
    tokens.fold(seed, |hash, token| mix(hash, token.text()))
}

fn reach(item: Syntax) -> Reach {
    match attributes::visibility(item) {
        Visibility::Private => Reach::Nobody,
        Visibility::Public => Reach::Anybody,
        _ => Reach::Package,
    }
}

/// The part of a `use` before a list.
#[derive(Clone, Copy, Default)]
struct Prefix<'t> {
    node: NodeId,
    name: &'t str,
    hash: u64,
}

impl<'t> Lowering<'t> {
    pub(super) fn entry(&mut self, item: Syntax<'t>, meaning: Meaning) -> NodeId {
        self.out.node(&Entry {
            meaning,
            visibility: attributes::visibility(item),
            is_likely: !self.context.condition.is_unlikely,
            is_conditional: self.context.condition.is_conditional,
            wrapper: self.context.condition.wrapper,
            scope: self.context.scope,
            at: item.start(),
        })
    }

    pub(super) fn declare(&mut self, item: Syntax<'t>, name: &str, meaning: Meaning) -> NodeId {
        let entry = self.entry(item, meaning);
        self.out.bind(self.context.scope, name, entry);
        entry
    }

    pub(super) fn import(&mut self, item: Syntax<'t>) {
        let prefix = Prefix { hash: header_hash(item, self.context.wrappers), ..Prefix::default() };
        item.all(USE_TREE).for_each(|tree| self.use_tree(item, tree, prefix));
    }

    fn use_tree(&mut self, item: Syntax<'t>, tree: Syntax<'t>, mut prefix: Prefix<'t>) {
        let (list, is_glob) = (tree.child(USE_TREE_LIST), tree.has(STAR));
        let rename = tree.child(RENAME).map(|it| it.child(NAME).map_or(RENAMED, Syntax::name));
        let names = tree.all(PATH).flat_map(Syntax::descendants).filter(|it| it.kind() == NAME_REF);
        let (mut names, mut is_self) = (names.peekable(), false);
        if tree.text().starts_with("::") {
            prefix = self.import_segment(prefix, "::", tree.start(), Space::Type);
        }
        while let Some(name) = names.next() {
            let is_last = names.peek().is_none() && list.is_none() && !is_glob;
            is_self = name.text() == "self" && prefix.node != NodeId::NONE;
            if !is_self {
                let space = if is_last { Space::Any } else { Space::Type };
                prefix = self.import_segment(prefix, name.name(), name.start(), space);
            }
            let alias = rename.filter(|it| is_last && *it != RENAMED);
            if name.has(IDENT) || alias.is_some() {
                let alias = self.out.name(alias.unwrap_or_default());
                self.out.refer(prefix.name, name.start(), Role::Import, prefix.node).alias = alias;
            }
        }
        if let Some(list) = list {
            return list.nodes().for_each(|inner| self.use_tree(item, inner, prefix));
        }
        let name = if is_glob { GLOBS } else { rename.unwrap_or(prefix.name) };
        let meaning = if is_self { Meaning::TypeImport } else { Meaning::Import };
        let entry = self.declare(item, name, meaning(prefix.node));
        if rename.is_some_and(is_capitalised) {
            self.out.bind(self.context.scope, RENAMED, entry);
            self.alias(prefix.name, name);
        }
        self.imports = self.imports.wrapping_add(mix(prefix.hash, name));
        self.out.import(name, prefix.hash, item.span(), tree.span().end, reach(item));
    }

    fn import_segment(
        &mut self,
        prefix: Prefix<'t>,
        name: &'t str,
        at: u32,
        space: Space,
    ) -> Prefix<'t> {
        let path = Path { is_import: true, ..self.segment(prefix.node, name, at, space) };
        Prefix { node: self.node(Node::Path(path)), name, hash: mix(prefix.hash, name) }
    }

    pub(super) fn alias(&mut self, original: &str, alias: &str) {
        if original != alias {
            let node = self.out.node(&alias);
            self.index(Index::Aliases, original, node);
        }
    }

    pub(super) fn extern_crate(&mut self, item: Syntax<'t>, attributes: &Attributes) {
        let Some(name) = item.child(NAME_REF) else { return };
        let alias = item.child(RENAME).and_then(|it| it.child(NAME)).map(Syntax::name);
        let entry = self.declare(item, alias.unwrap_or(name.name()), Meaning::Crate(name.name()));
        self.declared(item, attributes, name, alias.unwrap_or_default(), entry);
    }

    pub(super) fn module_file(
        &mut self,
        item: Syntax<'t>,
        attributes: &Attributes,
        name: Syntax<'t>,
    ) {
        let mut paths = Vec::from_iter(attributes.paths().into_iter().map(Some));
        let is_fixed = item.all(ATTR).any(|it| it.child(KEY_VALUE_META).is_some());
        if paths.is_empty() || !is_fixed {
            paths.push(None);
        }
        for (number, path) in paths.into_iter().enumerate() {
            let entry = self.declare(item, name.name(), Meaning::File { name: name.name(), path });
            match path.and_then(|it| it.rsplit(['/', '\\']).next()) {
                Some(file) => self.index(Index::Paths, file, entry),
                None => self.index(Index::Modules, name.name(), entry),
            }
            if number == 0 {
                self.declared(item, attributes, name, "", entry);
            }
        }
    }

    fn declared(
        &mut self,
        item: Syntax<'t>,
        attributes: &Attributes,
        name: Syntax<'t>,
        alias: &str,
        entry: NodeId,
    ) {
        let (node, alias_id) = (self.node(Node::Declared(entry)), self.out.name(alias));
        self.out.refer(name.name(), name.start(), Role::Import, node).alias = alias_id;
        let header = header_hash(item, self.context.wrappers ^ item.kind() as u64);
        self.imports = self.imports.wrapping_add(mix(mix(header, name.name()), alias));
        let own = if alias.is_empty() { name.name() } else { alias };
        self.out.import(own, mix(header, name.name()), item.span(), name.start(), reach(item));
        if attributes.has("macro_use") {
            self.out.bind(self.context.scope, MACRO_USES, entry);
            // A later macro hides an earlier one, so here the order does count.
            self.out.token(name.name());
        }
    }

    /// Hashes the imports that `inside` finds, after the rest of it.
    pub(super) fn with_imports<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.imports);
        let result = inside(self);
        let hash = std::mem::replace(&mut self.imports, outer);
        self.hash_number(hash);
        result
    }

    pub(super) fn hash_number(&mut self, number: u64) {
        if number != 0 {
            self.out.wide_tag(number);
        }
    }
}
