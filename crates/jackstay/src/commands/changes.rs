//! What `setup` and `uninstall` share: naming hosts and scopes, consent, and the list of files.

use jackstay_engine::{Change, Installer, Role, Scope, SetupReport, installer_named};
use jackstay_model::text::printable;

use crate::error::Error;
use crate::terminal::{DIM, Format, GREEN, Terminal, YELLOW};

#[derive(clap::Args, Clone, Copy)]
pub struct Consent {
    /// Make the changes without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Show what would change, and change nothing
    #[arg(long)]
    pub dry_run: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum ScopeName {
    /// This repository, for you and for all who clone it
    Repo,
    /// This repository, for you alone
    Local,
    /// All of your projects, sub-folders and worktrees
    Global,
    /// All of the above
    All,
}

impl From<ScopeName> for Scope {
    fn from(name: ScopeName) -> Self {
        match name {
            ScopeName::Repo => Scope::Repo,
            ScopeName::Local => Scope::Local,
            ScopeName::Global => Scope::Global,
            ScopeName::All => Scope::All,
        }
    }
}

/// `None` if no host is named.
pub fn hosts_named(names: &[String]) -> Result<Option<Vec<&'static dyn Installer>>, Error> {
    let hosts = names.iter().map(|name| installer_named(name.trim()));
    Ok(Some(hosts.collect::<Result<Vec<_>, _>>()?).filter(|hosts| !hosts.is_empty()))
}

pub fn is_interactive(terminal: &Terminal) -> bool {
    terminal.can_ask() && terminal.format() == Format::Person
}

impl Consent {
    /// Whether to carry out the plan behind `preview`. If not, the user has been shown it.
    pub fn obtain(
        self,
        command: &str,
        preview: &SetupReport,
        terminal: &Terminal,
    ) -> Result<bool, Error> {
        if self.dry_run {
            show(preview, terminal)?;
            if preview.has_changes() {
                terminal.hint("nothing was changed; run this again without --dry-run");
            }
            return Ok(false);
        }
        if self.yes || !preview.has_changes() {
            return Ok(true);
        }
        if !is_interactive(terminal) {
            return Err(Error::bad_input(
                format!("{command} changes files, and there is no terminal to confirm that on"),
                "add --yes to go ahead, or --dry-run to see the changes",
            ));
        }
        show_files(preview, terminal)?;
        let deletes_data =
            preview.files.iter().any(|file| file.roles.contains(&jackstay_engine::Role::Data));
        let is_confirmed = terminal.confirm("Make these changes?", !deletes_data);
        if !is_confirmed {
            terminal.hint("nothing was changed");
        }
        Ok(is_confirmed)
    }
}

pub fn show(report: &SetupReport, terminal: &Terminal) -> Result<(), Error> {
    if terminal.format() == Format::Json {
        terminal.json(report)?;
    } else {
        show_files(report, terminal)?;
    }
    for trust in &report.trust {
        match terminal.format() {
            Format::Person => terminal
                .hanging(&terminal.paint(YELLOW, &format!("{:>13} ", "to do")), &trust.step)?,
            Format::Records => terminal.record(&["trust", trust.host, &trust.step])?,
            Format::Json => {}
        }
    }
    report.warnings.iter().for_each(|warning| terminal.warn(warning));
    Ok(())
}

fn show_files(report: &SetupReport, terminal: &Terminal) -> Result<(), Error> {
    for file in &report.files {
        let (style, done, planned) = match file.change {
            Change::Create => (GREEN, "created", "would create"),
            Change::Update => (GREEN, "updated", "would update"),
            Change::Restore => (GREEN, "restored", "would restore"),
            Change::Remove => (YELLOW, "removed", "would remove"),
            Change::Keep => (DIM, "unchanged", "unchanged"),
        };
        let word = if report.applied { done } else { planned };
        if terminal.format() == Format::Records {
            terminal.record(&[word, &file.path])?;
            file.backup.iter().try_for_each(|backup| terminal.record(&["backup", backup]))?;
            continue;
        }
        let roles: Vec<_> = file.roles.iter().copied().map(role_name).collect();
        let roles = terminal.paint(DIM, &format!("({})", roles.join(", ")));
        let path = terminal.short_path(&file.path);
        terminal.hanging(
            &terminal.paint(style, &format!("{word:>13} ")),
            &format!("{} {roles}", printable(&path)),
        )?;
        if let Some(backup) = &file.backup {
            terminal.line(
                terminal.paint(DIM, &format!("{:>13} {}", "backup", terminal.short_path(backup))),
            )?;
        }
    }
    Ok(())
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Hook => "hook",
        Role::Server => "MCP server",
        Role::StatusLine => "status line",
        Role::Instructions => "instructions",
        Role::Policy => "starter policy",
        Role::Ignore => "keeps a personal file out of git",
        Role::Link => "link to the binary",
        Role::Copy => "copy of the binary",
        Role::Data => "all that is in it, for good",
    }
}
