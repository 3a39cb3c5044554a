//! A source file as its *pieces*: the definitions that can change apart from each other.
//!
//! An outline says all that is needed of a file's older self, so a record needs no old chart. A
//! function is one piece with all that lies in it, but for the bodies of Python's inner functions.
//! Definitions with one name are one piece.

mod drawing;
mod lines;
mod memory;
mod signs;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub(crate) use self::memory::{FORGETFUL, Memory};
pub(crate) use self::signs::INERT;
use crate::text::hash_of;

/// The name of a Python file's `if __name__ == "__main__"` block.
pub(crate) const MAIN: &str = "__main__";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Outline {
    /// The first is the file's own code, and has no name.
    pub pieces: Vec<Piece>,
    pub imports: Vec<Taken>,
    /// Its definitions and imports as they follow each other, by hash, where that may matter.
    pub order: Vec<u32>,
    /// Of a Rust file's doc comments, where its doctests are.
    pub documentation: u64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Form {
    #[default]
    Module,
    Function,
    Test,
    /// A class, a type, a trait or an impl.
    Container,
    /// A constant, a variable, a field or a variant.
    Data,
    Macro,
    /// A TypeScript type, of which nothing is left at run time.
    Erased,
    Main,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Piece {
    /// From the file down, such as `Cart.total`.
    pub name: String,
    /// The last part of that.
    pub word: String,
    /// Its place among the file's pieces.
    pub parent: usize,
    pub form: Form,
    /// Of all that matters even if it is never entered.
    pub head: u64,
    pub body: u64,
    pub spans: Vec<Span>,
    /// It is only the body of a function that lies in another, which has its header.
    pub is_inner: bool,
    /// Defining it calls something, or in Rust it may be run by the compiler.
    pub acts_on_load: bool,
    /// It does what no tracer follows.
    pub is_blind: bool,
    pub memory: Memory,
    /// The environment variables that its text may name.
    pub variables: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Span {
    pub bytes: Range<u32>,
    pub body_at: u32,
    pub lines: [u32; 2],
    /// That of its name.
    pub line: u32,
    /// The chart's body hash.
    pub hash: u64,
}

/// One name that is imported.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Taken {
    pub name: String,
    pub source: u64,
    pub at: u32,
    /// The project's files that the statement loads.
    pub loads: Vec<String>,
    pub is_export: bool,
    /// The file does nothing with the name, so it may be there for the sake of the loading.
    pub is_bare: bool,
}

impl Outline {
    pub fn piece(&self, name: &str) -> Option<&Piece> {
        self.pieces.iter().find(|it| it.name == name)
    }

    /// The innermost one, with its span there.
    pub fn piece_at(&self, at: u32) -> Option<(&Piece, &Span)> {
        self.spans()
            .filter(|(_, span)| span.bytes.contains(&at))
            .min_by_key(|(piece, span)| (span.bytes.len(), piece.name.is_empty()))
    }

    /// The functions on that line, or else the innermost other piece.
    pub fn pieces_on(&self, line: u32) -> Vec<&Piece> {
        let around =
            || self.spans().filter(|(_, span)| (span.lines[0]..=span.lines[1]).contains(&line));
        let functions =
            Vec::from_iter(around().map(|(piece, _)| piece).filter(|it| it.is_callable()));
        let innermost =
            || around().min_by_key(|(_, span)| span.bytes.len()).map(|(piece, _)| piece);
        if functions.is_empty() { innermost().into_iter().collect() } else { functions }
    }

    pub fn members(&self, piece: &Piece) -> impl Iterator<Item = &Piece> {
        let at = self.pieces.iter().position(|it| it.name == piece.name);
        self.pieces.iter().skip(1).filter(move |it| Some(it.parent) == at)
    }

    pub fn parent(&self, piece: &Piece) -> Option<&Piece> {
        self.pieces.get(piece.parent).filter(|it| it.form == Form::Container)
    }

    fn spans(&self) -> impl Iterator<Item = (&Piece, &Span)> {
        self.pieces.iter().flat_map(|piece| piece.spans.iter().map(move |span| (piece, span)))
    }
}

impl Piece {
    pub fn is_callable(&self) -> bool {
        matches!(self.form, Form::Function | Form::Test)
    }

    pub fn line(&self) -> u32 {
        self.spans.last().map_or(1, |it| it.line)
    }

    fn join(&mut self, twin: Self) {
        (self.head, self.body) = (hash_of((self.head, twin.head)), hash_of((self.body, twin.body)));
        // Such as a function that is then assigned to.
        if self.form != twin.form {
            self.form = if self.form == Form::Erased { twin.form } else { Form::Data };
        }
        self.spans.extend(twin.spans);
        self.variables.extend(twin.variables);
        self.acts_on_load |= twin.acts_on_load;
        self.is_blind |= twin.is_blind;
        self.memory.join(twin.memory);
    }
}
