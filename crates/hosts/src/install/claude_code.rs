//! Claude Code's settings.

use std::path::PathBuf;

use jsonc_parser::json;

use super::command::{TIMEOUT_SECONDS, harmless_handler, launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Hook, Installer, Instructions, Places, Scope, SettingsFile};
use crate::claude_code::{EVENTS, NAME};

pub(super) struct ClaudeCode;

impl Installer for ClaudeCode {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Claude Code"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["claude"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("CLAUDE_CONFIG_DIR", ".claude")
    }

    fn hook(&self) -> Hook {
        // The same in every file, because the host runs identical commands only once.
        let guard = json!({
            "type": "command",
            "command": (launcher("hook claude-code")),
            "timeout": (TIMEOUT_SECONDS),
            "onFailure": "block"
        });
        Hook::entry(Entry {
            events: &EVENTS,
            guard,
            witness: |moment| harmless_handler(moment, NAME),
            layout: Layout::Groups,
            dialect: Dialect::WithByteOrderMark,
        })
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        // Started in a sub-folder or a linked worktree, the host reads this file but not the shared
        // one, so `repo` writes both.
        let local = SettingsFile {
            path: places.main_checkout.join(".claude/settings.local.json"),
            scopes: &[Scope::Local, Scope::Repo],
        };
        vec![
            places.shared_file(".claude/settings.json"),
            local,
            user_file(self.user_folder(places).join("settings.json")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        let own = places
            .chosen("CLAUDE_CONFIG_DIR")
            .unwrap_or(places.home.to_owned())
            .join(".claude.json");
        vec![
            places.shared_file(".mcp.json").for_server(Shape::Usual),
            ServerFile::of_project(
                own.clone(),
                places.main_checkout.to_string_lossy().into_owned(),
            ),
            user_file(own).for_server(Shape::Usual),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"]),
            user: below(&self.user_folder(places), &["CLAUDE.md"]),
            reads_all: false,
        }
    }

    fn status_line_file(&self, scope: Scope, places: &Places) -> Option<PathBuf> {
        self.settings_files(scope, places).pop().map(|file| file.path)
    }
}
