//! `jackstay setup`

use std::path::Path;
use std::process::ExitCode;

use dialoguer::MultiSelect;
use jackstay_engine::{
    Environment, INSTALLERS, Installer, SetupPlan, SetupRequest, detected_hosts, instruction_block,
};

use super::changes::{self, Consent, ScopeName};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// The hosts to guard, separated by commas [default: pick from those detected]
    #[arg(long, short, value_delimiter = ',', value_name = "HOSTS")]
    agents: Vec<String>,
    /// Where the hook applies
    #[arg(long, short, value_enum, default_value = "global")]
    scope: ScopeName,
    #[command(flatten)]
    consent: Consent,
    /// Only print the instruction block, to paste into another host's file
    #[arg(long)]
    print_instructions: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    if arguments.print_instructions {
        match terminal.format() {
            Format::Json => {
                terminal.json(&serde_json::json!({ "instructions": instruction_block() }))?
            }
            _ => terminal.verbatim(instruction_block().trim_end())?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    let cwd = super::current_dir()?;
    let hosts = match changes::hosts_named(&arguments.agents)? {
        Some(hosts) => hosts,
        None => choose_hosts(arguments.consent, &cwd, terminal, env)?,
    };
    if hosts.is_empty() {
        terminal.hint("no host was picked, so nothing was changed");
        return Ok(ExitCode::SUCCESS);
    }
    let request =
        SetupRequest { hosts, scope: arguments.scope.into(), cwd, binary: super::own_binary()? };
    let plan = SetupPlan::new(request, env)?;
    if arguments.consent.obtain("setup", &plan.report(), terminal)? {
        let report = plan.apply()?;
        changes::show(&report, terminal)?;
        if report.has_changes() {
            terminal.hint("restart running agents to load the hook; `jackstay doctor` checks it");
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn choose_hosts(
    consent: Consent,
    cwd: &Path,
    terminal: &Terminal,
    env: &Environment,
) -> Result<Vec<&'static dyn Installer>, Error> {
    let detected = detected_hosts(env, cwd);
    if !consent.yes && changes::is_interactive(terminal) {
        return pick(&detected);
    }
    if detected.is_empty() {
        let names: Vec<_> = INSTALLERS.iter().map(|host| host.name()).collect();
        return Err(Error::bad_input(
            "found no agent host on PATH or in your home folder",
            format!("name yours with --agents: {}", names.join(", ")),
        ));
    }
    let titles: Vec<_> = detected.iter().map(|host| host.title()).collect();
    terminal.hint(&format!("found {}; --agents names others", titles.join(", ")));
    Ok(detected)
}

fn pick(detected: &[&dyn Installer]) -> Result<Vec<&'static dyn Installer>, Error> {
    let entries = INSTALLERS.iter().map(|host| {
        let is_detected = detected.iter().any(|it| it.name() == host.name());
        (
            format!("{:20}{}", host.title(), if is_detected { "detected" } else { "not detected" }),
            is_detected,
        )
    });
    let picked = MultiSelect::new()
        .with_prompt("Which agents should Jackstay guard? (Space toggles, Enter confirms)")
        .items_checked(entries)
        .report(false)
        .interact_opt()
        .map_err(|error| {
            Error::bad_input(
                format!("cannot show the picker: {error}"),
                "name the hosts with --agents",
            )
        })?;
    Ok(picked
        .unwrap_or_default()
        .into_iter()
        .filter_map(|at| INSTALLERS.get(at).copied())
        .collect())
}
