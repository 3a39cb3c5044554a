//! The plain data that flows through Jackstay: an [`Event`] holds an [`Action`], which is worked
//! out into [`Effect`]s, which are judged into a [`Verdict`].
//!
//! Invariant: no I/O, and no knowledge of any host or program.

mod describe;
mod effect;
mod event;
pub mod limits;
mod operation;
mod reversibility;
mod ruling;
pub mod saved;
pub mod text;
mod verdict;

pub use effect::{
    Course, Effect, EffectKind, GitChange, Hazard, Leak, PastCall, Reading, Target, Unknown,
    WorkKinds, WriteMode,
};
pub use event::{
    Action, AgentId, Call, CallResult, Event, HostTraits, Prompt, Replacement, STILL_RUNNING,
    Search, SessionStart, TurnEnd,
};
pub use operation::{PERSON_ONLY, REPLAY_VARIABLE, is_person_only};
pub use reversibility::Reversibility;
pub use ruling::{Choice, Outcome, Reach, Ruling};
pub use verdict::{Fact, Level, Objection, SCAR_PREFIX, Verdict};
