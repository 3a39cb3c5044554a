//! Scars at work: in the hooks, against the journal, and through their life from proposal to retirement.

mod admitted;
mod backtest;
mod correction;
mod examples;
mod hits;
mod lifecycle;
pub(crate) mod lint;
mod live;
mod messages;
mod ordinary;
mod past;
mod propose;
mod suggest;

use std::io;

use jackstay_rules::scars::RuleError;

pub(crate) use self::admitted::{clean_runs, live_refusal, read_cassette};
pub use self::backtest::{Caught, ScarBacktest};

pub use self::hits::HitCount;
pub(crate) use self::hits::{ALL as HITS_FILE, hit_times, record_hits};
pub(crate) use self::lifecycle::read_files;
pub use self::lifecycle::{
    ListedScar, ScarChange, ScarDetail, ScarList, accept_scar, backtest_scar, dismiss_proposal,
    list_scars, list_scars_at, remove_scar, retire_scar, show_scar, show_scar_at,
};
pub(crate) use self::live::{Judged, judge, learn_result, microseconds};
pub(crate) use self::messages::{briefing, nudge, turn_summary};
pub use self::propose::{Proposal, ProposeRequest, Refusal, propose_scar};
pub(crate) use self::propose::{draft, draft_any};
pub(crate) use self::suggest::rules_against;
pub use self::suggest::{Incident, Signal, Suggestion, Suggestions, suggest_scars};

#[derive(Debug, thiserror::Error)]
pub enum ScarError {
    #[error(transparent)]
    Rule(#[from] RuleError),
    #[error("{message}")]
    Unusable { message: String, fix: &'static str },
    #[error("no scar has the id `{id}`")]
    NotFound { id: String, nearest: Vec<String> },
    #[error("`{id}` could be any of {}", all.join(", "))]
    Ambiguous { id: String, all: Vec<String> },
    #[error("cannot save the scar: {0}")]
    Store(#[from] io::Error),
}

/// The day of a time in milliseconds since the Unix epoch.
fn date_of(time: u64) -> String {
    let time = std::time::UNIX_EPOCH + std::time::Duration::from_millis(time.min(1 << 47));
    humantime::format_rfc3339_seconds(time).to_string()[..10].to_owned()
}
