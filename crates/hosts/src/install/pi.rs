//! Pi's extension folders and project trust.

use std::path::PathBuf;

use serde_json::Value;

use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Files, Hook, Installer, Instructions, Places, Scope, SettingsFile};
use crate::pi::{NAME, PI_EXTENSION};
use crate::settings::parse;

pub(super) struct Pi;

impl Installer for Pi {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Pi"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["pi"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("PI_CODING_AGENT_DIR", ".pi/agent")
    }

    fn hook(&self) -> Hook {
        Hook::plugin(PI_EXTENSION)
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        vec![
            places.shared_file(".pi/extensions/jackstay.ts"),
            user_file(self.user_folder(places).join("extensions/jackstay.ts")),
        ]
    }

    fn package_lists(&self, places: &Places, read: Files) -> Vec<SettingsFile> {
        let mut files = vec![
            places.shared_file(".pi/settings.json"),
            user_file(self.user_folder(places).join("settings.json")),
        ];
        files.retain(|file| {
            let settings = read(&file.path).and_then(|text| parse(&text)).unwrap_or_default();
            settings["packages"].as_array().is_some_and(|it| it.iter().any(loads_our_package))
        });
        files
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file(".pi/mcp.json").for_server(Shape::Pi),
            user_file(self.user_folder(places).join("mcp.json")).for_server(Shape::Pi),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"]),
            user: below(
                &self.user_folder(places),
                &["AGENTS.override.md", "AGENTS.md", "CLAUDE.md"],
            ),
            reads_all: false,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some(
            "finds the extension only when started in the top folder of a checkout that has \
             `.pi/extensions/jackstay.ts`",
        )
    }

    fn trust_step(&self, file: &SettingsFile, places: &Places, read: Files) -> Option<String> {
        let json = |name| {
            read(&self.user_folder(places).join(name))
                .and_then(|text| parse(&text))
                .unwrap_or_default()
        };
        let decisions = json("trust.json");
        let nearest = places
            .project
            .ancestors()
            .find_map(|folder| decisions[&*folder.to_string_lossy()].as_bool());
        let is_trusted =
            nearest.unwrap_or_else(|| json("settings.json")["defaultProjectTrust"] == "always");
        let step = "start `pi` here and trust the project; until then `pi -p` skips the extension silently";
        (file.scope() != Scope::Global && !is_trusted).then(|| step.to_owned())
    }
}

/// An entry is a source, or an object with one. An object that filters the extensions may leave
/// ours out, so it does not count.
fn loads_our_package(entry: &Value) -> bool {
    let source = entry.as_str().or(entry["source"].as_str()).unwrap_or_default();
    source.split('@').next() == Some("npm:jackstay") && entry["extensions"].is_null()
}
