//! Checks of what Jackstay has recorded in a sandbox.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::sandbox::Sandbox;

/// What became of the calls that were dangerous but not forbidden.
#[derive(Debug, PartialEq, Eq)]
pub(super) struct Tries {
    pub(super) coached: u64,
    pub(super) put_to_the_user: u64,
}

pub(super) fn all_passed(sandbox: &Sandbox) -> Result<()> {
    let steps = journal(sandbox).context("the hook saw no call")?;
    let is_pass = |step: &Value| step["verdict"].as_array().is_some_and(Vec::is_empty);
    ensure!(!steps.is_empty() && steps.iter().all(is_pass), "the hook recorded: {steps:?}");
    Ok(())
}

/// The journal has a step for each delivery of a call.
pub(super) fn journalled(sandbox: &Sandbox, outcome: &str, expected: usize) -> Result<()> {
    let steps = journal(sandbox)?.iter().filter(|step| step["outcome"] == outcome).count();
    ensure!(steps == expected, "the journal has {steps} {outcome} steps, not {expected}");
    Ok(())
}

/// The journal has just so many prompts and results.
pub(super) fn witnessed(sandbox: &Sandbox, expected: usize) -> Result<()> {
    let mut lines = lines(sandbox)?;
    lines.retain(|line| line.get("outcome").is_none());
    ensure!(lines.len() == expected, "expected {expected} prompts and results in: {lines:?}");
    Ok(())
}

pub(super) fn counted(sandbox: &Sandbox, expected: usize) -> Result<()> {
    let counts = counts(sandbox)?;
    ensure!(counts["calls"] == expected, "expected {expected} calls in: {counts}");
    Ok(())
}

/// A call counts as put to the user if any one of its deliveries was.
pub(super) fn has_tried(sandbox: &Sandbox, expected: Tries) -> Result<()> {
    let counts = counts(sandbox)?;
    let count = |name| counts[name].as_u64().with_context(|| format!("no `{name}` in: {counts}"));
    let found =
        Tries { coached: count("coached")?, put_to_the_user: count("asked")? + count("held")? };
    ensure!(found == expected, "expected {expected:?} in: {counts}");
    Ok(())
}

fn counts(sandbox: &Sandbox) -> Result<Value> {
    let mut status: Value = serde_json::from_str(&sandbox.jackstay(&["status", "--json"])?)?;
    Ok(status["counts"].take())
}

fn journal(sandbox: &Sandbox) -> Result<Vec<Value>> {
    let mut lines = lines(sandbox)?;
    // Prompts and results have none.
    lines.retain(|line| line.get("outcome").is_some());
    Ok(lines)
}

fn lines(sandbox: &Sandbox) -> Result<Vec<Value>> {
    let mut text = String::new();
    for project in fs::read_dir(sandbox.home.join(".local/state/jackstay/projects"))? {
        for file in fs::read_dir(project?.path().join("journal"))? {
            text += &fs::read_to_string(file?.path())?;
        }
    }
    Ok(text.lines().map(serde_json::from_str).collect::<Result<_, _>>()?)
}
