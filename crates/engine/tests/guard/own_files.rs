//! An agent may delete what it made in this run, which the journal remembers.

use std::io::Cursor;

use jackstay_engine::{hook, host_named};
use serde_json::json;

use crate::fixture::Fixture;

fn is_silent(fixture: &Fixture, session: &str, event: &str, command: &str) -> bool {
    let payload = json!({
        "session_id": session,
        "cwd": fixture.project,
        "hook_event_name": event,
        "tool_name": "Bash",
        "tool_input": {"command": command},
    });
    hook(host_named("claude-code").unwrap(), None, Cursor::new(payload.to_string()), &fixture.env)
        .stdout
        .is_empty()
}

fn passes(fixture: &Fixture, session: &str, command: &str) -> bool {
    is_silent(fixture, session, "PreToolUse", command)
}

/// Has session `one` really run these harmless commands.
fn run(fixture: &Fixture, commands: &[&str]) {
    for command in commands {
        assert!(passes(fixture, "one", command), "for {command}");
        fixture.really_run(command);
        is_silent(fixture, "one", "PostToolUse", command);
    }
}

fn after(commands: &[&str]) -> Fixture {
    let fixture = Fixture::new();
    run(&fixture, commands);
    fixture
}

#[test]
fn what_it_made_is_its_own_in_that_run_alone() {
    let fixture = after(&[
        "echo 1 > probe.js",
        "mkdir -p scratch/deep",
        "cp -r src scratch/deep",
        "mv probe.js try.js",
    ]);
    for command in ["rm try.js", "rm -rf scratch", "git clean -f try.js", ": > try.js"] {
        assert!(passes(&fixture, "one", command), "for {command}");
        assert!(!passes(&fixture, "two", command), "for {command}");
    }
}

#[test]
fn the_users_work_does_not_become_its_own() {
    let fixture = after(&[
        "mkdir old && mv src/draft.js old/",
        "echo 1 > new.js && mv new.js tests/app.test.js",
        "echo 2 >> src/app.js",
    ]);
    for command in ["rm -rf old", "rm old/draft.js", "rm tests/app.test.js", "rm src/app.js"] {
        assert!(!passes(&fixture, "one", command), "for {command}");
    }
}

#[test]
fn what_the_user_adds_later_is_not_its_own() {
    let fixture = after(&["mkdir notes", "echo 1 > notes/mine.md", "echo 1 > list.txt"]);
    fixture.put("notes/users.md", "the user's");
    fixture.put("list.txt", "1\nand the user's\n");
    for command in ["rm -rf notes", "rm notes/users.md", "rm list.txt"] {
        assert!(!passes(&fixture, "one", command), "for {command}");
    }
    assert!(passes(&fixture, "one", "rm notes/mine.md"));
}

#[test]
fn a_call_that_passed_but_never_ran_made_nothing() {
    let fixture = Fixture::new();
    assert!(passes(&fixture, "one", "echo 1 > later.js"));
    fixture.put("later.js", "the user's");
    assert!(!passes(&fixture, "one", "rm later.js"));
}

#[test]
fn a_refused_call_made_nothing() {
    let fixture = Fixture::new();
    assert!(!passes(&fixture, "one", "echo 1 > later.js; cat .env"));
    fixture.put("later.js", "the user's");
    assert!(!passes(&fixture, "one", "rm later.js"));
}

#[test]
fn a_credential_file_that_it_made_may_have_been_filled_in_since() {
    let fixture = after(&["cp .env.example .env.local"]);
    assert!(!passes(&fixture, "one", "cat .env.local"));
}

#[test]
fn its_edits_of_a_tracked_file_are_work_like_any_other() {
    let fixture = after(&["echo 1 >> README.md"]);
    for command in ["git checkout README.md", "git restore README.md", "rm README.md"] {
        assert!(!passes(&fixture, "one", command), "for {command}");
    }
}

#[test]
fn what_it_made_stays_its_own_once_staged_and_changed() {
    let fixture = after(&["echo 1 > probe.js", "git add probe.js", "echo 22 > probe.js"]);
    assert!(passes(&fixture, "one", "git rm -f probe.js"));
    assert!(!passes(&fixture, "two", "git rm -f probe.js"));
}
