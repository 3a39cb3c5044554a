//! What a call does with the text of files. Each question plays the call once more.

use std::path::{Path, PathBuf};

use jackstay_model::Action;
use jackstay_worktree::Site;

/// The contents of a watched file, in any encoding or packing, get somewhere else.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Passage {
    pub from: PathBuf,
    pub to: Destination,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    /// Another machine or a server, by its name.
    Network(String),
    File(PathBuf),
}

/// A file's text, or a part of it, before and after a call.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TextChange {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
}

/// Where the text that a file had before the call comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    Disk,
    /// For a past call: only what the call itself says that it replaces.
    CallAlone,
}

pub fn passages(
    _action: &Action,
    _cwd: &Path,
    _site: &Site,
    _is_watched: &(dyn Fn(&Path) -> bool + Sync),
) -> Vec<Passage> {
    Vec::new()
}

pub fn text_changes(
    _action: &Action,
    _cwd: &Path,
    _site: &Site,
    _baseline: Baseline,
) -> Vec<TextChange> {
    Vec::new()
}
