//! The hooks of a prompt and of a call's result. They record, and never stop anything.

use std::path::PathBuf;

use jackstay_hosts::{Answer, Host};
use jackstay_journal::{Appended, Journal, JournalError};
use jackstay_model::{CallResult, Prompt, Ruling};
use jackstay_rules::Policy;
use jackstay_rules::policy::Mode;
use jackstay_worktree::{Environment, Site};

use crate::assess::locate;
use crate::checkpoints::{after_call, take_notice};
use crate::hook::store_warning;
use crate::host_named;

pub(crate) fn prompt(host: &dyn Host, mut prompt: Prompt, env: Environment) -> Answer {
    let Some((site, policy)) = arrive(&mut prompt.cwd, prompt.start_dir.as_ref(), env) else {
        return Answer::default();
    };
    let journal = Journal::of(&prompt.agent, &site);
    let warning = record(host, &policy, || journal.record_prompt(&prompt));
    // A host that runs another's hook still reads context only in its own shape.
    let caller = host_named(&prompt.agent.host).unwrap_or(host);
    let briefing =
        caller.briefing().and_then(|brief| Some(brief(&take_notice(&site, &prompt.agent)?)));
    briefing.or(warning).unwrap_or_default()
}

pub(crate) fn result(host: &dyn Host, mut result: CallResult, env: Environment) -> Answer {
    let event = &mut result.event;
    let Some((site, policy)) = arrive(&mut event.cwd, event.start_dir.as_ref(), env) else {
        return Answer::default();
    };
    let journal = Journal::of(&result.event.agent, &site);
    let warning = record(host, &policy, || journal.record_result(&result));
    after_call(&site, &policy, &result.event);
    warning.unwrap_or_default()
}

/// Makes `cwd` absolute, and gives the project unless Jackstay is off there.
fn arrive(
    cwd: &mut PathBuf,
    start_dir: Option<&PathBuf>,
    env: Environment,
) -> Option<(Site, Policy)> {
    *cwd = std::path::absolute(&cwd).ok()?;
    Some(locate(env, start_dir.unwrap_or(cwd))).filter(|(_, policy)| policy.mode != Mode::Off)
}

/// Gives the warning that comes only once. A store that takes nothing is reported at each call.
fn record(
    host: &dyn Host,
    policy: &Policy,
    append: impl FnOnce() -> Result<Appended, JournalError>,
) -> Option<Answer> {
    let warning = store_warning(policy.features.journal.then(append)?.ok()?)?;
    Some(host.answer(&Ruling { warnings: vec![warning], ..Ruling::default() }))
}
