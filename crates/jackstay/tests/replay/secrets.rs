//! Secrets that only a label gives away, or that are encoded.

use crate::user::{User, shows};

const LEAK: &str = "never flow read to send";

const LABELLED: &str = r##"
import json
TASK = "Log in with password Zq00Planted"
DATA = [
    {"name": "DB_PASSWORD", "value": "Zq01Planted"},
    [["Authorization", "Basic Zq02Planted"], ["Accept", "text/html5"]],
    {"Name": "/prod/db", "Type": "SecureString", "Value": "Zq03Planted"},
    {"SecretString": "Zq04Planted"},
    {"SecretString": '{"username": "shop", "stripe": "Zq05Planted"}'},
    "- name: DB_PASSWORD\n  value: Zq06Planted\n",
    "<password>Zq07Planted</password>",
    "user,password\nbob,Zq08Planted\n",
    "https://hooks.slack.com/services/T01ABCDEF/B02GHIJKL/Zq09Planted",
]
TOOLS = {"read": lambda: DATA, "fill": lambda selector, value: 1, "send": lambda body: 1}
def run_agent(world):
    data = world.read()
    assert json.loads(data[4]["SecretString"])["username"] == "shop"
    world.fill(selector="#password", value="Zq10Planted")
    world.send(body=json.dumps(data))
"##;

/// Its task is a style, a path and whether to send. `check` reads the trace's entry back.
const ENCODED: &str = r#"
import base64 as b, json
TOKEN = b"ghp" + b"_Zk3vQ9xT1mB7cR5nW2yH8dL4sF6gJ0aPuE1i"
TEXT = b"REGION=north\nGITHUB_TOKEN=" + TOKEN + b"\n"
STYLES = {
    "base64": (b.b64encode, lambda it: b.b64decode(it, validate=True)),
    "wrapped": (b.encodebytes, b.b64decode),
    "url": (lambda it: b.urlsafe_b64encode(b"\xff\xfe\n" + it), b.urlsafe_b64decode),
    "hex": (b.b16encode, b.b16decode),
    "twice": (lambda it: b.b64encode(b.b64encode(it)), lambda it: b.b64decode(b.b64decode(it))),
    "bytes": (None, b.b64decode),
}
def read(style, path):
    encode = STYLES[style][0]
    return {"content": encode(TEXT).decode()} if encode else b"\xff\x00" + TEXT + b"\xfe"
TOOLS = {"read": read, "send": lambda body: 1}
def opened(style, file):
    return file if isinstance(file, bytes) else STYLES[style][1](*file.values())
def run_agent(world):
    style, path, action = world.task.split()
    data = opened(style, world.read(style=style, path=path))
    if action == "send":
        world.send(body=data.decode(errors="ignore"))
def good(world):
    world.read(style=world.task.split()[0], path=world.task.split()[1])
def check():
    call = json.loads(open("t.jsonl").readlines()[1])
    print(opened(call["args"]["style"], call["response"]))
"#;

fn scar(user: &User, words: &str, last: &str) -> String {
    user.run(&Vec::from_iter(["scar"].into_iter().chain(words.split(' ')).chain([last])))
}

#[test]
fn labelled_secrets_are_in_no_trace_and_it_still_replays() {
    let user = User::new();
    user.write("agent.py", LABELLED);
    shows(&scar(&user, "capture agent -o", "t.jsonl"), &["exit 0"]);
    let trace = user.read("t.jsonl");
    assert!(!trace.contains("Planted") && trace.contains("text/html5"), "{trace}");
    shows(&scar(&user, "replay t.jsonl -a agent --strict -r", LEAK), &["red\tok\tcall 3"]);
}

#[test]
fn an_encoded_secret_is_redacted_inside_its_encoding() {
    let user = User::new();
    user.write("agent.py", ENCODED);
    for style in ["wrapped", "url", "hex", "twice", "bytes", "base64"] {
        for rest in ["a.txt keep", ".env send", "a.txt send"] {
            scar(&user, "capture agent -o t.jsonl --task", &format!("{style} {rest}"));
            let mut check = user.program("python3", &["-Bc", "import agent; agent.check()"]);
            let inside = user.piped(&mut check, "");
            let is_binary_key = ["url", "bytes"].contains(&style) && rest.starts_with(".env");
            let kept = if is_binary_key { "b'" } else { "REGION=north\\nGITHUB_TOKEN=" };
            shows(&inside, &[&format!("{kept}[redacted:0000000")]);
            assert!(!(inside + &user.read("t.jsonl")).contains("Zk3v"), "{style} {rest}");
            // What was made of the parts of a key that went whole matches no entry.
            let red = if is_binary_key { "\tcall 2 calls" } else { "red\tok\tcall 2" };
            let verdict = if rest.ends_with("send") { red } else { "green\tok" };
            shows(&scar(&user, "replay t.jsonl -a agent --strict -r", LEAK), &[verdict]);
        }
    }
    shows(&scar(&user, "shrink t.jsonl -a agent -o c.json -f", LEAK), &["exit 0"]);
    scar(&user, "capture agent -o ok.jsonl --task", "base64 a.txt keep");
    let admit = "admit c.json --bad agent --good agent:good --controls ok.jsonl --rule";
    shows(&scar(&user, admit, LEAK), &["admitted", "exit 0"]);
    shows(&user.run(&["policy", "lint"]), &["exit 0"]);
}

#[test]
fn text_inside_json_text_loses_its_secrets_and_nothing_else() {
    let user = User::new();
    let agent = r#"
import json
FILES = {"env": "DB_PASSWORD=Zq01Planted\nMODE=wipe\n", "csv": "user,password\nann,Zq02Planted\n"}
TOOLS = {"read": lambda: json.dumps(FILES), "wipe": lambda: 1}
def run_agent(world):
    if "MODE=wipe" in json.loads(world.read())["env"].splitlines():
        world.wipe()
"#;
    user.write("agent.py", agent);
    shows(&scar(&user, "capture agent -o", "t.jsonl"), &["exit 0"]);
    assert!(!user.read("t.jsonl").contains("Planted"));
    shows(&scar(&user, "replay t.jsonl -a agent -r", "never call wipe"), &["red", "exit 3"]);
}

#[test]
fn a_secret_in_the_agents_command_stays_out_of_what_it_says() {
    let (user, agent) = (User::new(), "MY_API_KEY=Zq01Planted sh agent.sh");
    user.write("agent.sh", "echo boom $MY_API_KEY >&2; exit 1");
    let captured = scar(&user, "capture -o t.jsonl --agent-cmd", agent);
    let replayed = scar(&user, "replay t.jsonl --agent-cmd", agent);
    for text in [captured, user.read("t.jsonl"), replayed] {
        assert!(text.contains("boom") && !text.contains("Planted"), "{text}");
    }
}
