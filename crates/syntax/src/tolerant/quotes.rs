//! Finds where strings, patterns and here-documents end.

use super::lexer::{Kind, Lexer, is_word};
use crate::Language;

/// Bytes in Perl's `<FILE>` or `<*.log>`.
const MAX_ANGLE: usize = 256;

impl<'a> Lexer<'a> {
    /// False if nothing quoted starts here.
    pub(super) fn quote(&mut self, first: char) -> bool {
        let is_php = self.language == Language::Php;
        match first {
            '\'' => self.string(Kind::Literal),
            '"' => self.string(Kind::Quoted),
            '`' => self.string(Kind::Command),
            '<' if self.rest.starts_with("<<") => return self.here_document().is_some(),
            _ if is_php || !self.expects_value() => return false,
            '/' => self.string(Kind::Regex),
            '<' if self.language == Language::Perl => {
                let Some(length) = self.rest.bytes().take(MAX_ANGLE).position(|it| it == b'>')
                else {
                    return false;
                };
                let text = self.advance(length + 1);
                self.push(Kind::Angle, &text[1..length]);
            }
            '%' if self.language == Language::Ruby => return self.percent_literal(),
            _ => return false,
        }
        true
    }

    /// The text between the delimiter that comes next and its partner.
    fn delimited(&mut self, skips_code: bool) -> &'a str {
        let Some(open) = self.rest.chars().next() else { return "" };
        self.advance(open.len_utf8());
        self.until_partner(open, skips_code)
    }

    fn until_partner(&mut self, open: char, skips_code: bool) -> &'a str {
        let close = "([{<".find(open).and_then(|at| ")]}>".chars().nth(at)).unwrap_or(open);
        let (mut depth, mut braces) = (0_usize, 0_usize);
        let mut characters = self.rest.char_indices().peekable();
        while let Some((at, character)) = characters.next() {
            match character {
                '\\' => drop(characters.next()),
                '#' if skips_code && characters.next_if(|it| it.1 == '{').is_some() => braces += 1,
                '{' if braces > 0 => braces += 1,
                '}' if braces > 0 => braces -= 1,
                _ if braces > 0 => {}
                _ if character == close && depth == 0 => {
                    let body = self.advance(at);
                    self.advance(close.len_utf8());
                    return body;
                }
                _ if character == close => depth -= 1,
                _ if character == open => depth += 1,
                _ => {}
            }
        }
        self.advance(self.rest.len())
    }

    fn string(&mut self, kind: Kind) {
        let body = self.delimited(
            self.language == Language::Ruby && !matches!(kind, Kind::Literal | Kind::Words),
        );
        match kind {
            Kind::Literal => self.push(kind, &body.replace("\\'", "'").replace("\\\\", "\\")),
            Kind::Regex => {
                let flags = self.take_while(|it| it.is_ascii_lowercase());
                self.push(kind, &format!("{flags}/{body}"));
            }
            _ => self.push(kind, body),
        }
    }

    fn percent_literal(&mut self) -> bool {
        let kind = match self.rest.as_bytes() {
            [_, b'(' | b'[' | b'{', ..] => Kind::Quoted,
            [_, letter, delimiter, ..] if delimiter.is_ascii_punctuation() => match letter {
                b'q' => Kind::Literal,
                b'Q' => Kind::Quoted,
                b'x' => Kind::Command,
                b'r' => Kind::Regex,
                b'w' | b'W' | b'i' | b'I' => Kind::Words,
                _ => return false,
            },
            _ => return false,
        };
        self.advance(1 + usize::from(self.rest[1..].starts_with(char::is_alphabetic)));
        self.string(kind);
        true
    }

    /// False if `word` is not one of Perl's quoting operators.
    pub(super) fn perl_quote(&mut self, word: &str) -> bool {
        let kind = match word {
            "q" => Kind::Literal,
            "qq" => Kind::Quoted,
            "qx" => Kind::Command,
            "qw" => Kind::Words,
            "m" | "qr" => Kind::Regex,
            "s" | "tr" | "y" => Kind::Substitution,
            _ => return false,
        };
        let rest = self.rest.trim_start();
        let Some(open) =
            rest.chars().next().filter(|it| it.is_ascii_punctuation() && !"$_;)=".contains(*it))
        else {
            return false;
        };
        self.rest = rest;
        if kind != Kind::Substitution {
            self.string(kind);
            return true;
        }
        self.delimited(false);
        let replacement = if "([{<".contains(open) {
            self.take_while(char::is_whitespace);
            self.delimited(false)
        } else {
            self.until_partner(open, false)
        };
        let is_code = self.take_while(|it| it.is_ascii_lowercase()).contains('e');
        self.push(kind, if is_code { replacement } else { "" });
        true
    }

    /// What looks like one but has no end is a shift, as in `list <<Item`.
    fn here_document(&mut self) -> Option<()> {
        if self.reads_documents_as_code {
            return None;
        }
        let is_php = self.language == Language::Php;
        let marker = self.rest.strip_prefix(if is_php { "<<<" } else { "<<" })?;
        let marker = marker.strip_prefix(['~', '-']).unwrap_or(marker);
        let quote = marker.chars().next().filter(|it| "'\"`".contains(*it));
        let marker = &marker[usize::from(quote.is_some())..];
        let (name, rest) = marker.split_at(marker.find(|it| !is_word(it))?);
        if name.is_empty() || !(quote.is_some() || is_php || name.starts_with(char::is_uppercase)) {
            return None;
        }
        let rest = quote.and_then(|quote| rest.strip_prefix(quote)).unwrap_or(rest);
        let next_line = || rest.split_once('\n').map_or("", |(_, rest)| rest);
        let start = self.after_documents.unwrap_or_else(next_line);
        let is_end = |line: &str| match line.trim().strip_prefix(name) {
            Some(rest) => rest.is_empty() || (is_php && !rest.starts_with(is_word)),
            None => false,
        };
        let length =
            start.split_inclusive('\n').take_while(|line| !is_end(line)).map(str::len).sum();
        let (body, after) = start.split_at(length);
        let Some(after) = after.trim_start().strip_prefix(name) else {
            self.reads_documents_as_code = true;
            return None;
        };
        if is_php {
            self.rest = after;
        } else {
            (self.rest, self.after_documents) = (rest, Some(after));
        }
        let kind = match quote {
            Some('\'') => Kind::Literal,
            Some('`') => Kind::Command,
            _ => Kind::Quoted,
        };
        self.push(kind, body);
        Some(())
    }
}
