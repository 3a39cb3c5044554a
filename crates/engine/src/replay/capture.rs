//! Records a trace: of an agent as it runs, or of a run that is over.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_replay::{AgentError, Outcome, Recorder, Trace};
use schemars::JsonSchema;
use serde::Serialize;

use super::forwarding::{Forwarding, RealTools};
use super::sessions::{trace_of_run, trace_of_transcript};
use super::{AgentSpec, ReplayError, Stage, is_same_file, require_replaceable};

pub enum CaptureSource {
    /// `tools` is the Python module that has its real tools.
    Agent {
        spec: AgentSpec,
        tools: Option<String>,
    },
    /// A part of the name of a run in the journal, or `last`.
    Run(String),
    Transcript(PathBuf),
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Captured {
    pub trace: PathBuf,
    pub source: String,
    pub task: String,
    pub calls: usize,
    pub failed_calls: usize,
    /// None if the trace was cut short.
    pub outcome: Option<&'static str>,
    /// What kept the agent from an end of its own.
    pub fault: Option<String>,
}

impl Captured {
    pub(super) fn of(trace: Trace, path: &Path) -> Self {
        let fault = trace.outcome.as_ref().filter(|it| !it.is_orderly());
        Self {
            trace: path.to_owned(),
            calls: trace.calls.len(),
            failed_calls: trace.calls.iter().filter(|it| it.reply.error.is_some()).count(),
            outcome: trace.outcome.as_ref().map(Outcome::name),
            fault: fault.map(|outcome| format!("the agent {outcome}")),
            source: trace.source,
            task: trace.task,
        }
    }
}

/// `task` takes the place of the one that the source has. An agent's calls go to `server`, if there is one.
pub fn capture(
    source: &CaptureSource,
    server: Option<&mut dyn RealTools>,
    task: Option<&str>,
    out: &Path,
    stage: &Stage,
) -> Result<Captured, ReplayError> {
    let save = |mut trace: Trace| {
        if trace.calls.is_empty() {
            return Err(ReplayError::unusable(
                format!("the run {} made no call", trace.source),
                "name another",
            ));
        }
        trace.task = task.map_or(trace.task, str::to_owned);
        Ok(trace.save(out, stage.redactor())?)
    };
    if matches!(source, CaptureSource::Transcript(path) if is_same_file(path, out)) {
        return Err(ReplayError::unusable("--out is the transcript itself", "name another file"));
    }
    require_replaceable(out)?;
    let trace = match source {
        CaptureSource::Agent { spec, tools } => {
            record(spec, tools.as_deref(), server, task.unwrap_or_default(), out, stage)?
        }
        CaptureSource::Run(name) => save(trace_of_run(name, &stage.site)?)?,
        CaptureSource::Transcript(path) => save(trace_of_transcript(path, &stage.site)?)?,
    };
    Ok(Captured::of(trace, out))
}

fn record(
    spec: &AgentSpec,
    tools: Option<&str>,
    server: Option<&mut dyn RealTools>,
    task: &str,
    out: &Path,
    stage: &Stage,
) -> Result<Trace, ReplayError> {
    let agent = match spec {
        AgentSpec::Module(name) => stage.python_agent(name, tools),
        _ if spec.uses_mcp() && server.is_none() => {
            let message = "an agent that uses MCP is recorded at its server";
            return Err(ReplayError::unusable(message, "add `--server 'COMMAND'`"));
        }
        AgentSpec::Command(..) => stage.agent(spec)?,
    };
    let before = fs::read(out);
    let mut recorder = Recorder::create(out, task, agent.name(), stage.redactor())?;
    let ending = match server {
        Some(server) => agent.run(&mut Forwarding::new(server, &mut recorder), &stage.limits),
        None => agent.run(&mut recorder, &stage.limits),
    };
    match ending {
        Ok(outcome) => {
            let trace = recorder.finish(Some(outcome))?;
            let fault = trace.outcome.as_ref().filter(|it| !it.is_orderly());
            match (fault, before) {
                (Some(fault), Ok(bytes)) if trace.calls.is_empty() && !bytes.is_empty() => {
                    fs::write(out, bytes)?;
                    let message = format!("the agent made no call, and {fault}");
                    let fix = format!("check its command; `{}` is as it was", out.display());
                    Err(ReplayError::unusable(message, fix))
                }
                _ => Ok(trace),
            }
        }
        Err(error @ AgentError::Interrupted) => {
            recorder.finish(None)?;
            Err(error.into())
        }
        Err(error) => {
            // A mistyped name must not cost the trace that was there.
            before.map_or_else(|_| fs::remove_file(out), |bytes| fs::write(out, bytes))?;
            Err(error.into())
        }
    }
}
