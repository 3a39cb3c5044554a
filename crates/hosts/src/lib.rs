//! Payloads, answers and config files of each agent host.
//!
//! A [`Host`] is one whose hooks we serve. [`host_file`], [`switches_guard_off`] and
//! [`host_command`] know more hosts than that, since an agent can reach any host's settings.
//!
//! Invariant: no other crate knows a host's names, and nothing here does I/O.

mod answer;
mod channel;
mod claude_code;
mod codex;
mod commands;
mod copilot;
mod cursor;
mod ending;
mod envelope;
mod files;
mod gemini;
mod host;
mod install;
mod judges;
mod message;
mod moment;
mod opencode;
mod payload;
mod pi;
mod rejection;
mod settings;
mod tools;
mod transcripts;
mod windsurf;

pub use channel::{Channel, Timing, context_in};
pub use codex::traits_of;
pub use commands::{HostCommand, host_command};
pub use envelope::imitate_session;
pub use files::{HostFile, host_file};
pub use host::{Answer, HOSTS, Heard, Host, Request, Variables};
pub use install::{
    BINARY_LINK, Files, Hook, INSTALLERS, Installer, Instructions, Places, SERVER_NAME, Scope,
    ServerFile, SettingsError, SettingsFile, holds_our_server, launcher, status_line,
};
pub use judges::{Brief, JUDGES, JudgeProgram, JudgeRun, agent_behind};
pub use message::warning;
pub use moment::Moment;
pub use opencode::OPENCODE_PLUGIN;
pub use pi::PI_EXTENSION;
pub use rejection::{Rejection, rejection};
pub use settings::{
    holds_our_hook, is_our_plugin, silencing_switches, silencing_variables, switches_guard_off,
};
pub use transcripts::{Ending, Entry, Happening, Transcript, transcript_folders};
