//! Substring tests that quoting and spacing make no difference to.

const OPERATORS: [char; 5] = ['|', '&', ';', '<', '>'];

/// Without quotes, and with one space between words.
pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !out.is_empty() && !out.ends_with(' ') {
            out.push(' ');
        }
        out.extend(word.split(['\'', '"']));
    }
    out
}

/// Where `needle` first occurs in `text`, which is [`plain`] already.
///
/// A space at an end of the needle asks for the end of a word there.
pub fn find(text: &str, needle: &str) -> Option<usize> {
    let (starts_word, ends_word) = (needle.starts_with(' '), needle.ends_with(' '));
    let (mut needle, tight_text) = (plain(needle), needle.contains(OPERATORS).then(|| tight(text)));
    if tight_text.is_some() {
        needle = tight(&needle);
    }
    let text = tight_text.as_deref().unwrap_or(text);
    let ends_in_long_option =
        needle.rsplit(' ').next().is_some_and(|it| it.starts_with("--") && !it.ends_with('-'));
    let is_whole = |at: &usize| {
        let (before, after) = (&text[..*at], &text[at + needle.len()..]);
        let is_edge =
            |next: Option<char>| next.is_none_or(|it| it == ' ' || OPERATORS.contains(&it));
        (!starts_word || needle.starts_with(OPERATORS) || is_edge(before.chars().next_back()))
            && (!ends_word || needle.ends_with(OPERATORS) || is_edge(after.chars().next()))
            && !(ends_in_long_option && after.starts_with('-'))
    };
    text.match_indices(&needle).map(|(at, _)| at).find(is_whole)
}

/// Without the spaces next to the shell's operators.
fn tight(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for word in text.split(' ') {
        if !out.is_empty() && !out.ends_with(OPERATORS) && !word.starts_with(OPERATORS) {
            out.push(' ');
        }
        out.push_str(word);
    }
    out
}
