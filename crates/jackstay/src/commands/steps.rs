//! How the journal's commands choose steps, and show one in a line.

use std::path::PathBuf;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jackstay_engine::{Filter, StepKind, StepSummary, agent_name, rules};
use jackstay_model::SCAR_PREFIX;
use jackstay_model::text::printable;

use super::facts::{time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, RED, Terminal, YELLOW};

/// Of a step's text, on however narrow a terminal.
const FEWEST_COLUMNS: usize = 20;

#[derive(clap::Args)]
pub struct Selection {
    /// Only this agent: any part of `host/session/sub-agent`
    #[arg(short, long)]
    agent: Option<String>,
    /// Only this tool, by the host's name for it, or `prompt` or `rewind`
    #[arg(short, long)]
    tool: Option<String>,
    /// Only calls that touch this file or folder
    #[arg(short, long)]
    path: Option<PathBuf>,
    /// Only `pass`, `warn`, `coach`, `ask`, `deny`, `stopped`, an outcome, or a rule's id
    #[arg(short, long, value_parser = parse_verdict)]
    verdict: Option<String>,
    /// Only since this time: `2h` ago, `2025-06-01`, `2025-06-01T14:00:00Z`, or a step's `time`
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    since: Option<SystemTime>,
    /// Only before this time
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    until: Option<SystemTime>,
    /// Only steps whose prompt, input, output or reasons hold this text, in any letter case
    #[arg(short = 'g', long, visible_alias = "grep")]
    text: Option<String>,
}

impl From<Selection> for Filter {
    fn from(Selection { agent, tool, path, verdict, since, until, text }: Selection) -> Self {
        let milliseconds = |time: SystemTime| {
            time.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
        };
        let (since, until) = (since.map(milliseconds), until.map(milliseconds));
        Self { agent, tool, path, verdict, since, until, text }
    }
}

fn parse_verdict(word: &str) -> Result<String, String> {
    let words =
        "pass warn coach ask deny stopped passed observed approved coached asked held denied";
    let is_rule = word.starts_with(SCAR_PREFIX) || rules().iter().any(|rule| rule.id == word);
    if is_rule || words.split(' ').any(|known| known == word) {
        return Ok(word.to_owned());
    }
    Err(format!("use a rule's id, or one of: {}", words.replace(' ', ", ")))
}

fn parse_time(text: &str) -> Result<SystemTime, String> {
    let ago = humantime::parse_duration(text.trim_end_matches(" ago")).ok();
    // A shorter number is more likely a year, or an age without its unit.
    let recorded = text.parse().ok().filter(|_| text.len() >= 12).map(Duration::from_millis);
    ago.map(|ago| SystemTime::now().checked_sub(ago).unwrap_or(UNIX_EPOCH))
        .or_else(|| humantime::parse_rfc3339_weak(text).ok())
        .or_else(|| humantime::parse_rfc3339_weak(&format!("{text} 00:00:00")).ok())
        .or_else(|| UNIX_EPOCH.checked_add(recorded?))
        .ok_or_else(|| "write it as `2h`, `2025-06-01` or `2025-06-01T14:00:00Z`".to_owned())
}

pub fn tool(step: &StepSummary) -> &str {
    match step.kind {
        StepKind::Prompt => "prompt",
        StepKind::Rewind => "rewind",
        StepKind::Call => step.tool.as_deref().unwrap_or_default(),
    }
}

pub fn marks(step: &StepSummary) -> Vec<&'static str> {
    let all = [
        (step.failed == Some(true), "failed"),
        (step.is_abandoned, "abandoned"),
        (step.is_imported, "imported"),
    ];
    all.into_iter().filter(|(is_on, _)| *is_on).map(|(_, mark)| mark).collect()
}

/// The fields of a step's record in a pipe.
pub fn fields(step: &StepSummary) -> [String; 9] {
    let or_dash = |text: Option<&str>| text.filter(|it| !it.is_empty()).unwrap_or("-").to_owned();
    [
        step.id.to_string(),
        timestamp(Some(step.time)),
        agent_name(&step.agent),
        tool(step).to_owned(),
        or_dash(step.verdict.as_deref()),
        or_dash(step.outcome.map(|it| it.name())),
        or_dash(step.reversibility.map(|it| it.name())),
        or_dash(Some(&marks(step).join(","))),
        step.text.clone(),
    ]
}

/// Prints steps one after another. A person gets the agent's name above each stretch of its steps.
pub struct Listing<'a> {
    terminal: &'a Terminal,
    format: Format,
    width: usize,
    agent: String,
}

impl<'a> Listing<'a> {
    pub fn new(terminal: &'a Terminal) -> Self {
        Self { terminal, format: terminal.format(), width: terminal.width(), agent: String::new() }
    }

    pub fn print(&mut self, step: &StepSummary) -> Result<(), Error> {
        match self.format {
            Format::Json => self.terminal.json(step),
            Format::Records => self.terminal.record(&fields(step).each_ref().map(String::as_str)),
            Format::Person => self.show(step),
        }
    }

    fn show(&mut self, step: &StepSummary) -> Result<(), Error> {
        let terminal = self.terminal;
        let agent = agent_name(&step.agent);
        if agent != self.agent {
            let place = terminal.paint(DIM, &terminal.short_path(&step.worktree));
            terminal.verbatim(format_args!("{} {place}", terminal.paint(BOLD, &agent)))?;
            self.agent = agent;
        }
        let mut notes = marks(step);
        let is_stopped = step.outcome.is_some_and(|outcome| !outcome.runs());
        notes.extend(
            step.reversibility
                .map(|it| it.name())
                .filter(|it| *it == "irreversible" && !is_stopped),
        );
        let notes: String = notes.iter().flat_map(|note| [" [", note, "]"]).collect();
        let start = format!("  {} {:>14} ", step.id.short(), time_ago(step.time));
        let word = step
            .outcome
            .map_or(if step.tool.is_some() { "call" } else { tool(step) }, |it| it.name());
        let style = match step.kind {
            _ if is_stopped => RED,
            StepKind::Call => DIM,
            StepKind::Prompt | StepKind::Rewind => BOLD,
        };
        let word = format!("{word:8} ");
        let room = self.width.saturating_sub(start.len() + word.len() + notes.len());
        let text =
            clip(&step.text.replace(&format!("{}/", step.worktree), ""), room.max(FEWEST_COLUMNS));
        terminal.verbatim(format_args!(
            "{}{}{text}{}",
            terminal.paint(DIM, &start),
            terminal.paint(style, &word),
            terminal.paint(YELLOW, &notes)
        ))
    }
}

fn clip(text: &str, columns: usize) -> String {
    let text = printable(text);
    if text.chars().count() <= columns {
        return text.into_owned();
    }
    text.chars().take(columns - 3).chain("...".chars()).collect()
}
