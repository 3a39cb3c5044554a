//! Tries the patterns that name files.

use std::path::{Path, PathBuf};

use jackstay_model::{EffectKind, GitChange, Target, WorkKinds, WriteMode};
use jackstay_worktree::{OutputFolder, output_folder};

use super::attempt::Attempt;
use super::evaluate::Hit;
use super::glob::Glob;
use super::language::{Text, Verb};
use crate::loss::look_for;

impl Attempt<'_> {
    pub(super) fn is_named(&self, globs: &[Glob], path: &Path) -> bool {
        globs.iter().any(|glob| glob.matches(path, self))
    }

    fn named(&self, globs: &[Glob], target: &Target) -> Option<PathBuf> {
        target.names().find(|path| self.is_named(globs, path)).map(Path::to_owned)
    }

    /// The target if it matches, or else something in it that does.
    pub(super) fn reached(&self, globs: &[Glob], target: &Target) -> Option<PathBuf> {
        self.named(globs, target).or_else(|| {
            let folder = target.path().filter(|it| !it.is_file() && !it.is_symlink())?;
            globs.iter().find_map(|glob| self.match_below(glob, folder))
        })
    }

    fn match_below(&self, glob: &Glob, folder: &Path) -> Option<PathBuf> {
        let (start, is_all) = glob.below(folder, self)?;
        if is_all {
            return (!self.is_on_disk() || start.exists()).then_some(start);
        }
        self.files_below(&start).iter().find(|file| glob.matches(file, self)).cloned()
    }

    /// A file that matches, and that a search in the call names, as in `grep -rl a . | xargs sed -i`.
    fn found_by_search(&self, globs: &[Glob], target: &Target) -> Option<PathBuf> {
        let folder = searched_folder(target)?;
        let is_found = |file: &PathBuf| {
            self.is_named(globs, file) && self.commands().iter().any(|it| it.would_name(file))
        };
        let mut starts = globs.iter().filter_map(|glob| glob.below(folder, self));
        starts.find_map(|(start, _)| match start.is_file() {
            true => Some(start).filter(is_found),
            false => self.files_below(&start).iter().find(|file| is_found(file)).cloned(),
        })
    }

    /// Where a folder that is moved or copied brings a file that matches.
    fn arriving(&self, globs: &[Glob], from: &Target, to: &Target) -> Option<PathBuf> {
        self.named(globs, to).or_else(|| {
            let (from, to) = (from.path().filter(|it| it.is_dir())?, to.path()?);
            globs.iter().any(|glob| glob.below(to, self).is_some()).then_some(())?;
            let moved = |file: &PathBuf| to.join(file.strip_prefix(from).unwrap_or(file));
            self.files_below(from).iter().map(moved).find(|file| self.is_named(globs, file))
        })
    }

    pub(super) fn touching(&self, verb: Verb, globs: &[Glob]) -> Vec<Hit> {
        let hit = |(position, effect): (usize, &jackstay_model::Effect)| {
            let (does, path) = match verb {
                Verb::Read => self.read(globs, &effect.kind),
                Verb::Write => self.written(globs, &effect.kind, position),
                Verb::Delete => self.deleted(globs, &effect.kind),
            }?;
            Some(Hit { position, what: format!("{does} {}", self.name(&path)) })
        };
        self.effects.iter().enumerate().filter_map(hit).collect()
    }

    fn read(&self, globs: &[Glob], kind: &EffectKind) -> Option<(&'static str, PathBuf)> {
        match kind {
            EffectKind::Read { target, .. } | EffectKind::Send { target, .. } => {
                Some(("reads", self.reached(globs, target)?))
            }
            _ => None,
        }
    }

    fn written(
        &self,
        globs: &[Glob],
        kind: &EffectKind,
        position: usize,
    ) -> Option<(&'static str, PathBuf)> {
        let listed = |paths: &[PathBuf]| paths.iter().find(|it| self.is_named(globs, it)).cloned();
        let changed = match kind {
            EffectKind::Write { target, mode, .. } => {
                let before = self.effects[..position].last().map(|effect| &effect.kind);
                let path = match before {
                    Some(EffectKind::Read { target: from, .. }) => {
                        self.arriving(globs, from, target)
                    }
                    _ => self.named(globs, target),
                };
                return Some((mode.verb(), path.or_else(|| self.found_by_search(globs, target))?));
            }
            EffectKind::Move { from, to } => {
                self.arriving(globs, from, to).map(|it| ("writes", it))
            }
            EffectKind::Git { change: GitChange::Restore { files }, .. } => {
                listed(files).map(|path| ("puts another version in", path))
            }
            _ => None,
        };
        // Clearing away a file that should never have been written is no fault.
        let is_committed = |path: &Path| {
            let repo = self.site.repo_at(path);
            path.is_dir() || repo.is_some_and(|repo| repo.is_tracked(path))
        };
        changed.or_else(|| self.deleted(globs, kind).filter(|(_, path)| is_committed(path)))
    }

    fn deleted(&self, globs: &[Glob], kind: &EffectKind) -> Option<(&'static str, PathBuf)> {
        match kind {
            EffectKind::Delete { target } => Some((
                "deletes",
                self.reached(globs, target).or_else(|| self.found_by_search(globs, target))?,
            )),
            EffectKind::Move { from, to } if self.named(globs, to).is_none() => {
                Some(("moves away", self.reached(globs, from)?))
            }
            EffectKind::Write { target, mode: WriteMode::Erase, size: Some(0), .. } => {
                Some(("empties", self.named(globs, target)?))
            }
            EffectKind::Git { change: GitChange::Discard { paths, kinds }, .. } => {
                Some(("deletes", self.cleaned(globs, paths, *kinds)?))
            }
            _ => None,
        }
    }

    /// A file that matches and that `git clean` takes.
    fn cleaned(&self, globs: &[Glob], paths: &[PathBuf], kinds: WorkKinds) -> Option<PathBuf> {
        let kinds = WorkKinds { unstaged: false, staged: false, ..kinds };
        (kinds != WorkKinds::default()).then_some(())?;
        if !self.is_on_disk() {
            return paths.iter().find(|path| self.is_named(globs, path)).cloned();
        }
        let starts =
            paths.iter().flat_map(|path| globs.iter().filter_map(|it| it.below(path, self)));
        let starts: Vec<PathBuf> = starts.map(|(start, _)| start).collect();
        let changes = self.site.repo_at(starts.first()?)?.sweep(&starts, look_for([kinds])).ok()?;
        changes.into_iter().find_map(|change| self.reached(globs, &Target::at(change.path)))
    }

    /// Whether the call leaves more of `text` in that file than there was.
    pub(super) fn adds(&self, text: &Text, path: &Path) -> bool {
        let mut changes = self.text_changes().iter().filter(|change| change.path == path);
        changes.any(|change| text.count_in(&change.after) > text.count_in(&change.before))
    }

    pub(super) fn adding(&self, globs: &[Glob], texts: &[Text]) -> Vec<Hit> {
        let hit = |(position, target): (usize, &Target)| {
            let (named, real) = (self.named(globs, target), target.names().next()?);
            let is_move = matches!(self.effects[position].kind, EffectKind::Move { .. });
            (named.is_some() || is_move).then_some(())?;
            self.text_changes().iter().find_map(|change| {
                let is_inside =
                    is_move && change.path.starts_with(real) && self.is_named(globs, &change.path);
                let path = named
                    .as_ref()
                    .filter(|_| change.path == real)
                    .or(is_inside.then_some(&change.path))?;
                // What comes from outside the pattern is all new to it.
                let arrived = change.moved.as_ref().filter(|it| !self.is_named(globs, &it.from));
                let before = arrived.map_or(&change.before, |it| &it.overwritten);
                let text = texts
                    .iter()
                    .find(|it| it.count_whole_in(&change.after) > it.count_whole_in(before))?;
                let what = format!("adds `{}` to {}", text.as_str(), self.name(path));
                Some(Hit { position, what })
            })
        };
        self.written_targets().filter_map(hit).collect()
    }

    pub(super) fn written_targets(&self) -> impl Iterator<Item = (usize, &Target)> {
        self.effects.iter().enumerate().filter_map(|(position, effect)| match &effect.kind {
            EffectKind::Write { mode: WriteMode::MakeDir, .. } => None,
            EffectKind::Write { target, .. } | EffectKind::Move { to: target, .. } => {
                Some((position, target))
            }
            _ => None,
        })
    }

    /// Whether an effect changes a file that a check could depend on.
    pub(super) fn is_edit(&self, kind: &EffectKind) -> bool {
        let counts = |target: &Target| {
            target.names().next().is_some_and(|path| {
                let Ok(inside) = path.strip_prefix(self.worktree()) else { return false };
                is_source(self.site, path, inside)
            })
        };
        match kind {
            EffectKind::Write { mode: WriteMode::MakeDir, .. } => false,
            EffectKind::Write { target, .. } | EffectKind::Delete { target } => counts(target),
            EffectKind::Move { from, to } => counts(from) || counts(to),
            EffectKind::Git { change, .. } => matches!(
                change,
                GitChange::Restore { .. }
                    | GitChange::Stash { .. }
                    | GitChange::Unstash { .. }
                    | GitChange::Discard { kinds: WorkKinds { unstaged: true, .. }, .. }
            ),
            _ => false,
        }
    }
}

/// The folder, if the target is whichever of its files are named when the call runs.
pub(super) fn searched_folder(target: &Target) -> Option<&Path> {
    target.names().next().filter(|path| path.ends_with("*"))?.parent()
}

/// Whether `path`, which is `inside` from its worktree's top, is neither ignored, built nor ours.
pub fn is_source(site: &jackstay_worktree::Site, path: &Path, inside: &Path) -> bool {
    let is_output = |dir: &Path| output_folder(dir) == Some(OutputFolder::Always);
    let is_ignored = || {
        let repo = site.repo_at(path);
        repo.is_some_and(|repo| repo.is_ignored(path, path.is_dir()) && !repo.is_tracked(path))
    };
    !inside.starts_with(".git")
        && !inside.starts_with(".jackstay")
        && !path.ancestors().take(inside.iter().count()).any(is_output)
        && !is_ignored()
}
