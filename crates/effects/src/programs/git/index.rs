//! `git mv` and `git rm`, which go by the index as this call has left it.

use std::path::{Path, PathBuf};

use jackstay_model::{EffectKind, GitChange, WorkKinds};

use super::Git;
use super::tree::{NONE, covers};
use crate::programs::{Invocation, copying};

impl Git<'_, '_> {
    pub(super) fn rename(&mut self) {
        let start = self.machine.effects().len();
        copying::mv(self.machine, &Invocation { name: "mv", arguments: self.arguments });
        let moved = self.machine.effects().iter().skip(start).filter_map(|it| match &it.kind {
            EffectKind::Move { from, to } => Some((from.path()?.into(), to.path()?.into())),
            _ => None,
        });
        let moved = Vec::from_iter(moved);
        self.machine.memory.git.moved.extend(moved);
    }

    pub(super) fn remove(&mut self) {
        let args = self.args("", "--cached --dry-run --force");
        if args.has("--cached -n --dry-run") || args.operands.is_empty() {
            return;
        }
        let (excluded, included) = self.patterns(&args.operands);
        let tests_a_file = included.len() + self.machine.memory.git.moved.len();
        match self.repo().map(|repo| repo.tracked_files()) {
            Some(Ok(tracked)) if self.machine.spend(tracked.len() * tests_a_file / 8) => {
                for path in tracked {
                    let path = self.after_moves(path);
                    if covers(&included, &path) && !covers(&excluded, &path) {
                        self.machine.delete_found(&path);
                    }
                }
            }
            _ => args.operands.iter().for_each(|path| self.machine.delete(path, true)),
        }
        if args.has("-f --force") && self.has_added_files() {
            self.remove_added(&args.operands);
        }
    }

    fn after_moves(&self, path: PathBuf) -> PathBuf {
        self.machine.memory.git.moved.iter().fold(path, |path, (from, to)| {
            match path.strip_prefix(from) {
                Ok(rest) => to.iter().chain(rest).collect(),
                Err(_) => path,
            }
        })
    }

    /// What this call has added is still untracked on disk.
    fn remove_added(&mut self, pathspecs: &[&str]) {
        let kinds = WorkKinds { untracked: true, ..NONE };
        let removed = self.paths(pathspecs, kinds, &[]);
        let added = self.machine.memory.git.added.iter().filter(|(_, kinds)| kinds.untracked);
        let added = Vec::from_iter(added.flat_map(|(paths, _)| paths.clone()));
        if !self.machine.spend(added.len() * removed.len() / 8) {
            return;
        }
        let shared = added.iter().flat_map(|one| removed.iter().filter_map(|it| inner(one, it)));
        let paths = Vec::from_iter(shared.map(Path::to_owned));
        if !paths.is_empty() {
            self.emit(GitChange::Discard { paths, kinds });
        }
    }
}

/// The one of two paths that lies in the other.
fn inner<'p>(one: &'p Path, other: &'p Path) -> Option<&'p Path> {
    if one.starts_with(other) { Some(one) } else { other.starts_with(one).then_some(other) }
}
