//! What the binder evaluates. [`NodeId::NONE`] stands for a value of which nothing is known.
//!
//! In the table, a module's or a class's names are under the number of its definition.

use serde::{Deserialize, Serialize};

use crate::facts::{DefId, NameId, NodeId};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Node {
    None,
    /// A string, a number or another built-in value that holds nothing of the project's.
    Literal,
    /// A small whole number, which may pick from a tuple.
    Index(i8),
    Slice,
    /// A name as the module has it in the end, or else a built-in.
    Global(NameId),
    /// A name that the module reads before it assigns it.
    Earlier(NameId),
    /// All that is ever assigned to a local variable, which is in the table under this scope.
    Late(u32),
    /// A function or a class.
    Definition(DefId),
    /// An assignment to a variable or field that is a definition.
    Variable(DefId, NodeId),
    /// An assignment that defines nothing.
    Assigned(NodeId),
    /// `level` counts the leading dots.
    Module {
        level: u32,
        path: NameId,
    },
    Imported {
        module: NodeId,
        name: NameId,
    },
    Attribute(NodeId, NameId),
    /// The first assignment to `self.name` in a class, which is a reference if a base has that name.
    Inherited(DefId, NameId),
    /// With the first few positional arguments.
    Call(NodeId, Vec<NodeId>),
    Subscript(NodeId, NodeId),
    Tuple(Vec<NodeId>),
    /// A list, a set or a generator, by its element.
    Collection(NodeId),
    Mapping(NodeId, NodeId),
    Either(Vec<NodeId>),
    /// By the name of the method that it calls, such as `__or__`.
    Operator(NodeId, NameId, NodeId),
    /// A value of the type that an annotation gives, and what was assigned.
    Declared {
        annotation: NodeId,
        value: NodeId,
    },
    /// What `isinstance` or `except` has shown to be of a class, or of one in a tuple.
    Narrowed {
        value: NodeId,
        classes: NodeId,
    },
    /// What `isinstance` has shown not to be.
    Excluded {
        value: NodeId,
        classes: NodeId,
    },
    TypeParameter {
        bound: NodeId,
    },
    /// `self`
    Instance(DefId),
    /// `cls`
    Class(DefId),
    Super {
        class: NodeId,
        receiver: NodeId,
    },
    Lambda(NodeId),
    Element(NodeId),
    Unpacked(NodeId, i8),
    Entered {
        manager: NodeId,
        is_async: bool,
    },
    Awaited(NodeId),
    /// A parameter of this test or fixture.
    Fixture(DefId, NameId),
}

/// The root of a file's facts.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ModuleDetail {
    pub stars: Vec<StarImport>,
    pub exports: Exports,
    /// It makes names at run time, as through `globals()`.
    pub is_dynamic: bool,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct StarImport {
    pub module: NodeId,
    pub at: u32,
    pub is_conditional: bool,
}

/// Where a module last assigns a name, and whether it does so on every path.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Standing {
    pub since: u32,
    pub is_certain: bool,
}

/// What `__all__` lists is in the table under [`EXPORTED`].
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exports {
    #[default]
    Unlisted,
    Listed,
    /// Some of `__all__` is worked out at run time.
    Computed,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct FunctionDetail {
    /// Its return annotation.
    pub declared: NodeId,
    /// What its body returns, or yields if it is a generator.
    pub result: NodeId,
    /// The annotations of its first few positional parameters, a receiver among them.
    pub annotations: Vec<NodeId>,
    /// Those that are not known to leave it as it is, the outermost first.
    pub decorators: Vec<NodeId>,
    pub receiver: Receiver,
    pub is_async: bool,
    pub is_generator: bool,
    pub is_context_manager: bool,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Receiver {
    #[default]
    None,
    Instance,
    Class,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ClassDetail {
    pub bases: Vec<NodeId>,
    pub metaclass: NodeId,
    /// Those in square brackets after its name.
    pub type_parameters: Vec<NodeId>,
    /// A decorator may write its `__init__`.
    pub has_made_constructor: bool,
    /// A decorator, `setattr` or `__dict__` may give it more members, as may a protocol's implementer.
    pub is_dynamic: bool,
}

/// Scopes of the table that belong to no definition.
pub const EXPORTED: u32 = 1 << 29;
pub const FIXTURES: u32 = EXPORTED + 1;
/// In a module with star imports, the [`Standing`] of each of its own names.
pub const STANDINGS: u32 = EXPORTED + 2;
pub(super) const FIRST_LATE: u32 = 1 << 30;

/// Announced by a file that has a class with a base of this name.
pub fn extends_key(base: &str) -> String {
    ["python extends ", base].concat()
}

/// Announced by a file that sets this attribute on something other than `self`.
pub fn sets_key(attribute: &str) -> String {
    ["python sets ", attribute].concat()
}
