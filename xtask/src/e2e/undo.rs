//! The journal and `undo`, from a prompt to the one after it.

use std::fs;

use anyhow::{Context, Result, ensure};
use jackstay_journal::{Content, Entries};
use jackstay_model::Action;
use jackstay_worktree::Site;

use super::conversation::Conversation;
use super::hosts::{Codex, Host, Prompts, Step, TASK};
use super::report::Checks;
use super::sandbox::Sandbox;
use crate::tools::write;

const FILE: &str = "chapter.txt";
const TEXT: &str = "It was a dark night.\n";
const DELETION: &str = "rm -v chapter.txt";
const FAILURE: &str = "cat missing.txt";
const NOTICE: &str = "the user undid your call";

/// With the hooks that `setup` installs for `agent`, which need not be the host's own.
pub(super) fn scenario(checks: &Checks, agent: &str, scope: &str) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    write(&sandbox.repo.join(FILE), TEXT)?;
    // The guard would stop the deletion of the only copy.
    sandbox.commit()?;
    sandbox.jackstay(&["setup", "--yes", "--agents", agent, "--scope", scope])?;

    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    for step in [Step::Shell(FAILURE), Step::Read("absent.txt"), Step::Shell(DELETION)] {
        agent.call(step)?;
    }
    agent.finish()?;
    ensure!(fs::read(sandbox.repo.join(FILE)).is_err(), "the file was not deleted");
    checks.record(
        "the prompt, each call and each result are in the journal, once",
        is_recorded(&sandbox),
    );

    sandbox.jackstay(&["undo", "--yes"])?;
    checks.record("a file deleted through the shell comes back with `undo`", is_back(&sandbox));
    let agent = Conversation::resume(&sandbox, TASK)?;
    let is_told = agent.has_shown(NOTICE).then_some(()).context("no request holds the notice");
    checks.record("the model is told on its next turn", is_told);
    agent.finish()
}

fn is_back(sandbox: &Sandbox) -> Result<()> {
    let text = fs::read_to_string(sandbox.repo.join(FILE))?;
    ensure!(text == TEXT, "it holds: {text}");
    Ok(())
}

fn is_recorded(sandbox: &Sandbox) -> Result<()> {
    let env = [("HOME".to_owned(), sandbox.home.to_string_lossy().into_owned())];
    let site = Site::locate(env.into_iter().collect(), &sandbox.repo);
    let entries: Vec<_> = Entries::of(&site).map(|entry| entry.content).collect();
    // Codex does not say how a command ended.
    let verdict = |failed| (sandbox.host.name() != Codex.name()).then_some(failed);
    let ended = |entry: &Content, command: Option<&str>, word, failed| match entry {
        Content::Call { step, result: Some(result) } => {
            command.is_none_or(|it| step.call.action == Action::Shell { command: it.to_owned() })
                && result.text.contains(word)
                && result.failed == verdict(failed)
        }
        _ => false,
    };
    let is_whole = matches!(&entries[..], [deletion, read, failure, Content::Prompt(prompt)]
        if prompt.text.contains(TASK)
            && ended(failure, Some(FAILURE), "missing.txt", true)
            && ended(read, None, "", true)
            && ended(deletion, Some(DELETION), FILE, false));
    ensure!(is_whole, "newest first, the journal has: {entries:?}");
    Ok(())
}
