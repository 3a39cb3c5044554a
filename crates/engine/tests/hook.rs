//! The hook pipeline, and what it does when something fails.

#![allow(clippy::unwrap_used, clippy::panic, reason = "test helpers")]

use std::fs;
use std::io::{self, Cursor, Read};
use std::path::PathBuf;
use std::process::Command;

use jackstay_engine::{Answer, Environment, HOSTS, Host, hook};
use jackstay_journal::{Content, Entries, Journal, Step};
use jackstay_model::{Action, AgentId, Call, CallResult, Event, Prompt};
use jackstay_worktree::Site;
use tempfile::TempDir;

struct Fixture {
    _root: TempDir,
    repo: PathBuf,
    env: Environment,
}

impl Fixture {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let [home, temp, repo] = ["home", "temp", "home/app"].map(|name| {
            fs::create_dir(root.path().join(name)).unwrap();
            root.path().join(name).canonicalize().unwrap()
        });
        let mut git = Command::new("git");
        git.args(["init", "-q"])
            .current_dir(&repo)
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap());
        assert!(git.status().unwrap().success());
        fs::write(repo.join(".env"), "A=b\n").unwrap();
        let variables = [("HOME", &home), ("TMPDIR", &temp), ("CLAUDE_PROJECT_DIR", &repo)];
        let env = variables.map(|(name, path)| (name.into(), path.to_str().unwrap().into()));
        Self { _root: root, repo, env: env.into_iter().collect() }
    }

    fn agent(session: &str) -> AgentId {
        AgentId { host: HOSTS[0].name().into(), session: session.into(), subagent: None }
    }

    fn site(&self) -> Site {
        Site::locate(self.env.clone(), &self.repo)
    }

    fn send(&self, input: impl Read + Send + 'static) -> String {
        hook(HOSTS[0], None, input, &self.env).stdout
    }

    fn shell(&self, session: &str, command: &str) -> String {
        self.send(Cursor::new(HOSTS[0].imitate(&self.event(session, command)).unwrap()))
    }

    fn event(&self, session: &str, command: &str) -> Event {
        let call = Call {
            id: None,
            tool: String::new(),
            action: Action::Shell { command: command.into() },
        };
        Event {
            agent: Self::agent(session),
            cwd: self.repo.clone(),
            start_dir: None,
            call,
            traits: Default::default(),
        }
    }

    fn steps(&self, session: &str) -> Vec<Step> {
        Journal::of(&Self::agent(session), &self.site()).steps()
    }
}

#[track_caller]
fn assert_stopped(answer: &str, decision: &str, words: &str) {
    let heard = HOSTS[0]
        .hear(&Answer { stdout: answer.into(), ..Answer::default() })
        .unwrap_or_else(|| panic!("not stopped: {answer:?}"));
    assert_eq!(heard.decision, decision, "{answer}");
    assert!(heard.message.contains(words), "{answer}");
}

#[test]
fn calls_are_answered_and_recorded() {
    let fixture = Fixture::new();
    assert_eq!(fixture.shell("one", "ls"), "");
    assert_stopped(&fixture.shell("one", "cat .env"), "deny", "[rule: credentials]");
    let verdicts: Vec<_> =
        fixture.steps("one").iter().map(|step| step.verdict.to_string()).collect();
    assert_eq!(verdicts, ["pass", "deny: credentials"]);
}

#[test]
fn an_agent_may_delete_only_what_it_made_itself() {
    let fixture = Fixture::new();
    assert_eq!(fixture.shell("maker", "echo text > draft.txt"), "");
    fs::write(fixture.repo.join("draft.txt"), "text\n").unwrap();
    assert_stopped(&fixture.shell("other", "rm draft.txt"), "deny", "[rule: lost-work]");
    assert_eq!(fixture.shell("maker", "rm draft.txt"), "");
}

#[test]
fn no_secret_reaches_the_journal_by_way_of_effects_or_reasons() {
    let fixture = Fixture::new();
    let cut_mid_password =
        format!("echo {} db://ann:{}@db > /etc/a", "a".repeat(60), "hidden".repeat(20));
    for command in [
        "echo A=hidden > .env",
        "printf hidden | tee -a ~/.aws/credentials",
        "PASSWORD=hidden; psql -c 'drop table a' $PASSWORD",
        &cut_mid_password,
    ] {
        assert_ne!(fixture.shell("one", command), "", "{command}");
    }
    let stored = format!("{:?}", fixture.steps("one"));
    assert!(stored.contains(".aws/credentials") && !stored.contains("hidden"), "{stored}");
}

#[test]
fn an_unreadable_object_asks_and_is_recorded() {
    let fixture = Fixture::new();
    let answer = fixture.send(r#"{"session_id":"one","tool_name":"Bash"}"#.as_bytes());
    assert_stopped(&answer, "ask", "`command` is missing");
    assert_eq!(fixture.steps("one")[0].verdict.to_string(), "ask: unreadable");
    assert_stopped(
        &fixture.send(b"{".chain(io::repeat(b' ').take(40 << 20))),
        "ask",
        "over the limit",
    );
}

#[test]
fn input_that_is_no_object_passes_with_a_warning() {
    assert_eq!(
        Fixture::new().send("hello".as_bytes()),
        "{\"systemMessage\":\"Jackstay did not check this call: its hook was given no JSON object.\"}\n"
    );
}

#[test]
fn the_users_switch_silences_the_hook() {
    let mut fixture = Fixture::new();
    let variables = fixture.env.iter().chain([("JACKSTAY_DISABLE", "1")]);
    fixture.env = variables.map(|(name, value)| (name.into(), value.into())).collect();
    assert_eq!(fixture.shell("one", "cat .env"), "");
    assert_eq!(fixture.steps("one"), []);
}

struct Trap(fn() -> !);

fn stall() -> ! {
    loop {
        std::thread::park();
    }
}

impl Read for Trap {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0()
    }
}

#[test]
fn a_panic_stops_the_call_and_names_only_its_place() {
    let answer = Fixture::new().send(Trap(|| panic!("a file's contents")));
    assert_stopped(&answer, "deny", "tests/hook.rs");
    assert!(!answer.contains("a file's contents"), "{answer}");
}

#[test]
fn stalled_input_stops_the_call() {
    let answer = Fixture::new().send(Trap(stall));
    assert_stopped(&answer, "deny", "not worked out within 8 seconds");
}

#[test]
fn a_verdict_stands_when_the_store_hangs() {
    let fixture = Fixture::new();
    // Reading a pipe that nobody writes to never ends.
    let location = fixture.site().state_dir().unwrap().join("location");
    fs::remove_file(&location).unwrap();
    let pause = location.with_file_name("pause.json");
    assert!(Command::new("mkfifo").args([&location, &pause]).status().unwrap().success());

    assert_stopped(&fixture.shell("one", "cat .env"), "deny", "[rule: credentials]");
    assert_stopped(&fixture.shell("one", "git push --force"), "ask", "[rule: ");
    assert_eq!(
        fixture.shell("one", "ls"),
        "{\"systemMessage\":\"Jackstay checked this call, but could not finish recording it.\"}\n"
    );
}

#[test]
fn an_unusable_store_warns_once_and_still_guards() {
    let fixture = Fixture::new();
    fs::write(fixture.site().home().join(".local"), "in the way").unwrap();
    assert!(fixture.shell("one", "ls").contains("cannot write to its state folder"));
    assert_eq!(fixture.shell("one", "ls"), "");
    assert_stopped(&fixture.shell("one", "cat .env"), "deny", "[rule: credentials]");
    assert_eq!(fixture.steps("one").len(), 3);
}

fn prompt_of(fixture: &Fixture, host: &dyn Host) -> Prompt {
    let agent = AgentId { host: host.name().into(), ..Fixture::agent("one") };
    Prompt { agent, cwd: fixture.repo.clone(), start_dir: None, text: "List the files".into() }
}

#[test]
fn every_host_has_its_prompts_and_results_recorded_in_silence() {
    for (&host, is_named) in HOSTS.iter().flat_map(|host| [(host, true), (host, false)]) {
        let fixture = Fixture::new();
        let prompt = prompt_of(&fixture, host);
        let event = Event { agent: prompt.agent.clone(), ..fixture.event("one", "ls") };
        let result = CallResult { event, output: "listing".into(), failed: Some(true) };
        for (name, payload) in [
            (is_named.then_some("prompt"), host.imitate_prompt(&prompt)),
            (None, host.imitate(&result.event)),
            (is_named.then_some("result"), host.imitate_result(&result)),
        ] {
            let answer = hook(host, name, Cursor::new(payload.unwrap()), &fixture.env);
            assert_eq!(answer, Answer::default(), "{}", host.name());
        }
        let contents: Vec<_> = Entries::of(&fixture.site()).map(|entry| entry.content).collect();
        assert!(
            matches!(
                &contents[..],
                [Content::Call { result: Some(_), .. }, Content::Prompt(it)] if it.text == prompt.text
            ),
            "{}: {contents:?}",
            host.name()
        );
    }
}

#[test]
fn no_failure_holds_up_a_prompt_or_a_result() {
    let fixture = Fixture::new();
    for (&host, name) in HOSTS.iter().flat_map(|host| [(host, "prompt"), (host, "result")]) {
        let inputs: [Box<dyn Read + Send>; 3] =
            [Box::new(&b"hello"[..]), Box::new(&b"{\"tool"[..]), Box::new(Trap(|| panic!()))];
        for input in inputs {
            assert_eq!(hook(host, Some(name), input, &fixture.env), Answer::default());
        }
    }
    assert_eq!(hook(HOSTS[0], Some("prompt"), Trap(stall), &fixture.env), Answer::default());
}

#[test]
fn a_prompt_may_be_the_first_to_find_the_store_unusable() {
    let fixture = Fixture::new();
    fs::write(fixture.site().home().join(".local"), "in the way").unwrap();
    let payload = HOSTS[0].imitate_prompt(&prompt_of(&fixture, HOSTS[0])).unwrap();
    assert!(fixture.send(Cursor::new(payload)).contains("cannot write to its state folder"));
    assert_eq!(fixture.shell("one", "ls"), "");
}
