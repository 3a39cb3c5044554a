//! The words, strings and regular expressions of a rule, and errors that point at them.

use std::fmt;

use jackstay_model::text::{printable, quoted, shorten};
use regex_lite::{Regex, RegexBuilder};
use serde::Serialize;
use serde_json::Value;

use super::Text;
use crate::policy::Problem;

const LARGEST_REGEX: usize = 1 << 18;
const DEEPEST: usize = 32;
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RuleError {
    pub line: usize,
    pub column: usize,
    pub message: String,
    pub fix: String,
    /// The line of the rule that holds the place.
    pub excerpt: String,
}

impl RuleError {
    /// The line, and under it a caret at the place.
    pub fn pointer(&self) -> [String; 2] {
        let before: String = self.excerpt.chars().take(self.column - 1).collect();
        let indent = " ".repeat(printable(&before).chars().count());
        [printable(&self.excerpt).into_owned(), indent + "^"]
    }
}

impl fmt::Display for RuleError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.line > 1 {
            write!(formatter, "line {}, ", self.line)?;
        }
        write!(formatter, "column {} of the rule: {}", self.column, self.message)
    }
}

impl std::error::Error for RuleError {}

pub type Parsed<T> = Result<T, RuleError>;

pub struct Scanner<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || "_.-".contains(character)
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// From the next thing that is not white space.
    pub fn rest(&self) -> &'t str {
        self.text[self.at..].trim_start()
    }

    pub fn place(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    pub fn go_to(&mut self, place: usize) {
        self.at = place;
    }

    pub fn since(&self, place: usize) -> &'t str {
        self.text.get(place..self.at).unwrap_or_default()
    }

    fn advance(&mut self, bytes: usize) -> &'t str {
        let start = self.place();
        self.at = start + bytes;
        self.since(start)
    }

    /// Up to the next space, or the end of the group.
    pub fn next_word(&self) -> &'t str {
        let ends = |it: char| it.is_whitespace() || it == ';' || it == ')';
        self.rest().split(ends).next().unwrap_or_default()
    }

    /// Whether a keyword, in any letter case, or a symbol is next.
    pub fn sees(&self, token: &str) -> bool {
        let Some((start, after)) = self.rest().split_at_checked(token.len()) else { return false };
        let goes_on = after.starts_with(|it| is_in_name(it) || it == '/' || it == '*');
        start.eq_ignore_ascii_case(token) && !(token.ends_with(char::is_alphabetic) && goes_on)
    }

    pub fn sees_any(&self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.sees(token))
    }

    pub fn take(&mut self, token: &str) -> bool {
        let is_next = self.sees(token);
        if is_next {
            self.advance(token.len());
        }
        is_next
    }

    pub fn expect(&mut self, token: &str, fix: &str) -> Parsed<()> {
        if self.take(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"), fix)) }
    }

    /// Reads what stands between brackets, the first of which has been taken.
    pub fn bracketed<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == DEEPEST {
            return Err(self.error(format!("brackets nest over {DEEPEST} deep"), "flatten it"));
        }
        self.depth += 1;
        let found = inner(self)?;
        self.depth -= 1;
        self.expect(")", "close the bracket here, or put `;` between two rules")?;
        Ok(found)
    }

    pub fn error(&self, message: impl Into<String>, fix: impl Into<String>) -> RuleError {
        self.error_at(self.place(), message, fix)
    }

    pub fn error_at(
        &self,
        place: usize,
        message: impl Into<String>,
        fix: impl Into<String>,
    ) -> RuleError {
        let before = &self.text[..place];
        let start = before.rfind('\n').map_or(0, |end| end + 1);
        RuleError {
            line: before.matches('\n').count() + 1,
            column: before[start..].chars().count() + 1,
            message: message.into(),
            fix: fix.into(),
            excerpt: self.text[start..].lines().next().unwrap_or_default().to_owned(),
        }
    }

    pub fn expected(&self, what: &str, fix: impl Into<String>) -> RuleError {
        if self.rest().starts_with(CURLY_QUOTES) {
            return self.error("this quote is a curly one", "write a straight `\"`");
        }
        let found = match self.rest().split_whitespace().next() {
            Some(word) => format!("`{}`", shorten(word, 40)),
            None => "the end".to_owned(),
        };
        self.error(format!("expected {what}, but found {found}"), fix)
    }

    /// For a place where one of the `known` words had to come.
    pub fn expected_one_of(&self, what: &str, known: &[&str]) -> RuleError {
        let word = self.next_word().split('(').next().unwrap_or_default();
        self.expected(what, Problem::unknown(0, what, word, known.iter().copied()).fix)
    }

    /// A tool or a field, bare or quoted.
    pub fn name(&mut self, what: &str, fix: &str) -> Parsed<String> {
        let (place, rest) = (self.place(), self.rest());
        let bare = rest.len() - rest.trim_start_matches(is_in_name).len();
        let name = match self.string()? {
            Some(name) => name,
            None if self.sees_any(&["where", "before"]) => String::new(),
            None => self.advance(bare).to_owned(),
        };
        if name.is_empty() {
            self.go_to(place);
            return Err(self.expected(what, fix));
        }
        Ok(name)
    }

    /// A quoted string, or else a bare word. None at the end of the rule or its group.
    pub fn word(&mut self) -> Parsed<Option<String>> {
        if self.rest().starts_with(CURLY_QUOTES) {
            return Err(self.expected("", ""));
        }
        let (mut word, start) = (String::new(), self.place());
        // As in a shell, `--message="a b"` is one word.
        while self.place() == start || self.place() == self.at {
            let bare = self.next_word().split(['"', '\'']).next().unwrap_or_default();
            match self.string()? {
                Some(string) => word += &string,
                None if bare.is_empty() => break,
                None => word += self.advance(bare.len()),
            }
        }
        Ok((self.place() > start).then_some(word))
    }

    /// In double quotes with JSON's escapes, or in single quotes with none.
    pub fn string(&mut self) -> Parsed<Option<String>> {
        let place = self.place();
        let Some(quote) = self.rest().chars().next().filter(|it| matches!(it, '"' | '\'')) else {
            return Ok(None);
        };
        let inside = self.delimited(quote, quote == '"')?;
        if quote == '\'' {
            return Ok(Some(inside.to_owned()));
        }
        serde_json::from_str(self.since(place)).map(Some).map_err(|_| {
            let message = "this string has a line break, or a `\\` that starts no JSON escape";
            self.error_at(place, message, "double each `\\`, or use single quotes")
        })
    }

    fn delimited(&mut self, end: char, has_escapes: bool) -> Parsed<&'t str> {
        let mut is_escaped = false;
        let length = self.rest()[1..].find(|character| {
            let is_end = character == end && !is_escaped;
            is_escaped = has_escapes && character == '\\' && !is_escaped;
            is_end
        });
        let unclosed =
            || self.error(format!("this `{end}` is never closed"), format!("add a `{end}`"));
        let length = length.ok_or_else(unclosed)?;
        Ok(&self.advance(length + 2)[1..=length])
    }

    pub fn sees_text(&self) -> bool {
        self.rest().starts_with(['"', '\'', '/'])
    }

    /// A quoted string that is not empty.
    pub fn filled_string(&mut self) -> Parsed<String> {
        let place = self.place();
        match self.string()? {
            Some(text) if text.is_empty() => {
                Err(self.error_at(place, "an empty text is in everything", "write some text"))
            }
            Some(text) => Ok(text),
            None => Err(self.unquoted("a text in quotes")),
        }
    }

    fn unquoted(&self, what: &str) -> RuleError {
        let rest = self.rest().split([';', ')', '\n']).next().unwrap_or_default();
        let rest = rest.split(" and ").next().filter(|it| !it.is_empty()).unwrap_or("text");
        let fix = format!(
            "write `{}`; if your shell drops the quotes, use --rule-stdin",
            quoted(&shorten(rest.trim_end(), 60))
        );
        self.expected(what, fix)
    }

    /// `"text"`, or `/regex/` with flags.
    pub fn text(&mut self) -> Parsed<Text> {
        if self.rest().starts_with('/') {
            self.regex()
        } else {
            self.filled_string().map(Text::Plain)
        }
    }

    /// `/regex/` with flags, or a regular expression in quotes, whose backslashes may be single.
    pub fn regex(&mut self) -> Parsed<Text> {
        let place = self.place();
        let source = match self.rest().chars().next() {
            Some('/') => {
                let source = self.delimited('/', true)?.replace("\\/", "/");
                let flags = if self.place() == self.at { self.next_word() } else { "" };
                if !flags.chars().all(|flag| "ims".contains(flag)) {
                    let fix = "put a path in quotes; in a regular expression write `\\/` for `/`";
                    return Err(self.error("the flags of a regular expression are i, m and s", fix));
                }
                self.at += flags.len();
                if flags.is_empty() { source } else { format!("(?{flags}){source}") }
            }
            Some('"') => self.delimited('"', true)?.replace("\\\"", "\"").replace("\\\\", "\\"),
            _ => self.filled_string()?,
        };
        compile(&source).map(Text::Regex).map_err(|cause| {
            let fix = "escape a literal bracket with `\\`; there is no look-around";
            self.error_at(place, format!("this regular expression is not usable: {cause}"), fix)
        })
    }

    /// JSON, or a string in single quotes.
    pub fn value(&mut self) -> Parsed<Value> {
        if let Some(text) = self.string()? {
            return Ok(text.into());
        }
        let json = if self.rest().starts_with(['[', '{']) { self.rest() } else { self.next_word() };
        let mut values = serde_json::Deserializer::from_str(json).into_iter();
        let value =
            values.next().and_then(Result::ok).ok_or_else(|| self.unquoted("a JSON value"))?;
        self.advance(values.byte_offset());
        Ok(value)
    }
}

fn compile(source: &str) -> Result<Regex, String> {
    // `^` and `$` are for lines, since a file's text is what many of these are tried on.
    let mut builder = RegexBuilder::new(source);
    let regex = builder.multi_line(true).crlf(true).size_limit(LARGEST_REGEX).build();
    regex.map_err(|error| error.to_string())
}
