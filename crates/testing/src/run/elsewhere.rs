//! Notices tests that run another worktree's copy of the code.
//!
//! An editable install or a linked package leads to the checkout in which it was made. In any other
//! worktree the tests then pass, whatever is changed there.

use std::path::Path;

use crate::log::Line;
use crate::present::Present;

/// Why the run says nothing about this worktree, if that is so.
pub(super) fn trouble(logs: &[Vec<Line>], present: &Present) -> Option<String> {
    let repo = present.site.repo().filter(|it| it.worktrees().len() > 1)?;
    let is_stray = |path: &Path| {
        // One worktree may lie inside another.
        let roots = repo.worktrees().iter().filter(|root| path.starts_with(root));
        let root = roots.max_by_key(|root| root.as_os_str().len());
        let inside =
            root.filter(|root| *root != repo.root()).and_then(|it| path.strip_prefix(it).ok());
        inside.and_then(Path::to_str).is_some_and(|it| present.files.listed_content(it).is_some())
    };
    let mut paths = logs.iter().flatten().flat_map(|line| &line.places).map(|(path, _)| path);
    let stray = paths.find(|path| is_stray(path.as_ref()))?;
    Some(format!(
        "the tests ran `{stray}` from another worktree, and not this one's copy; \
         install the project here, in a `.venv` or `node_modules` of this worktree's own"
    ))
}
