//! A page of the journal, laid out in a lane for each agent and worktree.

use std::collections::HashMap;
use std::path::Path;

use jackstay_journal::Entry;
use jackstay_journal::checkpoints::{Cause, History};
use jackstay_model::AgentId;
use jackstay_worktree::{Kind, Site};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Worktree, folder_name, worktrees};
use crate::agents::full_name;
use crate::checkpoints::timeline_at;
use crate::{Filter, StepSummary, agent_name};

const PAGE_STEPS: usize = 200;

/// A step has to meet every condition that is given, as in `log`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TimelineRequest {
    pub text: Option<String>,
    pub agent: Option<String>,
    pub tool: Option<String>,
    pub path: Option<String>,
    pub verdict: Option<String>,
    /// Its name, or the path of its root.
    pub worktree: Option<String>,
    /// Milliseconds since the Unix epoch.
    pub until: Option<u64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct TimelinePage {
    pub lanes: Vec<Lane>,
    /// Newest first.
    pub rows: Vec<Row>,
    /// The `until` of the next page, if there is one.
    pub older: Option<u64>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Lane {
    pub agent: AgentId,
    pub name: String,
    /// It tells the agent from all others, in a filter.
    pub full_name: String,
    pub worktree: Worktree,
    /// Lanes that were never at work at the same time share one.
    pub column: usize,
    pub first_row: usize,
    pub last_row: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(tag = "row", rename_all = "snake_case")]
pub enum Row {
    Step {
        lane: usize,
        step: StepSummary,
        /// How many files the checkpoints around it show it to have changed.
        changed: usize,
    },
    /// One that was given a name, or that was saved before an undo or a rewind.
    Checkpoint { id: String, time: u64, label: String, worktree: Worktree },
}

pub fn timeline_page(request: &TimelineRequest, site: &Site) -> TimelinePage {
    let TimelineRequest { text, agent, tool, path, verdict, worktree, until } = request.clone();
    let shows_checkpoints = [&text, &agent, &tool, &path, &verdict].iter().all(|it| it.is_none());
    let filter =
        Filter { text, agent, tool, path: path.map(Into::into), verdict, until, since: None };
    let known = worktrees(site);
    let named = known.iter().find(|it| Some(&it.name) == worktree.as_ref()).map(|it| &*it.path);
    let wanted = named.or(worktree.as_ref().map(Path::new));
    let is_wanted = |root: &Path| wanted.is_none_or(|it| it == root);
    let found = filter.entries(site, site.project()).filter(|it| is_wanted(it.worktree.as_ref()));
    let (entries, older) = first_page(found);

    let history_of = |it: &Worktree| {
        timeline_at(site, &it.path, site.repo_at(&it.path)).and_then(|it| it.history()).ok()
    };
    let wanted = known.iter().filter(|it| is_wanted(&it.path));
    let histories = Vec::from_iter(wanted.filter_map(|it| Some((it, history_of(it)?))));
    let period = older.unwrap_or(0)..until.unwrap_or(u64::MAX);
    let mut checkpoints = Vec::from_iter(histories.iter().flat_map(|(at, it)| marked(at, it)));
    checkpoints.retain(|(time, _)| shows_checkpoints && period.contains(time));
    checkpoints.sort_by_key(|(time, _)| *time);

    let starts = starts(histories.iter().map(|(_, history)| history), period.start);
    let (mut page, mut lanes) =
        (TimelinePage { lanes: Vec::new(), rows: Vec::new(), older }, HashMap::new());
    for entry in &entries {
        while let Some((_, row)) = checkpoints.pop_if(|(time, _)| *time > entry.time) {
            page.rows.push(row);
        }
        let at = page.rows.len();
        let lane = *lanes.entry((&entry.agent, &entry.worktree)).or_insert_with(|| {
            page.lanes.push(Lane::starting(entry, at, &known));
            page.lanes.len() - 1
        });
        page.lanes[lane].last_row = at;
        let (step, changed) = (StepSummary::of(entry), files_changed(entry, &starts));
        page.rows.push(Row::Step { lane, step, changed });
    }
    page.rows.extend(checkpoints.into_iter().rev().map(|(_, row)| row));
    share_columns(&mut page.lanes);
    page
}

/// Pages part between milliseconds, so that a time names a page for good.
fn first_page(found: impl Iterator<Item = Entry>) -> (Vec<Entry>, Option<u64>) {
    let mut entries = Vec::<Entry>::new();
    for entry in found {
        let end = entries.last().map(|it| it.time);
        if entries.len() >= PAGE_STEPS && Some(entry.time) < end {
            return (entries, end);
        }
        entries.push(entry);
    }
    (entries, None)
}

fn marked(worktree: &Worktree, history: &History) -> impl Iterator<Item = (u64, Row)> {
    history.checkpoints.iter().filter_map(|it| {
        let label = match &it.cause {
            Cause::Named(label) => label.clone(),
            Cause::Restoring(note) if note.is_undo => "before an undo".to_owned(),
            Cause::Restoring(_) => "before a rewind".to_owned(),
            _ => return None,
        };
        let (id, time, worktree) = (it.id.clone(), it.time, worktree.clone());
        Some((time, Row::Checkpoint { id, time, label, worktree }))
    })
}

/// The checkpoint before each call, by its agent and the time of its step.
type Starts<'h> = HashMap<(&'h AgentId, u64), (&'h History, usize)>;

fn starts<'h>(histories: impl Iterator<Item = &'h History>, since: u64) -> Starts<'h> {
    let calls = |history: &'h History| {
        (0..history.checkpoints.len()).filter_map(move |at| {
            let call = history.call(at).filter(|it| it.step_time >= since)?;
            Some(((&call.agent, call.step_time), (history, at)))
        })
    };
    histories.flat_map(calls).collect()
}

fn files_changed(entry: &Entry, starts: &Starts) -> usize {
    let mut times = [entry.time].into_iter().chain(entry.joined.iter().map(|(_, time)| *time));
    let start = times.find_map(|time| starts.get(&(&entry.agent, time)));
    let Some((history, at)) = start.filter(|_| entry.call().is_some() && !entry.is_imported) else {
        return 0;
    };
    let sides = history.changes_by(*at).into_iter().map(|it| [it.before, it.after]);
    sides.filter(|sides| sides.iter().flatten().any(|it| it.kind != Kind::Folder)).count()
}

impl Lane {
    fn starting(entry: &Entry, row: usize, known: &[Worktree]) -> Self {
        let path = Path::new(&entry.worktree);
        let gone = || Worktree { path: path.to_owned(), name: folder_name(path) };
        Self {
            agent: entry.agent.clone(),
            name: agent_name(&entry.agent),
            full_name: full_name(&entry.agent),
            worktree: known.iter().find(|it| it.path == path).cloned().unwrap_or_else(gone),
            column: 0,
            first_row: row,
            last_row: row,
        }
    }
}

/// From the oldest on, so that a lane keeps its column as new steps come in.
fn share_columns(lanes: &mut [Lane]) {
    let mut by_age = Vec::from_iter(lanes);
    by_age.sort_by_key(|lane| std::cmp::Reverse(lane.last_row));
    let mut tops = Vec::<usize>::new();
    for lane in by_age {
        lane.column = tops.iter().position(|top| *top > lane.last_row).unwrap_or(tops.len());
        tops.resize(tops.len().max(lane.column + 1), 0);
        tops[lane.column] = lane.first_row;
    }
}
