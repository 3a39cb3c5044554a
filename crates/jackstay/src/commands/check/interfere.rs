//! `jackstay interfere`

use std::process::ExitCode;

use jackstay_engine::{Environment, interfere};
use jackstay_model::text::counted;

use crate::commands::{current_dir, site};
use crate::error::{Error, exit_code};
use crate::terminal::{Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// What to compare with [default: every other worktree]
    #[arg(value_name = "WORKTREE|BRANCH")]
    other: Option<String>,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (site, cwd) = (site(env)?, current_dir()?);
    let found = terminal
        .during("reading the code", || interfere(arguments.other.as_deref(), &site, &cwd))?;
    if terminal.format() == Format::Json {
        terminal.json(&found)?;
    }
    for other in found.others.iter().filter(|_| terminal.format() != Format::Json) {
        super::showing::list(&other.findings, false, terminal)?;
        let summary =
            format!("{} with {}", counted(other.findings.len(), "finding"), other.title());
        match terminal.format() {
            _ if other.base.is_none() => {
                terminal.warn(&format!("{} has no commit in common with this one", other.title()))
            }
            Format::Person => terminal.line(format_args!(
                "{} {}",
                terminal.mark(other.findings.is_empty()),
                terminal.paint(Default::default(), &summary)
            ))?,
            _ => terminal.hint(&summary),
        }
    }
    if found.others.is_empty() {
        terminal.hint("there is no other worktree; name a branch to compare with");
    }
    Ok(exit_code(!found.passed))
}
