//! `cargo xtask bench`: times whole hook processes against their budgets.
//!
//! Every budget is a ratio to another process timed in turn with ours, so it holds on any machine.
//! The exceptions are the rate of an import and the time of a first checkpoint.
//! To measure something new, add it to [`rows::all`].
//!
//! Invariant: a time counts only if the hook gave the expected verdict and wrote its journal.

mod chart;
mod check;
mod checkpoints;
mod decisions;
mod fixtures;
mod hook;
mod import;
mod peers;
mod race;
mod report;
mod rows;
mod scars;
mod selection;
mod server;
mod shrink;
mod socket;
mod store;
mod survey;
mod viewer;

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};

use self::fixtures::{Fixtures, Place};
use self::hook::Hook;
use self::race::{Runner, race};
use self::report::Line;
use self::rows::{Baseline, Row, Verdict};
use crate::tools;

/// The share of the fastest peer's time that we may take.
const PEER_BUDGET: f64 = 0.5;

const EXIT_MISSED: u8 = 3;

/// What is not one call of the hook has a module of its own.
type Study = (&'static str, fn(&mut Fixtures) -> Result<Vec<Line>>);

const STUDIES: &[Study] = &[
    (checkpoints::NAME, checkpoints::measure),
    (scars::NAME, scars::measure),
    (shrink::NAME, shrink::measure),
    (chart::NAME, chart::measure),
    (check::NAME, check::measure),
    (selection::NAME, selection::measure),
    (selection::TRACING, selection::measure_tracing),
    (selection::OWN, selection::measure_own),
    (decisions::NAME, decisions::measure),
    (viewer::NAME, viewer::measure),
    (socket::NAME, socket::measure),
    (survey::NAME, survey::measure),
    (import::NAME, |fixtures| Ok(vec![import::measure(fixtures)?])),
];

pub fn run(arguments: &[String]) -> Result<ExitCode> {
    let Options { mut peers, only, skipped } = Options::parse(arguments)?;
    let is_wanted =
        |name: &str| name.contains(&only) && !skipped.iter().any(|it| name.contains(it));
    let rows: Vec<Row> = rows::all().into_iter().filter(|row| is_wanted(&row.name)).collect();
    let studies = Vec::from_iter(STUDIES.iter().filter(|(name, _)| is_wanted(name)));
    ensure!(!studies.is_empty() || !rows.is_empty(), "no row's name contains `{only}`");

    tools::require(&["git"])?;
    tools::build_release()?;
    if peers.is_empty() && !rows.is_empty() {
        peers.push(peers::install_default()?);
    }
    let mut bench = Bench { fixtures: Fixtures::new()?, peers };
    bench.check_peers()?;

    let mut lines = Vec::new();
    let mut measure_all = || {
        for row in &rows {
            eprintln!("timing {}", row.name);
            lines.extend(bench.measure(row).with_context(|| format!("in the row `{}`", row.name))?);
        }
        for (name, measure) in &studies {
            eprintln!("timing {name}");
            lines.extend(measure(&mut bench.fixtures).with_context(|| format!("in `{name}`"))?);
        }
        anyhow::Ok(())
    };
    // What was measured before a failure is still worth seeing.
    let outcome = measure_all();
    print!("{}", report::table(&lines));
    outcome?;
    Ok(if lines.iter().any(Line::fails) { EXIT_MISSED.into() } else { ExitCode::SUCCESS })
}

#[derive(Default)]
struct Options {
    peers: Vec<Hook>,
    only: String,
    skipped: Vec<String>,
}

impl Options {
    fn parse(arguments: &[String]) -> Result<Self> {
        let mut options = Self::default();
        for pair in arguments.chunks(2) {
            match pair {
                [flag, peer] if flag == "--peer" => options.peers.push(peers::parse(peer)?),
                [flag, text] if flag == "--only" => options.only.clone_from(text),
                [flag, text] if flag == "--skip" => options.skipped.push(text.clone()),
                _ => bail!(
                    "expected `--peer NAME=COMMAND`, `--only TEXT` or `--skip TEXT`, not `{}`",
                    pair.join(" ")
                ),
            }
        }
        Ok(options)
    }
}

struct Bench {
    fixtures: Fixtures,
    peers: Vec<Hook>,
}

impl Bench {
    /// A peer that was started wrongly would only be timed printing its usage.
    fn check_peers(&mut self) -> Result<()> {
        let row = rows::denial();
        for peer in &self.peers {
            let place = self.fixtures.place(row.project)?;
            peer.runner(&place, &row.action, Some(Verdict::Stop))().with_context(|| {
                format!("`{}` does not answer as a Claude Code guard", peer.name)
            })?;
        }
        Ok(())
    }

    fn measure(&mut self, row: &Row) -> Result<Vec<Line>> {
        let place = self.fixtures.place(row.project)?;
        let jackstay = Hook::jackstay(row.host)?;
        if row.stored_steps > 0 {
            jackstay.runner(&place, &row.action, Some(row.verdict))()?;
            store::fill(&place, row.stored_steps)?;
        }
        let mut lines = vec![self.against_baseline(&jackstay, row, &place)?];
        if let Some((arguments, budget)) = row.query {
            lines.push(self.query(row, arguments, budget, &place)?);
        }
        if row.has_peers {
            lines.extend(self.against_peers(&jackstay, row, &place)?);
        }
        Ok(lines)
    }

    fn against_baseline(&mut self, jackstay: &Hook, row: &Row, place: &Place) -> Result<Line> {
        let other_place = self.fixtures.place(row.project)?;
        let mut ours = jackstay.runner(place, &row.action, Some(row.verdict));
        let (name, baseline, rounds) = match row.baseline {
            Baseline::True => ("true", race::program(&other_place, "true", &[])?, 301),
            Baseline::GitStatus => {
                ("git status", race::program(&other_place, "git", &["status", "--porcelain"])?, 41)
            }
            Baseline::FewerSteps(steps) => {
                (0..steps).try_for_each(|_| ours().map(drop))?;
                let fresh = jackstay.runner(&other_place, &row.action, Some(row.verdict));
                ("new journal", fresh, 101)
            }
        };
        ours()?;
        let stored = place.state_bytes()?;
        let times = race(rounds, &mut [ours, baseline])?;
        ensure!(place.state_bytes()? != stored, "the hook wrote nothing to its journal");
        let line = Line::new(&row.name, times[0], (name, times[1]), row.budget);
        Ok(Line { is_binding: row.is_binding, ..line })
    }

    fn query(&mut self, row: &Row, arguments: &[&str], budget: f64, place: &Place) -> Result<Line> {
        let ours: Runner = Box::new(|| {
            let (time, answer) = race::succeed(place.jackstay().args(arguments))?;
            ensure!(!answer.is_empty(), "the query gave nothing");
            Ok(time)
        });
        let times = race(101, &mut [ours, race::program(place, "true", &[])?])?;
        let name = format!("{}, then `{}`", row.name, arguments.join(" "));
        Ok(Line::new(&name, times[0], ("true", times[1]), budget))
    }

    /// A race for each, since a heavy peer leaves the caches cold for whatever runs next.
    fn against_peers(&mut self, jackstay: &Hook, row: &Row, place: &Place) -> Result<Vec<Line>> {
        let mut races = Vec::new();
        for peer in &self.peers {
            let own_place = self.fixtures.place(row.project)?;
            let ours = jackstay.runner(place, &row.action, Some(row.verdict));
            races.push(race(61, &mut [ours, peer.runner(&own_place, &row.action, None)])?);
        }
        let fastest = races.iter().map(|times| times[1]).min();
        let lines = self.peers.iter().zip(races).map(|(peer, times)| Line {
            budget: (Some(times[1]) == fastest).then_some(PEER_BUDGET),
            ..Line::new(&row.name, times[0], (&peer.name, times[1]), PEER_BUDGET)
        });
        Ok(lines.collect())
    }
}
