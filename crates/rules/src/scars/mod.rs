//! Scars: rules learnt from mistakes, each with its reason and its evidence.
//!
//! A [`Rule`] is tried on one [`Attempt`] at a time. What it needs of earlier calls is kept as
//! marks in a [`Memory`], so its cost does not grow with the run. Hooks keep those marks on disk
//! and pick their rules through an [`Index`]; backtests and replay use a [`Monitor`].
//!
//! Invariants: the index only saves time, and never changes a verdict. A mark holds no text.

mod attempt;
mod calls;
mod checks;
mod evaluate;
mod file;
mod files;
mod glob;
mod index;
mod language;
mod memory;
mod monitor;
mod regression;
mod relevance;
mod signature;
mod store;
mod taint;

pub use crate::policy::store::LARGEST_FILE;
pub use attempt::{Attempt, Ending};
pub use evaluate::Breach;
pub use file::{Evidence, Example, Scar, ScarMode, Status};
pub use files::is_source;
pub use index::{Freshness, Index, Loaded, Stage};
pub use language::{HOOK_TOOLS, Remark, Rule, RuleError};
pub use memory::{Lessons, Memory};
pub use monitor::Monitor;
pub use regression::{Admission, Embedded, ScarTest};
pub use signature::Features;
pub use store::{Damaged, Known, Origin, Scars, check_file, files_in};
