//! What admitting a cassette needs of scars and of the journal.

use jackstay_journal::redactor;
use jackstay_replay::{Cassette, Scrubber};
use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{Embedded, Monitor, Rule, Scar};
use jackstay_worktree::Site;

use super::backtest::backtest;
use super::past::{PastCall, map_runs};
use super::propose::{Refusal, refusal};

/// How many recorded runs use the rule's tools and keep the rule.
pub(crate) fn clean_runs(rule: &Rule, site: &Site) -> usize {
    let is_clean = |calls: &[PastCall]| {
        let (mut monitor, mut is_related) = (Monitor::new(rule), false);
        for call in calls {
            let attempt = call.attempt(site);
            if monitor.judge(&attempt).is_some() {
                return false;
            } else if call.has_run() {
                is_related = is_related || rule.concerns(&attempt);
                monitor.note(&attempt, call.ending().as_ref());
            }
        }
        is_related && monitor.finish(None).is_none()
    };
    map_runs(site, is_clean).into_iter().filter(|it| *it).count()
}

/// Why the hooks should not enforce it. Its cassette stands in for a mistake in the journal.
pub(crate) fn live_refusal(scar: &Scar, site: &Site) -> Option<Refusal> {
    refusal(&Scar { preventive: true, ..scar.clone() }, &backtest(&scar.rule, site), site)
}

pub(crate) fn read_cassette(embedded: &Embedded) -> Result<Cassette, Problem> {
    Cassette::parse(&embedded.json).map_err(|(line, message, _)| Problem {
        line: embedded.line + line.unwrap_or(1).saturating_sub(1),
        message,
        fix: "restore the file from git, or admit the cassette again".to_owned(),
    })
}

/// Cassettes that cannot be read, or that hold a secret.
pub(super) fn problems(scar: &Scar, site: &Site) -> Vec<Problem> {
    let check = |embedded: &Embedded| {
        let cassette = match read_cassette(embedded) {
            Ok(cassette) => cassette,
            Err(problem) => return Some(problem),
        };
        let mut scrubbed = cassette.clone();
        Scrubber::new(redactor(site)).cassette(&mut scrubbed);
        let changed = cassette.world.iter().zip(&scrubbed.world).position(|(a, b)| a != b);
        let place = changed.map_or("the task".to_owned(), |at| format!("entry {}", at + 1));
        (scrubbed != cassette).then(|| Problem {
            line: embedded.line,
            message: format!("{place} of this cassette holds a secret"),
            fix: "put a placeholder such as [redacted:000000ff] in its place, and rotate it".into(),
        })
    };
    let all = scar.tests.iter().flat_map(|test| [&test.cassette].into_iter().chain(&test.controls));
    all.filter_map(check).collect()
}
