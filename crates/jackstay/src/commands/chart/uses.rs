//! `jackstay uses`

use std::process::ExitCode;

use jackstay_engine::{Environment, UsesReport, uses};

use crate::commands::facts::counted;
use crate::commands::{current_dir, site};
use crate::error::Error;
use crate::terminal::{BOLD, Format, Terminal};

/// On a terminal, unless `--possible` is given.
const POSSIBLE_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Arguments {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    name: String,
    /// Also list the users of the users, to this depth
    #[arg(long, short, default_value_t = 1, value_parser = clap::value_parser!(u16).range(1..))]
    depth: u16,
    /// Go no deeper once a level has more definitions than this
    #[arg(long, value_name = "N", default_value_t = 2000)]
    budget: usize,
    /// On a terminal, list every possible use and every test, not only the first few
    #[arg(long)]
    possible: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (site, cwd) = (site(env)?, current_dir()?);
    let report = terminal.during("reading the code", || {
        uses(&arguments.name, arguments.depth.into(), arguments.budget, &site, &cwd)
    })?;
    super::warn_of(&report.syntax_errors, terminal);
    match terminal.format() {
        Format::Json => terminal.json(&report)?,
        Format::Records => records(&report, terminal)?,
        Format::Person => show(&report, arguments.possible, terminal)?,
    }
    if report.is_over_budget && terminal.format() != Format::Json {
        let (depth, left) = (report.complete_to, report.frontier.len());
        terminal.warn(&format!(
            "complete to depth {depth} only: the frontier has {left} definitions; raise --budget"
        ));
    } else if report.uses.is_empty()
        && report.overrides.is_empty()
        && terminal.format() == Format::Records
    {
        terminal.hint(&format!("nothing is bound to {}", report.target.name));
    }
    if report.skipped_files > 0 && terminal.format() != Format::Json {
        let files = counted(report.skipped_files, "file");
        terminal.hint(&format!(
            "uses in {files} that the chart skips are not seen; `jackstay chart survey` lists them"
        ));
    }
    Ok(ExitCode::SUCCESS)
}

fn records(report: &UsesReport, terminal: &Terminal) -> Result<(), Error> {
    let bound = report.uses.iter().map(|it| {
        let (place, depth) = (format!("{}:{}", it.path, it.line), it.depth.to_string());
        let grade = format!("{}{}", it.grade.name(), if it.is_stale { ",stale" } else { "" });
        [&*grade, &depth, &place, it.role.name(), &it.user, &it.of].map(str::to_owned)
    });
    let possible = report.possible.iter().map(|it| {
        ["possible", "1", &format!("{}:{}", it.path, it.line), it.role.name(), &it.user, it.cause]
            .map(str::to_owned)
    });
    let overrides = report.overrides.iter().map(|it| {
        ["modeled", "1", &it.place(), "override", &it.name, &report.target.name].map(str::to_owned)
    });
    let observed = report.observed.iter().map(|it| {
        let place = format!("{}:{}", it.path, it.line);
        [it.grade.name(), "1", &place, "test", &it.test, &report.target.name].map(str::to_owned)
    });
    terminal.records(bound.chain(overrides).chain(observed).chain(possible))?;
    let frontier = report.frontier.iter().filter(|_| report.is_over_budget);
    terminal.records(
        frontier.map(|name| ["frontier".to_owned(), report.complete_to.to_string(), name.clone()]),
    )
}

fn show(report: &UsesReport, shows_all: bool, terminal: &Terminal) -> Result<(), Error> {
    let UsesReport { target, uses, possible, observed, .. } = report;
    let direct = counted(uses.iter().filter(|it| it.depth == 1).count(), "use");
    terminal.line(format_args!(
        "{} ({}): {direct}",
        terminal.paint(BOLD, &target.name),
        terminal.paint(Default::default(), &target.place())
    ))?;
    for level in uses.chunk_by(|a, b| a.depth == b.depth) {
        if level[0].depth > 1 {
            terminal.line(terminal.paint(BOLD, &format!("Depth {}", level[0].depth)))?;
        }
        terminal.table(level.iter().map(|it| {
            let through = if it.depth > 1 { format!(", of {}", it.of) } else { String::new() };
            let grade = format!("{}{}", it.grade.name(), if it.is_stale { ", stale" } else { "" });
            [
                format!("{}:{}", it.path, it.line),
                it.role.name().into(),
                grade,
                format!("in {}{through}", it.user),
            ]
        }))?;
    }
    terminal.table(
        report.overrides.iter().map(|it| [it.place(), "override".to_owned(), it.name.clone()]),
    )?;
    let shown = if shows_all { usize::MAX } else { POSSIBLE_SHOWN };
    if !observed.is_empty() {
        terminal
            .line(terminal.paint(BOLD, &format!("Tests seen to enter it: {}", observed.len())))?;
    }
    terminal.table(
        observed.iter().take(shown).map(|it| {
            [format!("{}:{}", it.path, it.line), it.grade.name().into(), it.test.clone()]
        }),
    )?;
    if !possible.is_empty() {
        terminal
            .line(terminal.paint(BOLD, &format!("Possible, by name alone: {}", possible.len())))?;
    }
    terminal.table(possible.iter().take(shown).map(|it| {
        [
            format!("{}:{}", it.path, it.line),
            it.role.name().into(),
            it.cause.into(),
            format!("in {}", it.user),
        ]
    }))?;
    if possible.len().max(observed.len()) > shown {
        terminal.hint("`--possible` lists them all");
    }
    Ok(())
}
