//! The scars in force, compiled into one cached file of which a hook reads only what it needs.
//!
//! The file is a header, a table of signatures for each [`Stage`], and the scars that these point to.
//! Each piece that is read at once has a checksum, since a wrong bit would switch a scar off.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jackstay_worktree::{SEAL_BYTES, Site, Stamp, seal, unseal, write_private};
use serde::{Deserialize, Serialize};

use super::attempt::Attempt;
use super::file::{Scar, ScarMode};
use super::language::{Clause, Rule};
use super::memory::id_of;
use super::signature::{self, Features, Signature};
use super::store::{Known, Scars, folders};

/// Features are hashed anew by each release, so no other may read its index.
const FORMAT: &str = concat!("3-", env!("CARGO_PKG_VERSION"));

/// Up to this many files are looked at on every call. Past it, only their folders are.
const FEW_FILES: usize = 64;

const FEATURES: usize = 7;
const WRITTEN_FEATURES: usize = 3;
const ROW_BYTES: usize = 2 * (FEATURES + WRITTEN_FEATURES) + 4;

/// A table is read in pieces, since fresh memory costs more than a read.
const PIECE_BYTES: usize = 512 * ROW_BYTES;

const DAMAGED_FILES_NAMED: usize = 3;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// The scars that the call may break.
    Judge,
    /// Those that may have something to learn from its being made.
    Call,
    /// The same, from its result.
    Result,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Freshness {
    /// It may miss that one of very many files was rewritten in place.
    Quick,
    Whole,
    /// The cache is not read.
    Afresh,
}

pub struct Index {
    header: Header,
    bytes: Bytes,
    /// Where the first table starts.
    start: usize,
}

enum Bytes {
    Cached(File),
    Built(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Header {
    /// The folders, and the files if they are few.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
    /// Of all the files' stamps.
    files: u64,
    history: u64,
    table_bytes: [usize; 3],
    warnings: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    id: String,
    mode: ScarMode,
    rule: String,
    why: String,
    file: (PathBuf, Option<Stamp>),
}

/// What a hook needs of a scar.
pub struct Loaded {
    pub id: String,
    pub mode: ScarMode,
    pub rule: Rule,
    pub why: String,
    file: (PathBuf, Option<Stamp>),
}

impl From<&Known> for Loaded {
    fn from(Known { scar, file, .. }: &Known) -> Self {
        let Scar { id, mode, rule, why, .. } = scar.clone();
        Self { id, mode, rule, why, file: stamped(file) }
    }
}

impl Loaded {
    pub fn is_outdated(&self) -> bool {
        Stamp::at(&self.file.0) != self.file.1
    }
}

/// Through any link, since its target is what changes.
fn stamped(path: &Path) -> (PathBuf, Option<Stamp>) {
    let path = if path.is_symlink() { jackstay_worktree::real_path(path) } else { path.to_owned() };
    let stamp = Stamp::at(&path);
    (path, stamp)
}

fn all_stamps(folders: &[PathBuf]) -> Vec<(PathBuf, Option<Stamp>)> {
    folders.iter().flat_map(|it| super::store::files_in(it)).map(|it| stamped(&it)).collect()
}

fn digest_of(stamps: &[(PathBuf, Option<Stamp>)]) -> u64 {
    id_of(&format!("{stamps:?}"))
}

impl Index {
    /// None if there is no folder of scars.
    pub fn open(site: &Site, freshness: Freshness) -> Option<Self> {
        let folders = folders(site).into_iter().map(|(_, path)| path);
        let folders: Vec<_> = folders.filter(|folder| folder.is_dir()).collect();
        folders.first()?;
        let name = format!("scars/{FORMAT}/{:016x}", id_of(&format!("{folders:?}")));
        // Anyone can make a folder of the fallback's name, so it counts only once it proves ours.
        let spare =
            || site.fallback_state_root().exists().then(|| site.fallback_state_dir().ok())?;
        let places = [site.cache_root()].into_iter().chain(std::iter::once_with(spare).flatten());
        let mut cached = places.filter_map(|place| Self::read(&place.join(&name)));
        if let Some(index) = cached.find(|index| index.is_fresh(&folders, freshness)) {
            return Some(index);
        }
        let (index, is_settled) = Self::build(site, &folders);
        if let (Bytes::Built(bytes), true) = (&index.bytes, is_settled) {
            // Without the cache, each call only takes longer.
            let _ = write_private(&site.cache_root().join(&name), bytes)
                .or_else(|_| write_private(&site.fallback_state_dir()?.join(&name), bytes));
        }
        Some(index)
    }

    fn read(path: &Path) -> Option<Self> {
        let file = File::open(path).ok()?;
        let mut lengths = [[0; 4]; 2];
        file.read_exact_at(lengths.as_flattened_mut(), 0).ok()?;
        let [header, whole] = lengths.map(|it| u32::from_le_bytes(it) as usize);
        (file.metadata().ok()?.len() == whole as u64 && header < whole).then_some(())?;
        let mut bytes = vec![0; header];
        file.read_exact_at(&mut bytes, 8).ok()?;
        Some(Self {
            header: postcard::from_bytes(unseal(&bytes)?).ok()?,
            bytes: Bytes::Cached(file),
            start: 8 + header,
        })
    }

    fn is_fresh(&self, folders: &[PathBuf], freshness: Freshness) -> bool {
        let Header { stamps, files, .. } = &self.header;
        freshness != Freshness::Afresh
            && stamps.iter().all(|(path, stamp)| Stamp::at(path) == *stamp)
            && (freshness == Freshness::Quick || digest_of(&all_stamps(folders)) == *files)
    }

    /// Also says whether the files have been still for long enough for their stamps to be trusted.
    fn build(site: &Site, folders: &[PathBuf]) -> (Self, bool) {
        let started = Stamp::clock();
        let mut stamps = Vec::from_iter(folders.iter().map(|folder| stamped(folder)));
        let files = all_stamps(folders);
        let is_settled = stamps
            .iter()
            .chain(&files)
            .all(|(_, it)| it.is_none_or(|it| it.is_settled_by(started)));

        let scars = Scars::load(site);
        let (mut tables, mut records) = ([const { Vec::new() }; 3], Vec::new());
        let (mut watched, mut history) = (HashSet::new(), 0);
        for known in scars.in_force() {
            let (scar, at) = (&known.scar, records.len() as u32);
            let forbidden =
                scar.rule.clause.leaves().into_iter().filter(|it| matches!(it, Clause::Never(_)));
            let mut signatures = [const { Vec::new() }; 3];
            signatures[0].extend(
                forbidden
                    .filter_map(Clause::event)
                    .flat_map(|it| signature::of_pattern(&it.pattern)),
            );
            for watch in scar.rule.watches().into_iter().filter(|it| watched.insert(it.id())) {
                history ^= id_of(&watch.id().to_string());
                for stage in [Stage::Call, Stage::Result] {
                    signatures[stage as usize].extend(signature::of_watch(watch, stage));
                }
            }
            for (table, signatures) in tables.iter_mut().zip(signatures) {
                signatures.iter().for_each(|signature| write_row(table, signature, at));
            }
            let record = Record {
                id: scar.id.clone(),
                mode: scar.mode,
                rule: scar.rule.to_string(),
                why: scar.why.clone(),
                file: stamped(&known.file),
            };
            let record = seal(postcard::to_stdvec(&record).unwrap_or_default());
            records.extend((record.len() as u32).to_le_bytes().into_iter().chain(record));
        }

        let mut warnings: Vec<_> =
            scars.damaged.iter().take(DAMAGED_FILES_NAMED).map(|it| it.to_string()).collect();
        let more = scars.damaged.len() - warnings.len();
        warnings.extend((more > 0).then(|| format!("{more} more files of scars are damaged.")));
        let digest = digest_of(&files);
        let is_watched = |(path, _): &(PathBuf, _)| {
            scars.damaged.iter().take(FEW_FILES).any(|it| it.file == *path)
        };
        let are_few = files.len() <= FEW_FILES;
        stamps.extend(files.into_iter().filter(|file| are_few || is_watched(file)));
        let tables = tables.map(|table| {
            Vec::from_iter(table.chunks(PIECE_BYTES).flat_map(|piece| seal(piece.to_vec())))
        });
        let table_bytes = tables.each_ref().map(Vec::len);
        let header = Header { stamps, files: digest, history, table_bytes, warnings };

        let encoded = seal(postcard::to_stdvec(&header).unwrap_or_default());
        let body = [encoded.as_slice(), &tables.concat(), &records].concat();
        let lengths = [encoded.len(), 8 + body.len()].map(|it| (it as u32).to_le_bytes());
        let bytes = Bytes::Built([lengths.as_flattened(), &body].concat());
        (Self { header, bytes, start: 8 + encoded.len() }, is_settled)
    }

    /// One line for each damaged file.
    pub fn warnings(&self) -> &[String] {
        &self.header.warnings
    }

    /// Names all that the scars need remembered of a run. None if that is nothing.
    pub fn history(&self) -> Option<u64> {
        Some(self.header.history).filter(|digest| *digest != 0)
    }

    fn read_at(&self, buffer: &mut [u8], at: usize) -> Option<()> {
        match &self.bytes {
            Bytes::Cached(file) => file.read_exact_at(buffer, at as u64).ok(),
            Bytes::Built(bytes) => {
                bytes.get(at..at + buffer.len()).map(|it| buffer.copy_from_slice(it))
            }
        }
    }

    fn table_start(&self, number: usize) -> usize {
        self.start + self.header.table_bytes[..number].iter().sum::<usize>()
    }

    /// The scars that may bear on a call with these features. A cache that proves damaged is rebuilt.
    pub fn candidates(
        &self,
        stage: Stage,
        attempt: &Attempt,
        features: &Features,
    ) -> Option<Vec<Loaded>> {
        let look_in = |index: &Self| index.look_up(stage, attempt, features);
        look_in(self).or_else(|| look_in(&Self::open(attempt.site, Freshness::Afresh)?))
    }

    fn look_up(&self, stage: Stage, attempt: &Attempt, features: &Features) -> Option<Vec<Loaded>> {
        let (written, mut places) = (OnceCell::new(), Vec::new());
        let (start, end) = (self.table_start(stage as usize), self.table_start(stage as usize + 1));
        let mut buffer = [0; PIECE_BYTES + SEAL_BYTES];
        for at in (start..end).step_by(buffer.len()) {
            let piece = &mut buffer[..(end - at).min(PIECE_BYTES + SEAL_BYTES)];
            self.read_at(piece, at)?;
            for row in unseal(piece)?.as_chunks::<ROW_BYTES>().0 {
                let (numbers, place) = row.split_last_chunk::<4>()?;
                let (early, late) = numbers.as_chunks::<2>().0.split_at(FEATURES);
                let has_all = |set: &Features, wanted: &[[u8; 2]]| {
                    wanted.iter().map(|it| u16::from_le_bytes(*it)).all(|it| it == 0 || set.has(it))
                };
                if has_all(features, early)
                    && (late[0] == [0; 2]
                        || has_all(
                            written.get_or_init(|| Features::of_written_text(attempt)),
                            late,
                        ))
                {
                    places.push(u32::from_le_bytes(*place) as usize);
                }
            }
        }
        places.dedup();
        places.into_iter().map(|place| self.load(self.table_start(3) + place)).collect()
    }

    fn load(&self, at: usize) -> Option<Loaded> {
        let mut length = [0; 4];
        self.read_at(&mut length, at)?;
        let mut bytes = vec![0; (u32::from_le_bytes(length) as usize).min(1 << 24)];
        self.read_at(&mut bytes, at + 4)?;
        let Record { id, mode, rule, why, file } = postcard::from_bytes(unseal(&bytes)?).ok()?;
        Some(Loaded { id, mode, rule: rule.parse().ok()?, why, file })
    }
}

/// A row holds only some of a signature's features. Zero stands for none.
fn write_row(table: &mut Vec<u8>, signature: &Signature, place: u32) {
    let mut row = spread(&signature.kinds, FEATURES - signature.grams.len().min(3));
    row.extend(spread(&signature.grams, FEATURES - row.len()));
    row.resize(FEATURES, 0);
    row.extend(spread(&signature.written, WRITTEN_FEATURES));
    row.resize(FEATURES + WRITTEN_FEATURES, 0);
    table.extend(row.into_iter().flat_map(u16::to_le_bytes).chain(place.to_le_bytes()));
}

/// Up to `most`, from the last backwards, since rules that are much alike differ at their ends.
fn spread(features: &[u16], most: usize) -> Vec<u16> {
    features
        .iter()
        .rev()
        .step_by((features.len() / most.max(1)).max(1))
        .take(most)
        .copied()
        .collect()
}
