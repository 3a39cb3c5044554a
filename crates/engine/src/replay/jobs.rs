//! A file for each shrink and gate, which says how far it is, so that another process can show that.
//!
//! Invariants: a job never fails for want of its file. No file holds a cassette's text, only the
//! path and fingerprint of each cassette.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jackstay_replay::Cassette;
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Size;

pub(crate) const FOLDER: &str = "jobs/v1";

const SAVE_EVERY: Duration = Duration::from_millis(100);

/// A shrink is a scar's history, while a gate runs again and again.
const SHRINKS_KEPT: usize = 200;
const GATES_KEPT: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Job {
    pub id: String,
    /// Milliseconds since the Unix epoch.
    pub started: u64,
    pub state: JobState,
    pub agent: Option<String>,
    pub work: JobWork,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Running,
    Finished,
    /// It failed, or was interrupted or killed.
    Stopped,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum JobWork {
    Shrink(Shrink),
    Gate {
        /// The most runs of each cassette.
        runs: usize,
        cases: Vec<GateCase>,
        /// None until it has ended.
        passed: Option<bool>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Shrink {
    pub file: PathBuf,
    pub fingerprint: String,
    pub out: PathBuf,
    /// What is being removed.
    pub stage: String,
    pub runs: usize,
    pub before: Size,
    pub now: Size,
    pub result: Option<ShrinkResult>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShrinkResult {
    pub fingerprint: String,
    /// The place of each of its entries in the original.
    pub origins: Vec<usize>,
    pub has_cause: bool,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct GateCase {
    pub id: String,
    pub green: usize,
    pub red: usize,
    pub passed: Option<bool>,
}

pub(crate) fn fingerprint(cassette: &Cassette) -> String {
    digest([&serde_json::to_vec(&cassette.world).unwrap_or_default()[..]])
}

/// Keeps a job's file up to date.
pub(super) struct Reporter {
    job: Job,
    /// The job's file, and a lock beside it that ends with this process, however that ends.
    place: Option<(PathBuf, File)>,
    saved: Instant,
}

impl Reporter {
    pub fn start(work: JobWork, agent: Option<String>, site: &Site) -> Self {
        let (kind, kept) = match work {
            JobWork::Shrink(_) => ("shrink", SHRINKS_KEPT),
            JobWork::Gate { .. } => ("gate", GATES_KEPT),
        };
        let started = jackstay_journal::now();
        let id = format!("{kind}-{started}-{}", std::process::id());
        let place = site.state_dir().ok().and_then(|state| {
            let lock = state.join(FOLDER).join(&id).with_extension("lock");
            write_private(&lock, "").ok()?;
            let held = File::open(&lock).ok().filter(|it| it.lock().is_ok())?;
            remove_oldest(&state.join(FOLDER), kind, kept);
            Some((lock.with_extension("json"), held))
        });
        let job = Job { id, started, state: JobState::Running, agent, work };
        let mut reporter = Self { job, place, saved: Instant::now() };
        reporter.save();
        reporter
    }

    pub fn update(&mut self, change: impl FnOnce(&mut JobWork)) {
        change(&mut self.job.work);
        if self.saved.elapsed() > SAVE_EVERY {
            self.save();
        }
    }

    pub fn finish(mut self, change: impl FnOnce(&mut JobWork)) {
        change(&mut self.job.work);
        self.job.state = JobState::Finished;
    }

    fn save(&mut self) {
        if let Some((file, _)) = &self.place {
            let _ = write_private(file, serde_json::to_vec(&self.job).unwrap_or_default());
        }
        self.saved = Instant::now();
    }
}

impl Drop for Reporter {
    fn drop(&mut self) {
        self.save();
        self.place.iter().for_each(|(file, _)| _ = fs::remove_file(file.with_extension("lock")));
    }
}

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).into_iter().flatten().flatten().map(|it| it.path());
    all.filter(|it| it.extension().is_some_and(|it| it == extension)).collect()
}

fn remove_oldest(folder: &Path, kind: &str, kept: usize) {
    let mut files = files_in(folder, "json");
    files.retain(|it| it.file_name().is_some_and(|it| it.to_string_lossy().starts_with(kind)));
    files.sort();
    for file in files.iter().rev().skip(kept - 1).filter(|it| !is_running(it)) {
        let _ = [file.clone(), file.with_extension("lock")].map(fs::remove_file);
    }
}

fn is_running(file: &Path) -> bool {
    File::open(file.with_extension("lock")).is_ok_and(|it| it.try_lock_shared().is_err())
}

fn all_files(site: &Site, extension: &str) -> Vec<PathBuf> {
    let states = site.existing_state_dirs();
    states.iter().flat_map(|state| files_in(&state.join(FOLDER), extension)).collect()
}

pub(crate) fn running_jobs(site: &Site) -> usize {
    all_files(site, "lock").iter().filter(|it| is_running(it)).count()
}

/// Newest first.
pub fn jobs(site: &Site) -> Vec<Job> {
    let read = |file: &PathBuf| {
        // Asked first, so that a job which ends meanwhile does not seem to have been killed.
        let is_running = is_running(file);
        let mut job: Job = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
        if job.state == JobState::Running && !is_running {
            job.state = JobState::Stopped;
        }
        Some(job)
    };
    let mut all = Vec::from_iter(all_files(site, "json").iter().filter_map(read));
    all.sort_by_key(|job| std::cmp::Reverse(job.started));
    all
}
