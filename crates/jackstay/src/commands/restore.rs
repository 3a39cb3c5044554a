//! `jackstay undo` and `jackstay rewind`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{
    Asker, Environment, FileStep, Plan, RestoreRequest, Restored, Restoring, Treatment,
    apply_restore, past_restores, path_argument, plan_restore,
};
use schemars::JsonSchema;
use serde::Serialize;

use super::checkpoint::print_diffs;
use super::facts::{counted, time_ago, timestamp};
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, DIM, Format, GREEN, RED, Terminal, YELLOW};

/// `--dry-run` shows the rest.
const DIFF_LINES: usize = 60;
const FILES_SHOWN: usize = 100;

#[derive(clap::Args)]
pub struct Consent {
    /// Do it without asking
    #[arg(long, short)]
    yes: bool,
    /// Show the change and make none
    #[arg(long)]
    dry_run: bool,
}

#[derive(clap::Args)]
pub struct UndoArguments {
    /// Whose step: a host, HOST/SESSION, or the start of a session's id
    #[arg(long, short)]
    agent: Option<String>,
    /// Why; the agent is told on its next turn
    #[arg(long, short)]
    reason: Option<String>,
    #[command(flatten)]
    consent: Consent,
}

#[derive(clap::Args)]
pub struct RewindArguments {
    /// A checkpoint's label or id, or a step's id
    #[arg(required_unless_present = "list")]
    checkpoint: Option<String>,
    /// Restore only these files or folders
    paths: Vec<PathBuf>,
    /// Why; the agent is told on its next turn
    #[arg(long, short, required_unless_present_any = ["list", "dry_run"])]
    reason: Option<String>,
    /// For a step: go to the state that it found, not the one that it left
    #[arg(long)]
    before: bool,
    /// List past rewinds and undos instead
    #[arg(long, conflicts_with = "checkpoint")]
    list: bool,
    #[command(flatten)]
    consent: Consent,
}

#[derive(Serialize, JsonSchema)]
pub struct RestoreReport<'a> {
    plan: &'a Plan,
    /// None if nothing was changed.
    restored: Option<&'a Restored>,
}

pub fn undo(
    arguments: UndoArguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let what = Restoring::LastStep { agent: arguments.agent };
    restore(what, arguments.reason, &arguments.consent, terminal, env)
}

pub fn rewind(
    arguments: RewindArguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Some(name) = arguments.checkpoint else { return list(terminal, env) };
    let what = Restoring::Checkpoint { name, is_before: arguments.before, paths: arguments.paths };
    restore(what, arguments.reason, &arguments.consent, terminal, env)
}

fn restore(
    what: Restoring,
    reason: Option<String>,
    consent: &Consent,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    let verb = if matches!(what, Restoring::LastStep { .. }) { "undo" } else { "rewind" };
    let request =
        RestoreRequest { what, reason: reason.unwrap_or_default(), asker: terminal.asker() };
    let plan = plan_restore(&site, &request)?;
    show(&plan, verb, consent.dry_run, terminal)?;
    if !consent.dry_run && !consent.yes && !terminal.can_ask() {
        return Err(Error::bad_input(
            "nothing was changed, as there is no terminal to ask on",
            if request.asker == Asker::Client { "set `yes`" } else { "add --yes" },
        ));
    }
    let is_wanted = !consent.dry_run && (consent.yes || terminal.confirm("Go ahead?", false));
    let restored = is_wanted.then(|| apply_restore(&site, &request, &plan)).transpose()?;
    if terminal.format() == Format::Json {
        terminal.json(&RestoreReport { plan: &plan, restored: restored.as_ref() })?;
    }
    let Some(restored) = restored else {
        terminal.hint("nothing was changed");
        return Ok(ExitCode::SUCCESS);
    };
    if verb == "undo" && plan.files.is_empty() {
        terminal.warn("that step's change is not in the files; the next undo goes further back");
    }
    for (path, cause) in &restored.failures {
        terminal.warn(&format!("`{path}` could not be restored: {cause}"));
    }
    for folder in &restored.folders_left {
        terminal.warn(&format!("`{folder}/` stays, for the ignored or later files in it"));
    }
    let is_kept = |file: &&FileStep| file.treatment == Treatment::Keep;
    let left = plan.files.iter().filter(is_kept).count() + restored.failures.len();
    match terminal.format() {
        Format::Json => {}
        Format::Records => terminal.record(&["saved", &restored.saved_as])?,
        Format::Person if left == 0 => terminal.line(terminal.paint(GREEN, "Done."))?,
        Format::Person => terminal
            .line(terminal.paint(YELLOW, &format!("Done, but for {}.", counted(left, "file"))))?,
    }
    if let Some(file) = plan.files.iter().find(is_kept).filter(|it| verb == "undo" && !it.is_folder)
    {
        let (to, path) = (&plan.checkpoint, site.project().join(file.path.as_path()));
        let path = path_argument(&path, &super::current_dir()?).unwrap_or_default();
        terminal.hint(&format!(
            "`jackstay rewind {to} {path} -r REASON` restores a kept file all the same"
        ));
    }
    terminal.hint(&format!("`jackstay rewind {} -r REASON` takes this back", restored.saved_as));
    Ok(exit_code(left > 0))
}

fn remarks(file: &FileStep) -> String {
    let uncertain =
        file.is_uncertain.then_some("uncertain: changed during the call, which does not name it");
    Vec::from_iter(uncertain.into_iter().chain(file.note.as_deref())).join("; ")
}

fn show(plan: &Plan, verb: &str, is_whole: bool, terminal: &Terminal) -> Result<(), Error> {
    let name = |file: &FileStep| format!("{}{}", file.path, if file.is_folder { "/" } else { "" });
    match terminal.format() {
        Format::Json => return Ok(()),
        Format::Person => {}
        Format::Records => {
            terminal.record(&[verb, &plan.checkpoint, &plan.subject])?;
            for file in &plan.files {
                terminal.record(&[file.treatment.name(), &name(file), &remarks(file)])?;
            }
            return plan
                .cannot_undo
                .iter()
                .try_for_each(|what| terminal.record(&["cannot-undo", what]));
        }
    }
    print_diffs(&plan.diffs, if is_whole { usize::MAX } else { DIFF_LINES }, terminal)?;
    let heading = if verb == "undo" { "Undo" } else { "Rewind to" };
    terminal.line(terminal.paint(BOLD, &format!("{heading} {}", plan.subject)))?;
    // A file with a note is never left out, since somebody's edit is at stake.
    let is_shown =
        |(at, file): &(usize, &FileStep)| is_whole || *at < FILES_SHOWN || file.note.is_some();
    let shown: Vec<_> = plan.files.iter().enumerate().filter(is_shown).collect();
    for (_, file) in &shown {
        let style = match file.treatment {
            Treatment::Remove => RED,
            Treatment::Keep => YELLOW,
            Treatment::Restore | Treatment::Merge => GREEN,
        };
        let label = terminal.paint(style, &format!("  {:8}", file.treatment.name()));
        let remarks =
            terminal.paint(if file.note.is_some() { YELLOW } else { DIM }, &remarks(file));
        terminal.hanging(
            &label,
            format!("{}  {remarks}", terminal.paint(Default::default(), &name(file))).trim_end(),
        )?;
    }
    match plan.files.len() - shown.len() {
        _ if plan.files.is_empty() => terminal.line("  The files are in that state already.")?,
        0 => {}
        more => terminal.line(format_args!("  and {more} more; --dry-run lists them"))?,
    }
    if !plan.cannot_undo.is_empty() {
        terminal.line(terminal.paint(BOLD, "Cannot be undone"))?;
    }
    plan.cannot_undo.iter().try_for_each(|what| terminal.prose("  ", what))
}

fn list(terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let restores = past_restores(&super::site(env)?)?;
    match terminal.format() {
        Format::Json => terminal.json(&restores)?,
        _ if restores.is_empty() => terminal.hint("nothing has been undone or rewound here"),
        _ => {}
    }
    for it in restores.iter().filter(|_| terminal.format() != Format::Json) {
        let state = if it.is_finished { "finished" } else { "cut short" };
        if terminal.format() == Format::Records {
            terminal.record(&[
                &it.saved_as,
                &timestamp(Some(it.time)),
                it.operation,
                &it.to,
                state,
                &it.reason,
            ])?;
        } else {
            let label =
                format!("{}  {:>14}  ", terminal.paint(BOLD, &it.saved_as), time_ago(it.time));
            let text = format!("{} to {} ({state})  {}", it.operation, it.to, it.reason);
            terminal.hanging(&label, &terminal.paint(Default::default(), text.trim_end()))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
