//! What a call does with the text of files. Each question plays the call once more.

mod revision;
mod trace;

use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use jackstay_model::Action;
use jackstay_worktree::Site;

use crate::machine::Machine;
use crate::{Focus, tools};
pub(crate) use revision::Revision;
pub(crate) use trace::Trace;

/// The contents of a watched file, in any encoding or packing, get somewhere else.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Passage {
    pub from: PathBuf,
    pub to: Destination,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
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
    /// Set if the file was moved here. `before` is then its text under its old name.
    pub moved: Option<Moved>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Moved {
    pub from: PathBuf,
    /// The text of the file that it takes the place of.
    pub overwritten: String,
}

/// Where the text that a file had before the call comes from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    Disk,
    /// For a past call: only what the call itself says that it replaces.
    CallAlone,
}

/// Where `action` takes the contents of the files that are watched.
///
/// Like [`crate::analyse`], it needs `limits::STACK_BYTES` of stack.
pub fn passages(
    action: &Action,
    cwd: &Path,
    site: &Site,
    is_watched: &(dyn Fn(&Path) -> bool + Sync),
) -> Vec<Passage> {
    let mut found = IndexSet::new();
    for hides_text in [true, false] {
        let mut machine = Machine::new(site, cwd, Focus::default());
        machine.trace = Some(Trace::new(is_watched, hides_text));
        tools::perform(&mut machine, action);
        // The hidden text may have been a list of other files, so it is worth a play of its own.
        let missed_text = machine.trace.as_ref().is_some_and(|trace| trace.missed_text);
        found.extend(machine.into_passages());
        if !missed_text {
            break;
        }
    }
    found.into_iter().collect()
}

/// One entry for each file that `action` writes. U+FFFD stands for text that is not known.
///
/// Like [`crate::analyse`], it needs `limits::STACK_BYTES` of stack.
pub fn text_changes(
    action: &Action,
    cwd: &Path,
    site: &Site,
    baseline: Baseline,
) -> Vec<TextChange> {
    let play = |revision| {
        let mut machine = Machine::new(site, cwd, Focus::default());
        machine.revision = Some(revision);
        tools::perform(&mut machine, action);
        machine
    };
    let mut machine = play(Revision::default());
    if baseline == Baseline::CallAlone {
        machine = play(Revision::without(machine.written_files().into_iter().collect()));
    }
    machine.written_files().iter().map(|path| machine.text_change(path)).collect()
}

#[cfg(test)]
mod tests;
