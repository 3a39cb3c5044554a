//! Literals, and the names that format strings capture.

use std::borrow::Cow;
use std::ops::Range;

use ra_ap_parser::SyntaxKind::*;

use super::nodes::{self, Node, Space};
use super::syntax::Syntax;
use super::{Lowering, is_capitalised};
use crate::facts::{NodeId, Role};

impl<'t> Lowering<'t> {
    pub(super) fn literal(&mut self, it: Syntax<'t>) -> NodeId {
        self.last(it);
        let (name, is_borrowed) = match it.children().last().map(Syntax::kind) {
            Some(STRING) => ("str", true),
            Some(BYTE_STRING) => (nodes::SLICE, true),
            Some(C_STRING) => ("CStr", true),
            Some(CHAR) => ("char", false),
            Some(BYTE) => ("u8", false),
            Some(TRUE_KW | FALSE_KW) => ("bool", false),
            _ => (it.text().find(['u', 'i']).map_or(nodes::NUMBER, |at| &it.text()[at..]), false),
        };
        let ty = self.builtin(name, &[]);
        if is_borrowed { self.builtin(nodes::REFERENCE, &[ty]) } else { ty }
    }

    pub(super) fn literal_token(&mut self, it: Syntax<'t>) {
        self.out.tag(it.kind() as u16);
        match contents(it) {
            Some((range, is_raw)) => self.out.token(&escaped(&it.text()[range], is_raw)),
            None => self.out.token(it.text()),
        }
    }

    /// `named` are the macro's own named arguments. Unless `is_sure`, it may be a plain string.
    pub(super) fn format_string(&mut self, it: Syntax<'t>, named: &[&str], is_sure: bool) {
        let Some((range, is_raw)) = contents(it) else { return self.literal_token(it) };
        let (text, start, mut done) =
            (&it.text()[range.clone()], it.start() + range.start as u32, 0);
        self.out.tag(STRING as u16);
        for capture in
            captures(text, is_raw).into_iter().filter(|it| !named.contains(&&text[it.clone()]))
        {
            let (name, at) = (&text[capture.clone()], start + capture.start as u32);
            self.out.token(&escaped(&text[done..capture.start], is_raw));
            done = capture.end;
            match self.locals.get(Space::Value, name) {
                Some(local) if is_sure => self.local_token(name, local),
                _ if self.spelled_name(name) || !is_sure && !is_capitalised(name) => {}
                _ => {
                    let path =
                        self.loosely(|this| this.segment(NodeId::NONE, name, at, Space::Value));
                    let node = self.node(Node::Path(path));
                    self.out.refer(name, at, Role::Read, node);
                }
            }
        }
        self.out.token(&escaped(&text[done..], is_raw));
    }
}

/// What lies between a string's quotes, and whether it is raw.
fn contents(it: Syntax) -> Option<(Range<usize>, bool)> {
    let text = Some(it.text()).filter(|_| matches!(it.kind(), STRING | BYTE_STRING | C_STRING))?;
    let (open, close) = (text.find('"')?, text.rfind('"')?);
    (open < close).then(|| (open + 1..close, text[..open].contains('r')))
}

/// As an ordinary string with Unix line ends would spell it.
fn escaped(text: &str, is_raw: bool) -> Cow<'_, str> {
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").into() } else { Cow::from(text) };
    if is_raw { text.replace('\\', "\\\\").replace('"', "\\\"").into() } else { text }
}

/// The names in `{name}` and `{:width$}`.
fn captures(text: &str, is_raw: bool) -> Vec<Range<usize>> {
    let (mut found, mut at) = (Vec::new(), 0);
    let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
    while let Some(next) = text[at..].find(['{', '\\']) {
        at += next + 1;
        match &text.as_bytes()[at - 1..] {
            [b'\\', b'u', b'{', ..] if !is_raw => at += 2,
            [b'\\', b'\\', ..] | [b'{', b'{', ..] => at += 1,
            [b'{', ..] => {
                let end = text[at..].find('}').map_or(text.len(), |length| at + length);
                found.push(
                    at..text[at..end].find(|it| !is_in_name(it)).map_or(end, |length| at + length),
                );
                for (sign, _) in text[at..end].match_indices('$') {
                    let before = text[at..at + sign].trim_end_matches(is_in_name);
                    let name = text[at + before.len()..at + sign].trim_start_matches('0');
                    found.push(at + sign - name.len()..at + sign);
                }
                at = end;
            }
            _ => {}
        }
    }
    found.retain(|it| {
        text[it.clone()].starts_with(|first: char| first.is_alphabetic() || first == '_')
    });
    found.dedup_by(|later, earlier| later.start < earlier.end);
    found
}
