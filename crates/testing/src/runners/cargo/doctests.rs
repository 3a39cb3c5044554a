//! Doctests. rustdoc names each by its line, and does not tell a runner which it is starting.
//!
//! Its binary does, by the name that is given to its `main`. One with a `main` of its own has no such name,
//! nor have those that edition 2024 merges, and these all share what any of them reached.

use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};

use object::{Object, ObjectSymbol, ReadCache};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Cargo, project};
use crate::error::Result;
use crate::log::{At, DOCTESTS, Line, TEST, take_all};
use crate::runners::Plan;
use crate::suites::Runner;
use crate::text::is_listed;

const MAIN: &str = "_doctest_main_";
const KIND: &str = " (doctest ";
const UNNAMED: &str = "unnamed doctests";

/// With these the verdicts cannot be read from the output.
const MUFFLERS: &str =
    "-q --quiet --nocapture --no-capture --no-fail-fast --color=always --format=terse";

struct Doctest {
    /// By its item and its number there, so that it stays when lines move.
    name: String,
    path: String,
    line: u32,
    /// What its binary calls it.
    mark: String,
    is_only_compiled: bool,
    passed: Option<bool>,
}

/// That of the doctest which a binary is, unless it is several or has its own `main`.
pub(super) fn mark_in(binary: &Path) -> Option<String> {
    let cache = ReadCache::new(std::fs::File::open(binary).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let mut names = file.symbols().filter_map(|it| it.name().ok());
    names.find_map(|name| {
        // A mangled name has its length before it, and then perhaps a separator.
        let (before, after) = name.split_once(MAIN)?;
        let digits = before.trim_end_matches('_').rsplit(|it: char| !it.is_ascii_digit()).next()?;
        let own = after.get(..digits.parse::<usize>().ok()?.checked_sub(MAIN.len())?)?;
        Some(own.rsplit_once('_')?.0.to_owned())
    })
}

impl Cargo<'_> {
    /// From lines such as `src/lib.rs - total (line 3): test`, or `test` and that with a verdict.
    fn doctests_in(&self, output: &str) -> Vec<Doctest> {
        let read = |text: &str| {
            let (file, rest) = text.trim_start_matches("test ").split_once(" - ")?;
            let (item, rest) = rest.split_once("(line ")?;
            let (line, rest) = rest.split_once(')')?;
            let passed = [(" ... ok", true), (" ... FAILED", false)]
                .into_iter()
                .find(|it| rest.ends_with(it.0));
            let path =
                self.launch.present.relative(&self.project.root.join(file).to_string_lossy());
            Some(Doctest {
                name: format!("{path}::{}", item.trim_end()),
                mark: format!(
                    "{}_{line}",
                    file.replace(|it: char| !it.is_ascii_alphanumeric(), "_")
                ),
                line: line.parse().ok().filter(|_| rest.contains(" ... ") || rest == ": test")?,
                is_only_compiled: rest.starts_with(" - compile"),
                passed: passed.map(|it| it.1),
                path,
            })
        };
        let (mut all, mut counts) =
            (Vec::from_iter(output.lines().filter_map(read)), FxHashMap::default());
        all.sort_by_key(|it| it.line);
        for it in &mut all {
            let number = counts.entry(it.name.clone()).and_modify(|it| *it += 1).or_insert(1);
            it.name = format!("{}{KIND}{number})", it.name);
        }
        all
    }

    fn doctest_command(&self) -> Result<Command> {
        let mut command = self.command(&["test", "--doc", "--no-fail-fast"]);
        // What is generic gets its counters only where it is used.
        let flags = project::doctest_flags();
        match self.launch.present.site.env().get("RUSTDOCFLAGS") {
            Some(own) => command.env("RUSTDOCFLAGS", format!("{own} {}", flags.join(" "))),
            None => command.arg("--config").arg(format!("build.rustdocflags={flags:?}")),
        };
        let is_kept = |word: &&String| !is_listed(MUFFLERS, word);
        match self.launch.suite.runner {
            Runner::Nextest => command.args(self.wrapping()?).args(["--workspace", "--"]),
            _ => {
                command.args(self.wrapping()?).args(self.own.iter().filter(is_kept));
                command.arg("--").args(self.passed_on.iter().skip(1).filter(is_kept))
            }
        };
        Ok(command)
    }

    pub(super) fn run_doctests(&self) -> Result<(ExitStatus, Vec<Vec<Line>>)> {
        let (launch, forecast) = (self.launch, self.launch.forecast);
        let rested = FxHashSet::from_iter(launch.plan.skip.iter().filter(|it| it.contains(KIND)));
        let mut own = vec![Line {
            listed: rested.iter().map(|it| it.to_string()).collect(),
            ..Line::default()
        }];
        let is_any_due =
            forecast.tests.iter().any(|it| it.reason.is_some() && it.name.contains(KIND));
        if !is_any_due && !forecast.seeks_new_tests {
            return Ok((ExitStatus::default(), vec![own]));
        }
        launch.announce(&self.plan(Plan { is_for_doctests: true, ..Plan::default() }))?;
        let (mut command, mut all) = (self.doctest_command()?, Vec::new());
        if !rested.is_empty() {
            let output = self.doctest_command()?.arg("--list").stdout(Stdio::piped()).output()?;
            all = self.doctests_in(&String::from_utf8_lossy(&output.stdout));
            let due = Vec::from_iter(all.iter().filter(|it| !rested.contains(&it.name)));
            own[0].listed = all.iter().map(|it| it.name.clone()).collect();
            if due.is_empty() && !all.is_empty() && output.status.success() {
                return Ok((output.status, vec![own]));
            }
            // rustdoc splits its arguments at spaces, so this is the most of a name that can be given.
            command.args(due.iter().map(|it| format!("{})", it.line)));
            take_all(launch.folder);
        }
        let (status, heard) = self.overhear(&mut command)?;
        let mut ran = self.doctests_in(&heard);
        if !all.is_empty() {
            let names = FxHashMap::from_iter(all.iter().map(|it| (&it.mark, &it.name)));
            ran.retain_mut(|it| names.get(&it.mark).map(|name| it.name.clone_from(name)).is_some());
        }
        let mut logs = take_all(launch.folder);
        own.extend(self.name_profiles(&ran, &mut logs));
        let files = self.project.library_files(launch.present);
        let places = Vec::from_iter(files.into_iter().map(|it| (it, At::Line(0))));
        let entered = (0..places.len() as u32).collect();
        logs.extend([
            own,
            vec![Line { scope: DOCTESTS.to_owned(), places, entered, ..Line::default() }],
        ]);
        Ok((status, logs))
    }

    /// Gives each profile its scope, and each doctest a line with its verdict.
    fn name_profiles(&self, ran: &[Doctest], logs: &mut [Vec<Line>]) -> Vec<Line> {
        let (names, mut named) =
            (FxHashMap::from_iter(ran.iter().map(|it| (&it.mark, &it.name))), FxHashSet::default());
        let mut has_unnamed = false;
        for line in logs.iter_mut().flatten() {
            let name = names.get(&line.scope).inspect(|name| _ = named.insert(**name));
            has_unnamed |= name.is_none() && !line.entered.is_empty();
            line.scope = name.map_or(UNNAMED.to_owned(), |name| format!("{TEST}{name}"));
        }
        let verdict = |(at, it): (u32, &Doctest)| {
            let is_unnamed = !it.is_only_compiled && !named.contains(&it.name);
            let shares = [DOCTESTS].into_iter().chain(is_unnamed.then_some(UNNAMED));
            // With nothing entered, it counts as one whose profile is lost.
            let is_whole = it.is_only_compiled || is_unnamed && has_unnamed;
            Line {
                scope: format!("{TEST}{}", it.name),
                passed: it.passed,
                file: Some(it.path.clone()),
                shares: shares.map(str::to_owned).collect(),
                places: vec![(it.path.clone(), At::Line(0))],
                entered: Vec::from_iter(is_whole.then_some(at)),
                ..Line::default()
            }
        };
        (0..).zip(ran).map(verdict).collect()
    }
}
