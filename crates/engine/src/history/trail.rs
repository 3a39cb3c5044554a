//! Leads from a moment in an agent's work to its step, and to the prompt behind it.

use jackstay_journal::{Content, Entries};
use jackstay_model::AgentId;
use jackstay_worktree::Site;

use super::StepSummary;
use crate::agents::is_same_run;

#[derive(Default, Clone)]
pub(super) struct Trail {
    pub call: Option<StepSummary>,
    pub prompt: Option<StepSummary>,
}

/// One for each of `moments`, in one pass. A sub-agent with no prompt of its own has its session's.
pub(super) fn trails(moments: &[(&AgentId, u64)], site: &Site) -> Vec<Trail> {
    let mut trails = vec![Trail::default(); moments.len()];
    let is_wanted = |agent: &AgentId| moments.iter().any(|(other, _)| is_same_run(agent, other));
    let mut open: Vec<_> = moments.iter().zip(&mut trails).collect();
    for entry in Entries::of_agents(site, is_wanted) {
        open.retain_mut(|((agent, time), trail)| {
            if entry.is_call_at(agent, *time) {
                trail.call = Some(StepSummary::of(&entry));
            }
            let is_above = entry.agent.subagent.is_none() && is_same_run(&entry.agent, agent);
            let is_its_prompt = matches!(entry.content, Content::Prompt(_))
                && entry.time <= *time
                && (entry.agent == **agent || is_above);
            trail.prompt = is_its_prompt.then(|| StepSummary::of(&entry));
            !is_its_prompt
        });
        if open.is_empty() {
            break;
        }
    }
    trails
}
