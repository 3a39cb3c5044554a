//! `jackstay chart`, `jackstay uses` and `jackstay scope`

mod edit;
mod overview;
pub mod scope;
pub mod uses;
mod versions;

use std::process::ExitCode;

use jackstay_engine::{Environment, FileProblem, Located, resolve};

use super::facts::fact;
use crate::error::Error;
use crate::terminal::{Format, Terminal};

/// Of a file's syntax errors, this many are repeated beside every answer.
const ERRORS_SHOWN: usize = 3;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count the definitions and references, and give the snapshot id
    #[command(after_help = "Examples:\n  jackstay chart survey\n  jackstay chart survey v1.2")]
    Survey {
        /// A commit or a snapshot [default: the files as they are]
        #[arg(value_name = "REV")]
        version: Option<String>,
    },
    /// Find a definition, and show its place and hashes
    #[command(
        after_help = "Examples:\n  jackstay chart resolve Cart.total\n  jackstay chart resolve src/cart.py:42"
    )]
    Resolve {
        /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        name: String,
    },
    /// List the definitions that were added, removed, renamed, moved or changed
    #[command(after_help = "Examples:\n  jackstay chart diff\n  jackstay chart diff main HEAD")]
    Diff {
        /// A commit or a snapshot
        #[arg(default_value = "HEAD")]
        old: String,
        /// The same [default: the files as they are]
        new: Option<String>,
    },
    /// List the commits that changed a definition, through renames and moves
    #[command(after_help = "Example:\n  jackstay chart log Cart.total")]
    Log {
        /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
        name: String,
        /// How many changes to list
        #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 50)]
        limit: usize,
    },
    /// List the definitions that nothing uses
    #[command(after_help = "Example:\n  jackstay chart orphans --private")]
    Orphans {
        /// Leave out those that code outside the repository may use
        #[arg(long)]
        private: bool,
    },
    /// Rank definitions by their users and their recent changes
    #[command(after_help = "Example:\n  jackstay chart hotspots -n 10")]
    Hotspots {
        /// How many to list
        #[arg(long, short = 'n', value_name = "COUNT", default_value_t = 20)]
        limit: usize,
        /// How many commits back to count changes
        #[arg(long, default_value_t = 100)]
        commits: usize,
    },
    /// Print each change to a definition as files are saved, until interrupted
    #[command(after_help = "Example:\n  jackstay chart watch --json")]
    Watch,
    /// Replace definitions by name, all of them or none
    #[command(after_help = edit::HELP)]
    Edit(edit::Arguments),
}

pub fn run(command: Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let (site, cwd) = (super::site(env)?, super::current_dir()?);
    match command {
        Command::Survey { version } => overview::survey(version.as_deref(), &site, terminal),
        Command::Resolve { name } => {
            let found = resolve(&name, &site, &cwd)?;
            warn_of(&found.syntax_errors, terminal);
            match terminal.format() {
                Format::Json => terminal.json(&found),
                _ => found.definitions.iter().try_for_each(|it| show(it, terminal)),
            }
        }
        Command::Diff { old, new } => versions::diff(&old, new.as_deref(), &site, terminal),
        Command::Log { name, limit } => versions::log(&name, limit, &site, &cwd, terminal),
        Command::Orphans { private } => overview::orphans(private, &site, terminal),
        Command::Hotspots { limit, commits } => overview::hotspots(limit, commits, &site, terminal),
        Command::Watch => versions::watch(env, &cwd, terminal),
        Command::Edit(arguments) => edit::run(arguments, &site, &cwd, terminal),
    }?;
    Ok(ExitCode::SUCCESS)
}

fn show(it: &Located, terminal: &Terminal) -> Result<(), Error> {
    let (lines, state) =
        (format!("{}-{}", it.start_line, it.end_line), if it.is_stale { "stale" } else { "-" });
    if terminal.format() == Format::Records {
        return terminal.record(&[
            &it.name,
            it.kind.name(),
            &it.place(),
            &lines,
            &it.body_hash,
            &it.signature_hash,
            &it.shape_hash,
            state,
        ]);
    }
    fact(terminal, it.kind.name(), &it.name)?;
    fact(
        terminal,
        "place",
        &format!("{} (lines {lines}{})", it.place(), if it.is_stale { ", stale" } else { "" }),
    )?;
    let hashes = [
        ("body hash", &it.body_hash),
        ("signature hash", &it.signature_hash),
        ("shape hash", &it.shape_hash),
    ];
    hashes.into_iter().try_for_each(|(label, hash)| fact(terminal, label, hash))
}

/// Those with stale facts come first: they are the ones that someone is editing.
fn warn_of(errors: &[FileProblem], terminal: &Terminal) {
    if terminal.format() == Format::Json {
        return;
    }
    let stale: Vec<_> = errors.iter().filter(|it| it.is_stale).collect();
    let shown: Vec<_> = stale
        .into_iter()
        .chain(errors.iter().filter(|it| !it.is_stale))
        .take(ERRORS_SHOWN)
        .collect();
    shown.iter().for_each(|error| terminal.warn(&error.to_string()));
    if errors.len() > shown.len() {
        terminal.warn(&format!(
            "{} more files have syntax errors; `jackstay chart survey` lists them",
            errors.len() - shown.len()
        ));
    }
}
