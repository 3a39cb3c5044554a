//! Keeps deeply nested source from overflowing the stack.
//!
//! There are three lines of defence. A scan refuses the plain cases before a parser recurses into
//! them. The scan only guesses where strings end, so the parser also gets stack in proportion to
//! the source. Lowering then counts its depth exactly.

use crate::{Language, ParseError, with_stack};

/// Levels in a tree. Each bracket is one, and so is each link in a chain of operators or calls.
pub const MAX_DEPTH: usize = 2_500;

/// Levels of brackets in Python and JavaScript, whose parsers go back over each one.
pub const MAX_BRACKETS: usize = 400;

/// Tokens in one expression, outside its inner brackets, past which it cannot fit `MAX_DEPTH`.
const MAX_CHAIN: usize = 8 * MAX_DEPTH;

/// The most stack that a parser uses for one byte of source.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 3 << 10 } else { 1 << 10 };

/// The most that it uses on top of that for an opening bracket.
const STACK_PER_BRACKET: usize = 4 * STACK_PER_BYTE;

/// The most stack that lowering uses for one level.
const STACK_PER_LEVEL: usize = 16 << 10;

/// Few enough bytes that one byte can count them.
const STRETCH: usize = 128;

const IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
        byte += 1;
    }
    table
};

pub fn bounded<T>(
    language: Language,
    source: &str,
    parse: impl FnOnce() -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    let lowering = source.len().min(MAX_DEPTH) * STACK_PER_LEVEL + (1 << 20);
    if matches!(language, Language::Perl | Language::Ruby | Language::Php) {
        return with_stack(lowering, parse);
    }
    let (brackets, most_open) = count_brackets(source.as_bytes());
    if most_open > MAX_CHAIN || looks_too_deep(source.as_bytes(), language == Language::Python) {
        return Err(ParseError::TooDeep);
    }
    with_stack(lowering.max(source.len() * STACK_PER_BYTE + brackets * STACK_PER_BRACKET), parse)
}

/// How many brackets open, and roughly how many are ever open at once, counting those in strings too.
fn count_brackets(source: &[u8]) -> (usize, usize) {
    let (mut total, mut open, mut most_open) = (0, 0_usize, 0);
    // Counting a stretch at a time lets the compiler use vector instructions.
    for stretch in source.chunks(STRETCH) {
        let count = |[a, b, c]: [u8; 3]| {
            let is_one = |byte: &u8| u8::from((*byte == a) | (*byte == b) | (*byte == c));
            usize::from(stretch.iter().map(is_one).fold(0, u8::wrapping_add))
        };
        let (opened, closed) = (count(*b"([{"), count(*b")]}"));
        total += opened;
        most_open = most_open.max(open + opened);
        open = (open + opened).saturating_sub(closed);
    }
    (total, most_open)
}

/// Counts the levels of a recursive lowering.
#[derive(Default)]
pub struct Depth {
    current: usize,
    exceeded: bool,
}

impl Depth {
    /// False if there is no room for another level; `leave` must then not be called.
    pub fn enter(&mut self) -> bool {
        self.exceeded |= self.current >= MAX_DEPTH;
        self.current += usize::from(!self.exceeded);
        !self.exceeded
    }

    pub fn leave(&mut self) {
        self.current -= 1;
    }

    pub fn check<T>(&self, tree: T) -> Result<T, ParseError> {
        if self.exceeded { Err(ParseError::TooDeep) } else { Ok(tree) }
    }
}

fn looks_too_deep(source: &[u8], is_python: bool) -> bool {
    let mut outer_chains = Vec::new();
    let mut chain = 0;
    let mut after_value = false;
    let mut may_start_statement = false;
    let mut rest = source;
    while let [byte, tail @ ..] = rest {
        let is_word = |byte: &u8| IS_WORD[usize::from(*byte)];
        let (length, is_value) = match (byte, tail) {
            (b'\n' | b'\r' | b' ' | b'\t', _) => {
                may_start_statement |= *byte == b'\n' && after_value;
                rest = &tail[tail.iter().take_while(|byte| **byte == b' ').count()..];
                continue;
            }
            (b'#', _) if is_python => (past(tail, b"\n", false), after_value),
            (b'/', [b'/', ..]) if !is_python => (past(tail, b"\n", false), after_value),
            (b'/', [b'*', ..]) if !is_python => (1 + past(tail, b"*/", false), after_value),
            (b'"' | b'\'', [second, third, body @ ..]) if second == byte && third == byte => {
                (3 + past(body, &[*byte; 3], false), true)
            }
            (b'/', _) if !is_python && !after_value => (1 + past(tail, b"/", true), true),
            (b'"' | b'\'' | b'`', _) => (1 + past(tail, &[*byte], *byte != b'`'), true),
            (b'(' | b'[' | b'{', _) => {
                outer_chains.push(std::mem::take(&mut chain));
                (1, false)
            }
            (b')' | b']' | b'}', _) => {
                chain = outer_chains.pop().unwrap_or(0);
                (1, true)
            }
            (b',' | b';', _) => {
                chain = 0;
                (1, false)
            }
            _ if is_word(byte) => {
                if may_start_statement {
                    chain = 0;
                }
                (rest.iter().take_while(|byte| is_word(byte)).count(), true)
            }
            _ => (1, false),
        };
        let is_comment = matches!(rest, [b'#', ..] | [b'/', b'/' | b'*', ..]);
        if !is_comment {
            chain += usize::from(!matches!(byte, b'"' | b'\''));
            may_start_statement = *byte == b'}';
        }
        if chain > MAX_CHAIN || outer_chains.len() > MAX_BRACKETS {
            return true;
        }
        after_value = is_value;
        rest = rest.get(length.max(1)..).unwrap_or_default();
    }
    false
}

/// The offset just past the first `end` that is not escaped.
fn past(text: &[u8], end: &[u8], stops_at_line_end: bool) -> usize {
    let mut offset = 0;
    while let Some(rest @ [byte, ..]) = text.get(offset..) {
        if (end.first() == Some(byte) && rest.starts_with(end))
            || (stops_at_line_end && *byte == b'\n')
        {
            return offset + end.len();
        }
        offset += if *byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}
