//! What the user and the repository add to the built-in rules.
//!
//! Invariants: a deny holds whatever else matches. A repository's file only tightens until the user
//! has trusted its exact bytes. A broken file loosens nothing that was in force.

mod config;
mod dead;
mod layers;
mod pattern;
mod problem;
mod rule;
mod rules_file;
mod salvage;
mod schema;
mod settings;
mod spans;
pub(crate) mod store;
pub mod yaml;

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

pub use dead::ROOTED_FIX;
pub(crate) use dead::misrooted;
pub use layers::check_file;
pub(crate) use pattern::{CommandLine, PathNames, below_home, longest_literal};
pub use problem::Problem;
pub use rule::{Key, PathAction, PolicyRule, Source};
pub use schema::schema;
pub use settings::{Features, JudgeSettings, Mode, Profile, Retention};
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

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Lift {
    pub id: &'static str,
    pub source: Source,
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
