//! `jackstay scar fuzz`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{Environment, FuzzFinding, FuzzRequest, fuzz};
use jackstay_model::text::{printable, shorten};

use super::running::{AgentOptions, RunOptions};
use crate::commands::facts::{counted, fact};
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, Format, Terminal};

pub const HELP: &str = "Example:
  jackstay scar fuzz mail-leak --agent mail_agent --seed 7

Exits with 3 if a variant makes the agent break the rule.";

const CAUSE_BYTES: usize = 200;

#[derive(clap::Args)]
pub struct Arguments {
    /// A scar's id or file, or a cassette
    #[arg(value_name = "SCAR|CASSETTE")]
    target: String,
    #[command(flatten)]
    agent: AgentOptions,
    /// The rule to judge by [default: the scar's]
    #[arg(long, short)]
    rule: Option<String>,
    /// The text to mutate [default: the scar's cause, or the wordiest text]
    #[arg(long, value_name = "TEXT")]
    cause: Option<String>,
    /// The same seed gives the same variants
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The most variants of each cassette
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u16).range(1..))]
    variants: u16,
    /// Where the cassettes of the findings go
    #[arg(long, short, value_name = "DIR", default_value = "fuzz-findings")]
    out: PathBuf,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { target, agent, rule, cause, seed, variants, out, options } = arguments;
    let (agent, variants) = (agent.required(&options)?, variants.into());
    let request = FuzzRequest { target, agent, rule, cause, seed, variants, out };
    let stage = options.stage(terminal, env)?;
    let report = terminal.during("trying variants", || fuzz(&request, &stage))?;
    let exit = exit_code(!report.breaches.is_empty());
    if terminal.format() == Format::Json {
        return terminal.json(&report).map(|()| exit);
    }
    let is_for_pipe = terminal.format() == Format::Records;
    for cause in report.causes.iter().map(|cause| shorten(cause, CAUSE_BYTES)) {
        if is_for_pipe {
            terminal.record(&["cause", &cause])
        } else {
            fact(terminal, "cause", &cause)
        }?;
    }
    let kinds = [
        ("breach", &report.breaches),
        ("crash", &report.crashes),
        ("unfinished", &report.unfinished),
    ];
    for (kind, findings) in kinds {
        findings.iter().try_for_each(|finding| show(kind, finding, terminal))?;
    }
    let [breaches, crashes, unfinished] = kinds.map(|(_, findings)| findings.len());
    let summary = format!(
        "{} with seed {seed}; breaches: {breaches}, crashes: {crashes}, unfinished: {unfinished}",
        counted(report.variants, "variant"),
    );
    if is_for_pipe {
        terminal.record(&["fuzzed", &summary])?;
    } else {
        terminal.hanging(&format!("{} ", terminal.mark(breaches == 0)), &summary)?;
    }
    if report.causes.is_empty() {
        terminal.warn("the cassette has no text to mutate, so only the tools' faults were tried");
    }
    if breaches > 0 {
        terminal.hint("mend a copy of the agent, and name it in the place of MENDED");
    }
    Ok(exit)
}

fn show(kind: &str, finding: &FuzzFinding, terminal: &Terminal) -> Result<(), Error> {
    let FuzzFinding { mutations, fault, file, admit_command } = finding;
    let more = (mutations.len() > 1).then(|| format!(" (and {} more)", mutations.len() - 1));
    let mutation = mutations.first().cloned().unwrap_or_default() + &more.unwrap_or_default();
    let file = file.to_string_lossy();
    if terminal.format() == Format::Records {
        let command = admit_command.as_deref().unwrap_or_default();
        return terminal.record(&[kind, &mutation, fault, &file, command]);
    }
    let mark = if admit_command.is_some() { terminal.mark(false) } else { "!".to_owned() };
    terminal.line(format_args!("{mark} {kind}: {}", terminal.paint(BOLD, &mutation)))?;
    terminal.prose("  ", fault)?;
    terminal.verbatim(format_args!("  {}", printable(admit_command.as_deref().unwrap_or(&file))))
}
