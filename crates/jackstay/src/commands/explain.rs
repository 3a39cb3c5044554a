//! `jackstay explain`

use std::process::ExitCode;

use jackstay_engine::{Environment, Explained, Rule, ScarDetail, Term, explain, rules, show_scar};
use jackstay_model::SCAR_PREFIX;
use jackstay_model::text::printable;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::terminal::{BOLD, Format, Terminal};

#[derive(clap::Args)]
pub struct Arguments {
    /// A rule's id, as a refusal names it, or any term in the chart's output
    word: Vec<String>,
}

/// What `explain WORD` prints as JSON.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Explanation {
    Rule(&'static Rule),
    Term(&'static Term),
    Scar(Box<ScarDetail>),
}

pub fn run(
    arguments: &Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let word = arguments.word.join(" ");
    if word.starts_with(SCAR_PREFIX) {
        let site = super::site(env)?;
        if terminal.format() != Format::Json {
            return super::scar::show(&word, None, &site, terminal);
        }
        terminal.json(&Explanation::Scar(show_scar(&word, &site)?.into()))?;
        return Ok(ExitCode::SUCCESS);
    }
    if arguments.word.is_empty() {
        let listed = if terminal.format() == Format::Json {
            terminal.json(&rules())
        } else {
            list_all(terminal)
        };
        return listed.map(|()| ExitCode::SUCCESS);
    }
    for (number, it) in explain(&word)?.into_iter().enumerate() {
        match (it, terminal.format()) {
            (_, Format::Json) if number > 0 => {}
            (Explained::Rule(rule), Format::Json) => terminal.json(&Explanation::Rule(rule))?,
            (Explained::Term(term), Format::Json) => terminal.json(&Explanation::Term(term))?,
            (Explained::Rule(rule), Format::Person) => show(rule, terminal)?,
            (Explained::Rule(rule), Format::Records) => list(rule, terminal)?,
            (Explained::Term(term), Format::Records) => {
                terminal.record(&["term", term.word, term.meaning])?
            }
            (Explained::Term(term), Format::Person) => {
                terminal.hanging(&format!("{}  ", terminal.paint(BOLD, term.word)), term.meaning)?
            }
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn list_all(terminal: &Terminal) -> Result<(), Error> {
    let width = rules().iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    for rule in rules() {
        let level = rule.level.to_string();
        if terminal.format() == Format::Records {
            terminal.record(&[rule.id, &level, rule.summary])?;
        } else {
            let id = terminal.paint(BOLD, &format!("{:width$}", rule.id));
            terminal.hanging(&format!("{} {id}  ", terminal.verdict(&level)), rule.summary)?;
        }
    }
    terminal.hint("`jackstay explain ID` gives a rule's reasons and examples");
    Ok(())
}

fn show(rule: &Rule, terminal: &Terminal) -> Result<(), Error> {
    let level = terminal.verdict(&rule.level.to_string());
    terminal.line(format_args!("{level} {}", terminal.paint(BOLD, rule.id)))?;
    let safer = format!("Safer: {}", rule.instead);
    let paragraphs = [rule.summary].into_iter().chain(rule.explanation.split("\n\n"));
    for paragraph in paragraphs.chain([safer.as_str()]) {
        terminal.line("")?;
        terminal.prose("", &paragraph.replace('\n', " "))?;
    }
    for (heading, examples) in [("Stops", rule.stops), ("Passes", rule.passes)] {
        if !examples.is_empty() {
            terminal.line(format_args!("\n{}", terminal.paint(BOLD, heading)))?;
        }
        examples
            .iter()
            .try_for_each(|line| terminal.line(format_args!("  {}", printable(line))))?;
    }
    Ok(())
}

fn list(rule: &Rule, terminal: &Terminal) -> Result<(), Error> {
    let level = rule.level.to_string();
    let facts = [
        ["id", rule.id],
        ["level", &level],
        ["summary", rule.summary],
        ["explanation", rule.explanation],
        ["instead", rule.instead],
    ];
    let stops = rule.stops.iter().map(|example| ["stops", example]);
    let passes = rule.passes.iter().map(|example| ["passes", example]);
    facts.into_iter().chain(stops).chain(passes).try_for_each(|fields| terminal.record(&fields))
}
