//! What a client may ask, and who it is taken for.

use serde_json::{Value, json};

use crate::server::{Connection, Server};
use crate::user::{User, shows};

fn serve(user: &User) -> (Server, Connection) {
    let server =
        Server::spawn(user.jackstay(&["serve"]).env("JACKSTAY_JUDGE", "heuristic")).unwrap();
    let connection = server.connect();
    (server, connection)
}

#[test]
fn params_that_do_not_fit_are_named() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    for (method, params, expected) in [
        ("ping", json!({ "loud": true }), "there is no param `loud`"),
        ("log", json!({ "follow": true }), "there is no param `follow`"),
        ("log", json!({ "limit": "5" }), "`limit` has to be a whole number"),
        ("log", json!({ "limit": -1 }), "`limit` has to be a whole number"),
        ("log", json!({ "all": 1 }), "`all` has to be true or false"),
        ("log", json!({ "all": true, "limit": 1 }), "cannot be used with"),
        ("log", json!({ "since": "soon" }), "write it as `2h`"),
        ("try", json!({ "command": null }), "`command` is missing"),
        ("try", json!({ "command": "a\0b" }), "NUL"),
        ("explain", json!({ "word": [] }), "`word` is missing"),
        ("chart.edit", json!({}), "`edits` is missing"),
        ("check", json!({ "claim": "refactor" }), "`claim` has to be a list of strings"),
        ("check", json!({ "claim": ["magic"] }), "no-api-change"),
        ("check", json!({ "head": "HEAD" }), "`head` needs `base`"),
        ("check", json!({ "base": "--compile" }), "`base` cannot start with `-`"),
    ] {
        shows(&connection.error(method, params), &["-32602 ", expected]);
    }
}

#[test]
fn no_text_passes_for_an_option_and_stdin_is_never_read() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    assert_eq!(connection.result("try", json!({ "command": "--help" }))["verdict"], "pass");
    assert_eq!(connection.result("log", json!({ "text": "--follow" })), json!([]));
    let params = json!({ "rule": "never run make", "why": "--accept", "preventive": true });
    let scar = &connection.result("scar.propose", params)["scar"];
    assert_eq!((&scar["why"], &scar["status"]), (&json!("--accept"), &json!("proposed")));
    shows(&connection.error("try", json!({ "command": "-" })), &["2 cannot read stdin"]);
    shows(&connection.error("import", json!({ "source": "/dev/stdin" })), &["2 "]);
}

#[test]
fn a_failure_has_the_code_hint_and_details_of_the_command() {
    let user = User::new();
    user.write("shop.py", "def total():\n    return 1\n");
    user.write("fixed/tax.py", "def rate():\n    return 1\n");
    user.write(".jackstay/policy.yaml", "version: 1\nreadOnlyPaths: [fixed/**]\n");
    let (_server, mut connection) = serve(&user);
    connection.request("uses", json!({ "name": "totl" }));
    let error = connection.reply()["error"].take();
    let printed = user.jackstay(&["uses", "totl", "--json"]).output().unwrap().stderr;
    let printed: Value = serde_json::from_slice(&printed).unwrap();
    let data = json!({ "hint": printed["hint"], "details": printed["details"] });
    assert_eq!(error, json!({ "code": 2, "message": printed["error"], "data": data }));

    let hash = connection.result("chart.resolve", json!({ "name": "rate" }))["definitions"][0]["body_hash"].take();
    let deletion = |name| json!({ "edits": [{ "name": name, "hash": hash, "text": "" }] });
    assert!(connection.error("chart.edit", deletion("total")).starts_with("4 "));
    assert!(connection.error("chart.edit", deletion("rate")).starts_with("3 "));
}

#[test]
fn what_only_a_person_may_do_is_absent() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    for command in jackstay_model::PERSON_ONLY {
        for method in [command.replace(' ', "."), (*command).to_owned()] {
            shows(&connection.error(&method, json!({})), &["-32601 "]);
        }
    }
    let accepted = json!({ "rule": "never run make", "why": "x", "accept": true });
    shows(&connection.error("scar.propose", accepted), &["there is no param `accept`"]);
}

#[test]
fn a_call_is_judged_as_its_command_line_would_be() {
    let user = User::new();
    user.write("empty.json", r#"{"world": []}"#);
    user.write("draft.txt", "unsaved work");
    user.write(".env", "KEY=1");
    let (_server, mut connection) = serve(&user);
    for (agent, rule) in [("rm draft.txt", "lost-work"), ("cat .env", "credentials")] {
        let params = json!({ "file": "empty.json", "agent_cmd": agent });
        shows(&connection.error("scar.replay", params), &["3 the guard stops this call", rule]);
    }
    let params = json!({ "run": "last", "out": ".jackstay/policy.yaml" });
    shows(&connection.error("scar.capture", params), &["3 ", "guard-off"]);
    assert_eq!(user.read("draft.txt"), "unsaved work");

    user.write("../.config/jackstay/policy.yaml", "version: 1\nprofile: strict\n");
    shows(&connection.error("status", json!({})), &["3 ", "unlisted"]);
    let listed = "version: 1\nprofile: strict\nallowCommands:\n  - pattern: jackstay *\n";
    user.write("../.config/jackstay/policy.yaml", listed);
    connection.result("status", json!({}));

    user.write("../.config/jackstay/config.toml", "mode = 'observe'");
    connection.result("scar.replay", json!({ "file": "empty.json", "agent_cmd": "rm draft.txt" }));
    assert!(!user.repo.join("draft.txt").exists());
}

#[test]
fn a_client_is_never_the_person() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    let mut record = |choice| {
        let params = json!({ "topic": "database", "choice": choice, "reason": "x" });
        let decision = &connection.result("decision.record", params)["decision"];
        format!("{} {}", decision["author"], decision["status"])
    };
    assert_eq!(record("Postgres"), r#""socket" "active""#);
    assert_eq!(record("MongoDB"), r#""socket" "held""#);
}

#[test]
fn a_client_is_the_agent_whose_call_is_open() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    user.call("echo mine > notes.txt");
    let undo = json!({ "agent": "one", "yes": true });
    user.hook("two", "PreToolUse", "python3 script.py");
    shows(&connection.error("undo", undo.clone()), &["only take back its own steps"]);
    user.hook("two", "PostToolUse", "python3 script.py");
    shows(&connection.error("undo", json!({ "agent": "one" })), &["nothing was changed"]);
    connection.result("undo", undo);
    assert!(!user.repo.join("notes.txt").exists());
}

#[test]
fn each_answer_is_of_the_present() {
    let user = User::new();
    let (_server, mut connection) = serve(&user);
    let mut verdict = || connection.result("try", json!({ "command": "make" }))["verdict"].take();
    assert_eq!(verdict(), "pass");
    user.succeed(&["scar", "propose", "-pr", "never run make", "-wx", "-mwarn", "--accept"]);
    assert_eq!(verdict(), "warn");
    user.write(".jackstay/policy.yaml", "version: 1\ndenyCommands:\n  - pattern: make\n");
    assert_eq!(verdict(), "deny");

    let mut snapshot = json!("HEAD");
    for name in ["first", "second"] {
        user.write(&format!("{name}.py"), format!("def {name}():\n    pass\n"));
        let mut diff = connection.result("chart.diff", json!({ "old": snapshot }));
        let changes = diff["changes"].as_array().unwrap();
        assert!(
            !changes.is_empty()
                && changes.iter().all(|it| it["new"]["path"] == format!("{name}.py"))
        );
        snapshot = diff["to"].take();

        user.hook("one", "PreToolUse", &format!("cat {name}.py"));
        let newest = connection.result("log", json!({ "limit": 1 }));
        shows(&newest.to_string(), &[name]);
        let since = json!({ "since": newest[0]["time"].to_string(), "all": true });
        assert_eq!(connection.result("log", since), newest);
    }
}

#[test]
fn clients_that_write_side_by_side_lose_nothing() {
    let user = User::new();
    let (server, mut connection) = serve(&user);
    std::thread::scope(|scope| {
        for number in 0..8 {
            let (mut connection, user) = (server.connect(), &user);
            scope.spawn(move || {
                let name = format!("tool{number}");
                user.write(&format!("{name}.py"), format!("def {name}():\n    pass\n"));
                connection.result("chart.resolve", json!({ "name": format!("{name}.{name}") }));
                connection.result("checkpoint.save", json!({ "label": name }));
                let rule = format!("never run {name}");
                connection.result(
                    "scar.propose",
                    json!({ "rule": rule, "why": "x", "preventive": true }),
                );
                connection.result(
                    "decision.record",
                    json!({ "topic": name, "choice": "yes", "reason": "x" }),
                );
            });
        }
    });
    let count = |list: &Value| list.as_array().unwrap().len();
    assert_eq!(count(&connection.result("checkpoint.list", json!({ "no_auto": true }))), 8);
    assert_eq!(count(&connection.result("scar.list", json!({}))["scars"]), 8);
    assert_eq!(count(&connection.result("decision.list", json!({ "all": true }))), 8);
}
