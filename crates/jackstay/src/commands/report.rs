//! `jackstay report`

use std::collections::BTreeMap;
use std::fmt::Display;
use std::process::ExitCode;

use jackstay_engine::{Environment, Report, StepSummary, agent_name, report};
use jackstay_model::text::printable;

use super::facts::{counted, timestamp};
use super::steps::Selection;
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let report = report(&arguments.selection.into(), &super::site(env)?, &super::current_dir()?);
    match terminal.format() {
        Format::Json => terminal.json(&report)?,
        Format::Person | Format::Records => terminal.verbatim(markdown(&report).trim_end())?,
    }
    Ok(ExitCode::SUCCESS)
}

fn markdown(report: &Report) -> String {
    let title = format!("# Agent activity in {}\n\n", escape(&report.project));
    if report.last_step.is_none() {
        return title + "No recorded step matches.";
    }
    let totals = format!(
        "From {} to {}: {}, {}, {} ({} failed, {} imported) and {}.\n\n",
        timestamp(report.first_step),
        timestamp(report.last_step),
        counted(report.agents.len(), "agent"),
        counted(report.prompts, "prompt"),
        counted(report.calls, "call"),
        report.failed_calls,
        report.imported_calls,
        counted(report.rewinds, "rewind"),
    );
    let rules = report.rules.iter();
    let rules = rules.map(|it| [it.rule.clone(), it.level.to_string(), it.calls.to_string()]);
    let changed = report.most_changed.iter().map(|(path, calls)| [path.clone(), calls.to_string()]);
    [
        title,
        totals,
        counts("Outcomes", "Outcome", &report.outcomes),
        table("Objections", ["Rule", "Level", "Calls"], rules),
        steps("Latest stopped calls", &report.stopped),
        counts("Calls that were let through", "Kind", &report.reversibility),
        steps("Latest irreversible calls", &report.irreversible),
        table("Most changed paths", ["Path", "Calls"], changed),
        counts("Tools", "Tool", &report.tools),
        counts("Agents", "Agent", &report.agents),
    ]
    .concat()
}

fn counts(title: &str, column: &str, counts: &BTreeMap<impl Display, u64>) -> String {
    let mut rows = Vec::from_iter(counts);
    rows.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    table(title, [column, "Calls"], rows.iter().map(|(name, n)| [name.to_string(), n.to_string()]))
}

fn steps(title: &str, steps: &[StepSummary]) -> String {
    let row = |it: &StepSummary| {
        [it.id.short(), timestamp(Some(it.time)), agent_name(&it.agent), it.text.clone()]
    };
    table(title, ["Step", "Time", "Agent", "Call"], steps.iter().map(row))
}

/// Nothing at all if there are no rows.
fn table<const N: usize>(
    title: &str,
    heads: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> String {
    let rows: String =
        rows.map(|row| format!("| {} |\n", row.map(|it| escape(&it)).join(" | "))).collect();
    if rows.is_empty() {
        return rows;
    }
    format!("## {title}\n\n| {} |\n|{}\n{rows}\n", heads.join(" | "), "---|".repeat(N))
}

/// An agent's text must not become a link, an image or a new cell where the report is pasted.
pub(super) fn escape(text: &str) -> String {
    let escaped = |c| r"\`*_[]<>|~&".contains(c).then_some('\\').into_iter().chain([c]);
    let text = String::from_iter(printable(text).chars().flat_map(escaped));
    // GitHub makes links and mentions of bare addresses, unless a character of them is an entity.
    text.replace("://", "&#58;//").replace('@', "&#64;")
}
