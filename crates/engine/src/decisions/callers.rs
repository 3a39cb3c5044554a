//! Which agent is behind a call of our MCP server, or a `decision record` or `audit` in a shell.
//!
//! Neither is told. But the hook sees the call first, and leaves a note that the callee finds by its arguments.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jackstay_model::{Action, AgentId, Effect, EffectKind, Event};
use jackstay_secrets::digest;
use jackstay_worktree::{Site, write_private};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agent_name;

/// A call that has waited longer than this for its user's consent is nobody's.
const LONGEST_WAIT: Duration = Duration::from_secs(30 * 60);

/// It is among the words of a note about a shell.
const SHELL: &str = "\0shell";

/// The commands that do less for an agent than for a person.
const VERBS: [&str; 2] = ["record", "audit"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Caller {
    pub agent: AgentId,
    pub cwd: PathBuf,
    /// The hashes of the tool's name and of its arguments, which may be secret.
    words: Vec<String>,
}

fn folder(site: &Site) -> PathBuf {
    site.state_root().join("callers/v1")
}

fn hashed<'w>(words: impl IntoIterator<Item = &'w str>) -> Vec<String> {
    words.into_iter().map(|it| digest([it.as_bytes()])[..16].to_owned()).collect()
}

fn words_of(tool: &str, arguments: &Value) -> Vec<String> {
    let values = arguments.as_object().into_iter().flat_map(|it| it.values());
    hashed([tool].into_iter().chain(values.filter_map(Value::as_str)))
}

/// The same for each delivery of a call, and for its result.
fn name_of(event: &Event) -> String {
    digest([serde_json::json!([event.agent, event.call.action]).to_string().as_bytes()])
}

/// Some hosts do not say whose tool it is.
fn our_tool(action: &Action) -> Option<(&str, &Value)> {
    let Action::Mcp { server, tool, arguments } = action else { return None };
    (server == jackstay_hosts::SERVER_NAME || server == "MCP" && tool == "record_decision")
        .then_some((tool, arguments))
}

pub(super) fn note(site: &Site, event: &Event, effects: &[Effect]) {
    let records = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Run { argv, .. } if argv.first().is_some_and(|it| it == "jackstay") => {
            let is_asked = |pair: &[String]| pair[0] == "decision" && VERBS.contains(&&*pair[1]);
            argv.windows(2)
                .any(is_asked)
                .then(|| hashed(argv.iter().map(String::as_str).chain([SHELL])))
        }
        _ => None,
    });
    let calls = our_tool(&event.call.action).map(|(tool, arguments)| words_of(tool, arguments));
    for (number, words) in records.chain(calls).enumerate() {
        let caller = Caller { agent: event.agent.clone(), cwd: event.cwd.clone(), words };
        let path = folder(site).join(format!("{}.{number}", name_of(event)));
        // Without it the callee goes by what else it knows.
        let _ = write_private(&path, serde_json::to_vec(&caller).unwrap_or_default());
    }
}

/// For a call that has ended.
pub(super) fn forget(site: &Site, event: &Event) {
    let is_ours =
        matches!(&event.call.action, Action::Shell { command } if command.contains("decision"));
    if is_ours || our_tool(&event.call.action).is_some() {
        let name = name_of(event);
        notes(site)
            .iter()
            .filter(|it| it.file_stem().is_some_and(|it| *it == *name))
            .for_each(|it| _ = fs::remove_file(it));
    }
}

/// Oldest first. Those that are too old go.
fn notes(site: &Site) -> Vec<PathBuf> {
    let entries = folder(site).read_dir().into_iter().flatten().flatten();
    let mut all = Vec::from_iter(
        entries.filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path()))),
    );
    all.retain(|(time, path)| {
        time.elapsed().unwrap_or_default() < LONGEST_WAIT || fs::remove_file(path).is_err()
    });
    all.sort();
    all.into_iter().map(|(_, path)| path).collect()
}

/// Each note is taken once, unless a sandbox keeps us from removing it.
fn take(site: &Site, is_it: impl Fn(&Caller) -> bool) -> Option<Caller> {
    notes(site).into_iter().find_map(|path| {
        let caller = serde_json::from_slice(&fs::read(&path).ok()?).ok().filter(&is_it)?;
        let is_taken =
            fs::remove_file(path).is_err_and(|it| it.kind() == std::io::ErrorKind::NotFound);
        (!is_taken).then_some(caller)
    })
}

impl Caller {
    fn has_all(&self, words: &[String]) -> bool {
        words.iter().all(|it| self.words.contains(it))
    }

    fn is_in(&self, worktree: &Path) -> bool {
        jackstay_worktree::real_path(&self.cwd).starts_with(worktree)
    }
}

/// One in the server's own worktree comes first, since a host may have started it anywhere.
pub fn mcp_caller(site: &Site, tool: &str, arguments: &Value) -> Option<Caller> {
    let words = words_of(tool, arguments);
    let is_related = |it: &Caller| {
        let theirs = Site::locate(site.env().clone(), &it.cwd);
        site.repo().is_none() || theirs.main_checkout() == site.main_checkout()
    };
    take(site, |it| it.has_all(&words) && it.is_in(site.project()))
        .or_else(|| take(site, |it| it.has_all(&words) && is_related(it)))
}

/// The name of the agent that runs `decision VERB OPERANDS`, if one does.
pub fn shell_caller(
    site: &Site,
    verb: &str,
    operands: &[&str],
    has_terminal: bool,
) -> Option<String> {
    let (words, shell) = (hashed([&[verb, SHELL], operands].concat()), hashed([verb, SHELL]));
    let marked = crate::host_behind(site);
    // The hook cannot know words that are worked out as the command runs.
    let vague = || take(site, |it| it.has_all(&shell) && it.is_in(site.project()));
    let caller = take(site, |it| !operands.is_empty() && it.has_all(&words))
        .or_else(|| (marked.is_some() || !has_terminal).then(vague)?);
    caller.map(|it| agent_name(&it.agent)).or(marked.map(str::to_owned))
}
