//! The facts of a Python file.
//!
//! One walk, in the order of execution, feeds the hashes, records the references, and follows what each
//! variable holds, so that a use of a local variable becomes the node of its value.

mod assignment;
mod call;
mod class;
mod control;
mod decorators;
mod expression;
mod faults;
mod flow;
mod function;
mod import;
mod literal;
mod name;
mod narrowing;
pub mod node;
mod parameters;
mod pattern;
mod scope;
mod statement;

use std::borrow::Cow;
use std::ops::Range;

use ruff_python_ast::{Expr, Stmt};
use ruff_text_size::{TextRange, TextSize};
use rustc_hash::FxHashMap;

use self::flow::Flow;
use self::node::{ModuleDetail, Node};
use self::scope::{Scope, ScopeKind};
use crate::facts::{Builder, DefId, Flags, Kind, NameId, NodeId, Reference, Role};
use crate::nesting::{self, Depth};
use crate::{Language, ParseError};

/// A call's arguments and a function's parameters are followed this far.
const FOLLOWED_ARGUMENTS: usize = 3;

pub(super) fn outline(source: &str) -> Result<Vec<u8>, ParseError> {
    // Python reads CRLF as LF inside strings too, but the parser keeps it.
    let breaks = memchr::memmem::find_iter(source.as_bytes(), "\r\n");
    let dropped = Vec::from_iter(breaks.enumerate().map(|(before, at)| (at - before) as u32));
    let text: Cow<str> =
        if dropped.is_empty() { source.into() } else { source.replace("\r\n", "\n").into() };
    nesting::bounded(Language::Python, &text, || {
        let parsed = ruff_python_parser::parse_module(&text).map_err(|error| {
            ParseError::at(&text, error.location.start().into(), error.error.to_string())
        })?;
        // The lowering goes first, since it refuses a tree that is too deep to walk.
        let facts = Lowering::new(source, &text, dropped).module(parsed.suite())?;
        faults::check(&text, parsed.suite(), parsed.tokens()).map(|()| facts)
    })
}

/// `'a` is that of the syntax tree.
struct Lowering<'a> {
    out: Builder<'a>,
    /// What was parsed.
    text: &'a str,
    /// The places in `text` before which a carriage return was dropped.
    dropped: Vec<u32>,
    depth: Depth,
    scopes: Vec<Scope<'a>>,
    flow: Flow<'a>,
    module: ModuleDetail,
    globals: FxHashMap<NameId, NodeId>,
    none: NodeId,
    literal: NodeId,
    /// How many calls have been lowered.
    calls: u32,
    has_walrus: bool,
    imports_tests: bool,
    /// Whether a string here is the name of a type.
    is_in_annotation: bool,
}

/// Marks of structure for the hashes, numbered apart from the parser's kinds of node.
#[derive(Clone, Copy)]
enum Mark {
    End = 0x100,
    Absent,
    Async,
    Else,
    Finally,
    Keyword,
    Decorator,
    Annotation,
    Value,
    Interpolation,
    TypeParameter,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a str, text: &'a str, dropped: Vec<u32>) -> Self {
        let mut out = Builder::new(source);
        Self {
            none: out.node(&Node::None),
            literal: out.node(&Node::Literal),
            out,
            text,
            dropped,
            depth: Depth::default(),
            scopes: Vec::new(),
            flow: Flow::default(),
            module: ModuleDetail::default(),
            globals: FxHashMap::default(),
            has_walrus: memchr::memmem::find(text.as_bytes(), b":=").is_some(),
            calls: 0,
            imports_tests: false,
            is_in_annotation: false,
        }
    }

    fn module(mut self, body: &'a [Stmt]) -> Result<Vec<u8>, ParseError> {
        self.out.definition(DefId::MODULE).flags |= Flags::PUBLIC;
        self.enter(ScopeKind::Module, DefId::MODULE);
        declared_encoding(self.text).into_iter().for_each(|name| self.out.token(name));
        self.declare_all(body);
        self.block(body);
        self.leave();
        let root = self.out.node(&self.module);
        self.depth.check(self.out.finish(root))
    }

    fn nested<T: Default>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        Depth::nested(self, |it| &mut it.depth, lower).unwrap_or_default()
    }

    fn place(&self, at: TextSize) -> u32 {
        at.to_u32() + self.dropped.partition_point(|dropped| *dropped < at.to_u32()) as u32
    }

    fn span(&self, range: TextRange) -> Range<u32> {
        self.place(range.start())..self.place(range.end())
    }

    fn node(&mut self, node: Node) -> NodeId {
        self.out.node(&node)
    }

    /// Nothing is known of what is made from an unknown value.
    fn derive(&mut self, from: NodeId, make: impl FnOnce(NodeId) -> Node) -> NodeId {
        if from == NodeId::NONE { from } else { self.node(make(from)) }
    }

    fn either(&mut self, mut values: Vec<NodeId>) -> NodeId {
        values.sort_unstable();
        values.dedup();
        match values[..] {
            [] => NodeId::NONE,
            [only] => only,
            _ => self.node(Node::Either(values)),
        }
    }

    fn mark(&mut self, mark: Mark) {
        self.out.tag(mark as u16);
    }

    fn refer(&mut self, name: &str, at: TextSize, role: Role, node: NodeId) -> &mut Reference {
        self.out.refer(name, self.place(at), role, node)
    }

    /// Opens a definition in the current scope, with the flags that its name and place give it.
    fn open(&mut self, name: &str, kind: Kind, at: TextSize, range: TextRange) -> DefId {
        let is_conditional = self.scope().branches > 0;
        let outer = self.out.current();
        let is_exposed = self.out.definition(outer).flags.contains(Flags::PUBLIC);
        let mangled = self.mangled(name).filter(|_| self.scope().kind == ScopeKind::Class);
        let alias = mangled.map_or(NameId::default(), |it| self.out.name(&it));
        let id = self.out.open(name, kind, self.place(at), self.span(range));
        let it = self.out.definition(id);
        let is_hidden =
            it.flags.contains(Flags::LOCAL) || name.starts_with('_') && !is_dunder(name);
        it.alias = alias;
        it.flags.set(Flags::PUBLIC, is_exposed && !is_hidden);
        it.flags.set(Flags::ENTRY, is_dunder(name) || kind == Kind::Test);
        it.flags.set(Flags::CONDITIONAL, is_conditional);
        id
    }
}

/// The one comment that changes what the code means, unless it names the default.
fn declared_encoding(text: &str) -> Option<&str> {
    let comments = text.lines().take(2).filter(|it| it.trim_start().starts_with('#'));
    let mut names = comments.filter_map(|it| it.split_once("coding:").or(it.split_once("coding=")));
    let is_part = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
    let name = names.next()?.1.trim_start().split(|it| !is_part(it)).next()?;
    ["utf-8", "utf8", "utf_8"].iter().all(|it| !it.eq_ignore_ascii_case(name)).then_some(name)
}

pub fn is_dunder(name: &str) -> bool {
    name.starts_with("__") && name.ends_with("__")
}

/// `c` for `a.b.c`, `a.b.c(x)` and `a.b.c[x]`.
fn last_name(mut expression: &Expr) -> &str {
    loop {
        expression = match expression {
            Expr::Name(it) => return &it.id,
            Expr::Attribute(it) => return &it.attr,
            Expr::Call(it) => &it.func,
            Expr::Subscript(it) => &it.value,
            _ => return "",
        }
    }
}

/// The parts of a tuple or a list, or else the expression alone.
fn items(expression: &Expr) -> &[Expr] {
    match expression {
        Expr::Tuple(it) => &it.elts,
        Expr::List(it) => &it.elts,
        _ => std::slice::from_ref(expression),
    }
}
