//! Cursor's hook files, from its documentation.

use std::path::PathBuf;

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use super::command::{TIMEOUT_SECONDS, blocking_launcher, harmless_launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Hook, Installer, Instructions, Places, SettingsFile};
use crate::cursor::{EVENTS, NAME};

pub(super) struct Cursor;

impl Installer for Cursor {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Cursor"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["cursor", "cursor-agent"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.home.join(".cursor")
    }

    fn hook(&self) -> Hook {
        Hook::entry(Entry {
            events: &EVENTS,
            // `failClosed` would make the host take our silence for a failure.
            guard: handler(blocking_launcher("hook cursor")),
            witness: |moment| handler(harmless_launcher(moment, NAME)),
            layout: Layout::FlatVersioned,
            dialect: Dialect::Plain,
        })
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        vec![
            places.shared_file(".cursor/hooks.json"),
            user_file(self.user_folder(places).join("hooks.json")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file(".cursor/mcp.json").for_server(Shape::Usual),
            user_file(self.user_folder(places).join("mcp.json")).for_server(Shape::Usual),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["AGENTS.md"]),
            user: Vec::new(),
            reads_all: true,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some("finds the hook only in a trusted workspace whose top folder has `.cursor/hooks.json`")
    }

    fn is_proven(&self) -> bool {
        false
    }
}

fn handler(command: String) -> CstInputValue {
    json!({ "command": (command), "timeout": (TIMEOUT_SECONDS) })
}
