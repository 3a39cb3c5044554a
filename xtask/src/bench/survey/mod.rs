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
        let new = format!("new{}x", count.replace(count.get() + 1));
        let session = text.contains("SESSION").then(|| past.write_transcript(&new)).transpose()?;
        let text = text.replace("NEW", &new).replace("SESSION", &session.unwrap_or_default());
        anyhow::Ok(names.iter().fold(text, |text, (word, value)| text.replace(word, value)))
    };
    for line in COMMANDS.lines().filter(|line| !line.starts_with('#')) {
        let mut cells = line.split('|').map(str::trim);
        let steps = cells.next().unwrap_or_default();
        let words = timed(steps);
        time(&format!("`{words}`"), Box::new(|| run_steps(&fill(steps)?, place)))?;
        let Some(params) = cells.next() else { continue };
        let method = socket.method_of(words)?;
        time(&format!("`{words}`, socket"), Box::new(|| socket.call(&method, &fill(params)?)))?;
        let Some(tool) = cells.next() else { continue };
        let (tool, arguments) = tool.split_once(' ').unwrap_or((tool, params));
        let params = format!(r#"{{"name": "{tool}", "arguments": {arguments}}}"#);
        time(&format!("`{words}`, MCP"), Box::new(|| mcp.call("tools/call", &fill(&params)?)))?;
    }
    Ok(())
}

fn timed(steps: &str) -> &str {
    steps.rsplit(" ; ").next().unwrap_or_default()
}

/// Gives the time of the last.
fn run_steps(steps: &str, place: &Place) -> Result<Duration> {
    let mut steps = steps.split(" ; ");
    let (time, said) = run(steps.next().unwrap_or_default(), place)?;
    let is_hex = |word: &&str| word.len() >= 12 && word.bytes().all(|it| it.is_ascii_hexdigit());
    let hex = said.split_whitespace().find(is_hex).unwrap_or_default();
    steps.try_fold(time, |_, words| Ok(run(&words.replace("HEX", hex), place)?.0))
}

fn run(words: &str, place: &Place) -> Result<(Duration, String)> {
    let words = shlex::split(words).context("a quote is not closed")?;
    let (time, output) = race::time(place.jackstay().args(words), "")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0 | 3)), "it failed: {complaint}");
    Ok((time, String::from_utf8(output.stdout)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    const LEFT_OUT: [(&str, &str); 11] = [
        ("chart watch", "it runs until it is interrupted; each turn is a `chart diff`"),
        ("demo", "it works in a repository of its own, whatever the project"),
        ("hook", "the survey times each host's"),
        ("mcp", "the survey times its tools"),
        ("policy trust", "it needs a terminal, and reads only what `policy show` does"),
        ("serve", "the survey times its methods"),
        ("suspects", "the study of selection has the traces for it"),
        ("trace diff", "likewise"),
        ("trace export", "likewise"),
        ("trace import", "likewise"),
        ("ui", "the viewer has a study of its own"),
    ];

    #[test]
    fn every_command_is_timed_or_has_a_reason() {
        let headings = include_str!("../../../../docs/reference.md").lines();
        let all = Vec::from_iter(headings.filter_map(|it| it.strip_prefix("## ")));
        let rows = COMMANDS.lines().filter_map(|it| it.split('|').next());
        let rows = Vec::from_iter(rows.map(|it| format!("{} ", timed(it))));
        let is_timed = |command| rows.iter().any(|it| it.starts_with(&format!("{command} ")));
        let mut untimed = Vec::from_iter(all.into_iter().filter(|it| !is_timed(*it)));
        untimed.sort_unstable();
        assert_eq!(untimed, LEFT_OUT.map(|it| it.0));
    }
}
