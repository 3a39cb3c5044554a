//! Codex's hook files, and the two kinds of trust that it wants for them.

use std::path::{Path, PathBuf};

use jsonc_parser::json;
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::command::{TIMEOUT_SECONDS, harmless_handler, launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Files, Hook, Installer, Instructions, Places, Scope, SettingsFile};
use crate::claude_code::{AFTER_TOOL, BEFORE_TOOL, BORROWED_EVENTS, PROMPT, START, STOP};
use crate::codex::NAME;
use crate::settings::{is_our_handler, parse};

/// An event, and the same as trust records spell it.
type Event = (&'static str, &'static str);

const GUARDED: Event = (BEFORE_TOOL, "pre_tool_use");
const WITNESSED: [Event; 4] = [
    (PROMPT, "user_prompt_submit"),
    (AFTER_TOOL, "post_tool_use"),
    (START, "session_start"),
    (STOP, "stop"),
];

pub(super) struct Codex;

impl Installer for Codex {
    fn name(&self) -> &'static str {
        NAME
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
        let guard = json!({
            "type": "command",
            "command": (launcher("hook codex")),
            "timeout": (TIMEOUT_SECONDS),
            "onFailure": "block"
        });
        Hook::entry(Entry {
            events: &BORROWED_EVENTS,
            guard,
            witness: |moment| harmless_handler(moment, NAME),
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

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file(".codex/config.toml").for_server(Shape::Codex),
            user_file(self.user_folder(places).join("config.toml")).for_server(Shape::Codex),
        ]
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
        let config = config(places, read);
        let level =
            |root: &Path| config["projects"][&*root.to_string_lossy()]["trust_level"].as_str();
        let level = level(places.project).or_else(|| level(places.main_checkout));
        let step = if file.scope() != Scope::Global && level != Some("trusted") {
            "start `codex` here, trust the folder, and trust the Jackstay hooks in its review"
        } else if !trusts_our_hook(&config, &file.path, GUARDED, read) {
            "start `codex` and trust the Jackstay hooks in its review"
        } else {
            return None;
        };
        Some(format!("{step}; until then `codex exec` skips them silently"))
    }

    fn recording_step(&self, file: &SettingsFile, places: &Places, read: Files) -> Option<String> {
        let config = config(places, read);
        let is_trusted = |event| trusts_our_hook(&config, &file.path, event, read);
        let step = "start `codex` and trust Jackstay's other hooks in its review; until then it \
                    does not send prompts and results, and its model is told no scars";
        (!WITNESSED.into_iter().all(is_trusted)).then(|| step.to_owned())
    }
}

pub(crate) fn config(places: &Places, read: Files) -> Value {
    let text = read(&Codex.user_folder(places).join("config.toml")).unwrap_or_default();
    toml::from_str(&text).unwrap_or_default()
}

/// Trust is recorded by a handler's file and position, with a hash of its definition.
fn trusts_our_hook(config: &Value, file: &Path, (event, key): Event, read: Files) -> bool {
    let hooks = read(file).and_then(|text| parse(&text)).unwrap_or_default();
    let state = &config["hooks"]["state"];
    items(&hooks["hooks"][event]).any(|(group_at, group)| {
        items(&group["hooks"]).any(|(handler_at, handler)| {
            let record = &state[format!("{}:{key}:{group_at}:{handler_at}", file.display())];
            handler.as_object().is_some_and(is_our_handler)
                && record["enabled"] != false
                && record["trusted_hash"] == hash(key, group, handler)
        })
    })
}

fn items(list: &Value) -> impl Iterator<Item = (usize, &Value)> {
    list.as_array().into_iter().flatten().enumerate()
}

/// As `currentHash` in the answer of `codex app-server` to `hooks/list`.
fn hash(event_key: &str, group: &Value, handler: &Value) -> String {
    let mut handler = handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    let mut identity = serde_json::json!({ "event_name": event_key, "hooks": [handler] });
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())))
}
