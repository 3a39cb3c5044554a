//! Who made a call, and whether two deliveries are one call.

use jackstay_hosts::{HOSTS, Request};
use jackstay_model::{Choice, Reach};
use serde_json::{Value, json};

use crate::{decode, event, event_with, host};

fn shell(mut envelope: Value) -> Value {
    envelope["tool_name"] = "Bash".into();
    envelope["tool_input"] = json!({ "command": "ls" });
    envelope
}

#[test]
fn only_hosts_that_ask_safely_can_ask() {
    let with = |wanted: fn(jackstay_model::HostTraits) -> bool, envelope: Value| -> Vec<_> {
        let names = HOSTS.iter().map(|host| host.name());
        names.filter(|name| wanted(event(name, shell(envelope.clone())).traits)).collect()
    };
    assert_eq!(with(|it| it.can_ask, json!({})), ["claude-code", "copilot"]);
    assert_eq!(with(|it| it.can_ask, json!({"has_ui": true})), ["claude-code", "copilot", "pi"]);
    assert_eq!(with(|it| it.types_unseen, json!({})), ["codex"]);
}

#[test]
fn the_real_caller_of_claude_codes_hook_is_found() {
    let claude =
        json!({ "transcript_path": "/t", "permission_mode": "default", "tool_use_id": "1" });
    let cursor = json!({ "hook_event_name": "preToolUse", "cursor_version": "3", "cwd": "" });
    let copilot = json!({ "timestamp": "2027-01-02T08:39:00.182Z" });
    for (payload, variable, caller, can_ask) in [
        (shell(claude.clone()), "COPILOT_PROJECT_DIR", "claude-code", true),
        (shell(claude), "DEVIN_PROJECT_DIR", "claude-code", true),
        (shell(copilot), "CURSOR_PROJECT_DIR", "copilot", true),
        (shell(cursor), "CLAUDE_PROJECT_DIR", "cursor", false),
        (shell(json!({ "tool_use_id": "1" })), "DEVIN_PROJECT_DIR", "windsurf", false),
        (shell(json!({})), "CLAUDE_PROJECT_DIR", "claude-code", true),
    ] {
        let event = event_with("claude-code", payload, &[(variable, "/repo")]);
        assert_eq!((event.agent.host.as_str(), event.traits.can_ask), (caller, can_ask));
    }
    let cut_short = decode("claude-code", "{\"tool", &[("CURSOR_PROJECT_DIR", "/repo")]);
    assert!(matches!(cut_short, Request::Unreadable { event, .. } if !event.traits.can_ask));
}

#[test]
fn two_deliveries_share_an_id_and_a_retry_does_not() {
    let lines: Vec<_> = include_str!("../payloads/copilot-twice.jsonl").lines().collect();
    let key = |host, line: usize| {
        let event = event(host, lines[line]);
        (event.agent, event.call.id.unwrap())
    };
    assert_eq!(key("copilot", 0), key("claude-code", 1));
    assert_ne!(key("copilot", 0), key("copilot", 2));
    assert_eq!(key("copilot", 3), key("claude-code", 4));
    let (parent, child) = (key("copilot", 0).0, key("copilot", 3).0);
    assert_eq!(child.session, parent.session);
    assert_eq!(child.subagent.as_deref(), Some("d2b02a16-6c2f-4000-84ad-0c6e1a8ea3e0"));

    let lines: Vec<_> = include_str!("../payloads/gemini-cli-twice.jsonl").lines().collect();
    let id = |payload: &str| event("gemini-cli", payload).call.id.unwrap();
    assert_eq!(id(lines[0]), id(lines[1]));
    assert_ne!(id(lines[0]), id(lines[2]));
    assert_ne!(id(lines[0]), id(&lines[0].replace("echo a", "echo b")));

    let nested_patch = include_str!("../payloads/codex.jsonl").lines().nth(2).unwrap();
    assert_eq!(event("codex", nested_patch).call.id.as_deref(), Some("call_rig0005"));
}

#[test]
fn cascade_tells_calls_apart_by_turn_alone() {
    let id = |turn, timestamp| {
        let payload = json!({ "agent_action_name": "pre_run_command", "execution_id": turn,
                              "timestamp": timestamp, "tool_info": { "command_line": "ls" } });
        event("windsurf", payload).call.id.unwrap()
    };
    assert_eq!(id("a", 1), id("a", 2));
    assert_ne!(id("a", 1), id("b", 1));
}

#[test]
fn the_project_is_where_the_host_started() {
    let codex = event_with("codex", shell(json!({ "cwd": "/tmp" })), &[("PWD", "/repo")]);
    assert_eq!((codex.cwd, codex.start_dir), ("/tmp".into(), Some("/repo".into())));
    let envelope = json!({ "cwd": "", "workspace_roots": ["/repo"], "conversation_id": "c" });
    let cursor = event("cursor", shell(envelope));
    assert_eq!((cursor.cwd, cursor.start_dir), ("/repo".into(), Some("/repo".into())));
    assert_eq!(cursor.agent.session, "c");
}

#[test]
fn nothing_passes_by_being_unreadable() {
    for name in HOSTS.iter().map(|host| host.name()) {
        for payload in ["{}", "{\"a\":\"\\ud800\"}", "{\"tool_name\":\"bash\",\"tool_input\":3}"] {
            let request = decode(name, payload, &[]);
            assert!(matches!(request, Request::Unreadable { .. }), "{name}: {request:?}");
        }
        assert_eq!(decode(name, "hello", &[]), Request::NotAnObject);
    }
}

#[test]
fn other_events_are_left_alone() {
    for (name, payload) in [
        ("codex", json!({ "hook_event_name": "SubagentStop" })),
        ("gemini-cli", json!({ "hook_event_name": "SessionEnd" })),
        ("cursor", json!({ "hook_event_name": "beforeShellExecution", "command": "ls" })),
        ("windsurf", json!({ "agent_action_name": "post_cascade_response" })),
    ] {
        assert_eq!(decode(name, payload, &[]), Request::OtherEvent, "{name}");
    }
    assert_eq!(host("copilot").decode(Some("subagentStop"), b"{}", &|_| None), Request::OtherEvent);
}

#[test]
fn only_pi_takes_a_decision() {
    let payload = |reach| json!({ "code": "k3f9", "choice": { "allow": true, "reach": reach } });
    let choice = Choice { allow: true, reach: Reach::Project };
    assert_eq!(
        decode("pi", payload("project"), &[]),
        Request::Decision { code: "k3f9".into(), choice }
    );
    assert!(matches!(decode("pi", payload("forever"), &[]), Request::Unreadable { .. }));
    assert!(matches!(decode("opencode", payload("once"), &[]), Request::Unreadable { .. }));
}
