//! Stands between cargo or nextest and a test binary, and gives each test a profile of its own.
//!
//! nextest starts a binary for each test, so for it this only trims the list of tests. cargo starts a binary
//! once, and this then starts it for each test, and prints what the binary would have.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Output, Stdio};
use std::time::Instant;

use jackstay_worktree::Environment;
use object::{Object, ObjectSection};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::coverage_map::CoverageMap;
use super::profile::Profile;
use super::project::{dependencies_in, profile_pattern};
use super::{UNKNOWN_PROGRAM, doctests};
use crate::log::{At, Line, TEST};
use crate::runners::{PLAN_FILE, Plan, RUN_VARIABLE};
use crate::text::is_listed;

/// libtest's options whose value may be the next word.
const WITH_VALUES: &str = "--skip --test-threads --color --format --logfile --shuffle-seed -Z";

const FAILURE: u8 = 101;

struct Binary<'a> {
    path: &'a str,
    /// The file at the root of its crate, with which its tests' names start.
    root: String,
    plan: Plan,
    folder: PathBuf,
}

/// `words` are a test binary and its arguments. It gives the exit code.
pub fn wrap_test_binary(words: &[String], env: &Environment) -> io::Result<u8> {
    let unplanned = || io::Error::other("this is for `jackstay test` to start");
    let (folder, (path, arguments)) =
        env.get(RUN_VARIABLE).map(PathBuf::from).zip(words.split_first()).ok_or_else(unplanned)?;
    let plan: Plan = serde_json::from_slice(&fs::read(folder.join(PLAN_FILE))?)?;
    let rule = fs::read_to_string(Path::new(path).with_extension("d")).unwrap_or_default();
    let root = plan.workspace.join(dependencies_in(&rule).0.first().unwrap_or(path));
    let root = root.strip_prefix(&plan.root).unwrap_or(&root).to_string_lossy().into_owned();
    let (binary, arguments) =
        (Binary { path, root, plan, folder }, Vec::from_iter(arguments.iter().map(String::as_str)));
    let exact =
        arguments.iter().position(|it| *it == "--exact").and_then(|at| arguments.get(at + 1));
    let status = match (env.get("NEXTEST").is_some(), exact) {
        _ if binary.plan.is_for_doctests => binary.trace_doctest(&arguments)?,
        _ if arguments.contains(&"--list") => {
            let (status, names) = binary.list(&arguments)?;
            names.iter().try_for_each(|name| writeln!(io::stdout(), "{name}: test"))?;
            status
        }
        (true, Some(name)) => binary.trace(&binary.name_of(name), &arguments, true)?.status,
        _ if binary.has_libtest() => return binary.run_each(&arguments, env),
        _ if binary.wanted(vec![binary.root.clone()], str::to_owned)?.is_empty() => {
            ExitStatus::default()
        }
        _ => binary.trace(&binary.root, &arguments, true)?.status,
    };
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        writeln!(io::stderr(), "the test was ended by signal {signal}")?;
    }
    Ok(status.code().map_or(FAILURE, |it| it as u8))
}

impl Binary<'_> {
    fn name_of(&self, test: &str) -> String {
        format!("{}::{test}", self.root)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut words = self.plan.chained.iter().map(String::as_str).chain([self.path]);
        let mut command = Command::new(words.next().unwrap_or_default());
        command.args(words).args(arguments);
        command
    }

    fn log(&self, line: &Line) -> io::Result<()> {
        let (mut file, _) =
            tempfile::Builder::new().suffix(".jsonl").tempfile_in(&self.folder)?.keep()?;
        file.write_all(&serde_json::to_vec(line)?)
    }

    /// One with a harness of its own may take any argument as an order to run.
    fn has_libtest(&self) -> bool {
        let has_sign = || {
            let cache = object::ReadCache::new(fs::File::open(self.path).ok()?);
            let file = object::File::parse(&cache).ok()?;
            let texts = file
                .sections()
                .filter(|it| it.name().is_ok_and(|it| is_listed(".rodata __const", it)));
            let sign = concat!("RUST_TEST_THREADS", " is `");
            Some(
                texts
                    .filter_map(|it| it.data().ok())
                    .any(|it| memchr::memmem::find(it, sign.as_bytes()).is_some()),
            )
        };
        has_sign().unwrap_or_default()
    }

    /// Logs that there are these tests, and gives those that are to run.
    fn wanted(
        &self,
        mut tests: Vec<String>,
        name_of: impl Fn(&str) -> String,
    ) -> io::Result<Vec<String>> {
        self.log(&Line {
            listed: tests.iter().map(|it| name_of(it)).collect(),
            ..Line::default()
        })?;
        let is_wanted = self.plan.wants();
        tests.retain(|it| is_wanted(&name_of(it)));
        Ok(tests)
    }

    fn names(&self, arguments: &[&str]) -> io::Result<(ExitStatus, Vec<String>)> {
        let output = self.command(arguments).stderr(Stdio::inherit()).output()?;
        let text = String::from_utf8_lossy(&output.stdout);
        let names = text
            .lines()
            .filter_map(|it| it.strip_suffix(": test").or(it.strip_suffix(": benchmark")));
        Ok((output.status, names.map(str::to_owned).collect()))
    }

    fn list(&self, arguments: &[&str]) -> io::Result<(ExitStatus, Vec<String>)> {
        let (status, names) = self.names(arguments)?;
        Ok((status, self.wanted(names, |it| self.name_of(it))?))
    }

    /// Its binary is gone afterwards, so its functions are located now.
    fn trace_doctest(&self, arguments: &[&str]) -> io::Result<ExitStatus> {
        let (output, mut line) = self.profile(arguments, true)?;
        let map = CoverageMap::of(&[self.path.into()], &self.plan.workspace);
        let places = Vec::from_iter(
            line.functions
                .drain(..)
                .map(|it| map.places.get_index(*map.functions.get(&it)? as usize)),
        );
        if places.contains(&None) {
            line.blind = Some(UNKNOWN_PROGRAM.to_owned());
        }
        let place = |(path, line): &(std::sync::Arc<str>, u32)| {
            (path.to_string(), At::Line((*line).into()))
        };
        let places = Vec::from_iter(places.into_iter().flatten().map(place));
        let scope = doctests::mark_in(self.path.as_ref()).unwrap_or_default();
        self.log(&Line { scope, entered: (0..places.len() as u32).collect(), places, ..line })?;
        Ok(output.status)
    }

    fn trace(&self, name: &str, arguments: &[&str], streams: bool) -> io::Result<Output> {
        let (output, line) = self.profile(arguments, streams)?;
        let (scope, passed) = (format!("{TEST}{name}"), Some(output.status.success()));
        self.log(&Line { scope, passed, binary: Some(self.path.to_owned()), ..line })?;
        Ok(output)
    }

    /// Runs it, and gives a line with the functions that it entered.
    fn profile(&self, arguments: &[&str], streams: bool) -> io::Result<(Output, Line)> {
        let (own, before) =
            (tempfile::tempdir_in(&self.folder)?, Profile::all_in(&self.plan.strays));
        let mut command = self.command(arguments);
        command.env("LLVM_PROFILE_FILE", profile_pattern(own.path()));
        if streams {
            command.stdout(Stdio::inherit()).stderr(Stdio::inherit()).stdin(Stdio::inherit());
        }
        let output = command.output()?;
        // Whose a stray profile is cannot be told, so it counts for each test that was running.
        let strays = Profile::all_in(&self.plan.strays).into_iter().flatten();
        let strays = strays
            .map(|it| it.entered(before.iter().flatten().find(|earlier| earlier.path == it.path)));
        let functions =
            Profile::all_in(own.path()).into_iter().map(|it| it?.entered(None)).chain(strays);
        let functions: Option<Vec<_>> = functions.collect();
        let blind = functions.is_none().then(|| "a profile of its cannot be read".to_owned());
        Ok((
            output,
            Line { blind, functions: functions.unwrap_or_default().concat(), ..Line::default() },
        ))
    }

    fn run_each(&self, arguments: &[&str], env: &Environment) -> io::Result<u8> {
        let (started, options) = (Instant::now(), Options::of(arguments));
        let (status, mut tests) = self.names(
            &[&["--list", "--format=terse"], &options.filters[..], &options.flags].concat(),
        )?;
        if !status.success() {
            self.log(&Line {
                trouble: Some(format!("`{}` cannot list its tests", self.root)),
                ..Line::default()
            })?;
            return Ok(FAILURE);
        } else if !tests.is_empty() && !options.flags.iter().any(|it| it.ends_with("-ignored")) {
            let ignored =
                FxHashSet::from_iter(self.names(&["--list", "--format=terse", "--ignored"])?.1);
            tests.retain(|it| !ignored.contains(it));
        }
        let tests = self.wanted(tests, |it| self.name_of(it))?;
        if tests.is_empty() {
            return Ok(0);
        }
        writeln!(
            io::stdout(),
            "\nrunning {} test{}",
            tests.len(),
            if tests.len() == 1 { "" } else { "s" }
        )?;
        let threads =
            options.threads.or(env.get("RUST_TEST_THREADS")).and_then(|it| it.parse().ok());
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0))
            .build()
            .map_err(io::Error::other)?;
        let run = |test: &'_ String| {
            let output = self.trace(
                &self.name_of(test),
                &[&["--exact", test], &options.flags[..]].concat(),
                false,
            )?;
            let (has_passed, mut out) = (output.status.success(), io::stdout().lock());
            if has_passed
                && options
                    .flags
                    .iter()
                    .any(|it| is_listed("--nocapture --no-capture --show-output", it))
            {
                out.write_all(&[output.stdout.as_slice(), &output.stderr].concat())?;
            } else if !has_passed || !options.flags.iter().any(|it| is_listed("-q --quiet", it)) {
                writeln!(out, "test {test} ... {}", if has_passed { "ok" } else { "FAILED" })?;
            }
            Ok((!has_passed).then(|| (test.clone(), output)))
        };
        let failed: io::Result<Vec<_>> =
            pool.install(|| tests.iter().par_bridge().map(run).collect());
        let mut failed = Vec::from_iter(failed?.into_iter().flatten());
        if self.plan.may_share_locks
            && pool.current_num_threads() > 1
            && tests.len() > 1
            && !failed.is_empty()
        {
            writeln!(
                io::stdout(),
                "\nonce more, alone, in case a lock should have kept them apart"
            )?;
            let again = failed.iter().map(|(test, _)| {
                self.log(&Line {
                    scope: format!("{TEST}{}", self.name_of(test)),
                    is_retried: true,
                    ..Line::default()
                })?;
                run(test)
            });
            failed = again.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect();
        }
        summarise(&failed, tests.len(), started)?;
        Ok(if failed.is_empty() { 0 } else { FAILURE })
    }
}

/// The arguments of libtest's.
#[derive(Default)]
struct Options<'a> {
    filters: Vec<&'a str>,
    flags: Vec<&'a str>,
    threads: Option<&'a str>,
}

impl<'a> Options<'a> {
    fn of(arguments: &[&'a str]) -> Self {
        let (mut options, mut words) = (Self::default(), arguments.iter().copied());
        while let Some(word) = words.next() {
            let next = is_listed(WITH_VALUES, word).then(|| words.next()).flatten();
            let (name, value) =
                word.split_once('=').map_or((word, next), |(name, value)| (name, Some(value)));
            match name {
                "--test-threads" => options.threads = value,
                "--format" => {}
                _ if is_listed("--skip --exact", name) || !word.starts_with('-') => {
                    options.filters.extend([word].into_iter().chain(next))
                }
                _ => options.flags.extend([word].into_iter().chain(next)),
            }
        }
        options
    }
}

fn summarise(failed: &[(String, Output)], count: usize, started: Instant) -> io::Result<()> {
    let mut out = io::stdout().lock();
    if !failed.is_empty() {
        writeln!(out, "\nfailures:")?;
    }
    for (test, output) in failed {
        let text = String::from_utf8_lossy(&output.stdout);
        let own = text
            .split_once("\nfailures:\n")
            .and_then(|(_, rest)| rest.rsplit_once("\nfailures:\n"));
        match own {
            Some((own, _)) => write!(out, "{own}")?,
            None => writeln!(out, "\n---- {test} ({}) ----{text}", output.status)?,
        }
        out.write_all(&output.stderr)?;
    }
    let (word, seconds) =
        (if failed.is_empty() { "ok" } else { "FAILED" }, started.elapsed().as_secs_f64());
    writeln!(
        out,
        "\ntest result: {word}. {} passed; {} failed; finished in {seconds:.2}s\n",
        count - failed.len(),
        failed.len()
    )
}
