//! The hook of a host that is the agent of a replay.
//!
//! Invariant: this only tightens. Any server can be given the replay's name, so its calls are still judged.

use jackstay_model::{Action, Level, Objection, Outcome, REPLAY_VARIABLE, Ruling, Verdict};
use jackstay_replay::mcp::SERVER_NAME;
use jackstay_worktree::Environment;

pub(crate) fn is_on(env: &Environment) -> bool {
    env.get(REPLAY_VARIABLE) == Some("1")
}

pub(crate) fn allows(action: &Action) -> bool {
    matches!(action, Action::Mcp { server, .. } if server == SERVER_NAME)
}

pub(crate) fn refusal() -> Ruling {
    let objection = Objection {
        level: Level::Deny,
        rule: "replay".to_owned(),
        reason: "This tool is switched off for this run.".to_owned(),
        instead: format!("Use the tools of the `{SERVER_NAME}` server."),
    };
    Ruling { outcome: Outcome::Denied, verdict: Verdict::new(vec![objection]), ..Ruling::default() }
}
