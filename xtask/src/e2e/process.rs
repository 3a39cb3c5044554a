//! A child process with a deadline, which takes its own children with it when it is dropped.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustix::process::{Pid, Signal, kill_process_group};
use tempfile::NamedTempFile;

/// Several times what the slowest host needs, so that only a hang reaches it.
const TIMEOUT: Duration = Duration::from_secs(90);

pub(super) const POLL: Duration = Duration::from_millis(10);

pub(super) struct Process {
    child: Child,
    deadline: Instant,
    stdout: NamedTempFile,
    stderr: NamedTempFile,
}

impl Process {
    pub(super) fn start(command: &mut Command) -> Result<Self> {
        let (stdout, stderr) = (NamedTempFile::new()?, NamedTempFile::new()?);
        command.stdout(stdout.reopen()?).stderr(stderr.reopen()?).process_group(0);
        let child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        Ok(Self { child, deadline: Instant::now() + TIMEOUT, stdout, stderr })
    }

    /// `None` while it runs, and an error once it has run for too long.
    pub(super) fn status(&mut self) -> Result<Option<ExitStatus>> {
        let status = self.child.try_wait()?;
        let is_late = status.is_none() && Instant::now() > self.deadline;
        ensure!(!is_late, "still running after {TIMEOUT:?}: {}", self.output());
        Ok(status)
    }

    pub(super) fn output(&self) -> String {
        read(&self.stdout) + &read(&self.stderr)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // These fail only if there is nothing left to end.
        let _ = kill_process_group(Pid::from_child(&self.child), Signal::KILL);
        let _ = self.child.wait();
    }
}

/// The standard output of a command that has to succeed.
pub(super) fn succeed(command: &mut Command) -> Result<String> {
    let mut process = Process::start(command)?;
    loop {
        if let Some(status) = process.status()? {
            let words = command.get_args().collect::<Vec<_>>().join(" ".as_ref());
            ensure!(status.success(), "{words:?} ended with {status}: {}", process.output());
            return Ok(read(&process.stdout));
        }
        thread::sleep(POLL);
    }
}

fn read(file: &NamedTempFile) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}
