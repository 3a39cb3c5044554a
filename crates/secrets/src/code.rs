//! Where source code gives a secret's name a type or an expression, the secret is a string in that.

use std::ops::Range;

use crate::context::{names_a_secret, value_at};

/// How far a string is looked for. The cap keeps the scan linear.
const REACH: usize = 240;

const PLAIN_TYPES: &str = "str string String bytes int bool boolean number any Optional Option";

/// What may stand before a quote.
const STRING_PREFIXES: [&str; 10] = ["", "b", "r", "f", "u", "br", "rb", "r#", "br#", "@"];

const FALLBACKS: [&str; 3] = [" ?? ", " || ", " or "];

/// Where the secret is in the value at `start`, which follows `operator` with its blanks. It is
/// empty if there is none, and None if the value is not plainly code.
pub(crate) fn secret_in(text: &str, operator: &str, start: usize) -> Option<Range<usize>> {
    let rest = &text[start..text.floor_char_boundary(start + REACH)];
    if operator.trim() == ":" {
        if let Some(length) = type_before_value(rest) {
            return in_expression(text, start + length, true);
        }
        let (word, after) = rest.split_at(rest.find(|it: char| !it.is_alphanumeric())?);
        let is_type = PLAIN_TYPES.split(' ').any(|it| it == word);
        if is_type && after.starts_with([',', ';', ')', '[', '<']) {
            return Some(start..start);
        }
    }
    // A shell has no blanks around its `=`.
    let is_spaced = operator.ends_with(' ') || operator.starts_with(' ');
    let blanks = if operator.starts_with(" =") { rest.len() - rest.trim_start().len() } else { 0 };
    in_expression(text, start + blanks, is_spaced)
}

/// The length of `&'static str = `.
fn type_before_value(rest: &str) -> Option<usize> {
    let (kind, value) = rest.split_once(" =")?;
    let is_part = |it: char| it.is_alphanumeric() || "_&<>[]|.?:".contains(it);
    // With any other blank it may be a password, and then the next field of a log's line.
    let inside_brackets = if kind.contains('[') { "; " } else { "" };
    let kind = kind.replace("'static ", "").replace(" | ", "|").replace(inside_brackets, "");
    kind.chars().all(is_part).then(|| rest.len() - value.trim_start().len())
}

/// The inside of the string that starts at `start`, in any language's way.
fn string_at(text: &str, start: usize, is_spaced: bool) -> Option<Range<usize>> {
    let rest = &text[start..];
    let prefix = rest.bytes().take(4).position(|it| b"\"'`\\".contains(&it))?;
    let (start, quoted) = (start + prefix, &rest[prefix..]);
    if !STRING_PREFIXES.contains(&&rest[..prefix]) {
        return None;
    }
    let mut marks = ["\"\"\"", "'''"].into_iter().chain(is_spaced.then_some("`"));
    match marks.find(|it| quoted.starts_with(it)) {
        Some(mark) => {
            Some(start + mark.len()..start + mark.len() + quoted[mark.len()..].find(mark)?)
        }
        None => Some(value_at(text, start)).filter(|it| it.start > start),
    }
}

fn in_expression(text: &str, start: usize, is_spaced: bool) -> Option<Range<usize>> {
    if let Some(string) = string_at(text, start, is_spaced) {
        return Some(string);
    }
    let end = text.floor_char_boundary(start + REACH);
    let head = text[start..end].trim_start_matches("await ").trim_start_matches("new ");
    let after = head.trim_start_matches(|it: char| it.is_alphanumeric() || "_.:&!$".contains(it));
    let falls_back = is_spaced && FALLBACKS.iter().any(|it| after.starts_with(it));
    let is_no_code = head.starts_with("[redacted") || head.starts_with("$(");
    if is_no_code || !after.starts_with(['(', '[']) && !falls_back {
        return None;
    }
    let (mut at, mut depth, mut found) = (end - after.len(), 0, None::<Range<usize>>);
    while at < end {
        let follows_opening =
            text.as_bytes()[..at].last().is_some_and(|it| b"([, \t\n".contains(it));
        if let Some(string) = follows_opening.then(|| string_at(text, at, false)).flatten() {
            at = string.end + 1;
            // What follows the key that is looked up is its default.
            found = match found {
                _ if is_key(&text[string.clone()]) => Some(start..start),
                Some(earlier) if !earlier.is_empty() => Some(earlier),
                _ => Some(string),
            };
            continue;
        }
        match text.as_bytes()[at] {
            b'(' | b'[' => depth += 1,
            b')' | b']' if depth > 0 => depth -= 1,
            b' ' if depth == 0 => match FALLBACKS.iter().find(|it| text[at..].starts_with(**it)) {
                Some(fallback) => at += fallback.len() - 1,
                None => break,
            },
            b')' | b']' | b'\n' | b';' | b',' | b'"' | b'\'' if depth == 0 => break,
            _ => {}
        }
        at += 1;
    }
    found
}

/// Whether a string names where a secret is kept, asks for one, or is too short to be one.
fn is_key(string: &str) -> bool {
    let is_variable =
        string.contains('_') && string.bytes().all(|it| it.is_ascii_uppercase() || it == b'_');
    let is_word = string.bytes().all(|it| it.is_ascii_alphabetic() || b"_-.".contains(&it));
    string.len() < 4 || is_variable || is_word && names_a_secret(string) || string.ends_with(": ")
}
