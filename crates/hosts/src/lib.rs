//! Payloads, answers and config files of each agent host.
//!
//! Invariant: no other crate knows a host's names, and nothing here does I/O.

mod commands;
mod files;
mod settings;

pub use commands::{HostCommand, host_command};
pub use files::{HostFile, host_file};
pub use settings::{holds_our_hook, switches_guard_off};
