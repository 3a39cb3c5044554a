//! What the targets share: a throwaway home, and a thread that cannot leave it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use jackstay_model::{Action, Call};
use jackstay_worktree::{Environment, Site, Stamp, find_files};

/// A home folder with a repository in it. Jackstay's state and caches lie beside it.
pub struct Sandbox {
    top: tempfile::TempDir,
    pub home: PathBuf,
    pub project: PathBuf,
    pub env: Environment,
}

impl Sandbox {
    /// The guard's tests' tree, which has something of every kind to lose.
    pub fn furnished() -> Self {
        Self::made_by("projects/app", include_str!("../../crates/engine/tests/guard/fixture.sh"))
    }

    /// `script` runs in the `project`, which is below the home folder.
    pub fn made_by(project: &str, script: &str) -> Self {
        let top = tempfile::tempdir().unwrap();
        let real = top.path().canonicalize().unwrap();
        let (home, project) = (real.join("home"), real.join("home").join(project));
        fs::create_dir_all(&project).unwrap();
        let folders = [
            ("HOME", "home"),
            ("JACKSTAY_STATE_DIR", "state"),
            ("XDG_CACHE_HOME", "cache"),
            ("TMPDIR", "temp"),
        ];
        let folders = folders.map(|(name, it)| (name, real.join(it).display().to_string()));
        let others = [
            ("PATH", "/usr/bin:/bin"),
            ("GIT_CONFIG_NOSYSTEM", "1"),
            ("JACKSTAY_JUDGE", "heuristic"),
        ];
        let variables = folders.into_iter().chain(others.map(|(name, it)| (name, it.to_owned())));
        let env: Environment = variables.map(|(name, value)| (name.to_owned(), value)).collect();
        let mut bash = Command::new("bash");
        bash.args(["-ec", script]).current_dir(&project).env_clear().envs(env.iter());
        assert!(bash.status().unwrap().success(), "the sandbox cannot be made");
        Self { top, home, project, env }
    }

    /// A new one for each input, since a site remembers what it has seen.
    pub fn site(&self) -> Site {
        Site::locate(self.env.clone(), &self.project)
    }

    /// Those of the state and the caches too.
    pub fn files(&self) -> Vec<PathBuf> {
        files_in(self.home.parent().unwrap())
    }

    /// Changes if a file in the home folder is made, written or removed.
    pub fn stamps(&self) -> Vec<(PathBuf, Option<Stamp>)> {
        files_in(&self.home).into_iter().map(|it| (it.clone(), Stamp::at(&it))).collect()
    }

    /// Runs `work` on a thread with that much stack. On Linux the thread can start no program, and
    /// can open nothing outside the sandbox, whatever paths the input names.
    ///
    /// libFuzzer cannot save `input` from there, nor after a stack overflow, so it is saved first.
    pub fn confine(&self, input: &[u8], stack_bytes: usize, work: impl FnOnce() + Send) {
        let target = std::env::args_os().next().map(PathBuf::from).unwrap();
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("artifacts");
        let folder = folder.join(target.file_name().unwrap());
        let saved = folder.join(format!("unfinished-{}", std::process::id()));
        fs::create_dir_all(folder).and_then(|()| fs::write(&saved, input)).unwrap();
        std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(stack_bytes);
            let confined = || {
                restrict_to(self.top.path());
                work();
            };
            thread.spawn_scoped(scope, confined).unwrap();
        });
        fs::remove_file(saved).unwrap();
    }
}

#[cfg(target_os = "linux")]
fn restrict_to(folder: &Path) {
    use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr};

    let all = AccessFs::from_all(ABI::V3);
    let inside = landlock::path_beneath_rules([folder], all & !AccessFs::Execute);
    let random = landlock::path_beneath_rules(["/dev/urandom"], AccessFs::ReadFile);
    let rules = Ruleset::default().handle_access(all).unwrap().create().unwrap();
    rules.add_rules(inside.chain(random)).unwrap().restrict_self().unwrap();
}

#[cfg(not(target_os = "linux"))]
fn restrict_to(_: &Path) {}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files = find_files(folder, &|_| true, &|_| true, usize::MAX).files;
    files.sort();
    files
}

/// As the tests write one: an action as JSON, or else a shell command.
pub fn call(text: &str) -> Call {
    let action = serde_json::from_str(text).unwrap_or(Action::Shell { command: text.to_owned() });
    Call { id: None, tool: String::new(), action }
}
