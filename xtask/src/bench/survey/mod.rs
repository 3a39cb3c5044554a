//! Times the commands through each face, and the hooks of each host, on projects that no other row uses.
//!
//! These lines have no budget. They show where the time goes as a project and its past grow.

mod past;

use std::cell::Cell;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use jackstay_hosts::HOSTS;
use jackstay_model::Action;

use self::past::{Past, SUBJECTS};
use super::fixtures::{Fixtures, Place};
use super::hook::Hook;
use super::race::{self, Runner, race, race_warm};
use super::report::Line;
use super::server::Server;

pub const NAME: &str = "survey of the commands";

const COMMANDS: &str = include_str!("commands.txt");

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for subject in &SUBJECTS {
        let place = fixtures.place(subject.project)?;
        let past = Past::make(subject, &place)?;
        let status = race(11, &mut [race::program(&place, "git", &["status", "--porcelain"])?])?[0];
        let mut time = |row: &str, runner: Runner| {
            let row = format!("{}: {row}", subject.name);
            let time = race_warm(1, 3, &mut [runner]).context(row.clone())?[0];
            lines.push(Line { budget: None, ..Line::new(&row, time, ("git status", status), 0.0) });
            anyhow::Ok(())
        };
        hooks(&past, &place, &mut time)?;
        past.break_callers()?;
        commands(&past, &place, &mut time)?;
    }
    Ok(lines)
}

type Timer<'t> = &'t mut dyn FnMut(&str, Runner) -> Result<()>;

/// Each time is that of both hooks of a call, before and after.
fn hooks(past: &Past, place: &Place, time: Timer) -> Result<()> {
    for host in HOSTS.iter().map(|host| host.name()) {
        let hook = Hook::jackstay(host)?;
        for command in ["ls", "pytest -q"] {
            let action = Action::Shell { command: command.to_owned() };
            let call = || hook.around(place, &action, || Ok(()));
            time(&format!("`{command}`, hooks of {host}"), Box::new(call))?;
        }
        time(&format!("an edit, hooks of {host}"), Box::new(|| past.edit(&hook)))?;
    }
    Ok(())
}

fn commands(past: &Past, place: &Place, time: Timer) -> Result<()> {
    let (mut socket, mut mcp) = (Server::socket(place)?, Server::mcp(place.jackstay().arg("mcp"))?);
    let (names, count) = (past.names()?, Cell::new(0));
    let fill = |text: &str| {
        let text = text.replace("NEW", &format!("new{}", count.replace(count.get() + 1)));
        names.iter().fold(text, |text, (word, value)| text.replace(word, value))
    };
    for line in COMMANDS.lines().filter(|line| !line.starts_with('#')) {
        let mut cells = line.split('|').map(str::trim);
        let words = cells.next().unwrap_or_default();
        time(&format!("`{words}`"), Box::new(|| run(&fill(words), place)))?;
        let Some(params) = cells.next() else { continue };
        let method = socket.method_of(words)?;
        time(&format!("`{words}`, socket"), Box::new(|| socket.call(&method, &fill(params))))?;
        let Some(tool) = cells.next() else { continue };
        let (tool, arguments) = tool.split_once(' ').unwrap_or((tool, params));
        let params = format!(r#"{{"name": "{tool}", "arguments": {arguments}}}"#);
        time(&format!("`{words}`, MCP"), Box::new(|| mcp.call("tools/call", &fill(&params))))?;
    }
    Ok(())
}

fn run(words: &str, place: &Place) -> Result<Duration> {
    let words = shlex::split(words).context("a quote is not closed")?;
    let (time, output) = race::time(place.jackstay().args(words), "")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 3)), "it failed: {complaint}");
    Ok(time)
}
