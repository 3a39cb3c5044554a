//! The facts of every version of every file that has been seen, in one file that only grows.
//!
//! A second file lists where each is. Facts are written before the line that names them, so a kill
//! leaves at most some bytes that nothing points to. Writers hold a lock only while they append.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::layout::{Bytes, Key, Place};

const ALIGNMENT: u64 = 8;
const IDLE: Duration = Duration::from_secs(600);

pub(super) struct Pack {
    folder: PathBuf,
    file: File,
    /// Random, so that no chart or list is ever read against another pack.
    pub id: u64,
    is_writable: bool,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Listed {
    key: Key,
    place: Place,
    checksum: u64,
}

impl Listed {
    fn new(key: Key, place: Place) -> Self {
        Self {
            key,
            place,
            checksum: xxh3_64(bytemuck::bytes_of(&Self { key, place, checksum: 0 })),
        }
    }
}

fn for_appending(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path)
}

/// Makes the file's length a multiple of `unit`, as it is unless a writer was killed.
fn pad(mut file: &File, unit: u64) -> io::Result<u64> {
    let length = file.metadata()?.len();
    file.write_all(&vec![0; (length.next_multiple_of(unit) - length) as usize])?;
    Ok(length.next_multiple_of(unit))
}

/// An upgrade leaves the last build's cache behind. One that is still in use is left alone.
fn remove_other_formats(own: &Path) {
    let is_idle = |folder: &PathBuf| {
        let written = folder.join("worktrees").metadata().and_then(|found| found.modified());
        folder != own && written.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > IDLE))
    };
    let others = own.with_file_name("").read_dir().into_iter().flatten().flatten();
    others.map(|entry| entry.path()).filter(is_idle).for_each(|it| _ = fs::remove_dir_all(it));
}

impl Pack {
    /// If it can be written to, it is made where it is missing.
    pub fn open(folder: &Path) -> io::Result<Self> {
        let path = folder.join("pack");
        let make_folder = || DirBuilder::new().recursive(true).mode(0o700).create(folder);
        let writable =
            for_appending(&path).or_else(|_| make_folder().and_then(|()| for_appending(&path)));
        let (is_writable, file) = (writable.is_ok(), writable.or_else(|_| File::open(&path))?);
        let mut id = [0; 8];
        if file.read_exact_at(&mut id, 0).is_err() {
            file.lock()?;
            if file.metadata()?.len() < id.len() as u64 {
                file.set_len(0)?;
                let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
                (&file).write_all(&random.to_le_bytes())?;
            }
            file.unlock()?;
            remove_other_formats(folder);
            file.read_exact_at(&mut id, 0)?;
        }
        Ok(Self { folder: folder.to_owned(), file, id: u64::from_le_bytes(id), is_writable })
    }

    pub fn bytes(&self) -> u64 {
        self.file.metadata().map_or(0, |found| found.len())
    }

    pub fn is_writable(&self) -> bool {
        self.is_writable
    }

    fn list_path(&self) -> PathBuf {
        self.folder.join(format!("pack-{:016x}.list", self.id))
    }

    /// With all that has been added so far.
    pub fn map(&self) -> Bytes {
        Bytes::map(&self.file).unwrap_or_else(|_| Bytes::owned(&[]))
    }

    pub fn find(&self, wanted: &FxHashSet<Key>) -> FxHashMap<Key, Place> {
        let Some(list) = Bytes::map_path(&self.list_path()) else { return FxHashMap::default() };
        let whole = &list[..list.len() - list.len() % size_of::<Listed>()];
        let listed = jackstay_syntax::sections::records::<Listed>(whole).iter();
        let found = listed.filter(|it| {
            wanted.contains(&it.key) && Listed::new(it.key, it.place).checksum == it.checksum
        });
        found.map(|it| (it.key, it.place)).collect()
    }

    pub fn add(&self, facts: &[(Key, Vec<u8>)]) -> io::Result<Vec<Place>> {
        self.file.lock()?;
        let append = || {
            let (mut start, mut writer) =
                (pad(&self.file, ALIGNMENT)?, BufWriter::with_capacity(1 << 18, &self.file));
            let mut listed = Vec::new();
            for (key, bytes) in facts {
                writer.write_all(bytes)?;
                listed.push(Listed::new(*key, Place { start, length: bytes.len() as u64 }));
                start += bytes.len() as u64;
            }
            writer.flush()?;
            let mut list = for_appending(&self.list_path())?;
            pad(&list, size_of::<Listed>() as u64)?;
            list.write_all(bytemuck::cast_slice(&listed))?;
            Ok(listed.iter().map(|it| it.place).collect())
        };
        let added = append();
        self.file.unlock().and(added)
    }

    /// Those who have it open go on with it. What they add is lost, which costs only time.
    pub fn discard(&self) {
        if self.is_writable {
            let _ = fs::remove_file(self.folder.join("pack"));
            let _ = fs::remove_file(self.list_path());
        }
    }
}
