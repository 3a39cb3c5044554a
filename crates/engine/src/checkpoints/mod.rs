//! Saving a worktree's files around each call, and bringing them back.

mod calls;
mod diff;
mod forget;
mod fork;
mod goal;
mod plan;
mod reach;
mod restore;
mod saved;

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jackstay_journal::FindError;
use jackstay_journal::checkpoints::{Cause, History, Keep, Timeline};

use jackstay_rules::Policy;
use jackstay_worktree::{Repo, Site};

pub(crate) use calls::{
    Finished, after_call, before_call, expect_call, has_changed_since, timeline_of,
};
pub(crate) use diff::Differ;
pub use diff::FileDiff;
pub(crate) use forget::{forget_quoted_text, forget_quotes_of_run};
pub use fork::{Fork, ForkRequest, fork};
pub use plan::{Asker, FileStep, Plan, RestoreRequest, Restoring, Treatment};
pub use restore::{Restored, apply_restore, path_argument, plan_restore};
pub use saved::{
    PastRestore, Saved, checkpoint_diff, checkpoints, past_restores, prune_checkpoints,
    save_checkpoint,
};

use crate::agents::is_same_run;
use crate::names::{LIKELY, likeness};

/// How long a command waits for a hook that is taking a checkpoint.
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, thiserror::Error)]
pub enum CheckpointError {
    #[error("no checkpoint or step here is called `{name}`")]
    NotFound { name: String, nearest: Option<String> },
    #[error("the ids of several checkpoints or steps start with `{0}`")]
    Ambiguous(String),
    #[error("no checkpoint of this worktree is as old as that step")]
    TooOld,
    #[error("no step that changed files is left to undo in this worktree")]
    NothingToUndo,
    #[error("several agents are at work here: {}", .0.join(", "))]
    SeveralAgents(Vec<String>),
    #[error("an agent may only take back its own steps, and {0}")]
    NotItsOwn(String),
    #[error("`{0}` is outside this worktree")]
    Outside(String),
    #[error("the files changed after they were shown")]
    Stale,
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Io(#[from] io::Error),
}

/// The checkpoints of the project's worktree. Where the temp folder has stood in for the state
/// folder, those that were added to last.
pub(crate) fn timeline(site: &Site) -> io::Result<Timeline> {
    timeline_at(site, site.project(), site.repo())
}

/// The same for any of its worktrees.
pub(crate) fn timeline_at(
    site: &Site,
    root: &Path,
    repo: Option<Arc<Repo>>,
) -> io::Result<Timeline> {
    let in_state = |state: &Path| Timeline::new(state, root, repo.clone());
    let existing = site.existing_state_dirs();
    match existing.iter().map(|state| in_state(state)).max_by_key(Timeline::last_added_to) {
        Some(timeline) if timeline.last_added_to().is_some() => Ok(timeline),
        _ => Ok(in_state(&site.state_dir()?)),
    }
}

/// Those in the state folder and in its stand-in, the one that was added to last at the end.
fn timelines(site: &Site) -> Vec<Timeline> {
    let in_state = |state: &PathBuf| Timeline::new(state, site.project(), site.repo());
    let mut all = Vec::from_iter(site.existing_state_dirs().iter().map(in_state));
    all.sort_by_key(Timeline::last_added_to);
    all
}

/// The one that has the checkpoint or the step called `name`, or else the usual one.
fn timeline_with(site: &Site, name: &str) -> io::Result<Timeline> {
    let has_it = |history: History| {
        let Ok(at) = resolve(site, &history, name, true) else { return false };
        // Any history has a checkpoint that is near to a step.
        jackstay_journal::find_step(site, name).ok().is_none_or(|step| {
            history.call(at).is_some_and(|it| step.is_call_at(&it.agent, it.step_time))
        })
    };
    let several = Some(timelines(site)).filter(|all| all.len() > 1);
    let found = several.into_iter().flatten().rfind(|it| it.history().is_ok_and(has_it));
    found.map_or_else(|| timeline(site), Ok)
}

/// A home or temp folder, or one above it, holds far more than a project.
pub(crate) fn is_boundless(site: &Site, root: &Path) -> bool {
    site.home().starts_with(root) || site.temp_dirs().iter().any(|temp| temp.starts_with(root))
}

fn retention(policy: &Policy) -> Keep<'static> {
    let age = Duration::from_secs(policy.retention.checkpoint_days.saturating_mul(24 * 60 * 60));
    Keep {
        age,
        bytes: policy.retention.checkpoint_megabytes.saturating_mul(1 << 20),
        not_these: &[],
    }
}

/// The checkpoint that `name` stands for: a label, the start of its id, or the start of a step's.
/// A step stands for the state that it left, or with `is_before` for the one that it found.
fn resolve(
    site: &Site,
    history: &History,
    name: &str,
    is_before: bool,
) -> Result<usize, CheckpointError> {
    const FEWEST_DIGITS: usize = 4;
    let all = &history.checkpoints;
    let is_labelled = |cause: &Cause| matches!(cause, Cause::Named(label) if label == name);
    if let Some(at) = all.iter().rposition(|it| !name.is_empty() && is_labelled(&it.cause)) {
        return Ok(at);
    }
    let prefix = name.to_ascii_lowercase();
    let mut by_id = (0..all.len())
        .filter(|at| prefix.len() >= FEWEST_DIGITS && all[*at].id.starts_with(&prefix));
    let step = match (by_id.next(), by_id.next(), jackstay_journal::find_step(site, name)) {
        (Some(at), None, Err(FindError::NotFound(_))) => return Ok(at),
        (None, _, Ok(step)) => step,
        (None, _, Err(FindError::NotFound(_))) => {
            let labels = all.iter().filter_map(|it| match &it.cause {
                Cause::Named(label) => Some(label.as_str()),
                _ => None,
            });
            let nearest = labels.map(|it| (likeness(it, name), it)).filter(|it| it.0 > LIKELY);
            let nearest = nearest.max_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1.to_owned());
            return Err(CheckpointError::NotFound { name: name.to_owned(), nearest });
        }
        _ => return Err(CheckpointError::Ambiguous(name.to_owned())),
    };
    if step.is_imported {
        return Err(CheckpointError::Refused(
            "that step was imported, so no checkpoint goes with it".into(),
        ));
    }
    let is_its_call =
        |at: &usize| history.call(*at).is_some_and(|it| step.is_call_at(&it.agent, it.step_time));
    match (0..all.len()).rfind(is_its_call) {
        Some(start) if is_before => Ok(start),
        Some(start) => Ok(history.end_of(start).unwrap_or(start)),
        None if Path::new(&step.worktree) != site.project()
            && Path::new(&step.worktree).exists() =>
        {
            Err(CheckpointError::Refused(format!(
                "that step was made in `{}`; run this there",
                step.worktree
            )))
        }
        // It changed nothing. A prompt opens a turn, so the user's edits up to it belong with it.
        None => {
            let last = all.iter().rposition(|it| it.time <= step.time);
            let next = last.map_or(0, |at| at + 1);
            let follows = history.call(next).is_some_and(|it| is_same_run(&it.agent, &step.agent));
            follows.then_some(next).or(last).ok_or(CheckpointError::TooOld)
        }
    }
}

/// Whether a rewind or a fork here would take `name`.
pub(crate) fn has_checkpoint(site: &Site, name: &str) -> bool {
    let history = timeline_with(site, name).and_then(|it| it.history());
    history.is_ok_and(|history| resolve(site, &history, name, false).is_ok())
}
