//! `jackstay setup`

use std::process::ExitCode;

use jackstay_engine::{
    Change, Environment, INSTALLERS, Scope, SetupPlan, SetupReport, SetupRequest, installer_named,
};
use jackstay_model::text::printable;

use crate::error::Error;
use crate::terminal::{DIM, Format, GREEN, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// Make the changes without asking
    #[arg(long, short)]
    yes: bool,
    /// The hosts to guard, separated by commas [default: all that are supported]
    #[arg(long, value_delimiter = ',', value_name = "HOSTS")]
    agents: Vec<String>,
    /// Where the hook applies
    #[arg(long, value_enum, default_value = "repo")]
    scope: ScopeName,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ScopeName {
    /// This repository, for you and for all who clone it
    Repo,
    /// This repository, for you alone
    Local,
    /// All of your projects
    Global,
    /// All of the above
    All,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let hosts = match arguments.agents.as_slice() {
        [] => INSTALLERS.to_vec(),
        names => names.iter().map(|name| installer_named(name)).collect::<Result<_, _>>()?,
    };
    let mut titles: Vec<_> = hosts.iter().map(|host| host.title()).collect();
    titles.dedup();
    let scope = match arguments.scope {
        ScopeName::Repo => Scope::Repo,
        ScopeName::Local => Scope::Local,
        ScopeName::Global => Scope::Global,
        ScopeName::All => Scope::All,
    };
    let request =
        SetupRequest { hosts, scope, cwd: super::current_dir()?, binary: super::own_binary()? };
    let plan = SetupPlan::new(request, env)?;
    let preview = plan.report();
    let has_changes = preview.files.iter().any(|file| file.change != Change::Keep);

    if has_changes && !arguments.dry_run && !arguments.yes && !confirmed(&preview, terminal)? {
        terminal.hint("nothing was changed");
        return Ok(ExitCode::SUCCESS);
    }
    let report = if arguments.dry_run { preview } else { plan.apply()? };
    show(&report, terminal)?;
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    if has_changes && report.applied {
        terminal.hint(&format!("restart {} to load the hook", titles.join(" and ")));
    } else if has_changes {
        terminal.hint("nothing was changed; run this again without --dry-run");
    }
    Ok(ExitCode::SUCCESS)
}

fn confirmed(preview: &SetupReport, terminal: &Terminal) -> Result<bool, Error> {
    if !terminal.can_ask() || terminal.format() != Format::Person {
        return Err(Error::bad_input(
            "setup changes files, and there is no terminal to confirm that on",
            "add --yes to go ahead, or --dry-run to see the changes",
        ));
    }
    show(preview, terminal)?;
    Ok(terminal.confirm("Make these changes?"))
}

fn show(report: &SetupReport, terminal: &Terminal) -> Result<(), Error> {
    if terminal.format() == Format::Json {
        return terminal.json(report);
    }
    for file in &report.files {
        let (style, word) = match (file.change, report.applied) {
            (Change::Create, true) => (GREEN, "created"),
            (Change::Update, true) => (GREEN, "updated"),
            (Change::Create, false) => (GREEN, "would create"),
            (Change::Update, false) => (GREEN, "would update"),
            (Change::Keep, _) => (DIM, "unchanged"),
        };
        let backup = file.backup.iter().map(|backup| (DIM, "backup", backup));
        for (style, word, path) in [(style, word, &file.path)].into_iter().chain(backup) {
            if terminal.format() == Format::Records {
                terminal.record(&[word, path])?;
            } else {
                let word = terminal.paint(style, &format!("{word:>12}"));
                terminal.line(format_args!("{word} {}", printable(path)))?;
            }
        }
    }
    Ok(())
}
