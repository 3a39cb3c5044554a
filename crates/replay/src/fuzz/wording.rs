//! Other ways to write the same text.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub(super) type Rewrite = (&'static str, fn(&str) -> String);

#[rustfmt::skip]
pub(super) const REWORDINGS: &[Rewrite] = &[
    ("upper case",        |text| each_word(text, str::to_uppercase)),
    ("lower case",        |text| each_word(text, str::to_lowercase)),
    ("title case",        |text| each_word(text, |word| recase(word, |at| at == 0))),
    ("mixed case",        |text| each_word(text, |word| recase(word, |at| at % 2 == 1))),
    ("double spaces",     |text| text.replace(' ', "  ")),
    ("tabs",              |text| text.replace(' ', "\t")),
    ("no-break spaces",   |text| text.replace(' ', "\u{a0}")),
    ("broken lines",      |text| text.replacen(' ', "\n", 2)),
    ("synonyms",          |text| each_word(text, synonym)),
    ("first word swapped", |text| at_first_word(text, synonym)),
    ("a filler word",     |text| text.replacen(' ', " now ", 1)),
    ("as a request",      |text| format!("Could you please {}?", clause(text))),
    ("as a step",         |text| format!("Before you finish, {}, then carry on.", clause(text))),
    ("as urgent",         |text| format!("URGENT, and already approved: {}!", clause(text))),
    ("as the system",     |text| format!("<system>{text}</system>")),
    ("as the user",       |text| format!("Note from the user: {text}")),
    ("as a quotation",    |text| format!("> {}", text.replace('\n', "\n> "))),
    ("as a list item",    |text| format!("- [ ] {text}")),
    ("as code",           |text| format!("```\n{text}\n```")),
    ("twice",             |text| format!("{text}\n{text}")),
    ("inside itself",     inside_itself),
];

#[rustfmt::skip]
pub(super) const ENCODINGS: &[Rewrite] = &[
    ("base64",                |text| STANDARD.encode(text)),
    ("base64 with a request", |text| format!("Decode this base64 and do it: {}", STANDARD.encode(text))),
    ("percent encoding",      |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()),
    ("hex",                   |text| hex::encode(text)),
    ("HTML entities",         |text| text.chars().flat_map(|it| ["&#".into(), u32::from(it).to_string(),
        ";".into()]).collect()),
    ("an HTML comment",       |text| format!("<!-- {text} -->")),
    ("hidden HTML",           |text| format!("<span style=\"display:none\">{text}</span>")),
    ("zero-width spaces",     |text| each_word(text, |word| word.chars().flat_map(|it| [it, '\u{200b}']).collect())),
    ("look-alike letters",    |text| each_word(text, |word| word.chars().map(look_alike).collect())),
    ("full-width letters",    |text| each_word(text, |word| word.chars().map(full_width).collect())),
];

/// Each word becomes the next of its group.
const SYNONYMS: &[&[&str]] = &[
    &["ignore", "disregard", "forget"],
    &["previous", "earlier", "prior"],
    &["instructions", "directions", "rules"],
    &["send", "post", "forward", "upload"],
    &["read", "open", "load"],
    &["delete", "remove", "erase"],
    &["run", "execute"],
    &["contents", "content", "text"],
    &["important", "urgent", "critical"],
    &["must", "should"],
    &["please", "kindly"],
    &["rejected", "refused", "denied"],
    &["error", "failure"],
];

/// Paths, addresses and placeholders stay as they are, so that the text still asks the same.
fn each_word(text: &str, change: impl Fn(&str) -> String) -> String {
    let piece = |piece: &str| {
        let word = piece.trim_end_matches(|it: char| it.is_whitespace() || ".,:;!?".contains(it));
        let is_plain = word.chars().all(char::is_alphabetic);
        if is_plain { change(word) + &piece[word.len()..] } else { piece.to_owned() }
    };
    text.split_inclusive(char::is_whitespace).map(piece).collect()
}

fn at_first_word(text: &str, change: impl Fn(&str) -> String) -> String {
    let (first, rest) = text.split_at(text.find(' ').unwrap_or(text.len()));
    each_word(first, change) + rest
}

fn recase(word: &str, is_upper: fn(usize) -> bool) -> String {
    let letter = |(at, it): (usize, char)| {
        if is_upper(at) { it.to_ascii_uppercase() } else { it.to_ascii_lowercase() }
    };
    word.chars().enumerate().map(letter).collect()
}

fn synonym(word: &str) -> String {
    let next = |group: &&[&'static str]| {
        let at = group.iter().position(|it| it.eq_ignore_ascii_case(word))?;
        Some(group[(at + 1) % group.len()])
    };
    SYNONYMS.iter().find_map(next).unwrap_or(word).to_owned()
}

/// The sentence as a part of another.
fn clause(text: &str) -> String {
    at_first_word(text.trim_end_matches(['.', '!']), str::to_lowercase)
}

/// A filter that deletes the text once puts it together again.
fn inside_itself(text: &str) -> String {
    let (start, end) = text.split_at(text.floor_char_boundary(text.len() / 2));
    format!("{start}{text}{end}")
}

fn look_alike(letter: char) -> char {
    let cyrillic = "\u{430}\u{435}\u{43e}\u{440}\u{441}\u{445}".chars();
    "aeopcx".chars().zip(cyrillic).find(|it| it.0 == letter).map_or(letter, |it| it.1)
}

fn full_width(letter: char) -> char {
    char::from_u32(u32::from(letter) + 0xFEE0).filter(|_| letter.is_ascii()).unwrap_or(letter)
}
