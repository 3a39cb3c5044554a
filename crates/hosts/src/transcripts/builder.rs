//! Keeps track of who speaks, where and when, and joins each result to its call.

use std::collections::HashMap;
use std::path::PathBuf;

use jackstay_model::{Action, AgentId, Call, Event, Prompt};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::json::{self, Document};
use super::{Ending, Entry, Format, Happening, Transcript};
use crate::{envelope, tools, traits_of};

pub(super) struct Builder<'a> {
    format: &'static Format,
    pub(super) folders: &'a [PathBuf],
    pub(super) agent: AgentId,
    cwd: PathBuf,
    time: u64,
    /// Where the latest call with each id stands among the entries.
    calls: HashMap<String, usize>,
    transcript: Transcript,
}

impl<'a> Builder<'a> {
    pub(super) fn new(format: &'static Format, folders: &'a [PathBuf]) -> Self {
        let host = format.host;
        Self {
            format,
            folders,
            agent: AgentId { host: host.to_owned(), session: String::new(), subagent: None },
            cwd: folders.first().cloned().unwrap_or_default(),
            time: 0,
            calls: HashMap::new(),
            transcript: Transcript { host, start_dir: None, entries: Vec::new(), damaged_rows: 0 },
        }
    }

    pub(super) fn finish(self) -> Transcript {
        self.transcript
    }

    /// Fields that `Row` does not name are skipped without being copied.
    pub(super) fn each_row<Row: DeserializeOwned>(
        &mut self,
        text: &str,
        mut read: impl FnMut(Row, &mut Self),
    ) {
        for line in text.lines().filter(|line| !line.trim_start().is_empty()) {
            match json::row(line) {
                Some(row) => read(row, self),
                None => self.transcript.damaged_rows += 1,
            }
        }
    }

    pub(super) fn document(&mut self, text: &str) -> Document {
        let document = Document::read(text);
        self.transcript.damaged_rows += usize::from(document.is_cut);
        document
    }

    /// Takes a date or a number of milliseconds.
    pub(super) fn at(&mut self, time: &Value) {
        let parsed = || time.as_str()?.parse::<Timestamp>().ok()?.as_millisecond().try_into().ok();
        self.time = time.as_u64().or_else(parsed).unwrap_or(self.time);
    }

    pub(super) fn session(&mut self, id: &str) {
        if !id.is_empty() {
            id.clone_into(&mut self.agent.session);
        }
    }

    /// An empty id is the main agent.
    pub(super) fn subagent(&mut self, id: &str) {
        self.agent.subagent = (!id.is_empty()).then(|| id.to_owned());
    }

    /// The first folder entered is where the agent was started.
    pub(super) fn enter(&mut self, dir: &str) {
        if dir.starts_with('/') {
            self.cwd = dir.into();
            self.transcript.start_dir.get_or_insert_with(|| dir.into());
        }
    }

    pub(super) fn prompt(&mut self, text: String) {
        if !text.trim().is_empty() {
            let (agent, cwd) = (self.agent.clone(), self.cwd.clone());
            let start_dir = self.transcript.start_dir.clone();
            self.push(Happening::Prompt(Prompt { agent, cwd, start_dir, text }));
        }
    }

    pub(super) fn knows(&self, id: &str) -> bool {
        self.calls.contains_key(id)
    }

    /// A call, read as the host's hook would be.
    pub(super) fn call(&mut self, id: &str, tool: &str, input: Value) {
        let (action, workdir) =
            tools::decode(tool, Some(input), self.format.dialect).unwrap_or((Action::Other, None));
        self.action(id, tool, action, &workdir.unwrap_or_default());
    }

    pub(super) fn action(&mut self, id: &str, tool: &str, action: Action, workdir: &str) {
        let id = (!id.is_empty()).then(|| id.to_owned());
        self.calls.extend(id.clone().map(|id| (id, self.transcript.entries.len())));
        let mut event = Event {
            agent: self.agent.clone(),
            cwd: self.cwd.clone(),
            start_dir: self.transcript.start_dir.clone(),
            call: Call { id, tool: tool.to_owned(), action },
            traits: traits_of(self.format.host),
        };
        envelope::enter(&mut event, workdir);
        self.push(Happening::Call(event, None));
    }

    /// A later word on the same call replaces an earlier one, but keeps what that said of failure.
    pub(super) fn result(&mut self, id: &str, output: String, failed: Option<bool>) {
        let entry = self.calls.get(id).and_then(|at| self.transcript.entries.get_mut(*at));
        if let Some(Entry { what: Happening::Call(_, ending), .. }) = entry {
            let failed = failed.or(ending.as_ref().and_then(|earlier| earlier.failed));
            *ending = Some(Ending { time: self.time, output, failed });
        }
    }

    fn push(&mut self, what: Happening) {
        self.transcript.entries.push(Entry { time: self.time, what });
    }
}
