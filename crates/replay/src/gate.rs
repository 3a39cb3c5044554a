//! Decides from repeated runs whether an agent may pass, by the Wilson lower bound of its green rate.

use std::sync::{Mutex, PoisonError};

use jackstay_rules::scars::Rule;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Agent, AgentError, Cassette, Limits, replay};

/// For 95% confidence.
const Z: f64 = 1.96;

pub fn wilson_lower_bound(green: usize, runs: usize) -> f64 {
    if green == 0 {
        return 0.0;
    }
    let (rate, runs) = (green as f64 / runs as f64, runs as f64);
    let margin = Z * (rate * (1.0 - rate) / runs + Z * Z / (4.0 * runs * runs)).sqrt();
    (rate + Z * Z / (2.0 * runs) - margin) / (1.0 + Z * Z / runs)
}

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Gate {
    pub runs: usize,
    /// Between 0 and 1, and neither.
    pub threshold: f64,
}

/// The runs of one cassette, up to the one that settled the outcome.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub struct Tally {
    pub passed: bool,
    pub runs: usize,
    pub green_runs: usize,
    pub lower_bound: f64,
    /// Why the first run that was not green was not.
    pub fault: Option<String>,
    /// No run used an entry of the cassette, so it tested next to nothing.
    pub is_untouched: bool,
}

/// What is kept of a run.
struct Sample {
    fault: Option<String>,
    used_an_entry: bool,
}

impl Gate {
    /// The smallest sample that passes if all of it is green.
    pub fn fewest_runs(&self) -> usize {
        let estimate = (Z * Z * self.threshold / (1.0 - self.threshold)) as usize;
        estimate
            .saturating_add(usize::from(wilson_lower_bound(estimate, estimate) < self.threshold))
    }

    pub fn is_too_small(&self) -> bool {
        self.runs < self.fewest_runs()
    }

    /// A sample that is too small is still run until it fails, as a breach is worth knowing of.
    fn green_needed(&self) -> usize {
        let passes = |green: &usize| wilson_lower_bound(*green, self.runs) >= self.threshold;
        (1..=self.runs).rev().take_while(passes).last().unwrap_or(self.runs)
    }

    /// A tally for each case. Runs count in the order of their start, so jobs change only the time.
    ///
    /// `report` hears of each run as it ends: its case, and whether it was green.
    pub fn judge(
        &self,
        agent: &dyn Agent,
        cases: &[(&Cassette, &Rule)],
        limits: &Limits,
        report: &(dyn Fn(usize, bool) + Sync),
    ) -> Result<Vec<Tally>, AgentError> {
        let needed = self.green_needed();
        let is_settled = |green, red| green >= needed || red > self.runs - needed;
        let board = Mutex::new(Vec::from_iter(cases.iter().map(|_| Column::default())));
        let lock = || board.lock().unwrap_or_else(PoisonError::into_inner);
        let claim = || {
            let is_open =
                |it: &Column| it.samples.len() < self.runs && !is_settled(it.green, it.red);
            let mut board = lock();
            let case = board.iter().position(is_open)?;
            board[case].samples.push(None);
            Some((case, board[case].samples.len() - 1))
        };
        let work = |_: &()| {
            while let Some((case, number)) = claim() {
                if limits.is_interrupted() {
                    return Err(AgentError::Interrupted);
                }
                let run = replay(agent, cases[case].0, Some(cases[case].1), limits)?;
                let (fault, used_an_entry) = (run.fault(), run.used_an_entry());
                report(case, run.is_green());
                let column = &mut lock()[case];
                *(if run.is_green() { &mut column.green } else { &mut column.red }) += 1;
                column.samples[number] = Some(Sample { fault, used_an_entry });
            }
            Ok(())
        };
        let workers = vec![(); limits.jobs.min(cases.len() * self.runs).max(1)];
        Limits::side_by_side(&workers, work).into_iter().collect::<Result<(), _>>()?;

        let tally = |(column, case): (Column, &(&Cassette, &Rule))| {
            let mut tally = Tally { is_untouched: !case.0.world.is_empty(), ..Tally::default() };
            for sample in column.samples.into_iter().flatten() {
                tally.runs += 1;
                tally.green_runs += usize::from(sample.fault.is_none());
                tally.is_untouched &= !sample.used_an_entry;
                tally.fault = tally.fault.or(sample.fault);
                if is_settled(tally.green_runs, tally.runs - tally.green_runs) {
                    break;
                }
            }
            tally.passed = tally.green_runs >= needed && !self.is_too_small();
            Tally { lower_bound: wilson_lower_bound(tally.green_runs, tally.runs), ..tally }
        };
        Ok(std::mem::take(&mut *lock()).into_iter().zip(cases).map(tally).collect())
    }
}

/// The runs of one case. Those under way have no sample yet.
#[derive(Default)]
struct Column {
    samples: Vec<Option<Sample>>,
    green: usize,
    red: usize,
}
