//! The types in JSDoc comments, which stand in for annotations in JavaScript.
//!
//! Invariant: they give nodes alone. No definition, reference or hash depends on a comment.

use oxc_ast::ast::Comment;
use rustc_hash::{FxHashMap, FxHashSet};

use super::lowering::{Lowering, NONE, Scopes};
use super::nodes::{Declaration, EXPORTS, Node, Shape, export_key, space};
use crate::facts::NodeId;

const LONGEST_TYPE: usize = 400;
const PRIMITIVES: [&str; 8] =
    ["string", "number", "boolean", "symbol", "bigint", "String", "Number", "Boolean"];

#[derive(Default)]
pub struct Docs<'a> {
    /// By where the code that they are about starts.
    comments: FxHashMap<u32, &'a str>,
    /// The types in `/** @type {T} */ (value)`, by where the value starts.
    casts: FxHashMap<u32, &'a str>,
    typedefs: FxHashSet<&'a str>,
    imports: FxHashMap<&'a str, NodeId>,
    /// Of the definition that was opened last.
    pub latest: &'a str,
}

/// As in `@param {type} name`.
struct Tag<'a> {
    word: &'a str,
    ty: &'a str,
    name: &'a str,
    rest: &'a str,
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || "_$.".contains(letter)
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|it| !is_in_name(it)).unwrap_or(text.len()))
}

fn tags(comment: &str) -> impl Iterator<Item = Tag<'_>> {
    // An `@` after a quote starts a package's name.
    let mut before = ' ';
    let starts_tag = move |letter| {
        !['"', '\''].contains(&std::mem::replace(&mut before, letter)) && letter == '@'
    };
    comment.split(starts_tag).skip(1).filter_map(|text| {
        let (word, rest) = split_name(text);
        let rest = rest.trim_start().strip_prefix('{')?;
        let (ty, rest) = rest.split_at(outside_brackets(rest, '}').next()?);
        let name = split_name(rest[1..].trim_start_matches([' ', '\t', '['])).0;
        Some(Tag { word, ty, name, rest })
    })
}

/// The places of `mark` that are in no brackets.
fn outside_brackets(text: &str, mark: char) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    let is_wanted = move |(at, letter): &(usize, char)| {
        let is_outside = depth == 0;
        let is_arrow = *letter == '>' && text[..*at].ends_with('=');
        depth += i32::from("<({[".contains(*letter));
        depth -= i32::from(">)}]".contains(*letter) && !is_arrow);
        is_outside && *letter == mark
    };
    text.char_indices().filter(is_wanted).map(|(at, _)| at)
}

fn split(text: &str, mark: char) -> Vec<&str> {
    let mut start = 0;
    let ends = outside_brackets(text, mark).chain([text.len()]);
    ends.map(|end| &text[std::mem::replace(&mut start, end + 1)..end]).collect()
}

impl<'a> Docs<'a> {
    pub fn new(source: &'a str, comments: &[Comment]) -> Self {
        let mut docs = Self::default();
        for comment in comments.iter().filter(|it| it.is_jsdoc()) {
            let text = comment.content_span().source_text(source);
            let after = source.get(comment.span.end as usize..).unwrap_or_default();
            match (after.trim_start().strip_prefix('('), tags(text).find(|it| it.word == "type")) {
                (Some(value), Some(tag)) => {
                    docs.casts.insert((source.len() - value.trim_start().len()) as u32, tag.ty)
                }
                _ => docs.comments.insert(comment.attached_to, text),
            };
            docs.typedefs.extend(tags(text).filter(|it| it.word == "typedef").map(|it| it.name));
        }
        docs
    }

    pub fn at(&self, start: u32) -> &'a str {
        self.comments.get(&start).copied().unwrap_or_default()
    }
}

impl<'a> Lowering<'a, '_> {
    /// The type in the first of these tags that is about `name`, or in any if that is none.
    pub fn documented(&mut self, doc: &str, words: &[&str], name: Option<&str>) -> Option<NodeId> {
        let fits = |it: &Tag| words.contains(&it.word) && name.is_none_or(|name| name == it.name);
        tags(doc).find(fits).map(|it| self.doc_type(it.ty)).filter(|it| *it != NONE)
    }

    pub fn documented_at(&mut self, start: u32) -> Option<NodeId> {
        self.documented(self.docs.at(start), &["type"], None)
    }

    /// The outermost expression that starts there takes it.
    pub fn documented_cast(&mut self, start: u32) -> Option<NodeId> {
        let ty = self.docs.casts.remove(&start).filter(|it| *it != "const")?;
        Some(self.doc_type(ty))
    }

    pub fn typedefs(&mut self, comments: &[Comment]) {
        for comment in comments.iter().filter(|it| it.is_jsdoc()) {
            let mut scope = None;
            for tag in tags(comment.content_span().source_text(self.source)) {
                match (tag.word, scope) {
                    ("import", _) => self.doc_import(&tag),
                    ("typedef", _) => scope = Some(self.typedef(&tag)),
                    ("property" | "prop", Some(scope)) => {
                        let value = self.doc_type(tag.ty);
                        self.declare_member(scope, tag.name, Declaration::of_value(None, value));
                    }
                    _ => {}
                }
            }
        }
    }

    /// As in `@import { A, B as C } from "./a"`.
    fn doc_import(&mut self, tag: &Tag<'a>) {
        let Some(specifier) = tag.rest.split(['"', '\'']).nth(1) else { return };
        let object = self.node(Node::Module(specifier));
        for item in tag.ty.split(',').map(|it| it.trim_matches(|it| !is_in_name(it))) {
            let (name, local) = item.split_once(" as ").unwrap_or((item, item));
            let node = self.node(Node::Member { object, name, space: space::ANY });
            self.docs.imports.insert(local, node);
        }
    }

    /// Gives the scope for its properties.
    fn typedef(&mut self, tag: &Tag) -> u32 {
        let scope = self.new_scopes().0;
        let body = match tag.ty.eq_ignore_ascii_case("object") {
            true => self.node(Node::Shape(Shape { scope, ..Shape::default() })),
            false => self.doc_type(tag.ty),
        };
        let ty = self.node(Node::Generic { parameters: Vec::new(), body });
        let declaration = Declaration { spaces: space::TYPE, ty, ..Declaration::default() };
        self.declare_member(EXPORTS, tag.name, declaration);
        self.out.announce(&export_key(tag.name));
        scope
    }

    fn doc_type(&mut self, text: &str) -> NodeId {
        let text = text.trim_matches(|it: char| it.is_whitespace() || "*?!=".contains(it));
        if text.is_empty() || text.len() > LONGEST_TYPE {
            return NONE;
        }
        for mark in ['|', '&'] {
            if let parts @ [_, _, ..] = &split(text, mark)[..] {
                let parts = parts.iter().map(|it| self.doc_type(it)).collect();
                return self.node(if mark == '|' {
                    Node::Union(parts)
                } else {
                    Node::Intersection(parts)
                });
            }
        }
        if text.contains("=>") {
            return NONE;
        }
        if let Some(item) = text.strip_suffix("[]") {
            let item = self.doc_type(item.trim_start_matches("readonly "));
            return self.node(Node::Array(item));
        }
        let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
        if let Some(inner) = inside('(', ')') {
            return self.doc_type(inner);
        }
        if let Some(items) = inside('[', ']') {
            let items = split(items, ',').into_iter().map(|it| self.doc_type(it)).collect();
            return self.node(Node::Tuple(items));
        }
        let (name, arguments) = match text.strip_suffix('>').and_then(|it| it.split_once('<')) {
            Some((name, arguments)) => (name.trim_end_matches('.'), split(arguments, ',')),
            None => (text, Vec::new()),
        };
        let arguments = Vec::from_iter(arguments.into_iter().map(|it| self.doc_type(it)));
        match name {
            "null" | "undefined" | "void" | "never" => self.nothing,
            "any" | "unknown" | "object" | "Object" | "Function" | "function" => NONE,
            "this" => self.receiver.this,
            _ if PRIMITIVES.contains(&name) => self.primitive,
            _ => match name.strip_prefix("typeof ") {
                Some(name) => self.doc_name(name.trim(), space::VALUE),
                None => {
                    let name = self.doc_name(name, space::TYPE);
                    self.wrap(name, |name| Node::Apply { name, arguments })
                }
            },
        }
    }

    /// Such as `A.B` or `import("./a").B`.
    fn doc_name(&mut self, text: &str, space: u8) -> NodeId {
        let imported = text.strip_prefix("import(").and_then(|it| it.split_once(')'));
        let (first, rest) = imported.or(text.split_once('.')).unwrap_or((text, ""));
        if !rest.chars().all(is_in_name) || imported.is_none() && !first.chars().all(is_in_name) {
            return NONE;
        }
        let names = Vec::from_iter(rest.split('.').filter(|it| !it.is_empty()));
        let space_at = |position| if position == names.len() { space } else { space::ANY };
        let symbol = self.scoping.get_root_binding(first.into());
        let mut node = if imported.is_some() {
            self.node(Node::Require(first.trim_matches([' ', '"', '\''])))
        } else if self.docs.typedefs.contains(first) && space == space::TYPE {
            self.node(Node::Free { name: first, space, within: vec![EXPORTS], merged: NONE })
        } else if let Some(node) = self.docs.imports.get(first) {
            *node
        } else if let Some(symbol) = symbol {
            self.symbol_node(Scopes::of(symbol), space_at(0))
        } else {
            self.node(Node::Documented(first))
        };
        for (position, name) in (1..).zip(&names) {
            node = self.node(Node::Member { object: node, name, space: space_at(position) });
        }
        node
    }
}
