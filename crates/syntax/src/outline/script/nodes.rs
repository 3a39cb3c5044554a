//! What the binder evaluates. A value's node and a type's node both stand for a type.
//!
//! [`NodeId::NONE`] is whatever is not known. A *scope* is a number in the table of the facts: its
//! entries are [`Node::Declared`] and [`Node::Alias`].

use serde::{Deserialize, Serialize};

use crate::facts::{DefId, NodeId};

/// The scope that has nothing in it.
pub const NO_SCOPE: u32 = 0;
pub const EXPORTS: u32 = 1;
/// Each name in it is also announced, by [`global_key`].
pub const GLOBALS: u32 = 2;
/// Each `declare module "name"`, which is also announced, by [`module_key`].
pub const AMBIENT_MODULES: u32 = 3;
/// Each interface in such a block, as a [`Node::Augments`]. It is announced by [`augmentation_key`].
pub const AUGMENTATIONS: u32 = 4;
pub(super) const FIRST_SYMBOL: u32 = 5;

/// The name of a symbol's declarations in its own scope. In that of its static members, a mark that
/// some were added by assignment.
pub const OWN: &str = "";
/// The name of `export =` and of `module.exports`.
pub const WHOLE: &str = "\0whole";
/// The name of each `export *`, and of each base that a prototype is given.
pub const INHERITED: &str = "\0inherited";

pub const CONSTRUCTOR: &str = "\0constructor";
/// The name of a shape in its own scope.
pub const SHAPE: &str = "\0shape";

pub fn global_key(name: &str) -> String {
    format!("script global {name}")
}

pub fn augmentation_key(name: &str) -> String {
    format!("script interface {name}")
}

pub fn export_key(name: &str) -> String {
    format!("script export {name}")
}

pub fn module_key(name: &str) -> String {
    format!("script module {name}")
}

/// The meanings that one name may have at once, as bits.
pub mod space {
    pub const VALUE: u8 = 1;
    pub const TYPE: u8 = 2;
    pub const NAMESPACE: u8 = 4;
    pub const ANY: u8 = VALUE | TYPE | NAMESPACE;
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Root {
    /// It has an `import` or an `export`, and its exports are all in plain sight.
    pub has_fixed_exports: bool,
    /// Each of them is announced, by [`export_key`].
    pub announces_exports: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Node<'a> {
    Declared(Declaration),
    /// An import or an export, which means whatever this name does.
    Alias(NodeId),
    /// A value that is given to a variable with no type of its own.
    Assigned(NodeId),
    /// A `declare module` block, and the scope of what is in it.
    Augments {
        specifier: &'a str,
        scope: u32,
    },

    /// An import that is used as a type has its `name`, as it may leave a built-in one in sight.
    Symbol {
        scope: u32,
        space: u8,
        name: &'a str,
    },
    /// A name that no block declares. It may be in another part of a namespace around it.
    Free {
        name: &'a str,
        space: u8,
        within: Vec<u32>,
        merged: NodeId,
    },
    /// A type that a comment names and the file does not declare, which may be anything.
    Documented(&'a str),
    Module(&'a str),
    /// All the `declare module` blocks of this name.
    Ambient(&'a str),
    Require(&'a str),
    /// The exports of this file.
    Exports,
    Member {
        object: NodeId,
        name: &'a str,
        space: u8,
    },
    /// A key of an object literal, or an attribute, as a member of what is expected there.
    Key {
        expected: NodeId,
        name: &'a str,
        literal: u32,
    },
    /// The node that was bound in this scope after it was needed.
    Later(u32),

    /// `null`, `undefined`, `void` or `never`.
    Nothing,
    Primitive,
    External,
    Text(&'a str),
    Number(u32),
    Boolean(bool),
    Array(NodeId),
    Tuple(Vec<NodeId>),
    Union(Vec<NodeId>),
    Intersection(Vec<NodeId>),
    Index {
        object: NodeId,
        index: NodeId,
    },
    Keys(NodeId),
    /// A type's name, with its arguments.
    Apply {
        name: NodeId,
        arguments: Vec<NodeId>,
    },
    /// What a class, an interface or an alias declares.
    Generic {
        parameters: Vec<NodeId>,
        body: NodeId,
    },
    TypeParameter {
        constraint: NodeId,
        default: NodeId,
    },
    /// The receiver, which is at least of this type.
    This(NodeId),
    Shape(Shape),
    Function(Function),
    Mapped {
        key: NodeId,
        keys: NodeId,
        value: NodeId,
        is_renamed: bool,
    },
    Conditional {
        check: NodeId,
        pattern: NodeId,
        inferred: Vec<NodeId>,
        branches: [NodeId; 2],
    },

    Call(Call),
    Await(NodeId),
    Promise(NodeId),
    /// What iterating gives.
    Element(NodeId),
    Narrowed {
        value: NodeId,
        guard: NodeId,
        holds: bool,
    },
    Guard(#[serde(borrow)] Guard<'a>),

    /// What the call in the scope `call` expects at a position.
    Argument {
        call: u32,
        position: u32,
    },
    /// Of a function that is expected to be of this type.
    ParameterOf {
        function: NodeId,
        position: u32,
    },
    ResultOf(NodeId),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declaration {
    /// None for a local variable and the like.
    pub def: Option<DefId>,
    pub spaces: u8,
    pub value: NodeId,
    pub ty: NodeId,
    /// The scope of the members that it has by name alone: a namespace's, or a class's static ones.
    pub statics: u32,
    /// It is the body behind overloads, or a setter, and so counts only where nothing else does.
    pub is_fallback: bool,
}

/// The members of a class, an interface, a type literal or an object literal.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Shape {
    pub scope: u32,
    /// What it extends, or what is spread into it. The first that has a name gives it.
    pub bases: Vec<NodeId>,
    pub implements: Vec<NodeId>,
    pub calls: Vec<NodeId>,
    pub constructs: Vec<NodeId>,
    /// The type of any other member.
    pub index: Option<NodeId>,
    /// The types of an object literal's values.
    pub values: Vec<NodeId>,
    /// The first few that a type declares, each with whether it is required, by which it is compared.
    pub members: Vec<(DefId, bool)>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Function {
    pub type_parameters: Vec<NodeId>,
    pub parameters: Vec<NodeId>,
    pub required: u32,
    /// The type of the array that takes the other arguments.
    pub rest: Option<NodeId>,
    pub returns: NodeId,
    /// The position and the type in `x is T`. There is no position for `this`.
    pub predicate: Option<(Option<u32>, NodeId)>,
    /// What `new` makes of a plain function.
    pub instance: NodeId,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Call {
    pub callee: NodeId,
    pub type_arguments: Vec<NodeId>,
    pub arguments: Vec<NodeId>,
    /// Whether there may be more arguments than these.
    pub is_open: bool,
    pub form: Form,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Call,
    New,
    /// A JSX element, which may do either.
    Element,
}

/// A test that tells something of a value's type.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Guard<'a> {
    InstanceOf(NodeId),
    /// It is passed to this function, or, with no position, is this method's receiver.
    Predicate {
        callee: NodeId,
        position: Option<u32>,
    },
    /// That member of it equals one of these.
    Equals {
        member: &'a str,
        values: Vec<NodeId>,
    },
    Has(&'a str),
    /// That member of it counts as true.
    Truthy(&'a str),
}

/// A member's [`Definition::detail`](crate::facts::Definition::detail).
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Holder {
    /// The scope under which its [`Shape`] is bound, or, for an object literal, what is expected of it.
    pub scope: u32,
    pub is_literal: bool,
}
