//! Hooks and the MCP server after the binary has been upgraded, moved or cleared away.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::user::{BINARY, User, shows};

const LINK: &str = ".local/state/jackstay/bin/jackstay";
const SETUP: &str = "setup -y -a claude-code";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Runs a script in the repository. `put PATH` installs our binary, and `put_next PATH` another
/// build of it. A shell writes them, since a file that one of our threads has open cannot be run.
#[track_caller]
fn shell(user: &User, script: &str) -> String {
    let functions = r#"set -e
        put() { mkdir -p "${1%/*}"; ln "$BINARY" "$1" 2>/dev/null || cp "$BINARY" "$1"; }
        put_next() { mkdir -p "${1%/*}"; cp "$BINARY" "$1.new"; echo >> "$1.new"; mv "$1.new" "$1"; }"#;
    let mut shell = user.program("/bin/sh", &["-c", &format!("{functions}\n{script}")]);
    user.piped(shell.env("BINARY", BINARY), "")
}

#[track_caller]
fn does(user: &User, script: &str) -> String {
    let output = shell(user, script);
    assert!(output.ends_with("exit 0"), "`{script}` gave:\n{output}");
    output
}

fn settings(user: &User, file: &str) -> Value {
    serde_json::from_str(&user.read(user.home.join(file))).unwrap()
}

/// By the very command that is in the host's settings.
fn is_guarded(user: &User) -> bool {
    let hook = &settings(user, ".claude/settings.json")["hooks"]["PreToolUse"][0]["hooks"][0];
    let mut hook = user.program("/bin/sh", &["-c", hook["command"].as_str().unwrap()]);
    user.write(".env", "TOKEN=not-a-real-one\n");
    let call =
        json!({"cwd": user.repo, "tool_name": "Bash", "tool_input": {"command": "cat .env"}});
    user.piped(&mut hook, &call.to_string()).contains("[rule: ")
}

#[test]
fn a_binary_that_is_replaced_in_place_needs_no_setup() {
    let user = User::new();
    does(&user, &format!("put ~/bin/jackstay; ~/bin/jackstay {SETUP}; put_next ~/bin/jackstay"));
    assert!(is_guarded(&user));
    does(&user, "~/bin/jackstay doctor");
}

#[test]
fn the_link_leads_through_the_name_that_a_package_manager_moves() {
    let old = format!("~/{VERSION}/jackstay");
    for start in ["~/opt/bin/jackstay", "PATH=~/opt/bin jackstay", &format!("PATH=~/opt/bin {old}")]
    {
        let user = User::new();
        does(&user, &format!("put {old}; mkdir -p ~/opt/bin; ln -s {old} ~/opt/bin"));
        does(&user, &format!("{start} {SETUP}; rm -r ~/{VERSION}; put ~/new/jackstay"));
        does(&user, "ln -sf ../../new/jackstay ~/opt/bin");
        assert!(is_guarded(&user), "for {start}");
        shows(&does(&user, "~/new/jackstay doctor"), &["binary\t~/new/jackstay"]);
    }
}

#[test]
fn a_binary_that_may_not_last_is_copied() {
    for folder in [
        "~/.npm/_npx/3f9a/node_modules/jackstay-linux-x64/bin",
        "~/.cache/uv/archive-v0/Zq1/bin",
        "~/Library/Caches/pipx/77c2/bin",
        "$TMPDIR/download",
        "$PWD/.venv/bin",
        &format!("~/store/jackstay@{VERSION}/bin"),
    ] {
        let user = User::new();
        let told = does(&user, &format!("put {folder}/jackstay; {folder}/jackstay {SETUP}"));
        shows(&told, &["may not last, so the hooks run a copy of it"]);
        let again = does(&user, &format!("{folder}/jackstay {SETUP}; rm -r {folder}"));
        shows(&again, &[&format!("unchanged\t~/{LINK}")]);
        assert!(is_guarded(&user), "for {folder}");
        does(&user, &format!("~/{LINK} doctor; ~/{LINK} uninstall -y"));
        assert!(!user.home.join(LINK).exists());
    }
}

#[test]
fn doctor_tells_of_a_copy_that_an_upgrade_has_left_behind() {
    let (user, binary) = (User::new(), "~/.cache/jackstay-download/jackstay");
    does(&user, &format!("put {binary}; {binary} {SETUP}; {binary} doctor; put_next {binary}"));
    assert!(is_guarded(&user));
    let finding =
        format!("the hooks run `~/{LINK}`, which is not this binary\trun `jackstay setup`");
    shows(&shell(&user, &format!("{binary} doctor")), &[&finding, "exit 3"]);
    does(&user, &format!("{binary} {SETUP}; {binary} doctor"));
}

#[test]
fn a_moved_binary_is_found_on_the_path_or_else_mended_by_setup() {
    let user = User::new();
    does(&user, &format!("put ~/a/jackstay; ~/a/jackstay {SETUP}; mv ~/a ~/b"));
    assert!(!is_guarded(&user));
    let gone = "leads to `~/a/jackstay`, which is gone\trun `jackstay setup`";
    shows(&shell(&user, "~/b/jackstay doctor"), &["\tnot enforced\t", gone]);
    shows(&shell(&user, "PATH=~/b jackstay doctor"), &["\tenforced\t", gone]);

    let before = user.read("../.claude/settings.json");
    does(&user, &format!("~/b/jackstay {SETUP}; ~/b/jackstay doctor"));
    assert!(is_guarded(&user));
    assert_eq!(user.read("../.claude/settings.json"), before);
}

#[test]
fn setup_through_our_own_link_does_not_tie_it_in_a_loop() {
    let user = User::new();
    does(&user, &format!("put ~/v1/jackstay; ln -s v1 ~/current; ~/current/jackstay {SETUP}"));
    does(&user, &format!("ln -s ~/{LINK} ~/alias; ~/alias {SETUP}; ~/{LINK} {SETUP}"));
    assert_eq!(fs::read_link(user.home.join(LINK)).unwrap(), user.home.join("current/jackstay"));
}

#[test]
fn a_running_server_goes_on_with_the_release_that_has_replaced_it() {
    for upgrade in
        ["put_next ~/v1/jackstay", "rm -r ~/v1 ~/current; put ~/v2/jackstay; ln -s v2 ~/current"]
    {
        let user = User::new();
        user.write("tax.py", "def rate(): return 1\n");
        does(&user, &format!("put ~/v1/jackstay; ln -s v1 ~/current; ~/current/jackstay {SETUP}"));
        let entry = &settings(&user, ".claude.json")["mcpServers"]["jackstay"];
        let mut start = user.program("/bin/sh", &["-c", entry["args"][1].as_str().unwrap()]);
        let mut server = start.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut replies = BufReader::new(server.stdout.take().unwrap()).lines();
        let mut ask = |method: &str, params: Value| {
            let request =
                json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params});
            writeln!(input, "{request}").unwrap();
            replies.next().unwrap().unwrap()
        };
        let client = json!({"name": "some-host", "version": "1"});
        ask(
            "initialize",
            json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}),
        );

        does(&user, upgrade);
        let reply = ask("tools/call", json!({"name": "scope", "arguments": {"name": "rate"}}));
        shows(&reply, &["def rate(): return 1"]);
        drop(input);
        assert!(server.wait().unwrap().success());
    }
}

#[test]
fn pis_own_package_counts_as_its_hook() {
    for (entry, counts) in [
        (json!("npm:jackstay"), true),
        (json!({"source": "npm:jackstay@1.0.0"}), true),
        (json!({"source": "npm:jackstay", "extensions": []}), false),
        (json!("npm:jackstay-like"), false),
    ] {
        let user = User::new();
        user.write("../.pi/agent/settings.json", json!({"packages": [entry]}).to_string());
        let wanted =
            if counts { ["pi\tenforced", "exit 0"] } else { ["pi\tnot installed", "exit 3"] };
        shows(&user.run(&["doctor"]), &wanted);
    }
}
