//! Reading commits, trees and blobs.

use std::fmt::Display;
use std::sync::Arc;

use gix_diff::tree::recorder;
use gix_hash::{ObjectId, Prefix};
use gix_index::entry::Mode;
use gix_object::bstr::BString;
use gix_object::{FindExt, Kind, TreeRefIter};

use crate::{Error, Repo};

/// Tags of tags are rare, and a damaged store could make a cycle of them.
const MAX_TAG_DEPTH: usize = 16;

/// One thread's access to the object store.
pub(crate) struct Objects {
    pub handle: gix_odb::HandleArc,
}

/// What a tree or the index records for a path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Version {
    pub mode: Mode,
    pub id: ObjectId,
}

/// A file that differs between two trees, and what each has for it.
pub(crate) struct Difference {
    pub path: BString,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl Objects {
    pub fn open_store(repo: &Repo) -> Result<Arc<gix_odb::Store>, Error> {
        let dir = repo.common_dir().join("objects");
        let current_dir = Some(repo.root().to_owned());
        let options = gix_odb::store::init::Options { current_dir, ..Default::default() };
        gix_odb::Store::at_opts(dir.clone(), repo.hash_kind()?, &mut std::iter::empty(), options)
            .map(Arc::new)
            .map_err(|cause| Error::unreadable("git's objects in", &dir, cause))
    }

    pub fn new(store: &Arc<gix_odb::Store>) -> Self {
        Self { handle: store.to_cache_arc() }
    }

    pub fn failed(&self, cause: impl Display) -> Error {
        Error::unreadable("git's objects in", self.handle.store_ref().path(), cause)
    }

    pub fn blob(&self, id: ObjectId) -> Option<Vec<u8>> {
        Some(self.handle.find_blob(&id, &mut Vec::new()).ok()?.data.to_vec())
    }

    /// The one object whose id starts with `hex`.
    pub fn by_prefix(&self, hex: &str) -> Option<ObjectId> {
        let fits = hex.len() <= self.handle.store_ref().object_hash().len_in_hex();
        let prefix = Prefix::from_hex(hex).ok().filter(|_| fits)?;
        self.handle.lookup_prefix(prefix, None).ok()??.ok()
    }

    /// The commit that `id` is, or that it tags.
    pub fn peel_to_commit(&self, mut id: ObjectId) -> Option<ObjectId> {
        let mut buffer = Vec::new();
        for _ in 0..MAX_TAG_DEPTH {
            let object = self.handle.find(&id, &mut buffer).ok()?;
            if object.kind == Kind::Commit {
                return Some(id);
            }
            id = object.try_into_tag_iter()?.target_id().ok()?;
        }
        None
    }

    pub fn parents(&self, commit: ObjectId) -> Result<Vec<ObjectId>, Error> {
        let mut buffer = Vec::new();
        let commit = self.handle.find_commit_iter(&commit, &mut buffer);
        Ok(commit.map_err(|cause| self.failed(cause))?.parent_ids().collect())
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId, Error> {
        let mut buffer = Vec::new();
        let commit = self.handle.find_commit_iter(&commit, &mut buffer);
        commit.and_then(|mut commit| commit.tree_id()).map_err(|cause| self.failed(cause))
    }

    /// The entries of a tree; of the empty one for `None`.
    pub fn tree<'a>(
        &self,
        id: Option<ObjectId>,
        buffer: &'a mut Vec<u8>,
    ) -> Result<TreeRefIter<'a>, Error> {
        match id.filter(|id| !id.is_empty_tree()) {
            Some(id) => self.handle.find_tree_iter(&id, buffer).map_err(|cause| self.failed(cause)),
            None => Ok(TreeRefIter::from_bytes(&[], self.handle.store_ref().object_hash())),
        }
    }

    /// The file at `path` in `tree`.
    pub fn file_in(&self, tree: ObjectId, path: &[u8]) -> Result<Option<Version>, Error> {
        let (mut top, mut below) = (Vec::new(), Vec::new());
        let parts = path.split(|&byte| byte == b'/');
        let entry = self.tree(Some(tree), &mut top)?.lookup_entry(&self.handle, &mut below, parts);
        let file = entry.map_err(|cause| self.failed(cause))?.filter(|entry| !entry.mode.is_tree());
        Ok(file.map(|entry| Version { mode: entry.mode.into(), id: entry.oid }))
    }

    /// The files that differ between two trees, where `None` is the empty tree.
    pub fn differences(
        &self,
        old: Option<ObjectId>,
        new: Option<ObjectId>,
    ) -> Result<Vec<Difference>, Error> {
        let (mut old_buffer, mut new_buffer) = (Vec::new(), Vec::new());
        let (old, new) = (self.tree(old, &mut old_buffer)?, self.tree(new, &mut new_buffer)?);
        let mut recorder = gix_diff::tree::Recorder::default();
        gix_diff::tree(old, new, gix_diff::tree::State::default(), &self.handle, &mut recorder)
            .map_err(|cause| self.failed(cause))?;
        let files = recorder.records.into_iter().filter_map(|change| {
            let (path, before, after) = match change {
                recorder::Change::Deletion { path, entry_mode, oid, .. } => {
                    (path, Some((entry_mode, oid)), None)
                }
                recorder::Change::Addition { path, entry_mode, oid, .. } => {
                    (path, None, Some((entry_mode, oid)))
                }
                recorder::Change::Modification {
                    path,
                    previous_entry_mode,
                    previous_oid,
                    entry_mode,
                    oid,
                } => (path, Some((previous_entry_mode, previous_oid)), Some((entry_mode, oid))),
            };
            let is_file = !after.or(before)?.0.is_tree();
            let [before, after] =
                [before, after].map(|it| it.map(|(mode, id)| Version { mode: mode.into(), id }));
            is_file.then_some(Difference { path, before, after })
        });
        Ok(files.collect())
    }
}
