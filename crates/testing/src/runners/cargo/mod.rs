//! cargo and nextest. The workspace is built with counters, and each test runs in a process of its own.

mod coverage_map;
mod doctests;
mod profile;
mod project;
mod wrap;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};

use self::coverage_map::CoverageMap;
use self::project::Project;
pub use self::wrap::wrap_test_binary;
use super::arguments::{has_any, shards_by_place, telling_arguments};
use super::{Ending, Launch, Plan, on_the_path};
use crate::error::{Result, unusable};
use crate::log::{At, Line, TEST, read_all, take_all};
use crate::suites::Runner;

/// The one test that stands for all, where nothing can be traced.
const WHOLE_SUITE: &str = "all tests";

/// Why a trace is not whole, if a profile has functions that no binary's map has.
const UNKNOWN_PROGRAM: &str = "it ran a program whose functions are not known";

const VARIABLES: &str = "RUSTFLAGS RUSTDOCFLAGS CARGO_ENCODED_RUSTFLAGS CARGO_BUILD_RUSTFLAGS CARGO_BUILD_TARGET RUSTC \
    RUSTUP_TOOLCHAIN RUST_MIN_STACK NEXTEST_PROFILE";

const TARGETS: &str =
    "--lib --bin --bins --test --tests --example --examples --bench --benches --all-targets --doc";

struct Cargo<'a> {
    launch: &'a Launch<'a>,
    project: Project,
    /// The user's for cargo, and those after `--`.
    own: Vec<String>,
    passed_on: &'a [String],
}

fn build_failure(status: ExitStatus) -> Ending {
    Ending { status, trouble: Some("the build failed".to_owned()), logs: Vec::new() }
}

pub(super) fn run(launch: Launch) -> Result<Ending> {
    let is_nextest = launch.suite.runner == Runner::Nextest;
    if is_nextest && on_the_path("cargo-nextest", launch.present).is_none() {
        return Err(unusable(
            "nextest is not installed",
            "install cargo-nextest, or use `--runner cargo`",
        ));
    }
    if shards_by_place(launch.arguments) {
        return Err(unusable(
            "that partition would change with the tests that are skipped",
            "use one by hash, such as `--partition hash:1/2`",
        ));
    }
    let project = match Project::of(&launch)? {
        Ok(project) => project,
        Err(message) => {
            return Ok(Ending { trouble: Some(message), ..build_failure(ExitStatus::default()) });
        }
    };
    let (own, passed_on) = launch.arguments.split_at(
        launch.arguments.iter().position(|it| it == "--").unwrap_or(launch.arguments.len()),
    );
    let names_packages =
        has_any(own, "--package --workspace --all") || own.iter().any(|it| it.starts_with("-p"));
    let own =
        own.iter().cloned().chain((!names_packages).then(|| "--workspace".to_owned())).collect();
    let cargo = Cargo { launch: &launch, project, own, passed_on };
    if cargo.project.is_for_another_target || has_any(&cargo.own, "--target --doc") {
        return cargo.run_untraced();
    }
    cargo.project.prepare(&launch)?;

    // Only a plain `cargo test` builds the examples.
    let mut status = match is_nextest || has_any(&cargo.own, TARGETS) {
        true => ExitStatus::default(),
        false => {
            launch.start(&launch.plan, cargo.command(&["test", "--no-run"]).args(&cargo.own))?
        }
    };
    if !status.success() {
        return Ok(build_failure(status));
    }
    let mut own_lines = vec![cargo.surroundings()];
    for plan in launch.passes() {
        let ended = cargo.run_binaries(plan)?;
        if ended.code().is_none() || !ended.success() && read_all(launch.folder).is_empty() {
            return Ok(build_failure(ended));
        }
        status = if ended.success() { status } else { ended };
    }
    let has_filter = is_nextest
        && !telling_arguments(launch.arguments, launch.suite.runner.dialect()).is_empty();
    own_lines.push(cargo.project.inputs(launch.present));
    let mut logs =
        vec![cargo.locate(take_all(launch.folder).into_iter().flatten().collect()), own_lines];
    if cargo.project.has_doctests && !has_any(&cargo.own, TARGETS) && !has_filter {
        let (ended, lines) = cargo.run_doctests()?;
        status = if ended.success() { status } else { ended };
        logs.extend(lines);
    }
    Ok(Ending { status, trouble: None, logs })
}

impl Cargo<'_> {
    fn command(&self, words: &[&str]) -> Command {
        let mut command = self.launch.command(self.launch.program);
        self.project.instrument(command.args(words));
        command
    }

    fn surroundings(&self) -> Line {
        let mut line = self.launch.surroundings(VARIABLES, "Cargo.lock .cargo/config.toml");
        line.reads.extend(
            self.project
                .toolchain
                .iter()
                .map(|(kind, path)| (*kind, path.to_string_lossy().into_owned(), None)),
        );
        line
    }

    /// The option that puts us between cargo and each test binary.
    fn wrapping(&self) -> Result<[String; 2]> {
        let lost = || unusable("our own binary cannot be found", "run it by its path");
        let ours = self.launch.present.site.env().own_binary().ok_or_else(lost)?;
        let runner = serde_json::json!([ours, "trace", "wrap"]);
        Ok(["--config".to_owned(), format!("target.{}.runner={runner}", self.project.host)])
    }

    fn plan(&self, plan: Plan) -> Plan {
        let Project { runner, root, .. } = &self.project;
        Plan {
            chained: runner.clone(),
            strays: self.project.strays(),
            workspace: root.clone(),
            ..plan
        }
    }

    fn run_binaries(&self, plan: Plan) -> Result<ExitStatus> {
        let (launch, is_whole) = (self.launch, plan.skip.is_empty() && !plan.is_first_only);
        let mut command = self.command(match launch.suite.runner {
            Runner::Nextest if is_whole => &["nextest", "run", "--no-tests=warn"],
            Runner::Nextest => &["nextest", "run", "--no-tests=pass"],
            _ if has_any(&self.own, TARGETS) => &["test"],
            _ => &["test", "--tests"],
        });
        let may_stop = has_any(&self.own, "--no-fail-fast --fail-fast --max-fail");
        command.args((!may_stop).then_some("--no-fail-fast")).args(self.wrapping()?);
        command.args(&self.own).args(self.passed_on);
        let chart = launch.present.chart()?;
        let may_share_locks = ["serial", "Mutex"].into_iter().any(|it| chart.has_name(it));
        launch.start(&Plan { may_share_locks, ..self.plan(plan) }, &mut command)
    }

    /// Passes its output on, and gives that too.
    fn overhear(&self, command: &mut Command) -> Result<(ExitStatus, String)> {
        let (child, mut heard) = (command.stdout(Stdio::piped()).spawn()?, String::new());
        let mut out: Box<dyn Write> = match self.launch.keeps_stdout {
            true => Box::new(std::io::stderr()),
            false => Box::new(std::io::stdout()),
        };
        let status = self.launch.wait(child, |child| {
            let lines =
                child.stdout.take().into_iter().flat_map(|it| BufReader::new(it).split(b'\n'));
            for line in lines.map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line) + "\n";
                let _ = out.write_all(line.as_bytes());
                heard += &line;
            }
        })?;
        Ok((status, heard))
    }

    fn run_untraced(&self) -> Result<Ending> {
        let mut command = self.launch.command(self.launch.program);
        command.args(if self.launch.suite.runner == Runner::Nextest {
            &["nextest", "run"][..]
        } else {
            &["test"]
        });
        let (status, heard) = self.overhear(command.args(&self.own).args(self.passed_on))?;
        let tallies = heard.lines().filter_map(|it| it.strip_prefix("test result: "));
        let tallies = tallies.flat_map(|it| it.split(';').take(2));
        let count: u32 =
            tallies.filter_map(|it| it.split(' ').rev().nth(1)?.parse::<u32>().ok()).sum();
        let line = Line {
            scope: format!("{TEST}{WHOLE_SUITE}"),
            passed: status.code().map(|it| it == 0),
            count: Some(count.max(1)),
            blind: Some("only the host's own test binaries can be traced".to_owned()),
            ..Line::default()
        };
        Ok(Ending { status, trouble: None, logs: vec![vec![self.surroundings(), line]] })
    }

    /// Turns the functions that were entered into places, by the maps in the binaries.
    fn locate(&self, mut lines: Vec<Line>) -> Vec<Line> {
        let tests = BTreeSet::from_iter(
            lines.iter().filter_map(|it| it.binary.as_ref().map(PathBuf::from)),
        );
        let folders = BTreeSet::from_iter(tests.iter().filter_map(|it| it.parent()?.parent()));
        let folders = folders.into_iter().flat_map(|it| [it.to_owned(), it.join("examples")]);
        let programs = folders.flat_map(|it| it.read_dir()).flatten().flatten().map(|it| it.path());
        let programs = programs.filter(|it| {
            it.is_file() && it.extension().is_none_or(|it| it == "so" || it == "dylib")
        });
        let map = CoverageMap::of(
            &Vec::from_iter(programs.chain(tests.iter().cloned())),
            &self.project.root,
        );
        for line in &mut lines {
            let places =
                Vec::from_iter(line.functions.drain(..).map(|it| map.functions.get(&it).copied()));
            if places.contains(&None) {
                line.blind = Some(UNKNOWN_PROGRAM.to_owned());
            }
            line.entered = places.into_iter().flatten().collect();
        }
        let places = Vec::from_iter(
            map.places.into_iter().map(|(path, line)| (path.to_string(), At::Line(line.into()))),
        );
        lines.insert(
            0,
            Line { watched: (0..places.len() as u32).collect(), places, ..Line::default() },
        );
        lines
    }
}
