//! OpenCode's plugin folders.

use std::path::PathBuf;

use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Hook, Installer, Instructions, Places, SettingsFile};
use crate::opencode::{NAME, OPENCODE_PLUGIN};

pub(super) struct OpenCode;

impl Installer for OpenCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "OpenCode"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["opencode"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("XDG_CONFIG_HOME", ".config").join("opencode")
    }

    fn hook(&self) -> Hook {
        Hook::plugin(OPENCODE_PLUGIN)
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        vec![
            places.shared_file(".opencode/plugins/jackstay.js"),
            user_file(self.user_folder(places).join("plugins/jackstay.js")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file("opencode.json").for_server(Shape::OpenCode),
            user_file(self.user_folder(places).join("opencode.json")).for_server(Shape::OpenCode),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["AGENTS.md", "CLAUDE.md"]),
            user: vec![
                self.user_folder(places).join("AGENTS.md"),
                places.home.join(".claude/CLAUDE.md"),
            ],
            reads_all: false,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some(
            "finds the plugin in a linked worktree only once `.opencode/plugins/jackstay.js` is committed",
        )
    }
}
