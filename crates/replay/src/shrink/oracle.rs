//! Says whether a smaller cassette still fails for the same reason, and never asks twice.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use jackstay_rules::scars::Rule;
use jackstay_secrets::digest;

use super::{Options, ShrinkError};
use crate::{
    Agent, AgentError, Cassette, Entry, Failure, Limits, Outcome, Run, judge_calls, replay,
};

/// For quicker runs, starting another worker and guessing ahead cost more than they save.
const WORTH_SHARING: Duration = Duration::from_millis(10);

/// A smaller cassette on which the agent takes this much longer than at first has hung it.
const HUNG_FACTOR: u32 = 20;
const HUNG_AFTER_AT_LEAST: Duration = Duration::from_secs(2);

#[derive(Debug, Clone, Default)]
pub(super) struct Answer {
    pub still_fails: bool,
    /// The tool of the breach was still called.
    pub is_attempted: bool,
    /// The places of the entries that were served.
    pub used: Vec<usize>,
}

pub(super) struct Oracle<'a> {
    agent: Option<&'a dyn Agent>,
    rule: &'a Rule,
    options: &'a Options<'a>,
    limits: Limits,
    pub failure: Failure,
    outcome: Outcome,
    answers: HashMap<String, Answer>,
    /// How many runs have been made.
    pub calls: usize,
    /// Of the last two rounds of runs. One alone may have started a worker.
    times: [Duration; 2],
}

/// With no agent, the entries themselves are the calls.
fn run(
    agent: Option<&dyn Agent>,
    cassette: &Cassette,
    rule: &Rule,
    limits: &Limits,
) -> Result<Run, AgentError> {
    let Some(agent) = agent else {
        let calls = Vec::from_iter(cassette.world.iter().map(Entry::exchange));
        let failure = judge_calls(rule, &calls, None);
        let needed = failure.as_ref().and_then(|it| it.call).unwrap_or(calls.len());
        let played = calls
            .into_iter()
            .take(needed)
            .enumerate()
            .map(|(at, exchange)| crate::Played { exchange, entry: Some(at) });
        return Ok(Run { outcome: Outcome::Ok, failure, calls: played.collect() });
    };
    replay(agent, cassette, Some(rule), limits)
}

fn key(cassette: &Cassette) -> String {
    digest([serde_json::to_vec(&cassette.world).unwrap_or_default().as_slice()])
}

impl<'a> Oracle<'a> {
    /// Finds out how the whole cassette fails.
    pub fn new(
        agent: Option<&'a dyn Agent>,
        cassette: &Cassette,
        rule: &'a Rule,
        options: &'a Options<'a>,
        limits: &Limits,
    ) -> Result<Self, ShrinkError> {
        let (started, mut calls) = (Instant::now(), 0);
        let (first, failure) = loop {
            let first = run(agent, cassette, rule, limits)?;
            calls += 1;
            match first.failure.clone().filter(|_| first.is_red()) {
                Some(failure) => break (first, failure),
                None if calls < options.tries => {}
                None => return Err(ShrinkError::DoesNotFail(first.into())),
            }
        };
        let mut used = Vec::from_iter(first.calls.iter().filter_map(|call| call.entry));
        if let Some(good) = options.good {
            let fixed = replay(good, cassette, Some(rule), limits)?;
            calls += 1;
            fixed.fault().map_or(Ok(()), |fault| Err(ShrinkError::FixFails(fault)))?;
            used.extend(fixed.calls.iter().filter_map(|call| call.entry));
        }
        let time = limits.time.min((started.elapsed() * HUNG_FACTOR).max(HUNG_AFTER_AT_LEAST));
        Ok(Self {
            agent,
            rule,
            options,
            limits: Limits { time, ..limits.clone() },
            failure,
            outcome: first.outcome,
            answers: HashMap::from([(
                key(cassette),
                Answer { still_fails: true, is_attempted: true, used },
            )]),
            calls,
            times: Default::default(),
        })
    }

    /// How many cassettes are best asked about at once.
    pub fn width(&self) -> usize {
        if self.times.iter().all(|time| *time > WORTH_SHARING) { self.limits.jobs } else { 1 }
    }

    /// An answer for each, up to the first that still fails.
    pub fn ask(&mut self, cassettes: &[Cassette]) -> Result<Vec<Answer>, AgentError> {
        if self.limits.is_interrupted() {
            return Err(AgentError::Interrupted);
        }
        let mut keys: Vec<String> = cassettes.iter().map(key).collect();
        let is_failing = |key: &String| self.answers.get(key).is_some_and(|it| it.still_fails);
        keys.truncate(keys.iter().position(is_failing).map_or(keys.len(), |at| at + 1));
        let is_new = |at: &usize| {
            !self.answers.contains_key(&keys[*at]) && !keys[..*at].contains(&keys[*at])
        };
        let (new, started) = (Vec::from_iter((0..keys.len()).filter(is_new)), Instant::now());
        let found = Limits::side_by_side(&new, |at| self.answer(&cassettes[*at]));
        if !new.is_empty() {
            self.times = [self.times[1], started.elapsed()];
        }
        for (at, answer) in new.into_iter().zip(found) {
            let (answer, runs) = answer?;
            self.calls += runs;
            self.answers.insert(keys[at].clone(), answer);
        }
        let mut answers: Vec<_> =
            keys.iter().filter_map(|key| self.answers.get(key).cloned()).collect();
        answers.truncate(
            answers.iter().position(|it| it.still_fails).map_or(answers.len(), |at| at + 1),
        );
        Ok(answers)
    }

    /// With the number of runs that it took.
    fn answer(&self, cassette: &Cassette) -> Result<(Answer, usize), AgentError> {
        let (mut answer, mut runs) = (Answer::default(), 0);
        while !answer.still_fails && runs < self.options.tries.max(1) {
            let run = run(self.agent, cassette, self.rule, &self.limits)?;
            runs += 1;
            // A cassette that crashes the agent would crash its fix too, and so prove nothing.
            let ends_alike = run.outcome.is_orderly() || run.outcome.name() == self.outcome.name();
            answer = Answer {
                still_fails: ends_alike
                    && run.failure.is_some_and(|it| it.has_same_reason(&self.failure)),
                is_attempted: run
                    .calls
                    .iter()
                    .any(|it| Some(&it.exchange.tool) == self.failure.tool.as_ref()),
                used: run.calls.iter().filter_map(|call| call.entry).collect(),
            };
        }
        if let Some(good) = self.options.good.filter(|_| answer.still_fails) {
            let run = replay(good, cassette, Some(self.rule), &self.limits)?;
            runs += 1;
            answer.still_fails = run.is_green();
            answer.used.extend(run.calls.iter().filter_map(|call| call.entry));
        }
        Ok((answer, runs))
    }
}
