//! Reads the plain cases of Perl, Ruby and PHP.
//!
//! The three share enough that one reader serves them. It never fails: a statement that it cannot
//! read becomes [`Node::Unread`], and the rest is kept.

mod blocks;
mod expression;
mod lexer;
mod perl;
mod quotes;
mod statement;
mod strings;
mod term;

use lexer::{Kind, Token};

use crate::tree::Node;
use crate::{Language, MAX_DEPTH, ParseError};

/// How many times over the source may be gone through again, for strings inside strings and for
/// statements that fail inside statements that fail.
const MAX_PASSES: usize = 16;

pub fn parse(language: Language, source: &str) -> Result<Node, ParseError> {
    let mut reader = Reader {
        language,
        tokens: Vec::new(),
        position: 0,
        depth: 0,
        height: 0,
        allowance: MAX_PASSES * source.len() + 1_000,
        is_too_deep: false,
        leaves_do: false,
    };
    let tree = reader.program(source);
    if reader.is_too_deep { Err(ParseError::TooDeep) } else { Ok(tree) }
}

struct Reader {
    language: Language,
    tokens: Vec<Token>,
    position: usize,
    /// Levels of the reader's own recursion.
    depth: usize,
    /// Levels in what has been read at this depth, which a chain of operators adds to.
    height: usize,
    allowance: usize,
    is_too_deep: bool,
    /// Whether a `do` that follows belongs to something further out, as in Ruby's `while x do`.
    leaves_do: bool,
}

impl Reader {
    fn program(&mut self, source: &str) -> Node {
        if !self.afford(source.len()) {
            return Node::Null;
        }
        let outer = std::mem::replace(&mut self.tokens, lexer::lex(self.language, source));
        let position = std::mem::take(&mut self.position);
        let body = self.statements("");
        (self.tokens, self.position) = (outer, position);
        Node::Block(body)
    }

    fn afford(&mut self, cost: usize) -> bool {
        self.is_too_deep |= cost > self.allowance;
        self.allowance = self.allowance.saturating_sub(cost);
        !self.is_too_deep
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.is_too_deep |= self.depth >= MAX_DEPTH;
        if self.is_too_deep {
            return None;
        }
        let beside = std::mem::take(&mut self.height);
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        self.height = beside.max(self.height + 1);
        result
    }

    /// Counts one more link in a chain.
    fn link(&mut self) -> Option<()> {
        self.height += 1;
        self.is_too_deep |= self.height > MAX_DEPTH;
        (!self.is_too_deep).then_some(())
    }

    fn is(&self, language: Language) -> bool {
        self.language == language
    }

    fn peek(&self, ahead: usize) -> Option<&Token> {
        self.tokens.get(self.position + ahead)
    }

    fn kind(&self) -> Option<Kind> {
        self.peek(0).map(|token| token.kind)
    }

    /// The word or punctuation that comes after `ahead` tokens; empty if it is anything else.
    fn spelling(&self, ahead: usize) -> &str {
        let token = self.peek(ahead).filter(|it| matches!(it.kind, Kind::Word | Kind::Punctuation));
        token.map_or("", |token| &token.text)
    }

    /// Whether one of the space-separated `spellings` comes next.
    fn at(&self, spellings: &str) -> bool {
        let next = self.spelling(0);
        !next.is_empty() && spellings.split(' ').any(|spelling| spelling == next)
    }

    fn eat(&mut self, spellings: &str) -> bool {
        let is_next = self.at(spellings);
        self.position += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, spellings: &str) -> Option<()> {
        self.eat(spellings).then_some(())
    }

    fn take(&mut self) -> Option<Token> {
        let token = self.peek(0)?.clone();
        self.position += 1;
        Some(token)
    }

    fn skip_line_ends(&mut self) {
        while self.eat("\n") {}
    }

    /// The name that comes next. PHP ignores the case of its functions and classes.
    fn name(&mut self) -> Option<String> {
        let word = self.take().filter(|token| token.kind == Kind::Word)?.text;
        Some(if self.is(Language::Php) { word.to_ascii_lowercase() } else { word.to_string() })
    }

    /// Goes past a statement that starts at `start` and could not be read.
    fn skip_statement(&mut self, start: usize) -> Node {
        self.position = start;
        let line = self.peek(0).map_or(0, |token| token.line);
        let (mut words, mut depth) = (Vec::new(), 0_usize);
        while self.afford(1) && !(depth == 0 && self.position > start && self.at("} ; \n")) {
            let closes_block =
                self.at("}") && depth == 1 && self.spelling(1).starts_with(char::is_alphabetic);
            depth = (depth + usize::from(self.at("( [ {")))
                .saturating_sub(usize::from(self.at(") ] }")));
            match self.take() {
                Some(Token { kind: Kind::Word, text, .. }) => {
                    words.extend(text.rsplit('.').next().map(Into::into))
                }
                Some(Token { kind: Kind::Command, .. }) => words.push("qx".into()),
                Some(_) if !closes_block => {}
                _ => break,
            }
        }
        Node::Unread { line, words }
    }
}
