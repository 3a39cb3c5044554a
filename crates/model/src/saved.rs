//! Text as people and other systems save it.

/// What to say of a file that a merge left half done.
pub const CONFLICT: &str = "a merge conflict is still marked here";
pub const CONFLICT_FIX: &str = "keep the lines that you want, and remove the markers";

/// A file's text, with no byte-order mark.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    /// The first line in which U+FFFD stands for bytes that are not UTF-8.
    pub broken_line: Option<usize>,
}

/// Reads UTF-8 or UTF-16. Without a byte-order mark, UTF-16 is known as in YAML: by the zero in its
/// first character. Line ends stay as they are, unless all are bare carriage returns.
pub fn decode(bytes: Vec<u8>) -> Decoded {
    let utf16 = |unit_of: fn([u8; 2]) -> u16| {
        let units = Vec::from_iter(bytes.as_chunks().0.iter().copied().map(unit_of));
        String::from_utf16_lossy(&units)
    };
    let (mut text, broken_line) = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => (utf16(u16::from_le_bytes), None),
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => (utf16(u16::from_be_bytes), None),
        _ => match String::from_utf8(bytes) {
            Ok(text) => (text, None),
            Err(error) => {
                let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
                let line = valid.split(|it| *it == b'\n').count();
                (String::from_utf8_lossy(error.as_bytes()).into_owned(), Some(line))
            }
        },
    };
    if text.starts_with('\u{FEFF}') {
        text.remove(0);
    }
    if !text.contains('\n') {
        text = text.replace('\r', "\n");
    }
    Decoded { text, broken_line }
}

/// The line on which git's first conflict marker stands. It explains an error better than the
/// parser that stumbled over it can.
pub fn conflict_line(text: &str) -> Option<usize> {
    let start = text.lines().position(|line| line.starts_with("<<<<<<<"))?;
    text.lines().skip(start).any(|line| line.starts_with(">>>>>>>")).then_some(start + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let text = "why: é 日本\nmode: ask\n";
        for marked in [text.to_owned(), format!("\u{FEFF}{text}"), text.replace('\n', "\r")] {
            let little = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [little, big, marked.into_bytes()] {
                assert_eq!(decode(bytes), Decoded { text: text.to_owned(), broken_line: None });
            }
        }
        assert_eq!(decode(b"a\nb\xE9\n".to_vec()).broken_line, Some(2));
    }

    #[test]
    fn a_conflict_has_both_its_markers() {
        assert_eq!(conflict_line("a\n<<<<<<< HEAD\nb\n=======\n>>>>>>> theirs\n"), Some(2));
        assert_eq!(conflict_line("a\n<<<<<<< HEAD\nb\n"), None);
    }
}
