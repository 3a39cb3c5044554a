//! Decides what in a call's output is distinctive, and prints it.

use std::ops::Range;

use percent_encoding::percent_decode_str;

use super::lines::{self, BREAK};
use super::pairs::{Pair, pairs};
use super::pieces::{self, MAILBOX_BYTES, SYMBOLS, WINDOW_BYTES};
use super::shape::{
    self, count_words, is_common, is_like_password, is_path, is_random, says_secret,
};
use super::words::Words;
use super::{Kind, Prints};

/// Past this many bytes of keys and hashes, the longest are printed only at every seventh offset.
/// An argument's stride has no factor in common with that, so any 30 bytes are still found.
const DENSE_BYTES: usize = 16 << 10;
const SPARSE_STRIDE: usize = 7;

/// A longer value is text, and is printed as such.
const VALUE_BYTES: usize = 128;

/// What a placeholder has in it in base64, at each alignment, and in hex.
const ENCODED_PLACEHOLDER: [&str; 4] = ["cmVkYWN0", "ZWRhY3Rl", "ZGFjdGVk", "7265646163746564"];

/// A file that an API gives encoded has its secrets decoded before they are sent on.
fn print_encoded_secrets(text: &str, prints: &mut Prints) {
    let is_digit = |it: u8| it.is_ascii_alphanumeric() || b"+/-_=\r\n".contains(&it);
    if !text.bytes().all(is_digit) && !ENCODED_PLACEHOLDER.iter().any(|it| text.contains(it)) {
        return;
    }
    super::each_reading(text, &mut |reading: &str| {
        if reading != text {
            pieces::print_placeholders(reading, prints);
            let secrets = crate::Redactor::default().secrets(reading).into_iter();
            secrets.filter(|it| !it.contains("[redacted")).for_each(|it| print_secret(it, prints));
        }
    });
}

pub(super) fn print(text: &str, prints: &mut Prints) {
    pieces::print_placeholders(text, prints);
    print_encoded_secrets(text, prints);
    let content = lines::content(text);
    let mut source = Source { prints, keys: Vec::new(), wording: String::new() };
    content.lines().for_each(|line| source.line(line));
    if content.len() <= VALUE_BYTES {
        source.whole(content.trim());
    }
    source.finish();
}

pub(super) fn print_secret(secret: &str, prints: &mut Prints) {
    let mut source = Source { prints, keys: Vec::new(), wording: String::new() };
    pieces::chunks(secret).for_each(|chunk| _ = source.chunk(chunk));
    if secret.len() <= VALUE_BYTES && is_chosen(secret) {
        source.value(secret);
    }
    source.finish();
}

struct Source<'a> {
    prints: &'a mut Prints,
    keys: Vec<&'a str>,
    /// The text without its boilerplate, paths and URLs.
    wording: String,
}

impl<'a> Source<'a> {
    fn line(&mut self, line: &'a str) {
        pairs(line).iter().for_each(|pair| self.pair(pair));
        let start = self.wording.len();
        let mut copied = 0;
        for chunk in pieces::chunks(line) {
            if self.chunk(chunk) {
                let at = chunk.as_ptr().addr() - line.as_ptr().addr();
                self.wording.extend([&line[copied..at], BREAK]);
                copied = at + chunk.len();
            }
        }
        self.wording.extend([&line[copied..], "\n"]);
        if lines::is_boilerplate(line) {
            self.wording.replace_range(start.., BREAK);
            return;
        }
        let wording = &self.wording[start..];
        print_personal_data(wording, self.prints);
        wording.split(BREAK).for_each(|it| print_line(it.trim(), self.prints));
        if !line.contains([' ', '=', ',', ':', ';'])
            && (is_unnamed_secret(line) || says_secret(line))
        {
            self.value(line);
        }
    }

    /// Notes the keys in it. True if it is a path or a URL, whose words are no secret.
    fn chunk(&mut self, chunk: &'a str) -> bool {
        if let Some((_, url)) = chunk.split_once("://") {
            let (place, query) = url.split_once('?').unwrap_or((url, ""));
            // Public addresses are full of commit ids and UUIDs, which have one case.
            let is_key = |it: &&str| {
                let is_mixed = it.contains(char::is_uppercase) && it.contains(char::is_lowercase);
                it.len() >= 20 && (is_mixed || place.contains("hook")) && !is_path(it)
            };
            let login =
                place.split_once('@').map(|(login, _)| login).filter(|it| !it.contains('/'));
            let values = query.split(['&', '=']).filter(|it| it.len() >= 16);
            let candidates = place.split('/').skip(1).filter(is_key).chain(values).chain(login);
            self.keys.extend(candidates.filter(|it| is_random(it)));
            return true;
        }
        let mut has_path = false;
        for piece in chunk.split(['=', ':']).filter(|it| it.len() > 3) {
            if is_path(piece) {
                has_path = true;
            } else if piece.len() >= WINDOW_BYTES {
                self.keys.extend(piece.split(['.', '@', '&', '#']).filter(|it| is_random(it)));
            }
        }
        has_path
    }

    fn pair(&mut self, Pair { name, value }: &Pair) {
        let is_reference = value.starts_with(['<', '{', '[', '%']) || value.contains("${");
        if !(6..=VALUE_BYTES).contains(&value.len()) || is_reference || value.contains(BREAK) {
            return;
        }
        if is_unnamed_secret(value) && !value.contains("://") {
            self.value(value);
        } else if vouches_for(name, value) && is_chosen(value) {
            self.value(value);
            self.value(&percent_decode_str(value).decode_utf8_lossy());
        } else if value.contains(' ') && !lines::is_boilerplate(value) {
            print_line(value, self.prints);
        }
    }

    /// A short output is a value with no name to vouch for it.
    fn whole(&mut self, text: &str) {
        if text.contains(BREAK) || lines::is_boilerplate(text) || pieces::chunks(text).any(is_path)
        {
            return;
        }
        let words = Words::of(text);
        print_phrases(&words, self.prints);
        if text.contains(['\n', '=', '(', '{', '<', '"']) {
            return;
        }
        let text = text.split_once(": ").map_or(text, |(_, value)| value);
        let (all, rare) = count_words(text);
        let lower = text.to_lowercase();
        let says_so = ["secret", "canary", "confidential"].iter().any(|it| lower.contains(it));
        // Words in snake or camel case are more often a name in code.
        let is_passphrase = match all {
            1 => text.len() > 20,
            _ if text.contains(' ') => rare >= 2,
            _ => rare >= if text.contains('-') { 3 } else { 4 },
        };
        if says_so && all >= 2 && rare >= 1
            || is_passphrase
            || is_like_password(text)
            || !text.is_ascii() && text.len() >= 12
        {
            self.value(text);
        }
    }

    /// Prints something that is known to be a value, however plain it looks.
    fn value(&mut self, value: &str) {
        for token in pieces::tokens(value).filter(|token| token.len() * 3 >= value.len() * 2) {
            self.prints.add(Kind::Token, token);
        }
        let is_odd = |byte: &u8| byte.is_ascii_digit() || SYMBOLS.contains(byte);
        let windows = pieces::chunks(value).flat_map(|it| it.as_bytes().windows(WINDOW_BYTES));
        for window in windows.filter(|window| window.iter().any(is_odd)) {
            self.prints.add(Kind::Window, window);
        }
        let words = Words::of(value);
        print_joints(&words, usize::from(!says_secret(value)), self.prints);
        print_phrases(&words, self.prints);
    }

    fn finish(mut self) {
        self.keys.sort_unstable_by_key(|key| (key.len(), *key));
        self.keys.dedup();
        let mut bytes = 0;
        for key in self.keys {
            bytes += key.len();
            let stride = if bytes <= DENSE_BYTES { 1 } else { SPARSE_STRIDE };
            for window in key.as_bytes().windows(WINDOW_BYTES).step_by(stride) {
                self.prints.add(Kind::Window, window);
            }
            pieces::tokens(key)
                .filter(|it| *it == key)
                .for_each(|it| self.prints.add(Kind::Token, it));
        }
        for words in self.wording.split(BREAK).map(Words::of) {
            let is_rare = Vec::from_iter((0..words.len()).map(|at| !is_common(words.word(at))));
            for (passage, reach) in (0..words.len()).filter_map(|at| words.passage(at)) {
                if is_rare[reach.clone()].contains(&true) && words.fields(reach) >= 4 {
                    self.prints.add(Kind::Passage, passage);
                }
            }
        }
    }
}

fn is_unnamed_secret(value: &str) -> bool {
    is_like_password(value) && !shape::is_like_package(value)
}

/// In code, a `token` or a `key` is often a plain word that is no secret.
fn vouches_for(name: &str, value: &str) -> bool {
    let is_plain_word = value.bytes().all(|byte| byte.is_ascii_lowercase()) && value.len() < 14;
    let is_password = || name.to_ascii_lowercase().contains("pass");
    crate::is_secret_name(name) || crate::names_a_secret(name) && (!is_plain_word || is_password())
}

/// Whether the value of a secret's name is more than a stand-in, a type or another variable.
fn is_chosen(value: &str) -> bool {
    let is_expression =
        value.contains(['(', '[']) || value.starts_with('$') && !value.contains(char::is_lowercase);
    let is_place = value.contains("://") || value.starts_with(['/', '~', '.']);
    let has_digit = value.contains(char::is_numeric) && value.contains(char::is_alphabetic);
    has_digit && !is_place
        || !is_expression && !is_place && (count_words(value).1 > 0 || says_secret(value))
}

fn print_personal_data(line: &str, prints: &mut Prints) {
    // The digits of a fraction or a hash name nothing.
    let stands_alone = |number: &&str| {
        let at = number.as_ptr().addr() - line.as_ptr().addr();
        !line[..at].ends_with(|c: char| c == '.' || c.is_lowercase())
            && !line[at + number.len()..].starts_with(|c: char| c == ':' || c.is_lowercase())
    };
    for number in pieces::numbers(line).filter(stands_alone).filter(|it| shape::is_id_number(it)) {
        let digits = pieces::digits(number);
        prints.add(Kind::Number, &digits);
        if digits.len() >= 14 {
            let windows =
                digits.windows(WINDOW_BYTES).chain(number.as_bytes().windows(WINDOW_BYTES));
            windows.for_each(|window| prints.add(Kind::Window, window));
        }
    }
    for (mailbox, label) in pieces::addresses(line) {
        if !matches!(mailbox, "git" | "noreply" | "no-reply" | "user" | "you" | "test") {
            pieces::print_address(mailbox, label, MAILBOX_BYTES, prints);
        }
    }
    let codes = line.split(|c| !pieces::is_in_token(c)).filter(|it| shape::is_id_code(it));
    codes.for_each(|code| prints.add(Kind::Token, code));
    for assignment in pieces::assignments(line).filter(|it| count_words(&it[4..]).1 > 0) {
        prints.add(Kind::Assignment, assignment);
    }
}

/// A sentence or a row, which may be too short for a passage.
fn print_line(line: &str, prints: &mut Prints) {
    if line.len() < 12 {
        return;
    }
    let words = Words::of(line);
    if print_phrases(&words, prints) || line.contains(['(', '{', '[', '=', '<', '`', '_']) {
        return;
    }
    let fewest_marks = if line.ends_with(char::is_numeric) { 1 } else { 2 };
    let is_row = line.matches([',', ';', '|', '\t']).count() >= fewest_marks
        && !line.contains(", ")
        && !line.contains("; ");
    let is_sentence = line.starts_with(char::is_uppercase)
        && (words.len() >= 4 || rare_words(&words, 0..words.len()) == 3);
    if is_row || is_sentence {
        print_joints(&words, 2, prints);
    }
}

fn rare_words(words: &Words, among: Range<usize>) -> usize {
    among.filter(|at| !is_common(words.word(*at))).count()
}

/// Only the first and the last, since each is a chance to match a stock phrase. False if there is
/// none but at the first word, against which other text may stand.
fn print_phrases(words: &Words, prints: &mut Prints) -> bool {
    // A list of arguments has no brackets inside it, and is known by its names in camel case.
    let is_name = |word: &str| {
        word.starts_with(char::is_lowercase)
            && word.chars().all(char::is_alphabetic)
            && word.chars().skip(2).any(char::is_uppercase)
    };
    let is_telling = |(_, reach): &(&[u8], Range<usize>)| {
        rare_words(words, reach.clone()) >= 2 && !reach.clone().any(|at| is_name(words.word(at)))
    };
    let phrase = |at| words.phrase(at).filter(is_telling);
    let mut inner = (1..words.len()).filter_map(phrase);
    let (first, last) = (inner.next(), inner.next_back());
    let has_inner = first.is_some();
    let first = first.or_else(|| (0..words.len().min(1)).find_map(phrase));
    first.into_iter().chain(last).for_each(|(letters, _)| prints.add(Kind::Phrase, letters));
    has_inner
}

fn print_joints(words: &Words, fewest_rare: usize, prints: &mut Prints) {
    for at in 1..words.len() {
        let is_telling = |_: &&[u8]| rare_words(words, at - 1..at + 2) >= fewest_rare;
        if let Some(joint) = words.joint(at).filter(is_telling) {
            prints.add(Kind::Joint, joint);
        }
    }
}
