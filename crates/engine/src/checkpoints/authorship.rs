//! Whether the uncommitted changes to a file are all one agent's.

use std::cell::LazyCell;
use std::fs;
use std::path::Path;

use jackstay_journal::checkpoints::History;
use jackstay_model::{AgentId, Event};
use jackstay_worktree::{ContentId, Repo, Site, TreePath};

use super::timeline_at;

/// A test of the files in the worktree where the call is made. The log is read on first use.
pub(crate) fn own_edits<'a>(site: &'a Site, event: &'a Event) -> impl Fn(&Path) -> bool + 'a {
    let worktree = LazyCell::new(|| {
        let repo = site.repo_at(&event.cwd)?;
        let timeline = timeline_at(site, repo.root(), Some(repo.clone())).ok()?;
        Some((timeline.history().ok()?, repo))
    });
    move |path| {
        worktree.as_ref().is_some_and(|(history, repo)| {
            is_own_edit(history, repo, &event.agent, path).unwrap_or(false)
        })
    }
}

/// Whether the agent's calls, each naming the file, lead from `HEAD`'s version to the present one.
fn is_own_edit(history: &History, repo: &Repo, agent: &AgentId, path: &Path) -> Option<bool> {
    let name = TreePath::below(repo.root(), path)?;
    let committed = ContentId::of(&repo.blob(repo.blob_at("HEAD", name.as_path())?)?);
    let mut content = ContentId::of(&path.is_file().then(|| fs::read(path))?.ok()?);
    for change in history.changes.iter().rev().filter(|change| change.path == name) {
        let call = history.call(change.author?)?;
        if call.agent != *agent || !call.targets.contains(&name) || change.after?.content != content
        {
            break;
        }
        content = change.before?.content;
        if content == committed {
            return Some(true);
        }
    }
    Some(false)
}
