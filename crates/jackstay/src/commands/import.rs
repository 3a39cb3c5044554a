//! `jackstay import`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{Environment, ImportReport, ImportState, ImportedAgent, import};

use super::facts::counted;
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, GREEN, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A transcript, or a folder of them [default: this project's, from the hosts' own folders]
    #[arg(value_name = "FILE|DIR")]
    source: Option<PathBuf>,
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (site, cwd) = (super::site(env)?, super::current_dir()?);
    let source = arguments.source.as_deref();
    let report = terminal.during("reading transcripts", || import(&site, &cwd, source))?;
    match terminal.format() {
        Format::Json => return terminal.json(&report).map(|()| ExitCode::SUCCESS),
        Format::Records => report.agents.iter().try_for_each(|it| record(it, terminal))?,
        Format::Person => show(&report, terminal)?,
    }
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    terminal.hint(if report.agents.is_empty() {
        "no session of this project was found; name a file or a folder to import any other"
    } else {
        "`jackstay policy backtest` shows what the guard would have stopped"
    });
    Ok(ExitCode::SUCCESS)
}

fn record(it: &ImportedAgent, terminal: &Terminal) -> Result<(), Error> {
    let [prompts, calls, results] = [it.prompts, it.calls, it.results].map(|it| it.to_string());
    terminal.record(&[
        it.state.name(),
        &it.agent.host,
        &it.agent.session,
        it.agent.subagent.as_deref().unwrap_or_default(),
        &prompts,
        &calls,
        &results,
        &it.files.first().map(|file| file.to_string_lossy()).unwrap_or_default(),
    ])
}

fn show(report: &ImportReport, terminal: &Terminal) -> Result<(), Error> {
    let is_new = |it: &ImportedAgent| it.state <= ImportState::Updated;
    for it in &report.agents {
        let state = format!("{:9}", it.state.name());
        let role = if it.agent.subagent.is_some() { " (sub-agent)" } else { "" };
        let text = format!(
            "{:11} {:8.8} {}, {}{role}",
            it.agent.host,
            it.agent.session,
            counted(it.prompts, "prompt"),
            counted(it.calls, "call")
        );
        let state = terminal.paint(if is_new(it) { GREEN } else { DIM }, &state);
        terminal.line(format_args!("{state} {}", terminal.paint(Default::default(), &text)))?;
    }
    let (all, new) = (report.agents.len(), report.agents.iter().filter(|it| is_new(it)).count());
    terminal.line(
        terminal
            .paint(BOLD, &format!("{new} new or updated, {} already in the journal", all - new)),
    )
}
