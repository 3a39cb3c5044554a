//! Findings over two charts.
//!
//! A [`Review`] holds the chart before a change and the one after it, and each question is one of its
//! methods. Nothing here reads a file, or knows where a chart came from.
//!
//! Invariant: a fault that the older chart has too is no finding. What cannot be shown to be wrong is at
//! most [`Level::Possible`], which never fails a check.

mod breakage;
mod certificate;
mod clones;
mod finding;
mod interface;
mod interference;
mod loading;
mod persisted;
mod plan;
mod review;
mod text;
mod weak_tests;

pub use breakage::{Breakage, Breakages, Handle};
pub use certificate::{Certificate, Surroundings};
pub use finding::{Evidence, Finding, FindingKind, Level};
pub use interference::{Clash, interference};
pub use persisted::Encoding;
pub use plan::{Plan, PlanEdge, Promise};
pub use review::{Review, Sources};
