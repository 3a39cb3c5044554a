//! Replay's operations, with their files and agents found and their results fit to show.

mod admit;
mod agents;
mod capture;
mod cases;
mod changed;
mod forwarding;
mod fuzz;
mod gate;
mod jobs;
mod once;
mod proxy;
mod sessions;
mod shrinking;

use std::io;
use std::path::Path;

pub use jackstay_replay::process::RemoteWorld;
pub use jackstay_replay::{Agent, Gate, Outcome, Reply, Tool, World, mcp};
use jackstay_replay::{AgentError, LoadError, Recording};
use jackstay_rules::scars::RuleError;
use jackstay_secrets::Redactor;

pub use self::admit::{AdmitRequest, Admittance, Admitted, admit};
pub use self::agents::{AgentSpec, Protocol, Stage};
pub use self::capture::{CaptureSource, Captured, capture};
pub use self::forwarding::RealTools;
pub use self::fuzz::{FuzzFinding, FuzzReport, FuzzRequest, fuzz};
pub use self::gate::{GateReport, GateRequest, GateResult, GateStatus, run_gate};
pub(crate) use self::jobs::{FOLDER as JOBS_FOLDER, fingerprint, running_jobs};
pub use self::jobs::{Job, JobWork, Shrink, jobs};
pub use self::once::{Replayed, ReplayedCall, replay_once};
pub use self::proxy::ProxyTrace;

pub use self::shrinking::{
    KeptEntry, ShrinkCause, ShrinkProgress, ShrinkReport, ShrinkRequest, Size, shrink_file,
};
use crate::ScarError;

#[derive(Debug, thiserror::Error)]
pub enum ReplayError {
    #[error(transparent)]
    Scar(#[from] ScarError),
    #[error(transparent)]
    History(#[from] crate::HistoryError),
    #[error(transparent)]
    Load(#[from] LoadError),
    #[error(transparent)]
    Agent(#[from] AgentError),
    #[error("{message}")]
    Unusable { message: String, fix: String },
    #[error("cannot write the result: {0}")]
    Write(#[from] io::Error),
}

impl ReplayError {
    fn unusable(message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Unusable { message: message.into(), fix: fix.into() }
    }
}

impl From<RuleError> for ReplayError {
    fn from(error: RuleError) -> Self {
        Self::Scar(error.into())
    }
}

/// Or a name that is still free.
fn require_file(out: &Path) -> Result<(), ReplayError> {
    if out == "-" || out.exists() && !out.is_file() {
        let message = format!("`{}` is not a file", out.display());
        return Err(ReplayError::unusable(message, "give --out a file's name"));
    }
    Ok(())
}

/// A slip in `--out` must not cost a file of another kind.
fn require_replaceable(out: &Path) -> Result<(), ReplayError> {
    require_file(out)?;
    let is_empty = out.metadata().is_ok_and(|it| it.len() == 0);
    if out.exists() && !is_empty && Recording::load(out, Redactor::default()).is_err() {
        let message = format!("`{}` exists, and is no trace or cassette", out.display());
        return Err(ReplayError::unusable(message, "name another file, or remove that one"));
    }
    Ok(())
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}
