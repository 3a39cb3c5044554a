//! A throwaway repository and home folder, with an environment that leads nowhere else.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use jackstay_engine::Environment;
use tempfile::TempDir;

use crate::commands::own_binary;
use crate::error::{Error, FINDING};

/// Removed when it is dropped.
pub(super) struct Project {
    _root: TempDir,
    pub(super) home: PathBuf,
    pub(super) folder: PathBuf,
    pub(super) env: Environment,
}

impl Project {
    pub(super) fn new(env: &Environment) -> Result<Self, Error> {
        let root = TempDir::with_prefix("jackstay-demo-").map_err(unprepared)?;
        let home = root.path().canonicalize().map_err(unprepared)?.join("home");
        let folder = home.join("shop");
        fs::create_dir_all(&folder)
            .and_then(|()| fs::create_dir(home.with_file_name("tmp")))
            .map_err(unprepared)?;
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let variables = [
            ("HOME", text(&home)),
            ("TMPDIR", text(&home.with_file_name("tmp"))),
            ("PATH", env.get("PATH").unwrap_or("/usr/bin:/bin").to_owned()),
            ("GIT_CONFIG_NOSYSTEM", "1".to_owned()),
            // No model of the user's is asked about a made-up shop.
            ("JACKSTAY_JUDGE", "heuristic".to_owned()),
        ];
        let env = variables.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let project = Self { _root: root, home, folder, env };
        project.git(&["init", "--initial-branch=main"])?;
        Ok(project)
    }

    pub(super) fn write(&self, name: &str, contents: &str) -> Result<(), Error> {
        let path = self.folder.join(name);
        let made = path.parent().map_or(Ok(()), fs::create_dir_all);
        made.and_then(|()| fs::write(path, contents)).map_err(unprepared)
    }

    pub(super) fn git(&self, arguments: &[&str]) -> Result<(), Error> {
        let identity = ["-c", "user.name=Demo", "-c", "user.email=demo@example.com"];
        self.run(Path::new("git"), &[&identity, arguments].concat(), "").map(drop)
    }

    pub(super) fn has(&self, program: &str) -> bool {
        self.run(program.as_ref(), &["--version"], "").is_ok()
    }

    pub(super) fn jackstay(&self, arguments: &[&str]) -> Result<String, Error> {
        self.run(&own_binary()?, arguments, "")
    }

    /// Runs a program in the repository and gives what it printed.
    pub(super) fn run(
        &self,
        program: &Path,
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        self.run_in(&self.folder, program, arguments, input)
    }

    pub(super) fn run_in(
        &self,
        folder: &Path,
        program: &Path,
        arguments: &[&str],
        input: &str,
    ) -> Result<String, Error> {
        let name = program.display();
        let mut child = Command::new(program)
            .args(arguments)
            .current_dir(folder)
            .env_clear()
            .envs(self.env.iter())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .map_err(|error| {
                Error::internal(format!("the demo needs `{name}`, which does not start: {error}"))
            })?;
        let written =
            child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()));
        let output = written.and_then(|()| child.wait_with_output()).map_err(unprepared)?;
        // A finding, such as a blocked gate, is what some scenes are there to show.
        if !output.status.success() && output.status.code() != Some(FINDING.into()) {
            let complaint = String::from_utf8_lossy(&output.stderr);
            return Err(Error::internal(format!(
                "`{name}` failed in the demo: {}",
                complaint.trim()
            )));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

fn unprepared(error: io::Error) -> Error {
    Error::internal(format!("cannot prepare the demo's repository: {error}"))
}
