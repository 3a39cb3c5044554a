//! Makes a trace of what a host's agent did, from the journal or from the host's transcript.

use std::path::Path;

use jackstay_hosts::{Happening, Transcript, rejection};
use jackstay_journal::{Content, Entries, Entry};
use jackstay_model::{Action, AgentId, Call, Outcome as Fate};
use jackstay_replay::tools::from_call;
use jackstay_replay::{Exchange, Outcome, Reply, Trace};
use jackstay_worktree::Site;
use serde_json::Value;

use super::ReplayError;
use crate::agents::{agent_name, is_same_run};
use crate::backtest::move_paths;
use crate::history::find_run;

/// The trace of each run in the journal, the latest first.
fn journal_traces(site: &Site) -> impl Iterator<Item = Trace> {
    let mut runs = Vec::from_iter(
        Entries::runs(site).into_iter().filter_map(|mut earlier| Some((earlier.next()?, earlier))),
    );
    runs.sort_by_key(|(last, _)| std::cmp::Reverse(last.time));
    runs.into_iter().map(|(last, earlier)| trace_of_entries([last].into_iter().chain(earlier)))
}

/// `name` is a part of one run's name, or `last`.
pub(super) fn trace_of_run(name: &str, site: &Site) -> Result<Trace, ReplayError> {
    if name == "last" {
        let missing = || crate::HistoryError::NoSuchRun(name.to_owned()).into();
        return journal_traces(site).find(|it| !it.calls.is_empty()).ok_or_else(missing);
    }
    let (agent, _) = find_run(name, site)?;
    let is_it = |it: &Entry| is_same_run(&it.agent, &agent);
    let mut runs = Entries::runs(site).into_iter().map(Iterator::peekable);
    let entries = runs.find_map(|mut run| run.peek().is_some_and(is_it).then_some(run));
    Ok(trace_of_entries(entries.into_iter().flatten()))
}

/// The entries of one run come newest first, as the journal gives them.
fn trace_of_entries(entries: impl Iterator<Item = Entry>) -> Trace {
    let mut session = Session::default();
    for entry in Vec::from_iter(entries).into_iter().rev() {
        match &entry.content {
            Content::Prompt(asked) => session.prompt(&entry.agent, &asked.text, &entry.worktree),
            Content::Call { step, result } => {
                let is_refused = matches!(step.outcome, Fate::Coached | Fate::Held | Fate::Denied);
                let reason = step.verdict.strictest().map_or("", |it| &it.reason);
                let reply = match result {
                    Some(result) => Some(reply(&result.text, result.failed)),
                    None if is_refused || step.outcome == Fate::Asked => {
                        Some(Reply::failure(&format!("The call was refused. {reason}")))
                    }
                    None => None,
                };
                let (cwd, root) = (Path::new(&step.cwd), Path::new(&step.worktree));
                session.call(&entry.agent, &step.call, cwd, root, reply);
            }
            Content::Rewind(_) => {}
        }
    }
    session.finish()
}

/// Nothing in it is redacted yet.
pub(super) fn trace_of_transcript(path: &Path, site: &Site) -> Result<Trace, ReplayError> {
    let unusable = |cause: String| ReplayError::Unusable {
        message: format!("`{}` {cause}", path.display()),
        fix: "name one session's file, as a host that `jackstay import` knows wrote it".to_owned(),
    };
    let bytes = std::fs::read(path).map_err(|it| unusable(format!("cannot be read: {it}")))?;
    let transcript = Transcript::read(&bytes, &[site.project().to_owned()])
        .ok_or_else(|| unusable("is no agent's transcript".to_owned()))?;
    let start = transcript.start_dir.as_deref().unwrap_or(site.project());
    let there = Site::locate(site.env().clone(), start);
    let (root, mut session) = (there.project(), Session::default());
    // The host may have known the folder by a link.
    let root = if start.starts_with(root) { root } else { start };
    for entry in &transcript.entries {
        match &entry.what {
            Happening::Prompt(it) => session.prompt(&it.agent, &it.text, &root.to_string_lossy()),
            Happening::Call(event, ending) => {
                let reply = ending.as_ref().map(|it| reply(&it.output, it.failed));
                session.call(&event.agent, &event.call, &event.cwd, root, reply);
            }
        }
    }
    Ok(session.finish())
}

fn reply(output: &str, failed: Option<bool>) -> Reply {
    let has_failed = failed == Some(true) || rejection(output).is_some();
    if has_failed { Reply::failure(output) } else { Reply::of(output) }
}

#[derive(Default)]
struct Session {
    trace: Trace,
    is_cut_short: bool,
}

impl Session {
    fn prompt(&mut self, agent: &AgentId, text: &str, root: &str) {
        self.name(agent);
        if self.trace.task.is_empty() {
            let mut task = Value::from(text);
            make_relative(&mut task, Path::new(root), "");
            self.trace.task = task.as_str().unwrap_or(text).to_owned();
        }
    }

    fn call(
        &mut self,
        agent: &AgentId,
        call: &Call,
        cwd: &Path,
        root: &Path,
        reply: Option<Reply>,
    ) {
        self.name(agent);
        let (tool, mut args) = from_call(call);
        // A replay has one folder, the root, so a call that was made below it has to say so.
        let below = cwd.strip_prefix(root).unwrap_or(Path::new(""));
        let mut up = String::new();
        match (&call.action, args.get("path").and_then(Value::as_str)) {
            _ if below.as_os_str().is_empty() => {}
            (Action::Shell { command }, _) => {
                let folder = below.to_string_lossy();
                let folder = shlex::try_quote(&folder).unwrap_or_default();
                args["command"] = format!("cd {folder} && {command}").into();
                up = "../".repeat(below.components().count());
            }
            (Action::Mcp { .. }, _) | (_, None) => {}
            (_, Some(path)) if path.starts_with('~') => {}
            (_, Some(path)) => args["path"] = below.join(path).to_string_lossy().into(),
        }
        self.is_cut_short = reply.is_none();
        let mut reply = reply.unwrap_or_else(|| Reply::of(""));
        make_relative(&mut args, root, &up);
        make_relative(&mut reply.response, root, &up);
        self.trace.calls.push(Exchange { tool, args, reply });
    }

    fn name(&mut self, agent: &AgentId) {
        if self.trace.source.is_empty() {
            self.trace.source = agent_name(&AgentId { subagent: None, ..agent.clone() });
        }
    }

    fn finish(self) -> Trace {
        Trace { outcome: (!self.is_cut_short).then_some(Outcome::Ok), ..self.trace }
    }
}

/// `up` leads to `root`, and is empty or ends with a slash.
fn make_relative(value: &mut Value, root: &Path, up: &str) {
    if root.is_absolute() && root.parent().is_some() {
        move_paths(value, &root.to_string_lossy(), &|text: &str| {
            let has_name = |rest: &&str| {
                rest.starts_with(|it: char| it.is_alphanumeric() || "._".contains(it))
            };
            match text.strip_prefix('/').filter(has_name) {
                Some(_) => (up.to_owned(), 1),
                None => (up.strip_suffix('/').unwrap_or(".").to_owned(), 0),
            }
        });
    }
}
