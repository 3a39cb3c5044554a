//! The whole product in hard circumstances: crowds, kills, failing stores, odd layouts, caps on
//! memory, and files as other systems save them.
//!
//! Dangerous commands are only text for the guard. The others run, on the throwaway project's files.

#![allow(clippy::unwrap_used, reason = "test helpers")]

#[allow(dead_code, reason = "shared with the tests of undo")]
#[path = "../undo/agent.rs"]
mod agent;
mod crowd;
mod layouts;
mod limits;
mod rig;
mod saved_files;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
