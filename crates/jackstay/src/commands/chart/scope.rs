//! `jackstay scope`. Its text is for a model, so it is the same on a terminal and in a pipe.

use std::process::ExitCode;

use jackstay_engine::{Environment, Relation, ScopeQuery, ScopeReport, Shown, scope};
use jackstay_model::text::{printable, shorten};

use crate::commands::{current_dir, site};
use crate::error::Error;
use crate::terminal::{Format, Terminal};

const HASH_DIGITS: usize = 8;
const REMOVED_BYTES: usize = 300;

#[derive(clap::Args)]
pub struct Arguments {
    /// Any unique suffix of a qualified name, FILE:LINE or FILE:NAME
    #[arg(required_unless_present = "since")]
    target: Option<String>,
    /// Show whole definitions up to this many hops away; 0 is the target alone
    #[arg(long, value_name = "N", default_value_t = 1)]
    bodies: usize,
    /// Show signatures up to this many hops away
    #[arg(long, value_name = "N", default_value_t = 1)]
    sigs: usize,
    /// The most tokens to print, at four bytes each
    #[arg(long, value_name = "TOKENS", default_value_t = 3000)]
    budget: usize,
    /// Leave out the bodies that are as they were in this snapshot or commit; with no target, show what is not
    #[arg(long, value_name = "SNAPSHOT")]
    since: Option<String>,
}

pub fn run(
    arguments: Arguments,
    terminal: &Terminal,
    env: &Environment,
) -> Result<ExitCode, Error> {
    let Arguments { target, bodies, sigs, budget, since } = arguments;
    let query = ScopeQuery { target, bodies, signatures: sigs, budget, since };
    let (site, cwd) = (site(env)?, current_dir()?);
    let report = terminal.during("reading the code", || scope(&query, &site, &cwd))?;
    super::warn_of(&report.syntax_errors, terminal);
    match terminal.format() {
        Format::Json => terminal.json(&report)?,
        _ => terminal.verbatim(text(&report))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn text(report: &ScopeReport) -> String {
    let ScopeReport { snapshot, scope, removed, observed, observed_count, .. } = report;
    let mut lines = Vec::new();
    for item in &scope.items {
        let it = &item.definition;
        let relation = match item.relation {
            Relation::Target => format!("target, {}", &it.body_hash[..HASH_DIGITS]),
            Relation::Dependency => format!("dependency {}, {}", item.hops, item.grade.name()),
            Relation::User => format!("user {}, {}", item.hops, item.grade.name()),
        };
        let state = match item.shown {
            _ if it.is_stale => ", stale",
            _ if item.is_unchanged => ", unchanged",
            Shown::Signature => ", signature",
            Shown::Outline => ", outline",
            Shown::Body => "",
        };
        lines.push(
            printable(&format!("## {} {} ({relation}{state})", it.name, it.place())).into_owned(),
        );
        // Tabs are code; other control characters could drive the terminal.
        let escaped = |line: &str| Vec::from_iter(line.split('\t').map(printable)).join("\t");
        lines.extend(item.text.lines().map(escaped));
    }
    let depth = |depth: Option<usize>| {
        depth.map_or("no depth".to_owned(), |depth| format!("depth {depth}"))
    };
    let (bodies, signatures) =
        (depth(scope.bodies_complete_to), depth(scope.signatures_complete_to));
    lines.push(format!(
        "Complete to {bodies} in bodies, and {signatures} in signatures. Snapshot {snapshot}."
    ));
    if scope.left_out > 0 {
        let more = if scope.left_out > scope.edge.len() { " ..." } else { "" };
        lines.push(format!(
            "Left at the edge, {}: {}{more}",
            scope.left_out,
            printable(&scope.edge.join(", "))
        ));
    }
    if !observed.is_empty() {
        let tests = observed.iter().map(|it| format!("{} ({})", it.test, it.grade.name()));
        let more = if *observed_count > observed.len() { " ..." } else { "" };
        let tests = Vec::from_iter(tests).join(", ");
        lines.push(format!("Tests that enter it, {observed_count}: {}{more}", printable(&tests)));
    }
    if !removed.is_empty() {
        let names = shorten(&removed.join(", "), REMOVED_BYTES).into_owned();
        lines.push(format!(
            "Removed, {}: {}. See `jackstay check`.",
            removed.len(),
            printable(&names)
        ));
    }
    if scope.possible_uses > 0 {
        lines.push(format!(
            "Possible uses, not shown: {}. See `jackstay uses`.",
            scope.possible_uses
        ));
    }
    lines.join("\n")
}
