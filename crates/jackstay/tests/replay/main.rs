//! Capture, replay and the gate, through the real binary and real agents.

#![allow(clippy::unwrap_used, reason = "test helpers")]

mod capture;
mod gate;
mod mcp;
mod python;
mod secrets;
mod shrink;
mod slips;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
