//! A cassette laid out along a line of positions, so that any part of it is a range.
//!
//! Each entry and value has one position of its own, and a text has one more for each byte. A smaller
//! cassette is then just the positions that are kept, and still knows where each part came from.

use std::ops::Range;

use serde_json::Value;

use crate::mcp::is_result;
use crate::placeholders::placeholders_in;
use crate::{Cassette, Entry};

pub(super) type Span = Range<usize>;

/// In order, and apart from each other.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Kept(Vec<Span>);

impl Kept {
    fn within(&self, span: &Span) -> impl Iterator<Item = Span> {
        let later = &self.0[self.0.partition_point(|kept| kept.end <= span.start)..];
        let inside = later.iter().take_while(|kept| kept.start < span.end);
        inside.map(|kept| kept.start.max(span.start)..kept.end.min(span.end))
    }

    fn has(&self, position: usize) -> bool {
        self.within(&(position..position + 1)).next().is_some()
    }

    /// `gone` is in order too.
    pub fn without(&self, gone: &[Span]) -> Self {
        let starts = [0].into_iter().chain(gone.iter().map(|span| span.end));
        let ends = gone.iter().map(|span| span.start).chain([usize::MAX]);
        let gaps: Vec<Span> = starts
            .zip(ends)
            .filter(|(start, end)| start < end)
            .map(|(start, end)| start..end)
            .collect();
        Self(gaps.iter().flat_map(|gap| self.within(gap)).collect())
    }
}

pub(super) struct Layout<'c> {
    pub cassette: &'c Cassette,
    /// Each entry's own position comes just before its response.
    responses: Vec<Node>,
    /// Some text is JSON, and is taken apart as such.
    pub has_embedded: bool,
}

struct Node {
    span: Span,
    shape: Shape,
    /// It stays for as long as what holds it does.
    is_frame: bool,
}

enum Shape {
    Text(String),
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    Embedded(String, Box<Node>),
    Other(Value),
}

/// What is left of one text.
pub(super) struct Passage<'l> {
    pub entry: usize,
    /// A JSON pointer into the entry's response.
    pub pointer: String,
    pub original: &'l str,
    /// The position of the first byte of `original`.
    pub start: usize,
    /// Each character or placeholder, with its place.
    atoms: Vec<(Span, &'l str)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Grain {
    Whole,
    Line,
    Sentence,
    Word,
    Character,
}

impl Node {
    fn of(value: &Value, next: &mut usize, embeds: &mut Option<bool>) -> Self {
        let start = std::mem::replace(next, *next + 1);
        let shape = match value {
            Value::String(text) => {
                let may_be_json = embeds.is_some() && text.trim_start().starts_with(['{', '[']);
                match may_be_json.then(|| serde_json::from_str::<Value>(text).ok()).flatten() {
                    Some(inner) => {
                        *embeds = Some(true);
                        Shape::Embedded(text.clone(), Box::new(Self::of(&inner, next, &mut None)))
                    }
                    None => {
                        *next += text.len();
                        Shape::Text(text.clone())
                    }
                }
            }
            Value::Array(items) => {
                Shape::List(items.iter().map(|it| Self::of(it, next, embeds)).collect())
            }
            Value::Object(fields) => Shape::Map(
                fields.iter().map(|(key, it)| (key.clone(), Self::of(it, next, embeds))).collect(),
            ),
            other => Shape::Other(other.clone()),
        };
        Self { span: start..*next, shape, is_frame: false }
    }

    fn fields(&mut self) -> &mut [(String, Self)] {
        if let Shape::Map(fields) = &mut self.shape { fields } else { &mut [] }
    }

    /// Keeps an MCP result one that a server could send: a block goes whole, or loses only text.
    /// An agent that parses its results would otherwise be judged on a shape that it never meets.
    fn frame_result(&mut self, result: &Value) {
        for (_, content) in self.fields().iter_mut().filter(|(name, _)| name == "content") {
            content.is_frame = true;
            if let Shape::List(blocks) = &mut content.shape {
                (0..).zip(blocks).for_each(|(at, it)| it.frame_block(&result["content"][at]));
            }
        }
    }

    fn frame_block(&mut self, block: &Value) {
        for (name, field) in self.fields() {
            field.is_frame = !matches!(name.as_str(), "annotations" | "_meta");
            if name == "resource" {
                field.frame_block(&block["resource"]);
            } else if field.is_frame && name != "text" {
                field.shape = Shape::Other(block[name.as_str()].clone());
            }
        }
    }

    fn render(&self, kept: &Kept) -> Value {
        let is_kept = |node: &&Self| kept.has(node.span.start);
        match &self.shape {
            Shape::Text(text) => {
                let first = self.span.start + 1;
                let pieces = first..self.span.end;
                kept.within(&pieces)
                    .map(|it| &text[it.start - first..it.end - first])
                    .collect::<String>()
                    .into()
            }
            Shape::List(items) => items.iter().filter(is_kept).map(|it| it.render(kept)).collect(),
            Shape::Map(fields) => fields
                .iter()
                .filter(|(_, it)| is_kept(&it))
                .map(|(key, it)| (key.clone(), it.render(kept)))
                .collect(),
            Shape::Embedded(text, _)
                if kept.within(&self.span).next() == Some(self.span.clone()) =>
            {
                text.clone().into()
            }
            Shape::Embedded(_, inner) => inner.render(kept).to_string().into(),
            Shape::Other(value) => value.clone(),
        }
    }

    fn removable(&self, kept: &Kept) -> Vec<&Self> {
        let members = self.members(kept).into_iter().map(|(_, it)| it);
        members.flat_map(|it| if it.is_frame { it.removable(kept) } else { vec![it] }).collect()
    }

    /// With the step of a JSON pointer that leads to each.
    fn members(&self, kept: &Kept) -> Vec<(String, &Self)> {
        let mut members: Vec<_> = match &self.shape {
            Shape::List(items) => {
                items.iter().enumerate().map(|(at, it)| (format!("/{at}"), it)).collect()
            }
            Shape::Map(fields) => fields
                .iter()
                .map(|(key, it)| (format!("/{}", key.replace('~', "~0").replace('/', "~1")), it))
                .collect(),
            Shape::Embedded(_, inner) => return inner.members(kept),
            _ => Vec::new(),
        };
        members.retain(|(_, node)| kept.has(node.span.start));
        members
    }
}

impl<'c> Layout<'c> {
    pub fn of(cassette: &'c Cassette, reads_embedded_json: bool) -> Self {
        let (mut next, mut embeds) = (0, reads_embedded_json.then_some(false));
        let mut lay_out = |entry: &Entry| {
            next += 1;
            let mut node = Node::of(&entry.response, &mut next, &mut embeds);
            if entry.response.as_object().is_some_and(is_result) {
                node.frame_result(&entry.response);
            }
            node
        };
        let responses = cassette.world.iter().map(&mut lay_out).collect();
        Self { cassette, responses, has_embedded: embeds == Some(true) }
    }

    pub fn everything(&self) -> Kept {
        Kept(Vec::from([Span {
            start: 0,
            end: self.responses.last().map_or(0, |last| last.span.end),
        }]))
    }

    /// The place of each in the original cassette, and its span.
    pub fn entries(&self, kept: &Kept) -> Vec<(usize, Span)> {
        let spans = self.responses.iter().map(|node| node.span.start - 1..node.span.end);
        spans.enumerate().filter(|(_, span)| kept.has(span.start)).collect()
    }

    pub fn render(&self, kept: &Kept) -> Cassette {
        let entry = |(at, _): (usize, Span)| {
            let Entry { tool, matcher, error, order_hint, .. } = &self.cassette.world[at];
            let response = self.responses[at].render(kept);
            Entry {
                tool: tool.clone(),
                matcher: matcher.clone(),
                response,
                error: error.clone(),
                order_hint: *order_hint,
            }
        };
        let Cassette { version, task, tools, .. } = self.cassette;
        let world = self.entries(kept).into_iter().map(entry).collect();
        Cassette { version: *version, task: task.clone(), world, tools: tools.clone(), cause: None }
    }

    /// The items and fields that lie `depth` levels inside the responses, not counting a frame.
    pub fn members(&self, kept: &Kept, depth: usize) -> Vec<Span> {
        let mut nodes: Vec<&Node> =
            self.entries(kept).iter().map(|(at, _)| &self.responses[*at]).collect();
        for _ in 0..depth {
            nodes = nodes.iter().flat_map(|node| node.removable(kept)).collect();
        }
        nodes.iter().map(|node| node.span.clone()).collect()
    }

    pub fn passages(&self, kept: &Kept) -> Vec<Passage<'_>> {
        let entries = self.entries(kept).into_iter().rev();
        let mut pending: Vec<_> =
            entries.map(|(at, _)| (at, String::new(), &self.responses[at])).collect();
        let mut passages = Vec::new();
        while let Some((entry, pointer, node)) = pending.pop() {
            let members = node.members(kept).into_iter().rev();
            pending
                .extend(members.map(|(step, member)| (entry, format!("{pointer}{step}"), member)));
            if let Shape::Text(original) = &node.shape {
                let start = node.span.start + 1;
                let pieces = Vec::from_iter(kept.within(&(start..node.span.end)));
                let atoms = pieces
                    .into_iter()
                    .flat_map(|it| atoms(&original[it.start - start..it.end - start], it.start));
                passages.push(Passage { entry, pointer, original, start, atoms: atoms.collect() });
            }
        }
        passages.retain(|passage| !passage.atoms.is_empty());
        passages
    }
}

/// Half a placeholder would stand for nothing.
fn atoms(text: &str, start: usize) -> Vec<(Span, &str)> {
    let (mut placeholders, mut atoms, mut at) = (placeholders_in(text).peekable(), Vec::new(), 0);
    while let Some(character) = text[at..].chars().next() {
        let end = placeholders
            .next_if(|it| it.start == at)
            .map_or(at + character.len_utf8(), |it| it.end);
        atoms.push((start + at..start + end, &text[at..end]));
        at = end;
    }
    atoms
}

impl Passage<'_> {
    pub fn pieces(&self, grain: Grain) -> Vec<Span> {
        let is_blank = |text: &str| text.trim().is_empty();
        let (mut pieces, mut last_mark) = (Vec::<Span>::new(), "");
        let mut previous = None;
        for (span, text) in &self.atoms {
            let starts_word = previous.is_some_and(is_blank) && !is_blank(text);
            let starts = match grain {
                Grain::Whole => false,
                Grain::Line => previous == Some("\n"),
                Grain::Sentence => {
                    previous == Some("\n") || starts_word && [".", "!", "?"].contains(&last_mark)
                }
                Grain::Word => starts_word,
                Grain::Character => true,
            };
            match pieces.last_mut().filter(|_| !starts) {
                Some(piece) => piece.end = span.end,
                None => pieces.push(span.clone()),
            }
            previous = Some(text);
            last_mark = if is_blank(text) { last_mark } else { text };
        }
        pieces
    }

    pub fn text_in(&self, span: &Span) -> String {
        let later = &self.atoms[self.atoms.partition_point(|(atom, _)| atom.start < span.start)..];
        later.iter().take_while(|(atom, _)| atom.end <= span.end).map(|(_, text)| *text).collect()
    }
}
