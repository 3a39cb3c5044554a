//! A session's start, a turn's end, and what can be said to the model and the user.

use jackstay_hosts::{Answer, Channel, HOSTS, Request, Timing};
use jackstay_model::{Level, Objection, Ruling, Verdict};
use serde_json::{Value, json};

use crate::{decode, host};

fn channel(request: Request) -> Channel {
    match request {
        Request::Start(_, it) | Request::Prompt(_, it) => it,
        Request::Result(_, it) | Request::End(_, it) => it,
        other => panic!("{other:?}"),
    }
}

/// How a text for the model travels: the event that it names, its key, or why it cannot.
fn shape(request: Request) -> String {
    let channel = channel(request);
    assert_eq!(channel.answer(None, None), Answer::default());
    let answer = channel.answer(Some("Note"), None);
    if channel.timing() != Timing::Now {
        assert_eq!(answer, Answer::default());
        return format!("{:?}", channel.timing());
    }
    let answer: Value = serde_json::from_str(&answer.stdout).unwrap();
    if answer == json!({ "decision": "block", "reason": "Note" }) {
        return "block".to_owned();
    }
    let event = answer["hookSpecificOutput"]["hookEventName"].as_str();
    let name = event.unwrap_or(answer.as_object().unwrap().keys().next().unwrap());
    let nested = json!({ "hookEventName": name, "additionalContext": "Note" });
    assert!([json!({ "hookSpecificOutput": nested }), json!({ name: "Note" })].contains(&answer));
    name.to_owned()
}

#[test]
fn context_takes_each_hosts_shape_at_each_moment() {
    let payload = json!({ "prompt": "Go", "tool_name": "x", "tool_input": {} });
    let mut failed = payload.clone();
    failed["error"] = "No".into();
    let moments = [
        ("start", &payload),
        ("prompt", &payload),
        ("result", &payload),
        ("result", &failed),
        ("end", &payload),
    ];
    let found = HOSTS.iter().map(|host| {
        let shapes = moments.map(|(moment, payload)| {
            shape(host.decode(Some(moment), payload.to_string().as_bytes(), &|_| None))
        });
        format!("{}: {}", host.name(), shapes.join(" ").replace("additionalContext", "flat"))
    });
    let expected = [
        "claude-code: SessionStart UserPromptSubmit PostToolUse PostToolUseFailure block",
        "codex: SessionStart UserPromptSubmit PostToolUse PostToolUse block",
        "gemini-cli: SessionStart BeforeAgent AfterTool AfterTool block",
        "copilot: flat flat flat flat block",
        "opencode: flat flat flat Later flat",
        "pi: flat flat flat flat flat",
        "cursor: additional_context Later additional_context Later followup_message",
        "windsurf: SessionStart UserPromptSubmit PostToolUse PostToolUse block",
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
    let clear = json!({ "hook_event_name": "SessionStart", "source": "clear" });
    assert_eq!(shape(decode("gemini-cli", clear, &[])), "Later");
    let cascade =
        json!({ "agent_action_name": "pre_user_prompt", "tool_info": { "user_prompt": "Go" } });
    assert_eq!(shape(decode("windsurf", cascade, &[])), "Never");
}

#[test]
fn the_real_hosts_starts_and_ends_are_told_by_the_payload_alone() {
    let found = include_str!("../payloads/sessions.jsonl").lines().map(|line| {
        let line: Value = serde_json::from_str(line).unwrap();
        let request = decode(line["hook"].as_str().unwrap(), &line["payload"], &[]);
        let (agent, cwd, what) = match &request {
            Request::Start(it, _) => {
                (&it.agent, &it.cwd, format!("{} {}", it.source, shape(request.clone())))
            }
            Request::End(it, way) => {
                assert!(!it.was_sent_back);
                (&it.agent, &it.cwd, way.answer(None, Some("Line")).stdout)
            }
            other => panic!("{other:?}"),
        };
        assert!(agent.session.len() == 36 && cwd.ends_with("/repo"), "{line}");
        format!("{} {}", agent.host, what.trim_end())
    });
    let progress = format!("copilot {}", json!({ "type": "progress", "message": "Line" }));
    let expected = [
        "claude-code startup SessionStart",
        r#"claude-code {"systemMessage":"Line"}"#,
        "codex startup SessionStart",
        r#"codex {"systemMessage":"Line"}"#,
        "gemini-cli startup SessionStart",
        r#"gemini-cli {"systemMessage":"Line"}"#,
        "copilot new additionalContext",
        &progress,
        "copilot new additionalContext",
        &progress,
    ];
    assert_eq!(found.collect::<Vec<_>>(), expected);
}

#[test]
fn claude_codes_start_hook_is_answered_in_the_callers_shape() {
    let start = |mut payload: Value, env| {
        payload["hook_event_name"] = "SessionStart".into();
        shape(decode("claude-code", payload, env))
    };
    assert_eq!(start(json!({ "cursor_version": "2" }), &[]), "additional_context");
    let in_cursors_terminal = &[("CURSOR_PROJECT_DIR", "/repo")];
    let own = json!({ "transcript_path": "/t", "source": "compact" });
    assert_eq!(start(own, in_cursors_terminal), "SessionStart");
}

#[test]
fn a_turn_that_was_sent_back_says_so() {
    for (name, payload, expected) in [
        ("claude-code", r#"{"hook_event_name":"Stop","stop_hook_active":true}"#, true),
        ("claude-code", r#"{"hook_event_name":"Stop","last_assistant_message":"\ud83d"}"#, false),
        ("copilot", r#"{"stopReason":"end_turn","stop_hook_active":true}"#, true),
        ("cursor", r#"{"hook_event_name":"stop","loop_count":1}"#, true),
        ("cursor", r#"{"hook_event_name":"stop","loop_count":0}"#, false),
        ("cursor", r#"{"hook_event_name":"stop","status":"completed"}"#, false),
        ("cursor", r#"{"hook_event_name":"stop","status":"aborted","loop_count":0}"#, true),
        ("opencode", r#"{"hook_event_name":"session.idle"}"#, false),
        ("pi", r#"{"hook_event_name":"agent_settled"}"#, false),
    ] {
        let Request::End(end, _) = decode(name, payload, &[]) else { panic!("{payload}") };
        assert_eq!(end.was_sent_back, expected, "{payload}");
    }
}

#[test]
fn a_warning_goes_to_the_model_before_the_call_where_it_can_and_approves_nothing() {
    let (rule, reason, instead) = ("tag".into(), "It tags.".into(), "Wait.".into());
    let verdict = Verdict::new(vec![Objection { level: Level::Warn, rule, reason, instead }]);
    let ruling = Ruling { verdict, warnings: vec!["Full.".into()], ..Ruling::default() };
    let text = "Jackstay let this call run, with a warning.\nIt tags. [rule: tag]\nSafer: Wait.";
    let shown = format!("Full.\n{text}");
    let nested = json!({ "hookEventName": "PreToolUse", "additionalContext": text });
    let last_line = |name| {
        let stdout = host(name).answer(&ruling).stdout;
        serde_json::from_str::<Value>(stdout.lines().next_back().unwrap()).unwrap()
    };
    for name in ["claude-code", "codex"] {
        assert_eq!(
            last_line(name),
            json!({ "hookSpecificOutput": nested, "systemMessage": shown })
        );
    }
    assert_eq!(last_line("copilot"), json!({ "additionalContext": text }));
    for host in HOSTS {
        let answer = host.answer(&ruling);
        assert_eq!(answer.stdout.contains("additionalContext"), host.warns_before_call());
        assert_eq!((host.hear(&answer), answer.exit_code), (None, 0));
    }
}
