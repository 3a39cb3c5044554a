//! One call as it is recorded.

use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use jackstay_hosts::{HostFile, host_file};
use jackstay_model::text::shorten;
use jackstay_model::{
    Action, AgentId, Call, Effect, EffectKind, Event, Objection, Outcome, Unknown, Verdict,
    WriteMode,
};
use jackstay_secrets::{Redactor, credential, may_be_credential, redact};
use jackstay_worktree::Environment;
use serde::{Deserialize, Serialize};

use crate::limits::{CALL_TEXT_BYTES, DETAIL_TEXT_BYTES, EFFECTS, OBJECTIONS};
use crate::scrub::Scrubber;

/// The format of a stored step. Readers skip the versions that they do not know.
pub const VERSION: u32 = 1;

const WITHHELD: &str = "[withheld: written to a credential file]";

/// Outside this crate a step can be made only by [`Step::new`], which redacts it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub version: u32,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub cwd: String,
    pub call: Call,
    pub effects: Vec<Effect>,
    /// How many effects the limits left out.
    pub effects_omitted: usize,
    pub verdict: Verdict,
    pub outcome: Outcome,
}

impl Step {
    /// `env` is the agent's: the secrets in it may have been expanded into the effects.
    pub fn new(
        event: &Event,
        effects: &[Effect],
        verdict: &Verdict,
        outcome: Outcome,
        env: &Environment,
    ) -> Self {
        let mut scrubber = Scrubber::new(Redactor::new(env.iter()));
        let withholds = writes_credentials(effects, env);

        // The call goes first: it shows in context the secrets that its effects hold bare.
        scrubber.start_part(CALL_TEXT_BYTES);
        let mut action = scrubber.copy(&event.call.action).unwrap_or(Action::Other);
        if withholds {
            withhold_contents(&mut action);
        }

        scrubber.start_part(DETAIL_TEXT_BYTES);
        let kept = keep_effects(effects, withholds, &mut scrubber);

        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        Self {
            version: VERSION,
            time: since_epoch.as_millis().try_into().unwrap_or(u64::MAX),
            agent: AgentId {
                host: label(&event.agent.host),
                session: label(&event.agent.session),
                subagent: event.agent.subagent.as_deref().map(label),
            },
            cwd: label(&event.cwd.to_string_lossy()),
            call: Call {
                id: event.call.id.as_deref().map(label),
                tool: label(&event.call.tool),
                action,
            },
            effects_omitted: effects.len() - kept.len(),
            effects: kept,
            outcome,
            verdict: keep_objections(verdict, if withholds { effects } else { &[] }, &mut scrubber),
        }
    }
}

fn label(text: &str) -> String {
    shorten(&redact(text), DETAIL_TEXT_BYTES).into_owned()
}

fn writes_credentials(effects: &[Effect], env: &Environment) -> bool {
    let home = Path::new(env.get("HOME").unwrap_or("/nonexistent"));
    let is_credential = |path: &Path| {
        may_be_credential(path)
            || credential(path, home).is_some()
            || host_file(path, home, &|name| env.get(name).map(str::to_owned))
                == Some(HostFile::Login)
    };
    effects.iter().any(|effect| match &effect.kind {
        EffectKind::Write {
            target,
            mode: WriteMode::Create | WriteMode::Replace | WriteMode::Edit,
            ..
        } => target.names().any(is_credential),
        _ => false,
    })
}

/// What goes into a credential file is secret whatever it looks like.
fn withhold_contents(action: &mut Action) {
    match action {
        Action::Write { content: text, .. } | Action::Shell { command: text } => {
            *text = WITHHELD.to_owned();
        }
        Action::Edit { replacements, .. } => replacements.clear(),
        Action::Mcp { arguments, .. } => *arguments = WITHHELD.into(),
        Action::Several { actions } => actions.iter_mut().for_each(withhold_contents),
        _ => {}
    }
}

/// The strictest come first, so the verdict's level always survives.
fn keep_objections(verdict: &Verdict, withheld: &[Effect], scrubber: &mut Scrubber) -> Verdict {
    // A reason quotes the command that it objects to.
    let unquoted = |reason: &str| {
        let origins = withheld.iter().map(|effect| &*effect.origin);
        let quoted = origins.filter(|origin| reason.contains(origin)).max_by_key(|it| it.len());
        quoted
            .filter(|it| !it.is_empty())
            .map_or_else(|| reason.to_owned(), |it| reason.replace(it, WITHHELD))
    };
    let keep = |objection: &Objection| Objection {
        level: objection.level,
        rule: label(&objection.rule),
        reason: scrubber.text(&unquoted(&objection.reason)),
        instead: scrubber.text(&objection.instead),
    };
    Verdict::new(verdict.objections().iter().take(OBJECTIONS).map(keep).collect())
}

/// The effects that fit the limits, in their own order.
fn keep_effects(effects: &[Effect], withholds: bool, scrubber: &mut Scrubber) -> Vec<Effect> {
    let mut by_worth: Vec<_> = effects.iter().enumerate().collect();
    by_worth.sort_by_key(|(_, effect)| expendability(&effect.kind));
    let mut kept = Vec::new();
    for (position, effect) in by_worth.into_iter().take(EFFECTS) {
        if scrubber.is_spent() {
            break;
        }
        let mut copy = scrubber.copy(effect).unwrap_or_else(|| {
            let what = scrubber.text(&effect.kind.to_string());
            let origin = scrubber.text(&effect.origin).into();
            Effect {
                kind: EffectKind::Unknown { cause: Unknown::Limit, what },
                origin,
                within: None,
            }
        });
        if withholds {
            copy.origin = WITHHELD.into();
            match &mut copy.kind {
                EffectKind::Run { argv, .. } => argv.truncate(1),
                EffectKind::Hazard { command, .. } => *command = WITHHELD.into(),
                EffectKind::Write { size, .. } => *size = None,
                _ => {}
            }
        }
        kept.push((position, copy));
    }
    kept.sort_by_key(|(position, _)| *position);
    kept.into_iter().map(|(_, effect)| effect).collect()
}

/// Changes are dropped last, because later verdicts use them to tell which files the agent made.
fn expendability(kind: &EffectKind) -> u8 {
    match kind {
        EffectKind::Write { .. } | EffectKind::Move { .. } | EffectKind::Git { .. } => 0,
        EffectKind::Run { .. } | EffectKind::Read { .. } | EffectKind::List { .. } => 2,
        _ => 1,
    }
}
