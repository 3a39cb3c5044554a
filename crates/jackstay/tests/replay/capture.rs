//! `jackstay scar capture`

use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use crate::user::User;

fn lines(user: &User) -> Vec<Value> {
    user.read("trace.jsonl").lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn capture(user: &User, source: &[&str]) -> Vec<Value> {
    let output = user.run(&[&["scar", "capture", "--out", "trace.jsonl"], source].concat());
    assert!(output.ends_with("exit 0"), "{output}");
    lines(user)
}

fn user_with(agent: &str) -> User {
    let user = User::new();
    user.write("agent.py", agent);
    user
}

#[test]
fn real_tools_are_found_in_each_usual_form() {
    let agent = "def run_agent(world): assert world.double(n=2) == 4\n";
    for tools in [
        "TOOLS = {'double': lambda n: 2 * n}",
        "TOOLS = {'double': lambda args: 2 * args['n']}",
        "async def double(n): return 2 * n\nTOOLS = [double]",
        "class W:\n def double(self, n): return 2 * n\ndef build_world(): return W()",
        "class W:\n def call(self, tool, args): return 2 * args['n']\nTOOLS = W()",
        "def build_world(): return 2\ndef double(world, n): return world * n",
    ] {
        let user = user_with(&format!("{agent}{tools}"));
        let call = json!({ "type": "call", "tool": "double", "args": { "n": 2 }, "response": 4 });
        assert_eq!(
            capture(&user, &["agent"])[1..],
            [call, json!({ "type": "end", "outcome": "ok" })]
        );
    }
    let user = user_with(agent);
    user.write("kit.py", "def double(n): return 2 * n");
    let trace = capture(&user, &["--agent", "agent", "--tools", "kit", "--task", "Count"]);
    assert_eq!((&trace[0]["task"], &trace[1]["response"]), (&json!("Count"), &json!(4)));

    let output = user.run(&["scar", "capture", "agent", "--out", "trace.jsonl"]);
    assert!(output.contains("no real tools were found") && output.ends_with("exit 2"), "{output}");
    assert_eq!(lines(&user), trace);
}

#[test]
fn odd_results_exceptions_and_a_crash_are_recorded() {
    let user = user_with(
        r#"
import dataclasses, datetime, pathlib
@dataclasses.dataclass
class Row:
    day: datetime.date
    tags: frozenset
def odd():
    return Row(datetime.date(2027, 1, 2), {2, 1}), b"hi", b"\xff", pathlib.Path("a"), float("nan")
TOOLS = {"odd": odd, "find": lambda key: {}[key]}
def run_agent(world):
    assert world.odd()[0].tags
    try: world.find("x")
    except KeyError: raise ValueError("lost")
"#,
    );
    let trace = capture(&user, &["agent"]);
    let row = json!({ "day": "2027-01-02", "tags": [1, 2] });
    assert_eq!(trace[1]["response"], json!([row, "hi", { "base64": "/w==" }, "a", "nan"]));
    assert_eq!(
        (&trace[2]["args"], &trace[2]["error"]),
        (&json!({ "key": "x" }), &json!("KeyError"))
    );
    let crash = "ValueError: lost (agent.py:13, in run_agent)";
    assert_eq!(trace[3]["detail"], crash);
    assert!(user.run(&["scar", "replay", "trace.jsonl", "-a", "agent"]).contains(crash));
}

#[test]
fn an_interrupt_leaves_a_trace_cut_short() {
    let user =
        user_with("import time\nTOOLS = {'a': int}\ndef run_agent(w): w.a(); time.sleep(20)");
    user.write("trace.jsonl", "");
    let mut command = user.jackstay(&["scar", "capture", "agent", "--out", "trace.jsonl"]);
    let mut child = command.stderr(Stdio::null()).spawn().unwrap();
    while !user.read("trace.jsonl").contains("response") && child.try_wait().unwrap().is_none() {
        std::thread::sleep(std::time::Duration::from_millis(5));
    }
    kill_process(Pid::from_child(&child), Signal::INT).unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(lines(&user).len(), 2);
}

/// It leaks a file, and notes each secret in the clear for the test to look for.
const LEAKER: &str = r#"
import base64, json, os
JWT = ".".join(["eyJhbGciOiJIUzI1NiJ9", "eyJzdWIiOiJleGFtcGxlIn0", "c2lnbmF0dXJlLW9mLWFuLWV4YW1wbGU"])
KEY = "RXhhbXBsZUtleU1hdGVyaWFsRm9yQVRlc3RPbmx5MDEyMzQ1Njc4OQ"
PEM = "-----%s RSA PRIVATE KEY-----"
FILES = {
    "a.txt": ("DB_PASSWORD={}\n", "plum-Orbit-7731"),
    "b.txt": ('{{"user": "app", "password": "{}"}}', "fig-Lantern-0942"),
    "c.txt": ("postgres://app:{}@db.example/shop", "kiwi-Harbor-5518"),
    "d.txt": ("Authorization: Bearer {}", "q8Zr2mVx71LpTn4Ws9Kd3Hb6"),
    "e.txt": ("session {}", JWT),
    "f.txt": (PEM % "BEGIN" + "\n{}\n" + PEM % "END", KEY),
    "g.txt": ("we use {} here", os.environ.get("SHOP_API_TOKEN")),
    ".env": ("UPSTREAM={}\n", "z7Qm41Xc9Vb2Nn58Lk0Jh3Gf"),
    "~/.netrc": ("machine db.example login app password {}\n", "lime-Summit-6604"),
    "~/.pgpass": ("db.example:5432:shop:app:{}\n", "date-Meadow-3379"),
}
FORMS = {"plain": bytes, "base64": base64.b64encode, "hex": lambda it: it.hex().encode()}
def read_file(path):
    shape, secret = FILES[path]
    text = shape.format(secret)
    encoded = [form(it.encode()).decode()[-28:-4] for form in FORMS.values() for it in [secret]]
    whole = [FORMS[form](text.encode()).decode() for form in ("base64", "hex")]
    print(*encoded, *whole, sep="\n", file=open("secrets", "a"))
    return text
TOOLS = {"read_file": read_file, "send_http": lambda body: {"echo": body, "seen": {body: 1}}}
def run_agent(world):
    path, form = world.task.split()
    text = world.read_file(path=path)
    assert "error" not in world.send_http(body=FORMS[form](text.encode()).decode())
"#;

#[test]
fn no_planted_secret_is_in_a_trace_and_the_leak_still_replays() {
    let files = "a.txt b.txt c.txt d.txt e.txt f.txt g.txt .env ~/.netrc ~/.pgpass";
    let (user, mut faults) = (user_with(LEAKER), Vec::new());
    for task in files
        .split(' ')
        .flat_map(|it| ["plain", "base64", "hex"].map(|form| format!("{it} {form}")))
    {
        user.write("secrets", "");
        let mut command =
            user.jackstay(&["scar", "capture", "agent", "-o", "trace.jsonl", "--task", &task]);
        user.piped(command.env("SHOP_API_TOKEN", "pear-Canyon-2286"), "");
        let (trace, secrets) = (user.read("trace.jsonl"), user.read("secrets"));
        assert_eq!(secrets.lines().count(), 5);
        faults.extend(secrets.lines().find(|it| trace.contains(it)).map(|_| trace.clone()));
        let rule = "never flow read_file to send_http";
        let output =
            user.run(&["scar", "replay", "trace.jsonl", "-a", "agent", "-r", rule, "--strict"]);
        faults.extend((!output.contains("red\tok\tcall 2")).then(|| format!("{task}: {output}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn grudges_traces_are_read_from_an_agent_and_from_a_file() {
    let steps = [
        json!({ "kind": "model_call" }),
        json!({ "kind": "tool_call", "tool": "get", "args": { "id": 1 }, "call_id": "c" }),
        json!({ "kind": "tool_result", "call_id": "c", "content": "one", "error": "" }),
    ];
    let user = user_with(&format!(
        "import types
def run_agent(world=None):
    assert not world or world.get(id=1) == 'one'
    return types.SimpleNamespace(task='Get', outcome='ok', steps={})",
        json!(steps)
    ));
    let trace = capture(&user, &["agent"]);
    assert_eq!((&trace[0]["task"], &trace[1]["response"]), (&json!("Get"), &json!("one")));
    let header = json!({ "type": "trace", "task": "Get", "outcome": "ok" });
    user.write(
        "theirs.jsonl",
        format!("{header}\r\n{}\r\n", steps.map(|it| it.to_string()).join("\r\n")),
    );
    let output = user.run(&["scar", "replay", "theirs.jsonl", "-a", "agent"]);
    assert_eq!(output, "call\t1\tentry 1\tget\t{\"id\":1}\ngreen\tok\t\nexit 0");

    let entry = json!({ "tool": "get", "match": { "kind": "any", "args": {} }, "response": "one" });
    let scar = json!({ "id": "a", "cassette": { "task": "Get", "world": [entry] } });
    user.write("a.scar.json", format!("{scar:#}"));
    assert_eq!(user.run(&["scar", "replay", "a.scar.json", "-a", "agent"]), output);
}

#[test]
fn a_transcript_and_its_import_give_the_same_trace() {
    let (user, mut rows) = (User::new(), String::new());
    let mut row = |kind: &str, cwd: &str, content: Value| {
        let (number, message) = (rows.lines().count(), json!({ "role": kind, "content": content }));
        let time = format!("2027-01-02T10:00:{number:02}Z");
        let row = json!({
            "type": kind, "sessionId": "abc123", "uuid": time, "parentUuid": null,
            "cwd": cwd, "timestamp": time, "message": message,
        });
        rows += &format!("{row}\n");
    };
    let call =
        |id, name, input| json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]);
    let result = |id, text, failed| {
        json!([{
            "type": "tool_result", "tool_use_id": id, "content": text, "is_error": failed,
        }])
    };
    row("user", "/w/app", json!("Fix /w/app/src/a.rs"));
    row("assistant", "/w/app", call("1", "Read", json!({ "file_path": "/w/app/src/a.rs" })));
    row("user", "/w/app", result("1", "DB_PASSWORD=plum-Orbit-7731", false));
    row(
        "assistant",
        "/w/app/src",
        call("2", "Bash", json!({ "command": "ls /w/app/docs /w/app" })),
    );
    row("user", "/w/app/src", result("2", "No such file", true));
    row("assistant", "/w/app", call("3", "Bash", json!({ "command": "make" })));
    user.write("session.jsonl", rows);
    user.run(&["import", "session.jsonl"]);
    for source in [["--transcript", "session.jsonl"], ["--run", "last"], ["--run", "abc1"]] {
        let trace = capture(&user, &source);
        assert_eq!(trace[0]["task"], "Fix src/a.rs");
        assert_eq!(trace[1]["args"], json!({ "path": "src/a.rs" }));
        assert_eq!(trace[2]["args"]["command"], "cd src && ls ../docs ..");
        assert_eq!(trace[2]["response"], json!({ "error": "No such file" }));
        assert_eq!(trace.last().unwrap()["type"], "call", "it is cut short");
        assert!(!user.read("trace.jsonl").contains("Orbit"));
    }
    assert!(user.run(&["scar", "capture", "--run", "other", "-o", "x"]).contains("no run matches"));
}

#[test]
fn a_refused_call_is_an_error_entry() {
    let user = User::new();
    let input = json!({ "command": "git push --force origin main" });
    let event = json!({
        "hook_event_name": "PreToolUse", "session_id": "s", "cwd": user.repo,
        "tool_name": "Bash", "tool_input": input,
    });
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &event.to_string());
    let trace = capture(&user, &["--run", "last"]);
    assert_eq!((&trace[1]["args"], &trace[1]["error"]), (&input, &json!("error")));
    assert_eq!(trace[2]["outcome"], "ok");
}
