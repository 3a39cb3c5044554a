//! Which step an undo takes back, or which checkpoint a rewind goes to.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use jackstay_journal::checkpoints::{Cause, FileChange, History};
use jackstay_model::AgentId;
use jackstay_worktree::{Site, TreePath, real_path};

use super::{CheckpointError, Restoring, resolve};
use crate::agents::{full_name, is_same_run};

/// An agent whose last call is this much older than another's is no longer at work.
const AT_WORK_MS: u64 = 30 * 60 * 1000;

/// What is to be taken back, settled from the log alone.
pub(super) enum Goal {
    Undo(usize),
    Rewind { to: usize, paths: Vec<TreePath> },
}

impl Goal {
    pub fn of(
        site: &Site,
        history: &History,
        what: &Restoring,
        caller: Option<&AgentId>,
    ) -> Result<Self, CheckpointError> {
        match what {
            Restoring::LastStep { agent } => {
                last_step(history, agent.as_deref(), caller).map(Self::Undo)
            }
            Restoring::Checkpoint { name, is_before, paths } => {
                let below = |path: &PathBuf| {
                    // The last name may be a link, or be gone with the folders above it.
                    let absolute = std::path::absolute(path)?;
                    let known = absolute
                        .ancestors()
                        .skip(usize::from(absolute.is_symlink()))
                        .find(|it| it.exists());
                    let rest = known.and_then(|it| absolute.strip_prefix(it).ok());
                    let real = known.zip(rest).map(|(known, rest)| real_path(known).join(rest));
                    real.and_then(|it| TreePath::below(site.project(), &it))
                        .ok_or_else(|| CheckpointError::Outside(path.display().to_string()))
                };
                let paths = paths.iter().map(below).collect::<Result<_, _>>()?;
                Ok(Self::Rewind { to: resolve(site, history, name, *is_before)?, paths })
            }
        }
    }

    /// Every change that it would take back.
    pub fn changes(&self, history: &History) -> Vec<FileChange> {
        let mut changes = match self {
            Self::Undo(start) => history.changes_by(*start),
            Self::Rewind { to, paths } => {
                let mut changes = history.changes_between(*to, usize::MAX);
                changes.retain(|change| {
                    paths.is_empty() || paths.iter().any(|it| it.holds(&change.path))
                });
                changes
            }
        };
        changes.retain(|change| !records_a_decision(change));
        changes
    }
}

/// The decision would stand all the same, with no file to commit. A deleted file does come back.
fn records_a_decision(change: &FileChange) -> bool {
    let (path, folder) = (change.path.as_path(), Path::new(jackstay_decisions::FOLDER));
    change.after.is_some() && (path.starts_with(folder) || folder.starts_with(path))
}

/// What the asking call has changed is not known to be its own until it ends, so an undo would
/// take back the step before it instead.
fn has_just_changed_files(history: &History, caller: &AgentId) -> bool {
    let is_its = |at: &usize| history.call(*at).is_some_and(|call| call.agent == *caller);
    let latest = (0..history.checkpoints.len()).rfind(is_its);
    latest.and_then(|start| unfinished(history, start)).is_some()
}

/// The steps whose undo changed nothing, as during a stash, and whose work is in the files again.
fn come_back<'h>(history: &'h History, authors: &BTreeSet<usize>) -> HashSet<&'h str> {
    let mut found = HashSet::new();
    for (at, checkpoint) in history.checkpoints.iter().enumerate() {
        let Cause::Restoring(note) = &checkpoint.cause else { continue };
        found.retain(|id| !note.undoes.iter().any(|it| it == id));
        if !note.is_undo || authors.contains(&at) {
            continue;
        }
        let start = history.checkpoints[..at].iter().rposition(|it| it.id == note.to);
        let work = start.map(|start| history.changes_by(start)).unwrap_or_default();
        let work = HashMap::<_, _>::from_iter(work.iter().map(|it| (&it.path, it.after)));
        let later = &history.changes[history.changes.partition_point(|it| it.seen_at <= at)..];
        if later.iter().any(|it| it.author.is_none() && work.get(&it.path) == Some(&it.after)) {
            found.insert(note.to.as_str());
        }
    }
    found
}

fn last_step(
    history: &History,
    wanted: Option<&str>,
    caller: Option<&AgentId>,
) -> Result<usize, CheckpointError> {
    if caller.is_some_and(|caller| has_just_changed_files(history, caller)) {
        let message = "this call has changed files itself; to take that back, \
                       run `jackstay undo` as a call of its own";
        return Err(CheckpointError::Refused(message.to_owned()));
    }
    let is_named = |agent: &AgentId| {
        let names = [Some(full_name(agent)), Some(agent.session.clone()), agent.subagent.clone()];
        wanted.is_none_or(|wanted| names.iter().flatten().any(|name| name.starts_with(wanted)))
    };
    let authors: BTreeSet<usize> =
        history.changes.iter().filter_map(|change| change.author).collect();
    let undone = &history.undone_at(usize::MAX) - &come_back(history, &authors);
    let steps = authors
        .into_iter()
        .rev()
        .filter(|start| !undone.contains(history.checkpoints[*start].id.as_str()));
    let steps = steps.filter_map(|start| Some((start, history.call(start)?)));
    let mut steps = steps
        .filter(|(_, call)| {
            is_named(&call.agent) && (wanted.is_some() || caller.is_none_or(|it| *it == call.agent))
        })
        .filter(|(start, _)| !Goal::Undo(*start).changes(history).is_empty());
    let (start, last) = steps.next().ok_or_else(|| {
        let cut_short = (0..history.checkpoints.len()).rev().find_map(|at| unfinished(history, at));
        cut_short.map_or(CheckpointError::NothingToUndo, CheckpointError::Refused)
    })?;
    if caller.is_some_and(|caller| !is_same_run(caller, &last.agent)) {
        return Err(CheckpointError::NotItsOwn(format!(
            "that one is by {}",
            full_name(&last.agent)
        )));
    }
    let recent = steps.take_while(|(_, call)| call.step_time + AT_WORK_MS > last.step_time);
    let runs = recent
        .map(|(_, call)| call)
        .chain([last])
        .map(|call| AgentId { subagent: None, ..call.agent.clone() });
    let mut runs: BTreeSet<String> = runs.map(|run| full_name(&run)).collect();
    // One session's id may be the start of another's.
    if wanted.is_some_and(|wanted| wanted == last.agent.session || wanted == full_name(&last.agent))
    {
        runs.clear();
    }
    if runs.len() > 1 {
        Err(CheckpointError::SeveralAgents(runs.into_iter().collect()))
    } else {
        Ok(start)
    }
}

/// What to tell of a call that was interrupted or refused, if files changed after it.
pub(super) fn unfinished(history: &History, start: usize) -> Option<String> {
    let call = history.call(start).filter(|_| history.end_of(start).is_none())?;
    let next = history.changes.partition_point(|change| change.seen_at <= start);
    let mut following = history.changes[next..].iter().take_while(|it| it.seen_at == start + 1);
    following.any(|change| change.author.is_none()).then(|| {
        format!(
            "the result of `{}` never arrived, so what changed after it may be yours; \
             `jackstay rewind {} -r REASON` goes back to before it",
            call.call, history.checkpoints[start].id
        )
    })
}
