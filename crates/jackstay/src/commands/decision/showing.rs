//! Decisions on a terminal and in a pipe.

use std::fmt::Display;
use std::path::PathBuf;

use jackstay_engine::{Conflict, Decision};
use jackstay_model::text::printable;
use serde::Serialize;

use crate::commands::facts::fact;
use crate::error::Error;
use crate::terminal::{Format, Terminal};

/// In place of what a held decision stands against.
const NOTHING: &str = "nothing that is active";

/// For a result that a model may read, which is the same on a terminal and in a pipe.
pub(super) fn words(
    value: &impl Serialize,
    text: &impl Display,
    terminal: &Terminal,
) -> Result<(), Error> {
    match terminal.format() {
        Format::Json => terminal.json(value),
        Format::Person => text.to_string().lines().try_for_each(|it| terminal.line(printable(it))),
        Format::Records => {
            text.to_string().lines().try_for_each(|it| terminal.verbatim(printable(it)))
        }
    }
}

pub(super) fn list(
    decisions: &[&Decision],
    if_none: &str,
    terminal: &Terminal,
) -> Result<(), Error> {
    if terminal.format() == Format::Json {
        return terminal.json(&decisions);
    } else if decisions.is_empty() {
        terminal.hint(if_none);
    }
    let row = |it: &&Decision| {
        [&it.id, it.status.name(), &it.topic, &it.choice, &it.author].map(str::to_owned)
    };
    terminal.table(decisions.iter().map(row))
}

pub fn in_full(it: &Decision, file: Option<PathBuf>) -> String {
    let against = it.against.iter().map(|clash| format!("Against: {}. {clash}", clash.with));
    let fields = [
        ("Governs", Some(it.governs.join(", "))),
        ("Rule", it.rule.clone()),
        ("Replaces", Some(it.replaces.join(", "))),
        ("Checkpoint", it.checkpoint.clone()),
        ("File", file.map(|it| it.display().to_string())),
    ];
    let fields = fields.into_iter().filter_map(|(label, text)| {
        Some(format!("{label}: {}", text.filter(|it| !it.is_empty())?))
    });
    let opening = format!(
        "{it}\nStatus: {}\nBy: {}, {}\nReason: {}",
        it.status.name(),
        it.author,
        it.date,
        it.reason
    );
    Vec::from_iter([opening].into_iter().chain(against).chain(fields)).join("\n")
}

fn command(Conflict { challenger, standing, .. }: &Conflict) -> String {
    format!(
        "jackstay decision resolve {} --keep {}",
        challenger.id,
        standing.as_ref().unwrap_or(challenger).id
    )
}

/// `value` is the whole result that they are part of.
pub(super) fn conflicts(
    value: &impl Serialize,
    all: &[Conflict],
    if_none: &str,
    terminal: &Terminal,
) -> Result<(), Error> {
    match terminal.format() {
        Format::Json => return terminal.json(value),
        _ if all.is_empty() => terminal.hint(if_none),
        Format::Records => terminal.records(all.iter().map(|it| {
            let standing = it.standing.as_ref().map_or(NOTHING.to_owned(), Decision::to_string);
            [
                it.challenger.status.name().to_owned(),
                it.challenger.to_string(),
                standing,
                it.clash.to_string(),
                command(it),
            ]
        }))?,
        Format::Person => all.iter().try_for_each(|it| show(it, terminal))?,
    }
    Ok(())
}

fn show(it: &Conflict, terminal: &Terminal) -> Result<(), Error> {
    fact(
        terminal,
        if it.challenger.is_active() { "Yields" } else { "Held" },
        &it.challenger.with_reason(),
    )?;
    let standing = it.standing.as_ref().map_or(NOTHING.to_owned(), Decision::with_reason);
    fact(terminal, "Against", &standing)?;
    let why = it.clash.to_string();
    if !why.is_empty() {
        fact(terminal, "Why", &why)?;
    }
    let other = it.standing.as_ref().map(|_| format!(", or --keep {}", it.challenger.id));
    fact(terminal, "Settle", &(command(it) + &other.unwrap_or_default()))?;
    terminal.verbatim("")
}

pub(super) fn warn_of(fallback: &Option<String>, terminal: &Terminal) {
    fallback
        .iter()
        .for_each(|why| terminal.warn(&format!("the offline judge answered, since {why}")));
}
