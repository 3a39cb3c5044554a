//! A flat syntax tree, in which the arguments of macros are parsed too where they can be.

use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::{Edition, Input, Output, Step, TopEntryPoint};

use super::rewrite;
use super::tokens::{self, Token, inside, split_before, starts_with_arrow, trees};
use crate::ParseError;
use crate::{MAX_DEPTH, with_stack};

/// Each level of macros is parsed again, so those further in are left as tokens.
const MOST_NESTED_MACROS: usize = 24;

const STUCK: &str = "cannot be parsed";

const STACK_PER_TOKEN: usize = if cfg!(debug_assertions) { 4 << 10 } else { 2 << 10 };

pub struct Element {
    pub kind: SyntaxKind,
    /// The first element that is not inside it.
    pub after: u32,
    pub lead: u32,
    pub start: u32,
    pub end: u32,
}

pub struct Tree<'s> {
    pub source: &'s str,
    edition: Edition,
    pub elements: Vec<Element>,
    open: Vec<usize>,
    macros: usize,
    pub depth: usize,
}

impl<'s> Tree<'s> {
    pub fn parse(source: &'s str, edition: Edition) -> Result<Self, ParseError> {
        let tokens = tokens::lex(source, edition)?;
        let elements = Vec::with_capacity(2 * tokens.len());
        let mut tree = Self { source, edition, elements, open: Vec::new(), macros: 0, depth: 0 };
        let pending = tokens::most_pending(&tokens)?;
        with_stack(pending * STACK_PER_TOKEN + (512 << 10), || {
            let output =
                tree.run(&TopEntryPoint::SourceFile, &tokens).map_err(|(index, why)| {
                    // Returning from very many levels also looks to the parser like no progress.
                    if why == STUCK && pending > MAX_DEPTH {
                        return ParseError::TooDeep;
                    }
                    let place = tokens.get(index).or(tokens.last());
                    ParseError::at(source, place.map_or(0, |it| it.start as usize), why)
                })?;
            tree.add(&tokens, &output);
            if tree.depth > MAX_DEPTH { Err(ParseError::TooDeep) } else { Ok(tree) }
        })
    }

    /// An error has the index of its token.
    fn run(&self, entry: &TopEntryPoint, tokens: &[Token]) -> Result<Output, (usize, String)> {
        // Attributes with no expression after them would give a tree with two roots, and a panic.
        if matches!(entry, TopEntryPoint::Expr) && tokens.first().is_some_and(|it| it.kind == POUND)
        {
            self.run(entry, past_attributes(tokens))?;
        }
        let mut input = Input::with_capacity(tokens.len());
        for token in tokens {
            if token.kind == CFG_KW {
                input.push_ident(CFG_KW, self.edition);
            } else if token.kind == IDENT {
                let word =
                    SyntaxKind::from_contextual_keyword(token.text(self.source), self.edition);
                input.push_ident(word.unwrap_or(IDENT), self.edition);
            } else {
                input.push(token.kind, self.edition);
                if token.is_joint {
                    input.was_joint();
                }
            }
        }
        // The parser asserts that it makes progress, and some broken input stops it.
        let output = std::panic::catch_unwind(|| entry.parse(&input));
        let (output, mut index) = (output.map_err(|_| (0, STUCK.to_owned()))?, 0);
        for step in output.iter() {
            match step {
                Step::Token { n_input_tokens, .. } => index += usize::from(n_input_tokens),
                Step::FloatSplit { .. } => index += 1,
                Step::Error { msg } => return Err((index, msg.to_owned())),
                Step::Enter { kind: ERROR } => return Err((index, "unexpected text".to_owned())),
                _ => {}
            }
        }
        Ok(output)
    }

    fn add(&mut self, mut rest: &[Token], output: &Output) {
        let mut steps = output.iter();
        while let Some(step) = steps.next() {
            match step {
                Step::Enter { kind: TOKEN_TREE } if self.enclosing(0) == Some(MACRO_CALL) => {
                    let group = trees(rest).next().unwrap_or(rest);
                    rest = &rest[group.len()..];
                    self.add_macro_arguments(group);
                    let mut depth = 1;
                    steps.find(|step| {
                        depth += i32::from(matches!(step, Step::Enter { .. }));
                        depth -= i32::from(matches!(step, Step::Exit));
                        depth == 0
                    });
                }
                Step::Enter { kind } => self.enter(kind, rest.first()),
                Step::Exit => self.exit(),
                Step::Token { kind, n_input_tokens } => {
                    let parts = rest.split_off(..usize::from(n_input_tokens)).unwrap_or_default();
                    if let (Some(first), Some(last)) = (parts.first(), parts.last()) {
                        self.leaf(Token { kind, end: last.end, ..*first });
                    }
                }
                Step::FloatSplit { ends_in_dot } => {
                    let Some(&both) = rest.split_off_first() else { continue };
                    let dot = both.text(self.source).find('.');
                    let dot = dot.map_or(both.end, |at| both.start + at as u32);
                    self.add_tuple_index(Token { end: dot, ..both });
                    if !ends_in_dot {
                        self.add_tuple_index(Token { start: both.end.min(dot + 1), ..both });
                    }
                }
                Step::Error { .. } => {}
            }
        }
    }

    /// Half of the `0.1` in `pair.0.1`, which ends its field expression.
    fn add_tuple_index(&mut self, token: Token) {
        self.enter(NAME_REF, Some(&token));
        self.leaf(Token { kind: INT_NUMBER, ..token });
        self.exit();
        self.exit();
    }

    fn add_macro_arguments(&mut self, group: &[Token]) {
        let last_word = self.elements.iter().rev().nth(1);
        let name = last_word.map_or("", |it| &self.source[it.start as usize..it.end as usize]);
        let is_item = self.enclosing(1) != Some(MACRO_EXPR);
        let is_parsed = self.macros < MOST_NESTED_MACROS && !rewrite::quotes(name);
        self.macros += 1;
        let reading = rewrite::readings(name, group, is_item)
            .take_while(|_| is_parsed)
            .find_map(|(entry, tokens)| Some((self.run(&entry, &tokens).ok()?, tokens)));
        match reading {
            Some((output, tokens)) => self.add(&tokens, &output),
            None => self.add_group(group, is_parsed),
        }
        self.macros -= 1;
        if let (Some(&call), Some(close)) = (self.open.last(), group.last()) {
            self.elements[call].end = close.end;
        }
    }

    /// Tokens in no known syntax, among which each expression between separators is parsed.
    fn add_group(&mut self, group: &[Token], is_parsed: bool) {
        let is_parsed = is_parsed && self.macros < MOST_NESTED_MACROS;
        self.enter(TOKEN_TREE, group.first());
        self.macros += 1;
        group.iter().take(1).for_each(|open| self.leaf(*open));
        let mut rest = inside(group);
        while !rest.is_empty() {
            let ends =
                |it: &[Token]| matches!(it[0].kind, COMMA | SEMICOLON) || starts_with_arrow(it);
            let (piece, later) = split_before(rest, ends);
            let (key, value) = piece.split_at(key_length(piece));
            key.iter().for_each(|token| self.leaf(*token));
            let is_worth_it = is_parsed && value.len() > 1;
            match is_worth_it.then(|| self.run(&TopEntryPoint::Expr, value)) {
                Some(Ok(output)) => self.add(value, &output),
                _ => trees(value).for_each(|tree| match tree {
                    [token] => self.leaf(*token),
                    _ => self.add_group(tree, is_parsed),
                }),
            }
            let separator;
            (separator, rest) =
                later.split_at(later.len().min(1 + usize::from(starts_with_arrow(later))));
            separator.iter().for_each(|token| self.leaf(*token));
        }
        group.iter().skip(1).last().into_iter().for_each(|close| self.leaf(*close));
        self.macros -= 1;
        self.exit();
    }

    fn enclosing(&self, levels: usize) -> Option<SyntaxKind> {
        self.open.iter().rev().nth(levels).map(|index| self.elements[*index].kind)
    }

    fn enter(&mut self, kind: SyntaxKind, first: Option<&Token>) {
        let (lead, start) = first.map_or((0, 0), |it| (it.lead, it.start));
        self.open.push(self.elements.len());
        self.depth = self.depth.max(self.open.len());
        self.elements.push(Element { kind, after: 0, lead, start, end: start });
    }

    fn exit(&mut self) {
        let Some(index) = self.open.pop() else { return };
        self.elements[index].after = self.elements.len() as u32;
        self.reach(self.elements[index].end);
    }

    fn leaf(&mut self, Token { kind, lead, start, end, .. }: Token) {
        self.elements.push(Element {
            kind,
            after: self.elements.len() as u32 + 1,
            lead,
            start,
            end,
        });
        self.reach(end);
    }

    fn reach(&mut self, end: u32) {
        if let Some(&parent) = self.open.last() {
            self.elements[parent].end = self.elements[parent].end.max(end);
        }
    }
}

/// The tokens of `key:` or `key =`, and of a `%` or `?` before the value.
fn key_length(piece: &[Token]) -> usize {
    let key = match piece {
        [word, sign, next, ..] if matches!(word.kind, IDENT | STRING) && sign.kind != next.kind => {
            2 * usize::from(matches!(sign.kind, COLON | EQ))
        }
        _ => 0,
    };
    key + usize::from(piece.get(key).is_some_and(|it| matches!(it.kind, PERCENT | QUESTION)))
}

fn past_attributes(mut tokens: &[Token]) -> &[Token] {
    while let [Token { kind: POUND, .. }, rest @ ..] = tokens {
        tokens = &rest[trees(rest).next().map_or(0, <[Token]>::len)..];
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn attributes_before_no_expression_are_an_error_and_no_panic() {
        let fault = |source| {
            let tree = Tree { source, ..Tree::parse("", Edition::CURRENT).unwrap() };
            let tokens = tokens::lex(source, tree.edition).unwrap();
            tree.run(&TopEntryPoint::Expr, &tokens).err().map(|(_, why)| why)
        };
        for source in ["#[a] pub", "#[a]", "#[a] #[b(c)] struct", "#"] {
            assert!(fault(source).is_some_and(|why| why != STUCK), "{source}");
        }
        assert_eq!(fault("#[a] #[b] [1, 2]"), None);
    }
}
