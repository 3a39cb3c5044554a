//! `jackstay uninstall`

use std::process::ExitCode;

use jackstay_engine::{Environment, INSTALLERS, UninstallPlan, UninstallRequest};

use super::changes::{self, Consent, ScopeName};
use crate::error::Error;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The hosts to take Jackstay out of, separated by commas [default: all]
    #[arg(long, short, value_delimiter = ',', value_name = "HOSTS")]
    agents: Vec<String>,
    /// Where to take it out
    #[arg(long, short, value_enum, default_value = "all")]
    scope: ScopeName,
    #[command(flatten)]
    consent: Consent,
    /// Also delete the scope's policy, journal and all other data of yours
    #[arg(long)]
    purge: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let request = UninstallRequest {
        hosts: changes::hosts_named(&arguments.agents)?.unwrap_or_else(|| INSTALLERS.to_vec()),
        scope: arguments.scope.into(),
        cwd: super::current_dir()?,
        purge: arguments.purge,
    };
    let plan = UninstallPlan::new(request, env)?;
    let preview = plan.report();
    if arguments.consent.obtain("uninstall", &preview, terminal)? {
        changes::show(&plan.apply()?, terminal)?;
        if preview.has_changes() && !arguments.purge {
            terminal.hint(
                "the journal, and any policy that you wrote, were kept; --purge deletes them too",
            );
        }
    }
    if !preview.has_changes() {
        terminal.hint("there is nothing of Jackstay's to remove");
    }
    Ok(ExitCode::SUCCESS)
}
