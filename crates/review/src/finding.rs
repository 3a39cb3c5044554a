//! A finding, as data.

use jackstay_chart::{Chart, Def, Grade, Site};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Finding {
    pub kind: FindingKind,
    pub level: Level,
    pub path: String,
    pub line: u32,
    pub message: String,
    pub grade: Grade,
    /// From the cause to the place.
    pub evidence: Vec<Evidence>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Evidence {
    pub path: String,
    pub line: u32,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FindingLevel")]
pub enum Level {
    /// It fails the check.
    Finding,
    /// It is true, and fails nothing.
    Note,
    /// It may be wrong, and nothing shows whether it is.
    Possible,
}

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "kebab-case")]
pub enum FindingKind {
    SyntaxError,
    BrokenCaller,
    BrokenUse,
    BrokenOverride,
    CompileError,
    Uncompiled,
    InterfaceMove,
    Untested,
    StaleVerdict,
    WeakTest,
    Clone,
    Persisted,
    Covenant,
    Plan,
    Drift,
    Claim,
    Interference,
}

impl FindingKind {
    pub const ALL: [Self; 17] = [
        Self::SyntaxError,
        Self::BrokenCaller,
        Self::BrokenUse,
        Self::BrokenOverride,
        Self::CompileError,
        Self::Uncompiled,
        Self::InterfaceMove,
        Self::Untested,
        Self::StaleVerdict,
        Self::WeakTest,
        Self::Clone,
        Self::Persisted,
        Self::Covenant,
        Self::Plan,
        Self::Drift,
        Self::Claim,
        Self::Interference,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::SyntaxError => "syntax-error",
            Self::BrokenCaller => "broken-caller",
            Self::BrokenUse => "broken-use",
            Self::BrokenOverride => "broken-override",
            Self::CompileError => "compile-error",
            Self::Uncompiled => "uncompiled",
            Self::InterfaceMove => "interface-move",
            Self::Untested => "untested",
            Self::StaleVerdict => "stale-verdict",
            Self::WeakTest => "weak-test",
            Self::Clone => "clone",
            Self::Persisted => "persisted",
            Self::Covenant => "covenant",
            Self::Plan => "plan",
            Self::Drift => "drift",
            Self::Claim => "claim",
            Self::Interference => "interference",
        }
    }
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Self::Finding => "finding",
            Self::Note => "note",
            Self::Possible => "possible",
        }
    }
}

impl Evidence {
    pub fn at_def(chart: &Chart, def: Def, text: impl Into<String>) -> Self {
        let line = chart.definition(def).map_or(1, |it| it.line);
        Self { path: chart.path(def.file).to_owned(), line, text: text.into() }
    }

    pub fn at_site(chart: &Chart, site: Site, text: impl Into<String>) -> Self {
        let path = chart.path(site.file).to_owned();
        Self { path, line: site.reference.line, text: text.into() }
    }
}

impl Finding {
    /// Proven, and failing. Its place and its message are those of `at`.
    pub fn new(kind: FindingKind, Evidence { path, line, text }: Evidence) -> Self {
        let (level, grade) = (Level::Finding, Grade::Proven);
        Self { kind, level, path, line, message: text, grade, evidence: Vec::new() }
    }

    pub fn because(mut self, evidence: impl IntoIterator<Item = Evidence>) -> Self {
        self.evidence.extend(evidence);
        self
    }

    pub fn graded(self, grade: Grade) -> Self {
        Self { grade, ..self }
    }

    /// It fails only if `fails`, and is otherwise at `level`.
    pub fn or_only(self, fails: bool, level: Level) -> Self {
        Self { level: if fails { self.level } else { level }, ..self }
    }

    /// Nothing shows whether it is wrong, so it fails nothing.
    pub fn possible(self) -> Self {
        Self { level: Level::Possible, ..self }
    }

    pub fn as_evidence(&self) -> Evidence {
        Evidence { path: self.path.clone(), line: self.line, text: self.message.clone() }
    }

    pub fn place(&self) -> String {
        format!("{}:{}", self.path, self.line)
    }
}
