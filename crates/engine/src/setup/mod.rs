//! Installs Jackstay in the hosts, and takes it out again.
//!
//! Invariant: a plan reads every file first, so one bad file changes none.

mod block;
mod detect;
mod disk;
mod draft;
mod ignore;
mod install;
pub(crate) mod instructions;
mod link;
pub(crate) mod obstacles;
mod record;
mod report;
mod uninstall;

use std::io;
use std::path::{Path, PathBuf};

pub use block::instruction_block;
pub use detect::detected_hosts;
pub(crate) use detect::{is_detected, is_program, on_search_path};
pub(crate) use disk::read;
pub use install::{SetupPlan, SetupRequest};
use jackstay_hosts::{SettingsError, holds_our_hook, status_line};
use jackstay_model::saved::{CONFLICT, conflict_line};
pub(crate) use jackstay_rules::with_places;
use jackstay_worktree::{Environment, Site};
pub(crate) use link::is_same_build;
pub use report::{Change, FileReport, Role, SetupReport, TrustStep};
pub use uninstall::{UninstallPlan, UninstallRequest};

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("{}:{source}", path.display())]
    Malformed { path: PathBuf, source: SettingsError },
    #[error("cannot read `{}`: {source}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot write `{}`: {source}", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot back up `{}`: {source}", path.display())]
    Backup { path: PathBuf, source: io::Error },
    #[error("`{}` changed in the meantime", path.display())]
    Changed { path: PathBuf },
    #[error("cannot use `{}`, the record of earlier set-ups: {cause}", path.display())]
    Record { path: PathBuf, cause: String },
    #[error("none of these hosts has a {0} scope")]
    NoSuchScope(&'static str),
    #[error("the policy and the journals are still in use by {}", .0.join(", "))]
    StillInUse(Vec<&'static str>),
    #[error("the home folder is unknown, or does not exist")]
    NoHome,
}

impl SetupError {
    /// Of a file whose `text` does not parse.
    pub(crate) fn malformed(path: &Path, text: &str, source: SettingsError) -> Self {
        let conflict =
            conflict_line(text).map(|line| SettingsError { line, cause: CONFLICT.into() });
        Self::Malformed { path: path.to_owned(), source: conflict.unwrap_or(source) }
    }
}

fn locate(env: &Environment, cwd: &Path) -> Result<Site, SetupError> {
    let site = Site::locate(env.clone(), cwd);
    if site.home().is_dir() { Ok(site) } else { Err(SetupError::NoHome) }
}

/// The text of a file, if there is one that can be read.
pub(crate) fn text_of(path: &Path) -> Option<String> {
    read(path).ok().flatten()
}

pub(crate) fn name_of(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn holds_anything_of_ours(text: &str) -> bool {
    holds_our_hook(text)
        || jackstay_hosts::holds_our_server(text)
        || block::is_in(text)
        || status_line::find(text) == Some(status_line::StatusLine::Ours)
}

fn project_policy(site: &Site) -> PathBuf {
    site.project().join(".jackstay/policy.yaml")
}

fn user_policy(site: &Site) -> PathBuf {
    site.config_dir().join("policy.yaml")
}

fn line_ending(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// `text` with a final line ending, unless it is empty.
fn terminated(text: &str) -> String {
    let is_open = !text.is_empty() && !text.ends_with('\n');
    format!("{text}{}", if is_open { line_ending(text) } else { "" })
}
