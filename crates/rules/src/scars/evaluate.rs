//! The one evaluator: does this call break a rule, and what must be remembered of it?

use jackstay_effects::commands::Command;
use jackstay_model::text::shorten;
use serde::Serialize;

use super::attempt::{Attempt, Ending};
use super::language::{Clause, Event, Pattern, Prerequisite, Rule, Source};
use super::memory::{Key, Lessons, Memory};

const COMMAND_BYTES: usize = 120;

/// How a rule is broken.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Breach {
    /// It completes "This call ...", or at the end of a run "The run ...".
    pub what: String,
    /// Which part of the rule it is: the same for two runs that fail for the same reason.
    #[serde(skip)]
    pub part: u64,
}

pub(super) struct Hit {
    /// The place of the effect.
    pub position: usize,
    pub what: String,
}

/// Something about a run that a rule needs to have been noted.
#[derive(Clone, Copy)]
pub(super) enum Watch<'r> {
    Event(&'r Event),
    Prerequisite(&'r Prerequisite),
    Source(&'r Source),
    Edits,
}

impl Watch<'_> {
    pub fn id(self) -> u64 {
        match self {
            Self::Event(event) => event.id,
            Self::Prerequisite(first) => first.id,
            Self::Source(source) => source.id,
            Self::Edits => 0,
        }
    }
}

impl Rule {
    /// Whether making this call breaks the rule, whatever comes later.
    pub fn judge(&self, attempt: &Attempt, memory: &dyn Memory) -> Option<Breach> {
        breach(&self.clause, attempt, memory)
    }

    /// As [`Self::judge`], but only by what no earlier call could have made right.
    pub fn forbids_outright(&self, attempt: &Attempt, memory: &dyn Memory) -> bool {
        let is_outright = |clause: &&Clause| match clause {
            Clause::Never(event) if event.unless_after.is_none() => {
                attempt.does(event, memory).is_some()
            }
            _ => false,
        };
        self.judge(attempt, memory).is_some() && self.clause.leaves().iter().any(is_outright)
    }

    /// What the run has left undone. `is_ok` is None where its outcome is not known.
    pub fn judge_end(&self, is_ok: Option<bool>, memory: &dyn Memory) -> Option<Breach> {
        let undone = |leaf: &&Clause| match leaf {
            Clause::Must(event) if Key::Seen(event.id).find(memory).is_none() => Some(Breach {
                what: format!("ends without what `{}` asks", event.text),
                part: event.id,
            }),
            Clause::Finish { ok } if is_ok == Some(!ok) => {
                let what = if *ok { "ends in failure" } else { "ends without failing" };
                Some(Breach { what: what.to_owned(), part: 0 })
            }
            _ => None,
        };
        let is_broken = |leaf: &Clause| undone(&leaf).is_some() || was_broken(leaf, memory);
        self.clause.is_broken(&is_broken).then(|| self.clause.leaves().iter().find_map(undone))?
    }

    pub fn needs_history(&self) -> bool {
        !self.watches().is_empty()
    }

    pub(super) fn watches(&self) -> Vec<Watch<'_>> {
        let mut watches = Vec::new();
        let mut pending = vec![(&self.clause, false)];
        while let Some((clause, is_choice)) = pending.pop() {
            match clause {
                Clause::All(parts) => pending.extend(parts.iter().map(|part| (part, is_choice))),
                Clause::Any(parts) => pending.extend(parts.iter().map(|part| (part, true))),
                Clause::Never(_) if !is_choice => {}
                _ => watches.extend(clause.event().map(Watch::Event)),
            }
            if let Some(first) = clause.event().and_then(|event| event.unless_after.as_ref()) {
                watches.push(Watch::Prerequisite(first));
                watches.extend(first.is_check.then_some(Watch::Edits));
            }
        }
        watches.extend(self.patterns().flat_map(Pattern::sources).map(Watch::Source));
        watches
    }

    /// For a call that is going to run.
    pub fn learn_call(&self, attempt: &Attempt, memory: &dyn Memory, lessons: &mut Lessons) {
        for watch in self.watches() {
            let key = match watch {
                Watch::Event(event) => attempt.does(event, memory).map(|_| Key::Seen(event.id)),
                Watch::Prerequisite(first) if !first.is_check => {
                    attempt.hits(&first.pattern, memory).first().map(|_| Key::Seen(first.id))
                }
                Watch::Prerequisite(_) => None,
                Watch::Edits => attempt.edit_begun(),
                Watch::Source(source) => {
                    attempt.learn_copies(source, memory, lessons);
                    None
                }
            };
            key.into_iter().for_each(|key| lessons.mark(key, attempt.time));
        }
    }

    pub fn learn_result(
        &self,
        attempt: &Attempt,
        ending: &Ending,
        memory: &dyn Memory,
        lessons: &mut Lessons,
    ) {
        for watch in self.watches() {
            match watch {
                Watch::Source(source) => attempt.learn_values(source, ending, memory, lessons),
                Watch::Prerequisite(first) if first.is_check => {
                    if let Some((root, result)) = attempt.result_of(first, ending) {
                        lessons.mark(Key::Ended(first.id, &root, result), ending.time);
                    }
                }
                Watch::Edits => {
                    attempt
                        .edit_ended(ending)
                        .into_iter()
                        .for_each(|key| lessons.mark(key, ending.time));
                }
                _ => {}
            }
        }
    }
}

impl Clause {
    fn is_broken(&self, is_leaf_broken: &dyn Fn(&Clause) -> bool) -> bool {
        match self {
            Self::All(parts) => parts.iter().any(|part| part.is_broken(is_leaf_broken)),
            Self::Any(parts) => parts.iter().all(|part| part.is_broken(is_leaf_broken)),
            leaf => is_leaf_broken(leaf),
        }
    }
}

fn was_broken(leaf: &Clause, memory: &dyn Memory) -> bool {
    matches!(leaf, Clause::Never(event) if Key::Seen(event.id).find(memory).is_some())
}

fn breach(clause: &Clause, attempt: &Attempt, memory: &dyn Memory) -> Option<Breach> {
    let first = |parts: &[Clause]| parts.iter().find_map(|part| breach(part, attempt, memory));
    match clause {
        Clause::Never(event) => Some(Breach { what: attempt.does(event, memory)?, part: event.id }),
        Clause::All(parts) => first(parts),
        Clause::Any(parts) => first(parts).filter(|_| {
            clause.is_broken(&|leaf| {
                was_broken(leaf, memory) || breach(leaf, attempt, memory).is_some()
            })
        }),
        Clause::Must(_) | Clause::Finish { .. } => None,
    }
}

impl Attempt<'_> {
    fn hits(&self, pattern: &Pattern, memory: &dyn Memory) -> Vec<Hit> {
        match pattern {
            Pattern::Either(all) => all.iter().flat_map(|it| self.hits(it, memory)).collect(),
            Pattern::Call(call) => self.calling(call, memory),
            Pattern::Files { verb, globs } => self.touching(*verb, globs),
            Pattern::Adds { globs, texts } => self.adding(globs, texts),
            Pattern::Send(source) => self.sending(source, memory),
            Pattern::Run(command) => {
                let hit = |it: &Command| {
                    let what = format!("runs `{}`", shorten(&it.line(), COMMAND_BYTES));
                    Hit { position: it.position, what }
                };
                self.commands().iter().filter(|it| it.fits(command)).map(hit).collect()
            }
        }
    }

    fn does(&self, event: &Event, memory: &dyn Memory) -> Option<String> {
        self.hits(&event.pattern, memory).into_iter().find_map(|Hit { position, what }| {
            let Some(first) = &event.unless_after else { return Some(what) };
            if first.is_check {
                let why = self.lacks_check(first, position, memory)?;
                return Some(format!("{what}, but `{}` {why}", first.text));
            }
            let is_prepared = Key::Seen(first.id).find(memory).is_some()
                || self.hits(&first.pattern, memory).iter().any(|it| it.position < position);
            (!is_prepared).then(|| format!("{what}, but `{}` has to come first", first.text))
        })
    }
}
