//! Whether a changed file is work: something that neither git, a build nor the agent can make again.

use std::path::Path;

use jackstay_secrets::may_be_credential;
use jackstay_worktree::{
    Change, Look, OutputFolder, State, find_files, is_build_output, is_database, is_derived_file,
    is_ignored_output, output_folder,
};

use crate::judge::Judge;
use crate::policy::{PathAction, PathNames};

/// A folder that git knows nothing about is searched this far for something of value.
const MOST_ENTRIES: usize = 20_000;

const MANIFESTS: [&str; 6] =
    ["package.json", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "go.mod"];

impl Judge<'_> {
    pub fn is_precious(&self, change: &Change) -> bool {
        let is_precious = self.holds_work(change);
        self.note(|| {
            let state = format!("{:?}", change.state).to_lowercase();
            let worth = if is_precious { "holds work" } else { "holds nothing that would be lost" };
            (self.short(&change.path), format!("{state}, and {worth}"))
        });
        is_precious
    }

    fn holds_work(&self, change: &Change) -> bool {
        let path = change.path.as_path();
        match change.state {
            State::Missing | State::StagedDeletion => false,
            _ if self.git.is_saved(change) || self.is_given_up(path) => false,
            State::Modified if !self.is_committed(path) && self.owns(path) => false,
            State::Modified | State::Conflicted => !is_derived_file(path),
            State::Staged => !is_derived_file(path) && !self.owns(path),
            _ if self.is_output(path) => false,
            State::Repository => self.repository_holds_work(path),
            _ if change.is_dir => self.folder_holds_work(path),
            State::Ignored if is_ignored_output(path) => false,
            _ => self.file_holds_work(path),
        }
    }

    fn is_committed(&self, path: &Path) -> bool {
        self.site.repo_at(path).is_some_and(|repo| {
            path.strip_prefix(repo.root()).is_ok_and(|name| repo.blob_at("HEAD", name).is_some())
        })
    }

    fn is_given_up(&self, path: &Path) -> bool {
        !self.policy.rules.is_empty()
            && self.policy.permits(PathAction::Delete, &PathNames::of_path(self.site, path))
    }

    /// Links and empty files hold nothing.
    fn file_holds_work(&self, path: &Path) -> bool {
        path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0)
            && !is_derived_file(path)
            && !self.owns(path)
    }

    fn folder_holds_work(&self, dir: &Path) -> bool {
        let found = find_files(dir, &|dir| !is_build_output(dir), &|_| true, MOST_ENTRIES);
        found.files.iter().any(|path| !self.is_given_up(path) && self.file_holds_work(path))
            || !found.complete && !self.history().made(dir)
    }

    fn repository_holds_work(&self, root: &Path) -> bool {
        let Some(repo) = self.site.repo_at(root).filter(|repo| repo.root() == root) else {
            return self.folder_holds_work(root);
        };
        let has_own_history =
            repo.common_dir().starts_with(root) && !self.history().made(root) && {
                let mut branches = repo.refs();
                branches.retain(|name| name.starts_with("refs/heads/"));
                repo.stash_count() > 0
                    || repo.orphaned_commits(&branches, &[]).is_ok_and(|count| count > 0)
            };
        let holds_work =
            |changes: Vec<Change>| changes.iter().any(|it| it.path != root && self.is_precious(it));
        has_own_history || repo.sweep(&[root.to_owned()], Look::ALL).map_or(true, holds_work)
    }

    /// Whether the agent made the file at `path` in this run, and it is as the agent left it.
    fn owns(&self, path: &Path) -> bool {
        let owns = path.symlink_metadata().is_ok_and(|file| self.history().owns(path, &file));
        if owns {
            self.note(|| (self.short(path), "made by this agent, and unchanged since".into()));
        }
        owns
    }

    /// Whether `path` is in a folder of the project that a build fills.
    pub fn is_output(&self, path: &Path) -> bool {
        let Some(root) = self.site.root_of(path) else { return false };
        let repo = self.site.repo_at(&root);
        let is_folder = |dir: &&Path| *dir != path || path.is_dir();
        path.ancestors().take_while(|dir| *dir != root).filter(is_folder).any(|dir| {
            let is_ignored = || {
                repo.as_ref().is_some_and(|it| {
                    it.is_ignored(dir, true) || it.is_ignored(&dir.join("x"), false)
                })
            };
            let is_package =
                |dir: &Path| dir == root || MANIFESTS.iter().any(|name| dir.join(name).exists());
            let has_source = || repo.as_ref().is_some_and(|repo| repo.is_tracked(dir));
            match output_folder(dir) {
                Some(OutputFolder::Always) => true,
                Some(OutputFolder::Usually) => {
                    is_ignored() || dir.parent().is_some_and(is_package) && !has_source()
                }
                Some(OutputFolder::IfIgnored) => {
                    (is_ignored() || repo.is_none() && dir.ends_with("build"))
                        && !holds_data(dir, path)
                }
                None => dir.join("CACHEDIR.TAG").exists() || dir.join("pyvenv.cfg").exists(),
            }
        })
    }
}

/// A folder such as `tmp` or `output` is not disposable if a database or a key lies at its top.
fn holds_data(dir: &Path, path: &Path) -> bool {
    let is_data = |file: &Path| is_database(file) || may_be_credential(file);
    let has_data_at_top =
        || dir.read_dir().into_iter().flatten().flatten().any(|it| is_data(&it.path()));
    let is_build = dir.file_name().is_some_and(|name| name.to_string_lossy().contains("build"));
    !is_build && if path == dir { has_data_at_top() } else { is_data(path) }
}
