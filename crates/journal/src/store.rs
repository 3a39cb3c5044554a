//! Appends to an agent's chain, and reads a session's calls back.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use jackstay_model::{AgentId, CallResult, Effect, Outcome, PastCall, Prompt};
use jackstay_worktree::Site;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Step;
use crate::backwards::Backwards;
use crate::entries::Entries;
use crate::layout::{LIVE, chain_path, chains_of_run, open_private};
use crate::record::{Kind, LINK_BYTES, Link, Record, StepId, now};
use crate::step::Author;

/// Writes the steps of one agent, and reads those of its whole session.
pub struct Journal<'a> {
    site: &'a Site,
    agent: AgentId,
}

#[derive(Debug)]
pub enum Appended {
    ToStore,
    /// The state folder failed, and a private temp folder took the step.
    ToFallback {
        path: PathBuf,
        cause: io::Error,
        is_first: bool,
    },
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write to the state folder ({store}) or to a temp folder ({fallback})")]
pub struct JournalError {
    store: io::Error,
    fallback: io::Error,
}

impl<'a> Journal<'a> {
    pub fn of(agent: &AgentId, site: &'a Site) -> Self {
        Self { site, agent: agent.clone() }
    }

    /// Whether a hook has recorded anything of this session.
    pub fn exists(&self) -> bool {
        !chains_of_run(&self.agent, self.site).is_empty()
    }

    pub fn append(&self, step: &Step) -> Result<Appended, JournalError> {
        self.add(&self.agent, step, None)
    }

    pub fn record_prompt(&self, prompt: &Prompt) -> Result<Appended, JournalError> {
        let note = Author::new(&prompt.agent, self.site).prompt(now(), &prompt.text);
        self.add(&prompt.agent, &note, None)
    }

    pub fn record_result(&self, result: &CallResult) -> Result<Appended, JournalError> {
        let CallResult { event, output, failed } = result;
        let (note, secrets) =
            Author::new(&event.agent, self.site).result(now(), &event.call, output, *failed);
        // A store that takes nothing is reported for the note.
        let _ = crate::met::store(&secrets, &event.agent, self.site);
        self.add(&event.agent, &note, None)
    }

    /// Moves `agent`'s chain back to just before its step at `to_time`. The later steps are kept.
    pub fn record_rewind(
        &self,
        agent: &AgentId,
        to_time: u64,
        reason: &str,
    ) -> Result<Appended, JournalError> {
        let own = chain_path(agent);
        let mut chains = chains_of_run(agent, self.site);
        chains.retain(|chain| chain.path.ends_with(&own));
        let abandoned = Entries::merging(chains).take_while(|entry| entry.time >= to_time);
        let parent = abandoned.last().map(|first| first.parent.unwrap_or_default());
        self.add(agent, &Author::new(agent, self.site).rewind(to_time, false, reason), parent)
    }

    /// Notes that `agent`'s step at `time` has been taken back. The later ones stand.
    pub fn record_undo(
        &self,
        agent: &AgentId,
        time: u64,
        reason: &str,
    ) -> Result<Appended, JournalError> {
        self.add(agent, &Author::new(agent, self.site).rewind(time, true, reason), None)
    }

    fn add(
        &self,
        agent: &AgentId,
        record: &impl Record,
        parent: Option<StepId>,
    ) -> Result<Appended, JournalError> {
        let append_in = |state: io::Result<PathBuf>| {
            let path = state?.join(LIVE).join(chain_path(agent));
            let named =
                |e: io::Error| io::Error::new(e.kind(), format!("`{}`: {e}", path.display()));
            let was_empty = append_line(&path, record, parent).map_err(named)?;
            Ok((path, was_empty))
        };
        let Err(cause) = append_in(self.site.state_dir()) else { return Ok(Appended::ToStore) };
        match append_in(self.site.fallback_state_dir()) {
            Ok((path, is_first)) => Ok(Appended::ToFallback { path, cause, is_first }),
            Err(fallback) => Err(JournalError { store: cause, fallback }),
        }
    }

    /// Every call that can be read, oldest first.
    pub fn steps(&self) -> Vec<Step> {
        self.read(|step: &Step| step.time)
    }

    /// The calls that ran, oldest first. One that the host put to its user may not have.
    pub fn past_calls(&self) -> Vec<PastCall> {
        #[derive(Deserialize)]
        struct Brief {
            time: u64,
            effects: Vec<Effect>,
            outcome: Outcome,
        }
        // Calls that came without a session id share a file, but not a history.
        if self.agent.session.is_empty() {
            return Vec::new();
        }
        let steps = self.read(|step: &Brief| step.time).into_iter();
        steps
            .filter(|step| step.outcome.runs())
            .map(|it| PastCall { time: it.time, effects: it.effects })
            .collect()
    }

    fn read<T: DeserializeOwned>(&self, time: fn(&T) -> u64) -> Vec<T> {
        let chains = chains_of_run(&self.agent, self.site);
        let files: Vec<_> = chains.iter().flat_map(|chain| fs::read(&chain.path)).collect();
        let lines = files.iter().flat_map(|file| file.split(|byte| *byte == b'\n'));
        let calls = lines.filter(|line| Kind::of(line) == Some(Kind::Call));
        let mut records: Vec<T> = calls.flat_map(serde_json::from_slice).collect();
        // Within one file the order of the lines is truer than a clock that can be set back.
        if files.len() > 1 {
            records.sort_by_key(time);
        }
        records
    }
}

/// True if the file held no step before. Calls made at the same moment may share a parent.
fn append_line(path: &Path, record: &impl Record, parent: Option<StepId>) -> io::Result<bool> {
    let mut file = open_private(path, File::options().read(true).append(true))?;
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut end = [b'\n'; LINK_BYTES + 1];
    let present = found.len().min(end.len() as u64);
    file.read_at(&mut end[LINK_BYTES + 1 - present as usize..], found.len() - present)?;
    let [last_line @ .., last_byte] = end;
    // After a torn line, ours has to start afresh, and follows the last whole one.
    let mut line = if last_byte == b'\n' { Vec::new() } else { vec![b'\n'] };
    let last_whole = || Backwards::new(path, found.len()).find_map(|line| Link::of(&line));
    let head = || Link::of(&last_line).or_else(last_whole).map(|link| link.id);
    record.write(parent.or_else(head).unwrap_or_default(), &mut line)?;
    // A second write could land after another process's line, so a short one is a failure.
    if file.write(&line)? < line.len() {
        return Err(ErrorKind::StorageFull.into());
    }
    Ok(found.len() == 0)
}
