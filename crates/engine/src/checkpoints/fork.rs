//! `fork`: a new worktree that holds a checkpoint's files.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use jackstay_journal::checkpoints::{History, Placement, Source};
use jackstay_model::text::{quoted, shorten};
use jackstay_worktree::{Kind, Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

use super::plan::describe;
use super::{CheckpointError, resolve, timeline_with};
use crate::notices::Reader;

const WHY_BYTES: usize = 1000;
const MOST_CALLS: usize = 8;

pub struct ForkRequest {
    pub checkpoint: String,
    pub worktree: Option<PathBuf>,
    pub why: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Fork {
    pub checkpoint: String,
    pub worktree: PathBuf,
    /// None where the project has no repository, or had no commit.
    pub branch: Option<String>,
    /// What the first agent to start there is told.
    pub summary: String,
    /// The files that were too large to save, or could not be written.
    pub missing: Vec<TreePath>,
}

pub fn fork(site: &Site, request: &ForkRequest) -> Result<Fork, CheckpointError> {
    let timeline = timeline_with(site, &request.checkpoint)?;
    let history = timeline.history()?;
    let at = resolve(site, &history, &request.checkpoint, false)?;
    let checkpoint = &history.checkpoints[at];
    if !checkpoint.is_whole {
        return Err(CheckpointError::Refused(
            "that checkpoint holds only the files that calls changed".into(),
        ));
    }
    let beside = || {
        let name = site.project().file_name().unwrap_or_default().to_string_lossy();
        site.project().with_file_name(format!("{name}-fork-{}", checkpoint.id))
    };
    let folder = std::path::absolute(request.worktree.clone().unwrap_or_else(beside))?;
    if folder.symlink_metadata().is_ok()
        && folder.read_dir().map_or(true, |mut it| it.next().is_some())
    {
        return Err(CheckpointError::Refused(format!(
            "`{}` exists, and is not an empty folder",
            folder.display()
        )));
    }

    let (unsaved, saved): (Vec<_>, Vec<_>) =
        history.tree_at(at).into_iter().partition(|(_, it)| it.kind == Kind::Unsaved);
    let place =
        |(path, entry)| Placement { path, now: None, then: Some(entry), source: Source::Store };
    let placements: Vec<_> = saved.into_iter().map(place).collect();
    timeline.check(&placements)?;

    let mut branch = None;
    if let Some((repo, head)) = site.repo().zip(checkpoint.head.as_ref()) {
        let names = (1..).map(|number| format!("fork/{}-{number}", checkpoint.id));
        let name = names.into_iter().find(|name| repo.full_ref(name).is_none()).unwrap_or_default();
        // A rebase and `git gc` may have taken the commit, though not the files.
        let has_commit =
            git(site, site.project(), &["cat-file", "-e", &head.commit].map(OsStr::new)).is_ok();
        let start = if has_commit { &head.commit } else { "HEAD" };
        let add = ["worktree", "add", "--quiet", "--no-checkout", "-b", &name].map(OsStr::new);
        git(site, site.project(), &[&add[..], &[folder.as_os_str(), OsStr::new(start)]].concat())?;
        git(site, &folder, &["read-tree", "HEAD"].map(OsStr::new))?;
        // No checkpoint holds the scars. This fails, as it may, where none is committed.
        let scars =
            ["-c", "core.hooksPath=/dev/null", "restore", "--", jackstay_worktree::SCARS_FOLDER];
        let _ = git(site, &folder, &scars.map(OsStr::new));
        branch = Some(name);
    }
    std::fs::create_dir_all(&folder)?;
    let worktree = folder.canonicalize()?;
    let failed = timeline.place(&worktree, &placements)?.into_iter().map(|(path, _)| path);
    let missing = unsaved.into_iter().map(|(path, _)| path).chain(failed).collect();

    let why = request
        .why
        .as_ref()
        .map(|why| shorten(&jackstay_journal::redactor(site).text(why), WHY_BYTES).into_owned());
    let summary = summary(&history, at, why.as_deref());
    Reader::Worktree(&worktree).leave(&Site::locate(site.env().clone(), &worktree), &summary)?;
    Ok(Fork { checkpoint: checkpoint.id.clone(), worktree, branch, summary, missing })
}

fn git(site: &Site, folder: &Path, arguments: &[&OsStr]) -> Result<(), CheckpointError> {
    crate::git::git(site, folder, arguments).map(drop).map_err(CheckpointError::Refused)
}

fn summary(history: &History, at: usize, why: Option<&str>) -> String {
    let mut text = format!(
        "Jackstay: this worktree is a fork of the checkpoint {}.",
        quoted(&describe(history, at))
    );
    text.extend(why.map(|why| format!(" The reason: {}.", quoted(why))));
    let undone = history.undone_at(at);
    let calls = |range: std::ops::Range<usize>| {
        let changing = range.filter(|start| {
            !undone.contains(history.checkpoints[*start].id.as_str())
                && history.call(*start).is_some()
                && !history.changes_by(*start).is_empty()
        });
        changing.filter_map(|start| history.call(start)).map(|call| quoted(&call.call))
    };
    let mut done: Vec<_> = calls(0..at).rev().take(MOST_CALLS).collect();
    done.reverse();
    let tried: Vec<_> = calls(at..history.checkpoints.len()).take(MOST_CALLS).collect();
    for (heading, calls) in
        [("The last calls that led here", done), ("Tried afterwards, and left out", tried)]
    {
        text.extend((!calls.is_empty()).then(|| format!("\n{heading}: {}.", calls.join(", "))));
    }
    text
}
