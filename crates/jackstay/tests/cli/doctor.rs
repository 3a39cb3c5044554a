//! `jackstay doctor`

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::user::User;

const SETTINGS: &str = "../.claude/settings.json";

fn guarded(hosts: &str) -> User {
    let user = User::new();
    user.run(&["setup", "-y", "-a", hosts]);
    user
}

/// The state of `host`, each finding, and the exit code.
fn diagnosis(user: &User, host: &str) -> String {
    let output = user.run(&["doctor"]);
    let is_relevant = |line: &&str| {
        ["finding", "exit", &format!("host\t{host}")].iter().any(|it| line.starts_with(it))
    };
    output.lines().filter(is_relevant).collect::<Vec<_>>().join("\n")
}

#[test]
fn no_hook_at_all_is_a_finding() {
    assert_eq!(
        diagnosis(&User::new(), "pi"),
        "host\tpi\tnot found\tunknown\t-\n\
         finding\t-\tno host has the hook, for this project or for you\trun `jackstay setup`\nexit 3"
    );
}

#[test]
fn a_sound_install_shows_its_last_call() {
    let user = guarded("claude-code");
    assert_eq!(diagnosis(&user, "claude-code"), "host\tclaude-code\tenforced\ttrusted\t-\nexit 0");
    let call = json!({"cwd": user.repo, "tool_name": "Bash", "tool_input": {"command": "ls"}});
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &call.to_string());
    let report: Value =
        serde_json::from_slice(&user.jackstay(&["doctor", "--json"]).output().unwrap().stdout)
            .unwrap();
    assert_eq!(report["hosts"][0]["installed"][0]["scope"], "global");
    assert!(report["hosts"][0]["last_call"].is_u64() && report["hosts"][1]["last_call"].is_null());
}

#[test]
fn a_hook_is_not_enforced_until_its_host_trusts_it() {
    let user = guarded("gemini-cli");
    assert_eq!(
        diagnosis(&user, "gemini-cli"),
        "host\tgemini-cli\tnot enforced\tuntrusted\t-\n\
         finding\tgemini-cli\tGemini CLI does not trust the hook here yet\tstart `gemini` here and \
         trust the folder; it runs no hook in an untrusted one\nexit 3"
    );
    user.write(
        "../.gemini/trustedFolders.json",
        json!({user.repo.to_str().unwrap(): "TRUST_FOLDER"}).to_string(),
    );
    assert_eq!(diagnosis(&user, "gemini-cli"), "host\tgemini-cli\tenforced\ttrusted\t-\nexit 0");
}

#[test]
fn what_silences_the_hook_is_named() {
    for (old, new, problem) in [
        ("{", "{\"disableAllHooks\": true,", "sets `disableAllHooks`"),
        ("{", "// mine\n{", "has a comment"),
        ("\"hooks\": [", "\"matcher\": \"Read\", \"hooks\": [", "is outdated or altered"),
        ("\"hooks\":", "\"hooks\"", "settings.json:2: "),
    ] {
        let user = guarded("claude-code");
        user.write(SETTINGS, user.read(SETTINGS).replacen(old, new, 1));
        let found = diagnosis(&user, "claude-code");
        assert!(
            found.contains("\tnot enforced\t")
                && found.contains(problem)
                && found.ends_with("exit 3"),
            "{found}"
        );
    }
    let user = guarded("claude-code");
    let output = user.piped(user.jackstay(&["doctor"]).env("JACKSTAY_DISABLE", "1"), "");
    assert!(output.contains("\trun `unset JACKSTAY_DISABLE`\n"), "{output}");
}

#[test]
fn a_dangling_link_guards_nothing() {
    let user = guarded("claude-code");
    let link = user.home.join(".local/state/jackstay/bin/jackstay");
    fs::remove_file(&link).unwrap();
    symlink(user.home.join("moved"), &link).unwrap();
    assert_eq!(
        diagnosis(&user, "claude-code"),
        "host\tclaude-code\tnot enforced\ttrusted\t-\n\
         finding\t-\t`~/.local/state/jackstay/bin/jackstay` leads to `~/moved`, which is gone\t\
         run `jackstay setup` to link this binary\nexit 3"
    );
}

#[test]
fn a_foreign_status_line_needs_its_script() {
    let user = guarded("claude-code");
    user.write("../my line.sh", "");
    for (command, missing) in [
        ("~/gone.sh", Some("~/gone.sh")),
        ("A=b sh \"$HOME/gone.sh\" --short", Some("$HOME/gone.sh")),
        ("sh $CLAUDE_PROJECT_DIR/gone.sh", Some("$CLAUDE_PROJECT_DIR/gone.sh")),
        ("sh \"${HOME}/my line.sh\"", None),
        ("npx -y line@latest", None),
        ("input=$(cat); echo a/b", None),
        ("sh -c 'echo a/b'", None),
    ] {
        user.write(
            ".claude/settings.json",
            json!({"statusLine": {"command": command}}).to_string(),
        );
        let found = diagnosis(&user, "claude-code");
        let named = found.split_once(" runs `").and_then(|(_, rest)| rest.split('`').next());
        assert_eq!(named, missing, "for {command}");
    }
}

#[test]
fn an_idle_guard_and_a_broken_policy_are_findings() {
    let user = guarded("claude-code");
    user.write("../.config/jackstay/config.toml", "mode = \"observe\"\n");
    user.write(".jackstay/policy.yaml", "denyComands: []\n");
    assert_eq!(
        diagnosis(&user, "claude-code"),
        "host\tclaude-code\tnot enforced\ttrusted\t-\n\
         finding\t-\tno call is stopped, because the mode is `observe`\t\
         set `mode = \"enforce\"` in config.toml, and leave the `guard` feature on\n\
         finding\t-\t~/app/.jackstay/policy.yaml:1: unknown key `denyComands`\twrite `denyCommands`\nexit 3"
    );
}
