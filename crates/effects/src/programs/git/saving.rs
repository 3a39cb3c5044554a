//! git commands that put work into the index, a commit or a stash, or take it out of one.

use std::path::PathBuf;

use jackstay_model::{GitChange, Reading, WorkKinds};
use jackstay_secrets::{credential, may_be_credential};
use jackstay_worktree::Look;

use super::Git;
use super::tree::{NONE, UNSTAGED, covers};
use crate::machine::Follow;
use crate::marks;

impl Git<'_, '_> {
    pub(super) fn add(&mut self) {
        let args = self.args("", "--all --update --force --dry-run");
        if args.has("-n --dry-run -p --patch -N --intent-to-add")
            || args.operands.is_empty() && !args.has("-A --all -u --update")
        {
            return;
        }
        for path in &args.operands {
            let spots = self.machine.spots(path, Follow::NotLast);
            let Some(spot) =
                spots.iter().find(|it| self.machine.credential_at(&it.target).is_some())
            else {
                continue;
            };
            let is_tracked =
                self.repo().zip(spot.path.as_ref()).is_some_and(|(repo, it)| repo.is_tracked(it));
            if !is_tracked {
                self.machine.read_as(path, Reading::Copied);
            }
        }
        let kinds = WorkKinds { untracked: !args.has("-u --update"), ..UNSTAGED };
        let (untracked, ignored) = (kinds.untracked, args.has("-f --force"));
        self.note_added(&args.operands, Look { unstaged: true, staged: false, untracked, ignored });
        if kinds.untracked {
            self.note_added_credentials(&args.operands, ignored);
        }
        let paths = self.saved_paths(&args.operands);
        self.machine.memory.git.added.push((paths, kinds));
    }

    /// A folder brings along the credential files that git has not been told to ignore.
    fn note_added_credentials(&mut self, pathspecs: &[&str], is_forced: bool) {
        let names_files = !pathspecs.is_empty()
            && pathspecs.iter().all(|it| !it.starts_with(':') && !self.machine.is_dir(it));
        let Some(repo) = self.repo().filter(|_| !names_files) else { return };
        let (excluded, included) = self.patterns(pathspecs);
        let paths: Vec<PathBuf> = included.iter().map(PathBuf::from).collect();
        let look = Look { untracked: true, ignored: is_forced, ..Look::default() };
        let added =
            repo.sweep(&paths, look).unwrap_or_default().into_iter().map(|change| change.path);
        let is_credential = |it: &PathBuf| {
            may_be_credential(it) && credential(it, self.machine.site.home()).is_some()
        };
        let found = added.filter(|it| is_credential(it) && !covers(&excluded, it)).collect();
        self.machine.note_swept(found, "`{}` to .gitignore");
    }

    /// Only plain paths are counted as saved.
    fn saved_paths(&mut self, pathspecs: &[&str]) -> Vec<PathBuf> {
        let (excluded, included) = self.patterns(pathspecs);
        let is_plain = excluded.is_empty() && pathspecs.iter().all(|it| marks::is_known(it));
        included.into_iter().filter(|_| is_plain).map(PathBuf::from).collect()
    }

    /// Records what goes into a commit or a stash, if it is sure to be made.
    fn save(&mut self, pathspecs: &[&str], kinds: WorkKinds) {
        let mut saved = vec![(self.saved_paths(pathspecs), kinds)];
        if pathspecs.is_empty() {
            saved.append(&mut self.machine.memory.git.added);
        }
        for (paths, kinds) in
            saved.into_iter().filter(|_| !self.machine.in_doubt).collect::<Vec<_>>()
        {
            self.emit(GitChange::Save { paths, kinds });
        }
    }

    pub(super) fn commit(&mut self) {
        let args = self.args(
            "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer",
            "--all --dry-run",
        );
        for path in args.values("-F --file").into_iter().filter(|path| *path != "-") {
            self.machine.read_as(path, Reading::Copied);
        }
        self.machine.note_leak(
            &marks::sources(args.values("-m --message")).into(),
            jackstay_model::Leak::Sent,
        );
        if !args.has("--dry-run -p --patch") {
            let unstaged = args.has("-a --all") || !args.operands.is_empty();
            self.save(&args.operands, WorkKinds { unstaged, staged: true, ..NONE });
            let has_hook = |repo: std::sync::Arc<jackstay_worktree::Repo>| {
                ["pre-commit", "commit-msg"]
                    .iter()
                    .any(|name| repo.common_dir().join("hooks").join(name).exists())
            };
            if !args.has("-n --no-verify")
                && (self.repo().is_some_and(has_hook) || self.setting("core.hooksPath").is_some())
            {
                self.rely_on_success(true);
            }
        }
    }

    pub(super) fn stash(&mut self) {
        let args = self.args("-m --message", "--include-untracked --all --staged --patch");
        let verb = if args.dashes == Some(0) { "" } else { args.operand(0) };
        match verb {
            "" | "push" | "save" if !args.has("-p --patch -k --keep-index") => {
                let pathspecs = if verb == "save" {
                    &[]
                } else {
                    args.operands_from(usize::from(verb == "push"))
                };
                let (ignored, unstaged) = (args.has("-a --all"), !args.has("-S --staged"));
                let untracked = ignored || args.has("-u --include-untracked");
                let kinds = WorkKinds { unstaged, staged: true, untracked, ignored };
                let paths = self.paths(pathspecs, kinds, &[]);
                let kinds_taken =
                    WorkKinds { untracked: untracked || self.has_added_files(), ..kinds };
                self.save(pathspecs, kinds);
                self.machine.memory.git.stashed =
                    Some(Look { untracked, ignored, ..Look::default() });
                // There is no stashing before the first commit.
                if self.repo().is_some_and(|repo| !repo.is_revision("HEAD")) {
                    self.rely_on_success(true);
                }
                self.emit(GitChange::Stash { paths, kinds: kinds_taken });
            }
            "pop" | "apply" | "branch" => {
                let entry = stash_entry(args.operand(1)).unwrap_or(0);
                self.emit(GitChange::Unstash { entry, keeps_entry: verb == "apply" });
                self.rely_on_success(false);
            }
            "show" => self.show_stash(),
            "drop" => self.emit(GitChange::DropStash { entry: stash_entry(args.operand(1)) }),
            "clear" => self.emit(GitChange::DropStash { entry: None }),
            _ => {}
        }
    }
}

/// None if it is named in a way that we do not follow.
fn stash_entry(name: &str) -> Option<usize> {
    let number = name.trim_start_matches("stash@{").trim_end_matches('}');
    if number.is_empty() { Some(0) } else { number.parse().ok() }
}
