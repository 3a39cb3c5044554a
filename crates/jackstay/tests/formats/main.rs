//! Files that earlier releases wrote can still be read, later ones are spared, and caches are rebuilt.
//!
//! `record.sh` made `v1/`. Never make it afresh: a new version of a format gets a folder beside it.

#![allow(clippy::unwrap_used, reason = "test helpers")]

mod caches;
mod earlier;
mod later;
mod recorded;
mod unpack;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
