//! The small pieces that a source and an argument must cut out of a text in the same way.

use super::shape::is_common;
use super::{Kind, Prints};

pub(super) const WINDOW_BYTES: usize = 10;

/// Bytes of an e-mail address that count, before its `@`.
pub(super) const MAILBOX_BYTES: usize = 6;

/// What makes a password of a word.
pub(super) const SYMBOLS: &[u8] = b"!#$%^*+~@";

pub(super) fn is_in_token(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '-' | '_' | '!' | '#' | '$' | '%' | '^' | '*' | '+' | '~')
}

/// What lies between spaces, quotes, brackets and commas.
pub(super) fn chunks(text: &str) -> impl Iterator<Item = &str> {
    let is_bracket = |c| matches!(c, '(' | ')' | '[' | ']' | '{' | '}' | '<' | '>');
    text.split(move |c| {
        c <= ' ' || is_bracket(c) || matches!(c, '"' | '\'' | '`' | ',' | ';' | '|')
    })
    .filter(|chunk| !chunk.is_empty())
}

/// The words and names that could be a short secret.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_token(c)).filter(|token| {
        let shortest = if token.bytes().any(|byte| byte.is_ascii_digit()) { 6 } else { 8 };
        (shortest..=40).contains(&token.len())
            && !token.starts_with("--")
            && token.contains(char::is_alphanumeric)
            && !is_common(token)
    })
}

/// Each `NAME=value`, from the last letters of the name to the end of the value's first token.
pub(super) fn assignments(text: &str) -> impl Iterator<Item = &str> {
    text.match_indices('=').filter_map(|(at, _)| {
        let name = text.get(at.checked_sub(3)?..at)?;
        let value = text[at + 1..].split(|c| !is_in_token(c) && c != '.').next()?;
        let is_variable = name.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_');
        (is_variable && value.len() >= 8).then(|| &text[at - 3..at + 1 + value.len()])
    })
}

/// Numbers of nine digits or more, as written: in one piece, or grouped by dashes or by spaces.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_ascii_digit() && !matches!(c, '-' | ' ' | '(' | ')'));
    let runs = runs.filter(|run| run.len() >= 9).flat_map(|run| run.split("  "));
    runs.flat_map(|run| run.split(' ').chain([run.trim_matches([' ', '-', '(', ')'])]))
        .filter(|number| (9..=24).contains(&number.bytes().filter(u8::is_ascii_digit).count()))
}

pub(super) fn digits(number: &str) -> Vec<u8> {
    number.bytes().filter(u8::is_ascii_digit).collect()
}

/// Each e-mail address, as its mailbox and the first label of its domain.
pub(super) fn addresses(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let is_outside = |c: char| !c.is_alphanumeric() && !"._+-".contains(c);
    text.match_indices('@').filter_map(move |(at, _)| {
        let mailbox = text[..at].rsplit(is_outside).next()?;
        let (label, rest) = text[at + 1..].split(is_outside).next()?.split_once('.')?;
        let is_domain =
            label.contains(char::is_alphabetic) && rest.starts_with(char::is_alphabetic);
        (is_domain && !mailbox.is_empty()).then_some((mailbox, label))
    })
}

pub(super) fn print_address(mailbox: &str, label: &str, bytes: usize, prints: &mut Prints) {
    let end = &mailbox.as_bytes()[mailbox.len().saturating_sub(bytes)..];
    prints.add(Kind::Address, [end, b"@", label.as_bytes()].concat().to_ascii_lowercase());
}

pub(super) fn print_placeholders(text: &str, prints: &mut Prints) {
    for rest in text.split("[redacted:").skip(1) {
        let tag = rest.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        if !tag.is_empty() && rest[tag.len()..].starts_with(']') {
            prints.add(Kind::Placeholder, tag);
        }
    }
}
