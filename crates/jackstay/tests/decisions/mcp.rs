//! The server, by the bare protocol. Real clients are run by `cargo xtask e2e`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::team::Desk;
use crate::user::{User, shows};

struct Client(Child);

impl Client {
    fn start(desk: &Desk) -> Self {
        let mut client = Self(
            desk.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap(),
        );
        let info = json!({ "name": "some-host", "version": "1" });
        client.ask(
            "initialize",
            json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": info }),
        );
        client.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }));
        client
    }

    fn send(&mut self, message: Value) {
        writeln!(self.0.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({ "jsonrpc": "2.0", "id": fastrand::u32(..), "method": method, "params": params }));
        let line = BufReader::new(self.0.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    /// With `error: ` before a failure.
    fn call(&mut self, name: &str, arguments: Value) -> String {
        let result = self.ask("tools/call", json!({ "name": name, "arguments": arguments }));
        let mark = if result["isError"] == true { "error: " } else { "" };
        format!("{mark}{}", result["content"][0]["text"].as_str().unwrap())
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.0.stdin.take();
        assert!(self.0.wait().unwrap().success() || std::thread::panicking());
    }
}

#[test]
fn the_tools_are_few_words_and_none_is_a_persons() {
    let user = User::new();
    let tools =
        Client::start(&Desk::new(&user, "one")).ask("tools/list", json!({}))["tools"].take();
    let names =
        Vec::from_iter(tools.as_array().unwrap().iter().map(|it| it["name"].as_str().unwrap()));
    assert_eq!(
        names.join(" "),
        "check_decisions record_decision get_decision checkpoint scope uses check test suspects interfere propose_scar"
    );
    // JSON takes about three bytes a token.
    assert!(tools.to_string().len() < 3 * 1500, "{}", tools.to_string().len());
    let mut fields = tools
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|it| it["inputSchema"]["properties"].as_object().unwrap().keys());
    assert!(!fields.any(|it| ["accept", "command", "arguments", "compile"].contains(&it.as_str())));
}

#[test]
fn two_agents_in_one_worktree_are_told_apart() {
    let user = User::new();
    let desks = [Desk::new(&user, "one"), Desk::new(&user, "two")];
    let mut client = Client::start(&desks[0]);
    let calls = ["Postgres", "MongoDB"]
        .map(|it| json!({ "topic": "database", "choice": it, "reason": "it fits" }));
    for (desk, call) in desks.iter().zip(&calls).rev() {
        let payload = json!({ "tool_name": "mcp__jackstay__record_decision", "tool_input": call });
        assert_eq!(desk.hook("PreToolUse", payload), "");
    }
    shows(&client.call("record_decision", calls[0].clone()), &["Recorded"]);
    shows(&client.call("record_decision", calls[1].clone()), &["HELD", "(by claude-code/one"]);
    let id = desks[0].id("MongoDB");
    shows(
        &client.call("get_decision", json!({ "decision_id": id })),
        &["By: claude-code/two", "Status: held"],
    );
    shows(
        &client.call("check_decisions", json!({ "topic": "db" })),
        &["Postgres (by", "MongoDB (HELD)"],
    );
    let call = json!({ "topic": "database", "choice": "MySQL", "reason": "" });
    shows(&Client::start(&desks[0]).call("record_decision", call), &["HELD"]);
    shows(&desks[0].run("decision list --all"), &["MySQL\tsome-host/"]);
}

#[test]
fn an_argument_is_never_an_option_and_a_mistake_is_an_error() {
    let user = User::new();
    user.write("cart.py", "def total():\n    return 1\n\n\ntotal()\n");
    let desk = Desk::new(&user, "one");
    let mut client = Client::start(&desk);
    shows(&client.call("uses", json!({ "name": "total" })), &["cart.py:5"]);
    shows(
        &client.call("uses", json!({ "name": "--help" })),
        &["error: ", "no definition is named `--help`"],
    );
    shows(&client.call("check", json!({ "base": "--compile" })), &["error: ", "compile"]);
    let rule =
        json!({ "rule": "never run git push --force", "why": "--accept", "preventive": true });
    shows(&client.call("propose_scar", rule), &["jackstay scar accept"]);
    shows(
        &client.call("record_decision", json!({ "topic": "a" })),
        &["error: ", "missing field `choice`"],
    );
    shows(&client.call("resolve", json!({})), &["error: there is no tool"]);
}

#[test]
fn a_choice_with_no_topic_is_judged() {
    let user = User::new();
    let desk = Desk::new(&user, "one");
    desk.decides("database", "Postgres");
    let mut client = Client::start(&desk);
    shows(&client.call("check_decisions", json!({ "choice": "MySQL" })), &["CONFLICT", "Postgres"]);
    shows(
        &client.call("check_decisions", json!({ "choice": "Zorb" })),
        &["No conflict", "Others:", "Postgres"],
    );
}

#[test]
fn a_reply_speaks_of_the_tools_own_arguments() {
    let user = User::new();
    let mut client = Client::start(&Desk::new(&user, "one"));
    let record =
        |key: &str, value: Value| json!({ "topic": "a", "choice": "b", "reason": "c", key: value });
    let calls = [
        ("record_decision", record("govern", json!(["src"])), "unknown field `govern`"),
        ("record_decision", record("governs", json!("src")), "governs: invalid type"),
        ("record_decision", record("wait_for_previous", json!(true)), "Recorded"),
        ("uses", json!({ "name": "a", "depth": "deep" }), "depth: invalid type"),
        ("uses", json!({ "name": "" }), "name: it is empty"),
        ("scope", json!({ "target": " " }), "target: it is empty"),
        ("suspects", json!({ "test": "" }), "test: it is empty"),
        ("check", json!({ "claim": "perfect" }), "for `claim`"),
        ("test", json!({}), "`jackstay test --runner` in a shell"),
        ("propose_scar", json!({ "rule": "never run yarn", "why": "a" }), "`preventive: true`"),
    ];
    for (tool, arguments, wanted) in calls {
        let reply = client.call(tool, arguments);
        shows(&reply, &[wanted]);
        assert!(!reply.contains("--help"), "{reply}");
    }
}

#[test]
fn a_checkpoint_names_what_it_could_not_save() {
    let user = User::new();
    let mut client = Client::start(&Desk::new(&user, "one"));
    let whole = client.call("checkpoint", json!({ "label": "small" }));
    assert!(whole.starts_with("Saved as `small`") && !whole.contains("warning"), "{whole}");
    std::fs::File::create(user.repo.join("huge.bin")).unwrap().set_len(65 << 20).unwrap();
    shows(&client.call("checkpoint", json!({ "label": "large" })), &["`huge.bin` was not saved"]);
}
