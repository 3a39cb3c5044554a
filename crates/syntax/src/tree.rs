//! One tree for every language. Statements are expressions, and so are the targets of assignments.

use std::borrow::Cow;
use std::rc::Rc;

use crate::holes;

pub type Name = Rc<str>;

#[derive(Debug, Clone, PartialEq)]
pub enum Node {
    /// A value that is computed from these in a way that the tree does not keep.
    Opaque(Vec<Node>),
    /// A statement that could not be read, with the names in it.
    Unread {
        line: usize,
        words: Vec<Name>,
    },
    Null,
    Bool(bool),
    Int(i64),
    Text(Name),
    /// The parts, joined as text.
    Template(Vec<Node>),
    Variable(Name),
    /// A name from the language or its library, which no variable hides. Syntax that acts like a
    /// call is a call to a name in angle brackets, such as `<import>`.
    Library(Name),
    List(Vec<Node>),
    /// Holds `Pair`s and `Spread`s.
    Map(Vec<Node>),
    /// A key with its value; among arguments, a named one.
    Pair(Box<Node>, Box<Node>),
    Spread(Box<Node>),
    Member(Box<Node>, Name),
    Index(Box<Node>, Box<Node>),
    Call(Box<Node>, Vec<Node>),
    Binary(Operator, Box<Node>, Box<Node>),
    Not(Box<Node>),
    Assign {
        target: Box<Node>,
        value: Box<Node>,
        binding: Binding,
    },
    /// A target, and the value that it gets when there is none for it.
    Default(Box<Node>, Box<Node>),
    /// Makes a name in this function mean the variable outside it.
    Outer(Name),
    Function(Rc<Function>),
    /// The variables that `body` sets are the members.
    Class {
        bases: Vec<Node>,
        body: Vec<Node>,
    },
    Block(Vec<Node>),
    /// A block with variables of its own.
    Scope(Vec<Node>),
    If {
        test: Box<Node>,
        then: Box<Node>,
        otherwise: Box<Node>,
    },
    For {
        target: Box<Node>,
        items: Box<Node>,
        body: Box<Node>,
    },
    /// `step` runs after each round, even one that `Continue` ended.
    While {
        test: Box<Node>,
        body: Box<Node>,
        step: Box<Node>,
    },
    /// A lone `Null` handler only swallows what the body is sure to throw, as Python's `with` may.
    Try {
        body: Box<Node>,
        handlers: Vec<Node>,
        finally: Box<Node>,
    },
    Return(Box<Node>),
    Yield(Box<Node>),
    Throw(Box<Node>),
    Break,
    Continue,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    Less,
    Greater,
    In,
    And,
    Or,
    /// The left side, unless it is null.
    Coalesce,
    Other,
}

/// Where an assignment puts a variable.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    Block,
    Function,
    /// Where it already is, or else in the function.
    Nearest,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Function {
    pub name: Name,
    /// Targets, which may be `Default` or `Spread`. A `Map` of one `Spread` takes the named rest.
    pub parameters: Vec<Node>,
    pub body: Node,
    /// Whether `this` is the one where it was written, as in an arrow function or a block.
    pub keeps_this: bool,
}

impl Node {
    pub const UNKNOWN: Node = Node::Opaque(Vec::new());

    pub(crate) fn text(text: &str) -> Node {
        Node::Text(holes::restore(text).into())
    }

    /// A name with a hole in it is a value that the shell put there.
    pub(crate) fn variable(name: &str) -> Node {
        match holes::restore(name) {
            Cow::Borrowed(_) => Node::Variable(name.into()),
            Cow::Owned(text) => Node::Text(text.into()),
        }
    }

    pub(crate) fn library(name: &str, arguments: Vec<Node>) -> Node {
        Node::Library(name.into()).call(arguments)
    }

    pub(crate) fn function(
        name: &str,
        parameters: Vec<Node>,
        body: Node,
        keeps_this: bool,
    ) -> Node {
        Node::Function(Rc::new(Function { name: name.into(), parameters, body, keeps_this }))
    }

    pub(crate) fn call(self, arguments: Vec<Node>) -> Node {
        Node::Call(self.into(), arguments)
    }

    pub(crate) fn member(self, name: &str) -> Node {
        Node::Member(self.into(), holes::restore(name).into())
    }

    pub(crate) fn index(self, key: Node) -> Node {
        Node::Index(self.into(), key.into())
    }

    pub(crate) fn pair(self, value: Node) -> Node {
        Node::Pair(self.into(), value.into())
    }

    pub(crate) fn spread(self) -> Node {
        Node::Spread(self.into())
    }

    pub(crate) fn negated(self) -> Node {
        Node::Not(self.into())
    }

    pub(crate) fn binary(self, operator: Operator, right: Node) -> Node {
        Node::Binary(operator, self.into(), right.into())
    }

    /// Joins two operands by an operator as most languages spell it.
    pub(crate) fn infix(self, spelling: &str, right: Node) -> Node {
        let operator = match spelling {
            "+" => Operator::Add,
            "-" => Operator::Subtract,
            "*" => Operator::Multiply,
            "/" => Operator::Divide,
            "%" => Operator::Remainder,
            "==" | "===" | "is" | "eq" => Operator::Equal,
            "<" => Operator::Less,
            ">" => Operator::Greater,
            "in" => Operator::In,
            "&&" | "and" => Operator::And,
            "||" | "or" => Operator::Or,
            "??" => Operator::Coalesce,
            "!=" | "!==" | "is not" | "ne" => return self.infix("==", right).negated(),
            "not in" => return self.infix("in", right).negated(),
            ">=" => return self.infix("<", right).negated(),
            "<=" => return self.infix(">", right).negated(),
            _ => Operator::Other,
        };
        self.binary(operator, right)
    }

    pub(crate) fn assign(self, value: Node, binding: Binding) -> Node {
        Node::Assign { target: self.into(), value: value.into(), binding }
    }

    /// This target's present value, for an assignment such as `+=`. Only a plain one is read again,
    /// so that nested updates cannot double the tree.
    pub(crate) fn reread(&self) -> Node {
        fn is_plain(node: &Node) -> bool {
            match node {
                Node::Variable(_) | Node::Library(_) | Node::Text(_) | Node::Int(_) => true,
                Node::Member(object, _) => is_plain(object),
                Node::Index(object, key) => is_plain(object) && is_plain(key),
                _ => false,
            }
        }
        if is_plain(self) { self.clone() } else { Node::UNKNOWN }
    }

    pub(crate) fn or_default(self, default: Option<Node>) -> Node {
        match default {
            Some(default) => Node::Default(self.into(), default.into()),
            None => self,
        }
    }

    pub(crate) fn choose(self, then: Node, otherwise: Node) -> Node {
        Node::If { test: self.into(), then: then.into(), otherwise: otherwise.into() }
    }

    pub(crate) fn for_each(self, items: Node, body: Node) -> Node {
        Node::For { target: self.into(), items: items.into(), body: body.into() }
    }

    pub(crate) fn repeat(self, body: Node, step: Node) -> Node {
        Node::While { test: self.into(), body: body.into(), step: step.into() }
    }

    pub(crate) fn returned(self) -> Node {
        Node::Return(self.into())
    }
}
