//! `jackstay hook`, which follows its host's contract and none of our own conventions.

use std::io::{self, Write};
use std::process::ExitCode;

use jackstay_engine::{Environment, hook, host_named};

use crate::error::Error;
use crate::terminal::{Options, Terminal};

pub fn run(host: &str, event: Option<&str>, env: &Environment) -> ExitCode {
    let outcome = host_named(host).map_err(Error::from).and_then(|host| {
        let answer = hook(host, event, io::stdin(), env);
        io::stdout().write_all(answer.stdout.as_bytes()).map_err(Error::internal)?;
        io::stderr().write_all(answer.stderr.as_bytes()).map_err(Error::internal)?;
        Ok(answer.exit_code)
    });
    let error = match outcome {
        Ok(exit_code) => return ExitCode::from(exit_code),
        Err(error) => error,
    };
    error.report(&Terminal::new(Options::default(), env));
    // Never 2, which hosts take for a refusal.
    ExitCode::FAILURE
}
