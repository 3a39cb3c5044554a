//! Escapes and interpolation.

use super::Reader;
use super::lexer::is_word;
use crate::Language;
use crate::tree::Node;

impl Reader {
    pub(super) fn interpolated(&mut self, body: &str) -> Option<Node> {
        let (mut parts, mut text, mut rest) = (Vec::new(), String::new(), body);
        while let Some(first) = rest.chars().next() {
            if let Some((code, after)) = self.embedded(rest) {
                parts.push(Node::text(&std::mem::take(&mut text)));
                parts.push(match self.nested(|reader| Some(reader.program(&code)))? {
                    list if first == '@' => Node::library("join", vec![Node::text(" "), list]),
                    value => value,
                });
                rest = after;
            } else if first == '\\' {
                rest = unescape(&rest[1..], &mut text);
            } else {
                text.push(first);
                rest = &rest[first.len_utf8()..];
            }
        }
        parts.push(Node::text(&text));
        Some(Node::Template(parts))
    }

    /// The code that `text` starts with, if it does, and what follows it.
    fn embedded<'t>(&self, text: &'t str) -> Option<(String, &'t str)> {
        let inner = |start: usize| {
            let (code, rest) = text[start..].split_at(bracketed(&text[start..]));
            (code[1..].strip_suffix('}').unwrap_or_default(), rest)
        };
        match (self.language, text.as_bytes()) {
            (Language::Ruby, [b'#', b'{', ..]) => Some((inner(1).0.to_owned(), inner(1).1)),
            (Language::Ruby, _) => None,
            (Language::Php, [b'{', b'$', ..]) => Some((inner(0).0.to_owned(), inner(0).1)),
            (Language::Perl, [b'$', b'$', ..]) => Some(("$$".to_owned(), &text[2..])),
            (_, [b'$', b'{', ..]) | (Language::Perl, [b'@', b'{', ..]) => {
                let (code, rest) = inner(1);
                let sigil = if code.starts_with(is_word) { &text[..1] } else { "" };
                Some((format!("{sigil}{code}"), rest))
            }
            (_, [b'$', ..]) | (Language::Perl, [b'@', ..]) if text[1..].starts_with(is_word) => {
                let (code, rest) = text.split_at(self.variable_length(text));
                Some((code.to_owned(), rest))
            }
            _ => None,
        }
    }

    /// The length of the variable that `text` starts with, including its subscripts.
    fn variable_length(&self, text: &str) -> usize {
        let past_word = |start: usize| {
            text[start..].find(|it| !is_word(it)).map_or(text.len(), |it| start + it)
        };
        let mut length = past_word(1);
        loop {
            length = match (self.language, &text.as_bytes()[length..]) {
                (Language::Perl, [b':', b':', b'A'..=b'z', ..])
                | (Language::Php, [b'-', b'>', b'a'..=b'z', ..]) => past_word(length + 2),
                (Language::Perl, [b'-', b'>', b'[' | b'{', ..]) => length + 2,
                (Language::Perl, [b'{', ..]) | (_, [b'[', ..]) => {
                    length + bracketed(&text[length..])
                }
                _ => return length,
            };
        }
    }
}

/// The length of the brackets that `text` starts with, or of all of it if they do not close.
fn bracketed(text: &str) -> usize {
    let mut depth = 0_usize;
    let end = text.bytes().position(|byte| {
        depth = (depth + usize::from(b"[{".contains(&byte)))
            .saturating_sub(usize::from(b"]}".contains(&byte)));
        depth == 0
    });
    end.map_or(text.len(), |end| end + 1)
}

/// Adds the character that `escape`, which follows a backslash, stands for. Gives what is left.
fn unescape<'t>(escape: &'t str, text: &mut String) -> &'t str {
    let code =
        |digits: Option<&str>, radix| digits.and_then(|it| u8::from_str_radix(it, radix).ok());
    let (character, length) =
        match (escape.chars().next(), code(escape.get(1..3), 16), code(escape.get(..3), 8)) {
            (None, ..) => return escape,
            (Some('x'), Some(byte), _) | (Some('0'..='3'), _, Some(byte)) => (char::from(byte), 3),
            (Some('n'), ..) => ('\n', 1),
            (Some('t'), ..) => ('\t', 1),
            (Some('r'), ..) => ('\r', 1),
            (Some(other), ..) => (other, other.len_utf8()),
        };
    text.push(character);
    &escape[length..]
}
