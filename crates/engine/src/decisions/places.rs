//! A place that a decision governs, from how it is typed to how it is kept.

use std::path::{Path, PathBuf};

use jackstay_worktree::{Site, real_path, without_parents};

use super::{DecisionError, unusable};

/// A path becomes one from the worktree's top. A bare name, which holds at any depth, stays as it is.
pub(super) fn from_the_top(place: &str, cwd: &Path, site: &Site) -> Result<String, DecisionError> {
    let (top, cwd) = (site.project(), &real_path(cwd));
    let first = place.trim_start_matches('/').split('/').next().unwrap_or_default();
    let (is_dots, is_pattern) = ([".", ".."].contains(&first), first.contains(['*', '?', '[']));
    if !is_dots && !place.trim_end_matches('/').contains('/') {
        return Ok(place.to_owned());
    }
    let inside = |whole: PathBuf| {
        let (whole, others) = (real_path(&without_parents(&whole)), site.repo());
        let roots = others.iter().flat_map(|it| it.worktrees()).map(PathBuf::as_path).chain([top]);
        // One worktree may lie inside another.
        roots
            .filter_map(|it| whole.strip_prefix(it).ok())
            .min_by_key(|it| it.as_os_str().len())
            .map(Path::to_owned)
    };
    let is_at_the_top = !is_dots && top.join(first).exists();
    let found = match (place.strip_prefix("~/"), place.strip_prefix('/')) {
        (Some(rest), _) => inside(site.home().join(rest)),
        // As in `.gitignore`, a leading slash may also stand for the top.
        (_, Some(rest)) => inside(place.into())
            .or_else(|| (is_pattern || is_at_the_top).then(|| inside(top.join(rest)))?),
        _ if first == "**" || is_at_the_top && !cwd.join(first).exists() => inside(top.join(place)),
        _ => inside(cwd.join(place)),
    };
    let fix = "nothing was recorded; name a file, folder or pattern in the project";
    let found = found.ok_or_else(|| unusable(format!("`{place}` is outside the project"), fix))?;
    Ok(match found.to_string_lossy() {
        path if path.is_empty() => ".".to_owned(),
        path if path.contains('/') => path.into_owned(),
        name => format!("./{name}"),
    })
}
