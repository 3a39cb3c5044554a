//! Samples one reading of an argument. Each print costs a look-up, so they are kept few.

use super::pieces::{self, MAILBOX_BYTES, SYMBOLS, WINDOW_BYTES};
use super::shape::is_consonant;
use super::words::Words;
use super::{Kind, Prints};

const WINDOW_STRIDE: usize = 3;
const PASSAGE_STRIDE: usize = 20;

pub(super) fn print(text: &str, prints: &mut Prints) {
    pieces::print_placeholders(text, prints);
    pieces::tokens(text).for_each(|token| prints.add(Kind::Token, token));
    pieces::assignments(text).for_each(|it| prints.add(Kind::Assignment, it));
    pieces::numbers(text).for_each(|number| prints.add(Kind::Number, pieces::digits(number)));
    for (mailbox, label) in pieces::addresses(text) {
        (1..=MAILBOX_BYTES).for_each(|bytes| pieces::print_address(mailbox, label, bytes, prints));
    }
    pieces::chunks(text).for_each(|chunk| print_windows(chunk.as_bytes(), prints));

    let words = Words::of(text);
    let mut next_passage = 0;
    for at in 0..words.len() {
        if let Some(joint) = words.joint(at) {
            prints.add(Kind::Joint, joint);
        }
        if let Some((phrase, _)) = words.phrase(at) {
            prints.add(Kind::Phrase, phrase);
        }
        if words.offset(at) >= next_passage
            && let Some((passage, _)) = words.passage(at)
        {
            prints.add(Kind::Passage, passage);
            next_passage = words.offset(at) + PASSAGE_STRIDE;
        }
    }
}

/// Only windows that hold something which words and names seldom do.
fn print_windows(chunk: &[u8], prints: &mut Prints) {
    if chunk.len() < WINDOW_BYTES {
        return;
    }
    let (mut odd_until, mut next) = (0, WINDOW_BYTES);
    for end in 1..=chunk.len() {
        if ends_oddly(&chunk[..end]) {
            odd_until = end + WINDOW_BYTES;
        }
        if end < odd_until && (end >= next || end == chunk.len()) {
            prints.add(Kind::Window, &chunk[end - WINDOW_BYTES..end]);
            next = end + WINDOW_STRIDE;
        }
    }
}

fn ends_oddly(bytes: &[u8]) -> bool {
    let (upper, lower) = (u8::is_ascii_uppercase, u8::is_ascii_lowercase);
    match bytes {
        [.., last] if last.is_ascii_digit() || SYMBOLS.contains(last) => true,
        [.., a, b, c] if upper(c) && (upper(a) && lower(b) || lower(a) && upper(b)) => true,
        [.., a, b, c, d] => {
            let four = [*a, *b, *c, *d];
            four.iter().all(|it| is_consonant(*it))
                && four.iter().any(|it| b"jkqvwxzJKQVWXZ".contains(it))
        }
        _ => false,
    }
}
