//! `try`, `explain`, `hook` and `demo`, and the conventions that all commands share.

use serde_json::{Value, json};

use crate::user::User;

/// The first line of a run's output, as JSON.
fn json_of(output: &str) -> Value {
    serde_json::from_str(output.lines().next().unwrap()).unwrap()
}

#[test]
fn try_gives_records_and_neither_runs_nor_records() {
    let user = User::new();
    assert_eq!(
        user.run(&["try", "touch made"]),
        "verdict\tpass\neffect\truns touch made\neffect\tcreates ~/app/made\nexit 0"
    );
    assert!(!user.repo.join("made").exists() && !user.home.join(".local").exists());
}

#[test]
fn try_exits_with_3_when_it_would_stop() {
    let user = User::new();
    user.write("draft.txt", "the only copy");
    let output = user.piped(&mut user.jackstay(&["try", "-"]), "rm draft.txt\n");
    assert!(output.starts_with("verdict\task\nobjection\task\tlost-work\t"), "{output}");
    let end = "deletes ~/app/draft.txt\n! hint: `jackstay explain lost-work` says more\nexit 3";
    assert!(output.ends_with(end), "{output}");

    let quiet = user.piped(user.jackstay(&["try", "rm draft.txt"]).env("JACKSTAY_HINTS", "0"), "");
    assert!(quiet.ends_with("deletes ~/app/draft.txt\nexit 3"), "{quiet}");
}

#[test]
fn try_gives_json() {
    assert_eq!(
        json_of(&User::new().run(&["try", "--json", "some-tool a"])).pointer("/effects/0"),
        Some(
            &json!({"effect": "run", "argv": ["some-tool", "a"], "origin": "some-tool a", "course": {"decides": true}})
        )
    );
}

#[test]
fn try_escapes_control_characters_and_hides_secrets() {
    let user = User::new();
    let mut command = user.jackstay(&["try", "some-tool '\x1b[2J\t' \"$API_TOKEN\""]);
    let output = user.piped(command.env("API_TOKEN", "from-the-host"), "");
    assert!(output.contains("effect\truns some-tool \\u{1b}[2J\\t "), "{output}");
    assert!(!output.contains(['\x1b']) && !output.contains("from-the-host"), "{output}");
}

#[test]
fn a_terminal_gets_colour_unless_told_otherwise() {
    let user = User::new();
    let coloured = user.on_terminal(user.jackstay(&["try", "touch made"]), "");
    assert!(coloured.starts_with("\x1b[1m\x1b[32m✓ pass"), "{coloured:?}");

    let mut plain = user.jackstay(&["--ascii", "try", "touch made"]);
    plain.env("NO_COLOR", "1");
    assert_eq!(
        user.on_terminal(plain, ""),
        "+ pass  no rule objects; the agent's own permissions still apply\n\n\
         Effects\n  runs touch made\n  creates ~/app/made\n"
    );
}

#[test]
fn debug_names_the_folders() {
    let output = User::new().run(&["--debug", "try", ""]);
    assert!(
        output.contains("! debug: repository ~/app, state in ~/.local/state/jackstay\n"),
        "{output}"
    );
}

#[test]
fn a_closed_pipe_keeps_the_exit_code() {
    let user = User::new();
    user.write(".env", "A=b");
    for (arguments, code) in [(&["explain"][..], 0), (&["--help"], 0), (&["try", "cat .env"], 3)] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = user.jackstay(arguments);
        assert_eq!(
            user.piped(command.env("JACKSTAY_HINTS", "0").stdout(writer), ""),
            format!("exit {code}")
        );
    }
}

#[test]
fn explain_lists_and_details_the_rules() {
    let user = User::new();
    let rule = jackstay_engine::rules().iter().find(|it| it.id == "lost-work").unwrap();
    assert!(user.run(&["explain"]).contains(&format!("lost-work\task\t{}\n", rule.summary)));
    assert!(user.run(&["explain", "lost-work"]).starts_with("id\tlost-work\nlevel\task\n"));
    assert_eq!(json_of(&user.run(&["explain", "lost-work", "--json"])), json!(rule));
    assert_eq!(json_of(&user.run(&["explain", "--json"])), json!(jackstay_engine::rules()));
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    let user = User::new();
    assert_eq!(
        user.run(&["explain", "lost-wrok"]),
        "! error: no rule or term is named `lost-wrok`\n! hint: did you mean `lost-work`?\nexit 2"
    );
    assert_eq!(
        user.run(&["setup", "--json", "--agents", "claude"]),
        "! {\"error\":\"no supported host is named `claude`\",\"hint\":\"did you mean `claude-code`?\"}\nexit 2"
    );
    assert!(user.run(&["explian"]).contains("a similar subcommand exists: 'explain'"));
}

#[test]
fn the_hook_follows_only_its_hosts_contract() {
    let user = User::new();
    user.write(".env", "A=b");
    let send = |arguments, command| {
        let payload =
            json!({"cwd": user.repo, "tool_name": "Bash", "tool_input": {"command": command}});
        user.piped(&mut user.jackstay(arguments), &payload.to_string())
    };
    assert_eq!(send(&["hook", "claude-code"], "ls"), "exit 0");
    let denial = send(&["hook", "claude-code", "PreToolUse", "--from-a-later-version"], "cat .env");
    assert_eq!(json_of(&denial)["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(denial.ends_with("}\nexit 0"), "{denial}");
    assert!(send(&["hook", "claude"], "ls").ends_with("`claude-code`?\nexit 1"));
}

#[test]
fn the_demo_shows_real_answers_and_cleans_up() {
    let user = User::new();
    let with_git = |arguments| {
        user.piped(user.jackstay(arguments).env("PATH", std::env::var_os("PATH").unwrap()), "")
    };
    let scenes = json_of(&with_git(&["demo", "--json"]));
    let decisions = |scene: usize| -> Vec<_> {
        scenes[scene]["calls"].as_array().unwrap().iter().map(|call| &call["decision"]).collect()
    };
    assert_eq!(decisions(0), ["pass", "pass", "pass", "deny", "ask", "deny", "deny", "deny"]);
    assert_eq!(decisions(1), ["pass", "deny", "deny", "deny"]);

    let undone = with_git(&["demo", "--undo", "--fast"]);
    assert!(
        undone.contains("src/checkout.js:// A whole afternoon") && undone.contains("=> 42;"),
        "{undone}"
    );

    let shown = with_git(&["demo", "--guard", "--fast"]);
    assert!(shown.contains("Calls: 3 passed, 5 stopped") && shown.ends_with("exit 0"), "{shown}");
    assert_eq!(user.temp.read_dir().unwrap().count(), 0);
    assert!(!user.home.join(".local").exists());
}

#[test]
fn text_breaks_between_words_at_the_terminals_width() {
    let user = User::new();
    let words = |screen: &str| screen.split_whitespace().map(String::from).collect::<Vec<_>>();
    for arguments in [
        &["explain"][..],
        &["explain", "lost-work"],
        &["try", "git push --force"],
        &["try", "true"],
    ] {
        let screen = |columns| {
            let mut command = user.jackstay(arguments);
            command.env("NO_COLOR", "1");
            user.on_terminal_of_width(columns, command, "")
        };
        for columns in [40, 70] {
            let narrow = screen(columns);
            assert!(
                narrow.lines().all(|line| line.chars().count() <= usize::from(columns)),
                "{narrow}"
            );
            assert_eq!(words(&narrow), words(&screen(200)));
        }
    }
}

#[test]
fn a_command_in_the_wrong_place_is_pointed_out() {
    let user = User::new();
    for (typed, meant) in [
        ("propose", "`jackstay scar propose`?"),
        ("init", "`jackstay setup`?"),
        ("chart uses", "`jackstay uses`?"),
        ("diff", "`jackstay checkpoint diff` or `jackstay chart diff` or"),
        ("statsu", "'status'"),
    ] {
        let output = user.run(&Vec::from_iter(typed.split(' ')));
        assert!(output.contains(meant) && output.ends_with("exit 2"), "{output}");
    }
    assert_eq!(user.run(&["try", "-j", "ls"]), user.run(&["try", "--json", "ls"]));
}

#[test]
fn a_long_line_never_breaks_inside_a_path() {
    let user = User::new();
    let path = "one/two/three/four/five/six/seven/eight/nine.txt";
    let screen = user.on_terminal_of_width(40, user.jackstay(&["try", &format!("ls {path}")]), "");
    assert_eq!(screen.matches(path).count(), 2, "{screen}");
}

#[test]
fn a_command_to_try_that_is_not_quoted_is_told_so() {
    let user = User::new();
    assert!(user.run(&["try", "git", "reset", "--hard"]).contains("quote the whole command"));
    assert!(user.run(&["try", "--jsno", "ls"]).contains("--json"));
}
