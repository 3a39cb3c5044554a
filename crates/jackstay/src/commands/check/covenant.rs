//! `jackstay covenant`

use std::process::ExitCode;

use jackstay_engine::{Environment, covenants, declare_covenant};

use crate::commands::{current_dir, site};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A definition or a file. With none, the covenants are listed
    #[arg(requires_all = ["b", "via"])]
    a: Option<String>,
    /// The one that has to change with it
    b: Option<String>,
    /// What joins them
    #[arg(long, value_name = "TEXT", requires = "a")]
    via: Option<String>,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let site = site(env)?;
    let all = match arguments {
        Arguments { a: Some(a), b: Some(b), via: Some(via) } => {
            let declared = declare_covenant([&a, &b], &via, &site, &current_dir()?)?;
            terminal.hint("commit that file; `jackstay check` now fails if one side changes alone");
            vec![declared]
        }
        _ => covenants(&site)?,
    };
    if all.is_empty() {
        terminal
            .hint("there are no covenants; declare one with `jackstay covenant A B --via TEXT`");
    }
    match terminal.format() {
        Format::Json => terminal.json(&all)?,
        _ => terminal.table(all.into_iter().map(|it| [it.a, it.b, it.via, it.path]))?,
    }
    Ok(ExitCode::SUCCESS)
}
