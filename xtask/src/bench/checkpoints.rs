//! What checkpoints cost: the first one, the one after a call, and a thousand of them on disk.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::fixtures::{Fixtures, Place, Project};
use super::race::{self, Runner, race};
use super::report::Line;

pub const NAME: &str = "checkpoints";

/// That of the Pi extension and the OpenCode plugin.
const SHORTEST_TIMEOUT: Duration = Duration::from_secs(15);

const EDITS: usize = 1000;
const MOST_KILOBYTES: u64 = 20_000_000 / 1024;

pub fn measure(fixtures: &mut Fixtures) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    for (name, project) in [("Django", Project::Django), ("300,000 files", Project::Huge)] {
        let (time, answer) = send(&fixtures.place(project)?, "PreToolUse", &shell())?;
        let is_partial = answer.contains("saves only the files");
        ensure!(is_partial == (project == Project::Huge), "in {name} the hook said `{answer}`");
        lines.push(line(format!("first call, {name}"), [time, SHORTEST_TIMEOUT], "timeout", 0.2));
    }

    let place = fixtures.place(Project::ScratchDjango)?;
    let after_shell: Runner = Box::new(|| around(&place, &shell(), || Ok(())));
    let times =
        race(41, &mut [after_shell, race::program(&place, "git", &["status", "--porcelain"])?])?;
    lines.push(line(
        "after a shell call, Django".to_owned(),
        [times[0], times[1]],
        "git status",
        0.75,
    ));

    let place = fixtures.place(Project::ScratchDjango)?;
    let mut listing = place.command(Path::new("git"));
    let listing = String::from_utf8(listing.args(["ls-files", "django/*.py"]).output()?.stdout)?;
    let mut files = listing.lines().cycle().map(|name| place.project.join(name));
    let after_edit: Runner = Box::new(|| {
        let file = files.next().context("Django has no Python files")?;
        let text = fs::read_to_string(&file)? + &format!("# Edit {}\n", place.next_call());
        let edit = ("Edit", json!({ "file_path": file, "old_string": "", "new_string": "# Edit" }));
        around(&place, &edit, || Ok(fs::write(&file, text)?))
    });
    let times = race(EDITS, &mut [after_edit, race::program(&place, "true", &[])?])?;
    let used = Command::new("du").arg("-sk").arg(place.home.join(".local/state")).output()?;
    let kilobytes: u64 =
        String::from_utf8(used.stdout)?.split('\t').next().unwrap_or_default().parse()?;
    ensure!(
        kilobytes < MOST_KILOBYTES,
        "{EDITS} edits of Django take {kilobytes} KiB, which is over 20 MB"
    );
    let row = format!("after an edit, Django ({EDITS} take {:.1} MB)", kilobytes as f64 * 1024e-6);
    lines.push(line(row, [times[0], times[1]], "true", 20.0));
    Ok(lines)
}

fn shell() -> (&'static str, Value) {
    ("Bash", json!({ "command": "pytest -q" }))
}

/// The time of the hook that follows `work`.
fn around(
    place: &Place,
    call: &(&str, Value),
    work: impl FnOnce() -> Result<()>,
) -> Result<Duration> {
    let (_, before) = send(place, "PreToolUse", call)?;
    work()?;
    let (time, after) = send(place, "PostToolUse", call)?;
    ensure!(before.is_empty() && after.is_empty(), "the hook said `{before}{after}`");
    Ok(time)
}

pub(super) fn send(
    place: &Place,
    event: &str,
    (tool, input): &(&str, Value),
) -> Result<(Duration, String)> {
    let payload = json!({
        "session_id": "bench",
        "cwd": place.project,
        "hook_event_name": event,
        "tool_name": tool,
        "tool_input": input,
        "tool_response": {},
    });
    let mut hook = place.jackstay();
    let (time, output) = race::time(hook.args(["hook", "claude-code"]), &payload.to_string())?;
    Ok((time, String::from_utf8(output.stdout)?))
}

fn line(row: String, [time, baseline_time]: [Duration; 2], baseline: &str, budget: f64) -> Line {
    Line::new(&format!("{NAME}: {row}"), time, (baseline, baseline_time), budget)
}
