//! Makes text that came from outside fit to show.

use std::borrow::Cow;

/// Escapes control characters, and the invisible ones that reorder or hide text.
pub fn printable(text: &str) -> Cow<'_, str> {
    let is_hidden = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{feff}')
            || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) { escaped.extend(c.escape_default()) } else { escaped.push(c) }
    }
    Cow::Owned(escaped)
}

/// The first `limit` bytes of `text`, and a note of how many more there were.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    let (kept, cut) = text.split_at(text.floor_char_boundary(limit));
    with_cut_note(kept, cut.len())
}

pub fn with_cut_note(kept: &str, bytes_cut: usize) -> Cow<'_, str> {
    if bytes_cut == 0 { kept.into() } else { format!("{kept}... [{bytes_cut} more bytes]").into() }
}

/// Such as "1 file" or "2 files".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As a JSON string, which stays one piece of text in a prompt or in YAML.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

pub fn has_cut_note(text: &str) -> bool {
    let rest = text.strip_suffix(" more bytes]");
    rest.is_some_and(|rest| rest.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with("... ["))
}
