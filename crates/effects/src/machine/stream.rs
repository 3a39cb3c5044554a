//! Data that flows through pipes and files, worked out only if something comes to need it.
//!
//! Most output is only looked at, so `cat big.log | head` must not read the file, nor
//! `git status | wc -l` sweep the tree.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use jackstay_model::limits;

use super::Machine;
use crate::{Consulted, marks};

/// Past these a stream is only known by where it came from.
const MOST_PIECES: usize = 4096;
const MOST_FILTERS: usize = 64;

/// Pieces are joined up to this length, so that a loop that appends lines makes few.
const SHORT_PIECE: usize = 2048;

/// Settings and scripts are shorter, and longer text is not worth copying.
const LONGEST_KNOWN: usize = 256 << 10;

#[derive(Clone, Default)]
pub struct Stream {
    pieces: Vec<Piece>,
    /// The marks that the text may turn out to hold.
    sources: String,
    filters: usize,
    /// The call's own standard input, which is empty unless someone types.
    is_keyboard: bool,
}

#[derive(Clone)]
enum Piece {
    Text(Rc<str>),
    Deferred(Rc<dyn Fn(&mut Machine) -> String>),
}

impl Stream {
    pub fn keyboard() -> Self {
        Self { is_keyboard: true, ..Self::default() }
    }

    pub fn is_keyboard(&self) -> bool {
        self.is_keyboard
    }

    pub fn deferred(make: impl Fn(&mut Machine) -> String + 'static) -> Self {
        Self { pieces: vec![Piece::Deferred(Rc::new(make))], ..Self::default() }
    }

    /// The contents of a file as it is on disk now.
    pub fn of_file(path: PathBuf) -> Self {
        Self::deferred(move |machine| {
            machine.focus.note(Consulted::Contents);
            let is_outdated = machine.revision.as_ref().is_some_and(|it| it.is_outdated(&path));
            if is_outdated { marks::UNKNOWN.into() } else { read_text(&path) }
        })
    }

    /// This stream after `filter`, which may drop marks but adds none that matter to a leak.
    pub fn filtered(self, filter: impl Fn(&str) -> String + 'static) -> Self {
        let (sources, filters) = (self.sources.clone(), self.filters + 1);
        if filters > MOST_FILTERS {
            return self.rewritten();
        }
        Self { sources, filters, ..Self::deferred(move |machine| filter(&self.text(machine))) }
    }

    /// This stream after a change that we do not follow.
    pub fn rewritten(&self) -> Self {
        self.opaque(marks::REWRITTEN)
    }

    /// A stream that is only known by this one's sources and by `mark`.
    pub fn opaque(&self, mark: char) -> Self {
        Self::from(format!("{mark}{}", self.sources))
    }

    /// This stream, which also comes from `sources` though its text does not show it.
    pub fn carrying(mut self, sources: &str) -> Self {
        if !sources.is_empty() {
            self.sources = marks::sources([self.sources.as_str(), sources]);
        }
        self
    }

    pub fn sources(&self) -> &str {
        &self.sources
    }

    pub fn carries(&self, mark: char, machine: &mut Machine) -> bool {
        self.sources.contains(mark) && self.text(machine).contains(mark)
    }

    pub fn pieces(&self) -> usize {
        self.pieces.len()
    }

    /// Whether nothing at all was written to it.
    pub fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The text, if it is at hand and all known.
    pub fn known_text(&self) -> Option<String> {
        let mut text = String::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(piece) if text.len() + piece.len() <= LONGEST_KNOWN => {
                    text.push_str(piece)
                }
                _ => return None,
            }
        }
        marks::is_known(&text).then_some(text)
    }

    pub fn append(&mut self, other: Stream) {
        self.sources = marks::sources([self.sources.as_str(), &other.sources]);
        self.filters = self.filters.max(other.filters);
        self.is_keyboard |= other.is_keyboard;
        for piece in other.pieces {
            match (self.pieces.last_mut(), piece) {
                (Some(Piece::Text(last)), Piece::Text(next))
                    if last.len() + next.len() < SHORT_PIECE =>
                {
                    *last = [&**last, &next].concat().into();
                }
                (_, piece) => self.pieces.push(piece),
            }
        }
        if self.pieces.len() > MOST_PIECES {
            *self = self.rewritten();
        }
    }

    pub fn text(&self, machine: &mut Machine) -> String {
        let mut text = String::new();
        for piece in &self.pieces {
            let start = text.len();
            match piece {
                Piece::Text(piece) => text.push_str(piece),
                Piece::Deferred(make) => text.push_str(&make(machine)),
            }
            if !machine.spend_on(&text[start..]) {
                return String::new();
            }
        }
        text
    }
}

impl From<&str> for Stream {
    fn from(text: &str) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        Self {
            pieces: vec![Piece::Text(text.into())],
            sources: marks::sources([text]),
            ..Self::default()
        }
    }
}

impl From<String> for Stream {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

/// A text file without its byte-order mark and carriage returns. One past the limit on code is
/// cut just after it, so that whatever would run it can tell.
fn read_text(path: &Path) -> String {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take(limits::CODE_BYTES as u64 + 1).read_to_end(&mut bytes));
    if read.is_err() {
        return marks::UNKNOWN.into();
    }
    let mut text = String::from_utf8_lossy(&bytes).into_owned();
    if bytes.len() > limits::CODE_BYTES {
        text.extend(['\n', marks::UNKNOWN]);
        return text;
    }
    marks::plain_lines(&text).into_owned()
}
