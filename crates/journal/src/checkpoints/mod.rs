//! The states that a worktree's files have been in.
//!
//! Each worktree has a log of [`Checkpoint`]s, each of which holds what differs from the one before.
//! All worktrees share the contents.
//!
//! Invariants: contents are stored before the line that names them, and a line is whole or is
//! ignored, so a kill at any moment loses no checkpoint that was acknowledged. Writers hold one lock,
//! which ends with their process. Readers of the log need none. Git's data is only ever read.

mod history;
mod log;
mod reading;
mod record;
mod restore;
mod retention;
mod scan;

use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use jackstay_model::AgentId;
use jackstay_secrets::digest;
use jackstay_worktree::{Contents, Repo, SCARS_FOLDER, TreePath, real_path};

use crate::backwards::Backwards;
pub use history::{FileChange, History};
use log::ReadAhead;
pub use record::{CallNote, Cause, Checkpoint, Head, RestoreNote};
pub use restore::{Placement, Source};
pub use retention::{Keep, Pruned};
pub use scan::{Aim, FILE_BYTES, MOST_FILES, NEW_BYTES, Phase, Scan};

/// The checkpoints of one worktree.
pub struct Timeline {
    root: PathBuf,
    repo: Option<Arc<Repo>>,
    /// Shared by the repository's worktrees.
    store: PathBuf,
    folder: PathBuf,
    /// The scars, which no rewind may take back, and the state folder if it lies in this worktree.
    ours: Vec<TreePath>,
    ahead: Mutex<Option<JoinHandle<ReadAhead>>>,
}

/// The right to change the store.
pub struct Writer<'t> {
    timeline: &'t Timeline,
    lock: File,
}

impl Timeline {
    /// `state` is the project's state folder. Nothing is made until [`Self::lock`].
    pub fn new(state: &Path, root: &Path, repo: Option<Arc<Repo>>) -> Self {
        let linked = repo.as_ref().filter(|repo| repo.git_dir() != repo.common_dir());
        // A linked worktree can be moved, and its name can be used again.
        let name = linked.map_or("main".to_owned(), |repo| {
            let born = repo.git_dir().join("commondir").metadata().and_then(|it| it.modified());
            let identity = format!("{:?} {:?}", repo.git_dir().file_name(), born.ok());
            digest([identity.as_bytes()])[..16].to_owned()
        });
        let store = state.join("checkpoints/v1");
        let ours =
            state.ancestors().nth(2).map(real_path).into_iter().chain([root.join(SCARS_FOLDER)]);
        Self {
            root: root.to_owned(),
            repo,
            folder: store.join("worktrees").join(name),
            store,
            ours: ours.filter_map(|folder| TreePath::below(root, &folder)).collect(),
            ahead: Mutex::default(),
        }
    }

    /// Starts to load what the next scan needs, for a caller that has other work to do first.
    pub fn read_ahead(self) -> Self {
        let folder = self.folder.clone();
        let thread = thread::Builder::new().spawn(move || ReadAhead::of(&folder));
        Self { ahead: Mutex::new(thread.ok()), ..self }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Where this worktree's own files are, such as notes on the calls that are running.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn history(&self) -> io::Result<History> {
        Ok(History::of(log::read(&self.folder, 0)?.checkpoints))
    }

    /// Whether any checkpoint past that much of the log has seen a change. In doubt, one has.
    pub fn has_changes_past(&self, length: u64) -> bool {
        !log::read(&self.folder, length)
            .is_ok_and(|it| it.checkpoints.iter().all(|it| it.updates.is_empty()))
    }

    /// The agent that last made a call here that could change files.
    pub fn last_agent(&self) -> Option<AgentId> {
        let log = self.folder.join(log::LOG);
        Backwards::new(&log, log.metadata().ok()?.len()).find_map(|line| {
            match serde_json::from_slice::<Checkpoint>(&line).ok()?.cause {
                Cause::Before(call) => Some(call.agent),
                _ => None,
            }
        })
    }

    pub fn repo(&self) -> Option<&Arc<Repo>> {
        self.repo.as_ref()
    }

    pub fn last_added_to(&self) -> Option<std::time::SystemTime> {
        self.folder.join(log::LOG).metadata().and_then(|log| log.modified()).ok()
    }

    pub fn contents(&self) -> io::Result<Contents> {
        Contents::open(&self.store.join("contents"))
    }

    pub fn size(&self) -> u64 {
        Contents::size_at(&self.store.join("contents"))
    }

    pub fn lock(&self, patience: Duration) -> io::Result<Writer<'_>> {
        let named = |error: io::Error| {
            io::Error::new(error.kind(), format!("`{}`: {error}", self.store.display()))
        };
        for folder in [&self.folder, &self.store.join("contents")] {
            DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(named)?;
        }
        let mut options = OpenOptions::new();
        let lock = options.write(true).create(true).mode(0o600).open(self.store.join("lock"));
        let lock = lock.map_err(named)?;
        let deadline = Instant::now() + patience;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(Writer { timeline: self, lock }),
                Err(TryLockError::Error(error)) => return Err(named(error)),
                Err(TryLockError::WouldBlock) if Instant::now() > deadline => {
                    let busy =
                        io::Error::new(ErrorKind::TimedOut, "another process holds its lock");
                    return Err(named(busy));
                }
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(2)),
            }
        }
    }
}
