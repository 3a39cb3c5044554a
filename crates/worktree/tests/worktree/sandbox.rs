//! A throwaway home and repository.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use jackstay_worktree::{Environment, Look, Repo, Site, State};
use tempfile::TempDir;

pub struct Sandbox {
    _guard: TempDir,
    /// Holds `home` and `repo`.
    pub top: PathBuf,
    /// Where scripts run and sites start.
    pub dir: PathBuf,
    pub variables: Vec<(String, String)>,
}

impl Sandbox {
    /// Runs `script` in a new repository that has no commit yet.
    pub fn new(script: &str) -> Self {
        Self::with_init("", script)
    }

    pub fn with_init(options: &str, script: &str) -> Self {
        let guard = tempfile::tempdir().unwrap();
        let top = guard.path().canonicalize().unwrap();
        let (home, dir) = (top.join("home"), top.join("repo"));
        fs::create_dir(&home).unwrap();
        fs::create_dir(&dir).unwrap();
        let config = "[user]\nname = A\nemail = a@example.com\n[protocol.file]\nallow = always\n";
        fs::write(home.join(".gitconfig"), config).unwrap();
        let mut sandbox = Self { _guard: guard, top, dir, variables: Vec::new() };
        sandbox.set("HOME", home.to_str().unwrap());
        sandbox.set("GIT_CONFIG_NOSYSTEM", "1");
        sandbox.run(&format!("git init -q -b main {options}\n{script}"));
        sandbox
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.variables.push((name.to_owned(), value.to_owned()));
    }

    /// Runs a shell script, in which `put FILE [TEXT]` writes a file and `save` commits all.
    #[track_caller]
    pub fn run(&self, script: &str) -> String {
        let helpers = r#"put() { mkdir -p "$(dirname "$1")"; printf "${2-$1}\n" > "$1"; }
            save() { git add -A; git commit -q --allow-empty -m "${1-save}"; }"#;
        let output = Command::new("sh")
            .args(["-ec", &format!("{helpers}\n{script}")])
            .current_dir(&self.dir)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .envs(self.variables.clone())
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).into_owned()
    }

    pub fn site_at(&self, dir: impl AsRef<Path>) -> Site {
        Site::locate(Environment::from_iter(self.variables.clone()), &self.dir.join(dir))
    }

    pub fn repo(&self) -> Arc<Repo> {
        self.site_at("").repo().unwrap()
    }

    /// The sweep of `paths`, as sorted lines such as `Modified src/a`.
    pub fn sweep(&self, paths: &[&str], look: Look) -> Vec<String> {
        let paths: Vec<_> = paths.iter().map(|path| self.dir.join(path)).collect();
        let changes = self.repo().sweep(&paths, look).unwrap();
        let lines = changes.iter().map(|change| {
            let path = change.path.strip_prefix(&self.dir).unwrap().display();
            format!("{:?} {path}{}", change.state, if change.is_dir { "/" } else { "" })
        });
        sorted(lines.collect())
    }

    /// What `git status` reports, in the form of [`Self::sweep`].
    pub fn status(&self) -> Vec<String> {
        let status = self.run(
            "git --no-optional-locks status --porcelain -z -uall --no-renames --ignored=matching",
        );
        let lines = status.split_terminator('\0').flat_map(|record| {
            let (code, path) = (&record[..2], &record[3..]);
            states(code, path).into_iter().map(move |state| format!("{state:?} {path}"))
        });
        sorted(lines.collect())
    }

    /// Asserts that both the sweep and git find exactly `expected`.
    #[track_caller]
    pub fn assert_changes(&self, expected: &[&str]) {
        assert_eq!(self.sweep(&[""], Look::ALL), expected, "the sweep");
        assert_eq!(self.status(), expected, "git");
    }
}

fn states(code: &str, path: &str) -> Vec<State> {
    let side = |letter, deleted, changed| match letter {
        b' ' => None,
        b'D' => Some(deleted),
        _ => Some(changed),
    };
    match code {
        "??" if path.ends_with('/') => vec![State::Repository],
        "??" => vec![State::Untracked],
        "!!" => vec![State::Ignored],
        "AA" | "DD" | "UU" | "AU" | "UA" | "DU" | "UD" => vec![State::Conflicted],
        _ => side(code.as_bytes()[0], State::StagedDeletion, State::Staged)
            .into_iter()
            .chain(side(code.as_bytes()[1], State::Missing, State::Modified))
            .collect(),
    }
}

fn sorted(mut lines: Vec<String>) -> Vec<String> {
    lines.sort();
    lines
}
