//! Every definition in a tree of source files, and the references between them.
//!
//! A [`Chart`] is a list of files, each with its facts. Facts depend on a file's bytes alone, so
//! worktrees and commits share them through the [`Store`]. No edge is stored: a [`Binder`] binds just
//! the references that a question needs, when it is asked.
//!
//! Invariants: an answer depends only on the files, never on what was cached or asked before. An edge
//! exists only where the language's rules give one, and whatever is not bound has a cause.

pub mod bind;
mod census;
mod chart;
mod diff;
mod history;
mod layout;
mod names;
mod parallel;
mod paths;
mod place;
mod resolve;
mod scope;
mod store;
mod uses;

pub use bind::{Binder, Binding, Cause, Edge, Grade};
pub use census::{Counts, Demand};
pub use chart::{Chart, Def, FileId};
pub use diff::{Change, Diff, Difference, diff};
pub use history::{Address, Event, spelled};
pub use jackstay_syntax::facts;
pub use jackstay_syntax::outline::{Dialect, Problem};
pub use names::is_with_tests;
pub use parallel::on_all_cores;
pub use place::Located;
pub use resolve::{Target, Unresolved};
pub use scope::{Item, Relation, Scope, ScopeRequest, Shown};
pub use store::{MOST_NAMES, Store, StoreError};
pub use uses::{Possible, Site, Use, Uses, Walk};
