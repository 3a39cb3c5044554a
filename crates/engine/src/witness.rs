//! The hooks of every moment but a call. They record and tell, and stop no call.

use std::path::PathBuf;

use jackstay_hosts::{Answer, Channel, Timing, warning};
use jackstay_journal::{Appended, Journal, JournalError};
use jackstay_model::{AgentId, CallResult, Event, Prompt, Ruling, SessionStart, TurnEnd, Verdict};
use jackstay_rules::Policy;
use jackstay_rules::policy::Mode;
use jackstay_worktree::{Environment, Site};

use crate::assess::locate;
use crate::check::live;
use crate::checkpoints::after_call;
use crate::echoes::is_echo;
use crate::hook::store_warning;
use crate::notices::{self, Reader};
use crate::{decisions, host_named, pause, scars};

/// Takes the answer as it stands before work that may be cut short.
pub(crate) type Interim<'a> = &'a dyn Fn(Answer);

pub(crate) fn start(
    mut start: SessionStart,
    channel: Channel,
    env: Environment,
    interim: Interim,
) -> Option<Answer> {
    let (site, policy) = arrive(&mut start.cwd, start.start_dir.as_ref(), env)?;
    let briefing = scars::briefing(&site, &policy)
        .filter(|text| !is_echo(&site, &start.agent, &start.source, text));
    interim(tell(&site, &start.agent, channel, Vec::from_iter(briefing), None));
    decisions::live::start(&site, &policy, &start.agent);
    live::prepare(&site, &policy);
    None
}

pub(crate) fn prompt(
    mut prompt: Prompt,
    channel: Channel,
    env: Environment,
    interim: Interim,
) -> Option<Answer> {
    let (site, policy) = arrive(&mut prompt.cwd, prompt.start_dir.as_ref(), env)?;
    let agent = &prompt.agent;
    let trouble = record(&policy, || Journal::of(agent, &site).record_prompt(&prompt));
    let mut texts = Vec::new();
    // A fork's notice is left for an agent whose host can carry it.
    if channel.timing() != Timing::Never {
        let readers =
            [Reader::NextChance(agent), Reader::Worktree(site.project()), Reader::Run(agent)];
        texts = notices::take(&site, &readers);
        let news = decisions::live::at_prompt(&site, &policy, agent);
        texts.extend(news.filter(|text| !is_echo(&site, agent, &prompt.text, text)));
    }
    let nudge = scars::nudge(&site, &policy, &prompt);
    texts.extend(nudge.filter(|text| !is_echo(&site, agent, &prompt.text, text)));
    interim(tell(&site, agent, channel, texts, trouble));
    // With no checkpoints, only this keeps the user's own edits from being put down to the agent.
    if !policy.features.checkpoints {
        live::prepare(&site, &policy);
    }
    None
}

pub(crate) fn result(
    mut result: CallResult,
    channel: Channel,
    env: Environment,
    interim: Interim,
) -> Option<Answer> {
    let event = &mut result.event;
    let (site, policy) = arrive(&mut event.cwd, event.start_dir.as_ref(), env)?;
    let Event { agent, .. } = &result.event;
    let trouble = record(&policy, || Journal::of(agent, &site).record_result(&result));
    let finished = after_call(&site, &policy, &result.event);
    scars::learn_result(&site, &policy, &result);
    let mut texts =
        notices::take(&site, &[Reader::NextChance(agent), Reader::Result(&result.event)]);
    let cause = result.event.call.id.as_deref().unwrap_or_default();
    let decided = decisions::live::after_call(&site, &policy, &result.event, finished.as_ref());
    texts.extend(decided.filter(|text| !is_echo(&site, agent, cause, text)));
    interim(tell(&site, agent, channel, texts.clone(), trouble.clone()));
    if channel.timing() == Timing::Later {
        texts.clear();
    }
    let broken = live::after_call(&site, &policy, &result.event, finished)?;
    texts.push(Some(broken).filter(|text| !is_echo(&site, agent, cause, text))?);
    Some(tell(&site, agent, channel, texts, trouble))
}

pub(crate) fn end(
    mut end: TurnEnd,
    channel: Channel,
    env: Environment,
    interim: Interim,
) -> Option<Answer> {
    let (site, policy) = arrive(&mut end.cwd, end.start_dir.as_ref(), env)?;
    let summary = scars::turn_summary(&site, &end.agent);
    interim(channel.answer(None, summary.as_deref()));
    let may_send_back =
        !end.was_sent_back && policy.mode == Mode::Enforce && pause::current(&site).is_none();
    let left = live::at_turn_end(&site, &policy, &end.agent, may_send_back);
    let lines = Vec::from_iter(
        summary.into_iter().chain(left.line.filter(|it| !is_echo(&site, &end.agent, "", it))),
    );
    Some(channel.answer(
        left.errand.as_deref(),
        Some(lines.join(". ")).filter(|it| !it.is_empty()).as_deref(),
    ))
}

/// Sees that the model gets the warning about a call that runs, and gets it once. Gives the ruling
/// to answer with in place of this one, if an earlier delivery of the call has said it all.
pub(crate) fn pass_on_warning(site: &Site, event: &Event, ruling: Ruling) -> Option<Ruling> {
    let text = warning(&ruling)?;
    if !host_named(&event.agent.host).is_ok_and(|caller| caller.warns_before_call()) {
        // The user is still shown it, and hears elsewhere of a store that takes nothing.
        let _ = Reader::Result(event).leave(site, &text);
    }
    is_echo(site, &event.agent, event.call.id.as_ref()?, &text)
        .then(|| Ruling { verdict: Verdict::default(), ..ruling })
}

/// Gives the model `texts`, now or at the next chance, and the user `line`.
fn tell(
    site: &Site,
    agent: &AgentId,
    channel: Channel,
    texts: Vec<String>,
    line: Option<String>,
) -> Answer {
    let text = (!texts.is_empty()).then(|| texts.join("\n\n"));
    if let (Some(text), Timing::Later) = (&text, channel.timing()) {
        // Nothing here may hold the agent up.
        let _ = Reader::NextChance(agent).leave(site, text);
    }
    channel.answer(text.as_deref(), line.as_deref())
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
    policy: &Policy,
    append: impl FnOnce() -> Result<Appended, JournalError>,
) -> Option<String> {
    store_warning(policy.features.journal.then(append)?.ok()?)
}
