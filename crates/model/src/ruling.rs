//! What is done about a verdict, and what a person may decide about it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Verdict;

/// What happens to a call.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing stands in its way, though the verdict may hold warnings.
    #[default]
    Passed,
    /// It runs whatever the verdict, because the guard is paused or only observing.
    Observed,
    /// It runs because a person allowed it once.
    Approved,
    /// Refused with advice. The same call again goes to a person.
    Coached,
    /// The host asks its user.
    Asked,
    /// Refused until a person approves it, because the host cannot ask safely.
    Held,
    /// Refused, and no approval can change that.
    Denied,
}

impl Outcome {
    pub fn name(self) -> &'static str {
        match self {
            Outcome::Passed => "passed",
            Outcome::Observed => "observed",
            Outcome::Approved => "approved",
            Outcome::Coached => "coached",
            Outcome::Asked => "asked",
            Outcome::Held => "held",
            Outcome::Denied => "denied",
        }
    }

    /// Whether the call runs with no further word from a person.
    pub fn runs(self) -> bool {
        matches!(self, Outcome::Passed | Outcome::Observed | Outcome::Approved)
    }
}

/// All that a host is told about a call.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Ruling {
    pub outcome: Outcome,
    pub verdict: Verdict,
    /// What `jackstay approve` takes. A hard denial has none.
    pub code: Option<String>,
    /// For the user rather than the model: trouble with our store or a policy file.
    pub warnings: Vec<String>,
}

/// A person's answer to a call that waits for one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Choice {
    pub allow: bool,
    pub reach: Reach,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    Once,
    Project,
    Everywhere,
}
