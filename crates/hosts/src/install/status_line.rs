//! The status line of Claude Code and Copilot, which share the setting and its input.

use std::path::PathBuf;

use jsonc_parser::json;

use super::command::launcher;
use super::document::{Document, SettingsError};
use crate::settings::{parse, runs_jackstay};

const KEY: &str = "statusLine";
const SUBCOMMAND: &str = "statusline";

/// The hosts that may be behind a [`Caller`], which does not say.
pub const HOSTS: &[&str] = &["claude-code", "copilot"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StatusLine {
    Ours,
    /// With its shell command, which may be empty.
    Foreign(String),
}

/// The status line that these settings name.
pub fn find(settings: &str) -> Option<StatusLine> {
    let settings = parse(settings)?;
    let command = settings.get(KEY)?["command"].as_str().unwrap_or_default();
    // A command of the user's that calls ours among other things is the user's.
    let is_ours = command == launcher(SUBCOMMAND)
        || (command.split(' ').count() == 2 && runs_jackstay(command, SUBCOMMAND));
    Some(if is_ours { StatusLine::Ours } else { StatusLine::Foreign(command.to_owned()) })
}

/// Adds ours, unless there is one.
pub fn add(settings: &str) -> Result<String, SettingsError> {
    let document = Document::parse(settings)?;
    if document.top.get(KEY).is_none() {
        document.top.append(KEY, json!({ "type": "command", "command": (launcher(SUBCOMMAND)) }));
    }
    Ok(document.to_string())
}

/// The settings without ours: empty if that was all there was.
pub fn remove(settings: &str) -> Result<String, SettingsError> {
    if find(settings) != Some(StatusLine::Ours) {
        return Ok(settings.to_owned());
    }
    let document = Document::parse(settings)?;
    document.top.get(KEY).into_iter().for_each(|property| property.remove());
    Ok(document.remains())
}

/// What a host tells its status line.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller {
    pub session: Option<String>,
    /// The folder in which the agent was started, as far as can be told.
    pub folder: Option<PathBuf>,
}

impl Caller {
    pub fn decode(input: &str) -> Self {
        let input = parse(input).unwrap_or_default();
        let first = |pointers: &[&str]| {
            pointers.iter().find_map(|pointer| input.pointer(pointer)?.as_str()).map(str::to_owned)
        };
        let folder = first(&["/workspace/project_dir", "/cwd", "/workspace/current_dir"]);
        Self { session: first(&["/session_id", "/sessionId"]), folder: folder.map(PathBuf::from) }
    }
}
