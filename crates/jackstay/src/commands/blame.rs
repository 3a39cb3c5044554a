//! `jackstay blame`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use jackstay_engine::{
    Authorship, BlameRequest, ChartError, Environment, Site, Source, agent_name, blame, resolve,
};

use super::facts::{fact, time_ago, timestamp};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file, one line of it as it is now, or a definition
    #[arg(value_name = "PATH[:LINE]|NAME")]
    place: PathBuf,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let (site, cwd) = (super::site(env)?, super::current_dir()?);
    let found = blame(&request(arguments.place, &site, &cwd)?, &site, &cwd)?;
    match terminal.format() {
        Format::Json => terminal.json(&found)?,
        Format::Records => found.iter().try_for_each(|it| list(it, terminal))?,
        Format::Person => {
            for (number, it) in found.iter().enumerate() {
                if number > 0 {
                    terminal.verbatim("")?;
                }
                describe(it, terminal)?;
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// A name that ends so is meant as a file, however near it is to a definition's.
const SOURCES: [&str; 6] = ["py", "rs", "ts", "tsx", "js", "jsx"];

/// A path as other commands print it, if no file here has or had it.
fn from_the_top(path: PathBuf, site: &Site, cwd: &Path) -> PathBuf {
    let (other, here) = (site.project().join(&path), BlameRequest { path, lines: None });
    let is_meant = !here.path.exists() && other.is_file() && blame(&here, site, cwd).is_err();
    if is_meant { other } else { here.path }
}

/// A file whose own name ends in a colon and digits is taken whole.
fn request(place: PathBuf, site: &Site, cwd: &Path) -> Result<BlameRequest, Error> {
    let place = from_the_top(place, site, cwd);
    let text = place.to_string_lossy();
    if place.exists() {
        return Ok(BlameRequest { path: place, lines: None });
    } else if let Some((path, Ok(line))) =
        text.rsplit_once(':').map(|(path, line)| (path, line.parse()))
    {
        return Ok(BlameRequest {
            path: from_the_top(path.into(), site, cwd),
            lines: Some(line..=line),
        });
    }
    let as_file = BlameRequest { path: place.clone(), lines: None };
    let is_source_file = place.extension().is_some_and(|it| SOURCES.iter().any(|own| it == *own));
    match resolve(&text, site, cwd).map(|mut found| found.definitions.pop()) {
        Ok(Some(it)) if !it.is_stale => {
            let lines = Some(it.start_line as usize..=it.end_line as usize);
            Ok(BlameRequest { path: site.project().join(it.path), lines })
        }
        Ok(_) => Err(Error::bad_input(
            format!("the file of `{text}` has a syntax error"),
            "name it as PATH:LINE",
        )),
        // It may be a file that has been deleted.
        Err(ChartError::Unknown { nearest, .. })
            if nearest.is_empty() || is_source_file || blame(&as_file, site, cwd).is_ok() =>
        {
            Ok(as_file)
        }
        Err(error) => Err(error.into()),
    }
}

fn list(it: &Authorship, terminal: &Terminal) -> Result<(), Error> {
    let [step, prompt] = [&it.step, &it.prompt].map(|step| match step {
        Some(step) => [step.id.to_string(), step.text.clone()],
        None => ["-", "-"].map(str::to_owned),
    });
    let (time, agent) = (timestamp(it.time), it.agent.as_ref().map_or("-".into(), agent_name));
    terminal.record(&[it.source.name(), &time, &step[0], &agent, &step[1], &prompt[0], &prompt[1]])
}

pub(super) fn describe(it: &Authorship, terminal: &Terminal) -> Result<(), Error> {
    let when = it.time.map(time_ago).unwrap_or_default();
    let agent = it.agent.as_ref().map(agent_name).unwrap_or_default();
    let who = match it.source {
        Source::Call => format!("by {agent}, {when}"),
        Source::Uncertain => {
            format!("during a call by {agent}, {when}; its effects do not explain it")
        }
        Source::BetweenCalls => format!("outside any agent's call; first seen {when}"),
        Source::Restore => format!("by an undo or a rewind, {when}"),
        Source::Input => format!("by {agent}, {when}, to judge by the call's input"),
        Source::Unrecorded => "before the record begins".to_owned(),
    };
    fact(terminal, "Changed", &who)?;
    for (label, step) in [("Step", &it.step), ("Prompt", &it.prompt)] {
        step.iter()
            .try_for_each(|it| fact(terminal, label, &format!("{} {}", it.id.short(), it.text)))?;
    }
    Ok(())
}
