//! Judges an action without running or recording it.

use std::path::Path;
use std::sync::OnceLock;

use jackstay_effects::{Consulted, Focus, analyse, analyse_script};
use jackstay_journal::Step;
use jackstay_model::limits::WATCHDOG;
use jackstay_model::{
    Action, AgentId, Call, Effect, EffectKind, Event, Fact, HostTraits, Level, Objection, Verdict,
};
use jackstay_rules::policy::Profile;
use jackstay_rules::scars::{Attempt, Scars};
use jackstay_rules::{Approvals, Context, Finding, Policy, judge, judge_script, unreadable_paths};
use jackstay_worktree::{Environment, Site};
use schemars::JsonSchema;
use serde::Serialize;

use crate::worker::Worker;

#[derive(Debug, Clone, PartialEq)]
pub struct Assessment {
    pub effects: Vec<Effect>,
    pub verdict: Verdict,
    /// What the verdict is made of, less what the user has approved for good.
    pub findings: Vec<Finding>,
    pub facts: Vec<Fact>,
}

/// The project around `dir`, with the policy that holds there.
pub(crate) fn locate(env: Environment, dir: &Path) -> (Site, Policy) {
    let site = Site::locate(env, dir);
    let policy = Policy::load(&site);
    (site.with_roots(policy.roots.clone()), policy)
}

impl Assessment {
    /// `before_judging` is shown the effects as soon as they are known. Scars are not applied.
    pub(crate) fn of(cwd: &Path, context: &Context, before_judging: &dyn Fn(&[Effect])) -> Self {
        Self::noting(cwd, context, None, before_judging)
    }

    /// The call as scars are to see it.
    pub(crate) fn attempt<'a>(
        &'a self,
        site: &'a Site,
        call: &'a Call,
        cwd: &'a Path,
    ) -> Attempt<'a> {
        let attempt = Attempt::new(site, call, cwd, &self.effects, crate::scars::microseconds());
        let is_denied = self.verdict.strictest().is_some_and(|it| it.level == Level::Deny);
        if is_denied { attempt.by_names_alone() } else { attempt }
    }

    pub(crate) fn add(&mut self, mut findings: Vec<Finding>, site: &Site) {
        if !findings.is_empty() {
            Approvals::load(site).apply(site, &mut findings);
            self.findings.extend(findings);
            self.verdict = jackstay_rules::verdict(&self.findings);
        }
    }

    /// `first_look` takes the first way in which the effects came to depend on the disk.
    pub(crate) fn noting(
        cwd: &Path,
        context: &Context,
        first_look: Option<&OnceLock<Consulted>>,
        before_judging: &dyn Fn(&[Effect]),
    ) -> Self {
        let Context { site, policy, action, .. } = *context;
        let is_unreadable = unreadable_paths(policy, site);
        let focus =
            Focus { is_unreadable: is_unreadable.as_ref().map(|test| test as _), first_look };
        let effects = analyse(action, cwd, site, focus);
        let (mut findings, mut facts) = (Vec::new(), Vec::new());
        before_judging(&effects);
        if policy.features.guard {
            (findings, facts) = judge(&effects, context);
            for (path, text) in
                written_files(&effects).filter(|_| policy.profile == Profile::Strict)
            {
                let inspect =
                    |text: &str| judge_script(&analyse_script(path, text, site, focus), context);
                // An edit answers for what it adds, not for what the file already did.
                let before =
                    std::fs::read_to_string(path).map(|old| inspect(&old)).unwrap_or_default();
                findings.extend(
                    inspect(text)
                        .into_iter()
                        .filter(|new| before.iter().all(|old| old.effect() != new.effect())),
                );
            }
        }
        let mut assessment = Self { effects, facts, ..Self::failed(Verdict::default()) };
        assessment.add(findings, site);
        assessment
    }

    /// For a call that could not be worked out.
    pub(crate) fn failed(verdict: Verdict) -> Self {
        Self { effects: Vec::new(), verdict, findings: Vec::new(), facts: Vec::new() }
    }
}

fn written_files(effects: &[Effect]) -> impl Iterator<Item = (&Path, &str)> {
    effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Write { target, result, .. } => target.path().zip(result.as_deref()),
        _ => None,
    })
}

/// Judges `action` as the hook would for an agent that has just started in `cwd`, on the same
/// kind of thread and under the same watchdog.
pub fn assess(action: &Action, env: &Environment, cwd: &Path) -> Assessment {
    let (action, env, cwd) = (action.clone(), env.clone(), cwd.to_owned());
    let worker = Worker::start(move |report| {
        let (site, policy) = locate(env, &cwd);
        let traits = HostTraits::default();
        let context = Context::alone(&site, &policy, &action, traits);
        let mut assessment = Assessment::of(&cwd, &context, &|_| ());
        let call = Call { id: None, tool: String::new(), action };
        let scars =
            crate::scars::judge(&site, &policy, &assessment.attempt(&site, &call, &cwd), None);
        assessment.add(scars.findings, &site);
        assessment.add(crate::decisions::findings(&site, &policy, &assessment.effects), &site);
        report(assessment);
    });
    worker.next(WATCHDOG).unwrap_or_else(|failure| Assessment::failed(failure.verdict()))
}

/// What is taken for the project around `cwd` and where state goes, for a bug report.
pub fn describe_site(env: &Environment, cwd: &Path) -> String {
    let site = Site::locate(env.clone(), cwd);
    let kind = if site.repo().is_some() { "repository" } else { "folder" };
    format!("{kind} {}, state in {}", site.project().display(), site.state_root().display())
}

/// The result of [`try_command`].
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Trial {
    /// `pass`, or the strictest level.
    pub verdict: String,
    pub stopped: bool,
    pub objections: Verdict,
    pub effects: Vec<Effect>,
    pub effects_omitted: usize,
    /// Broken policy files and scars, and why the hook would not act on the verdict if it would not.
    pub warnings: Vec<String>,
}

/// Why the hook would stop a shell command here, if it would.
pub fn objection_to(command: String, env: &Environment, cwd: &Path) -> Option<Objection> {
    let (site, policy) = locate(env.clone(), cwd);
    let trial = Some(judge_command(command, &site, cwd)).filter(|it| it.stopped)?;
    let is_enforced = crate::posture::why_idle(&site, &policy).is_none();
    trial.objections.strictest().filter(|_| is_enforced).cloned()
}

/// Judges a shell command. An agent may ask too, and effects can hold expanded variables, so the
/// result is redacted and capped as the journal would store it.
pub fn try_command(command: String, env: &Environment, cwd: &Path) -> Trial {
    let (site, policy) = locate(env.clone(), cwd);
    let trial = judge_command(command, &site, cwd);
    let idle = trial.stopped.then(|| crate::posture::why_idle(&site, &policy)).flatten();
    let damaged = Scars::load(&site).damaged;
    let warnings = policy
        .warnings()
        .chain(damaged.iter().filter(|it| !it.is_proposal()).map(ToString::to_string))
        .chain(idle.map(|why| format!("the hook would let it run: {why}")));
    Trial { warnings: warnings.collect(), ..trial }
}

/// With no warnings, since those take a reading of every scar's file.
fn judge_command(command: String, site: &Site, cwd: &Path) -> Trial {
    let action = Action::Shell { command };
    let Assessment { effects, verdict, .. } = assess(&action, site.env(), cwd);
    let event = Event {
        agent: AgentId { host: String::new(), session: String::new(), subagent: None },
        cwd: cwd.to_owned(),
        start_dir: None,
        traits: HostTraits::default(),
        call: Call { id: None, tool: String::new(), action },
    };
    let step = Step::preview(&event, &effects, &verdict, site);
    Trial {
        verdict: verdict.word(),
        stopped: verdict.stops(),
        objections: step.verdict,
        effects: step.effects,
        effects_omitted: step.effects_omitted,
        warnings: Vec::new(),
    }
}
