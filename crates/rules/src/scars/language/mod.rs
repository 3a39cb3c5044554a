//! The rule language, as a tree. docs/scars.md has the grammar.

mod conditions;
mod parser;
mod remarks;
mod scanner;

use std::fmt;
use std::str::FromStr;

use jackstay_effects::commands::CommandPattern;
use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

pub use self::remarks::Remark;
pub use self::scanner::RuleError;
use super::glob::Glob;

/// The tools that every host's calls are seen as, each with its fields.
pub const HOOK_TOOLS: [(&str, &[&str]); 5] = [
    ("shell", &["command", "cwd"]),
    ("read_file", &["path"]),
    ("write_file", &["path", "content"]),
    ("http", &["url", "host", "method", "body"]),
    ("mcp", &["server", "tool", "arguments"]),
];

#[derive(Debug, Clone, JsonSchema)]
#[schemars(with = "String", inline)]
pub struct Rule {
    text: String,
    pub(super) clause: Clause,
}

/// `not` has been pushed down to the leaves.
#[derive(Debug, Clone)]
pub(super) enum Clause {
    All(Vec<Clause>),
    Any(Vec<Clause>),
    Never(Event),
    Must(Event),
    Finish { ok: bool },
}

/// Something that a call does: it fits `pattern`, and `unless_after` has not come first.
#[derive(Debug, Clone)]
pub(super) struct Event {
    pub id: u64,
    pub text: String,
    pub pattern: Pattern,
    pub unless_after: Option<Prerequisite>,
}

#[derive(Debug, Clone)]
pub(super) struct Prerequisite {
    pub id: u64,
    /// As it was written, without its verb if that is `run`.
    pub text: String,
    pub pattern: Pattern,
    /// It has to have succeeded since the last edit, rather than only been tried.
    pub is_check: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Pattern {
    Either(Vec<Pattern>),
    Call(CallPattern),
    Run(CommandPattern),
    Files { verb: Verb, globs: Vec<Glob> },
    Adds { globs: Vec<Glob>, texts: Vec<Text> },
    Send(Source),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Read,
    Write,
    Delete,
}

#[derive(Debug, Clone)]
pub(super) struct CallPattern {
    pub tool: String,
    pub condition: Option<Condition>,
}

#[derive(Debug, Clone)]
pub(super) enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    /// With no field, the test is on all of the arguments.
    Test(Option<String>, Test),
}

#[derive(Debug, Clone)]
pub(super) enum Test {
    Equals(Value),
    Has(Text),
    Under(String),
    NotUnder(String),
    Tainted(Box<Source>),
}

#[derive(Debug, Clone)]
pub(super) enum Text {
    Plain(String),
    Regex(Regex),
}

/// Where tainted values come from.
#[derive(Debug, Clone)]
pub(super) struct Source {
    pub id: u64,
    pub text: String,
    pub origin: SourceOrigin,
}

#[derive(Debug, Clone)]
pub(super) enum SourceOrigin {
    /// What these calls give back, or one field of that.
    Calls(CallPattern, Option<String>),
    Files(Vec<Glob>),
}

impl Clause {
    fn negated(self) -> Self {
        let each = |clauses: Vec<Self>| clauses.into_iter().map(Self::negated).collect();
        match self {
            Self::All(clauses) => Self::Any(each(clauses)),
            Self::Any(clauses) => Self::All(each(clauses)),
            Self::Never(event) => Self::Must(event),
            Self::Must(event) => Self::Never(event),
            Self::Finish { ok } => Self::Finish { ok: !ok },
        }
    }

    /// The clauses that hold no others.
    pub(super) fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::All(clauses) | Self::Any(clauses) => {
                clauses.iter().flat_map(Self::leaves).collect()
            }
            leaf => vec![leaf],
        }
    }

    pub(super) fn event(&self) -> Option<&Event> {
        match self {
            Self::Never(event) | Self::Must(event) => Some(event),
            _ => None,
        }
    }
}

impl Pattern {
    /// The patterns that are not a choice between others.
    pub(super) fn alternatives(&self) -> &[Self] {
        match self {
            Self::Either(patterns) => patterns,
            single => std::slice::from_ref(single),
        }
    }

    pub(super) fn sources(&self) -> Vec<&Source> {
        match self {
            Self::Either(patterns) => patterns.iter().flat_map(Self::sources).collect(),
            Self::Send(source) => vec![source],
            Self::Call(call) => {
                Vec::from_iter(call.tests().into_iter().filter_map(|it| match it {
                    (_, Test::Tainted(source)) => Some(&**source),
                    _ => None,
                }))
            }
            _ => Vec::new(),
        }
    }
}

impl CallPattern {
    pub(super) fn tests(&self) -> Vec<(Option<&str>, &Test)> {
        let (mut tests, mut pending) = (Vec::new(), Vec::from_iter(&self.condition));
        while let Some(condition) = pending.pop() {
            match condition {
                Condition::All(parts) | Condition::Any(parts) => pending.extend(parts.iter().rev()),
                Condition::Test(field, test) => tests.push((field.as_deref(), test)),
            }
        }
        tests
    }
}

impl Text {
    pub(super) fn count_in(&self, text: &str) -> usize {
        match self {
            Self::Plain(plain) => text.matches(plain.as_str()).count(),
            Self::Regex(regex) => regex.find_iter(text).count(),
        }
    }

    /// As [`Self::count_in`], but a phrase neither starts nor ends inside a word.
    pub(super) fn count_whole_in(&self, text: &str) -> usize {
        let Self::Plain(phrase) = self else { return self.count_in(text) };
        let is_word = |it: char| it.is_ascii_alphanumeric();
        let goes_on = |it: char| is_word(it) || it == '_';
        let is_whole = |(at, _): &(usize, &str)| {
            !(phrase.starts_with(is_word) && text[..*at].ends_with(goes_on)
                || phrase.ends_with(is_word) && text[at + phrase.len()..].starts_with(goes_on))
        };
        text.match_indices(phrase.as_str()).filter(is_whole).count()
    }

    pub(super) fn is_in(&self, text: &str) -> bool {
        match self {
            Self::Plain(plain) => text.contains(plain.as_str()),
            Self::Regex(regex) => regex.is_match(text),
        }
    }

    pub(super) fn as_str(&self) -> &str {
        match self {
            Self::Plain(plain) => plain,
            Self::Regex(regex) => regex.as_str(),
        }
    }
}

impl Rule {
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The tools that it calls by name, each with the fields that it tests.
    pub fn named_tools(&self) -> Vec<(&str, Vec<&str>)> {
        let mut all = self.tools_and_fields();
        all.retain(|(tool, _)| *tool != "mcp" && !tool.contains('*'));
        all
    }

    /// Whether it asks which server an MCP call goes to.
    pub fn tests_server(&self) -> bool {
        self.tools_and_fields()
            .iter()
            .any(|(tool, fields)| *tool == "mcp" && fields.contains(&"server"))
    }

    fn tools_and_fields(&self) -> Vec<(&str, Vec<&str>)> {
        let called = self.patterns().filter_map(|pattern| match pattern {
            Pattern::Call(call) => Some(call),
            _ => None,
        });
        let read = self.patterns().flat_map(Pattern::sources).filter_map(|it| match &it.origin {
            SourceOrigin::Calls(call, _) => Some(call),
            SourceOrigin::Files(_) => None,
        });
        called
            .chain(read)
            .map(|it| (&*it.tool, it.tests().into_iter().filter_map(|it| it.0).collect()))
            .collect()
    }

    /// Whether it is about where a call's output goes.
    pub fn follows_values(&self) -> bool {
        self.patterns().any(|pattern| !pattern.sources().is_empty())
    }

    /// Every pattern in it, those of prerequisites included.
    pub(super) fn patterns(&self) -> impl Iterator<Item = &Pattern> {
        let events = self.clause.leaves().into_iter().filter_map(Clause::event);
        let both = events.flat_map(|event| {
            [&event.pattern].into_iter().chain(event.unless_after.as_ref().map(|it| &it.pattern))
        });
        both.flat_map(Pattern::alternatives)
    }
}

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(text: &str) -> Result<Self, RuleError> {
        let text = text.trim_start_matches('\u{FEFF}').trim().replace("\r\n", "\n");
        Ok(Self { clause: parser::parse(&text)?, text })
    }
}

impl PartialEq for Rule {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl Serialize for Rule {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.text)
    }
}

#[cfg(test)]
mod tests;
