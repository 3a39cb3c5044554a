//! A quick guess at the tokens of Python or JavaScript, for measuring source before it is parsed.

const IS_WORD: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0_u8);
    while byte.is_ascii() {
        table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
        byte += 1;
    }
    table
};

/// A word, a string, or any other single byte.
pub struct RoughToken {
    pub first: u8,
    /// The byte after the first.
    pub next: Option<u8>,
    pub follows_value: bool,
    /// It is a word after a block, or on a new line after a value.
    pub starts_statement: bool,
}

/// White space and comments are left out.
pub fn rough_tokens(mut rest: &[u8], is_python: bool) -> impl Iterator<Item = RoughToken> {
    let is_word = |byte: &u8| IS_WORD[usize::from(*byte)];
    let (mut after_value, mut may_start_statement) = (false, false);
    std::iter::from_fn(move || {
        while let [byte, tail @ ..] = rest {
            // Whether it is a value, unless it is no token at all.
            let (length, is_value) = match (byte, tail) {
                (b'\n' | b'\r' | b' ' | b'\t', _) => {
                    may_start_statement |= *byte == b'\n' && after_value;
                    (1 + tail.iter().take_while(|byte| **byte == b' ').count(), None)
                }
                (b'#', _) if is_python => (past(tail, b"\n", false), None),
                (b'/', [b'/', ..]) if !is_python => (past(tail, b"\n", false), None),
                (b'/', [b'*', ..]) if !is_python => (1 + past(tail, b"*/", false), None),
                (b'"' | b'\'', [second, third, body @ ..]) if second == byte && third == byte => {
                    (3 + past(body, &[*byte; 3], false), Some(true))
                }
                (b'/', _) if !is_python && !after_value => (1 + past(tail, b"/", true), Some(true)),
                (b'"' | b'\'' | b'`', _) => (1 + past(tail, &[*byte], *byte != b'`'), Some(true)),
                _ if is_word(byte) => {
                    (rest.iter().take_while(|it| is_word(it)).count(), Some(true))
                }
                _ => (1, Some(matches!(byte, b')' | b']' | b'}'))),
            };
            rest = rest.get(length.max(1)..).unwrap_or_default();
            let Some(is_value) = is_value else { continue };
            let token = RoughToken {
                first: *byte,
                next: tail.first().copied(),
                follows_value: after_value,
                starts_statement: may_start_statement && is_word(byte),
            };
            (after_value, may_start_statement) = (is_value, *byte == b'}');
            return Some(token);
        }
        None
    })
}

/// The offset just past the first `end` that is not escaped.
fn past(text: &[u8], end: &[u8], stops_at_line_end: bool) -> usize {
    let mut offset = 0;
    while let Some(rest @ [byte, ..]) = text.get(offset..) {
        if (end.first() == Some(byte) && rest.starts_with(end))
            || (stops_at_line_end && *byte == b'\n')
        {
            return offset + end.len();
        }
        offset += if *byte == b'\\' { 2 } else { 1 };
    }
    text.len()
}
