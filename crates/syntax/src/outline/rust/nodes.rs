//! What the facts of a Rust file hold for its binder.
//!
//! A module, type, variant, trait or impl is the scope that has its definition's number. Blocks with
//! items count from [`FIRST_BLOCK`], and the bounds of generic parameters from [`FIRST_BOUNDS`].

use serde::{Deserialize, Serialize};

use crate::facts::{DefId, NodeId};

pub const FIRST_BLOCK: u32 = 1 << 29;
pub const FIRST_BOUNDS: u32 = 1 << 30;

/// Names under which a scope keeps its [`Scope`], its globs, its renamed imports, its `#[macro_use]`
/// modules and crates, and a mark that a macro may add to it.
pub const SCOPE: &str = "";
pub const GLOBS: &str = "*";
pub const RENAMED: &str = "_";
pub const MACRO_USES: &str = "#";
pub const OPEN: &str = "?";

/// The names of types that have none.
pub const REFERENCE: &str = "&";
pub const POINTER: &str = "*";
pub const TUPLE: &str = "()";
pub const SLICE: &str = "[]";
pub const NEVER: &str = "!";
pub const NUMBER: &str = "0";

/// What is looked for across files. Each is announced, and is a scope of the file's table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Index {
    /// An impl's [`DefId`], by the name of its type.
    Impls,
    /// The same for an impl on any type, by the name of its trait.
    Blankets,
    /// A trait's [`DefId`], by the name of each member.
    Traits,
    /// The text of another name for a type, by the name that it stands for.
    Aliases,
    /// The [`Entry`] of `mod name;`, by that name.
    Modules,
    /// The same with `#[path]`, by the name of the file.
    Paths,
    /// The [`DefId`] of a `#[macro_export]`.
    Exports,
    /// Nothing, by a name that a macro may define.
    Made,
    /// Nothing, by the name of a macro that puts its items under an unusual `cfg`.
    Unusual,
    /// A type's [`DefId`], by its name.
    Types,
}

impl Index {
    pub fn scope(self) -> u32 {
        u32::MAX - 1 - self as u32
    }

    pub fn key(self, name: &str) -> String {
        ["rust", &"0123456789"[self as usize..][..1], name].concat()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Space {
    Type,
    Value,
    Macro,
    /// Whichever has the name, as for an import.
    Any,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Visibility {
    #[default]
    Private,
    Super,
    /// Or `pub(in path)`.
    Crate,
    Public,
}

/// A block that has items.
#[derive(Serialize, Deserialize)]
pub struct Scope {
    pub outer: u32,
    pub module: DefId,
}

/// What a scope has under a name.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Entry<'a> {
    #[serde(borrow)]
    pub meaning: Meaning<'a>,
    pub visibility: Visibility,
    /// Its `cfg` holds in an ordinary build. This only puts twins in order.
    pub is_likely: bool,
    pub is_conditional: bool,
    pub wrapper: NodeId,
    pub scope: u32,
    pub at: u32,
}

/// The name of a macro around an item, and the next one outwards.
pub type Wrapper<'a> = (&'a str, NodeId);

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum Meaning<'a> {
    Item(DefId, Space),
    /// `macro_rules!`, which is in scope from its place on.
    Rules(DefId),
    Import(NodeId),
    /// An import of `path::{self}`, which takes only the type or module.
    TypeImport(NodeId),
    Crate(&'a str),
    File {
        name: &'a str,
        path: Option<&'a str>,
    },
}

/// Where a name is used.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Site {
    pub scope: u32,
    /// The impl or trait around it, or else the file's module.
    pub within: DefId,
    /// A macro or an unusual `cfg` may give it another meaning, or it may be a variable.
    pub is_loose: bool,
}

/// A path, up to one of its segments.
#[derive(Clone, Serialize, Deserialize)]
pub struct Path<'a> {
    pub parent: NodeId,
    /// `::` for the start of an absolute path.
    pub name: &'a str,
    pub arguments: Vec<NodeId>,
    pub space: Space,
    pub site: Site,
    pub at: u32,
    pub is_import: bool,
}

/// A type, or an expression that stands for its type.
#[derive(Clone, Serialize, Deserialize)]
pub enum Node<'a> {
    #[serde(borrow)]
    Path(Path<'a>),
    /// The name in `mod name;` or `extern crate name;`, by its [`Entry`].
    Declared(NodeId),
    Parameter(u32),
    /// `Self` in this impl or type.
    Own(DefId),
    /// A type of the language's or of its library's, with its arguments.
    Builtin(&'a str, Vec<NodeId>),
    /// `dyn` or `impl` these traits.
    Bounds(Vec<NodeId>),
    /// `Item = T`, among a trait's arguments.
    Equals(&'a str, NodeId),
    /// `<T as Trait>`
    Qualified(NodeId, NodeId),
    Method {
        receiver: NodeId,
        name: &'a str,
        arguments: Vec<NodeId>,
        site: Site,
    },
    Field {
        receiver: NodeId,
        name: &'a str,
        site: Site,
    },
    Call(NodeId, Vec<NodeId>),
    /// What a callee takes after these arguments.
    Expected(NodeId, Vec<NodeId>),
    /// A parameter of a closure of this type.
    Input(NodeId, u32),
    /// With its body.
    Closure(NodeId),
    /// A struct literal.
    Record(NodeId, Vec<(&'a str, NodeId)>),
    /// A field of the struct or variant at `path`, of which `whole` is a value.
    Part {
        path: NodeId,
        name: &'a str,
        whole: NodeId,
    },
    /// Of a tuple, counted from its end if it is negative.
    Element(NodeId, i32),
    Dereferenced(NodeId),
    /// With no reference around it.
    Peeled(NodeId),
    Tried(NodeId),
    /// A call of the macro at this path, with its only argument.
    Macro(NodeId, NodeId),
    Awaited(NodeId),
    /// What a `for` loop over it gives.
    Item(NodeId),
    Indexed(NodeId, NodeId),
    /// By the name of its trait, with its left side.
    Operator(&'a str, NodeId),
    /// Each says something of the same type.
    Same(Vec<NodeId>),
    /// A variable with no annotation. The table has what later code says of it, under its number in
    /// [`FIRST_BOUNDS`].
    Variable(NodeId, u32),
}

/// A bound on a generic parameter, kept under the name of an associated type or under none.
#[derive(Serialize, Deserialize)]
pub struct Bound {
    pub path: NodeId,
    /// The item that states it.
    pub owner: DefId,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    #[default]
    None,
    Value,
    Reference,
    /// Such as `Pin<&mut Self>`.
    Wrapped,
}

/// Of a definition.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Detail<'a> {
    /// Each parameter's number and default. A trait's first is `Self`.
    pub generics: Vec<(u32, NodeId)>,
    /// What it holds, returns, stands for or is implemented on.
    pub ty: NodeId,
    /// A function's parameters, `self` included, or a tuple struct's fields.
    pub inputs: Vec<NodeId>,
    /// An impl's trait.
    pub implemented: NodeId,
    pub receiver: Receiver,
    pub derives: Vec<&'a str>,
    /// An inline module's `#[path]`.
    pub path: Option<&'a str>,
    /// The scope in which it is declared.
    pub scope: u32,
    pub visibility: Visibility,
    pub is_likely: bool,
    pub wrapper: NodeId,
    pub is_alias: bool,
    /// A macro that gives what `?` would.
    pub is_like_try: bool,
    /// A macro may give it more members.
    pub is_open: bool,
    /// A type with `pin_project`, or a field with `#[pin]`.
    pub is_pinned: bool,
}
