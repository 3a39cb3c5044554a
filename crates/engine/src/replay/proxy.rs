//! The trace of a proxy, which a host may start any number of times with the same file name.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use jackstay_journal::redactor;
use jackstay_replay::mcp::Tap;
use jackstay_replay::{Exchange, Outcome, Recorder};
use jackstay_secrets::Redactor;
use jackstay_worktree::Site;
use serde_json::Value;

use super::{ReplayError, require_file};

/// It takes a file for itself only at its first call, since hosts also start servers just to list them.
pub struct ProxyTrace {
    tap: Tap,
    wanted: PathBuf,
    task: String,
    source: String,
    redactor: Redactor,
    claimed: Option<io::Result<(PathBuf, Recorder)>>,
}

/// Whether nothing is lost by writing there: it is missing, empty or a trace without calls.
fn is_free(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return !path.exists() };
    let kind = |line: String| {
        Some(serde_json::from_str::<Value>(&line).ok()?["type"].as_str()?.to_owned())
    };
    let mut kinds = BufReader::new(file).lines().map(|line| line.ok().and_then(kind));
    kinds.all(|kind| matches!(kind.as_deref(), Some("start" | "tools" | "end")))
}

impl ProxyTrace {
    pub fn start(
        out: &Path,
        task: &str,
        server: &[String],
        site: &Site,
    ) -> Result<Self, ReplayError> {
        require_file(out)?;
        let trace = Self {
            tap: Tap::default(),
            wanted: std::path::absolute(out)?,
            task: task.to_owned(),
            source: server.join(" "),
            redactor: redactor(site),
            claimed: None,
        };
        trace.save_without_calls(None)?;
        Ok(trace)
    }

    pub fn hear_client(&mut self, line: &[u8]) {
        self.tap.hear_client(line);
    }

    /// Gives the file's name, once, if it has had to take another than the one wanted.
    pub fn hear_server(&mut self, line: &[u8]) -> Option<PathBuf> {
        let (known, mut other_name) = (self.tap.tools.len(), None);
        for exchange in self.tap.hear_server(line) {
            match &mut self.claimed {
                Some(Ok((_, recorder))) => recorder.add(exchange),
                Some(Err(_)) => {}
                None => {
                    let claimed = self.claim(exchange);
                    other_name = claimed.as_ref().ok().map(|it| it.0.clone());
                    self.claimed = Some(claimed);
                }
            }
        }
        if let Some(Ok((_, recorder))) =
            self.claimed.as_mut().filter(|_| self.tap.tools.len() > known)
        {
            recorder.set_tools(self.tap.tools.clone());
        }
        other_name.filter(|path| *path != self.wanted)
    }

    pub fn has_calls_in_flight(&self) -> bool {
        self.tap.has_calls_in_flight()
    }

    /// Gives whether the trace is whole.
    pub fn finish(mut self, has_client_left: bool) -> Result<bool, ReplayError> {
        let is_whole = has_client_left && !self.has_calls_in_flight();
        let outcome = is_whole.then_some(Outcome::Ok);
        match self.claimed.take().transpose()? {
            Some((_, mut recorder)) => {
                recorder.set_tools(self.tap.tools);
                recorder.finish(outcome)?;
            }
            None => self.save_without_calls(outcome)?,
        }
        Ok(is_whole)
    }

    /// Keeps other proxies from choosing a name in this folder, where the file system can.
    fn lock(&self) -> Option<File> {
        let folder = File::open(self.wanted.parent()?).ok()?;
        folder.lock().ok().map(|()| folder)
    }

    fn recorder(&self, path: &Path) -> io::Result<Recorder> {
        let mut recorder = Recorder::create(path, &self.task, &self.source, self.redactor.clone())?;
        recorder.set_tools(self.tap.tools.clone());
        Ok(recorder)
    }

    fn save_without_calls(&self, outcome: Option<Outcome>) -> io::Result<()> {
        let _lock = self.lock();
        if is_free(&self.wanted) {
            self.recorder(&self.wanted)?.finish(outcome)?;
        }
        Ok(())
    }

    fn claim(&self, first: Exchange) -> io::Result<(PathBuf, Recorder)> {
        let _lock = self.lock();
        let (mut path, mut number) = (self.wanted.clone(), 1);
        while !is_free(&path) {
            number += 1;
            let stem = self.wanted.file_stem().unwrap_or_default().to_string_lossy();
            path.set_file_name(format!("{stem}-{number}"));
            path.add_extension(self.wanted.extension().unwrap_or_default());
        }
        let mut recorder = self.recorder(&path)?;
        recorder.add(first);
        Ok((path, recorder))
    }
}
