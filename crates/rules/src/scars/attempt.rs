//! One call, as rules see it. What is costly to work out is worked out on first use.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use jackstay_effects::commands::{Command, commands};
use jackstay_effects::flow::{Baseline, TextChange, text_changes};
use jackstay_model::{Action, Call, Effect};
use jackstay_worktree::{OutputFolder, Site, find_files, output_folder};
use serde_json::Value;

/// A folder is searched this far for a file that matches.
const MOST_ENTRIES: usize = 1_000_000;

pub struct Attempt<'a> {
    pub(super) site: &'a Site,
    pub(super) call: &'a Call,
    pub(super) cwd: &'a Path,
    pub(super) effects: &'a [Effect],
    /// The worktree in which it is made.
    pub(super) root: &'a Path,
    pub(super) baseline: Baseline,
    /// A tool's own arguments, where it is not one of a host's.
    pub(super) arguments: Option<&'a Value>,
    pub(super) time: u64,
    pub(super) searches_folders: bool,
    listings: Mutex<HashMap<PathBuf, Arc<[PathBuf]>>>,
    commands: OnceLock<Vec<Command<'a>>>,
    changes: OnceLock<Vec<TextChange>>,
}

/// How a call ended.
pub struct Ending<'a> {
    pub output: &'a Value,
    /// None where the host does not say.
    pub failed: Option<bool>,
    pub time: u64,
}

impl<'a> Attempt<'a> {
    /// A call on the disk as it is now. `time` may be in any unit, as long as it grows.
    pub fn new(
        site: &'a Site,
        call: &'a Call,
        cwd: &'a Path,
        effects: &'a [Effect],
        time: u64,
    ) -> Self {
        let arguments = match &call.action {
            Action::Mcp { arguments, .. } => Some(arguments),
            _ => None,
        };
        Self {
            site,
            call,
            cwd,
            effects,
            root: site.project(),
            baseline: Baseline::Disk,
            arguments,
            time,
            searches_folders: true,
            listings: Mutex::default(),
            commands: OnceLock::new(),
            changes: OnceLock::new(),
        }
    }

    /// A recorded or replayed call, made in the worktree `root`, of which today's disk says little.
    pub fn made_in(self, root: &'a Path) -> Self {
        Self { root, baseline: Baseline::CallAlone, ..self }
    }

    pub fn with_arguments(self, arguments: &'a Value) -> Self {
        Self { arguments: Some(arguments), ..self }
    }

    /// For a call that is refused anyway, which is not worth a search of the disk.
    pub fn by_names_alone(self) -> Self {
        Self { searches_folders: false, ..self }
    }

    /// The files below `folder`, apart from git's data and tools' folders.
    pub(super) fn files_below(&self, folder: &Path) -> Arc<[PathBuf]> {
        let enters =
            |dir: &Path| output_folder(dir) != Some(OutputFolder::Always) && !dir.ends_with(".git");
        if !self.searches_folders || !enters(folder) {
            return Arc::default();
        }
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        let list = || find_files(folder, &enters, &|_| true, MOST_ENTRIES).files.into();
        Arc::clone(listings.entry(folder.to_owned()).or_insert_with(list))
    }

    pub(super) fn is_on_disk(&self) -> bool {
        self.baseline == Baseline::Disk
    }

    pub(super) fn commands(&self) -> &[Command<'a>] {
        self.commands.get_or_init(|| commands(&self.call.action, self.effects))
    }

    pub(super) fn text_changes(&self) -> &[TextChange] {
        let work_out = || text_changes(&self.call.action, self.cwd, self.site, self.baseline);
        self.changes.get_or_init(work_out)
    }

    /// `path` from the top of its worktree, if it is in one of the project's.
    pub(super) fn inside<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let own = path.strip_prefix(self.root).ok();
        // Hosts make their worktrees in a hidden folder of the main one.
        let may_be_nested =
            |it: &&Path| it.iter().count() > 1 && it.to_string_lossy().contains("worktree");
        match own {
            Some(inside) if !may_be_nested(&inside) => Some(inside),
            _ => self.worktree_of(path).and_then(|root| path.strip_prefix(root).ok()).or(own),
        }
    }

    fn worktree_of(&self, path: &Path) -> Option<PathBuf> {
        let repo = self.site.repo();
        let roots = repo.iter().flat_map(|repo| repo.worktrees());
        let innermost = roots.filter(|root| path.starts_with(root)).max();
        innermost.cloned().or_else(|| self.site.root_of(path))
    }

    /// The worktree that the agent has moved to, or else its own.
    pub(super) fn worktree(&self) -> &Path {
        self.top_above(self.cwd).unwrap_or(self.root)
    }

    /// The top of the project's worktree that holds `path`.
    pub(super) fn top_above<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.ancestors().nth(self.inside(path)?.iter().count())
    }

    /// A path for a message.
    pub(super) fn name(&self, path: &Path) -> String {
        match self.inside(path) {
            Some(inside) if inside.as_os_str().is_empty() => "the project".to_owned(),
            inside => inside.unwrap_or(path).display().to_string(),
        }
    }
}
