//! Prints one line for each check, and the totals.

use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;

use super::hosts::Host;

#[derive(Default)]
pub(super) struct Report {
    passed: AtomicUsize,
    failed: AtomicUsize,
}

/// The checks of one host in one situation.
pub(super) struct Checks<'a> {
    report: &'a Report,
    pub(super) host: &'static dyn Host,
    situation: &'static str,
}

impl Report {
    pub(super) fn of(&self, host: &'static dyn Host, situation: &'static str) -> Checks<'_> {
        Checks { report: self, host, situation }
    }

    pub(super) fn close(self) -> ExitCode {
        let (passed, failed) = (self.passed.into_inner(), self.failed.into_inner());
        println!("{passed} passed, {failed} failed");
        if failed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

impl Checks<'_> {
    /// A scenario that cannot get to its end counts as one failed check.
    pub(super) fn run(&self, scenario: impl FnOnce(&Checks) -> Result<()>) {
        if let Err(error) = scenario(self) {
            self.record("the run gets to its end", Err(error));
        }
    }

    pub(super) fn record(&self, claim: &str, outcome: Result<()>) {
        let (count, mark, detail) = match outcome {
            Ok(()) => (&self.report.passed, "ok", String::new()),
            Err(error) => (&self.report.failed, "FAIL", format!("\n{error:#}")),
        };
        count.fetch_add(1, Ordering::Relaxed);
        self.print(mark, &format!("{claim}{}", detail.trim_end().replace('\n', "\n     ")));
    }

    /// Says why a check does not apply. It counts neither way.
    pub(super) fn note(&self, text: &str) {
        self.print("note", text);
    }

    fn print(&self, mark: &str, text: &str) {
        println!("{mark:4} {:11} {}: {text}", self.host.name(), self.situation);
    }
}

pub(super) fn holds(is_so: bool, evidence: &str) -> Result<()> {
    anyhow::ensure!(is_so, "{evidence}");
    Ok(())
}
