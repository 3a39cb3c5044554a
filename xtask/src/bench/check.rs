//! Times the check of an edit in Django: in the hooks, and from the command line.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::checkpoints::send;
use super::fixtures::{Fixtures, Place, Project};
use super::race::{self, Runner, race, succeed};
use super::report::Line;

pub const NAME: &str = "check of an edit";

const FILE: &str = "django/utils/text.py";
const HEADER: &str = "def normalize_newlines(text)";
const BROKEN: &str = "def normalize_newlines(text, end)";

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let place = fixtures.place(Project::CheckedDjango)?;
    let file = place.project.join(FILE);
    // The decorator would make it take anything.
    let original =
        fs::read_to_string(&file)?.replace(&format!("@keep_lazy_text\n{HEADER}"), HEADER);
    let version = |header: &str| {
        original.replace(HEADER, header) + &format!("EDIT = {}\n", place.next_call())
    };
    succeed(place.jackstay().args(["check", "--quick"]))?;
    let edit = ("Edit", json!({ "file_path": file, "old_string": "", "new_string": "#" }));
    let shell = ("Bash", json!({ "command": "./edit" }));

    let hook = |call: &(&str, Value), header: &str| -> Result<Duration> {
        let change_to = |header| {
            send(&place, "PreToolUse", call)?;
            fs::write(&file, version(header))?;
            send(&place, "PostToolUse", call)
        };
        let (time, answer) = change_to(HEADER).and_then(|_| change_to(header))?;
        ensure!(answer.contains("does not pass") == (header == BROKEN), "the hook said `{answer}`");
        Ok(time)
    };
    let query = |arguments: &'static [&str], header: &str, expected: &str| -> Result<Duration> {
        fs::write(&file, version(header))?;
        let (time, output) = race::time(place.jackstay().args(arguments), "")?;
        let answer = String::from_utf8([output.stdout, output.stderr].concat())?;
        ensure!(answer.contains(expected), "{arguments:?} gave {answer}");
        Ok(time)
    };
    let mut lines = Vec::new();
    let mut add = |row: &str, baseline: &str, budget, ours: Runner| {
        let (program, arguments) = if baseline == "true" {
            ("true", &[][..])
        } else {
            ("git", &["status", "--porcelain"][..])
        };
        let times = race(41, &mut [ours, race::program(&place, program, arguments)?])?;
        lines.push(Line::new(&format!("{row}, Django"), times[0], (baseline, times[1]), budget));
        anyhow::Ok(())
    };
    add("hook after an edit that breaks nothing", "true", 20.0, Box::new(|| hook(&edit, HEADER)))?;
    add("hook after an edit that breaks a caller", "true", 20.0, Box::new(|| hook(&edit, BROKEN)))?;
    add(
        "hook after a shell call that does",
        "git status",
        0.75,
        Box::new(|| hook(&shell, BROKEN)),
    )?;
    add(
        "`check --quick`",
        "git status",
        0.6,
        Box::new(|| query(&["check", "--quick"], BROKEN, "broken-caller")),
    )?;
    add("`check`", "git status", 2.0, Box::new(|| query(&["check"], BROKEN, "interface-move")))?;

    add_worktree(&place)?;
    add(
        "`interfere`",
        "git status",
        2.0,
        Box::new(|| query(&["interfere"], BROKEN, "has added a call")),
    )?;
    add(
        "hook after an edit, with another worktree",
        "true",
        20.0,
        Box::new(|| hook(&edit, BROKEN)),
    )?;
    Ok(lines)
}

fn add_worktree(place: &Place) -> Result<()> {
    let other = place.home.join("other");
    succeed(place.command(Path::new("git")).args(["worktree", "add", "--quiet"]).arg(&other))?;
    let caller = "from django.utils.text import normalize_newlines\nnormalize_newlines('')\n";
    fs::write(other.join("added.py"), caller)?;
    succeed(&mut std::process::Command::new("sync")).map(drop)
}
