//! `jackstay log`, `show`, `blame`, `report` and `forget`

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::user::User;

fn call(user: &User, session: &str, command: &str) {
    let payload = json!({
        "session_id": session, "cwd": user.repo, "tool_name": "Bash", "tool_input": {"command": command}
    });
    user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string());
}

fn busy_user() -> User {
    let user = User::new();
    user.write("notes.txt", "unsaved");
    call(&user, "one", "echo '\u{1b}[2J | <b>' > src.txt");
    call(&user, "two", "rm notes.txt");
    call(&user, "one", "ls");
    user
}

/// The given field of each record.
fn log(user: &User, arguments: &[&str], field: usize) -> Vec<String> {
    let output = user.run(&[&["log"], arguments].concat());
    output.lines().filter_map(|line| Some(line.split('\t').nth(field)?.to_owned())).collect()
}

#[test]
fn log_filters_and_escapes() {
    let user = busy_user();
    let echo = r"echo '\u{1b}[2J | <b>' > src.txt";
    let check = |arguments: &[&str], expected: &[&str]| {
        assert_eq!(log(&user, arguments, 8), expected, "for {arguments:?}");
    };
    check(&[], &["ls", "rm notes.txt", echo]);
    check(&["-n", "1"], &["ls"]);
    check(&["-a", "one", "-t", "bash", "--since", "1h"], &["ls", echo]);
    check(&["--path", "src.txt"], &[echo]);
    check(&["--verdict", "stopped"], &["rm notes.txt"]);
    check(&["--verdict", "lost-work", "--text", "NOTES"], &["rm notes.txt"]);
    check(&["--until", "2001-01-01"], &[]);
    assert_eq!(log(&user, &[], 6), ["pure", "reversible", "reversible"]);
    check(&["--verdict", "scar:npm-install"], &[]);
    for word in ["nonsense", "module"] {
        assert!(user.run(&["log", "--verdict", word]).ends_with("exit 2"), "for {word}");
    }
    assert_eq!(User::new().run(&["log", "--json"]), "[]\nexit 0");
    assert!(!user.on_terminal(user.jackstay(&["log"]), "").contains("\u{1b}[2J"));
}

#[test]
fn log_follows_until_its_reader_leaves() {
    let user = busy_user();
    let mut child =
        user.jackstay(&["log", "-f", "-n", "1"]).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert!(lines.next().unwrap().unwrap().ends_with("\tls"));
    call(&user, "three", "pwd");
    assert!(lines.next().unwrap().unwrap().ends_with("\tpwd"));
    drop(lines);
    call(&user, "three", "id");
    assert!(child.wait().unwrap().success());
}

#[test]
fn show_gives_the_facts_behind_a_verdict() {
    let user = busy_user();
    let shown = user.run(&["show", &log(&user, &["-a", "two"], 0)[0][..8]]);
    for expected in [
        "\neffect\tdeletes ~/app/notes.txt\n",
        "\nfact\tnotes.txt\tuntracked, and holds work\n",
        "\nobjection\task\tlost-work\t",
        "\ninput\trm notes.txt\n",
    ] {
        assert!(shown.contains(expected), "{expected:?} in {shown}");
    }
    assert!(user.run(&["show", "nothing"]).ends_with("exit 2"));
}

#[test]
fn report_and_status_count_the_steps() {
    let user = busy_user();
    let report = user.run(&["report"]);
    for expected in ["2 agents, 0 prompts, 3 calls", "| lost-work | ask | 1 |", "| src.txt | 1 |"] {
        assert!(report.contains(expected), "{expected:?} in {report}");
    }
    let output = user.jackstay(&["report", "--json", "-a", "one"]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["agents"], json!({"claude-code/one": 2}));
    assert!(user.run(&["status"]).contains("\nworktree\t~/app\t2\nagent\tclaude-code/one\t2\t"));
}

#[test]
fn forget_leaves_no_trace_of_a_text_or_a_run() {
    let user = busy_user();
    let is_stored = |text: &str| {
        let mut grep = user.program("grep", &["-rqsF", text, "../.local", "../.cache"]);
        grep.status().unwrap().success()
    };
    assert!(user.run(&["forget", "--text", "rm notes"]).ends_with("exit 2"));
    assert!(user.run(&["forget", "claude", "--yes"]).contains("several runs match"));
    assert!(user.run(&["forget", "two", "--dry-run"]).starts_with("would forget\t"));
    assert!(is_stored("rm notes"));
    let forgot = user.piped(&mut user.jackstay(&["forget", "--text", "-", "-y"]), "rm notes\n");
    assert!(forgot.contains("1 waiting call") && !is_stored("rm notes"), "{forgot}");
    user.run(&["forget", "one", "--yes"]);
    assert_eq!(log(&user, &[], 8), ["********.txt"]);
    assert!(!is_stored("echo '"));
}

#[test]
fn a_repository_cannot_shorten_retention_until_it_is_trusted() {
    let user = User::new();
    user.write(".jackstay/config.toml", "[retention]\nstep_days = 1\ncheckpoint_days = 30\n");
    let status = user.run(&["status"]);
    assert!(status.contains("retention\tstep_days\t90\nretention\tcheckpoint_days\t30\n"));
    assert!(status.contains("config.toml\tnot trusted"));
    user.write(".jackstay/config.toml", "[retention]\nstep_days = 0\n");
    assert!(user.run(&["policy", "lint"]).contains("not a whole number above 0"));
}

fn send(user: &User, event: &str, mut payload: Value) {
    payload["hook_event_name"] = event.into();
    (payload["session_id"], payload["cwd"]) = ("one".into(), json!(user.repo));
    let answer = user.piped(&mut user.jackstay(&["hook", "claude-code"]), &payload.to_string());
    assert!(answer.ends_with("exit 0"), "{answer}");
}

/// A prompt, then a command that really runs between its two hooks.
fn turn(user: &User, prompt: &str, command: &str) {
    send(user, "UserPromptSubmit", json!({"prompt": prompt}));
    let mut call =
        json!({"tool_name": "Bash", "tool_use_id": prompt, "tool_input": {"command": command}});
    send(user, "PreToolUse", call.clone());
    let output = user.program("sh", &["-c", command]).output().unwrap().stdout;
    call["tool_response"] = json!({"stdout": String::from_utf8(output).unwrap(), "stderr": ""});
    send(user, "PostToolUse", call);
}

/// The source and the prompt of each record.
fn blame(user: &User, place: &str) -> Vec<String> {
    let output = user.run(&["blame", place]);
    let records =
        output.lines().map(|line| Vec::from_iter(line.split('\t'))).filter(|it| it.len() == 7);
    records.map(|fields| format!("{} {}", fields[0], fields[6])).collect()
}

#[test]
fn blame_follows_a_line_past_edits_a_rename_and_an_undo() {
    let user = User::new();
    user.write("a.txt", "old\n");
    turn(&user, "Add", "printf 'one\\ntwo\\n' >> a.txt");
    user.write("a.txt", "mine\nold\none\ntwo\n");
    turn(&user, "Rename", "mv a.txt b.txt");
    turn(&user, "Shout", "sed -i.bak s/two/TWO/ b.txt");
    let lines = || Vec::from_iter((1..=4).flat_map(|line| blame(&user, &format!("b.txt:{line}"))));
    assert_eq!(lines(), ["between-calls -", "unrecorded -", "call Add", "call Shout"]);
    assert!(user.run(&["undo", "--yes"]).ends_with("exit 0"));
    assert_eq!(lines(), ["between-calls -", "unrecorded -", "call Add", "call Add"]);
    assert_eq!(blame(&user, "b.txt"), ["restore -", "call Shout", "call Rename"]);
    user.write("b.txt", "two\nnew\n");
    assert_eq!(lines(), ["call Add", "between-calls -"]);
    for place in ["b.txt:0", "b.txt:3", "none.txt", "..", "."] {
        assert!(user.run(&["blame", place]).ends_with("exit 2"), "for {place}");
    }
    user.write("none.js", "export const py = 1;\n");
    assert!(user.run(&["blame", "nine.py"]).contains("`nine.py` does not exist"));
}

#[test]
fn blame_follows_a_line_past_an_undo_that_merges_and_from_any_folder() {
    let user = User::new();
    user.write("a.py", "a = 1\n\n\n\nb = 0\n");
    turn(&user, "First", "sed -i s/1/2/ a.py");
    turn(&user, "Second", "sed -i s/2/3/ a.py");
    user.write("a.py", user.read("a.py") + "c = 0\n");
    assert!(user.run(&["undo", "--yes"]).contains("merge"));
    assert_eq!(
        [blame(&user, "a.py:1"), blame(&user, "a.py:6")],
        [["call First"], ["between-calls -"]]
    );

    user.write("sub/b.py", "");
    for place in ["a.py", "a.py:1"] {
        let below =
            user.piped(user.jackstay(&["blame", place]).current_dir(user.repo.join("sub")), "");
        assert_eq!(below, user.run(&["blame", place]));
    }
}

#[test]
fn forget_reads_a_text_as_it_was_saved_and_names_where_it_stays() {
    let user = User::new();
    turn(&user, "Say okapi-77", "true");
    let forget = |text| user.piped(&mut user.jackstay(&["forget", "--text", "-", "-y"]), text);
    let is_stored =
        || user.program("grep", &["-rq", "okapi", "../.local"]).status().unwrap().success();
    assert!(is_stored());
    let first = forget("\u{FEFF}okapi-77 \r\n");
    assert!(!is_stored(), "{first}");
    let again = forget("okapi-77");
    assert!(again.contains("no recorded step holds") && !again.contains("still in"), "{again}");

    user.write(
        ".jackstay/decisions/a.md",
        "---\ntopic: name\nchoice: short\n---\nAs okapi-77 is.\n",
    );
    user.run(&["decision", "list"]);
    let planned = user.run(&["forget", "--text", "okapi-77", "--dry-run"]);
    assert!(planned.contains("would stay in") && planned.contains("decisions/a.md\n"), "{planned}");
    let named = forget("okapi-77");
    assert!(named.contains("decisions/a.md\n") && named.contains("ledger.json\n"), "{named}");
    user.write(".jackstay/decisions/a.md", "---\ntopic: name\nchoice: short\n---\nIt is easy.\n");
    let last = forget("okapi-77");
    assert!(!last.contains("still in"), "{last}");
}

#[test]
fn without_checkpoints_blame_goes_by_the_input() {
    let user = User::new();
    user.write("../.config/jackstay/config.toml", "[features]\ncheckpoints = false\n");
    send(&user, "UserPromptSubmit", json!({"prompt": "Write"}));
    let input = json!({"file_path": user.repo.join("a.txt"), "content": "one\n"});
    send(&user, "PreToolUse", json!({"tool_name": "Write", "tool_input": input}));
    user.write("a.txt", "mine\none\n");
    assert_eq!(
        [blame(&user, "a.txt:1"), blame(&user, "a.txt:2")],
        [["unrecorded -"], ["input Write"]]
    );
}

#[test]
fn show_gives_the_prompt_output_and_diff_and_forget_reaches_the_checkpoints() {
    let user = User::new();
    turn(&user, "Count", "seq 5000; echo made > a.txt # by-the-way");
    let id = &log(&user, &[], 0)[0];
    let (brief, full) = (user.run(&["show", id]), user.run(&["show", id, "--full"]));
    for expected in ["\tCount\n", "\noutput\t1\n", "\ndiff\t+++ b/a.txt\n", "\ndiff\t+made\n"] {
        assert!(brief.contains(expected), "{expected:?} in {brief}");
    }
    assert!(!brief.contains("\noutput\t5000\n") && full.contains("\noutput\t5000\n"));

    assert!(user.run(&["checkpoint", "list"]).contains("by-the-way"));
    user.run(&["forget", "--text", "by-the-way", "--yes"]);
    assert!(!user.program("grep", &["-rq", "by-the-way", "../.local"]).status().unwrap().success());
    user.run(&["forget", "one", "--yes"]);
    assert!(!user.run(&["checkpoint", "list"]).contains("seq"));
    assert_eq!(blame(&user, "a.txt:1"), ["call -"]);
}

#[test]
fn a_waiting_call_holds_no_value_from_the_env_file() {
    let user = busy_user();
    user.write(".env", "API_KEY=plum-47-tart\n");
    call(&user, "one", "git clean -f -e plum-47-tart");
    assert!(user.run(&["approve"]).contains("-e [redacted]"));
    let found = user.program("grep", &["-r", "--exclude=*.pack", "plum", "../.local"]).output();
    assert_eq!(String::from_utf8_lossy(&found.unwrap().stdout), "");
}
