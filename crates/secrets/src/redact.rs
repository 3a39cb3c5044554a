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

/// Redacts related texts. A secret that one of them gave away is also removed from the later ones,
/// where it may stand with nothing to mark it, or cut short.
#[derive(Default)]
pub struct Redactor {
    known: Vec<String>,
}

impl Redactor {
    /// Keeps the work linear.
    const KNOWN_LIMIT: usize = 64;
    /// Shorter text turns up by chance.
    const SHORTEST: usize = 4;

    /// Starts out knowing the values of those environment variables that are named like secrets.
    pub fn new<'a>(variables: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        let mut redactor = Self::default();
        for (name, value) in variables {
            if value.len() >= 8 && context::names_a_secret(name) {
                redactor.learn(value);
            }
        }
        redactor
    }

    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        replace(text, &self.spans(text))
    }

    /// Redacts a program's arguments, where an option and its secret value are separate words.
    pub fn arguments(&mut self, argv: &[&str]) -> Vec<String> {
        let mut spans = self.spans(&argv.join(" ")).into_iter().peekable();
        let mut start = 0;
        let redact_word = |word: &&str| {
            let end = start + word.len();
            while spans.next_if(|span| span.end <= start).is_some() {}
            // In the joined line a value stops at its first space, but here the word's end is known.
            let secret = spans.peek().filter(|span| span.start < end);
            let kept = secret.map(|span| &word[..span.start.saturating_sub(start)]);
            start = end + 1;
            kept.map_or_else(|| (*word).to_owned(), |kept| format!("{kept}{REDACTED}"))
        };
        argv.iter().map(redact_word).collect()
    }

    /// Marks `secret` as one wherever it turns up.
    pub fn learn(&mut self, secret: &str) {
        let is_new = || !self.known.iter().any(|known| known == secret);
        let is_telling = secret.len() >= Self::SHORTEST && !secret.starts_with('/');
        if is_telling && self.known.len() < Self::KNOWN_LIMIT && is_new() {
            self.known.push(secret.to_owned());
        }
    }

    fn spans(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut spans = secrets_in(text);
        let recognised = spans.len();
        for secret in &self.known {
            if text.contains(secret.as_str()) {
                spans.extend(
                    text.match_indices(secret.as_str()).map(|(at, _)| at..at + secret.len()),
                );
            }
            spans.extend(cut_off(text, secret));
        }
        spans[..recognised].iter().for_each(|span| self.learn(&text[span.clone()]));
        merged(spans)
    }
}

/// The place of the start of `secret`, if `text` was cut short in the middle of it.
fn cut_off(text: &str, secret: &str) -> Option<Range<usize>> {
    let cut = text.find('…').or_else(|| text.contains("...").then(|| text.find("..."))?)?;
    let lengths = (Redactor::SHORTEST..secret.len().min(256)).rev();
    let start =
        lengths.filter_map(|length| secret.get(..length)).find(|s| text[..cut].ends_with(s))?;
    Some(cut - start.len()..cut)
}

fn secrets_in(text: &str) -> Vec<Range<usize>> {
    let mut spans = tokens::find(text);
    spans.extend(context::find(text));
    merged(spans)
}

/// In order, and not overlapping.
fn merged(mut spans: Vec<Range<usize>>) -> Vec<Range<usize>> {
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
