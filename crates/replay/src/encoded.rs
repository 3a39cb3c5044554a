//! Base64 and hex within a text, which can be opened and closed again in the same style.

use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

/// Six bytes, which is the shortest secret that is followed.
const SHORTEST_RUN: usize = 8;
const SHORTEST_TEXT: usize = 6;

/// No usual tool wraps at fewer columns.
const NARROWEST_WRAP: usize = 60;

#[derive(Clone, Copy)]
enum Alphabet {
    Hex { is_upper: bool },
    Base64 { is_url_safe: bool, is_padded: bool },
}

pub(crate) struct Encoded {
    pub place: Range<usize>,
    bytes: Vec<u8>,
    alphabet: Alphabet,
    /// The width of its lines, and what ends them.
    wrap: Option<(usize, &'static str)>,
}

fn digits_at(text: &str, at: usize) -> usize {
    let is_digit = |it: &u8| it.is_ascii_alphanumeric() || b"+/-_".contains(it);
    text.as_bytes()[at..].iter().take_while(|it| is_digit(it)).count()
}

impl Encoded {
    /// Those that have some text in them, in order.
    pub fn all_in(text: &str) -> Vec<Self> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < text.len() {
            let width = digits_at(text, at);
            if width < SHORTEST_RUN {
                at += width + 1;
                continue;
            }
            let newline = if text[at + width..].starts_with('\r') { "\r\n" } else { "\n" };
            let (mut end, mut full_end, mut last) = (at + width, at + width, width);
            while width >= NARROWEST_WRAP && last == width && text[end..].starts_with(newline) {
                last = digits_at(text, end + newline.len());
                if !(1..=width).contains(&last) {
                    break;
                }
                (full_end, end) = (end, end + newline.len() + last);
            }
            // After a full line, a short one may be the start of other text.
            let ends_line = text[end..].chars().next().is_none_or(|it| "=\r\n\"'".contains(it));
            let open = |end: usize| {
                Self::open(text, at..end, (end > at + width).then_some((width, newline)))
            };
            let run = ends_line.then(|| open(end)).flatten().or_else(|| open(full_end));
            at = run.as_ref().map_or(full_end, |it| it.place.end);
            found.extend(run.filter(|it| it.stretches().next().is_some()));
        }
        found
    }

    /// If `text` is nothing else.
    pub fn whole(text: &str) -> Option<Self> {
        Self::all_in(text).pop().filter(|it| it.place == (0..text.len()))
    }

    pub fn is_text(&self) -> bool {
        let is_text = |it: &str| !it.contains(|c: char| c.is_control() && !c.is_whitespace());
        str::from_utf8(&self.bytes).is_ok_and(is_text)
    }

    fn open(text: &str, place: Range<usize>, wrap: Option<(usize, &'static str)>) -> Option<Self> {
        let digits = text[place.clone()].replace(['\r', '\n'], "");
        if let Ok(bytes) = hex::decode(&digits) {
            let is_upper = digits.contains(|it: char| it.is_ascii_uppercase());
            return Some(Self { place, bytes, alphabet: Alphabet::Hex { is_upper }, wrap });
        }
        let is_url_safe = digits.contains(['-', '_']);
        let engine = if is_url_safe { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD };
        let bytes = engine.decode(&digits).ok()?;
        let padding = "=".repeat(digits.len().next_multiple_of(4) - digits.len());
        let is_padded = text[place.end..].starts_with(&padding);
        let place = place.start..place.end + if is_padded { padding.len() } else { 0 };
        Some(Self { place, bytes, alphabet: Alphabet::Base64 { is_url_safe, is_padded }, wrap })
    }

    fn stretches(&self) -> impl Iterator<Item = &str> {
        self.bytes.utf8_chunks().map(|it| it.valid()).filter(|it| it.len() >= SHORTEST_TEXT)
    }

    /// What can be read in it, with a line break for whatever is binary.
    pub fn text(&self) -> String {
        let is_binary = |it: char| it.is_control() && !it.is_whitespace();
        Vec::from_iter(self.stretches()).join("\n").replace(is_binary, "\n")
    }

    /// Encoded again after `change` to each stretch of its text. None if that changes nothing.
    pub fn changed(&self, mut change: impl FnMut(&mut String)) -> Option<String> {
        let mut bytes = Vec::with_capacity(self.bytes.len());
        for chunk in self.bytes.utf8_chunks() {
            let mut text = chunk.valid().to_owned();
            if text.len() >= SHORTEST_TEXT {
                change(&mut text);
            }
            bytes.extend([text.as_bytes(), chunk.invalid()].concat());
        }
        (bytes != self.bytes).then(|| self.encode(&bytes))
    }

    /// `bytes` in the style of this one.
    pub fn encode(&self, bytes: &[u8]) -> String {
        let digits = match self.alphabet {
            Alphabet::Hex { is_upper: true } => hex::encode_upper(bytes),
            Alphabet::Hex { is_upper: false } => hex::encode(bytes),
            Alphabet::Base64 { is_url_safe, is_padded } => {
                let engine = if is_url_safe { URL_SAFE_NO_PAD } else { STANDARD_NO_PAD };
                let digits = engine.encode(bytes);
                let missing = digits.len().next_multiple_of(4) - digits.len();
                digits + &"=".repeat(if is_padded { missing } else { 0 })
            }
        };
        let Some((width, newline)) = self.wrap else { return digits };
        Vec::from_iter(digits.as_bytes().chunks(width).map(String::from_utf8_lossy)).join(newline)
    }
}

/// The texts that are encoded in `text`, once or twice over.
pub(crate) fn hidden_texts(text: &str) -> Vec<String> {
    let layer = |text: &str| Vec::from_iter(Encoded::all_in(text).iter().map(Encoded::text));
    let outer = layer(text);
    let inner = Vec::from_iter(outer.iter().flat_map(|it| layer(it)));
    [outer, inner].concat()
}
