//! The records of which [`super::Facts`] are made. Places are byte offsets, and lines count from 1.

use bytemuck::{Pod, Zeroable};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(Pod, Zeroable, Serialize, Deserialize)]
        #[repr(transparent)]
        pub struct $name(pub u32);
    };
}

id!(
    /// A definition's place among those of its file.
    DefId
);
id!(NodeId);
id!(
    /// Within one file, equal names have equal ids. The default is the empty name.
    NameId
);

impl DefId {
    pub const MODULE: Self = Self(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl NodeId {
    pub const NONE: Self = Self(0);
}

/// An enum that a record holds as its number.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident { $($(#[$note:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[derive(JsonSchema)]
        pub enum $name { $($(#[$note])* #[serde(rename = $word)] $variant,)+ }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }

            fn of(number: u16) -> Self {
                Self::ALL[usize::from(number) % Self::ALL.len()]
            }
        }
    };
}

numbered!(Kind {
    /// A file, an inline Rust module, or a TypeScript namespace.
    Module = "module",
    Function = "function",
    Method = "method",
    Class = "class",
    /// A struct, an enum, a union or an alias.
    Type = "type",
    /// Or an interface.
    Trait = "trait",
    Impl = "impl",
    Field = "field",
    Variant = "variant",
    Constant = "constant",
    /// Of a module or a class.
    Variable = "variable",
    Macro = "macro",
    Test = "test",
});

numbered!(
    /// What a reference does with its target.
    Role {
        Call = "call",
        Read = "read",
        Write = "write",
        /// In an annotation, a bound or a pattern.
        Type = "type",
        /// Or a re-export.
        Import = "import",
        /// It is inherited from, or implemented.
        Base = "base",
        /// Or an attribute or derive.
        Decorator = "decorator",
    }
);

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
    #[repr(transparent)]
    pub struct Flags: u16 {
        /// Code outside its package may use it.
        const PUBLIC = 1;
        /// It lies in a function, so nothing outside can name it.
        const LOCAL = 1 << 1;
        /// The language or a framework uses it with no reference: `main`, `__eq__`, a route, a fixture.
        const ENTRY = 1 << 2;
        /// Calling its class runs it.
        const CONSTRUCTOR = 1 << 3;
        /// It has no body, and a subtype has to give it one.
        const ABSTRACT = 1 << 4;
        /// It is one of several signatures for the same function.
        const OVERLOAD = 1 << 5;
        /// It exists only under some condition, such as `cfg` or `if`.
        const CONDITIONAL = 1 << 6;
        /// A test that is marked not to run.
        const SKIPPED = 1 << 7;
        /// A getter or setter, which is used like a field.
        const PROPERTY = 1 << 8;
        /// The language lets only its own module, or its own class, name it.
        const PRIVATE = 1 << 9;
    }
}

#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Definition {
    /// Of its name and its code, blind to formatting, comments and local names. The members of a class
    /// or a module have their own, and are no part of it.
    pub body_hash: u64,
    /// Of what a caller can observe, apart from its name.
    pub signature_hash: u64,
    /// Of its code and its members', blind to its own name.
    pub shape_hash: u64,
    pub name: NameId,
    /// For an impl, its trait. It tells apart members that have the same name.
    pub aspect: NameId,
    /// Another name under which it is given out, such as `default`.
    pub alias: NameId,
    pub parent: DefId,
    /// The first definition that is not inside it.
    pub after: DefId,
    /// Decorators, attributes, doc comments and `export` included.
    pub start: u32,
    pub end: u32,
    pub name_at: u32,
    /// Where its header ends. All before it is what a caller needs to see.
    pub body_at: u32,
    pub start_line: u32,
    /// That of its name.
    pub line: u32,
    pub end_line: u32,
    /// A [`Signature`], if it can be called.
    pub parameters: NodeId,
    /// What its language needs to know of it.
    pub detail: NodeId,
    /// How many it makes itself.
    pub assertions: u32,
    pub(super) kind: u16,
    pub flags: Flags,
}

/// A name in the code that is not a local variable's.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Reference {
    /// The name that is looked up: `c` in `a.b.c`, where `a` and `b` are references of their own.
    pub name: NameId,
    /// The other name that an import or an export gives it.
    pub alias: NameId,
    pub at: u32,
    pub line: u32,
    /// The innermost definition around it.
    pub owner: DefId,
    /// What its language evaluates in order to bind it.
    pub node: NodeId,
    /// [`Arguments`], for a call.
    pub arguments: NodeId,
    pub(super) role: u32,
}

/// One name that a statement at the top of a module imports, or passes on.
#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Import {
    /// Of what is taken and from where, as that is written.
    pub source: u64,
    /// As it is known afterwards, or `*` for all that the source has.
    pub name: NameId,
    /// Of the whole statement.
    pub start: u32,
    pub end: u32,
    /// The last reference up to here is to what is taken.
    pub at: u32,
    pub(super) reach: u64,
}

/// Who can take an imported name from the file that imports it.
#[derive(Clone, Copy)]
pub enum Reach {
    Nobody,
    Package,
    Anybody,
}

impl Import {
    pub fn is_export(&self) -> bool {
        self.reach != Reach::Nobody as u64
    }

    pub fn is_public(&self) -> bool {
        self.reach == Reach::Anybody as u64
    }
}

impl Definition {
    pub fn kind(&self) -> Kind {
        Kind::of(self.kind)
    }
}

impl Reference {
    pub fn role(&self) -> Role {
        Role::of(self.role as u16)
    }
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signature<'a> {
    #[serde(borrow)]
    pub parameters: Vec<Parameter<'a>>,
    pub is_async: bool,
    /// A decorator, a macro or `arguments` may make it take anything, so no call is sure not to fit.
    pub is_opaque: bool,
    /// As [`type_hash`] gives it.
    pub result_hash: u32,
    /// Its declared result is a future or a promise.
    pub gives_awaitable: bool,
}

/// Of an annotation's text. Zero if there is none.
pub fn type_hash(text: &str) -> u32 {
    let letters = text.bytes().filter(|it| !it.is_ascii_whitespace() && !b",'\"".contains(it));
    letters.fold(0, |hash: u32, letter| hash.wrapping_mul(0x0100_0193) ^ u32::from(letter))
}

impl Signature<'_> {
    /// `text` is the annotation of its result.
    pub fn giving(self, text: &str) -> Self {
        let words = ["Promise", "Future", "Awaitable", "Coroutine", "Thenable", "Task", "Async"];
        let gives_awaitable =
            words.iter().any(|word| text.contains(word)) && !text.contains(" is ");
        Self { result_hash: type_hash(text), gives_awaitable, ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter<'a> {
    /// Empty for a pattern.
    pub name: &'a str,
    pub passing: Passing,
    pub is_optional: bool,
    /// As [`type_hash`] gives it.
    pub type_hash: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passing {
    /// `self` or `cls`.
    Receiver,
    Position,
    PositionOrName,
    Name,
    OtherPositions,
    OtherNames,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Arguments<'a> {
    pub positional: u32,
    #[serde(borrow)]
    pub named: Vec<&'a str>,
    pub spreads_positions: bool,
    pub spreads_names: bool,
    pub is_awaited: bool,
    /// The call is a statement of its own.
    pub is_discarded: bool,
    /// It is the result of the function that it is in. Only scripts say.
    pub is_returned: bool,
}

/// A row of the table of bound names.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Entry {
    /// In two halves, so that a row needs no padding.
    key: [u32; 2],
    pub node: NodeId,
}

impl Entry {
    pub fn new(key: u64, node: NodeId) -> Self {
        Self { key: bytemuck::cast(key), node }
    }

    pub fn key(&self) -> u64 {
        bytemuck::cast(self.key)
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Summary {
    pub digest: u64,
    pub root: NodeId,
    pub lines: u32,
}
