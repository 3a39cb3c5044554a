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
    // Entries come newest first, and none that is later than a moment bears on it.
    let mut ahead = Vec::from_iter(moments.iter().copied().enumerate());
    ahead.sort_by_key(|(_, (_, time))| *time);
    let (mut without_call, mut without_prompt) = (Vec::new(), Vec::new());
    let mut entries = Entries::of_agents(site, is_wanted);
    while let Some(entry) = entries.next() {
        while let Some(moment) = ahead.pop_if(|(_, (_, time))| entry.time <= *time) {
            without_call.push(moment);
            without_prompt.push(moment);
        }
        for (at, _) in without_call.extract_if(.., |(_, (who, time))| entry.is_call_at(who, *time))
        {
            trails[at].call = Some(StepSummary::of(&entry));
        }
        if matches!(entry.content, Content::Prompt(_)) {
            let is_for = |agent: &AgentId| {
                entry.agent == *agent
                    || entry.agent.subagent.is_none() && is_same_run(&entry.agent, agent)
            };
            for (at, _) in without_prompt.extract_if(.., |(_, (agent, _))| is_for(agent)) {
                trails[at].prompt = Some(StepSummary::of(&entry));
            }
        }
        if ahead.is_empty() && without_prompt.is_empty() {
            break;
        } else if ahead.is_empty() && without_call.is_empty() {
            entries.skip_calls();
        }
    }
    trails
}
