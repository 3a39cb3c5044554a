//! Lets source text with unknown parts through a parser.
//!
//! A hole is a Unicode noncharacter, which no grammar accepts outside a string. While it is parsed
//! it goes by a cuneiform letter, which is valid both in strings and in names.

use std::borrow::Cow;

const FIRST_HOLE: u32 = 0xFDD0;
const FIRST_LETTER: u32 = 0x12000;
const COUNT: u32 = 32;

pub fn disguise(source: &str) -> Cow<'_, str> {
    shift(source, FIRST_HOLE, FIRST_LETTER)
}

/// Borrows `text` if it has no hole.
pub fn restore(text: &str) -> Cow<'_, str> {
    shift(text, FIRST_LETTER, FIRST_HOLE)
}

fn shift(text: &str, from: u32, to: u32) -> Cow<'_, str> {
    let shifted = |character: char| {
        let offset = u32::from(character).checked_sub(from).filter(|offset| *offset < COUNT)?;
        char::from_u32(to + offset)
    };
    if text.is_ascii() || !text.chars().any(|character| shifted(character).is_some()) {
        return Cow::Borrowed(text);
    }
    text.chars().map(|character| shifted(character).unwrap_or(character)).collect()
}
