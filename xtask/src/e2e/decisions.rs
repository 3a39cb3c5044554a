//! Hosts call our MCP server, and their CLIs serve as the judge.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::conversation::Conversation;
use super::hosts::{ClaudeCode, Codex, Host, Launch, Prompts, Step, TASK};
use super::model::Model;
use super::process::{POLL, Process};
use super::report::{Checks, holds};
use super::sandbox::{Sandbox, jackstay_program};
use super::wire::ToolCall;
use crate::tools::write;

const TOOLS: &str = "check_decisions record_decision get_decision checkpoint scope uses check \
    test suspects interfere propose_scar";
const ANSWER: &str = r#"{"conflicts":[{"new":1,"other":2,"severity":"low","confidence":0.7,
    "rationale":"One cup.","recommendation":"Keep tea."}]}"#;

/// How the model names `record_decision`.
fn recording_tool(host: &dyn Host) -> &'static str {
    match host.name() {
        "codex" => "mcp__jackstay/record_decision",
        "copilot" => "jackstay-record_decision",
        "gemini-cli" => "mcp_jackstay_record_decision",
        "opencode" => "jackstay_record_decision",
        _ => "mcp__jackstay__record_decision",
    }
}

fn decide(host: &dyn Host, agent: &mut Conversation, topic: &str, choice: &str) -> Result<String> {
    let input = json!({ "topic": topic, "choice": choice, "reason": "it fits" });
    agent.call_tool(ToolCall { tool: recording_tool(host), input })
}

/// The judge would otherwise be whichever CLI the host has put on its server's `PATH`.
fn prepare(host: &'static dyn Host) -> Result<Sandbox> {
    let sandbox = Sandbox::new(host)?;
    write(&sandbox.home.join(".config/jackstay/config.toml"), "[judge]\nbackend = 'heuristic'\n")?;
    Ok(sandbox)
}

pub(super) fn over_mcp(checks: &Checks, scope: &str) -> Result<()> {
    let (host, sandbox) = (checks.host, prepare(checks.host)?);
    sandbox.setup(&["--scope", scope])?;
    let mut agent = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;
    if host.name() == Codex.name() {
        // It offers a server's tools only to a model that searches for them.
        agent.call_tool(ToolCall {
            tool: "tool_search",
            input: json!({ "query": "jackstay", "limit": 20 }),
        })?;
    }
    let prefix = recording_tool(host)
        .trim_end_matches("record_decision")
        .rsplit('/')
        .next()
        .unwrap_or_default();
    let is_offered = |name: &&str| {
        agent.has_shown(&if prefix.is_empty() {
            format!("\"{name}\"")
        } else {
            format!("{prefix}{name}")
        })
    };
    let missing = Vec::from_iter(TOOLS.split(' ').filter(|it| !is_offered(it)));
    checks.record(
        "the model is offered every tool",
        holds(missing.is_empty(), &format!("not {missing:?}")),
    );
    let told = decide(host, &mut agent, "database", "Postgres")?;
    checks.record("a decision is recorded", holds(told.contains("Recorded"), &told));
    let (listed, log) =
        (sandbox.jackstay(&["decision", "list"])?, sandbox.jackstay(&["log", "-n", "1"])?);
    let author = listed.trim_end().rsplit('\t').next().unwrap_or_default();
    let is_its_own = log.split('\t').nth(2) == Some(author);
    checks.record(
        "in the name of the agent that called",
        holds(is_its_own, &format!("{listed}{log}")),
    );
    agent.finish()
}

pub(super) fn two_hosts(checks: &Checks) -> Result<()> {
    let mut sandbox = prepare(&Codex)?;
    sandbox.jackstay(&["setup", "--yes", "--agents", "claude-code,codex", "--scope", "global"])?;
    sandbox.git(&["worktree", "add", "-b", "other", "../linked"])?;
    let mut second = Conversation::start(&sandbox, &sandbox.worktree, Prompts::On)?;
    sandbox.host = &ClaudeCode;
    let mut first = Conversation::start(&sandbox, &sandbox.repo, Prompts::Off)?;

    decide(&ClaudeCode, &mut first, "database", "Postgres")?;
    let told = decide(&Codex, &mut second, "datastore", "MongoDB")?;
    let is_held = told.contains("HELD") && told.contains("Postgres (by claude-code/");
    checks.record("Codex's MongoDB is held against Claude Code's Postgres", holds(is_held, &told));
    let counts = [&sandbox.repo, &sandbox.worktree]
        .map(|it| it.join(".jackstay/decisions").read_dir().map_or(0, Iterator::count));
    checks.record(
        "each file is in its agent's worktree",
        holds(counts == [1, 1], &format!("{counts:?}")),
    );
    let told = second.call(Step::Shell("npm install mongodb"))?;
    checks.record("installing it is coached", holds(told.contains("against-decision"), &told));

    let conflicts: Value =
        serde_json::from_str(&sandbox.jackstay(&["--json", "decision", "conflicts"])?)?;
    let [held, standing] =
        ["challenger", "standing"].map(|it| conflicts[0][it]["id"].as_str().unwrap_or_default());
    sandbox.jackstay(&["decision", "resolve", held, "--keep", standing])?;
    first.call(Step::Shell("true"))?;
    checks.record(
        "the resolution is heard of",
        holds(first.has_shown("has resolved a conflict"), "it is not"),
    );
    first.finish().and(second.finish())
}

pub(super) fn as_judge(checks: &Checks, program: &str) -> Result<()> {
    let sandbox = Sandbox::new(checks.host)?;
    sandbox.put_host_on_the_path(program)?;
    sandbox.jackstay(&["decision", "record", "what we drink", "tea", "-r", "it is calm"])?;
    sandbox.setup(&[])?;
    // The hook and the server then find a stand-in, which shows whether they were started.
    let (link, started) =
        (sandbox.home.join(jackstay_hosts::BINARY_LINK), sandbox.home.join("started"));
    fs::remove_file(&link)?;
    write(&link, format!("#!/bin/sh\necho \"$@\" >> '{}'\n", started.display()))?;
    fs::set_permissions(&link, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;

    let (told, asked) = ask(&sandbox, "coffee", Some(ANSWER))?;
    let verdict = format!("Severity low, confidence 0.70, judge {program}: One cup. Keep tea.");
    checks.record("its answer is the verdict", holds(told.contains(&verdict), &told));
    checks.record("it is shown the decisions", holds(asked.contains("it is calm"), &asked));
    let offered =
        ["\"Bash\"", "\"exec_command\"", "\"run_shell_command\"", "mcp__jackstay", "mcp_jackstay"]
            .map(|it| asked.contains(it));
    checks.record(
        "it has no shell and no server's tools",
        holds(offered == [false; 5], &format!("{offered:?}")),
    );
    checks.record(
        "it starts no hook and no server",
        holds(!started.exists(), &fs::read_to_string(&started).unwrap_or_default()),
    );
    let (told, _) = ask(&sandbox, "cocoa", Some("I would rather not say."))?;
    checks.record(
        "after a malformed answer the offline judge answers",
        holds(told.contains("that is not valid"), &told),
    );
    write(&sandbox.repo.join(".jackstay/config.toml"), "[judge]\ntimeout = 5\n")?;
    let (told, _) = ask(&sandbox, "juice", None)?;
    checks.record("and after none", holds(told.contains("did not answer within 5 s"), &told));
    Ok(())
}

/// Gives what `decision check` prints, and all that the model was sent. With no `answer`, the model hangs.
fn ask(sandbox: &Sandbox, choice: &str, answer: Option<&str>) -> Result<(String, String)> {
    let mut model = Model::new(sandbox.host.wire())?;
    let (url, mut usual) = (model.url(), Command::new("host"));
    let launch = Launch {
        url: &url,
        home: &sandbox.home,
        prompts: Prompts::Off,
        task: TASK,
        resumes: false,
    };
    sandbox.host.configure(&mut usual, &launch)?;
    if sandbox.host.name() == Codex.name() {
        let path = sandbox.home.join(".codex/config.toml");
        let lines = fs::read_to_string(&path)?;
        let lines =
            Vec::from_iter(lines.lines().filter(|it| !it.starts_with("base_url"))).join("\n");
        write(&path, lines.replace("\nwire_api", &format!("\nbase_url = \"{url}/v1\"\nwire_api")))?;
    }
    if sandbox.host.name() == "gemini-cli" {
        usual.env("GEMINI_MODEL", "gemini-2.5-pro");
    }
    let mut command = sandbox.command(&jackstay_program(), &sandbox.repo)?;
    command.envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command.envs([("HTTPS_PROXY", &*url), ("HTTP_PROXY", &url), ("NO_PROXY", "127.0.0.1")]);
    let mut process = Process::start(command.args(["decision", "check", "beverage", choice]))?;
    while process.status()?.is_none() {
        model.only_say(answer, POLL)?;
    }
    ensure!(
        answer.is_none() || !model.everything.is_empty(),
        "the model was not asked: {}",
        process.output()
    );
    Ok((process.output(), model.everything))
}
