//! `jackstay fork`

use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use jackstay_engine::{Environment, ForkRequest, fork, installer_named};

use crate::error::Error;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// A checkpoint's label or id, or a step's id
    checkpoint: String,
    /// Where to make it [default: beside the project]
    #[arg(long, value_name = "PATH")]
    worktree: Option<PathBuf>,
    /// What to try instead; the new agent is told
    #[arg(long, short, value_name = "TEXT")]
    why: Option<String>,
    /// Start this host there
    #[arg(long, value_name = "HOST")]
    launch: Option<String>,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { checkpoint, worktree, why, launch } = arguments;
    let by_program = |name: &str| {
        jackstay_engine::INSTALLERS.iter().copied().find(|it| it.programs().contains(&name))
    };
    let host = launch
        .map(|name| by_program(&name).map_or_else(|| installer_named(&name), Ok))
        .transpose()?;
    let fork = fork(&super::site(env)?, &ForkRequest { checkpoint, worktree, why })?;
    for path in &fork.missing {
        terminal
            .warn(&format!("`{path}` is missing there: it was not saved, or could not be written"));
    }
    let code = super::report(terminal, &fork, "forked", &fork.worktree.to_string_lossy())?;
    let Some(program) = host.and_then(|host| host.programs().first()) else {
        terminal.hint("the first agent to start there is given a summary with its first prompt");
        return Ok(code);
    };
    let error = Command::new(program).current_dir(&fork.worktree).exec();
    Err(Error::bad_input(
        format!("`{program}` does not start: {error}"),
        "the worktree is made; start the agent in it yourself",
    ))
}
