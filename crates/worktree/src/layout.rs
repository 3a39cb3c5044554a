//! Where a repository's folders are, found without reading its config.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

/// The real paths of one worktree and its git data.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    pub root: PathBuf,
    pub git_dir: PathBuf,
    pub common_dir: PathBuf,
}

impl Layout {
    /// The layout of the worktree whose top is the real path `root`, if there is one.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let git_dir = if fs::symlink_metadata(&dot_git).ok()?.is_dir() {
            dot_git
        } else if dot_git.is_dir() {
            dot_git.canonicalize().ok()?
        } else {
            follow_pointer(&dot_git, "gitdir: ")?
        };
        fs::symlink_metadata(git_dir.join("HEAD")).ok()?;
        let common_dir =
            follow_pointer(&git_dir.join("commondir"), "").unwrap_or_else(|| git_dir.clone());
        Some(Self { root: root.to_owned(), git_dir, common_dir })
    }

    /// The roots of the main worktree and of every linked one that still points back here.
    pub fn worktrees(&self) -> Vec<PathBuf> {
        let linked = fs::read_dir(self.common_dir.join("worktrees")).into_iter().flatten();
        let linked =
            linked.filter_map(|entry| follow_pointer(&entry.ok()?.path().join("gitdir"), ""));
        // A bare repository has no index, and the folder around it holds no files of its own.
        let main = self.common_dir.join("index").exists().then(|| self.common_dir.clone());
        let mut roots: Vec<PathBuf> = main
            .into_iter()
            .chain(linked)
            .filter_map(|dot_git| Self::at(dot_git.parent()?))
            .filter(|other| other.common_dir == self.common_dir)
            .map(|other| other.root)
            .chain([self.root.clone()])
            .collect();
        roots.sort();
        roots.dedup();
        roots
    }
}

/// The real path named by one of git's one-line pointer files.
fn follow_pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let content = read_regular_file(file)?;
    let target = content.strip_prefix(prefix.as_bytes())?.trim_ascii_end();
    file.parent()?.join(OsStr::from_bytes(target)).canonicalize().ok()
}

/// Reads a file unless it is a pipe or a device, which could keep a hook waiting for ever.
pub(crate) fn read_regular_file(path: &Path) -> Option<Vec<u8>> {
    path.is_file().then(|| fs::read(path).ok())?
}

/// Resolves links in as much of `path` as exists, and appends the rest.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
    let existing = path.ancestors().find_map(|ancestor| {
        Some((ancestor.canonicalize().ok()?, path.strip_prefix(ancestor).ok()?))
    });
    existing.map(|(real, rest)| without_parents(&real.join(rest))).unwrap_or(path)
}

/// Removes `.` and `..` without looking at the disk.
pub fn without_parents(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(tidy.pop()),
            Component::CurDir => {}
            _ => tidy.push(component),
        }
    }
    tidy
}
