//! Where source bytes come from: the disk, git's objects, or memory.

use std::io::Read;
use std::path::Path;

use jackstay_syntax::outline::{LARGEST_FILE, Problem};
use jackstay_worktree::{BlobId, Repo, Stamp};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::assembly::{Reader, Wanted};

pub(super) struct Disk<'a> {
    pub root: &'a Path,
    pub repo: Option<&'a Repo>,
}

pub(super) struct Objects<'a>(pub &'a Repo);

pub(super) struct Given<'a> {
    /// By path. None for one that is not there.
    pub files: &'a FxHashMap<&'a str, Option<&'a [u8]>>,
    pub repo: Option<&'a Repo>,
}

/// Zero for a stamp that a later change might leave as it is.
pub(super) fn digest(stamp: &Stamp) -> u64 {
    let parts = [stamp.size, stamp.inode, stamp.modified as u64, stamp.changed as u64];
    if stamp.changed == 0 { 0 } else { xxh3_64(bytemuck::cast_slice(&parts)) }
}

impl Reader for Disk<'_> {
    fn read(&self, file: &Wanted) -> Result<Vec<u8>, Problem> {
        let opened =
            std::fs::File::open(self.root.join(file.path)).map_err(|_| Problem::Unreadable)?;
        let size = opened.metadata().map_or(0, |found| found.len());
        if size > LARGEST_FILE {
            return Err(Problem::TooLarge);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        opened.take(LARGEST_FILE + 1).read_to_end(&mut bytes).map_err(|_| Problem::Unreadable)?;
        Ok(bytes)
    }

    fn id_of(&self, bytes: &[u8]) -> BlobId {
        BlobId::of(bytes, self.repo)
    }
}

impl Reader for Objects<'_> {
    fn read(&self, file: &Wanted) -> Result<Vec<u8>, Problem> {
        file.blob.and_then(|blob| self.0.blob(blob)).ok_or(Problem::Unreadable)
    }

    fn id_of(&self, bytes: &[u8]) -> BlobId {
        BlobId::of(bytes, Some(self.0))
    }
}

impl Reader for Given<'_> {
    fn read(&self, file: &Wanted) -> Result<Vec<u8>, Problem> {
        self.files.get(file.path).copied().flatten().map(Vec::from).ok_or(Problem::Unreadable)
    }

    fn id_of(&self, bytes: &[u8]) -> BlobId {
        BlobId::of(bytes, self.repo)
    }
}
