//! `jackstay status` and `jackstay statusline`

use std::fs;

use serde_json::json;

use crate::user::User;

fn call(user: &User, session: &str, id: &str, command: &str) {
    let input = json!({"command": command});
    let payload = json!({"session_id": session, "tool_use_id": id, "cwd": user.repo, "tool_name": "Bash",
        "tool_input": input});
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string());
}

fn line(user: &User, session: &str) -> String {
    let input = json!({"session_id": session, "workspace": {"project_dir": user.repo}});
    user.piped(user.jackstay(&["statusline"]).current_dir(&user.temp), &input.to_string())
}

#[test]
fn a_call_that_is_seen_twice_counts_once() {
    let user = User::new();
    user.write(".env", "A=b");
    call(&user, "one", "a", "ls");
    call(&user, "one", "b", "cat .env");
    assert_eq!(line(&user, "one"), "jackstay: 2 calls, 1 stopped\nexit 0");
    call(&user, "one", "b", "cat .env");
    call(&user, "one", "a", "cat .env");
    call(&user, "two", "a", "ls");
    assert_eq!(line(&user, "one"), "jackstay: 2 calls, 2 stopped\nexit 0");
    assert_eq!(line(&user, "two"), "jackstay: 1 call, 0 stopped\nexit 0");

    let status = user.run(&["status"]);
    let counts: Vec<_> =
        status.lines().filter_map(|line| line.strip_prefix("count\tall\t")).collect();
    assert_eq!(counts, ["sessions\t2", "calls\t3", "passed\t1", "denied\t2"]);
}

#[test]
fn the_cache_never_changes_a_count() {
    let user = User::new();
    ["a", "b"].iter().for_each(|id| call(&user, "one", id, "ls"));
    let expected = line(&user, "one");
    for cache in fs::read_dir(user.home.join(".cache/jackstay/counts")).unwrap() {
        fs::write(cache.unwrap().path(), "{torn").unwrap();
    }
    assert_eq!(line(&user, "one"), expected);

    fs::remove_dir_all(user.home.join(".local")).unwrap();
    call(&user, "one", "c", "ls");
    assert_eq!(line(&user, "one"), "jackstay: 1 call, 0 stopped\nexit 0");
}

#[test]
fn the_line_survives_any_input_and_makes_no_state() {
    let user = User::new();
    for input in ["", "{", "[]", r#"{"session_id": 1, "cwd": "/no/such"}"#, &"[".repeat(100_000)] {
        let output = user.piped(&mut user.jackstay(&["statusline"]), input);
        assert_eq!(output, "jackstay: 0 calls, 0 stopped\nexit 0");
    }
    assert!(!user.home.join(".local").exists());
}

#[test]
fn status_and_doctor_show_how_the_guard_is_set() {
    let user = User::new();
    user.write("notes.txt", "unsaved");
    call(&user, "one", "a", "rm notes.txt");
    user.write("../.config/jackstay/config.toml", "[features]\ncoach = false\n");
    user.write(".jackstay/policy.yaml", "allowCommands:\n  - pattern: make\n");
    user.write("../.config/jackstay/policy.yaml", "profile: container\n");
    user.run(&["pause", "2h"]);
    for command in ["status", "doctor"] {
        let output = user.run(&[command]);
        for expected in [
            "\nmode\tenforce\nprofile\tcontainer\nfeature\tguard\ton\nfeature\tcoach\toff\n",
            "\npause\t",
            "\nfile\t~/app/.jackstay/policy.yaml\tnot trusted\n",
            "\tclaude-code\trm notes.txt\n",
        ] {
            assert!(output.contains(expected), "{expected:?} in {output}");
        }
    }
    assert_eq!(
        line(&user, "one"),
        "jackstay: 1 call, 1 stopped; the guard is paused for another 2h\nexit 0"
    );
}
