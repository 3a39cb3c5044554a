//! The trace of a proxy, which a host may start any number of times with the same file name.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use jackstay_journal::redactor;
use jackstay_replay::mcp::Tap;
use jackstay_replay::{Exchange, Outcome, Recorder, Trace};
use jackstay_secrets::{Redactor, logins_in_field, logins_in_target};
use jackstay_worktree::Site;
use serde_json::Value;

use super::{Captured, ReplayError, require_file};

/// It takes a file for itself only at its first call, since hosts also start servers just to list them.
pub struct ProxyTrace {
    tap: Tap,
    wanted: PathBuf,
    task: String,
    source: String,
    redactor: Redactor,
    claimed: Option<io::Result<(PathBuf, Recorder)>>,
    warning: Option<String>,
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
    pub fn start(out: &Path, task: &str, server: &str, site: &Site) -> Result<Self, ReplayError> {
        require_file(out)?;
        let trace = Self {
            tap: Tap::default(),
            wanted: out.to_owned(),
            task: task.to_owned(),
            source: server.to_owned(),
            redactor: redactor(site),
            claimed: None,
            warning: None,
        };
        trace.save_without_calls(None)?;
        Ok(trace)
    }

    /// Learns what a client signs in with, since a server may repeat that in an answer.
    pub fn hear_credentials<'a>(
        &mut self,
        headers: impl Iterator<Item = (&'a str, &'a str)>,
        target: &str,
    ) {
        let in_headers = headers.flat_map(|(name, value)| logins_in_field(name, value));
        for secret in in_headers.chain(logins_in_target(target)) {
            self.redactor.learn(&secret);
            if let Some(Ok((_, recorder))) = &mut self.claimed {
                recorder.learn(&secret);
            }
        }
    }

    pub fn hear_client(&mut self, channel: &str, line: &[u8]) {
        self.tap.hear_client(channel, line);
    }

    pub fn hear_server(&mut self, channel: &str, line: &[u8]) {
        let known = self.tap.tools.len();
        self.tap.hear_server(channel, line).into_iter().for_each(|it| self.add(it));
        if let Some(Ok((_, recorder))) =
            self.claimed.as_mut().filter(|_| self.tap.tools.len() > known)
        {
            recorder.set_tools(self.tap.tools.clone());
        }
    }

    /// The client's `line` will get no answer. Its calls end in `error`, or else are forgotten.
    pub fn hear_refusal(&mut self, channel: &str, line: &[u8], error: Option<&str>) {
        self.tap.hear_refusal(channel, line, error).into_iter().for_each(|it| self.add(it));
    }

    /// What there is to tell about the file, once.
    pub fn warning(&mut self) -> Option<String> {
        self.warning.take()
    }

    pub fn has_calls_in_flight(&self) -> bool {
        self.tap.has_calls_in_flight()
    }

    pub fn finish(mut self, has_client_left: bool) -> Result<Captured, ReplayError> {
        let outcome = (has_client_left && !self.has_calls_in_flight()).then_some(Outcome::Ok);
        let Some((path, mut recorder)) = self.claimed.take().transpose()? else {
            self.save_without_calls(outcome.clone())?;
            let trace = Trace { source: self.source, outcome, ..Trace::default() };
            return Ok(Captured::of(trace, &self.wanted));
        };
        recorder.set_tools(self.tap.tools);
        Ok(Captured::of(recorder.finish(outcome)?, &path))
    }

    fn add(&mut self, exchange: Exchange) {
        match &mut self.claimed {
            Some(Ok((_, recorder))) => recorder.add(exchange),
            Some(Err(_)) => {}
            None => {
                let claimed = self.claim(exchange);
                self.warning = match &claimed {
                    Ok((path, _)) if *path == self.wanted => None,
                    Ok((path, _)) => Some(format!(
                        "the file for the trace is taken, so this one is {}",
                        path.display()
                    )),
                    Err(cause) => Some(format!("the trace cannot be written: {cause}")),
                };
                self.claimed = Some(claimed);
            }
        }
    }

    /// Keeps other proxies from choosing a name in this folder, where the file system can.
    fn lock(&self) -> Option<File> {
        let folder = File::open(std::path::absolute(&self.wanted).ok()?.parent()?).ok()?;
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
