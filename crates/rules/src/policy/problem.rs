//! A mistake in a file that a person wrote, with its line and its fix.

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    pub line: usize,
    pub message: String,
    pub fix: String,
}

impl Problem {
    pub fn new(line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line, message: message.into(), fix: fix.into() }
    }

    /// Of a `text` that does not parse: the merge conflict in it, if it has one.
    pub fn or_conflict_in(self, text: &str) -> Self {
        use jackstay_model::saved::{CONFLICT, CONFLICT_FIX, conflict_line};
        conflict_line(text).map_or(self, |line| Self::new(line, CONFLICT, CONFLICT_FIX))
    }

    /// For a `word` that should have been one of `known`.
    pub(crate) fn unknown<'k>(
        line: usize,
        what: &str,
        word: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Self {
        let likeness =
            |known: &&str| strsim::jaro_winkler(&known.to_lowercase(), &word.to_lowercase());
        let nearest = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let is_slip = |known: &str| word.len() > 2 && strsim::damerau_levenshtein(known, word) == 1;
        let nearest = known.clone().find(|known| is_slip(known)).or(nearest);
        let fix = match nearest.filter(|nearest| likeness(nearest) > 0.8 || is_slip(nearest)) {
            Some(nearest) => format!("write `{nearest}`"),
            None => format!("use one of: {}", known.collect::<Vec<_>>().join(", ")),
        };
        Self::new(
            line,
            format!("unknown {what} `{}`", jackstay_model::text::shorten(word, 60)),
            fix,
        )
    }
}
