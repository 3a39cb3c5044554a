//! Payloads, answers and config files of each agent host.
//!
//! A [`Host`] is one whose hooks we serve. [`host_file`], [`switches_guard_off`] and
//! [`host_command`] know more hosts than that, since an agent can reach any host's settings.
//!
//! Invariant: no other crate knows a host's names, and nothing here does I/O.

mod claude_code;
mod commands;
mod files;
mod host;
mod install;
mod message;
mod payload;
mod settings;

pub use commands::{HostCommand, host_command};
pub use files::{HostFile, host_file};
pub use host::{Answer, HOSTS, Heard, Host, Request, Variables};
pub use install::{
    BINARY_LINK, INSTALLERS, Installed, Installer, Places, Scope, SettingsError, SettingsFile,
};
pub use settings::{holds_our_hook, switches_guard_off};
