//! `jackstay scar suggest`

use std::process::ExitCode;

use jackstay_engine::{Site, Suggestion, suggest_scars};
use jackstay_model::text::{printable, shorten};

use crate::commands::facts::counted;
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, Terminal};

const EVIDENCE_SHOWN: usize = 3;
const TEXT_BYTES: usize = 160;

pub fn run(site: &Site, terminal: &Terminal) -> Result<ExitCode, Error> {
    let found = terminal.during("reading the journal", || suggest_scars(site));
    match terminal.format() {
        Format::Json => terminal.json(&found)?,
        Format::Records => found.suggestions.iter().try_for_each(|it| records(it, terminal))?,
        Format::Person => found.suggestions.iter().try_for_each(|it| show(it, terminal))?,
    }
    terminal.hint(&match (found.calls, found.suggestions.len()) {
        (0, _) => {
            "the journal holds no calls yet; `jackstay import` brings in past sessions".into()
        }
        (calls, 0) => format!("nothing to suggest from {}", counted(calls, "call")),
        _ => "these are drafts, and nothing is stored until you run a draft's command".into(),
    });
    Ok(ExitCode::SUCCESS)
}

fn records(suggestion: &Suggestion, terminal: &Terminal) -> Result<(), Error> {
    let Suggestion { rule, runs, times, command, evidence, .. } = suggestion;
    terminal.record(&["draft", rule, &runs.to_string(), &times.to_string(), command])?;
    evidence.iter().try_for_each(|it| {
        let (step, said) = (it.step.short(), it.said.as_deref().unwrap_or_default());
        terminal.record(&["evidence", it.signal.name(), &step, &it.agent.host, &it.call, said])
    })
}

fn show(suggestion: &Suggestion, terminal: &Terminal) -> Result<(), Error> {
    let Suggestion { rule, runs, times, command, evidence, .. } = suggestion;
    let count = format!("{} in {}", counted(*times, "time"), counted(*runs, "run"));
    terminal.line(format_args!(
        "{}  {}",
        terminal.paint(BOLD, rule),
        terminal.paint(DIM, &count)
    ))?;
    for it in evidence.iter().take(EVIDENCE_SHOWN) {
        let label = format!("  {:<9} {} ", it.signal.name(), terminal.paint(DIM, &it.step.short()));
        terminal.hanging(&label, &printable(&shorten(&it.call, TEXT_BYTES)))?;
        if let Some(said) = &it.said {
            terminal.prose("    ", &format!("\"{}\"", shorten(said, TEXT_BYTES)))?;
        }
    }
    terminal.verbatim(format_args!("  {command}\n"))
}
