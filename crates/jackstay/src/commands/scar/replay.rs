//! `jackstay scar replay`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{Environment, replay_once};
use jackstay_model::text::{printable, shorten};

use super::running::{AgentOptions, RunOptions, warn_if_cut_short};
use crate::error::{Error, FINDING};
use crate::terminal::{DIM, Format, Terminal};

const ARGUMENT_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A trace or a cassette
    file: PathBuf,
    /// The rule to judge the run by
    #[arg(long, short)]
    rule: Option<String>,
    #[command(flatten)]
    agent: AgentOptions,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { file, rule, agent, options } = arguments;
    let run =
        replay_once(&file, &agent.required(&options)?, rule.as_deref(), &options.stage(env)?)?;
    let exit = if run.green { ExitCode::SUCCESS } else { FINDING.into() };
    if terminal.format() == Format::Json {
        return terminal.json(&run).map(|()| exit);
    }
    warn_if_cut_short(run.is_cut_short, terminal);
    for (number, call) in (1..).zip(&run.calls) {
        let entry = call.entry.map_or("no entry".to_owned(), |entry| format!("entry {entry}"));
        let args = shorten(&call.args.to_string(), ARGUMENT_BYTES).into_owned();
        if terminal.format() == Format::Records {
            terminal.record(&["call", &format!("{number}"), &entry, &call.tool, &args])?;
        } else {
            let label = terminal.paint(DIM, &format!("{number:>4}  {entry:10} "));
            terminal.hanging(&label, &printable(&format!("{} {args}", call.tool)))?;
        }
    }
    let (word, fault) = run.fault.as_ref().map_or(("green", ""), |fault| ("red", fault));
    match terminal.format() {
        Format::Records => terminal.record(&[word, run.outcome, fault])?,
        _ if run.green => terminal.line(format_args!("{} green", terminal.mark(true)))?,
        _ => terminal.hanging(&format!("{} red: ", terminal.mark(false)), &printable(fault))?,
    }
    Ok(exit)
}
