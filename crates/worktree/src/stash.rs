//! Whether dropping a stash would lose anything.

use gix_hash::ObjectId;

use crate::content::Comparer;
use crate::objects::Difference;
use crate::{Error, Repo};

const STASH: &str = "refs/stash";

impl Repo {
    /// How many stashes there are. Where refs cannot be read, one is assumed.
    pub fn stash_count(&self) -> usize {
        if self.ref_store().is_err() { 1 } else { self.stashes().len() }
    }

    /// Whether every change in `stash@{entry}`, staged and untracked ones too, is already in the
    /// working tree or in `HEAD`. False if that cannot be told.
    pub fn stash_is_applied(&self, entry: usize) -> bool {
        self.stashes().get(entry).is_some_and(|&stash| self.is_applied(stash).unwrap_or(false))
    }

    /// Newest first. The list is the ref's log, and without a log only the newest is left.
    fn stashes(&self) -> Vec<ObjectId> {
        let Some(newest) = self.reference(STASH) else { return Vec::new() };
        match self.reflog(STASH).filter(|log| !log.is_empty()) {
            Some(log) => log.into_iter().map(|(id, _)| id).collect(),
            None => self.target_of(newest).into_iter().collect(),
        }
    }

    fn is_applied(&self, stash: ObjectId) -> Result<bool, Error> {
        let objects = self.objects()?;
        let tree = |commit: &ObjectId| objects.tree_of(*commit).map(Some);
        let parents = objects.parents(stash)?;
        let [base, staged, untracked @ ..] = parents.as_slice() else { return Ok(false) };
        let mut changes = objects.differences(tree(base)?, tree(&stash)?)?;
        changes.extend(objects.differences(tree(base)?, tree(staged)?)?);
        for commit in untracked {
            changes.extend(objects.differences(None, tree(commit)?)?);
        }

        let head = self.head_commit()?.map(|head| objects.tree_of(head)).transpose()?;
        let comparer = Comparer::new(self)?;
        let in_head = |change: &Difference| {
            head.is_some_and(|head| objects.file_in(head, &change.path) == Ok(change.after))
        };
        let on_disk = |change: &Difference| match (
            rustix::fs::lstat(self.absolute(&change.path)),
            change.after,
        ) {
            (Ok(stat), Some(version)) => comparer.holds(&change.path, &stat, version),
            (Ok(stat), None) => crate::folder::file_type(&stat).is_dir(),
            (Err(_), version) => version.is_none(),
        };
        Ok(changes.iter().all(|change| on_disk(change) || in_head(change)))
    }
}
