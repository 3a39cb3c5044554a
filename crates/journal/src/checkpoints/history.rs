//! Who changed what: a worktree's log, read from its start.

use std::collections::{BTreeMap, HashMap, HashSet};

use jackstay_worktree::{Entry, TreePath};

use super::{CallNote, Cause, Checkpoint, Scan};

#[derive(Default)]
pub struct History {
    /// Oldest first. Elsewhere a checkpoint is given as its position here.
    pub checkpoints: Vec<Checkpoint>,
    /// Oldest first.
    pub changes: Vec<FileChange>,
    pub present: BTreeMap<TreePath, Entry>,
    /// For each call or restore that is known to have ended, the checkpoint that ends it.
    ends: HashMap<usize, usize>,
}

#[derive(Debug, Clone)]
pub struct FileChange {
    pub path: TreePath,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
    /// The first checkpoint that holds it.
    pub seen_at: usize,
    /// The checkpoint that began the call or restore that made it. None if it came between calls.
    pub author: Option<usize>,
    /// It came during that call, whose effects do not explain it.
    pub is_uncertain: bool,
}

impl History {
    pub(super) fn of(checkpoints: Vec<Checkpoint>) -> Self {
        let mut starts = HashMap::new();
        let mut history = Self::default();
        for (at, checkpoint) in checkpoints.iter().enumerate() {
            match &checkpoint.cause {
                Cause::After(id) | Cause::Restored(id) => {
                    history.ends.extend(starts.remove(id).map(|start| (start, at)));
                }
                _ => drop(starts.insert(&checkpoint.id, at)),
            }
        }
        let mut running = Vec::new();
        for checkpoint in checkpoints {
            let at = history.checkpoints.len();
            history.add(checkpoint, &running);
            running.retain(|start| history.ends[start] != at);
            running.extend(history.ends.contains_key(&at).then_some(at));
        }
        history
    }

    /// Adds the present as if it were a checkpoint.
    pub fn up_to(mut self, scan: &Scan) -> Self {
        self.add(scan.checkpoint(Cause::Named(String::new())), &[]);
        self
    }

    fn add(&mut self, mut checkpoint: Checkpoint, running: &[usize]) {
        let seen_at = self.checkpoints.len();
        for update in std::mem::take(&mut checkpoint.updates) {
            let (path, after) = (update.path, update.entry);
            let before = match after {
                Some(entry) => self.present.insert(path.clone(), entry),
                None => self.present.remove(&path),
            };
            if !update.was_there && before != after {
                let (author, is_uncertain) = self.author(&path, after.is_none(), running);
                self.changes.push(FileChange {
                    path,
                    before,
                    after,
                    seen_at,
                    author,
                    is_uncertain,
                });
            }
        }
        self.checkpoints.push(checkpoint);
    }

    fn author(
        &self,
        path: &TreePath,
        is_deletion: bool,
        running: &[usize],
    ) -> (Option<usize>, bool) {
        let here = self.checkpoints.len();
        let explains = |start: &usize| match &self.checkpoints[*start].cause {
            // A folder may be made on the way to a target.
            Cause::Before(note) => note.targets.iter().any(|it| it.holds(path) || path.holds(it)),
            _ => true,
        };
        if let Some(start) = running.iter().copied().rfind(explains) {
            return (Some(start), false);
        }
        // A call whose end never came may have been refused, and the user may then have edited the
        // very same file. Only a deletion is put down to it, since taking that back costs nothing.
        let unended = here.checked_sub(1).filter(|last| {
            is_deletion
                && self.call(*last).is_some()
                && !self.ends.contains_key(last)
                && explains(last)
        });
        let ending = running.iter().copied().find(|start| self.ends[start] == here);
        let author = unended.or(ending).or(running.last().copied());
        (author, author.is_some())
    }

    pub fn call(&self, at: usize) -> Option<&CallNote> {
        match &self.checkpoints.get(at)?.cause {
            Cause::Before(note) => Some(note),
            _ => None,
        }
    }

    pub fn end_of(&self, start: usize) -> Option<usize> {
        self.ends.get(&start).copied()
    }

    /// What one call or restore did to each file, from first to last.
    pub fn changes_by(&self, start: usize) -> Vec<FileChange> {
        let later = &self.changes[self.changes.partition_point(|it| it.seen_at <= start)..];
        let end = self.end_of(start).unwrap_or(start + 1);
        net(later.iter().take_while(|it| it.seen_at <= end).filter(|it| it.author == Some(start)))
    }

    /// How the later checkpoint differs from the earlier one. The author is the last one.
    pub fn changes_between(&self, earlier: usize, later: usize) -> Vec<FileChange> {
        net(self.changes.iter().filter(|it| (earlier + 1..=later).contains(&it.seen_at)))
    }

    /// Files that were only come across later are in it as they were first seen.
    pub fn tree_at(&self, at: usize) -> BTreeMap<TreePath, Entry> {
        let mut tree = self.present.clone();
        for change in self.changes.iter().rev().take_while(|it| it.seen_at > at) {
            match change.before {
                Some(entry) => tree.insert(change.path.clone(), entry),
                None => tree.remove(&change.path),
            };
        }
        tree
    }

    /// The ids of the calls that stood undone at a checkpoint.
    pub fn undone_at(&self, at: usize) -> HashSet<&str> {
        let mut undone = HashSet::new();
        for (start, checkpoint) in self.checkpoints.iter().enumerate() {
            if let Cause::Restoring(note) = &checkpoint.cause
                && self.end_of(start).is_some_and(|end| end <= at)
            {
                undone.extend(note.undoes.iter().map(String::as_str));
                note.redoes.iter().for_each(|id| _ = undone.remove(id.as_str()));
            }
        }
        undone
    }
}

fn net<'c>(changes: impl Iterator<Item = &'c FileChange>) -> Vec<FileChange> {
    let mut by_path: BTreeMap<&TreePath, FileChange> = BTreeMap::new();
    for change in changes {
        let before = by_path.get(&change.path).map_or(change.before, |first| first.before);
        by_path.insert(&change.path, FileChange { before, ..change.clone() });
    }
    by_path.into_values().filter(|change| change.before != change.after).collect()
}
