//! Chains, results, rewinds, imports, and what removes steps.

#![allow(clippy::unwrap_used, reason = "test helpers")]

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use jackstay_journal::limits::CALL_TEXT_BYTES;
use jackstay_journal::{
    Content, Entries, Entry, Eraser, FindError, Import, Journal, Step, activities, expire_steps,
    find_step, forget_run,
};
use jackstay_model::{Action, AgentId, Call, CallResult, Event, Outcome, Prompt, Verdict};
use jackstay_worktree::Site;
use tempfile::TempDir;

struct Store {
    _root: TempDir,
    site: Site,
}

fn agent(name: &str) -> AgentId {
    let (session, subagent) = name.split_once('/').map_or((name, None), |(a, b)| (a, Some(b)));
    AgentId { host: "host".into(), session: session.into(), subagent: subagent.map(Into::into) }
}

fn shell(id: Option<&str>, command: &str) -> Call {
    let action = Action::Shell { command: command.into() };
    Call { id: id.map(Into::into), tool: "Bash".into(), action }
}

impl Store {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let env = ["HOME", "TMPDIR"].map(|name| (name.into(), root.path().display().to_string()));
        Self { site: Site::locate(env.into_iter().collect(), root.path()), _root: root }
    }

    fn event(&self, name: &str, call: Call) -> Event {
        let cwd = self.site.project().to_owned();
        Event { agent: agent(name), cwd, start_dir: None, call, traits: Default::default() }
    }

    fn call(&self, name: &str, id: Option<&str>, command: &str) -> u64 {
        // Steps of different agents are ordered by their times.
        std::thread::sleep(Duration::from_millis(2));
        let event = self.event(name, shell(id, command));
        let step = Step::new(&event, &[], &Verdict::default(), Outcome::Passed, &self.site);
        Journal::of(&event.agent, &self.site).append(&step).unwrap();
        step.time
    }

    fn result(&self, name: &str, id: Option<&str>, command: &str, output: &str) {
        let event = self.event(name, shell(id, command));
        let result = CallResult { event, output: output.into(), failed: None };
        Journal::of(&agent(name), &self.site).record_result(&result).unwrap();
    }

    fn prompt(&self, name: &str, text: &str) {
        let prompt =
            Prompt { agent: agent(name), cwd: "/".into(), start_dir: None, text: text.into() };
        Journal::of(&agent(name), &self.site).record_prompt(&prompt).unwrap();
    }

    /// Oldest first.
    fn entries(&self) -> Vec<Entry> {
        let mut entries: Vec<_> = Entries::of(&self.site).collect();
        entries.reverse();
        entries
    }

    fn told(&self) -> Vec<String> {
        let tell = |entry: Entry| {
            let text = match entry.content {
                Content::Prompt(asked) => format!("> {}", asked.text),
                Content::Rewind(rewound) => format!("< {}", rewound.reason),
                Content::Call { step, result: None } => step.call.to_string(),
                Content::Call { step, result: Some(it) } => format!("{} = {}", step.call, it.text),
            };
            text + if entry.is_abandoned { " (abandoned)" } else { "" }
        };
        self.entries().into_iter().map(tell).collect()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.site.state_dir().unwrap().join(format!("journal/host-{name}.jsonl"))
    }
}

#[test]
fn each_agent_has_a_chain_of_its_own() {
    let store = Store::new();
    for (name, command) in [("a", "1"), ("a/sub", "2"), ("b", "3"), ("a", "4"), ("a/sub", "5")] {
        store.call(name, None, command);
    }
    let entries = store.entries();
    assert_eq!(store.told(), ["1", "2", "3", "4", "5"]);
    let parents: Vec<_> = entries.iter().map(|entry| entry.parent).collect();
    assert_eq!(parents, [None, None, None, Some(entries[0].id), Some(entries[1].id)]);
    assert_eq!(Journal::of(&agent("a"), &store.site).past_calls().len(), 4);
    assert_eq!(find_step(&store.site, &entries[1].id.short()).unwrap(), entries[1]);
    let whole = entries[1].id.to_string();
    assert_eq!(find_step(&store.site, &whole.to_uppercase()).unwrap(), entries[1]);
    for wrong in ["1", &format!("{whole}0"), &format!("+{}", &whole[..8])] {
        assert_eq!(find_step(&store.site, wrong), Err(FindError::NotFound(wrong.into())));
    }
}

#[test]
fn a_search_leaves_out_only_the_chains_that_cannot_match() {
    let store = Store::new();
    store.call("other", None, "true");
    let output = "Said \"No\" in C:\\Temp\n\tΣ ÜBER\u{1b}[0m";
    store.call("a", Some("1"), "make");
    store.result("a", Some("1"), "make", output);
    let agents = |text: &str| {
        Vec::from_iter(Entries::of(&store.site).that_may_mention(text).map(|it| it.agent))
    };
    let lowercase = Vec::from_iter(output.to_lowercase().chars());
    for part in (1..=lowercase.len()).flat_map(|length| lowercase.windows(length)) {
        assert!(agents(&String::from_iter(part)).contains(&agent("a")), "{part:?}");
    }
    assert_eq!(agents("über"), [agent("a")]);
    assert_eq!(agents("nowhere at all"), []);
}

#[test]
fn a_call_that_is_skipped_still_parts_two_like_prompts() {
    let store = Store::new();
    for command in ["1", "2"] {
        store.prompt("a", "go on");
        store.call("a", None, command);
    }
    let mut entries = Entries::of(&store.site);
    entries.skip_calls();
    let all = store.entries();
    assert_eq!(Vec::from_iter(entries), [all[2].clone(), all[0].clone()]);
}

#[test]
fn a_chain_goes_on_past_a_torn_line_and_a_long_one() {
    let store = Store::new();
    store.prompt("a", &"long ".repeat(10_000));
    let whole = fs::read_to_string(store.file("a")).unwrap();
    fs::write(store.file("a"), format!("{whole}{}", &whole[..30_000])).unwrap();
    store.call("a", None, "ls");
    let entries = store.entries();
    assert_eq!((entries.len(), entries[1].parent), (2, Some(entries[0].id)));
}

#[test]
fn results_find_their_calls_and_second_deliveries_vanish() {
    let store = Store::new();
    (0..2).for_each(|_| store.prompt("a", "Go"));
    for (id, command) in [(Some("1"), "ls"), (Some("1"), "ls"), (None, "pwd"), (None, "id")] {
        store.call("a", id, command);
    }
    store.result("a", None, "pwd", "/app");
    store.result("a", Some("1"), "ls", "src");
    store.call("a", None, "pwd");
    store.result("a", None, "pwd", "/other");
    assert_eq!(store.told(), ["> Go", "ls = src", "pwd = /app", "id", "pwd = /other"]);
}

#[test]
fn a_rewind_moves_the_chain_back_and_keeps_the_abandoned_steps() {
    let store = Store::new();
    let times = ["1", "2", "3"].map(|command| store.call("a", None, command));
    Journal::of(&agent("a"), &store.site).record_rewind(&agent("a"), times[1], "wrong").unwrap();
    store.call("a", None, "4");
    assert_eq!(store.told(), ["1", "2 (abandoned)", "3 (abandoned)", "< wrong", "4"]);
    let entries = store.entries();
    assert_eq!([entries[3].parent, entries[4].parent], [Some(entries[0].id), Some(entries[3].id)]);
}

#[test]
fn an_import_is_replaced_whole_and_is_no_live_history() {
    let (store, agent) = (Store::new(), agent("a"));
    let import = || {
        let mut import = Import::new(&agent, &store.site);
        import.prompt(1_000, "Go");
        import.call(2_000, "/app".as_ref(), &shell(Some("1"), "ls"), &[]);
        import.result(3_000, &shell(Some("1"), "ls"), "src", Some(false));
        (import.save().unwrap(), store.entries())
    };
    let ((existed, first), again) = (import(), import());
    assert!(!existed && first.iter().all(|entry| entry.is_imported));
    assert_eq!(again, (true, first));
    assert!(Journal::of(&agent, &store.site).past_calls().is_empty());
    expire_steps(&store.site, 1).unwrap();
    assert_eq!(store.told(), ["> Go", "ls = src"]);
}

#[test]
fn a_secret_has_one_placeholder_in_a_project_and_another_elsewhere() {
    let placeholders = || {
        let store = Store::new();
        let variables = "PORT=3000\nDB_PASSWORD=test\nSTRIPE_SECRET='plum-47-tart' # live\n";
        fs::write(store.site.project().join(".env"), variables).unwrap();
        store.prompt("a", "plum-47-tart");
        store.call("a", Some("1"), "npm test 3000");
        store.result("a", Some("1"), "npm test 3000", "plum-47-tart TOKEN=other-one");
        store.call("a", Some("2"), "cat .env");
        store.result("a", Some("2"), "cat .env", variables);
        let told = store.told();
        let placeholder = told[0].strip_prefix("> ").unwrap().to_owned();
        assert!(placeholder.starts_with("[redacted:"));
        assert!(told[1].starts_with(&format!("npm test 3000 = {placeholder} TOKEN=[redacted:")));
        assert_eq!(told[1].matches(&placeholder).count(), 1);
        assert!(
            told[2]
                .starts_with("cat .env = [withheld: the call names a credential file] [redacted:")
        );
        placeholder
    };
    assert_ne!(placeholders(), placeholders());
}

#[test]
fn erasing_a_text_keeps_every_step_and_id() {
    let store = Store::new();
    let text = "a \"quoted\"\nname";
    store.prompt("a", &format!("Use {text}."));
    store.call("a", Some("1"), &format!("echo {text} shell"));
    store.result("a", Some("1"), "echo", text);
    let ids = || store.entries().iter().map(|entry| entry.id).collect::<Vec<_>>();
    let before = ids();
    assert_eq!(Eraser::new(text).erase_steps(&store.site, true).unwrap(), 3);
    assert_eq!(Eraser::new(text).erase_steps(&store.site, false).unwrap(), 3);
    assert_eq!(Eraser::new("shell").erase_steps(&store.site, false).unwrap(), 1);
    assert_eq!(Eraser::new("passed").erase_steps(&store.site, false).unwrap(), 0);
    assert_eq!(store.told(), ["> Use [forgotten].", "echo [forgotten] ***** = [forgotten]"]);
    assert_eq!(ids(), before);
    assert!(!fs::read_to_string(store.file("a")).unwrap().contains("quoted"));
}

#[test]
fn erasing_reaches_a_text_that_was_cut_short() {
    let store = Store::new();
    let text = "the patient in room nine";
    let padding = " ".repeat(CALL_TEXT_BYTES - "echo the patient in".len());
    store.call("a", Some("1"), &format!("echo {padding}{text}"));
    store.call("a", Some("2"), "echo the patio");
    assert_eq!(Eraser::new(text).erase_steps(&store.site, false).unwrap(), 1);
    let stored = fs::read_to_string(store.file("a")).unwrap();
    assert!(!stored.contains("patient") && stored.contains("the patio"));
    assert_eq!(store.entries().len(), 2);
}

#[test]
fn runs_go_whole_and_the_other_ids_stay() {
    let store = Store::new();
    for name in ["old", "old/sub", "busy", "busy/sub", "gone", "gone/sub"] {
        store.call(name, None, name);
    }
    let kept = store.entries()[2..4].to_vec();
    for name in ["old", "old/sub-sub", "busy"] {
        let file = File::options().write(true).open(store.file(name)).unwrap();
        file.set_modified(SystemTime::now() - Duration::from_secs(3 * 86_400)).unwrap();
    }
    expire_steps(&store.site, 2).unwrap();
    forget_run(&store.site, &agent("gone")).unwrap();
    assert!(kept.iter().all(|it| find_step(&store.site, &it.id.short()).as_ref() == Ok(it)));
    let agents: Vec<_> = activities(&store.site).into_iter().map(|it| it.agent).collect();
    assert_eq!(agents, [agent("busy/sub"), agent("busy")]);
    assert!(!store.file("gone").with_extension("").exists());
}
