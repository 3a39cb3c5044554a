//! What a call's effects mean for a checkpoint: the files that it changes, and what would outlast an undo.

use std::collections::BTreeSet;
use std::path::Path;

use jackstay_model::text::shorten;
use jackstay_model::{Effect, EffectKind, GitChange, Reversibility, Target, WriteMode};
use jackstay_worktree::{Site, TreePath, Zone};

pub(super) const CALL_BYTES: usize = 200;
pub(super) const MOST_NAMED: usize = 5;

/// Past this many, a note names the folders of a call's targets instead.
const MOST_TARGETS: usize = 200;

/// What the effects of a call say about the files of one worktree.
#[derive(Default)]
pub(super) struct Reach {
    pub changed: BTreeSet<TreePath>,
    /// Those in which ignored files are at risk too.
    pub deep: BTreeSet<TreePath>,
    /// Single files that go. These are saved even if they look like build output.
    pub leaving: Vec<TreePath>,
}

impl Reach {
    pub fn of(root: &Path, effects: &[Effect]) -> Self {
        let mut reach = Self::default();
        let mut add = |path: &Path, is_deep: bool| {
            // Deleting a folder above the project takes all of it.
            let path =
                TreePath::below(root, path).or(root.starts_with(path).then(TreePath::default));
            reach.deep.extend(path.clone().filter(|_| is_deep));
            reach.changed.extend(path);
        };
        for effect in effects {
            match &effect.kind {
                EffectKind::Git {
                    change: GitChange::Discard { paths, kinds } | GitChange::Stash { paths, kinds },
                    ..
                } => {
                    paths.iter().for_each(|path| add(path, kinds.ignored));
                }
                // Unpacking into a folder leaves the ignored files in it alone.
                EffectKind::Write {
                    target, mode: WriteMode::Edit | WriteMode::Attributes, ..
                } => {
                    target.path().into_iter().for_each(|path| add(path, !path.is_dir()));
                }
                kind => changed_paths(kind).for_each(|path| add(path, true)),
            }
        }
        let leaving = effects.iter().filter_map(|effect| match &effect.kind {
            EffectKind::Delete { target } | EffectKind::Move { from: target, .. } => target.path(),
            _ => None,
        });
        let files = leaving.take(MOST_TARGETS).filter(|path| !path.is_dir());
        reach.leaving.extend(files.filter_map(|path| TreePath::below(root, path)));
        reach
    }
}

fn changed_paths(kind: &EffectKind) -> impl Iterator<Item = &Path> {
    let targets = match kind {
        EffectKind::Write { target, .. } | EffectKind::Delete { target } => [Some(target), None],
        EffectKind::Move { from, to } => [Some(from), Some(to)],
        _ => [None, None],
    };
    targets.into_iter().flatten().filter_map(Target::path)
}

pub(super) fn summarised(mut paths: BTreeSet<TreePath>) -> Vec<TreePath> {
    while paths.len() > MOST_TARGETS {
        let folder = |path: &TreePath| TreePath::below(Path::new(""), path.as_path().parent()?);
        paths = paths.iter().map(|path| folder(path).unwrap_or_default()).collect();
    }
    paths.into_iter().collect()
}

/// `effects` are those of the step, which are redacted.
pub(super) fn lasting(site: &Site, root: &Path, effects: &[Effect]) -> Vec<String> {
    let is_beyond = |path: &Path| {
        !path.starts_with(root) && !path.starts_with("/dev") && site.zone(path) != Zone::Temp
    };
    let is_lasting = |kind: &&EffectKind| {
        kind.reversibility() == Reversibility::Irreversible
            || matches!(
                kind,
                EffectKind::Git {
                    change: GitChange::DropRef { replacement: None, .. } | GitChange::Stash { .. },
                    ..
                }
            )
            || changed_paths(kind).any(is_beyond)
    };
    let lasting = effects.iter().map(|effect| &effect.kind).filter(is_lasting);
    let mut words: Vec<_> =
        lasting.map(|kind| shorten(&kind.to_string(), CALL_BYTES).into_owned()).collect();
    words.dedup();
    let more = words.len().saturating_sub(MOST_NAMED);
    words.truncate(MOST_NAMED);
    words.extend((more > 0).then(|| format!("does {more} more such things")));
    words
}
