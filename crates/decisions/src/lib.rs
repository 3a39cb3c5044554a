//! Records decisions, and holds those that contradict another.
//!
//! A decision is a Markdown file on some branch. The [`Book`] joins the files of all worktrees in one ledger in the
//! state folder, so that each worktree knows them before any merge. A [`Judge`] compares a new one with those
//! that are active.
//!
//! Invariants: a decision becomes active only under the ledger's lock, and only once it has been compared with
//! every active one. No file is deleted, and one is rewritten only to change its status.

mod adr;
mod auditing;
mod book;
mod decision;
mod digest;
mod entry;
mod error;
mod exchange;
mod file;
mod intake;
mod judge;
mod ledger;
mod offline;
mod settling;
mod wording;

pub use adr::Imported;
pub use auditing::{Audit, Conflict, Holding};
pub use book::{Book, Comparison, Recorded};
pub use decision::{Clash, Decision, Draft, PERSON, Severity, Status};
pub use digest::{Barred, Digest, Governing, News};
pub use error::DecisionError;
pub use exchange::{Exchanged, Parcel};
pub use file::FOLDER;
pub use intake::{Editors, FileProblem, is_committed};
pub use judge::Judge;
pub use ledger::ledger_in;
pub use offline::{Packages, clash_by_words};
pub use settling::Settled;
