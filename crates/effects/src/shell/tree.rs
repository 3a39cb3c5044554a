//! The syntax tree of a bash script.

use std::cell::OnceCell;
use std::rc::Rc;

pub type List = Vec<Statement>;

/// Pipelines joined by `&&` and `||`.
#[derive(Debug)]
pub struct Statement {
    pub first: Pipeline,
    pub rest: Vec<(Connector, Pipeline)>,
    pub background: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Connector {
    And,
    Or,
}

#[derive(Debug)]
pub struct Pipeline {
    pub negated: bool,
    pub commands: Vec<Command>,
}

impl Pipeline {
    /// Whether it is an `exit` or a `return` with the status of the command before.
    pub fn repeats_status(&self) -> bool {
        let [Command { kind: CommandKind::Simple { words, .. }, .. }] = self.commands.as_slice()
        else {
            return false;
        };
        let is_status = |word: &Word| matches!(&word[..], [Part::Parameter(it)] if it.name == "?");
        words.split_first().is_some_and(|(name, rest)| {
            matches!(bare(name), Some("exit" | "return")) && rest.iter().all(is_status)
        })
    }

    /// `set -e` acts on the commands inside a group, an `if` or a loop, and not on the whole.
    pub fn heeds_errexit(&self) -> bool {
        use CommandKind::{Arithmetic, Simple, Subshell, Test};
        let [only] = self.commands.as_slice() else { return true };
        matches!(only.kind, Simple { .. } | Subshell(_) | Test(_) | Arithmetic(_))
    }
}

#[derive(Debug)]
pub struct Command {
    pub kind: CommandKind,
    pub redirects: Vec<Redirect>,
    /// The start of the command's source, to name it in a message.
    pub excerpt: String,
    /// The variables that its own words and redirections expand.
    pub variables: Vec<String>,
}

#[derive(Debug)]
pub enum CommandKind {
    Simple {
        assignments: Vec<Assignment>,
        words: Vec<Word>,
    },
    Subshell(List),
    Group(List),
    If {
        arms: Vec<(List, List)>,
        otherwise: List,
    },
    While {
        until: bool,
        condition: List,
        body: List,
    },
    /// `for` and `select`. With no items it walks the positional parameters.
    For {
        name: String,
        items: Option<Vec<Word>>,
        body: List,
    },
    CountedFor {
        header: Word,
        body: List,
    },
    Case {
        subject: Word,
        arms: Vec<CaseArm>,
    },
    Function {
        name: String,
        body: Rc<Command>,
    },
    /// `[[ ... ]]`, with its operators as words.
    Test(Vec<Word>),
    Arithmetic(Word),
}

#[derive(Debug)]
pub struct CaseArm {
    pub patterns: Vec<Word>,
    pub body: List,
    /// Ends in `;&` or `;;&`.
    pub falls_through: bool,
}

#[derive(Debug, Clone)]
pub struct Assignment {
    pub name: String,
    pub index: Option<Word>,
    pub append: bool,
    pub value: Assigned,
}

#[derive(Debug, Clone)]
pub enum Assigned {
    Word(Word),
    Array(Vec<Word>),
}

#[derive(Debug)]
pub struct Redirect {
    pub descriptor: Option<u32>,
    pub kind: RedirectKind,
}

#[derive(Debug)]
pub enum RedirectKind {
    Input(Word),
    /// `both` sends standard error along, as in `&>`.
    Output {
        target: Word,
        append: bool,
        both: bool,
    },
    /// `>&` and `<&`: another descriptor, or for `>&` a file.
    Duplicate {
        target: Word,
        output: bool,
    },
    HereString(Word),
    /// The body follows the line that asks for it, so it is filled in later.
    HereDocument(Rc<OnceCell<Word>>),
}

pub type Word = Vec<Part>;

#[derive(Debug, Clone)]
pub enum Part {
    /// Unquoted text, in which braces, `~` and wildcards are live.
    Bare(String),
    Quoted(String),
    /// The inside of double quotes.
    Double(Word),
    Parameter(Rc<Parameter>),
    Substitution(Rc<List>),
    /// `<(...)`, or `>(...)` if `output`.
    Process {
        output: bool,
        body: Rc<List>,
    },
    Arithmetic(Word),
    /// `name=value` as an argument of `export`, `local` and their kin.
    Declaration(Rc<Assignment>),
}

#[derive(Debug)]
pub struct Parameter {
    pub name: String,
    pub index: Option<Word>,
    /// `#` for the length, `!` for indirection.
    pub prefix: Option<char>,
    /// An operator such as `:-` or `##`, and what follows it.
    pub operation: Option<(&'static str, Word)>,
}

/// The text of a word that is all unquoted and has nothing to expand.
pub fn bare(word: &[Part]) -> Option<&str> {
    match word {
        [Part::Bare(text)] => Some(text),
        _ => None,
    }
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with(|c: char| c.is_ascii_digit())
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}
