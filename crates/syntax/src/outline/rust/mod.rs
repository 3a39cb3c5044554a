//! The facts of a Rust file.
//!
//! One walk of the tree feeds the hashes, resolves what is local, and gives each type and expression a
//! [`nodes::Node`]. Any kind of syntax that has no rule of its own is hashed whole, so that none is lost.

mod attributes;
mod calls;
mod expressions;
mod generics;
mod imports;
mod items;
mod literals;
mod locals;
mod macros;
mod members;
pub mod nodes;
mod paths;
mod patterns;
mod rewrite;
mod syntax;
mod tokens;
mod tree;

use ra_ap_parser::Edition;
use ra_ap_parser::SyntaxKind::{self, *};
use rustc_hash::FxHashSet;

use self::attributes::Condition;
use self::locals::Locals;
use self::nodes::{Index, Node, Site};
use self::syntax::Syntax;
use self::tree::Tree;
use crate::ParseError;
use crate::facts::{Builder, DefId, NodeId};
use crate::with_stack;

const STACK_PER_LEVEL: usize = 16 << 10;

/// Closes a node in the hash.
const END: u16 = u16::MAX;

pub(super) fn outline(source: &str) -> Result<Vec<u8>, ParseError> {
    // The file does not say its edition, and in the first one `async`, `dyn` and `try` are names.
    let tree = Tree::parse(source, Edition::Edition2021)
        .or_else(|error| Tree::parse(source, Edition::Edition2015).map_err(|_| error))?;
    Ok(with_stack(tree.depth * STACK_PER_LEVEL + (64 << 10), || {
        let mut lowering = Lowering {
            out: Builder::new(source),
            locals: Locals::default(),
            context: Context::default(),
            constants: patterns::lower_case_constants(Syntax::root(&tree)),
            numbered: 0,
            imports: 0,
            awaited: 0,
            discarded: 0,
            statement_end: 0,
        };
        lowering.item_list(Syntax::root(&tree));
        lowering.out.finish(NodeId::NONE)
    }))
}

struct Lowering<'t> {
    out: Builder<'t>,
    locals: Locals<'t>,
    context: Context<'t>,
    /// The names that a pattern compares with, though they look like variables.
    constants: FxHashSet<&'t str>,
    /// How many blocks, generic parameters and variables have a number in the table.
    numbered: u32,
    /// The hash of the open list's imports, in any order.
    imports: u64,
    /// The expressions that were last seen before `.await`, and as a statement.
    awaited: u32,
    discarded: u32,
    /// Where the latest statement's expression ends.
    statement_end: u32,
}

/// What holds inside an item, a block or a macro, and is put back after it.
#[derive(Clone, Copy, Default)]
struct Context<'t> {
    scope: u32,
    module: DefId,
    /// The impl or trait whose members are being read.
    container: Option<DefId>,
    within: DefId,
    /// What `Self` stands for, and the name of that type.
    own: NodeId,
    own_name: &'t str,
    condition: Condition,
    /// The macro or `extern` block right around these items, and a hash of all that are.
    wrapper: &'t str,
    wrappers: u64,
    /// In the arguments of a macro that may do anything with them.
    is_loose: bool,
    /// In those of one that also prints the names of variables.
    spells_names: bool,
}

impl<'t> Lowering<'t> {
    fn walk(&mut self, it: Syntax<'t>) -> NodeId {
        match it.kind() {
            COMMA | SEMICOLON => {}
            LIFETIME_IDENT => self.lifetime(it.text()),
            IDENT => self.out.token(it.name()),
            kind if kind.is_literal() => self.literal_token(it),
            kind if it.is_token() => self.out.tag(kind as u16),
            PAREN_EXPR | PAREN_TYPE if !it.has(ATTR) => {
                return it.nodes().next().map_or(NodeId::NONE, |inner| self.walk(inner));
            }
            WHERE_CLAUSE | GENERIC_PARAM_LIST if it.nodes().next().is_none() => {}
            FN | STRUCT | ENUM | UNION | TRAIT | IMPL | TYPE_ALIAS | CONST | STATIC
            | MACRO_RULES | MACRO_DEF | MODULE | USE | EXTERN_CRATE | EXTERN_BLOCK => self.item(it),
            MACRO_CALL => return self.macro_call(it, true),
            EXPR_STMT => self.statement(it),
            ATTR => self.attribute(it),
            _ => return self.framed(it.kind(), |this| this.expression(it)),
        }
        NodeId::NONE
    }

    fn framed<T>(&mut self, kind: SyntaxKind, inside: impl FnOnce(&mut Self) -> T) -> T {
        self.out.tag(kind as u16);
        let result = inside(self);
        self.out.tag(END);
        result
    }

    /// Walks the children, and gives the node of the last that is no token.
    fn last(&mut self, it: Syntax<'t>) -> NodeId {
        it.children().fold(NodeId::NONE, |last, child| {
            let node = self.walk(child);
            if child.is_token() { last } else { node }
        })
    }

    /// Walks the children, and gives a node for each of [`Syntax::nodes`].
    fn parts(&mut self, it: Syntax<'t>) -> Vec<NodeId> {
        let walked = it.children().map(|child| (child, self.walk(child)));
        walked
            .filter(|(child, _)| !child.is_token() && child.kind() != ATTR)
            .map(|it| it.1)
            .collect()
    }

    /// Walks the tokens and attributes among the children.
    fn trimmings(&mut self, it: Syntax<'t>) {
        for child in it.children().filter(|child| child.is_token() || child.kind() == ATTR) {
            self.walk(child);
        }
    }

    fn node(&mut self, node: Node) -> NodeId {
        self.out.node(&node)
    }

    /// Nothing is known of what is made from the unknown.
    fn derived(&mut self, from: NodeId, make: impl FnOnce(NodeId) -> Node<'t>) -> NodeId {
        if from == NodeId::NONE { from } else { self.node(make(from)) }
    }

    fn builtin(&mut self, name: &str, arguments: &[NodeId]) -> NodeId {
        self.node(Node::Builtin(name, arguments.to_vec()))
    }

    fn same(&mut self, mut nodes: Vec<NodeId>) -> NodeId {
        nodes.retain(|it| *it != NodeId::NONE);
        if nodes.len() > 1 { self.node(Node::Same(nodes)) } else { nodes.pop().unwrap_or_default() }
    }

    fn site(&self) -> Site {
        let Context { scope, within, is_loose, condition, .. } = self.context;
        Site { scope, within, is_loose: is_loose || condition.is_unlikely }
    }

    fn next_number(&mut self) -> u32 {
        self.numbered += 1;
        self.numbered
    }

    fn index(&mut self, index: Index, name: &str, node: NodeId) {
        self.out.announce(&index.key(name));
        if node != NodeId::NONE {
            self.out.bind(index.scope(), name, node);
        }
    }

    fn index_definition(&mut self, index: Index, name: &str, id: DefId) {
        let node = self.out.node(&id);
        self.index(index, name, node);
    }

    /// Locals that are declared inside go out of scope after it.
    fn scoped<T>(&mut self, inside: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.locals.mark();
        let result = inside(self);
        self.locals.forget(mark);
        result
    }
}

fn is_capitalised(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
}

/// `words` have one space between each two.
pub fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}
