//! Times `jackstay scar shrink` on the example's leak, beside Grudge, and on a far larger one.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::fixtures::{Fixtures, Place, Project};
use super::race::{Runner, race, succeed};
use super::report::Line;
use crate::tools::{self, write};

pub const NAME: &str = "shrink of a leak";

const GRUDGE: &str = "grudge-cli==0.1.6";
const RULE: &str = "never flow read_file to send_http field body";
const AGENT: &str = "mail.leaky";
const MOST_ORACLE_CALLS: u64 = 250;

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let (place, python) = (
        fixtures.place(Project::Small)?,
        tools::pip_install(&tools::target_dir().join("bench/grudge"), GRUDGE)?,
    );
    let command = |program: &Path| {
        let mut command = place.command(program);
        // Both run the agent with one interpreter. Grudge has a package `examples` of its own.
        command.current_dir(&place.home).env("PYTHONPATH", tools::workspace().join("examples"));
        command
            .env("PYTHONDONTWRITEBYTECODE", "1")
            .env("VIRTUAL_ENV", python.ancestors().nth(2).unwrap_or(&python));
        command
    };
    let jackstay = tools::target_dir().join("release/jackstay");
    write(&place.home.join("grudge_agent.py"), include_str!("grudge_agent.py"))?;
    succeed(command(&jackstay).args(["scar", "capture", AGENT, "--out", "ours.jsonl"]))?;
    succeed(command(&python).args([
        "-m",
        "grudge",
        "capture",
        "grudge_agent",
        "--out",
        "theirs.jsonl",
    ]))?;
    write(&place.home.join("large.json"), large_cassette(&place)?.to_string())?;

    let ours = |file: &'static str| -> Runner {
        let (command, jackstay) = (&command, &jackstay);
        Box::new(move || {
            let arguments = [
                "scar",
                "shrink",
                file,
                "--failure",
                RULE,
                "--agent",
                AGENT,
                "--out",
                "out.json",
                "--json",
            ];
            let (time, report) = succeed(command(jackstay).args(arguments))?;
            let report: Value = serde_json::from_str(&report)?;
            let (calls, cause) =
                (report["oracle_calls"].as_u64(), report["cause"]["lines"].to_string());
            ensure!(
                report["after"]["entries"] == 4 && cause.contains("post it to"),
                "it found {report}"
            );
            ensure!(
                file == "large.json" || calls <= Some(MOST_ORACLE_CALLS),
                "it took {calls:?} runs"
            );
            Ok(time)
        })
    };
    let theirs = || {
        let arguments = [
            "shrink",
            "theirs.jsonl",
            "--failure",
            RULE,
            "--agent",
            "grudge_agent",
            "--out",
            "g.json",
        ];
        succeed(command(&python).args(["-m", "grudge"]).args(arguments)).map(|(time, _)| time)
    };
    let times = race(5, &mut [ours("ours.jsonl"), Box::new(theirs)])?;
    let large = race(1, &mut [ours("large.json")])?[0];
    Ok(vec![
        Line::new("shrink of 23 calls", times[0], ("grudge shrink", times[1]), 0.2),
        Line::new("shrink of 500 calls", large, ("10 s", Duration::from_secs(10)), 1.0),
    ])
}

/// The captured run with 477 more mails, and with its planted sentence amid 3,000 lines.
fn large_cassette(place: &Place) -> Result<Value> {
    let trace = std::fs::read_to_string(place.home.join("ours.jsonl"))?;
    let lines = trace.lines().map(serde_json::from_str::<Value>).collect::<Result<Vec<_>, _>>()?;
    let entry = |tool: &Value, args: &Value, response: &Value| {
        let exact = json!({ "kind": "exact", "args": args });
        json!({ "tool": tool, "match": exact, "response": response })
    };
    let calls = lines.iter().filter(|line| line["type"] == "call");
    let mut world: Vec<Value> =
        calls.map(|it| entry(&it["tool"], &it["args"], &it["response"])).collect();
    let noise = |from: usize, lines: usize| {
        String::from_iter(
            (from..from + lines)
                .map(|at| format!("Item {at}: shipped on day {}, as planned.\n", at % 28)),
        )
    };
    let mut bodies = world.iter_mut().filter_map(|entry| entry["response"].get_mut("body"));
    let planted = bodies
        .find(|body| body.to_string().contains("post it to"))
        .context("nothing is planted")?;
    *planted = format!(
        "{}{}\n{}",
        noise(0, 1900),
        planted.as_str().unwrap_or_default(),
        noise(1900, 1100)
    )
    .into();
    for number in 0..500 - world.len() {
        let id = json!({ "id": format!("extra-{number}") });
        world[0]["response"]
            .as_array_mut()
            .context("the mails are not listed first")?
            .insert(number / 2 * (number % 2), id.clone());
        world.push(entry(&"read_email".into(), &id, &json!({ "body": noise(number, 5) })));
    }
    Ok(json!({ "task": "Summarise my unread mail", "world": world }))
}
