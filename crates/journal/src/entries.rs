//! Reads the journal as a person sees it: prompts, rewinds, and calls joined to their results.

use std::collections::{BTreeMap, HashMap, HashSet};

use jackstay_model::AgentId;
use jackstay_worktree::Site;
use serde::de::DeserializeOwned;

use crate::Step;
use crate::backwards::Backwards;
use crate::counts::calls_in;
use crate::layout::{Chain, chains, chains_of_run};
use crate::record::{Asked, Kind, Link, Note, Output, Rewound, StepId, milliseconds};

/// File times come from a coarser clock than the times of steps.
const CLOCK_SLACK_MS: u64 = 20;

/// A prompt that comes again this soon reached us through two hooks.
const ECHO_MS: u64 = 1_000;

/// One step of an agent.
#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: StepId,
    pub parent: Option<StepId>,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub worktree: String,
    pub is_imported: bool,
    /// It was undone, or a later rewind went back past it.
    pub is_abandoned: bool,
    pub content: Content,
    /// The ids and times of the other lines that it stands for: its result, and second deliveries.
    pub joined: Vec<(StepId, u64)>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Content {
    Prompt(Asked),
    Call { step: Box<Step>, result: Option<Output> },
    Rewind(Rewound),
}

impl Entry {
    /// Whether this is the call that `agent` made at `time`.
    pub fn is_call_at(&self, agent: &AgentId, time: u64) -> bool {
        let is_then = self.time == time || self.joined.iter().any(|(_, at)| *at == time);
        is_then && self.agent == *agent && !self.is_imported && self.call().is_some()
    }

    pub fn call(&self) -> Option<&Step> {
        match &self.content {
            Content::Call { step, .. } => Some(step),
            _ => None,
        }
    }

    fn is_echo_of(&self, earlier: &Self) -> bool {
        match (&self.content, &earlier.content) {
            (Content::Call { step, .. }, Content::Call { step: first, .. }) => {
                !self.is_imported
                    && step.call.id.is_some()
                    && step.call == first.call
                    && step.outcome == first.outcome
            }
            (Content::Prompt(text), Content::Prompt(first)) => {
                text == first && !self.is_imported && self.time.abs_diff(earlier.time) < ECHO_MS
            }
            _ => false,
        }
    }

    fn absorb(&mut self, echo: Self) {
        self.joined.extend(echo.joined.into_iter().chain([(echo.id, echo.time)]));
        if let (Content::Call { result, .. }, Content::Call { result: later, .. }) =
            (&mut self.content, echo.content)
        {
            *result = result.take().or(later);
        }
    }
}

/// One agent's entries, newest first.
pub(crate) struct ChainEntries {
    lines: Backwards,
    is_imported: bool,
    /// Results whose calls are still to come, by [`Step::key`], the oldest last.
    results: HashMap<String, Vec<(StepId, Note<Output>)>>,
    /// The earliest time that a rewind read so far went back to.
    rewound_to: u64,
    /// The times of the steps that were undone one by one.
    undone: HashSet<u64>,
    ahead: Option<Entry>,
    skips_calls: bool,
    /// Whether a call was skipped between the last two deliveries.
    has_gap: bool,
}

impl ChainEntries {
    pub(crate) fn new(chain: &Chain) -> Self {
        Self {
            lines: Backwards::new(&chain.path, chain.metadata.len()),
            is_imported: chain.is_imported,
            results: HashMap::new(),
            rewound_to: u64::MAX,
            undone: HashSet::new(),
            ahead: None,
            skips_calls: false,
            has_gap: false,
        }
    }

    fn next_delivery(&mut self) -> Option<Entry> {
        self.has_gap = false;
        loop {
            let line = self.lines.next()?;
            if let Some(entry) = self.read(&line) {
                return Some(entry);
            }
        }
    }

    fn read(&mut self, line: &[u8]) -> Option<Entry> {
        fn parse<T: DeserializeOwned>(line: &[u8]) -> Option<T> {
            serde_json::from_slice(line).ok()
        }
        let Link { parent, id } = Link::of(line)?;
        let mut joined = Vec::new();
        let (time, agent, worktree, content) = match Kind::of(line)? {
            kind @ (Kind::Call | Kind::Result) if self.skips_calls => {
                self.has_gap |= kind == Kind::Call;
                return None;
            }
            Kind::Result => {
                let note: Note<Output> = parse(line)?;
                self.results.entry(note.body.call.clone()).or_default().push((id, note));
                return None;
            }
            Kind::Call => {
                let step: Box<Step> = parse(line)?;
                // A refused call may share its key with the retry that gave the result.
                let results = self
                    .results
                    .remove(step.key())
                    .or_else(|| self.results.remove(step.likeness.as_ref()?))
                    .unwrap_or_default();
                joined.extend(results.iter().map(|(id, note)| (*id, note.time)));
                let result = results.into_iter().next_back().map(|(_, note)| note.body);
                let (time, agent) = (step.time, step.agent.clone());
                (time, agent, step.worktree.clone(), Content::Call { step, result })
            }
            Kind::Prompt => {
                let note: Note<Asked> = parse(line)?;
                (note.time, note.agent, note.worktree, Content::Prompt(note.body))
            }
            Kind::Rewind => {
                let note: Note<Rewound> = parse(line)?;
                if note.body.is_undo {
                    self.undone.insert(note.body.to_time);
                } else {
                    self.rewound_to = self.rewound_to.min(note.body.to_time);
                }
                (note.time, note.agent, note.worktree, Content::Rewind(note.body))
            }
        };
        Some(Entry {
            id,
            parent: Some(parent).filter(|parent| *parent != StepId::default()),
            time,
            agent,
            worktree,
            is_imported: self.is_imported,
            is_abandoned: match content {
                Content::Rewind(_) => false,
                Content::Prompt(_) => time >= self.rewound_to,
                Content::Call { .. } => time >= self.rewound_to || self.undone.contains(&time),
            },
            content,
            joined,
        })
    }
}

impl Iterator for ChainEntries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        let mut entry = self.ahead.take().or_else(|| self.next_delivery())?;
        while let Some(mut earlier) = self.next_delivery() {
            if self.has_gap || !entry.is_echo_of(&earlier) {
                self.ahead = Some(earlier);
                break;
            }
            earlier.absorb(entry);
            entry = earlier;
        }
        Some(entry)
    }
}

/// The entries of several chains, newest first. A chain is opened only once its turn may have come.
pub struct Entries {
    /// The one changed last is last.
    unopened: Vec<Chain>,
    /// By the time of the next entry, then by a number that no other chain has.
    open: BTreeMap<(u64, usize), Box<(Entry, ChainEntries)>>,
    skips_calls: bool,
    /// In lower case. A chain without it is left out.
    clue: Option<String>,
}

impl Entries {
    /// Every step in the project, from all of its worktrees.
    pub fn of(site: &Site) -> Self {
        Self::merging(chains(site))
    }

    /// The steps of the agents that pass `test`. Of the others only the last step is read.
    pub fn of_agents(site: &Site, test: impl Fn(&AgentId) -> bool) -> Self {
        let is_wanted =
            |chain: &Chain| ChainEntries::new(chain).next().is_some_and(|it| test(&it.agent));
        Self::merging(chains(site).into_iter().filter(is_wanted).collect())
    }

    /// The recorded steps of `agent`'s session, with those of its sub-agents.
    pub fn of_run(agent: &AgentId, site: &Site) -> Self {
        Self::merging(chains_of_run(agent, site))
    }

    /// Each session on its own. Of one that was both recorded and imported, the longer record.
    pub fn runs(site: &Site) -> Vec<Self> {
        let mut runs = BTreeMap::<String, [Vec<Chain>; 2]>::new();
        for chain in chains(site) {
            runs.entry(chain.run.clone()).or_default()[usize::from(chain.is_imported)].push(chain);
        }
        let calls = |chains: &[Chain]| chains.iter().map(|it| calls_in(it, site)).sum::<u64>();
        let longer = |[live, imported]: [Vec<Chain>; 2]| {
            let is_live =
                imported.is_empty() || !live.is_empty() && calls(&live) >= calls(&imported);
            Self::merging(if is_live { live } else { imported })
        };
        runs.into_values().map(longer).collect()
    }

    /// The steps that came from transcripts.
    pub fn imported(site: &Site) -> Self {
        Self::merging(chains(site).into_iter().filter(|chain| chain.is_imported).collect())
    }

    pub(crate) fn merging(mut unopened: Vec<Chain>) -> Self {
        unopened.sort_by_cached_key(latest_possible);
        Self { unopened, open: BTreeMap::new(), skips_calls: false, clue: None }
    }

    /// Leaves out, unparsed, the chains in which no text can hold `lowercase` in any letter case.
    pub fn that_may_mention(self, lowercase: &str) -> Self {
        // JSON writes these otherwise, and a sigma's lower case depends on its neighbours.
        let parts = lowercase.split(|it: char| it.is_control() || "\"\\σς".contains(it));
        Self { clue: parts.max_by_key(|it| it.len()).map(str::to_owned), ..self }
    }

    /// From here on calls are passed over unparsed, but for the few that have been read ahead.
    pub fn skip_calls(&mut self) {
        self.skips_calls = true;
    }

    fn has_clue(&self, chain: &Chain) -> bool {
        self.clue.as_ref().is_none_or(|clue| {
            let mut lines = Backwards::new(&chain.path, chain.metadata.len());
            lines.any(|line| str::from_utf8(&line).is_ok_and(|it| it.to_lowercase().contains(clue)))
        })
    }

    fn queue(&mut self, number: usize, mut rest: ChainEntries) {
        rest.skips_calls = self.skips_calls;
        if let Some(entry) = rest.next() {
            self.open.insert((entry.time, number), Box::new((entry, rest)));
        }
    }
}

fn latest_possible(chain: &Chain) -> u64 {
    chain.metadata.modified().map_or(u64::MAX, milliseconds).saturating_add(CLOCK_SLACK_MS)
}

impl Iterator for Entries {
    type Item = Entry;

    fn next(&mut self) -> Option<Entry> {
        loop {
            let newest = self.open.last_key_value().map_or(0, |((time, _), _)| *time);
            let Some(chain) = self.unopened.pop_if(|it| latest_possible(it) >= newest) else {
                break;
            };
            if self.has_clue(&chain) {
                self.queue(self.unopened.len(), ChainEntries::new(&chain));
            }
        }
        let ((_, number), next) = self.open.pop_last()?;
        let (entry, rest) = *next;
        self.queue(number, rest);
        Some(entry)
    }
}
