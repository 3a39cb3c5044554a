//! `jackstay approve`

use std::io::{self, Write};
use std::process::ExitCode;

use jackstay_engine::{
    Environment, WaitingCall, find_waiting_call, remove_decision, waiting_calls,
};
use jackstay_model::{Choice, Reach};
use serde_json::json;

use crate::error::Error;
use crate::terminal::{BOLD, DIM, Format, Terminal};

/// A longer list of effects is in `--json`.
const EFFECTS_SHOWN: usize = 40;

#[derive(clap::Args)]
pub struct Arguments {
    /// The code in the refusal; without one, the waiting calls are listed
    code: Option<String>,
    /// Allow it, without the menu
    #[arg(long, value_enum, value_name = "WHERE", requires = "code", group = "answer")]
    allow: Option<ReachName>,
    /// Deny it, without the menu
    #[arg(long, value_enum, value_name = "WHERE", requires = "code", group = "answer")]
    deny: Option<ReachName>,
    /// The same as --allow once
    #[arg(long, short, requires = "code", group = "answer")]
    yes: bool,
    /// Take back a saved decision, by the id that `policy show` gives
    #[arg(long, value_name = "ID", conflicts_with = "code")]
    remove: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ReachName {
    Once,
    Project,
    Everywhere,
}

const REACHES: [(Reach, &str); 3] = [
    (Reach::Once, "once"),
    (Reach::Project, "for this project"),
    (Reach::Everywhere, "everywhere"),
];

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    if arguments.code.is_none() && arguments.remove.is_none() {
        return list(&waiting_calls(env), terminal).map(|()| ExitCode::SUCCESS);
    }
    super::require_terminal("approve")?;
    if let Some(id) = &arguments.remove {
        let removed = remove_decision(env, id)?;
        return super::report(terminal, &removed, "removed", &removed.file.to_string_lossy());
    }
    let call = find_waiting_call(env, arguments.code.as_deref().unwrap_or_default())?;
    let given =
        |allow, name: Option<ReachName>| Some(Choice { allow, reach: REACHES[name? as usize].0 });
    let given = given(true, arguments.allow.or(arguments.yes.then_some(ReachName::Once)))
        .or(given(false, arguments.deny));
    if terminal.format() != Format::Json {
        show(&call, terminal)?;
    }
    let Some(choice) = given.or_else(ask) else {
        terminal.hint("nothing was decided; the call still waits");
        return Ok(ExitCode::SUCCESS);
    };
    let saved = call.decide(env, choice)?;
    let verb = if choice.allow { "allowed" } else { "denied" };
    let result = json!({ "call": call, "choice": choice, "saved": saved });
    let code = super::report(terminal, &result, verb, REACHES[choice.reach as usize].1);
    if let Some(saved) = saved {
        terminal.hint(&format!("`jackstay approve --remove {}` takes it back", saved.id));
    }
    if choice.allow {
        terminal.hint("tell the agent to make the call again");
    }
    code
}

fn list(calls: &[WaitingCall], terminal: &Terminal) -> Result<(), Error> {
    match terminal.format() {
        Format::Json => return terminal.json(&calls),
        _ if calls.is_empty() => terminal.hint("no call is waiting"),
        _ => {}
    }
    for call in calls {
        let (project, text) =
            (call.project.to_string_lossy(), call.call.lines().next().unwrap_or_default());
        if terminal.format() == Format::Records {
            terminal.record(&[&call.code, &call.host, &project, &call.call])?;
        } else {
            let place = terminal.paint(DIM, &format!("{} in {project}", call.host));
            terminal.line(format_args!(
                "{}  {}  {place}",
                terminal.paint(BOLD, &call.code),
                terminal.paint(Default::default(), text)
            ))?;
        }
    }
    Ok(())
}

fn show(call: &WaitingCall, terminal: &Terminal) -> Result<(), Error> {
    let heading = |text: &str| terminal.line(terminal.paint(BOLD, text));
    heading(&format!("{} in {} wants to run", call.host, call.project.display()))?;
    call.call.lines().try_for_each(|line| terminal.prose("  ", line))?;
    for objection in call.objections.objections() {
        heading(&format!("Risk ({})", objection.rule))?;
        terminal.prose("  ", &objection.reason)?;
    }
    heading("A decision covers these effects and no others")?;
    call.effects.iter().take(EFFECTS_SHOWN).try_for_each(|effect| terminal.prose("  ", effect))?;
    match call.effects.len().saturating_sub(EFFECTS_SHOWN) {
        0 => Ok(()),
        more => {
            terminal.prose("  ", &format!("and {more} more; `jackstay approve --json` lists them"))
        }
    }
}

/// None if the person leaves without choosing.
fn ask() -> Option<Choice> {
    let choices: Vec<(Choice, &str)> = [true, false]
        .into_iter()
        .flat_map(|allow| REACHES.map(|(reach, words)| (Choice { allow, reach }, words)))
        .collect();
    let mut menu = String::new();
    for (number, (choice, words)) in choices.iter().enumerate() {
        menu +=
            &format!("\n  {}. {} {words}", number + 1, if choice.allow { "Allow" } else { "Deny" });
    }
    writeln!(io::stderr(), "{menu}").ok()?;
    loop {
        write!(io::stderr(), "Choose 1 to 6, or Enter to leave it: ").ok()?;
        let reply = io::stdin().lines().next()?.ok().filter(|reply| !reply.trim().is_empty())?;
        if let Some((choice, _)) =
            reply.trim().parse::<usize>().ok().and_then(|it| choices.get(it.wrapping_sub(1)))
        {
            return Some(*choice);
        }
    }
}
