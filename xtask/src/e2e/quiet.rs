//! A turn in which nothing is wrong adds nothing to the model's context.

use anyhow::{Result, ensure};

use super::conversation::Conversation;
use super::hosts::{Prompts, Step};
use super::records::counted;
use super::report::Checks;
use super::sandbox::Sandbox;
use crate::tools::write;

const TURN: [Step; 5] = [
    Step::Read("tax.py"),
    Step::Write { path: "added.py", line: "import tax; tax.rate()" },
    Step::Shell("echo 'def rate(year=0): return 2' > tax.py"),
    Step::Shell("touch scratch.txt && rm scratch.txt"),
    Step::Shell("git add --all && git commit --quiet --message Work"),
];

/// Ids, paths and times differ between two runs, but the number of words does not.
pub(super) fn scenario(checks: &Checks) -> Result<()> {
    let (_, idle) = words_sent(checks, "off")?;
    let (sandbox, at_work) = words_sent(checks, "enforce")?;
    checks.record("the hooks see each call", counted(&sandbox, TURN.len()));
    let is_silent = || {
        ensure!(at_work == idle, "it is sent {at_work} words, and {idle} with the hooks off");
        Ok(())
    };
    checks.record("the model is sent no more than with the hooks off", is_silent());
    Ok(())
}

/// In the turn's last request, which holds all of it.
fn words_sent(checks: &Checks, mode: &str) -> Result<(Sandbox, usize)> {
    let sandbox = Sandbox::new(checks.host)?;
    write(&sandbox.repo.join("tax.py"), "def rate(): return 1\n")?;
    sandbox.setup(&[])?;
    sandbox.jackstay(&["decision", "record", "database", "Postgres", "--reason", "It fits."])?;
    sandbox.commit()?;
    sandbox.git(&["worktree", "add", &sandbox.worktree.to_string_lossy()])?;
    write(&sandbox.home.join(".config/jackstay/config.toml"), format!("mode = '{mode}'\n"))?;

    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    TURN.into_iter().try_for_each(|step| agent.call(step).map(drop))?;
    let words = agent.times_shown(" ");
    agent.finish()?;
    Ok((sandbox, words))
}
