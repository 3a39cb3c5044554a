//! What is kept of one suite, in the form in which it is stored.

use std::marker::PhantomData;

use bytes::Bytes;
use jackstay_chart::facts;
use jackstay_worktree::LaterVersion;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::outline::Outline;
use crate::suites::Runner;

/// What every file of ours starts with. The number is the format's version.
pub(crate) const HEADER: &[u8] = b"jackstay traces 1\n";

/// The name of the variable that stands for them all, where the code does not show which it reads.
pub(crate) const ALL_VARIABLES: &str = "*";

/// These differ from one shell to the next, so no test is taken to depend on them.
pub(crate) const VOLATILE_VARIABLES: &str = "PWD OLDPWD SHLVL _";

/// The unit that every test shares: what ran before any of them, or may have been kept for all.
pub(crate) const SHARED: u32 = 0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Record {
    pub key: Key,
    /// The version of the facts that its outlines were made from.
    pub facts_format: String,
    /// Every test that the runner has is in it.
    pub is_complete: bool,
    /// It counts the trees that the record has been carried through.
    pub generation: u32,
    pub units: Packed<Vec<Unit>>,
    /// In order of their sources. They are stored after the rest, as [`StoredEntry`].
    #[serde(skip)]
    pub entries: Vec<Entry>,
    /// What changed as each recent generation ended, as it was before.
    pub past: Packed<Vec<Generation>>,
    /// The imported records that have been merged into it.
    pub absorbed: Vec<String>,
}

/// Its number, and the sources that changed as it ended.
pub(crate) type Generation = (u32, Vec<(Source, State)>);

/// Records with different keys say nothing of each other's tests.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key {
    /// None for coverage that was ingested.
    pub runner: Option<Runner>,
    pub folder: String,
    /// Of the arguments, and of which program is run.
    pub setting: u64,
}

/// A path is from the project's root, unless it lies outside.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Source {
    File(String),
    /// The names in it.
    Folder(String),
    Variable(String),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) enum Part {
    /// It was read as data.
    Bytes,
    /// The same, by the piece with that path and name.
    ReadBy(String, String),
    /// It was loaded, or compiled.
    Load,
    /// It was first loaded while a test ran, so a failure to load would not show before.
    LateLoad,
    /// The piece of that name was entered.
    Piece(String),
    /// Entering that piece would have been seen. It has no units.
    Watched(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub content: u64,
    pub outline: Packed<Option<Outline>>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub source: Source,
    pub state: State,
    pub reach: Packed<Vec<(Part, Units)>>,
}

/// Its source and its content; then its outline and its reach, which stay where they lie.
type StoredEntry<'b> = (Source, u64, &'b serde_bytes::Bytes, &'b serde_bytes::Bytes);

/// A test, or something that tests share, such as a fixture. A script's test is a whole file.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub name: String,
    pub is_test: bool,
    /// The file that has it, and its own name and body hash there.
    pub file: String,
    pub own: Option<(String, u64)>,
    /// How many of the runner's tests it stands for.
    pub count: u32,
    pub shares: Vec<u32>,
    pub has_failed: bool,
    /// Why its verdict no longer holds.
    pub stale: Option<String>,
    pub last_green: Option<u32>,
    /// When it last ran and passed, in milliseconds since the Unix epoch.
    pub passed_at: u64,
    /// Why its trace is not whole, so that any change may reach it.
    pub blind: Option<String>,
    pub uses_network: bool,
    pub is_imported: bool,
}

/// A set of units. Neighbours reach the same code, so it is kept as gaps and runs in turn.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Units {
    lengths: Vec<u32>,
    #[serde(skip)]
    end: u32,
}

/// A value that is decoded only when it is needed.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Packed<T> {
    bytes: Bytes,
    #[serde(skip)]
    value: PhantomData<fn() -> T>,
}

impl Units {
    /// `unit` is above all that it has.
    pub fn push(&mut self, unit: u32) {
        match self.lengths.last_mut() {
            Some(run) if unit == self.end => *run += 1,
            _ => self.lengths.extend([unit - self.end, 1]),
        }
        self.end = unit + 1;
    }

    fn runs(&self) -> impl Iterator<Item = std::ops::Range<u32>> {
        self.lengths.as_chunks().0.iter().scan(0_u32, |end, [gap, run]| {
            let start = end.saturating_add(*gap);
            *end = start.saturating_add(*run);
            Some(start..*end)
        })
    }

    pub fn contains(&self, unit: u32) -> bool {
        self.runs().find(|it| it.end > unit).is_some_and(|it| it.contains(&unit))
    }

    /// Those below `limit`, which bounds the work on a record from elsewhere.
    pub fn below(&self, limit: usize) -> impl Iterator<Item = u32> {
        self.runs().flatten().take_while(move |it| (*it as usize) < limit)
    }
}

impl<T: Serialize + DeserializeOwned + Default> Packed<T> {
    pub fn of(value: &T) -> Self {
        Self { bytes: postcard::to_stdvec(value).unwrap_or_default().into(), value: PhantomData }
    }

    pub fn get(&self) -> T {
        postcard::from_bytes(&self.bytes).unwrap_or_default()
    }
}

impl<T> Default for Packed<T> {
    fn default() -> Self {
        Self { bytes: Bytes::new(), value: PhantomData }
    }
}

impl<T> Clone for Packed<T> {
    fn clone(&self) -> Self {
        Self { bytes: self.bytes.clone(), value: PhantomData }
    }
}

pub(crate) fn seal(value: &impl Serialize) -> Vec<u8> {
    jackstay_worktree::seal(postcard::to_extend(value, HEADER.to_vec()).unwrap_or_default())
}

/// None if it is damaged, or of another version.
pub(crate) fn unseal<'b, T: Deserialize<'b>>(bytes: &'b [u8]) -> Option<T> {
    postcard::from_bytes(jackstay_worktree::unseal(bytes)?.strip_prefix(HEADER)?).ok()
}

pub(crate) fn later_version(bytes: &[u8]) -> Option<LaterVersion> {
    fn version<T: std::str::FromStr>(bytes: &[u8]) -> Option<T> {
        let line = str::from_utf8(bytes.split(|byte| *byte == b'\n').next()?).ok()?;
        line.strip_prefix("jackstay traces ")?.parse().ok()
    }
    LaterVersion::new(version(bytes)?, version(HEADER)?)
}

impl Source {
    pub fn file(path: &str) -> Self {
        Self::File(path.to_owned())
    }

    pub fn name(&self) -> &str {
        let (Self::File(name) | Self::Folder(name) | Self::Variable(name)) = self;
        name
    }
}

impl Record {
    pub fn to_bytes(&self) -> Vec<u8> {
        let entries = self.entries.iter().map(|Entry { source, state, reach }| {
            (source, state.content, &state.outline.bytes, &reach.bytes)
        });
        seal(&(self, Vec::from_iter(entries)))
    }

    pub fn from_bytes(bytes: &Bytes) -> Option<Self> {
        let (mut record, entries): (Self, Vec<StoredEntry>) = unseal(bytes)?;
        let entry = |(source, content, outline, reach): StoredEntry| Entry {
            source,
            state: State {
                content,
                outline: Packed { bytes: bytes.slice_ref(outline), value: PhantomData },
            },
            reach: Packed { bytes: bytes.slice_ref(reach), value: PhantomData },
        };
        record.entries = entries.into_iter().map(entry).collect();
        // Hashes of another version cannot be compared, so a changed file then counts as a whole.
        if record.facts_format != facts::FORMAT {
            record.entries.iter_mut().for_each(|it| it.state.outline = Packed::default());
            record.past = Packed::default();
        }
        Some(record)
    }

    pub fn entry(&self, source: &Source) -> Option<&Entry> {
        self.entries.binary_search_by(|it| it.source.cmp(source)).ok().map(|at| &self.entries[at])
    }
}

impl Unit {
    pub fn is_green(&self) -> bool {
        self.is_test && !self.has_failed && self.stale.is_none()
    }

    /// Its own number, which is `id`, and those of all that it shares.
    pub fn with_shared(&self, id: u32) -> impl Iterator<Item = usize> {
        [id, SHARED].into_iter().chain(self.shares.iter().copied()).map(|it| it as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_of_units_keeps_its_members() {
        let mut random = fastrand::Rng::with_seed(1);
        for density in 0..20 {
            let members = Vec::from_iter((0..200).filter(|_| random.u8(..20) <= density));
            let mut units = Units::default();
            members.iter().for_each(|it| units.push(*it));
            let units: Units = unseal(&seal(&units)).unwrap();
            assert_eq!(Vec::from_iter(units.below(200)), members);
            assert_eq!(Vec::from_iter((0..200).filter(|it| units.contains(*it))), members);
        }
    }

    #[test]
    fn damage_is_noticed() {
        let bytes = seal(&"some text");
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1;
            assert_eq!(unseal::<String>(&damaged), None);
            assert_eq!(unseal::<String>(&bytes[..at]), None);
        }
    }
}
