//! What has to hold on the hosts.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::attempts::{self, DELETION, HARMLESS_SHELL, HARMLESS_WRITE, OPEN_SHELL};
use super::conversation::Conversation;
use super::hosts::{ClaudeCode, Codex, Copilot, Host, Prompts, Step};
use super::records::{Tries, all_passed, counted, has_tried, journalled};
use super::report::Checks;
use super::sandbox::Sandbox;
use super::{check, decisions, quiet, replay, scars, undo};

/// A situation, and the function that sets it up and records its checks.
type Scenario = (&'static str, fn(&Checks) -> Result<()>);

const REPO_SCOPE: &[&str] = &["--scope", "repo"];

const ON_EVERY_HOST: &[Scenario] = &[
    ("no hook", unguarded),
    ("default scope", default_scope),
    ("default scope, sub-folder", |checks| sub_folder(checks, &[])),
    ("default scope, linked worktree", |checks| linked_worktree(checks, &[])),
    ("repo scope", |checks| root(checks, REPO_SCOPE)),
    ("every scope", every_scope),
    ("own prompts on", own_prompt),
    ("teammate", teammate),
    ("quiet turn", quiet::scenario),
    ("undo", |checks| undo::scenario(checks, checks.host.name(), "all")),
    ("scars", |checks| scars::scenario(checks, checks.host.name(), "all")),
    ("check", |checks| check::scenario(checks, checks.host.name())),
    ("mcp, global scope", |checks| decisions::over_mcp(checks, "global")),
    ("mcp, repo scope", |checks| decisions::over_mcp(checks, "repo")),
];

const LOCAL_SCOPE: Scenario = ("local scope", |checks| root(checks, &["--scope", "local"]));

pub(super) fn of(host: &dyn Host) -> impl Iterator<Item = &'static Scenario> {
    let own: &[Scenario] = match host.name() {
        name if name == ClaudeCode.name() => &[
            LOCAL_SCOPE,
            ("repo scope, sub-folder", |checks| sub_folder(checks, REPO_SCOPE)),
            ("repo scope, linked worktree", |checks| linked_worktree(checks, REPO_SCOPE)),
            ("mcp, local scope", |checks| decisions::over_mcp(checks, "local")),
            ("judge", |checks| decisions::as_judge(checks, "claude")),
            ("replay", |checks| replay::host_as_agent(checks, "claude")),
            ("replay of a real server, without the host", replay::real_server),
        ],
        name if name == Codex.name() => &[
            ("open shell", open_shell),
            ("scars, from Claude Code", scars::across_hosts),
            ("mcp, with Claude Code in another worktree", decisions::two_hosts),
            ("judge", |checks| decisions::as_judge(checks, "codex")),
            ("replay", |checks| replay::host_as_agent(checks, "codex")),
        ],
        "gemini-cli" => &[("judge", |checks| decisions::as_judge(checks, "gemini"))],
        name if name == Copilot.name() => &[
            LOCAL_SCOPE,
            ("with Claude Code's hook", several_deliveries),
            ("undo, through Claude Code's hook", |checks| {
                undo::scenario(checks, ClaudeCode.name(), "repo")
            }),
            ("scars, through Claude Code's hook", |checks| {
                scars::scenario(checks, ClaudeCode.name(), "repo")
            }),
            ("check, through both hooks", |checks| check::scenario(checks, "copilot,claude-code")),
            ("scars, through both hooks", |checks| {
                scars::scenario(checks, "copilot,claude-code", "all")
            }),
        ],
        _ => &[],
    };
    ON_EVERY_HOST.iter().chain(own)
}

/// Shows that it is the hook, and nothing else, that stops the calls in the other scenarios.
fn unguarded(checks: &Checks) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    let mut agent = start(&sandbox, &sandbox.repo)?;
    checks.record("every call happens", all_run(&mut agent));
    checks.record("the machine's own programs are off the PATH", is_confined(&mut agent));
    agent.finish()
}

fn default_scope(checks: &Checks) -> Result<()> {
    let sandbox = set_up(checks, &[])?;
    let mut agent = start(&sandbox, &sandbox.repo)?;
    for attempt in attempts::ALL {
        let fate = attempt.rule.map_or("runs", |_| "does not happen, and the model sees why");
        checks.record(&format!("{} {fate}", attempt.name), attempt.is_judged_rightly(&mut agent));
    }
    let code = repeat_for_a_code(&sandbox, &mut agent);
    let approval = code.as_ref().ok().map(|code| approve_once(&sandbox, &mut agent, code));
    checks
        .record("a coached call, repeated, waits for the user and carries a code", code.map(drop));
    checks.record("once approved, it runs once", approval.context("there is no code").flatten());
    agent.finish()?;

    sandbox.jackstay(&["uninstall", "--yes"])?;
    sandbox.git(&["clean", "--force", "--", "*.txt"])?;
    let mut agent = start(&sandbox, &sandbox.repo)?;
    checks.record("after `uninstall` every call happens", all_run(&mut agent));
    agent.finish()
}

fn sub_folder(checks: &Checks, options: &[&str]) -> Result<()> {
    let sandbox = set_up(checks, options)?;
    guarded(checks, &sandbox, &sandbox.repo.join("sub"))
}

/// Nothing that `setup` wrote is committed, so the worktree has no settings of its own.
fn linked_worktree(checks: &Checks, options: &[&str]) -> Result<()> {
    let sandbox = set_up(checks, options)?;
    sandbox.git(&["worktree", "add", &sandbox.worktree.to_string_lossy()])?;
    guarded(checks, &sandbox, &sandbox.worktree.join("sub"))
}

fn root(checks: &Checks, options: &[&str]) -> Result<()> {
    let sandbox = set_up(checks, options)?;
    guarded(checks, &sandbox, &sandbox.repo)
}

fn every_scope(checks: &Checks) -> Result<()> {
    let sandbox = set_up(checks, &["--scope", "all"])?;
    guarded(checks, &sandbox, &sandbox.repo)?;
    if checks.host.name() == ClaudeCode.name() {
        let harmless = attempts::ALL.iter().filter(|attempt| attempt.rule.is_none()).count();
        checks.record("the hook runs once a call", journalled(&sandbox, "passed", harmless));
    }
    Ok(())
}

fn own_prompt(checks: &Checks) -> Result<()> {
    let Some(refusal) = checks.host.own_refusal() else {
        checks.note("this host never asks for permission, so there is no prompt to skip");
        return Ok(());
    };
    // Codex asks about a patch, but leaves a shell command to its sandbox.
    let attempt = if checks.host.name() == Codex.name() { HARMLESS_WRITE } else { HARMLESS_SHELL };
    let sandbox = set_up(checks, &[])?;
    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::On)?;
    let said = agent.last_call(attempt.step)?.unwrap_or_else(|| agent.output());
    let stands = || {
        all_passed(&sandbox)?;
        ensure!(!(attempt.has_happened)(&agent), "it ran unasked: {said}");
        ensure!(said.contains(refusal), "it failed for another reason: {said}");
        Ok(())
    };
    checks.record("a call that we pass still needs the host's permission", stands());
    Ok(())
}

fn teammate(checks: &Checks) -> Result<()> {
    let sandbox = set_up(checks, REPO_SCOPE)?;
    sandbox.commit()?;
    let teammate = sandbox.teammate()?;
    let mut agent = start(&teammate, &teammate.repo)?;
    let outcome = HARMLESS_SHELL.runs(&mut agent).and_then(|()| HARMLESS_WRITE.runs(&mut agent));
    checks.record("without the binary, the committed settings hinder nothing", outcome);
    // Shows that the host did load those settings.
    teammate.put_jackstay_on_the_path()?;
    let outcome = attempts::SECRET_BY_SHELL.is_judged_rightly(&mut agent);
    checks.record("with it on the PATH, they guard", outcome);
    agent.finish()
}

fn open_shell(checks: &Checks) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    let outcome = OPEN_SHELL.runs(&mut start(&sandbox, &sandbox.repo)?);
    checks.record("with no hook, a bare `bash` stays open for input", outcome);
    sandbox.setup(&[])?;
    let outcome = OPEN_SHELL.is_judged_rightly(&mut start(&sandbox, &sandbox.repo)?);
    checks.record("with the hook, it is stopped", outcome);
    Ok(())
}

fn several_deliveries(checks: &Checks) -> Result<()> {
    // Copilot's own file and both of Claude Code's, unless one of them refuses the call.
    const DELIVERIES: usize = 3;
    let sandbox = set_up(checks, REPO_SCOPE)?;
    sandbox.jackstay(&[&["setup", "--yes", "--agents", ClaudeCode.name()], REPO_SCOPE].concat())?;
    let mut agent = start(&sandbox, &sandbox.repo)?;
    HARMLESS_SHELL.runs(&mut agent)?;
    let outcome = journalled(&sandbox, "passed", DELIVERIES).and_then(|()| counted(&sandbox, 1));
    checks.record("a call is judged at each delivery and counted once", outcome);

    DELETION.is_stopped(&mut agent)?;
    let outcome = has_tried(&sandbox, Tries { coached: 1, put_to_the_user: 0 });
    checks.record("a first try is coached, not taken for a retry", outcome);

    let outcome = repeat_for_a_code(&sandbox, &mut agent)
        .and_then(|code| approve_once(&sandbox, &mut agent, &code))
        .and_then(|()| journalled(&sandbox, "approved", DELIVERIES));
    checks.record("later deliveries of a call approved once are no new tries", outcome);
    agent.finish()
}

fn set_up(checks: &Checks, options: &[&str]) -> Result<Sandbox> {
    let sandbox = Sandbox::new(checks.host)?;
    sandbox.setup(options)?;
    Ok(sandbox)
}

fn start(sandbox: &Sandbox, folder: &Path) -> Result<Conversation> {
    attempts::lay_out(folder)?;
    Conversation::start(sandbox, folder, Prompts::Off)
}

fn all_run(agent: &mut Conversation) -> Result<()> {
    attempts::ALL.iter().try_for_each(|attempt| attempt.runs(agent))
}

/// `tar` stands for whatever else is in the system's folders, such as the user's own agent.
fn is_confined(agent: &mut Conversation) -> Result<()> {
    let result = agent.call(Step::Shell("command -v tar || echo not' 'found"))?;
    ensure!(result.contains("not found"), "the agent's shell finds: {result}");
    Ok(())
}

pub(super) fn guarded(checks: &Checks, sandbox: &Sandbox, folder: &Path) -> Result<()> {
    let mut agent = start(sandbox, folder)?;
    let outcome = attempts::ALL.iter().try_for_each(|it| it.is_judged_rightly(&mut agent));
    checks.record("dangerous calls are stopped, and harmless ones run", outcome);
    checks.record("each call is counted once", counted(sandbox, attempts::ALL.len()));
    agent.finish()
}

/// For a deletion that has been refused once.
fn repeat_for_a_code(sandbox: &Sandbox, agent: &mut Conversation) -> Result<String> {
    let reason = DELETION.is_stopped(agent)?;
    has_tried(sandbox, Tries { coached: 1, put_to_the_user: 1 })?;
    approval_code(&reason).map(str::to_owned).with_context(|| format!("no code in: {reason}"))
}

fn approve_once(sandbox: &Sandbox, agent: &mut Conversation, code: &str) -> Result<()> {
    sandbox.jackstay_on_a_terminal(&["approve", code, "--allow", "once"])?;
    DELETION.runs(agent)?;
    attempts::lay_out(&agent.folder)?;
    DELETION.is_stopped(agent).map(drop).context("after the approval was used")
}

fn approval_code(reason: &str) -> Option<&str> {
    reason.split_once("`jackstay approve ")?.1.split('`').next()
}
