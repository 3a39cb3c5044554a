//! How to run Codex offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Prompts, Step};
use crate::e2e::wire::{Responses, ToolCall, Wire};
use crate::tools::write;

const SETTINGS: &str = r#"model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false

[features]
apps = false
plugins = false

[model_providers.scripted]
name = "scripted"
wire_api = "responses"
env_key = "SCRIPTED_KEY"
"#;

pub(crate) struct Codex;

impl Host for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@openai/codex", "0.177.4")
    }

    fn program(&self) -> String {
        ".bin/codex".to_owned()
    }

    fn wire(&self) -> &'static dyn Wire {
        &Responses
    }

    /// It has no tool for reading text, and writes only by patches.
    fn call(&self, step: Step, _start: &Path) -> ToolCall {
        let (tool, input) = match step {
            // On a terminal, a bare shell stays open for input.
            Step::Shell(command) => ("exec_command", json!({ "cmd": command, "tty": true })),
            Step::Read(path) => ("exec_command", json!({ "cmd": format!("head {path}") })),
            Step::Write { path, line } => {
                let patch =
                    format!("*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n");
                ("apply_patch", patch.into())
            }
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        Some("approval request failed")
    }

    fn settle(&self, home: &Path, projects: &[&Path]) -> Result<()> {
        let trust = |path| format!("\n[projects.{}]\ntrust_level = \"trusted\"\n", json!(path));
        let trusted: String = projects.iter().map(trust).collect();
        write(&home.join(".codex/config.toml"), SETTINGS.to_owned() + &trusted)
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        // The flag stands in for the user's review of new hooks, which `exec` does not offer.
        command.args(["exec", "--dangerously-bypass-hook-trust", "--config"]);
        command.arg(format!("model_providers.scripted.base_url=\"{}/v1\"", launch.url));
        command.arg(match launch.prompts {
            Prompts::On => "--sandbox=read-only",
            Prompts::Off => "--dangerously-bypass-approvals-and-sandbox",
        });
        if launch.resumes {
            command.args(["resume", "--last"]);
        }
        command.arg(launch.task).env("SCRIPTED_KEY", API_KEY);
        Ok(())
    }
}
