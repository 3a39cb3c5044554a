//! Turns a failed run into a regression test: the world is frozen, and the agent stays live.
//!
//! A [`Trace`] records a run. Its [`Cassette`] answers an [`Agent`]'s calls in a [`replay`], which a
//! scar's rule judges. [`shrink`] cuts the cassette down to the cause.
//!
//! Invariants: in a replay no call reaches a real tool, and no verdict depends on this machine's
//! files. Whatever is written has been redacted. MCP is known only as shapes of JSON.

mod admit;
mod agent;
mod cassette;
mod encoded;
mod fuzz;
mod gate;
mod grudge;
mod judge;
pub mod mcp;
mod placeholders;
mod player;
pub mod process;
mod recording;
mod redact;
mod shrink;
mod spelling;
pub mod tools;
mod trace;

pub use admit::{AdmitError, Candidate, Proof, Rejection};
pub use agent::{Agent, AgentError, Limits, Outcome, World};
pub use cassette::{Cassette, Entry, Match, MatchKind, Reply, Tool};
pub use fuzz::{Finding, FindingKind, Fuzzed, Fuzzer};
pub use gate::{Gate, Tally, wilson_lower_bound};
pub use judge::{Failure, judge_calls};
pub use player::{Played, Player, Run, replay};
pub use recording::{LoadError, Recording};
pub use redact::Scrubber;
pub use shrink::{Cause, CauseLine, Depth, Options, Progress, ShrinkError, Shrunk, shrink};
pub use spelling::{Misspelling, misspellings};
pub use trace::{Exchange, Recorder, Trace};
