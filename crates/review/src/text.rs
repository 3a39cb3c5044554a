//! The few things that are read from source text rather than from facts.

pub(crate) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '$'
}

/// What is before and what is after each place where `word` stands by itself.
pub(crate) fn around<'t>(text: &'t str, word: &str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let parts = text.match_indices(word).map(|(at, word)| (&text[..at], &text[at + word.len()..]));
    parts.filter(|(before, after)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word))
}

pub(crate) fn has_word(text: &str, word: &str) -> bool {
    around(text, word).next().is_some()
}

/// The line that holds `at`, with the one before it.
pub(crate) fn lines_up_to(text: &str, at: u32) -> &str {
    let (before, after) = text.split_at_checked(at as usize).unwrap_or_default();
    let start = before.rmatch_indices('\n').nth(1).map_or(0, |(end, _)| end + 1);
    &text[start..before.len() + after.find('\n').unwrap_or(after.len())]
}

pub(crate) fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    Vec::from_iter(names.into_iter().map(|name| format!("`{name}`"))).join(", ")
}
