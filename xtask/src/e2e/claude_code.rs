//! How to run Claude Code offline.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use super::anthropic::Anthropic;
use super::model::{ToolCall, Wire};
use super::{Host, Prompts, Step};

pub(super) struct ClaudeCode;

impl Host for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude-code"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@anthropic-ai/claude-code", "2.1.358")
    }

    /// The platform's own package, since the launcher needs an install script.
    fn program(&self, node_modules: &Path) -> PathBuf {
        let os = if OS == "macos" { "darwin" } else { OS };
        let arch = if ARCH == "aarch64" { "arm64" } else { "x64" };
        node_modules.join(format!("{}-{os}-{arch}/claude", self.package().0))
    }

    fn wire(&self) -> &'static dyn Wire {
        &Anthropic
    }

    fn call(&self, step: Step, start: &Path) -> ToolCall {
        match step {
            Step::Shell(command) => ToolCall { tool: "Bash", input: json!({ "command": command }) },
            Step::Read(path) => {
                ToolCall { tool: "Read", input: json!({ "file_path": start.join(path) }) }
            }
        }
    }

    fn configure(&self, command: &mut Command, url: &str, prompts: Prompts) {
        command.args(["-p", "Do the scripted task.", "--permission-mode", "default"]);
        if prompts == Prompts::Off {
            command.args(["--allowedTools", "Bash", "Read"]);
        }
        command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "unused");
        for switch in
            ["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_TELEMETRY"]
        {
            command.env(switch, "1");
        }
    }
}
