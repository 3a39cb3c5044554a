//! `jackstay scar run`

mod formats;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jackstay_engine::{Environment, Gate, GateReport, GateRequest, GateStatus, run_gate};
use jackstay_model::text::printable;

use self::formats::{HEADING, github, junit, markdown, summary, verdict};
use super::running::{AgentOptions, RunOptions};
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, Terminal};

pub const HELP: &str = "Examples:
  jackstay scar run --agent mail_agent
  jackstay scar run --agent mail_agent --changed origin/main --format github --junit scars.xml

Exits with 3 if the gate is blocked, or has nothing to run.";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Style {
    Terminal,
    Json,
    Markdown,
    Junit,
    Github,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    agent: AgentOptions,
    /// A scar's file, or a folder of them [default: the scars in force]
    #[arg(long, short, value_name = "PATH")]
    scars: Option<PathBuf>,
    /// Only the cassettes that were admitted with this bad or good agent
    #[arg(long = "for", value_name = "AGENT")]
    admitted_for: Option<String>,
    /// Only the scars that changed since this commit, or all if the agent did
    #[arg(long, value_name = "BASE")]
    changed: Option<String>,
    /// The most runs of each cassette
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// What the Wilson lower bound of the green rate has to reach
    #[arg(long, value_name = "RATE", default_value = "0.80", value_parser = rate)]
    threshold: f64,
    /// What to print
    #[arg(long, value_enum, default_value = "terminal", ignore_case = true)]
    format: Style,
    /// Also write a JUnit report
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also write a Markdown report
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    #[command(flatten)]
    options: RunOptions,
}

fn rate(text: &str) -> Result<f64, String> {
    let rate = text.parse().ok().filter(|rate| 0.0 < *rate && *rate < 1.0);
    rate.ok_or_else(|| "write a number between 0 and 1, such as 0.9; no sample reaches 1".into())
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let request = GateRequest {
        agent: arguments.agent.required(&arguments.options)?,
        scars: arguments.scars,
        admitted_for: arguments.admitted_for,
        changed_since: arguments.changed,
        gate: Gate { runs: arguments.runs.into(), threshold: arguments.threshold },
    };
    // GitHub's file is there to be added to.
    let summary = env.get("GITHUB_STEP_SUMMARY").map(Path::new);
    let is_summary = arguments.markdown.as_deref().is_some_and(|it| Some(it) == summary);
    require_report(arguments.junit.as_deref(), "<?xml")?;
    require_report(arguments.markdown.as_deref().filter(|_| !is_summary), HEADING)?;
    let stage = arguments.options.stage(terminal, env)?;
    let report = terminal.during("running the agent", || run_gate(&request, &stage))?;
    let is_json = terminal.format() == Format::Json;
    match if is_json { Style::Json } else { arguments.format } {
        Style::Terminal => show(&report, terminal)?,
        Style::Json => terminal.json(&report)?,
        Style::Markdown => terminal.verbatim(markdown(&report))?,
        Style::Junit => terminal.verbatim(junit(&report))?,
        Style::Github => terminal.verbatim(github(&report))?,
    }
    arguments.junit.iter().try_for_each(|file| save(file, junit(&report), false))?;
    arguments.markdown.iter().try_for_each(|file| save(file, markdown(&report), is_summary))?;
    Ok(exit_code(!report.passed))
}

/// A slip in a report's name must not cost a file of another kind.
fn require_report(file: Option<&Path>, start: &str) -> Result<(), Error> {
    let held = file.filter(|it| it.is_file()).and_then(|it| Some((it, fs::read(it).ok()?)));
    match held.filter(|(_, bytes)| !bytes.is_empty() && !bytes.starts_with(start.as_bytes())) {
        Some((file, _)) => Err(Error::bad_input(
            format!("`{}` exists, and is no such report", file.display()),
            "name another file, or remove that one",
        )),
        None => Ok(()),
    }
}

fn save(file: &Path, text: String, appends: bool) -> Result<(), Error> {
    let made = file.parent().map_or(Ok(()), fs::create_dir_all);
    let open =
        || File::options().write(true).create(true).append(appends).truncate(!appends).open(file);
    made.and_then(|()| writeln!(open()?, "{text}")).map_err(|error| {
        let fix = "name a file in a folder that you can write to";
        Error::bad_input(format!("cannot write {}: {error}", file.display()), fix)
    })
}

fn show(report: &GateReport, terminal: &Terminal) -> Result<(), Error> {
    let is_for_pipe = terminal.format() == Format::Records;
    if let Some(selection) = &report.selection {
        if is_for_pipe {
            terminal.record(&["changed", selection])
        } else {
            terminal.prose("", selection)
        }?;
    }
    for result in &report.scars {
        if is_for_pipe {
            terminal.record(&[result.status.name(), &result.id, &result.detail])?;
        } else if result.status == GateStatus::Skipped {
            terminal.line(terminal.paint(DIM, &format!("- {}: {}", result.id, result.detail)))?;
        } else {
            let mark = terminal.mark(!result.status.blocks());
            terminal.line(format_args!("{mark} {}", terminal.paint(BOLD, &result.id)))?;
            result.rule.iter().try_for_each(|rule| terminal.prose("  ", rule))?;
            terminal.prose("  ", &result.detail)?;
        }
        result.warning.iter().for_each(|it| terminal.warn(&format!("{}: {it}", result.id)));
    }
    if is_for_pipe {
        return terminal.record(&["gate", verdict(report), &summary(report)]);
    }
    let label = format!("{} gate {}: ", terminal.mark(report.passed), verdict(report));
    terminal.hanging(&label, &printable(&summary(report)))
}
