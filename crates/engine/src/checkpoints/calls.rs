//! The checkpoints that the hooks take before and after a call.
//!
//! While a call runs, a note in `running/` ties its result to the checkpoint that began it.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use jackstay_journal::Step;
use jackstay_journal::checkpoints::{
    Aim, CallNote, Cause, FILE_BYTES, Head, MOST_FILES, NEW_BYTES, Phase, Scan, Timeline,
};
use jackstay_model::text::shorten;
use jackstay_model::{Action, AgentId, Effect, EffectKind, Event, GitChange};
use jackstay_rules::Policy;
use jackstay_rules::scars::is_source;
use jackstay_secrets::digest;
use jackstay_worktree::{ContentId, Entry, Kind, Site, Stamp, Tree, TreePath, write_private};
use serde::{Deserialize, Serialize};

use super::reach::{CALL_BYTES, MOST_NAMED, Reach, lasting, summarised};
use super::{Asker, is_boundless, retention};

const RUNNING: &str = "running";

/// How long a hook waits for another that is taking a checkpoint.
const PATIENCE: Duration = Duration::from_secs(4);

/// A call's result is not waited for longer than this.
const LONGEST_CALL: Duration = Duration::from_secs(24 * 60 * 60);

/// How long an open call is taken to be behind an undo with no terminal.
const LONGEST_OWN_CALL: Duration = Duration::from_secs(10 * 60);

#[derive(Serialize, Deserialize)]
struct Running {
    checkpoint: String,
    started: i64,
    agent: AgentId,
    call_id: Option<String>,
    targets: Vec<TreePath>,
    /// A file tool changes what it names and no more.
    only_targets: bool,
    runs_jackstay: bool,
    /// How long the log was, and what was checked out, as the call began.
    #[serde(default)]
    log_length: u64,
    #[serde(default)]
    head: Option<Head>,
}

/// What a call has done to the files.
pub(crate) struct Finished {
    /// Each file that it changed, with what that held before.
    pub files: Vec<(String, Option<ContentId>)>,
    /// The whole worktree, if it is saved whole.
    pub tree: Option<Tree>,
    /// Another branch's code has been checked out, which is not the agent's work.
    pub has_switched_branch: bool,
}

/// The project's worktree, or the other one that the agent has moved to.
fn timeline_in(state: &Path, site: &Site, event: &Event) -> Timeline {
    let is_sibling = |repo: &std::sync::Arc<jackstay_worktree::Repo>| {
        site.repo().is_some_and(|own| own.common_dir() == repo.common_dir())
    };
    match site.repo_at(&event.cwd).filter(is_sibling) {
        Some(repo) => Timeline::new(state, repo.root(), Some(repo.clone())),
        None => Timeline::new(state, site.project(), site.repo()),
    }
}

fn note_path(timeline: &Timeline, event: &Event) -> PathBuf {
    let identity = serde_json::to_vec(&(&event.agent, &event.call.action)).unwrap_or_default();
    timeline.folder().join(RUNNING).join(&digest([identity.as_slice()])[..32])
}

fn read_note(path: &Path) -> Option<Running> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

fn notes_within(
    timeline: &Timeline,
    age: Duration,
) -> impl Iterator<Item = (PathBuf, bool)> + use<> {
    let notes = fs::read_dir(timeline.folder().join(RUNNING)).into_iter().flatten().flatten();
    notes.map(move |note| {
        let written = note.metadata().and_then(|it| it.modified());
        (note.path(), written.is_ok_and(|time| time.elapsed().unwrap_or_default() < age))
    })
}

/// The agent whose call, still running, may be behind a request.
pub(super) fn calling_agent(site: &Site, asker: Asker) -> Option<AgentId> {
    let may_ask = |note: &Running| match asker {
        Asker::Person => false,
        Asker::Command => note.runs_jackstay,
        Asker::Client => true,
    };
    let timelines = super::timelines(site);
    let all = timelines.iter().flat_map(|timeline| notes_within(timeline, LONGEST_OWN_CALL));
    let recent = all.filter(|(_, is_recent)| *is_recent);
    let notes = recent.filter_map(|(path, _)| read_note(&path)).filter(may_ask);
    notes.max_by_key(|note| note.started).map(|note| note.agent)
}

/// Gets a checkpoint ready while the guard looks at what these effects would lose, if it has to.
pub(crate) fn expect_call(site: &Site, event: &Event, effects: &[Effect]) -> Option<Timeline> {
    let may_lose = |effect: &Effect| match &effect.kind {
        EffectKind::Delete { target } => {
            target.path().is_some_and(|it| it.starts_with(site.project()))
        }
        kind => matches!(kind, EffectKind::Git { change: GitChange::Discard { .. }, .. }),
    };
    let state = effects.iter().any(may_lose).then(|| site.state_path().ok())??;
    Some(timeline_in(&state, site, event).read_ahead())
}

/// Whether anyone has changed the worktree's own files since `time`, as far as checkpoints can tell.
pub(crate) fn has_changed_since(site: &Site, event: &Event, time: u64) -> bool {
    /// Files are stamped by a coarser clock than ours.
    const CLOCK_SLACK_MS: i64 = 20;
    let changed_in = |state: &PathBuf| {
        let timeline = timeline_in(state, site, event);
        let aim = Aim { is_boundless: is_boundless(site, timeline.root()), ..Aim::default() };
        timeline.changed_since(time, &aim).unwrap_or_default().iter().any(|inside| {
            let path = timeline.root().join(inside.as_path());
            let stamp = path.ancestors().find_map(Stamp::at).unwrap_or_default();
            stamp.changed / 1_000_000 + CLOCK_SLACK_MS > time as i64
                && !path.is_dir()
                && is_source(site, &path, inside.as_path())
        })
    };
    site.existing_state_dirs().iter().any(changed_in)
}

/// Saves the files before a call that is about to run. Gives what the user should know.
pub(crate) fn before_call(
    site: &Site,
    event: &Event,
    effects: &[Effect],
    step: &Step,
    expected: Option<&Timeline>,
) -> io::Result<Vec<String>> {
    let save_in = |state: io::Result<PathBuf>| {
        save(&timeline_in(&state?, site, event), site, event, effects, step)
    };
    let saved = site.state_dir().and_then(|state| match expected {
        Some(timeline) => save(timeline, site, event, effects, step),
        None => save_in(Ok(state)),
    });
    saved.or_else(|cause| match cause.kind() {
        io::ErrorKind::TimedOut => Err(cause),
        _ => save_in(site.fallback_state_dir()).map_err(|_| cause),
    })
}

fn save(
    timeline: &Timeline,
    site: &Site,
    event: &Event,
    effects: &[Effect],
    step: &Step,
) -> io::Result<Vec<String>> {
    let (root, path) = (timeline.root(), note_path(timeline, event));
    if step.call.id.is_some() && read_note(&path).is_some_and(|note| note.call_id == step.call.id) {
        return Ok(Vec::new());
    }
    let reach = Reach::of(root, effects);
    let targets: Vec<TreePath> = reach.deep.into_iter().collect();
    let writer = timeline.lock(PATIENCE)?;
    let mut scan = writer.scan(&Aim {
        targets: &targets,
        names: &reach.leaving,
        is_boundless: is_boundless(site, root),
        ..Aim::default()
    })?;
    let (started, warnings) = (scan.started, warnings(&scan));
    let note = CallNote {
        agent: step.agent.clone(),
        step_time: step.time,
        call: shorten(&step.call.to_string(), CALL_BYTES).into_owned(),
        targets: summarised(reach.changed),
        lasting: lasting(site, root, &step.effects),
    };
    let checkpoint = writer.commit(&mut scan, Cause::Before(note))?;
    drop(writer);

    let is_ours = |effect: &Effect| match &effect.kind {
        EffectKind::Run { argv, .. } => argv.first().is_some_and(|it| it == "jackstay"),
        _ => false,
    };
    let only_targets = !matches!(
        event.call.action,
        Action::Shell { .. } | Action::ForeignShell { .. } | Action::Mcp { .. }
    ) && effects
        .iter()
        .all(|it| !matches!(it.kind, EffectKind::Unknown { .. } | EffectKind::Run { .. }));
    let (agent, call_id) = (step.agent.clone(), step.call.id.clone());
    let runs_jackstay = effects.iter().any(is_ours);
    let running = Running {
        checkpoint,
        started,
        agent,
        call_id,
        targets,
        only_targets,
        runs_jackstay,
        log_length: scan.log_length(),
        head: scan.head,
    };
    write_private(&path, &serde_json::to_string(&running)?)?;
    Ok(warnings)
}

/// Saves what a call has left. A failure only leaves its changes to count as the user's.
pub(crate) fn after_call(site: &Site, policy: &Policy, event: &Event) -> Option<Finished> {
    let finish_in =
        |state: &PathBuf| finish(&timeline_in(state, site, event), site, policy, event).ok()?;
    // Either folder may hold a note of the call, so each is finished.
    Vec::from_iter(site.existing_state_dirs().iter().filter_map(finish_in)).pop()
}

/// That of the worktree in which the call runs.
pub(crate) fn timeline_of(site: &Site, event: &Event) -> Timeline {
    let all = site.existing_state_dirs().into_iter().map(|state| timeline_in(&state, site, event));
    all.max_by_key(Timeline::last_added_to)
        .unwrap_or_else(|| timeline_in(&site.state_root(), site, event))
}

/// None if the call had no checkpoint before it.
fn finish(
    timeline: &Timeline,
    site: &Site,
    policy: &Policy,
    event: &Event,
) -> io::Result<Option<Finished>> {
    // Another hook may have rewritten the call's input on the way.
    let by_id = || {
        let id = event.call.id.as_ref()?;
        let notes = notes_within(timeline, LONGEST_CALL)
            .filter_map(|(path, _)| Some((read_note(&path)?, path)));
        notes
            .into_iter()
            .find(|(note, _)| note.call_id.as_ref() == Some(id) && note.agent == event.agent)
    };
    let path = note_path(timeline, event);
    let Some((note, path)) = read_note(&path).map(|note| (note, path)).or_else(by_id) else {
        return Ok(None);
    };
    let writer = timeline.lock(PATIENCE)?;
    // Of two deliveries, only one gets past this.
    fs::remove_file(path)?;
    let mut scan = writer.scan(&Aim {
        targets: &note.targets,
        phase: Phase::After(note.started),
        only_targets: note.only_targets,
        is_boundless: is_boundless(site, timeline.root()),
        ..Aim::default()
    })?;
    let is_alone = !timeline.has_changes_past(note.log_length);
    writer.commit(&mut scan, Cause::After(note.checkpoint.clone()))?;
    let file = |path: &TreePath, before: Option<Entry>| {
        let is_known = before.is_none_or(|it| it.kind != Kind::Unsaved);
        let content = before.filter(|it| it.kind == Kind::File).map(|it| it.content);
        Some((path.as_path().to_str().filter(|_| is_known)?.to_owned(), content))
    };
    let files = if is_alone {
        scan.changes().filter_map(|(path, before)| file(path, before)).collect()
    } else {
        // Other calls ran meanwhile, and only the whole log tells whose each change was.
        let history = timeline.history()?;
        let start = history.checkpoints.iter().rposition(|it| it.id == note.checkpoint);
        let changes = start.into_iter().flat_map(|start| history.changes_by(start));
        changes.filter_map(|it| file(&it.path, it.before)).collect()
    };
    let heads = note.head.as_ref().zip(scan.head.as_ref());
    let has_switched_branch = heads.is_some_and(|(was, now)| {
        was.commit != now.commit && (was.branch != now.branch || now.branch.is_none())
    });

    let keep = retention(policy);
    if timeline.is_due_for_pruning(&keep) {
        let stale = notes_within(timeline, LONGEST_CALL).filter(|(_, is_recent)| !is_recent);
        stale.for_each(|(path, _)| _ = fs::remove_file(path));
        writer.prune(&keep, true, false)?;
    }
    let tree = scan.is_whole.then(|| scan.into_tree());
    Ok(Some(Finished { files, tree, has_switched_branch }))
}

fn warnings(scan: &Scan) -> Vec<String> {
    let (file_size, new_size) = (FILE_BYTES >> 20, NEW_BYTES >> 20);
    let mut warnings = Vec::new();
    if scan.is_newly_partial {
        warnings.push(format!(
            "Jackstay saves only the files that a call is seen to change here: this is a home or temp folder, \
             or holds over {MOST_FILES} files or {new_size} MiB. Undo covers those alone."
        ));
    }
    if scan.is_cut_short {
        warnings.push(format!(
            "This call changes over {MOST_FILES} files, and Jackstay cannot save them all for undo."
        ));
    }
    if !scan.unsaved.is_empty() {
        let names: Vec<_> =
            scan.unsaved.iter().take(MOST_NAMED).map(|path| format!("`{path}`")).collect();
        let more = scan.unsaved.len() - names.len();
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        warnings.push(format!(
            "Jackstay cannot save {}{more} for undo: it saves readable files of up to {file_size} MiB, \
             and {new_size} MiB at a time.",
            jackstay_model::text::printable(&names.join(", "))
        ));
    }
    warnings
}
