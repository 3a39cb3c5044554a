//! Starts each runner with its tracer in place, and with the tests to leave out.

pub(crate) mod arguments;
mod cargo;
mod node_files;
mod pytest;
mod script;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use jackstay_chart::Dialect;
use jackstay_worktree::write_private;
use rustc_hash::FxHashSet;
use rustix::process::{Pid, Signal, kill_process};
use serde::{Deserialize, Serialize};

pub use self::cargo::wrap_test_binary;
use crate::error::{Result, unusable};
use crate::log::{Line, Read};
use crate::present::Present;
use crate::run::SuiteReport;
use crate::suites::Suite;
use crate::text::hash_of;

/// Names the folder of one run, which has its plan and takes its logs.
const RUN_VARIABLE: &str = "JACKSTAY_TRACE";
const SCOPE_VARIABLE: &str = "JACKSTAY_SCOPE";
const PLAN_FILE: &str = "plan.json";

/// How often an interrupt is looked for, and how long a runner then has before each signal.
const GLANCE: Duration = Duration::from_millis(50);
const PATIENCE: [(Duration, Signal); 2] =
    [(Duration::from_millis(500), Signal::INT), (Duration::from_secs(10), Signal::KILL)];

/// What a tracer is told.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Plan {
    pub root: PathBuf,
    /// The names of the tests that are not to run.
    pub skip: Vec<String>,
    /// Those that are to run before the others.
    pub first: Vec<String>,
    /// Nothing but those is to run this time.
    pub is_first_only: bool,
    /// The binaries are those of doctests.
    pub is_for_doctests: bool,
    /// Files that need not even be collected.
    pub unneeded: Vec<String>,
    /// Rust tests may hold a lock that works only within one process.
    pub may_share_locks: bool,
    /// The user's own runner of Rust binaries, and where profiles go that have lost their way.
    pub chained: Vec<String>,
    pub strays: PathBuf,
    pub workspace: PathBuf,
}

impl Plan {
    /// A test for whether the one with a name is to run this time.
    fn wants(&self) -> impl Fn(&str) -> bool {
        let named = if self.is_first_only { &self.first } else { &self.skip };
        let named = FxHashSet::from_iter(named.iter().map(String::as_str));
        move |name| named.contains(name) == self.is_first_only
    }
}

pub(crate) struct Launch<'a> {
    pub suite: &'a Suite,
    pub present: &'a Present<'a>,
    /// The runner, or what runs it.
    pub program: &'a Path,
    pub arguments: &'a [String],
    pub plan: Plan,
    pub folder: &'a Path,
    /// The runner's output goes to stderr.
    pub keeps_stdout: bool,
    /// The files that differ from those of the last run.
    pub changed: Vec<&'a str>,
    pub forecast: &'a SuiteReport,
    pub interrupt: &'a AtomicBool,
}

/// How a run ended, and all that was logged.
pub(crate) struct Ending {
    pub status: ExitStatus,
    /// Why its verdicts cannot be used.
    pub trouble: Option<String>,
    pub logs: Vec<Vec<Line>>,
}

pub(crate) fn on_the_path(name: &str, present: &Present) -> Option<PathBuf> {
    let folders = std::env::split_paths(present.site.env().get("PATH").unwrap_or_default());
    folders.map(|it| it.join(name)).find(|it| it.is_file())
}

/// The suite's folder, and each above it in the project.
fn folders_up(suite: &Suite, present: &Present) -> Vec<PathBuf> {
    let folder = present.root().join(&suite.folder);
    folder.ancestors().take_while(|it| it.starts_with(present.root())).map(Path::to_owned).collect()
}

/// The program to start, and a number for which one it is that is the same on any machine that has it.
pub(crate) fn program_of(suite: &Suite, present: &Present) -> Result<(PathBuf, u64)> {
    let (name, found) = match suite.runner.dialect() {
        Dialect::Rust => ("cargo", on_the_path("cargo", present)),
        Dialect::Python => ("python3", pytest::interpreter(suite, present)),
        _ => ("node", on_the_path("node", present)),
    };
    let missing = || {
        unusable(
            format!("`{name}` is not installed, and {} needs it", suite.runner.name()),
            "put it on the PATH",
        )
    };
    let program = found.ok_or_else(missing)?;
    let mut start = [0; 2];
    let _ =
        fs::File::open(&program).and_then(|mut it| std::io::Read::read_exact(&mut it, &mut start));
    // A version manager's script shows which program it starts only by starting it.
    let version = (start == *b"#!")
        .then(|| base_command(&program, suite, present).arg("--version").output().ok())
        .flatten();
    let identity =
        hash_of((present.relative(&program.to_string_lossy()), version.map(|it| it.stdout)));
    Ok((program, identity))
}

fn base_command(program: &Path, suite: &Suite, present: &Present) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(present.root().join(&suite.folder))
        .env_clear()
        .envs(present.site.env().iter());
    command.env_remove(SCOPE_VARIABLE).envs(suite.variables.iter().cloned());
    command
}

impl Launch<'_> {
    pub fn run(self) -> Result<Ending> {
        match self.suite.runner.dialect() {
            Dialect::Rust => cargo::run(self),
            Dialect::Python => pytest::run(self),
            _ => script::run(self),
        }
    }

    fn command(&self, program: &Path) -> Command {
        let mut command = base_command(program, self.suite, self.present);
        command.env(RUN_VARIABLE, self.folder).env("JACKSTAY_ROOT", self.present.root());
        // Their code is the user's own, even in a temp folder.
        if let Some(repo) = self.present.site.repo() {
            let roots = Vec::from_iter(repo.worktrees().iter().map(|it| it.to_string_lossy()));
            command.env("JACKSTAY_WORKTREES", roots.join("\n"));
        }
        if self.keeps_stdout {
            command.stdout(std::io::stderr());
        }
        command
    }

    /// What a program prints, if it succeeds.
    fn ask(&self, program: &Path, arguments: &[&str]) -> Result<Result<String, String>> {
        let output = base_command(program, self.suite, self.present)
            .args(arguments)
            .stdin(Stdio::null())
            .output()?;
        let text = |bytes| String::from_utf8_lossy(bytes).trim().to_owned();
        Ok(if output.status.success() {
            Ok(text(&output.stdout))
        } else {
            Err(text(&output.stderr))
        })
    }

    fn announce(&self, plan: &Plan) -> std::io::Result<()> {
        fs::write(self.folder.join(PLAN_FILE), serde_json::to_vec(plan)?)
    }

    fn start(&self, plan: &Plan, command: &mut Command) -> Result<ExitStatus> {
        self.announce(plan)?;
        let failure = |error| {
            unusable(
                format!("`{}` does not start: {error}", self.program.display()),
                "check that it is installed",
            )
        };
        self.wait(command.spawn().map_err(failure)?, |_| {})
    }

    /// A terminal's signal reaches the runner too, so it is passed on only if the runner goes on.
    fn wait(&self, mut child: Child, meanwhile: impl FnOnce(&mut Child)) -> Result<ExitStatus> {
        let (id, interrupt, (running, ended)) =
            (Pid::from_child(&child), self.interrupt, mpsc::channel::<()>());
        std::thread::scope(|scope| {
            scope.spawn(move || {
                let goes_on =
                    |time| ended.recv_timeout(time) == Err(mpsc::RecvTimeoutError::Timeout);
                while !interrupt.load(Ordering::Relaxed) && goes_on(GLANCE) {}
                let signals = PATIENCE.into_iter().take_while(|(time, _)| goes_on(*time));
                signals.for_each(|(_, signal)| _ = kill_process(id, signal));
            });
            meanwhile(&mut child);
            let status = child.wait();
            drop(running);
            Ok(status?)
        })
    }

    /// The plans by which a runner that cannot be given an order runs some tests first.
    fn passes(&self) -> Vec<Plan> {
        let rest =
            Plan { skip: [&self.plan.skip[..], &self.plan.first].concat(), ..self.plan.clone() };
        let first = (!self.plan.first.is_empty())
            .then(|| Plan { is_first_only: true, ..self.plan.clone() });
        first.into_iter().chain([rest]).collect()
    }

    /// Puts the tracer's source where the runner can load it, and gives that folder.
    fn unpack(&self, files: &[(&str, &str)]) -> Result<PathBuf> {
        let kept = self.present.site.cache_root().join(format!("tracers/{:016x}", hash_of(files)));
        let unpack = |folder: PathBuf| {
            for (name, text) in files {
                let path = folder.join(name);
                if !fs::read(&path).is_ok_and(|it| it == text.as_bytes()) {
                    write_private(&path, text)?;
                }
            }
            Ok::<_, std::io::Error>(folder)
        };
        Ok(unpack(kept).or_else(|_| unpack(self.folder.join("tracer")))?)
    }

    /// Puts `first` before what the variable holds.
    fn prefixed(&self, variable: &str, first: &str, separator: &str) -> String {
        let own = self
            .suite
            .variables
            .iter()
            .filter(|(name, _)| name == variable)
            .map(|(_, value)| value.as_str());
        Vec::from_iter([first].into_iter().chain(self.present.site.env().get(variable)).chain(own))
            .join(separator)
    }

    /// A line by which all tests depend on these variables, and on these files in the suite's folder or above it.
    fn surroundings(&self, variables: &str, files: &str) -> Line {
        let variables =
            variables.split_whitespace().map(|it| (Read::Variable, it.to_owned(), None));
        let paths = folders_up(self.suite, self.present)
            .into_iter()
            .flat_map(|folder| files.split_whitespace().map(move |it| folder.join(it)));
        Line {
            reads: paths
                .map(|it| (Read::File, it.to_string_lossy().into_owned(), None))
                .chain(variables)
                .collect(),
            ..Line::default()
        }
    }
}
