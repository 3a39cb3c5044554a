//! Some of the files that git tracks or does not ignore, kept up to date by the least looking.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{ContentId, Entry, Extent, Kind, Repo, Stamp, Survey, Tree, TreePath, Wants};

const IGNORE_FILE: &str = ".gitignore";

#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    /// The wanted files, the folders, and each `.gitignore`.
    tree: Tree,
    /// The wanted files that git tracks and the walk does not reach, such as ignored ones.
    others: Vec<(TreePath, Option<Stamp>)>,
    index: Option<Stamp>,
    /// Of the user's and the repository's own lists of what to ignore.
    excludes: Vec<Option<Stamp>>,
}

impl Listing {
    /// `wants` is given a file's path, and must always say the same. The answer is whether anything
    /// has changed, or None if there are more than `most` names.
    pub fn refresh(
        &mut self,
        root: &Path,
        repo: Option<&Repo>,
        wants: Wants,
        most: usize,
    ) -> Option<bool> {
        let (started, stamp_at) = (Stamp::clock(), Stamp::settled_at);
        let is_new = |old: Option<Stamp>, now: Option<Stamp>| {
            old != now || now.is_some_and(|it| it.changed == 0)
        };

        let wanted = |path: &[u8]| wants(path) || path.ends_with(IGNORE_FILE.as_bytes());
        let survey = |known: &Tree| {
            let extent = Extent::Whole;
            let found = Survey {
                root,
                repo,
                known,
                extent,
                targets: &[],
                names: &[],
                ours: &[],
                only: Some(&wanted),
                most,
            }
            .run();
            (!found.is_too_large).then_some(found.sightings)
        };
        let excludes = Vec::from_iter(
            repo.iter().flat_map(|repo| repo.exclude_files()).map(|it| Stamp::at(&it)),
        );
        let is_first = self.tree.nodes().is_empty();
        let mut sightings = survey(&self.tree)?;
        let has_new_rules = excludes != self.excludes
            || sightings.iter().any(|it| it.path.as_path().ends_with(IGNORE_FILE));
        if has_new_rules && !is_first {
            self.tree = Tree::default();
            sightings = survey(&self.tree)?;
        }
        let mut has_changed = has_new_rules || !sightings.is_empty();
        let has_new_names =
            sightings.iter().any(|it| it.stamp.is_none() || self.tree.get(&it.path).is_none());
        self.excludes = excludes;
        self.tree.update(sightings.into_iter().map(|sighting| {
            let found = sighting.stamp.and_then(|stamp| {
                let entry =
                    Entry { kind: stamp.kind()?, mode: 0, size: 0, content: ContentId::default() };
                Some((entry, stamp.unless_after(started)))
            });
            (sighting.path, found)
        }));

        let index = repo.and_then(|repo| stamp_at(&repo.git_dir().join("index")));
        if let Some(repo) = repo.filter(|_| is_new(self.index, index) || has_new_rules) {
            let tracked = repo.tracked_paths().into_iter().flatten();
            self.others = tracked
                .filter(|it| wants(&it.0) && self.tree.get(it).is_none())
                .map(|it| (it, None))
                .collect();
            self.others.dedup();
            (self.index, has_changed) = (index, true);
        } else if has_new_names {
            self.others.retain(|(path, _)| self.tree.get(path).is_none());
        }
        for (path, stamp) in &mut self.others {
            let now = stamp_at(&root.join(path.as_path()));
            has_changed |= std::mem::replace(stamp, now) != now;
        }
        Some(has_changed)
    }

    /// A stamp whose `changed` is zero is too recent to be relied on.
    pub fn files(&self) -> impl Iterator<Item = (&TreePath, &Stamp)> {
        let walked = self.tree.nodes().iter().map(|node| (&node.path, &node.stamp));
        let others = self.others.iter().filter_map(|(path, stamp)| Some((path, stamp.as_ref()?)));
        let is_wanted = |(path, stamp): &(&TreePath, &Stamp)| {
            stamp.kind() == Some(Kind::File) && !path.0.ends_with(IGNORE_FILE.as_bytes())
        };
        walked.chain(others).filter(is_wanted)
    }
}
