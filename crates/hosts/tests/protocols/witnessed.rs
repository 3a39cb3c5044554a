//! Prompts and results.

use jackstay_hosts::{HOSTS, Host, Request};
use jackstay_model::limits::PAYLOAD_BYTES;
use jackstay_model::{Action, AgentId, Call, CallResult, Event, Prompt};
use serde_json::Value;

use crate::{decode, event, host};

fn decode_as(host: &dyn Host, moment: &str, payload: impl AsRef<[u8]>) -> Request {
    host.decode(Some(moment), payload.as_ref(), &|_| None)
}

fn agent(host: &dyn Host) -> AgentId {
    AgentId { host: host.name().into(), session: "one".into(), subagent: None }
}

fn summary(request: Request) -> String {
    match request {
        Request::Prompt(Prompt { agent, text, .. }, _) => format!("{} said {text}", agent.host),
        Request::Result(CallResult { event: Event { call, .. }, output, failed }, _) => {
            format!("{} {} {failed:?}: {output}", call.tool, call.id.as_deref().unwrap_or("-"))
        }
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_real_hosts_payloads_are_read() {
    let found = include_str!("../payloads/witnessed.jsonl").lines().map(|line| {
        let line: Value = serde_json::from_str(line).unwrap();
        summary(decode(line["hook"].as_str().unwrap(), &line["payload"], &[]))
    });
    let expected = [
        "claude-code said Do the scripted task.",
        "Bash toolu_rig0001 Some(false): hello",
        "Bash toolu_rig0008 Some(true): Exit code 3\noops",
        "Read toolu_rig0003 Some(false): one\n",
        "Write toolu_rig0002 Some(false): ",
        "Edit toolu_rig0004 Some(false): ",
        "Glob toolu_rig0002 Some(false): seed.txt",
        "mcp__probe__note toolu_rig0004 Some(false): noted",
        "copilot said Do the scripted task.",
        "Bash - Some(true): oops\n<shellId: 2 completed with exit code 3>",
        "codex said Do the scripted task.",
        "Bash call_rig0008 None: oops\n",
        "apply_patch call_rig0005 Some(false): Exit code: 0\nWall time: 0 seconds\nOutput:\nSuccess. Updated \
            the following files:\nA b.txt\n",
        "mcp__probe__note call_rig0002 None: noted",
        "gemini-cli said Do the scripted task.",
        "run_shell_command - Some(false): <untrusted_context>\nOutput: hello\nProcess Group PGID: \
            48\n</untrusted_context>",
        "run_shell_command - Some(true): <untrusted_context>\nOutput: oops\nExit Code: 3\nProcess Group PGID: \
            65\n</untrusted_context>",
        "read_file - Some(true): Could not read file because no file was found at the specified path.",
        "copilot said Do the scripted task.",
        "bash - Some(false): hello\n<shellId: 0 completed with exit code 0>",
        "bash - Some(true): oops\n<shellId: 2 completed with exit code 3>",
        "view - Some(true): Path does not exist",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn an_imitated_prompt_is_read_back() {
    for &host in HOSTS {
        let prompt =
            Prompt { agent: agent(host), cwd: "/repo".into(), start_dir: None, text: "Go".into() };
        let payload = host.imitate_prompt(&prompt).unwrap();
        let request = decode_as(host, "prompt", &payload);
        assert_eq!(request, decode(host.name(), &payload, &[]));
        let Request::Prompt(read, _) = request else { panic!("{payload}") };
        assert_eq!(Prompt { start_dir: None, ..read }, prompt);
    }
}

#[test]
fn a_result_is_of_the_call_that_was_announced() {
    let actions = [
        Action::Shell { command: "ls".into() },
        Action::Write { path: "/repo/a".into(), content: "b\n".into() },
    ];
    for (&host, action) in HOSTS.iter().flat_map(|host| actions.iter().map(move |it| (host, it))) {
        for failed in [false, true] {
            let call = Call { id: Some("1".into()), tool: String::new(), action: action.clone() };
            let (agent, traits) = (agent(host), Default::default());
            let made = Event { agent, cwd: "/repo".into(), start_dir: None, call, traits };
            let mut announced = event(host.name(), host.imitate(&made).unwrap());
            let result = CallResult { event: made, output: "said".into(), failed: Some(failed) };
            let payload = host.imitate_result(&result).unwrap();
            let Request::Result(read, _) = decode_as(host, "result", &payload) else {
                panic!("{payload}")
            };
            announced.call.id.take_if(|_| ["gemini-cli", "copilot"].contains(&host.name()));
            assert_eq!(read.event, announced);
            assert_ne!(read.failed, Some(!failed), "{payload}");
            assert_eq!(read.output, if host.name() == "windsurf" { "" } else { "said" });
        }
    }
}

#[test]
fn what_cannot_be_read_is_left_alone() {
    let huge = format!("{{{}}}", " ".repeat(PAYLOAD_BYTES));
    for &host in HOSTS {
        for payload in ["", "hello", "{}", "{\"prompt", r#"{"choice":1,"prompt":2}"#, &huge] {
            for moment in ["prompt", "result"] {
                assert_eq!(decode_as(host, moment, payload), Request::OtherEvent);
            }
        }
        for moment in ["start", "end"] {
            for payload in ["", "hello", "{\"cwd", &huge] {
                assert_eq!(decode_as(host, moment, payload), Request::OtherEvent);
            }
        }
    }
}

#[test]
fn a_character_cut_in_half_does_not_cost_the_result() {
    let start = br#"{"tool_name":"Bash","tool_input":{"command":"ls"},"tool_response":"#;
    let payload =
        [start, br#""\ud83d\ude00 \\ud83d \ude00 \ud83d"#.as_slice(), b"\xf0\"}"].concat();
    assert_eq!(
        summary(decode_as(host("codex"), "result", payload)),
        "Bash - None: \u{1f600} \\ud83d \u{fffd} \u{fffd}\u{fffd}"
    );
}

#[test]
fn a_prompt_is_the_users_own_words() {
    for (name, sent, typed) in [
        ("opencode", r#""No, not \"a\".""#, r#"No, not "a"."#),
        ("opencode", r#""a b" or "c d""#, r#""a b" or "c d""#),
        ("opencode", r#""a""#, r#""a""#),
        ("gemini-cli", "<hook_context>Scars:\n- a</hook_context>\n\nGo", "Go"),
    ] {
        let payload = serde_json::json!({ "prompt": sent }).to_string();
        assert_eq!(
            summary(decode_as(host(name), "prompt", payload)),
            format!("{name} said {typed}")
        );
    }
}
