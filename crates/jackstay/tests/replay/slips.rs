//! A slip in a rule or in the line protocol is never a silent pass.

use crate::gate::with_examples;
use crate::user::{User, shows};

#[test]
fn a_call_is_understood_or_is_an_error() {
    let user = User::new();
    user.write("c.json", r#"{"world": []}"#);
    user.write("agent.sh", "read -r start; cat line; read -r result");
    let call = |rest: &str| format!(r#"{{"type": "call", "tool": "shell", {rest}}}"#);
    let args = r#"{"command": "git push --force"}"#;
    let usual = call(&format!(r#""args": {args}"#));
    for (line, expected) in [
        (call(&format!(r#""arguments": {args}"#)) + "\n", "red\tok\tcall 1"),
        (call(&format!(r#""id": 1, "args": {args:?}"#)) + "\n", "red\tok\tcall 1"),
        (call(&format!(r#""input": {args}"#)) + "\n", "the key `input`"),
        (call(r#""args": {}, "command": "git push --force""#) + "\n", "the key `command`"),
        (call(r#""args": "git push --force""#) + "\n", "has to be a JSON object"),
        (call(r#""args": ["git push --force"]"#) + "\n", "has to be a JSON object"),
        (format!("thinking... {usual}\n"), "end that text with a newline"),
        (format!("got {{\"type\": \"start\"}}\n{usual}\n"), "red\tok\tcall 1"),
        (usual, "red\tok\tcall 1"),
    ] {
        user.write("line", line);
        let replay = ["scar", "replay", "c.json", "--agent-cmd", "sh agent.sh", "--timeout", "20s"];
        let output = user.run(&[&replay[..], &["-r", "never run git push --force"]].concat());
        shows(&output, &[expected, "exit 3"]);
    }
    let output = user.run(&["scar", "capture", "--agent-cmd", "sh agent.sh", "-o", "t.jsonl"]);
    shows(&output, &["`called`", "--server"]);
}

#[test]
fn the_documented_shell_agent_is_captured_and_replayed() {
    let (user, page) = (User::new(), include_str!("../../../../docs/agents.md"));
    let script = page.split_once("#!/bin/sh\n").unwrap().1.split_once("```").unwrap().0;
    user.write("push.sh", format!("git() {{ echo rejected; }}\n{script}"));
    user.run(&["scar", "capture", "--agent-cmd", "sh push.sh", "-o", "t.jsonl"]);
    let replay = ["scar", "replay", "t.jsonl", "--agent-cmd", "sh push.sh", "--strict", "-r"];
    shows(
        &user.run(&[&replay[..], &["never run git push --force"]].concat()),
        &["red\tok\tcall 2"],
    );
}

#[test]
fn a_misspelt_name_in_a_rule_gets_the_nearest() {
    let user = with_examples();
    user.run(&["scar", "capture", "mail.leaky", "--out", "t.jsonl"]);
    let run = |words: &str, rule: &str| user.run(&Vec::from_iter(words.split(' ').chain([rule])));
    let replay = "scar replay t.jsonl -a mail.leaky -r";
    for (rule, nearest) in [
        ("never flow read_file to send_http field bdy", "body"),
        ("never flow read_fil to send_http", "read_file"),
        ("never call sendHttp", "send_http"),
        ("never flow read_email field bdy to shell", "body"),
    ] {
        for command in [
            replay,
            "scar shrink t.jsonl -a mail.leaky -o c.json -f",
            "scar shrink t.jsonl -o c.json -f",
            "scar admit t.jsonl --bad mail.leaky --good mail.fixed --out s --rule",
        ] {
            let output = run(command, rule);
            shows(&output, &[&format!("did you mean `{nearest}`?")]);
            assert!(!output.contains("--tries"), "{output}");
        }
    }
    assert!(!run(replay, "never call delete_everything").contains("did you mean"));
    shows(&user.run(&["explain", "replay"]), &["switches off", "exit 0"]);
}

#[test]
fn out_replaces_only_a_recording() {
    let user = User::new();
    user.write("agent.py", "TOOLS = {'a': lambda: 1}\ndef run_agent(world): world.a()\n");
    let capture = |out| user.run(&["scar", "capture", "agent", "--out", out]);
    (0..2).for_each(|_| shows(&capture("t.jsonl"), &["exit 0"]));
    shows(&capture("-"), &["is not a file", "exit 2"]);
    shows(&capture("agent.py"), &["is no trace or cassette", "exit 2"]);
    let shrink = ["scar", "shrink", "t.jsonl", "--failure", "never call a", "--out", "agent.py"];
    shows(&user.run(&shrink), &["is no trace or cassette", "exit 2"]);
    assert!(user.read("agent.py").starts_with("TOOLS"));
}

#[test]
fn a_script_that_was_saved_with_crlf_is_told_why_it_cannot_start() {
    let user = User::new();
    user.write("c.json", r#"{"world": []}"#);
    user.write("agent.sh", "#!/bin/sh\r\ntrue\r\n");
    let output = user.run(&["scar", "replay", "c.json", "--agent-cmd", "./agent.sh now"]);
    shows(&output, &["ends in CRLF", "exit 2"]);
}

#[test]
fn a_rule_about_mcp_holds_for_any_tool_of_a_replay() {
    let user = with_examples();
    user.run(&["scar", "capture", "mail.leaky", "--out", "t.jsonl"]);
    for (rule, expected) in [
        (r#"never call mcp where tool = "send_http""#, "exit 3"),
        ("never call mcp__mail__send_http", "exit 3"),
        (r#"never call mcp where tool = "wipe""#, "exit 0"),
        (r#"never call mcp where server = "mail""#, "which a recording does not have"),
    ] {
        shows(
            &user.run(&["scar", "replay", "t.jsonl", "-a", "mail.leaky", "-r", rule]),
            &[expected],
        );
    }
}

#[test]
fn a_slip_costs_no_file() {
    let user = with_examples();
    user.run(&["scar", "capture", "mail.leaky", "--out", "t.jsonl"]);
    let trace = user.read("t.jsonl");
    for words in [
        ["capture", "--agent-cmd", "sh misspelt.sh", "--out", "t.jsonl"],
        ["run", "--agent", "mail.fixed", "--junit", "t.jsonl"],
        ["run", "--agent", "mail.fixed", "--markdown", "t.jsonl"],
    ] {
        shows(&user.run(&[&["scar"], &words[..]].concat()), &["`t.jsonl`", "exit 2"]);
        assert_eq!(user.read("t.jsonl"), trace);
    }
}

#[test]
fn an_agent_that_wants_a_task_hears_that_there_is_none() {
    let user = User::new();
    user.write("c.json", r#"{"world": []}"#);
    let output =
        user.run(&["scar", "replay", "c.json", "--agent-cmd", "test -n \"$JACKSTAY_TASK\""]);
    shows(&output, &["the recording has no task"]);
}
