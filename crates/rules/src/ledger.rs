//! Which files an agent made, and so may delete; and where it has moved things.
//!
//! A call is recorded before it runs, and the user works in the same tree. So a file counts as the
//! agent's only while it still looks as the agent left it: by its length where that is known, and
//! otherwise by having last changed while one of the agent's calls could have been writing it.

use std::collections::BTreeMap;
use std::fs::Metadata;
use std::ops::Range;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jackstay_model::{Effect, EffectKind, GitChange, PastCall, Target, Unknown, WriteMode};

/// A call is taken to run until the next one, and for at most this many milliseconds.
const LONGEST_CALL: u64 = 60_000;

/// File times come from a coarser clock than ours.
const CLOCK_SLACK: u64 = 20;

#[derive(Default)]
pub struct Ledger {
    /// The nearest entry at or above a path decides. None is for what the agent did not make.
    entries: BTreeMap<PathBuf, Option<Made>>,
    pub moves: Vec<(PathBuf, PathBuf)>,
    worktrees: Vec<PathBuf>,
    /// When each call ran, and whether it ran a program that may write anywhere.
    calls: Vec<(Range<u64>, bool)>,
}

#[derive(Clone, Copy)]
struct Made {
    /// The call that last wrote it.
    call: usize,
    size: Option<u64>,
    /// A folder that was made empty.
    is_bare: bool,
}

impl Ledger {
    pub fn of(calls: &[PastCall]) -> Self {
        let mut ledger = Self::default();
        for (number, call) in calls.iter().enumerate() {
            let end = calls.get(number + 1).map_or(u64::MAX, |next| next.time + 1);
            let is_opaque = |it: &Effect| {
                matches!(it.kind, EffectKind::Unknown { cause: Unknown::Program, .. })
            };
            let span = call.time.saturating_sub(CLOCK_SLACK)
                ..end.min(call.time.saturating_add(LONGEST_CALL));
            ledger.calls.push((span, call.effects.iter().any(is_opaque)));
            call.effects.iter().for_each(|effect| ledger.record(&effect.kind, number));
        }
        ledger
    }

    pub fn record(&mut self, effect: &EffectKind, call: usize) {
        match effect {
            EffectKind::Write {
                mode: WriteMode::Attributes | WriteMode::TreeAttributes, ..
            } => {}
            EffectKind::Write { target: Target::Path { path, .. }, mode, size, .. } => {
                let is_new = matches!(mode, WriteMode::Create | WriteMode::MakeDir);
                let is_own = is_new
                    || self
                        .nearest(path)
                        .is_some_and(|(entry, made)| entry == path || !made.is_bare);
                let made = Made { call, size: *size, is_bare: *mode == WriteMode::MakeDir };
                self.entries.insert(path.clone(), is_own.then_some(made));
            }
            EffectKind::Move {
                from: Target::Path { path: from, .. },
                to: Target::Path { path: to, .. },
            } => {
                // Replacing a file with one's own is an edit, and does not make it one's own.
                let is_replaced = matches!(self.entries.get(to), Some(None));
                let made = self
                    .nearest(from)
                    .filter(|(entry, made)| !is_replaced && (*entry == from || !made.is_bare));
                self.entries.insert(to.clone(), made.map(|(_, made)| Made { call, ..made }));
                self.moves.push((from.clone(), to.clone()));
            }
            EffectKind::Git { change: GitChange::AddWorktree { path }, .. } => {
                self.entries.insert(path.clone(), None);
                self.worktrees.push(path.clone());
            }
            _ => {}
        }
    }

    fn nearest<'p>(&self, path: &'p Path) -> Option<(&'p Path, Made)> {
        let (entry, made) =
            path.ancestors().find_map(|above| Some((above, *self.entries.get(above)?)))?;
        // The journal caps a step's effects, so one move into a folder may stand for many.
        let mut below =
            self.entries.range(entry.to_owned()..).take_while(|(path, _)| path.starts_with(entry));
        made.filter(|_| !below.any(|(_, made)| made.is_none())).map(|made| (entry, made))
    }

    /// Whether the agent made `path`, or a folder that it is in.
    pub fn made(&self, path: &Path) -> bool {
        self.nearest(path).is_some()
    }

    pub fn made_exactly(&self, path: &Path) -> bool {
        matches!(self.entries.get(path), Some(Some(_)))
    }

    /// Whether the file at `path` is the agent's, and nobody else has changed it since.
    pub fn owns(&self, path: &Path, file: &Metadata) -> bool {
        let Some((entry, made)) = self.nearest(path) else { return false };
        let milliseconds = |seconds: i64, nanos: i64| {
            u64::try_from(seconds * 1000 + nanos / 1_000_000).unwrap_or(0)
        };
        // Moving a file changes the first time and keeps the second.
        let changed = milliseconds(file.ctime(), file.ctime_nsec());
        let written = milliseconds(file.mtime(), file.mtime_nsec());
        let calls = self.calls.get(made.call..).unwrap_or_default();
        let by_a_program =
            calls.iter().any(|(span, is_opaque)| *is_opaque && span.contains(&written));
        by_a_program
            || match made.size.filter(|_| entry == path) {
                Some(size) => size == file.len(),
                None => {
                    !made.is_bare
                        && calls.first().is_some_and(|(span, _)| {
                            span.contains(&changed) || entry == path && span.contains(&written)
                        })
                }
            }
    }

    pub fn is_in_new_worktree(&self, path: &Path) -> bool {
        self.worktrees.iter().any(|root| path.starts_with(root))
    }

    /// Each place that the file at `path` on disk comes to, with the moves during which it is there.
    pub fn journey(&self, path: &Path) -> Vec<(PathBuf, Range<usize>)> {
        let mut journey = vec![(path.to_owned(), 0..usize::MAX)];
        for (number, (from, to)) in self.moves.iter().enumerate() {
            let Some((place, stay)) = journey.last_mut() else { break };
            if let Ok(rest) = place.strip_prefix(from) {
                let next = if rest.as_os_str().is_empty() { to.clone() } else { to.join(rest) };
                stay.end = number + 1;
                journey.push((next, number + 1..usize::MAX));
            }
        }
        journey
    }
}
