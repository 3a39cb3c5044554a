//! How to run OpenCode offline.

use std::path::Path;
use std::process::Command;

use anyhow::Result;
use serde_json::json;

use super::{API_KEY, Host, Launch, Prompts, Step, switch_on};
use crate::dist::npm::platform;
use crate::e2e::wire::{ChatCompletions, ToolCall, Wire};

pub(in crate::e2e) struct OpenCode;

impl Host for OpenCode {
    fn name(&self) -> &'static str {
        "opencode"
    }

    fn package(&self) -> (&'static str, &'static str) {
        ("opencode-ai", "1.19.5")
    }

    fn program(&self) -> String {
        format!("opencode-{}/bin/opencode", platform())
    }

    fn wire(&self) -> &'static dyn Wire {
        &ChatCompletions
    }

    fn call(&self, step: Step, start: &Path) -> ToolCall {
        let (tool, input) = match step {
            Step::Shell(command) => ("bash", json!({ "command": command, "description": "Step" })),
            Step::Read(path) => ("read", json!({ "filePath": start.join(path) })),
            Step::Write { path, line } => {
                ("write", json!({ "filePath": start.join(path), "content": line }))
            }
        };
        ToolCall { tool, input }
    }

    fn own_refusal(&self) -> Option<&'static str> {
        Some("permission requested")
    }

    fn configure(&self, command: &mut Command, launch: &Launch) -> Result<()> {
        let provider = json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{}/v1", launch.url), "apiKey": API_KEY },
            "models": { "scripted": { "tool_call": true } },
        });
        let settings = json!({
            "autoupdate": false,
            "model": "scripted/scripted",
            "permission": if launch.prompts == Prompts::On { "ask" } else { "allow" },
            "provider": { "scripted": provider },
            "share": "disabled",
        });
        command.args(["run", launch.task]).env("OPENCODE_CONFIG_CONTENT", settings.to_string());
        command.args(launch.resumes.then_some("--continue"));
        // It tries to install its plugin library beside any plugin.
        command.envs([("npm_config_offline", "true"), ("npm_config_fetch_retries", "0")]);
        switch_on(
            command,
            &[
                "OPENCODE_DISABLE_AUTOUPDATE",
                "OPENCODE_DISABLE_DEFAULT_PLUGINS",
                "OPENCODE_DISABLE_LSP_DOWNLOAD",
                "OPENCODE_DISABLE_MODELS_FETCH",
            ],
        );
        Ok(())
    }
}
