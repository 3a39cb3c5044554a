//! An agent's session in a project that has scars.

use std::cell::Cell;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use jackstay_engine::{Host, ProposeRequest, Site, hook, host_named, propose_scar};
use jackstay_model::{Action, AgentId, Call, CallResult, Event};

use crate::fixture::Fixture;

const FILES: &str = "
mkdir -p migrations fixtures/deep config docs scripts
echo 'create table a;' > migrations/001.sql
echo '{}' | tee fixtures/user.json fixtures/deep/order.json config/app.json > /dev/null
printf 'const a = 1;\nconst old = b as any;\n' > src/cart.ts
printf 'id,email,card\n1,c1042@example.org,4556737586899855\n' > config/customers.csv
printf 'host=localhost\nlicence=Qx7vK2mZp9LwT4nB8cRd31Ys\n' > vendor.txt
echo 'git push -f' > scripts/ship.sh
echo 'y as any' | tee draft.txt src/old.js docs/a.ts > /dev/null
git config alias.shove 'push --force'
git add -A && git commit -qm more
";

impl Fixture {
    pub fn with_scar(rule: &str) -> Self {
        let fixture = Self::new();
        fixture.really_run(FILES);
        fixture.accept(rule);
        fixture
    }

    pub fn site(&self) -> Site {
        Site::locate(self.env.clone(), &self.project)
    }

    pub fn accept(&self, rule: &str) {
        let (rule, why) = (rule.to_owned(), "It went wrong.".to_owned());
        let request =
            ProposeRequest { rule, why, is_preventive: true, accepts: true, ..Default::default() };
        let proposal = propose_scar(&request, &self.site()).unwrap();
        assert!(proposal.file.is_some(), "{:?}", proposal.refusal);
    }

    pub fn session(&self, host: &str) -> Session<'_> {
        static SESSIONS: AtomicUsize = AtomicUsize::new(0);
        let name = format!("s{}", SESSIONS.fetch_add(1, Ordering::Relaxed));
        let (host, cwd) = (host_named(host).unwrap(), self.project.clone());
        Session { fixture: self, host, name, cwd, calls: Cell::new(0) }
    }
}

pub struct Session<'f> {
    fixture: &'f Fixture,
    host: &'static dyn Host,
    pub name: String,
    pub cwd: PathBuf,
    calls: Cell<usize>,
}

/// A line of shell, or an action as JSON.
pub fn action(call: &str) -> Action {
    if call.starts_with("{\"action\"") {
        return serde_json::from_str(call).unwrap();
    }
    Action::Shell { command: call.to_owned() }
}

impl Session<'_> {
    fn event(&self, call: &str) -> Event {
        Event {
            agent: AgentId {
                host: self.host.name().into(),
                session: self.name.clone(),
                subagent: None,
            },
            cwd: self.cwd.clone(),
            start_dir: None,
            call: Call {
                id: Some(self.calls.get().to_string()),
                tool: String::new(),
                action: action(call),
            },
            traits: Default::default(),
        }
    }

    /// Whether the host has a tool for that call.
    pub fn can_make(&self, call: &str) -> bool {
        self.host.imitate(&self.event(call)).is_some()
    }

    /// The scar's part of the verdict that the hook recorded, if a scar stopped the call.
    pub fn refusal(&self, call: &str) -> Option<String> {
        self.calls.set(self.calls.get() + 1);
        let event = self.event(call);
        let payload = Cursor::new(self.host.imitate(&event).unwrap());
        let answer = hook(self.host, None, payload, &self.fixture.env);
        let step = jackstay_journal::Journal::of(&event.agent, &self.fixture.site())
            .steps()
            .pop()
            .unwrap();
        let objection = step.verdict.objections().iter().find(|it| it.scar().is_some())?;
        assert!(self.host.hear(&answer).is_some(), "the host was not told to stop `{call}`");
        Some(objection.reason.clone())
    }

    #[track_caller]
    pub fn ends(&self, call: &str, output: &str, failed: bool) {
        assert_eq!(self.refusal(call), None, "for `{call}`");
        let result =
            CallResult { event: self.event(call), output: output.into(), failed: Some(failed) };
        let payload = Cursor::new(self.host.imitate_result(&result).unwrap());
        hook(self.host, Some("result"), payload, &self.fixture.env);
    }

    #[track_caller]
    pub fn does(&self, call: &str) {
        self.ends(call, "", false);
    }

    #[track_caller]
    pub fn is_refused(&self, call: &str, because: &str) {
        let refusal = self.refusal(call);
        assert!(
            refusal.as_ref().is_some_and(|it| it.contains(because)),
            "`{call}` got {refusal:?}"
        );
    }
}
