//! Runs only the tests that a change can reach.
//!
//! Each [`Suite`] has a record: the tree as it was at the last run, in outline, and for each part of it the
//! tests that were seen to reach it. A change is spread from where it was made to the parts that were
//! seen, and the tests that it hits are run. The others are carried forward to the new tree, so a record
//! never has more than one.
//!
//! Invariant: a test is skipped only on evidence. What is not understood hits everything.

mod absorb;
mod changes;
mod error;
mod evidence;
mod files;
mod ingest;
mod log;
mod outline;
mod present;
mod record;
mod run;
mod runners;
mod script_line;
mod selection;
mod shelf;
mod spread;
mod suites;
mod suspects;
mod text;
mod traces;
mod transfer;

pub use error::TestError;
pub use evidence::{Evidence, ObservedUse, Outdated, OutdatedTest};
pub use ingest::{Coverage, Ingested, ingest};
pub use present::Present;
pub use run::{Outcome, Run, SuiteReport, TestResult, Treatment};
pub use runners::wrap_test_binary;
pub use suites::{Runner, Suite, find_suites};
pub use suspects::{Suspect, Suspicion, suspects};
pub use transfer::{TraceDifference, Transferred, diff_traces, export, import};
