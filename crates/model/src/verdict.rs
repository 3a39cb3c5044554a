//! What the rules make of a call.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How firmly a rule objects. The order is strictness, so combining levels is taking the maximum.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Level {
    /// The call runs, and the objection is shown.
    Warn,
    /// Refused with advice on how to get the same result safely.
    Coach,
    /// A person has to decide.
    Ask,
    /// Refused.
    Deny,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct Objection {
    pub level: Level,
    /// The id that `jackstay explain` takes.
    pub rule: String,
    /// One sentence that names the cause and the target. It never quotes a file's contents.
    pub reason: String,
    /// One sentence with a safer way.
    pub instead: String,
}

/// Stands before a scar's id where a rule's id is expected.
pub const SCAR_PREFIX: &str = "scar:";

impl Objection {
    /// The id of the scar that objects, if it is one.
    pub fn scar(&self) -> Option<&str> {
        self.rule.strip_prefix(SCAR_PREFIX)
    }

    /// What stands before [`Self::instead`], which for a scar is its reason.
    pub fn advice_label(&self) -> &'static str {
        if self.scar().is_some() { "Why" } else { "Safer" }
    }
}

/// Something about the disk, git or the agent's history that a verdict depended on.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Fact {
    /// A path, a ref or a stash.
    pub about: String,
    pub found: String,
}

/// Every objection to a call, strictest first. None at all is a pass, which is not an approval.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Verdict(Vec<Objection>);

impl Verdict {
    pub fn new(mut objections: Vec<Objection>) -> Self {
        objections.sort_by_key(|objection| std::cmp::Reverse(objection.level));
        objections.dedup();
        Self(objections)
    }

    pub fn objections(&self) -> &[Objection] {
        &self.0
    }

    /// The same verdict with each reason and piece of advice passed through `change`.
    pub fn map_text(&self, change: impl Fn(&str) -> String) -> Self {
        let map = |it: &Objection| Objection {
            reason: change(&it.reason),
            instead: change(&it.instead),
            ..it.clone()
        };
        Self(self.0.iter().map(map).collect())
    }

    pub fn strictest(&self) -> Option<&Objection> {
        self.0.first()
    }

    /// `pass`, or the strictest level.
    pub fn word(&self) -> String {
        self.strictest().map_or("pass".to_owned(), |objection| objection.level.to_string())
    }

    /// Whether the call is kept from running unattended.
    pub fn stops(&self) -> bool {
        self.strictest().is_some_and(|objection| objection.level > Level::Warn)
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Level::Warn => "warn",
            Level::Coach => "coach",
            Level::Ask => "ask",
            Level::Deny => "deny",
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.strictest() {
            None => f.write_str("pass"),
            Some(objection) => write!(f, "{}: {}", objection.level, objection.rule),
        }
    }
}
