//! Who wrote a file, or one line of it.
//!
//! The checkpoints tell what really changed. Where they are silent, the calls' own input is asked.

use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use diffy::Line;
use jackstay_journal::checkpoints::{Aim, Cause, FileChange, History, Timeline};
use jackstay_journal::{Entry, Step};
use jackstay_model::{Action, AgentId};
use jackstay_worktree::{Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

use super::trail::trails;
use super::{Filter, HistoryError, StepSummary};
use crate::checkpoints::{Differ, is_boundless, timeline};

#[derive(Debug, Clone)]
pub struct BlameRequest {
    pub path: PathBuf,
    /// Counted from 1, in the file as it is now.
    pub lines: Option<RangeInclusive<usize>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "ChangeSource")]
pub enum Source {
    Call,
    /// It came during the call, whose effects do not explain it.
    Uncertain,
    BetweenCalls,
    Restore,
    /// The call asked to write it, and no checkpoint shows whether it did.
    Input,
    Unrecorded,
}

impl Source {
    pub fn name(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Uncertain => "uncertain",
            Self::BetweenCalls => "between-calls",
            Self::Restore => "restore",
            Self::Input => "input",
            Self::Unrecorded => "unrecorded",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Authorship {
    pub source: Source,
    /// Milliseconds since the Unix epoch: of the call, or else of when the change was first seen.
    pub time: Option<u64>,
    pub agent: Option<AgentId>,
    /// `None` too if the step is no longer in the journal.
    pub step: Option<StepSummary>,
    pub prompt: Option<StepSummary>,
}

/// Newest first, and never empty. A line has exactly one, and several lines one for each of their writers.
pub fn blame(
    request: &BlameRequest,
    site: &Site,
    cwd: &Path,
) -> Result<Vec<Authorship>, HistoryError> {
    let file = super::resolve(&request.path, cwd);
    let timeline = timeline(site)?;
    let history = history_of(&[&file], &timeline, site)?;
    let mut found = authors(request, &file, &history, &timeline, site)?;
    add_steps(&mut found, site);
    Ok(found)
}

/// For each, with a whole path, the last to change it after `time`.
pub(crate) fn last_authors(
    requests: &[BlameRequest],
    time: u64,
    site: &Site,
) -> Vec<Option<Authorship>> {
    let files = Vec::from_iter(requests.iter().map(|it| it.path.as_path()));
    let timeline =
        timeline(site).ok().filter(|it| !files.is_empty() && it.last_added_to().is_some());
    let history = timeline.as_ref().and_then(|it| history_of(&files, it, site).ok());
    let last = |request: &BlameRequest| {
        let (history, timeline) = history.as_ref().zip(timeline.as_ref())?;
        let first =
            authors(request, &request.path, history, timeline, site).ok()?.into_iter().next();
        first.filter(|it| it.time.is_some_and(|it| it >= time))
    };
    // An edit that only took lines away has written none of those that are left.
    let in_file = |it: &BlameRequest| last(&BlameRequest { lines: None, ..it.clone() });
    let all = Vec::from_iter(requests.iter().map(|it| last(it).or_else(|| in_file(it))));
    let mut known = Vec::from_iter(all.iter().flatten().cloned());
    add_steps(&mut known, site);
    let mut known = known.into_iter();
    all.into_iter().map(|it| it.and_then(|_| known.next())).collect()
}

fn history_of(files: &[&Path], timeline: &Timeline, site: &Site) -> std::io::Result<History> {
    let files = files.iter().filter(|it| !it.is_dir());
    let names = Vec::from_iter(files.filter_map(|it| TreePath::below(site.project(), it)));
    let is_boundless = is_boundless(site, timeline.root());
    let aim = Aim { names: &names, only_targets: true, is_boundless, ..Aim::default() };
    Ok(timeline.history()?.up_to(&timeline.look(&aim)?))
}

fn authors(
    request: &BlameRequest,
    file: &Path,
    history: &History,
    timeline: &Timeline,
    site: &Site,
) -> Result<Vec<Authorship>, HistoryError> {
    let refuse = |why: &str| HistoryError::Blame(format!("`{}` {why}", request.path.display()));
    let path = TreePath::below(site.project(), file).filter(|_| !file.is_dir());
    let path = path.ok_or_else(|| refuse("is no file of this worktree"))?;
    let (changes, text) = match request.lines.clone() {
        None => (history.changes.iter().rev().filter(|it| it.path == path).collect(), None),
        Some(lines) => {
            let differ = Differ::new(site, timeline)?;
            let entry = *history.present.get(&path).ok_or_else(|| refuse("does not exist"))?;
            let text = differ.text(&path, Some(entry));
            let text = text.ok_or_else(|| refuse("is binary, or too large to follow by line"))?;
            let all: Vec<&str> = text.lines().collect();
            let own = lines.start().checked_sub(1).and_then(|first| all.get(first..*lines.end()));
            let own = own.ok_or_else(|| refuse(&format!("has no line {}", lines.end())))?;
            // The longest line of a definition is the one most likely to be its own.
            let telling = own.iter().max_by_key(|line| line.trim().len()).map(|it| it.to_string());
            let mut writers =
                writers_of(&path, lines.collect(), &history.changes, history, &differ);
            writers.sort_by_key(|it| Reverse(it.seen_at));
            writers.dedup_by_key(|it| it.seen_at);
            (writers, telling)
        }
    };
    let mut found: Vec<_> = changes.into_iter().map(|it| Authorship::of(it, history)).collect();
    if found.is_empty() {
        found = by_input(file, text.as_deref(), site);
    }
    if found.is_empty() && !history.present.contains_key(&path) {
        return Err(refuse("does not exist, and no recorded step wrote it"));
    }
    if found.is_empty() {
        found.push(Authorship::from(Source::Unrecorded));
    }
    Ok(found)
}

impl From<Source> for Authorship {
    fn from(source: Source) -> Self {
        Self { source, time: None, agent: None, step: None, prompt: None }
    }
}

impl Authorship {
    fn of(change: &FileChange, history: &History) -> Self {
        let call = change.author.and_then(|start| history.call(start));
        let source = match call {
            Some(_) if change.is_uncertain => Source::Uncertain,
            Some(_) => Source::Call,
            None if change.author.is_some() => Source::Restore,
            None => Source::BetweenCalls,
        };
        let seen = history.checkpoints.get(change.seen_at).map(|checkpoint| checkpoint.time);
        let (time, agent) = (call.map(|it| it.step_time).or(seen), call.map(|it| it.agent.clone()));
        Self { time, agent, ..source.into() }
    }
}

fn add_steps(found: &mut [Authorship], site: &Site) {
    let moments: Vec<_> = found.iter().filter_map(|it| it.agent.as_ref().zip(it.time)).collect();
    let trails = trails(&moments, site);
    for (it, trail) in found.iter_mut().filter(|it| it.agent.is_some()).zip(trails) {
        (it.step, it.prompt) = (it.step.take().or(trail.call), trail.prompt);
    }
}

/// Follows lines back to the changes that added them. Some may have been there before them all.
fn writers_of<'h>(
    mut path: &'h TreePath,
    mut lines: Vec<usize>,
    mut earlier: &'h [FileChange],
    history: &'h History,
    differ: &Differ,
) -> Vec<&'h FileChange> {
    let mut writers = Vec::new();
    // What one change found is mostly what the change before it left.
    let mut last_read = None;
    while let Some(at) =
        earlier.iter().rposition(|change| change.path == *path).filter(|_| !lines.is_empty())
    {
        let change = &earlier[at];
        earlier = &earlier[..at];
        let held_it = |other: &FileChange| {
            other.before.map(|it| it.content) == change.after.map(|it| it.content)
        };
        // A restore or a rename brings back contents that have a past of their own.
        let cause = change.author.map(|start| &history.checkpoints[start].cause);
        if matches!(cause, Some(Cause::Restoring(_)))
            && let Some(left) = earlier.iter().rposition(|it| it.path == *path && held_it(it))
        {
            earlier = &earlier[..left];
            continue;
        }
        let is_source = |it: &&FileChange| it.seen_at == change.seen_at && it.after.is_none();
        if let Some(source) = history.changes.iter().filter(is_source).find(|it| held_it(it)) {
            path = &source.path;
            earlier = &earlier[..earlier.partition_point(|it| it.seen_at < change.seen_at)];
            continue;
        }
        let new = match last_read.take() {
            Some((entry, text)) if entry == change.after => text,
            _ => differ.text(path, change.after),
        };
        let old = differ.text(path, change.before);
        let (older, mut added) = lines_before(old.as_deref(), new.as_deref(), &lines);
        // An undo that merges brings back lines of what the undone step found.
        if let Some(undone) = undone_by(change, earlier, history).filter(|_| !added.is_empty()) {
            let found = differ.text(path, earlier[undone].before);
            let (returned, fresh) = lines_before(found.as_deref(), new.as_deref(), &added);
            writers.extend(writers_of(path, returned, &earlier[..undone], history, differ));
            added = fresh;
        }
        last_read = Some((change.before, old));
        writers.extend((!added.is_empty()).then_some(change));
        lines = older;
    }
    writers
}

/// Where among `earlier` the change is that `change` takes back.
fn undone_by(change: &FileChange, earlier: &[FileChange], history: &History) -> Option<usize> {
    let Cause::Restoring(note) = &history.checkpoints[change.author?].cause else { return None };
    earlier.iter().position(|it| {
        it.path == change.path && it.author.is_some_and(|at| history.checkpoints[at].id == note.to)
    })
}

/// Where these lines of `new` were in `old`; and those of them that were added.
fn lines_before(old: Option<&str>, new: Option<&str>, lines: &[usize]) -> (Vec<usize>, Vec<usize>) {
    let Some((old, new)) = old.zip(new) else { return (Vec::new(), lines.to_vec()) };
    // Only the stretch that differs is worth a diff.
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    let head = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(a, b)| a == b).count();
    let [old, new] = [old, new].map(|all| {
        String::from_iter(all[head..all.len() - tail].iter().flat_map(|it| [*it, "\n"]))
    });
    let patch = diffy::create_patch(&old, &new);
    let before = |line: usize| match line.checked_sub(head) {
        None | Some(0) => Some(line),
        Some(rest) => Some(head + line_before(&patch, rest)?),
    };
    let (mut older, mut added) = (Vec::new(), Vec::new());
    for &line in lines {
        match before(line) {
            Some(line) => older.push(line),
            None => added.push(line),
        }
    }
    (older, added)
}

fn line_before(patch: &diffy::Patch<str>, line: usize) -> Option<usize> {
    let (mut added, mut removed) = (0, 0);
    for hunk in patch.hunks() {
        let mut at = hunk.new_range().start();
        for part in hunk.lines() {
            match part {
                _ if at > line => break,
                Line::Insert(_) if at == line => return None,
                Line::Insert(_) => (added, at) = (added + 1, at + 1),
                Line::Delete(_) => removed += 1,
                Line::Context(_) => at += 1,
            }
        }
    }
    Some(line + removed - added)
}

/// The calls that asked to write `file`, or the last one that asked to write the line `text`.
fn by_input(file: &Path, text: Option<&str>, site: &Site) -> Vec<Authorship> {
    let asks = |step: &Step| step.outcome.runs() && writes(&step.call.action, step, file, text);
    let filter = Filter { path: Some(file.to_owned()), ..Filter::default() };
    let calls = filter.entries(site, site.project()).filter(|it| it.call().is_some_and(asks));
    let authorship = |entry: Entry| Authorship {
        time: Some(entry.time),
        step: Some(StepSummary::of(&entry)),
        agent: Some(entry.agent),
        ..Source::Input.into()
    };
    let stands = |step: &StepSummary| step.failed != Some(true) && !step.is_abandoned;
    let found = calls.map(authorship).filter(|it| it.step.as_ref().is_some_and(stands));
    found.take(if text.is_some() { 1 } else { usize::MAX }).collect()
}

fn writes(action: &Action, step: &Step, file: &Path, text: Option<&str>) -> bool {
    let is_file = |path: &str| Path::new(&step.cwd).join(path) == file;
    let holds = |content: &str, text: &str| content.lines().any(|it| it.trim() == text.trim());
    match action {
        Action::Write { path, content } => {
            is_file(path) && text.is_none_or(|it| holds(content, it))
        }
        Action::Edit { path, replacements } => {
            let adds =
                |text| replacements.iter().any(|it| holds(&it.new, text) && !holds(&it.old, text));
            is_file(path) && text.is_none_or(adds)
        }
        Action::Several { actions } => actions.iter().any(|it| writes(it, step, file, text)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_keeps_its_text_on_the_way_back() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let mut pick =
                || Vec::from_iter((0..40).filter(|_| random.u8(..10) > 0).map(|it| it.to_string()));
            let (old, new) = (pick(), pick());
            for (index, text) in new.iter().enumerate() {
                let expected = old.iter().position(|it| it == text).map(|at| at + 1);
                assert_eq!(
                    lines_before(Some(&old.join("\n")), Some(&new.join("\n")), &[index + 1])
                        .0
                        .pop(),
                    expected
                );
            }
        }
    }
}
