//! One rule over one run, with its memory at hand: for backtests, examples and replay.

use std::collections::HashMap;

use jackstay_secrets::Fingerprinter;

use super::attempt::{Attempt, Ending};
use super::evaluate::Breach;
use super::language::Rule;
use super::memory::{Lessons, Memory};

pub struct Monitor<'r> {
    rule: &'r Rule,
    needs_history: bool,
    marks: HashMap<u64, u64>,
    fingerprinter: Fingerprinter,
}

impl<'r> Monitor<'r> {
    pub fn new(rule: &'r Rule) -> Self {
        // These fingerprints never leave the process, so any key will do.
        let fingerprinter = Fingerprinter::new(b"monitor");
        Self { rule, needs_history: rule.needs_history(), marks: HashMap::new(), fingerprinter }
    }

    pub fn judge(&self, attempt: &Attempt) -> Option<Breach> {
        self.rule.judge(attempt, self)
    }

    /// For a call that was let through. `ending` is None if its result never came.
    pub fn note(&mut self, attempt: &Attempt, ending: Option<&Ending>) {
        if !self.needs_history {
            return;
        }
        let mut lessons = Lessons::default();
        self.rule.learn_call(attempt, self, &mut lessons);
        if let Some(ending) = ending {
            self.rule.learn_result(attempt, ending, self, &mut lessons);
        }
        for (key, value) in lessons.marks {
            let known = self.marks.entry(key).or_default();
            *known = value.max(*known);
        }
    }

    /// `is_ok` is None where the run's outcome is not known.
    pub fn finish(&self, is_ok: Option<bool>) -> Option<Breach> {
        self.rule.judge_end(is_ok, self)
    }
}

impl Memory for Monitor<'_> {
    fn get(&self, key: u64) -> Option<u64> {
        self.marks.get(&key).copied()
    }

    fn fingerprinter(&self) -> Option<&Fingerprinter> {
        Some(&self.fingerprinter)
    }
}
