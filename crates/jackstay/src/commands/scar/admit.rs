//! `jackstay scar admit`

use std::path::PathBuf;
use std::process::ExitCode;

use jackstay_engine::{AdmitRequest, Admittance, Admitted, Environment, ScarMode, admit};
use jackstay_model::text::printable;
use serde_json::json;

use super::list::test_facts;
use super::running::RunOptions;
use crate::commands::facts::fact;
use crate::commands::one_of;
use crate::error::{Error, FINDING};
use crate::terminal::{Format, Terminal};

pub const HELP: &str = "Example:
  jackstay scar admit leak.json --rule 'never flow read_file to send_http' --bad leaky --good fixed

Exits with 3, and stores nothing, if a proof fails.";

#[derive(clap::Args)]
pub struct Arguments {
    /// A cassette or a trace, best after `scar shrink`
    cassette: PathBuf,
    /// The rule that the bad agent breaks
    #[arg(long, short, alias = "predicate")]
    rule: String,
    /// The Python module of the agent that makes the mistake
    #[arg(long, value_name = "MODULE", required_unless_present = "bad_cmd")]
    bad: Option<String>,
    /// The Python module of the fixed agent
    #[arg(long, value_name = "MODULE", required_unless_present = "good_cmd")]
    good: Option<String>,
    /// The bad agent, as any program
    #[arg(long, value_name = "COMMAND", conflicts_with = "bad")]
    bad_cmd: Option<String>,
    /// The good agent, as any program
    #[arg(long, value_name = "COMMAND", conflicts_with = "good")]
    good_cmd: Option<String>,
    /// Harmless traces or cassettes, or folders of them, which must all be green
    #[arg(long, value_name = "PATH", num_args = 1..)]
    controls: Vec<PathBuf>,
    /// Write it to this folder or .yaml file, instead of putting it in force
    #[arg(long, short, value_name = "PATH", conflicts_with = "propose")]
    out: Option<PathBuf>,
    /// One sentence: what went wrong, and what to do instead [default: from the breach]
    #[arg(long, short, value_name = "TEXT")]
    why: Option<String>,
    /// How often each agent is run
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    runs: u16,
    /// The scar's id [default: from the rule]
    #[arg(long)]
    id: Option<String>,
    /// What happens to a live call that breaks it [default: block]
    #[arg(long, short, ignore_case = true, value_parser = one_of(&ScarMode::ALL, ScarMode::name))]
    mode: Option<ScarMode>,
    /// Leave it as a proposal, for a person to accept
    #[arg(long)]
    propose: bool,
    #[command(flatten)]
    options: RunOptions,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let options = arguments.options;
    let missing = || Error::bad_input("an agent is missing", "name both --bad and --good");
    let request = AdmitRequest {
        cassette: arguments.cassette,
        rule: arguments.rule,
        bad: options.spec(arguments.bad, arguments.bad_cmd).ok_or_else(missing)?,
        good: options.spec(arguments.good, arguments.good_cmd).ok_or_else(missing)?,
        controls: arguments.controls,
        out: arguments.out,
        why: arguments.why,
        runs: arguments.runs.into(),
        id: arguments.id,
        mode: arguments.mode,
        only_proposes: arguments.propose,
    };
    let stage = options.stage(terminal, env)?;
    let refusal = match terminal.during("running the agents", || admit(&request, &stage))? {
        Admittance::Admitted(mut admitted) => {
            admitted.file = admitted.file.strip_prefix(&stage.cwd).unwrap_or(&admitted.file).into();
            return show(&admitted, request.only_proposes, terminal).map(|()| ExitCode::SUCCESS);
        }
        Admittance::Refused(refusal) => refusal,
    };
    match terminal.format() {
        Format::Json => terminal.json(&json!({ "admitted": false, "refusal": refusal }))?,
        Format::Records => terminal.record(&["refused", refusal.proof, &refusal.reason])?,
        Format::Person => terminal
            .hanging(&format!("{} refused: ", terminal.mark(false)), &printable(&refusal.reason))?,
    }
    terminal.hint(refusal.fix);
    Ok(FINDING.into())
}

fn show(admitted: &Admitted, is_proposal: bool, terminal: &Terminal) -> Result<(), Error> {
    let Admitted { scar, file, warnings } = admitted;
    let (word, path) = (if is_proposal { "proposed" } else { "admitted" }, file.to_string_lossy());
    let mut facts = scar.tests.last().map(test_facts).unwrap_or_default();
    if scar.tests.len() > 1 {
        facts.push(("kept", format!("earlier cassettes of this scar: {}", scar.tests.len() - 1)));
    }
    facts.push(("file", path.to_string()));
    match terminal.format() {
        Format::Json => {
            let whole =
                json!({ "admitted": true, "scar": scar, "file": path, "warnings": warnings });
            return terminal.json(&whole);
        }
        Format::Records => {
            terminal.record(&[word, &scar.id, scar.rule.as_str()])?;
            facts.iter().try_for_each(|(label, text)| terminal.record(&[label, text]))?;
        }
        Format::Person => {
            terminal.line(format_args!(
                "{} {word} {}",
                terminal.mark(true),
                printable(&scar.id)
            ))?;
            fact(terminal, "rule", scar.rule.as_str())?;
            facts.iter().try_for_each(|(label, text)| fact(terminal, label, text))?;
        }
    }
    warnings.iter().for_each(|warning| terminal.warn(warning));
    if is_proposal {
        terminal.hint(&format!("`jackstay scar accept {}` puts it in force", scar.id));
    }
    super::hint_at_commit(file, terminal);
    Ok(())
}
