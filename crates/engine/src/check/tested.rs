//! What the traces of `jackstay test` say of a change.

use jackstay_chart::facts::Kind;
use jackstay_chart::{Def, Grade, Store};
use jackstay_model::text::counted;
use jackstay_review::{Evidence, Finding, FindingKind, Level, Review};
use jackstay_testing::{Evidence as Traces, Outdated, Present};
use jackstay_worktree::Site;

use crate::chart::ChartError;
use crate::testing::{edited, name_in_file};

/// A finding gives this many of its tests as evidence.
const TESTS_SHOWN: usize = 10;

#[derive(Default)]
pub(super) struct Tested {
    pub findings: Vec<Finding>,
    /// The edited definitions in languages that have no traces.
    pub untraced: Vec<Def>,
}

/// Traces are of the worktree, so they say nothing of another head.
pub(super) fn check(
    review: &mut Review,
    is_of_worktree: bool,
    store: &Store,
    site: &Site,
) -> Result<Tested, ChartError> {
    let chart = review.new.chart;
    let is_code = |def: &Def| {
        chart.definition(*def).is_some_and(|it| !matches!(it.kind(), Kind::Module | Kind::Impl))
    };
    let edited = Vec::from_iter(edited(review.differences()).filter(is_code));
    let traces = (is_of_worktree && review.has_changed_files()).then(|| Traces::load(site));
    let Some(traces) = traces.filter(|it| !it.is_empty()) else {
        return Ok(Tested { findings: Vec::new(), untraced: edited });
    };
    let present = Present::with_chart(site, store, chart)?;
    let outdated = traces.outdated(&present)?;
    let mut findings = Vec::from_iter(outdated.iter().filter_map(stale));
    let is_up_to_date = findings.is_empty();
    let (traced, untraced): (Vec<_>, _) =
        edited.into_iter().partition(|def| traces.covers(chart.path(def.file)));
    for def in traced {
        let (path, name) = (chart.path(def.file), name_in_file(chart, def));
        if traces.reaches(path, &name, &present)? == Some(false) {
            let text = format!("no test reaches `{}`", review.new.qualified_name(def));
            let finding = Finding::new(FindingKind::Untested, Evidence::at_def(chart, def, text));
            // A test that has yet to run again may reach what is new.
            let is_sure = is_up_to_date || review.older(def).is_some();
            findings.push(finding.graded(Grade::Observed).or_only(is_sure, Level::Possible));
        }
    }
    Ok(Tested { findings, untraced })
}

fn stale(Outdated { runner, tests }: &Outdated) -> Option<Finding> {
    let evidence = tests.iter().take(TESTS_SHOWN).map(|it| Evidence {
        path: it.path.clone(),
        line: it.line,
        text: format!("`{}`: {}", it.name, it.reason),
    });
    let evidence = Vec::from_iter(evidence);
    let (first, count) = (tests.first()?, counted(tests.len(), &format!("{} test", runner.name())));
    let name = &first.name;
    let text = if tests.iter().all(|it| it.has_failed) {
        format!("{count} failed on this code, such as `{name}`; see `jackstay suspects`")
    } else {
        format!("{count} with no pass on this code, such as `{name}`; run `jackstay test`")
    };
    let finding = Finding::new(FindingKind::StaleVerdict, Evidence { text, ..evidence[0].clone() });
    Some(finding.graded(Grade::Observed).because(evidence))
}
