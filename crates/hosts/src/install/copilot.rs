//! GitHub Copilot CLI's hook files and folder trust.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use super::command::{TIMEOUT_SECONDS, harmless_launcher, launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Files, Hook, Installer, Instructions, Places, Scope, SettingsFile};
use crate::copilot::{EVENTS, NAME};
use crate::settings::parse;

pub(super) struct Copilot;

impl Installer for Copilot {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "GitHub Copilot CLI"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["copilot"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("COPILOT_HOME", ".copilot")
    }

    fn hook(&self) -> Hook {
        hook(Layout::FlatVersioned)
    }

    fn hook_for(&self, file: &Path) -> Hook {
        if file.ends_with("jackstay.json") { self.hook() } else { hook(Layout::Flat) }
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        let local = SettingsFile {
            path: places.project.join(".github/copilot/settings.local.json"),
            scopes: &[Scope::Local],
        };
        vec![
            places.shared_file(".github/hooks/jackstay.json"),
            local,
            user_file(self.user_folder(places).join("hooks/jackstay.json")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file(".mcp.json").for_server(Shape::Usual),
            user_file(self.user_folder(places).join("mcp-config.json")).for_server(Shape::Copilot),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(
                places.project,
                &[".github/copilot-instructions.md", "AGENTS.md", "CLAUDE.md", "GEMINI.md"],
            ),
            user: below(&self.user_folder(places), &["copilot-instructions.md"]),
            reads_all: true,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some(
            "finds the hook in a linked worktree only if that has the hook's file too, and not \
             when started in a sub-folder with `--trust-folder`",
        )
    }

    fn other_settings(&self, places: &Places) -> Vec<PathBuf> {
        let mut files = vec![places.project.join(".github/copilot/settings.json")];
        files.extend(below(&self.user_folder(places), &["settings.json", "config.json"]));
        files
    }

    fn status_line_file(&self, scope: Scope, places: &Places) -> Option<PathBuf> {
        scope.covers_user().then(|| self.user_folder(places).join("settings.json"))
    }

    fn trust_step(&self, file: &SettingsFile, places: &Places, read: Files) -> Option<String> {
        let config = read(&self.user_folder(places).join("config.json"));
        let config = config.and_then(|text| parse(&text)).unwrap_or_default();
        let folders = config["trustedFolders"].as_array().into_iter().flatten();
        let is_trusted = folders.filter_map(|folder| folder.as_str()).any(|folder| {
            places.project.starts_with(folder) || places.main_checkout.starts_with(folder)
        });
        let step = "start `copilot` here and trust the folder for future sessions; until then \
                    `copilot -p` skips the hook silently";
        (file.scope() != Scope::Global && !is_trusted).then(|| step.to_owned())
    }
}

fn hook(layout: Layout) -> Hook {
    Hook::entry(Entry {
        events: &EVENTS,
        // The host stops a call whose hook fails without being told to.
        guard: handler(launcher("hook copilot preToolUse")),
        witness: |moment| handler(harmless_launcher(moment, NAME)),
        layout,
        dialect: Dialect::Plain,
    })
}

fn handler(command: String) -> CstInputValue {
    json!({ "type": "command", "bash": (command), "timeoutSec": (TIMEOUT_SECONDS) })
}
