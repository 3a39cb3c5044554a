//! Drops old checkpoints, and the contents that only they held.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use jackstay_worktree::{ContentId, TreePath, write_private};
use serde::Serialize;

use super::record::Update;
use super::scan::TOO_LARGE;
use super::{Cause, Checkpoint, Timeline, Writer, log};
use crate::now;

/// Its age is the time since the last pruning.
const MARKER: &str = "pruned";

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// A store that stays over its size, for its named checkpoints, is not pruned more often than this.
const SHORTEST_REST: Duration = Duration::from_secs(10 * 60);

/// A hook leaves alone a segment with less waste than this, and starts on none after this long.
const HOOK_SLACK: f64 = 0.2;
const HOOK_TIME: Duration = Duration::from_millis(500);

pub struct Keep<'a> {
    pub age: Duration,
    pub bytes: u64,
    /// Named checkpoints of this worktree that are to go, by id.
    pub not_these: &'a [String],
}

#[derive(Debug, Serialize)]
pub struct Pruned {
    pub removed: usize,
    pub kept: usize,
    pub bytes_before: u64,
    pub bytes_after: u64,
}

impl Timeline {
    pub fn is_due_for_pruning(&self, keep: &Keep) -> bool {
        let since = |name| self.store.join(name).metadata().and_then(|it| it.modified()).ok();
        since(MARKER).is_none_or(|last| {
            let rest = last.elapsed().unwrap_or_default();
            rest > DAY || rest > SHORTEST_REST && self.size() > keep.bytes
        })
    }
}

impl Writer<'_> {
    /// Prunes every worktree's log. `is_hurried` is for a hook, which leaves some work for the next.
    pub fn prune(&self, keep: &Keep, is_hurried: bool, is_dry: bool) -> io::Result<Pruned> {
        let (timeline, deadline) = (self.timeline, Instant::now() + HOOK_TIME);
        let marker = timeline.store.join(MARKER);
        let bytes_before = timeline.size();
        if is_hurried && !marker.exists() {
            write_private(&marker, "")?;
            return Ok(Pruned { removed: 0, kept: 0, bytes_before, bytes_after: bytes_before });
        }
        let logs = self.logs()?;
        let contents = timeline.contents()?;
        let mut cutoff = now().saturating_sub(keep.age.as_millis().try_into().unwrap_or(u64::MAX));
        let (kept, wanted) = loop {
            let thin = |(folder, log): &(PathBuf, Vec<Checkpoint>)| {
                thinned(log, cutoff, keep.not_these, *folder == timeline.folder)
            };
            let kept: Vec<Vec<Checkpoint>> = logs.iter().map(thin).collect();
            let entries =
                kept.iter().flatten().flat_map(|it| &it.updates).filter_map(|it| it.entry);
            let wanted: HashSet<ContentId> = entries.map(|entry| entry.content).collect();
            let mut times: Vec<u64> =
                kept.iter().flatten().map(|it| it.time).filter(|it| *it >= cutoff).collect();
            times.sort_unstable();
            // The oldest quarter goes, but never the checkpoints around the last call.
            match times.get(times.len().div_ceil(4)).filter(|_| times.len() > 2) {
                Some(time) if *time > cutoff && contents.stored_size(&wanted) > keep.bytes => {
                    cutoff = *time
                }
                _ => break (kept, wanted),
            }
        };
        // A log's last line stays when it is unwanted, but as no checkpoint that can be named.
        let count_of =
            |log: &[Checkpoint]| log.iter().filter(|it| !keep.not_these.contains(&it.id)).count();
        let count = kept.iter().map(|it| count_of(it)).sum();
        let removed = logs.iter().map(|(_, log)| log.len()).sum::<usize>() - count;
        if is_dry {
            return Ok(Pruned {
                removed,
                kept: count,
                bytes_before,
                bytes_after: contents.stored_size(&wanted),
            });
        }
        write_private(&marker, "")?;
        for ((folder, log), kept) in logs.iter().zip(&kept) {
            if kept.is_empty() && *folder != timeline.folder {
                fs::remove_dir_all(folder)?;
            } else if count_of(kept) < log.len() {
                log::replace(folder, kept)?;
            }
        }
        // The tree may have shrunk below the limits.
        if !is_hurried {
            let _ = fs::remove_file(timeline.folder.join(TOO_LARGE));
        }
        let slack = if is_hurried { HOOK_SLACK } else { 0.0 };
        contents.keep_only(&wanted, slack, is_hurried.then_some(deadline))?;
        Ok(Pruned { removed, kept: count, bytes_before, bytes_after: timeline.size() })
    }

    /// Lets `change` rewrite what each checkpoint of every worktree says of its cause.
    pub fn rewrite_causes(&self, change: impl Fn(&mut Cause) -> bool) -> io::Result<()> {
        for (folder, mut log) in self.logs()? {
            if log.iter_mut().fold(false, |any, it| change(&mut it.cause) | any) {
                log::replace(&folder, &log)?;
            }
        }
        Ok(())
    }

    fn logs(&self) -> io::Result<Vec<(PathBuf, Vec<Checkpoint>)>> {
        let folders = fs::read_dir(self.timeline.store.join("worktrees"))?;
        folders
            .map(|folder| {
                let folder = folder?.path();
                log::read(&folder, 0).map(|lines| (folder, lines.checkpoints))
            })
            .collect()
    }
}

/// What a dropped checkpoint changed moves into the next one that stays.
fn thinned(
    log: &[Checkpoint],
    cutoff: u64,
    unwanted: &[String],
    is_in_use: bool,
) -> Vec<Checkpoint> {
    let mut carried: BTreeMap<&TreePath, Update> = BTreeMap::new();
    let mut kept: Vec<Checkpoint> = Vec::new();
    let mut first_seen = HashSet::new();
    for (at, checkpoint) in log.iter().enumerate() {
        let mut cause = checkpoint.cause.clone();
        let is_unwanted = unwanted.contains(&checkpoint.id);
        let mut stays =
            !is_unwanted && (checkpoint.time >= cutoff || matches!(cause, Cause::Named(_)));
        // The next checkpoint builds on the last one, and a fresh start would cost a first scan.
        if !stays && at + 1 == log.len() && (is_in_use || !kept.is_empty()) {
            (stays, cause) = (true, Cause::After(String::new()));
        }
        for update in &checkpoint.updates {
            if update.was_there && !carried.contains_key(&update.path) {
                first_seen.insert(&update.path);
            }
            carried.insert(&update.path, update.clone());
        }
        if stays {
            let updates = std::mem::take(&mut carried).into_values();
            let updates = updates.filter(|it| it.entry.is_some() || !kept.is_empty());
            let updates = updates
                .map(|it| Update {
                    was_there: kept.is_empty() || first_seen.contains(&it.path),
                    ..it
                })
                .collect();
            kept.push(Checkpoint {
                cause,
                updates,
                id: checkpoint.id.clone(),
                head: checkpoint.head.clone(),
                ..*checkpoint
            });
            first_seen.clear();
        }
    }
    kept
}
