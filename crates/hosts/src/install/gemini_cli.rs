//! Gemini CLI's settings and folder trust.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::CstInputValue;
use jsonc_parser::json;

use super::command::{TIMEOUT_SECONDS, blocking_launcher, harmless_launcher};
use super::entry::{Dialect, Entry, Layout};
use super::places::{below, user_file};
use super::server::{ServerFile, Shape};
use super::{Files, Hook, Installer, Instructions, Places, SettingsFile};
use crate::gemini::{EVENTS, NAME};
use crate::settings::parse;

pub(super) struct GeminiCli;

impl Installer for GeminiCli {
    fn name(&self) -> &'static str {
        NAME
    }

    fn title(&self) -> &'static str {
        "Gemini CLI"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["gemini"]
    }

    fn user_folder(&self, places: &Places) -> PathBuf {
        places.folder("GEMINI_CLI_HOME", "").join(".gemini")
    }

    fn hook(&self) -> Hook {
        Hook::entry(Entry {
            events: &EVENTS,
            guard: handler(blocking_launcher("hook gemini-cli")),
            witness: |moment| handler(harmless_launcher(moment, NAME)),
            layout: Layout::Groups,
            dialect: Dialect::WithComments,
        })
    }

    fn hook_files(&self, places: &Places) -> Vec<SettingsFile> {
        vec![
            places.shared_file(".gemini/settings.json"),
            user_file(self.user_folder(places).join("settings.json")),
        ]
    }

    fn server_files(&self, places: &Places) -> Vec<ServerFile> {
        vec![
            places.shared_file(".gemini/settings.json").for_server(Shape::Usual),
            user_file(self.user_folder(places).join("settings.json")).for_server(Shape::Usual),
        ]
    }

    fn instructions(&self, places: &Places) -> Instructions {
        Instructions {
            project: below(places.project, &["GEMINI.md"]),
            user: below(&self.user_folder(places), &["GEMINI.md"]),
            reads_all: false,
        }
    }

    fn gap(&self) -> Option<&'static str> {
        Some(
            "finds the hook only when started in the top folder of a checkout that has `.gemini/settings.json`",
        )
    }

    /// In a folder that it does not trust, the host skips the user's hooks too.
    fn trust_step(&self, _: &SettingsFile, places: &Places, read: Files) -> Option<String> {
        let folder = self.user_folder(places);
        let json = |path: &Path| read(path).and_then(|text| parse(&text)).unwrap_or_default();
        let rules = places.chosen("GEMINI_CLI_TRUSTED_FOLDERS_PATH");
        let rules = json(&rules.unwrap_or_else(|| folder.join("trustedFolders.json")));
        let applicable = rules.as_object().into_iter().flatten().filter(|(path, level)| {
            let reach = Path::new(path).ancestors().nth(usize::from(*level == "TRUST_PARENT"));
            reach.is_some_and(|reach| places.project.starts_with(reach))
        });
        let nearest = applicable.max_by_key(|(path, _)| path.len());
        let is_trusted = match (places.env)("GEMINI_CLI_TRUST_WORKSPACE").as_deref() {
            Some("true") => true,
            Some("false") => false,
            _ => {
                json(&folder.join("settings.json"))["security"]["folderTrust"]["enabled"] == false
                    || nearest.is_some_and(|(_, level)| level != "DO_NOT_TRUST")
            }
        };
        let step = "start `gemini` here and trust the folder; it runs no hook in an untrusted one";
        (!is_trusted).then(|| step.to_owned())
    }
}

fn handler(command: String) -> CstInputValue {
    json!({
        "name": "jackstay",
        "type": "command",
        "command": (command),
        "timeout": (TIMEOUT_SECONDS * 1000)
    })
}
