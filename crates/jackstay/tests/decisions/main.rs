//! Decisions and the MCP server, through the real binary and real git.

#![allow(clippy::unwrap_used, reason = "test helpers")]

mod branches;
mod files;
mod holding;
mod hooks;
mod importing;
mod installs;
mod judges;
mod mcp;
mod team;
mod travelling;
#[allow(dead_code, reason = "shared with the other tests of the command line")]
#[path = "../cli/user.rs"]
mod user;
