//! How to run GitHub Copilot CLI offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Prompts, Step};
use crate::dist::npm::platform;
use crate::e2e::wire::{ChatCompletions, ToolCall, Wire};
use crate::tools::write;

pub(crate) struct Copilot;

impl Host for Copilot {
    fn name(&self) -> &'static str {
        "copilot"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@github/copilot", "1.0.102")
    }

    fn program(&self) -> String {
        format!("@github/copilot-{}/copilot", platform())
    }

    fn wire(&self) -> &'static dyn Wire {
        &ChatCompletions
    }

    fn call(&self, step: Step, start: &Path) -> ToolCall {
        let (tool, input) = match step {
            Step::Shell(command) => ("bash", json!({ "command": command, "description": "Step" })),
            Step::Read(path) => ("view", json!({ "path": start.join(path) })),
            Step::Write { path, line } => {
                ("create", json!({ "path": start.join(path), "file_text": line }))
            }
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        Some("no interactive user response was available")
    }

    fn settle(&self, home: &Path, projects: &[&Path]) -> Result<()> {
        write(&home.join(".copilot/config.json"), json!({ "trustedFolders": projects }).to_string())
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        command.args(["--prompt", launch.task, "--no-auto-update"]);
        command.args(launch.resumes.then_some("--continue"));
        if launch.prompts == Prompts::Off {
            command.arg("--allow-all");
        }
        command.env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", launch.url)).envs([
            ("COPILOT_AUTO_UPDATE", "false"),
            ("COPILOT_MODEL", "scripted"),
            ("COPILOT_OFFLINE", "true"),
            ("COPILOT_PROVIDER_API_KEY", API_KEY),
            ("COPILOT_PROVIDER_TYPE", "openai"),
        ]);
        Ok(())
    }
}
