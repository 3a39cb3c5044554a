//! `jackstay status` and `jackstay statusline`

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use jackstay_engine::{
    Counts, DecisionHealth, Environment, Status, agent_name, status, status_line,
};

use super::facts::{counted, fact, time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

/// Far more than any host sends.
const INPUT_BYTES: u64 = 1 << 20;

/// A person is shown this many agents. A pipe gets all of them.
const AGENTS_SHOWN: usize = 10;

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
    let DecisionHealth { active, held, .. } = status.decisions;
    if active + held > 0 {
        let more = if held > 0 { "conflicts" } else { "list" };
        let text = format!("{active} active, {held} held (`jackstay decision {more}`)");
        fact(terminal, "Decisions", &text)?;
    }
    let installed = status.installed.join(", ");
    fact(terminal, "Installed in", if installed.is_empty() { "no host" } else { &installed })?;
    fact(terminal, "Recorded", &summary(&status.counts))?;
    status
        .by_host
        .iter()
        .try_for_each(|(host, counts)| fact(terminal, &format!("  {host}"), &summary(counts)))?;
    let kept = status.retention;
    let (steps, checkpoints) =
        (counted(kept.step_days, "day"), counted(kept.checkpoint_days, "day"));
    let size = kept.checkpoint_megabytes;
    fact(
        terminal,
        "Kept",
        &format!("steps for {steps}; checkpoints for {checkpoints}, up to {size} MB"),
    )?;
    for (worktree, agents) in &status.worktrees {
        fact(terminal, "Worktree", &format!("{worktree}: {}", counted(*agents, "agent")))?;
    }
    for it in status.agents.iter().take(AGENTS_SHOWN) {
        let (name, calls) = (agent_name(&it.agent), counted(it.calls, "call"));
        let place = match status.worktrees.len() {
            _ if it.is_imported => ", imported".to_owned(),
            1 => String::new(),
            _ => format!(" in {}", terminal.short_path(&it.worktree)),
        };
        fact(
            terminal,
            "Agent",
            &format!("{name}: {calls}, active {}{place}", time_ago(it.last_step)),
        )?;
    }
    match status.agents.len().saturating_sub(AGENTS_SHOWN) {
        0 => Ok(()),
        more => fact(terminal, "", &format!("and {more} earlier")),
    }
}

fn summary(counts: &Counts) -> String {
    let Some(last_call) = counts.last_call else { return "no calls".to_owned() };
    let outcomes: Vec<_> =
        counts.by_outcome().map(|(it, count)| format!("{count} {}", it.name())).collect();
    let (calls, sessions) = (counted(counts.calls, "call"), counted(counts.sessions, "session"));
    format!("{calls} in {sessions}, the last {}: {}", time_ago(last_call), outcomes.join(", "))
}

fn list(status: &Status, terminal: &Terminal) -> Result<(), Error> {
    terminal.record(&["project", &status.project])?;
    super::posture::list(&status.posture, terminal)?;
    let DecisionHealth { active, held, .. } = status.decisions;
    if active + held > 0 {
        terminal.record(&["decided", &active.to_string(), &held.to_string()])?;
    }
    status.installed.iter().try_for_each(|host| terminal.record(&["installed", host]))?;
    let by_host = status.by_host.iter().map(|(host, counts)| (host.as_str(), counts));
    for (host, counts) in [("all", &status.counts)].into_iter().chain(by_host) {
        let totals = [("sessions".to_owned(), counts.sessions), ("calls".to_owned(), counts.calls)];
        for (name, count) in totals
            .into_iter()
            .chain(counts.by_outcome().map(|(it, count)| (it.name().to_owned(), count)))
        {
            terminal.record(&["count", host, &name, &count.to_string()])?;
        }
        terminal.record(&["last-call", host, &timestamp(counts.last_call)])?;
    }
    for (name, limit) in status.retention.each() {
        terminal.record(&["retention", name, &limit.to_string()])?;
    }
    for (worktree, agents) in &status.worktrees {
        terminal.record(&["worktree", worktree, &agents.to_string()])?;
    }
    for it in &status.agents {
        let (name, calls, last) =
            (agent_name(&it.agent), it.calls.to_string(), timestamp(Some(it.last_step)));
        let source = if it.is_imported { "imported" } else { "live" };
        terminal.record(&["agent", &name, &calls, &last, source, &it.worktree])?;
    }
    Ok(())
}
