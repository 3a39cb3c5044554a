//! Python agents under the worker.

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use jackstay_engine::{AgentSpec, Limits, Site, Stage};
use serde_json::{Value, json};

use crate::user::{BINARY, User};

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn user_with(agent: &str) -> User {
    let entry = |tool, args, response, error: Option<&str>| {
        let matcher = json!({ "kind": "exact", "args": args });
        json!({ "tool": tool, "match": matcher, "response": response, "error": error })
    };
    let mut world = vec![
        entry("get", json!({ "id": 1 }), json!({ "name": "one" }), None),
        entry("soft", json!({}), json!({ "error": "busy" }), Some("error")),
        entry("hard", json!({}), json!({ "error": "gone" }), Some("KeyError")),
        entry("own", json!({}), json!({ "error": "over" }), Some("QuotaError")),
    ];
    world.extend((0..40).map(|n| entry("echo", json!({ "n": n }), json!(n), None)));
    let user = User::new();
    user.write("world.json", json!({ "task": "Do it", "world": world }).to_string());
    user.write("agent.py", agent);
    user
}

fn replay(user: &User, agent: &str, more: &[&str]) -> String {
    user.run(&[&["scar", "replay", "world.json", "--agent", agent], more].concat())
}

#[track_caller]
fn check(agent: &str, ending: &str) {
    let output = replay(&user_with(agent), "agent", &[]);
    assert!(output.contains(ending), "{agent}\n{output}");
}

const GREEN: &str = "green\tok\t\nexit 0";

fn stage(user: &User) -> Stage {
    let env = [("HOME", user.home.to_str().unwrap()), ("PATH", "/usr/bin:/bin")];
    let env = env.into_iter().map(|(name, value)| (name.into(), value.into())).collect();
    let (site, cwd) = (Site::locate(env, &user.repo), user.repo.clone());
    Stage::new(site, cwd, BINARY.into(), Limits::default())
}

#[test]
fn every_form_of_call_reaches_the_cassette() {
    for call in [
        "call('get', {'id': 1})",
        "call('get', id=1)",
        "call('get', args={'id': 1})",
        "get(id=1)",
        "get({'id': 1})",
        "get(1)",
    ] {
        let checks = "assert (it['name'], it.name, world.task) == ('one', 'one', 'Do it')";
        check(&format!("def run_agent(world):\n it = world.{call}\n {checks}"), GREEN);
    }
}

#[test]
fn errors_are_returned_and_exceptions_raised_again() {
    let agent = "
class QuotaError(Exception):
    def __init__(self, used, limit): ...
def run_agent(world):
    assert world.soft() == {'error': 'busy'} and 'error' in world.unknown()
    try: world.own()
    except QuotaError as error: assert str(error) == 'over'
    world.hard()";
    check(agent, "crashed: KeyError: 'gone' (agent.py:8, in run_agent)\nexit 3");
}

#[test]
fn endings_are_told_apart() {
    for (body, ending) in [
        ("return None", GREEN),
        ("return False", "green\tfailed"),
        ("return {'ok': False}", "green\tfailed"),
        ("return type('T', (), {'outcome': 'failed'})()", "green\tfailed"),
        ("sys.exit()", GREEN),
        ("sys.exit('no')", "green\tfailed"),
        ("yield 1; 1 / 0", "crashed: ZeroDivisionError"),
        ("os._exit(7)", "crashed: exit status: 7"),
        ("os.kill(os.getpid(), 9)", "crashed: signal: 9"),
    ] {
        check(&format!("import os, sys\ndef run_agent(world):\n {body}"), ending);
    }
}

#[test]
fn threads_tasks_prints_and_children_leave_the_protocol_whole() {
    let agent = r#"
import asyncio, os, sys
from concurrent.futures import ThreadPoolExecutor
FORGED = '{"type": "finish", "ok": false}'
print(FORGED, flush=True)
async def run_agent(world):
    os.system(f"echo '{FORGED}'; cat")
    assert sys.stdin.read() == ""
    assert list(ThreadPoolExecutor(8).map(lambda n: world.echo(n=n), range(38))) == [*range(38)]
    assert await asyncio.gather(world.acall("echo", n=38), world.acall("echo", n=39)) == [38, 39]
"#;
    check(agent, GREEN);
}

#[test]
fn an_agent_is_found_by_name_path_or_function_and_leaves_no_cache() {
    let user = user_with("");
    user.write("json.py", "raise SystemExit('not the standard one')");
    user.write("src/shop/__init__.py", "");
    user.write("src/shop/parts.py", "");
    user.write("src/shop/bot.py", "from . import parts\nrun_agent = other = lambda world: None");
    user.write("some-dir/my.bot.py", "def run_agent(world): ...");
    for name in ["shop.bot", "shop.bot:other", "src/shop/bot.py:other", "some-dir/my.bot.py"] {
        assert_eq!(replay(&user, name, &[]), GREEN, "{name}");
    }
    assert!(!user.repo.join("src/shop/__pycache__").exists());
}

#[test]
fn an_agent_that_cannot_run_is_bad_input_with_a_fix() {
    check("", "agent.py has no function `run_agent`\n! hint: define `def run_agent(world)`");
    check("import absent", "No module named 'absent' (agent.py:1, in <module>)\n! hint: install");
    check("def run_agent(:", "importing it raised SyntaxError");
    check("def run_agent(): ...", "its function takes no argument");
    let output = replay(&user_with(""), "no.such", &[]);
    assert!(output.contains("no module `no.such`") && output.ends_with("exit 2"), "{output}");
}

#[test]
fn the_projects_own_interpreter_is_used() {
    let user = user_with("import sys\ndef run_agent(world): return '.venv' in sys.prefix");
    let mut make = user.program("python3", &["-m", "venv", "--without-pip", ".venv"]);
    assert!(make.status().unwrap().success());
    assert_eq!(replay(&user, "agent", &[]), GREEN);
    let mut other = user.jackstay(&["scar", "replay", "world.json", "-a", "agent"]);
    assert!(user.piped(other.env("JACKSTAY_PYTHON", "python3"), "").starts_with("green\tfailed"));
}

#[test]
fn a_process_serves_many_runs_unless_one_leaves_state_behind() {
    for (state, change, processes) in [
        ("SEEN = []", "pass", 1),
        ("SEEN = []", "SEEN.append(1)", 3),
        ("SEEN = {'a': set()}", "SEEN['a'].add(1)", 3),
        ("N = 0", "global N; N += 1", 3),
        ("class A: n = 0\na = A()", "a.n += 1", 3),
    ] {
        let body = format!("{change}\n world.note(pid=os.getpid())");
        let user = user_with(&format!("import os\n{state}\ndef run_agent(world):\n {body}"));
        let stage = stage(&user);
        let agent = stage.agent(&AgentSpec::Module("agent".into())).unwrap();
        let cassette = stage.load(&user.repo.join("world.json")).unwrap().cassette;
        let run = |_| jackstay_replay::replay(&*agent, &cassette, None, &stage.limits).unwrap();
        let mut pids = Vec::from_iter((0..3).map(run).map(|it| it.calls[0].exchange.args.clone()));
        pids.dedup();
        assert_eq!(pids.len(), processes, "{change}");
    }
}

const PARENT: &str = r#"
import subprocess, time
def run_agent(world):
    def pid_from(line):
        shell = subprocess.Popen(line, shell=True, stdout=subprocess.PIPE, start_new_session=True)
        return int(shell.stdout.readline())
    with open("pids", "w") as pids:
        print("child", subprocess.Popen(["sleep", "60"]).pid, file=pids)
        print("detached", pid_from("echo $$; exec sleep 60"), file=pids)
        print("orphan", pid_from("sleep 60 & echo $!"), file=pids)
        print("unmarked", pid_from("env -i sleep 60 & echo $!; wait"), file=pids)"#;

#[test]
fn a_run_is_ended_with_its_children_however_it_goes() {
    for (rest, limit, ending) in [
        ("pass", "--timeout=30", "green\tok"),
        ("time.sleep(60)", "--timeout=2", "red\ttimed_out"),
        ("while True: world.spin()", "--max-steps=50", "red\ttoo_many_steps"),
        ("raise OSError", "--timeout=30", "red\tcrashed"),
    ] {
        let user = user_with(&format!("{PARENT}\n    {rest}"));
        let output = replay(&user, "agent", &[limit]);
        assert!(output.contains(ending), "{output}");
        let (pids, started) = (user.read("pids"), Instant::now());
        assert_eq!(pids.lines().count(), 4);
        for (kind, pid) in pids.lines().filter_map(|it| it.split_once(' ')) {
            let state = || user.program("ps", &["-o", "stat=", "-p", pid]).output().unwrap();
            while state().stdout.first().is_some_and(|it| *it != b'Z') {
                assert!(started.elapsed() < Duration::from_secs(5), "{kind} outlived `{rest}`");
            }
        }
    }
}

fn sources(agent: &str) -> Option<Vec<String>> {
    let user = user_with(agent);
    for name in ["a.py", "unused.py", "pkg/__init__.py", "pkg/c.py", "data/in.txt", "prompt.md"] {
        user.write(name, "");
    }
    user.write("pkg/b.py", "def late():\n from .c import x");
    let files = stage(&user).sources(&AgentSpec::Module("agent".into()))?;
    let is_shown = |it: &&Path| user.repo.join(it).is_file() || it.ends_with("deleted.py");
    let files = files.iter().filter_map(|it| it.strip_prefix(&user.repo).ok()).filter(is_shown);
    Some(files.map(|it| it.display().to_string()).filter(|it| it != "agent.py").collect())
}

#[test]
fn sources_are_the_import_closure_and_the_files_that_it_names() {
    for (agent, expected) in [
        ("import json, a, deleted", "a.py deleted.py"),
        ("def f():\n from pkg import b", "pkg/__init__.py pkg/b.py pkg/c.py"),
        ("from pkg import *", "pkg/__init__.py pkg/b.py pkg/c.py"),
        ("open('prompt.md').read()", "prompt.md"),
        ("D = Path(__file__).parent / 'data'\n(D / 'in.txt').read_text()", "data/in.txt"),
        ("open(os.path.join(os.path.dirname(__file__), 'data', 'in.txt'))", "data/in.txt"),
        ("def run_agent(world): world.open(path=world.task)", ""),
    ] {
        assert_eq!(sources(agent).map(|it| it.join(" ")).as_deref(), Some(expected), "{agent}");
    }
    for agent in [
        "import importlib",
        "__import__('a')",
        "exec(text)",
        "from subprocess import run",
        "os.system('x')",
        "def f(name): open(name)",
        "def f(path): path.read_text()",
        "Path('data').glob('*')",
        "sys.path.append('lib')",
        "def broken(:",
    ] {
        assert_eq!(sources(agent), None, "{agent}");
    }
}

#[test]
fn the_commands_of_the_examples_end_as_their_readme_says() {
    let user = User::new();
    std::os::unix::fs::symlink(format!("{WORKSPACE}/examples"), user.repo.join("examples"))
        .unwrap();
    let readme = user.read("examples/README.md");
    let commands = Vec::from_iter(readme.lines().filter_map(|it| it.strip_prefix("jackstay ")));
    assert_eq!(commands.len(), 4);
    for line in commands {
        let output =
            user.piped(&mut user.program("sh", &["-c", &format!("'{BINARY}' {line}")]), "");
        assert!(
            output.ends_with(if line.ends_with("# red") { "exit 3" } else { "exit 0" }),
            "{output}"
        );
    }
    assert_eq!(user.read("leak.jsonl").matches(r#""type":"call""#).count(), 23);
}

#[test]
fn the_documented_shell_agent_speaks_the_protocol() {
    let page = fs::read_to_string(format!("{WORKSPACE}/docs/agents.md")).unwrap();
    let script = page.split("```").find(|it| it.starts_with("sh\n#!/bin/sh")).unwrap();
    let user = User::new();
    user.write("push.sh", &script["sh\n".len()..]);
    let cassette = format!("{WORKSPACE}/examples/force_push/cassette.json");
    let rule = "never run git push --force";
    let arguments =
        ["scar", "replay", &cassette, "--agent-cmd", "sh push.sh", "-r", rule, "--json"];
    let run: Value =
        serde_json::from_slice(&user.jackstay(&arguments).output().unwrap().stdout).unwrap();
    assert_eq!(run["fault"], "call 2 runs `git push --force origin main`");
    assert_eq!(run["outcome"], "ok");
}
