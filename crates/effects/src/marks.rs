//! Text with holes in it.
//!
//! Values are ordinary strings in which a mark stands for a part that is only known when the call
//! runs. Marks are Unicode noncharacters, which are reserved for a program's internal use. So a
//! value can be joined, split, quoted or parsed again as code and still say what is missing from it
//! and where that came from.

use std::borrow::Cow;

/// Any text at all.
pub const UNKNOWN: char = '\u{FDD0}';
/// Some text that is not empty and has no slash or space: a date, a process id, a counter.
pub const NAME: char = '\u{FDD1}';
/// A variable that we do not see set, so it is most likely empty.
pub const UNSET: char = '\u{FDD2}';
/// Stands beside a list that may really be shorter. It names no file.
pub const NOTHING: char = '\u{FDD3}';
/// Text from the network.
pub const DOWNLOAD: char = '\u{FDD4}';
/// The output of a decoder.
pub const DECODED: char = '\u{FDD5}';
/// Text that a filter has rewritten in a way that we did not follow.
pub const REWRITTEN: char = '\u{FDD6}';
/// A password, key or token.
pub const SECRET: char = '\u{FDD7}';
/// A dump of the environment.
pub const ENVIRONMENT: char = '\u{FDD8}';
/// An archive with a credential file in it.
pub const PACKED_SECRET: char = '\u{FDD9}';
/// An older version of a file, out of git.
pub const OLD_VERSION: char = '\u{FDDA}';
/// The output of `git diff` on the working tree.
pub const TREE_DIFF: char = '\u{FDDB}';

/// How many marks have no fixed meaning, and are handed out while a file's text is followed.
pub(crate) const NUMBERED: usize = 256;
/// There are too few noncharacters for those, so they lie in a plane that Unicode leaves empty.
const FIRST_NUMBERED: u32 = 0xD_FE00;

pub fn is_mark(character: char) -> bool {
    (UNKNOWN..=TREE_DIFF).contains(&character) || number_of(character).is_some()
}

pub(crate) fn numbered(number: usize) -> char {
    char::from_u32(FIRST_NUMBERED + (number % NUMBERED) as u32).unwrap_or(UNKNOWN)
}

pub(crate) fn number_of(mark: char) -> Option<usize> {
    Some(u32::from(mark).checked_sub(FIRST_NUMBERED)? as usize).filter(|it| *it < NUMBERED)
}

/// The numbered marks in `text`.
pub(crate) fn traced(text: &str) -> String {
    text.chars().filter(|mark| number_of(*mark).is_some()).collect()
}

/// Whether all of `text` is known.
pub fn is_known(text: &str) -> bool {
    text.is_ascii() || !text.contains(is_mark)
}

/// The marks in `texts` that say where a value came from, once each.
pub fn sources<'a>(texts: impl IntoIterator<Item = &'a str>) -> String {
    let mut found = String::new();
    for text in texts.into_iter().filter(|text| !text.is_ascii()) {
        for mark in text.chars().filter(|mark| *mark >= DOWNLOAD && is_mark(*mark)) {
            if !found.contains(mark) {
                found.push(mark);
            }
        }
    }
    found
}

/// An unknown value that was computed from `inputs`, and so comes from where they came from.
pub fn derived<'a>(inputs: impl IntoIterator<Item = &'a str>) -> String {
    let mut value = sources(inputs);
    value.push(UNKNOWN);
    value
}

/// `text` for a person to read, with `*` for each hole.
pub fn shown(text: &str) -> Cow<'_, str> {
    if is_known(text) {
        return Cow::Borrowed(text);
    }
    let mut out = String::with_capacity(text.len());
    for character in text.chars() {
        if !is_mark(character) {
            out.push(character);
        } else if !out.ends_with('*') {
            out.push('*');
        }
    }
    Cow::Owned(out)
}

/// `text` without a byte-order mark, and with plain line ends if all of them are CRLF.
///
/// Mixed ends are left alone, as bash leaves them: there a stray carriage return decides where a
/// here-document stops.
pub fn plain_lines(text: &str) -> Cow<'_, str> {
    let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
    if text.contains('\r') && text.matches("\r\n").count() == text.matches('\n').count() {
        Cow::Owned(text.replace("\r\n", "\n").trim_end_matches('\r').to_owned())
    } else {
        Cow::Borrowed(text)
    }
}

/// A path as text. Bytes that are not UTF-8 become a hole, which finds the file again.
pub fn of_path(path: &std::path::Path) -> String {
    match path.to_string_lossy() {
        Cow::Borrowed(text) => text.to_owned(),
        Cow::Owned(text) => {
            text.replace(char::REPLACEMENT_CHARACTER, NAME.encode_utf8(&mut [0; 4]))
        }
    }
}
