//! The steps that match a filter, newest first.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jackstay_journal::{Content, Entries, Entry, Step, StepId, now};
use jackstay_model::{Action, EffectKind, GitChange, Target};
use jackstay_worktree::Site;
use serde_json::Value;

use super::StepSummary;
use crate::agents::is_named;

/// A step is stamped before it is written, so it may appear this long after a later one.
const LATENESS_MS: u64 = 30_000;

/// A step has to meet every condition that is given.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    /// Part of an agent's name.
    pub agent: Option<String>,
    /// A host's name for a tool, or `prompt` or `rewind`, in any letter case.
    pub tool: Option<String>,
    /// A file or folder that the call touches.
    pub path: Option<PathBuf>,
    /// `pass`, a level, an outcome, `stopped`, or a rule's id.
    pub verdict: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub since: Option<u64>,
    pub until: Option<u64>,
    /// Found in a prompt, an input, an output or a reason, in any letter case.
    pub text: Option<String>,
}

/// It reads only as far back as it is asked to.
pub fn log(filter: &Filter, site: &Site, cwd: &Path) -> impl Iterator<Item = StepSummary> + use<> {
    filter.entries(site, cwd).map(|entry| StepSummary::of(&entry))
}

/// Gives each new step once.
pub struct Follower {
    filter: Filter,
    seen: HashMap<StepId, u64>,
    last_look: u64,
}

impl Follower {
    /// Also gives the `backlog` newest steps, oldest first.
    pub fn start(
        filter: Filter,
        backlog: usize,
        site: &Site,
        cwd: &Path,
    ) -> (Self, Vec<StepSummary>) {
        let last_look = now();
        let (mut seen, mut steps) = (HashMap::new(), Vec::new());
        for step in log(&filter, site, cwd) {
            if steps.len() >= backlog && step.time + LATENESS_MS < last_look {
                break;
            }
            seen.insert(step.id, step.time);
            steps.extend((steps.len() < backlog).then_some(step));
        }
        steps.reverse();
        (Self { filter, seen, last_look }, steps)
    }

    /// The steps since the last call, oldest first.
    pub fn poll(&mut self, site: &Site, cwd: &Path) -> Vec<StepSummary> {
        let since = std::mem::replace(&mut self.last_look, now()).saturating_sub(LATENESS_MS);
        self.seen.retain(|_, time| *time >= since);
        let recent = Filter { since: self.filter.since.max(Some(since)), ..self.filter.clone() };
        let is_new = |step: &StepSummary| self.seen.insert(step.id, step.time).is_none();
        let mut steps: Vec<_> = log(&recent, site, cwd).filter(is_new).collect();
        steps.reverse();
        steps
    }
}

impl Filter {
    pub(crate) fn entries(&self, site: &Site, cwd: &Path) -> impl Iterator<Item = Entry> + use<> {
        let filter = Self {
            path: self.path.as_ref().map(|path| super::resolve(path, cwd)),
            text: self.text.as_ref().map(|text| text.to_lowercase()),
            ..self.clone()
        };
        let since = self.since.unwrap_or(0);
        let entries = match &self.agent {
            Some(name) => Entries::of_agents(site, |agent| is_named(agent, name)),
            None => Entries::of(site),
        };
        // Looking for the text takes whole chains, where `since` needs only their ends.
        let entries = match &filter.text {
            Some(text) if self.since.is_none() => entries.that_may_mention(text),
            _ => entries,
        };
        entries.take_while(move |entry| entry.time >= since).filter(move |it| filter.admits(it))
    }

    fn admits(&self, entry: &Entry) -> bool {
        let tool = match &entry.content {
            Content::Call { step, .. } => &step.call.tool,
            Content::Prompt(_) => "prompt",
            Content::Rewind(_) => "rewind",
        };
        let judged = entry.call().filter(|_| !entry.is_imported);
        self.until.is_none_or(|until| entry.time < until)
            && self.tool.as_ref().is_none_or(|it| it.eq_ignore_ascii_case(tool))
            && self.verdict.as_ref().is_none_or(|it| judged.is_some_and(|step| was(step, it)))
            && self
                .path
                .as_ref()
                .is_none_or(|it| entry.call().is_some_and(|step| touches(step, it)))
            && self.text.as_ref().is_none_or(|text| mentions(entry, text))
    }
}

fn was(step: &Step, word: &str) -> bool {
    word == step.verdict.word()
        || word == step.outcome.name()
        || word == "stopped" && !step.outcome.runs()
        || step.verdict.objections().iter().any(|objection| objection.rule == word)
}

fn touches(step: &Step, path: &Path) -> bool {
    let is_inside = |target: &Target| target.names().any(|name| name.starts_with(path));
    // Deleting or moving a folder reaches all that is in it.
    let overlaps = |it: &Target| is_inside(it) || it.names().any(|name| path.starts_with(name));
    let by_effect = step.effects.iter().any(|effect| match &effect.kind {
        EffectKind::Read { target, .. }
        | EffectKind::List { target }
        | EffectKind::Write { target, .. }
        | EffectKind::Send { target, .. } => is_inside(target),
        EffectKind::Delete { target } => overlaps(target),
        EffectKind::Move { from, to } => overlaps(from) || is_inside(to),
        EffectKind::Git { change: GitChange::Discard { paths, .. }, .. } => {
            paths.iter().any(|it| overlaps(&Target::at(it)))
        }
        _ => false,
    });
    by_effect || names(&step.call.action, &|name| Path::new(&step.cwd).join(name).starts_with(path))
}

/// An imported call may have no effects to go by.
fn names(action: &Action, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match action {
        Action::Read { path }
        | Action::Write { path, .. }
        | Action::Edit { path, .. }
        | Action::Delete { path } => is_wanted(path),
        Action::Move { from, to } => is_wanted(from) || is_wanted(to),
        Action::Several { actions } => actions.iter().any(|action| names(action, is_wanted)),
        _ => false,
    }
}

fn mentions(entry: &Entry, lowercase: &str) -> bool {
    fn any_string(value: &Value, test: &dyn Fn(&str) -> bool) -> bool {
        match value {
            Value::String(text) => test(text),
            Value::Array(items) => items.iter().any(|it| any_string(it, test)),
            Value::Object(fields) => {
                fields.iter().any(|(key, it)| key != "action" && any_string(it, test))
            }
            _ => false,
        }
    }
    let holds = |text: &str| text.to_lowercase().contains(lowercase);
    match &entry.content {
        Content::Prompt(asked) => holds(&asked.text),
        Content::Rewind(rewound) => holds(&rewound.reason),
        Content::Call { step, result } => {
            result.as_ref().is_some_and(|output| holds(&output.text))
                || step.verdict.objections().iter().any(|objection| holds(&objection.reason))
                || serde_json::to_value(&step.call.action).is_ok_and(|it| any_string(&it, &holds))
        }
    }
}
