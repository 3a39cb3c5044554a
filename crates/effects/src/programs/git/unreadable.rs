//! git can show or pack a file that the policy keeps from being read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jackstay_model::{EffectKind, Reading, Target};
use jackstay_worktree::{Look, Repo};

use super::Git;
use super::output::changed;
use super::tree::covers;
use crate::machine::{Follow, Machine};
use crate::programs::{Args, Search};
use crate::shell::quote;
use crate::{Consulted, marks};

/// A refusal advises on this many paths at once.
const MOST_EXCLUSIONS: usize = 8;

impl Git<'_, '_> {
    /// For `diff`, `show`, `log`, `blame` and `cat-file`, when they print lines.
    pub(super) fn note_shown(&mut self, verb: &str, args: &Args) {
        let Some(repo) = self.guarded_repo() else { return };
        let (mut revisions, mut pathspecs) = split(&repo, &args.operands, args.dashes);
        let is_file = |word: &&str| {
            word.contains(':') && !word.starts_with(':')
                || verb == "show" && word.starts_with(':') && args.dashes.is_none()
        };
        let files: Vec<&str> =
            revisions.iter().chain(&pathspecs).copied().filter(is_file).collect();
        revisions.retain(|it| !is_file(it));
        pathspecs.retain(|it| !is_file(it));
        for path in files.iter().filter_map(|it| it.rsplit(':').next()) {
            let from_root = marks::of_path(&repo.root().join(path));
            self.note_named(&[if path.starts_with("./") || path.starts_with("../") {
                path
            } else {
                &from_root
            }]);
        }
        let between = |old: &str, new: &str| {
            repo.differing_files(old, new).unwrap_or_default().into_iter().map(|(path, _)| path)
        };
        let ends =
            revisions.iter().flat_map(|it| it.split("..")).map(|it| it.trim_start_matches('.'));
        let ends: Vec<&str> = ends.map(|it| if it.is_empty() { "HEAD" } else { it }).collect();
        let shown = match (verb, ends.as_slice()) {
            ("diff", [old, .., new]) => between(old, new).collect(),
            ("diff", _) => {
                let is_staged = args.has("--cached --staged");
                let staged = is_staged || !ends.is_empty();
                let look = Look { unstaged: !is_staged, staged, ..Look::default() };
                let committed = ends.iter().flat_map(|old| between(old, "HEAD"));
                committed.chain(changed(&repo, look).unwrap_or_default()).collect()
            }
            ("show", []) if files.is_empty() => between("HEAD^", "HEAD").collect(),
            ("show", _) => ends.iter().flat_map(|it| between(&format!("{it}^"), it)).collect(),
            ("log", _) => repo.tracked_files().unwrap_or_default(),
            _ => Vec::new(),
        };
        self.note_taken(&pathspecs, shown, |_, _| true);
    }

    /// For `grep` with its `search`, and for `archive`: both go through all that is tracked here.
    pub(super) fn note_tracked(&mut self, operands: &[&str], search: Option<&Search>) {
        let Some(repo) = self.guarded_repo() else { return };
        let (_, mut pathspecs) = split(&repo, operands, None);
        if pathspecs.iter().all(|it| it.starts_with(":!") || it.contains("exclude")) {
            pathspecs.push(".");
        }
        let comes_out = |machine: &mut Machine, file: &Path| {
            search.is_none_or(|it| it.shows_line_of(machine, file))
        };
        self.note_taken(&pathspecs, repo.tracked_files().unwrap_or_default(), comes_out);
    }

    pub(super) fn note_added(&mut self, pathspecs: &[&str], look: Look) {
        if let Some(repo) = self.guarded_repo() {
            self.note_taken(pathspecs, changed(&repo, look).unwrap_or_default(), |_, _| true);
        }
    }

    /// None if the policy keeps nothing from being read, which spares the work.
    fn guarded_repo(&mut self) -> Option<std::sync::Arc<Repo>> {
        self.machine.focus.is_unreadable.and_then(|_| self.repo())
    }

    /// Whether one of `paths` may not be read. It need not be on disk, as git may still have it.
    fn note_named(&mut self, paths: &[&str]) -> bool {
        let mut found = false;
        for path in paths.iter().filter(|it| !it.starts_with(':')) {
            if self
                .machine
                .locate(path, Follow::NotLast)
                .is_some_and(|it| self.machine.is_unreadable(&it))
            {
                self.machine.read(path);
                found = true;
            }
        }
        found
    }

    /// Records the unreadable paths that `pathspecs` name, or else those of `files` that they cover.
    fn note_taken(
        &mut self,
        pathspecs: &[&str],
        mut files: Vec<PathBuf>,
        comes_out: impl Fn(&mut Machine, &Path) -> bool,
    ) {
        if self.note_named(pathspecs) {
            return;
        }
        self.machine.focus.note(Consulted::Names);
        let (excluded, included) = self.patterns(pathspecs);
        files.retain(|it| {
            self.machine.is_unreadable(it)
                && covers(&included, it)
                && !covers(&excluded, it)
                && comes_out(self.machine, it)
        });
        let (root, cwd) =
            (self.root(), self.machine.locate(".", Follow::Links).unwrap_or_default());
        let outermost = files.iter().filter_map(|file| {
            file.ancestors().take_while(|it| *it != root && self.machine.is_unreadable(it)).last()
        });
        let outermost: Vec<&Path> =
            BTreeSet::from_iter(outermost).into_iter().take(MOST_EXCLUSIONS).collect();
        let magic = if cwd == root { ":!" } else { ":(top,exclude)" };
        let word = |path: &&Path| {
            quote(&format!("{magic}{}", path.strip_prefix(&root).unwrap_or(path).display()))
        };
        let exclusion = format!("-- {}", outermost.iter().map(word).collect::<Vec<_>>().join(" "));
        for path in outermost {
            let reading = Reading::Swept { exclusion: exclusion.clone() };
            self.machine.emit(EffectKind::Read { target: Target::at(path), reading });
        }
    }
}

/// The revisions among `operands`, and the pathspecs.
fn split<'a>(
    repo: &Repo,
    operands: &[&'a str],
    dashes: Option<usize>,
) -> (Vec<&'a str>, Vec<&'a str>) {
    let is_revision = |word: &str| {
        word.split("..")
            .map(|it| it.trim_start_matches('.'))
            .any(|it| !it.is_empty() && repo.is_revision(it))
    };
    let count = dashes.unwrap_or_else(|| operands.iter().take_while(|it| is_revision(it)).count());
    let (revisions, pathspecs) = operands.split_at(count.min(operands.len()));
    (revisions.to_vec(), pathspecs.to_vec())
}
