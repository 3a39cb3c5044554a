//! `jackstay hook`, which follows its host's contract and none of our own conventions.

use std::io::{self, Write};
use std::process::ExitCode;

use jackstay_engine::{Environment, hook, host_named};

use crate::error::Error;
use crate::terminal::{Options, Terminal};

pub fn run(host: &str, env: &Environment) -> ExitCode {
    let outcome = host_named(host).map_err(Error::from).and_then(|host| {
        io::stdout().write_all(hook(host, io::stdin(), env).as_bytes()).map_err(Error::internal)
    });
    let Err(error) = outcome else { return ExitCode::SUCCESS };
    error.report(&Terminal::new(Options::default(), env));
    // Never 2, which hosts take for a refusal.
    ExitCode::FAILURE
}
