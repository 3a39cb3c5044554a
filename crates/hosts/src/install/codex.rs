//! Codex's hook files, and the two kinds of trust that it wants for them.

use std::path::{Path, PathBuf};

use jsonc_parser::json;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::command::{TIMEOUT_SECONDS, launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::{Files, Hook, Installer, Instructions, Places, Scope, SettingsFile};
use crate::settings::{is_our_handler, parse};

const EVENT: &str = "PreToolUse";
/// The same event as trust records spell it.
const EVENT_KEY: &str = "pre_tool_use";

pub(super) struct Codex;

impl Installer for Codex {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn title(&self) -> &'static str {
        "Codex"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["codex"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("CODEX_HOME", ".codex")
    }

    fn hook(&self) -> Hook {
        let handler = json!({
            "type": "command",
            "command": (launcher("hook codex")),
            "timeout": (TIMEOUT_SECONDS),
            "onFailure": "block"
        });
        Hook::entry(Entry {
            events: &[EVENT],
            handler,
            layout: Layout::Groups,
            dialect: Dialect::Plain,
        })
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        // In a linked worktree too, the host reads the main checkout's hooks.
        let shared = SettingsFile {
            path: places.main_checkout.join(".codex/hooks.json"),
            scopes: &[Scope::Repo],
        };
        vec![shared, user_file(self.user_folder(places).join("hooks.json"))]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["AGENTS.override.md", "AGENTS.md"]),
            user: below(&self.user_folder(places), &["AGENTS.override.md", "AGENTS.md"]),
            reads_all: false,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some("finds the hook in a linked worktree only once `.codex/hooks.json` is committed")
    }

    fn other_settings(&self, places: &Places) -> Vec<PathBuf> {
        vec![
            places.project.join(".codex/config.toml"),
            self.user_folder(places).join("config.toml"),
        ]
    }

    fn trust_step(&self, file: &SettingsFile, places: &Places, read: Files) -> Option<String> {
        let config = read(&self.user_folder(places).join("config.toml")).unwrap_or_default();
        let config: Value = toml::from_str(&config).unwrap_or_default();
        let level =
            |root: &Path| config["projects"][&*root.to_string_lossy()]["trust_level"].as_str();
        let level = level(places.project).or_else(|| level(places.main_checkout));
        let hooks = read(&file.path).and_then(|text| parse(&text)).unwrap_or_default();
        let step = if file.scope() != Scope::Global && level != Some("trusted") {
            "start `codex` here, trust the folder, and trust the Jackstay hook in its review"
        } else if !trusts_our_hook(&config["hooks"]["state"], &file.path, &hooks) {
            "start `codex` and trust the Jackstay hook in its review"
        } else {
            return None;
        };
        Some(format!("{step}; until then `codex exec` skips it silently"))
    }
}

/// Trust is recorded by a handler's file and position, with a hash of its definition.
fn trusts_our_hook(state: &Value, file: &Path, hooks: &Value) -> bool {
    items(&hooks["hooks"][EVENT]).any(|(group_at, group)| {
        items(&group["hooks"]).any(|(handler_at, handler)| {
            let record = &state[format!("{}:{EVENT_KEY}:{group_at}:{handler_at}", file.display())];
            handler.as_object().is_some_and(is_our_handler)
                && record["enabled"] != false
                && record["trusted_hash"] == hash(group, handler)
        })
    })
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// As `currentHash` in the answer of `codex app-server` to `hooks/list`.
fn hash(group: &Value, handler: &Value) -> String {
    let mut handler = handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    let mut identity = serde_json::json!({ "event_name": EVENT_KEY, "hooks": [handler] });
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}
