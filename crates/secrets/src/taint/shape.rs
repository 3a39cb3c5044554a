//! Tells keys, passwords and id numbers from words, names, paths, versions and dates.

use std::sync::LazyLock;

use super::pieces::{SYMBOLS, digits};

/// Words that programs and their output are full of, each on its [`shelf`].
static COMMON: LazyLock<Vec<Vec<&str>>> = LazyLock::new(|| {
    let mut shelves = vec![Vec::new(); 512];
    include_str!("common.txt").split_whitespace().for_each(|word| shelves[shelf(word)].push(word));
    shelves
});

/// Every word of a source is looked up, and this is several times quicker than hashing it.
fn shelf(word: &str) -> usize {
    usize::from(word.bytes().next().unwrap_or(0) % 32) * 16 + word.len() % 16
}

pub(super) fn is_common(word: &str) -> bool {
    let is_listed = |word: &str| COMMON[shelf(word)].iter().any(|it| it.eq_ignore_ascii_case(word));
    is_filler(word) || is_listed(word) || word.strip_suffix('s').is_some_and(is_listed)
}

pub(super) fn is_filler(word: &str) -> bool {
    word.len() < 3 && !word.starts_with(|c: char| c.is_ascii_digit())
        || matches!(word, "the" | "The" | "and" | "for" | "not" | "are" | "was" | "that" | "this")
        || matches!(word, "with" | "from" | "let" | "const" | "self" | "return" | "pub" | "git")
}

pub(super) fn is_consonant(byte: u8) -> bool {
    byte.is_ascii_alphabetic() && !b"aeiouy".contains(&byte.to_ascii_lowercase())
}

/// `parseHTTP2Frame` is `parse`, `HTTP`, `2` and `Frame`.
fn parts(segment: &str) -> impl Iterator<Item = &str> {
    let mut rest = segment;
    std::iter::from_fn(move || {
        let bytes = rest.as_bytes();
        let starts_part = |at: &usize| {
            let (before, here) = (bytes[at - 1], bytes[*at]);
            let opens_word = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
            before.is_ascii_digit() != here.is_ascii_digit()
                || here.is_ascii_uppercase() && (before.is_ascii_lowercase() || opens_word)
        };
        let part;
        (part, rest) = rest.split_at((1..bytes.len()).find(starts_part).unwrap_or(bytes.len()));
        (!part.is_empty()).then_some(part)
    })
}

fn segments(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty())
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_pronounceable(part: &str) -> bool {
    let clusters = || part.as_bytes().split(|byte| !is_consonant(*byte)).map(<[u8]>::len);
    let consonants: usize = clusters().sum();
    let rare = part.bytes().filter(|byte| b"jqxzJQXZ".contains(byte)).count();
    part.len() >= 3
        && !is_digits(part)
        && consonants < part.len()
        && clusters().all(|length| length < 6)
        && (part.len() < 12 || consonants * 4 < part.len() * 3 && rare < 2)
}

fn is_short_word(part: &str) -> bool {
    let listed =
        ["to", "by", "id", "is", "of", "on", "in", "at", "as", "be", "or", "up", "no", "db"];
    listed.iter().any(|word| word.eq_ignore_ascii_case(part))
}

/// Whether it looks drawn by lot, as keys, hashes and generated ids do.
pub(super) fn is_random(text: &str) -> bool {
    if text.len() < 10 || !text.is_ascii() || is_dated(text) {
        return false;
    }
    let (mut odd_bytes, mut odd_seams) = (0, 0);
    for segment in segments(text) {
        let (mut was_word, mut count) = (None, 0);
        for part in parts(segment) {
            let is_word = is_pronounceable(part) || is_short_word(part);
            if !is_word && part.len() >= 16 && !is_digits(part) {
                return true;
            }
            odd_bytes += if is_word { 0 } else { part.len() };
            odd_seams += usize::from(was_word.is_some_and(|was_word| !(was_word && is_word)));
            (was_word, count) = (Some(is_word), count + 1);
        }
        let is_one_case = !segment.contains(|c: char| c.is_ascii_lowercase());
        let is_hex = segment.bytes().all(|byte| byte.is_ascii_hexdigit());
        if segment.len() >= 16 && (is_hex && count > 1 || is_one_case && count > 2) {
            return true;
        }
    }
    let capitals = text.bytes().filter(u8::is_ascii_uppercase).count();
    let is_half_capitals = text.len() >= 24 && (3..=7).contains(&(capitals * 10 / text.len()));
    odd_seams >= 4 && (is_half_capitals || odd_bytes * 5 >= text.len() * 2)
        || odd_seams >= 7 && odd_bytes * 4 >= text.len()
}

/// Whether it starts with a date, such as `2026-01-20` or `20260120`.
fn is_dated(text: &str) -> bool {
    let bytes = text.as_bytes();
    let is_dash = |at| matches!(bytes.get(at), Some(b'-' | b'/' | b'.'));
    let is_year = |at: usize| matches!(bytes.get(at..at + 2), Some(b"19" | b"20"));
    let is_compact = matches!(bytes, [_, _, _, _, b'0' | b'1', _, b'0'..=b'3', _, ..])
        && bytes[..8].iter().all(u8::is_ascii_digit);
    is_year(0) && (is_dash(4) && is_dash(7) || is_compact) || is_dash(2) && is_dash(5) && is_year(6)
}

/// Whether a long number names something, as times, limits and round sums do not.
pub(super) fn is_id_number(number: &str) -> bool {
    const LIMITS: [&str; 6] = ["1234567", "0123456", "2147483", "4294967", "9223372", "1844674"];
    let digits = digits(number);
    let is_time = is_digits(number) && matches!(digits.len(), 10 | 13) && digits[0] == b'1';
    let is_round = digits.ends_with(b"00000") || digits.iter().all(|it| *it == digits[0]);
    let is_list = number.split([' ', '-']).filter(|group| group.len() < 2).count() > 1;
    let is_limit = LIMITS.iter().any(|it| number.starts_with(it));
    !(is_time || is_round || is_list || is_limit || is_dated(number))
}

/// A short code in a row, such as `EMP-004211` or `AB1234567`.
pub(super) fn is_id_code(token: &str) -> bool {
    let is_standard = ["CVE", "RFC", "ISO", "CWE"].iter().any(|it| token.starts_with(it));
    token.len() >= 8
        && token.starts_with(|c: char| c.is_ascii_uppercase())
        && !token.contains(char::is_lowercase)
        && digits(token).len() >= 5
        && !is_standard
}

pub(super) fn is_path(chunk: &str) -> bool {
    if chunk.contains(['/', '\\']) {
        let is_base64 = chunk.bytes().all(|it| it.is_ascii_alphanumeric() || b"+/=".contains(&it));
        let has_folder = || chunk.split('/').any(|it| it.len() > 2 && is_common(it));
        return !(is_base64 && chunk.contains(char::is_uppercase) && is_random(chunk))
            || chunk.len() < 200 && has_folder();
    }
    const ENDINGS: &str = "c cpp css csv go gz h html java jpg js json jsonl jsx lock log md mjs \
        pdf php png py rb rs sh so sql svg tgz toml ts tsx txt whl xml yaml yml zip";
    let ending = chunk.trim_end_matches(['.', ':']).rsplit_once('.').map(|(_, ending)| ending);
    ending.is_some_and(|it| it.len() <= 5 && ENDINGS.split(' ').any(|known| known == it))
}

/// Whether a person could have made it up as a password: `hunter2-prod-9`, `Tr0ub4dor&3`.
pub(super) fn is_like_password(value: &str) -> bool {
    let has_numbered_word = |segment: &str| {
        let parts = Vec::from_iter(parts(segment));
        let is_rare = |part: &&str| part.len() >= 4 && !is_digits(part) && !is_common(part);
        parts.windows(2).any(|pair| is_rare(&pair[0]) && is_digits(pair[1]))
            || parts.iter().filter(|part| is_digits(part)).count() >= 2 && parts.len() >= 5
    };
    let has_symbol = value.bytes().skip(1).any(|it| SYMBOLS.contains(&it) && !b"@+".contains(&it));
    (7..=64).contains(&value.len())
        && !value.contains([' ', '(', '{', '['])
        && !is_path(value)
        && !is_dated(value)
        && (segments(value).any(has_numbered_word)
            || has_symbol
                && value.contains(char::is_numeric)
                && value.contains(char::is_alphabetic))
}

/// Whether it could as well name a package or an image: `psycopg2-binary`, `alpine3.19`.
pub(super) fn is_like_package(value: &str) -> bool {
    let numbers = segments(value).flat_map(parts).filter(|part| is_digits(part)).count();
    value.bytes().all(|it| it.is_ascii_lowercase() || it.is_ascii_digit() || b"-_.:".contains(&it))
        && (numbers < 2 || value.contains(['.', ':']))
}

/// Whether a name of several words says itself that it is a secret: `TOP_SECRET_VALUE`.
pub(super) fn says_secret(value: &str) -> bool {
    let has = |word: &str| segments(value).any(|it| it.eq_ignore_ascii_case(word));
    value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c))
        && ["secret", "canary", "confidential"].into_iter().any(has)
        && !has("your")
        && segments(value).count() >= 3
}

/// How many words a name or a text has, and how many of them are not common.
pub(super) fn count_words(text: &str) -> (usize, usize) {
    let words = segments(text).flat_map(parts).filter(|part| !is_digits(part));
    words.fold((0, 0), |(all, rare), word| (all + 1, rare + usize::from(!is_common(word))))
}
