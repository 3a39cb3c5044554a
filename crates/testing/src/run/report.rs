//! What a run says of each suite and test.

use rustc_hash::FxHashMap;
use schemars::JsonSchema;
use serde::Serialize;

use crate::absorb::Seen;
use crate::selection::Selection;
use crate::suites::{Runner, Suite};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "SuiteOutcome")]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "TestTreatment")]
pub enum Treatment {
    Passed,
    Failed,
    Replayed,
    /// It would run, or was to and did not.
    Due,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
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

#[derive(Debug, Serialize, JsonSchema)]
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
    pub(super) fn new(suite: &Suite, outcome: Outcome) -> Self {
        Self {
            runner: suite.runner,
            folder: suite.folder.clone(),
            outcome,
            message: None,
            fix: None,
            starts_runner: false,
            seeks_new_tests: false,
            tests: Vec::new(),
            changed: Vec::new(),
        }
    }

    pub fn count(&self, treatment: Treatment) -> u32 {
        self.tests.iter().filter(|it| it.treatment == treatment).map(|it| it.count).sum()
    }

    /// Its tests are still those of `selection`, in their order.
    pub(super) fn note_verdicts(&mut self, seen: &Seen, selection: &Selection) {
        let tests = selection.tests().enumerate();
        let known = FxHashMap::from_iter(tests.map(|(at, (id, it))| (&*it.name, (at, id, it))));
        for (name, has_passed, count) in seen.verdicts() {
            let treatment = if has_passed { Treatment::Passed } else { Treatment::Failed };
            let (name, reason) = (name.to_owned(), Some("it has no trace".to_owned()));
            let Some(&(at, id, before)) = known.get(&*name) else {
                let is_nondeterministic = false;
                self.tests.push(TestResult { name, treatment, count, reason, is_nondeterministic });
                continue;
            };
            let test = &mut self.tests[at];
            (test.treatment, test.count) = (treatment, count);
            test.is_nondeterministic =
                selection.staleness(id).is_none() && before.has_failed == has_passed;
        }
    }
}
