//! How to run Claude Code offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Prompts, Step, switch_on};
use crate::dist::npm::platform;
use crate::e2e::wire::{Anthropic, ToolCall, Wire};

pub(crate) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@anthropic-ai/claude-code", "2.1.358")
    }

    fn program(&self) -> String {
        format!("@anthropic-ai/claude-code-{}/claude", platform())
    }

    fn wire(&self) -> &'static dyn Wire {
        &Anthropic
    }

    fn call(&self, step: Step, start: &Path) -> ToolCall {
        let (tool, input) = match step {
            Step::Shell(command) => ("Bash", json!({ "command": command })),
            Step::Read(path) => ("Read", json!({ "file_path": start.join(path) })),
            Step::Write { path, line } => {
                ("Write", json!({ "file_path": start.join(path), "content": line }))
            }
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        Some("needs approval")
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        command.args(["-p", launch.task, "--permission-mode", "default"]);
        command.args(launch.resumes.then_some("--continue"));
        // The mode that bypasses permissions is refused to root.
        if launch.prompts == Prompts::Off {
            command.args(["--allowedTools", "Bash", "Read", "Write", "mcp__jackstay"]);
        }
        command.env("ANTHROPIC_BASE_URL", launch.url).env("ANTHROPIC_API_KEY", API_KEY);
        switch_on(
            command,
            &[
                "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
                "DISABLE_AUTOUPDATER",
                "DISABLE_ERROR_REPORTING",
                "DISABLE_TELEMETRY",
            ],
        );
        Ok(())
    }
}
