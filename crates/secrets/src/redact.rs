//! Replaces secrets with a placeholder.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::escaped::Escaped;
use crate::recall::{Recogniser, without_recognised};
use crate::{context, is_secret_variable, parse_variables, tokens};

/// Stands for every secret. It carries no digest, so no password can be guessed from it.
pub const REDACTED: &str = "[redacted]";

/// `text` with each secret replaced by [`REDACTED`], in linear time.
pub fn redact(text: &str) -> Cow<'_, str> {
    Redactor::default().replace(text, &secrets_in(text))
}

/// Redacts related texts. A secret that one of them gave away is also removed from the later ones,
/// where it may stand with nothing to mark it, or cut short.
#[derive(Default, Clone)]
pub struct Redactor {
    known: Vec<String>,
    /// How many of those were known from the start, and so do not count against the limit.
    given: usize,
    tagger: Option<Tagger>,
    recogniser: Option<Recogniser>,
}

/// Gives a short name for a secret, from which the secret cannot be worked out.
pub type Tagger = Arc<dyn Fn(&str) -> Option<String> + Send + Sync>;

impl Redactor {
    /// Keeps the work linear.
    const KNOWN_LIMIT: usize = 64;
    /// The same, for each `.env` file.
    const GIVEN_LIMIT: usize = 256;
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

    /// Learns the secret values of a `.env` file.
    pub fn learn_variables(&mut self, file: &str) {
        let values = parse_variables(file).map(|(name, value)| {
            (name, value.split(" #").next().unwrap_or(value).trim_end_matches([' ', '"', '\'']))
        });
        let secrets = values.filter(|(name, value)| {
            // A short word such as `test` would blot out ordinary text.
            let is_word = value.len() < 8 && is_lowercase_word(value);
            !is_word && is_secret_variable(name, value) || looks_made_up(value)
        });
        let secrets = secrets.flat_map(|(_, value)| [value].into_iter().chain(url_password(value)));
        for secret in secrets.take(Self::GIVEN_LIMIT) {
            self.given += 1;
            self.learn(secret);
        }
    }

    /// Makes placeholders tell secrets apart, as in `[redacted:1f0c55ab]`.
    pub fn with_tags(self, tagger: Tagger) -> Self {
        Self { tagger: Some(tagger), ..self }
    }

    /// Also takes out the words that carry a secret which was met earlier.
    pub fn recognising(self, recogniser: Recogniser) -> Self {
        Self { recogniser: Some(recogniser), ..self }
    }

    /// A part or an encoding of a secret that was met earlier gets the placeholder of that one.
    pub fn placeholder(&self, secret: &str) -> String {
        let own = self.tagger.as_ref().and_then(|tagger| tagger(secret));
        let earlier = self.recogniser.as_ref().map(|it| it(secret)).unwrap_or_default();
        if earlier.is_empty() || own.as_ref().is_some_and(|tag| earlier.contains(tag)) {
            return self.stand_in(own.as_slice());
        }
        self.stand_in(&earlier)
    }

    fn stand_in(&self, tags: &[String]) -> String {
        if tags.is_empty() || self.tagger.is_none() {
            return REDACTED.to_owned();
        }
        tags.iter().map(|tag| format!("[redacted:{tag}]")).collect()
    }

    /// Takes out only what [`Self::recognising`] finds.
    pub fn recalled<'a>(&self, text: Cow<'a, str>) -> Cow<'a, str> {
        match &self.recogniser {
            Some(recognise) => without_recognised(text, recognise, &|tags| self.stand_in(tags)),
            None => text,
        }
    }

    /// The secrets that show as such in `text`.
    pub fn secrets<'a>(&mut self, text: &'a str) -> Vec<&'a str> {
        self.spans(text).into_iter().map(|span| &text[span]).collect()
    }

    pub fn text<'a>(&mut self, text: &'a str) -> Cow<'a, str> {
        let spans = self.spans(text);
        self.recalled(self.replace(text, &spans))
    }

    /// Redacts a program's arguments, where an option and its secret value are separate words.
    pub fn arguments(&mut self, argv: &[&str]) -> Vec<String> {
        let spans = self.spans(&argv.join(" "));
        let mut start = 0;
        let redact_word = |word: &&str| {
            let end = start + word.len();
            let later = &spans[spans.partition_point(|span| span.end <= start)..];
            let inside = later.iter().take_while(|span| span.start < end).map(|span| {
                let (from, to) = (span.start.saturating_sub(start), span.end.min(end) - start);
                // A bare value stopped at its first space, but it fills the rest of its word.
                let is_enclosed =
                    word[..from].ends_with(['"', '\'']) || word[to..].starts_with('@');
                from..if is_enclosed { to } else { word.len() }
            });
            let redacted =
                self.recalled(self.replace(word, &merged(inside.collect()))).into_owned();
            start = end + 1;
            redacted
        };
        argv.iter().map(redact_word).collect()
    }

    /// Marks `secret` as one wherever it turns up.
    pub fn learn(&mut self, secret: &str) {
        let is_new = || !self.known.iter().any(|known| known == secret);
        let is_telling = secret.len() >= Self::SHORTEST && !secret.starts_with('/');
        if is_telling && self.known.len() < Self::KNOWN_LIMIT + self.given && is_new() {
            self.known.push(secret.to_owned());
        }
    }

    fn replace<'a>(&self, text: &'a str, spans: &[Range<usize>]) -> Cow<'a, str> {
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut redacted = String::with_capacity(text.len());
        let mut copied = 0;
        for span in spans {
            redacted.push_str(&text[copied..span.start]);
            redacted.push_str(&self.placeholder(&text[span.clone()]));
            copied = span.end;
        }
        Cow::Owned(redacted + &text[copied..])
    }

    fn spans(&mut self, text: &str) -> Vec<Range<usize>> {
        let mut spans = secrets_in(text);
        let recognised = spans.len();
        let cuts = if self.known.is_empty() { Vec::new() } else { cuts(text) };
        for secret in &self.known {
            if text.contains(secret.as_str()) {
                spans.extend(
                    text.match_indices(secret.as_str()).map(|(at, _)| at..at + secret.len()),
                );
            }
            spans.extend(cuts.iter().filter_map(|cut| cut_off(&text[..*cut], secret)));
        }
        spans[..recognised].iter().for_each(|span| self.learn(&text[span.clone()]));
        merged(spans)
    }
}

/// The places at which `text` looks cut short, just before each ellipsis.
fn cuts(text: &str) -> Vec<usize> {
    let marks = ["...", "…"].into_iter().filter(|mark| text.contains(mark));
    let places = marks.flat_map(|mark| text.rmatch_indices(mark).take(8));
    places.map(|(at, _)| text[..at].trim_end_matches(' ').len()).collect()
}

/// The place of a part of `secret`, from its start, with which `text` ends.
fn cut_off(text: &str, secret: &str) -> Option<Range<usize>> {
    let lengths = (Redactor::SHORTEST..secret.len().min(256)).rev();
    let part =
        lengths.filter_map(|length| secret.get(..length)).find(|part| text.ends_with(part))?;
    Some(text.len() - part.len()..text.len())
}

fn secrets_in(text: &str) -> Vec<Range<usize>> {
    /// JSON in a string of JSON in a string.
    const DEEPEST_STRING: usize = 3;
    secrets_down_to(text, DEEPEST_STRING)
}

fn secrets_down_to(text: &str, depth: usize) -> Vec<Range<usize>> {
    let mut spans = context::find(text);
    let strings = if depth > 0 { Escaped::all_in(text) } else { Vec::new() };
    // Seen from outside, a value in such a string runs on past the end of its line.
    spans.retain(|span| {
        let before = &strings[..strings.partition_point(|it| it.place.start < span.start)];
        before.last().is_none_or(|it| it.place.end <= span.start)
    });
    for string in &strings {
        let inner = secrets_down_to(&string.text, depth - 1);
        spans.extend(inner.into_iter().map(|it| string.written(it)));
    }
    spans.extend(tokens::find(text));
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

fn is_lowercase_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Letters and digits run together, as in a key but not in `us-east-1` or a version.
fn looks_made_up(value: &str) -> bool {
    let has = |test: fn(&u8) -> bool| value.as_bytes().iter().any(test);
    value.len() >= 10
        && has(u8::is_ascii_digit)
        && has(u8::is_ascii_alphabetic)
        && !value.contains(['-', '.', '/', ':', ' ', ','])
}

/// None for a plain word, such as the `postgres` of a local database.
fn url_password(value: &str) -> Option<&str> {
    let (login, _) = value.split_once("://")?.1.rsplit_once('@')?;
    Some(login.split_once(':')?.1).filter(|password| !is_lowercase_word(password))
}
