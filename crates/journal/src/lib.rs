//! The record of every call: one [`Step`] a line, in one file for each session.
//!
//! Invariants: a step is redacted and capped when it is made, so no secret reaches the disk. An
//! append is one write with no lock and no fsync, and a torn line costs that step alone.

mod counts;
pub mod limits;
mod scrub;
mod step;
mod store;

pub use counts::{Counts, project_counts, session_counts};
pub use step::{Step, VERSION};
pub use store::{Appended, Journal, JournalError};
