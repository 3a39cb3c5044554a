//! `jackstay try`

use std::io::Read;
use std::process::ExitCode;

use jackstay_engine::{Environment, Trial, try_command};
use jackstay_model::limits::PAYLOAD_BYTES;
use jackstay_model::text::printable;

use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

/// More would scroll the verdict off the screen.
const EFFECTS_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Arguments {
    /// The shell command, quoted as one word; `-` reads it from stdin
    command: String,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let command = if arguments.command == "-" { read_stdin(terminal)? } else { arguments.command };
    let trial = try_command(command, env, &super::current_dir()?);
    match terminal.format() {
        Format::Person => show(&trial, terminal)?,
        Format::Records => list(&trial, terminal)?,
        Format::Json => terminal.json(&trial)?,
    }
    trial.warnings.iter().for_each(|warning| terminal.warn(warning));
    if let Some(objection) = trial.objections.strictest() {
        terminal.hint(&format!("`jackstay explain {}` says more", objection.rule));
    }
    Ok(exit_code(trial.stopped))
}

/// Input past the limit is not read: what came before it is already too long to pass.
fn read_stdin(terminal: &Terminal) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read =
        terminal.input().and_then(|it| it.take(PAYLOAD_BYTES as u64).read_to_end(&mut bytes));
    read.map_err(|error| {
        Error::bad_input(format!("cannot read stdin: {error}"), "give the command as an argument")
    })?;
    String::from_utf8(bytes).map_err(|error| {
        Error::bad_input(format!("stdin is not UTF-8: {error}"), "give the command as UTF-8 text")
    })
}

fn show(trial: &Trial, terminal: &Terminal) -> Result<(), Error> {
    if trial.objections.strictest().is_none() {
        let note = terminal.paint(DIM, "no rule objects; the agent's own permissions still apply");
        terminal.line(format_args!("{} {note}", terminal.verdict("pass")))?;
    }
    for objection in trial.objections.objections() {
        let level = terminal.verdict(&objection.level.to_string());
        terminal.line(format_args!("{level} {}", terminal.paint(BOLD, &objection.rule)))?;
        terminal.prose("        ", &objection.reason)?;
        terminal
            .prose("        ", &format!("{}: {}", objection.advice_label(), objection.instead))?;
    }
    let heading = if trial.effects.is_empty() { "No effects" } else { "Effects" };
    terminal.line(format_args!("\n{}", terminal.paint(BOLD, heading)))?;
    for effect in trial.effects.iter().take(EFFECTS_SHOWN) {
        terminal.line(format_args!("  {}", printable(&effect.kind.to_string())))?;
    }
    match trial.effects.len().saturating_sub(EFFECTS_SHOWN) + trial.effects_omitted {
        0 => Ok(()),
        more => terminal.line(terminal.paint(DIM, &format!("  and {more} more; see --json"))),
    }
}

fn list(trial: &Trial, terminal: &Terminal) -> Result<(), Error> {
    terminal.record(&["verdict", &trial.verdict])?;
    for objection in trial.objections.objections() {
        let level = objection.level.to_string();
        terminal.record(&[
            "objection",
            &level,
            &objection.rule,
            &objection.reason,
            &objection.instead,
        ])?;
    }
    for effect in &trial.effects {
        terminal.record(&["effect", &effect.kind.to_string()])?;
    }
    match trial.effects_omitted {
        0 => Ok(()),
        omitted => terminal.record(&["omitted", &omitted.to_string()]),
    }
}
