//! One suite, from its record to the next.

mod elsewhere;
mod keeping;
mod report;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use jackstay_chart::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};

use self::keeping::{changed_meanwhile, distrusted, gather};
pub use self::report::{Outcome, SuiteReport, TestResult, Treatment};
use crate::absorb::Seen;
use crate::changes::{Change, What};
use crate::error::{Result, TestError};
use crate::present::Present;
use crate::record::{Key, Record, Unit};
use crate::runners::arguments::{asks_for_coverage, is_sharded, telling_arguments};
use crate::runners::{Launch, Plan, program_of};
use crate::selection::Selection;
use crate::shelf::Shelf;
use crate::suites::Suite;
use crate::text::{hash_of, matches_glob};
use crate::traces::Traces;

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

/// A suite with its record, and what has changed since that was made.
struct Standing<'a> {
    suite: &'a Suite,
    present: &'a Present<'a>,
    record: Record,
    selection: Selection,
}

impl Run<'_> {
    pub fn suite(&self, suite: &Suite, present: &Present) -> Result<SuiteReport> {
        match self.carry_out(suite, present) {
            Err(TestError::Unusable { message, fix }) => Ok(SuiteReport {
                message: Some(message),
                fix: Some(fix),
                ..SuiteReport::new(suite, Outcome::Unusable)
            }),
            outcome => outcome,
        }
    }

    fn carry_out(&self, suite: &Suite, present: &Present) -> Result<SuiteReport> {
        let (shelf, (program, identity)) = (Shelf::of(present.site), program_of(suite, present)?);
        let setting =
            hash_of((identity, telling_arguments(self.arguments, suite.runner.dialect())));
        let key = Key { runner: Some(suite.runner), folder: suite.folder.clone(), setting };
        let record = gather(key, suite, &shelf, present)?;
        let selection = Selection::of(&record, suite, present)?;
        let standing = Standing { suite, present, record, selection };
        let mut report = self.forecast(&standing);
        if self.is_dry || !report.starts_runner && standing.selection.differing.is_empty() {
            return Ok(report);
        }
        present.draw_all(&standing.record)?;
        let traces = Traces::carried(&standing.record, &standing.selection);
        let next = match report.starts_runner {
            true => self.start(&program, standing, traces, &mut report)?,
            false => traces.pack(&standing.record, present, &FxHashMap::default()),
        };
        // Without a record the verdicts stand, and the next run only takes longer.
        let advice = "set XDG_CACHE_HOME to a folder that can be written";
        report.fix =
            shelf.save(&next).err().map(|it| format!("the traces cannot be kept ({it}); {advice}"));
        Ok(report)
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

    /// What is due, with nothing run yet.
    fn forecast(&self, Standing { suite, record, selection, .. }: &Standing) -> SuiteReport {
        let result = |(id, test): (u32, &Unit)| {
            let (name, reason) = (test.name.clone(), self.reason(id, test, selection));
            let treatment = if reason.is_some() { Treatment::Due } else { Treatment::Replayed };
            TestResult { name, treatment, count: test.count, reason, is_nondeterministic: false }
        };
        let changed = |it: &Change| match &it.what {
            What::Piece { now: Some(now), .. } => Some((it.source.name().into(), now.name.clone())),
            _ => None,
        };
        let tests = Vec::from_iter(selection.tests().map(result));
        // Rust that no test reaches still has to build.
        let needs_building = suite.runner.dialect() == Dialect::Rust
            && selection.changes.iter().any(|it| record.key.covers(it.source.name()));
        let seeks_new_tests = !record.is_complete || selection.changes_what_is_loaded(record);
        let is_any_due = tests.iter().any(|it| it.reason.is_some());
        SuiteReport {
            starts_runner: needs_building || seeks_new_tests || is_any_due,
            seeks_new_tests,
            tests,
            changed: selection.changes.iter().filter_map(changed).collect(),
            ..SuiteReport::new(suite, if self.is_dry { Outcome::Planned } else { Outcome::Passed })
        }
    }

    /// Runs what is due, and gives the next record.
    fn start(
        &self,
        program: &Path,
        Standing { suite, present, record, selection }: Standing,
        mut traces: Traces,
        report: &mut SuiteReport,
    ) -> Result<Record> {
        let started = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let folder = tempfile::Builder::new().prefix("jackstay-test-").tempdir()?;
        let is_whole = !is_sharded(self.arguments);
        // Shards are dealt from the tests that are collected, so each has to collect them all.
        let collects_all = report.seeks_new_tests || !is_whole;
        let plan = plan(report, &selection, collects_all, present);
        let unneeded = FxHashSet::from_iter(plan.unneeded.iter().cloned());
        let Self { arguments, keeps_stdout, interrupt, .. } = *self;
        let launch = Launch {
            suite,
            present,
            program,
            arguments,
            plan,
            folder: folder.path(),
            keeps_stdout,
            changed: selection.differing.iter().map(|(it, _)| it.name()).collect(),
            forecast: report,
            interrupt,
        };
        let ending = launch.run()?;
        let stray = elsewhere::trouble(&ending.logs, present);
        let mut seen = Seen::of(ending.logs, &mut traces, &record, present);
        report.note_verdicts(&seen, &selection);
        let has_failed = seen.verdicts().any(|(_, has_passed, _)| !has_passed);
        let unexplained = (!ending.status.success() && !has_failed)
            .then(|| format!("the runner failed, though no test did ({})", ending.status));
        (report.outcome, report.message) =
            match stray.or(seen.trouble.take()).or(ending.trouble).or(unexplained) {
                _ if interrupt.load(Ordering::Relaxed) => {
                    (Outcome::Interrupted, Some("the run was interrupted".to_owned()))
                }
                Some(trouble) => (Outcome::Broken, Some(trouble)),
                None => (if has_failed { Outcome::Failed } else { Outcome::Passed }, None),
            };
        if report.message.is_some() {
            return Ok(distrusted(record, &seen));
        }

        let ran = FxHashSet::from_iter(seen.verdicts().map(|(name, ..)| name.to_owned()));
        // One that is due and is not run, though nothing fails, is no longer among the runner's.
        let is_there = |it: &Unit| {
            let is_listed = seen.listed.contains(&it.name) || unneeded.contains(&it.file);
            !is_whole || ran.contains(&it.name) || is_listed && (it.is_green() || has_failed)
        };
        traces.all.retain(|(is_test, _), it| !is_test || is_there(&it.unit));
        seen.apply(&mut traces, started);
        let is_traced = |name: &String| traces.all.contains_key(&(true, name.clone()));
        report.tests.retain(|it| is_traced(&it.name));
        let is_complete = is_whole && (!has_failed || seen.listed.iter().all(is_traced));
        let contents = changed_meanwhile(present, &seen)?;
        Ok(Record { is_complete, ..traces.pack(&record, present, &contents) })
    }
}

fn plan(
    forecast: &SuiteReport,
    selection: &Selection,
    collects_all: bool,
    present: &Present,
) -> Plan {
    let all = forecast.tests.iter().zip(selection.tests());
    let all = all.map(|(result, (_, unit))| (result.reason.is_some(), unit));
    let [due, rested] =
        [true, false].map(|wanted| all.clone().filter(move |it| it.0 == wanted).map(|it| it.1));
    let needed = FxHashSet::from_iter(due.clone().map(|it| &it.file));
    let files = FxHashSet::from_iter(rested.clone().map(|it| &it.file));
    let unneeded = files.difference(&needed).filter(|it| !collects_all && !it.is_empty());
    Plan {
        root: present.root().to_owned(),
        skip: rested.map(|it| it.name.clone()).collect(),
        first: due.filter(|it| it.has_failed).map(|it| it.name.clone()).collect(),
        unneeded: unneeded.map(|it| it.to_string()).collect(),
        ..Plan::default()
    }
}
