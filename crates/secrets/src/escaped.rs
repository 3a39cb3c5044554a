//! The strings of JSON, or of a printed Python value, that hold a text of their own behind escapes.

use std::ops::Range;

pub(crate) struct Escaped {
    /// Between its quotes.
    pub place: Range<usize>,
    pub text: String,
    /// The places in `text` of the characters that were written with a backslash.
    escapes: Vec<usize>,
}

/// Where the string that `quote` opened just before `rest` ends. It cannot go past its line.
fn closing(rest: &[u8], quote: u8) -> Option<usize> {
    let mut at = 0;
    loop {
        match *rest.get(at)? {
            b'\n' => return None,
            b'\\' => at += 2,
            byte if byte == quote => return Some(at),
            _ => at += 1,
        }
    }
}

impl Escaped {
    /// Only those that stand where a value can, since in a shell's quotes a backslash is itself.
    pub fn all_in(text: &str) -> Vec<Self> {
        let (bytes, mut found) = (text.as_bytes(), Vec::new());
        let (mut at, mut may_open) = (if text.contains('\\') { 0 } else { text.len() }, true);
        while let Some(&byte) = bytes.get(at) {
            at += 1;
            let is_opening = may_open && matches!(byte, b'"' | b'\'');
            if let Some(length) = is_opening.then(|| closing(&bytes[at..], byte)).flatten() {
                let (place, next) = (at..at + length, bytes.get(at + length + 1));
                if next.is_none_or(|it| b",]}\r\n".contains(it)) {
                    found.extend(Self::of(text, place));
                }
                at += length + 1;
            }
            may_open = b":,[{\n".contains(&byte) || may_open && matches!(byte, b' ' | b'\t');
        }
        found
    }

    fn of(whole: &str, place: Range<usize>) -> Option<Self> {
        let mut letters = Some(&whole[place.clone()]).filter(|it| it.contains('\\'))?.chars();
        let (mut text, mut escapes) = (String::with_capacity(place.len()), Vec::new());
        while let Some(letter) = letters.next() {
            let meant = match (letter == '\\').then(|| letters.clone().next()).flatten() {
                Some('n') => '\n',
                Some('r') => '\r',
                Some('t') => '\t',
                Some(own @ ('"' | '\'' | '\\' | '/')) => own,
                _ => {
                    text.push(letter);
                    continue;
                }
            };
            letters.next();
            escapes.push(text.len());
            text.push(meant);
        }
        (!escapes.is_empty()).then_some(Self { place, text, escapes })
    }

    /// Where a part of its text is written.
    pub fn written(&self, part: Range<usize>) -> Range<usize> {
        let moved = |at| self.place.start + at + self.escapes.partition_point(|it| *it < at);
        moved(part.start)..moved(part.end)
    }
}
