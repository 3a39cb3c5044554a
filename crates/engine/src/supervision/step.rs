//! One step as a person inspects it, and a rewind that does exactly what they were shown.

use std::path::PathBuf;

use jackstay_model::Action;
use jackstay_secrets::digest;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;

use super::marks::MarkedDiff;
use crate::checkpoints::has_checkpoint;
use crate::history::detail_of;
use crate::{
    Asker, CheckpointError, FileStep, HistoryError, Plan, RestoreRequest, Restored, Restoring,
    ShowRequest, StepDetail, agent_name, apply_restore, plan_restore,
};

#[derive(Debug, Serialize, JsonSchema)]
pub struct StepView {
    /// Its diffs are in `diffs`.
    pub detail: StepDetail,
    pub agent: String,
    /// The call's input, in full. None for a file tool's edit, which the diffs show.
    pub input: Option<String>,
    /// In words.
    pub effects: Vec<String>,
    pub diffs: Vec<MarkedDiff>,
    /// What a file tool was asked to change, where no checkpoint shows what came of that.
    pub asked: Vec<MarkedDiff>,
    /// The worktree that has a checkpoint of it, to rewind or fork from.
    pub saved_in: Option<PathBuf>,
    /// Rules that would forbid it, the likeliest first.
    pub drafts: Vec<String>,
}

pub fn step_view(request: &ShowRequest, site: &Site) -> Result<StepView, HistoryError> {
    let entry = jackstay_journal::find_step(site, &request.step)?;
    let mut detail = detail_of(&entry, request.is_full, site);
    let (id, worktree) = (detail.step.id.to_string(), &detail.step.worktree);
    let there = super::site_of_worktree(site, worktree.as_ref());
    let inside = format!("{worktree}/");
    detail.output = detail.output.map(|it| anstream::adapter::strip_str(&it).to_string());
    let edits = detail.input.as_ref().and_then(|it| edits_in(it, &inside));
    Ok(StepView {
        agent: agent_name(&detail.step.agent),
        input: detail.input_text().filter(|_| edits.is_none()),
        asked: edits.filter(|_| detail.diffs.is_empty()).unwrap_or_default(),
        effects: detail.effects.iter().map(|it| it.kind.to_string().replace(&inside, "")).collect(),
        saved_in: there.filter(|it| has_checkpoint(it, &id)).map(|it| it.project().to_owned()),
        drafts: crate::scars::rules_against(&entry, site),
        diffs: std::mem::take(&mut detail.diffs).iter().map(MarkedDiff::of).collect(),
        detail,
    })
}

/// None if it does anything else.
fn edits_in(action: &Action, inside: &str) -> Option<Vec<MarkedDiff>> {
    let of = |path: &str, old, new| {
        MarkedDiff::between(path.strip_prefix(inside).unwrap_or(path), old, new)
    };
    match action {
        Action::Write { path, content } => Some(vec![of(path, "", content)]),
        Action::Edit { path, replacements } if !replacements.is_empty() => {
            Some(replacements.iter().map(|it| of(path, &it.old, &it.new)).collect())
        }
        Action::Several { actions } => {
            let each = actions.iter().map(|it| edits_in(it, inside)).collect::<Option<Vec<_>>>()?;
            Some(each.into_iter().flatten().collect())
        }
        _ => None,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RewindPreview {
    /// The checkpoint that is gone back to, in words.
    pub subject: String,
    pub files: Vec<FileStep>,
    pub cannot_undo: Vec<String>,
    pub diffs: Vec<MarkedDiff>,
    /// Names this very plan.
    pub seal: String,
}

fn request(checkpoint: &str, is_before: bool, reason: &str) -> RestoreRequest {
    let what = Restoring::Checkpoint { name: checkpoint.to_owned(), is_before, paths: Vec::new() };
    RestoreRequest { what, reason: reason.to_owned(), asker: Asker::Person }
}

fn seal(plan: &Plan) -> String {
    digest([&serde_json::to_vec(plan).unwrap_or_default()[..]])
}

pub fn preview_rewind(
    checkpoint: &str,
    is_before: bool,
    site: &Site,
) -> Result<RewindPreview, CheckpointError> {
    let plan = plan_restore(site, &request(checkpoint, is_before, ""))?;
    let (seal, diffs) = (seal(&plan), plan.diffs.iter().map(MarkedDiff::of).collect());
    let Plan { subject, files, cannot_undo, .. } = plan;
    Ok(RewindPreview { subject, files, cannot_undo, diffs, seal })
}

/// Agents work on while a person reads, so it is refused if it would now do anything else.
pub fn rewind_as_previewed(
    checkpoint: &str,
    is_before: bool,
    reason: &str,
    previewed: &str,
    site: &Site,
) -> Result<Restored, CheckpointError> {
    let request = request(checkpoint, is_before, reason);
    let plan = plan_restore(site, &request)?;
    if seal(&plan) != previewed {
        return Err(CheckpointError::Stale);
    }
    apply_restore(site, &request, &plan)
}
