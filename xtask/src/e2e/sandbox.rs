//! A throwaway home folder with a repository, and the commands that its user can run.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::Result;
use tempfile::TempDir;

use super::hosts::Host;
use super::process::succeed;
use super::{install, isolation};
use crate::tools::{self, write};

/// With Node, all that is on the `PATH`, since a system folder may also hold the user's own agent.
const PROGRAMS: &str = "awk basename bash cat cp cut dirname env find git grep head id ls mkdir \
                        mktemp mv ps readlink rg rm sed sh sort tail tee touch tr uname wc which";

const GIT_SETTINGS: &str = "[user]\nname = A\nemail = a@example.com\n";

#[derive(Clone)]
pub(super) struct Sandbox {
    pub(super) host: &'static dyn Host,
    _root: Rc<TempDir>,
    /// The Jackstay that its user runs.
    binary: PathBuf,
    pub(super) home: PathBuf,
    pub(super) repo: PathBuf,
    /// Where a linked worktree may be added.
    pub(super) worktree: PathBuf,
    programs: PathBuf,
    temp: PathBuf,
}

impl Sandbox {
    /// Its repository has one commit, with a folder `sub`.
    pub(super) fn new(host: &'static dyn Host) -> Result<Self> {
        let sandbox = Self::without_repo(host)?;
        write(&sandbox.repo.join("sub/README"), "")?;
        sandbox.git(&["init"])?;
        sandbox.commit()?;
        Ok(sandbox)
    }

    /// Another user, who has only a clone of this one's repository.
    pub(super) fn teammate(&self) -> Result<Self> {
        let teammate = Self::without_repo(self.host)?;
        self.git(&["clone", ".", &teammate.repo.to_string_lossy()])?;
        Ok(teammate)
    }

    fn without_repo(host: &'static dyn Host) -> Result<Self> {
        // Outside this checkout, whose own settings a host would find by looking upwards.
        let root = TempDir::with_prefix("e2e-")?;
        let [home, programs, temp] = {
            let top = root.path().canonicalize()?;
            ["home", "bin", "tmp"].map(|name| top.join(name))
        };
        [&programs, &temp].into_iter().try_for_each(fs::create_dir)?;
        symlink(install::node_program(), programs.join("node"))?;
        for name in PROGRAMS.split(' ') {
            if let Some(program) = tools::find(name) {
                symlink(program, programs.join(name))?;
            }
        }
        // A login shell would otherwise take the system's `PATH`.
        write(&home.join(".profile"), format!("PATH='{}'\n", programs.display()))?;
        write(&home.join(".gitconfig"), GIT_SETTINGS)?;
        let (repo, worktree) = (home.join("app"), home.join("linked"));
        host.settle(&home, &[&repo, &worktree])?;
        let binary = jackstay_program();
        Ok(Self { host, _root: root.into(), binary, home, repo, worktree, programs, temp })
    }

    /// The same home and repository, for a user who runs another build.
    pub(super) fn with_binary(&self, binary: PathBuf) -> Self {
        Self { binary, ..self.clone() }
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Result<String> {
        succeed(self.command(&self.programs.join("git"), &self.repo)?.args(arguments))
    }

    pub(super) fn commit(&self) -> Result<()> {
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--message", "Work"]).map(drop)
    }

    pub(super) fn jackstay(&self, arguments: &[&str]) -> Result<String> {
        succeed(self.command(&self.binary, &self.repo)?.args(arguments))
    }

    pub(super) fn jackstay_on_a_terminal(&self, arguments: &[&str]) -> Result<String> {
        let terminal = rustix_openpty::openpty(None, None)?;
        succeed(self.command(&self.binary, &self.repo)?.args(arguments).stdin(terminal.user))
    }

    pub(super) fn setup(&self, options: &[&str]) -> Result<()> {
        let arguments = ["setup", "--yes", "--agents", self.host.name()];
        self.jackstay(&[&arguments, options].concat()).map(drop)
    }

    /// Until this is called, hooks find our build only by what `setup` has left.
    pub(super) fn put_jackstay_on_the_path(&self) -> Result<()> {
        self.put_on_the_path(&self.binary, "jackstay")
    }

    pub(super) fn put_host_on_the_path(&self, name: &str) -> Result<()> {
        self.put_on_the_path(&install::host_program(self.host), name)
    }

    pub(super) fn put_on_the_path(&self, program: &Path, name: &str) -> Result<()> {
        Ok(symlink(program, self.programs.join(name))?)
    }

    /// Nothing of the real user's is in its environment.
    pub(super) fn command(&self, program: &Path, folder: &Path) -> Result<Command> {
        let mut command = isolation::contained(program)?;
        command.current_dir(folder).stdin(Stdio::null()).env_clear().env("PWD", folder);
        command.envs([("HOME", &self.home), ("PATH", &self.programs), ("TMPDIR", &self.temp)]);
        command.env("SHELL", self.programs.join("bash"));
        command.envs([("DO_NOT_TRACK", "1"), ("GIT_CONFIG_NOSYSTEM", "1"), ("NO_COLOR", "1")]);
        Ok(command)
    }
}

pub(super) fn jackstay_program() -> PathBuf {
    tools::target_dir().join("debug/jackstay")
}
