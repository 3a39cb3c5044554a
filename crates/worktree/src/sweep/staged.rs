//! How the index differs from `HEAD`.
//!
//! The index caches the tree id of each folder that has not changed since it was last committed.
//! Where that equals the id in `HEAD`, nothing below the folder needs to be read.

use std::collections::BTreeMap;

use gix_hash::ObjectId;
use gix_index::Entry;
use gix_index::entry::Flags;
use gix_index::extension::Tree;

use super::selection::Selection;
use super::{Change, State};
use crate::index::{Index, is_conflicted};
use crate::objects::Version;
use crate::{Error, Repo};

/// One folder on both sides.
struct Pair<'a> {
    /// Empty, or with a final slash.
    path: Vec<u8>,
    committed: Option<ObjectId>,
    entries: &'a [Entry],
    cached: Option<&'a Tree>,
    selection: Selection<'a>,
}

pub(super) fn changes(
    repo: &Repo,
    index: &Index,
    selection: Selection,
) -> Result<Vec<Change>, Error> {
    let objects = repo.objects()?;
    let committed = repo.head_commit()?.map(|head| objects.tree_of(head)).transpose()?;
    let (entries, cached) = (index.state.entries(), index.state.tree());
    let mut pairs = vec![Pair { path: Vec::new(), committed, entries, cached, selection }];
    let mut changes = Vec::new();
    let mut buffer = Vec::new();

    while let Some(pair) = pairs.pop() {
        let mut report = |name: &[u8], state| {
            if pair.selection.covers(name) {
                let path = repo.absolute(&[&pair.path, name].concat());
                changes.push(Change { path, is_dir: false, state });
            }
        };
        if pair.is_known_equal() {
            continue;
        }
        if let Some(sparse_tree) = pair.sparse_tree(index) {
            for file in objects.differences(pair.committed, Some(sparse_tree))? {
                report(&file.path, file.after.map_or(State::StagedDeletion, |_| State::Staged));
            }
            continue;
        }

        let mut children: BTreeMap<_, (Option<Version>, &[Entry])> = BTreeMap::new();
        for entry in objects.tree(pair.committed, &mut buffer)? {
            let entry = entry.map_err(|cause| objects.failed(cause))?;
            let version = Version { mode: entry.mode.into(), id: entry.oid.to_owned() };
            children.insert((&**entry.filename, entry.mode.is_tree()), (Some(version), &[]));
        }
        for child in index.children(pair.entries, pair.path.len()) {
            children.entry((child.name, child.is_dir)).or_default().1 = child.entries;
        }
        for ((name, is_dir), (committed, entries)) in children {
            if is_dir {
                pairs.extend(pair.child(name, committed.map(|tree| tree.id), entries));
            } else if let Some(state) = file_state(committed, entries.first()) {
                report(name, state);
            }
        }
    }
    Ok(changes)
}

impl<'a> Pair<'a> {
    fn is_known_equal(&self) -> bool {
        self.cached
            .is_some_and(|tree| tree.num_entries.is_some() && Some(tree.id) == self.committed)
    }

    /// The tree id, if a sparse index has just that for this folder.
    fn sparse_tree(&self, index: &Index) -> Option<ObjectId> {
        let first = self.entries.first()?;
        (first.mode.is_sparse() && index.path(first) == self.path).then_some(first.id)
    }

    fn child(
        &self,
        name: &[u8],
        committed: Option<ObjectId>,
        entries: &'a [Entry],
    ) -> Option<Self> {
        let selection = self.selection.child(name)?;
        let cached = self.cached.and_then(|tree| {
            let place = tree.children.binary_search_by(|child| child.name.as_slice().cmp(name));
            tree.children.get(place.ok()?)
        });
        Some(Self {
            path: [&self.path, name, b"/"].concat(),
            committed,
            entries,
            cached,
            selection,
        })
    }
}

fn file_state(committed: Option<Version>, entry: Option<&Entry>) -> Option<State> {
    match entry.filter(|entry| !entry.flags.contains(Flags::INTENT_TO_ADD)) {
        None => committed.map(|_| State::StagedDeletion),
        Some(entry) if is_conflicted(entry) => None,
        Some(&Entry { mode, id, .. }) => {
            (committed != Some(Version { mode, id })).then_some(State::Staged)
        }
    }
}
