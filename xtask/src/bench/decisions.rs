//! Times the MCP server's first answer, and a check among many decisions.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::fixtures::{Fixtures, Project};
use super::race::{self, Runner, race};
use super::report::Line;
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

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::SmallWithDecisions)?;
    for number in 0..COUNT {
        let (topic, choice) = QUESTIONS[number % QUESTIONS.len()];
        let topic = format!("{topic} for service s{}", number / QUESTIONS.len());
        let text = format!(
            "---\ntopic: {topic}\nchoice: {choice}\n---\n\nIt was agreed at review {number}.\n"
        );
        write(&place.project.join(format!(".jackstay/decisions/d{number}.md")), text)?;
    }
    place.commit()?;
    let first_answer: Runner = Box::new(|| {
        let client = json!({ "name": "bench", "version": "1" });
        let params =
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let request =
            json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let (started, mut answer) = (Instant::now(), String::new());
        let mut server =
            place.jackstay().arg("mcp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        writeln!(server.stdin.as_mut().context("no input")?, "{request}")?;
        BufReader::new(server.stdout.as_mut().context("no output")?).read_line(&mut answer)?;
        let time = started.elapsed();
        server.wait()?;
        ensure!(answer.contains("serverInfo"), "the server said {answer}");
        Ok(time)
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
