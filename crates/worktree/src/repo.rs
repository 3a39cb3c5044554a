//! One worktree of a git repository.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::Environment;
use crate::layout::Layout;

/// One worktree of a git repository, read lazily and never written.
#[derive(Debug)]
pub struct Repo {
    layout: Layout,
    worktrees: OnceLock<Vec<PathBuf>>,
}

impl Repo {
    pub(crate) fn new(layout: Layout, _env: Environment) -> Self {
        Self { layout, worktrees: OnceLock::new() }
    }

    pub fn root(&self) -> &Path {
        &self.layout.root
    }

    pub fn git_dir(&self) -> &Path {
        &self.layout.git_dir
    }

    pub fn common_dir(&self) -> &Path {
        &self.layout.common_dir
    }

    pub fn worktrees(&self) -> &[PathBuf] {
        self.worktrees.get_or_init(|| self.layout.worktrees())
    }
}
