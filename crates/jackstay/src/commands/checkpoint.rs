//! `jackstay checkpoint`

use std::fmt::Display;
use std::process::ExitCode;
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use jackstay_engine::{
    Environment, FileDiff, Saved, Site, checkpoint_diff, checkpoints, prune_checkpoints,
    save_checkpoint,
};

use super::facts::{counted, time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Save the files as they are now, under a name that is never pruned by itself
    #[command(after_help = "Example:\n  jackstay checkpoint save before-refactor")]
    Save {
        /// Its name, which no other checkpoint has
        label: String,
    },
    /// List this worktree's checkpoints, oldest first
    #[command(after_help = "Example:\n  jackstay checkpoint list --no-auto")]
    List {
        /// Only the named ones
        #[arg(long)]
        no_auto: bool,
    },
    /// Show what changed since a checkpoint or step, or between two
    #[command(after_help = "Example:\n  jackstay checkpoint diff before-refactor")]
    Diff {
        /// A checkpoint's label or id, or a step's id
        from: String,
        /// The same [default: the files as they are]
        to: Option<String>,
    },
    /// Remove old automatic checkpoints now, and any named ones that are given
    #[command(after_help = "Example:\n  jackstay checkpoint prune --older-than 2days")]
    Prune {
        /// Named checkpoints to remove
        labels: Vec<String>,
        /// In place of `checkpoint_days` in config.toml
        #[arg(long, value_name = "AGE", value_parser = humantime::parse_duration)]
        older_than: Option<Duration>,
        /// Do it without asking
        #[arg(long, short)]
        yes: bool,
        /// Count what would go, and remove nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub fn run(command: &Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    match command {
        Command::Save { label } => return save(&site, label, terminal),
        Command::List { no_auto } => {
            let mut all = checkpoints(&site)?;
            all.retain(|saved| saved.is_named || !no_auto);
            list(&all, terminal)?;
        }
        Command::Diff { from, to } => match checkpoint_diff(&site, from, to.as_deref())? {
            diffs if terminal.format() == Format::Json => terminal.json(&diffs)?,
            diffs if diffs.is_empty() => terminal.hint("no file differs"),
            diffs => print_diffs(&diffs, usize::MAX, terminal)?,
        },
        Command::Prune { labels, older_than, yes, dry_run } => {
            let prune = |is_dry| prune_checkpoints(&site, *older_than, labels, is_dry);
            let is_dry = *dry_run
                || !yes && terminal.can_ask() && {
                    let doomed = counted(prune(true)?.removed, "checkpoint");
                    !terminal.confirm(&format!("Remove {doomed}?"), false)
                };
            let pruned = prune(is_dry)?;
            let size = pruned.bytes_after as f64 / f64::from(1 << 20);
            let detail = format!(
                "{}; {} stay, in {size:.1} MiB",
                counted(pruned.removed, "checkpoint"),
                pruned.kept
            );
            return super::report(
                terminal,
                &pruned,
                if is_dry { "would remove" } else { "removed" },
                &detail,
            );
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn save(site: &Site, label: &str, terminal: &Terminal) -> Result<ExitCode, Error> {
    let (saved, unsaved) = terminal.during("saving the files", || save_checkpoint(site, label))?;
    gaps_in(&saved, &unsaved).for_each(|gap| terminal.warn(&gap));
    super::report(terminal, &saved, "saved", &saved.id)
}

/// What a rewind to this checkpoint would not bring back, a sentence each.
pub fn gaps_in(saved: &Saved, unsaved: &[impl Display]) -> impl Iterator<Item = String> {
    let partial = "this is a home folder or a very large tree, so only files that agents have \
                   changed were saved";
    let file = |path| format!("`{path}` was not saved: it is too large, or cannot be read");
    (!saved.is_whole).then(|| partial.to_owned()).into_iter().chain(unsaved.iter().map(file))
}

fn list(all: &[Saved], terminal: &Terminal) -> Result<(), Error> {
    match terminal.format() {
        Format::Json => return terminal.json(&all),
        _ if all.is_empty() => {
            terminal.hint("there is no checkpoint; `jackstay checkpoint save LABEL` makes one")
        }
        _ => {}
    }
    for saved in all {
        if terminal.format() == Format::Records {
            let (kind, agent) = (
                if saved.is_named { "named" } else { "auto" },
                saved.agent.as_deref().unwrap_or("-"),
            );
            terminal.record(&[
                &saved.id,
                &timestamp(Some(saved.time)),
                kind,
                agent,
                &saved.changed.to_string(),
                &saved.subject,
            ])?;
        } else {
            let changed =
                if saved.changed > 0 { counted(saved.changed, "file") } else { String::new() };
            let facts = terminal.paint(DIM, &format!("{:>14}  {changed:>9}", time_ago(saved.time)));
            let subject =
                terminal.paint(if saved.is_named { BOLD } else { Style::new() }, &saved.subject);
            terminal.hanging(&format!("{}  {facts}  ", saved.id), &subject)?;
        }
    }
    Ok(())
}

pub fn print_diffs(
    diffs: &[FileDiff],
    most_lines: usize,
    terminal: &Terminal,
) -> Result<(), Error> {
    let mut lines = diffs.iter().flat_map(|file| file.diff.split_terminator('\n').enumerate());
    for (number, line) in lines.by_ref().take(most_lines) {
        let style = match line.chars().next() {
            _ if number < 2 => BOLD,
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => DIM,
            _ => Style::new(),
        };
        let pieces: Vec<_> = line.split('\t').map(|piece| terminal.paint(style, piece)).collect();
        terminal.verbatim(pieces.join("\t"))?;
    }
    match lines.count() {
        0 => Ok(()),
        more => terminal
            .line(terminal.paint(DIM, &format!("and {more} more lines; --dry-run shows them"))),
    }
}
