//! Turns what a host tells us into records that are fit to store.

use std::path::Path;
use std::sync::Arc;

use jackstay_hosts::{HostFile, host_file, rejection};
use jackstay_model::text::{has_cut_note, shorten};
use jackstay_model::{
    Action, AgentId, Call, Effect, EffectKind, Event, Fact, Objection, Outcome, Reversibility,
    Unknown, Verdict, WriteMode,
};
use jackstay_secrets::{Redactor, credential, may_be_credential, redact};
use jackstay_worktree::{Environment, Site};
use serde::{Deserialize, Serialize};

use crate::layout::stable_hash;
use crate::limits::{
    CALL_TEXT_BYTES, DETAIL_TEXT_BYTES, EFFECTS, LIST_ITEMS, OBJECTIONS, OUTPUT_BYTES, PROMPT_BYTES,
};
use crate::met::MetSecrets;
use crate::record::{Asked, Note, Output, Rewound, VERSION, now};
use crate::redactor::redactor;
use crate::scrub::Scrubber;

const WITHHELD: &str = "[withheld: written to a credential file]";
const OUTPUT_WITHHELD: &str = "[withheld: the call names a credential file]";

/// This much of an output is searched for secrets to remember, however little of it is kept.
const SEARCHED_BYTES: usize = 256 << 10;
/// Of an output that is withheld, this many placeholders are kept.
const MOST_NAMED: usize = 64;

/// One call. Outside this crate it can be made only in ways that redact it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Step {
    pub version: u32,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub agent: AgentId,
    pub worktree: String,
    pub cwd: String,
    pub call: Call,
    /// Stands in for the id where the call, or only its result, has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) likeness: Option<String>,
    pub effects: Vec<Effect>,
    /// How many effects the limits left out.
    pub effects_omitted: usize,
    /// Of all the effects, those left out included.
    pub reversibility: Reversibility,
    /// What the verdict consulted, beside the effects.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub facts: Vec<Fact>,
    pub verdict: Verdict,
    pub outcome: Outcome,
}

impl Step {
    pub fn new(
        event: &Event,
        effects: &[Effect],
        verdict: &Verdict,
        outcome: Outcome,
        site: &Site,
    ) -> Self {
        let author = Author::new(&event.agent, site);
        author.call(now(), &event.cwd, &event.call, effects, verdict, outcome)
    }

    /// For a call that is only tried. All placeholders are alike, so no key has to be stored.
    pub fn preview(event: &Event, effects: &[Effect], verdict: &Verdict, site: &Site) -> Self {
        let author = Author::with(&event.agent, site, redactor(site), MetSecrets::none(site));
        author.call(now(), &event.cwd, &event.call, effects, verdict, Outcome::default())
    }

    pub fn with_facts(self, facts: &[Fact]) -> Self {
        let keep = |fact: &Fact| Fact { about: label(&fact.about), found: label(&fact.found) };
        Self { facts: facts.iter().map(keep).collect(), ..self }
    }

    /// What ties a result to this call.
    pub fn key(&self) -> &str {
        self.call.id.as_deref().or(self.likeness.as_deref()).unwrap_or_default()
    }
}

/// Makes the records of one agent.
pub(crate) struct Author<'a> {
    agent: AgentId,
    worktree: String,
    /// The agent's: the secrets in it may have been expanded into the effects.
    env: &'a Environment,
    redactor: Redactor,
    met: Arc<MetSecrets>,
}

impl<'a> Author<'a> {
    pub(crate) fn new(agent: &AgentId, site: &'a Site) -> Self {
        Self::knowing(agent, site, MetSecrets::load(agent, site))
    }

    /// Each secret gets a placeholder of its own.
    pub(crate) fn knowing(agent: &AgentId, site: &'a Site, met: Arc<MetSecrets>) -> Self {
        let tags = Arc::clone(&met);
        let redactor = redactor(site).with_tags(Arc::new(move |secret| tags.tag_of(secret)));
        Self::with(agent, site, redactor, met)
    }

    fn with(agent: &AgentId, site: &'a Site, redactor: Redactor, met: Arc<MetSecrets>) -> Self {
        let agent = AgentId {
            host: label(&agent.host),
            session: label(&agent.session),
            subagent: agent.subagent.as_deref().map(label),
        };
        Self {
            agent,
            worktree: label(&site.project().to_string_lossy()),
            env: site.env(),
            redactor,
            met,
        }
    }

    pub(crate) fn set_worktree(&mut self, path: &Path) {
        self.worktree = label(&path.to_string_lossy());
    }

    fn scrubber(&self, text_bytes: usize) -> Scrubber {
        let redactor = self.redactor.clone();
        let mut scrubber =
            Scrubber::new(if self.met.is_empty() { redactor } else { self.met.teach(redactor) });
        scrubber.start_part(text_bytes);
        scrubber
    }

    pub(crate) fn call(
        &self,
        time: u64,
        cwd: &Path,
        call: &Call,
        effects: &[Effect],
        verdict: &Verdict,
        outcome: Outcome,
    ) -> Step {
        // An imported call may come without effects, and then only its own words can tell.
        let withholds = writes_credentials(effects, self.env)
            || effects.is_empty() && names_credential(&call.action, self.env);

        // The call goes first: it shows in context the secrets that its effects hold bare.
        let mut scrubber = self.scrubber(CALL_TEXT_BYTES);
        let mut action = scrubber.copy(&call.action).unwrap_or(Action::Other);
        if withholds && !(effects.is_empty() && matches!(action, Action::Shell { .. })) {
            withhold_contents(&mut action);
        }

        scrubber.start_part(DETAIL_TEXT_BYTES);
        let kept = keep_effects(effects, withholds, &mut scrubber);

        Step {
            version: VERSION,
            time,
            agent: self.agent.clone(),
            worktree: self.worktree.clone(),
            cwd: label(&cwd.to_string_lossy()),
            call: Call { id: call.id.as_deref().map(label), tool: label(&call.tool), action },
            likeness: Some(likeness(call)),
            effects_omitted: effects.len() - kept.len(),
            effects: kept,
            reversibility: Reversibility::of(effects),
            facts: Vec::new(),
            outcome,
            verdict: keep_objections(verdict, if withholds { effects } else { &[] }, &mut scrubber),
        }
    }

    pub(crate) fn prompt(&self, time: u64, text: &str) -> Note<Asked> {
        self.note(time, Asked { text: self.scrubber(PROMPT_BYTES).text(text) })
    }

    /// With the records of the secrets that are new to the run.
    pub(crate) fn result(
        &self,
        time: u64,
        call: &Call,
        output: &str,
        failed: Option<bool>,
    ) -> (Note<Output>, Vec<u8>) {
        let searched = &output[..output.floor_char_boundary(SEARCHED_BYTES)];
        let secrets = self.redactor.clone().secrets(searched);
        let records = self.met.learn(&secrets);
        let mut scrubber = self.scrubber(OUTPUT_BYTES);
        if let Action::Shell { command } = &call.action {
            // The output may repeat, bare, a secret that the command marks as one.
            scrubber.text(command);
        }
        let withholds = !output.is_empty() && names_credential(&call.action, self.env);
        let stand_in = || rejection(output).map_or(OUTPUT_WITHHELD, |it| it.notice).to_owned();
        let mut text = if withholds { stand_in() } else { scrubber.text(output) };
        if withholds {
            // By these a backtest follows the file's secrets.
            let named = secrets.iter().take(MOST_NAMED).map(|it| self.redactor.placeholder(it));
            text.extend(named.map(|placeholder| format!(" {placeholder}")));
        }
        let call = call.id.as_deref().map_or_else(|| likeness(call), label);
        (self.note(time, Output { call, text, failed }), records)
    }

    pub(crate) fn rewind(&self, to_time: u64, is_undo: bool, reason: &str) -> Note<Rewound> {
        let reason = self.scrubber(PROMPT_BYTES).text(reason);
        self.note(now(), Rewound { to_time, is_undo, reason })
    }

    fn note<T>(&self, time: u64, body: T) -> Note<T> {
        let (agent, worktree) = (self.agent.clone(), self.worktree.clone());
        Note { version: VERSION, time, agent, worktree, body }
    }
}

/// Enough to tell the calls in flight apart, and too little to recover a secret from.
fn likeness(call: &Call) -> String {
    format!("{:04x}", stable_hash(&redact(&call.to_string())) & 0xffff)
}

fn label(text: &str) -> String {
    shorten(&redact(text), DETAIL_TEXT_BYTES).into_owned()
}

fn is_credential(path: &Path, env: &Environment) -> bool {
    let home = Path::new(env.get("HOME").unwrap_or("/nonexistent"));
    may_be_credential(path)
        || credential(path, home).is_some()
        || host_file(path, home, &|name| env.get(name).map(str::to_owned)) == Some(HostFile::Login)
}

/// Whether a stored text was withheld or cut.
pub fn is_abridged(text: &str) -> bool {
    text == WITHHELD || has_cut_note(text)
}

/// Whether a credential file is named in so many words.
pub fn names_credential(action: &Action, env: &Environment) -> bool {
    let is_named = |word: &str| match word.strip_prefix("~/").zip(env.get("HOME")) {
        Some((rest, home)) => is_credential(&Path::new(home).join(rest), env),
        None => is_credential(Path::new(word), env),
    };
    match action {
        Action::Read { path } | Action::Write { path, .. } | Action::Edit { path, .. } => {
            is_named(path)
        }
        Action::Search(search) => is_named(&search.path),
        Action::Shell { command } => {
            let words = command.split(|c: char| c.is_whitespace() || "\"';|&<>()".contains(c));
            words.take(LIST_ITEMS).filter(|word| word.contains(['.', '/'])).any(is_named)
        }
        Action::Several { actions } => actions.iter().any(|it| names_credential(it, env)),
        _ => false,
    }
}

fn writes_credentials(effects: &[Effect], env: &Environment) -> bool {
    effects.iter().any(|effect| match &effect.kind {
        EffectKind::Write {
            target,
            mode: WriteMode::Create | WriteMode::Replace | WriteMode::Edit,
            ..
        } => target.names().any(|path| is_credential(path, env)),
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
                EffectKind::Run { argv, course, .. } => {
                    argv.truncate(1);
                    course.input.clear();
                }
                EffectKind::Hazard { command, .. } => *command = WITHHELD.into(),
                EffectKind::Write { size, .. } => *size = None,
                EffectKind::Fetch { url, body, .. } => {
                    *url = WITHHELD.into();
                    body.clear();
                }
                _ => {}
            }
        }
        kept.push((position, copy));
    }
    kept.sort_by_key(|(position, _)| *position);
    let (positions, mut kept): (Vec<usize>, Vec<Effect>) = kept.into_iter().unzip();
    for effect in &mut kept {
        if let EffectKind::Run { course, .. } = &mut effect.kind {
            course.renumber(&positions);
        }
    }
    kept
}

/// Changes are dropped last, because later verdicts use them to tell which files the agent made.
fn expendability(kind: &EffectKind) -> u8 {
    match kind {
        EffectKind::Write { .. } | EffectKind::Move { .. } | EffectKind::Git { .. } => 0,
        EffectKind::Run { course, .. } if course.builtin => 3,
        EffectKind::Run { .. } | EffectKind::Read { .. } | EffectKind::List { .. } => 2,
        _ => 1,
    }
}
