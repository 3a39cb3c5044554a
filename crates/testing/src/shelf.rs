//! Where records are kept: a folder for each worktree, and one for those that were imported.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_worktree::{Site, write_private};

use crate::record::{Key, Record};
use crate::text::hash_of;

pub(crate) const EXTENSION: &str = "trace";

/// In each folder. Every set of a runner's arguments has a record of its own.
const RECORDS_KEPT: usize = 32;

pub(crate) struct Shelf {
    /// The repository's.
    folder: PathBuf,
    worktree: u64,
}

/// Newest first.
pub(crate) fn records_in(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let dated = entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path())));
    let mut all =
        Vec::from_iter(dated.filter(|(_, it)| it.extension().is_some_and(|it| it == EXTENSION)));
    all.sort();
    all.into_iter().rev().map(|(_, path)| path).collect()
}

#[allow(
    unsafe_code,
    reason = "copying a large record would take longer than all else in a run with no change"
)]
fn read(path: &Path) -> Option<Record> {
    // SAFETY: a record's file is only ever replaced, so mapped bytes do not change.
    let mapped = unsafe { memmap2::MmapOptions::new().populate().map(&fs::File::open(path).ok()?) };
    Record::from_bytes(&bytes::Bytes::from_owner(mapped.ok()?))
}

impl Key {
    /// The start of its records' names.
    pub fn id(&self) -> String {
        format!("{:016x}", hash_of(postcard::to_stdvec(self).unwrap_or_default()))
    }
}

impl Shelf {
    pub fn of(site: &Site) -> Self {
        let state = site.state_path().unwrap_or_default();
        let folder = site.cache_root().join("traces").join(state.file_name().unwrap_or_default());
        Self { folder, worktree: hash_of(site.project()) }
    }

    pub fn own_folder(&self) -> PathBuf {
        self.folder.join(format!("worktrees/{:016x}", self.worktree))
    }

    pub fn imports_folder(&self) -> PathBuf {
        self.folder.join("imported")
    }

    pub fn own(&self, key: &Key) -> Option<Record> {
        read(&self.own_folder().join(key.id()).with_extension(EXTENSION))
    }

    /// This worktree's, newest first.
    pub fn all(&self) -> Vec<Record> {
        records_in(&self.own_folder()).iter().filter_map(|path| read(path)).collect()
    }

    /// This worktree's, and then the imported ones that it has not taken in.
    pub fn all_with_imports(&self) -> Vec<Record> {
        let mut all = self.all();
        let imports =
            self.imports("", &Vec::from_iter(all.iter().flat_map(|it| it.absorbed.clone())));
        all.extend(imports.into_iter().map(|(_, record)| record));
        all
    }

    /// The imported ones whose names start so, but for those that are `known`. Each comes with its name.
    pub fn imports(&self, start: &str, known: &[String]) -> Vec<(String, Record)> {
        let named = |path: PathBuf| {
            let name = path.file_stem()?.to_str().filter(|it| it.starts_with(start))?.to_owned();
            (!known.contains(&name)).then(|| Some((name, read(&path)?)))?
        };
        records_in(&self.imports_folder()).into_iter().filter_map(named).collect()
    }

    /// The newest that another worktree has.
    pub fn neighbours(&self, key: &Key) -> Option<Record> {
        let folders = self.folder.join("worktrees").read_dir().ok()?.flatten();
        let paths = folders.map(|it| it.path().join(key.id()).with_extension(EXTENSION));
        read(&paths.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it))).max()?.1)
    }

    pub fn save(&self, record: &Record) -> std::io::Result<()> {
        write_private(
            &self.own_folder().join(record.key.id()).with_extension(EXTENSION),
            record.to_bytes(),
        )?;
        Self::prune(&self.own_folder(), 0);
        Ok(())
    }

    /// Keeps at least the `newest`.
    pub fn prune(folder: &Path, newest: usize) {
        records_in(folder)
            .iter()
            .skip(RECORDS_KEPT.max(newest))
            .for_each(|old| _ = fs::remove_file(old));
    }

    /// A number that never leaves this machine. If it cannot be kept, what it hides seems to change.
    pub fn salt(&self) -> u64 {
        let path = self.folder.join("salt");
        let known = fs::read(&path).ok().and_then(|bytes| bytes.try_into().ok());
        known.map_or_else(
            || {
                let salt = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
                let _ = write_private(&path, salt.to_le_bytes());
                salt
            },
            u64::from_le_bytes,
        )
    }
}
