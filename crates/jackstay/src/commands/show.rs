//! `jackstay show`

use std::process::ExitCode;

use jackstay_engine::{Environment, ShowRequest, StepDetail, agent_name, show};
use jackstay_model::text::printable;

use super::checkpoint::print_diffs;
use super::facts::{fact, time_ago, timestamp};
use super::steps;
use crate::error::Error;
use crate::terminal::{BOLD, Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The start of a step's id, from `jackstay log`
    step: String,
    /// Show all that is stored of a long output (up to 256 KiB), and the whole diff
    #[arg(long)]
    full: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let request = ShowRequest { step: arguments.step, is_full: arguments.full };
    let detail = show(&request, &super::site(env)?)?;
    match terminal.format() {
        Format::Json => terminal.json(&detail)?,
        Format::Records => list(&detail, terminal)?,
        Format::Person => describe(&detail, terminal)?,
    }
    detail.diff_error.iter().for_each(|cause| terminal.warn(&format!("no diff: {cause}")));
    if detail.is_cut {
        terminal.hint("`--full` shows the rest");
    }
    Ok(ExitCode::SUCCESS)
}

fn list(detail: &StepDetail, terminal: &Terminal) -> Result<(), Error> {
    let step = steps::fields(&detail.step);
    terminal
        .record(&Vec::from_iter(["step"].into_iter().chain(step.iter().map(String::as_str))))?;
    detail.parent.iter().try_for_each(|id| terminal.record(&["parent", &id.to_string()]))?;
    terminal.record(&["worktree", &detail.step.worktree])?;
    detail.cwd.iter().try_for_each(|cwd| terminal.record(&["cwd", cwd]))?;
    if let Some(prompt) = &detail.prompt {
        terminal.record(&["prompt", &prompt.id.to_string(), &prompt.text])?;
    }
    for effect in &detail.effects {
        terminal.record(&["effect", &effect.kind.to_string()])?;
    }
    if detail.effects_omitted > 0 {
        terminal.record(&["omitted", &detail.effects_omitted.to_string()])?;
    }
    detail.facts.iter().try_for_each(|it| terminal.record(&["fact", &it.about, &it.found]))?;
    for it in detail.objections.objections() {
        terminal.record(&[
            "objection",
            &it.level.to_string(),
            &it.rule,
            &it.reason,
            &it.instead,
        ])?;
    }
    for (name, text) in texts(detail) {
        text.lines().try_for_each(|line| terminal.record(&[name, line]))?;
    }
    let mut diff = detail.diffs.iter().flat_map(|file| file.diff.split_terminator('\n'));
    diff.try_for_each(|line| terminal.record(&["diff", line]))?;
    detail.uncertain.iter().try_for_each(|path| terminal.record(&["uncertain", &path.to_string()]))
}

fn describe(detail: &StepDetail, terminal: &Terminal) -> Result<(), Error> {
    let step = &detail.step;
    let mut kind = vec![steps::tool(step)];
    kind.extend(step.outcome.map(|outcome| outcome.name()));
    kind.extend(step.reversibility.map(|tag| tag.name()));
    kind.extend(steps::marks(step));
    fact(terminal, "Step", &format!("{} ({})", step.id, kind.join(", ")))?;
    detail.parent.iter().try_for_each(|id| fact(terminal, "Parent", &id.short()))?;
    fact(terminal, "Agent", &agent_name(&step.agent))?;
    fact(terminal, "Time", &format!("{} ({})", timestamp(Some(step.time)), time_ago(step.time)))?;
    fact(terminal, "Folder", detail.cwd.as_ref().unwrap_or(&step.worktree))?;
    detail.prompt.iter().try_for_each(|prompt| fact(terminal, "Prompt", &prompt.text))?;

    let column = |label: &str, lines: Vec<String>| {
        let labels = [label].into_iter().chain(std::iter::repeat(""));
        labels.zip(lines).try_for_each(|(label, line)| fact(terminal, label, &line))
    };
    let omitted =
        (detail.effects_omitted > 0).then(|| format!("and {} more", detail.effects_omitted));
    column(
        "Effects",
        detail.effects.iter().map(|it| it.kind.to_string()).chain(omitted).collect(),
    )?;
    column(
        "Consulted",
        detail.facts.iter().map(|it| format!("{}: {}", it.about, it.found)).collect(),
    )?;
    let objections = detail.objections.objections().iter();
    column(
        "Objections",
        objections.map(|it| format!("{} {}: {}", it.level, it.rule, it.reason)).collect(),
    )?;

    for (name, text) in texts(detail).filter(|(_, text)| !text.is_empty()) {
        terminal.verbatim(format_args!("\n{}", terminal.paint(BOLD, name)))?;
        for line in text.lines() {
            terminal.verbatim(format_args!("  {}", printable(&line.replace('\t', "    "))))?;
        }
    }
    if !detail.diffs.is_empty() {
        terminal.verbatim("")?;
    }
    print_diffs(&detail.diffs, usize::MAX, terminal)?;
    let unexplained = |path| format!("{path} changed meanwhile, though no effect explains that");
    column("Uncertain", detail.uncertain.iter().map(unexplained).collect())
}

/// The parts that run over many lines.
fn texts(detail: &StepDetail) -> impl Iterator<Item = (&'static str, String)> {
    let parts = [
        ("text", detail.text.clone()),
        ("input", detail.input_text()),
        ("output", detail.output.clone()),
    ];
    parts.into_iter().filter_map(|(name, text)| Some((name, text?)))
}
