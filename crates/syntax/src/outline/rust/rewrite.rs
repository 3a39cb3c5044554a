//! Spells the arguments of a macro as ordinary Rust that defines and uses the same names.

use ra_ap_parser::SyntaxKind::{self, *};
use ra_ap_parser::TopEntryPoint::{self, Expr, MacroItems, MacroStmts};

use super::tokens::{Token, inside, split_at, split_before, starts_with_arrow, trees};

/// Whether a macro takes its arguments as text, and not as code that runs here.
pub fn quotes(name: &str) -> bool {
    matches!(name, "stringify" | "cfg")
        || name.starts_with("quote")
        || name.starts_with("parse_quote")
}

/// The ways in which the arguments might be parsed, the likeliest first.
pub fn readings<'a>(
    name: &'a str,
    group: &'a [Token],
    is_item: bool,
) -> impl Iterator<Item = (TopEntryPoint, Vec<Token>)> + 'a {
    let arguments = inside(group);
    (0..3).filter_map(move |attempt| {
        let mut out = Spelling { tokens: Vec::new(), start: group.first()?.end };
        let block = if is_item { MacroItems } else { MacroStmts };
        let (entry, _) = match (attempt, name) {
            (0, "matches" | "assert_matches" | "debug_assert_matches") => {
                (Expr, out.matches(arguments))
            }
            (0, "select" | "select_biased") => (MacroStmts, out.select(arguments)),
            (0, "cfg_if") => (block, out.cfg_if(arguments)),
            (0, "cfg_select") => (block, out.cfg_select(arguments)),
            (0, "bitflags") => (block, out.bitflags(arguments)),
            (0, "lazy_static" | "thread_local") => (block, out.statics(arguments)),
            (0, "proptest") => (block, out.proptest(arguments)),
            (0, _) if is_item || name.is_empty() => (block, out.copy(arguments)),
            (1, _) => (Expr, out.make(&[L_BRACK]).copy(arguments).make(&[R_BRACK])),
            (2, _) if !is_item => (block, out.copy(arguments)),
            _ => return None,
        };
        Some((entry, out.tokens))
    })
}

struct Spelling {
    tokens: Vec<Token>,
    start: u32,
}

impl Spelling {
    fn copy(&mut self, tokens: &[Token]) -> &mut Self {
        self.tokens.extend_from_slice(tokens);
        self
    }

    fn make(&mut self, kinds: &[SyntaxKind]) -> &mut Self {
        let at = self.tokens.last().map_or(self.start, |it| it.end);
        self.tokens.extend(kinds.iter().map(|kind| Token::made(*kind, at)));
        self
    }

    /// `match (value) { pattern => [message] }`
    fn matches(&mut self, arguments: &[Token]) -> &mut Self {
        let (value, rest) = split_at(arguments, COMMA);
        let (pattern, message) = split_at(rest, COMMA);
        self.make(&[MATCH_KW, L_PAREN]).copy(value).make(&[R_PAREN, L_CURLY]).copy(pattern);
        self.make(&[EQ, R_ANGLE, L_BRACK]).copy(message).make(&[R_BRACK, R_CURLY])
    }

    /// `if let pattern = (future).await && (condition) { handler };` for each branch.
    fn select(&mut self, mut rest: &[Token]) -> &mut Self {
        if let [_, Token { kind: SEMICOLON, .. }, later @ ..] = rest {
            self.copy(&rest[..2]);
            rest = later;
        }
        while !rest.is_empty() {
            let (head, later) = split_before(rest, starts_with_arrow);
            let later = later.get(2..).unwrap_or_default();
            let handler;
            (handler, rest) = split_arm(later);
            let (pattern, source) = split_at(head, EQ);
            let is_condition = |it: &[Token]| {
                matches!(it, [Token { kind: COMMA, .. }, Token { kind: IF_KW, .. }, ..])
            };
            let (future, condition) = split_before(source, is_condition);
            if !future.is_empty() {
                self.make(&[IF_KW, LET_KW]).copy(pattern).make(&[EQ, L_PAREN]).copy(future);
                self.make(&[R_PAREN, DOT, AWAIT_KW]);
            } else if head.first().is_some_and(|it| it.kind != ELSE_KW) {
                self.make(&[IF_KW]).copy(head);
            }
            if let Some(condition) = condition.get(2..) {
                self.make(&[AMP, AMP, L_PAREN]).copy(condition).make(&[R_PAREN]);
            }
            self.make(&[L_CURLY]).copy(handler).make(&[R_CURLY, SEMICOLON]);
        }
        self
    }

    /// Each branch becomes a macro with no name, under its `#[cfg]`.
    fn cfg_if(&mut self, arguments: &[Token]) -> &mut Self {
        for tree in trees(arguments) {
            match tree[0].kind {
                IF_KW | ELSE_KW => continue,
                L_CURLY => self.make(&[IDENT, BANG]).copy(tree),
                _ => self.copy(tree),
            };
        }
        self
    }

    /// Like [`Self::cfg_if`], for arms of the form `predicate => { .. }`.
    fn cfg_select(&mut self, mut rest: &[Token]) -> &mut Self {
        while !rest.is_empty() {
            let (predicate, later) = split_before(rest, starts_with_arrow);
            let later = later.get(2..).unwrap_or_default();
            let body;
            (body, rest) = split_arm(later);
            if predicate.first().is_none_or(|it| it.kind != UNDERSCORE) {
                self.make(&[POUND, L_BRACK, CFG_KW, L_PAREN])
                    .copy(predicate)
                    .make(&[R_PAREN, R_BRACK]);
            }
            let body =
                if body.first().is_some_and(|it| it.kind == L_CURLY) { inside(body) } else { body };
            self.make(&[IDENT, BANG, L_CURLY]).copy(body).make(&[R_CURLY]);
        }
        self
    }

    /// `struct Name(Bits); impl Name { const FLAG: Self = value; }`
    fn bitflags(&mut self, mut rest: &[Token]) -> &mut Self {
        while !rest.is_empty() {
            let (head, later) = split_before(rest, |it| it[0].kind == L_CURLY);
            let flags = trees(later).next().unwrap_or(later);
            rest = &later[flags.len()..];
            let (declaration, bits) = split_at(head, COLON);
            if declaration.iter().any(|it| it.kind == STRUCT_KW) {
                self.copy(declaration).make(&[L_PAREN]).copy(bits);
                self.make(&[R_PAREN, SEMICOLON, IMPL_KW])
                    .copy(&declaration[declaration.len() - 1..]);
            } else {
                self.copy(declaration);
            }
            self.make(&[L_CURLY]);
            for tree in trees(inside(flags)) {
                match tree[0].kind {
                    CONST_KW => self.copy(&[Token { kind: PUB_KW, end: tree[0].start, ..tree[0] }]),
                    EQ => self.make(&[COLON, SELF_TYPE_KW]),
                    _ => &mut *self,
                }
                .copy(tree);
            }
            self.make(&[R_CURLY]);
        }
        self
    }

    /// With no `ref`, and with the last semicolon.
    fn statics(&mut self, arguments: &[Token]) -> &mut Self {
        for tree in trees(arguments).filter(|tree| tree[0].kind != REF_KW) {
            self.copy(tree);
        }
        let is_ended = arguments.last().is_none_or(|it| it.kind == SEMICOLON);
        self.make(if is_ended { &[] } else { &[SEMICOLON] })
    }

    /// `fn name() { let pattern = yield strategy; body }`, since a `yield` has no known type.
    fn proptest(&mut self, mut rest: &[Token]) -> &mut Self {
        loop {
            let (head, later) = split_before(rest, |it| it[0].kind == L_PAREN);
            let mut parts = trees(later);
            let (Some(parameters), Some(body)) = (parts.next(), parts.next()) else {
                return self.copy(rest);
            };
            rest = &later[parameters.len() + body.len()..];
            self.copy(head).make(&[L_PAREN, R_PAREN, L_CURLY]);
            let mut parameters = inside(parameters);
            while !parameters.is_empty() {
                let parameter;
                (parameter, parameters) = split_parameter(parameters);
                let (pattern, strategy) = split_at(parameter, IN_KW);
                self.make(&[LET_KW])
                    .copy(pattern)
                    .make(&[EQ, YIELD_KW])
                    .copy(strategy)
                    .make(&[SEMICOLON]);
            }
            self.copy(body).make(&[R_CURLY]);
        }
    }
}

/// Splits at the first comma that starts another parameter, and so is not one in `<A, B>` or `|a, b|`.
fn split_parameter(tokens: &[Token]) -> (&[Token], &[Token]) {
    let (parameter, rest) = split_before(tokens, |it| {
        let later = trees(&it[1..]).map(|tree| tree[0].kind);
        let mut later = later.filter(|kind| !matches!(kind, MUT_KW | REF_KW)).skip(1);
        it[0].kind == COMMA
            && matches!(
                (later.next(), later.next() == Some(COLON)),
                (None | Some(IN_KW), _) | (Some(COLON), false)
            )
            && it.get(2).is_none_or(|next| next.kind != R_ANGLE)
    });
    (parameter, rest.get(1..).unwrap_or_default())
}

/// Splits after the block or the expression that follows a `=>`, and drops its comma.
fn split_arm(tokens: &[Token]) -> (&[Token], &[Token]) {
    match trees(tokens).next().filter(|it| it[0].kind == L_CURLY) {
        Some(block) if tokens.get(block.len()).is_none_or(|it| !matches!(it.kind, COMMA | DOT)) => {
            tokens.split_at(block.len())
        }
        _ => split_at(tokens, COMMA),
    }
}
