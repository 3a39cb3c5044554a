//! `jackstay verify`

use std::fs;
use std::path::Path;

use jackstay_engine::{Environment, VerifyRequest, installer_named, verify};

use crate::user::User;

#[test]
fn every_hosts_chain_holds_and_nothing_is_left() {
    let user = User::new();
    let output = user.piped(user.jackstay(&["verify"]).env("JACKSTAY_HINTS", "0"), "");
    assert_eq!(output.matches("pass\t").count(), 8 * 13, "{output}");
    assert!(output.ends_with("pass\twindsurf\tend\nresult\tpass\nexit 0"), "{output}");
    assert_eq!([&user.temp, &user.home].map(|it| fs::read_dir(it).unwrap().count()), [0, 1]);
}

#[test]
fn the_project_can_be_kept() {
    let user = User::new();
    let output = user.run(&["verify", "--keep", "-a", "codex"]);
    let kept = output.lines().find_map(|line| line.strip_prefix("kept\t")).unwrap();
    assert!(Path::new(kept).join("home/.codex/hooks.json").is_file());
}

#[test]
fn all_state_is_private() {
    let user = User::new();
    let output = user.run(&["verify", "--keep", "-a", "copilot"]);
    let kept = output.lines().find_map(|line| line.strip_prefix("kept\t")).unwrap();
    let state = Path::new(kept).join("home/.local/state/jackstay");
    let find = |test: &[&str]| user.piped(user.program("find", &[]).arg(&state).args(test), "");
    assert!(find(&["-type", "f", "-perm", "600"]).contains("said.v1"));
    assert_eq!(find(&["!", "-type", "l", "!", "-perm", "600", "!", "-perm", "700"]), "exit 0");
}

#[test]
fn a_binary_that_guards_nothing_fails_and_keeps_the_project() {
    let user = User::new();
    let env = Environment::from_iter([("TMPDIR".to_owned(), user.temp.display().to_string())]);
    let hosts = vec![installer_named("codex").unwrap()];
    let result =
        verify(&VerifyRequest { hosts, binary: "/usr/bin/true".into(), keep: false }, &env)
            .unwrap();
    let failed = result.checks.iter().filter(|check| check.failure.is_some());
    assert_eq!(
        failed.map(|check| check.name).collect::<Vec<_>>(),
        ["block", "record", "prompt", "result", "malformed", "scar-propose"]
    );
    assert!(!result.passed && Path::new(&result.kept.unwrap()).is_dir());
}
