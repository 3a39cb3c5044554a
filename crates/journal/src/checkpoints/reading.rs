//! Reads the files that a scan has found changed, and stores their contents.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use jackstay_worktree::{Batch, ContentId, Contents, Entry, Kind, Sighting, Stamp, TreePath};
use rustix::fs::OFlags;

use super::{FILE_BYTES, NEW_BYTES, Timeline};

/// Fewer bytes than this are not worth a thread.
const BYTES_A_THREAD: u64 = 2 << 20;

impl Timeline {
    /// An entry for each sighting. Neighbours stay together, since they compress well together.
    pub(super) fn read_all(
        &self,
        sightings: &[Sighting],
        saves: bool,
    ) -> io::Result<Vec<Option<Entry>>> {
        let mut targets: Vec<_> = sightings.iter().filter(|it| it.is_target).collect();
        targets.sort_by_key(|it| bytes_to_save(it));
        let mut total = 0;
        targets.retain(|it| {
            total += bytes_to_save(it);
            total > NEW_BYTES
        });
        let over_budget: HashSet<&TreePath> = targets.iter().map(|it| &it.path).collect();

        let has_contents =
            |it: &Sighting| it.stamp.is_some_and(|it| it.kind() != Some(Kind::Folder));
        let contents =
            (saves && sightings.iter().any(has_contents)).then(|| self.contents()).transpose()?;
        let read = |part: &[Sighting]| -> io::Result<Vec<_>> {
            let mut batch = contents.as_ref().map(Contents::batch);
            let entries = part.iter().map(|it| {
                let fits = !over_budget.contains(&it.path);
                let path = self.root.join(it.path.as_path());
                it.stamp.map(|stamp| read_entry(&path, stamp, fits, batch.as_mut())).transpose()
            });
            let entries = entries.collect::<io::Result<_>>()?;
            batch.as_mut().map(Batch::finish).transpose()?;
            Ok(entries)
        };
        let wanted_threads = sightings.iter().map(bytes_to_save).sum::<u64>() / BYTES_A_THREAD;
        if wanted_threads < 2 {
            return read(sightings);
        }
        let cores = std::thread::available_parallelism().map_or(1, usize::from).min(8);
        std::thread::scope(|scope| {
            let parts = sightings.chunks(sightings.len().div_ceil(cores));
            let threads: Vec<_> = parts.map(|part| scope.spawn(|| read(part))).collect();
            let results = threads.into_iter().map(|thread| {
                thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            Ok(results.collect::<io::Result<Vec<_>>>()?.concat())
        })
    }
}

pub(super) fn bytes_to_save(sighting: &Sighting) -> u64 {
    let file = sighting.stamp.filter(|it| it.kind() == Some(Kind::File) && it.size <= FILE_BYTES);
    file.map_or(0, |stamp| stamp.size)
}

fn read_entry(
    path: &Path,
    stamp: Stamp,
    fits: bool,
    batch: Option<&mut Batch>,
) -> io::Result<Entry> {
    let mode = stamp.mode & 0o7777;
    let bytes = match stamp.kind() {
        Some(Kind::Folder) => {
            return Ok(Entry { kind: Kind::Folder, mode, size: 0, content: ContentId::default() });
        }
        Some(Kind::Link) => fs::read_link(path).ok().map(|to| to.into_os_string().into_vec()),
        _ => (fits && stamp.size <= FILE_BYTES).then(|| read_file(path, stamp.size)).flatten(),
    };
    let (Some(bytes), Some(kind)) = (bytes, stamp.kind()) else {
        let content = ContentId::of(&stamp.modified.to_le_bytes());
        return Ok(Entry { kind: Kind::Unsaved, mode, size: stamp.size, content });
    };
    let content = batch.map_or_else(|| Ok(ContentId::of(&bytes)), |batch| batch.add(&bytes))?;
    // A link's mode cannot be set.
    let mode = if kind == Kind::Link { 0 } else { mode };
    Ok(Entry { kind, mode, size: bytes.len() as u64, content })
}

/// It may have become a link or a pipe since it was seen, or have grown.
fn read_file(path: &Path, size: u64) -> Option<Vec<u8>> {
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(path).ok()?;
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(FILE_BYTES + 1).read_to_end(&mut bytes).ok()?;
    (bytes.len() as u64 <= FILE_BYTES).then_some(bytes)
}
