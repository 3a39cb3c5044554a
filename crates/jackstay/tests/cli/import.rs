//! `jackstay import`

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::user::User;

/// A Claude Code session in `cwd`. Each call is a tool's name and its input.
pub fn transcript(session: &str, cwd: &Path, calls: &[(&str, Value)], output: &str) -> String {
    let row = |role: &str, second: usize, content: Value| {
        let time = format!("2099-01-01T00:{:02}:{:02}Z", second / 60, second % 60);
        let message = json!({ "content": content });
        json!({ "type": role, "sessionId": session, "cwd": cwd, "timestamp": time, "message": message })
    };
    let pairs = calls.iter().enumerate().flat_map(|(at, (name, input))| {
        let id = format!("c{at}");
        let call = json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
        let result = json!([{ "type": "tool_result", "tool_use_id": id, "content": output }]);
        [row("assistant", at + 1, call), row("user", at + 1, result)]
    });
    [row("user", 0, output.into())]
        .into_iter()
        .chain(pairs)
        .map(|it| it.to_string() + "\n")
        .collect()
}

pub fn shell(command: &str) -> (&'static str, Value) {
    ("Bash", json!({ "command": command }))
}

pub fn record_through_hook(user: &User, session: &str, command: &str) {
    let payload = json!({
        "session_id": session, "cwd": user.repo, "tool_name": "Bash", "tool_input": { "command": command },
    });
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string());
}

pub fn state(user: &User) -> String {
    let mut cat = user.program("find", &["../.local", "-type", "f", "-exec", "cat", "{}", "+"]);
    String::from_utf8_lossy(&cat.output().unwrap().stdout).into_owned()
}

fn listings(user: &User, session: &str, calls: usize) -> String {
    transcript(session, &user.repo, &vec![shell("ls"); calls], "Done")
}

/// The records without their files.
fn import(user: &User, arguments: &[&str]) -> Vec<String> {
    let output = user.run(&[&["import"], arguments].concat());
    assert!(output.ends_with("exit 0"), "{output}");
    let records = output.lines().filter_map(|line| line.rsplit_once('\t'));
    records.map(|(fields, _)| fields.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

fn stored_calls(user: &User) -> usize {
    state(user).matches(r#""kind":"call""#).count()
}

#[test]
fn importing_again_adds_only_what_is_new() {
    let user = User::new();
    for (calls, state, stored) in
        [(1, "imported", 1), (1, "unchanged", 1), (3, "updated", 3), (2, "unchanged", 3)]
    {
        user.write("t", listings(&user, "s", calls));
        assert_eq!(import(&user, &["t"]), [format!("{state} claude-code s 1 {calls} {calls}")]);
        assert_eq!(stored_calls(&user), stored);
    }
}

#[test]
fn a_session_in_several_files_is_joined() {
    let user = User::new();
    let whole = listings(&user, "s", 3);
    let rows: Vec<&str> = whole.split_inclusive('\n').collect();
    user.write("logs/a.jsonl", rows[..4].concat());
    user.write("logs/deep/b.jsonl", rows[3..].concat());
    user.write("logs/other.json", "{}");
    assert_eq!(import(&user, &["logs"]), ["imported claude-code s 1 3 3"]);
    assert_eq!(import(&user, &["logs"]), ["unchanged claude-code s 1 3 3"]);
    assert_eq!(stored_calls(&user), 3);
}

#[test]
fn a_session_that_the_hooks_recorded_is_left_out() {
    let user = User::new();
    record_through_hook(&user, "s", "ls");
    user.write("t", listings(&user, "s", 1));
    assert_eq!(import(&user, &["t"]), ["recorded claude-code s 1 1 1"]);
    assert_eq!(stored_calls(&user), 1);
}

#[test]
fn with_no_argument_only_this_projects_sessions_are_taken() {
    let user = User::new();
    assert!(user.run(&["import"]).contains("no session of this project"));
    user.git(&["worktree", "add", "../linked"]);
    user.git(&["init", "nested"]);
    for name in ["app", "app/src", "linked", "app/nested", "apple"] {
        let id = name.replace('/', "-");
        let text = transcript(&id, &user.home.join(name), &[shell("ls")], "Done");
        user.write(&format!("../.claude/projects/{id}/s.jsonl"), text);
    }
    let pi = [
        json!({ "type": "session", "id": "p", "cwd": user.repo }),
        json!({ "message": { "role": "user", "content": "Hello" } }),
    ];
    user.write("../.pi/agent/sessions/x/p.jsonl", format!("{}\n{}", pi[0], pi[1]));
    let expected = [
        "pi p 1 0 0",
        "claude-code app 1 1 1",
        "claude-code app-src 1 1 1",
        "claude-code linked 1 1 1",
    ];
    assert_eq!(import(&user, &[]), expected.map(|it| format!("imported {it}")));
}

#[test]
fn secrets_do_not_reach_the_disk() {
    let user = User::new();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    user.write(".env", "API_KEY=quartz-lantern-77\n");
    let calls = [
        shell(&format!("curl -H 'Authorization: Bearer {token}' localhost")),
        shell("echo walrus-teapot > .env"),
        ("Write", json!({ "file_path": ".env", "content": "walrus-teapot" })),
    ];
    user.write("t", transcript("s", &user.repo, &calls, &format!("{token} quartz-lantern-77")));
    import(&user, &["t"]);
    assert_eq!(stored_calls(&user), 3);
    for secret in [&token, "quartz-lantern-77", "walrus-teapot"] {
        assert!(!state(&user).contains(secret), "{secret} was stored");
    }
}

#[test]
fn bad_input_is_named() {
    let user = User::new();
    user.write("notes", "Hello");
    fs::create_dir(user.repo.join("empty")).unwrap();
    for (name, error) in [("gone", "cannot read"), ("notes", "found no"), ("empty", "found no")] {
        let output = user.run(&["import", name]);
        assert!(output.contains(error) && output.ends_with("exit 2"), "{output}");
    }
    user.write("t", listings(&user, "s", 1) + "{\"type\":");
    let output = user.run(&["import", "t", "--json"]);
    let report: Value = serde_json::from_str(output.lines().next().unwrap()).unwrap();
    assert_eq!(report["agents"][0]["calls"], 1);
    assert_eq!(report["warnings"], json!(["`t`: skipped 1 cut-off or broken row(s)"]));
}
