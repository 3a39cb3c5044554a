//! git's effects: discarded changes, dropped commits and stashes, and forced pushes.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_model::{GitChange, Target, WorkKinds};
use jackstay_worktree::{Change, MAX_ORPHANED_COMMITS, Repo, Zone};

use crate::catalogue as rules;
use crate::judge::{Cause, Judge};
use crate::loss::{Threat, kinds_include, look_for};
use crate::policy::PathAction;

/// The default branch, where the remote has not said which it is.
const USUAL_DEFAULTS: [&str; 3] = ["main", "master", "trunk"];

/// The name under which a merge or a push keeps commits alive, as long as it succeeds.
const IF_IT_SUCCEEDS: &str = "HEAD";

type Work = (Vec<PathBuf>, WorkKinds);

/// What the call's earlier git commands have done.
#[derive(Default)]
pub struct GitState {
    saved: Vec<Work>,
    /// What the call has stashed and not popped, oldest first.
    stashed: Vec<Work>,
    /// The stash entry that was just applied.
    applied: Option<usize>,
    /// An older stash has been popped, so its work is in the tree alone.
    has_popped: bool,
    /// Refs about to go, gathered so that many cost one walk of the history.
    dropping: Option<(Arc<Repo>, Cause)>,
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
        if !matches!(change, GitChange::DropRef { .. }) {
            self.weigh_dropped_refs();
        }
        match change {
            GitChange::Save { paths, kinds } => {
                self.weigh_threats();
                self.git.saved.push((paths.clone(), *kinds));
            }
            GitChange::Stash { paths, kinds } => {
                self.git.stashed.push((paths.clone(), *kinds));
                if let Some(repo) = dir.path().and_then(|dir| self.site.repo_at(dir)) {
                    self.keep_hooks(&repo, paths, *kinds);
                }
            }
            GitChange::Unstash { entry, keeps_entry } => {
                self.unsave();
                self.git.applied = keeps_entry.then_some(*entry);
                self.git.has_popped |= !keeps_entry && self.git.stashed.pop().is_none();
            }
            GitChange::Unsettled { unsaves } => {
                if *unsaves {
                    self.unsave();
                }
                self.git.applied = None;
                self.git.added.retain(|(name, _)| name != IF_IT_SUCCEEDS);
            }
            GitChange::AddRef { name, start } => self.git.added.push((name.clone(), start.clone())),
            GitChange::AddWorktree { .. } => {}
            GitChange::Restore { files } => self.check_restored(files),
            GitChange::PushWithLease { remote, branch } => {
                self.push_with_lease(dir, remote, branch)
            }
            GitChange::Discard { .. } | GitChange::DropRef { .. } | GitChange::DropStash { .. } => {
                self.destroy(dir, change)
            }
        }
    }

    fn unsave(&mut self) {
        self.weigh_threats();
        self.git.saved.clear();
    }

    fn push_with_lease(&mut self, dir: &Target, remote: &str, branch: &str) {
        let default = dir.path().and_then(|dir| self.site.repo_at(dir)?.default_branch(remote));
        if branch.starts_with('*') {
            self.object_to_call(
                &rules::REMOTE_GIT,
                "forces a branch that is only known at run time".into(),
            );
        } else if default.map_or(USUAL_DEFAULTS.contains(&branch), |default| default == branch) {
            let what = format!("overwrites the history of {branch}, the remote's default branch");
            self.object(
                &rules::REMOTE_GIT,
                format!("forces {branch} on {remote}, with a lease, from {}", self.name(dir)),
                what,
            );
        }
    }

    fn destroy(&mut self, dir: &Target, change: &GitChange) {
        let Some(path) = dir.path() else {
            return self.unknown_target(dir, "discards git work in");
        };
        match (self.zone(path), self.site.repo_at(path), change) {
            (Zone::Temp, ..) => {}
            (Zone::Outside, ..) if self.is_opened(dir, PathAction::Delete) => {}
            (Zone::Outside, ..) => {
                let what = format!(
                    "discards git work in {}, which is outside the project",
                    self.short(path)
                );
                self.object(
                    &rules::OUTSIDE_PROJECT,
                    format!("{change} ({})", self.short(path)),
                    what,
                );
            }
            _ if !path.exists() => {}
            (_, Some(repo), GitChange::Discard { paths, kinds }) => {
                self.discard(&repo, paths, *kinds)
            }
            (_, Some(repo), GitChange::DropRef { name, replacement }) => {
                self.drop_ref(repo, name, replacement.as_deref())
            }
            (_, Some(repo), GitChange::DropStash { entry }) => self.drop_stash(&repo, *entry),
            _ => {}
        }
    }

    fn discard(&mut self, repo: &Repo, paths: &[PathBuf], kinds: WorkKinds) {
        self.keep_hooks(repo, paths, kinds);
        self.check_discarded(repo, paths, kinds);
        if self.git.has_popped && kinds.unstaged && repo.stash_count() > 0 {
            self.object_to_call(
                &rules::LOST_WORK,
                "may discard the work that was just popped from the stash".into(),
            );
        }
        self.threaten_work(paths, kinds);
    }

    fn threaten_work(&mut self, paths: &[PathBuf], kinds: WorkKinds) {
        let threats: Vec<Threat> =
            paths.iter().map(|path| Threat::of_git(self, path, kinds)).collect();
        self.threats.extend(threats);
    }

    fn drop_ref(&mut self, repo: Arc<Repo>, name: &str, replacement: Option<&str>) {
        if name.contains('*') {
            if !name.starts_with("refs/tags/") {
                self.unknown_target(&Target::at(Path::new(name)), "deletes or moves a branch by");
            }
            return;
        }
        if self
            .git
            .dropping
            .as_ref()
            .is_some_and(|(other, _)| other.common_dir() != repo.common_dir())
        {
            self.weigh_dropped_refs();
            self.git.dropped.clear();
        }
        self.git.added.retain(|(added, _)| added != name);
        self.git.added.extend(replacement.map(|start| (name.to_owned(), start.to_owned())));
        self.git
            .dropped
            .extend(repo.full_ref(name).filter(|name| !self.git.dropped.contains(name)));
        self.git.dropping = Some((repo, self.cause.clone()));
    }

    pub fn weigh_dropped_refs(&mut self) {
        let Some((repo, cause)) = self.git.dropping.take().filter(|_| !self.git.dropped.is_empty())
        else {
            return;
        };
        let kept = self
            .git
            .added
            .iter()
            .map(|(_, start)| start.clone())
            .filter(|start| repo.is_revision(start));
        let short = |name: &String| {
            name.trim_start_matches("refs/heads/").trim_start_matches("refs/tags/").to_owned()
        };
        let names = self.git.dropped.iter().map(short).collect::<Vec<_>>().join(", ");
        let orphaned = repo.orphaned_commits(&self.git.dropped, &kept.collect::<Vec<_>>());
        if let Ok(count) = &orphaned {
            self.note(|| (names.clone(), format!("commits that no other ref reaches: {count}")));
        }
        let what = match orphaned {
            Ok(0) => return,
            Ok(1) => format!("drops the only ref to an unmerged commit on {names}"),
            Ok(count) if count >= MAX_ORPHANED_COMMITS => {
                format!("drops the only ref to the unmerged history of {names}")
            }
            Ok(count) => format!("drops the only ref to {count} unmerged commits on {names}"),
            Err(error) => format!(
                "may lose the commits on {names}, and git's data cannot be read to tell: {error}"
            ),
        };
        let present = std::mem::replace(&mut self.cause, cause);
        let instead = "Merge or push the branch first, or leave it for the user.".to_owned();
        self.object_with(
            &rules::LOST_WORK,
            format!("drops the unmerged commits of {names}"),
            what,
            instead,
        );
        self.cause = present;
    }

    fn drop_stash(&mut self, repo: &Repo, entry: Option<usize>) {
        // With nothing to stash, git makes no entry, and the user's own is the one on top.
        let holds_work = |(paths, kinds): &Work| {
            repo.sweep(paths, look_for([*kinds])).map_or(true, |it| !it.is_empty())
        };
        self.git.stashed.retain(holds_work);
        let (applied, pushed) = (self.git.applied.take(), self.git.stashed.len());
        let entries =
            entry.map_or(0..pushed + repo.stash_count(), |entry| entry..entry.saturating_add(1));
        for entry in entries.filter(|entry| Some(*entry) != applied) {
            let older = entry.checked_sub(pushed).filter(|older| *older < repo.stash_count());
            if entry < pushed {
                // Stashing and dropping is a discard of what was stashed.
                self.unsave();
                let (paths, kinds) = self.git.stashed.pop().unwrap_or_default();
                self.threaten_work(&paths, kinds);
            } else if let Some(older) = older.filter(|older| !repo.stash_is_applied(*older)) {
                let subject = format!("drops stash@{{{older}}}");
                let instead = "Use `git stash pop`, or leave the stash for the user.".to_owned();
                self.object_with(
                    &rules::LOST_WORK,
                    subject.clone(),
                    format!("{subject}, whose changes are nowhere else"),
                    instead,
                );
            }
        }
    }
}
