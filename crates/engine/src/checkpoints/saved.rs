//! `checkpoint save`, `list`, `diff` and `prune`, and the list of past rewinds.

use std::time::Duration;

use jackstay_journal::checkpoints::{Aim, Cause, Head, History, Keep, Phase, Pruned};
use jackstay_rules::Policy;
use jackstay_worktree::{Kind, Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

use super::plan::describe;
use super::{
    CheckpointError, Differ, FileDiff, PATIENCE, is_boundless, resolve, retention, timeline,
    timeline_with, timelines,
};
use crate::agents::full_name;

const LABEL_BYTES: usize = 200;

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Checkpoint")]
pub struct Saved {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub is_named: bool,
    /// Its label, or what it came before or after.
    pub subject: String,
    pub agent: Option<String>,
    pub head: Option<Head>,
    /// How many files differ from the checkpoint before it.
    pub changed: usize,
    /// False where only the targets of calls are saved.
    pub is_whole: bool,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PastRestore {
    pub saved_as: String,
    pub time: u64,
    /// `undo` or `rewind`.
    pub operation: &'static str,
    pub to: String,
    pub reason: String,
    pub is_finished: bool,
}

fn listed(history: &History) -> Vec<Saved> {
    let mut changed = vec![0; history.checkpoints.len()];
    for change in &history.changes {
        changed[change.seen_at] += usize::from(
            [change.before, change.after].iter().flatten().any(|it| it.kind != Kind::Folder),
        );
    }
    let mut agents = vec![None; changed.len()];
    for (start, call) in (0..changed.len()).filter_map(|at| Some((at, history.call(at)?))) {
        [start]
            .into_iter()
            .chain(history.end_of(start))
            .for_each(|at| agents[at] = Some(full_name(&call.agent)));
    }
    let all = history.checkpoints.iter().zip(agents).enumerate();
    all.map(|(at, (checkpoint, agent))| Saved {
        id: checkpoint.id.clone(),
        time: checkpoint.time,
        is_named: matches!(checkpoint.cause, Cause::Named(_)),
        subject: describe(history, at),
        agent,
        head: checkpoint.head.clone(),
        changed: changed[at],
        is_whole: checkpoint.is_whole,
    })
    .collect()
}

/// Oldest first.
pub fn checkpoints(site: &Site) -> Result<Vec<Saved>, CheckpointError> {
    let (timelines, mut all) = (timelines(site), Vec::new());
    for timeline in &timelines {
        all.extend(listed(&timeline.history()?));
    }
    // One log is in order even if the clock was set back.
    if timelines.len() > 1 {
        all.sort_by_key(|it| it.time);
    }
    Ok(all)
}

/// Also gives the files that could not be saved.
pub fn save_checkpoint(
    site: &Site,
    label: &str,
) -> Result<(Saved, Vec<TreePath>), CheckpointError> {
    let label = jackstay_journal::redactor(site).text(label.trim()).into_owned();
    if label.is_empty() || label.len() > LABEL_BYTES {
        return Err(CheckpointError::Refused(format!("a label has 1 to {LABEL_BYTES} bytes")));
    }
    let timeline = timeline(site)?;
    let writer = timeline.lock(PATIENCE)?;
    let history = timeline.history()?;
    if history
        .checkpoints
        .iter()
        .any(|it| matches!(&it.cause, Cause::Named(used) if *used == label))
    {
        return Err(CheckpointError::Refused(format!("a checkpoint is called `{label}` already")));
    }
    let names: Vec<TreePath> = history
        .present
        .into_keys()
        .filter(|_| history.checkpoints.last().is_some_and(|it| !it.is_whole))
        .collect();
    let is_boundless = is_boundless(site, timeline.root());
    let mut scan =
        writer.scan(&Aim { names: &names, phase: Phase::Asked, is_boundless, ..Aim::default() })?;
    writer.commit(&mut scan, Cause::Named(label))?;
    let history = timeline.history()?;
    let unsaved = history.present.iter().filter(|(_, entry)| entry.kind == Kind::Unsaved);
    let unsaved = unsaved.map(|(path, _)| path.clone()).collect();
    Ok((listed(&history).pop().ok_or(CheckpointError::Stale)?, unsaved))
}

/// From one checkpoint or step to another, or to the files as they are now.
pub fn checkpoint_diff(
    site: &Site,
    from: &str,
    to: Option<&str>,
) -> Result<Vec<FileDiff>, CheckpointError> {
    let timeline = timeline_with(site, from)?;
    let mut history = timeline.history()?;
    let from = resolve(site, &history, from, false)?;
    let to = match to {
        Some(name) => resolve(site, &history, name, false)?,
        None => {
            let names: Vec<_> =
                history.changes_between(from, usize::MAX).into_iter().map(|it| it.path).collect();
            let is_boundless = is_boundless(site, timeline.root());
            history = history.up_to(&timeline.look(&Aim {
                names: &names,
                is_boundless,
                ..Aim::default()
            })?);
            history.checkpoints.len() - 1
        }
    };
    let mut differ = Differ::new(site, &timeline)?;
    let diffs = history.changes_between(from.min(to), from.max(to)).into_iter().filter_map(|it| {
        let (before, after) = if from < to { (it.before, it.after) } else { (it.after, it.before) };
        differ.of(&it.path, before, after)
    });
    Ok(diffs.collect())
}

/// Applies the retention now, or keeps only `age`, and removes the named checkpoints in `labels`.
pub fn prune_checkpoints(
    site: &Site,
    age: Option<Duration>,
    labels: &[String],
    is_dry: bool,
) -> Result<Pruned, CheckpointError> {
    let timeline = labels.first().map_or_else(|| timeline(site), |it| timeline_with(site, it))?;
    let writer = timeline.lock(PATIENCE)?;
    let history = timeline.history()?;
    let id = |label: &String| match &history.checkpoints[resolve(site, &history, label, false)?] {
        named if matches!(named.cause, Cause::Named(_)) => Ok(named.id.clone()),
        _ => Err(CheckpointError::Refused(format!("`{label}` is automatic, and goes by its age"))),
    };
    let ids: Vec<String> = labels.iter().map(id).collect::<Result<_, _>>()?;
    let usual = retention(&Policy::load(site));
    Ok(writer.prune(
        &Keep { age: age.unwrap_or(usual.age), not_these: &ids, ..usual },
        false,
        is_dry,
    )?)
}

/// Oldest first.
pub fn past_restores(site: &Site) -> Result<Vec<PastRestore>, CheckpointError> {
    let history = timeline(site)?.history()?;
    let restores = history.checkpoints.iter().enumerate().filter_map(|(at, checkpoint)| {
        let Cause::Restoring(note) = &checkpoint.cause else { return None };
        Some(PastRestore {
            saved_as: checkpoint.id.clone(),
            time: checkpoint.time,
            operation: if note.is_undo { "undo" } else { "rewind" },
            to: note.to.clone(),
            reason: note.reason.clone(),
            is_finished: history.end_of(at).is_some(),
        })
    });
    Ok(restores.collect())
}
