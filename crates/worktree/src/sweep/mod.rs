//! The sweep: every way in which some paths differ from what git has recorded.
//!
//! It agrees with `git status --porcelain --untracked-files=all --ignored=matching`, and also
//! reports what git is told to overlook but a deletion would lose all the same: edits to
//! assume-unchanged and skip-worktree files, and repositories inside tracked folders.

mod disk;
mod listing;
mod selection;
mod staged;

use std::path::PathBuf;

use self::selection::{Selection, Wanted};
use crate::index::{Index, is_conflicted};
use crate::{Error, Repo};

/// Which kinds of change to look for. Each costs time, so ask only for what is needed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Look {
    /// Finds `Modified`, `Missing`, `Conflicted`, and submodules as `Repository`.
    pub unstaged: bool,
    /// Finds `Staged`, `StagedDeletion` and `Conflicted`.
    pub staged: bool,
    /// Finds `Untracked`, and nested repositories and submodules as `Repository`.
    pub untracked: bool,
    /// Finds `Ignored`.
    pub ignored: bool,
}

impl Look {
    pub const ALL: Self = Self { unstaged: true, staged: true, untracked: true, ignored: true };
}

/// One way in which one path differs. A path can have several, such as `Staged` and `Modified`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    /// Absolute.
    pub path: PathBuf,
    pub is_dir: bool,
    pub state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum State {
    /// The file differs from the index, or was added with `--intent-to-add`.
    Modified,
    /// Tracked, but not on disk.
    Missing,
    /// In an unresolved merge conflict.
    Conflicted,
    /// The index has a version that `HEAD` does not.
    Staged,
    /// In `HEAD`, but not in the index.
    StagedDeletion,
    /// One file, or a folder that cannot be opened.
    Untracked,
    /// A file, or a whole folder with nothing tracked in it, which is not entered.
    Ignored,
    /// A nested repository or a checked-out submodule, which is not entered.
    Repository,
}

impl Repo {
    /// The changes at or below `paths`, sorted by path.
    ///
    /// The paths are absolute and need not exist; those outside the worktree yield nothing. One
    /// inside an ignored folder is itself the `Ignored` entry, and one inside a nested repository
    /// yields that `Repository`.
    pub fn sweep(&self, paths: &[PathBuf], look: Look) -> Result<Vec<Change>, Error> {
        let index = self.index()?;
        let wanted = Wanted::new(self, index, paths);
        let Some(selection) = wanted.selection() else { return Ok(Vec::new()) };

        let mut changes = Vec::new();
        if look.unstaged || look.staged {
            changes.extend(conflicts(self, index, selection));
        }
        if look.staged {
            changes.extend(staged::changes(self, index, selection)?);
        }
        if look.unstaged || look.untracked || look.ignored {
            changes.extend(disk::changes(self, index, selection, look)?);
        }
        changes.sort();
        changes.dedup();
        Ok(changes)
    }
}

fn conflicts(repo: &Repo, index: &Index, selection: Selection) -> impl Iterator<Item = Change> {
    let entries = index.state.entries().iter().filter(|entry| is_conflicted(entry));
    let paths = entries.map(|entry| index.path(entry)).filter(move |path| selection.covers(path));
    paths.map(|path| Change { path: repo.absolute(path), is_dir: false, state: State::Conflicted })
}
