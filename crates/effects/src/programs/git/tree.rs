//! git commands that change the working tree.

use std::path::{Path, PathBuf};

use jackstay_model::{GitChange, Hazard, WorkKinds, WriteMode};
use jackstay_worktree::Look;

use super::Git;
use crate::machine::{Follow, Kind, Machine, has_wildcard, matches};
use crate::marks;
use crate::programs::archives::is_excluded;
use crate::programs::patches;

const WILDCARDS: [char; 3] = ['*', '?', '['];

pub const NONE: WorkKinds =
    WorkKinds { unstaged: false, staged: false, untracked: false, ignored: false };
pub const UNSTAGED: WorkKinds = WorkKinds { unstaged: true, ..NONE };
pub const TRACKED: WorkKinds = WorkKinds { staged: true, ..UNSTAGED };

/// Reversing a `git diff` from the same call is a checkout by other means.
pub fn revert_fresh_diff(machine: &mut Machine, patch: &str) {
    if let Some(pathspecs) =
        machine.memory.git.diffed.clone().filter(|_| patch.contains(marks::TREE_DIFF))
    {
        let pathspecs: Vec<&str> = pathspecs.iter().map(String::as_str).collect();
        Git { machine, arguments: &[] }.discard(&pathspecs, UNSTAGED);
    }
}

impl Git<'_, '_> {
    /// With no pathspecs, in the whole tree.
    pub(super) fn discard(&mut self, pathspecs: &[&str], kinds: WorkKinds) {
        self.discard_sparing(pathspecs, kinds, &[]);
    }

    fn discard_sparing(&mut self, pathspecs: &[&str], mut kinds: WorkKinds, spared: &[&str]) {
        kinds.untracked |= kinds.staged && self.has_added_files();
        self.machine.note_remote_change("discards the changes in", ".");
        let paths = self.paths(pathspecs, kinds, spared);
        self.emit(GitChange::Discard { paths, kinds });
    }

    /// Files that this call has added are untracked on disk, but staged by now.
    pub(super) fn has_added_files(&self) -> bool {
        self.machine.memory.git.added.iter().any(|(_, kinds)| kinds.untracked)
    }

    pub(super) fn root(&mut self) -> PathBuf {
        let root = self.repo().map(|repo| repo.root().to_owned());
        root.or_else(|| self.machine.locate(".", Follow::Links)).unwrap_or_default()
    }

    /// The files and folders that `pathspecs` stand for. Patterns are tried on the changed files.
    pub(super) fn paths(
        &mut self,
        pathspecs: &[&str],
        kinds: WorkKinds,
        spared: &[&str],
    ) -> Vec<PathBuf> {
        let (excluded, included) = self.patterns(pathspecs);
        if spared.is_empty()
            && excluded.is_empty()
            && !included.iter().any(|it| it.contains(WILDCARDS))
        {
            return included.into_iter().map(PathBuf::from).collect();
        }
        let WorkKinds { unstaged, staged, untracked, ignored } = kinds;
        let root = self.root();
        let look = Look { unstaged, staged, untracked, ignored };
        let Some(Ok(changes)) =
            self.repo().map(|repo| repo.sweep(std::slice::from_ref(&root), look))
        else {
            return vec![root];
        };
        let is_spared = |path: &Path| {
            path.ancestors().take_while(|it| *it != root).any(|it| is_excluded(spared, it))
        };
        let paths = changes.into_iter().map(|change| change.path);
        paths
            .filter(|path| covers(&included, path) && !covers(&excluded, path) && !is_spared(path))
            .collect()
    }

    /// The absolute patterns that pathspecs exclude and include.
    pub(super) fn patterns(&mut self, pathspecs: &[&str]) -> (Vec<String>, Vec<String>) {
        let root = marks::of_path(&self.root());
        let (mut excluded, mut included) = (Vec::new(), Vec::new());
        for pathspec in
            pathspecs.iter().flat_map(|it| it.lines()).filter(|it| !it.starts_with(marks::NOTHING))
        {
            let (magic, path) = match pathspec.strip_prefix(':') {
                Some(rest) if rest.starts_with('(') => rest.split_once(')').unwrap_or((rest, "")),
                Some(rest) => {
                    rest.split_at(rest.len() - rest.trim_start_matches(['/', '!', '^']).len())
                }
                None => ("", pathspec),
            };
            let path = if magic.contains('/') || magic.contains("top") {
                format!("{root}/{path}")
            } else {
                path.to_owned()
            };
            let located = self.machine.locate(&path, Follow::NotLast).map(|it| marks::of_path(&it));
            let pattern = located.map_or(root.clone(), |it| marks::shown(&it).into_owned());
            if magic.contains(['!', '^']) || magic.contains("exclude") {
                excluded.push(pattern)
            } else {
                included.push(pattern)
            }
        }
        if included.is_empty() && (pathspecs.is_empty() || !excluded.is_empty()) {
            included.push(root);
        }
        (excluded, included)
    }

    pub(super) fn reset(&mut self, verb: &str) {
        let args = self.args("", "--hard --merge --force --reset");
        match verb {
            "reset" if args.has("--hard") => self.discard(&[], TRACKED),
            // What was just added or committed is back in the tree alone.
            "reset" => {
                if args.has("--merge") {
                    self.reset_merge();
                }
                self.machine.memory.git.added.clear();
                self.emit(GitChange::Unsettled { unsaves: true });
            }
            "read-tree" if args.has("-u") && args.has("--reset") => self.discard(&[], TRACKED),
            "checkout-index" if args.has("-f --force") && !args.has("--prefix") => {
                self.discard(&args.operands, UNSTAGED)
            }
            _ => {}
        }
    }

    pub(super) fn checkout(&mut self, verb: &str) {
        let args = self.args(
            "-b -B -c -C --create --force-create --orphan --conflict --pathspec-from-file",
            "--force --discard-changes --force-create",
        );
        let new_branch = args.value("-b -B -c -C --create --force-create --orphan");
        let first = args.operand(0);
        let starts_with_revision = match args.dashes {
            Some(count) => count > 0,
            None => {
                verb == "switch"
                    || new_branch.is_some()
                    || self.names_revision(first, args.operands.len())
            }
        };
        let mut pathspecs = args.operands_from(usize::from(starts_with_revision)).to_vec();
        pathspecs.extend(
            args.has("--pathspec-from-file -p --patch")
                .then_some(":/")
                .filter(|_| pathspecs.is_empty()),
        );
        if !pathspecs.is_empty() {
            self.discard(&pathspecs, if starts_with_revision { TRACKED } else { UNSTAGED });
            if starts_with_revision {
                self.take_from(first, &pathspecs, false);
            }
            return;
        }
        if args.has("-f --force --discard-changes") {
            self.discard(&[], TRACKED);
        }
        if let Some(name) = new_branch {
            self.point_branch(
                name,
                if first.is_empty() { "HEAD" } else { first },
                args.has("-B -C --force-create"),
            );
        }
        if let Some(name) = new_branch.or(args.operands.first().copied()) {
            let tracked =
                name.split_once('/').filter(|_| args.has("-t --track") && new_branch.is_none());
            let name = tracked.map_or(name, |(_, branch)| branch);
            let is_previous = name == "-" || name.starts_with("@{");
            self.machine.memory.git.branch =
                Some(if is_previous { marks::UNKNOWN.into() } else { name.to_owned() });
        }
    }

    /// git takes the word for a revision if it can, and else for a path.
    fn names_revision(&mut self, word: &str, operands: usize) -> bool {
        if !marks::is_known(word) {
            return operands == 1 && !word.contains('\n');
        }
        let may_be_path = has_wildcard(word)
            || word.starts_with(':')
            || self.machine.kind_at(word, Follow::NotLast) != Kind::Missing;
        !may_be_path || self.repo().is_some_and(|repo| repo.is_revision(word))
    }

    pub(super) fn restore(&mut self) {
        let args = self.args("-s --source --pathspec-from-file", "--staged --worktree --source");
        let staged = args.has("-S --staged");
        let names_files = !args.operands.is_empty() || args.has("--pathspec-from-file -p --patch");
        if names_files && (!staged || args.has("-W --worktree")) {
            self.discard(&args.operands, WorkKinds { staged, ..UNSTAGED });
            if let Some(source) = args.value("-s --source") {
                self.take_from(source, &args.operands, true);
            }
        }
    }

    /// Writes the version that `source` has of `pathspecs`. With `removes`, what it lacks goes.
    fn take_from(&mut self, source: &str, pathspecs: &[&str], removes: bool) {
        let is_plain =
            |it: &&&str| marks::is_known(it) && !it.starts_with(':') && !it.contains(WILDCARDS);
        pathspecs
            .iter()
            .filter(is_plain)
            .for_each(|path| self.machine.touch(path, WriteMode::Edit));
        let (excluded, included) = self.patterns(pathspecs);
        let differing = self.repo().and_then(|repo| repo.differing_files("HEAD", source));
        let taken = differing.into_iter().flatten().filter(|(path, is_there)| {
            (*is_there || removes) && covers(&included, path) && !covers(&excluded, path)
        });
        let files: Vec<PathBuf> = taken.map(|(path, _)| path).collect();
        if !files.is_empty() {
            self.emit(GitChange::Restore { files });
        }
    }

    pub(super) fn clean(&mut self) {
        let args = self.args("-e --exclude", "--force --dry-run --interactive");
        let is_forced = args.has("-f --force -i --interactive")
            || self.setting("clean.requireForce").is_some_and(|it| it != "true");
        if is_forced && !args.has("-n --dry-run") {
            let kinds =
                WorkKinds { untracked: !args.has("-X"), ignored: args.has("-x -X"), ..NONE };
            let pathspecs =
                if args.operands.is_empty() { vec!["."] } else { args.operands.clone() };
            // With `-X`, a pattern adds to what goes, and only a negated one spares.
            let patterns = args.values("-e --exclude").into_iter();
            let spared: Vec<&str> = patterns
                .filter_map(|it| if args.has("-X") { it.strip_prefix('!') } else { Some(it) })
                .collect();
            self.discard_sparing(&pathspecs, kinds, &spared);
        }
    }

    pub(super) fn apply(&mut self) {
        let args = self.args("-p --directory --exclude --include", "--reverse --check");
        if args.has("--check --stat --numstat --summary --cached --abort --continue --skip") {
            return;
        }
        let patch = self.machine.read_all(&args.operands).text(self.machine);
        if args.has("-R --reverse") {
            revert_fresh_diff(self.machine, &patch);
        }
        let strip = args.value("-p").and_then(|it| it.parse().ok()).unwrap_or(1);
        self.machine.in_dir(args.value("--directory"), |machine| {
            patches::apply(machine, &patch, strip, args.has("-R --reverse"));
        });
    }

    pub(super) fn worktree(&mut self) {
        let args = self.args("-b -B --reason", "--force");
        let Some(path) = self.machine.locate(args.operand(1), Follow::Links) else {
            if args.operand(0) == "remove" && args.has("-f --force") {
                self.machine.hazard(
                    Hazard::LosesWork,
                    "removes by force a worktree that is only known at run time",
                );
            }
            return;
        };
        match args.operand(0) {
            "add" => {
                if let Some(name) = args.value("-B") {
                    self.point_branch(name, args.operands.get(2).unwrap_or(&"HEAD"), true);
                }
                self.machine.disk.put(&path, crate::machine::Node::Dir);
                self.emit(GitChange::AddWorktree { path });
            }
            "remove" if args.has("-f --force") => {
                let worktrees =
                    self.repo().map(|repo| repo.worktrees().to_vec()).unwrap_or_default();
                let named =
                    worktrees.into_iter().find(|it| *it == path || it.ends_with(args.operand(1)));
                let dir = marks::of_path(&named.unwrap_or(path));
                let kinds = WorkKinds { untracked: true, ..TRACKED };
                self.machine.in_dir(Some(&dir), |machine| {
                    Git { machine, arguments: &[] }.discard(&["."], kinds)
                });
            }
            _ => {}
        }
    }
}

/// Whether one of the absolute `patterns` is `path`, a folder above it, or a glob that matches it.
pub(super) fn covers(patterns: &[String], path: &Path) -> bool {
    patterns.iter().any(|it| {
        path.starts_with(it) || it.contains(WILDCARDS) && matches(it, &path.to_string_lossy())
    })
}
