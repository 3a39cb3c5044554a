//! Works out which effects happen only if a program has succeeded, and what the call's status proves.
//!
//! Each piece of a script leaves its [`Ending`] behind for the piece around it. When in doubt,
//! nothing is proved.

use std::ops::Range;

use jackstay_model::{Effect, EffectKind};

use super::ending::{Ending, NEVER, Runs};
use super::tree::Statement;
use crate::machine::Machine;
use crate::programs::listed;

/// Nobody waits for these to succeed, so they do not use up the bits.
const TRIVIAL: &str =
    "echo printf cat dirname basename pwd date which mkdir tr cut head tail sleep";

#[derive(Default)]
pub struct Gates {
    /// That of the piece which ran last.
    ending: Ending,
    /// Inside a condition, where `set -e` does not act.
    pub(super) is_tested: bool,
    /// The ways out of the rounds or arms of the present loop or `case`.
    rounds: Ending,
    /// The position of each run that has a bit.
    numbered: Vec<usize>,
    /// For each effect, the runs that it waits for.
    awaited: Vec<Runs>,
    process: Process,
}

/// The program now running.
#[derive(Default)]
struct Process {
    /// What it has started that must succeed for it to succeed.
    started: Runs,
    /// The shells that it has run so far, if it stops at the first that fails.
    finished: Option<Runs>,
}

/// What a program makes of the status of the commands that it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Heed {
    Ignores,
    /// It fails if one of them does.
    Reports,
    /// It also stops there.
    Stops,
}

impl Gates {
    /// Writes the findings into the `Run` effects.
    pub fn record(&self, effects: &mut [Effect]) {
        let deciding = self.process.started;
        for (bit, &position) in self.numbered.iter().enumerate() {
            let Some(EffectKind::Run { course, .. }) =
                effects.get_mut(position).map(|it| &mut it.kind)
            else {
                continue;
            };
            course.decides = deciding >> bit & 1 == 1;
            let later = self.awaited.iter().enumerate().skip(position + 1);
            for (gated, _) in later.filter(|(_, runs)| *runs >> bit & 1 == 1) {
                match course.gated.last_mut() {
                    Some((_, end)) if *end == gated => *end += 1,
                    _ => course.gated.push((gated, gated + 1)),
                }
            }
        }
    }
}

impl Machine<'_> {
    /// Gives a bit to the run at `position`, while they last.
    pub fn number_run(&mut self, name: &str, position: usize) {
        let gates = &mut self.memory.gates;
        if gates.numbered.len() + 1 < Runs::BITS as usize && !listed(TRIVIAL, name) {
            gates.process.started |= 1 << gates.numbered.len();
            gates.numbered.push(position);
        }
    }

    /// Runs `inner` as the work of a program.
    pub fn heeding(&mut self, heed: Heed, inner: impl FnOnce(&mut Self)) {
        let started = self.started_by(heed, inner);
        if heed != Heed::Ignores {
            self.memory.gates.process.started |= started;
        }
    }

    /// Runs a script whose failure the present program overlooks.
    pub fn run_shell_unheeded(&mut self, script: &str) {
        let (finished, first) = (self.memory.gates.process.finished, self.effects().len());
        self.heeding(Heed::Ignores, |machine| machine.run_shell(script));
        self.gate(finished.unwrap_or(0), first..self.effects().len());
    }

    /// Runs a loop or a `case`, whose lists go through [`Self::run_branch`].
    pub(super) fn in_rounds(&mut self, inner: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.memory.gates.rounds, Ending::NEVER);
        inner(self);
        let rounds = std::mem::replace(&mut self.memory.gates.rounds, outer);
        self.end_with(rounds.unproven());
    }

    pub(super) fn run_branch(&mut self, list: &[Statement]) {
        let ending = self.ending_of(|machine| machine.run_list(list));
        self.memory.gates.rounds = self.memory.gates.rounds.or(ending);
    }

    pub(super) fn started_by(&mut self, heed: Heed, inner: impl FnOnce(&mut Self)) -> Runs {
        let process = Process { started: 0, finished: (heed == Heed::Stops).then_some(0) };
        let outer = std::mem::replace(&mut self.memory.gates.process, process);
        inner(self);
        std::mem::replace(&mut self.memory.gates.process, outer).started
    }

    /// Runs `inner` as a new shell of the present program.
    pub(super) fn as_shell(&mut self, inner: impl FnOnce(&mut Self)) {
        let finished = self.memory.gates.process.finished.unwrap_or(0);
        let mut ending = Ending::default();
        self.started_by(Heed::Ignores, |machine| {
            let was_tested = std::mem::take(&mut machine.memory.gates.is_tested);
            ending = machine.ending_after(finished, inner);
            machine.memory.gates.is_tested = was_tested;
        });
        let proved = Some(ending.of_process().onward.ok).filter(|it| *it != NEVER).unwrap_or(0);
        let process = &mut self.memory.gates.process;
        process.started |= proved;
        process.finished = process.finished.map(|earlier| earlier | proved);
    }

    /// Runs `inner`, which is only reached once `runs` have succeeded, and gives its own ending.
    pub(super) fn ending_after(&mut self, runs: Runs, inner: impl FnOnce(&mut Self)) -> Ending {
        let first = self.effects().len();
        self.memory.gates.ending = Ending::default();
        inner(self);
        self.gate(runs, first..self.effects().len());
        self.take_ending()
    }

    pub(super) fn take_ending(&mut self) -> Ending {
        std::mem::take(&mut self.memory.gates.ending)
    }

    pub(super) fn ending_of(&mut self, inner: impl FnOnce(&mut Self)) -> Ending {
        self.ending_after(0, inner)
    }

    /// Runs `inner` where its failure does not end the shell, if `is_tested`.
    pub(super) fn testing(&mut self, is_tested: bool, inner: impl FnOnce(&mut Self)) {
        let is_tested = is_tested || self.memory.gates.is_tested;
        self.with(|machine| &mut machine.memory.gates.is_tested, is_tested, inner);
    }

    pub(super) fn end_with(&mut self, ending: Ending) {
        self.memory.gates.ending = ending;
    }

    pub(super) fn gate(&mut self, runs: Runs, effects: Range<usize>) {
        if runs != 0 && runs != NEVER {
            let awaited = &mut self.memory.gates.awaited;
            awaited.resize(awaited.len().max(effects.end), 0);
            awaited[effects].iter_mut().for_each(|it| *it |= runs);
        }
    }
}
