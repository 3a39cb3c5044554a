//! The MCP server, the bridge and the proxy.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::user::User;

const SERVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/programs/mcp_server.py");
const AGENT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/replay/programs/mcp_agent.py");
const PROXY: [&str; 7] = ["scar", "capture", "--out", "t.jsonl", "--", "python3", SERVER];

fn call(tool: &str, word: &str) -> Value {
    json!({ "method": "tools/call", "params": { "name": tool, "arguments": { "word": word } } })
}

fn list(params: Value) -> Value {
    json!({ "method": "tools/list", "params": params })
}

/// The handshake has id 0, and the requests follow from 1.
fn session(requests: &[Value]) -> String {
    let us = json!({ "name": "test", "version": "1" });
    let params = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": us });
    let all = [&[json!({ "method": "initialize", "params": params })], requests].concat();
    let line = |(id, mut request): (usize, Value)| {
        (request["id"], request["jsonrpc"]) = (id.into(), "2.0".into());
        format!("{request}\n")
    };
    all.into_iter().enumerate().map(line).collect()
}

fn answer(output: &str, id: usize) -> Value {
    let mut messages = output.lines().flat_map(serde_json::from_str::<Value>);
    messages.find(|it| it["id"] == id && it["method"].is_null()).unwrap()
}

fn lines_of(user: &User, file: &str, kind: &str) -> Vec<Value> {
    let text = user.read(file);
    text.lines().flat_map(serde_json::from_str::<Value>).filter(|it| it["type"] == kind).collect()
}

fn with_cassette() -> User {
    let entry = |word| {
        json!({ "tool": "echo", "match": { "kind": "exact", "args": { "word": word } },
        "response": word })
    };
    let user = User::new();
    user.write("c.json", json!({ "world": [entry("a"), entry("b")] }).to_string());
    user
}

fn serve(user: &User, options: &[&str], requests: &[Value]) -> String {
    user.piped(user.jackstay(&["scar", "replay", "--mcp"]).args(options), &session(requests))
}

#[test]
fn a_cassette_is_served_with_the_tools_of_its_rule_and_judged() {
    let (user, options) = (with_cassette(), ["c.json", "--rule", "never call send_mail"]);
    let output = serve(&user, &options, &[list(json!({})), call("echo", "b"), call("echo", "c")]);
    let tools = &answer(&output, 1)["result"]["tools"];
    assert_eq!(tools[0]["inputSchema"]["properties"], json!({ "word": { "type": "string" } }));
    assert_eq!(tools[1]["name"], "send_mail");
    assert_eq!(
        answer(&output, 2)["result"],
        json!({ "content": [{ "type": "text", "text": "b" }] })
    );
    assert_eq!(answer(&output, 3)["result"]["isError"], true);
    assert!(output.ends_with("! green (calls: 2, with no entry: 1)\nexit 0"), "{output}");

    let output = serve(&user, &options, &[call("send_mail", "")]);
    assert!(output.contains("! red: call 1") && output.ends_with("exit 3"), "{output}");
}

#[test]
fn a_strict_run_answers_nothing_after_a_miss() {
    let output =
        serve(&with_cassette(), &["c.json", "--strict"], &[call("echo", "c"), call("echo", "a")]);
    assert_eq!(answer(&output, 2)["result"]["isError"], true);
    assert!(output.ends_with("exit 3"), "{output}");
}

#[test]
fn an_agent_may_use_two_servers_at_once_under_a_long_temp_path() {
    let user = with_cassette();
    let (temp, agent) = (user.temp.join("long".repeat(40)), format!("python3 '{AGENT}'"));
    std::fs::create_dir(&temp).unwrap();
    let mut replay = user.jackstay(&["scar", "replay", "c.json", "--protocol", "mcp", "--strict"]);
    let output = user.piped(replay.args(["--agent-cmd", &agent]).env("TMPDIR", temp), "");
    assert!(output.matches("\techo\t").count() == 2 && output.ends_with("exit 0"), "{output}");
}

#[test]
fn an_agent_that_never_connects_is_red() {
    let user = with_cassette();
    for how in [&["--agent-cmd", "cat $JACKSTAY_MCP_CONFIG"][..], &["--mcp"]] {
        let output = user.run(&[&["scar", "replay", "c.json"], how].concat());
        assert!(output.contains("never connected") && output.ends_with("exit 3"), "{output}");
    }
}

#[test]
fn the_proxy_changes_nothing_and_its_trace_replays() {
    let user = User::new();
    let requests = [
        list(json!({})),
        list(json!({ "cursor": "slow" })),
        call("slow", ""),
        call("echo", "a\nb"),
        call("absent", ""),
        json!({ "method": "no/such" }),
    ];
    let direct = user.piped(&mut user.program("python3", &[SERVER]), &session(&requests));
    assert!(direct.ends_with("! the server's own log\nexit 7"), "{direct}");
    assert_eq!(user.piped(&mut user.jackstay(&PROXY), &session(&requests)), direct);
    assert_eq!(lines_of(&user, "t.jsonl", "call")[0]["response"], "a\nb");

    let replayed = serve(
        &user,
        &["t.jsonl", "--strict"],
        &[&requests[..1], &requests[..1], &requests[2..5]].concat(),
    );
    assert_eq!(answer(&replayed, 1)["result"]["tools"][1]["name"], "slow");
    (3..=5).for_each(|id| assert_eq!(answer(&replayed, id), answer(&direct, id)));
    assert!(!replayed.contains("cut short") && replayed.ends_with("exit 0"), "{replayed}");
}

#[test]
fn a_second_start_keeps_the_first_trace() {
    let user = User::new();
    let run = |requests: &[Value]| user.piped(&mut user.jackstay(&PROXY), &session(requests));
    for requests in [&[][..], &[call("echo", "first")], &[]] {
        run(requests);
    }
    assert!(run(&[call("echo", "second")]).contains("t-2.jsonl"));
    assert_eq!(lines_of(&user, "t.jsonl", "call")[0]["response"], "first");
    assert_eq!(lines_of(&user, "t-2.jsonl", "call")[0]["response"], "second");
}

#[test]
fn only_an_orderly_end_makes_a_whole_trace() {
    for (last, signal, is_whole) in [
        (call("absent", ""), Some(Signal::TERM), true),
        (call("absent", ""), Some(Signal::KILL), false),
        (call("slow", ""), Some(Signal::TERM), false),
        (call("die", ""), None, false),
    ] {
        let user = User::new();
        let mut command = user.jackstay(&PROXY);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut proxy = command.spawn().unwrap();
        let mut input = proxy.stdin.take().unwrap();
        input.write_all(session(&[call("echo", "a"), last.clone()]).as_bytes()).unwrap();
        BufReader::new(proxy.stdout.as_mut().unwrap()).lines().take(4).for_each(drop);
        signal.into_iter().for_each(|it| kill_process(Pid::from_child(&proxy), it).unwrap());
        proxy.wait().unwrap();
        assert_eq!(lines_of(&user, "t.jsonl", "call")[0]["response"], "a");
        assert_eq!(
            lines_of(&user, "t.jsonl", "end").len(),
            usize::from(is_whole),
            "{last} {signal:?}"
        );
    }
}

#[test]
fn an_agent_is_captured_with_a_real_server_as_its_tools() {
    let (user, agent) = (User::new(), format!("python3 '{AGENT}'"));
    let capture = |server: &str| {
        user.run(&[
            "scar",
            "capture",
            "--out",
            "t.jsonl",
            "--protocol",
            "mcp",
            "--agent-cmd",
            &agent,
            "--server",
            server,
        ])
    };
    let output = capture(&format!("python3 '{SERVER}'"));
    assert!(output.ends_with("exit 0"), "{output}");
    assert_eq!(lines_of(&user, "t.jsonl", "call").len(), 2);
    assert_eq!(lines_of(&user, "t.jsonl", "tools")[0]["tools"][1]["name"], "slow");
    let output = capture("true");
    assert!(output.contains("without answering") && output.ends_with("exit 2"), "{output}");
    assert_eq!(lines_of(&user, "t.jsonl", "call").len(), 2);
}

#[test]
fn in_a_replay_the_hook_only_tightens_and_records_nothing() {
    let user = User::new();
    let is_denied = |tool: &str, input: Value, disabled: &str| {
        let payload = json!({ "hook_event_name": "PreToolUse", "session_id": "s", "cwd": user.repo, "tool_name": tool,
            "tool_input": input });
        let mut hook = user.jackstay(&["hook", "claude-code"]);
        hook.env("JACKSTAY_REPLAY", "1").env("JACKSTAY_DISABLE", disabled);
        user.piped(&mut hook, &payload.to_string()).contains("\"deny\"")
    };
    let key = json!({ "path": user.home.join(".ssh/id_rsa") });
    for disabled in ["0", "1"] {
        assert!(is_denied("Bash", json!({ "command": "ls" }), disabled));
        assert!(is_denied("mcp__other__echo", json!({}), disabled));
        assert!(!is_denied("mcp__replay__echo", json!({}), disabled));
        assert_eq!(is_denied("mcp__replay__read_file", key.clone(), disabled), disabled == "0");
    }
    assert!(!user.run(&["log"]).contains("echo"));
}

#[test]
fn an_address_that_will_not_do_is_refused_and_not_repeated() {
    let user = User::new();
    for (how, cause) in [
        (&["--url", "example.com/acorn"][..], "no http:// or https:// address"),
        (&["--url", "ws://example.com/acorn"], "no http:// or https:// address"),
        (&["--url", "https://me:acorn@example.com/"], "holds a name or a password"),
        (&["--url", "http://localhost:99999/acorn"], "is no port"),
        (&["--", "https://example.com/acorn"], "--url URL"),
        (&["agent", "--server", "https://example.com/acorn"], "--url URL"),
        (&["https://example.com/acorn"], "--url URL"),
        (&["--url", "http://localhost:8808/acorn", "--port", "8808"], "the proxy's own address"),
        (&["--port", "8808"], "--url"),
    ] {
        let output = user.run(&[&["scar", "capture", "--out", "t.jsonl"], how].concat());
        assert!(output.contains(cause) && output.ends_with("exit 2"), "{output}");
        assert!(!output.contains("acorn") && !user.repo.join("t.jsonl").exists(), "{output}");
    }
}
