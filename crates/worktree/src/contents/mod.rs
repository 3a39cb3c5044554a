//! File contents, each kept once and compressed, apart from the user's git data.
//!
//! A segment is a `.pack` of zstd frames and an `.index` that says where each content lies. Small
//! files share a frame, which halves their size. Both files only grow, and a frame is written before
//! its index records, so a kill leaves at worst some bytes that nothing refers to.

mod index;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use self::index::{Index, Place};

const FRAME_BYTES: usize = 512 << 10;

/// Space is won back a segment at a time, so this bounds each step of that work.
const SEGMENT_BYTES: u64 = 16 << 20;

const COMPRESSION_LEVEL: i32 = 2;

/// The start of the SHA-256 of some bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentId(#[serde(with = "hex_for_people")] [u8; 20]);

impl ContentId {
    pub fn of(bytes: &[u8]) -> Self {
        let mut id = [0; 20];
        id.copy_from_slice(&Sha256::digest(bytes)[..20]);
        Self(id)
    }
}

mod hex_for_people {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(id: &[u8; 20], to: S) -> Result<S::Ok, S::Error> {
        if to.is_human_readable() { hex::serialize(id, to) } else { id.serialize(to) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<[u8; 20], D::Error> {
        if from.is_human_readable() {
            hex::deserialize(from)
        } else {
            Deserialize::deserialize(from)
        }
    }
}

/// Only one process may write at a time, which the caller sees to. Threads may share it.
pub struct Contents {
    folder: PathBuf,
    state: Mutex<State>,
}

struct State {
    index: Index,
    /// The frame that was last read, by its segment and start.
    unpacked: Option<((u32, u64), Vec<u8>)>,
}

/// Contents on their way into one frame. Nothing is stored until [`Batch::finish`].
pub struct Batch<'c> {
    contents: &'c Contents,
    bytes: Vec<u8>,
    members: HashMap<ContentId, (u64, u64)>,
}

impl Contents {
    pub fn open(folder: &Path) -> io::Result<Self> {
        let state = State { index: Index::read(folder)?, unpacked: None };
        Ok(Self { folder: folder.to_owned(), state: Mutex::new(state) })
    }

    /// The bytes that the store at `folder` takes, without opening it.
    pub fn size_at(folder: &Path) -> u64 {
        let files = fs::read_dir(folder).into_iter().flatten().flatten();
        files.flat_map(|file| file.metadata()).map(|found| found.len()).sum()
    }

    pub fn batch(&self) -> Batch<'_> {
        Batch { contents: self, bytes: Vec::new(), members: HashMap::new() }
    }

    /// Fails rather than give bytes that are not the ones that were stored.
    pub fn read(&self, id: ContentId) -> io::Result<Vec<u8>> {
        let damaged = || {
            let cause = format!("its saved contents in `{}` are damaged", self.folder.display());
            io::Error::new(ErrorKind::InvalidData, cause)
        };
        let mut state = self.lock();
        let (segment, place) = state.index.find(id).ok_or_else(damaged)?;
        let key = (segment, place.frame_start);
        let frame = match state.unpacked.take() {
            Some((last, frame)) if last == key => frame,
            _ => {
                let pack = File::open(self.file(segment, "pack"))?;
                let mut packed = vec![0; place.frame_length.min(pack.metadata()?.len()) as usize];
                pack.read_exact_at(&mut packed, place.frame_start).map_err(|_| damaged())?;
                zstd::decode_all(packed.as_slice()).map_err(|_| damaged())?
            }
        };
        let bytes =
            frame.get(place.start as usize..).and_then(|it| it.get(..place.length as usize));
        let bytes = bytes.filter(|bytes| ContentId::of(bytes) == id).map(<[u8]>::to_vec);
        state.unpacked = Some((key, frame));
        bytes.ok_or_else(damaged)
    }

    /// Sorts so that reading in that order unpacks each frame once.
    pub fn sort_for_reading<T>(&self, items: &mut [T], id: impl Fn(&T) -> ContentId) {
        let mut state = self.lock();
        items.sort_by_cached_key(|item| {
            state.index.find(id(item)).map(|(segment, place)| (segment, place.frame_start))
        });
    }

    /// About how much of the store these take.
    pub fn stored_size(&self, ids: &HashSet<ContentId>) -> u64 {
        let mut state = self.lock();
        ids.iter().filter_map(|id| state.index.find(*id)).map(|(_, place)| place.share).sum()
    }

    /// Rewrites the segments of which more than `slack` is not `wanted`, until the `deadline`.
    pub fn keep_only(
        &self,
        wanted: &HashSet<ContentId>,
        slack: f64,
        deadline: Option<Instant>,
    ) -> io::Result<()> {
        let mut by_segment: BTreeMap<u32, Vec<(ContentId, Place)>> = BTreeMap::new();
        for (id, (segment, place)) in self.lock().index.all() {
            by_segment.entry(*segment).or_default().push((*id, *place));
        }
        let last = by_segment.keys().next_back().copied().unwrap_or_default();
        for (segment, members) in by_segment {
            let share = |it: &(ContentId, Place)| it.1.share.max(1) as f64;
            let (mut live, dead): (Vec<_>, Vec<_>) =
                members.iter().copied().partition(|(id, _)| wanted.contains(id));
            if dead.iter().map(share).sum::<f64>() <= slack * members.iter().map(share).sum::<f64>()
                || deadline.is_some_and(|deadline| Instant::now() > deadline)
            {
                continue;
            }
            // What is copied must not land in a segment that is yet to be removed.
            self.lock().index.begin(last + 1);
            live.sort_by_key(|(_, place)| (place.frame_start, place.start));
            let mut batch = self.batch();
            for (id, _) in live {
                batch.push(id, &self.read(id)?)?;
            }
            batch.finish()?;
            self.sync_segments_after(last)?;
            fs::remove_file(self.file(segment, "index"))?;
            fs::remove_file(self.file(segment, "pack"))?;
            self.lock().index.remove(segment);
        }
        Ok(())
    }

    /// A power cut must not find the old copies gone and the new ones not yet on disk.
    fn sync_segments_after(&self, last: u32) -> io::Result<()> {
        let later = self.lock().index.segments().filter(|it| *it > last).collect::<Vec<_>>();
        for segment in later.into_iter().filter(|it| self.file(*it, "index").exists()) {
            for ending in ["pack", "index"] {
                File::open(self.file(segment, ending))?.sync_all()?;
            }
        }
        Ok(())
    }

    fn append(&self, frame: &[u8], members: &HashMap<ContentId, (u64, u64)>) -> io::Result<()> {
        let mut state = self.lock();
        let open = |segment, ending| {
            OpenOptions::new()
                .append(true)
                .create(true)
                .mode(0o600)
                .open(self.file(segment, ending))
        };
        let mut segment = state.index.segments().next_back().unwrap_or_default();
        if open(segment, "pack")?.metadata()?.len() > SEGMENT_BYTES {
            segment += 1;
        }
        let (mut pack, mut index) = (open(segment, "pack")?, open(segment, "index")?);
        let (frame_start, frame_length) = (pack.metadata()?.len(), frame.len() as u64);
        // Half a frame would keep the last of a full disk from the journal.
        pack.write_all(frame).inspect_err(|_| _ = pack.set_len(frame_start))?;

        let unpacked: u64 = members.values().map(|(_, length)| length).sum();
        let placed = members.iter().map(|(&id, &(start, length))| {
            let share = frame_length * length / unpacked.max(1);
            (id, Place { frame_start, frame_length, start, length, share })
        });
        state.index.add(segment, &Vec::from_iter(placed), |whole, records| {
            index.set_len(whole)?;
            index.write_all(records)
        })
    }

    fn file(&self, segment: u32, ending: &str) -> PathBuf {
        self.folder.join(format!("{segment}.{ending}"))
    }

    fn lock(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Batch<'_> {
    pub fn add(&mut self, bytes: &[u8]) -> io::Result<ContentId> {
        let id = ContentId::of(bytes);
        if !self.members.contains_key(&id) && self.contents.lock().index.find(id).is_none() {
            self.push(id, bytes)?;
        }
        Ok(id)
    }

    fn push(&mut self, id: ContentId, bytes: &[u8]) -> io::Result<()> {
        self.members.insert(id, (self.bytes.len() as u64, bytes.len() as u64));
        self.bytes.extend_from_slice(bytes);
        if self.bytes.len() >= FRAME_BYTES { self.finish() } else { Ok(()) }
    }

    pub fn finish(&mut self) -> io::Result<()> {
        if !self.members.is_empty() {
            let frame = zstd::bulk::compress(&self.bytes, COMPRESSION_LEVEL)?;
            self.contents.append(&frame, &self.members)?;
        }
        self.bytes.clear();
        self.members.clear();
        Ok(())
    }
}
