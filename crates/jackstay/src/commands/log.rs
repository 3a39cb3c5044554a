//! `jackstay log`

use std::process::ExitCode;
use std::time::Duration;

use jackstay_engine::{Environment, Follower, log};

use super::steps::{Listing, Selection};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

const POLL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// How many steps to show
    #[arg(short = 'n', long, default_value_t = 50, value_name = "COUNT")]
    limit: usize,
    /// Show every step that matches
    #[arg(long, conflicts_with = "limit")]
    all: bool,
    /// Show the oldest first, then each new step as it comes
    #[arg(short, long, conflicts_with = "until")]
    follow: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (site, cwd) = (super::site(env)?, super::current_dir()?);
    let limit = if arguments.all { usize::MAX } else { arguments.limit };
    let filter = arguments.selection.into();
    let mut listing = Listing::new(terminal);
    if arguments.follow {
        let (mut follower, mut steps) = Follower::start(filter, limit, &site, &cwd);
        while terminal.has_reader() {
            steps.iter().try_for_each(|step| listing.print(step))?;
            std::thread::sleep(POLL);
            steps = follower.poll(&site, &cwd);
        }
        return Ok(ExitCode::SUCCESS);
    }
    let mut steps = log(&filter, &site, &cwd).take_while(|_| terminal.has_reader()).peekable();
    if steps.peek().is_none() {
        terminal.hint("no recorded step matches; `jackstay status` shows what is recorded here");
    }
    let mut shown = steps.by_ref().take(limit);
    match terminal.format() {
        Format::Json => terminal.json(&shown.collect::<Vec<_>>())?,
        _ => shown.try_for_each(|step| listing.print(&step))?,
    }
    if terminal.format() == Format::Person && steps.next().is_some() {
        terminal.hint("there are older steps; use `-n COUNT` or `--all`");
    }
    Ok(ExitCode::SUCCESS)
}
