//! The settings of a policy, as against its rules.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// In order of strictness.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    Off,
    /// Verdicts are recorded, and nothing is stopped.
    Observe,
    #[default]
    Enforce,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Mode::Off => "off",
            Mode::Observe => "observe",
            Mode::Enforce => "enforce",
        }
    }
}

/// In order of strictness.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Container,
    #[default]
    Default,
    Strict,
}

impl Profile {
    pub(super) const ALL: [Self; 3] = [Self::Default, Self::Strict, Self::Container];

    pub fn name(self) -> &'static str {
        match self {
            Profile::Container => "container",
            Profile::Default => "default",
            Profile::Strict => "strict",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Features {
    /// Calls are judged.
    pub guard: bool,
    /// A dangerous call is first refused with advice, and only asks when it is repeated.
    pub coach: bool,
    /// Calls are recorded.
    pub journal: bool,
    /// Files are saved around the calls that may change them.
    pub checkpoints: bool,
    /// Scars are enforced, and the model is told of them.
    pub scars: bool,
    /// The model is told what its edits break.
    pub checks: bool,
    /// The model is told of decisions, and coached on installing what they bar.
    pub decisions: bool,
}

impl Default for Features {
    fn default() -> Self {
        Self {
            guard: true,
            coach: true,
            journal: true,
            checkpoints: true,
            scars: true,
            checks: true,
            decisions: true,
        }
    }
}

impl Features {
    pub fn each(mut self) -> [(&'static str, bool); 7] {
        self.each_mut().map(|(name, is_on)| (name, *is_on))
    }

    pub(super) fn each_mut(&mut self) -> [(&'static str, &mut bool); 7] {
        [
            ("guard", &mut self.guard),
            ("coach", &mut self.coach),
            ("journal", &mut self.journal),
            ("checkpoints", &mut self.checkpoints),
            ("scars", &mut self.scars),
            ("checks", &mut self.checks),
            ("decisions", &mut self.decisions),
        ]
    }
}

/// Who judges decisions. What is left out has its default.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct JudgeSettings {
    pub backend: Option<String>,
    pub model: Option<String>,
    pub timeout: Option<u64>,
}

impl JudgeSettings {
    /// The default is below the minute that some hosts give an MCP call.
    pub fn seconds(&self) -> u64 {
        self.timeout.unwrap_or(45)
    }

    /// With those of `other` where it has none.
    pub(super) fn or(self, other: Self) -> Self {
        Self {
            backend: self.backend.or(other.backend),
            model: self.model.or(other.model),
            timeout: self.timeout.or(other.timeout),
        }
    }
}

/// How long, and how much, history is kept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Retention {
    /// Counted from a run's last step.
    pub step_days: u64,
    pub checkpoint_days: u64,
    pub checkpoint_megabytes: u64,
}

impl Default for Retention {
    fn default() -> Self {
        Self { step_days: 90, checkpoint_days: 14, checkpoint_megabytes: 2048 }
    }
}

impl Retention {
    pub fn each(mut self) -> [(&'static str, u64); 3] {
        self.each_mut().map(|(name, limit)| (name, *limit))
    }

    pub(super) fn each_mut(&mut self) -> [(&'static str, &mut u64); 3] {
        [
            ("step_days", &mut self.step_days),
            ("checkpoint_days", &mut self.checkpoint_days),
            ("checkpoint_megabytes", &mut self.checkpoint_megabytes),
        ]
    }
}
