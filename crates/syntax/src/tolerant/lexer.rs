//! Cuts Perl, Ruby or PHP into tokens.

use std::rc::Rc;

use crate::Language;

/// Longest first.
const OPERATORS: &str = "<=> === !== ... **= ||= &&= ??= //= ?-> => -> :: == != <= >= && || ?? // \
    =~ !~ .. ++ -- += -= *= /= .= |= ** << >> &.";

/// Words after which a `/` or the like starts a value.
const BEFORE_VALUE: &str = "if unless elsif while until when and or not return split grep map";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// In Perl, a qualified name has dots in place of `::`.
    Word,
    /// With its sigil.
    Variable,
    Number,
    /// A string that is taken as it is.
    Literal,
    /// A string with escapes and interpolation.
    Quoted,
    Command,
    /// A list of words, as in `qw(a b)`.
    Words,
    /// Flags, a slash, and the pattern.
    Regex,
    /// Perl's `s///`; the text is the replacement if that is code.
    Substitution,
    /// Perl's `<FILE>` or `<*.log>`.
    Angle,
    /// Includes the end of a line in Ruby.
    Punctuation,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    pub text: Rc<str>,
    pub line: usize,
    pub follows_space: bool,
}

pub struct Lexer<'a> {
    pub language: Language,
    pub rest: &'a str,
    /// What is left after the here-documents that start on this line.
    pub after_documents: Option<&'a str>,
    /// Set once a here-document has no end, so that the rest is searched in vain only once.
    pub reads_documents_as_code: bool,
    tokens: Vec<Token>,
    line: usize,
    follows_space: bool,
}

pub fn lex(language: Language, source: &str) -> Vec<Token> {
    let mut lexer = Lexer {
        language,
        rest: source,
        after_documents: None,
        reads_documents_as_code: false,
        tokens: Vec::new(),
        line: 1,
        follows_space: true,
    };
    if language == Language::Php
        && source.trim_start().starts_with(['<', '#'])
        && source.contains("<?")
    {
        lexer.skip_markup();
    }
    while let Some(first) = lexer.rest.chars().next() {
        let before = lexer.rest;
        lexer.step(first);
        let passed =
            before.get(..before.len().saturating_sub(lexer.rest.len())).unwrap_or_default();
        lexer.line += passed.matches('\n').count();
    }
    lexer.tokens
}

pub fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

impl<'a> Lexer<'a> {
    pub fn push(&mut self, kind: Kind, text: &str) {
        let follows_space = std::mem::take(&mut self.follows_space);
        self.tokens.push(Token { kind, text: text.into(), line: self.line, follows_space });
    }

    pub fn advance(&mut self, bytes: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.ceil_char_boundary(bytes));
        self.rest = rest;
        taken
    }

    pub fn take_while(&mut self, fits: impl Fn(char) -> bool) -> &'a str {
        self.advance(self.rest.find(|it| !fits(it)).unwrap_or(self.rest.len()))
    }

    fn skip_past(&mut self, end: &str) {
        self.rest = self.rest.split_once(end).map_or("", |(_, rest)| rest);
    }

    fn skip_markup(&mut self) {
        self.skip_past("<?");
        self.rest = self.rest.trim_start_matches("php").trim_start_matches('=');
    }

    fn last_is(&self, spellings: &[&str]) -> bool {
        self.tokens
            .last()
            .is_some_and(|it| it.kind == Kind::Punctuation && spellings.contains(&&*it.text))
    }

    /// Whether a value starts here, rather than an operator that is spelled the same.
    pub fn expects_value(&self) -> bool {
        let hugs_next =
            self.follows_space && !self.rest.get(1..).is_some_and(|it| it.starts_with([' ', '=']));
        self.tokens.last().is_none_or(|last| match last.kind {
            Kind::Punctuation => !self.last_is(&[")", "]", "}", "++", "--"]),
            Kind::Word => hugs_next || BEFORE_VALUE.split(' ').any(|word| word == &*last.text),
            _ => false,
        })
    }

    fn step(&mut self, first: char) {
        let (is_php, is_ruby) = (self.language == Language::Php, self.language == Language::Ruby);
        match first {
            '\n' => self.end_line(),
            _ if first.is_whitespace() || self.rest.starts_with("\\\n") => {
                self.advance(if first == '\\' { 2 } else { first.len_utf8() });
                self.follows_space = true;
            }
            '#' => drop(self.take_while(|it| it != '\n')),
            '/' if is_php && self.rest.starts_with("//") => drop(self.take_while(|it| it != '\n')),
            '/' if is_php && self.rest.starts_with("/*") => self.skip_past("*/"),
            '?' if is_php && self.rest.starts_with("?>") => {
                self.push(Kind::Punctuation, ";");
                self.skip_markup();
            }
            '@' if is_php => drop(self.advance(1)),
            '0'..='9' => {
                let digits = self.take_while(is_word);
                if self
                    .rest
                    .strip_prefix('.')
                    .is_some_and(|it| it.starts_with(|it: char| it.is_ascii_digit()))
                {
                    self.advance(1);
                    self.take_while(is_word);
                    return self.push(Kind::Number, "");
                }
                self.push(Kind::Number, digits);
            }
            _ if is_word(first) || (is_php && first == '\\') => self.word(),
            ':' if is_ruby && self.rest[1..].starts_with(|it: char| is_word(it) || it == '"') => {
                self.advance(1);
                if !self.rest.starts_with('"') {
                    let name = self.ruby_name();
                    self.push(Kind::Literal, name);
                }
            }
            _ if self.variable(first) || self.quote(first) => {}
            _ => {
                let operator = OPERATORS.split_whitespace().find(|it| self.rest.starts_with(it));
                let text = self.advance(operator.map_or(first.len_utf8(), str::len));
                self.push(Kind::Punctuation, text);
            }
        }
    }

    fn end_line(&mut self) {
        self.advance(1);
        if let Some(rest) = self.after_documents.take().filter(|it| it.len() <= self.rest.len()) {
            self.rest = rest;
        }
        self.skip_documentation();
        let is_ruby = self.language == Language::Ruby;
        let is_continued = self.rest.trim_start_matches([' ', '\t']).starts_with('.');
        if is_ruby && !is_continued && !self.last_is(&["\n", ",", "."]) {
            self.push(Kind::Punctuation, "\n");
        }
        self.follows_space = true;
    }

    /// Where an operator can come, a line that starts with `=` goes on with an assignment.
    fn skip_documentation(&mut self) {
        let Some(word) = self.rest.strip_prefix('=') else { return };
        let may_start = self.expects_value() || self.last_is(&["}"]);
        match self.language {
            Language::Ruby if word.starts_with("begin") => self.skip_past("\n=end"),
            Language::Perl if may_start && word.starts_with(char::is_alphabetic) => {
                self.skip_past("\n=cut")
            }
            _ => {}
        }
    }

    fn ruby_name(&mut self) -> &'a str {
        let start = self.rest;
        let length = self.take_while(is_word).len();
        let has_mark = self.rest.starts_with(['?', '!']) && !self.rest[1..].starts_with('=');
        self.advance(usize::from(has_mark));
        &start[..length + usize::from(has_mark)]
    }

    fn perl_name(&mut self) -> String {
        let mut name = self.take_while(is_word).to_owned();
        while self.language == Language::Perl && self.rest.starts_with("::") {
            self.advance(2);
            name.extend([".", self.take_while(is_word)]);
        }
        name
    }

    fn word(&mut self) {
        let word = match self.language {
            Language::Ruby => self.ruby_name().to_owned(),
            Language::Perl => self.perl_name(),
            _ => self
                .take_while(|it| is_word(it) || it == '\\')
                .rsplit('\\')
                .next()
                .unwrap_or_default()
                .to_owned(),
        };
        let is_label = match self.language {
            Language::Ruby => self.rest.starts_with(':') && !self.rest.starts_with("::"),
            Language::Perl => {
                let next = self.rest.trim_start_matches(' ');
                let is_key =
                    self.last_is(&["{"]) && !self.tokens.last().is_some_and(|it| it.follows_space);
                next.starts_with("=>") || (is_key && self.rest.starts_with('}') && word != "shift")
            }
            _ => false,
        };
        let ends_code = matches!(
            (self.language, &*word),
            (Language::Perl, "__END__" | "__DATA__") | (Language::Ruby, "__END__")
        );
        if ends_code && !is_label {
            self.rest = "";
        } else if is_label {
            self.push(Kind::Literal, &word);
            if self.language == Language::Ruby {
                self.advance(1);
                self.push(Kind::Punctuation, "=>");
            }
        } else if self.language != Language::Perl
            || self.last_is(&["->"])
            || !self.perl_quote(&word)
        {
            self.push(Kind::Word, &word);
        }
    }

    /// False if no variable starts here.
    fn variable(&mut self, sigil: char) -> bool {
        let is_perl = self.language == Language::Perl;
        let is_sigil =
            matches!(sigil, '$' | '@') || (is_perl && sigil == '%' && self.expects_value());
        let Some(next) = self.rest.chars().nth(1).filter(|_| is_sigil) else { return false };
        let name = match next {
            '#' if is_perl && sigil == '$' => {
                self.advance(2);
                self.push(Kind::Punctuation, "-");
                self.take_while(is_word);
                if !self.rest.starts_with(['{', '$']) {
                    self.push(Kind::Number, "");
                }
                return true;
            }
            _ if is_word(next) || (next == '@' && sigil == '@') => {
                self.advance(1 + usize::from(next == '@'));
                self.perl_name()
            }
            '{' => return false,
            '$' if self.rest[2..].starts_with(|it| is_word(it) || it == '{') => return false,
            '^' if sigil == '$' => self.advance(3).to_owned(),
            _ if sigil == '$' && next.is_ascii_punctuation() && next != ')' => {
                self.advance(2).to_owned()
            }
            _ => return false,
        };
        self.push(Kind::Variable, &format!("{sigil}{name}"));
        true
    }
}
