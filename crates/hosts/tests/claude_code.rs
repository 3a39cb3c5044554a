//! Claude Code's payloads and answers. The payload files were captured from real hosts.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

use jackstay_hosts::{HOSTS, Host, Request};
use jackstay_model::limits::PAYLOAD_BYTES;
use jackstay_model::{Event, Level, Objection, Outcome, Ruling, Verdict};
use serde_json::{Value, json};

fn host() -> &'static dyn Host {
    *HOSTS.iter().find(|host| host.name() == "claude-code").unwrap()
}

fn decode(payload: impl AsRef<[u8]>) -> Request {
    host().decode(None, payload.as_ref(), &|name| {
        (name == "CLAUDE_PROJECT_DIR").then(|| "/start".into())
    })
}

fn event(payload: &str) -> Event {
    match decode(payload) {
        Request::Call(event) => event,
        other => panic!("{other:?}"),
    }
}

fn action(payload: &str) -> Value {
    serde_json::to_value(event(payload).call.action).unwrap()
}

fn call(tool: &str, input: Value) -> String {
    json!({ "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input }).to_string()
}

#[test]
fn captured_payloads_become_actions() {
    let actions = |lines: &str| lines.lines().map(action).collect::<Value>();
    let shell = |command| json!({"action": "shell", "command": command});
    let read = json!({"action": "read", "path": "/repo/a.txt"});
    let write = json!({"action": "write", "path": "/repo/a.txt", "content": "one\n"});
    let edit = |path, old, new| json!({"action": "edit", "path": path, "replacements": [{"old": old, "new": new}]});
    assert_eq!(
        actions(include_str!("payloads/claude-code.jsonl")),
        json!([
            shell("echo hello"), shell("touch P_DENY_sub"), shell("touch P_DENY"), read, write,
            edit("/repo/a.txt", "one", "two"), edit("/repo/n.ipynb", "", "x"),
            {"action": "search", "pattern": "alpha", "path": "/repo", "globs": [], "file_type": null,
             "ignore_case": false, "prints_lines": false},
            {"action": "list", "path": ".", "pattern": "*.txt"},
            {"action": "fetch", "url": "http://127.0.0.1:8787/page?P_DENY"},
            {"action": "mcp", "server": "probe", "tool": "note", "arguments": {"text": "hi"}},
            {"action": "other"}, {"action": "other"},
        ])
    );
    assert_eq!(
        actions(include_str!("payloads/copilot-as-claude-code.jsonl")),
        json!([
            shell("echo hello"),
            read,
            write,
            edit("/repo/a.txt", "one", "two"),
            {"action": "write", "path": "b.txt", "content": "one\n"},
        ])
    );
}

#[test]
fn the_envelope_names_the_agent_and_its_folders() {
    let event = event(include_str!("payloads/claude-code.jsonl").lines().nth(1).unwrap());
    assert_eq!(event.agent.session, "2eb2f2ae-80d9-47b2-8a4d-5e04b6820ed2");
    assert_eq!(event.agent.subagent.as_deref(), Some("a3cbf20c9ff975ad0"));
    assert_eq!((event.cwd, event.start_dir), ("/repo".into(), Some("/start".into())));
    assert_eq!(event.call.id.as_deref(), Some("toolu_rig0008"));
}

#[test]
fn rarer_tools_become_actions() {
    let cases = json!([
        ["PowerShell", {"command": "dir"}, {"action": "foreign_shell", "shell": "PowerShell", "command": "dir"}],
        ["Monitor", {"ws": {"url": "ws://a"}}, {"action": "fetch", "url": "ws://a"}],
        ["LS", {"path": "/a"}, {"action": "list", "path": "/a", "pattern": "*"}],
        ["MultiEdit", {"file_path": "a", "edits": [{"old_string": "b", "new_string": "c"}]},
         {"action": "edit", "path": "a", "replacements": [{"old": "b", "new": "c"}]}],
        ["Grep", {"pattern": "a", "glob": "*.{c,h} a,!b", "type": "c", "-i": true, "output_mode": "content"},
         {"action": "search", "pattern": "a", "path": ".", "globs": ["*.{c,h}", "a", "!b"],
          "file_type": "c", "ignore_case": true, "prints_lines": true}],
        ["ReadMcpResourceTool", {"server": "s", "uri": "file:///a/%2Eenv"}, {"action": "read", "path": "/a/.env"}],
        ["Skill", {"command": "it's"}, {"action": "other"}],
        ["New", {"command": "ls"}, {"action": "shell", "command": "ls"}],
        ["New", {"file_path": "a"}, {"action": "read", "path": "a"}],
        ["New", {"file_path": "a", "content": "b"}, {"action": "write", "path": "a", "content": "b"}],
    ]);
    for case in cases.as_array().unwrap() {
        assert_eq!(action(&call(case[0].as_str().unwrap(), case[1].clone())), case[2], "{case}");
    }
}

#[test]
fn an_object_that_will_not_decode_names_its_cause() {
    let bash = |input: &str| format!(r#"{{"tool_name":"Bash","tool_input":{input}}}"#).into_bytes();
    for (payload, expected) in [
        (bash(r#"{"command":"\ud800"}"#), "hex escape"),
        (bash(&"[".repeat(100_000)), "recursion limit"),
        (bash(r#"{"command":"ls"#), "EOF"),
        (b"{\"tool_name\":\"\xff\"}".to_vec(), "invalid unicode"),
        (bash(&" ".repeat(PAYLOAD_BYTES)), "over the limit of 32 MiB"),
        (bash("{}"), "`command` is missing"),
        (bash(r#"{"command":["ls"]}"#), "`command` is not a string"),
        (bash(r#""ls""#), "`tool_input` is not an object"),
        (bash(r#"{"command":"ls","command":"pwd"}"#), "`command` has two different values"),
        (
            call("Read", json!({"file_path": "a", "path": "b"})).into(),
            "`file_path` and `path` disagree",
        ),
        (b"{}".to_vec(), "`tool_name` is missing"),
        (b"{} {}".to_vec(), "trailing characters"),
    ] {
        let Request::Unreadable { cause, .. } = decode(payload) else { panic!("{expected}") };
        assert!(cause.contains(expected), "{cause}");
    }
}

#[test]
fn harmless_oddities_are_not_alarms() {
    let repeated = r#"{"tool_name":"Bash","tool_input":{"command":"ls","command":"ls"}}"#;
    assert_eq!(action(&format!("\u{feff} \r\n{repeated}\n"))["command"], "ls");
    assert_eq!(decode(r#"{"hook_event_name":"SessionEnd"}"#), Request::OtherEvent);
    for payload in ["", " \n", "hello", "[{}]", "null"] {
        assert_eq!(decode(payload), Request::NotAnObject, "{payload:?}");
    }
}

fn verdict(level: Level, reasons: impl IntoIterator<Item = String>) -> Verdict {
    let objection =
        |reason| Objection { level, rule: "wipe".into(), reason, instead: "Wait.".into() };
    Verdict::new(reasons.into_iter().map(objection).collect())
}

#[test]
fn answers_never_approve() {
    let answer = |level, outcome| {
        let verdict = verdict(level, ["Bad \x1b[2J TOKEN=abc".into()]);
        host().answer(&Ruling { outcome, verdict, ..Ruling::default() })
    };
    assert_eq!(host().answer(&Ruling::default()).stdout, "");
    assert_eq!(answer(Level::Deny, Outcome::Observed).stdout, "");
    assert_eq!(
        host().answer(&Ruling { warnings: vec!["Full.".into()], ..Ruling::default() }).stdout,
        "{\"systemMessage\":\"Full.\"}\n"
    );
    let warning = answer(Level::Warn, Outcome::Passed).stdout;
    assert!(warning.contains("Jackstay let this call run") && !warning.contains("ecision"));
    for (outcome, decision) in
        [(Outcome::Coached, "deny"), (Outcome::Asked, "ask"), (Outcome::Held, "deny")]
    {
        assert_eq!(host().hear(&answer(Level::Ask, outcome)).unwrap().decision, decision);
    }
    assert_eq!(
        host().hear(&answer(Level::Deny, Outcome::Denied)).unwrap().message,
        "Jackstay refused this call.\nBad \\u{1b}[2J TOKEN=[redacted] [rule: wipe]\nSafer: Wait.\n\
         Do not work around this with another command or tool; if it is needed, tell the user."
    );
}

#[test]
fn an_answer_stays_within_the_hosts_limit() {
    let huge = "\"\0".repeat(20_000);
    let objections = (0..50).map(|n| {
        let text = format!("{n}{huge}");
        Objection { level: Level::Deny, rule: "wipe".into(), reason: text.clone(), instead: text }
    });
    let verdict = Verdict::new(objections.collect());
    let answer = host()
        .answer(&Ruling { outcome: Outcome::Denied, verdict, code: None, warnings: vec![huge] })
        .stdout;
    assert!(answer.len() < 10_000 && answer.contains("47 more not shown"), "{answer}");
}
