//! One module for each command: its arguments, and how its result is shown.

pub mod approve;
mod backtest;
pub mod blame;
mod changes;
pub mod chart;
pub mod check;
pub mod checkpoint;
pub mod decision;
pub mod doctor;
pub mod explain;
mod facts;
pub mod forget;
pub mod fork;
pub mod hook;
pub mod import;
pub mod log;
pub mod manuals;
pub mod pause;
pub mod policy;
mod posture;
pub mod report;
pub mod restore;
pub mod scar;
pub mod setup;
pub mod show;
pub mod status;
mod steps;
pub mod test;
pub mod trial;
pub mod uninstall;
pub mod verify;

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use jackstay_engine::{Environment, Site};
use jackstay_model::text::printable;
use serde::Serialize;

use crate::error::Error;
use crate::terminal::{Format, GREEN, Terminal};

pub fn current_dir() -> Result<PathBuf, Error> {
    std::env::current_dir().map_err(|error| {
        Error::bad_input(
            format!("cannot tell the current folder: {error}"),
            "`cd` into one that exists",
        )
    })
}

/// To be asked at each use, since a server may outlive the release that it was started from.
pub fn own_binary() -> Result<PathBuf, Error> {
    Environment::of_process().own_binary().ok_or_else(|| {
        Error::bad_input(
            "Jackstay's binary has been moved or removed since it was started",
            "run `jackstay setup` from its new place, and start this again",
        )
    })
}

pub fn site(env: &Environment) -> Result<Site, Error> {
    Ok(Site::locate(env.clone(), &current_dir()?))
}

fn one_of<T: Copy + Send + Sync>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().map(|it| name(*it))).try_map(move |word| {
        all.iter()
            .copied()
            .find(|it| name(*it).eq_ignore_ascii_case(&word))
            .ok_or("it is not known")
    })
}

/// An agent's shell has no terminal, so this holds even where the guard is not in its way.
fn require_terminal(command: &str) -> Result<(), Error> {
    if io::stdin().is_terminal() {
        return Ok(());
    }
    Err(Error::bad_input(
        format!("`jackstay {command}` is for a person, and needs a terminal"),
        "run it in a terminal of your own",
    ))
}

/// Prints a result that fits in a word and a few more.
pub fn report(
    terminal: &Terminal,
    result: &impl Serialize,
    word: &str,
    detail: &str,
) -> Result<ExitCode, Error> {
    match terminal.format() {
        Format::Json => terminal.json(result)?,
        Format::Records => terminal.record(&[word, detail])?,
        Format::Person => {
            terminal.line(format_args!("{} {}", terminal.paint(GREEN, word), printable(detail)))?
        }
    }
    Ok(ExitCode::SUCCESS)
}
