//! `jackstay status` and `jackstay statusline`

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use jackstay_engine::{Counts, Environment, Status, status, status_line};
use jackstay_model::Outcome;

use super::facts::{counted, fact, time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

/// Far more than any host sends.
const INPUT_BYTES: u64 = 1 << 20;

pub fn run(terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let status = status(env, &super::current_dir()?);
    match terminal.format() {
        Format::Person => show(&status, terminal)?,
        Format::Records => list(&status, terminal)?,
        Format::Json => terminal.json(&status)?,
    }
    if status.installed.is_empty() {
        terminal.hint("no host has the hook; run `jackstay setup`");
    }
    Ok(ExitCode::SUCCESS)
}

/// It never fails, since a host would show the failure in place of the line.
pub fn run_line(terminal: &Terminal, env: &Environment) -> ExitCode {
    let mut input = Vec::new();
    if !io::stdin().is_terminal() {
        let _ = io::stdin().take(INPUT_BYTES).read_to_end(&mut input);
    }
    let line = status_line(&String::from_utf8_lossy(&input), env, ".".as_ref());
    let idle = line.idle.as_ref().map(|cause| format!("; {cause}")).unwrap_or_default();
    let _ = match terminal.format() {
        Format::Json => terminal.json(&line),
        _ => terminal.verbatim(format_args!(
            "jackstay: {}, {} stopped{idle}",
            counted(line.counts.calls, "call"),
            line.counts.stopped()
        )),
    };
    ExitCode::SUCCESS
}

fn show(status: &Status, terminal: &Terminal) -> Result<(), Error> {
    fact(terminal, "Project", &status.project)?;
    super::posture::show(&status.posture, terminal)?;
    let installed = status.installed.join(", ");
    fact(terminal, "Installed in", if installed.is_empty() { "no host" } else { &installed })?;
    fact(terminal, "Recorded", &summary(&status.counts))?;
    status
        .by_host
        .iter()
        .try_for_each(|(host, counts)| fact(terminal, &format!("  {host}"), &summary(counts)))
}

fn summary(counts: &Counts) -> String {
    let Some(last_call) = counts.last_call else { return "no calls".to_owned() };
    let outcomes: Vec<_> =
        counts.by_outcome().map(|(it, count)| format!("{count} {}", word(it))).collect();
    let (calls, sessions) = (counted(counts.calls, "call"), counted(counts.sessions, "session"));
    format!("{calls} in {sessions}, the last {}: {}", time_ago(last_call), outcomes.join(", "))
}

fn list(status: &Status, terminal: &Terminal) -> Result<(), Error> {
    terminal.record(&["project", &status.project])?;
    super::posture::list(&status.posture, terminal)?;
    status.installed.iter().try_for_each(|host| terminal.record(&["installed", host]))?;
    let by_host = status.by_host.iter().map(|(host, counts)| (host.as_str(), counts));
    for (host, counts) in [("all", &status.counts)].into_iter().chain(by_host) {
        let totals = [("sessions".to_owned(), counts.sessions), ("calls".to_owned(), counts.calls)];
        for (name, count) in
            totals.into_iter().chain(counts.by_outcome().map(|(it, count)| (word(it), count)))
        {
            terminal.record(&["count", host, &name, &count.to_string()])?;
        }
        terminal.record(&["last-call", host, &timestamp(counts.last_call)])?;
    }
    Ok(())
}

fn word(outcome: Outcome) -> String {
    format!("{outcome:?}").to_lowercase()
}
