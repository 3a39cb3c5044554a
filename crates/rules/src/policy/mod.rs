//! What the user and the repository add to the built-in rules.
//!
//! Invariants: a deny holds whatever else matches. A repository's file only tightens until the user
//! has trusted its exact bytes. A broken file loosens nothing that was in force.

mod config;
mod dead;
mod layers;
mod pattern;
mod rules_file;
mod salvage;
mod schema;
mod spans;
pub(crate) mod store;
pub mod yaml;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use layers::check_file;
use pattern::Matcher;
pub(crate) use pattern::{CommandLine, PathNames, below_home, longest_literal, without_parents};
pub use schema::schema;
pub use store::set_trust;

/// Comments only, so that it changes nothing and needs no trust.
pub const STARTER_POLICY: &str = include_str!("starter.yaml");

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Policy {
    pub mode: Mode,
    pub profile: Profile,
    pub features: Features,
    pub retention: Retention,
    /// A proposed scar is in force at once. Only the user's own config can say so.
    pub auto_accept: bool,
    /// Folders that count as part of the project.
    pub roots: Vec<PathBuf>,
    /// Files to leave out of the chart, as in `.gitignore`.
    pub chart_exclusions: Vec<String>,
    /// Patterns for the names or the files of the tests that are never replayed.
    pub tests_always_run: Vec<String>,
    pub judge: JudgeSettings,
    pub lifted: Vec<Lift>,
    pub rules: Vec<PolicyRule>,
    /// The files that exist, in the order in which they apply.
    pub files: Vec<PolicyFile>,
}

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

/// In order of strictness.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Container,
    #[default]
    Default,
    Strict,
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
    fn or(self, other: Self) -> Self {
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "PolicySource")]
pub struct Source {
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Lift {
    pub id: &'static str,
    pub source: Source,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PolicyRule {
    pub key: Key,
    pub pattern: String,
    /// Empty for all of them.
    pub actions: Vec<PathAction>,
    pub reason: Option<String>,
    pub source: Source,
    /// If not, only what it forbids counts.
    pub is_trusted: bool,
    #[serde(skip)]
    matcher: Matcher,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "PolicyKey")]
pub enum Key {
    ZeroAccessPaths,
    ProtectedCredentialPaths,
    ReadOnlyPaths,
    NoDeletePaths,
    DenyPaths,
    AllowPaths,
    DenyCommands,
    DangerousCommands,
    AllowCommands,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum PathAction {
    Read,
    List,
    Write,
    Edit,
    Delete,
    Move,
    Rename,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct PolicyFile {
    pub path: PathBuf,
    pub trust: Trust,
    pub problems: Vec<Problem>,
    /// It is broken, and its last version that was not is in force.
    pub uses_last_good: bool,
    #[serde(skip)]
    text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Trust {
    /// The user's own file.
    Own,
    /// A repository's file that only tightens.
    NotNeeded,
    Trusted,
    /// A repository's file whose allows do not count yet.
    Untrusted,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Problem {
    pub line: usize,
    pub message: String,
    pub fix: String,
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
    pub fn each(self) -> [(&'static str, bool); 7] {
        [
            ("guard", self.guard),
            ("coach", self.coach),
            ("journal", self.journal),
            ("checkpoints", self.checkpoints),
            ("scars", self.scars),
            ("checks", self.checks),
            ("decisions", self.decisions),
        ]
    }
}

impl Default for Retention {
    fn default() -> Self {
        Self { step_days: 90, checkpoint_days: 14, checkpoint_megabytes: 2048 }
    }
}

impl Retention {
    pub fn each(self) -> [(&'static str, u64); 3] {
        [
            ("step_days", self.step_days),
            ("checkpoint_days", self.checkpoint_days),
            ("checkpoint_megabytes", self.checkpoint_megabytes),
        ]
    }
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

impl Profile {
    const ALL: [Self; 3] = [Self::Default, Self::Strict, Self::Container];

    pub fn name(self) -> &'static str {
        match self {
            Profile::Container => "container",
            Profile::Default => "default",
            Profile::Strict => "strict",
        }
    }
}

impl Key {
    const ALL: [Self; 9] = [
        Self::ZeroAccessPaths,
        Self::ProtectedCredentialPaths,
        Self::ReadOnlyPaths,
        Self::NoDeletePaths,
        Self::DenyPaths,
        Self::AllowPaths,
        Self::DenyCommands,
        Self::DangerousCommands,
        Self::AllowCommands,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Key::ZeroAccessPaths => "zeroAccessPaths",
            Key::ProtectedCredentialPaths => "protectedCredentialPaths",
            Key::ReadOnlyPaths => "readOnlyPaths",
            Key::NoDeletePaths => "noDeletePaths",
            Key::DenyPaths => "denyPaths",
            Key::AllowPaths => "allowPaths",
            Key::DenyCommands => "denyCommands",
            Key::DangerousCommands => "dangerousCommands",
            Key::AllowCommands => "allowCommands",
        }
    }

    pub fn only_allows(self) -> bool {
        matches!(self, Key::AllowPaths | Key::AllowCommands)
    }

    fn is_for_commands(self) -> bool {
        matches!(self, Key::DenyCommands | Key::DangerousCommands | Key::AllowCommands)
    }

    fn takes_actions(self) -> bool {
        matches!(self, Key::DenyPaths | Key::AllowPaths)
    }
}

impl PathAction {
    const ALL: [Self; 7] =
        [Self::Read, Self::List, Self::Write, Self::Edit, Self::Delete, Self::Move, Self::Rename];

    pub fn name(self) -> &'static str {
        match self {
            PathAction::Read => "read",
            PathAction::List => "list",
            PathAction::Write => "write",
            PathAction::Edit => "edit",
            PathAction::Delete => "delete",
            PathAction::Move => "move",
            PathAction::Rename => "rename",
        }
    }

    fn only_looks(self) -> bool {
        matches!(self, PathAction::Read | PathAction::List)
    }
}

impl PolicyRule {
    /// A move may be either a move or a rename, so a rule for one holds for both.
    fn lists(&self, action: PathAction) -> bool {
        let same = |it| if it == PathAction::Rename { PathAction::Move } else { it };
        self.actions.is_empty() || self.actions.iter().any(|listed| same(*listed) == same(action))
    }

    fn forbids(&self, action: PathAction) -> bool {
        match self.key {
            Key::ZeroAccessPaths | Key::ProtectedCredentialPaths => true,
            Key::ReadOnlyPaths => !action.only_looks(),
            Key::NoDeletePaths => {
                matches!(action, PathAction::Delete | PathAction::Move | PathAction::Rename)
            }
            Key::DenyPaths => self.lists(action),
            _ => false,
        }
    }

    fn permits(&self, action: PathAction) -> bool {
        self.is_trusted
            && (self.key == Key::AllowPaths && self.lists(action)
                || self.key == Key::ReadOnlyPaths && action.only_looks())
    }
}

impl Policy {
    pub fn lifts(&self, id: &str) -> bool {
        self.lifted.iter().any(|lift| lift.id == id)
    }

    pub(crate) fn forbids_any(&self, action: PathAction) -> bool {
        self.rules.iter().any(|rule| rule.forbids(action))
    }

    pub(crate) fn forbidding(&self, action: PathAction, path: &PathNames) -> Option<&PolicyRule> {
        self.rules.iter().find(|rule| rule.forbids(action) && rule.matcher.matches_path(path))
    }

    pub(crate) fn permits(&self, action: PathAction, path: &PathNames) -> bool {
        self.rules.iter().any(|rule| rule.permits(action) && rule.matcher.matches_real_path(path))
    }

    pub(crate) fn has_spanning_rules(&self) -> bool {
        self.rules.iter().any(|rule| !rule.key.only_allows() && rule.matcher.spans_commands())
    }

    pub(crate) fn has_command_rules(&self) -> bool {
        self.rules.iter().any(|rule| rule.key.is_for_commands())
    }

    /// The first rule under `key`, which is one that forbids, that `command` falls under.
    pub(crate) fn catching(&self, key: Key, command: &CommandLine) -> Option<&PolicyRule> {
        self.rules.iter().find(|rule| rule.key == key && rule.matcher.catches(command))
    }

    /// With `exactly`, by a rule that has no wildcard.
    pub(crate) fn allows(&self, command: &CommandLine, exactly: bool) -> bool {
        let allows = |rule: &&PolicyRule| rule.key == Key::AllowCommands && rule.is_trusted;
        self.rules.iter().filter(allows).any(|rule| rule.matcher.admits(command, exactly))
    }

    /// One line for each broken file.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.files.iter().filter_map(|file| {
            let Problem { line, message, .. } = file.problems.first()?;
            let is_kept = |rule: &&PolicyRule| rule.source.file == file.path && !rule.key.only_allows();
            let kept = match self.rules.iter().filter(is_kept).count() {
                _ if file.uses_last_good => "its last good version is in force".to_owned(),
                0 => "no rule of this file is in force".to_owned(),
                1 => "1 rule of this file is in force, and none of its allows".to_owned(),
                count => format!("{count} rules of this file are in force, and none of its allows"),
            };
            Some(format!(
                "{}:{line}: {message}. The built-in rules hold, and {kept}; see `jackstay policy lint`.",
                file.path.display()
            ))
        })
    }
}

impl PolicyFile {
    /// The bytes that were loaded, which are the ones that trust is given to.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it has anything but comments.
    pub(crate) fn says_anything(&self) -> bool {
        let mut lines = self.text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
        lines.any(|line| !line.is_empty() && !line.starts_with('#'))
    }
}

impl Problem {
    pub fn new(line: usize, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { line, message: message.into(), fix: fix.into() }
    }

    /// Of a `text` that does not parse: the merge conflict in it, if it has one.
    pub fn or_conflict_in(self, text: &str) -> Self {
        use jackstay_model::saved::{CONFLICT, CONFLICT_FIX, conflict_line};
        conflict_line(text).map_or(self, |line| Self::new(line, CONFLICT, CONFLICT_FIX))
    }

    /// For a `word` that should have been one of `known`.
    pub(crate) fn unknown<'k>(
        line: usize,
        what: &str,
        word: &str,
        known: impl Iterator<Item = &'k str> + Clone,
    ) -> Self {
        let likeness =
            |known: &&str| strsim::jaro_winkler(&known.to_lowercase(), &word.to_lowercase());
        let nearest = known.clone().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let is_slip = |known: &str| word.len() > 2 && strsim::damerau_levenshtein(known, word) == 1;
        let nearest = known.clone().find(|known| is_slip(known)).or(nearest);
        let fix = match nearest.filter(|nearest| likeness(nearest) > 0.8 || is_slip(nearest)) {
            Some(nearest) => format!("write `{nearest}`"),
            None => format!("use one of: {}", known.collect::<Vec<_>>().join(", ")),
        };
        Self::new(
            line,
            format!("unknown {what} `{}`", jackstay_model::text::shorten(word, 60)),
            fix,
        )
    }
}
