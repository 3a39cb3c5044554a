//! `jackstay plan`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{Environment, PlanQuestion, PlanRequest, ask_plan, new_plan};
use jackstay_model::text::counted;

use super::showing::Showing;
use crate::commands::{current_dir, site};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Draft a plan in .jackstay/plans/
    #[command(
        after_help = "Examples:\n  jackstay plan new tax --interface Cart.total --touch pay\n  \
            jackstay plan new tax --from-diff main"
    )]
    New {
        /// Its name, or the path of its file [default: plan]
        name: Option<PathBuf>,
        /// Promise what has changed since this commit or snapshot
        #[arg(long, value_name = "BASE")]
        from_diff: Option<String>,
        /// Promise to change the signature, name or place of a definition; repeatable
        #[arg(long, value_name = "NAME")]
        interface: Vec<String>,
        /// Promise to change the code of a definition, or to add it; repeatable
        #[arg(long, value_name = "NAME")]
        touch: Vec<String>,
    },
    /// Check that a plan's names mean something
    #[command(after_help = "Example:\n  jackstay plan lint tax\n\nExits with 3 on a finding.")]
    Lint(Question),
    /// List the users of a moving interface that the plan does not promise to touch
    #[command(after_help = "Example:\n  jackstay plan drift tax\n\nExits with 3 if there are any.")]
    Drift(Question),
    /// Fail on an interface move that was not promised, or a promise that was not kept
    #[command(
        after_help = "Example:\n  jackstay plan gate tax main...\n\nExits with 3 on a finding."
    )]
    Gate(Question),
}

#[derive(clap::Args)]
pub struct Question {
    /// Its name, or the path of its file [default: the only one]
    #[arg(value_name = "PLAN")]
    name: Option<PathBuf>,
    /// The commit or snapshot that the work started from [default: HEAD]
    base: Option<String>,
    /// The same for its end [default: the files as they are]
    head: Option<String>,
    #[arg(long, hide = true, conflicts_with = "name")]
    plan: Option<PathBuf>,
    #[command(flatten)]
    showing: Showing,
}

pub fn run(command: Command, terminal: &Terminal, env: &Environment) -> Result<ExitCode, Error> {
    let (site, cwd) = (site(env)?, current_dir()?);
    let (question, it) = match command {
        Command::Lint(it) => (PlanQuestion::Lint, it),
        Command::Drift(it) => (PlanQuestion::Drift, it),
        Command::Gate(it) => (PlanQuestion::Gate, it),
        Command::New { name, from_diff, interface, touch } => {
            let promised = interface
                .into_iter()
                .map(|it| (it, true))
                .chain(touch.into_iter().map(|it| (it, false)));
            let plan = new_plan(
                &PlanRequest { name, from_diff, promised: promised.collect() },
                &site,
                &cwd,
            )?;
            let [definitions, edges] =
                [counted(plan.definitions.len(), "definition"), counted(plan.edges.len(), "edge")];
            match terminal.format() {
                Format::Json => terminal.json(&plan)?,
                _ => terminal.table(
                    [["wrote".to_owned(), plan.path, format!("{definitions}, {edges}")]]
                        .into_iter(),
                )?,
            }
            terminal.hint("edit it, and then run `jackstay plan lint` and `jackstay plan drift`");
            return Ok(ExitCode::SUCCESS);
        }
    };
    let (name, span) = (it.name.or(it.plan), [it.base.as_deref(), it.head.as_deref()]);
    let report =
        terminal.during("checking", || ask_plan(question, name.as_deref(), span, &site, &cwd))?;
    it.showing.show(&report, terminal)
}
