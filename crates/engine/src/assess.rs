//! Judges an action without running or recording it.

use std::path::Path;

use jackstay_journal::Step;
use jackstay_model::limits::WATCHDOG;
use jackstay_model::{Action, AgentId, Call, Effect, Event, Verdict};
use jackstay_worktree::{Environment, Site};
use serde::Serialize;

use crate::worker::Worker;

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub effects: Vec<Effect>,
    pub verdict: Verdict,
}

impl Assessment {
    pub(crate) fn of(
        action: &Action,
        cwd: &Path,
        site: &Site,
        earlier: &dyn Fn() -> Vec<Effect>,
    ) -> Self {
        let effects = jackstay_effects::analyse(action, cwd, site);
        let verdict = jackstay_rules::judge(&effects, site, earlier);
        Self { effects, verdict }
    }
}

/// Judges `action` as the hook would for an agent that has just started in `cwd`, on the same
/// kind of thread and under the same watchdog.
pub fn assess(action: &Action, env: &Environment, cwd: &Path) -> Assessment {
    let (action, env, cwd) = (action.clone(), env.clone(), cwd.to_owned());
    let worker = Worker::start(move |report| {
        report(Assessment::of(&action, &cwd, &Site::locate(env, &cwd), &Vec::new));
    });
    let outcome = worker.next(WATCHDOG);
    outcome.unwrap_or_else(|failure| Assessment { effects: Vec::new(), verdict: failure.verdict() })
}

/// What is taken for the project around `cwd` and where state goes, for a bug report.
pub fn describe_site(env: &Environment, cwd: &Path) -> String {
    let site = Site::locate(env.clone(), cwd);
    let kind = if site.repo().is_some() { "repository" } else { "folder" };
    format!("{kind} {}, state in {}", site.project().display(), site.state_root().display())
}

/// The result of [`try_command`].
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trial {
    /// `pass`, or the strictest level.
    pub verdict: String,
    pub stopped: bool,
    pub objections: Verdict,
    pub effects: Vec<Effect>,
    pub effects_omitted: usize,
}

/// Judges a shell command. An agent may ask too, and effects can hold expanded variables, so the
/// result is redacted and capped as the journal would store it.
pub fn try_command(command: String, env: &Environment, cwd: &Path) -> Trial {
    let action = Action::Shell { command };
    let Assessment { effects, verdict } = assess(&action, env, cwd);
    let event = Event {
        agent: AgentId { host: String::new(), session: String::new(), subagent: None },
        cwd: cwd.to_owned(),
        start_dir: None,
        traits: Default::default(),
        call: Call { id: None, tool: String::new(), action },
    };
    let step = Step::new(&event, &effects, &verdict, env);
    Trial {
        verdict: verdict.strictest().map_or("pass".into(), |objection| objection.level.to_string()),
        stopped: verdict.stops(),
        objections: step.verdict,
        effects: step.effects,
        effects_omitted: step.effects_omitted,
    }
}
