//! A step in one line.

use jackstay_journal::{Content, Entry, StepId};
use jackstay_model::text::shorten;
use jackstay_model::{AgentId, Outcome, Reversibility};
use schemars::JsonSchema;
use serde::Serialize;

const TEXT_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepKind {
    Prompt,
    Call,
    Rewind,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct StepSummary {
    pub id: StepId,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub worktree: String,
    pub kind: StepKind,
    pub tool: Option<String>,
    /// The start of the prompt, the command, or the tool's target.
    pub text: String,
    /// `pass`, or the strictest level. An imported call was never judged.
    pub verdict: Option<String>,
    pub outcome: Option<Outcome>,
    pub reversibility: Option<Reversibility>,
    pub failed: Option<bool>,
    pub is_imported: bool,
    pub is_abandoned: bool,
}

impl StepSummary {
    pub(crate) fn of(entry: &Entry) -> Self {
        let (kind, text, failed) = match &entry.content {
            Content::Prompt(asked) => (StepKind::Prompt, asked.text.clone(), None),
            Content::Rewind(rewound) if rewound.is_undo && rewound.reason.is_empty() => {
                (StepKind::Rewind, "undo".to_owned(), None)
            }
            Content::Rewind(rewound) => (StepKind::Rewind, rewound.reason.clone(), None),
            Content::Call { step, result } => {
                (StepKind::Call, step.call.to_string(), result.as_ref().and_then(|it| it.failed))
            }
        };
        let judged = entry.call().filter(|_| !entry.is_imported);
        let analysed = entry.call().filter(|it| !entry.is_imported || !it.effects.is_empty());
        Self {
            id: entry.id,
            time: entry.time,
            agent: entry.agent.clone(),
            worktree: entry.worktree.clone(),
            kind,
            tool: entry.call().map(|step| step.call.tool.clone()),
            text: shorten(&text, TEXT_BYTES).into_owned(),
            verdict: judged.map(|step| step.verdict.word()),
            outcome: judged.map(|step| step.outcome),
            reversibility: analysed.map(|step| step.reversibility),
            failed,
            is_imported: entry.is_imported,
            is_abandoned: entry.is_abandoned,
        }
    }
}
