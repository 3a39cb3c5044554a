//! One suite, from its record to the next.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use jackstay_chart::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::absorb::Seen;
use crate::changes::{What, differing};
use crate::error::{Result, TestError};
use crate::files::is_output;
use crate::present::{Present, is_code};
use crate::record::{Key, Packed, Record, Source, State, Unit};
use crate::runners::{Launch, Plan, asks_for_coverage, is_sharded, program_of, telling_arguments};
use crate::selection::Selection;
use crate::shelf::Shelf;
use crate::suites::{Runner, Suite};
use crate::text::{hash_of, matches_glob};
use crate::traces::Traces;

/// What a file is taken to hold if it changed while tests ran. It differs from anything.
const UNSETTLED: u64 = 1;

pub struct Run<'a> {
    pub is_for_all: bool,
    /// Also run the tests whose traces are not whole, or were made elsewhere.
    pub retraces: bool,
    pub is_dry: bool,
    pub arguments: &'a [String],
    /// Patterns for the names or the files of tests that always run.
    pub always: &'a [String],
    /// The runner's output goes to stderr.
    pub keeps_stdout: bool,
    pub interrupt: &'a AtomicBool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Passed,
    /// Nothing was run, on request.
    Planned,
    Failed,
    /// It did not build, could not be collected, or crashed.
    Broken,
    /// The runner is not there.
    Unusable,
    Interrupted,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Treatment {
    Passed,
    Failed,
    Replayed,
    /// It would run, or was to and did not.
    Due,
}

#[derive(Debug, Clone, Serialize)]
pub struct TestResult {
    pub name: String,
    pub treatment: Treatment,
    /// How many of the runner's tests it stands for.
    pub count: u32,
    /// Why it is not replayed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Its verdict is not what it was, though nothing that it reaches has changed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub is_nondeterministic: bool,
}

#[derive(Debug, Serialize)]
pub struct SuiteReport {
    pub runner: Runner,
    pub folder: String,
    pub outcome: Outcome,
    /// What went wrong, and what to do.
    pub message: Option<String>,
    pub fix: Option<String>,
    pub starts_runner: bool,
    /// The change may have added tests, which only the runner can find.
    pub seeks_new_tests: bool,
    pub tests: Vec<TestResult>,
    /// The functions that have changed since the last run, by file and name.
    #[serde(skip)]
    pub changed: Vec<(String, String)>,
}

impl std::fmt::Display for SuiteReport {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        Suite::new(self.runner, &self.folder).fmt(formatter)
    }
}

impl SuiteReport {
    pub fn count(&self, treatment: Treatment) -> u32 {
        self.tests.iter().filter(|it| it.treatment == treatment).map(|it| it.count).sum()
    }
}

impl Run<'_> {
    pub fn suite(&self, suite: &Suite, present: &Present) -> Result<SuiteReport> {
        let (runner, folder, (message, fix, tests, changed)) =
            (suite.runner, suite.folder.clone(), Default::default());
        let outcome = if self.is_dry { Outcome::Planned } else { Outcome::Passed };
        let mut report = SuiteReport {
            runner,
            folder,
            outcome,
            message,
            fix,
            starts_runner: false,
            seeks_new_tests: false,
            tests,
            changed,
        };
        match self.fill(&mut report, suite, present) {
            Err(TestError::Unusable { message, fix }) => Ok(SuiteReport {
                outcome: Outcome::Unusable,
                message: Some(message),
                fix: Some(fix),
                tests: Vec::new(),
                ..report
            }),
            outcome => outcome.map(|()| report),
        }
    }

    fn reason(&self, id: u32, test: &Unit, selection: &Selection) -> Option<String> {
        let shared = || test.with_shared(id).filter_map(|it| selection.units.get(it));
        let is_marked = self
            .always
            .iter()
            .any(|it| matches_glob(it, &test.name) || matches_glob(it, &test.file));
        let reason = match selection.staleness(id) {
            _ if test.has_failed => "it failed last time",
            Some(reason) => reason,
            None if shared().any(|it| it.uses_network) => "it uses the network",
            None if is_marked => "the settings say that it always runs",
            None if self.is_for_all || asks_for_coverage(self.arguments) => "all were asked for",
            None if self.retraces
                && (test.is_imported || shared().any(|it| it.blind.is_some())) =>
            {
                "a trace of its own was asked for"
            }
            None => return None,
        };
        Some(reason.to_owned())
    }

    fn fill(&self, report: &mut SuiteReport, suite: &Suite, present: &Present) -> Result<()> {
        let (dialect, shelf, (program, identity)) =
            (suite.runner.dialect(), Shelf::of(present.site), program_of(suite, present)?);
        let setting = hash_of((identity, telling_arguments(self.arguments, dialect)));
        let record = gather(
            Key { runner: Some(suite.runner), folder: suite.folder.clone(), setting },
            suite,
            &shelf,
            present,
        )?;
        let selection = Selection::of(&record, suite, present)?;
        let result = |(id, test): (u32, &Unit)| {
            let reason = self.reason(id, test, &selection);
            let treatment = if reason.is_some() { Treatment::Due } else { Treatment::Replayed };
            TestResult {
                name: test.name.clone(),
                treatment,
                count: test.count,
                reason,
                is_nondeterministic: false,
            }
        };
        report.tests = selection.tests().map(result).collect();
        let changed = selection.changes.iter().filter_map(|it| match &it.what {
            What::Piece { now: Some(now), .. } => {
                Some((it.source.name().to_owned(), now.name.clone()))
            }
            _ => None,
        });
        report.changed = changed.collect();
        // Rust that no test reaches still has to build.
        let needs_building = dialect == Dialect::Rust
            && selection.changes.iter().any(|it| record.key.covers(it.source.name()));
        let collects_all = !record.is_complete || selection.changes_what_is_loaded(&record);
        report.seeks_new_tests = collects_all;
        report.starts_runner =
            needs_building || collects_all || report.tests.iter().any(|it| it.reason.is_some());
        if self.is_dry || !report.starts_runner && selection.differing.is_empty() {
            return Ok(());
        }
        present.draw(
            present
                .files
                .listed
                .iter()
                .map(|(path, _)| path.as_str())
                .filter(|it| record.key.covers(it) && !is_output(it)),
            &record,
        )?;
        let mut traces = Traces::carried(&record, &selection);
        if !report.starts_runner {
            return save(&traces.pack(&record, present, &FxHashMap::default()), &shelf, report);
        }

        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let plan = plan(&report.tests, &selection, collects_all, present);
        let (folder, unneeded) =
            (tempfile::Builder::new().prefix("jackstay-test-").tempdir()?, plan.unneeded.clone());
        let (arguments, keeps_stdout) = (self.arguments, self.keeps_stdout);
        let ending = Launch {
            suite,
            present,
            program: &program,
            arguments,
            plan,
            folder: folder.path(),
            keeps_stdout,
            changed: selection.differing.iter().map(|(it, _)| it.name()).collect(),
            interrupt: self.interrupt,
        }
        .run()?;
        let mut seen = Seen::of(ending.logs, &mut traces, &record, present);
        note_verdicts(report, &seen, &selection);
        let has_failed = seen.verdicts().any(|(_, has_passed, _)| !has_passed);
        let unexplained = (!ending.status.success() && !has_failed).then(|| {
            format!("{} failed, though no test did ({})", suite.runner.name(), ending.status)
        });
        (report.outcome, report.message) =
            match seen.trouble.take().or(ending.trouble).or(unexplained) {
                _ if self.interrupt.load(Ordering::Relaxed) => {
                    (Outcome::Interrupted, Some("the run was interrupted".to_owned()))
                }
                Some(trouble) => (Outcome::Broken, Some(trouble)),
                None => (if has_failed { Outcome::Failed } else { Outcome::Passed }, None),
            };
        if report.message.is_some() {
            return save(&distrusted(record, &seen), &shelf, report);
        }

        let (is_whole, unneeded) = (!is_sharded(arguments), FxHashSet::from_iter(&unneeded));
        let ran = FxHashSet::from_iter(seen.verdicts().map(|(name, ..)| name.to_owned()));
        // One that is due and is not run, though nothing fails, is no longer among those that the runner runs.
        let is_there = |it: &Unit| {
            let is_listed =
                seen.listed.contains(&it.name) || unneeded.contains(&it.file) || !is_whole;
            ran.contains(&it.name) || is_listed && (it.is_green() || has_failed || !is_whole)
        };
        traces.all.retain(|(is_test, _), it| !is_test || is_there(&it.unit));
        seen.apply(&mut traces, started);
        report.tests.retain(|it| traces.all.contains_key(&(true, it.name.clone())));
        let is_complete = is_whole
            && (!has_failed
                || seen.listed.iter().all(|it| traces.all.contains_key(&(true, it.clone()))));
        let contents = changed_meanwhile(present, &seen)?;
        save(&Record { is_complete, ..traces.pack(&record, present, &contents) }, &shelf, report)
    }
}

/// Without a record the verdicts stand, and the next run only takes longer.
fn save(record: &Record, shelf: &Shelf, report: &mut SuiteReport) -> Result<()> {
    if let Err(error) = shelf.save(record) {
        report.fix = Some(format!(
            "the traces cannot be kept ({error}); set XDG_CACHE_HOME to a folder that can be written"
        ));
    }
    Ok(())
}

/// This worktree's record, with the passes of any that are new to it.
fn gather(key: Key, suite: &Suite, shelf: &Shelf, present: &Present) -> Result<Record> {
    let mut record = shelf
        .own(&key)
        .or_else(|| shelf.neighbours(&key))
        .unwrap_or(Record { key, ..Record::default() });
    let imports = shelf.imports(&record.key.id(), &record.absorbed);
    if imports.is_empty() {
        return Ok(record);
    }
    let carry = |it: &Record| {
        let selection = Selection::of(it, suite, present)?;
        // Rust is complete only if it is known to build.
        let is_complete = it.is_complete
            && !selection.changes.iter().any(|change| it.key.covers(change.source.name()));
        Ok::<_, TestError>((Traces::carried(it, &selection), is_complete))
    };
    let (mut traces, mut is_complete) = carry(&record)?;
    for (name, other) in imports {
        let (theirs, has_all) = carry(&other)?;
        traces.merge(theirs, true);
        is_complete |= has_all;
        record.absorbed.push(name);
    }
    present.draw(
        present
            .files
            .listed
            .iter()
            .map(|(path, _)| path.as_str())
            .filter(|it| record.key.covers(it)),
        &record,
    )?;
    Ok(Record { is_complete, ..traces.pack(&record, present, &FxHashMap::default()) })
        .inspect(|it| _ = shelf.save(it))
}

fn plan(
    tests: &[TestResult],
    selection: &Selection,
    collects_all: bool,
    present: &Present,
) -> Plan {
    let all = || {
        tests
            .iter()
            .zip(selection.tests())
            .map(|(result, (_, unit))| (result.reason.is_some(), unit))
    };
    let needed = FxHashSet::from_iter(all().filter(|(is_due, _)| *is_due).map(|(_, it)| &it.file));
    let unneeded = all()
        .map(|(_, it)| &it.file)
        .filter(|it| !collects_all && !it.is_empty() && !needed.contains(it));
    Plan {
        root: present.root().to_owned(),
        skip: all().filter(|(is_due, _)| !is_due).map(|(_, it)| it.name.clone()).collect(),
        first: all().filter(|(_, it)| it.has_failed).map(|(_, it)| it.name.clone()).collect(),
        unneeded: FxHashSet::from_iter(unneeded).into_iter().cloned().collect(),
        ..Plan::default()
    }
}

fn note_verdicts(report: &mut SuiteReport, seen: &Seen, selection: &Selection) {
    let known = FxHashMap::from_iter(
        selection.tests().enumerate().map(|(at, (id, it))| (it.name.as_str(), (at, id, it))),
    );
    for (name, has_passed, count) in seen.verdicts() {
        let (treatment, known) =
            (if has_passed { Treatment::Passed } else { Treatment::Failed }, known.get(name));
        let result = TestResult {
            name: name.to_owned(),
            treatment,
            count,
            reason: known.map_or(Some("it has no trace".to_owned()), |(at, ..)| {
                report.tests[*at].reason.clone()
            }),
            is_nondeterministic: known.is_some_and(|(_, id, it)| {
                selection.staleness(*id).is_none() && it.has_failed == has_passed
            }),
        };
        match known {
            Some((at, ..)) => report.tests[*at] = result,
            None => report.tests.push(result),
        }
    }
}

/// After a run that went wrong: no pass is taken from it, and the runner has to be started again.
fn distrusted(record: Record, seen: &Seen) -> Record {
    let failed = FxHashSet::from_iter(
        seen.verdicts().filter(|(_, has_passed, _)| !has_passed).map(|(name, ..)| name),
    );
    let mut units = record.units.get();
    for unit in units.iter_mut().filter(|it| it.is_test && failed.contains(it.name.as_str())) {
        unit.stale = Some("it failed in a run that did not finish".to_owned());
    }
    Record { is_complete: false, units: Packed::of(&units), ..record }
}

/// What to record of the files that changed while the tests ran.
fn changed_meanwhile(before: &Present, seen: &Seen) -> Result<FxHashMap<Source, u64>> {
    let after = Present::new(before.site, before.store)?;
    let states = before.files.listed.iter().map(|(path, content)| {
        (Source::file(path), State { content: *content, ..State::default() })
    });
    let (states, repo) = (Vec::from_iter(states), before.site.repo());
    let content = |(source, _): (Source, State)| {
        let path = source.name();
        let is_committed =
            repo.as_ref().is_some_and(|it| it.blob_at("HEAD", path.as_ref()).is_some());
        // What the run itself leaves behind is no reason for another.
        let is_left_behind = seen.wrote.contains(path) || !is_committed || path.ends_with(".lock");
        let content =
            if is_left_behind && !is_code(path) { after.files.content(&source) } else { UNSETTLED };
        (source, content)
    };
    Ok(differing(states.iter().map(|(source, state)| (source, state)), &after)
        .into_iter()
        .map(content)
        .collect())
}
