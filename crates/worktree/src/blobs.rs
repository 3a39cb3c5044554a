//! The files of commits.

use std::path::Path;

use gix_hash::ObjectId;
use gix_index::entry::Mode;
use gix_object::FindExt;

use crate::objects::Version;
use crate::{Error, Repo};

/// Git's name for a file's bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlobId(ObjectId);

/// A path, with its bytes before and after.
pub type ChangedBlob = (String, [Option<BlobId>; 2]);

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: String,
    pub parents: Vec<String>,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub author: String,
    pub subject: String,
}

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

    pub fn commit_named(&self, revision: &str) -> Option<Commit> {
        let (id, objects, mut buffer) = (self.commit(revision)?, self.objects().ok()?, Vec::new());
        let commit = objects.handle.find_commit(&id, &mut buffer).ok()?;
        let author = commit.author().ok()?;
        Some(Commit {
            id: id.to_string(),
            parents: commit.parents().map(|parent| parent.to_string()).collect(),
            time: u64::try_from(author.seconds()).unwrap_or(0).saturating_mul(1000),
            author: author.name.to_string(),
            subject: commit.message_summary().to_string(),
        })
    }

    /// The plain files that differ between two commits, with what each of them has. An `old` that is
    /// None, or is not there, counts as empty. Paths that are not text are left out.
    pub fn changed_blobs(&self, old: Option<&str>, new: &str) -> Result<Vec<ChangedBlob>, Error> {
        let objects = self.objects()?;
        let tree =
            |revision| self.commit(revision).map(|commit| objects.tree_of(commit)).transpose();
        let plain = |it: Option<Version>| {
            it.filter(|it| [Mode::FILE, Mode::FILE_EXECUTABLE].contains(&it.mode))
                .map(|it| BlobId(it.id))
        };
        let differences =
            objects.differences(old.map(tree).transpose()?.flatten(), tree(new)?)?.into_iter();
        let files = differences.filter_map(|file| {
            Some((String::from_utf8(file.path.into()).ok()?, [file.before, file.after].map(plain)))
        });
        Ok(files.collect())
    }

    /// `path` is from the top of the worktree.
    pub fn blob_at(&self, revision: &str, path: &Path) -> Option<BlobId> {
        let objects = self.objects().ok()?;
        let tree = objects.tree_of(self.commit(revision)?).ok()?;
        Some(BlobId(objects.file_in(tree, path.as_os_str().as_encoded_bytes()).ok()??.id))
    }

    /// The nearest commit that both lead back to.
    pub fn merge_base(&self, one: &str, other: &str) -> Option<String> {
        let (objects, commit_graph) = (self.objects().ok()?, self.commit_graph());
        let mut graph = gix_revision::Graph::new(&objects.handle, commit_graph.as_ref());
        let bases = gix_revision::merge_base(self.commit(one)?, &[self.commit(other)?], &mut graph);
        Some(bases.ok()??.first().to_string())
    }

    pub fn blob_by_prefix(&self, hex: &str) -> Option<Vec<u8>> {
        self.blob(BlobId(self.objects().ok()?.by_prefix(hex)?))
    }

    pub fn blob(&self, id: BlobId) -> Option<Vec<u8>> {
        self.objects().ok()?.blob(id.0)
    }
}
