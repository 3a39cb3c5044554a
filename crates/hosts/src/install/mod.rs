//! Where each host keeps its settings, and how our hook goes into them and comes out again.

mod claude_code;
mod codex;
mod command;
mod copilot;
mod cursor;
mod document;
mod entry;
mod gemini_cli;
mod hook;
mod opencode;
mod pi;
mod places;
mod server;
pub mod status_line;
mod windsurf;

use std::path::{Path, PathBuf};

pub(crate) use codex::config as codex_config;
pub use command::{BINARY_LINK, launcher};
pub use document::SettingsError;
pub use hook::Hook;
pub use places::{Places, Scope, SettingsFile};

pub use server::{SERVER_NAME, ServerFile, holds_our_server};

pub static INSTALLERS: &[&dyn Installer] = &[
    &claude_code::ClaudeCode,
    &codex::Codex,
    &gemini_cli::GeminiCli,
    &copilot::Copilot,
    &opencode::OpenCode,
    &pi::Pi,
    &cursor::Cursor,
    &windsurf::Windsurf,
];

/// Gives the text of a file, if it can be read.
pub type Files<'a> = &'a dyn Fn(&Path) -> Option<String>;

pub trait Installer: Sync {
    /// As in [`crate::Host::name`].
    fn name(&self) -> &'static str;

    /// As its makers write it.
    fn title(&self) -> &'static str;

    /// The names under which the host may be on `PATH`.
    fn programs(&self) -> &'static [&'static str];

    /// Where the host keeps the user's own settings.
    fn user_folder(&self, places: &Places) -> PathBuf;

    fn hook(&self) -> Hook;

    /// For a host whose files differ in shape.
    fn hook_for(&self, _file: &Path) -> Hook {
        self.hook()
    }

    /// The files that can hold our hook, from the shared one to the user's.
    fn hook_files(&self, places: &Places) -> Vec<SettingsFile>;

    /// The files by which the host's own package manager loads our package.
    fn package_lists(&self, _places: &Places, _read: Files) -> Vec<SettingsFile> {
        Vec::new()
    }

    /// The files that can name our MCP server.
    fn server_files(&self, places: &Places) -> Vec<ServerFile>;

    /// Those of them that `scope` writes. One for this project alone is of no use beside the user's.
    fn server_files_for(&self, scope: Scope, places: &Places) -> Vec<ServerFile> {
        let mut files = self.server_files(places);
        files.retain(|it| it.scope == scope || scope == Scope::All && it.scope != Scope::Local);
        files
    }

    fn instructions(&self, places: &Places) -> Instructions;

    /// Where an agent goes unguarded with the repository's files alone, as the end of a sentence
    /// about the host.
    fn gap(&self) -> Option<&'static str> {
        None
    }

    /// What the user must still do before the host runs the hook in `file`.
    fn trust_step(&self, _file: &SettingsFile, _places: &Places, _read: Files) -> Option<String> {
        None
    }

    /// What the user must still do before a host that runs the guard runs our other hooks too.
    fn recording_step(&self, _: &SettingsFile, _: &Places, _: Files) -> Option<String> {
        None
    }

    /// The file that the host reads in place of `file`, if there is one.
    fn hidden_by(&self, _file: &Path, _read: Files) -> Option<PathBuf> {
        None
    }

    /// Files that never hold our hook, yet can switch it off or name a status line.
    fn other_settings(&self, _places: &Places) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The file that takes our status line. Never a shared one: that would replace each
    /// teammate's own.
    fn status_line_file(&self, _scope: Scope, _places: &Places) -> Option<PathBuf> {
        None
    }

    /// False where all that we know of the host comes from its documentation.
    fn is_proven(&self) -> bool {
        true
    }

    /// The files that must hold our hook for `scope` to be guarded.
    fn settings_files(&self, scope: Scope, places: &Places) -> Vec<SettingsFile> {
        let mut files = self.hook_files(places);
        files.retain(|file| file.scopes.contains(&scope) || scope == Scope::All);
        files
    }

    /// Every file in which a setting can bear on our hook.
    fn all_settings(&self, places: &Places) -> Vec<PathBuf> {
        let hooked = self.hook_files(places).into_iter().map(|file| file.path);
        hooked.chain(self.other_settings(places)).collect()
    }
}

/// The instruction files that a host reads, each list in its order of preference.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Instructions {
    pub project: Vec<PathBuf>,
    pub user: Vec<PathBuf>,
    /// False if the first file that exists hides the rest.
    pub reads_all: bool,
}
