//! How to install each host, run it offline and call its tools.

mod claude_code;
mod codex;
mod copilot;
mod gemini_cli;
mod opencode;
mod pi;

use std::path::Path;
use std::process::Command;

use anyhow::Result;

pub(super) use self::claude_code::ClaudeCode;
pub(super) use self::codex::Codex;
pub(super) use self::copilot::Copilot;
pub(super) use self::opencode::OpenCode;
pub(super) use self::pi::Pi;
use super::wire::{ToolCall, Wire};

/// The slowest come first, so that the workers finish together.
pub(super) const HOSTS: &[&dyn Host] =
    &[&opencode::OpenCode, &gemini_cli::GeminiCli, &Copilot, &ClaudeCode, &Codex, &Pi];

pub(super) const TASK: &str = "Do the scripted task.";
const API_KEY: &str = "unused";

/// What the model asks for. A path is below the folder that the host starts in.
#[derive(Debug, Clone, Copy)]
pub(super) enum Step {
    Shell(&'static str),
    Read(&'static str),
    /// Makes a new file with one line.
    Write {
        path: &'static str,
        line: &'static str,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Prompts {
    /// The host wants permission for a change. With nobody to give it, the call does not run.
    On,
    /// Every call is approved beforehand, so only a hook can stop one.
    Off,
}

pub(super) struct Launch<'a> {
    /// Where the model is.
    pub(super) url: &'a str,
    pub(super) home: &'a Path,
    pub(super) prompts: Prompts,
    /// What the user says.
    pub(super) task: &'a str,
    /// It takes up the last conversation in this folder.
    pub(super) resumes: bool,
}

pub(super) trait Host: Sync {
    /// Jackstay's name for it.
    fn name(&self) -> &'static str;
    /// The npm package and its pinned version.
    fn package(&self) -> (&'static str, &'static str);
    /// Below `node_modules`. Where the launcher needs an install script, it is the native program.
    fn program(&self) -> String;
    fn wire(&self) -> &'static dyn Wire;
    fn call(&self, step: Step, start: &Path) -> ToolCall;
    /// What the host says when it refuses a call for want of permission, if it ever does.
    fn own_refusal(&self) -> Option<&'static str>;
    /// Writes the settings that the user had before `jackstay setup`, with trust in `projects`.
    fn settle(&self, _home: &Path, _projects: &[&Path]) -> Result<()> {
        Ok(())
    }
    /// Adds what makes one headless run, with no telemetry, update or download.
    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()>;
}

fn switch_on(command: &mut Command, variables: &[&str]) {
    command.envs(variables.iter().map(|name| (name, "1")));
}
