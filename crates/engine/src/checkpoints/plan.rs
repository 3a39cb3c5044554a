//! Works out what an undo or a rewind would do.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use jackstay_journal::checkpoints::{
    Cause, FileChange, Head, History, Placement, RestoreNote, Source,
};
use jackstay_model::AgentId;
use jackstay_worktree::{ContentId, Entry, Kind, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

use super::goal::{Goal, unfinished};
use super::{CheckpointError, Differ, FileDiff};
use crate::agents::{full_name, is_same_run};

/// Past this many files, a plan lists them without their diffs.
const MOST_DIFFS: usize = 500;

const MOVED_SINCE: &str = "HEAD has moved since the call; what was committed or merged stays so, \
    and this only changes the files";

pub struct RestoreRequest {
    pub what: Restoring,
    pub reason: String,
    pub asker: Asker,
}

/// What is known of who asks. An agent restores only its own steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Asker {
    /// At a terminal, or in the viewer.
    Person,
    /// A command with no terminal: an agent's, if a call that runs Jackstay is open.
    Command,
    /// A program on the socket: an agent's, if any call is open.
    Client,
}

pub enum Restoring {
    LastStep { agent: Option<String> },
    Checkpoint { name: String, is_before: bool, paths: Vec<PathBuf> },
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "RestorePlan")]
pub struct Plan {
    pub checkpoint: String,
    /// The call that is undone, or the checkpoint that is gone back to, in words.
    pub subject: String,
    pub files: Vec<FileStep>,
    /// What stays done, each with the command that would take it back if there is one.
    pub cannot_undo: Vec<String>,
    pub diffs: Vec<FileDiff>,
    #[serde(skip)]
    pub(super) placements: Vec<Placement>,
    #[serde(skip)]
    pub(super) note: RestoreNote,
    /// Each agent whose step is undone or whose chain goes back, with the time of the first such step.
    #[serde(skip)]
    pub(super) rewound: Vec<(AgentId, u64)>,
    #[serde(skip)]
    pub(super) to_tell: Vec<AgentId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct FileStep {
    pub path: TreePath,
    pub is_folder: bool,
    pub treatment: Treatment,
    /// The change came during the call, whose effects do not explain it.
    pub is_uncertain: bool,
    /// Why it is kept, or whose later edit goes with it.
    pub note: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "FileTreatment")]
pub enum Treatment {
    Restore,
    Remove,
    /// The step's change is taken out, and later ones to other lines stay.
    Merge,
    Keep,
}

impl Treatment {
    pub fn name(self) -> &'static str {
        match self {
            Self::Restore => "restore",
            Self::Remove => "remove",
            Self::Merge => "merge",
            Self::Keep => "keep",
        }
    }
}

/// `history` reaches up to the present.
pub(super) struct Planner<'a> {
    pub history: &'a History,
    pub root: &'a std::path::Path,
    pub differ: Differ<'a>,
    pub caller: Option<&'a AgentId>,
}

impl Planner<'_> {
    pub fn plan(mut self, goal: &Goal, reason: String) -> Result<Plan, CheckpointError> {
        let history = self.history;
        let (Goal::Undo(to) | Goal::Rewind { to, .. }) = *goal;
        let checkpoint = history.checkpoints[to].id.clone();
        let is_undo = matches!(goal, Goal::Undo(_));
        let mut plan = Plan {
            subject: history
                .call(to)
                .filter(|_| is_undo)
                .map_or_else(|| describe(history, to), |call| call.call.clone()),
            files: Vec::new(),
            cannot_undo: Vec::new(),
            diffs: Vec::new(),
            placements: Vec::new(),
            note: RestoreNote {
                is_undo,
                to: checkpoint.clone(),
                reason,
                undoes: Vec::new(),
                redoes: Vec::new(),
                is_by_agent: self.caller.is_some(),
            },
            checkpoint,
            rewound: Vec::new(),
            to_tell: Vec::new(),
        };
        let mut changes = goal.changes(history);
        self.spare_repositories(&mut changes, &mut plan);
        let calls = match goal {
            Goal::Undo(start) => {
                plan.cannot_undo.extend(self.passed_over(*start));
                plan.rewound
                    .extend(history.call(*start).map(|it| (it.agent.clone(), it.step_time)));
                let last_authors =
                    HashMap::from_iter(history.changes.iter().map(|it| (&it.path, it.author)));
                changes.iter().for_each(|change| self.take_out(change, &last_authors, &mut plan));
                plan.note.undoes.push(plan.checkpoint.clone());
                vec![*start]
            }
            Goal::Rewind { to, paths } => self.go_back(*to, paths, &changes, &mut plan)?,
        };
        for call in calls.iter().filter_map(|start| history.call(*start)) {
            plan.cannot_undo
                .extend(call.lasting.iter().map(|what| format!("`{}` {what}", call.call)));
            if !plan.to_tell.iter().any(|told| is_same_run(told, &call.agent)) {
                plan.to_tell.push(call.agent.clone());
            }
        }
        let head = |at: usize| history.checkpoints[at].head.as_ref();
        let now = history.checkpoints.len() - 1;
        let moved_by = match goal {
            Goal::Undo(start) => history.end_of(*start),
            Goal::Rewind { paths, .. } => paths.is_empty().then_some(now),
        };
        if moved_by.is_some_and(|end| head(end) != head(to)) {
            plan.cannot_undo
                .extend(head(to).zip(head(now)).and_then(|(then, now)| moved_head(then, now)));
        } else if is_undo && head(now) != head(to) && !plan.placements.is_empty() {
            plan.cannot_undo.push(MOVED_SINCE.to_owned());
        }
        Ok(plan)
    }

    /// A new folder that is a repository stays whole, since no checkpoint holds its history.
    fn spare_repositories(&self, changes: &mut Vec<FileChange>, plan: &mut Plan) {
        let is_repository = |change: &&FileChange| {
            change.before.is_none()
                && change.after.is_some_and(|it| it.kind == Kind::Folder)
                && self.root.join(change.path.as_path()).join(".git").exists()
        };
        let spared: Vec<FileChange> = changes.iter().filter(is_repository).cloned().collect();
        changes.retain(|change| !spared.iter().any(|it| it.path.holds(&change.path)));
        let why = "it is a git repository or worktree, whose history is not saved";
        plan.files.extend(spared.iter().map(|it| kept(&it.path, it.after, why.to_owned())));
    }

    /// The agent's later calls that may have changed files, though no checkpoint shows it.
    fn passed_over(&self, start: usize) -> Vec<String> {
        let history = self.history;
        let undone = history.undone_at(usize::MAX);
        let later = (start + 1..history.checkpoints.len())
            .filter(|at| !undone.contains(history.checkpoints[*at].id.as_str()));
        let calls = later.filter_map(|at| Some((at, history.call(at)?)));
        let is_own = |agent: &AgentId| history.call(start).is_some_and(|it| it.agent == *agent);
        let own =
            calls.filter(|(at, call)| is_own(&call.agent) && history.changes_by(*at).is_empty());
        let is_unsaved = |path: &TreePath| {
            !history.present.contains_key(path) && self.root.join(path.as_path()).is_file()
        };
        own.filter_map(|(at, call)| {
            let output = format!("`{}` came later, but what it wrote is build output", call.call);
            unfinished(history, at).or(call.targets.iter().any(is_unsaved).then_some(output))
        })
        .collect()
    }

    /// Undoes one change, unless that would lose a later one.
    fn take_out(
        &mut self,
        change: &FileChange,
        last_authors: &HashMap<&TreePath, Option<usize>>,
        plan: &mut Plan,
    ) {
        let FileChange { path, before, after, .. } = change;
        let now = self.history.present.get(path).copied();
        let is_uncertain = change.is_uncertain;
        if now == *before {
            return;
        }
        let step = if now == *after {
            self.place(path, now, *before, None, plan)
        } else if let Some((entry, text)) = self.merge(change, now) {
            if Some(entry) == now {
                return;
            }
            FileStep {
                treatment: Treatment::Merge,
                ..self.place(path, now, Some(entry), Some(text), plan)
            }
        } else {
            let by = self.author_name(last_authors.get(path).copied().flatten());
            kept(path, now, format!("changed since by {by}"))
        };
        plan.files.push(FileStep { is_uncertain, ..step });
    }

    fn merge(&self, change: &FileChange, now: Option<Entry>) -> Option<(Entry, String)> {
        let versions = [change.after?, now?, change.before?];
        let text = |entry: Entry| {
            self.differ.text(&change.path, Some(entry)).filter(|_| entry.kind == Kind::File)
        };
        let [after, now, before] = versions;
        let merged = diffy::merge(&text(after)?, &text(now)?, &text(before)?).ok()?;
        let mode = if now.mode == after.mode { before.mode } else { now.mode };
        let (size, content) = (merged.len() as u64, ContentId::of(merged.as_bytes()));
        Some((Entry { kind: Kind::File, mode, size, content }, merged))
    }

    /// Gives the calls whose work is taken back.
    fn go_back(
        &mut self,
        to: usize,
        paths: &[TreePath],
        changes: &[FileChange],
        plan: &mut Plan,
    ) -> Result<Vec<usize>, CheckpointError> {
        let history = self.history;
        let is_known = |path: &&TreePath| {
            changes.iter().any(|it| path.holds(&it.path))
                || history.present.keys().any(|it| path.holds(it))
        };
        if let Some(unknown) = paths.iter().find(|path| !is_known(path)) {
            return Err(CheckpointError::Refused(format!("no checkpoint holds `{unknown}`")));
        }
        let mut authors: HashMap<&TreePath, BTreeSet<Option<usize>>> = HashMap::new();
        for change in history.changes.iter().filter(|change| change.seen_at > to) {
            authors.entry(&change.path).or_default().insert(change.author);
        }
        let start = (0..=to)
            .rev()
            .find(|at| *at == to && history.call(to).is_some() || history.end_of(*at) == Some(to));
        let own =
            self.caller.or(start.and_then(|start| history.call(start)).map(|call| &call.agent));
        // A restore brings nothing of its own, but an agent may not take one back.
        let is_foreign = |author: &Option<usize>| match author.map(|start| history.call(start)) {
            Some(Some(call)) => own.is_some_and(|own| !is_same_run(own, &call.agent)),
            Some(None) => self.caller.is_some(),
            None => true,
        };
        let foreign: Vec<BTreeSet<String>> = changes
            .iter()
            .map(|change| {
                let authors = authors.get(&change.path).into_iter().flatten();
                authors
                    .filter(|it| is_foreign(it))
                    .map(|author| self.author_name(*author))
                    .collect()
            })
            .collect();
        let mut calls: BTreeSet<usize> = BTreeSet::new();
        for (change, foreign) in changes.iter().zip(foreign) {
            let (path, foreign) = (&change.path, Vec::from_iter(foreign).join(" and "));
            if self.caller.is_some() && !foreign.is_empty() {
                return Err(CheckpointError::NotItsOwn(format!(
                    "`{path}` was changed by {foreign}"
                )));
            }
            calls.extend(authors.get(path).into_iter().flatten().flatten());
            let now = history.present.get(path).copied();
            if now != change.before {
                let step = self.place(path, now, change.before, None, plan);
                let overwritten = (!foreign.is_empty())
                    .then(|| format!("overwrites a later change by {foreign}"));
                plan.files.push(FileStep { note: step.note.or(overwritten), ..step });
            }
        }
        if !paths.is_empty() {
            return Ok(calls.into_iter().collect());
        }

        let (then, now) = (history.undone_at(to), history.undone_at(usize::MAX));
        let id = |at: usize| history.checkpoints[at].id.as_str();
        let is_in_force = |at: &usize| history.call(*at).is_some() && !now.contains(id(*at));
        let is_abandoned = |at: &usize| {
            self.caller.is_none_or(|caller| {
                history.call(*at).is_some_and(|it| is_same_run(caller, &it.agent))
                    && history.end_of(*at).is_some()
            })
        };
        let later: Vec<usize> =
            (to..history.checkpoints.len()).filter(is_in_force).filter(is_abandoned).collect();
        for call in later.iter().filter_map(|at| history.call(*at)) {
            if !plan.rewound.iter().any(|(agent, _)| *agent == call.agent) {
                plan.rewound.push((call.agent.clone(), call.step_time));
            }
        }
        let earlier = || (0..to).map(id);
        let undoes = later
            .iter()
            .map(|at| id(*at))
            .chain(earlier().filter(|it| then.contains(it) && !now.contains(it)));
        plan.note.undoes = undoes.map(str::to_owned).collect();
        plan.note.redoes = earlier()
            .filter(|it| now.contains(it) && !then.contains(it))
            .map(str::to_owned)
            .collect();
        Ok(later)
    }

    /// Adds to the plan what makes `now` into `then`, if both can be saved.
    fn place(
        &mut self,
        path: &TreePath,
        now: Option<Entry>,
        then: Option<Entry>,
        merged: Option<String>,
        plan: &mut Plan,
    ) -> FileStep {
        if [now, then].iter().flatten().any(|entry| entry.kind == Kind::Unsaved) {
            return kept(path, now, "it was too large to save, or could not be read".to_owned());
        }
        if plan.diffs.len() < MOST_DIFFS {
            let new = merged.clone().or_else(|| self.differ.text(path, then));
            let texts = self.differ.text(path, now).zip(new);
            plan.diffs.extend(self.differ.between(path, now, then, texts));
        }
        let source = merged.map_or(Source::Store, |text| Source::Bytes(text.into_bytes()));
        plan.placements.push(Placement { path: path.clone(), now, then, source });
        let treatment = if then.is_some() { Treatment::Restore } else { Treatment::Remove };
        FileStep { treatment, note: None, ..kept(path, then.or(now), String::new()) }
    }

    fn author_name(&self, author: Option<usize>) -> String {
        match author.map(|start| self.history.call(start)) {
            Some(Some(call)) => full_name(&call.agent),
            Some(None) => "an undo or a rewind".to_owned(),
            None => "the user".to_owned(),
        }
    }
}

fn kept(path: &TreePath, entry: Option<Entry>, why: String) -> FileStep {
    let is_folder = entry.is_some_and(|entry| entry.kind == Kind::Folder);
    FileStep {
        path: path.clone(),
        is_folder,
        treatment: Treatment::Keep,
        is_uncertain: false,
        note: Some(why),
    }
}

/// A checkpoint in a few words.
pub(super) fn describe(history: &History, at: usize) -> String {
    let start_of = |id: &str| history.checkpoints[..at].iter().rposition(|it| it.id == id);
    let deed = |start: usize| match &history.checkpoints[start].cause {
        Cause::Before(call) => format!("`{}`", call.call),
        Cause::Restoring(note) if note.is_undo => "an undo".to_owned(),
        _ => "a rewind".to_owned(),
    };
    match &history.checkpoints[at].cause {
        Cause::Named(label) => label.clone(),
        Cause::Before(_) | Cause::Restoring(_) => format!("before {}", deed(at)),
        Cause::After(id) | Cause::Restored(id) => start_of(id)
            .map_or("after steps that were pruned".to_owned(), |start| {
                format!("after {}", deed(start))
            }),
    }
}

fn moved_head(then: &Head, now: &Head) -> Option<String> {
    let commit = then.commit.get(..12).unwrap_or(&then.commit);
    let branch = then
        .branch
        .as_ref()
        .map(|name| shlex::try_quote(&format!("refs/heads/{name}")).map(|it| it.into_owned()));
    // These leave the files alone, which are restored already.
    let command = match branch {
        _ if then == now => return None,
        _ if then.branch == now.branch => format!("git reset {commit}"),
        Some(Ok(branch)) => format!("git symbolic-ref HEAD {branch} && git reset {commit}"),
        _ => format!("git update-ref --no-deref HEAD {commit} && git reset"),
    };
    Some(format!("HEAD has moved; `{command}` moves it back"))
}
