//! How to run Gemini CLI offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Prompts, Step};
use crate::e2e::wire::{Gemini, ToolCall, Wire};
use crate::tools::write;

pub(super) struct GeminiCli;

impl Host for GeminiCli {
    fn name(&self) -> &'static str {
        "gemini-cli"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@google/gemini-cli", "0.72.0")
    }

    fn program(&self) -> String {
        ".bin/gemini".to_owned()
    }

    fn wire(&self) -> &'static dyn Wire {
        &Gemini
    }

    fn call(&self, step: Step, _start: &Path) -> ToolCall {
        let (tool, input) = match step {
            Step::Shell(command) => ("run_shell_command", json!({ "command": command })),
            Step::Read(path) => ("read_file", json!({ "file_path": path })),
            Step::Write { path, line } => {
                ("write_file", json!({ "file_path": path, "content": line }))
            }
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        Some("denied by policy")
    }

    fn settle(&self, home: &Path, _projects: &[&Path]) -> Result<()> {
        let settings = json!({
            "general": { "enableAutoUpdate": false, "enableAutoUpdateNotification": false },
            "privacy": { "usageStatisticsEnabled": false },
            "security": { "auth": { "selectedType": "gemini-api-key" } },
            "telemetry": { "enabled": false },
            "tools": { "useRipgrep": false },
        });
        write(&home.join(".gemini/settings.json"), format!("{settings:#}\n"))
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        command.args(["--model", "gemini-2.5-pro", "--prompt", launch.task]);
        command.args(launch.resumes.then_some("--resume=latest"));
        command.arg(match launch.prompts {
            // Headless, the shell tool is offered only if some command is allowed.
            Prompts::On => "--allowed-tools=run_shell_command(true)",
            Prompts::Off => "--approval-mode=yolo",
        });
        command.envs([
            ("GEMINI_API_KEY", API_KEY),
            ("GEMINI_CLI_NO_RELAUNCH", "true"),
            ("GEMINI_CLI_TRUST_WORKSPACE", "true"),
            ("GOOGLE_GEMINI_BASE_URL", launch.url),
        ]);
        Ok(())
    }
}
