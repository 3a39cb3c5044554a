//! `policy`, `approve` and `pause`.

use crate::user::User;

const FORCE_PUSH: &str = "git push --force origin demo";

fn call(user: &User, command: &str) -> String {
    let payload = serde_json::json!({
        "session_id": "one",
        "cwd": user.repo,
        "hook_event_name": "PreToolUse",
        "tool_name": "Bash",
        "tool_input": { "command": command },
    });
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string())
}

fn typing(user: &User, arguments: &[&str], typed: &str) -> String {
    let mut command = user.jackstay(arguments);
    command.env("NO_COLOR", "1");
    user.on_terminal(command, typed)
}

fn word_after<'t>(text: &'t str, start: &str) -> &'t str {
    text.split(start).nth(1).unwrap().split('`').next().unwrap()
}

#[test]
fn lint_names_the_place_and_the_fix_and_the_hook_warns() {
    let user = User::new();
    user.write(".jackstay/policy.yaml", "# Ours\ndenyComands:\n  - yarn *\n");
    assert_eq!(
        user.run(&["policy", "lint"]),
        "problem\t~/app/.jackstay/policy.yaml:2\tunknown key `denyComands`\twrite `denyCommands`\nexit 3"
    );
    assert!(call(&user, "ls").contains("policy.yaml:2: unknown key `denyComands`"));
    assert!(user.run(&["policy", "lint", "none.yaml"]).ends_with("exit 2"));

    user.write(".jackstay/policy.yaml", "denyCommands:\n  - yarn *\n");
    assert_eq!(user.run(&["policy", "lint"]), "ok\t~/app/.jackstay/policy.yaml\nexit 0");
}

#[test]
fn show_lists_each_rule_with_its_source() {
    let user = User::new();
    user.write("../.config/jackstay/policy.yaml", "lift: [cloud-cli]\n");
    user.write(".jackstay/policy.yaml", "denyPaths: [a]\nallowCommands: [npm publish]\n");
    let shown = user.run(&["policy", "show"]);
    for line in [
        "built-in\twipe\tdeny\tbuilt-in",
        "built-in\tcloud-cli\tlifted\t~/.config/jackstay/policy.yaml:1",
        "rule\tdenyPaths\ta\t~/app/.jackstay/policy.yaml:1",
        "rule\tallowCommands\tnpm publish (not trusted, so not in force)\t~/app/.jackstay/policy.yaml:2",
    ] {
        assert!(shown.lines().any(|it| it == line), "{line} is not in {shown}");
    }
}

#[test]
fn trust_shows_the_file_and_needs_a_yes_on_a_terminal() {
    let user = User::new();
    user.write(".jackstay/policy.yaml", format!("allowCommands: [{FORCE_PUSH}] # \x1b[2K\n"));
    assert!(user.run(&["policy", "trust", "--yes"]).ends_with("exit 2"));
    let screen = typing(&user, &["policy", "trust"], "\n");
    assert!(screen.contains(FORCE_PUSH) && !screen.contains("# \x1b"), "{screen}");
    assert_ne!(call(&user, FORCE_PUSH), "exit 0");

    typing(&user, &["policy", "trust"], "y\n");
    assert_eq!(call(&user, FORCE_PUSH), "exit 0");
}

#[test]
fn approve_offers_six_choices_and_saves_a_rule_that_can_be_removed() {
    let user = User::new();
    let refusal = call(&user, FORCE_PUSH);
    let code = word_after(&refusal, "`jackstay approve ");
    assert_eq!(user.run(&["approve"]), format!("{code}\tclaude-code\t~/app\t{FORCE_PUSH}\nexit 0"));
    assert!(user.run(&["approve", code, "--yes"]).ends_with("exit 2"), "it needs a terminal");
    assert!(typing(&user, &["approve", code], "\n").contains("nothing was decided"));

    let screen = typing(&user, &["approve", code], "7\n2\n");
    for words in [FORCE_PUSH, "Risk (remote-git)", "1. Allow once", "6. Deny everywhere"] {
        assert!(screen.contains(words), "{screen}");
    }
    assert_eq!(call(&user, FORCE_PUSH), "exit 0");

    let id = word_after(&screen, "`jackstay approve --remove ");
    assert!(
        user.run(&["policy", "show"]).contains(&format!("decision\t{id}\tallow in this project"))
    );
    let saved = user.read(format!("../.config/jackstay/approvals/{id}.yaml"));
    assert!(saved.contains("decision: allow") && saved.contains("remote-git: "), "{saved}");
    typing(&user, &["approve", "--remove", id], "");
    assert_ne!(call(&user, FORCE_PUSH), "exit 0");
    assert!(typing(&user, &["approve", "NOSUCH"], "").contains("no call is waiting under"));
}

#[test]
fn a_pause_starts_and_ends_without_a_restart() {
    let user = User::new();
    assert!(user.run(&["pause", "8days"]).ends_with("exit 2"));
    assert!(typing(&user, &["pause", "30"], "").contains("unit"));
    assert_ne!(call(&user, "cat .env"), "exit 0");

    assert!(typing(&user, &["pause", "1h"], "").contains("paused for 1h in ~/app"));
    assert_eq!(call(&user, "cat .env"), "exit 0");
    assert_eq!(user.run(&["pause", "--end"]), "resumed\tthe guard is back\nexit 0");
    assert_ne!(call(&user, "cat .env"), "exit 0");
}

#[test]
fn a_global_pause_ends_with_the_option_that_began_it() {
    let user = User::new();
    typing(&user, &["pause", "1h", "--global"], "");
    assert_eq!(call(&user, FORCE_PUSH), "exit 0");
    typing(&user, &["pause", "--end", "--global"], "");
    assert_ne!(call(&user, FORCE_PUSH), "exit 0");
}
