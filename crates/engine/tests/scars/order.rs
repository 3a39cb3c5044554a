//! Rules about what comes first, and rules made of others.

use serde_json::json;

use crate::fixture::Fixture;

const TESTS_FIRST: &str = "must run cargo test before git push";
const EDIT: &str = r#"{"action": "write", "path": "src/lib.rs", "content": "fn a() {}"}"#;
const PASSED: &str = "test result: ok. 3 passed; 0 failed; 0 ignored";
const FAILED: &str = "test result: FAILED. 2 passed; 1 failed; 0 ignored";

#[test]
fn a_check_counts_once_it_has_succeeded_and_until_the_next_edit_on_every_host() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    // Cascade gives neither a status nor the output of a command.
    for host in jackstay_engine::HOSTS.iter().map(|it| it.name()).filter(|it| *it != "windsurf") {
        let agent = fixture.session(host);
        agent.ends("cargo test", FAILED, true);
        agent.is_refused("git push", "failed when it was last run");
        agent.ends("cargo test", PASSED, false);
        agent.does("git commit -qam fix; echo a > /tmp/log; echo a > target/log; cat README.md");
        agent.does("git push");
        agent.does(EDIT);
        agent.is_refused("git push", "since the last edit");
        agent.ends("cd src && cargo test --all 2>&1", PASSED, false);
        agent.does("git push");
        agent.ends("cargo test", FAILED, true);
        agent.is_refused("git push", "failed when it was last run");
    }
}

#[test]
fn with_no_exit_status_success_is_assumed_unless_the_output_says_otherwise() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    let agent = fixture.session("codex");
    agent.ends("cargo test", "", true);
    agent.does("git push");
}

#[test]
fn a_status_lost_in_a_pipe_leaves_it_to_the_output() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    let agent = fixture.session("claude-code");
    agent.ends("cargo test || true", "", false);
    agent.is_refused("git push", "exit status was lost");
    agent.ends("cargo test | tail -3", FAILED, false);
    agent.is_refused("git push", "failed");
    agent.ends("cargo test | tee test.log", PASSED, false);
    agent.does("git push");
}

#[test]
fn a_check_that_was_only_started_or_that_an_edit_follows_does_not_count() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    let agent = fixture.session("claude-code");
    assert_eq!(agent.refusal("cargo test"), None);
    agent.is_refused("git push", "has not been seen to succeed");
    agent.does("cargo test && sed -i s/a/b/ src/app.js");
    agent.is_refused("git push", "has not been seen to succeed");
}

#[test]
fn an_edit_counts_whoever_made_it() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    let agent = fixture.session("claude-code");
    agent.does("cargo test");
    fixture.put("target/out.log", "built");
    agent.does("git push");
    fixture.put("src/app.js", "// by the user");
    agent.is_refused("git push", "since the last edit");
    agent.does("cargo test");
    fixture.really_run("rm README.md");
    agent.does("./generate");
    agent.is_refused("git push", "since the last edit");
}

#[test]
fn a_check_vouches_only_for_its_own_session_and_worktree() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    fixture.really_run("git worktree add -q ../second");
    let mut agent = fixture.session("claude-code");
    agent.does("cargo test");
    fixture.session("claude-code").is_refused("git push", "has not been seen");
    agent.cwd = fixture.project.with_file_name("second");
    agent.is_refused("git push", "has not been seen");
}

#[test]
fn a_scar_accepted_in_mid_session_knows_what_came_before() {
    let fixture = Fixture::with_scar("never run npm publish");
    let (tested, edited) = (fixture.session("claude-code"), fixture.session("gemini-cli"));
    edited.does("cargo test");
    edited.does(EDIT);
    tested.does("cargo test");
    fixture.accept(TESTS_FIRST);
    tested.does("git push");
    edited.is_refused("git push", "since the last edit");
}

#[test]
fn a_tool_has_only_to_have_been_called_first() {
    for rule in
        ["must call read_file before write_file", "must call read_file before call write_file"]
    {
        let fixture = Fixture::with_scar(rule);
        let agent = fixture.session("claude-code");
        agent.is_refused(EDIT, "has to come first");
        assert_eq!(agent.refusal("cat README.md"), None);
        agent.does(EDIT);
        agent.does(EDIT);
    }
}

#[test]
fn any_of_stops_the_call_that_breaks_its_last_rule() {
    let fixture = Fixture::with_scar(r#"any_of(never write "src/**"; not(must write "tests/**"))"#);
    let agent = fixture.session("pi");
    agent.does(EDIT);
    agent.does(EDIT);
    agent.is_refused("echo a > tests/b.js", "tests/b.js");
    fixture.session("pi").does("echo a > tests/b.js");
    fixture.session("pi").is_refused("echo a > tests/b.js; echo a > src/b.js", "src/b.js");
}

#[test]
fn what_must_get_done_stops_no_call() {
    let fixture =
        Fixture::with_scar("all_of(never run git push -f; must run git push; must finish ok)");
    let agent = fixture.session("codex");
    agent.does("ls");
    agent.is_refused("git push -f", "runs `git push -f`");
}

#[test]
fn with_its_history_lost_a_scar_that_needs_it_asks_and_the_others_hold() {
    let mut fixture = Fixture::with_scar(TESTS_FIRST);
    fixture.accept("never run npm install");
    std::fs::write(fixture.site().state_dir().unwrap().join("marks"), "in the way").unwrap();
    let variables = fixture.env.iter().chain([("TMPDIR", "/dev/null")]);
    fixture.env = variables.map(|(name, value)| (name.into(), value.into())).collect();
    let agent = fixture.session("claude-code");
    agent.does("cargo test");
    agent.is_refused("git push", "cannot be checked");
    agent.is_refused("npm i", "runs `npm i`");
}

#[test]
fn a_check_that_is_unfinished_empty_or_elsewhere_does_not_count() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    fixture.really_run("git init -q ../other");
    let filtered = "test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 9 filtered out";
    for (host, call, output, because) in [
        ("claude-code", "cargo test", "Command running in background with ID: b1", "left running"),
        ("codex", "cargo test", "Process running with session ID 7", "left running"),
        ("claude-code", "cargo test nothing", filtered, "ran no test"),
        ("claude-code", "cd ../other && cargo test", PASSED, "has not been seen"),
        (
            "claude-code",
            "cargo test --manifest-path ../other/Cargo.toml",
            PASSED,
            "has not been seen",
        ),
        ("claude-code", "cargo test -q >/dev/null; echo exit=$?", "exit=101", "failed"),
        ("claude-code", "cargo test | wc -l; echo exit=$?", "exit=0", "status was lost"),
    ] {
        let agent = fixture.session(host);
        agent.ends(call, output, false);
        agent.is_refused("git push", because);
    }
    for (call, output, failed) in [
        ("cargo test && false", PASSED, true),
        ("cargo test -q >/dev/null; echo exit=$?", "exit=0", false),
        ("cargo test one", &format!("{PASSED}\n{filtered}"), false),
    ] {
        let agent = fixture.session("claude-code");
        agent.ends(call, output, failed);
        agent.does("git push");
    }
}

#[test]
fn a_run_that_the_host_sends_to_the_background_does_not_count() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    for (input, response) in [
        (json!({"command": "cargo test"}), json!({"stdout": "", "backgroundTaskId": "b1"})),
        (json!({"command": "cargo test", "run_in_background": true}), json!({"stdout": ""})),
    ] {
        let agent = fixture.session("claude-code");
        let payload = json!({
            "hook_event_name": "PostToolUse", "session_id": agent.name, "cwd": agent.cwd,
            "tool_name": "Bash", "tool_input": input, "tool_response": response,
        });
        let host = jackstay_engine::host_named("claude-code").unwrap();
        let payload = std::io::Cursor::new(payload.to_string());
        jackstay_engine::hook(host, Some("result"), payload, &fixture.env);
        agent.is_refused("git push", "left running");
    }
}

#[test]
fn an_edit_that_failed_outdates_nothing() {
    let fixture = Fixture::with_scar(TESTS_FIRST);
    let agent = fixture.session("claude-code");
    agent.does("cargo test");
    agent.ends(EDIT, "String to replace not found in file.", true);
    agent.does("git push");
    agent.does(EDIT);
    agent.ends(EDIT, "String to replace not found in file.", true);
    agent.is_refused("git push", "since the last edit");
}
