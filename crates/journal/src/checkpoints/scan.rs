//! Takes a checkpoint.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::fs::OpenOptionsExt;

use jackstay_secrets::digest;
use jackstay_worktree::{
    Entry, Extent, Kind, Sighting, Stamp, Survey, Tree, TreePath, write_private,
};
use rustix::fs::{Timespec, Timestamps, UTIME_NOW};

use super::log::Latest;
use super::reading::bytes_to_save;
use super::record::Update;
use super::{Cause, Checkpoint, Head, Timeline, Writer};
use crate::backwards::Backwards;
use crate::now;

/// A larger file is not saved.
pub const FILE_BYTES: u64 = 64 << 20;

/// Past either of these, only the targets of calls are saved.
pub const MOST_FILES: usize = 100_000;
pub const NEW_BYTES: u64 = 256 << 20;

/// Holds the file system's time at the start of the last scan of the whole tree.
const CLOCK: &str = "clock";

/// Exists while the tree is past a limit.
pub(super) const TOO_LARGE: &str = "too-large";

#[derive(Default)]
pub struct Aim<'a> {
    /// Saved with all that is in them, even if git ignores them.
    pub targets: &'a [TreePath],
    /// Saved whatever they are.
    pub names: &'a [TreePath],
    pub phase: Phase,
    /// The rest of the tree is not looked at this time.
    pub only_targets: bool,
    /// The tree is never saved whole, as in a home folder.
    pub is_boundless: bool,
}

#[derive(Default, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Before,
    /// With [`Scan::started`] of the scan before the call.
    After(i64),
    /// A person asks, so a tree that was too large gets another try.
    Asked,
}

/// The present state, ready to become a checkpoint.
pub struct Scan {
    /// By the file system's clock, in nanoseconds.
    pub started: i64,
    pub is_whole: bool,
    /// This is the first scan to save less than the whole tree.
    pub is_newly_partial: bool,
    /// The files that could not be saved: every target, and others when they first appear.
    pub unsaved: Vec<TreePath>,
    /// The targets hold more files than can be saved.
    pub is_cut_short: bool,
    looked_everywhere: bool,
    has_new_stamps: bool,
    pub head: Option<Head>,
    updates: Vec<Update>,
    /// What each of those held at the last checkpoint.
    replaced: Vec<Option<Entry>>,
    latest: Latest,
}

impl Timeline {
    /// A scan that stores nothing, for showing what would happen.
    pub fn look(&self, aim: &Aim) -> io::Result<Scan> {
        self.scan(aim, 0, false)
    }

    /// The paths that differ from how they were at `time`, and perhaps some that changed before.
    pub fn changed_since(&self, time: u64, aim: &Aim) -> io::Result<Vec<TreePath>> {
        let log = self.folder.join(super::log::LOG);
        let lines = Backwards::new(&log, log.metadata()?.len());
        let later = lines.flat_map(|line| serde_json::from_slice::<Checkpoint>(&line));
        let recorded = later.take_while(|it| it.time > time).flat_map(|it| it.updates);
        let updates = recorded.chain(self.look(aim)?.updates).filter(|update| !update.was_there);
        Ok(updates.map(|update| update.path).collect())
    }

    fn scan(&self, aim: &Aim, started: i64, saves: bool) -> io::Result<Scan> {
        let mut latest = Latest::load(
            &self.folder,
            self.ahead.lock().ok().and_then(|mut it| it.take()?.join().ok()),
        )?;
        let was_partial = self.folder.join(TOO_LARGE).exists();
        let mut is_whole = !aim.is_boundless && (!was_partial || aim.phase == Phase::Asked);
        let mut found = None;
        if is_whole && !aim.only_targets {
            found = self.survey_whole(&mut latest, aim, was_partial);
            is_whole = found.is_some();
        }
        let looked_everywhere = found.is_some();
        let (mut sightings, is_cut_short, has_new_git_stamps) = found.unwrap_or_else(|| {
            let found = self.survey(&latest, aim, Extent::Targets).run();
            (found.sightings, found.is_cut_short, false)
        });
        sightings.sort_by(|a, b| a.path.cmp(&b.path));
        let entries = self.read_all(&sightings, saves)?;

        let clock = fs::read_to_string(self.folder.join(CLOCK)).ok();
        let clock =
            clock.and_then(|text| text.parse().ok()).filter(|_| !was_partial && !latest.is_empty());
        let known = |path| latest.tree.get(path);
        let gone = sightings.iter().filter_map(|it| {
            known(&it.path)
                .map(|node| node.stamp.inode)
                .filter(|old| it.stamp.is_none_or(|new| new.inode != *old))
        });
        let gone: HashSet<u64> = gone.collect();
        // A file in a folder that was renamed is as old as ever, but has left its old name behind.
        let was_there = |sighting: &Sighting| {
            let unseen_since = match aim.phase {
                Phase::After(before) if sighting.is_target || !looked_everywhere => Some(before),
                _ => clock.filter(|_| !sighting.is_ignored || !sighting.is_target),
            };
            sighting.stamp.is_some_and(|stamp| {
                unseen_since
                    .is_none_or(|since| stamp.changed < since && !gone.contains(&stamp.inode))
            })
        };
        let (mut updates, mut replaced) = (Vec::new(), Vec::new());
        let mut unsaved = Vec::new();
        for (sighting, &entry) in sightings.iter().zip(&entries) {
            let (path, old) = (sighting.path.clone(), known(&sighting.path).map(|node| node.entry));
            if entry.is_some_and(|it| it.kind == Kind::Unsaved)
                && old.is_none_or(|it| it.kind != Kind::Unsaved)
            {
                unsaved.push(path.clone());
            }
            if entry != old {
                replaced.push(old);
                updates.push(Update {
                    path,
                    entry,
                    was_there: old.is_none() && was_there(sighting),
                });
            }
        }

        let has_new_stamps = looked_everywhere && (has_new_git_stamps || !sightings.is_empty());
        latest.tree.update(sightings.into_iter().zip(entries).map(|(sighting, entry)| {
            let stamp = sighting.stamp.map(|stamp| trusted(stamp, started, looked_everywhere));
            (sighting.path, entry.zip(stamp))
        }));
        let aimed_at = latest.tree.nodes().iter().filter(|node| {
            node.entry.kind == Kind::Unsaved
                && aim.targets.iter().any(|target| target.holds(&node.path))
        });
        unsaved.extend(aimed_at.map(|node| node.path.clone()));
        unsaved.sort();
        unsaved.dedup();
        let head = self.repo.as_ref().and_then(|repo| {
            Some(Head { commit: repo.current_commit()?, branch: repo.current_branch() })
        });
        Ok(Scan {
            started,
            is_whole,
            is_newly_partial: !is_whole && !was_partial,
            unsaved,
            is_cut_short,
            looked_everywhere,
            has_new_stamps,
            head,
            updates,
            replaced,
            latest,
        })
    }

    fn survey<'s>(&'s self, latest: &'s Latest, aim: &'s Aim, extent: Extent) -> Survey<'s> {
        let Aim { targets, names, .. } = *aim;
        let (root, repo) = (&self.root, self.repo.as_deref());
        Survey {
            root,
            repo,
            known: &latest.tree,
            extent,
            targets,
            names,
            ours: &self.ours,
            only: None,
            most: MOST_FILES,
        }
    }

    /// The sightings, whether the targets were cut short, and whether git's files have changed.
    /// None past a limit.
    fn survey_whole(
        &self,
        latest: &mut Latest,
        aim: &Aim,
        was_partial: bool,
    ) -> Option<(Vec<Sighting>, bool, bool)> {
        let repo = self.repo.as_deref();
        let index = repo.and_then(|repo| Stamp::at(&repo.git_dir().join("index")));
        let excludes = repo.and_then(|repo| Stamp::at(&repo.common_dir().join("info/exclude")));
        let is_afresh = was_partial || latest.is_empty() || excludes != latest.git_excludes;
        let mut found =
            self.survey(latest, aim, if is_afresh { Extent::Afresh } else { Extent::Whole }).run();
        let changes_rules = |it: &Sighting| it.path.as_path().ends_with(".gitignore");
        if !is_afresh && !found.is_too_large && found.sightings.iter().any(changes_rules) {
            found = self.survey(latest, aim, Extent::Afresh).run();
        }
        if found.is_too_large {
            return None;
        }
        let has_changed = index != latest.git_index || is_afresh;
        if let Some(repo) = repo.filter(|_| has_changed) {
            // Git tracks some files that the ignore rules match.
            let mut seen: HashSet<TreePath> =
                found.sightings.iter().map(|it| it.path.clone()).collect();
            let tracked = repo.tracked_paths().into_iter().flatten();
            let missed: Vec<_> =
                tracked.filter(|it| latest.tree.get(it).is_none() && !seen.contains(it)).collect();
            let more = self
                .survey(latest, &Aim { names: &missed, ..Aim::default() }, Extent::Targets)
                .run();
            found
                .sightings
                .extend(more.sightings.into_iter().filter(|it| seen.insert(it.path.clone())));
        }
        let sizes = found.sightings.iter().filter(|it| !it.is_target).map(bytes_to_save);
        if sizes.sum::<u64>() > NEW_BYTES {
            return None;
        }
        (latest.git_index, latest.git_excludes) = (index, excludes);
        Some((found.sightings, found.is_cut_short, has_changed))
    }
}

/// A stamp from a scan that passed over the file's neighbours says nothing of its folder.
fn trusted(stamp: Stamp, started: i64, looked_everywhere: bool) -> Stamp {
    if looked_everywhere { stamp.unless_after(started) } else { Stamp { changed: 0, ..stamp } }
}

impl Writer<'_> {
    /// Stores the contents that are new. They are nobody's until [`Self::commit`].
    pub fn scan(&self, aim: &Aim) -> io::Result<Scan> {
        // Files are stamped by a coarser clock than the one that programs read.
        let present = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        rustix::fs::futimens(
            &self.lock,
            &Timestamps { last_access: present, last_modification: present },
        )?;
        let started = Stamp::at(&self.timeline.store.join("lock")).unwrap_or_default().changed;
        self.timeline.scan(aim, started, true)
    }

    /// Gives the checkpoint's id.
    pub fn commit(&self, scan: &mut Scan, cause: Cause) -> io::Result<String> {
        let folder = &self.timeline.folder;
        let checkpoint = scan.checkpoint(cause);
        scan.latest.append(folder, &checkpoint, scan.has_new_stamps)?;
        if scan.looked_everywhere {
            let _ = fs::remove_file(folder.join(TOO_LARGE));
            // Its length never changes, so it needs no truncating.
            let clock = File::options()
                .write(true)
                .create(true)
                .truncate(false)
                .mode(0o600)
                .open(folder.join(CLOCK));
            io::Write::write_all(&mut clock?, format!("{:020}", scan.started).as_bytes())?;
        } else if scan.is_newly_partial {
            write_private(&folder.join(TOO_LARGE), "")?;
        }
        Ok(checkpoint.id)
    }
}

impl Scan {
    /// The paths that differ from the last checkpoint, each with what it held then.
    pub fn changes(&self) -> impl Iterator<Item = (&TreePath, Option<Entry>)> {
        let all = self.updates.iter().zip(&self.replaced);
        all.filter(|(it, _)| !it.was_there).map(|(it, old)| (&it.path, *old))
    }

    /// How far into the log it reaches.
    pub fn log_length(&self) -> u64 {
        self.latest.end
    }

    pub fn into_tree(self) -> Tree {
        self.latest.tree
    }

    pub(super) fn checkpoint(&self, cause: Cause) -> Checkpoint {
        let time = now();
        let identity = format!("{time} {} {} {cause:?}", self.started, std::process::id());
        let (head, updates) = (self.head.clone(), self.updates.clone());
        let id = digest([identity.as_bytes()])[..10].to_owned();
        Checkpoint { id, time, cause, head, is_whole: self.is_whole, updates }
    }
}
