//! A recursive-descent parser for bash.
//!
//! It is our own because a verdict hangs on two things that the parsing libraries do not give:
//! the quoting of every piece of a word, and a hard bound on nesting. A property test holds it to
//! `bash -n`.

mod compound;
mod redirect;
mod simple;
mod word;

use jackstay_model::limits;

use super::tree::{Command, CommandKind, Connector, List, Pipeline, Statement};
use redirect::PendingDocument;

const EXCERPT_BYTES: usize = 120;

/// Reserved words that end a list instead of starting a command.
const CLOSERS: [&str; 8] = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];

#[derive(Debug, PartialEq, Eq)]
pub enum ParseError {
    Syntax { line: usize, problem: String },
    TooDeep,
}

type Parsed<T> = Result<T, ParseError>;

pub fn parse(source: &str) -> Parsed<List> {
    Parser::new(source, 0).script()
}

struct Parser<'s> {
    source: &'s str,
    position: usize,
    depth: usize,
    /// Inside `$(`, a here-document may end with `EOF)`.
    open_substitutions: usize,
    documents: Vec<PendingDocument>,
    /// The variables seen since the present command began.
    variables: Vec<String>,
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, depth: usize) -> Self {
        Self {
            source,
            position: 0,
            depth,
            open_substitutions: 0,
            documents: Vec::new(),
            variables: Vec::new(),
        }
    }

    fn script(&mut self) -> Parsed<List> {
        let list = self.list()?;
        if self.peek().is_some() {
            return Err(self.unexpected());
        }
        self.read_documents()?;
        Ok(list)
    }

    fn list(&mut self) -> Parsed<List> {
        let mut list = Vec::new();
        loop {
            self.skip_lines()?;
            if self.at_list_end() {
                return Ok(list);
            }
            let mut statement = self.statement()?;
            self.skip_blanks();
            statement.background = self.eat("&");
            let separated = statement.background
                || self.peek() == Some(b'\n')
                || (!self.at_list_end() && self.eat(";"));
            list.push(statement);
            if !separated {
                return Ok(list);
            }
        }
    }

    fn at_list_end(&self) -> bool {
        matches!(self.peek(), None | Some(b')'))
            || self.at(";;")
            || self.at(";&")
            || CLOSERS.iter().any(|closer| self.at_keyword(closer))
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let first = self.pipeline()?;
        let mut rest = Vec::new();
        loop {
            self.skip_blanks();
            let connector = if self.eat("&&") {
                Connector::And
            } else if self.eat("||") {
                Connector::Or
            } else {
                return Ok(Statement { first, rest, background: false });
            };
            self.skip_lines()?;
            rest.push((connector, self.pipeline()?));
        }
    }

    fn pipeline(&mut self) -> Parsed<Pipeline> {
        let mut pipeline = Pipeline { negated: false, commands: Vec::new() };
        let start = self.position;
        loop {
            if self.eat_keyword("!") {
                pipeline.negated = !pipeline.negated;
            } else if self.at_timed_compound() {
                self.eat_keyword("time");
                self.eat_keyword("-p");
            } else {
                break;
            }
        }
        if self.position > start && matches!(self.peek(), None | Some(b'\n' | b';')) {
            return Ok(pipeline);
        }
        loop {
            pipeline.commands.push(self.command()?);
            self.skip_blanks();
            if self.at("||") || !(self.eat("|&") || self.eat("|")) {
                return Ok(pipeline);
            }
            self.skip_lines()?;
        }
    }

    /// `time` with options other than `-p` is the program of that name, which is a wrapper.
    fn at_timed_compound(&self) -> bool {
        self.at_keyword("time") && {
            let after = self.rest()["time".len()..].trim_start_matches([' ', '\t']);
            !after.starts_with('-') || after.starts_with("-p ")
        }
    }

    fn command(&mut self) -> Parsed<Command> {
        self.nested(|parser| {
            let start = parser.position;
            let outer_variables = std::mem::take(&mut parser.variables);
            let mut redirects = Vec::new();
            let kind = match parser.compound()? {
                Some(kind) => kind,
                None => parser.simple(&mut redirects)?,
            };
            if !matches!(kind, CommandKind::Simple { .. }) {
                while let Some(redirect) = parser.redirect()? {
                    redirects.push(redirect);
                }
            }
            let variables = std::mem::replace(&mut parser.variables, outer_variables);
            let excerpt = excerpt(&parser.source[start..parser.position]);
            Ok(Command { kind, redirects, excerpt, variables })
        })
    }

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth >= limits::NESTING {
            return Err(ParseError::TooDeep);
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    fn rest(&self) -> &'s str {
        &self.source[self.position..]
    }

    fn peek(&self) -> Option<u8> {
        self.source.as_bytes().get(self.position).copied()
    }

    fn take_char(&mut self) -> Option<char> {
        let character = self.rest().chars().next()?;
        self.position += character.len_utf8();
        Some(character)
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'s str {
        let rest = self.rest();
        let length = rest.bytes().position(|byte| !wanted(byte)).unwrap_or(rest.len());
        self.position += length;
        &rest[..length]
    }

    fn at(&self, text: &str) -> bool {
        self.rest().starts_with(text)
    }

    fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        if found {
            self.position += text.len();
        }
        found
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest().strip_prefix(keyword).is_some_and(|after| {
            after.bytes().next().is_none_or(ends_word) || after.starts_with("\\\n")
        })
    }

    fn eat_keyword(&mut self, keyword: &str) -> bool {
        let found = self.at_keyword(keyword);
        if found {
            self.position += keyword.len();
            self.skip_blanks();
        }
        found
    }

    fn expect_keyword(&mut self, keyword: &str) -> Parsed<()> {
        self.skip_blanks();
        if self.eat_keyword(keyword) { Ok(()) } else { Err(self.expected(keyword)) }
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        self.skip_blanks();
        if self.eat(text) { Ok(()) } else { Err(self.expected(text)) }
    }

    /// Skips spaces, joined lines and a comment, but not the end of the line.
    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\\\n") {}
        if self.peek() == Some(b'#') {
            self.take_while(|byte| byte != b'\n');
        }
    }

    fn skip_lines(&mut self) -> Parsed<()> {
        self.skip_blanks();
        while self.eat("\n") {
            self.read_documents()?;
            self.skip_blanks();
        }
        Ok(())
    }

    fn error(&self, problem: String) -> ParseError {
        let line = self.source[..self.position].matches('\n').count() + 1;
        ParseError::Syntax { line, problem }
    }

    fn expected(&self, what: &str) -> ParseError {
        self.error(format!("`{what}` is missing"))
    }

    fn unexpected(&self) -> ParseError {
        let closer = CLOSERS.iter().find(|closer| self.at_keyword(closer));
        self.error(match (closer, self.rest().chars().next()) {
            (Some(closer), _) => format!("`{closer}` is out of place"),
            (None, None | Some('\n')) => "the command is cut short".to_owned(),
            (None, Some(character)) => format!("`{character}` is out of place"),
        })
    }
}

fn ends_word(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' | b'(' | b')' | b'<' | b'>')
}

fn excerpt(source: &str) -> String {
    let source = source.trim();
    let head = &source[..source.floor_char_boundary(EXCERPT_BYTES)];
    let line = head.lines().next().unwrap_or_default();
    if line.len() < source.len() { format!("{line} ...") } else { line.to_owned() }
}

#[cfg(test)]
mod tests;
