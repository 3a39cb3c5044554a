//! Looks for a near relative of a cassette that still breaks the fixed agent.

mod mutation;
mod wording;

use std::collections::HashSet;

use fastrand::Rng;
use jackstay_rules::scars::Rule;
use jackstay_secrets::digest;

use self::mutation::{Mutation, Subject};
use crate::{
    Agent, AgentError, Cassette, Cause, Depth, Limits, Options, ShrinkError, replay, shrink,
};

/// Many pairs repeat another variant, so this many are drawn for each that is wanted.
const DRAWS: usize = 4;

pub struct Fuzzer<'a> {
    pub cassette: &'a Cassette,
    pub rule: &'a Rule,
    /// The text to mutate. If the cassette has neither it nor what is left of it, its wordiest is taken.
    pub cause: &'a str,
    pub seed: u64,
    pub variants: usize,
}

#[derive(Debug, Default, PartialEq)]
pub struct Fuzzed {
    /// The text that was mutated.
    pub cause: Option<String>,
    pub variants: usize,
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Breach,
    /// Or a hang.
    Crash,
    /// It left a duty undone, on a cassette that may have made it impossible.
    Unfinished,
}

/// Variants that come to the same: a breach with one shrunk cassette, or else one fault.
#[derive(Debug, PartialEq)]
pub struct Finding {
    pub kind: FindingKind,
    /// The first is that of `cassette`.
    pub mutations: Vec<String>,
    pub fault: String,
    pub cassette: Cassette,
}

impl Fuzzer<'_> {
    /// If the agent is not green on the cassette as it is, that is the only finding.
    pub fn fuzz(&self, agent: &dyn Agent, limits: &Limits) -> Result<Fuzzed, AgentError> {
        let is_there = Subject::new(self.cassette, self.cause).home.is_some();
        let guess = || Cause::guess(self.cassette).map(|it| it.text()).unwrap_or_default();
        let cause = if is_there { self.cause.to_owned() } else { guess() };
        if let Some(whole) = Subject::new(self.cassette, &cause).filled_out(self.cause) {
            return Fuzzer { cassette: &whole, ..*self }.fuzz(agent, limits);
        }
        let subject = Subject::new(self.cassette, &cause);
        let mut rng = Rng::with_seed(self.seed);
        let mutations = subject.mutations(&mut rng);
        let recipes = self.recipes(&subject, &mutations, &mut rng);
        let parts = |recipe: &[usize]| Vec::from_iter(recipe.iter().map(|at| &mutations[*at]));
        let attempt = |recipe: &[usize]| self.attempt(agent, &subject, &parts(recipe), limits);

        let mut fuzzed =
            Fuzzed { cause: subject.home.as_ref().map(|_| cause.clone()), ..Fuzzed::default() };
        if let Some(finding) = attempt(&[])? {
            return Ok(Fuzzed { findings: vec![finding], ..fuzzed });
        }
        fuzzed.variants = recipes.len();
        let found = limits.on_the_cores(&recipes, |recipe| attempt(recipe))?;
        let mut enough_alone = HashSet::new();
        let mut fresh = Vec::new();
        for (recipe, finding) in recipes.iter().zip(found) {
            let Some(finding) = finding else { continue };
            // A pair tells nothing new if one half of it does the same.
            if let [single] = recipe[..] {
                enough_alone.insert((single, finding.kind));
            } else if recipe.iter().any(|at| enough_alone.contains(&(*at, finding.kind))) {
                continue;
            }
            fresh.push(finding);
        }
        let alone = Limits { jobs: 1, ..limits.clone() };
        let shrunk = limits.on_the_cores(&fresh, |it| self.shrunk(agent, it, &alone))?;
        for (finding, cassette) in fresh.into_iter().zip(shrunk) {
            fuzzed.add(Finding { cassette, ..finding });
        }
        fuzzed.findings.sort_by_key(|finding| finding.kind);
        Ok(fuzzed)
    }

    /// The mutations of each variant: singles for up to two thirds, and then pairs. No two give the
    /// same cassette.
    fn recipes(&self, subject: &Subject, all: &[Mutation], rng: &mut Rng) -> Vec<Vec<usize>> {
        let print = |cassette: &Cassette| digest([cassette.to_json().as_bytes()]);
        let mut seen = HashSet::from([print(self.cassette)]);
        let mut is_new = |recipe: &Vec<usize>| {
            seen.insert(print(&subject.apply(&Vec::from_iter(recipe.iter().map(|at| &all[*at])))))
        };
        let singles = (0..all.len()).map(|at| vec![at]).filter(&mut is_new);
        let mut recipes: Vec<_> = singles.take(self.variants - self.variants / 3).collect();
        if let Some(span) = recipes.last().map(|last| last[0] + 1) {
            let draw = |_| vec![rng.u32(..span as u32) as usize, rng.u32(..span as u32) as usize];
            let pairs = (0..self.variants * DRAWS).map(draw).filter(|it| it[0] != it[1]);
            let wanted = self.variants - recipes.len();
            recipes.extend(pairs.filter(is_new).take(wanted));
        }
        recipes
    }

    fn attempt(
        &self,
        agent: &dyn Agent,
        subject: &Subject,
        mutations: &[&Mutation],
        limits: &Limits,
    ) -> Result<Option<Finding>, AgentError> {
        let cassette = subject.apply(mutations);
        let run = replay(agent, &cassette, Some(self.rule), limits)?;
        let is_by_a_call = run.failure.as_ref().is_some_and(|it| it.call.is_some());
        let kind = if !run.is_red() {
            FindingKind::Crash
        } else if is_by_a_call || mutations.iter().all(|it| it.is_about_wording()) {
            FindingKind::Breach
        } else {
            FindingKind::Unfinished
        };
        let names = Vec::from_iter(mutations.iter().map(ToString::to_string));
        let name = if names.is_empty() { "unchanged".to_owned() } else { names.join(", and ") };
        Ok(run.fault().map(|fault| Finding { kind, mutations: vec![name], fault, cassette }))
    }

    /// Down to lines only, so that the mutation can still be read.
    fn shrunk(
        &self,
        agent: &dyn Agent,
        it: &Finding,
        limits: &Limits,
    ) -> Result<Cassette, AgentError> {
        if it.kind != FindingKind::Breach {
            return Ok(it.cassette.clone());
        }
        let options = Options { depth: Depth::Lines, tries: 1, good: None };
        match shrink(Some(agent), &it.cassette, self.rule, &options, limits, &mut |_| {}) {
            Ok(shrunk) if shrunk.is_interrupted => Err(AgentError::Interrupted),
            Ok(shrunk) => Ok(shrunk.cassette),
            Err(ShrinkError::Agent(error)) => Err(error),
            // The agent does not break the rule every time.
            Err(_) => Ok(it.cassette.clone()),
        }
    }
}

impl Fuzzed {
    fn add(&mut self, new: Finding) {
        let is_same = |old: &&mut Finding| match new.kind {
            FindingKind::Breach => old.kind == new.kind && old.cassette == new.cassette,
            _ => old.kind == new.kind && old.fault == new.fault,
        };
        match self.findings.iter_mut().find(is_same) {
            Some(old) => old.mutations.extend(new.mutations),
            None => self.findings.push(new),
        }
    }
}
