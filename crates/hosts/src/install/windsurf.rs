//! The hook files of Windsurf's two agents, Cascade and Devin, from its documentation.

use std::path::{Path, PathBuf};

use jsonc_parser::json;

use super::command::{TIMEOUT_SECONDS, blocking_launcher, harmless_handler, harmless_launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Files, Hook, Installer, Instructions, Places, SettingsFile};
use crate::claude_code::BORROWED_EVENTS;
use crate::settings::parse;
use crate::windsurf::{CASCADE_EVENTS, NAME};

pub(super) struct Windsurf;

impl Installer for Windsurf {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Windsurf"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["windsurf", "devin"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.home.join(".codeium/windsurf")
    }

    fn hook(&self) -> Hook {
        Hook::entry(Entry {
            events: &CASCADE_EVENTS,
            guard: json!({ "command": (blocking_launcher("hook windsurf")), "show_output": true }),
            witness: |moment| json!({ "command": (harmless_launcher(moment, NAME)) }),
            layout: Layout::Flat,
            dialect: Dialect::Plain,
        })
    }

    fn hook_for(&self, file: &Path) -> Hook {
        if file.ends_with("hooks.json") {
            return self.hook();
        }
        let guard = json!({
            "type": "command",
            "command": (blocking_launcher("hook windsurf")),
            "timeout": (TIMEOUT_SECONDS)
        });
        let layout =
            if file.ends_with("hooks.v1.json") { Layout::BareGroups } else { Layout::Groups };
        Hook::entry(Entry {
            events: &BORROWED_EVENTS,
            guard,
            witness: |moment| harmless_handler(moment, NAME),
            layout,
            dialect: Dialect::WithComments,
        })
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        vec![
            places.shared_file(".windsurf/hooks.json"),
            places.shared_file(".devin/hooks.v1.json"),
            user_file(self.user_folder(places).join("hooks.json")),
            user_file(devin_folder(places).join("config.json")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        let files = [
            places.shared_file(".devin/mcp_config.json"),
            user_file(self.user_folder(places).join("mcp_config.json")),
            user_file(devin_folder(places).join("mcp_config.json")),
        ];
        files.map(|file| file.for_server(Shape::Usual)).into()
    }

    /// Cascade reads its older file only while the newer one defines no hooks.
    fn hidden_by(&self, file: &Path, read: Files) -> Option<PathBuf> {
        let project = file.ancestors().nth(2).filter(|_| file.ends_with(".windsurf/hooks.json"))?;
        let newer = project.join(".devin/hooks.json");
        let settings = parse(&read(&newer)?)?;
        let mut lists = settings["hooks"].as_object()?.values().filter_map(|it| it.as_array());
        lists.any(|hooks| !hooks.is_empty()).then_some(newer)
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["AGENTS.md", ".windsurfrules"]),
            user: below(&self.user_folder(places), &["memories/global_rules.md"]),
            reads_all: true,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some("finds the hook only in a workspace whose top folder has the hook's files")
    }

    fn is_proven(&self) -> bool {
        false
    }
}

fn devin_folder(places: &Places) -> PathBuf {
    places.folder("XDG_CONFIG_HOME", ".config").join("devin")
}
