//! Macro calls and definitions. No macro is expanded: its arguments are read as the code that they look like.

use ra_ap_parser::SyntaxKind::*;

use super::attributes::{Attributes, is_usual};
use super::imports::{header_hash, mix};
use super::items::Item;
use super::nodes::{Index, Node, OPEN, Space};
use super::syntax::Syntax;
use super::{Lowering, is_capitalised, rewrite};
use crate::facts::{NodeId, Role};

/// Which argument of a well-known macro is its format string.
fn format_place(name: &str) -> Option<usize> {
    match name.trim_start_matches("debug_").trim_start_matches("prop_") {
        "format" | "format_args" | "print" | "println" | "eprint" | "eprintln" | "panic"
        | "todo" | "unreachable" | "unimplemented" | "bail" | "anyhow" | "eyre" => Some(0),
        name if is_log(name) => Some(0),
        "write" | "writeln" | "assert" | "ensure" => Some(1),
        "assert_eq" | "assert_ne" => Some(2),
        _ => None,
    }
}

fn is_log(name: &str) -> bool {
    matches!(
        name.trim_end_matches("_span"),
        "trace" | "debug" | "info" | "warn" | "error" | "event" | "span"
    )
}

/// Whether it is known to take expressions, and to declare nothing.
pub fn is_standard(name: &str) -> bool {
    format_place(name).is_some() || matches!(name, "vec" | "matches" | "dbg" | "ready" | "try")
}

/// Whether it is known to declare just the items that are read in it.
pub fn is_transparent(name: &str) -> bool {
    name.starts_with("cfg_")
        || matches!(
            name,
            "" | "thread_local" | "lazy_static" | "proptest" | "bitflags" | "compile_error"
        )
}

impl<'t> Lowering<'t> {
    pub(super) fn macro_call(&mut self, it: Syntax<'t>, is_item: bool) -> NodeId {
        let (Some(path), Some(arguments)) = (it.child(PATH), it.nodes().nth(1)) else {
            return NodeId::NONE;
        };
        let (name, outer) = (path.last_name().map_or("", Syntax::name), self.context);
        self.out.tag(MACRO_CALL as u16);
        it.all(ATTR).for_each(|it| self.attribute(it));
        let called = self.path(path, Space::Macro, Role::Call);
        self.count_assertion(name);
        let is_block = matches!(arguments.kind(), MACRO_ITEMS | MACRO_STMTS);
        if !(is_block && is_transparent(name) || !is_item && is_standard(name)) {
            if is_item || it.span().end == self.statement_end {
                self.may_add_items();
            }
            self.context.is_loose |= arguments.kind() != MACRO_ITEMS;
        }
        self.context.is_loose |= is_log(name) || arguments.kind() == TOKEN_TREE;
        let starts_with_text = arguments.nodes().next().is_some_and(|it| it.kind() == LITERAL);
        self.context.spells_names |= name == "dbg" || is_log(name) && !starts_with_text;
        let value = self.framed(TOKEN_TREE, |this| match arguments.kind() {
            MACRO_ITEMS | MACRO_STMTS => {
                let condition = &mut this.context.condition;
                *condition = Attributes::of(it).condition(*condition);
                condition.is_conditional |= name.starts_with("cfg_");
                condition.wrapper = this.out.node(&(name, condition.wrapper));
                this.context.wrappers = header_hash(it, mix(outer.wrappers, name));
                this.context.wrapper = name;
                this.last(arguments);
                NodeId::NONE
            }
            ARRAY_EXPR => this.macro_arguments(name, called, arguments),
            TOKEN_TREE => this.token_tree(arguments, rewrite::quotes(name)),
            _ => {
                this.walk(arguments);
                this.builtin("bool", &[])
            }
        });
        if is_item && !is_block {
            for word in arguments.descendants().filter(|it| it.kind() == IDENT) {
                self.index(Index::Made, word.name(), NodeId::NONE);
            }
        }
        self.context = outer;
        value
    }

    pub(super) fn may_add_items(&mut self) {
        let mark = self.out.node(&true);
        self.out.bind(self.context.container.map_or(self.context.scope, |it| it.0), OPEN, mark);
    }

    fn macro_arguments(&mut self, name: &str, called: NodeId, list: Syntax<'t>) -> NodeId {
        let key = |it: Syntax<'t>| {
            it.nodes().next().filter(|_| it.kind() == BIN_EXPR && it.has(EQ))?.lone_name()
        };
        let (named, mut first) = (Vec::from_iter(list.nodes().filter_map(key)), None);
        self.out.tag(list.has(SEMICOLON).into());
        for (place, argument) in list.nodes().enumerate() {
            let is_format = format_place(name) == Some(place);
            let mut value = NodeId::NONE;
            if let Some(text) =
                argument.child(STRING).filter(|_| is_format || !is_standard(name) || is_log(name))
            {
                self.framed(LITERAL, |this| this.format_string(text, &named, is_format));
            } else if let Some(key) = key(argument) {
                self.spelled_name(key);
                argument.nodes().skip(1).for_each(|it| _ = self.walk(it));
            } else {
                value = self.walk(argument);
            }
            first.get_or_insert(value);
        }
        let first = first.unwrap_or_default();
        match name {
            "vec" => self.builtin("Vec", &[first]),
            "format" => self.builtin("String", &[]),
            "dbg" => first,
            "pin" => self.builtin("Pin", &[first]),
            "ready" | "try" | "assert_ok" | "assert_ready" => self.derived(first, Node::Tried),
            _ if is_standard(name) || list.nodes().count() != 1 => NodeId::NONE,
            _ => self.derived(first, |argument| Node::Macro(called, argument)),
        }
    }

    pub(super) fn macro_definition(&mut self, item: &mut Item<'t>) {
        for child in item.syntax.children().filter(|it| it.kind() != NAME) {
            if child.kind() == TOKEN_TREE {
                self.start_body(item, child);
                self.token_tree(child, true);
                item.detail.is_like_try = is_like_try(child);
                let mut words = child.descendants().skip_while(|it| it.text() != "cfg");
                if words.nth(1).is_some_and(|it| it.kind() == TOKEN_TREE && !is_usual(it)) {
                    self.index(Index::Unusual, item.name, NodeId::NONE);
                }
            } else {
                self.walk(child);
            }
        }
    }

    /// In a template, names mean what they do where it is used, apart from those after `$crate`.
    pub(super) fn token_tree(&mut self, it: Syntax<'t>, is_template: bool) -> NodeId {
        let is_list = it.follows_name();
        let parts = Vec::from_iter(it.children());
        let kind = |at: usize| parts.get(at).map_or(EOF, |it| it.kind());
        let mut path_end = 0;
        for (at, &part) in parts.iter().enumerate() {
            let before = kind(at.wrapping_sub(1));
            match part.kind() {
                TOKEN_TREE => _ = self.token_tree(part, is_template),
                // A last comma counts in `(one,)` and in a template's `$(one,)*`.
                COMMA if at + 2 == parts.len() && (kind(0) != L_PAREN || is_list) => {}
                COMMA | SEMICOLON => self.out.tag(part.kind() as u16),
                STRING => self.format_string(part, &[], false),
                IDENT if self.spelled_name(part.name()) => {}
                IDENT | CRATE_KW if at >= path_end => {
                    let mut names = vec![part];
                    path_end = at + 1;
                    while [0, 1, 2].map(|step| kind(path_end + step)) == [COLON, COLON, IDENT] {
                        names.push(parts[path_end + 2]);
                        path_end += 3;
                    }
                    if part.kind() == CRATE_KW {
                        self.walk(part);
                    }
                    if matches!(before, FN_KW | CONST_KW | TYPE_KW) {
                        self.index(Index::Made, part.name(), NodeId::NONE);
                    } else if before != DOLLAR || part.kind() == CRATE_KW {
                        let is_here = part.kind() == CRATE_KW
                            || !is_template && !matches!(before, DOT | COLON);
                        self.names_in_tokens(&names, kind(path_end), is_here);
                    }
                }
                IDENT => {}
                _ => _ = self.walk(part),
            }
        }
        NodeId::NONE
    }

    fn names_in_tokens(
        &mut self,
        names: &[Syntax<'t>],
        next: ra_ap_parser::SyntaxKind,
        is_here: bool,
    ) {
        let looks_like_item = names.len() > 1 || names.iter().any(|it| is_capitalised(it.name()));
        if is_here && looks_like_item {
            self.loose_path(
                names,
                if next == BANG { Space::Macro } else { Space::Any },
                Role::Read,
            );
        } else if looks_like_item || matches!(next, BANG | TOKEN_TREE) {
            for name in names.iter().filter(|it| it.kind() == IDENT) {
                self.out.refer(name.name(), name.start(), Role::Read, NodeId::NONE);
            }
        }
    }
}

/// Whether the first rule is `match $value { Ok(inner) => inner, .. }`, or the same with `Some`.
fn is_like_try(rules: Syntax) -> bool {
    let Some(body) = rules.all(TOKEN_TREE).nth(1) else { return false };
    let kinds = body.children().map(Syntax::kind);
    let arms =
        body.child(TOKEN_TREE).filter(|_| kinds.skip(1).take(3).eq([MATCH_KW, DOLLAR, IDENT]));
    let tokens = arms.into_iter().flat_map(Syntax::descendants).filter(|it| it.is_token());
    Vec::from_iter(tokens.map(Syntax::text)).windows(8).any(|arm| {
        matches!(arm, ["Ok" | "Some", "(", inner, ")", "=", ">", value, ","] if inner == value)
    })
}
