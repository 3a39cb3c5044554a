//! The record of every prompt, call and result: one a line, in a chain for each agent.
//!
//! Invariants: a step is redacted and capped when it is made, so no secret reaches the disk. An
//! append is one write with no lock and no fsync, and a torn line costs that step alone.

mod backwards;
pub mod checkpoints;
mod counts;
mod entries;
mod erase;
mod find;
mod import;
mod layout;
pub mod limits;
mod marks;
mod met;
mod record;
mod redactor;
mod runs;
mod scrub;
mod step;
mod store;

pub use counts::{Counts, project_counts, session_counts};
pub use entries::{Content, Entries, Entry};
pub use erase::Eraser;
pub use find::{FindError, find_step};
pub use import::Import;
pub use layout::AREAS;
pub use marks::Marks;
pub use record::{Asked, Output, Rewound, StepId, VERSION, now};
pub use redactor::{project_key, redactor, run_redactor};
pub use runs::{
    Activity, DENIALS_FOLDER, TURNS_FOLDER, WARNED_FOLDER, activities, expire_steps, forget_run,
    later_chains,
};
pub use step::{Step, is_abridged, names_credential};
pub use store::{Appended, Journal, JournalError};
