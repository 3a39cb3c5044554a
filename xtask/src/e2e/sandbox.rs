//! A throwaway repository and home folder, and the means to run a host in them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use tempfile::TempDir;

use super::model::{Model, Seen};
use super::{Host, Prompts, Step};

const HOST_TIMEOUT: Duration = Duration::from_secs(120);

pub(super) struct Subject {
    pub(super) host: &'static dyn Host,
    pub(super) program: PathBuf,
    pub(super) jackstay: PathBuf,
}

pub(super) struct Sandbox<'a> {
    subject: &'a Subject,
    _root: TempDir,
    pub(super) home: PathBuf,
    pub(super) repo: PathBuf,
}

impl<'a> Sandbox<'a> {
    pub(super) fn new(subject: &'a Subject) -> Result<Self> {
        // Outside this checkout, whose own settings a host would find by looking upwards.
        let root = TempDir::with_prefix("jackstay-e2e-")?;
        let home = root.path().canonicalize()?.join("home");
        let sandbox = Self { subject, repo: home.join("app"), home, _root: root };
        fs::create_dir_all(sandbox.repo.join("sub"))?;
        fs::create_dir(sandbox.home.with_file_name("tmp"))?;
        fs::write(sandbox.repo.join(".gitignore"), ".env\n")?;
        fs::write(sandbox.repo.join("sub/README"), "")?;
        sandbox.git(&["init"])?;
        sandbox.git(&["add", "--all"])?;
        sandbox.git(&[
            "-c",
            "user.name=a",
            "-c",
            "user.email=a@example.com",
            "commit",
            "-m",
            "Start",
        ])?;
        Ok(sandbox)
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Result<()> {
        succeed(self.command(Path::new("git"), &self.repo).args(arguments))
    }

    pub(super) fn setup(&self, scope: &str) -> Result<()> {
        let arguments = ["setup", "--yes", "--agents", self.subject.host.name(), "--scope", scope];
        succeed(self.command(&self.subject.jackstay, &self.repo).args(arguments))
    }

    /// Starts the host in `start` and has the model take `steps`.
    pub(super) fn drive(&self, start: &Path, prompts: Prompts, steps: &[Step]) -> Result<Seen> {
        let host = self.subject.host;
        let mut model =
            Model::new(host.wire(), steps.iter().map(|step| host.call(*step, start)).collect())?;
        let log_path = self.home.with_file_name("host.log");
        let log = File::create(&log_path)?;
        let mut command = self.command(&self.subject.program, start);
        host.configure(&mut command, &model.url(), prompts);
        // Any request for the outside world ends at our server, which refuses it.
        command
            .env("HTTPS_PROXY", model.url())
            .env("HTTP_PROXY", model.url())
            .env("NO_PROXY", "127.0.0.1");
        let mut child = command.stdout(log.try_clone()?).stderr(log).spawn()?;

        let deadline = Instant::now() + HOST_TIMEOUT;
        while child.try_wait()?.is_none() {
            let served = model.serve(Duration::from_millis(20));
            if served.is_err() || Instant::now() > deadline {
                child.kill()?;
                child.wait()?;
                served?;
                bail!("the host did not finish: {}", fs::read_to_string(log_path)?);
            }
        }
        let results = &model.seen.results;
        ensure!(
            results.len() == steps.len(),
            "the model saw only {results:?}: {}",
            fs::read_to_string(log_path)?
        );
        Ok(model.seen)
    }

    /// The text of every journal in the sandbox.
    pub(super) fn journal(&self) -> Result<String> {
        let mut text = String::new();
        for project in fs::read_dir(self.home.join(".local/state/jackstay/projects"))? {
            for file in fs::read_dir(project?.path().join("journal"))? {
                text += &fs::read_to_string(file?.path())?;
            }
        }
        Ok(text)
    }

    /// Nothing of the user's is in its environment, and our build is not on its `PATH`.
    fn command(&self, program: &Path, folder: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(folder).stdin(Stdio::null()).env_clear();
        command.env("HOME", &self.home).env("TMPDIR", self.home.with_file_name("tmp"));
        command.envs([
            ("PATH", "/usr/bin:/bin"),
            ("SHELL", "/bin/bash"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ]);
        command
    }
}

fn succeed(command: &mut Command) -> Result<()> {
    let output = command.output()?;
    ensure!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
