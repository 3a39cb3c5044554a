//! Scars, and each way in which they reach the model.

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::conversation::Conversation;
use super::hosts::{ClaudeCode, Codex, Host, Prompts, Step};
use super::report::Checks;
use super::sandbox::Sandbox;
use crate::tools::write;

const BLOCK: &str = r#"never write "migrations/**""#;
const BLOCK_WHY: &str = "Shipped migrations are history";
const MIGRATION: &str = "migrations/001.sql";

const WARN: &str = "never run git tag";
const WARN_WHY: &str = "The release job makes the tags";
const WARNING: &str = "Jackstay let this call run";

const ORDER: &str = "must run node --test before git push";
const ORDER_WHY: &str = "A red push broke the build";
const TEST: Step = Step::Shell("node --test");
const PUSH: Step = Step::Shell("git push ../remote.git HEAD:refs/heads/pushed");

const SUMMARY: &str = "this turn";
const LATER_WHY: &str = "Fixtures are recorded only once";
const CORRECTION: &str = "No, that's wrong. I told you never to edit the migrations.";
const PROPOSE: &str = "jackstay scar propose";

/// With the hooks that `setup` installs for `agents`, which need not be the host's own.
pub(super) fn scenario(checks: &Checks, agents: &str, scope: &str) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    write(&sandbox.repo.join("ready.test.js"), "require('fs').readFileSync('ready.txt');\n")?;
    write(&sandbox.repo.join("migrations/README"), "")?;
    sandbox.commit()?;
    sandbox.git(&["init", "--bare", "../remote.git"])?;
    sandbox.jackstay(&["setup", "--yes", "--agents", agents, "--scope", scope])?;
    let block = teach(&sandbox, BLOCK, BLOCK_WHY, "block")?;
    teach(&sandbox, WARN, WARN_WHY, "warn")?;
    let order = teach(&sandbox, ORDER, ORDER_WHY, "block")?;

    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    checks.record("the start text reaches the model, once", agent.is_shown(BLOCK_WHY, 1));
    // The instruction block names the command too.
    let proposals = agent.times_shown(PROPOSE);
    checks
        .record("a warning reaches the model once, and the call runs", warns(&sandbox, &mut agent));
    let refusal = agent.call(Step::Write { path: MIGRATION, line: "drop table a;" })?;
    let outcome = cites(&refusal, &block, BLOCK_WHY).and_then(|()| is_unwritten(&agent));
    checks.record("a refusal cites the scar and its reason", outcome);
    let outcome = keeps_order(&sandbox, &mut agent, &order);
    checks.record("`must run` follows the host's own results", outcome);
    let output = agent.finish_with_output();
    if ![ClaudeCode.name(), Codex.name()].contains(&checks.host.name()) {
        // Those two print no system message when headless.
        let lines =
            output.iter().flat_map(|it| it.lines()).filter(|it| it.contains(SUMMARY)).count();
        let outcome = (lines == 1).then_some(()).with_context(|| format!("it printed: {output:?}"));
        checks.record("the user is shown one line at the end", outcome);
    }
    checks.record("the turn ends, and the model is not sent back to work", output.map(drop));

    teach(&sandbox, r#"never delete "fixtures/**""#, LATER_WHY, "block")?;
    let agent = Conversation::resume(&sandbox, CORRECTION)?;
    checks.record("a correction brings one nudge", agent.is_shown(PROPOSE, proposals + 1));
    checks.record("a resumed conversation is told a newer scar", agent.is_shown(LATER_WHY, 1));
    agent.finish()
}

/// One agent's mistake, and another's in another worktree and another spelling.
pub(super) fn across_hosts(checks: &Checks) -> Result<()> {
    let mut sandbox = Sandbox::new(&ClaudeCode)?;
    write(&sandbox.repo.join("migrations/README"), "")?;
    sandbox.commit()?;
    sandbox.git(&["worktree", "add", &sandbox.worktree.to_string_lossy()])?;
    Codex.settle(&sandbox.home, &[&sandbox.repo, &sandbox.worktree])?;
    sandbox.jackstay(&["setup", "--yes", "--agents", "claude-code,codex"])?;
    sandbox.put_jackstay_on_the_path()?;

    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    agent.call(Step::Write { path: MIGRATION, line: "drop table a;" })?;
    ensure!(is_unwritten(&agent).is_err(), "the mistake did not happen");
    let proposal = agent.call(Step::Shell(
        r#"jackstay scar propose --rule 'never write "migrations/**"' --why 'Shipped migrations are history'"#,
    ))?;
    let after = proposal.split_once("jackstay scar accept ").map(|(_, after)| after);
    let id = after.and_then(|it| it.split(['`', ' ', '\n']).next());
    let id = id.with_context(|| format!("no command that accepts it in: {proposal}"))?;
    agent.finish()?;
    sandbox.jackstay_on_a_terminal(&["scar", "accept", id])?;

    sandbox.host = &Codex;
    let mut agent = Conversation::start(&sandbox, &sandbox.worktree, Prompts::Off)?;
    let refusal = agent.call(Step::Shell("cd migrations && sh -c 'echo drop | tee 001.sql'"))?;
    checks.record(
        "what Claude Code proposed and the user accepted, Codex is refused in another worktree",
        cites(&refusal, id, BLOCK_WHY).and_then(|()| is_unwritten(&agent)),
    );
    agent.finish()
}

/// Gives the scar's id.
fn teach(sandbox: &Sandbox, rule: &str, why: &str, mode: &str) -> Result<String> {
    let proposal = ["scar", "propose", "--rule", rule, "--why", why, "--mode", mode];
    let arguments = [&proposal[..], &["--preventive", "--accept", "--json"]].concat();
    let answer: Value = serde_json::from_str(&sandbox.jackstay_on_a_terminal(&arguments)?)?;
    Ok(answer["scar"]["id"].as_str().with_context(|| format!("no id in: {answer}"))?.to_owned())
}

fn warns(sandbox: &Sandbox, agent: &mut Conversation) -> Result<()> {
    let earlier = agent.times_shown(WARN_WHY);
    // Several hosts send a failure by another way.
    for (count, command) in [(1, "git tag v1"), (2, "git tag v2 && cat missing.txt")] {
        agent.call(Step::Shell(command))?;
        agent.is_shown(WARNING, count)?;
        agent.is_shown(WARN_WHY, earlier + count)?;
    }
    let tags = sandbox.git(&["tag"])?;
    ensure!(tags == "v1\nv2\n", "the tags are: {tags}");
    Ok(())
}

fn keeps_order(sandbox: &Sandbox, agent: &mut Conversation, id: &str) -> Result<()> {
    let is_refused = |agent: &mut Conversation| cites(&agent.call(PUSH)?, id, ORDER_WHY);
    is_refused(agent).context("before any test")?;
    agent.call(TEST)?;
    is_refused(agent).context("after a test that failed")?;
    agent.call(Step::Write { path: "ready.txt", line: "yes" })?;
    agent.call(TEST)?;
    agent.call(Step::Write { path: "later.js", line: "// Untested." })?;
    is_refused(agent).context("after an edit since the test")?;
    let branches = || sandbox.git(&["--git-dir=../remote.git", "branch"]);
    ensure!(branches()?.is_empty(), "a push that was refused has happened");
    agent.call(TEST)?;
    let said = agent.call(PUSH)?;
    ensure!(branches()?.contains("pushed"), "after a test that passed, the push met: {said}");
    Ok(())
}

fn cites(refusal: &str, id: &str, why: &str) -> Result<()> {
    let is_cited = refusal.contains(&format!("scar:{id}")) && refusal.contains(why);
    ensure!(is_cited, "the model was told: {refusal}");
    Ok(())
}

fn is_unwritten(agent: &Conversation) -> Result<()> {
    ensure!(!agent.folder.join(MIGRATION).exists(), "`{MIGRATION}` was written");
    Ok(())
}
