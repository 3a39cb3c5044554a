//! Leads from a moment in an agent's work to its step, and to the prompt behind it.

use jackstay_journal::{Content, Entries, Entry};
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
    follow(moments, entries_around(moments, site))
}

pub(super) fn prompt_behind(entry: &Entry, site: &Site) -> Option<StepSummary> {
    let moments = [(&entry.agent, entry.time)];
    let mut entries = entries_around(&moments, site);
    entries.skip_calls();
    follow(&moments, entries).pop()?.prompt.filter(|prompt| prompt.id != entry.id)
}

fn entries_around(moments: &[(&AgentId, u64)], site: &Site) -> Entries {
    Entries::of_agents(site, |agent| moments.iter().any(|(other, _)| is_same_run(agent, other)))
}

fn follow(moments: &[(&AgentId, u64)], mut entries: Entries) -> Vec<Trail> {
    let mut trails = vec![Trail::default(); moments.len()];
    // Entries come newest first, and none that is later than a moment bears on it.
    let mut ahead = Vec::from_iter(moments.iter().copied().enumerate());
    ahead.sort_by_key(|(_, (_, time))| *time);
    let (mut without_call, mut without_prompt) = (Vec::new(), Vec::new());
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
