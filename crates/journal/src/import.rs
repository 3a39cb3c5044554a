//! Stores the steps of one agent from a transcript, all at once.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jackstay_model::{AgentId, Call, Effect, Outcome, Verdict};
use jackstay_worktree::Site;

use crate::layout::{IMPORTED, chain_path};
use crate::met::MetSecrets;
use crate::record::{Record, StepId};
use crate::step::Author;

/// Give it one agent's history in order, then [`Self::save`]. Times are in milliseconds.
///
/// The same history gives the same ids. Several may be filled at once, on separate threads.
pub struct Import<'a> {
    site: &'a Site,
    agent: &'a AgentId,
    author: Author<'a>,
    lines: Vec<u8>,
    head: StepId,
    latest: u64,
}

impl<'a> Import<'a> {
    pub fn new(agent: &'a AgentId, site: &'a Site) -> Self {
        let author = Author::knowing(agent, site, MetSecrets::none(site));
        Self { site, agent, author, lines: Vec::new(), head: StepId::default(), latest: 0 }
    }

    /// How many prompts, calls and results an earlier import of `agent` holds.
    pub fn stored_steps(agent: &AgentId, site: &Site) -> usize {
        let path = site.state_path().map(|state| state.join(IMPORTED).join(chain_path(agent)));
        path.and_then(fs::read_to_string).map_or(0, |text| text.lines().count())
    }

    /// For a session that ran somewhere other than in this worktree.
    pub fn set_worktree(&mut self, path: &Path) {
        self.author.set_worktree(path);
    }

    pub fn prompt(&mut self, time: u64, text: &str) {
        self.push(time, &self.author.prompt(time, text));
    }

    /// `effects` may be empty, if they were not worked out.
    pub fn call(&mut self, time: u64, cwd: &Path, call: &Call, effects: &[Effect]) {
        let step = self.author.call(time, cwd, call, effects, &Verdict::default(), Outcome::Passed);
        self.push(time, &step);
    }

    pub fn result(&mut self, time: u64, call: &Call, output: &str, failed: Option<bool>) {
        self.push(time, &self.author.result(time, call, output, failed).0);
    }

    fn push(&mut self, time: u64, record: &impl Record) {
        // Writing to memory cannot fail, and a scrubbed record always has a JSON form.
        self.head = record.write(self.head, &mut self.lines).unwrap_or(self.head);
        self.latest = self.latest.max(time);
    }

    /// Replaces an earlier import of the same agent. True if there was one.
    pub fn save(self) -> io::Result<bool> {
        let path = self.site.state_dir()?.join(IMPORTED).join(chain_path(self.agent));
        let folder = path.parent().unwrap_or(&path);
        DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(&self.lines)?;
        // Readers take a file's time for that of its last step.
        File::set_modified(file.as_file(), UNIX_EPOCH + Duration::from_millis(self.latest))?;
        let existed = path.exists();
        file.persist(&path)?;
        Ok(existed)
    }
}
