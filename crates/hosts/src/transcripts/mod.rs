//! Reads the hosts' own records of a session, told apart by their content.
//!
//! Invariant: no call is dropped for being strange. One whose arguments make no sense is kept as
//! [`Action::Other`](jackstay_model::Action), and a row that does not parse costs that row alone.

mod builder;
mod claude_code;
mod codex;
mod copilot;
mod gemini;
mod json;
mod opencode;
mod pi;

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jackstay_model::{AgentId, Event, Prompt};
use serde_json::Value;

use self::builder::Builder;
use crate::tools::Dialect;
use crate::{INSTALLERS, Places};

static FORMATS: &[Format] = &[
    claude_code::FORMAT,
    codex::FORMAT,
    gemini::FORMAT,
    copilot::FORMAT,
    opencode::FORMAT,
    pi::FORMAT,
];

/// A file that no host claims within this many rows is something else.
const ROWS_TO_TELL: usize = 1000;

struct Format {
    host: &'static str,
    dialect: &'static Dialect,
    /// Below the host's own folder, if it keeps transcripts as files.
    folder: Option<&'static str>,
    /// Whether only this host writes such a row, or such a head of a document.
    claims: fn(&Value) -> bool,
    read: fn(&str, &mut Builder),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Transcript {
    pub host: &'static str,
    /// Where the agent was started, if that can be told.
    pub start_dir: Option<PathBuf>,
    /// In the order in which they began.
    pub entries: Vec<Entry>,
    /// Rows that are not JSON, such as a cut-off end.
    pub damaged_rows: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    /// Milliseconds since the Unix epoch; that of the row before where a row has none.
    pub time: u64,
    pub what: Happening,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Happening {
    Prompt(Prompt),
    /// A call that was interrupted, or is still running, has no ending.
    Call(Event, Option<Ending>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ending {
    pub time: u64,
    pub output: String,
    /// None where the host does not say.
    pub failed: Option<bool>,
}

impl Transcript {
    /// None if `bytes` are no host's transcript.
    ///
    /// `folders` are where the agent may have been started, for a host that records only a digest
    /// of that. Calls whose folder cannot be told are placed in the first.
    pub fn read(bytes: &[u8], folders: &[PathBuf]) -> Option<Self> {
        // The strict check is several times faster.
        let text =
            str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::Borrowed);
        let text = text.trim_start_matches('\u{feff}');
        let claimant = |row: Value| FORMATS.iter().find(|format| (format.claims)(&row));
        let format = claimant(json::head(text))
            .or_else(|| text.lines().take(ROWS_TO_TELL).filter_map(json::row).find_map(claimant))?;
        let mut builder = Builder::new(format, folders);
        (format.read)(text, &mut builder);
        Some(builder.finish())
    }
}

impl Entry {
    pub fn agent(&self) -> &AgentId {
        match &self.what {
            Happening::Prompt(prompt) => &prompt.agent,
            Happening::Call(event, _) => &event.agent,
        }
    }

    pub fn start_dir(&self) -> Option<&Path> {
        match &self.what {
            Happening::Prompt(prompt) => prompt.start_dir.as_deref(),
            Happening::Call(event, _) => event.start_dir.as_deref(),
        }
    }
}

/// The folders below which the hosts keep the transcripts of all projects.
pub fn transcript_folders(places: &Places) -> Vec<PathBuf> {
    let folder = |format: &Format| {
        let installer = INSTALLERS.iter().find(|it| it.name() == format.host)?;
        Some(installer.user_folder(places).join(Path::new(format.folder?)))
    };
    FORMATS.iter().filter_map(folder).collect()
}
