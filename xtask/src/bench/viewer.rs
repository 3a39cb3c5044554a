//! Times the viewer in a real browser, on a long journal.

use std::time::Duration;

use anyhow::Result;
use jackstay_model::Action;

use super::fixtures::{Fixtures, Project};
use super::hook::{CLAUDE_CODE, Hook};
use super::report::Line;
use super::rows::Verdict;
use super::{race, store};
use crate::{browser, tools};

pub const NAME: &str = "the viewer";

const STEPS: u64 = 100_000;
const ROUNDS: usize = 5;

/// In the order in which the script prints their times.
const ROWS: [&str; 3] = [
    "viewer of 100,000 steps: from its start to the timeline",
    "viewer of 100,000 steps: opening a step",
    "viewer of 100,000 steps: a search through all",
];

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::Small)?;
    let action = Action::Shell { command: "cd src && npm test 2>&1 | tail -30".to_owned() };
    Hook::jackstay(CLAUDE_CODE)?.runner(&place, &action, Some(Verdict::Pass))()?;
    store::fill(&place, STEPS)?;
    let mut node = browser::node(&tools::target_dir().join("release/jackstay"))?;
    node.arg("timing.mjs").args([&place.project, &place.home]);
    let round = |_| Ok(serde_json::from_str(&race::succeed(&mut node)?.1)?);
    let mut rounds = (0..ROUNDS).map(round).collect::<Result<Vec<[f64; 3]>>>()?;
    let line = |(at, row): (usize, &str)| {
        rounds.sort_by(|a, b| a[at].total_cmp(&b[at]));
        let median = Duration::from_secs_f64(rounds[ROUNDS / 2][at] / 1000.0);
        Line::new(row, median, ("1 s", Duration::from_secs(1)), 1.0)
    };
    Ok(ROWS.into_iter().enumerate().map(line).collect())
}
