//! Appends steps to a session's file and reads them back.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jackstay_model::{AgentId, Effect, Outcome, PastCall};
use jackstay_secrets::holds_token;
use jackstay_worktree::Site;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Step, VERSION};

pub(crate) const FOLDER: &str = "journal";

/// The steps of one session, those of its sub-agents included.
pub struct Journal<'a> {
    site: &'a Site,
    file_name: String,
    /// Calls that came without a session id share a file, but not a history.
    is_anonymous: bool,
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
        Self { site, file_name: file_name(agent), is_anonymous: agent.session.is_empty() }
    }

    pub fn append(&self, step: &Step) -> Result<Appended, JournalError> {
        let append_in = |state: io::Result<PathBuf>| {
            let path = self.file_in(&state?);
            let named =
                |e: io::Error| io::Error::new(e.kind(), format!("`{}`: {e}", path.display()));
            let was_empty = append_line(&path, step).map_err(named)?;
            Ok((path, was_empty))
        };
        let Err(cause) = append_in(self.site.state_dir()) else { return Ok(Appended::ToStore) };
        match append_in(self.site.fallback_state_dir()) {
            Ok((path, is_first)) => Ok(Appended::ToFallback { path, cause, is_first }),
            Err(fallback) => Err(JournalError { store: cause, fallback }),
        }
    }

    /// Every step that can be read, oldest first.
    pub fn steps(&self) -> Vec<Step> {
        self.read(|step: &Step| (step.version, step.time))
    }

    /// The calls that ran, oldest first. One that the host put to its user may not have.
    pub fn past_calls(&self) -> Vec<PastCall> {
        #[derive(Deserialize)]
        struct Brief {
            version: u32,
            time: u64,
            effects: Vec<Effect>,
            outcome: Outcome,
        }
        if self.is_anonymous {
            return Vec::new();
        }
        let steps = self.read(|step: &Brief| (step.version, step.time)).into_iter();
        steps
            .filter(|step| step.outcome.runs())
            .map(|it| PastCall { time: it.time, effects: it.effects })
            .collect()
    }

    fn read<T: DeserializeOwned>(&self, version_and_time: fn(&T) -> (u32, u64)) -> Vec<T> {
        // Asking for the fallback folder would make it.
        let has_fallback = self.site.fallback_state_root().exists();
        let fallback = has_fallback.then(|| self.site.fallback_state_dir());
        let states = [self.site.state_dir()].into_iter().chain(fallback);
        let paths = states.flatten().map(|state| self.file_in(&state));
        let files: Vec<_> = paths.filter(|path| path.is_file()).flat_map(fs::read).collect();
        let lines = files.iter().flat_map(|file| file.split(|byte| *byte == b'\n'));
        let records = lines.filter_map(|line| serde_json::from_slice(line).ok());
        let mut records: Vec<T> = records.filter(|r| version_and_time(r).0 == VERSION).collect();
        // Within one file the order of the lines is truer than a clock that can be set back.
        if files.len() > 1 {
            records.sort_by_key(|record| version_and_time(record).1);
        }
        records
    }

    fn file_in(&self, state: &Path) -> PathBuf {
        state.join(FOLDER).join(&self.file_name)
    }
}

/// An id that is not plainly safe as a name is replaced by its hash.
pub(crate) fn file_name(AgentId { host, session, .. }: &AgentId) -> String {
    let name = format!("{host}-{session}");
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_';
    if name.len() <= 100 && name.bytes().all(is_safe) && !holds_token(session) {
        return format!("{name}.jsonl");
    }
    format!("{:016x}.jsonl", stable_hash(&name))
}

/// FNV-1a: the standard library's hashers may change between releases.
pub(crate) fn stable_hash(text: &str) -> u64 {
    let mix = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, mix)
}

/// True if the file held no step before.
fn append_line(path: &Path, step: &Step) -> io::Result<bool> {
    let mut file = open(path)?;
    let found = file.metadata()?;
    if !found.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut last = [b'\n'];
    if let Some(offset) = found.len().checked_sub(1) {
        file.read_at(&mut last, offset)?;
    }
    // After a torn line, ours has to start afresh.
    let mut line = if last == [b'\n'] { Vec::new() } else { vec![b'\n'] };
    serde_json::to_writer(&mut line, step)?;
    line.push(b'\n');
    // A second write could land after another process's line, so a short one is a failure.
    if file.write(&line)? < line.len() {
        return Err(ErrorKind::StorageFull.into());
    }
    Ok(found.len() == 0)
}

fn open(path: &Path) -> io::Result<File> {
    let open = || OpenOptions::new().read(true).append(true).create(true).mode(0o600).open(path);
    match (open(), path.parent()) {
        (Err(error), Some(folder)) if error.kind() == ErrorKind::NotFound => {
            DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
            open()
        }
        (opened, _) => opened,
    }
}
