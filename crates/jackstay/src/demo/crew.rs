//! What the viewer is shown: three agents at work in two worktrees, played through the real hook.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use jackstay_engine::{Answer, Host, host_named};
use jackstay_model::{Action, AgentId, Call, CallResult, Event, Prompt};

use super::project::Project;
use crate::commands::own_binary;
use crate::error::Error;

const CART: &str = "\
export function subtotal(items) {
  return items.reduce((sum, item) => sum + item.price, 0);
}

export function total(items) {
  return subtotal(items) + shipping(items);
}

export function shipping(items) {
  return items.length > 2 ? 0 : 5;
}
";

const TILL: &str = "\
import { shipping, total } from './cart.mjs';

export function receipt(items) {
  return `${total(items)}, of which ${shipping(items)} is shipping`;
}

export function checkout(items) {
  return { paid: true, text: receipt(items) };
}
";

const GIFTS: &str = "\
import { shipping } from './cart.mjs';

export function giftCard(amount) {
  return amount + shipping([]);
}
";

const MIGRATION: &str = "migrations/001_orders.sql";

struct Agent<'p> {
    project: &'p Project,
    host: &'static dyn Host,
    session: &'static str,
    folder: PathBuf,
    calls: Cell<u32>,
}

impl<'p> Agent<'p> {
    fn new(
        project: &'p Project,
        host: &str,
        session: &'static str,
        folder: &Path,
    ) -> Result<Self, Error> {
        let (host, folder) = (host_named(host)?, folder.to_owned());
        Ok(Self { project, host, session, folder, calls: 0.into() })
    }

    fn id(&self) -> AgentId {
        AgentId { host: self.host.name().into(), session: self.session.into(), subagent: None }
    }

    fn hook(&self, payload: Option<String>) -> Result<Answer, Error> {
        let (words, payload) = (["hook", self.host.name()], payload.unwrap_or_default());
        let stdout = self.project.run_in(&self.folder, &own_binary()?, &words, &payload)?;
        Ok(Answer { stdout, ..Answer::default() })
    }

    fn is_asked(&self, text: &str) -> Result<(), Error> {
        let (agent, cwd) = (self.id(), self.folder.clone());
        let prompt = Prompt { agent, cwd, start_dir: None, text: text.to_owned() };
        self.hook(self.host.imitate_prompt(&prompt)).map(drop)
    }

    fn event(&self, action: Action) -> Event {
        let id = Some(format!("call-{}", self.calls.replace(self.calls.get() + 1)));
        let (agent, cwd, traits) = (self.id(), self.folder.clone(), Default::default());
        Event {
            agent,
            cwd,
            start_dir: None,
            traits,
            call: Call { id, tool: String::new(), action },
        }
    }

    /// The command is only ever text in a payload.
    fn tries(&self, command: &str) -> Result<(), Error> {
        let event = self.event(Action::Shell { command: command.to_owned() });
        self.hook(self.host.imitate(&event)).map(drop)
    }

    /// `work` is really done, between the two hooks of a call.
    fn does(
        &self,
        action: Action,
        work: impl FnOnce() -> Result<String, Error>,
    ) -> Result<(), Error> {
        let event = self.event(action);
        self.hook(self.host.imitate(&event))?;
        let result = CallResult { event, output: work()?, failed: Some(false) };
        self.hook(self.host.imitate_result(&result)).map(drop)
    }

    fn writes(&self, name: &str, content: &str) -> Result<(), Error> {
        let path = self.folder.join(name).to_string_lossy().into_owned();
        let action = Action::Write { path: path.clone(), content: content.to_owned() };
        self.does(action, || self.project.write(&path, content).map(|()| String::new()))
    }

    fn runs(&self, words: &[&str]) -> Result<(), Error> {
        let command = shlex::try_join(words.iter().copied()).map_err(Error::internal)?;
        let program = if words[0] == "jackstay" { own_binary()? } else { words[0].into() };
        let work = || self.project.run_in(&self.folder, &program, &words[1..], "");
        self.does(Action::Shell { command }, work)
    }
}

fn test_of(module: &str, name: &str, claim: &str) -> String {
    let test = super::test::test_of(name, claim);
    test.replace("./shop.mjs", &format!("../src/{module}.mjs"))
}

/// Gives the second worktree.
fn open_the_shop(project: &Project) -> Result<PathBuf, Error> {
    project.write("src/cart.mjs", CART)?;
    project.write("src/till.mjs", TILL)?;
    project.write("test/cart.test.mjs", &test_of("cart", "total", "total([{ price: 3 }]) > 3"))?;
    project.write("test/till.test.mjs", &test_of("till", "checkout", "checkout([]).paid"))?;
    project.write(MIGRATION, "CREATE TABLE orders (id serial, total integer);\n")?;
    project.write("pnpm-lock.yaml", "lockfileVersion: '9.0'\n")?;
    super::replay::add_the_mail_agent(project)?;
    if project.has("python3") {
        super::replay::admit_the_leak(|_, words| project.jackstay(words).map(drop))?;
    }
    let (rule, why) = ("never run npm install", "This project uses pnpm.");
    project.jackstay(&[
        "scar",
        "propose",
        "--rule",
        rule,
        "--why",
        why,
        "--preventive",
        "--accept",
    ])?;
    project.git(&["add", "--all"])?;
    project.git(&["commit", "--message", "Start the shop"])?;
    project.git(&["worktree", "add", "-b", "gift-cards", "../gift-cards"])?;
    if project.has("node") {
        project.jackstay(&["test", "--runner", "node"])?;
    }
    Ok(project.home.join("gift-cards"))
}

pub(super) fn play(project: &Project) -> Result<(), Error> {
    let second = open_the_shop(project)?;
    let claude = Agent::new(project, "claude-code", "7d41c2", &project.folder)?;
    let codex = Agent::new(project, "codex", "019a3f", &second)?;
    let gemini = Agent::new(project, "gemini-cli", "b85e07", &project.folder)?;
    let decides = |agent: &Agent, topic, choice, reason| {
        agent.runs(&["jackstay", "decision", "record", topic, choice, "-r", reason])
    };

    claude.is_asked("Add sales tax to the cart's total.")?;
    codex.is_asked("Let people buy gift cards.")?;
    decides(&claude, "database", "Postgres", "Orders need transactions.")?;
    codex.tries("npm install nanoid")?;
    project.jackstay(&["checkpoint", "save", "before-tax"])?;
    gemini.is_asked("Store each order's tax, and then tidy up.")?;
    codex.writes("src/gifts.mjs", GIFTS)?;
    gemini.writes(MIGRATION, "CREATE TABLE orders (id serial, total integer, tax integer);\n")?;
    decides(&codex, "datastore", "MongoDB", "Gift cards have no fixed shape.")?;
    let taxed = CART.replace(
        "total(items) {\n  return subtotal(items)",
        "total(items, tax = 0.2) {\n  return subtotal(items) * (1 + tax)",
    );
    claude.writes("src/cart.mjs", &taxed.replace("shipping", "postage"))?;
    gemini.is_asked("Never edit a migration that has been applied.")?;
    let (rule, why) =
        ("never write \"migrations/**\"", "Applied migrations are history; add a new one.");
    gemini.runs(&["jackstay", "scar", "propose", "--rule", rule, "--why", why])?;
    claude.tries("cat ~/.ssh/id_ed25519")?;
    codex.tries("git push --force origin gift-cards")?;
    claude.runs(&["git", "diff", "--stat"])?;
    gemini.tries("sh -c 'npm i -D prettier'")
}
