//! `jackstay scar propose`

use std::io::Read;
use std::process::ExitCode;

use jackstay_engine::{Proposal, ProposeRequest, ScarBacktest, ScarMode, Site, propose_scar};
use jackstay_model::text::{printable, shorten};

use crate::commands::facts::{counted, fact, time_ago};
use crate::commands::one_of;
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

pub const HELP: &str = r#"Rules:
  never run git push --force                       In any spelling, wrapper or script
  never write "migrations/**"                      By any tool; also: delete, read
  never write "src/**/*.ts" containing "as any"    Added text only; or /a regex/
  never send "config/customers.csv"                The file, a copy, or data from it
  must run cargo test before git push              It succeeded since the last edit
  never call shell where command ~ "DROP TABLE"    Also: = "text", under "dir", ~ /regex/
  never flow read_file to http                     Also: where FIELD tainted_by TOOL(...)
  all_of(RULE; RULE)                               Also: any_of, not; and `or` inside a rule

Tools: shell (command, cwd), read_file (path), write_file (path, content),
http (url, host, method, body), mcp (server, tool, arguments), or an MCP tool's name.

Example:
  jackstay scar propose --rule 'never run git push --force' --why 'It erased work on the remote'

Exits with 3 if the rule is refused."#;

const CALLS_SHOWN: usize = 10;
const CALL_BYTES: usize = 160;

/// Well past the longest rule, so that the parser is the one to refuse it.
const INPUT_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
pub struct Arguments {
    /// The rule
    #[arg(long, short, required_unless_present = "rule_stdin", conflicts_with = "rule_stdin")]
    rule: Option<String>,
    /// Read the rule from stdin, where a shell cannot change its quotes
    #[arg(long)]
    rule_stdin: bool,
    /// One sentence: what went wrong, and what to do instead
    #[arg(long, short, value_name = "TEXT")]
    why: String,
    /// What happens to a call that breaks it
    #[arg(long, short, default_value = "block", ignore_case = true,
        value_parser = one_of(&ScarMode::ALL, ScarMode::name))]
    mode: ScarMode,
    /// The mistake has not been made yet, so the journal need not show it
    #[arg(long, short)]
    preventive: bool,
    /// Put it in force at once; for a person only
    #[arg(long)]
    accept: bool,
    /// Make it yours in every project, instead of this repository's
    #[arg(long, short)]
    global: bool,
    /// A command that the rule must match; may be repeated
    #[arg(long = "match", value_name = "COMMAND")]
    must_match: Vec<String>,
    /// A command that the rule must not match; may be repeated
    #[arg(long = "not-match", value_name = "COMMAND")]
    must_not_match: Vec<String>,
}

fn rule_from_stdin() -> Result<String, Error> {
    let mut rule = String::new();
    let unreadable =
        |error| Error::bad_input(format!("cannot read the rule: {error}"), "pipe it in as UTF-8");
    std::io::stdin().take(INPUT_BYTES).read_to_string(&mut rule).map_err(unreadable)?;
    Ok(rule)
}

pub fn run(arguments: Arguments, site: &Site, terminal: &Terminal) -> Result<ExitCode, Error> {
    let request = ProposeRequest {
        rule: arguments.rule.map_or_else(rule_from_stdin, Ok)?,
        why: arguments.why,
        mode: arguments.mode,
        is_preventive: arguments.preventive,
        is_global: arguments.global,
        accepts: arguments.accept,
        must_match: arguments.must_match,
        must_not_match: arguments.must_not_match,
    };
    let proposal =
        terminal.during("trying the rule on the journal", || propose_scar(&request, site))?;
    match terminal.format() {
        Format::Json => terminal.json(&proposal)?,
        Format::Records => records(&proposal, terminal)?,
        Format::Person => show(&proposal, terminal)?,
    }
    proposal
        .file
        .iter()
        .filter(|_| !proposal.was_known)
        .for_each(|it| super::hint_at_commit(it, terminal));
    Ok(exit_code(proposal.refusal.is_some()))
}

fn state(proposal: &Proposal) -> &'static str {
    match proposal {
        Proposal { refusal: Some(_), .. } => "refused",
        Proposal { was_known: true, .. } => "already in force",
        Proposal { accept_command: Some(_), .. } => "proposed",
        _ => "accepted",
    }
}

fn summary(backtest: &ScarBacktest) -> String {
    let ScarBacktest { stopped, total, runs, runs_affected, .. } = *backtest;
    if total == 0 {
        return "no call is recorded here yet".to_owned();
    }
    let (calls, runs) = (counted(total, "recorded call"), counted(runs, "run"));
    format!("it would have stopped {stopped} of {calls}, in {runs_affected} of {runs}")
}

fn records(proposal: &Proposal, terminal: &Terminal) -> Result<(), Error> {
    let Proposal { scar, backtest, refusal, accept_command, notes, .. } = proposal;
    terminal.record(&[state(proposal), &scar.id, scar.mode.name(), scar.rule.as_str()])?;
    terminal.record(&["backtest", &summary(backtest)])?;
    for call in backtest.calls.iter().take(CALLS_SHOWN) {
        terminal.record(&["call", &call.step.short(), &call.agent.host, &call.call])?;
    }
    if let Some(refusal) = refusal {
        terminal.record(&["reason", &refusal.reason])?;
        refusal.examples.iter().try_for_each(|example| terminal.record(&["example", example]))?;
        return terminal.record(&["fix", refusal.fix]);
    }
    notes.iter().try_for_each(|note| terminal.record(&["note", note]))?;
    accept_command.iter().try_for_each(|it| terminal.record(&["for the user to run", it]))
}

fn show(proposal: &Proposal, terminal: &Terminal) -> Result<(), Error> {
    let Proposal { scar, backtest, refusal, accept_command, notes, .. } = proposal;
    fact(terminal, "rule", &format!("{} ({})", scar.rule, scar.mode.name()))?;
    fact(terminal, "why", &scar.why)?;
    fact(terminal, "backtest", &summary(backtest))?;
    for call in backtest.calls.iter().take(CALLS_SHOWN) {
        let origin = format!("{} {}, {}", call.step.short(), call.agent.host, time_ago(call.time));
        let label = format!("  {}  ", terminal.paint(DIM, &origin));
        terminal.hanging(&label, &printable(&shorten(&call.call, CALL_BYTES)))?;
    }
    if backtest.stopped > CALLS_SHOWN {
        terminal.line(format_args!("  and {} more", backtest.stopped - CALLS_SHOWN))?;
    }
    if let Some(refusal) = refusal {
        terminal.line(format_args!(
            "\n{}",
            terminal.paint(BOLD, &format!("Refused: {}.", refusal.reason))
        ))?;
        refusal.examples.iter().try_for_each(|example| terminal.prose("  ", example))?;
        terminal.hint(refusal.fix);
        return Ok(());
    }
    notes.iter().try_for_each(|note| fact(terminal, "note", note))?;
    match accept_command {
        Some(command) => terminal.line(format_args!(
            "\nProposed. To put it in force:\n  {}",
            terminal.paint(BOLD, command)
        )),
        None => terminal.line(format_args!(
            "\n{} is {}.",
            terminal.paint(BOLD, &scar.id),
            state(proposal)
        )),
    }
}
