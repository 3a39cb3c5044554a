//! `test`, `suspects` and `trace`.

mod suspects;
mod traces;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use jackstay_chart::{Change, Chart, Def, Store, diff};
use jackstay_rules::Policy;
use jackstay_testing::{Evidence, Present, Run, Suite, TestError, find_suites};
pub use jackstay_testing::{
    Outcome as SuiteOutcome, Runner, SuiteReport, TestResult, Treatment as TestTreatment,
    wrap_test_binary,
};
use jackstay_worktree::{Site, real_path};
use schemars::JsonSchema;
use serde::Serialize;

pub use self::suspects::{BlamedSuspect, Suspects, suspects};
pub use self::traces::*;
use crate::chart::{ChartError, ask};

#[derive(Debug, Default)]
pub struct TestRequest {
    pub is_for_all: bool,
    pub retraces: bool,
    pub is_dry: bool,
    pub runner: Option<Runner>,
    pub arguments: Vec<String>,
    /// The runners' output goes to stderr.
    pub keeps_stdout: bool,
    /// Set by a signal.
    pub interrupt: Arc<AtomicBool>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TestReport {
    /// Every test has passed, now or on the same code before.
    pub passed: bool,
    pub suites: Vec<SuiteReport>,
    /// What has changed, since `HEAD` or since the last run, that no test was seen to reach.
    pub unreached: Vec<Unreached>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Unreached {
    pub name: String,
    pub path: String,
    pub line: u32,
}

impl From<TestError> for ChartError {
    fn from(error: TestError) -> Self {
        match error {
            TestError::Store(error) => error.into(),
            TestError::Unusable { message, fix } => Self::Untestable { message, fix },
            TestError::Io(error) => Self::Untestable {
                message: error.to_string(),
                fix: "check that the project, the cache and the temp folder can be written".into(),
            },
        }
    }
}

fn untestable(message: impl Into<String>, fix: impl Into<String>) -> ChartError {
    ChartError::Untestable { message: message.into(), fix: fix.into() }
}

pub fn test(request: &TestRequest, site: &Site, cwd: &Path) -> Result<TestReport, ChartError> {
    let TestRequest { is_for_all, retraces, is_dry, keeps_stdout, .. } = *request;
    let (arguments, interrupt) = (&request.arguments, &request.interrupt);
    let always = &Policy::load(site).tests_always_run;
    let run = Run { is_for_all, retraces, is_dry, arguments, always, keeps_stdout, interrupt };
    ask(site, |store| {
        let mut present = Present::new(site, store)?;
        let (chosen, mut suites) = (choose(find_suites(&present), request, site, cwd)?, Vec::new());
        for suite in &chosen {
            if suites.last().is_some_and(|it: &SuiteReport| it.starts_runner && !is_dry) {
                present = Present::new(site, store)?;
            }
            suites.push(run.suite(suite, &present)?);
            if suites.iter().any(|it| it.outcome == SuiteOutcome::Interrupted) {
                break;
            }
        }
        let is_settled = |it: &SuiteReport| match it.outcome {
            SuiteOutcome::Planned => it.count(TestTreatment::Replayed) > 0,
            outcome => matches!(outcome, SuiteOutcome::Passed | SuiteOutcome::Failed),
        };
        let has_news = suites.iter().any(|it| it.starts_runner || !it.changed.is_empty());
        let unreached = match has_news && suites.iter().all(is_settled) {
            true => unreached(&suites, &present, store, site)?,
            false => Vec::new(),
        };
        let passed = suites.iter().all(|it| it.outcome == SuiteOutcome::Passed);
        Ok(TestReport { passed, suites, unreached })
    })
}

fn choose(
    mut suites: Vec<Suite>,
    request: &TestRequest,
    site: &Site,
    cwd: &Path,
) -> Result<Vec<Suite>, ChartError> {
    let here = real_path(cwd);
    let here = here.strip_prefix(site.project()).unwrap_or("".as_ref());
    if let Some(runner) = request.runner {
        let is_like = |it: &Suite| it.runner.dialect() == runner.dialect();
        let is_found = suites.iter().any(|it| it.runner == runner);
        suites.retain(|it| if is_found { it.runner == runner } else { is_like(it) });
        if suites.is_empty() {
            suites.push(Suite::new(runner, &here.to_string_lossy()));
        }
        let others = suites.iter_mut().filter(|it| it.runner != runner);
        others.for_each(|it| *it = Suite::new(runner, &it.folder));
    }
    if suites.is_empty() {
        return Err(untestable(
            "no tests were found for cargo, pytest, vitest, jest or `node --test`",
            "if there are some, go to their project's folder and name the runner with `--runner`",
        ));
    } else if request.arguments.is_empty() || suites.len() == 1 {
        return Ok(suites);
    }
    // Arguments mean something to one runner only.
    let nearness = |it: &Suite| here.starts_with(&it.folder).then_some(it.folder.len());
    let (nearest, names) = (suites.iter().filter_map(nearness).max(), suites.iter());
    let names = Vec::from_iter(names.map(Suite::to_string)).join(", ");
    suites.retain(|it| nearest.is_some() && nearness(it) == nearest);
    match suites.len() {
        1 => Ok(suites),
        _ => Err(untestable(
            format!("the arguments could be for any of {names}"),
            "choose one with `--runner`, or go to its folder",
        )),
    }
}

/// Those whose code differs, as against only their names or places.
pub(crate) fn edited(differences: &[jackstay_chart::Difference]) -> impl Iterator<Item = Def> {
    let is_edit = |it: &Change| !matches!(it, Change::Renamed | Change::Moved);
    differences.iter().filter(move |it| it.changes.iter().any(is_edit)).filter_map(|it| it.new)
}

pub(crate) fn name_in_file(chart: &Chart, def: Def) -> String {
    chart.address(def).1.join(".")
}

fn unreached(
    suites: &[SuiteReport],
    present: &Present,
    store: &Store,
    site: &Site,
) -> Result<Vec<Unreached>, ChartError> {
    let mut changed = BTreeSet::from_iter(suites.iter().flat_map(|it| it.changed.clone()));
    if let Ok(old) = store.version("HEAD") {
        let chart = present.chart()?;
        let named = |def: Def| (chart.path(def.file).to_owned(), name_in_file(chart, def));
        changed.extend(edited(&diff(&old, chart).differences).map(named));
    }
    let mut found = Vec::new();
    if changed.is_empty() {
        return Ok(found);
    }
    let evidence = Evidence::load(site);
    for (path, name) in changed {
        if evidence.reaches(&path, &name, present)? == Some(false) {
            found.push(Unreached { line: present.line_of(&path, &name), name, path });
        }
    }
    found.sort_by(|a, b| (&a.path, a.line).cmp(&(&b.path, b.line)));
    Ok(found)
}
