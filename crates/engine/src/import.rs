//! Brings the hosts' own transcripts into the journal.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use jackstay_hosts::{Entry, Happening, Transcript, transcript_folders};
use jackstay_journal::{Import, Journal, names_credential};
use jackstay_model::{Action, AgentId, Event};
use jackstay_rules::with_places;
use jackstay_worktree::{Site, find_files};
use rayon::prelude::*;
use schemars::JsonSchema;
use serde::Serialize;

use crate::assess;

/// Nearly always enough to see where a session began, so that other projects' are not read whole.
const OPENING_BYTES: u64 = 64 << 10;

#[derive(Debug, thiserror::Error)]
pub enum ImportError {
    #[error("cannot read `{}`: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: io::Error },
    #[error("found no agent's transcript in `{}`", .0.display())]
    NoTranscript(PathBuf),
    #[error("cannot write to the state folder: {0}")]
    Store(#[from] io::Error),
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct ImportReport {
    /// Oldest first.
    pub agents: Vec<ImportedAgent>,
    /// Files that could be read only in part, or not at all.
    pub warnings: Vec<String>,
}

/// One session's main agent, or one of its sub-agents.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ImportedAgent {
    pub state: ImportState,
    pub agent: AgentId,
    /// Milliseconds since the Unix epoch.
    pub started: u64,
    pub prompts: usize,
    pub calls: usize,
    pub results: usize,
    pub files: Vec<PathBuf>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ImportState {
    Imported,
    /// The transcript has grown since it was imported.
    Updated,
    Unchanged,
    /// The hooks have recorded the session, so it is left out.
    Recorded,
}

impl ImportState {
    pub fn name(self) -> &'static str {
        match self {
            Self::Imported => "imported",
            Self::Updated => "updated",
            Self::Unchanged => "unchanged",
            Self::Recorded => "recorded",
        }
    }
}

/// Imports every session in the file or folder `source`. With none, it imports this project's
/// sessions from the hosts' own folders.
pub fn import(
    site: &Site,
    here: &Path,
    source: Option<&Path>,
) -> Result<ImportReport, ImportError> {
    let importer = Importer::new(site, here, source.is_none());
    let Some(source) = source else {
        let folders = with_places(site, transcript_folders);
        return importer.run(&Vec::from_iter(folders.iter().flat_map(|it| json_files(it))));
    };
    let unreadable = |cause| ImportError::Unreadable { path: source.to_owned(), cause };
    let report = if fs::metadata(source).map_err(unreadable)?.is_dir() {
        fs::read_dir(source).map_err(unreadable)?;
        importer.run(&json_files(source))?
    } else {
        importer.store_all(source, importer.read(source).map_err(unreadable)?)?
    };
    if report.agents.is_empty() && report.warnings.is_empty() {
        return Err(ImportError::NoTranscript(source.to_owned()));
    }
    Ok(report)
}

fn json_files(folder: &Path) -> Vec<PathBuf> {
    let is_json = |path: &Path| path.extension().is_some_and(|it| it == "json" || it == "jsonl");
    let mut files = find_files(folder, &|_| true, &is_json, usize::MAX).files;
    // A pipe would block the read.
    files.retain(|path| path.is_file());
    files
}

struct Importer<'a> {
    site: &'a Site,
    /// The project's worktrees, this one first, and the present folder.
    folders: Vec<PathBuf>,
    only_own: bool,
}

impl<'a> Importer<'a> {
    fn new(site: &'a Site, here: &Path, only_own: bool) -> Self {
        let mut folders = vec![site.project().to_owned(), site.main_checkout().into(), here.into()];
        folders.extend(site.repo().iter().flat_map(|repo| repo.worktrees().to_vec()));
        Self { site, folders, only_own }
    }

    fn run(&self, files: &[PathBuf]) -> Result<ImportReport, ImportError> {
        let one = |path: &PathBuf| match self.read(path) {
            Ok(transcript) => self.store_all(path, transcript),
            Err(cause) => {
                let warning = ImportError::Unreadable { path: path.clone(), cause }.to_string();
                Ok(ImportReport { agents: Vec::new(), warnings: vec![warning] })
            }
        };
        let mut report = ImportReport::default();
        let mut parts: BTreeMap<AgentId, Vec<ImportedAgent>> = BTreeMap::new();
        for found in files.par_iter().map(one).collect::<io::Result<Vec<_>>>()? {
            report.warnings.extend(found.warnings);
            for part in found.agents {
                parts.entry(part.agent.clone()).or_default().push(part);
            }
        }
        for (agent, mut parts) in parts {
            let whole =
                if parts.len() > 1 { Some(self.join(&agent, &parts)?) } else { parts.pop() };
            report.agents.extend(whole);
        }
        report.agents.sort_by_key(|it| it.started);
        Ok(report)
    }

    fn read(&self, path: &Path) -> io::Result<Option<Transcript>> {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        if self.only_own {
            file.by_ref().take(OPENING_BYTES).read_to_end(&mut bytes)?;
            let start_dir = Transcript::read(&bytes, &self.folders).and_then(|it| it.start_dir);
            if start_dir.is_some_and(|dir| !self.is_own(&dir)) {
                return Ok(None);
            }
        }
        file.read_to_end(&mut bytes)?;
        let is_wanted = |it: &Transcript| {
            !self.only_own || it.start_dir.as_ref().is_some_and(|it| self.is_own(it))
        };
        Ok(Transcript::read(&bytes, &self.folders).filter(is_wanted))
    }

    /// Whether the hook of an agent that started in `dir` would have written to this journal.
    fn is_own(&self, dir: &Path) -> bool {
        self.site_at(dir).main_checkout() == self.site.main_checkout()
    }

    fn site_at(&self, dir: &Path) -> Site {
        Site::locate(self.site.env().clone(), dir)
    }

    fn store_all(&self, path: &Path, transcript: Option<Transcript>) -> io::Result<ImportReport> {
        let mut report = ImportReport::default();
        let Some(Transcript { entries, damaged_rows, .. }) = transcript else { return Ok(report) };
        if damaged_rows > 0 {
            let path = path.display();
            report
                .warnings
                .push(format!("`{path}`: skipped {damaged_rows} cut-off or broken row(s)"));
        }
        for agent in BTreeSet::from_iter(entries.iter().map(Entry::agent)) {
            let own = Vec::from_iter(entries.iter().filter(|it| it.agent() == agent));
            report.agents.push(self.store(agent, &own, vec![path.to_owned()])?);
        }
        Ok(report)
    }

    /// A resumed session may go on in another file, which repeats some of the first. That is rare,
    /// so the files are read again rather than all held in memory.
    fn join(&self, agent: &AgentId, parts: &[ImportedAgent]) -> io::Result<ImportedAgent> {
        let files = Vec::from_iter(parts.iter().flat_map(|part| part.files.clone()));
        let mut by_time: BTreeMap<u64, Vec<Entry>> = BTreeMap::new();
        let transcripts = files.iter().filter_map(|path| self.read(path).ok()?);
        for entry in transcripts.flat_map(|it| it.entries).filter(|it| it.agent() == agent) {
            let then = by_time.entry(entry.time).or_default();
            let twin = then.iter_mut().find(|other| match (&other.what, &entry.what) {
                (Happening::Call(one, _), Happening::Call(another, _)) => one.call == another.call,
                (one, another) => one == another,
            });
            match twin {
                None => then.push(entry),
                Some(twin) if matches!(twin.what, Happening::Call(_, None)) => *twin = entry,
                Some(_) => {}
            }
        }
        let entries = Vec::from_iter(by_time.values().flatten());
        let mut whole = self.store(agent, &entries, files)?;
        whole.state = parts.iter().map(|part| part.state).fold(whole.state, Ord::min);
        Ok(whole)
    }

    fn store(
        &self,
        agent: &AgentId,
        entries: &[&Entry],
        files: Vec<PathBuf>,
    ) -> io::Result<ImportedAgent> {
        let count =
            |test: fn(&Happening) -> bool| entries.iter().filter(|it| test(&it.what)).count();
        let calls = count(|it| matches!(it, Happening::Call(..)));
        let results = count(|it| matches!(it, Happening::Call(_, Some(_))));
        let state = if Journal::of(agent, self.site).exists() {
            ImportState::Recorded
        } else if Import::stored_steps(agent, self.site) >= entries.len() + results {
            // Transcripts only grow, so one with fewer steps is an old copy.
            ImportState::Unchanged
        } else if self.write(agent, entries)? {
            ImportState::Updated
        } else {
            ImportState::Imported
        };
        let (started, prompts) = (entries.first().map_or(0, |it| it.time), entries.len() - calls);
        Ok(ImportedAgent { state, agent: agent.clone(), started, prompts, calls, results, files })
    }

    /// True if it replaces an earlier import.
    fn write(&self, agent: &AgentId, entries: &[&Entry]) -> io::Result<bool> {
        let mut import = Import::new(agent, self.site);
        if let Some(dir) = entries.iter().find_map(|entry| entry.start_dir()) {
            import.set_worktree(self.site_at(dir).project());
        }
        for Entry { time, what } in entries {
            match what {
                Happening::Prompt(prompt) => import.prompt(*time, &prompt.text),
                Happening::Call(Event { cwd, call, .. }, ending) => {
                    // Today's disk says little about a past call's effects, but only they can tell
                    // whether a command spells out what goes into a credential file.
                    let env = self.site.env();
                    let is_delicate = matches!(call.action, Action::Shell { .. })
                        && names_credential(&call.action, env);
                    let effects = is_delicate.then(|| assess(&call.action, env, cwd).effects);
                    import.call(*time, cwd, call, &effects.unwrap_or_default());
                    if let Some(ending) = ending {
                        import.result(ending.time, call, &ending.output, ending.failed);
                    }
                }
            }
        }
        import.save()
    }
}
