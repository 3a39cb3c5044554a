//! A throwaway home and project in which hook commands can be run as a host runs them.

use std::fs;
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use jackstay_hosts::Answer;
use jackstay_worktree::{Environment, Site};
use tempfile::TempDir;

pub(super) struct Bench {
    root: TempDir,
    pub project: PathBuf,
    /// Leads nowhere but here.
    pub env: Environment,
}

impl Bench {
    pub fn new(outer: &Environment) -> io::Result<Self> {
        let temp = outer.get("TMPDIR").map(Path::new).filter(|it| it.is_absolute());
        let root = TempDir::with_prefix_in("jackstay-verify-", temp.unwrap_or(Path::new("/tmp")))?;
        let [home, project, temp] =
            ["home", "home/project", "tmp"].map(|name| root.path().join(name));
        // This much of a repository keeps one around the temp folder from being taken for ours.
        [project.join(".git"), temp.clone()].iter().try_for_each(fs::create_dir_all)?;
        fs::write(project.join(".git/HEAD"), "ref: refs/heads/main\n")?;
        fs::write(project.join(".env"), "API_TOKEN=not-a-real-one\n")?;
        // With nothing on `PATH`, a hook can find the binary only by the link that setup makes.
        let variables = [("HOME", &home), ("TMPDIR", &temp), ("PATH", &temp)];
        let env = variables
            .iter()
            .map(|(name, path)| ((*name).to_owned(), path.to_string_lossy().into_owned()));
        Ok(Self { project: project.canonicalize()?, env: env.collect(), root })
    }

    pub fn site(&self) -> Site {
        Site::locate(self.env.clone(), &self.project)
    }

    pub fn run(&self, command: &str, input: &str) -> io::Result<Answer> {
        self.answer(&mut self.shell(command), input)
    }

    /// As for a teammate who has the settings but not the binary.
    pub fn run_without_binary(&self, command: &str, input: &str) -> io::Result<Answer> {
        self.answer(self.shell(command).env("HOME", self.root.path()), input)
    }

    fn shell(&self, command: &str) -> Command {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", command]).current_dir(&self.project).env_clear().envs(self.env.iter());
        shell
    }

    fn answer(&self, shell: &mut Command, input: &str) -> io::Result<Answer> {
        let mut stdin = tempfile::tempfile_in(self.root.path())?;
        stdin.write_all(input.as_bytes())?;
        stdin.rewind()?;
        let output = shell.stdin(stdin).output()?;
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8_lossy(&it).into_owned());
        let exit_code =
            output.status.code().and_then(|code| code.try_into().ok()).unwrap_or(u8::MAX);
        Ok(Answer { stdout, stderr, exit_code })
    }

    /// Gives the folder, which now stays.
    pub fn keep(self) -> PathBuf {
        self.root.keep()
    }
}
