#![allow(clippy::unwrap_used, reason = "test helpers")]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use jackstay_journal::{Appended, Entries, Journal, Step, limits};
use jackstay_model::{
    Action, AgentId, Call, Effect, EffectKind, Event, Level, Objection, Outcome, Target, Verdict,
    WriteMode,
};
use jackstay_worktree::{Environment, Site};
use serde_json::json;
use tempfile::TempDir;

fn site() -> (TempDir, Site) {
    let root = TempDir::new().unwrap();
    let folder = |name: &str| {
        fs::create_dir(root.path().join(name)).unwrap();
        (name.to_owned(), root.path().join(name).to_str().unwrap().to_owned())
    };
    let site = Site::locate(["HOME", "TMPDIR"].map(folder).into_iter().collect(), root.path());
    (root, site)
}

fn agent(session: &str) -> AgentId {
    AgentId { host: "host".into(), session: session.into(), subagent: None }
}

fn step(action: Action, kinds: Vec<EffectKind>, verdict: &Verdict) -> Step {
    let call = Call { id: None, tool: "Tool".into(), action };
    let event = Event {
        agent: agent("one"),
        cwd: "/app".into(),
        start_dir: None,
        call,
        traits: Default::default(),
    };
    let effects: Vec<_> =
        kinds.into_iter().map(|kind| Effect { kind, origin: "x".into(), within: None }).collect();
    let env: Environment = [("API_TOKEN".into(), "from-the-host".into())].into_iter().collect();
    let mut step = Step::preview(&event, &effects, verdict, &Site::locate(env, "/app".as_ref()));
    step.outcome = if verdict.stops() { Outcome::Denied } else { Outcome::Passed };
    step
}

fn passed(action: Action, kinds: Vec<EffectKind>) -> Step {
    step(action, kinds, &Verdict::default())
}

fn denial(rule: &str, reason: &str) -> Verdict {
    let (rule, reason) = (rule.into(), reason.into());
    Verdict::new(vec![Objection { level: Level::Deny, rule, reason, instead: "Wait.".into() }])
}

fn shell(command: &str) -> Action {
    Action::Shell { command: command.into() }
}

fn run(argv: &[&str]) -> EffectKind {
    EffectKind::Run {
        argv: argv.iter().map(|word| (*word).into()).collect(),
        written: None,
        course: Default::default(),
    }
}

fn create(path: impl Into<PathBuf>) -> EffectKind {
    EffectKind::write(Target::at(path), WriteMode::Create, None)
}

fn files(site: &Site) -> Vec<PathBuf> {
    let folder = fs::read_dir(site.state_dir().unwrap().join("journal")).unwrap();
    folder.map(|entry| entry.unwrap().path()).collect()
}

fn told(effects: &[Effect]) -> Vec<String> {
    effects.iter().map(|effect| effect.kind.to_string()).collect()
}

#[test]
fn a_step_is_one_private_line() {
    let (_root, site) = site();
    let step = passed(shell("touch a"), vec![create("/app/a")]);
    Journal::of(&agent("one"), &site).append(&step).unwrap();

    let file = site.state_dir().unwrap().join("journal/host-one.jsonl");
    let id = Entries::of(&site).next().unwrap().id.to_string();
    let expected = r#"{"kind":"call","version":1,"time":TIME,"agent":{"host":"host","session":"one","subagent":null},"worktree":"/app","cwd":"/app","call":{"id":null,"tool":"Tool","action":{"action":"shell","command":"touch a"}},"likeness":"KEY","effects":[{"effect":"write","target":{"path":"/app/a"},"mode":"create","origin":"x"}],"effects_omitted":0,"reversibility":"reversible","verdict":[],"outcome":"passed","parent":"0000000000000000","id":"ID"}"#;
    assert_eq!(
        fs::read_to_string(&file).unwrap(),
        expected
            .replace("TIME", &step.time.to_string())
            .replace("KEY", step.key())
            .replace("ID", &id)
            + "\n"
    );
    let modes: Vec<_> = file
        .ancestors()
        .take(2)
        .map(|path| path.metadata().unwrap().permissions().mode() & 0o777)
        .collect();
    assert_eq!(modes, [0o600, 0o700]);
}

#[test]
fn history_is_this_sessions_unstopped_effects() {
    let (_root, site) = site();
    let record = |agent: &AgentId, path: &str, verdict: &Verdict| {
        Journal::of(agent, &site)
            .append(&step(Action::Other, vec![create(path)], verdict))
            .unwrap();
    };
    let pass = Verdict::default();
    record(&agent("one"), "/first", &pass);
    record(&agent("one"), "/denied", &denial("wipe", "No."));
    record(&agent("two"), "/other", &pass);
    record(&agent(""), "/anonymous", &pass);
    record(&AgentId { subagent: Some("sub".into()), ..agent("one") }, "/second", &pass);

    let history = |session| {
        told(
            &Journal::of(&agent(session), &site)
                .past_calls()
                .into_iter()
                .flat_map(|call| call.effects)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(history("one"), ["creates /first", "creates /second"]);
    assert_eq!(history(""), [""; 0]);
}

#[test]
fn secrets_are_redacted_in_every_part() {
    let step = step(
        shell("PASS=hunter2; tool $PASS $API_TOKEN"),
        vec![
            run(&["tool", "hunter2", "from-the-host"]),
            run(&["db", "--password", "a b"]),
            create("/hunter2"),
        ],
        &denial("wipe", "Runs `tool hunter2`."),
    );
    assert_eq!(step.call.action, shell("PASS=[redacted]; tool $PASS $API_TOKEN"));
    assert_eq!(
        told(&step.effects),
        ["runs tool [redacted] [redacted]", "runs db --password [redacted]", "creates /hunter2"]
    );
    assert_eq!(step.verdict, denial("wipe", "Runs `tool [redacted]`."));

    let mcp = |arguments| Action::Mcp { server: "db".into(), tool: "open".into(), arguments };
    assert_eq!(
        passed(mcp(json!({"login": [{"Password": 1234}], "mode": "TOKEN=abc"})), vec![])
            .call
            .action,
        mcp(json!({"login": [{"Password": "[redacted]"}], "mode": "TOKEN=[redacted]"}))
    );
}

#[test]
fn a_password_that_is_also_a_word_of_the_format_spoils_nothing() {
    let step = passed(shell("PASS=create touch a"), vec![create("/a")]);
    assert_eq!(told(&step.effects), ["creates /a"]);
}

#[test]
fn what_goes_into_a_credential_file_is_not_stored() {
    let write = Action::Write { path: ".env".into(), content: "A=plain".into() };
    for action in [write, shell("echo A=plain > .env")] {
        let kinds = vec![run(&["echo", "A=plain"]), create("/app/.env")];
        let stored = serde_json::to_string(&passed(action, kinds)).unwrap();
        assert!(stored.contains("/app/.env") && !stored.contains("plain"), "{stored}");
    }
}

#[test]
fn a_request_is_redacted_and_withheld_like_the_call() {
    let fetch = |url: &str, body: &str| EffectKind::Fetch {
        method: "POST".into(),
        url: url.into(),
        body: body.into(),
    };
    let stored = |kinds| serde_json::to_string(&passed(Action::Other, kinds)).unwrap();
    let body = "Authorization: Bearer hunter2hunter2hunter2\n{\"password\": \"hunter2\"}";
    let redacted = stored(vec![fetch("https://a:hunter2@x.test/in", body)]);
    assert!(redacted.contains("x.test/in") && !redacted.contains("hunter2"), "{redacted}");
    let withheld = stored(vec![fetch("https://x.test/plain", "plain"), create("/app/.env")]);
    assert!(withheld.contains("POST") && !withheld.contains("plain"), "{withheld}");
}

#[test]
fn long_text_is_redacted_before_it_is_cut() {
    let padding = " ".repeat(limits::CALL_TEXT_BYTES - 12);
    let command = format!("{padding}db://a:hunter2@host{}", " ".repeat(100_000));
    let expected = format!("{padding}db://a:[reda... [100010 more bytes]");
    assert_eq!(passed(shell(&command), vec![]).call.action, shell(&expected));
}

#[test]
fn changes_outlast_other_effects_at_the_cap() {
    let mut kinds = vec![run(&["true"]); limits::EFFECTS + 9];
    kinds.push(create("/last"));
    let step = passed(Action::Other, kinds);
    assert_eq!((step.effects.len(), step.effects_omitted), (limits::EFFECTS, 10));
    assert_eq!(told(&step.effects).last().unwrap(), "creates /last");

    let word = "a ".repeat(2_000);
    let wide = passed(Action::Other, vec![run(&[word.as_str(); 300]); 10]);
    assert!(serde_json::to_vec(&wide).unwrap().len() < limits::PART_BYTES + 10_000);
}

#[test]
fn a_path_that_is_not_utf8_is_still_recorded() {
    let step = passed(Action::Other, vec![create(OsStr::from_bytes(b"/a\xff"))]);
    assert_eq!(told(&step.effects), ["unknown: creates /a\u{fffd}"]);
}

#[test]
fn a_hostile_session_id_stays_in_the_folder() {
    let (_root, site) = site();
    let ids = ["../../escape", "/etc/x", "a\0b", "..", &"long".repeat(999)];
    for id in ids {
        let journal = Journal::of(&agent(id), &site);
        assert!(matches!(journal.append(&passed(Action::Other, vec![])), Ok(Appended::ToStore)));
        assert_eq!(journal.steps().len(), 1);
    }
    assert_eq!(files(&site).len(), ids.len());
}

#[test]
fn torn_and_future_lines_cost_only_themselves() {
    let (_root, site) = site();
    let journal = Journal::of(&agent("one"), &site);
    let [first, second] = ["first", "second"].map(|command| passed(shell(command), vec![]));
    journal.append(&first).unwrap();
    let line = fs::read_to_string(&files(&site)[0]).unwrap();
    let future = line.replace(r#""version":1"#, r#""version":2"#);
    fs::write(&files(&site)[0], format!("{line}{future}{}", &line[..40])).unwrap();
    journal.append(&second).unwrap();
    assert_eq!(journal.steps(), [first, second]);
}

#[test]
fn concurrent_appends_lose_nothing() {
    let (_root, site) = site();
    let step = passed(shell(&"word ".repeat(2_000)), vec![]);
    let append_many = || {
        let site = Site::locate(site.env().clone(), site.project());
        (0..25).for_each(|_| drop(Journal::of(&agent("one"), &site).append(&step).unwrap()));
    };
    std::thread::scope(|scope| (0..8).for_each(|_| drop(scope.spawn(append_many))));
    assert_eq!(Journal::of(&agent("one"), &site).steps().len(), 200);
}

#[test]
fn an_unusable_store_falls_back_and_says_so_once() {
    let (root, site) = site();
    fs::write(site.home().join(".local"), "in the way").unwrap();
    let journal = Journal::of(&agent("one"), &site);
    let append = || journal.append(&passed(Action::Other, vec![create("/a")]));
    assert!(matches!(append(), Ok(Appended::ToFallback { is_first: true, .. })));
    assert!(matches!(append(), Ok(Appended::ToFallback { is_first: false, .. })));
    assert_eq!(
        journal.past_calls().into_iter().flat_map(|call| call.effects).collect::<Vec<_>>().len(),
        2
    );

    fs::remove_dir_all(root.path().join("TMPDIR")).unwrap();
    assert!(append().unwrap_err().to_string().starts_with("cannot write to the state folder"));
}
