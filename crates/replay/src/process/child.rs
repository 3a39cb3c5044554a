//! A child process that takes all its own children with it when it ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rustix::process::{Pid, Signal, kill_process_group};

use super::strays::{self, MARK_VARIABLE};

const COMPLAINT_BYTES: i64 = 600;

/// The children that run one agent.
pub(super) struct Brood {
    /// What all their marks begin with.
    mark: String,
    started: AtomicUsize,
}

pub(super) struct Child {
    process: std::process::Child,
    /// Its standard error. A file, since nobody reads it unless the child fails.
    log: File,
    mark: String,
    /// To look for strays takes longer than many a run, so those of a run that went well are left
    /// for the [`Brood`] to end all at once.
    pub has_ended_well: bool,
}

impl Brood {
    pub fn new() -> Self {
        let mark = format!("{}.{}.", std::process::id(), fastrand::u64(..));
        Self { mark, started: AtomicUsize::default() }
    }

    pub fn start(&self, command: &mut Command) -> io::Result<Child> {
        let mark = format!("{}{}.", self.mark, self.started.fetch_add(1, Relaxed));
        let log = tempfile::tempfile()?;
        command.env(MARK_VARIABLE, &mark).stderr(log.try_clone()?).process_group(0);
        Ok(Child { process: command.spawn()?, log, mark, has_ended_well: false })
    }
}

impl Drop for Brood {
    fn drop(&mut self) {
        if *self.started.get_mut() > 0 {
            strays::end(&self.mark, None);
        }
    }
}

impl Child {
    pub fn status(&mut self) -> Option<ExitStatus> {
        self.process.try_wait().ok().flatten()
    }

    /// The last lines of its standard error, on one line.
    pub fn complaint(&mut self) -> String {
        let mut bytes = Vec::new();
        let start = self
            .log
            .seek(SeekFrom::End(-COMPLAINT_BYTES))
            .or_else(|_| self.log.seek(SeekFrom::Start(0)));
        let _ = self.log.read_to_end(&mut bytes);
        let text = String::from_utf8_lossy(&bytes);
        // The first line may be the end of a secret, which could no longer be recognised.
        let whole = text.lines().skip(usize::from(start.is_ok_and(|at| at > 0)));
        Vec::from_iter(whole.map(str::trim).filter(|line| !line.is_empty())).join(" | ")
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        let id = Pid::from_child(&self.process);
        if !self.has_ended_well {
            // The id of one that has been waited for may be another's by now.
            let root = self.status().is_none().then_some(id);
            strays::end(&self.mark, root);
        }
        let _ = kill_process_group(id, Signal::KILL);
        let _ = self.process.wait();
    }
}
