//! git commands that print: paths that later commands act on, and the contents of files.

use std::path::{Path, PathBuf};

use jackstay_model::{Reading, Target};
use jackstay_worktree::{Look, Repo};

use super::Git;
use super::tree::covers;
use crate::machine::{Follow, Stream};
use crate::programs::Search;
use crate::programs::comparing::Comparison;
use crate::programs::regex::Dialect;
use crate::{Consulted, marks};

/// Options that print something about files in place of their lines.
const SUMMARIES: &str = "--stat --shortstat --numstat --dirstat --summary --raw --name-only \
    --name-status --no-patch --quiet -s -e -t";

impl Git<'_, '_> {
    pub(super) fn print_branch(&mut self) {
        let branch = self.current_branch().unwrap_or(marks::NAME.into());
        self.machine.print(branch + "\n");
    }

    pub(super) fn rev_parse(&mut self) {
        let args = self.args("", "");
        if args.has("--abbrev-ref") && args.operands == ["HEAD"] {
            return self.print_branch();
        }
        let path = self.repo().and_then(|repo| match self.arguments.last()?.as_str() {
            "--show-toplevel" => Some(marks::of_path(repo.root())),
            "--git-dir" | "--absolute-git-dir" => Some(marks::of_path(repo.git_dir())),
            "--git-common-dir" => Some(marks::of_path(repo.common_dir())),
            name if args.has("--git-path") => Some(marks::of_path(&repo.git_dir().join(name))),
            _ => None,
        });
        let is_path = args.has("--show-toplevel --git-dir --show-cdup --show-prefix");
        self.machine.print(
            path.unwrap_or(if is_path { marks::UNKNOWN } else { marks::NAME }.into()) + "\n",
        );
    }

    pub(super) fn ls_files(&mut self) {
        let args = self.args("-x --exclude", "--others --modified --ignored");
        let others = args.has("-o --others");
        let only_ignored = args.has("-i --ignored");
        let look = Look {
            unstaged: args.has("-m --modified -d --deleted"),
            untracked: others && !only_ignored,
            ignored: others && (only_ignored || !args.has("--exclude-standard")),
            staged: false,
        };
        let with_tracked = args.has("-c --cached") || !others && !look.unstaged;
        let pathspecs = if args.operands.is_empty() { vec!["."] } else { args.operands };
        self.print_paths(&pathspecs, move |repo| {
            let mut paths = changed(repo, look)?;
            paths.extend(if with_tracked { repo.tracked_files().ok()? } else { Vec::new() });
            Some(paths)
        });
    }

    pub(super) fn status(&mut self) {
        let args = self.args("", "--short --porcelain");
        let Some(repo) = self.repo().filter(|_| args.has("-s --short --porcelain")) else {
            return self.machine.print_unknown();
        };
        self.machine.print(Stream::deferred(move |machine| {
            machine.focus.note(Consulted::Names);
            let look = Look { ignored: false, ..Look::ALL };
            let Ok(changes) = repo.sweep(&[repo.root().to_owned()], look) else {
                return marks::derived([]);
            };
            let line = |change: &jackstay_worktree::Change| {
                let code =
                    if change.state == jackstay_worktree::State::Untracked { "??" } else { " M" };
                format!(
                    "{code} {}\n",
                    marks::of_path(change.path.strip_prefix(repo.root()).unwrap_or(&change.path))
                )
            };
            format!("{}{}\n", changes.iter().map(line).collect::<String>(), marks::NOTHING)
        }));
    }

    /// Prints the paths that `find` gives and `pathspecs` cover, if they come to be needed.
    fn print_paths(
        &mut self,
        pathspecs: &[&str],
        find: impl Fn(&Repo) -> Option<Vec<PathBuf>> + 'static,
    ) {
        let (excluded, included) = self.patterns(pathspecs);
        let (repo, cwd) =
            (self.repo(), self.machine.locate(".", Follow::Links).unwrap_or_default());
        self.machine.print(Stream::deferred(move |machine| {
            machine.focus.note(Consulted::Names);
            let Some(paths) = repo.as_deref().and_then(&find) else { return marks::derived([]) };
            let wanted = paths.iter().filter(|it| covers(&included, it) && !covers(&excluded, it));
            let lines: String = wanted
                .map(|it| marks::of_path(it.strip_prefix(&cwd).unwrap_or(it)) + "\n")
                .collect();
            format!("{lines}{}\n", marks::NOTHING)
        }));
    }

    pub(super) fn show(&mut self, verb: &str) {
        let args = self
            .args("-S -G -n -L -U --grep --author --format --pretty --since --until --output", "");
        args.values("--output").iter().for_each(|path| self.machine.write_unknown(path));
        let shows_lines = match verb {
            "blame" | "annotate" => true,
            _ if args.has("-p -u --patch -L") => true,
            _ => verb != "log" && !args.has(SUMMARIES),
        };
        if args.has("--no-index") || verb == "diff" && self.is_outside(&args.operands) {
            return self.compare(&args.operands, shows_lines);
        }
        let pathspecs = args.operands_from(args.dashes.unwrap_or(0));
        let is_of_tree = verb == "diff"
            && args.operands[..args.operands.len() - pathspecs.len()]
                .iter()
                .all(|it| *it == "HEAD")
            && (args.dashes.is_some()
                || pathspecs.iter().all(|it| {
                    self.machine.kind_at(it, Follow::NotLast) != crate::machine::Kind::Missing
                }));
        if verb == "diff" && args.has("--name-only") {
            // Against another commit it names these files and others too.
            let pathspecs = if is_of_tree { pathspecs } else { &[] };
            if !is_of_tree {
                self.machine.print(format!("{}\n", marks::UNKNOWN));
            }
            let staged = args.has("--cached --staged");
            let look = Look {
                unstaged: !staged,
                staged: staged || args.operand(0) == "HEAD",
                ..Look::default()
            };
            return self.print_paths(pathspecs, move |repo| changed(repo, look));
        }
        if verb == "diff" {
            let paths = pathspecs.iter().filter(|_| is_of_tree).map(|it| (*it).to_owned());
            self.machine.memory.git.diffed = Some(paths.collect());
        }
        if shows_lines {
            self.note_shown(verb, &args);
        }
        if verb == "diff" && shows_lines {
            self.machine.print(String::from(marks::TREE_DIFF));
        }
        let mut is_old_version = false;
        for operand in args.operands.iter().filter(|_| shows_lines) {
            let versioned = operand
                .split_once(':')
                .map(|it| it.1)
                .filter(|_| verb == "show" || verb == "cat-file");
            is_old_version |= versioned.is_some();
            let path = versioned.unwrap_or(operand);
            if self.machine.credential_at(&Target::at(self.machine.absolute(path))).is_some() {
                let file = self.machine.locate(path, Follow::NotLast).unwrap_or_default();
                if verb != "diff" || self.repo().is_some_and(|repo| repo.is_tracked(&file)) {
                    self.machine.read(path);
                }
            }
        }
        self.machine.print(format!(
            "{}{}",
            marks::UNKNOWN,
            String::from_iter(is_old_version.then_some(marks::OLD_VERSION))
        ));
    }

    /// Whether these are two paths that are not both in the worktree, which implies `--no-index`.
    fn is_outside(&mut self, operands: &[&str]) -> bool {
        if operands.len() != 2 {
            return false;
        }
        let root = self.repo().map(|repo| repo.root().to_owned());
        let located = operands.iter().filter_map(|it| self.machine.locate(it, Follow::Links));
        let paths = Vec::from_iter(located.filter(|it| it.exists()));
        paths.len() == 2 && root.is_none_or(|root| paths.iter().any(|it| !it.starts_with(&root)))
    }

    fn compare(&mut self, paths: &[&str], shows_lines: bool) {
        if !shows_lines {
            paths.iter().for_each(|path| drop(self.machine.read_as(path, Reading::Loaded)));
            return self.machine.print_unknown();
        }
        let (is_recursive, shows_new_files, excluded) = (true, true, Vec::new());
        Comparison { is_recursive, shows_new_files, excluded, exclusion: "--stat" }
            .run(self.machine, paths);
    }

    /// A stash can hold the files that git ignores.
    pub(super) fn show_stash(&mut self) {
        let args = self.args("", "--include-untracked --only-untracked --patch");
        let is_set = |this: &mut Self, key| this.setting(key).is_some_and(|it| it == "true");
        let shows_lines = args.has("-p --patch") || is_set(self, "stash.showPatch");
        let Some(repo) = self.repo().filter(|_| shows_lines) else { return };
        let entry = match args.operand(1) {
            "" => "stash".to_owned(),
            number if number.parse::<usize>().is_ok() => format!("stash@{{{number}}}"),
            name => name.to_owned(),
        };
        let between = |old: &str, new: &str| {
            repo.differing_files(old, new).into_iter().flatten().map(|(path, _)| path)
        };
        let mut shown = Vec::from_iter(between(&format!("{entry}^"), &entry));
        shown.retain(|it| self.machine.is_unreadable(it));
        if args.has("-u --include-untracked --only-untracked")
            || is_set(self, "stash.showIncludeUntracked")
        {
            let fresh = self.machine.memory.git.stashed.and_then(|look| changed(&repo, look));
            let others = between("", &format!("{entry}^3")).chain(fresh.into_iter().flatten());
            shown.extend(others.filter(|it| {
                self.machine.is_unreadable(it)
                    || self.machine.credential_at(&Target::at(it)).is_some()
            }));
        }
        self.machine.note_swept(shown, "`--stat` in place of `-p`");
    }

    pub(super) fn archive(&mut self) {
        let args = self.args("-o --output --format --prefix", "");
        self.note_tracked(args.operands_from(1), None);
        match args.value("-o --output") {
            Some(path) => self.machine.write_unknown(path),
            None => self.machine.print(String::from(marks::OLD_VERSION)),
        }
    }

    /// A credential that is committed is no secret from the agent; a path of the policy's still is.
    pub(super) fn grep(&mut self) {
        let args = self.args("-e -f -A -B -C -m --max-depth", "");
        let (mut search, paths) = Search::from_args(&args, "-- ':!{}'");
        if !args.has("-E -P -F --extended-regexp --perl-regexp --fixed-strings") {
            search.dialect = Dialect::Basic;
        }
        search.patterns.extend(args.has("-f").then(|| marks::UNKNOWN.into()));
        if !args.has("--no-index --untracked") {
            self.note_tracked(&paths, Some(&search));
            return self.machine.print_unknown();
        }
        search.recursive = true;
        search.skips_ignored = args.has("--exclude-standard")
            || args.has("--untracked") && !args.has("--no-exclude-standard");
        search.excluded =
            paths.iter().filter_map(|it| Some(it.strip_prefix(":!")?.to_owned())).collect();
        let paths: Vec<&str> = paths.into_iter().filter(|it| !it.starts_with(':')).collect();
        search.run(self.machine, if paths.is_empty() { &["."] } else { &paths }, false);
    }
}

pub(super) fn changed(repo: &Repo, look: Look) -> Option<Vec<PathBuf>> {
    let changes = repo.sweep(&[Path::to_owned(repo.root())], look).ok()?;
    Some(changes.into_iter().map(|change| change.path).collect())
}
