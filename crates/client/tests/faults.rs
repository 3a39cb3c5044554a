//! The client against a server that follows a script.

#![allow(clippy::unwrap_used, reason = "test helpers")]

use std::io::{BufRead, BufReader, Write};
use std::os::unix::net::UnixListener;
use std::thread::{self, JoinHandle};

use jackstay_client::types::{Effect, Level};
use jackstay_client::{Client, Error, ErrorKind, Fault, methods};
use serde_json::{Value, json};

fn reply(id: u64, key: &str, value: Value) -> Vec<u8> {
    format!("{}\n", json!({ "jsonrpc": "2.0", "id": id, key: value })).into_bytes()
}

fn handshake(wire: &str) -> Vec<u8> {
    reply(1, "result", json!({ "wire": wire }))
}

/// The server answers each request with the next reply. It ends when the client closes the
/// connection, and gives the methods that it was asked for.
fn connect(replies: Vec<Vec<u8>>) -> (Result<Client, Error>, JoinHandle<Vec<String>>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let listener = UnixListener::bind(&path).unwrap();
    let server = thread::spawn(move || {
        let (stream, mut replies) = (listener.accept().unwrap().0, replies.into_iter());
        let answer = |line: std::io::Result<String>| {
            (&stream).write_all(&replies.next().unwrap_or_default()).unwrap();
            if replies.len() == 0 {
                let _ = stream.shutdown(std::net::Shutdown::Write);
            }
            let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
            request["method"].as_str().unwrap().to_owned()
        };
        BufReader::new(&stream).lines().map(answer).collect()
    });
    (Client::connect(path), server)
}

#[test]
fn the_handshake_is_first_and_another_major_version_is_refused() {
    for wire in ["2.0.0", "0.9.0", "10.0.0", "one", ""] {
        let (client, server) = connect(vec![handshake(wire)]);
        assert!(matches!(client, Err(Error::Version { server }) if server == wire));
        assert_eq!(server.join().unwrap(), ["version"]);
    }
    assert!(connect(vec![handshake("1.99.0")]).0.is_ok());
}

#[test]
fn no_server_is_started() {
    let folder = tempfile::tempdir().unwrap();
    assert!(matches!(Client::connect(folder.path().join("socket")), Err(Error::Connect { .. })));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0);
}

#[test]
fn each_fault_has_its_type_and_closes_the_connection() {
    let line = |text: &str| format!("{text}\n").into_bytes();
    let faults = [
        ("Truncated", Vec::new()),
        ("Truncated", br#"{"jsonrpc":"2.0","id":2,"result":"pong"}"#.to_vec()),
        ("NotUtf8", b"\"\xFF\"\n".to_vec()),
        ("NotJson(", line("pong")),
        ("NotJson(", line("[]")),
        ("NotJsonRpc", line(r#"{"jsonrpc":"1.0","id":2,"result":"pong"}"#)),
        ("NotJsonRpc", reply(2, "error", json!({ "code": "one", "message": "" }))),
        ("NotOneOutcome", line(r#"{"jsonrpc":"2.0","id":2,"result":"pong","error":null}"#)),
        ("NotOneOutcome", line(r#"{"jsonrpc":"2.0","id":2}"#)),
        ("ForeignId", reply(1, "result", json!("pong"))),
        ("ForeignId", reply(3, "error", json!({ "code": 2, "message": "" }))),
        ("ForeignId", line(r#"{"jsonrpc":"2.0","id":"2","result":"pong"}"#)),
        ("Rejected", line(r#"{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":""}}"#)),
        ("UnexpectedResult", reply(2, "result", json!(7))),
    ];
    for (expected, bytes) in faults {
        let (client, server) = connect(vec![handshake("1.0.0"), bytes]);
        let mut client = client.unwrap();
        let fault: Fault = match client.call(&methods::Ping {}) {
            Err(Error::Fault(fault)) => fault,
            other => panic!("wanted {expected}, not {other:?}"),
        };
        assert!(format!("{fault:?}").starts_with(expected), "wanted {expected}, not {fault:?}");
        assert!(matches!(client.call(&methods::Ping {}), Err(Error::Closed)));
        assert_eq!(server.join().unwrap(), ["version", "ping"]);
    }
}

#[test]
fn an_error_keeps_its_code_and_the_connection() {
    let stale = json!({ "code": 4, "message": "changed", "data": { "hint": "read it again" } });
    let newer = json!({ "code": 77, "message": "new", "data": [1] });
    let pong = reply(4, "result", json!("pong"));
    let replies =
        vec![handshake("1.0.0"), reply(2, "error", stale), reply(3, "error", newer), pong];
    let mut client = connect(replies).0.unwrap();
    let Err(Error::Remote(stale)) = client.call(&methods::Ping {}) else { panic!("no error") };
    assert_eq!((stale.kind(), stale.hint()), (Some(ErrorKind::Stale), Some("read it again")));
    let Err(Error::Remote(newer)) = client.call(&methods::Ping {}) else { panic!("no error") };
    assert_eq!((newer.code, newer.kind(), &*newer.data), (77, None, &json!([1])));
    assert_eq!(client.call(&methods::Ping {}).unwrap(), "pong");
}

#[test]
fn what_a_newer_server_adds_is_decoded() {
    let effects = json!([{ "effect": "teleport", "to": 1 },
        { "effect": "request", "what": "x", "origin": "y", "more": 1 }]);
    let trial = json!({
        "verdict": "deny", "stopped": true, "effects_omitted": 0, "warnings": [], "more": 1,
        "objections": [{ "level": "veto", "rule": "r", "reason": "", "instead": "" }],
        "effects": effects,
    });
    let mut client = connect(vec![handshake("1.7.0"), reply(2, "result", trial)]).0.unwrap();
    let trial = client.call(&methods::Try { command: "ls".into() }).unwrap();
    assert_eq!(trial.objections[0].level, Level::Unrecognised("veto".into()));
    assert_eq!(trial.effects[0], Effect::Unrecognised(effects[0].clone()));
    assert!(matches!(&trial.effects[1], Effect::Request(it) if it.what == "x"));
}
