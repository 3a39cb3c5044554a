//! Parses source text, one module per language.
//!
//! [`parse`] lowers every language into the one small [`tree`], which keeps what a program does and
//! drops how it was spelled. [`outline`] gives a file's definitions and references, for the chart.
//!
//! Invariant: no input panics or overflows the stack, and source that nests deeper than
//! [`MAX_DEPTH`] gives an error rather than a tree.

pub mod facts;
mod holes;
mod javascript;
mod nesting;
pub mod outline;
mod python;
mod rough;
pub mod sections;
mod stack;
mod tolerant;
pub mod tree;

pub use nesting::{MAX_BRACKETS, MAX_DEPTH};
pub use stack::{affordable_stack, with_stack};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    JavaScript,
    TypeScript,
    Perl,
    Ruby,
    Php,
}

impl Language {
    pub fn name(self) -> &'static str {
        match self {
            Language::Python => "Python",
            Language::JavaScript => "JavaScript",
            Language::TypeScript => "TypeScript",
            Language::Perl => "Perl",
            Language::Ruby => "Ruby",
            Language::Php => "PHP",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum ParseError {
    Syntax {
        line: usize,
        message: String,
    },
    /// The source nests deeper than [`MAX_DEPTH`] or [`MAX_BRACKETS`], or so that it would take
    /// too long to parse.
    TooDeep,
}

impl ParseError {
    fn at(source: &str, offset: usize, message: String) -> Self {
        ParseError::Syntax { line: line_at(source, offset), message }
    }
}

/// Parses a whole program.
///
/// Perl, Ruby and PHP have no syntax errors: a statement that we cannot read becomes
/// [`tree::Node::Unread`]. The noncharacters U+FDD0 to U+FDEF stand for text that is not known, and
/// are accepted wherever a name or a part of a string is.
pub fn parse(language: Language, source: &str) -> Result<tree::Node, ParseError> {
    let source = holes::disguise(source);
    nesting::bounded(language, &source, || match language {
        Language::Python => python::parse(&source),
        Language::JavaScript | Language::TypeScript => javascript::parse(language, &source),
        Language::Perl | Language::Ruby | Language::Php => tolerant::parse(language, &source),
    })
}

fn line_at(source: &str, offset: usize) -> usize {
    1 + source.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}
