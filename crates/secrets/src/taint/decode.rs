//! The texts that an argument may stand for, once its encodings are taken off.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

const LAYERS: usize = 2;

/// Shorter stretches of text turn up by chance in bytes that were never encoded.
const SHORTEST_TEXT: usize = 7;

/// Calls `visit` with the text itself, and with what each encoding or pair of them hides in it.
pub fn each_reading(text: &str, visit: &mut impl FnMut(&str)) {
    descend(text, LAYERS, visit);
}

fn descend(text: &str, layers: usize, visit: &mut impl FnMut(&str)) {
    visit(text);
    if layers == 0 {
        return;
    }
    for decode in [from_backslashes, from_percent, from_base64, from_hex] {
        let decoded = decode(text);
        if !decoded.is_empty() {
            descend(&decoded, layers - 1, visit);
        }
    }
}

fn from_backslashes(text: &str) -> String {
    text.lines().filter(|line| line.contains('\\')).map(|line| unescape(line) + "\n").collect()
}

fn from_percent(text: &str) -> String {
    let is_escape = |it: &[u8]| match it {
        [b'%', high, low] => high.is_ascii_hexdigit() && low.is_ascii_hexdigit(),
        [before, b'+', after] => *before != b' ' && after.is_ascii_alphanumeric(),
        _ => false,
    };
    let mut decoded = String::new();
    for line in text.lines().filter(|line| line.as_bytes().windows(3).any(is_escape)) {
        let spaced = line.replace('+', " ");
        decoded.extend([&percent_encoding::percent_decode_str(&spaced).decode_utf8_lossy(), "\n"]);
    }
    decoded
}

/// JSON's escapes and `\xNN`. A JSON parser will not do: the text around them is anything at all.
pub(super) fn unescape(text: &str) -> String {
    let number = |digits: Option<&str>| u16::from_str_radix(digits?, 16).ok();
    let unit = |rest: &str| number(rest.strip_prefix("\\u")?.get(..4));
    let (mut bytes, mut rest) = (Vec::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\\') {
        bytes.extend(rest[..at].bytes());
        rest = &rest[at..];
        let mut units = Vec::new();
        while let Some(found) = unit(rest) {
            units.push(found);
            rest = &rest[6..];
        }
        if !units.is_empty() {
            bytes.extend(String::from_utf16_lossy(&units).bytes());
            continue;
        }
        let (byte, length) = match (rest.as_bytes().get(1), number(rest.get(2..4))) {
            (Some(b'x'), Some(byte)) => (byte as u8, 4),
            (Some(b'n'), _) => (b'\n', 2),
            (Some(b'r'), _) => (b'\r', 2),
            (Some(b't'), _) => (b'\t', 2),
            (Some(byte), _) if byte.is_ascii_punctuation() || *byte == b' ' => (*byte, 2),
            _ => (b'\\', 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    bytes.extend(rest.bytes());
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Other characters may be glued to the front of a run, so each alignment is tried.
fn from_base64(text: &str) -> String {
    let mut decoded = String::new();
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric() && !"+/-_\r\n".contains(c));
    for run in runs.filter(|run| run.len() * 3 >= SHORTEST_TEXT * 4) {
        if !run.bytes().any(|byte| byte.is_ascii_uppercase()) {
            continue;
        }
        let standard = |byte| match byte {
            b'-' => Some(b'+'),
            b'_' => Some(b'/'),
            b'\r' | b'\n' => None,
            _ => Some(byte),
        };
        let mut digits = Vec::from_iter(run.bytes().filter_map(standard));
        // Zero bits fill the last group, and decode to bytes that are no text.
        digits.extend(b"AAA");
        for aligned in (0..4).filter_map(|skipped| digits.get(skipped..)) {
            let bytes = STANDARD_NO_PAD.decode(&aligned[..aligned.len() / 4 * 4]);
            keep_text(&bytes.unwrap_or_default(), &mut decoded);
        }
    }
    decoded
}

fn from_hex(text: &str) -> String {
    let (mut decoded, mut digits) = (String::new(), Vec::new());
    let mut bytes = text.bytes().chain([b'.']).peekable();
    while let Some(byte) = bytes.next() {
        match byte {
            b'0' | b'\\' if bytes.next_if_eq(&b'x').is_some() => {}
            b' ' | b':' | b',' | b'-' | b'\r' | b'\n' => {}
            _ if byte.is_ascii_hexdigit() => digits.push(byte),
            _ if digits.len() < SHORTEST_TEXT * 2 => digits.clear(),
            _ => {
                for aligned in [&digits[..], &digits[1..]] {
                    let bytes = hex::decode(&aligned[..aligned.len() / 2 * 2]);
                    keep_text(&bytes.unwrap_or_default(), &mut decoded);
                }
                digits.clear();
            }
        }
    }
    decoded
}

fn keep_text(bytes: &[u8], kept: &mut String) {
    for chunk in bytes.utf8_chunks() {
        let stretches = chunk.valid().split(|c: char| c.is_control() && !"\t\r\n".contains(c));
        stretches.filter(|it| it.len() >= SHORTEST_TEXT).for_each(|it| kept.extend([it, "\n"]));
    }
}
