//! Secrets whose label is itself data: in a name/value object, a pair, an element or a sentence.
//!
//! Ordinary code has these shapes too, so the value has to look the part as well as the label.

use std::ops::Range;

use crate::context::{SCHEMES, assigned_value, is_name_byte, names_a_secret, value_at};

/// How far from a value its label is looked for. The cap keeps the scan linear.
const REACH: usize = 200;

/// Keys whose value is a name, and those whose value picks a field of a form.
const NAME_KEYS: [&str; 6] = ["name", "key", "header", "label", "ParameterKey", "ParameterName"];
const FIELD_KEYS: [&str; 4] = ["selector", "locator", "element", "field"];

/// Words with digits that are said of passwords.
const JARGON: [&str; 10] =
    ["argon2", "sha", "base64", "pbkdf2", "ed25519", "aes", "oauth", "utf", "varchar", "nvarchar"];

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn mentions_password(label: &str) -> bool {
    label.as_bytes().windows(5).any(|it| it.eq_ignore_ascii_case(b"passw"))
}

/// Whether `value`, under `key`, is a secret by that key or by the other fields of its object.
pub fn is_secret_field<'a>(
    key: &str,
    value: &str,
    siblings: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> bool {
    let is_value = is_among(key, &["value", "ParameterValue"]);
    let marks = |(name, label): (&str, &str)| {
        if is_among(name, &FIELD_KEYS) {
            let is_for_one = mentions_password(label) || names_a_secret(label);
            return is_for_one && may_be_secret(label, value);
        }
        let is_secure = is_among(name, &["type"]) && matches!(label, "SecureString" | "password");
        is_value
            && (is_secure && !is_template(value)
                || is_among(name, &NAME_KEYS) && is_labelled(label, value))
    };
    is_among(key, &["SecretString", "SecretBinary"])
        || (is_value || key == "text") && siblings.into_iter().any(marks)
}

/// Whether a list of just these two is a header and its secret, rather than two names.
pub fn is_secret_pair(label: &str, value: &str) -> bool {
    let credential = SCHEMES.iter().find_map(|scheme| value.strip_prefix(scheme));
    let is_cookie = || is_among(label, &["cookie", "set-cookie"]) && value.contains('=');
    let looks_it = match credential {
        Some(it) => it.len() >= 8 && !it.contains(' ') && may_be_secret("", it),
        None => looks_like_password(value) || is_cookie(),
    };
    looks_it && !label.contains(' ') && names_a_secret(label)
}

pub(crate) fn is_labelled(label: &str, value: &str) -> bool {
    names_a_secret(label) && may_be_secret(label, value)
}

fn is_template(value: &str) -> bool {
    let is_variable = value.starts_with('$') && !value.contains(|it: char| it.is_ascii_digit());
    is_variable || value.starts_with(['{', '<', '[']) || value.contains("${") || value.is_empty()
}

/// Plain words are taken for a secret only under a label that leaves no doubt.
fn may_be_secret(label: &str, value: &str) -> bool {
    let is_words = value.split([' ', '_', '-']).all(|word| {
        word.bytes()
            .enumerate()
            .all(|(at, it)| it.is_ascii_lowercase() || at == 0 && it.is_ascii_uppercase())
    });
    let is_number = value.len() < 6 && value.bytes().all(|it| it.is_ascii_digit());
    let is_sure = || mentions_password(label) || crate::is_secret_name(label);
    value.len() >= 4
        && !is_template(value)
        && !is_number
        && !is_among(value, &["true", "false", "null", "none", "string"])
        && (!is_words || is_sure() && !mentions_password(value) && !names_a_secret(value))
}

fn digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// One word that no one would take for English, an identifier or an expression.
fn looks_like_password(value: &str) -> bool {
    let has_symbol = value.trim_matches(['*', '&', '!', '@']).contains(['!', '@', '#', '%', '^']);
    let is_identifier =
        || digits(value) < 3 && (value.contains(['_', '-', '.', '/']) || names_a_secret(value));
    let is_jargon = || {
        JARGON.iter().any(|word| {
            let is_start = value.get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word));
            is_start && value.len() <= word.len() + 5 && !value[word.len()..].starts_with('d')
        })
    };
    value.len() >= 7
        && (digits(value) > 0 || has_symbol)
        && value.contains(char::is_alphabetic)
        && !value.contains(|it: char| it.is_whitespace() || "()[]{}<>".contains(it))
        && !is_template(value)
        && !is_identifier()
        && !is_jargon()
}

/// The secret that the word at `word` leads up to.
pub(crate) fn secret_after(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let (name, bytes) = (&text[word.clone()], text.as_bytes());
    if name.len() < 3 {
        return None;
    }
    let first = bytes[word.start].to_ascii_lowercase();
    if matches!((first, name.len()), (b'v', 5) | (b'p', 14) | (b's', 12))
        && is_among(name, &["value", "ParameterValue", "SecretString", "SecretBinary"])
    {
        return field(text, word);
    }
    let before = word.start.checked_sub(1).map(|at| bytes[at]);
    match (before, bytes.get(word.end)?) {
        (Some(b'<' | b':'), b'>' | b' ') if names_a_secret(name) => element(text, word),
        (_, b'"' | b'\'' | b'\\' | b']') => pair(text, word),
        (_, b' ') if matches!(first, b'p' | b't' | b's' | b'k') => sentence(text, word),
        _ => None,
    }
}

fn from(text: &str, start: usize) -> &str {
    &text[..text.floor_char_boundary(start + REACH)][start..]
}

fn up_to(text: &str, end: usize) -> &str {
    &text[text.ceil_char_boundary(end.saturating_sub(REACH))..end]
}

/// `name: DB_PASSWORD, value: ...` in JSON, YAML, attributes or keyword arguments.
fn field(text: &str, key: Range<usize>) -> Option<Range<usize>> {
    let start = assigned_value(text, key.end)?;
    let before = up_to(text, key.start);
    let is_quoted = text[start..].starts_with(['"', '\'', '\\']);
    let starts_line = before.trim_end_matches([' ', '-']).ends_with('\n');
    let is_yaml = starts_line && text[key.end..].starts_with(": ");
    if !is_quoted && !is_yaml {
        return None;
    }
    let before = before.rsplit(['{', '}', '(', '<', ';']).next()?;
    let before = ["- ", "\n\n", "value", "Value"]
        .iter()
        .fold(before, |rest, mark| rest.rsplit(mark).next().unwrap_or(rest));
    // The label comes first, except within one pair of brackets on one line.
    let after = from(text, start).split(['{', '}', ')', '>', '\n', ';']).next()?;
    let siblings = || fields_in(before).chain(fields_in(after));
    // The label is tried first, so that only a value which has one is read to its end.
    is_secret_field(&text[key.clone()], "Any0ne", siblings()).then_some(())?;
    let value = value_at(text, start);
    let is_code = !is_quoted && text[value.clone()].ends_with([',', ')']);
    (!is_code && is_secret_field(&text[key], &text[value.clone()], siblings())).then_some(value)
}

fn fields_in(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut at = 0;
    let words = text.as_bytes().split(|byte| !is_name_byte(*byte));
    words.filter_map(move |word| {
        let (start, end) = (at, at + word.len());
        at = end + 1;
        let value = value_at(text, (end > start).then(|| assigned_value(text, end))??);
        Some((&text[start..end], &text[value]))
    })
}

/// `["Authorization", "Basic ..."]` and `fill("#password", "...")`.
fn pair(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let quotes = ['"', '\'', '\\'];
    text.as_bytes()[word.end..].iter().take(5).any(|it| *it == b',').then_some(())?;
    let rest = from(text, word.end).trim_start_matches(['"', '\'', '\\', ']']);
    let second = rest.strip_prefix(',')?.trim_start();
    if !second.starts_with(quotes) || !names_a_secret(&text[word.clone()]) {
        return None;
    }
    let opening = up_to(text, word.start).rsplit_once(quotes)?.0;
    opening.trim_end_matches('\\').trim_end().ends_with(['[', '(']).then_some(())?;
    let value = value_at(text, word.end + from(text, word.end).len() - second.len());
    let is_last = text[value.end..].trim_start_matches(quotes).trim_start().starts_with([']', ')']);
    let scheme = SCHEMES.iter().find(|it| text[value.clone()].starts_with(**it));
    (is_last && is_secret_pair(&text[word], &text[value.clone()]))
        .then(|| value.start + scheme.map_or(0, |it| it.len())..value.end)
}

/// `<password>...</password>`, with a namespace, attributes or CDATA or without.
fn element(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let start = word.end + from(text, word.end).find('>')? + 1;
    let (start, end) = match text[start..].strip_prefix("<![CDATA[") {
        Some(rest) => {
            let start = text.len() - rest.len();
            (start, start + from(text, start).find("]]>")?)
        }
        None => (start, start + text[start..].find(['<', '>'])?),
    };
    let closing =
        from(text, end).trim_start_matches("]]>").strip_prefix("</")?.split('>').next()?;
    let value = text[start..end].trim();
    let start = end - text[start..end].trim_start().len();
    (closing.rsplit(':').next() == Some(name) && may_be_secret(name, value))
        .then_some(start..start + value.len())
}

/// `with password X`, or `the API key is X`.
fn sentence(text: &str, word: Range<usize>) -> Option<Range<usize>> {
    let name = &text[word.clone()];
    let is_password = is_among(name, &["password", "passphrase", "passcode", "passwd"]);
    let is_api_key = || {
        let before = text.get(word.start.saturating_sub(4)..word.end);
        name.len() == 3 && before.is_some_and(|it| it.eq_ignore_ascii_case("api key"))
    };
    if !is_password && !is_among(name, &["token", "secret"]) && !is_api_key() {
        return None;
    }
    let near = from(text, word.end);
    let rest = ["is: ", "is ", "was ", "to ", "of "]
        .iter()
        .find_map(|filler| near[1..].strip_prefix(filler))
        .unwrap_or(&near[1..])
        .trim_start_matches(['"', '\'', '`']);
    let start = word.end + near.len() - rest.len();
    let value =
        text[start..].split(|it: char| it.is_whitespace() || "\"'`\\".contains(it)).next()?;
    let value = value.trim_end_matches(['.', ',', ';', ':', ')', '?']);
    let is_long = value.len() >= 16 && digits(value) >= 3 && !value.contains(['/', ':']);
    ((is_password || is_long) && looks_like_password(value)).then_some(start..start + value.len())
}
