//! A decision, as data.

use std::hash::{BuildHasher, RandomState};
use std::time::SystemTime;

use jackstay_secrets::{Redactor, digest};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::error::{Result, unusable};

/// The author of whatever no agent decided.
pub const PERSON: &str = "user";

const ID_DIGITS: usize = 12;

/// In characters.
pub(crate) const LONGEST_TOPIC: usize = 300;
const LONGEST_CHOICE: usize = 1_000;
const LONGEST_REASON: usize = 10_000;
const MOST_GOVERNED: usize = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Decision {
    pub id: String,
    pub topic: String,
    pub choice: String,
    pub reason: String,
    pub status: Status,
    pub author: String,
    /// In RFC 3339's form, or a date alone.
    pub date: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub checkpoint: Option<String>,
    /// Paths, patterns, and names of definitions.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub governs: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<String>,
    /// Why it is held, or was rejected.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub against: Vec<Clash>,
    /// The ids of those that it won over.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaces: Vec<String>,
    /// It grows with each change of status, so that a copy on an older branch is known for one.
    pub revision: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "DecisionStatus")]
pub enum Status {
    #[default]
    Active,
    Held,
    Rejected,
    Superseded,
}

/// What a judge has against a decision.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Clash {
    /// The id of the one that it contradicts.
    pub with: String,
    pub severity: Severity,
    pub confidence: f32,
    /// Empty where only the file is known.
    pub judge: String,
    pub rationale: String,
    pub recommendation: String,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Low,
    #[default]
    Medium,
    High,
}

/// A decision as someone gives it.
#[derive(Debug, Clone, Default)]
pub struct Draft {
    pub topic: String,
    pub choice: String,
    pub reason: String,
    pub governs: Vec<String>,
    pub rule: Option<String>,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Active => "active",
            Self::Held => "held",
            Self::Rejected => "rejected",
            Self::Superseded => "superseded",
        }
    }

    /// From our word for it, or from what people write in decision records.
    pub(crate) fn named(text: &str) -> Option<Self> {
        const WORDS: [(Status, &str); 4] = [
            (
                Status::Superseded,
                "superseded superceded deprecated obsolete obsoleted replaced retired inactive",
            ),
            (Status::Rejected, "rejected declined withdrawn abandoned cancelled canceled"),
            (Status::Held, "held pending proposed draft drafted hold undecided"),
            (Status::Active, "active accepted approved adopted decided done"),
        ];
        let text = text.to_lowercase();
        let given = Vec::from_iter(text.split(|it: char| !it.is_alphabetic()));
        WORDS
            .iter()
            .find(|(_, words)| words.split(' ').any(|it| given.contains(&it)))
            .map(|it| it.0)
    }
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
        }
    }
}

pub(crate) fn one_line(text: &str) -> String {
    let words = text.split(|it: char| it.is_whitespace() || it.is_control());
    Vec::from_iter(words.filter(|it| !it.is_empty())).join(" ")
}

pub(crate) fn id_from(parts: &[&str]) -> String {
    digest(parts.iter().map(|it| it.as_bytes()))[..ID_DIGITS].to_owned()
}

/// In milliseconds since the Unix epoch.
pub(crate) fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

impl Decision {
    pub(crate) fn new(draft: Draft, author: &str, redactor: &mut Redactor) -> Result<Self> {
        let Draft { topic, choice, reason, governs, rule } = draft;
        let date = humantime::format_rfc3339_millis(SystemTime::now()).to_string();
        let id =
            id_from(&[&topic, &choice, author, &date, &RandomState::new().hash_one(0).to_string()]);
        let author = author.to_owned();
        Self { id, topic, choice, reason, author, date, governs, rule, ..Self::default() }
            .cleaned(redactor)
    }

    /// As it may be stored and shown, wherever it came from.
    pub(crate) fn cleaned(mut self, redactor: &mut Redactor) -> Result<Self> {
        let texts = [
            ("topic", &mut self.topic, LONGEST_TOPIC),
            ("choice", &mut self.choice, LONGEST_CHOICE),
            ("author", &mut self.author, LONGEST_TOPIC),
            ("reason", &mut self.reason, LONGEST_REASON),
        ];
        for (name, text, longest) in texts {
            let own = redactor.text(text).trim().replace("\r\n", "\n");
            *text = if name == "reason" { own } else { one_line(&own) };
            // Counted as it is stored, so that what is recorded can be read back.
            if text.chars().count() > longest {
                let message = format!("the {name} has over {longest} characters");
                return Err(unusable(message, "shorten it, and link to the details"));
            }
            if text.is_empty() && name != "reason" {
                return Err(unusable(
                    format!("the {name} is empty"),
                    "a decision is a topic such as `database` and a choice such as `Postgres`",
                ));
            }
        }
        let is_id = |id: &String| {
            (1..=64).contains(&id.len())
                && id.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
                && !id.starts_with('-')
        };
        let has_ids = Some(&self.id)
            .filter(|it| !it.is_empty())
            .into_iter()
            .chain(&self.replaces)
            .chain(self.against.iter().map(|it| &it.with))
            .all(is_id);
        if !has_ids {
            return Err(unusable(
                "an id has more than letters, digits and dashes",
                "put it back as it was",
            ));
        } else if self.governs.len() > MOST_GOVERNED {
            return Err(unusable(
                format!("it governs over {MOST_GOVERNED} places"),
                "name their folder, or a pattern",
            ));
        }
        self.governs =
            self.governs.iter().map(|it| one_line(it)).filter(|it| !it.is_empty()).collect();
        Ok(self)
    }

    pub fn is_active(&self) -> bool {
        self.status == Status::Active
    }

    /// It is active or held, and so has not ended.
    pub fn is_live(&self) -> bool {
        matches!(self.status, Status::Active | Status::Held)
    }

    pub(crate) fn is_against(&self, other: &Self) -> bool {
        self.against.iter().any(|it| it.with == other.id)
    }

    pub(crate) fn says_the_same_as(&self, other: &Self) -> bool {
        self.topic.eq_ignore_ascii_case(&other.topic)
            && self.choice.eq_ignore_ascii_case(&other.choice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_read_by_whole_words() {
        let check = |text, status| assert_eq!(Status::named(text), Some(status), "for `{text}`");
        check("Accepted by all stakeholders", Status::Active);
        check("Accepted. Supersedes ADR-3", Status::Active);
        check("Accepted. Superseded by ADR-9", Status::Superseded);
        check("Inactive", Status::Superseded);
        check("Abandoned", Status::Rejected);
        check("Undecided", Status::Held);
        check("On-hold", Status::Held);
    }
}
