//! `jackstay test`, with the real runners. `cargo xtask test` installs those.

#![allow(clippy::unwrap_used, reason = "test helpers")]

mod evidence;
mod project;
mod python;
mod rust;
mod script;
mod sharing;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
