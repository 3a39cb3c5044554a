//! How agents are named, and told apart.

use jackstay_model::AgentId;

/// Some hosts start an id with the time, and this much of it reaches the millisecond.
const ID_BYTES: usize = 13;

/// `host/session`, then `/sub-agent`.
pub(crate) fn full_name(agent: &AgentId) -> String {
    let run = format!("{}/{}", agent.host, agent.session);
    agent.subagent.as_ref().map_or(run.clone(), |subagent| format!("{run}/{subagent}"))
}

/// The same, with only the start of a long id.
pub fn agent_name(agent: &AgentId) -> String {
    let start = |id: &str| id[..id.floor_char_boundary(ID_BYTES)].to_owned();
    let (session, subagent) = (start(&agent.session), agent.subagent.as_deref().map(start));
    full_name(&AgentId { host: agent.host.clone(), session, subagent })
}

/// Whether `name` is part of the agent's name, in its short form or in full.
pub(crate) fn is_named(agent: &AgentId, name: &str) -> bool {
    full_name(agent).contains(name) || agent_name(agent).contains(name)
}

pub(crate) fn is_same_run(one: &AgentId, other: &AgentId) -> bool {
    (&one.host, &one.session) == (&other.host, &other.session)
}
