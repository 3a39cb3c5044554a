//! Reads LLVM's raw profiles, as far as which functions were entered.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

const MAGIC: u64 = 0xff6c_7072_6f66_7281;

/// Rust has written this one since 1.82.
const VERSION: u32 = 10;
const HEADER_BYTES: u64 = 128;
const RECORD_BYTES: usize = 64;

pub(super) struct Profile {
    pub path: PathBuf,
    file: File,
    /// Where the functions' records are, and how many bytes they take.
    records: (u64, u64),
    counters: Vec<u8>,
    /// From the records to the counters, in the process's memory.
    distance: u64,
}

fn number(bytes: &[u8], at: usize) -> Option<u64> {
    Some(u64::from_ne_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn part(file: &File, start: u64, length: u64) -> Option<Vec<u8>> {
    let mut bytes = (start.checked_add(length)? <= file.metadata().ok()?.len())
        .then(|| vec![0; length as usize])?;
    file.read_exact_at(&mut bytes, start).ok().map(|()| bytes)
}

impl Profile {
    /// Each is None if it is cut short, or of another version.
    pub fn all_in(folder: &Path) -> Vec<Option<Self>> {
        folder.read_dir().into_iter().flatten().flatten().map(|it| Self::open(it.path())).collect()
    }

    fn open(path: PathBuf) -> Option<Self> {
        let file = File::open(&path).ok()?;
        let header = part(&file, 0, HEADER_BYTES)?;
        let field = |at: usize| number(&header, 8 * at);
        if field(0)? != MAGIC || field(1)? as u32 != VERSION {
            return None;
        }
        let records =
            (HEADER_BYTES.checked_add(field(2)?)?, field(3)?.checked_mul(RECORD_BYTES as u64)?);
        let start = records.0.checked_add(records.1)?.checked_add(field(4)?)?;
        Some(Self {
            counters: part(&file, start, field(5)?.checked_mul(8)?)?,
            distance: field(10)?,
            path,
            file,
            records,
        })
    }

    /// The hashed names of the functions that have counted something since it was as in `earlier`.
    pub fn entered(&self, earlier: Option<&Self>) -> Option<Vec<u64>> {
        let mut found = Vec::new();
        if earlier.is_some_and(|it| it.counters == self.counters) {
            return Some(found);
        }
        let records = part(&self.file, self.records.0, self.records.1)?;
        for (at, record) in (0..).step_by(RECORD_BYTES).zip(records.chunks_exact(RECORD_BYTES)) {
            // A record points to its counters from where it lies itself.
            let start = number(record, 16)?.wrapping_sub(self.distance).wrapping_add(at) as usize;
            let own = start..start.checked_add(8 * (number(record, 48)? as u32 as usize))?;
            let counters = self.counters.get(own.clone())?;
            let has_counted = match earlier.and_then(|it| it.counters.get(own)) {
                Some(before) => before != counters,
                None => counters.iter().any(|it| *it != 0),
            };
            found.extend(number(record, 0).filter(|_| has_counted));
        }
        Some(found)
    }
}
