//! One decision in the ledger, with what is known of its files.

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::decision::{Decision, Status, now};
use crate::file::{self, FOLDER};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub decision: Decision,
    /// Its file, in the worktree where that was first seen, or else since. Empty for one that came by `sync`.
    pub file: PathBuf,
    /// Those that its file has had besides, here or on another branch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_names: Vec<String>,
    /// In milliseconds since the Unix epoch.
    pub updated: u64,
    /// Of those that count, the last is the one that stands.
    pub versions: Vec<Version>,
    /// The worktree's, when the text that stands was read there.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

/// A text that its file has had: its hash, revision and status. The status is None if an agent's edit made it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Version(pub u64, pub u32, pub Option<Status>);

pub(crate) fn hash_of(text: &str) -> u64 {
    xxhash_rust::xxh3::xxh3_64(file::normalised(text).as_bytes())
}

impl Entry {
    pub fn names(&self) -> impl Iterator<Item = &OsStr> {
        self.file.file_name().into_iter().chain(self.other_names.iter().map(OsStr::new))
    }

    pub fn version(&self, hash: u64) -> Option<Version> {
        self.versions.iter().copied().find(|it| it.0 == hash)
    }

    pub fn standing_version(&self) -> Option<Version> {
        self.versions.iter().copied().rfind(|it| it.2.is_some())
    }

    /// A file may give any number, so it stops at the highest.
    pub fn raise_revision(&mut self) {
        (self.decision.revision, self.updated) = (self.decision.revision.saturating_add(1), now());
    }

    /// Takes note that `path` is its file, and gives whether that is news.
    pub fn find_at(&mut self, path: &Path) -> bool {
        let is_named = self.names().any(|it| Some(it) == path.file_name());
        let other = match self.file.is_file() {
            true if is_named => return false,
            true => path.to_owned(),
            false => std::mem::replace(&mut self.file, path.to_owned()),
        };
        let name = other.file_name().filter(|name| self.names().all(|it| it != *name));
        self.other_names.extend(name.map(|it| it.to_string_lossy().into_owned()));
        true
    }

    fn files_in(&self, folder: &Path) -> Vec<PathBuf> {
        self.names().map(|it| folder.join(it)).filter(|it| it.is_file()).collect()
    }

    /// Those in `worktree`, and then those in the one that it came from.
    pub fn files(&self, worktree: &Path) -> Vec<PathBuf> {
        let here = worktree.join(FOLDER);
        let there = self.file.parent().filter(|it| *it != here);
        [&*here].into_iter().chain(there).flat_map(|it| self.files_in(it)).collect()
    }

    /// Those in `worktree` that give a status which it no longer has, each with its version.
    pub fn files_behind(&self, worktree: &Path) -> Vec<(PathBuf, Version)> {
        let is_behind = |it: &Version| it.2.is_some_and(|it| it != self.decision.status);
        if !self.versions.iter().any(is_behind) {
            return Vec::new();
        }
        let behind = |path: PathBuf| {
            let version = self.version(hash_of(&file::read(&path).ok()?));
            Some((path, version.filter(is_behind)?))
        };
        self.files_in(&worktree.join(FOLDER)).into_iter().filter_map(behind).collect()
    }

    /// Writes its status into those of its files in `worktree` that are behind, and gives whether any was.
    pub fn catch_up(&mut self, worktree: &Path) -> io::Result<bool> {
        let behind = self.files_behind(worktree);
        // A status that was edited by hand has no revision of its own yet.
        if behind.iter().any(|(_, it)| it.1 >= self.decision.revision) {
            self.raise_revision();
        }
        behind.iter().try_for_each(|(path, _)| self.write_status(path))?;
        Ok(!behind.is_empty())
    }

    pub fn write_status(&mut self, path: &Path) -> io::Result<()> {
        let Ok(old) = file::read(path) else { return Ok(()) };
        // An edit that has not been taken in yet stays an edit.
        let is_known = self.version(hash_of(&old)).is_some_and(|it| it.2.is_some());
        let new = file::with_status(&old, &self.decision).filter(|new| is_known && *new != old);
        if let Some(new) = new {
            file::write(path, &new)?;
            let Decision { revision, status, .. } = self.decision;
            self.versions.push(Version(hash_of(&new), revision, Some(status)));
        }
        Ok(())
    }
}
