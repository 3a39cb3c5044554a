//! A scar, and the YAML file that holds it.

use std::fmt::Write;

use jackstay_model::Level;
use jackstay_model::text::quoted;
use jackstay_secrets::digest;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::language::Rule;
use super::regression::ScarTest;
use crate::policy::Problem;
use crate::policy::yaml::{self, Node, Value};

const KEYS: [&str; 11] = [
    "version",
    "rule",
    "why",
    "mode",
    "status",
    "created",
    "preventive",
    "match",
    "not_match",
    "evidence",
    "tests",
];

/// Words of a rule that say little about it.
const FILLERS: [&str; 9] =
    ["never", "must", "run", "call", "where", "command", "shell", "all", "of"];
const ID_WORDS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Scar {
    /// The name of its file, less the extension.
    pub id: String,
    pub rule: Rule,
    pub why: String,
    pub mode: ScarMode,
    pub status: Status,
    /// A date.
    pub created: Option<String>,
    /// It guards against a mistake that has not been made.
    pub preventive: bool,
    pub examples: Vec<Example>,
    pub evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tests: Vec<ScarTest>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ScarMode {
    #[default]
    Block,
    Ask,
    Warn,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "ScarStatus")]
pub enum Status {
    Proposed,
    #[default]
    Active,
    Retired,
}

/// Calls that succeed one after another, of which the last must or must not break the rule.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ScarExample")]
pub struct Example {
    /// Each a shell command, or an action as JSON.
    pub calls: Vec<String>,
    pub matches: bool,
    #[serde(skip)]
    pub line: usize,
}

/// A recorded call that broke the rule.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[schemars(rename = "ScarEvidence")]
pub struct Evidence {
    pub call: String,
    pub host: String,
    pub step: String,
    pub date: String,
}

impl ScarMode {
    pub const ALL: [Self; 3] = [Self::Block, Self::Ask, Self::Warn];

    pub fn name(self) -> &'static str {
        match self {
            Self::Block => "block",
            Self::Ask => "ask",
            Self::Warn => "warn",
        }
    }

    pub fn level(self) -> Level {
        match self {
            Self::Block => Level::Deny,
            Self::Ask => Level::Ask,
            Self::Warn => Level::Warn,
        }
    }
}

impl Status {
    const ALL: [Self; 3] = [Self::Active, Self::Retired, Self::Proposed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proposed => "proposed",
            Self::Active => "active",
            Self::Retired => "retired",
        }
    }
}

impl Scar {
    /// A proposal. Its id comes from the rule and the mode, so two branches agree on it.
    pub fn new(rule: Rule, mode: ScarMode, why: String) -> Self {
        let spaced = rule.as_str().split_whitespace().collect::<Vec<_>>().join(" ");
        let lower = spaced.to_lowercase();
        let words = lower.split(|it: char| !it.is_ascii_alphanumeric());
        let words = words.filter(|it| (1..=16).contains(&it.len()) && !FILLERS.contains(it));
        let hash = digest([spaced.as_bytes(), mode.name().as_bytes()]);
        let id = Vec::from_iter(words.take(ID_WORDS).chain([&hash[..6]])).join("-");
        let (examples, evidence, tests) = Default::default();
        let status = Status::Proposed;
        Self {
            id,
            rule,
            why,
            mode,
            status,
            created: None,
            preventive: false,
            examples,
            evidence,
            tests,
        }
    }

    pub fn read(id: &str, text: &str) -> Result<Self, Problem> {
        let root = yaml::parse(text)?;
        root.refuse_later()?;
        let fields =
            Fields::of(&root, &KEYS, ("this is not a scar", "give it `rule:` and `why:`"))?;
        fields.choice("version", &[("1", ())], ())?;
        let missing = |key| Problem::new(1, format!("`{key}` is missing"), format!("add `{key}:`"));
        let (line, rule) = fields.text("rule")?.ok_or_else(|| missing("rule"))?;
        let rule = rule
            .parse()
            .map_err(|error: super::RuleError| Problem::new(line, error.to_string(), error.fix))?;
        Ok(Self {
            id: id.to_owned(),
            rule,
            why: fields.text("why")?.ok_or_else(|| missing("why"))?.1.trim().to_owned(),
            mode: fields.choice(
                "mode",
                &ScarMode::ALL.map(|it| (it.name(), it)),
                ScarMode::Block,
            )?,
            status: fields.choice(
                "status",
                &Status::ALL.map(|it| (it.name(), it)),
                Status::Active,
            )?,
            created: fields.text("created")?.map(|(_, date)| date.to_owned()),
            preventive: fields.choice("preventive", &[("true", true), ("false", false)], false)?,
            examples: [fields.examples("match", true)?, fields.examples("not_match", false)?]
                .concat(),
            evidence: fields.list("evidence")?.iter().map(Evidence::read).collect(),
            tests: fields.list("tests")?.iter().map(ScarTest::read).collect::<Result<_, _>>()?,
        })
    }

    pub fn to_yaml(&self) -> String {
        let mut text = String::new();
        let mut put = |line: String| _ = writeln!(text, "{line}");
        put("version: 1".into());
        put(format!("rule: {}", scalar(self.rule.as_str())));
        put(format!("why: {}", scalar(&self.why)));
        put(format!("mode: {}", self.mode.name()));
        put(format!("status: {}", self.status.name()));
        self.created.iter().for_each(|date| put(format!("created: {}", scalar(date))));
        if self.preventive {
            put("preventive: true".into());
        }
        for (key, matches) in [("match", true), ("not_match", false)] {
            for (number, example) in
                self.examples.iter().filter(|it| it.matches == matches).enumerate()
            {
                if number == 0 {
                    put(format!("{key}:"));
                }
                put(match example.calls.as_slice() {
                    [call] => format!("  - {}", scalar(call)),
                    calls => format!(
                        "  - [{}]",
                        Vec::from_iter(calls.iter().map(|it| quoted(it))).join(", ")
                    ),
                });
            }
        }
        if !self.evidence.is_empty() {
            put("evidence:".into());
        }
        for Evidence { call, host, step, date } in &self.evidence {
            put(format!("  - call: {}", scalar(call)));
            for (key, value) in [("host", host), ("step", step), ("date", date)] {
                put(format!("    {key}: {}", scalar(value)));
            }
        }
        if !self.tests.is_empty() {
            put("tests:".into());
        }
        self.tests.iter().flat_map(ScarTest::to_lines).for_each(put);
        text
    }
}

/// The same file with another status, and with its comments and layout as they were.
pub(super) fn with_status(text: &str, status: Status) -> String {
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let line = format!("status: {}{ending}", status.name());
    let is_status =
        |line: &str| line.trim_start_matches('\u{FEFF}').to_lowercase().starts_with("status:");
    if text.lines().any(is_status) {
        return text
            .split_inclusive('\n')
            .map(|old| if is_status(old) { &line } else { old })
            .collect();
    }
    format!("{}{ending}{line}", text.trim_end())
}

/// Bare where YAML reads that as the same text, so that a rule looks as it was typed.
pub(super) fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(char::is_alphanumeric)
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !text.contains(" #")
        && jackstay_model::text::printable(text) == text;
    if is_plain { text.to_owned() } else { quoted(text) }
}

pub(super) struct Fields<'n>(&'n [(Node, Node)]);

impl<'n> Fields<'n> {
    /// `if_no_map` is the problem and its fix.
    pub(super) fn of(
        node: &'n Node,
        keys: &[&'static str],
        if_no_map: (&str, &str),
    ) -> Result<Self, Problem> {
        let Value::Map(entries) = &node.value else {
            return Err(Problem::new(node.line, if_no_map.0, if_no_map.1));
        };
        for (number, (key, _)) in entries.iter().enumerate() {
            let name = key.text().unwrap_or_default();
            if !keys.iter().any(|known| known.eq_ignore_ascii_case(name)) {
                return Err(Problem::unknown(key.line, "key", name, keys.iter().copied()));
            } else if Self(&entries[..number]).get(name).is_some() {
                return Err(Problem::new(key.line, format!("`{name}` is here twice"), "keep one"));
            }
        }
        Ok(Self(entries))
    }

    pub(super) fn get(&self, name: &str) -> Option<&'n Node> {
        let is_named = |key: &Node| key.text().is_some_and(|it| it.eq_ignore_ascii_case(name));
        self.0.iter().find(|(key, _)| is_named(key)).map(|(_, value)| value)
    }

    fn text(&self, name: &str) -> Result<Option<(usize, &'n str)>, Problem> {
        let Some(node) = self.get(name).filter(|it| !matches!(it.value, Value::Empty)) else {
            return Ok(None);
        };
        let not_text =
            || Problem::new(node.line, format!("`{name}` is not a text"), "put it in quotes");
        Ok(Some((node.line, node.text().ok_or_else(not_text)?)))
    }

    fn choice<T: Copy>(
        &self,
        name: &str,
        known: &[(&'static str, T)],
        default: T,
    ) -> Result<T, Problem> {
        let Some((line, word)) = self.text(name)? else { return Ok(default) };
        let found = known.iter().find(|(known, _)| known.eq_ignore_ascii_case(word));
        let unknown = || Problem::unknown(line, name, word, known.iter().map(|it| it.0));
        found.map(|it| it.1).ok_or_else(unknown)
    }

    pub(super) fn list(&self, name: &str) -> Result<&'n [Node], Problem> {
        let Some(node) = self.get(name) else { return Ok(&[]) };
        node.items().ok_or_else(|| {
            Problem::new(node.line, format!("`{name}` is not a list"), "start each item with `- `")
        })
    }

    fn examples(&self, name: &str, matches: bool) -> Result<Vec<Example>, Problem> {
        let example = |node: &Node| {
            let calls = node.items().filter(|items| !items.is_empty());
            let calls =
                calls.and_then(|all| all.iter().map(|it| it.text().map(str::to_owned)).collect());
            let fix = "write a command in quotes, or a list of commands";
            let calls =
                calls.ok_or_else(|| Problem::new(node.line, "this is not an example", fix))?;
            Ok(Example { calls, matches, line: node.line })
        };
        self.list(name)?.iter().map(example).collect()
    }
}

impl Evidence {
    fn read(node: &Node) -> Self {
        let text = |name| node.field(name).and_then(Node::text).unwrap_or_default().to_owned();
        let call = node.text().map_or_else(|| text("call"), str::to_owned);
        Self { call, host: text("host"), step: text("step"), date: text("date") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_there_twice_in_any_letter_case() {
        let problem =
            Scar::read("a", "rule: never run a\nwhy: b\nRule: never run c\n").unwrap_err();
        assert_eq!((problem.line, &*problem.message), (3, "`Rule` is here twice"));
    }
}
