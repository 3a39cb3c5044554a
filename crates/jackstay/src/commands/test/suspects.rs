//! `jackstay suspects`

use std::process::ExitCode;

use jackstay_engine::{BlamedSuspect, Environment, agent_name, suspects};

use crate::commands::facts::{counted, fact};
use crate::commands::{blame, current_dir, site};
use crate::error::Error;
use crate::terminal::{BOLD, Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A test's name, or enough of it
    test: String,
    /// Compare with this snapshot or commit, and not with the test's last pass
    #[arg(long, value_name = "SNAPSHOT")]
    closure: Option<String>,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (since, cwd) = (arguments.closure.as_deref(), current_dir()?);
    let found = suspects(&arguments.test, since, &site(env)?, &cwd)?;
    match terminal.format() {
        Format::Json => return terminal.json(&found).map(|()| ExitCode::SUCCESS),
        Format::Records => terminal.records(found.suspects.iter().map(record))?,
        Format::Person => found.suspects.iter().try_for_each(|it| show(it, terminal))?,
    }
    if let Some(why) = &found.blind {
        terminal.warn(&format!("there may be others, since its trace is not whole: {why}"));
    } else if found.suspects.is_empty() {
        let since = since.map_or("it last passed".to_owned(), |it| format!("`{it}`"));
        terminal.warn(&format!("nothing that {} reaches has changed since {since}", found.test));
    }
    Ok(ExitCode::SUCCESS)
}

fn place(BlamedSuspect { suspect, .. }: &BlamedSuspect) -> Option<String> {
    let line = suspect.lines.map(|[first, _]| format!(":{first}")).unwrap_or_default();
    Some(format!("{}{line}", suspect.path.as_ref()?))
}

fn record(it: &BlamedSuspect) -> [String; 8] {
    let author = it.author.as_ref();
    [
        it.suspect.distance.map(|it| it.to_string()),
        Some(it.suspect.name.clone()),
        place(it),
        Some(it.suspect.change.to_owned()),
        author.and_then(|it| Some(it.step.as_ref()?.id.to_string())),
        author.and_then(|it| it.agent.as_ref()).map(agent_name),
        author.and_then(|it| Some(it.prompt.as_ref()?.text.clone())),
        it.undo.clone(),
    ]
    .map(|field| field.unwrap_or("-".to_owned()))
}

fn show(it: &BlamedSuspect, terminal: &Terminal) -> Result<(), Error> {
    let distance = match it.suspect.distance {
        Some(0) => "; the test itself".to_owned(),
        Some(steps) => format!("; {} from the test", counted(steps, "step")),
        None => String::new(),
    };
    let place = place(it).map(|it| format!("{it}, ")).unwrap_or_default();
    let about = terminal.paint(Default::default(), &format!("{place}{}", it.suspect.change));
    terminal
        .line(format_args!("{} ({about}{distance})", terminal.paint(BOLD, &it.suspect.name)))?;
    it.author.iter().try_for_each(|author| blame::describe(author, terminal))?;
    it.undo.iter().try_for_each(|command| fact(terminal, "Undo", command))
}
