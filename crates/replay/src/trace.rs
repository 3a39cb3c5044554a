//! The record of one run: a JSON line for its start, for each call, and for its end.

use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use jackstay_secrets::Redactor;
use jackstay_worktree::write_private;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cassette, Entry, Match, MatchKind, Outcome, Reply, Scrubber, Tool, World};

pub(crate) const VERSION: u32 = 1;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Trace {
    pub task: String,
    /// The agent, server or session that it is of.
    pub source: String,
    pub tools: Vec<Tool>,
    pub calls: Vec<Exchange>,
    /// None if the trace was cut short.
    pub outcome: Option<Outcome>,
}

/// A call and its result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub tool: String,
    #[serde(default, alias = "arguments")]
    pub args: Value,
    #[serde(flatten)]
    pub reply: Reply,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum Line {
    Start { version: u32, task: String, source: String },
    Tools { tools: Vec<Tool> },
    Call(Exchange),
    End(Outcome),
}

impl Line {
    fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default() + "\n"
    }
}

impl Trace {
    pub fn cassette(&self) -> Cassette {
        let entry = |(order, Exchange { tool, args, reply }): (i64, Exchange)| Entry {
            tool,
            matcher: Match {
                kind: MatchKind::Exact,
                args: args.as_object().cloned().unwrap_or_default(),
            },
            response: reply.response,
            error: reply.error,
            order_hint: Some(order),
        };
        let world = (0..).zip(self.calls.iter().cloned()).map(entry).collect();
        Cassette {
            task: self.task.clone(),
            world,
            tools: self.tools.clone(),
            ..Cassette::default()
        }
    }

    fn start(&self) -> Line {
        Line::Start { version: VERSION, task: self.task.clone(), source: self.source.clone() }
    }

    /// Redacts it, and gives it as it was saved.
    pub fn save(mut self, path: &Path, redactor: Redactor) -> io::Result<Self> {
        Scrubber::new(redactor).trace(&mut self);
        let tools = (!self.tools.is_empty()).then(|| Line::Tools { tools: self.tools.clone() });
        let calls = self.calls.iter().cloned().map(Line::Call);
        let lines = [self.start()]
            .into_iter()
            .chain(tools)
            .chain(calls)
            .chain(self.outcome.clone().map(Line::End));
        write_private(
            &std::path::absolute(path)?,
            lines.map(|line| line.to_json()).collect::<String>(),
        )?;
        Ok(self)
    }
}

/// Writes a trace call by call, so that a run which is killed leaves one that is cut short.
pub struct Recorder {
    trace: Trace,
    path: PathBuf,
    file: File,
    redactor: Redactor,
    scrubber: Scrubber,
}

impl Recorder {
    pub fn create(path: &Path, task: &str, source: &str, redactor: Redactor) -> io::Result<Self> {
        let trace = Trace { task: task.to_owned(), source: source.to_owned(), ..Trace::default() };
        trace.clone().save(path, redactor.clone())?;
        let file = OpenOptions::new().append(true).open(path)?;
        let scrubber = Scrubber::new(redactor.clone());
        Ok(Self { trace, path: path.to_owned(), file, redactor, scrubber })
    }

    pub fn set_tools(&mut self, tools: Vec<Tool>) {
        self.trace.tools.clone_from(&tools);
        self.append(Trace { tools, ..Trace::default() });
    }

    /// Takes `secret` out of the trace wherever it turns up.
    pub fn learn(&mut self, secret: &str) {
        self.redactor.learn(secret);
        self.scrubber.learn_secret(secret);
    }

    pub fn add(&mut self, exchange: Exchange) {
        self.trace.calls.push(exchange.clone());
        self.append(Trace { calls: vec![exchange], ..Trace::default() });
    }

    fn append(&mut self, mut part: Trace) {
        self.scrubber.trace(&mut part);
        let line = part.calls.pop().map_or(Line::Tools { tools: part.tools }, Line::Call);
        // The whole is written again at the end, where a failure is reported.
        let _ = self.file.write_all(line.to_json().as_bytes());
    }

    /// A secret that only a later call gave away is now taken out of the earlier ones too.
    pub fn finish(self, outcome: Option<Outcome>) -> io::Result<Trace> {
        Trace { outcome, ..self.trace }.save(&self.path, self.redactor)
    }
}

/// For an agent that has its own tools.
impl World for Recorder {
    fn task(&self) -> &str {
        &self.trace.task
    }

    fn tools(&self) -> Vec<Tool> {
        self.trace.tools.clone()
    }

    fn call(&mut self, tool: &str, _args: Value) -> Result<Reply, Outcome> {
        Err(Outcome::Crashed(format!(
            "it called `{tool}`, but there are no real tools to answer it; when `capture` is true, \
             make the call yourself and report it with `called`, or add `--server 'COMMAND'`"
        )))
    }

    fn only_listens(&self) -> bool {
        true
    }

    fn note(&mut self, exchange: Exchange) {
        self.add(exchange);
    }

    fn set_task(&mut self, task: &str) {
        if self.trace.task.is_empty() {
            self.trace.task = task.to_owned();
        }
    }
}
