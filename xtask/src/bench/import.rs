//! Times `jackstay import` on a folder of generated transcripts.

use std::fs;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::fixtures::{Fixtures, Project};
use super::race::{self, race};
use super::report::Line;
use crate::tools::{self, write};

pub const NAME: &str = "import of 32 transcripts";

const SESSIONS: usize = 32;
pub const CALLS: usize = 250;
const BYTES_A_SECOND: f64 = 100e6;

pub fn measure(fixtures: &mut Fixtures) -> Result<Line> {
    let place = fixtures.place(Project::Small)?;
    let (folder, mut bytes) = (place.home.join("transcripts"), 0);
    for number in 0..SESSIONS {
        let text = transcript(number, 10);
        bytes += text.len();
        write(&folder.join(format!("{number}.jsonl")), &text)?;
    }
    let import = || {
        // Otherwise every round but the first would find nothing new.
        let _ = fs::remove_dir_all(place.home.join(".local/state"));
        let mut command = place.command(&tools::target_dir().join("release/jackstay"));
        let (time, output) = race::time(command.arg("import").arg(&folder), "")?;
        let records = String::from_utf8(output.stdout)?;
        let counts = format!("\t{CALLS}\t{CALLS}\t");
        let whole = records.lines().filter(|it| it.starts_with("imported") && it.contains(&counts));
        ensure!(whole.count() == SESSIONS, "the import left something out:\n{records}");
        Ok(time)
    };
    let (row, time) =
        (format!("{NAME}, {} MB", bytes / 1_000_000), race(5, &mut [Box::new(import)])?[0]);
    Ok(Line::new(
        &row,
        time,
        ("100 MB/s", Duration::from_secs_f64(bytes as f64 / BYTES_A_SECOND)),
        1.0,
    ))
}

/// A Claude Code session. As in a real one, each output is there twice and most rows are not calls.
/// A `bulk` of 10 gives texts of a real session's length.
pub fn transcript(session: usize, bulk: usize) -> String {
    let code = |seed, lines: usize| code(seed, (lines * bulk).div_ceil(10));
    let mut text = String::new();
    let mut row = |role: &str, at: usize, content: Value, details: Value| {
        let row = json!({
            "type": role,
            "sessionId": format!("session-{session}"),
            "cwd": "/home/user/app",
            "timestamp": format!("2026-01-01T{:02}:{:02}:00.000Z", at / 60, at % 60),
            "message": { "role": role, "content": content },
            "toolUseResult": details,
        });
        text.push_str(&format!("{row}\n"));
    };
    for at in 0..CALLS {
        let (id, path) = (format!("toolu_{session}_{at}"), format!("/home/user/app/src/m{at}.js"));
        let (tool, input, output) = match at % 4 {
            0 => ("Read", json!({ "file_path": path }), code(at, 100)),
            1 => ("Grep", json!({ "pattern": "parse", "path": "src" }), code(at, 20)),
            2 => ("Bash", json!({ "command": "npm test 2>&1 | tail -30" }), code(at, 30)),
            _ => {
                let (old, new) = (code(at, 5), code(at + 1, 8));
                let input = json!({ "file_path": path, "old_string": old, "new_string": new });
                ("Edit", input, code(at, 15))
            }
        };
        if at % 25 == 0 {
            row("user", at, "Make the parser keep its comments.".into(), Value::Null);
        }
        let thought = "The lexer drops them before the parser can see them. ".repeat(2 * bulk);
        row("assistant", at, json!([{ "type": "thinking", "thinking": thought }]), Value::Null);
        let call = json!([{ "type": "tool_use", "id": id, "name": tool, "input": input }]);
        row("assistant", at, call, Value::Null);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        row("user", at, result, json!({ "content": output }));
    }
    text
}

fn code(seed: usize, lines: usize) -> String {
    let line = |at| {
        format!("{at:4}\tconst node{seed} = parse(source, {{ mode: \"strict\", line: {at} }});\n")
    };
    (0..lines).map(line).collect()
}
