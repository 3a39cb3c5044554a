//! Words: quotes, parameters and substitutions.

use std::rc::Rc;

use super::{Parsed, Parser, ends_word};
use crate::shell::escapes::unescape;
use crate::shell::tree::{List, Parameter, Part, Word};

/// Longest first, so that the first match is the whole operator.
const PARAMETER_OPERATORS: [&str; 22] = [
    ":-", ":=", ":?", ":+", "##", "%%", "//", "/#", "/%", "^^", ",,", "-", "=", "?", "+", "#", "%",
    "/", "^", ",", ":", "@",
];

/// What ends a run of parts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Until {
    WordEnd,
    /// As `WordEnd`, but parentheses and `|` belong to the word.
    RegexEnd,
    DoubleQuote,
    DocumentEnd,
    /// `quoted` if the whole `${...}` stands in double quotes.
    Brace {
        quoted: bool,
    },
    Bracket,
    Parenthesis,
}

impl Until {
    fn is_quoted(self) -> bool {
        !matches!(self, Until::WordEnd | Until::RegexEnd | Until::Brace { quoted: false })
    }

    /// The brackets that nest inside such a run.
    fn pair(self) -> Option<(u8, u8)> {
        match self {
            Until::Bracket => Some((b'[', b']')),
            Until::WordEnd | Until::RegexEnd | Until::Parenthesis => Some((b'(', b')')),
            Until::DoubleQuote | Until::DocumentEnd | Until::Brace { .. } => None,
        }
    }
}

impl<'s> Parser<'s> {
    /// The next word on this line, if there is one.
    pub(super) fn word(&mut self) -> Parsed<Option<Word>> {
        self.skip_blanks();
        Ok(Some(self.adjacent_word()?).filter(|word| !word.is_empty()))
    }

    pub(super) fn required_word(&mut self) -> Parsed<Word> {
        self.word()?.ok_or_else(|| self.unexpected())
    }

    /// The word that starts exactly here, which may be empty.
    pub(super) fn adjacent_word(&mut self) -> Parsed<Word> {
        self.parts(Until::WordEnd)
    }

    pub(super) fn regex_word(&mut self) -> Parsed<Word> {
        let word = self.parts(Until::RegexEnd)?;
        if word.is_empty() { Err(self.unexpected()) } else { Ok(word) }
    }

    pub(super) fn document_word(&mut self) -> Parsed<Word> {
        Ok(vec![Part::Double(self.parts(Until::DocumentEnd)?)])
    }

    pub(super) fn index(&mut self) -> Parsed<Option<Word>> {
        if self.eat("[") { self.enclosed(Until::Bracket, "]").map(Some) } else { Ok(None) }
    }

    /// Whether `((` here opens arithmetic rather than two subshells: it must be closed by `))`.
    pub(super) fn at_arithmetic(&self) -> bool {
        let Some(inside) = self.rest().strip_prefix("((") else { return false };
        let mut open = 0_usize;
        for (offset, byte) in inside.bytes().enumerate() {
            match byte {
                b'(' => open += 1,
                b')' if open == 0 => return inside[offset..].starts_with("))"),
                b')' => open -= 1,
                _ => {}
            }
        }
        false
    }

    pub(super) fn arithmetic(&mut self) -> Parsed<Word> {
        self.eat("((");
        self.enclosed(Until::Parenthesis, "))")
    }

    fn enclosed(&mut self, until: Until, closer: &str) -> Parsed<Word> {
        let word = self.nested(|parser| parser.parts(until))?;
        if self.eat(closer) { Ok(word) } else { Err(self.expected(closer)) }
    }

    fn parts(&mut self, until: Until) -> Parsed<Word> {
        let mut word = Word::new();
        let mut open = 0_usize;
        let quoted = until.is_quoted();
        let in_text = matches!(until, Until::DoubleQuote | Until::DocumentEnd);
        while let Some(byte) = self.peek() {
            match byte {
                b'\\' => self.backslash(until, &mut word),
                b'$' => self.dollar(until, &mut word)?,
                b'`' => word.push(self.backticks(until == Until::DoubleQuote)?),
                b'"' if until == Until::DoubleQuote => break,
                b'"' if !in_text => {
                    self.position += 1;
                    word.push(Part::Double(self.enclosed(Until::DoubleQuote, "\"")?));
                }
                b'\'' if !quoted => word.push(Part::Quoted(self.single_quoted(false)?.to_owned())),
                b'\'' if matches!(until, Until::Brace { .. }) => {
                    // These quotes hide a closing brace, yet what is between them is expanded.
                    let inside = self.single_quoted(false)?;
                    word.extend(Parser::new(inside, self.depth + 1).document_word()?);
                }
                b'<' | b'>' if !quoted && (self.at("<(") || self.at(">(")) => {
                    self.position += 1;
                    word.push(Part::Process { output: byte == b'>', body: self.substitution()? });
                }
                _ if open == 0 && ends_run(until, byte, &word) => break,
                _ => {
                    match until.pair() {
                        Some((opener, _)) if byte == opener => open += 1,
                        Some((_, closer)) if byte == closer => open = open.saturating_sub(1),
                        _ => {}
                    }
                    let start = self.position;
                    self.take_char();
                    self.take_while(|byte| !is_special(byte, in_text));
                    push_text(&mut word, &self.source[start..self.position], quoted);
                }
            }
        }
        if open > 0 { Err(self.expected(")")) } else { Ok(word) }
    }

    fn backslash(&mut self, until: Until, word: &mut Word) {
        self.position += 1;
        let Some(character) = self.take_char() else { return push_text(word, "\\", true) };
        let escapes = match character {
            '\n' => return,
            '$' | '`' | '\\' => true,
            '"' => until != Until::DocumentEnd,
            _ => !matches!(until, Until::DoubleQuote | Until::DocumentEnd),
        };
        if !escapes {
            push_text(word, "\\", true);
        }
        push_text(word, character.encode_utf8(&mut [0; 4]), true);
    }

    fn single_quoted(&mut self, with_escapes: bool) -> Parsed<&'s str> {
        let inside = &self.rest()[1..];
        let mut escaped = false;
        let length = inside.bytes().position(|byte| {
            let closes = byte == b'\'' && !escaped;
            escaped = with_escapes && byte == b'\\' && !escaped;
            closes
        });
        let length = length.ok_or_else(|| self.error("a `'` is never closed".to_owned()))?;
        self.position += length + 2;
        Ok(&inside[..length])
    }

    fn dollar(&mut self, until: Until, word: &mut Word) -> Parsed<()> {
        self.position += 1;
        while self.eat("\\\n") {}
        let in_text = matches!(until, Until::DoubleQuote | Until::DocumentEnd);
        if self.at_arithmetic() {
            word.push(Part::Arithmetic(self.arithmetic()?));
        } else if self.at("(") {
            word.push(Part::Substitution(self.substitution()?));
        } else if self.eat("{") {
            word.push(self.braced_parameter(until.is_quoted())?);
        } else if let Some(expression) = self.index()? {
            word.push(Part::Arithmetic(expression));
        } else if self.at("'") && !in_text {
            word.push(Part::Quoted(unescape(self.single_quoted(true)?)));
        } else if let Some(name) = self.parameter_name(false) {
            let parameter = Parameter { name, index: None, prefix: None, operation: None };
            word.push(Part::Parameter(Rc::new(parameter)));
        } else if in_text || !self.at("\"") {
            push_text(word, "$", true);
        }
        Ok(())
    }

    fn parameter_name(&mut self, braced: bool) -> Option<String> {
        let name = match self.peek()? {
            b'0'..=b'9' if braced => self.take_while(|byte| byte.is_ascii_digit()).to_owned(),
            b'0'..=b'9' | b'@' | b'*' | b'#' | b'?' | b'-' | b'$' | b'!' => {
                self.take_char()?.into()
            }
            _ => self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_').to_owned(),
        };
        if name.is_empty() {
            return None;
        }
        self.variables.push(name.clone());
        Some(name)
    }

    fn braced_parameter(&mut self, quoted: bool) -> Parsed<Part> {
        if matches!(self.peek(), Some(b' ' | b'\t' | b'\n')) || self.eat("|") {
            let body = self.list()?;
            self.expect("}")?;
            return Ok(Part::Substitution(Rc::new(body)));
        }
        let has_prefix = (self.at("#") || self.at("!")) && !self.rest()[1..].starts_with('}');
        let prefix = if has_prefix { self.take_char() } else { None };
        let name = self.parameter_name(true).unwrap_or_default();
        let index = self.index()?;
        let operator = PARAMETER_OPERATORS.into_iter().find(|operator| self.eat(operator));
        // Double quotes around the whole do not quote a pattern inside it.
        let is_pattern = operator.is_some_and(|it| it.starts_with(['#', '%', '/']));
        let operand = self.enclosed(Until::Brace { quoted: quoted && !is_pattern }, "}")?;
        let operation = match operator {
            None if operand.is_empty() => None,
            _ => Some((operator.unwrap_or("@"), operand)),
        };
        Ok(Part::Parameter(Rc::new(Parameter { name, index, prefix, operation })))
    }

    /// A list in parentheses. Here-documents asked for before it are not read inside it.
    fn substitution(&mut self) -> Parsed<Rc<List>> {
        self.position += 1;
        let mut outer_documents = std::mem::take(&mut self.documents);
        self.open_substitutions += 1;
        let body = self.list()?;
        self.open_substitutions -= 1;
        self.expect(")")?;
        outer_documents.append(&mut self.documents);
        self.documents = outer_documents;
        Ok(Rc::new(body))
    }

    fn backticks(&mut self, in_double_quotes: bool) -> Parsed<Part> {
        self.position += 1;
        let mut inside = String::new();
        loop {
            match self.take_char() {
                None => return Err(self.error("a backtick is never closed".to_owned())),
                Some('`') => break,
                Some('\\') if matches!(self.peek(), Some(b'$' | b'`' | b'\\')) => {
                    inside.extend(self.take_char());
                }
                Some('\\') if in_double_quotes && self.at("\"") => inside.extend(self.take_char()),
                Some(character) => inside.push(character),
            }
        }
        Ok(Part::Substitution(Rc::new(Parser::new(&inside, self.depth + 1).script()?)))
    }
}

fn ends_run(until: Until, byte: u8, word: &Word) -> bool {
    match until {
        Until::WordEnd => {
            let opens_extended_glob = byte == b'('
                && matches!(word.last(), Some(Part::Bare(text)) if text.ends_with(['?', '*', '+', '@', '!']));
            ends_word(byte) && !opens_extended_glob
        }
        Until::RegexEnd => ends_word(byte) && !matches!(byte, b'(' | b'|'),
        Until::Brace { .. } => byte == b'}',
        Until::Bracket => byte == b']',
        Until::Parenthesis => byte == b')',
        Until::DoubleQuote | Until::DocumentEnd => false,
    }
}

fn is_special(byte: u8, in_text: bool) -> bool {
    matches!(byte, b'\\' | b'$' | b'`' | b'"')
        || !in_text && (ends_word(byte) || matches!(byte, b'\'' | b'}' | b'[' | b']'))
}

fn push_text(word: &mut Word, text: &str, quoted: bool) {
    match (word.last_mut(), quoted) {
        (Some(Part::Quoted(last)), true) | (Some(Part::Bare(last)), false) => last.push_str(text),
        (_, true) => word.push(Part::Quoted(text.to_owned())),
        (_, false) => word.push(Part::Bare(text.to_owned())),
    }
}
