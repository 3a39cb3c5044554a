//! A child process that takes all its own children with it when it ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};

use rustix::process::{Pid, Signal, kill_process_group};

const COMPLAINT_BYTES: i64 = 600;

pub(super) struct Child {
    process: std::process::Child,
    /// Its standard error. A file, since nobody reads it unless the child fails.
    log: File,
}

impl Child {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let log = tempfile::tempfile()?;
        let process = command.stderr(log.try_clone()?).process_group(0).spawn()?;
        Ok(Self { process, log })
    }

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
        let _ = kill_process_group(Pid::from_child(&self.process), Signal::KILL);
        let _ = self.process.wait();
    }
}
