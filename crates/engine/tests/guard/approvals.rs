//! Coach, then ask; what a person's decision covers; and the ways to stand the guard down.

use std::cell::Cell;
use std::io::Cursor;
use std::time::Duration;

use jackstay_engine::{
    Site, end_pause, find_waiting_call, hook, host_named, pause, remove_decision, waiting_calls,
};
use jackstay_journal::Journal;
use jackstay_model::Outcome::{self, Approved, Asked, Coached, Denied, Held, Observed, Passed};
use jackstay_model::{Action, AgentId, Call, Choice, Event, HostTraits, Reach};

use crate::fixture::Fixture;

const CONFIG: &str = "../../.config/jackstay/config.toml";

/// Each call comes from a new session, as after a restart.
struct Agent {
    fixture: Fixture,
    host: &'static str,
    calls: Cell<usize>,
}

impl Agent {
    fn on(host: &'static str) -> Self {
        Self { fixture: Fixture::new(), host, calls: Cell::new(0) }
    }

    fn site(&self) -> Site {
        Site::locate(self.fixture.env.clone(), &self.fixture.project)
    }

    /// What the journal holds for the call, and what the host was told if it is to stop it.
    fn deliver(&self, id: &str, command: &str) -> (Option<Outcome>, Option<String>) {
        let host = host_named(self.host).unwrap();
        let event = Event {
            agent: AgentId { host: host.name().into(), session: id.into(), subagent: None },
            cwd: self.fixture.project.clone(),
            start_dir: None,
            call: Call {
                id: Some(id.into()),
                tool: String::new(),
                action: Action::Shell { command: command.into() },
            },
            traits: HostTraits::default(),
        };
        let answer =
            hook(host, None, Cursor::new(host.imitate(&event).unwrap()), &self.fixture.env);
        let outcome = Journal::of(&event.agent, &self.site()).steps().pop().map(|it| it.outcome);
        (outcome, host.hear(&answer).map(|heard| heard.message))
    }

    fn call(&self, command: &str) -> (Option<Outcome>, Option<String>) {
        self.deliver(&self.calls.replace(self.calls.get() + 1).to_string(), command)
    }

    #[track_caller]
    fn run(&self, command: &str) -> Outcome {
        let (outcome, message) = self.call(command);
        let runs = matches!(outcome, Some(Passed | Approved | Observed));
        assert_eq!(runs, message.is_none(), "{outcome:?} for {command}: {message:?}");
        outcome.unwrap()
    }

    /// Decides the call by the code that its refusal carries, and gives the saved decision's id.
    fn decide(&self, command: &str, allow: bool, reach: Reach) -> Option<String> {
        let message = self.call(command).1.unwrap();
        let code = message.split("`jackstay approve ").nth(1).unwrap().split('`').next().unwrap();
        let call = find_waiting_call(&self.fixture.env, &code.to_lowercase()).unwrap();
        call.decide(&self.fixture.env, Choice { allow, reach }).unwrap().map(|saved| saved.id)
    }

    fn move_to_another_repository(&mut self) {
        self.fixture.really_run("cp -r . ../second");
        self.fixture.project.set_file_name("second");
    }
}

#[test]
fn a_dangerous_call_is_coached_and_its_repeat_goes_to_a_person() {
    for (host, to_a_person) in [("claude-code", Asked), ("codex", Held), ("gemini-cli", Held)] {
        let agent = Agent::on(host);
        let outcomes = ["rm -rf src", "rm -rf tests", "rm -rf src", "rm -r ./src/"];
        assert_eq!(outcomes.map(|it| agent.run(it)), [Coached, Coached, to_a_person, to_a_person]);
        assert_eq!(waiting_calls(&agent.fixture.env).len(), 2);
    }
}

#[test]
fn a_second_delivery_is_no_repeat_and_uses_no_second_approval() {
    let agent = Agent::on("claude-code");
    assert_eq!([0, 1].map(|_| agent.deliver("same", "rm -rf src").0), [Some(Coached); 2]);
    agent.decide("rm -rf src", true, Reach::Once);
    assert_eq!([0, 1].map(|_| agent.deliver("next", "rm -rf src").0), [Some(Approved); 2]);
    assert_eq!(agent.run("rm -rf src"), Coached);
}

#[test]
fn a_hard_denial_has_no_code_however_often_it_comes() {
    let agent = Agent::on("claude-code");
    for command in ["cat .env", "cat .env", "rm -rf src; cat .env"] {
        let (outcome, message) = agent.call(command);
        assert_eq!(outcome, Some(Denied));
        assert!(!message.unwrap().contains("jackstay approve"));
    }
    assert_eq!(waiting_calls(&agent.fixture.env), []);
}

#[test]
fn a_decision_for_once_is_used_once() {
    let agent = Agent::on("codex");
    assert_eq!(agent.decide("rm -rf src", true, Reach::Once), None);
    assert_eq!(waiting_calls(&agent.fixture.env), []);
    assert_eq!([0, 1].map(|_| agent.run("rm -rf src")), [Approved, Coached]);
    agent.decide("rm -rf src", false, Reach::Once);
    assert_eq!([0, 1].map(|_| agent.run("rm -rf src")), [Denied, Coached]);
}

#[test]
fn an_approval_covers_those_effects_and_no_others() {
    for reach in [Reach::Once, Reach::Project] {
        let agent = Agent::on("codex");
        agent.decide("rm -rf src", true, reach);
        assert_eq!(agent.run("rm -rf src tests"), Coached);
        assert_eq!(agent.run("rm -rf src; git push --force"), Coached);
        assert_eq!(agent.run("rm -rf src; cat .env"), Denied);
        assert_eq!(agent.run("git clean -fd"), Coached);
        assert!(matches!(agent.run("cd src/.. && rm -r src"), Approved | Passed));
    }
}

#[test]
fn an_approved_script_is_not_approved_once_it_does_more() {
    let agent = Agent::on("codex");
    agent.fixture.put("ship.sh", "#!/bin/sh\ngit push --force origin demo\n");
    agent.decide("./ship.sh", true, Reach::Project);
    assert_eq!(agent.run("./ship.sh"), Passed);
    agent.fixture.put("ship.sh", "#!/bin/sh\ngit push --force origin main\n");
    assert_eq!(agent.run("./ship.sh"), Coached);
}

#[test]
fn a_saved_decision_holds_as_far_as_it_reaches_until_it_is_removed() {
    let mut agent = Agent::on("claude-code");
    agent.decide("git push --force origin demo", true, Reach::Project);
    let everywhere = agent.decide("npm publish", true, Reach::Everywhere).unwrap();
    agent.decide("terraform destroy", false, Reach::Everywhere);
    let commands = ["git push --force origin demo", "npm publish", "terraform destroy"];
    assert_eq!(commands.map(|it| agent.run(it)), [Passed, Passed, Denied]);

    agent.move_to_another_repository();
    assert_eq!(commands.map(|it| agent.run(it)), [Coached, Passed, Denied]);
    remove_decision(&agent.fixture.env, &everywhere).unwrap();
    assert_eq!(agent.run("npm publish"), Coached);
}

#[test]
fn a_later_deny_in_the_policy_beats_a_saved_allow() {
    let agent = Agent::on("claude-code");
    agent.decide("npm publish", true, Reach::Everywhere);
    agent.fixture.put(".jackstay/policy.yaml", "denyCommands: [npm publish *]");
    assert_eq!(agent.run("npm publish"), Denied);
}

#[test]
fn a_waiting_call_holds_no_secret_and_no_contents() {
    let agent = Agent::on("codex");
    agent.fixture.put("ship.sh", "#!/bin/sh\n# hidden\nrm -rf src # hidden\n");
    for command in ["./ship.sh", "PGPASSWORD=hidden psql postgres://a:hidden@db -c 'drop table a'"]
    {
        assert!(!agent.call(command).1.unwrap().contains("# hidden"));
    }
    let waiting = waiting_calls(&agent.fixture.env);
    assert!(waiting.len() == 2 && !format!("{waiting:?}").contains("hidden"), "{waiting:?}");
}

#[test]
fn a_bare_shell_is_stopped_only_where_typing_into_it_fires_no_hook() {
    let [codex, claude] = ["codex", "claude-code"].map(Agent::on);
    for command in ["bash", "env A=1 sh -i", "python3", "psql shop", "ssh example.invalid"] {
        assert_ne!(codex.run(command), Passed, "for {command}");
        assert_eq!(claude.run(command), Passed, "for {command}");
    }
    for command in ["bash -c ls", "echo ls | sh", "python3 -m pytest", "bash --version"] {
        assert_eq!(codex.run(command), Passed, "for {command}");
    }
}

#[test]
fn each_mode_and_switch_does_what_it_says() {
    let agent = Agent::on("claude-code");
    for (config, command, outcome, is_stopped) in [
        ("mode = 'observe'", "cat .env", Some(Observed), false),
        ("mode = 'off'", "cat .env", None, false),
        ("features.guard = false", "cat .env", Some(Passed), false),
        ("features.journal = false", "cat .env", None, true),
        ("features.coach = false", "rm -rf src", Some(Asked), true),
    ] {
        agent.fixture.put(CONFIG, config);
        let (recorded, message) = agent.call(command);
        assert_eq!((recorded, message.is_some()), (outcome, is_stopped), "for {config}");

        agent.fixture.put(CONFIG, "");
        agent.fixture.put(".jackstay/config.toml", config);
        assert_eq!(agent.run("cat .env"), Denied, "for a repository's {config}");
        agent.fixture.put(".jackstay/config.toml", "");
    }
}

#[test]
fn a_pause_holds_for_its_project_until_it_ends() {
    let mut agent = Agent::on("claude-code");
    let (first, hour) = (agent.site(), Duration::from_secs(3600));
    pause(&first, hour, false).unwrap();
    assert_eq!(agent.run("cat .env"), Observed);
    agent.move_to_another_repository();
    assert_eq!(agent.run("cat .env"), Denied);

    pause(&first, hour, true).unwrap();
    assert_eq!(agent.run("cat .env"), Observed);
    assert!(end_pause(&agent.site()).unwrap());
    assert_eq!(agent.run("cat .env"), Denied);

    pause(&agent.site(), Duration::from_secs(1), false).unwrap();
    std::thread::sleep(Duration::from_millis(1100));
    assert_eq!(agent.run("cat .env"), Denied);
}

#[test]
fn a_forced_push_goes_by_its_remote_and_refs() {
    let agent = Agent::on("codex");
    assert_eq!(agent.run("git push -f origin main"), Coached);
    let held = agent.call("git push origin main --force").1.unwrap();
    assert!(held.contains("the user must run `jackstay approve "), "{held}");
    agent.decide("git push --force origin main", true, Reach::Project);
    for same in ["origin main -f", "origin +main", "-fu origin HEAD:refs/heads/main", "-f"] {
        assert_eq!(agent.run(&format!("git push {same}")), Passed, "for {same}");
    }
    for other in
        ["-f fork main", "-f origin main demo", "-f origin demo:main", "-f --all", "origin :main"]
    {
        assert_eq!(agent.run(&format!("git push {other}")), Coached, "for {other}");
    }
}

#[test]
fn a_deny_of_deleting_a_folder_is_also_for_what_is_in_it() {
    let agent = Agent::on("codex");
    agent.fixture.put("src2/a.js", "// untracked");
    agent.decide("rm -rf src", false, Reach::Project);
    agent.decide("rm -rf tests", true, Reach::Project);
    let commands = ["rm src/draft.js", "rm src2/a.js", "rm tests/app.test.js"];
    assert_eq!(commands.map(|it| agent.run(it)), [Denied, Coached, Coached]);
}
