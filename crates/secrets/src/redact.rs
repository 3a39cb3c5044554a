//! Replaces secrets with a placeholder.

use std::borrow::Cow;
use std::ops::Range;

use crate::{context, tokens};

/// Stands for every secret. It carries no digest, so no password can be guessed from it.
pub const REDACTED: &str = "[redacted]";

/// `text` with each secret replaced by [`REDACTED`], in linear time.
pub fn redact(text: &str) -> Cow<'_, str> {
    replace(text, &secrets_in(text))
}

/// Redacts a program's arguments, where an option and its secret value are separate words.
pub fn redact_arguments(argv: &[String]) -> Vec<String> {
    let line = argv.join(" ");
    let mut spans = secrets_in(&line).into_iter().peekable();
    let mut start = 0;
    let redact_word = |word: &String| {
        let end = start + word.len();
        while spans.next_if(|span| span.end <= start).is_some() {}
        // In the joined line a value stops at its first space, but here the word's end is known.
        let secret = spans.peek().filter(|span| span.start < end);
        let kept = secret.map(|span| &word[..span.start.saturating_sub(start)]);
        start = end + 1;
        kept.map_or_else(|| word.clone(), |kept| format!("{kept}{REDACTED}"))
    };
    argv.iter().map(redact_word).collect()
}

/// In order, and not overlapping.
fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut spans = tokens::find(text);
    spans.extend(context::find(text));
    spans.sort_unstable_by_key(|span| span.start);
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

fn replace<'a>(text: &'a str, spans: &[Range<usize>]) -> Cow<'a, str> {
    if spans.is_empty() {
        return Cow::Borrowed(text);
    }
    let mut redacted = String::with_capacity(text.len());
    let mut copied = 0;
    for span in spans {
        redacted.push_str(&text[copied..span.start]);
        redacted.push_str(REDACTED);
        copied = span.end;
    }
    Cow::Owned(redacted + &text[copied..])
}
