//! Our MCP server's entry in a host's settings.

use std::path::PathBuf;

use jsonc_parser::cst::{CstInputValue, CstObject};
use jsonc_parser::json;

use super::command::launcher;
use super::document::{Document, SettingsError, child, remove_if_empty};
use super::{Scope, SettingsFile};
use crate::settings::{parse, runs_jackstay};

pub const SERVER_NAME: &str = "jackstay";

const TABLE: &str = "[mcp_servers.jackstay";

/// Codex gives a server only a few variables, unless it is told of more.
const CODEX_VARIABLES: [&str; 9] = [
    "JACKSTAY_JUDGE",
    "JACKSTAY_PYTHON",
    "JACKSTAY_STATE_DIR",
    "VIRTUAL_ENV",
    "CODEX_HOME",
    "CLAUDE_CONFIG_DIR",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_STATE_HOME",
];

/// Tests may take longer than a host waits by itself.
const SECONDS: u64 = 1800;

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Shape {
    Usual,
    /// The same, in the part of the user's file that is about one project.
    OfProject(String),
    Codex,
    Copilot,
    OpenCode,
    Pi,
}

/// A file that can name our server.
#[derive(Debug, Clone)]
pub struct ServerFile {
    pub path: PathBuf,
    pub scope: Scope,
    shape: Shape,
}

impl SettingsFile {
    pub(super) fn for_server(self, shape: Shape) -> ServerFile {
        ServerFile { scope: self.scope(), path: self.path, shape }
    }
}

/// Whether these settings, in any format, start our server.
pub fn holds_our_server(text: &str) -> bool {
    text.contains(SERVER_NAME) && runs_jackstay(text, "mcp")
}

impl ServerFile {
    pub(super) fn of_project(path: PathBuf, project: String) -> Self {
        Self { path, scope: Scope::Local, shape: Shape::OfProject(project) }
    }

    fn keys(&self) -> Vec<&str> {
        match &self.shape {
            Shape::OfProject(project) => vec!["projects", project, "mcpServers"],
            Shape::OpenCode => vec!["mcp"],
            _ => vec!["mcpServers"],
        }
    }

    fn entry(&self) -> CstInputValue {
        let line = launcher("mcp");
        match self.shape {
            Shape::Copilot => {
                json!({ "type": "local", "command": "sh", "args": ["-c", (line)], "tools": ["*"] })
            }
            Shape::OpenCode => json!({ "type": "local", "command": ["sh", "-c", (line)] }),
            Shape::Pi => json!({ "command": "sh", "args": ["-c", (line)], "exposure": "direct" }),
            _ => json!({ "command": "sh", "args": ["-c", (line)] }),
        }
    }

    /// An entry that has our name already is left as the user has it.
    pub fn add(&self, text: &str) -> Result<String, SettingsError> {
        if self.shape == Shape::Codex {
            return add_table(text);
        }
        let document = Document::parse(text)?;
        let step = |parent: CstObject, key| {
            child(&parent, key, "an object", CstObject::object_value_or_create)
        };
        let servers = self.keys().into_iter().try_fold(document.top.clone(), step)?;
        if servers.get(SERVER_NAME).is_none() {
            servers.append(SERVER_NAME, self.entry());
        }
        Ok(document.to_string())
    }

    /// The text without it: empty if that was all there was.
    pub fn remove(&self, text: &str) -> Result<String, SettingsError> {
        if !holds_our_server(text) {
            return Ok(text.to_owned());
        } else if self.shape == Shape::Codex {
            return Ok(without_table(text));
        }
        let keys = self.keys();
        let servers = parse(text).map(|json| {
            keys.iter().fold(json, |mut json, key| {
                json.get_mut(key).map(|it| it.take()).unwrap_or_default()
            })
        });
        if servers.is_some_and(|it| !holds_our_server(&it[SERVER_NAME].to_string())) {
            return Ok(text.to_owned());
        }
        let (document, mut way) = (Document::parse(text)?, Vec::new());
        let mut parent = Some(document.top.clone());
        for key in keys.into_iter().chain([SERVER_NAME]) {
            way.extend(parent.as_ref().and_then(|it| it.get(key)));
            parent = parent.and_then(|it| it.object_value(key));
        }
        way.pop().into_iter().for_each(|ours| ours.remove());
        way.into_iter().rev().for_each(remove_if_empty);
        Ok(document.remains())
    }
}

fn parse_toml(text: &str) -> Result<serde_json::Value, SettingsError> {
    toml::from_str(text).map_err(|error| {
        let before = text.get(..error.span().map_or(0, |it| it.start)).unwrap_or_default();
        SettingsError { line: before.matches('\n').count() + 1, cause: error.message().to_owned() }
    })
}

fn add_table(text: &str) -> Result<String, SettingsError> {
    if !parse_toml(text)?["mcp_servers"][SERVER_NAME].is_null() {
        return Ok(text.to_owned());
    }
    let arguments = serde_json::json!(["-c", launcher("mcp")]);
    let table = format!(
        "{TABLE}]\ncommand = \"sh\"\nargs = {arguments}\n\
         env_vars = {CODEX_VARIABLES:?}\ntool_timeout_sec = {SECONDS}\n"
    );
    let gap = if text.is_empty() {
        ""
    } else if text.ends_with('\n') {
        "\n"
    } else {
        "\n\n"
    };
    let new = text.to_owned()
        + &format!("{gap}{table}").replace('\n', if text.contains("\r\n") { "\r\n" } else { "\n" });
    parse_toml(&new).map(|_| new.clone())
}

fn without_table(text: &str) -> String {
    let (mut kept, mut is_ours) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        let code = line.trim_start();
        if code.starts_with('[') {
            is_ours = code.strip_prefix(TABLE).is_some_and(|it| it.starts_with([']', '.']));
        }
        if !is_ours || code.starts_with('#') {
            kept += line;
        }
    }
    // The blank line before a last table was ours.
    let gap = ["\r\n\r\n", "\n\n"].into_iter().find(|it| is_ours && kept.ends_with(it));
    kept[..kept.len() - gap.map_or(0, |it| it.len() / 2)].to_owned()
}
