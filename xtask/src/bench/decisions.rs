//! Times the MCP server's first answer, and a check among many decisions.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::fixtures::{Fixtures, Place, Project};
use super::race::{self, Runner, race};
use super::report::Line;
use super::server::Server;
use crate::tools::write;

pub const NAME: &str = "decisions and the MCP server";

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
    let first_answer: Runner = Box::new(|| {
        let started = Instant::now();
        let _server = Server::mcp(&place)?;
        Ok(started.elapsed())
    });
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
        ("the MCP server's first answer", first_answer, 40.0),
        ("`decision check` among 10,000", check, 100.0),
    ];
    let line = |(row, ours, budget)| {
        let times = race(41, &mut [ours, race::program(&place, "true", &[])?])?;
        Ok(Line::new(row, times[0], ("true", times[1]), budget))
    };
    rows.into_iter().map(line).collect()
}
