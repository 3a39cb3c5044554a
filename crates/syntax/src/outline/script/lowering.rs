//! The state of the walk.

use oxc_ast::ast::{BindingIdentifier, Comment, IdentifierReference, Program};
use oxc_semantic::{Scoping, SymbolId};
use oxc_span::Span;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jsdoc::Docs;
use super::narrowing::Narrowing;
use super::nodes::*;
use crate::facts::{Builder, DefId, NodeId};
use crate::nesting::Depth;
use crate::outline::Dialect;

pub const NONE: NodeId = NodeId::NONE;

/// Each symbol has three scopes: its own, that of its static members, and that of its prototype.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scopes(pub u32);

impl Scopes {
    pub fn of(symbol: SymbolId) -> Self {
        Self(FIRST_SYMBOL + 3 * symbol.index() as u32)
    }

    pub fn statics(self) -> u32 {
        self.0 + 1
    }

    pub fn prototype(self) -> u32 {
        self.0 + 2
    }
}

/// How a declaration is given out.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Export {
    #[default]
    No,
    Named,
    Default,
    /// As `module.exports` or by `export =`.
    Whole,
}

/// What a definition is called, and where it lies.
#[derive(Clone, Copy)]
pub struct Site<'n> {
    pub name: &'n str,
    pub name_at: u32,
    pub span: Span,
    pub export: Export,
}

/// What `this` and `super` mean.
#[derive(Clone, Copy, Default)]
pub struct Receiver {
    pub this: NodeId,
    /// Where `this.x = ...` declares a field, in JavaScript.
    pub fields: u32,
    pub owner: Option<DefId>,
    pub base: NodeId,
    pub base_class: NodeId,
    /// The last name in the `extends` clause.
    pub base_name: Span,
}

/// The innermost function.
#[derive(Default)]
pub struct Frame {
    pub expected: NodeId,
    pub is_annotated: bool,
    pub returns: Vec<NodeId>,
    pub is_arrow: bool,
    pub uses_arguments: bool,
}

/// A file, a namespace or a `declare` block.
#[derive(Clone, Copy)]
pub struct Block {
    pub exports: u32,
    pub exports_all: bool,
    /// Its name, if other files may add to it.
    pub merged: NodeId,
}

/// A definition that is not local, within which local names are numbered.
pub struct Unit {
    pub id: DefId,
    pub span: Span,
    pub locals: u32,
}

pub struct Lowering<'a, 's> {
    pub out: Builder<'a>,
    pub scoping: &'s Scoping,
    pub source: &'a str,
    pub comments: &'s [Comment],
    pub is_javascript: bool,
    /// Empty in TypeScript.
    pub docs: Docs<'a>,
    /// Inside a `declare` block or a `.d.ts` file.
    pub is_ambient: bool,
    pub depth: Depth,
    /// How many calls there have been outside any function.
    pub calls: u32,
    /// How many `if` statements are open.
    pub branches: u32,
    next_scope: u32,
    pub units: Vec<Unit>,
    pub local_numbers: Vec<Option<u32>>,
    pub frames: Vec<Frame>,
    pub blocks: Vec<Block>,
    pub receiver: Receiver,
    pub narrowings: Vec<Narrowing>,
    /// What a constant tells when it is false, and when it is true.
    pub conditions: FxHashMap<Scopes, [Vec<Narrowing>; 2]>,
    /// The `infer` types of the conditional type that is being read.
    pub inferred: Vec<NodeId>,
    /// The definition that a symbol has, or none for a local one that stands for an import.
    pub named: FxHashMap<Scopes, Option<DefId>>,
    /// Variables with neither a type nor a first value.
    pub untyped: FxHashSet<Scopes>,
    /// Variables whose type is written out, and those that start as `{}` or `Object.create(..)`.
    pub annotated: FxHashSet<Scopes>,
    pub empty: FxHashSet<Scopes>,
    /// The scopes of each member that an assignment has defined, for those that add to it in turn.
    pub added: FxHashMap<(u32, u64), Scopes>,
    /// What `new` makes of a function that is about to be declared.
    pub instances: FxHashMap<Scopes, NodeId>,
    /// The members that have a declaration, so that an assignment is none.
    pub members: FxHashSet<(u32, u64)>,
    /// Hashed in the order of their text, since formatters sort them.
    pub imports: Vec<String>,
    symbol_nodes: FxHashMap<(u32, u8), NodeId>,
    /// The last function with no body, which the next of its name implements.
    pub overloaded: Option<(u32, u64, DefId)>,
    pub primitive: NodeId,
    pub nothing: NodeId,
    pub root: Root,
}

impl<'a, 's> Lowering<'a, 's> {
    pub fn new(dialect: Dialect, program: &'s Program<'a>, scoping: &'s Scoping) -> Self {
        let mut out = Builder::new(program.source_text);
        Self {
            primitive: out.node(&Node::Primitive),
            nothing: out.node(&Node::Nothing),
            out,
            scoping,
            source: program.source_text,
            comments: &program.comments,
            is_javascript: dialect == Dialect::JavaScript,
            is_ambient: false,
            docs: Docs::new(
                program.source_text,
                if dialect == Dialect::JavaScript { &program.comments } else { &[] },
            ),
            depth: Depth::default(),
            calls: 0,
            branches: 0,
            next_scope: FIRST_SYMBOL + 3 * scoping.symbols_len() as u32,
            units: vec![Unit { id: DefId::MODULE, span: Span::new(0, u32::MAX), locals: 0 }],
            local_numbers: vec![None; scoping.symbols_len()],
            frames: Vec::new(),
            blocks: Vec::new(),
            receiver: Receiver::default(),
            narrowings: Vec::new(),
            conditions: FxHashMap::default(),
            inferred: Vec::new(),
            named: FxHashMap::default(),
            untyped: FxHashSet::default(),
            annotated: FxHashSet::default(),
            empty: FxHashSet::default(),
            added: FxHashMap::default(),
            instances: FxHashMap::default(),
            members: FxHashSet::default(),
            imports: Vec::new(),
            symbol_nodes: FxHashMap::default(),
            overloaded: None,
            root: Root::default(),
        }
    }

    pub fn node(&mut self, node: Node) -> NodeId {
        self.out.node(&node)
    }

    /// A node that is made of `inner`, unless nothing is known of that.
    pub fn wrap<'n>(&mut self, inner: NodeId, make: impl FnOnce(NodeId) -> Node<'n>) -> NodeId {
        if inner == NONE { NONE } else { self.node(make(inner)) }
    }

    pub fn union(&mut self, mut parts: Vec<NodeId>) -> NodeId {
        parts.dedup();
        match parts[..] {
            [] => self.nothing,
            [only] => only,
            _ => self.node(Node::Union(parts)),
        }
    }

    pub fn member(&mut self, object: NodeId, name: &str) -> NodeId {
        self.wrap(object, |object| Node::Member { object, name, space: space::VALUE })
    }

    pub fn new_scopes(&mut self) -> Scopes {
        self.next_scope += 3;
        Scopes(self.next_scope - 3)
    }

    pub fn scopes_of(&mut self, name: Option<&BindingIdentifier>) -> Scopes {
        name.and_then(|it| it.symbol_id.get()).map_or_else(|| self.new_scopes(), Scopes::of)
    }

    pub fn symbol_of(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }

    pub fn symbol_node(&mut self, scopes: Scopes, space: u8) -> NodeId {
        self.named_symbol_node(scopes, space, "")
    }

    pub fn named_symbol_node(&mut self, scopes: Scopes, space: u8, name: &str) -> NodeId {
        let make = || self.out.node(&Node::Symbol { scope: scopes.0, space, name });
        *self.symbol_nodes.entry((scopes.0, space)).or_insert_with(make)
    }

    /// Whether it belongs to the file or to a namespace, rather than to a function or a block.
    pub fn is_outermost(&self, symbol: SymbolId) -> bool {
        let flags = self.scoping.scope_flags(self.scoping.symbol_scope_id(symbol));
        flags.is_top() || flags.is_ts_module_block()
    }

    pub fn nested(&mut self, lower: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        Depth::nested(self, |it| &mut it.depth, lower).unwrap_or(NONE)
    }

    pub fn with_receiver<T>(
        &mut self,
        receiver: Receiver,
        lower: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let outer = std::mem::replace(&mut self.receiver, receiver);
        let result = lower(self);
        self.receiver = outer;
        result
    }

    pub fn in_signature<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.out.in_signature(true);
        let result = lower(self);
        self.out.in_signature(before);
        result
    }
}

impl<'n> Site<'n> {
    pub fn new(name: &'n str, name_at: u32, span: Span) -> Self {
        Self { name, name_at, span, export: Export::No }
    }

    pub fn of(name: &'n BindingIdentifier, span: Span, export: Export) -> Self {
        Self { name: name.name.as_str(), name_at: name.span.start, span, export }
    }
}

impl Declaration {
    pub(super) fn of_value(def: Option<DefId>, value: NodeId) -> Self {
        Self { def, spaces: space::VALUE, value, ..Self::default() }
    }
}
