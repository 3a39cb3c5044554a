//! The operations that read or purge the journal.

mod blame;
mod forget;
mod log;
mod report;
mod show;
mod summary;
mod trail;

use std::io;
use std::path::{Path, PathBuf};

pub(crate) use blame::last_authors;
pub use blame::{Authorship, BlameRequest, Source, blame};
pub(crate) use forget::find_run;
pub use forget::{ForgetRequest, Forgotten, forget};
use jackstay_journal::FindError;
use jackstay_worktree::real_path;
pub use log::{Filter, Follower, log};
pub use report::{Report, RuleTally, report};
pub(crate) use show::detail_of;
pub use show::{ShowRequest, StepDetail, show};
pub use summary::{StepKind, StepSummary};

#[derive(Debug, thiserror::Error)]
pub enum HistoryError {
    #[error(transparent)]
    Step(#[from] FindError),
    #[error("no run matches `{0}`")]
    NoSuchRun(String),
    #[error("several runs match `{name}`: {}", runs.join(", "))]
    SeveralRuns { name: String, runs: Vec<String> },
    #[error("a text of fewer than {0} characters turns up by chance")]
    ShortText(usize),
    #[error("{0}")]
    Blame(String),
    #[error("cannot use the store: {0}")]
    Store(#[from] io::Error),
}

/// As effects name it: absolute, with the links above it followed.
fn resolve(path: &Path, cwd: &Path) -> PathBuf {
    let path = cwd.join(path);
    match path.parent().zip(path.file_name()).filter(|_| path.is_symlink()) {
        Some((folder, name)) => real_path(folder).join(name),
        None => real_path(&path),
    }
}
