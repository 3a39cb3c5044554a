//! `jackstay serve` and its clients, over the real socket. `cargo xtask test` installs the Python
//! that some of these run.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

#[allow(dead_code, reason = "shared with the tests of undo")]
#[path = "../undo/agent.rs"]
mod agent;
mod calls;
mod equality;
mod faces;
mod lifecycle;
#[allow(dead_code, reason = "shared with the tests of the runners")]
#[path = "../runners/project.rs"]
mod project;
mod protocol;
mod server;
mod shop;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
mod wire;
