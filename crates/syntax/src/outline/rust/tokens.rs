//! The tokens of a file, without white space and comments.

use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Edition, LexedStr};

use crate::ParseError;
use crate::nesting::MAX_BRACKETS;

/// The most tokens that may be waiting for the parser to return.
const MOST_PENDING: usize = 200_000;

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: SyntaxKind,
    /// Nothing lies between it and the next.
    pub is_joint: bool,
    /// Where its doc comments start.
    pub lead: u32,
    pub start: u32,
    pub end: u32,
}

impl Token {
    /// One that is not in the source, and has no text.
    pub fn made(kind: SyntaxKind, at: u32) -> Self {
        Self { kind, is_joint: true, lead: at, start: at, end: at }
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

pub fn lex(source: &str, edition: Edition) -> Result<Vec<Token>, ParseError> {
    let text = source.trim_start_matches('\u{FEFF}');
    let (lexed, offset) = (LexedStr::new(edition, text), source.len() - text.len());
    // A bad escape is no error in a macro that never uses it, and hides nothing from the parser.
    let is_fatal =
        |it: &(usize, &str)| !lexed.kind(it.0).is_literal() || it.1.starts_with("Missing");
    if let Some((index, message)) = lexed.errors().find(is_fatal) {
        return Err(ParseError::at(source, offset + lexed.text_start(index), message.to_owned()));
    }
    let (mut tokens, mut lead) = (Vec::with_capacity(lexed.len()), None);
    for index in 0..lexed.len() {
        let (kind, range) = (lexed.kind(index), lexed.text_range(index));
        let (start, end) = ((offset + range.start) as u32, (offset + range.end) as u32);
        if !kind.is_trivia() {
            let is_joint = match kind {
                // This is how the parser is told that `0.1` has a second half.
                FLOAT_NUMBER => !lexed.text(index).ends_with('.'),
                _ => index + 1 < lexed.len() && !lexed.kind(index + 1).is_trivia(),
            };
            tokens.push(Token { kind, is_joint, lead: lead.take().unwrap_or(start), start, end });
        } else if matches!(
            lexed.text(index).as_bytes(),
            [b'/', b'/', b'/', ..] | [b'/', b'*', b'*', ..]
        ) {
            lead.get_or_insert(start);
        }
    }
    Ok(tokens)
}

/// No less than the number of levels to which the parser will recurse.
pub fn most_pending(tokens: &[Token]) -> Result<usize, ParseError> {
    let (mut outer, mut base, mut pending, mut most) = (Vec::new(), 0, 0, 0);
    // A comma ends nothing between the brackets of `<a, b>` or `|a, b|`.
    let mut may_be_in_list = false;
    for token in tokens {
        pending += 1;
        match token.kind {
            L_PAREN | L_BRACK | L_CURLY => {
                outer.push((base, pending, std::mem::take(&mut may_be_in_list)));
                base = pending;
            }
            R_PAREN | R_BRACK | R_CURLY => {
                (base, pending, may_be_in_list) = outer.pop().unwrap_or((0, pending, true));
            }
            L_ANGLE | PIPE => may_be_in_list = true,
            COMMA if may_be_in_list => {}
            COMMA | SEMICOLON => (pending, may_be_in_list) = (base, false),
            _ => {}
        }
        most = pending.max(most);
        if outer.len() > MAX_BRACKETS || most > MOST_PENDING {
            return Err(ParseError::TooDeep);
        }
    }
    Ok(most)
}

/// Each token by itself, or a pair of brackets with all that is in them.
pub fn trees(mut rest: &[Token]) -> impl Iterator<Item = &[Token]> {
    std::iter::from_fn(move || {
        let mut depth = 0;
        let last = rest.iter().position(|token| {
            depth += i32::from(matches!(token.kind, L_PAREN | L_BRACK | L_CURLY));
            depth -= i32::from(matches!(token.kind, R_PAREN | R_BRACK | R_CURLY));
            depth <= 0
        });
        rest.split_off(..=last?)
    })
}

pub fn inside(group: &[Token]) -> &[Token] {
    group.get(1..group.len().saturating_sub(1)).unwrap_or_default()
}

/// Splits before the first token outside brackets from which on `is_there` holds.
pub fn split_before(tokens: &[Token], is_there: impl Fn(&[Token]) -> bool) -> (&[Token], &[Token]) {
    let before = trees(tokens)
        .scan(0, |at, tree| (!is_there(&tokens[*at..])).then(|| *at += tree.len()).map(|()| *at));
    tokens.split_at(before.last().unwrap_or(0))
}

/// What is before and after the first `kind` outside brackets.
pub fn split_at(tokens: &[Token], kind: SyntaxKind) -> (&[Token], &[Token]) {
    let (before, rest) = split_before(tokens, |rest| rest[0].kind == kind);
    (before, rest.get(1..).unwrap_or_default())
}

pub fn starts_with_arrow(tokens: &[Token]) -> bool {
    matches!(tokens, [Token { kind: EQ, is_joint: true, .. }, Token { kind: R_ANGLE, .. }, ..])
}
