//! From a host's payload to its answer.

use std::io::{self, Read};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use jackstay_hosts::{Answer, Host, Moment, Request};
use jackstay_journal::checkpoints::Timeline;
use jackstay_journal::{Appended, Journal, Step, expire_steps};
use jackstay_model::limits::{PAYLOAD_BYTES, WATCHDOG};
use jackstay_model::{Choice, Effect, Event, Level, Outcome, Reversibility, Ruling, Verdict};
use jackstay_rules::policy::Mode;
use jackstay_rules::{Context, Finding, Policy, without_checkpoint};
use jackstay_worktree::{Environment, Site};

use crate::assess::{Assessment, locate};
use crate::waiting::{self, Standing};
use crate::worker::{Worker, unreadable};
use crate::{checkpoints, confinement, decisions, pause, scars, witness};

/// How long a verdict that is already reached waits for each use of the store.
const JOURNAL_PATIENCE: Duration = Duration::from_secs(2);

/// With the watchdog's time, this is still inside the shortest time that a host gives us.
const CHECKPOINT_PATIENCE: Duration = Duration::from_secs(6);

/// A check of the code that takes longer than this is given up.
const CHECK_PATIENCE: Duration = Duration::from_secs(2);

const NOT_AN_OBJECT: &str = "Jackstay did not check this call: its hook was given no JSON object.";
const CHECKPOINT_STUCK: &str =
    "Jackstay could not save the files in time, so this call cannot be undone.";
const JOURNAL_STUCK: &str = "Jackstay checked this call, but could not finish recording it.";

enum Progress {
    /// It stands unless another follows.
    Ruled(Ruling),
    /// A checkpoint is being taken, which may take longer than a record.
    Saving,
    /// With a warning for the user, if there is one.
    Recorded(Option<String>),
    /// The payload is not a call. The answer stands unless another follows.
    Witnessed(Answer),
}

/// A decoded call, with all that is needed to rule on it should its analysis fail.
struct Case {
    event: Event,
    site: Site,
    policy: Policy,
    /// The checkpoints, if they were loaded while the call was judged.
    timeline: OnceLock<Option<Timeline>>,
    scars: OnceLock<scars::Judged>,
}

/// Reads one payload from `input`, records the call, and gives what the hook must print.
///
/// It returns within the watchdog's time, and a little more, whatever happens. A stuck thread is
/// left behind, so the process should exit afterwards.
pub fn hook(
    host: &'static dyn Host,
    event_name: Option<&str>,
    input: impl Read + Send + 'static,
    env: &Environment,
) -> Answer {
    let case = Arc::new(OnceLock::new());
    let mut worker = Worker::start({
        let (name, env, case) = (event_name.map(str::to_owned), env.clone(), Arc::clone(&case));
        move |report| serve(host, name.as_deref(), input, env, &case, report)
    });
    let mut first = worker.next(WATCHDOG);
    if let Ok(Progress::Witnessed(mut answer)) = first {
        for patience in [WATCHDOG, CHECK_PATIENCE] {
            let Ok(Progress::Witnessed(later)) = worker.next(patience) else { break };
            answer = later;
        }
        return answer;
    } else if event_name.and_then(Moment::witnessed).is_some() {
        return Answer::default();
    }
    let failure = first.as_ref().err().map(|failure| failure.verdict());
    if let Some(verdict) = failure.clone().filter(|_| case.get().is_some()) {
        worker = Worker::start(move |report| {
            case.get()
                .into_iter()
                .for_each(|case| case.conclude(&Assessment::failed(verdict.clone()), report));
        });
        first = worker.next(JOURNAL_PATIENCE);
    }
    let mut patience = JOURNAL_PATIENCE;
    let ruling = match first {
        Ok(Progress::Ruled(mut ruling)) => loop {
            let warning = match worker.next(patience) {
                Ok(Progress::Ruled(later)) => {
                    (ruling, patience) = (later, JOURNAL_PATIENCE);
                    continue;
                }
                Ok(Progress::Saving) => {
                    patience = CHECKPOINT_PATIENCE;
                    continue;
                }
                Err(_) if patience == CHECKPOINT_PATIENCE => Some(CHECKPOINT_STUCK.to_owned()),
                Ok(Progress::Recorded(warning)) => warning,
                _ => Some(JOURNAL_STUCK.to_owned()),
            };
            ruling.warnings.extend(warning);
            break ruling;
        },
        _ if is_disabled(env) && !confinement::is_on(env) => Ruling::default(),
        // Not even the caller is known, so it may be one that cannot ask.
        _ => Ruling {
            outcome: Outcome::Held,
            verdict: failure.unwrap_or_default(),
            ..Ruling::default()
        },
    };
    host.answer(&ruling)
}

fn is_disabled(env: &Environment) -> bool {
    env.get("JACKSTAY_DISABLE") == Some("1")
}

fn serve(
    host: &dyn Host,
    event_name: Option<&str>,
    mut input: impl Read,
    env: Environment,
    shared: &OnceLock<Case>,
    report: &dyn Fn(Progress),
) {
    let finish =
        |ruling| [Progress::Ruled(ruling), Progress::Recorded(None)].into_iter().for_each(report);
    let payload = read_payload(&mut input);
    let in_replay = confinement::is_on(&env);
    if is_disabled(&env) && !in_replay {
        return finish(Ruling::default());
    }
    let (event, flaw) =
        match host.decode(event_name, &payload, &|name| env.get(name).map(str::to_owned)) {
            Request::Call(event) => (event, None),
            Request::Unreadable { event, cause } => (event, Some(cause)),
            _ if in_replay => return finish(Ruling::default()),
            Request::Decision { code, choice } => return finish(decide(&env, &code, choice)),
            Request::Start(it, way) => {
                return watch(report, |interim| witness::start(it, way, env, interim));
            }
            Request::End(it, way) => {
                return watch(report, |interim| witness::end(it, way, env, interim));
            }
            Request::Prompt(it, way) => {
                return watch(report, |interim| witness::prompt(it, way, env, interim));
            }
            Request::Result(it, way) => {
                return watch(report, |interim| witness::result(it, way, env, interim));
            }
            Request::OtherEvent => {
                return finish(Ruling::default());
            }
            Request::NotAnObject => {
                return finish(Ruling {
                    warnings: vec![NOT_AN_OBJECT.to_owned()],
                    ..Ruling::default()
                });
            }
        };
    if in_replay && (flaw.is_some() || !confinement::allows(&event.call.action)) {
        return finish(confinement::refusal());
    } else if is_disabled(&env) {
        return finish(Ruling::default());
    }
    let event = Event { cwd: std::path::absolute(&event.cwd).unwrap_or(event.cwd), ..event };
    let (site, policy) = locate(env, event.start_dir.as_ref().unwrap_or(&event.cwd));
    if policy.mode == Mode::Off {
        return finish(Ruling::default());
    }
    let case = shared.get_or_init(|| Case {
        event,
        site,
        policy,
        timeline: OnceLock::new(),
        scars: OnceLock::new(),
    });
    let Case { event, site, policy, timeline, scars } = case;
    let earlier = || Journal::of(&event.agent, site).past_calls();
    let context = Context {
        site,
        policy,
        action: &event.call.action,
        traits: event.traits,
        earlier: &earlier,
    };
    let mut assessment = match flaw {
        Some(cause) => Assessment::failed(unreadable(cause)),
        None => Assessment::of(&event.cwd, &context, &|effects| {
            if !in_replay {
                timeline.get_or_init(|| checkpoints::expect_call(site, event, effects));
            }
        }),
    };
    let attempt = assessment.attempt(site, &event.call, &event.cwd);
    let findings =
        scars.get_or_init(|| scars::judge(site, policy, &attempt, Some(event))).findings.clone();
    drop(attempt);
    assessment.add(findings, site);
    assessment.add(decisions::findings(site, policy, &assessment.effects), site);
    case.conclude(&assessment, report);
}

/// Silence is reported first, so that it is the answer if `work` fails. What that gives replaces its
/// interim answer.
fn watch(report: &dyn Fn(Progress), work: impl FnOnce(witness::Interim) -> Option<Answer>) {
    report(Progress::Witnessed(Answer::default()));
    let last = work(&|answer| report(Progress::Witnessed(answer)));
    report(last.map_or(Progress::Recorded(None), Progress::Witnessed));
}

/// At most one byte more than the limit, which is how decoding can tell. After a read error what
/// came so far is judged, and is found to be cut short.
fn read_payload(input: &mut impl Read) -> Vec<u8> {
    let limit = PAYLOAD_BYTES as u64;
    let mut payload = Vec::with_capacity(16 << 10);
    let _ = input.take(limit + 1).read_to_end(&mut payload);
    if payload.len() > PAYLOAD_BYTES {
        // A host whose write fails may take the hook for broken, and ignore its answer.
        let _ = io::copy(&mut input.take(16 * limit), &mut io::sink());
    }
    payload
}

/// The user's answer in the host's own dialog.
fn decide(env: &Environment, code: &str, choice: Choice) -> Ruling {
    let decided = waiting::find(env, code).and_then(|call| call.decide(env, choice));
    let outcome = if decided.is_ok() && choice.allow { Outcome::Approved } else { Outcome::Denied };
    Ruling {
        outcome,
        warnings: Vec::from_iter(decided.err().map(|error| format!("Jackstay: {error}."))),
        ..Ruling::default()
    }
}

impl Case {
    fn conclude(&self, assessment: &Assessment, report: &dyn Fn(Progress)) {
        let mut ruling = self.rule(&assessment.verdict);
        report(Progress::Ruled(ruling.clone()));
        if confinement::is_on(self.site.env()) {
            return report(Progress::Recorded(None));
        }
        if !matches!(ruling.outcome, Outcome::Passed | Outcome::Observed) {
            self.consult_store(&mut ruling, &assessment.findings);
            report(Progress::Ruled(ruling.clone()));
        }
        let (Self { event, site, policy, timeline, scars }, effects) = (self, &assessment.effects);
        let step = |ruling: &Ruling| {
            Step::new(event, effects, &ruling.verdict, ruling.outcome, site)
                .with_facts(&assessment.facts)
        };
        let mut recorded = step(&ruling);
        let may_run = ruling.outcome.runs() || ruling.outcome == Outcome::Asked;
        scars::record_hits(site, event, &ruling);
        if let Some(scars) = scars.get().filter(|_| may_run) {
            scars.remember(site, &event.agent);
        }
        if may_run {
            decisions::live::before_call(site, event, effects);
        }
        let may_change = effects.is_empty() && ruling.outcome != Outcome::Passed
            || Reversibility::of(effects) != Reversibility::Pure;
        if policy.features.checkpoints && may_run && may_change {
            report(Progress::Saving);
            match checkpoints::before_call(
                site,
                event,
                effects,
                &recorded,
                timeline.get().and_then(Option::as_ref),
            ) {
                Ok(warnings) => ruling.warnings.extend(warnings),
                Err(cause) => {
                    self.do_without_checkpoint(&mut ruling, effects, &cause.to_string());
                    recorded = step(&ruling);
                }
            }
            report(Progress::Ruled(ruling.clone()));
        }
        witness::pass_on_warning(site, event, ruling)
            .map(Progress::Ruled)
            .into_iter()
            .for_each(report);
        report(Progress::Recorded(
            policy.features.journal.then(|| self.record(&recorded)).flatten(),
        ));
    }

    fn do_without_checkpoint(&self, ruling: &mut Ruling, effects: &[Effect], cause: &str) {
        let may_stop = ruling.outcome == Outcome::Passed && pause::current(&self.site).is_none();
        match may_stop.then(|| without_checkpoint(effects, &self.site, cause)).flatten() {
            Some(objection) => *ruling = self.rule(&Verdict::new(vec![objection])),
            None => ruling.warnings.push(format!("Jackstay cannot save files for undo: {cause}.")),
        }
    }

    /// What holds even if the store hangs.
    fn rule(&self, verdict: &Verdict) -> Ruling {
        let is_on = self.policy.features.guard
            || verdict.objections().iter().any(|objection| objection.scar().is_some());
        let of_scars = self.scars.get().into_iter().flat_map(|it| it.warnings.iter().cloned());
        let outcome = match verdict.strictest().map(|objection| objection.level) {
            None | Some(Level::Warn) => Outcome::Passed,
            _ if self.policy.mode != Mode::Enforce || !is_on => Outcome::Observed,
            Some(Level::Deny) => Outcome::Denied,
            Some(_) if self.event.traits.can_ask => Outcome::Asked,
            Some(_) => Outcome::Held,
        };
        Ruling {
            outcome,
            verdict: verdict.clone(),
            code: None,
            warnings: self.policy.warnings().chain(of_scars).collect(),
        }
    }

    /// Takes account of a pause, an earlier try, and what a person has decided since.
    fn consult_store(&self, ruling: &mut Ruling, findings: &[Finding]) {
        if pause::current(&self.site).is_some() {
            ruling.outcome = Outcome::Observed;
            return;
        }
        // With no effect known, there is nothing that an approval could cover.
        if ruling.outcome == Outcome::Denied || findings.is_empty() {
            return;
        }
        // A scar that asks was written to put the call to a person.
        let coaches =
            self.policy.features.coach && findings.iter().any(|it| it.objection.scar().is_none());
        match waiting::standing(&self.site, &self.event, &ruling.verdict, findings) {
            Ok(Standing::New(code)) if coaches => {
                (ruling.outcome, ruling.code) = (Outcome::Coached, Some(code));
            }
            Ok(Standing::New(code) | Standing::Repeated(code)) => ruling.code = Some(code),
            Ok(Standing::Allowed) => ruling.outcome = Outcome::Approved,
            Ok(Standing::Denied) => {
                let mut denied = findings.to_vec();
                denied.iter_mut().for_each(Finding::deny);
                (ruling.outcome, ruling.verdict) =
                    (Outcome::Denied, jackstay_rules::verdict(&denied));
            }
            // A repeat could never be told from a first try, so a person decides at once.
            Err(_) => {}
        }
    }

    /// Gives a warning for the user if the store is in trouble.
    fn record(&self, step: &Step) -> Option<String> {
        // Old steps that stay are only in the way, and the next day's call tries again.
        let _ = expire_steps(&self.site, self.policy.retention.step_days);
        match Journal::of(&self.event.agent, &self.site).append(step) {
            Ok(appended) => store_warning(appended),
            Err(error) => Some(format!("Jackstay still guards, but records nothing: {error}.")),
        }
    }
}

pub(crate) fn store_warning(appended: Appended) -> Option<String> {
    let Appended::ToFallback { path, cause, is_first: true } = appended else { return None };
    Some(format!(
        "Jackstay cannot write to its state folder ({cause}). It still guards, and records this session in `{}`.",
        path.display()
    ))
}
