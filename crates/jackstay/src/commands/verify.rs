//! `jackstay verify`

use std::process::ExitCode;

use jackstay_engine::{Check, Environment, INSTALLERS, Verification, VerifyRequest, verify};
use jackstay_model::text::printable;

use super::changes::hosts_named;
use crate::error::{Error, exit_code};
use crate::terminal::{BOLD, Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The hosts to check, separated by commas [default: all]
    #[arg(long, short, value_delimiter = ',', value_name = "HOSTS")]
    agents: Vec<String>,
    /// Keep the temporary project, as a failure does
    #[arg(long, short)]
    keep: bool,
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let request = VerifyRequest {
        hosts: hosts_named(&arguments.agents)?.unwrap_or_else(|| INSTALLERS.to_vec()),
        binary: super::own_binary()?,
        keep: arguments.keep,
    };
    let verification =
        terminal.during("running the hooks", || verify(&request, env)).map_err(|error| {
            Error::bad_input(
                format!("cannot make a temporary project: {error}"),
                "set TMPDIR to a folder that you can write to",
            )
        })?;
    match terminal.format() {
        Format::Person => show(&verification, terminal)?,
        Format::Records => list(&verification, terminal)?,
        Format::Json => terminal.json(&verification)?,
    }
    terminal.hint("this tried a temporary project; `jackstay doctor` checks your own settings");
    Ok(exit_code(!verification.passed))
}

fn show(verification: &Verification, terminal: &Terminal) -> Result<(), Error> {
    for checks in verification.checks.chunk_by(|a, b| a.host == b.host) {
        let (passed, failed): (Vec<_>, Vec<_>) =
            checks.iter().partition(|check| check.failure.is_none());
        let label = |is_good| {
            format!(
                "{} {}",
                terminal.mark(is_good),
                terminal.paint(BOLD, &format!("{:13}", checks[0].host))
            )
        };
        if !passed.is_empty() {
            let names: Vec<_> = passed.iter().map(|check| check.name).collect();
            terminal.hanging(&label(true), &names.join(", "))?;
        }
        for Check { name, failure, .. } in failed {
            let failure = printable(failure.as_deref().unwrap_or_default());
            terminal.hanging(&label(false), &format!("{name}: {failure}"))?;
        }
    }
    let total = verification.checks.len();
    let passed = verification.checks.iter().filter(|check| check.failure.is_none()).count();
    terminal.line(format_args!(
        "\n{} {passed} of {total} checks passed",
        terminal.mark(verification.passed)
    ))?;
    verification
        .kept
        .iter()
        .try_for_each(|kept| terminal.line(format_args!("Kept {}", printable(kept))))
}

fn list(verification: &Verification, terminal: &Terminal) -> Result<(), Error> {
    for check in &verification.checks {
        match &check.failure {
            None => terminal.record(&["pass", check.host, check.name])?,
            Some(failure) => terminal.record(&["fail", check.host, check.name, failure])?,
        }
    }
    verification.kept.iter().try_for_each(|kept| terminal.record(&["kept", kept]))?;
    terminal.record(&["result", if verification.passed { "pass" } else { "fail" }])
}
