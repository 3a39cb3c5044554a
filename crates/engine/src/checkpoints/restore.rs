//! `undo` and `rewind`: a plan is shown first, and is carried out only if it still holds.

use jackstay_journal::Journal;
use jackstay_journal::checkpoints::{Aim, Cause, History, Phase, Scan, Timeline};
use jackstay_model::text::{printable, quoted, shorten};
use jackstay_worktree::{Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;
use std::path::Path;

use super::calls::calling_agent;
use super::goal::Goal;
use super::plan::Planner;
use super::{
    Asker, CheckpointError, Differ, PATIENCE, Plan, RestoreRequest, Restoring, Treatment,
    is_boundless, timeline, timeline_with,
};
use crate::agents::is_same_run;
use crate::notices::Reader;

const REASON_BYTES: usize = 1000;
const MOST_TOLD: usize = 10;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Restored {
    /// The checkpoint that holds the state before, to which a rewind takes this back.
    pub saved_as: String,
    /// Each path that could not be written, with the cause.
    pub failures: Vec<(TreePath, String)>,
    /// The folders that were to go, but still hold files that are ignored or somebody else's.
    pub folders_left: Vec<TreePath>,
}

/// Changes nothing.
pub fn plan_restore(site: &Site, request: &RestoreRequest) -> Result<Plan, CheckpointError> {
    let timeline = timeline_for(site, request)?;
    Ok(plan(site, &timeline, request, |aim| timeline.look(aim))?.0)
}

fn timeline_for(site: &Site, request: &RestoreRequest) -> std::io::Result<Timeline> {
    match &request.what {
        Restoring::LastStep { .. } => timeline(site),
        Restoring::Checkpoint { name, .. } => timeline_with(site, name),
    }
}

fn plan(
    site: &Site,
    timeline: &Timeline,
    request: &RestoreRequest,
    scan: impl FnOnce(&Aim) -> std::io::Result<Scan>,
) -> Result<(Plan, Scan), CheckpointError> {
    let history = timeline.history()?;
    let caller = calling_agent(site, request.asker);
    // A call whose end never came shows its changes only now.
    let goal = |history: &History| Goal::of(site, history, &request.what, caller.as_ref());
    let early = goal(&history).map(|goal| goal.changes(&history)).unwrap_or_default();
    // An ignored file may have taken the place of one that is to come back.
    let names: Vec<TreePath> = early.into_iter().map(|change| change.path).collect();
    let last_call = history.checkpoints.len().checked_sub(1).and_then(|last| history.call(last));
    let is_partial = history.checkpoints.last().is_some_and(|last| !last.is_whole);
    let targets =
        last_call.filter(|_| is_partial).map(|call| call.targets.clone()).unwrap_or_default();
    let is_boundless = is_boundless(site, timeline.root());
    let scan = scan(&Aim { targets: &targets, names: &names, is_boundless, ..Aim::default() })?;

    let history = history.up_to(&scan);
    let reason =
        shorten(&jackstay_journal::redactor(site).text(&request.reason), REASON_BYTES).into_owned();
    let planner = Planner {
        history: &history,
        root: timeline.root(),
        differ: Differ::new(site, timeline)?,
        caller: caller.as_ref(),
    };
    let mut plan = planner.plan(&goal(&history)?, reason)?;
    plan.note.is_by_agent |= request.asker == Asker::Client;
    Ok((plan, scan))
}

/// If it is cut short, the same request finishes it, and a rewind takes it back.
pub fn apply_restore(
    site: &Site,
    request: &RestoreRequest,
    shown: &Plan,
) -> Result<Restored, CheckpointError> {
    let timeline = timeline_for(site, request)?;
    let writer = timeline.lock(PATIENCE)?;
    let (plan, mut scan) = plan(site, &timeline, request, |aim| writer.scan(aim))?;
    if (&plan.checkpoint, &plan.files) != (&shown.checkpoint, &shown.files) {
        return Err(CheckpointError::Stale);
    }
    timeline.check(&plan.placements)?;
    let started = scan.started;
    let saved_as = writer.commit(&mut scan, Cause::Restoring(plan.note.clone()))?;
    let failures = timeline.place(timeline.root(), &plan.placements)?;

    let names: Vec<TreePath> = plan.placements.iter().map(|it| it.path.clone()).collect();
    let is_boundless = is_boundless(site, timeline.root());
    let aim = Aim {
        names: &names,
        phase: Phase::After(started),
        only_targets: true,
        is_boundless,
        ..Aim::default()
    };
    writer.commit(&mut writer.scan(&aim)?, Cause::Restored(saved_as.clone()))?;
    drop(writer);

    // The files are back, and neither of these is worth failing for.
    for (agent, time) in plan.rewound.iter().filter(|_| !keeps_all(&plan)) {
        let record = if plan.note.is_undo { Journal::record_undo } else { Journal::record_rewind };
        let _ = record(&Journal::of(agent, site), agent, *time, &plan.note.reason);
    }
    let caller = calling_agent(site, request.asker);
    for agent in plan
        .to_tell
        .iter()
        .filter(|it| caller.as_ref().is_none_or(|caller| !is_same_run(caller, it)))
    {
        let _ = Reader::Run(agent).leave(site, &notice(&plan));
    }
    let failures = failures.into_iter().map(|(path, error)| (path, error.to_string())).collect();
    let gone = plan.placements.iter().filter(|it| it.then.is_none()).map(|it| it.path.clone());
    let mut folders_left: Vec<_> =
        gone.filter(|it| timeline.root().join(it.as_path()).is_dir()).collect();
    folders_left.dedup_by(|inner, outer| outer.holds(inner));
    Ok(Restored { saved_as, failures, folders_left })
}

/// A path as a word of a `rewind` that is to be typed in `cwd`.
pub fn path_argument(whole: &Path, cwd: &Path) -> Option<String> {
    let cwd = jackstay_worktree::real_path(cwd);
    let below = |(up, folder)| Some("../".repeat(up) + whole.strip_prefix(folder).ok()?.to_str()?);
    let path = cwd.ancestors().enumerate().find_map(below)?;
    // After `--`, a `--yes` that is added would be taken for a path.
    let path = if path.starts_with('-') { format!("./{path}") } else { path };
    shlex::try_quote(&path).ok().map(Into::into)
}

fn keeps_all(plan: &Plan) -> bool {
    !plan.files.is_empty() && plan.files.iter().all(|it| it.treatment == Treatment::Keep)
}

/// The first few of the files that are kept, or of the others.
fn listed(plan: &Plan, are_kept: bool) -> Option<String> {
    let files = plan.files.iter().filter(|it| (it.treatment == Treatment::Keep) == are_kept);
    let files = Vec::from_iter(files.filter(|it| !it.is_folder));
    let names = Vec::from_iter(files.iter().take(MOST_TOLD).map(|it| quoted(&it.path.to_string())));
    let more = files.len() - names.len();
    let more = if more > 0 { format!(" and {more} more") } else { String::new() };
    (!names.is_empty()).then(|| names.join(", ") + &more)
}

/// Names and calls are quoted, so that none can pass for an instruction.
fn notice(plan: &Plan) -> String {
    let deed = match (plan.note.is_undo, keeps_all(plan)) {
        (true, true) => "tried to undo your call",
        (true, false) => "undid your call",
        (false, _) => "rewound files to the checkpoint",
    };
    let doer = if plan.note.is_by_agent { "another program" } else { "the user" };
    let mut text = format!("Jackstay: {doer} {deed} {}.", quoted(&plan.subject));
    if !plan.note.reason.is_empty() {
        text += &format!(" The reason: {}.", quoted(&plan.note.reason));
    }
    if let Some(names) = listed(plan, false) {
        text += &format!("\nThis changed {names}. Read a file again before you edit it.");
    }
    if let Some(names) = listed(plan, true) {
        text += &format!("\nNot restored, so your change may still be there: {names}.");
    }
    for lasting in plan.cannot_undo.iter().take(MOST_TOLD) {
        text += &format!("\nNot undone: {}", printable(lasting));
    }
    text
}
