//! Puts a chart together: from an earlier one where files are as they were, from the pack where their
//! bytes have been seen before, and by parsing the rest.

use jackstay_model::saved::{CONFLICT, conflict_line};
use jackstay_secrets::redact;
use jackstay_syntax::facts::Facts;
use jackstay_syntax::outline::{Dialect, LARGEST_FILE, Problem, outline};
use jackstay_syntax::sections;
use jackstay_worktree::BlobId;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::StoreError;
use super::pack::Pack;
use crate::Chart;
use crate::layout::{self, Bytes, Draft, Key, Place, Row};
use crate::parallel::on_all_cores;

/// For fewer files, starting threads costs more than it saves.
const FILES_WORTH_THREADS: usize = 6;

/// Sources and facts are held in memory for this many files at a time.
const FILES_AT_ONCE: usize = 1024;

/// What a file is taken to hold where that is not known beforehand.
const USUAL_BYTES: u64 = 8 << 10;

/// A file that the earlier chart does not have as it is now.
#[derive(Default)]
pub(super) struct Wanted<'a> {
    pub path: &'a str,
    /// None if only its bytes can tell.
    pub blob: Option<BlobId>,
    pub stamp: u64,
    pub size: u64,
}

impl<'a> Wanted<'a> {
    pub fn blob(path: &'a str, blob: BlobId) -> Self {
        Self { path, blob: Some(blob), stamp: 0, size: USUAL_BYTES }
    }

    pub fn key(&self) -> Option<Key> {
        self.blob.map(|blob| key_of(blob, dialect_of(self.path)))
    }
}

/// Where the bytes of files come from.
pub(super) trait Reader: Sync {
    fn read(&self, file: &Wanted) -> Result<Vec<u8>, Problem>;

    fn id_of(&self, bytes: &[u8]) -> BlobId;
}

pub(super) struct Assembly<'p> {
    pack: Option<&'p Pack>,
    /// Facts that the pack would not take.
    unstored: Vec<u8>,
    most_bytes: u64,
    pub parsed: usize,
}

/// What became of a file's bytes.
pub(super) type Found = Result<(Key, Place), Problem>;

fn map<I: Sync, T: Send>(items: &[I], work: impl Fn(&I) -> T + Sync + Send) -> Vec<T> {
    if items.len() < FILES_WORTH_THREADS {
        return items.iter().map(work).collect();
    }
    on_all_cores(|| items.par_iter().with_max_len(4).map(work).collect())
}

pub(super) fn key_of(blob: BlobId, dialect: Dialect) -> Key {
    let mut key = [dialect as u8; 24];
    key[..20].copy_from_slice(&blob.as_bytes()[..20]);
    key
}

fn dialect_of(path: &str) -> Dialect {
    Dialect::of(path.as_bytes()).unwrap_or(Dialect::Manifest)
}

/// A problem is stored too, so that a broken file is not parsed at every query.
fn parse(path: &str, bytes: &[u8]) -> Vec<u8> {
    // A manifest's text is kept, and a dependency's address may have a token in it.
    let (dialect, text) = (dialect_of(path), || str::from_utf8(bytes).ok());
    let redacted = (dialect == Dialect::Manifest).then(text).flatten().map(redact);
    let bytes = redacted.as_ref().map_or(bytes, |text| text.as_bytes());
    // A parser's fault is one file's loss.
    let parsed = std::panic::catch_unwind(|| outline(dialect, bytes));
    parsed.unwrap_or(Err(Problem::Unreadable)).unwrap_or_else(|mut problem| {
        if let Problem::Syntax { line, message } = &mut problem {
            (*line, *message) = match text().and_then(conflict_line) {
                Some(marker) => (marker, CONFLICT.to_owned()),
                None => (*line, redact(message).into_owned()),
            };
        }
        sections::join(&[&postcard::to_stdvec(&problem).unwrap_or_default()])
    })
}

fn problem_in(bytes: &[u8]) -> Option<Problem> {
    let has_facts = !Facts::new(bytes).definitions.is_empty();
    postcard::from_bytes(sections::split::<1>(bytes).filter(|_| !has_facts)?[0]).ok()
}

impl<'p> Assembly<'p> {
    pub fn new(pack: Option<&'p Pack>, most_bytes: u64) -> Self {
        Self { pack, unstored: Vec::new(), most_bytes, parsed: 0 }
    }

    pub fn obtain(
        &mut self,
        files: &[Wanted],
        reader: &dyn Reader,
    ) -> Result<Vec<Found>, StoreError> {
        self.afford(files.iter().filter(|it| it.blob.is_none()))?;
        // A file is read twice if it is new, which costs less than holding all of them.
        let keys = map(files, |file| {
            let blob =
                file.blob.map_or_else(|| reader.read(file).map(|bytes| reader.id_of(&bytes)), Ok);
            blob.map(|blob| key_of(blob, dialect_of(file.path)))
        });
        let wanted: FxHashSet<Key> = keys.iter().flatten().copied().collect();
        let mut places = self
            .pack
            .filter(|_| !wanted.is_empty())
            .map(|pack| pack.find(&wanted))
            .unwrap_or_default();
        let mut seen = FxHashSet::default();
        let is_new = |(_, key): &(&Wanted, &Result<Key, Problem>)| {
            key.as_ref().is_ok_and(|key| !places.contains_key(key) && seen.insert(*key))
        };
        let new: Vec<_> = files.iter().zip(&keys).filter(is_new).collect();
        self.afford(new.iter().map(|(file, _)| *file))?;

        // What a file holds by now, by what it held a moment ago.
        let mut outcomes = FxHashMap::<Key, Result<Key, Problem>>::default();
        for batch in new.chunks(FILES_AT_ONCE) {
            let parsed = map(batch, |(file, _)| {
                let bytes = reader.read(file)?;
                Ok((
                    key_of(
                        file.blob.unwrap_or_else(|| reader.id_of(&bytes)),
                        dialect_of(file.path),
                    ),
                    parse(file.path, &bytes),
                ))
            });
            let asked = batch.iter().flat_map(|(_, key)| key.iter().copied());
            outcomes.extend(asked.zip(
                parsed.iter().map(|it| it.as_ref().map(|(key, _)| *key).map_err(Problem::clone)),
            ));
            let parsed: Vec<(Key, Vec<u8>)> = parsed.into_iter().flatten().collect();
            self.parsed += parsed.len();
            places.extend(parsed.iter().map(|(key, _)| *key).zip(self.keep(&parsed)));
        }
        let found = |key: Result<Key, Problem>| {
            let key = key.and_then(|key| outcomes.get(&key).cloned().unwrap_or(Ok(key)))?;
            places.get(&key).map(|place| (key, *place)).ok_or(Problem::Unreadable)
        };
        Ok(keys.into_iter().map(found).collect())
    }

    /// One file is always afforded, however large.
    fn afford<'f>(&self, files: impl Iterator<Item = &'f Wanted<'f>>) -> Result<(), StoreError> {
        let sizes = Vec::from_iter(files.map(|it| it.size).filter(|size| *size <= LARGEST_FILE));
        let rest = sizes.iter().sum::<u64>() - sizes.iter().max().unwrap_or(&0);
        if rest > self.most_bytes { Err(StoreError::Cold) } else { Ok(()) }
    }

    fn keep(&mut self, parsed: &[(Key, Vec<u8>)]) -> Vec<Place> {
        self.pack.and_then(|pack| pack.add(parsed).ok()).unwrap_or_else(|| {
            let keep = |(_, bytes): &(Key, Vec<u8>)| {
                let start = Place::UNSTORED + self.unstored.len() as u64;
                self.unstored.extend_from_slice(bytes);
                Place { start, length: bytes.len() as u64 }
            };
            parsed.iter().map(keep).collect()
        })
    }

    /// Whether every place is in the pack, so that the chart can be stored.
    pub fn is_stored(&self) -> bool {
        self.pack.is_some() && self.unstored.is_empty()
    }

    pub fn bytes(&self) -> Stored {
        Stored {
            pack: self.pack.map_or_else(|| Bytes::owned(&[]), Pack::map),
            unstored: Bytes::owned(&self.unstored),
        }
    }

    pub fn finish(&self, files: Vec<Draft>) -> Option<Chart> {
        let (layout, Stored { pack, unstored }) =
            (layout::write(self.pack.map_or(0, |pack| pack.id), files), self.bytes());
        Chart::new(Bytes::owned(&layout), pack, unstored)
    }
}

/// The facts that have been obtained so far.
pub(super) struct Stored {
    pack: Bytes,
    unstored: Bytes,
}

impl Stored {
    /// None if the pack is damaged.
    pub fn drafts<'a>(&'a self, files: &[Wanted<'a>], found: Vec<Found>) -> Option<Vec<Draft<'a>>> {
        let pairs: Vec<_> = files.iter().zip(found).collect();
        let draft = |(file, found): &(&Wanted<'a>, Found)| {
            let draft = Draft {
                path: file.path,
                row: Row { stamp: file.stamp, ..Row::default() },
                ..Draft::default()
            };
            let (key, place) = match found {
                Ok(found) => *found,
                Err(problem) => return Some(Draft { problem: Some(problem.clone()), ..draft }),
            };
            let all = if place.start < Place::UNSTORED { &self.pack } else { &self.unstored };
            let bytes = all.get(place.range()).filter(|bytes| sections::is_intact(bytes))?;
            let draft =
                Draft { row: Row { key, ..draft.row }, problem: problem_in(bytes), ..draft };
            Some(if draft.problem.is_some() {
                draft
            } else {
                draft.with_facts(place, &Facts::new(bytes))
            })
        };
        map(&pairs, draft).into_iter().collect()
    }
}
