//! `jackstay scar shrink`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{Environment, ShrinkProgress, ShrinkReport, ShrinkRequest, shrink_file};
use jackstay_model::text::{printable, shorten};

use super::running::{AgentOptions, RunOptions, warn_if_cut_short};
use crate::commands::facts::{counted, fact};
use crate::error::{Error, INTERRUPTED};
use crate::terminal::{BOLD, DIM, Format, Terminal};

const TEXT_BYTES: usize = 400;
const MOST_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace or a cassette
    file: PathBuf,
    /// The rule that the run breaks
    #[arg(long, short, value_name = "RULE", alias = "rule")]
    failure: String,
    /// Where the cassette goes
    #[arg(long, short, value_name = "FILE")]
    out: PathBuf,
    #[command(flatten)]
    agent: AgentOptions,
    /// A fixed agent that has to stay green on the result
    #[arg(long, value_name = "MODULE", conflicts_with = "good_cmd")]
    good: Option<String>,
    /// The same, as any program
    #[arg(long, value_name = "COMMAND")]
    good_cmd: Option<String>,
    /// Keep lines and sentences whole, which takes far fewer runs
    #[arg(long)]
    lines: bool,
    /// Run each cassette up to N times, for an agent that fails only now and then
    #[arg(long, value_name = "N", default_value_t = 1)]
    tries: usize,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { file, failure, out, agent, good, good_cmd, lines, tries, options } = arguments;
    let (agent, good) = (agent.spec(&options), options.spec(good, good_cmd));
    let request =
        ShrinkRequest { file, rule: failure, agent, good, tries, keeps_lines: lines, out };
    let mut progress = terminal.progress();
    let mut show = |ShrinkProgress { stage, oracle_calls, size }| {
        progress.show(|| {
            format!(
                "removing {stage}: {} entries and {} bytes after {oracle_calls} runs",
                size.entries, size.bytes
            )
        });
    };
    let report = shrink_file(&request, &options.stage(terminal, env)?, &mut show);
    drop(progress);
    let report = report?;
    match terminal.format() {
        Format::Json => terminal.json(&report)?,
        Format::Records => records(&report, terminal)?,
        Format::Person => tell(&report, terminal)?,
    }
    warn_if_cut_short(report.is_cut_short && terminal.format() != Format::Json, terminal);
    if terminal.format() != Format::Json {
        report.warnings.iter().for_each(|warning| terminal.warn(warning));
    }
    if report.is_interrupted {
        terminal.warn("interrupted; the file has the best so far, and can be shrunk further");
        return Ok(INTERRUPTED.into());
    }
    if request.agent.is_some() {
        terminal.hint(
            "`jackstay scar admit FILE --rule RULE --bad AGENT --good AGENT` makes a scar of it",
        );
    }
    Ok(ExitCode::SUCCESS)
}

fn records(report: &ShrinkReport, terminal: &Terminal) -> Result<(), Error> {
    let ShrinkReport { before, after, oracle_calls, .. } = report;
    terminal.record(&["failure", &report.failure])?;
    terminal.record(&["entries", &before.entries.to_string(), &after.entries.to_string()])?;
    terminal.record(&["bytes", &before.bytes.to_string(), &after.bytes.to_string()])?;
    terminal.record(&["oracle calls", &oracle_calls.to_string()])?;
    for kept in &report.entries {
        terminal.record(&[
            "kept",
            &kept.entry.to_string(),
            &kept.tool,
            &shorten(&kept.args.to_string(), TEXT_BYTES),
        ])?;
    }
    for (cause, line) in
        report.cause.iter().flat_map(|it| it.lines.iter().map(move |line| (it, line)))
    {
        let (entry, number) = (cause.entry.to_string(), line.number.to_string());
        terminal.record(&["cause", &entry, &cause.tool, &cause.pointer, &number, &line.text])?;
    }
    terminal.record(&["wrote", &report.out.to_string_lossy()])
}

fn tell(report: &ShrinkReport, terminal: &Terminal) -> Result<(), Error> {
    let ShrinkReport { before, after, oracle_calls, .. } = report;
    fact(terminal, "Failure", &report.failure)?;
    fact(terminal, "Entries", &format!("{} to {}", before.entries, after.entries))?;
    for kept in report.entries.iter().take(MOST_SHOWN) {
        let text = format!("{} {}", kept.tool, shorten(&kept.args.to_string(), TEXT_BYTES));
        terminal
            .hanging(&terminal.paint(DIM, &format!("{:>14}  ", kept.entry)), &printable(&text))?;
    }
    let runs = counted(*oracle_calls, "run");
    fact(terminal, "Bytes", &format!("{} to {}, in {runs}", before.bytes, after.bytes))?;
    if let Some(cause) = &report.cause {
        let place = if cause.pointer.is_empty() {
            String::new()
        } else {
            format!(", in {}", cause.pointer)
        };
        fact(terminal, "Cause", &format!("entry {}, {}{place}", cause.entry, cause.tool))?;
        for line in cause.lines.iter().take(MOST_SHOWN) {
            let label = terminal.paint(DIM, &format!("{:>14}  ", format!("line {}", line.number)));
            terminal.hanging(&label, &terminal.paint(BOLD, &shorten(&line.text, TEXT_BYTES)))?;
        }
    }
    fact(terminal, "Wrote", &report.out.to_string_lossy())
}
