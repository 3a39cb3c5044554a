//! `jackstay forget`

use std::io::{self, Read};
use std::process::ExitCode;

use jackstay_engine::{Environment, ForgetRequest, Forgotten, forget};
use jackstay_model::saved::{Decoded, decode};

use super::facts::counted;
use crate::error::Error;
use crate::terminal::Terminal;

#[derive(clap::Args)]
pub struct Arguments {
    /// The run to remove, with its sub-agents: any part of `host/session`, from `jackstay status`
    #[arg(required_unless_present = "text", conflicts_with = "text")]
    run: Option<String>,
    /// Erase this exact text wherever it is recorded; `-` reads it from stdin
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Do not ask first
    #[arg(short, long)]
    yes: bool,
    /// Only count what would go
    #[arg(long)]
    dry_run: bool,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let site = super::site(env)?;
    let request = match arguments.text {
        Some(text) if text == "-" => {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map_err(Error::internal)?;
            let Decoded { text, broken_line: None } = decode(bytes) else {
                return Err(Error::bad_input("stdin is not text", "give it as UTF-8 or UTF-16"));
            };
            ForgetRequest::Text(text.trim().to_owned())
        }
        Some(text) => ForgetRequest::Text(text),
        None => ForgetRequest::Run(arguments.run.unwrap_or_default()),
    };
    if arguments.dry_run || !arguments.yes {
        let plan = forget(&request, true, &site)?;
        for file in &plan.still_in {
            terminal.warn(&format!("it would stay in {}", file.display()));
        }
        if arguments.dry_run {
            return super::report(terminal, &plan, "would forget", &describe(&plan));
        }
        if !terminal.can_ask() {
            let message = format!("this would forget {}, for good", describe(&plan));
            return Err(Error::bad_input(message, "add `--yes` to go ahead"));
        }
        let question = format!("Forget {}, for good?", describe(&plan));
        if !terminal.confirm(&jackstay_model::text::printable(&question), false) {
            return super::report(terminal, &plan, "kept", &describe(&plan));
        }
    }
    let forgotten = forget(&request, false, &site)?;
    let code = super::report(terminal, &forgotten, "forgot", &describe(&forgotten));
    if forgotten.run.is_none() && forgotten.records + forgotten.waiting_calls == 0 {
        terminal.warn("no recorded step holds that exact text");
    }
    for file in &forgotten.still_in {
        terminal.warn(&format!("it is still in {}", file.display()));
    }
    if !forgotten.still_in.is_empty() {
        terminal
            .hint("reword the decision's file, or use `jackstay scar remove`; then run this again");
    }
    terminal.hint(
        "files saved for undo keep their contents, which a diff can show, until \
         `jackstay checkpoint prune`",
    );
    code
}

fn describe(forgotten: &Forgotten) -> String {
    let records = match &forgotten.run {
        Some(run) => format!("the run {run}: {}", counted(forgotten.records, "call")),
        None => format!("the text in {}", counted(forgotten.records, "record")),
    };
    format!("{records} and {}", counted(forgotten.waiting_calls, "waiting call"))
}
