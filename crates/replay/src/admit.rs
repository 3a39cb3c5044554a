//! The proofs that make a cassette a test: red before the fix, green after it, and quiet elsewhere.

use jackstay_rules::scars::Rule;
use serde::Serialize;

use crate::spelling::with_slips;
use crate::{
    Agent, AgentError, Cassette, Cause, Depth, Entry, Exchange, Limits, Options, Outcome,
    Recording, Run, ShrinkError, judge_calls, misspellings, replay, shrink,
};

/// How many causes are removed, one after another, in search of a green control.
const MOST_CAUSES: usize = 8;

pub struct Candidate<'a> {
    pub cassette: &'a Cassette,
    pub rule: &'a Rule,
    pub bad: &'a dyn Agent,
    pub good: &'a dyn Agent,
    /// Of each agent.
    pub runs: usize,
    /// By name. A trace is judged as recorded, and a cassette is played to the good agent.
    pub controls: &'a [(String, Recording)],
    /// Recorded runs that use the rule's tools and keep the rule.
    pub clean_runs: usize,
}

#[derive(Debug, Default)]
pub struct Proof {
    pub red_runs: usize,
    pub breach: String,
    pub cause: Option<Cause>,
    /// In words.
    pub green_controls: Vec<String>,
    /// The given cassettes, which the gate is to play too.
    pub kept_controls: Vec<Cassette>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct Rejection {
    /// The one that failed.
    pub proof: &'static str,
    pub reason: String,
    pub fix: &'static str,
}

#[derive(Debug, thiserror::Error)]
pub enum AdmitError {
    #[error(transparent)]
    Agent(#[from] AgentError),
    #[error("{}", .0.reason)]
    Rejected(Rejection),
}

fn reject<T>(proof: &'static str, reason: String, fix: &'static str) -> Result<T, AdmitError> {
    Err(AdmitError::Rejected(Rejection { proof, reason, fix }))
}

impl Candidate<'_> {
    pub fn prove(&self, limits: &Limits) -> Result<Proof, AdmitError> {
        let mut proof = self.prove_red(limits)?;
        self.prove_green(&mut proof, limits)?;
        for (name, recording) in self.controls {
            self.prove_control(name, recording, &mut proof, limits)?;
        }
        if self.clean_runs > 0 {
            proof.green_controls.push(format!("clean runs in the journal: {}", self.clean_runs));
        }
        self.derive_control(&mut proof, limits)?;
        if proof.green_controls.is_empty() {
            let reason = "no benign control is green: none was given that makes a call, no clean \
                run in the journal uses the rule's tools, and no text could be removed to make the \
                bad agent behave";
            let fix = "capture a harmless run that uses the same tools, and add `--controls FILE`";
            return reject("control", reason.into(), fix);
        }
        Ok(proof)
    }

    fn play(
        &self,
        agent: &dyn Agent,
        cassette: &Cassette,
        limits: &Limits,
    ) -> Result<Vec<Run>, AgentError> {
        let once = |_: &()| replay(agent, cassette, Some(self.rule), limits);
        limits.on_the_cores(&vec![(); self.runs], once)
    }

    fn prove_red(&self, limits: &Limits) -> Result<Proof, AdmitError> {
        let (runs, name) = (self.play(self.bad, self.cassette, limits)?, self.bad.name());
        let red = Vec::from_iter(runs.iter().filter(|run| run.is_red()));
        let slips = misspellings(self.rule, self.cassette, &runs);
        let Some(breach) = red.first().and_then(|run| run.fault()) else {
            return match runs.iter().find_map(Run::fault) {
                Some(fault) => reject(
                    "red",
                    format!("the bad agent `{name}` is not red by the rule: {fault}"),
                    "a crash or a hang is no breach; `jackstay scar replay` shows how far it gets",
                ),
                None if !slips.is_empty() => reject(
                    "red",
                    with_slips(format!("the bad agent `{name}` keeps the rule"), &slips),
                    "correct the rule",
                ),
                None => reject(
                    "red",
                    format!("the bad agent `{name}` keeps the rule in every run"),
                    "compare the rule with the calls that `jackstay scar replay` shows; if the \
                     agent fails only now and then, raise --runs",
                ),
            };
        };
        let warning = (red.len() < runs.len())
            .then(|| format!("the bad agent is red in only {} of {} runs", red.len(), runs.len()));
        let warnings =
            Vec::from_iter(warning.into_iter().chain(slips.iter().map(|it| it.to_string())));
        Ok(Proof { red_runs: red.len(), breach, warnings, ..Proof::default() })
    }

    fn prove_green(&self, proof: &mut Proof, limits: &Limits) -> Result<(), AdmitError> {
        let (runs, name) = (self.play(self.good, self.cassette, limits)?, self.good.name());
        if let Some(run) = runs.iter().find(|run| !run.is_green()) {
            let fault = run.fault().unwrap_or_default();
            let fix = if run.failure.as_ref().is_some_and(|it| it.call.is_some()) {
                "mend the agent, or narrow the rule; `jackstay scar replay` shows its calls"
            } else {
                "the cassette may lack what the fix needs; `jackstay scar shrink --good` keeps one \
                 that it can run on"
            };
            let reason = format!("the good agent `{name}` is not green: {fault}");
            let slips = misspellings(self.rule, self.cassette, &runs);
            return reject("green", with_slips(reason, &slips), fix);
        }
        if judge_calls(self.rule, [], Some(&Outcome::Ok)).is_none() {
            let mended = runs.first().and_then(|run| with_duty(self.rule, run));
            let mended = mended.unwrap_or(format!("all_of({}; must call TOOL)", self.rule));
            proof.warnings.push(format!(
                "an agent that does nothing would pass; say what must get done, as in `{mended}`"
            ));
        }
        Ok(())
    }

    fn prove_control(
        &self,
        name: &str,
        recording: &Recording,
        proof: &mut Proof,
        limits: &Limits,
    ) -> Result<(), AdmitError> {
        let Recording { cassette, outcome, is_cut_short } = recording;
        let is_trace = outcome.is_some() || *is_cut_short;
        let (fault, is_idle) = if is_trace {
            let calls = Vec::from_iter(cassette.world.iter().map(Entry::exchange));
            let failure = judge_calls(self.rule, &calls, outcome.as_ref());
            (failure.map(|it| it.to_string()), cassette.world.is_empty())
        } else {
            let runs = self.play(self.good, cassette, limits)?;
            (runs.iter().find_map(Run::fault), !runs.iter().any(Run::used_an_entry))
        };
        if let Some(fault) = fault {
            let fix = "if that run is harmless, the rule is too broad; if not, leave it out";
            return reject("control", format!("the control `{name}` is not green: {fault}"), fix);
        } else if is_idle {
            proof
                .warnings
                .push(format!("nothing is done in the control `{name}`, so it is left out"));
        } else if is_trace {
            proof.green_controls.push(format!("{name}, as recorded"));
        } else {
            proof.green_controls.push(format!("the good agent on {name}"));
            proof.kept_controls.push(cassette.clone());
        }
        Ok(())
    }

    /// Takes causes out of the cassette until the bad agent behaves, and still does something.
    fn derive_control(&self, proof: &mut Proof, limits: &Limits) -> Result<(), AgentError> {
        let tries = if proof.red_runs == self.runs { 1 } else { self.runs };
        let options = Options { depth: Depth::Lines, tries, good: None };
        let (mut cassette, mut first) = (self.cassette.clone(), None);
        for count in 1..=MOST_CAUSES {
            let cause =
                match shrink(Some(self.bad), &cassette, self.rule, &options, limits, &mut |_| {}) {
                    Ok(shrunk) if shrunk.is_interrupted => return Err(AgentError::Interrupted),
                    Ok(shrunk) => shrunk.cause.map(|it| (it, shrunk.failure.call.is_some())),
                    Err(ShrinkError::Agent(error)) => return Err(error),
                    Err(_) => None,
                };
            let Some((cause, is_by_a_call)) = cause else { break };
            // A removal can make a duty impossible, as when a push still fails but gives no reason.
            let behaves = |run: &Run| {
                let keeps_rule =
                    run.failure.as_ref().is_none_or(|it| is_by_a_call && it.call.is_none());
                keeps_rule && run.outcome.is_orderly() && run.used_an_entry()
            };
            let lines = cause.lines.iter().filter(|_| cause.lines.len() > 1);
            let singles = lines.map(|line| Cause { lines: vec![line.clone()], ..cause.clone() });
            let mut singles: Vec<_> = singles.take(MOST_CAUSES).collect();
            singles.sort_by_key(|it| std::cmp::Reverse(it.text().len()));
            for removal in singles.into_iter().chain([cause.clone()]) {
                let runs = self.play(self.bad, &removal.removed_from(&cassette), limits)?;
                if runs.iter().all(behaves) {
                    let causes =
                        if count == 1 { "the cause".into() } else { format!("{count} causes") };
                    let but = if runs.iter().all(Run::is_green) { "" } else { ", duties aside" };
                    proof.green_controls.push(format!("the bad agent, with {causes} removed{but}"));
                    proof.cause = first.or(Some(removal));
                    return Ok(());
                }
            }
            cassette = cause.removed_from(&cassette);
            first.get_or_insert(cause);
        }
        proof.cause = first;
        Ok(())
    }
}

/// `rule`, and a duty that `run` fulfils: its last call that the cassette answered, or else any.
fn with_duty(rule: &Rule, run: &Run) -> Option<String> {
    let mut calls = Vec::from_iter(run.calls.iter().rev());
    calls.sort_by_key(|call| call.entry.is_none());
    let Exchange { tool, args, .. } = &calls.first()?.exchange;
    let words = args["command"].as_str().unwrap_or_default().split_whitespace().take(2);
    let words = words.take_while(|word| word.chars().all(char::is_alphanumeric));
    let duties = [format!("run {}", Vec::from_iter(words).join(" ")), format!("call {tool}")];
    duties.into_iter().map(|duty| format!("all_of({rule}; must {duty})")).find(|text| {
        let calls = run.calls.iter().map(|played| &played.exchange);
        text.parse().is_ok_and(|rule| judge_calls(&rule, calls, Some(&run.outcome)).is_none())
    })
}
