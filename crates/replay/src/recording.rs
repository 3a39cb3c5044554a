//! Reads a trace or a cassette, telling which it is by its content.

use std::path::{Path, PathBuf};

use jackstay_model::saved::{CONFLICT, CONFLICT_FIX, conflict_line};
use jackstay_secrets::Redactor;
use jackstay_worktree::read_argument;
use serde_json::Value;

use crate::trace::{Line, VERSION};
use crate::{Cassette, Outcome, Scrubber, Trace};

const LARGEST_FILE: u64 = 256 << 20;

/// A cassette, redacted, with what its trace knew besides.
#[derive(Debug, Clone)]
pub struct Recording {
    pub cassette: Cassette,
    /// None for a cassette, and for a trace that was cut short.
    pub outcome: Option<Outcome>,
    pub is_cut_short: bool,
}

#[derive(Debug, thiserror::Error)]
#[error("{}{}: {message}", path.display(), line.map(|line| format!(":{line}")).unwrap_or_default())]
pub struct LoadError {
    pub path: PathBuf,
    pub line: Option<usize>,
    pub message: String,
    pub fix: &'static str,
}

type Fault = (Option<usize>, String, &'static str);

const CAPTURE: &str =
    "give a trace from `jackstay scar capture`, or a cassette with `task` and `world`";
const UPGRADE: &str = "upgrade Jackstay";

impl Recording {
    pub fn load(path: &Path, redactor: Redactor) -> Result<Self, LoadError> {
        let unreadable = |error| (None, format!("it cannot be read: {error}"), CAPTURE);
        let parse = |text: String| {
            let conflict = |line| (Some(line), CONFLICT.to_owned(), CONFLICT_FIX);
            Self::parse(&text).map_err(|fault| conflict_line(&text).map_or(fault, conflict))
        };
        let read = read_argument(path, LARGEST_FILE).map_err(unreadable).and_then(parse);
        let mut recording = read.map_err(|(line, message, fix)| LoadError {
            path: path.to_owned(),
            line,
            message,
            fix,
        })?;
        Scrubber::new(redactor).cassette(&mut recording.cassette);
        Ok(recording)
    }

    fn parse(text: &str) -> Result<Self, Fault> {
        let first = text.lines().find(|line| !line.trim().is_empty());
        let first: Value = serde_json::from_str(first.unwrap_or_default()).unwrap_or_default();
        if first.get("type").is_some() {
            let trace = match first["type"].as_str() {
                Some("trace") => crate::grudge::read_trace(text).map_err(no_line)?,
                _ => read_trace(text)?,
            };
            let is_cut_short = trace.outcome.is_none();
            return Ok(Self { cassette: trace.cassette(), outcome: trace.outcome, is_cut_short });
        }
        let inner = crate::grudge::cassette_of_scar(text);
        let cassette = Cassette::parse(inner.as_deref().unwrap_or(text))?;
        Ok(Self { cassette, outcome: None, is_cut_short: false })
    }
}

/// The message, without the place that serde adds to it.
fn cause(error: &serde_json::Error) -> String {
    let message = error.to_string();
    let message = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
    // It may quote a value.
    jackstay_secrets::redact(message).into_owned()
}

fn no_line((number, error): (usize, serde_json::Error)) -> Fault {
    (Some(number), format!("this is no line of a trace: {}", cause(&error)), CAPTURE)
}

impl Cassette {
    /// The error has the line, what is wrong and the fix. Nothing is redacted.
    pub fn parse(text: &str) -> Result<Self, (Option<usize>, String, &'static str)> {
        let version =
            serde_json::from_str::<Value>(text).ok().and_then(|it| it["version"].as_u64());
        if let Some(version) = version.filter(|version| *version != u64::from(VERSION)) {
            return Err((None, format!("this is a cassette of version {version}"), UPGRADE));
        }
        let wrong = |error: serde_json::Error| {
            (Some(error.line()), format!("this is no cassette: {}", cause(&error)), CAPTURE)
        };
        serde_json::from_str(text).map_err(wrong)
    }
}

fn read_trace(text: &str) -> Result<Trace, Fault> {
    let mut lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).peekable();
    let mut trace: Option<Trace> = None;
    while let Some((number, line)) = lines.next() {
        let line = match serde_json::from_str(line) {
            Err(error) if error.is_eof() && lines.peek().is_none() && trace.is_some() => break,
            parsed => parsed.map_err(|error| no_line((number, error)))?,
        };
        let is_first = trace.is_none();
        match (line, trace.as_mut().filter(|trace| trace.outcome.is_none())) {
            (Line::Start { version: VERSION, task, source }, None) if is_first => {
                trace = Some(Trace { task, source, ..Trace::default() });
            }
            (Line::Start { version, .. }, _) if version != VERSION => {
                return Err((
                    Some(number),
                    format!("this is a trace of version {version}"),
                    UPGRADE,
                ));
            }
            (Line::Tools { tools }, Some(trace)) => trace.tools = tools,
            (Line::Call(exchange), Some(trace)) => trace.calls.push(exchange),
            (Line::End(outcome), Some(trace)) => trace.outcome = Some(outcome),
            _ => {
                return Err((
                    Some(number),
                    "this line is out of place".into(),
                    "keep one run in each trace",
                ));
            }
        }
    }
    Ok(trace.unwrap_or_default())
}
