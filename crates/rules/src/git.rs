//! git's effects: discarded changes, dropped commits and stashes, and forced pushes.

use std::path::{Path, PathBuf};

use jackstay_model::{GitChange, Target, WorkKinds};
use jackstay_worktree::{Change, MAX_ORPHANED_COMMITS, Repo, Zone};

use crate::catalogue as rules;
use crate::judge::Judge;
use crate::loss::{Threat, kinds_include};

/// The default branch, where the remote has not said which it is.
const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];

/// What the call's earlier git commands have done.
#[derive(Default)]
pub struct GitState {
    saved: Vec<(Vec<PathBuf>, WorkKinds)>,
    /// Stash entries that the call has pushed and not popped.
    stashed: usize,
    applied_top: bool,
    dropped: Vec<String>,
    /// New refs, each with the revision that it keeps alive.
    added: Vec<(String, String)>,
}

impl GitState {
    pub fn is_saved(&self, change: &Change) -> bool {
        self.saved.iter().any(|(paths, kinds)| {
            kinds_include(*kinds, change.state)
                && paths.iter().any(|path| change.path.starts_with(path))
        })
    }
}

impl Judge<'_> {
    pub fn git_change(&mut self, dir: &Target, change: &GitChange) {
        match change {
            GitChange::Save { paths, kinds } => {
                self.weigh_threats();
                self.git.saved.push((paths.clone(), *kinds));
            }
            GitChange::Stash { paths, kinds } => {
                self.git.stashed += 1;
                if let Some(repo) = dir.path().and_then(|dir| self.site.repo_at(dir)) {
                    self.keep_hooks(&repo, paths, *kinds);
                }
            }
            GitChange::Unstash { keeps_entry } => {
                self.weigh_threats();
                self.git.saved.clear();
                self.git.applied_top = *keeps_entry;
                self.git.stashed = self.git.stashed.saturating_sub(usize::from(!keeps_entry));
            }
            GitChange::AddRef { name, start } => self.git.added.push((name.clone(), start.clone())),
            GitChange::AddWorktree { .. } => {}
            GitChange::PushWithLease { remote, branch } => {
                self.push_with_lease(dir, remote, branch)
            }
            GitChange::Discard { .. } | GitChange::DropRef { .. } | GitChange::DropStash { .. } => {
                self.destroy(dir, change)
            }
        }
    }

    fn push_with_lease(&mut self, dir: &Target, remote: &str, branch: &str) {
        let default = dir.path().and_then(|dir| self.site.repo_at(dir)?.default_branch(remote));
        if branch.starts_with('*') {
            self.object(
                &rules::REMOTE_GIT,
                "forces a branch that is only known at run time".to_owned(),
            );
        } else if default.map_or(USUAL_DEFAULTS.contains(&branch), |default| default == branch) {
            self.object(
                &rules::REMOTE_GIT,
                format!("overwrites the history of {branch}, the remote's default branch"),
            );
        }
    }

    fn destroy(&mut self, dir: &Target, change: &GitChange) {
        let Some(path) = dir.path() else {
            return self.unknown_target(dir, "discards git work in");
        };
        match (self.zone(path), self.site.repo_at(path), change) {
            (Zone::Temp, ..) => {}
            (Zone::Outside, ..) => {
                self.object(
                    &rules::OUTSIDE_PROJECT,
                    format!(
                        "discards git work in {}, which is outside the project",
                        self.short(path)
                    ),
                );
            }
            _ if !path.exists() => {}
            (_, Some(repo), GitChange::Discard { paths, kinds }) => {
                self.keep_hooks(&repo, paths, *kinds);
                let threats: Vec<Threat> =
                    paths.iter().map(|path| Threat::of_git(self, path, *kinds)).collect();
                self.threats.extend(threats);
            }
            (_, Some(repo), GitChange::DropRef { name, replacement }) => {
                self.drop_ref(&repo, name, replacement.as_deref())
            }
            (_, Some(repo), GitChange::DropStash { entry }) => self.drop_stash(&repo, *entry),
            _ => {}
        }
    }

    fn drop_ref(&mut self, repo: &Repo, name: &str, replacement: Option<&str>) {
        if name.contains('*') {
            if !name.starts_with("refs/tags/") {
                self.unknown_target(&Target::at(Path::new(name)), "deletes or moves a branch by");
            }
            return;
        }
        self.git.added.retain(|(added, _)| added != name);
        self.git.dropped.extend(repo.full_ref(name));
        if self.git.dropped.is_empty() {
            return;
        }
        let kept = self.git.added.iter().map(|(_, start)| start.as_str()).chain(replacement);
        let kept: Vec<String> =
            kept.filter(|start| repo.is_revision(start)).map(str::to_owned).collect();
        let short = name.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/");
        let what = match repo.orphaned_commits(&self.git.dropped, &kept) {
            Ok(0) => return,
            Ok(1) => format!("drops the only ref to an unmerged commit on {short}"),
            Ok(count) if count >= MAX_ORPHANED_COMMITS => {
                format!("drops the only ref to the unmerged history of {short}")
            }
            Ok(count) => format!("drops the only ref to {count} unmerged commits on {short}"),
            Err(error) => format!(
                "may lose the commits on {short}, and git's data cannot be read to tell: {error}"
            ),
        };
        self.object_with(
            &rules::LOST_WORK,
            what,
            "Merge or push the branch first, or leave it for the user.".to_owned(),
        );
    }

    fn drop_stash(&mut self, repo: &Repo, entry: Option<usize>) {
        let is_applied = std::mem::take(&mut self.git.applied_top);
        let pushed = self.git.stashed;
        let (first, count) = entry.map_or((0, pushed + repo.stash_count()), |entry| (entry, 1));
        for entry in
            (first..first.saturating_add(count)).filter(|entry| !(*entry == 0 && is_applied))
        {
            if entry < pushed {
                // Stashing and dropping is a discard of what was stashed.
                self.weigh_threats();
                for (paths, kinds) in std::mem::take(&mut self.git.saved) {
                    let threats: Vec<Threat> =
                        paths.iter().map(|path| Threat::of_git(self, path, kinds)).collect();
                    self.threats.extend(threats);
                }
            } else if entry - pushed < repo.stash_count() && !repo.stash_is_applied(entry - pushed)
            {
                let what =
                    format!("drops stash@{{{}}}, whose changes are nowhere else", entry - pushed);
                return self.object_with(
                    &rules::LOST_WORK,
                    what,
                    "Use `git stash pop`, or leave the stash for the user.".to_owned(),
                );
            }
        }
        self.git.stashed = pushed.saturating_sub(count);
    }
}
