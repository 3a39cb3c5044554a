//! All that is known of one step.

use std::io;
use std::path::Path;

use jackstay_journal::{Content, Entry, StepId, find_step};
use jackstay_model::text::shorten;
use jackstay_model::{Action, Effect, Fact, Verdict};
use jackstay_worktree::{Site, TreePath};
use schemars::JsonSchema;
use serde::Serialize;

use super::trail::prompt_behind;
use super::{HistoryError, StepSummary};
use crate::checkpoints::{Differ, FileDiff, timeline};

/// Of an output or a diff, unless all of it is asked for.
const PREVIEW_BYTES: usize = 4 << 10;
const PREVIEW_FILES: usize = 20;

#[derive(Debug, Clone)]
pub struct ShowRequest {
    /// The start of a step's id.
    pub step: String,
    pub is_full: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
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
    /// What the checkpoints around the call show it to have changed.
    pub diffs: Vec<FileDiff>,
    /// Those of the changed files that its effects do not explain.
    pub uncertain: Vec<TreePath>,
    /// Why the checkpoints could not be read.
    pub diff_error: Option<String>,
    /// Whether asking for all of it would give more.
    pub is_cut: bool,
}

pub fn show(request: &ShowRequest, site: &Site) -> Result<StepDetail, HistoryError> {
    Ok(detail_of(&find_step(site, &request.step)?, request.is_full, site))
}

pub(crate) fn detail_of(entry: &Entry, is_full: bool, site: &Site) -> StepDetail {
    let most_files = if is_full { usize::MAX } else { PREVIEW_FILES };
    // The step is worth showing even if its checkpoints are damaged.
    let (made, diff_error) = match Made::by(entry, most_files, site) {
        Ok(made) => (made, None),
        Err(error) => (Made::default(), Some(error.to_string())),
    };
    let mut is_cut = made.has_more;
    let mut preview = |text: String| {
        let cuts = !is_full && text.len() > PREVIEW_BYTES;
        is_cut |= cuts;
        if cuts { shorten(&text, PREVIEW_BYTES).into_owned() } else { text }
    };
    let (text, output) = match &entry.content {
        Content::Prompt(asked) => (Some(asked.text.clone()), None),
        Content::Rewind(rewound) => (Some(rewound.reason.clone()), None),
        Content::Call { result, .. } => (None, result.as_ref().map(|it| preview(it.text.clone()))),
    };
    let diffs =
        made.diffs.into_iter().map(|it| FileDiff { diff: preview(it.diff), ..it }).collect();
    let call = entry.call();
    StepDetail {
        step: StepSummary::of(entry),
        parent: entry.parent,
        prompt: prompt_behind(entry, site),
        text,
        cwd: call.map(|step| step.cwd.clone()),
        input: call.map(|step| step.call.action.clone()),
        effects: call.map(|step| step.effects.clone()).unwrap_or_default(),
        effects_omitted: call.map_or(0, |step| step.effects_omitted),
        objections: call.map(|step| step.verdict.clone()).unwrap_or_default(),
        facts: call.map(|step| step.facts.clone()).unwrap_or_default(),
        output,
        diffs,
        uncertain: made.uncertain,
        diff_error,
        is_cut,
    }
}

impl StepDetail {
    /// The command, or a file's name with the lines that go and come.
    pub fn input_text(&self) -> Option<String> {
        self.input.as_ref().map(input)
    }
}

fn input(action: &Action) -> String {
    let marked = |mark: &str, text: &str| -> String {
        text.lines().flat_map(|line| ["\n", mark, line]).collect()
    };
    match action {
        Action::Shell { command } | Action::ForeignShell { command, .. } => command.clone(),
        Action::Write { path, content } => format!("{path}{}", marked("+", content)),
        Action::Edit { path, replacements } => {
            let parts = replacements.iter().map(|it| marked("-", &it.old) + &marked("+", &it.new));
            format!("{path}{}", parts.collect::<String>())
        }
        Action::Several { actions } => actions.iter().map(input).collect::<Vec<_>>().join("\n"),
        Action::Other => String::new(),
        other => serde_json::to_string(other).unwrap_or_default(),
    }
}

/// The changes of one call.
#[derive(Default)]
struct Made {
    diffs: Vec<FileDiff>,
    uncertain: Vec<TreePath>,
    has_more: bool,
}

impl Made {
    fn by(entry: &Entry, most_files: usize, site: &Site) -> io::Result<Self> {
        let Some(step) = entry.call().filter(|_| !entry.is_imported) else {
            return Ok(Self::default());
        };
        // Each worktree has checkpoints of its own, and an agent may have moved to another.
        for folder in [Path::new(&step.cwd), Path::new(&step.worktree), site.project()] {
            let there = Site::locate(site.env().clone(), folder);
            if there.state_path().ok() != site.state_path().ok() {
                continue;
            }
            let timeline = timeline(&there)?;
            let history = timeline.history()?;
            let is_its_start = |at: &usize| {
                history.call(*at).is_some_and(|it| entry.is_call_at(&it.agent, it.step_time))
            };
            let starts: Vec<usize> = (0..history.checkpoints.len()).filter(is_its_start).collect();
            if starts.is_empty() {
                continue;
            }
            let mut differ = Differ::new(&there, &timeline)?;
            let mut made = Self::default();
            for change in starts.into_iter().flat_map(|start| history.changes_by(start)) {
                made.has_more = made.diffs.len() == most_files;
                if made.has_more {
                    break;
                }
                if let Some(diff) = differ.of(&change.path, change.before, change.after) {
                    made.diffs.push(diff);
                    made.uncertain.extend(change.is_uncertain.then_some(change.path));
                }
            }
            return Ok(made);
        }
        Ok(Self::default())
    }
}
