//! Counts calls by their outcome, reading only what was appended since the last count.
//!
//! Steps of one agent that share a call id are one call. Each chain has a cache file: a line
//! of JSON with the counts so far, then a hash and an outcome for each id that has been seen.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use jackstay_model::{AgentId, Outcome};
use jackstay_worktree::{Site, write_private};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::layout::{Chain, chains, chains_of_run, stable_hash};
use crate::record::Kind;

const CACHE_VERSION: u32 = 1;

/// Where two steps of one call differ, the later outcome in this list counts.
const OUTCOMES: [Outcome; 7] = [
    Outcome::Passed,
    Outcome::Observed,
    Outcome::Approved,
    Outcome::Coached,
    Outcome::Asked,
    Outcome::Held,
    Outcome::Denied,
];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CallCounts")]
pub struct Counts {
    pub sessions: u64,
    pub calls: u64,
    pub passed: u64,
    pub observed: u64,
    pub approved: u64,
    pub coached: u64,
    pub asked: u64,
    pub held: u64,
    pub denied: u64,
    /// Milliseconds since the Unix epoch.
    pub last_call: Option<u64>,
}

impl Counts {
    /// The calls that did not run without a person's word.
    pub fn stopped(&self) -> u64 {
        self.coached + self.asked + self.held + self.denied
    }

    pub fn of(&self, outcome: Outcome) -> u64 {
        *self.clone().slot(outcome)
    }

    /// Each outcome that has occurred, with its count.
    pub fn by_outcome(&self) -> impl Iterator<Item = (Outcome, u64)> {
        OUTCOMES.into_iter().map(|it| (it, self.of(it))).filter(|(_, count)| *count > 0)
    }

    fn slot(&mut self, outcome: Outcome) -> &mut u64 {
        match outcome {
            Outcome::Passed => &mut self.passed,
            Outcome::Observed => &mut self.observed,
            Outcome::Approved => &mut self.approved,
            Outcome::Coached => &mut self.coached,
            Outcome::Asked => &mut self.asked,
            Outcome::Held => &mut self.held,
            Outcome::Denied => &mut self.denied,
        }
    }

    fn plus(mut self, other: &Self) -> Self {
        other.by_outcome().for_each(|(outcome, count)| *self.slot(outcome) += count);
        self.sessions += other.sessions;
        self.calls += other.calls;
        self.last_call = self.last_call.max(other.last_call);
        self
    }
}

impl<'a> std::iter::Sum<&'a Counts> for Counts {
    fn sum<I: Iterator<Item = &'a Counts>>(parts: I) -> Self {
        parts.fold(Self::default(), Self::plus)
    }
}

/// The calls of every session in the project, by host.
pub fn project_counts(site: &Site) -> BTreeMap<String, Counts> {
    let mut by_host = BTreeMap::<String, Counts>::new();
    let mut runs = HashSet::new();
    for chain in chains(site).into_iter().filter(|chain| !chain.is_imported) {
        let Ok(mut tally) = Tally::of(&chain, site) else { continue };
        if tally.counts.calls > 0 {
            tally.counts.sessions = runs.insert(chain.run).into();
            let total = by_host.entry(tally.host).or_default();
            *total = tally.counts.plus(total);
        }
    }
    by_host
}

pub fn session_counts(agent: &AgentId, site: &Site) -> Counts {
    let chains = chains_of_run(agent, site);
    let tallies = chains.iter().flat_map(|chain| Tally::of(chain, site));
    let total = tallies.fold(Counts::default(), |total, tally| total.plus(&tally.counts));
    Counts { sessions: total.sessions.min(1), ..total }
}

pub(crate) fn calls_in(chain: &Chain, site: &Site) -> u64 {
    Tally::of(chain, site).map_or(0, |tally| tally.counts.calls)
}

pub(crate) fn drop_cache(chain: &Chain, site: &Site) {
    // There may be none.
    let _ = std::fs::remove_file(cache_of(&chain.path, site));
}

/// What is known of one journal file.
#[derive(Default, Serialize, Deserialize)]
struct Tally {
    version: u32,
    /// Tells the file from a successor of the same name.
    identity: (u64, Option<std::time::SystemTime>),
    /// How many of its bytes are counted.
    offset: u64,
    host: String,
    counts: Counts,
}

/// The little of a step that counting needs.
#[derive(Deserialize)]
struct Glimpse {
    time: u64,
    agent: AgentId,
    call: CallId,
    outcome: Outcome,
}

#[derive(Deserialize)]
struct CallId {
    id: Option<String>,
}

/// By the hash of a call's id, its position in [`OUTCOMES`].
type Seen = HashMap<u64, u8>;

impl Tally {
    fn of(chain: &Chain, site: &Site) -> io::Result<Self> {
        let Chain { path: journal, metadata: found, .. } = chain;
        let identity = (found.ino(), found.created().ok());
        let cache = cache_of(journal, site);
        let cached = Self::load(&cache).ok().filter(|(tally, _)| {
            (tally.version, tally.identity) == (CACHE_VERSION, identity)
                && tally.offset <= found.len()
        });
        let (mut tally, mut seen) = match cached {
            Some((tally, _)) if tally.offset == found.len() => return Ok(tally),
            Some((tally, rest)) => (tally, read_seen(rest)?),
            None => (Self { version: CACHE_VERSION, identity, ..Self::default() }, Seen::new()),
        };
        let mut steps = BufReader::new(File::open(journal)?);
        steps.seek(SeekFrom::Start(tally.offset))?;
        let mut line = Vec::new();
        // A line with no end may still be being written.
        while steps.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
            tally.offset += line.len() as u64;
            if Kind::of(&line) == Some(Kind::Call)
                && let Ok(step) = serde_json::from_slice(&line)
            {
                tally.count(step, &mut seen);
            }
            line.clear();
        }
        // Without a cache the next count is only slower.
        let _ = tally.save(&cache, &seen);
        Ok(tally)
    }

    fn count(&mut self, step: Glimpse, seen: &mut Seen) {
        self.host = step.agent.host;
        self.counts.sessions = 1;
        self.counts.last_call = self.counts.last_call.max(Some(step.time));
        let rank = OUTCOMES.iter().take_while(|it| **it != step.outcome).count() as u8;
        let id = step.call.id.map(|id| stable_hash(&id));
        match id.and_then(|id| seen.get(&id)) {
            Some(&earlier) if earlier >= rank => return,
            Some(&earlier) => {
                let slot = self.counts.slot(OUTCOMES[usize::from(earlier)]);
                *slot = slot.saturating_sub(1);
            }
            None => self.counts.calls += 1,
        }
        *self.counts.slot(step.outcome) += 1;
        seen.extend(id.map(|id| (id, rank)));
    }

    /// Also gives the rest of the file, unread.
    fn load(cache: &Path) -> io::Result<(Self, impl Read + use<>)> {
        let (mut reader, mut header) = (BufReader::new(File::open(cache)?), String::new());
        reader.read_line(&mut header)?;
        Ok((serde_json::from_str(&header)?, reader))
    }

    fn save(&self, cache: &Path, seen: &Seen) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(self)?;
        bytes.push(b'\n');
        for (id, rank) in seen {
            bytes.extend_from_slice(&id.to_le_bytes());
            bytes.push(*rank);
        }
        write_private(cache, bytes)
    }
}

fn read_seen(mut cache: impl Read) -> io::Result<Seen> {
    let mut bytes = Vec::new();
    cache.read_to_end(&mut bytes)?;
    let entries = bytes.as_chunks::<9>().0.iter();
    Ok(entries.map(|[id @ .., rank]| (u64::from_le_bytes(*id), *rank)).collect())
}

fn cache_of(journal: &Path, site: &Site) -> PathBuf {
    let name = format!("{:016x}", stable_hash(&journal.to_string_lossy()));
    site.cache_root().join("counts").join(name)
}
