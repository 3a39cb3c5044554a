//! All that is known of one step.

use jackstay_journal::{Content, StepId, find_with_prompt};
use jackstay_model::text::shorten;
use jackstay_model::{Action, Effect, Fact, Verdict};
use jackstay_worktree::Site;
use serde::Serialize;

use super::{HistoryError, StepSummary};

/// Of an output or a diff, unless all of it is asked for.
const PREVIEW_BYTES: usize = 4 << 10;

#[derive(Debug, Clone)]
pub struct ShowRequest {
    /// The start of a step's id.
    pub step: String,
    pub is_full: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct StepDetail {
    pub step: StepSummary,
    pub parent: Option<StepId>,
    /// The last prompt before it.
    pub prompt: Option<StepSummary>,
    /// The whole of a prompt, or of the reason for a rewind.
    pub text: Option<String>,
    pub cwd: Option<String>,
    pub input: Option<Action>,
    pub effects: Vec<Effect>,
    pub effects_omitted: usize,
    pub objections: Verdict,
    /// What the verdict consulted, beside the effects.
    pub facts: Vec<Fact>,
    /// `None` if no result was recorded.
    pub output: Option<String>,
    /// Whether asking for all of it would give more.
    pub is_cut: bool,
}

pub fn show(request: &ShowRequest, site: &Site) -> Result<StepDetail, HistoryError> {
    let (entry, prompt) = find_with_prompt(site, &request.step)?;
    let mut is_cut = false;
    let mut preview = |text: String| {
        let cuts = !request.is_full && text.len() > PREVIEW_BYTES;
        is_cut |= cuts;
        if cuts { shorten(&text, PREVIEW_BYTES).into_owned() } else { text }
    };
    let (text, output) = match &entry.content {
        Content::Prompt(asked) => (Some(asked.text.clone()), None),
        Content::Rewind(rewound) => (Some(rewound.reason.clone()), None),
        Content::Call { result, .. } => (None, result.as_ref().map(|it| preview(it.text.clone()))),
    };
    let call = entry.call();
    Ok(StepDetail {
        step: StepSummary::of(&entry),
        parent: entry.parent,
        prompt: prompt.as_ref().map(StepSummary::of),
        text,
        cwd: call.map(|step| step.cwd.clone()),
        input: call.map(|step| step.call.action.clone()),
        effects: call.map(|step| step.effects.clone()).unwrap_or_default(),
        effects_omitted: call.map_or(0, |step| step.effects_omitted),
        objections: call.map(|step| step.verdict.clone()).unwrap_or_default(),
        facts: call.map(|step| step.facts.clone()).unwrap_or_default(),
        output,
        is_cut,
    })
}
