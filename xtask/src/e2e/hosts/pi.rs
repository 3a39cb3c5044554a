//! How to run Pi offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Step, switch_on};
use crate::e2e::wire::{ChatCompletions, ToolCall, Wire};
use crate::tools::write;

pub(in crate::e2e) struct Pi;

impl Host for Pi {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("@earendil-works/pi-coding-agent", "1.11.0")
    }

    fn program(&self) -> String {
        ".bin/pi".to_owned()
    }

    fn wire(&self) -> &'static dyn Wire {
        &ChatCompletions
    }

    fn call(&self, step: Step, _start: &Path) -> ToolCall {
        let (tool, input) = match step {
            Step::Shell(command) => ("bash", json!({ "command": command })),
            Step::Read(path) => ("read", json!({ "path": path })),
            Step::Write { path, line } => ("write", json!({ "path": path, "content": line })),
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        None
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        let provider = json!({
            "api": "openai-completions",
            "apiKey": API_KEY,
            "baseUrl": format!("{}/v1", launch.url),
            "models": [{ "id": "scripted" }],
        });
        let models = json!({ "providers": { "scripted": provider } });
        write(&launch.home.join(".pi/agent/models.json"), models.to_string())?;
        // `--approve` trusts the project's extensions.
        command.args([
            "--provider",
            "scripted",
            "--model",
            "scripted",
            "--approve",
            "-p",
            launch.task,
        ]);
        command.args(launch.resumes.then_some("--continue"));
        switch_on(command.env("PI_TELEMETRY", "0"), &["PI_OFFLINE", "PI_SKIP_VERSION_CHECK"]);
        Ok(())
    }
}
