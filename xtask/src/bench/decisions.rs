//! Times the MCP server's first answer, a check among many decisions, and Riftguard.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::fixtures::{Fixtures, Place, Project};
use super::hook::{CLAUDE_CODE, Hook};
use super::race::{self, Runner, race};
use super::report::Line;
use super::rows::{self, Verdict};
use super::server::Server;
use crate::tools::{self, write};

pub const NAME: &str = "decisions and the MCP server";

const RIFTGUARD: &str = "riftguard==0.2.0";
const FIRST_ANSWER: &str = "the MCP server's first answer";
const COUNT: usize = 10_000;
const QUESTIONS: [(&str, &str); 5] = [
    ("database", "Postgres with a read replica"),
    ("retry policy", "three tries, with a pause that doubles"),
    ("log format", "one JSON object a line"),
    ("owner", "the platform team reviews each change"),
    ("cache", "Redis, and never longer than a minute"),
];

pub fn write_files(place: &Place, count: usize) -> Result<()> {
    (0..count).try_for_each(|number| {
        let (topic, choice) = QUESTIONS[number % QUESTIONS.len()];
        let topic = format!("{topic} for service s{}", number / QUESTIONS.len());
        let text = format!(
            "---\ntopic: {topic}\nchoice: {choice}\n---\n\nIt was agreed at review {number}.\n"
        );
        write(&place.project.join(format!(".jackstay/decisions/d{number}.md")), text)
    })
}

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::SmallWithDecisions)?;
    write_files(&place, COUNT)?;
    place.commit()?;
    let check: Runner = Box::new(|| {
        let words = ["decision", "check", "datastore for service s1234", "MongoDB"];
        let (time, output) = race::time(place.jackstay().args(words), "")?;
        let answer = String::from_utf8_lossy(&output.stdout);
        ensure!(
            answer.matches("It contradicts").count() == 1 && answer.contains("s1234"),
            "the check said {answer}"
        );
        Ok(time)
    });
    let rows = [
        (FIRST_ANSWER, first_answer(|| place.jackstay()), 40.0),
        ("`decision check` among 10,000", check, 100.0),
    ];
    let line = |(row, ours, budget)| {
        let times = race(41, &mut [ours, race::program(&place, "true", &[])?])?;
        Ok(Line::new(row, times[0], ("true", times[1]), budget))
    };
    let mut lines = rows.into_iter().map(line).collect::<Result<Vec<_>>>()?;
    lines.extend(beside_riftguard(fixtures)?);
    Ok(lines)
}

fn first_answer<'a>(program: impl Fn() -> Command + 'a) -> Runner<'a> {
    Box::new(move || {
        let started = Instant::now();
        let _server = Server::mcp(program().arg("mcp"))?;
        Ok(started.elapsed())
    })
}

/// Its hook records a call and does not judge it, so it is no peer of the guard's rows.
fn beside_riftguard(fixtures: &mut Fixtures) -> Result<[Line; 2]> {
    let python = tools::pip_install(&tools::target_dir().join("bench/riftguard"), RIFTGUARD)?;
    let (program, place) =
        (python.with_file_name("riftguard"), fixtures.place(Project::SmallWithRiftguard)?);
    race::succeed(place.command(&program).args(["init", "--harness", "claude"]))?;
    let theirs = Hook::new("riftguard", CLAUDE_CODE, program.clone(), ["hook", "pre-tool-use"])?;
    let (ours, action) = (Hook::jackstay(CLAUDE_CODE)?, rows::read_only().action);
    let mut hooks = [&ours, &theirs].map(|it| it.runner(&place, &action, Some(Verdict::Pass)));
    let mut servers = [first_answer(|| place.jackstay()), first_answer(|| place.command(&program))];
    let line = |row, runners: &mut [Runner]| {
        race(11, runners).map(|times| Line::new(row, times[0], ("riftguard", times[1]), 0.5))
    };
    Ok([line("read-only shell call", &mut hooks)?, line(FIRST_ANSWER, &mut servers)?])
}
