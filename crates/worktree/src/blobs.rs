//! The files of commits.

use std::path::Path;

use gix_hash::ObjectId;
use gix_index::entry::Mode;

use crate::{Error, Repo};

/// Git's name for a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlobId(ObjectId);

impl BlobId {
    /// The one that `repo` has, or would have, for them.
    pub fn of(bytes: &[u8], repo: Option<&Repo>) -> Self {
        let kind = repo.and_then(|repo| repo.hash_kind().ok()).unwrap_or(gix_hash::Kind::Sha1);
        Self(gix_object::compute_hash(kind, gix_object::Kind::Blob, bytes).unwrap_or(kind.null()))
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.0.as_bytes()
    }
}

impl Repo {
    /// The full id of the commit that `revision` names.
    pub fn commit_id(&self, revision: &str) -> Option<String> {
        self.commit(revision).map(|id| id.to_string())
    }

    /// The plain files whose paths are text. There are none for a revision that names no commit.
    pub fn files_at(&self, revision: &str) -> Result<Vec<(String, BlobId)>, Error> {
        let objects = self.objects()?;
        let tree = self.commit(revision).map(|commit| objects.tree_of(commit)).transpose()?;
        let files = objects.differences(None, tree)?.into_iter().filter_map(|file| {
            let version =
                file.after.filter(|it| [Mode::FILE, Mode::FILE_EXECUTABLE].contains(&it.mode))?;
            Some((String::from_utf8(file.path.into()).ok()?, BlobId(version.id)))
        });
        Ok(files.collect())
    }

    /// `path` is from the top of the worktree.
    pub fn blob_at(&self, revision: &str, path: &Path) -> Option<BlobId> {
        let objects = self.objects().ok()?;
        let tree = objects.tree_of(self.commit(revision)?).ok()?;
        Some(BlobId(objects.file_in(tree, path.as_os_str().as_encoded_bytes()).ok()??.id))
    }

    pub fn blob(&self, id: BlobId) -> Option<Vec<u8>> {
        self.objects().ok()?.blob(id.0)
    }
}
