//! `jackstay test`. A model reads its summary, so that is the same on a terminal and in a pipe.

pub mod suspects;
pub mod trace;

use std::process::ExitCode;

use jackstay_engine::{
    Environment, Runner, SuiteOutcome, SuiteReport, TestReport, TestRequest, TestResult,
    TestTreatment, test,
};
use jackstay_model::text::printable;

use super::facts::counted;
use super::{current_dir, one_of, site};
use crate::error::{BAD_INPUT, Error, FINDING, INTERRUPTED};
use crate::terminal::{Format, GREEN, RED, Terminal, YELLOW};

pub const HELP: &str = "\
Examples:
  jackstay test                       Run what has been reached since the last run
  jackstay test --why test_total      Say whether a test would run, and why
  jackstay test -- -n auto            Pass arguments on to the runner

Exits with 3 if a test fails or the tests do not build, and with 2 if a runner is missing.";

/// The summary names this many of each sort, and `--json` all.
const MOST_NAMED: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// Run every test
    #[arg(long)]
    all: bool,
    /// Also run the tests whose traces were imported, or are not whole
    #[arg(long)]
    trace: bool,
    /// List the tests that would run, and run none
    #[arg(long)]
    dry_run: bool,
    /// Say why the tests with this in their names would run or not, and run none
    #[arg(long, value_name = "TEST")]
    why: Option<String>,
    /// Send the runner's own output to stderr
    #[arg(long)]
    brief: bool,
    /// Use only this runner
    #[arg(long, ignore_case = true, value_parser = one_of(&Runner::ALL, Runner::name))]
    runner: Option<Runner>,
    /// For the runner, which is started in its project's folder
    #[arg(last = true, value_name = "RUNNER ARGS")]
    arguments: Vec<String>,
}

pub fn run(
    Arguments { all, trace, dry_run, why, brief, runner, arguments }: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let is_json = terminal.format() == Format::Json;
    let request = TestRequest {
        is_for_all: all,
        retraces: trace,
        is_dry: dry_run || why.is_some(),
        runner,
        arguments,
        keeps_stdout: is_json || brief,
        ..TestRequest::default()
    };
    terminal.interrupt_through(&request.interrupt)?;
    let mut report = test(&request, &site(env)?, &current_dir()?)?;
    if let Some(name) = &why {
        narrow(&mut report, name)?;
    }
    match (is_json, why) {
        (true, _) => terminal.json(&report)?,
        (_, Some(_)) => list(&report, |_| true, terminal)?,
        _ if dry_run => {
            list(&report, |it| it.treatment == TestTreatment::Due, terminal)?;
            summarise(&report, terminal)?;
        }
        _ => {
            summarise(&report, terminal)?;
            conclude(&report, terminal)?;
        }
    }
    for suite in report.suites.iter().filter(|_| !is_json) {
        match (&suite.message, suite.fix.as_deref()) {
            (Some(message), fix) if message.starts_with(&suite.to_string()) => {
                terminal.error(message, &[], fix)
            }
            (Some(message), fix) => terminal.error(&format!("{suite}: {message}"), &[], fix),
            (None, fix) => fix.into_iter().for_each(|it| terminal.warn(it)),
        }
    }
    let code = |it: &SuiteReport| match it.outcome {
        SuiteOutcome::Passed | SuiteOutcome::Planned => 0,
        SuiteOutcome::Unusable => BAD_INPUT,
        SuiteOutcome::Failed | SuiteOutcome::Broken => FINDING,
        SuiteOutcome::Interrupted => INTERRUPTED,
    };
    Ok(report.suites.iter().map(code).max().unwrap_or_default().into())
}

fn tests(report: &TestReport) -> impl Iterator<Item = &TestResult> {
    report.suites.iter().flat_map(|it| &it.tests)
}

/// To the tests that end with `name`, or else to those that have it.
fn narrow(report: &mut TestReport, name: &str) -> Result<(), Error> {
    let is_end = |it: &TestResult| {
        let before = it.name.strip_suffix(name);
        before.is_some_and(|it| it.is_empty() || it.ends_with([':', '/']))
    };
    let has_end = tests(report).any(is_end);
    let is_meant = |it: &TestResult| if has_end { is_end(it) } else { it.name.contains(name) };
    report.suites.iter_mut().for_each(|it| it.tests.retain(is_meant));
    if tests(report).next().is_none() && report.suites.iter().all(|it| it.message.is_none()) {
        return Err(Error::bad_input(
            format!("no traced test has `{name}` in its name; a test with no trace always runs"),
            "`jackstay test --dry-run --all` lists them; in JavaScript a test is a file",
        ));
    }
    Ok(())
}

fn list(
    report: &TestReport,
    is_shown: impl Fn(&TestResult) -> bool,
    terminal: &Terminal,
) -> Result<(), Error> {
    terminal.table(tests(report).filter(|it| is_shown(it)).map(|it| {
        let (word, reason) = match &it.reason {
            Some(reason) => ("run", reason.as_str()),
            None => ("replay", "it passed, and nothing that it reaches has changed"),
        };
        [word, &it.name, reason].map(str::to_owned)
    }))
}

fn tally(suite: &SuiteReport) -> String {
    use TestTreatment::*;
    let [passed, failed, replayed, due] = [Passed, Failed, Replayed, Due].map(|it| suite.count(it));
    match suite.outcome {
        SuiteOutcome::Planned if suite.tests.is_empty() => "all would run: none has a trace".into(),
        SuiteOutcome::Planned => {
            let new = if suite.seeks_new_tests { ", and any that are new" } else { "" };
            format!("{} would run{new}; {replayed} would be replayed", counted(due, "test"))
        }
        _ => {
            let left = if due > 0 { format!(", {due} not run") } else { String::new() };
            let ran = counted(passed + failed, "test");
            format!("ran {ran} ({failed} failed), replayed {replayed}{left}")
        }
    }
}

fn summarise(report: &TestReport, terminal: &Terminal) -> Result<(), Error> {
    let name_some = |style, label: &str, names: Vec<String>| {
        let label = terminal.paint(style, label);
        for name in names.iter().take(MOST_NAMED) {
            terminal.verbatim(format_args!("{label} {}", printable(name)))?;
        }
        match names.len().saturating_sub(MOST_NAMED) {
            0 => Ok(()),
            more => terminal.verbatim(format_args!("{label} {more} more")),
        }
    };
    let names = |is_it: fn(&&TestResult) -> bool| tests(report).filter(is_it).map(|it| &it.name);
    let failed = names(|it| it.treatment == TestTreatment::Failed);
    name_some(RED, "failed:", failed.cloned().collect())?;
    let flaky = names(|it| it.is_nondeterministic);
    let flaky = flaky.map(|it| format!("{it} had the opposite verdict on the same code"));
    name_some(YELLOW, "nondeterministic:", flaky.collect())?;
    let unreached = report.unreached.iter();
    let unreached = unreached.map(|it| format!("{} ({}:{})", it.name, it.path, it.line));
    name_some(YELLOW, "no test reaches:", unreached.collect())?;
    let mut finished = report.suites.iter().filter(|it| it.message.is_none());
    finished.try_for_each(|it| terminal.verbatim(printable(&format!("{it}: {}", tally(it)))))
}

/// The guard reads this line where a host gives no exit status.
fn conclude(report: &TestReport, terminal: &Terminal) -> Result<(), Error> {
    let (style, word) = if report.passed { (GREEN, "ok") } else { (RED, "FAILED") };
    terminal.verbatim(format_args!("jackstay test: {}", terminal.paint(style, word)))?;
    if let Some(first) = tests(report).find(|it| it.treatment == TestTreatment::Failed) {
        let name = shlex::try_quote(&first.name).unwrap_or_default();
        terminal.hint(&format!("`jackstay suspects {name}` says what has changed in its reach"));
    }
    Ok(())
}
