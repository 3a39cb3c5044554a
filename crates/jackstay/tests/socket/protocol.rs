//! JSON-RPC 2.0, and lines that are not.

use std::io::{Read, Write};
use std::net::Shutdown;

use serde_json::{Value, json};

use crate::server::{Server, wait_until};
use crate::user::User;

fn ping(id: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"method":"ping"}}"#)
}

fn pong(id: &str) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":{id},"result":"pong"}}"#)
}

fn id_and_code(reply: &Value) -> String {
    format!("{} {}", reply["id"], reply["error"]["code"])
}

#[test]
fn an_id_comes_back_as_it_was_written() {
    let user = User::new();
    let server = Server::start(&user);
    let mut connection = server.connect();
    for id in ["0", "-1", "1.50", "123456789012345678901234567890", r#""a\nb""#, r#""""#, "null"] {
        connection.send(ping(id));
        assert_eq!(connection.line(), pong(id));
    }
    connection.send(format!("\n \r\n\u{FEFF}{}\r", ping("1")));
    assert_eq!(connection.line(), pong("1"));
    assert_eq!(connection.result("ping", json!([])), "pong");
}

#[test]
fn a_bad_line_gets_an_error_and_the_connection_stays_usable() {
    let user = User::new();
    let server = Server::start(&user);
    let mut connection = server.connect();
    let (deep, many) = ("[".repeat(100_000), format!("[{}1]", "1,".repeat(1000)));
    let lines: [(&[u8], _); _] = [
        (b"ping", "null -32700"),
        (br#"{"jsonrpc":"2.0","id":1,"#, "null -32700"),
        (b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"\xFF\"}", "null -32700"),
        (b"{} {}", "null -32700"),
        (deep.as_bytes(), "null -32700"),
        (b"7", "null -32600"),
        (b"{}", "null -32600"),
        (b"[]", "null -32600"),
        (many.as_bytes(), "null -32600"),
        (br#"{"jsonrpc":"2.0","method":1}"#, "null -32600"),
        (br#"{"jsonrpc":"2.0","id":true,"method":"ping"}"#, "null -32600"),
        (br#"{"jsonrpc":"1.0","id":1,"method":"ping"}"#, "1 -32600"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"ping","params":"x"}"#, "1 -32600"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"pong"}"#, "1 -32601"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"try","params":["ls"]}"#, "1 -32602"),
        (br#"{"jsonrpc":"2.0","id":1,"method":"try","params":{"command":"\ud800"}}"#, "1 -32602"),
    ];
    for (line, expected) in lines {
        connection.send(line);
        assert_eq!(
            id_and_code(&connection.reply()),
            expected,
            "{:.80}",
            String::from_utf8_lossy(line)
        );
        assert_eq!(connection.result("ping", json!({})), "pong");
    }
}

#[test]
fn a_line_past_the_limit_is_refused_before_it_ends_and_is_not_kept() {
    let user = User::new();
    let server = Server::start(&user);
    let (mut connection, limit) = (server.connect(), 8 << 20);
    connection.send(ping("1") + &" ".repeat(limit - ping("1").len()));
    assert_eq!(connection.line(), pong("1"));

    connection.0.get_mut().write_all(&vec![b'x'; limit + 1]).unwrap();
    assert_eq!(connection.reply()["error"]["message"], "the line is over 8 MiB");
    let more = vec![b'x'; limit];
    (0..32).for_each(|_| connection.0.get_mut().write_all(&more).unwrap());
    let memory = user.shell(&format!("ps -o rss= -p {}", server.process.id()));
    let kilobytes: usize = memory.split_whitespace().next().unwrap().parse().unwrap();
    assert!(kilobytes < 128 << 10, "{kilobytes} KiB after a line of 264 MiB");
    connection.send(ping("2"));
    connection.send(ping("3"));
    assert_eq!(connection.line(), pong("3"));
}

#[test]
fn a_notification_is_carried_out_and_never_answered() {
    let user = User::new();
    let server = Server::start(&user);
    let mut connection = server.connect();
    let save = json!({ "jsonrpc": "2.0", "method": "checkpoint.save", "params": { "label": "a" } });
    let unknown = json!({ "jsonrpc": "2.0", "method": "pong" });
    connection.send(format!("{save}\n{unknown}\n[{unknown},{unknown}]"));
    assert_eq!(connection.result("checkpoint.list", json!({}))[0]["subject"], "a");

    connection.send(format!("[{},{unknown},5,{}]", ping("1"), ping(r#""b""#)));
    let replies = Vec::from_iter(connection.reply().as_array().unwrap().iter().map(id_and_code));
    assert_eq!(replies, ["1 null", "null -32600", "\"b\" null"]);
}

#[test]
fn a_client_that_has_sent_all_still_gets_its_replies() {
    let user = User::new();
    let server = Server::start(&user);
    let (mut connection, mut replies) = (server.connect(), String::new());
    write!(connection.0.get_mut(), "{}\n{}", ping("1"), ping("2")).unwrap();
    connection.0.get_ref().shutdown(Shutdown::Write).unwrap();
    connection.0.read_to_string(&mut replies).unwrap();
    assert_eq!(replies, format!("{}\n{}\n", pong("1"), pong("2")));
}

#[test]
fn a_connection_past_the_limit_is_told_so_until_one_closes() {
    let user = User::new();
    let server = Server::start(&user);
    let mut open = Vec::from_iter((0..64).map(|_| server.connect()));
    open.iter_mut().for_each(|it| assert_eq!(it.result("ping", json!({})), "pong"));
    let refusal = jackstay_client::Client::connect(&server.socket).unwrap_err();
    assert!(format!("{refusal:?}").contains("Rejected(RemoteError { code: -32000"), "{refusal:?}");
    open.pop();
    wait_until(|| jackstay_client::Client::connect(&server.socket).is_ok());
}
