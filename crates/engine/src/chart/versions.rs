//! The chart over time: `diff`, `log` and `watch`.

use std::path::Path;

use jackstay_chart::{Binder, Change, Chart, Located, diff, spelled};
use jackstay_worktree::{Environment, Site};
use schemars::JsonSchema;
use serde::Serialize;

use super::{ChartError, FileProblem, ask, find, problems};

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChartDiff {
    /// Snapshot ids.
    pub from: String,
    pub to: String,
    pub changes: Vec<DefinitionChange>,
    /// Those of the newer side, with the files that changed and are skipped.
    pub syntax_errors: Vec<FileProblem>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DefinitionChange {
    pub changes: Vec<Change>,
    pub old: Option<Located>,
    pub new: Option<Located>,
}

fn compare(old: &Chart, new: &Chart) -> ChartDiff {
    let (mut before, mut after) = (Binder::new(old), Binder::new(new));
    let found = diff(old, new);
    let is_changed =
        |path: &str| new.file_at(path).is_some_and(|file| found.files[1].contains(&file));
    let unread = problems(new).filter(|it| it.line.is_some() || is_changed(&it.path)).collect();
    let changes = found.differences.into_iter().map(|it| DefinitionChange {
        changes: it.changes,
        old: it.old.map(|def| before.locate(def)),
        new: it.new.map(|def| after.locate(def)),
    });
    let changes = changes.collect();
    ChartDiff { from: old.snapshot(), to: new.snapshot(), changes, syntax_errors: unread }
}

/// With no `new`, against the worktree.
pub fn chart_diff(old: &str, new: Option<&str>, site: &Site) -> Result<ChartDiff, ChartError> {
    ask(site, |store| {
        let is_unborn =
            old == "HEAD" && site.repo().is_some_and(|repo| repo.commit_id(old).is_none());
        if old == "HEAD" && site.repo().is_none() {
            return Err(super::no_repository());
        }
        let old = if is_unborn { Chart::of_sources([]) } else { store.version(old)? };
        if let Some(name) = new {
            return Ok(compare(&old, &store.version(name)?));
        }
        // The next diff may start where this one ends.
        let present = store.worktree()?;
        store.keep(&present);
        Ok(compare(&old, &present))
    })
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct LoggedChange {
    /// None for what is not committed yet.
    pub commit: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub time: Option<u64>,
    pub author: Option<String>,
    pub subject: Option<String>,
    pub changes: Vec<Change>,
    /// As `FILE:NAME`, after the change.
    pub name: String,
    /// The same before it, if that differs.
    pub earlier: Option<String>,
}

pub fn definition_log(
    name: &str,
    most: usize,
    site: &Site,
    cwd: &Path,
) -> Result<Vec<LoggedChange>, ChartError> {
    let no_history = || ChartError::Unusable {
        message: "this folder is no git repository, so it has no history".to_owned(),
        fix: "`jackstay blame NAME` shows which agents changed it",
    };
    let repo = site.repo().ok_or_else(no_history)?;
    ask(site, |store| {
        let chart = store.worktree()?;
        let target = find(&mut Binder::new(&chart), name, site, cwd)?;
        let events = store.log(&repo, &chart, target[target.len() - 1], most)?.into_iter();
        let logged = events.map(|event| LoggedChange {
            time: event.commit.as_ref().map(|it| it.time),
            author: event.commit.as_ref().map(|it| it.author.clone()),
            subject: event.commit.as_ref().map(|it| it.subject.clone()),
            commit: event.commit.map(|it| it.id),
            changes: event.changes,
            name: spelled(&event.address),
            earlier: event.earlier.as_ref().map(spelled),
        });
        Ok(logged.collect())
    })
}

/// Gives what has changed in a worktree each time that it is asked.
pub struct Watcher<'a> {
    env: &'a Environment,
    folder: &'a Path,
    last: Chart,
}

impl<'a> Watcher<'a> {
    pub fn start(env: &'a Environment, folder: &'a Path) -> Result<Self, ChartError> {
        Ok(Self {
            env,
            folder,
            last: ask(&Site::locate(env.clone(), folder), |store| Ok(store.worktree()?))?,
        })
    }

    pub fn snapshot(&self) -> String {
        self.last.snapshot()
    }

    /// None if no definition, and no syntax error, has changed.
    pub fn look(&mut self) -> Result<Option<ChartDiff>, ChartError> {
        // A site remembers what it has read of git's, so each look has its own.
        let (found, now) = ask(&Site::locate(self.env.clone(), self.folder), |store| {
            let now = store.worktree()?;
            Ok(((now.snapshot() != self.last.snapshot()).then(|| compare(&self.last, &now)), now))
        })?;
        self.last = now;
        Ok(found)
    }
}
