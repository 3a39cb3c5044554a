//! Has git ignore a personal settings file. That keeps it out of commits, and keeps `git stash -u`
//! and `git clean` from taking the hook away with it.

use std::path::{Path, PathBuf};

use jackstay_worktree::Site;

use super::{line_ending, terminated};

/// Starts a file that we made, which ignores itself.
const HEADER: &str = "# For this checkout alone.\n/.gitignore\n";

pub(super) fn is_needed(site: &Site, file: &Path) -> bool {
    site.repo_at(file).is_some_and(|repo| !repo.is_ignored(file, false) && !repo.is_tracked(file))
}

pub(super) fn list_for(file: &Path) -> PathBuf {
    file.with_file_name(".gitignore")
}

pub(super) fn add(list: &str, file: &Path) -> String {
    let list = if list.is_empty() { HEADER } else { list };
    format!("{}{}{}", terminated(list), pattern(file), line_ending(list))
}

pub(super) fn is_our_list(list: &str) -> bool {
    list.starts_with(HEADER)
}

pub(super) fn remove(list: &str, file: &Path) -> String {
    let lines = list.split_inclusive('\n');
    let rest: String = lines.filter(|line| line.trim_end() != pattern(file)).collect();
    if rest == HEADER { String::new() } else { rest }
}

fn pattern(file: &Path) -> String {
    format!("/{}", file.file_name().unwrap_or_default().display())
}
