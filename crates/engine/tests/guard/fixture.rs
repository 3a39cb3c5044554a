//! A home folder with a repository in it that has something of every kind to lose.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use jackstay_engine::{Environment, assess};
use jackstay_model::{Action, Verdict};

const SET_UP: &str = include_str!("fixture.sh");

pub struct Fixture {
    _dir: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub env: Environment,
}

impl Fixture {
    pub fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let home = dir.path().canonicalize().unwrap().join("home");
        let project = home.join("projects/app");
        fs::create_dir_all(&project).unwrap();
        let variables = [
            ("HOME", home.to_str().unwrap()),
            ("PATH", "/usr/bin:/bin:/usr/local/bin:/opt/homebrew/bin"),
            ("USER", "dev"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
        ];
        let env = variables.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
        let fixture = Self { _dir: dir, home, project, env };
        fixture.really_run(SET_UP);
        fixture
    }

    pub fn really_run(&self, script: &str) {
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&self.project).env_clear().envs(self.env.iter());
        let output = bash.output().expect("these tests need bash");
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn put(&self, name: &str, text: &str) {
        let path = self.project.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        if text.starts_with("#!") {
            fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        }
    }

    pub fn judge_in(&self, dir: &Path, action: &Action) -> Verdict {
        assess(action, &self.env, dir).verdict
    }

    pub fn judge(&self, command: &str) -> Verdict {
        self.judge_in(&self.project, &Action::Shell { command: command.to_owned() })
    }
}

#[track_caller]
pub fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "{} wrong:\n{}", faults.len(), faults.join("\n"));
}
