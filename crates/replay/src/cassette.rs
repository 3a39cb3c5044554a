//! A frozen world, in Grudge's JSON shape. Our additions are left out wherever they say nothing.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::Exchange;
use crate::placeholders::fits_with_placeholders;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cassette {
    /// Without one, it is version 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<u32>,
    #[serde(default)]
    pub task: String,
    pub world: Vec<Entry>,
    /// What an agent is offered, beside the tools of the entries.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    /// The lines that `shrink` named, as they were before it cut them down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

/// A tool's definition, as MCP gives it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tool {
    pub name: String,
    #[serde(flatten)]
    pub definition: Map<String, Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub tool: String,
    #[serde(rename = "match")]
    pub matcher: Match,
    #[serde(default)]
    pub response: Value,
    /// As in [`Reply`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    #[serde(default)]
    pub order_hint: Option<i64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Match {
    pub kind: MatchKind,
    #[serde(default)]
    pub args: Map<String, Value>,
}

/// In order of precedence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MatchKind {
    Exact,
    Subset,
    Any,
}

/// What a tool gives back.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    #[serde(default)]
    pub response: Value,
    /// Set if the tool failed: the name of the exception that it raised, or else [`Self::ERROR`].
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

impl Reply {
    pub const ERROR: &str = "error";

    pub fn of(response: impl Into<Value>) -> Self {
        Self { response: response.into(), error: None }
    }

    pub fn failure(message: &str) -> Self {
        Self { response: json!({ "error": message }), error: Some(Self::ERROR.to_owned()) }
    }
}

impl Tool {
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), definition: Map::new() }
    }
}

impl Entry {
    /// The call that it was recorded from.
    pub(crate) fn exchange(&self) -> Exchange {
        Exchange {
            tool: self.tool.clone(),
            args: self.matcher.args.clone().into(),
            reply: self.reply(),
        }
    }

    pub fn reply(&self) -> Reply {
        Reply { response: self.response.clone(), error: self.error.clone() }
    }
}

impl Match {
    /// With `loosely`, a placeholder stands for any secret.
    pub(crate) fn fits(&self, args: &Value, loosely: bool) -> bool {
        let is_subset = self.kind == MatchKind::Subset;
        self.kind == MatchKind::Any || fields_fit(&self.args, args, is_subset, loosely)
    }
}

fn fields_fit(wanted: &Map<String, Value>, given: &Value, is_subset: bool, loosely: bool) -> bool {
    let has = |(key, value)| {
        given.get::<&String>(key).is_some_and(|it| fits(value, it, is_subset, loosely))
    };
    given.as_object().is_some_and(|all| is_subset || all.len() == wanted.len())
        && wanted.iter().all(has)
}

fn fits(wanted: &Value, given: &Value, is_subset: bool, loosely: bool) -> bool {
    match (wanted, given) {
        (Value::Object(fields), _) => fields_fit(fields, given, is_subset, loosely),
        (Value::Array(items), Value::Array(others)) => {
            items.len() == others.len()
                && items.iter().zip(others).all(|(a, b)| fits(a, b, false, loosely))
        }
        (Value::String(text), Value::String(other)) if loosely => {
            fits_with_placeholders(text, other)
        }
        (Value::String(text), Value::Number(other)) if loosely && text.starts_with('[') => {
            fits_with_placeholders(text, &other.to_string())
        }
        (Value::Number(a), Value::Number(b)) if a.is_f64() || b.is_f64() => {
            a.as_f64() == b.as_f64()
        }
        _ => wanted == given,
    }
}

impl Cassette {
    /// Those that it lists, and then the others that its entries answer.
    pub fn offered_tools(&self) -> Vec<Tool> {
        let mut tools = self.tools.clone();
        for entry in &self.world {
            if tools.iter().all(|tool| tool.name != entry.tool) {
                tools.push(Tool::named(&entry.tool));
            }
        }
        tools
    }

    /// The length of its JSON with no spaces.
    pub fn bytes(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |json| json.len())
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}
