//! A step in one line.

use jackstay_journal::{Content, Entry, StepId};
use jackstay_model::text::shorten;
use jackstay_model::{AgentId, Outcome, Reversibility};
use schemars::JsonSchema;
use serde::Serialize;

pub(super) use crate::checkpoints::agent_name as full_name;

const TEXT_BYTES: usize = 200;

/// Some hosts start an id with the time, and this much of it reaches the millisecond.
const ID_BYTES: usize = 13;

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
            verdict: judged
                .map(|it| it.verdict.strictest().map_or("pass".into(), |it| it.level.to_string())),
            outcome: judged.map(|step| step.outcome),
            reversibility: analysed.map(|step| step.reversibility),
            failed,
            is_imported: entry.is_imported,
            is_abandoned: entry.is_abandoned,
        }
    }
}

/// `host/session`, then `/sub-agent`, with only the start of a long id.
pub fn agent_name(agent: &AgentId) -> String {
    let start = |id: &str| id[..id.floor_char_boundary(ID_BYTES)].to_owned();
    let (session, subagent) = (start(&agent.session), agent.subagent.as_deref().map(start));
    full_name(&AgentId { host: agent.host.clone(), session, subagent })
}

/// Whether `name` is part of the agent's name, in its short form or in full.
pub(crate) fn is_named(agent: &AgentId, name: &str) -> bool {
    full_name(agent).contains(name) || agent_name(agent).contains(name)
}
