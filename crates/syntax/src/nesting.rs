//! Keeps deeply nested source from overflowing the stack, or holding up a parser.
//!
//! There are three lines of defence. A scan refuses the plain cases before a parser recurses into
//! them. The scan only guesses where strings end, so the parser also gets stack in proportion to
//! the source. Lowering then counts its depth exactly.

use crate::rough::rough_tokens;
use crate::{Language, ParseError, with_stack};

/// Levels in a tree. Each bracket is one, and so is each link in a chain of operators or calls.
pub const MAX_DEPTH: usize = 2_500;

/// Levels of brackets in Python and JavaScript, whose parsers go back over each one.
pub const MAX_BRACKETS: usize = 400;

/// Tokens in one expression, outside its inner brackets, past which it cannot fit `MAX_DEPTH`.
const MAX_CHAIN: usize = 8 * MAX_DEPTH;

/// Ordinary code comes nowhere near so many readings of one token.
const ORDINARY_READS: usize = 64;

/// Readings past those, of all tokens together.
const MAX_REREADS: usize = 500_000;

/// The most stack that a parser uses for one byte of source.
const STACK_PER_BYTE: usize = if cfg!(debug_assertions) { 3 << 10 } else { 1 << 10 };

/// The most that it uses on top of that for an opening bracket.
const STACK_PER_BRACKET: usize = 4 * STACK_PER_BYTE;

/// The most stack that lowering uses for one level.
const STACK_PER_LEVEL: usize = 16 << 10;

/// Few enough bytes that one byte can count them.
const STRETCH: usize = 128;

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
    /// Runs `lower` a level deeper in the count that `depth` finds. None if there is no room.
    pub fn nested<L, T>(
        lowering: &mut L,
        depth: impl Fn(&mut L) -> &mut Self,
        lower: impl FnOnce(&mut L) -> T,
    ) -> Option<T> {
        let count = depth(lowering);
        count.exceeded |= count.current >= MAX_DEPTH;
        if count.exceeded {
            return None;
        }
        count.current += 1;
        let lowered = lower(lowering);
        depth(lowering).current -= 1;
        Some(lowered)
    }

    pub fn check<T>(&self, tree: T) -> Result<T, ParseError> {
        if self.exceeded { Err(ParseError::TooDeep) } else { Ok(tree) }
    }
}

fn looks_too_deep(source: &[u8], is_python: bool) -> bool {
    let (mut outer_chains, mut chain) = (Vec::new(), 0);
    rough_tokens(source, is_python).any(|token| {
        match token.first {
            b'(' | b'[' | b'{' => outer_chains.push(std::mem::take(&mut chain)),
            b')' | b']' | b'}' => chain = outer_chains.pop().unwrap_or(0),
            b',' | b';' => chain = 0,
            _ if token.starts_statement => chain = 0,
            _ => {}
        }
        chain += usize::from(!matches!(token.first, b'"' | b'\''));
        chain > MAX_CHAIN || outer_chains.len() > MAX_BRACKETS
    })
}

/// Whether JavaScript's parser may go back over `source` too often.
///
/// It tries what is in a bracket as parameters before it reads that as an expression. With types it
/// does the same after a `<`, and each bracket inside such a try doubles the work.
pub fn rereads_too_much(source: &str, has_types: bool) -> bool {
    // For each open bracket, `angles` and `doublings` as they were outside it.
    let mut outer: Vec<(usize, u32)> = Vec::new();
    let (mut angles, mut doublings, mut rereads) = (0, 0, 0_usize);
    rough_tokens(source.as_bytes(), false).any(|token| {
        let outer_angles = outer.last().map_or(0, |(angles, _)| *angles);
        match (token.first, token.next) {
            (b'(' | b'[' | b'{', _) => {
                outer.push((angles, doublings));
                doublings += u32::from(angles > outer_angles);
            }
            (b')' | b']' | b'}', _) => (angles, doublings) = outer.pop().unwrap_or_default(),
            (b'<', Some(b'<' | b'=' | b'/')) => {}
            (b'<', _) if has_types && token.follows_value => angles += 1,
            (b'>', _) if angles > outer_angles => angles -= 1,
            (b';' | b':', _) | (b'&', Some(b'&')) | (b'|', Some(b'|')) => angles = outer_angles,
            _ if token.starts_statement => angles = outer_angles,
            _ => {}
        }
        let reads = (1 + outer.len() + angles).saturating_mul(2_usize.saturating_pow(doublings));
        rereads = rereads.saturating_add(reads.saturating_sub(ORDINARY_READS));
        rereads > MAX_REREADS
    })
}
