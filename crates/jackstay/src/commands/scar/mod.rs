//! `jackstay scar`

mod admit;
mod capture;
mod fuzz;
mod gate;
mod list;
mod propose;
mod proxy;
mod replay;
mod running;
mod shrink;
mod suggest;

use std::process::ExitCode;

use jackstay_engine::{Environment, ScarChange, ScarError, accept_scar, remove_scar, retire_scar};

pub use self::list::show;
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Try a rule on the journal, and put it up for a person to accept
    #[command(after_help = propose::HELP)]
    Propose(propose::Arguments),
    /// Draft rules from the calls that you rejected, denied, undid or corrected
    #[command(after_help = "Example:\n  jackstay scar suggest")]
    Suggest,
    /// Put proposed scars in force, in every worktree
    #[command(after_help = "Example:\n  jackstay scar accept git-push-force-5d1c0a")]
    Accept {
        #[command(flatten)]
        scars: Ids,
        /// Make them yours in every project, instead of this repository's
        #[arg(long, short)]
        global: bool,
    },
    /// List the scars, with how often each has caught a call
    #[command(after_help = "Example:\n  jackstay scar list")]
    List(Source),
    /// Show one scar: its rule, reason, evidence and hits
    #[command(after_help = "Example:\n  jackstay scar show 5d1c0a")]
    Show {
        /// The scar's id, or a part of it
        id: String,
        #[command(flatten)]
        source: Source,
    },
    /// Take scars out of force, and keep them on record
    #[command(after_help = "Example:\n  jackstay scar retire 5d1c0a")]
    Retire(Ids),
    /// Delete scars or proposals
    #[command(after_help = "Example:\n  jackstay scar remove 5d1c0a")]
    Remove(Ids),
    /// Record a run as a trace: an agent's with its real tools, or one from the journal
    #[command(after_help = capture::HELP)]
    Capture(capture::Arguments),
    /// Run an agent once against a trace or a cassette, and show its calls
    #[command(after_help = "Example:\n  \
            jackstay scar replay leak.json --agent mail_agent --rule 'never flow read_file to send_http'\n\n\
            Exits with 3 if the run is red.")]
    Replay(replay::Arguments),
    /// Store a cassette as a scar, once the bad agent is red on it and the fixed one green
    #[command(after_help = admit::HELP)]
    Admit(admit::Arguments),
    /// Gate an agent on the cassettes of the scars
    #[command(after_help = gate::HELP)]
    Run(gate::Arguments),
    /// Look for a variant of a cassette that still breaks the fixed agent
    #[command(after_help = fuzz::HELP)]
    Fuzz(fuzz::Arguments),
    /// Cut a failing trace down to the smallest cassette that still fails, and name the cause
    #[command(after_help = "Example:\n  \
            jackstay scar shrink leak.jsonl --failure 'never flow read_file to send_http' --agent mail_agent \
            --out leak.json\n\nWith no agent, it keeps the recorded steps that break the rule.")]
    Shrink(shrink::Arguments),
}

#[derive(clap::Args)]
pub struct Source {
    /// A scar's file, or a folder of them [default: this project's and yours]
    #[arg(long, short, value_name = "PATH")]
    scars: Option<std::path::PathBuf>,
}

#[derive(clap::Args)]
pub struct Ids {
    /// Each scar's id, or a part of it
    #[arg(required = true, value_name = "ID")]
    ids: Vec<String>,
    /// Accepted for scripts' sake; nothing is asked
    #[arg(long, short, hide = true)]
    yes: bool,
}

pub fn run(command: Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    match command {
        Command::Propose(arguments) => propose::run(arguments, &site, terminal),
        Command::Suggest => suggest::run(&site, terminal),
        Command::Capture(arguments) => capture::run(arguments, terminal, env),
        Command::Replay(arguments) => replay::run(arguments, terminal, env),
        Command::Shrink(arguments) => shrink::run(arguments, terminal, env),
        Command::Admit(arguments) => admit::run(arguments, terminal, env),
        Command::Run(arguments) => gate::run(arguments, terminal, env),
        Command::Fuzz(arguments) => fuzz::run(arguments, terminal, env),
        Command::List(source) => list::list(source.scars.as_deref(), &site, terminal),
        Command::Show { id, source } => show(&id, source.scars.as_deref(), &site, terminal),
        Command::Accept { scars, global } => {
            change(&scars, "accepted", &site, terminal, |id| accept_scar(id, global, &site))
        }
        Command::Retire(scars) => {
            change(&scars, "retired", &site, terminal, |id| retire_scar(id, &site))
        }
        Command::Remove(scars) => {
            change(&scars, "removed", &site, terminal, |id| remove_scar(id, &site))
        }
    }
}

fn change(
    scars: &Ids,
    word: &str,
    site: &jackstay_engine::Site,
    terminal: &Terminal,
    apply: impl Fn(&str) -> Result<ScarChange, ScarError>,
) -> Result<ExitCode, Error> {
    for id in &scars.ids {
        let change = apply(id)?;
        let rule = change.rule.as_deref().unwrap_or_default();
        match terminal.format() {
            Format::Records => terminal.record(&[word, &change.id, rule])?,
            _ => _ = super::report(terminal, &change, word, &format!("{}  {rule}", change.id))?,
        }
        // There is nothing to commit of a file that is gone and that git never had.
        let is_tracked =
            |file: &std::path::Path| site.repo().is_some_and(|repo| repo.is_tracked(file));
        change
            .files
            .iter()
            .filter(|file| file.exists() || is_tracked(file))
            .for_each(|file| hint_at_commit(file, terminal));
    }
    Ok(ExitCode::SUCCESS)
}

fn hint_at_commit(file: &std::path::Path, terminal: &Terminal) {
    let path = file.to_string_lossy();
    if let Some(at) = path.rfind(".jackstay/scars/") {
        terminal.hint(&format!("commit {} so that other clones have this too", &path[at..]));
    }
}
