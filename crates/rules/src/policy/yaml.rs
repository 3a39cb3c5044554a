//! YAML as a small tree that knows its line numbers.

use jackstay_worktree::LaterVersion;
use saphyr_parser::{Event, Parser, ScalarStyle};

use super::Problem;

/// Users write `pattern: **/x` unquoted, which YAML would read as an alias. A policy has no use for
/// aliases, so every `*` is hidden from the parser behind this noncharacter.
const HIDDEN_STAR: char = '\u{FDEF}';

/// A policy is three levels deep.
const DEEPEST: usize = 8;

/// Of every kind of YAML file that we have.
pub const VERSION: u32 = 1;

pub struct Node {
    pub line: usize,
    pub value: Value,
}

pub enum Value {
    Empty,
    Text(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn text(&self) -> Option<&str> {
        if let Value::Text(text) = &self.value { Some(text) } else { None }
    }

    /// The items of a list. One text stands for a list of one.
    pub fn items(&self) -> Option<&[Node]> {
        match &self.value {
            Value::Empty => Some(&[]),
            Value::Text(_) => Some(std::slice::from_ref(self)),
            Value::List(items) => Some(items),
            Value::Map(_) => None,
        }
    }

    pub fn field(&self, name: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(key, _)| key.text() == Some(name)).map(|(_, value)| value)
    }

    /// It goes before all other checks, since a later format may have keys that we do not know.
    pub fn refuse_later(&self) -> Result<(), Problem> {
        let Value::Map(entries) = &self.value else { return Ok(()) };
        let later = entries.iter().find_map(|(key, value)| {
            key.text().filter(|it| it.eq_ignore_ascii_case("version"))?;
            Some((key.line, LaterVersion::new(value.text()?.parse().ok()?, VERSION)?))
        });
        later
            .map_or(Ok(()), |(line, it)| Err(Problem::new(line, it.to_string(), LaterVersion::FIX)))
    }
}

pub fn parse(text: &str) -> Result<Node, Problem> {
    let hidden =
        text.trim_start_matches('\u{FEFF}').replace('*', HIDDEN_STAR.encode_utf8(&mut [0; 4]));
    // Most parsers take a list that closes at the margin, though YAML wants it indented.
    let hidden = hidden.replace("\n]", "\n ]");
    // Each open list or map with its line and its children so far; the bottom one holds documents.
    let mut open: Vec<(usize, Vec<Node>)> = vec![(1, Vec::new())];
    for event in Parser::new_from_str(&hidden) {
        let (event, span) = event.map_err(|error| {
            let fix = "indent with spaces, and put quotes around text that has `: ` or ` #` \
                in it or starts with a symbol";
            let message = format!("this is not YAML: {}", error.info());
            match tight_dash(text, error.marker().line()) {
                Some(line) => Problem::new(line, message, super::dead::TIGHT_DASH),
                None => Problem::new(error.marker().line(), message, fix),
            }
            .or_conflict_in(text)
        })?;
        let mut line = span.start.line();
        let value = match event {
            Event::Scalar(_, _, anchor, tag) if anchor > 0 || tag.is_some() => {
                return Err(Problem::new(
                    line,
                    "a value starts with `!` or `&`",
                    "put quotes around it",
                ));
            }
            Event::Scalar(text, ScalarStyle::Plain, ..) if text.is_empty() || span.is_empty() => {
                Value::Empty
            }
            Event::Scalar(text, ..) => Value::Text(text.replace(HIDDEN_STAR, "*")),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() > DEEPEST => {
                return Err(Problem::new(
                    line,
                    "this nests too deeply",
                    "compare with `jackstay policy schema`",
                ));
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                open.push((line, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (start, children) = open.pop().unwrap_or_default();
                line = start;
                if event == Event::SequenceEnd {
                    Value::List(children)
                } else {
                    Value::Map(pairs(children))
                }
            }
            _ => continue,
        };
        if let Some((_, siblings)) = open.last_mut() {
            siblings.push(Node { line, value });
        }
    }
    let mut documents =
        open.pop().unwrap_or_default().1.into_iter().filter(|it| !matches!(it.value, Value::Empty));
    match (documents.next(), documents.next()) {
        (_, Some(second)) => Err(Problem::new(
            second.line,
            "a second document starts here",
            "remove the `---` before it",
        )),
        (first, None) => Ok(first.unwrap_or(Node { line: 1, value: Value::Empty })),
    }
}

/// The first line up to `last` that is like `-item`. The parser only stumbles some lines later.
fn tight_dash(text: &str, last: usize) -> Option<usize> {
    let is_tight = |line: &str| {
        let item = line.trim_start().strip_prefix('-');
        item.is_some_and(|it| it.starts_with(|next: char| next != '-' && !next.is_whitespace()))
    };
    text.lines().take(last).position(is_tight).map(|index| index + 1)
}

fn pairs(children: Vec<Node>) -> Vec<(Node, Node)> {
    let mut children = children.into_iter();
    std::iter::from_fn(|| children.next().zip(children.next())).collect()
}
