//! A scar with its past: the days on which it caught calls, and how its cassettes were made.

use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::cassettes::{Shrinking, shrinking_of_test};
use crate::scars::{hit_times, read_cassette};
use crate::{ScarDetail, ScarError, show_scar};

const DAY_MS: i64 = 24 * 60 * 60 * 1000;
const DAYS: usize = 30;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ScarStory {
    pub detail: ScarDetail,
    /// The last thirty, oldest first.
    pub days: Vec<Day>,
    /// One for each of its tests. None where the cassette is damaged.
    pub cassettes: Vec<Option<Shrinking>>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Day {
    /// Milliseconds since the Unix epoch.
    pub start: i64,
    pub hits: usize,
}

/// Days begin at the reader's midnight, who is `minutes_east` of UTC.
pub fn scar_story(id: &str, minutes_east: i16, site: &Site) -> Result<ScarStory, ScarError> {
    let detail = show_scar(id, site)?;
    let (scar, shift) = (&detail.scar.known.scar, i64::from(minutes_east) * 60_000);
    let day_of = |time: u64| (time as i64).saturating_add(shift).div_euclid(DAY_MS);
    let first = day_of(jackstay_journal::now()) + 1 - DAYS as i64;
    let day = |number| Day { start: (first + number) * DAY_MS - shift, hits: 0 };
    let mut days = Vec::from_iter((0..DAYS as i64).map(day));
    for time in hit_times(&scar.id, site) {
        let day = usize::try_from(day_of(time) - first).ok().and_then(|at| days.get_mut(at));
        day.into_iter().for_each(|it| it.hits += 1);
    }
    let cassettes = scar.tests.iter().map(|test| {
        Some(shrinking_of_test(read_cassette(&test.cassette).ok()?, &test.admission.cause, site))
    });
    Ok(ScarStory { cassettes: cassettes.collect(), days, detail })
}
