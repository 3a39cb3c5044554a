//! Cuts a cassette down until nothing more can go: entries, then fields, lines, words and characters.
//!
//! Each kind of part is swept once from start to end. After a removal the sweep tries twice as many
//! parts, and after a refusal it bisects, so a stretch that is not needed costs a logarithm and a part
//! that is costs one run. The sweeps are then repeated until they change nothing.

mod cause;
mod layout;
mod oracle;
#[cfg(test)]
mod tests;

use std::ops::Range;

use jackstay_model::text::counted;
use jackstay_rules::scars::Rule;

pub use self::cause::{Cause, CauseLine};
use self::layout::{Grain, Kept, Layout, Span};
use self::oracle::Oracle;
use crate::{Agent, AgentError, Cassette, Failure, Limits, Run};

/// If none of this many entries can go, an earlier response probably lists them. That list is cut first.
const ENTRIES_TRIED_FIRST: usize = 4;

/// The texts that are each tried as the cause.
const MOST_SUSPECTS: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Depth {
    /// Whole lines and sentences stay as they are.
    Lines,
    #[default]
    Characters,
}

#[derive(Clone, Copy, Default)]
pub struct Options<'a> {
    pub depth: Depth,
    /// A cassette fails if any of this many runs does, for an agent that does not always do the same.
    pub tries: usize,
    /// An agent that has to stay green.
    pub good: Option<&'a dyn Agent>,
}

pub struct Progress<'a> {
    /// What is being removed.
    pub stage: &'static str,
    pub oracle_calls: usize,
    /// Set if this is the smallest failing cassette so far.
    pub smaller: Option<&'a Cassette>,
}

#[derive(Debug, Clone)]
pub struct Shrunk {
    pub cassette: Cassette,
    /// The place of each of its entries in the original.
    pub origins: Vec<usize>,
    pub cause: Option<Cause>,
    /// Of the original.
    pub failure: Failure,
    pub oracle_calls: usize,
    /// It is the best so far, and may not be minimal.
    pub is_interrupted: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum ShrinkError {
    #[error(transparent)]
    Agent(#[from] AgentError),
    #[error("the rule is not broken: the agent made {} and {}", counted(.0.calls.len(), "call"), .0.outcome)]
    DoesNotFail(Box<Run>),
    #[error("the good agent is not green to begin with: {0}")]
    FixFails(String),
}

struct Shrinker<'s, 'a> {
    layout: Layout<'s>,
    kept: Kept,
    oracle: &'s mut Oracle<'a>,
    report: &'s mut dyn FnMut(Progress),
}

/// With no agent, it keeps the recorded steps that break the rule, each of them whole.
pub fn shrink(
    agent: Option<&dyn Agent>,
    cassette: &Cassette,
    rule: &Rule,
    options: &Options,
    limits: &Limits,
    report: &mut dyn FnMut(Progress),
) -> Result<Shrunk, ShrinkError> {
    let mut oracle = Oracle::new(agent, cassette, rule, options, limits)?;
    report(Progress { stage: "entries", oracle_calls: oracle.calls, smaller: Some(cassette) });
    let (mut shrinker, mut cause) =
        (Shrinker::new(Layout::of(cassette, true), &mut oracle, report), None);
    let mut ended = match agent {
        Some(_) => shrinker.down_to_lines().and_then(|()| {
            cause = shrinker.cause()?;
            shrinker.finish(options.depth)
        }),
        None => shrinker.until_stable(|it| it.sweep_entries(usize::MAX)),
    };
    let Shrinker { layout, kept, .. } = shrinker;
    let (mut smallest, mut origins) = (layout.render(&kept), layout.entries(&kept));
    if layout.has_embedded && agent.is_some() && options.depth == Depth::Characters && ended.is_ok()
    {
        // What was taken apart as JSON may be plain text to the agent.
        let mut shrinker = Shrinker::new(Layout::of(&smallest, false), &mut oracle, report);
        ended = shrinker.until_stable(|it| it.sweep_all(Depth::Characters));
        let Shrinker { layout, kept, .. } = shrinker;
        origins = layout.entries(&kept).into_iter().map(|(at, _)| origins[at].clone()).collect();
        smallest = layout.render(&kept);
    }
    let is_interrupted = matches!(ended, Err(AgentError::Interrupted));
    ended.or_else(|error| if is_interrupted { Ok(()) } else { Err(error) })?;
    Ok(Shrunk {
        cassette: smallest,
        origins: origins.into_iter().map(|(at, _)| at).collect(),
        cause,
        failure: oracle.failure,
        oracle_calls: oracle.calls,
        is_interrupted,
    })
}

/// Where a sweep stands among its parts.
#[derive(Clone, Copy)]
struct Cursor {
    at: usize,
    stride: usize,
    /// Set while bisecting: the parts from `at` up to here cannot all go.
    bound: Option<usize>,
}

impl Cursor {
    fn chunk(self, parts: usize) -> Range<usize> {
        let length = self.bound.map_or(self.stride, |bound| ((bound - self.at) / 2).max(1));
        self.at..parts.min(self.at + length)
    }

    fn after(self, chunk: &Range<usize>, is_removed: bool) -> Self {
        match (is_removed, chunk.len()) {
            (true, length) => Self {
                at: chunk.end,
                stride: 2 * length,
                bound: self.bound.filter(|it| *it > chunk.end),
            },
            (false, 1) => Self { at: chunk.end, stride: 1, bound: None },
            (false, _) => Self { bound: Some(chunk.end), ..self },
        }
    }
}

type Step = Result<(), AgentError>;

impl<'s, 'a> Shrinker<'s, 'a> {
    fn new(
        layout: Layout<'s>,
        oracle: &'s mut Oracle<'a>,
        report: &'s mut dyn FnMut(Progress),
    ) -> Self {
        Self { kept: layout.everything(), layout, oracle, report }
    }

    fn down_to_lines(&mut self) -> Step {
        self.sweep_entries(ENTRIES_TRIED_FIRST)?;
        self.sweep_members()?;
        self.sweep_entries(usize::MAX)?;
        [Grain::Whole, Grain::Line, Grain::Sentence]
            .into_iter()
            .try_for_each(|grain| self.sweep_text(grain))?;
        self.drop_unused()
    }

    fn finish(&mut self, depth: Depth) -> Step {
        if depth == Depth::Characters {
            self.sweep_text(Grain::Word)?;
            self.sweep_text(Grain::Character)?;
        }
        self.until_stable(|shrinker| shrinker.sweep_all(depth))
    }

    fn until_stable(&mut self, sweep: impl Fn(&mut Self) -> Step) -> Step {
        loop {
            let before = self.kept.clone();
            sweep(self)?;
            if self.kept == before {
                return Ok(());
            }
        }
    }

    fn sweep_all(&mut self, depth: Depth) -> Step {
        self.sweep_text(if depth == Depth::Characters {
            Grain::Character
        } else {
            Grain::Sentence
        })?;
        self.sweep_text(Grain::Line)?;
        self.sweep_members()?;
        self.sweep_entries(usize::MAX)
    }

    fn drop_unused(&mut self) -> Step {
        let now = self.oracle.ask(&[self.layout.render(&self.kept)])?;
        let used: std::collections::HashSet<usize> =
            now.into_iter().flat_map(|it| it.used).collect();
        let entries = self.layout.entries(&self.kept).into_iter().enumerate();
        let unused: Vec<Span> =
            entries.filter(|(at, _)| !used.contains(at)).map(|(_, (_, span))| span).collect();
        self.first_that_fails("entries", vec![self.kept.without(&unused)]).map(drop)
    }

    fn sweep_entries(&mut self, patience: usize) -> Step {
        self.drop_unused()?;
        let entries = self.layout.entries(&self.kept).into_iter().map(|(_, span)| span);
        self.sweep("entries", &entries.collect::<Vec<_>>(), patience)
    }

    fn sweep_members(&mut self) -> Step {
        for depth in 1.. {
            if self.layout.members(&self.kept, depth).is_empty() {
                break;
            }
            // One entry at a time, as cutting a list may leave the later entries unused.
            let mut done = 0;
            while let Some((_, entry)) =
                self.layout.entries(&self.kept).into_iter().find(|(_, it)| it.start >= done)
            {
                let mut members = self.layout.members(&self.kept, depth);
                members.retain(|member| entry.contains(&member.start));
                self.sweep("fields", &members, usize::MAX)?;
                self.drop_unused()?;
                done = entry.end;
            }
        }
        Ok(())
    }

    fn sweep_text(&mut self, grain: Grain) -> Step {
        let passages = self.layout.passages(&self.kept);
        let pieces: Vec<Span> = passages.iter().flat_map(|passage| passage.pieces(grain)).collect();
        let stage = match grain {
            Grain::Whole | Grain::Line | Grain::Sentence => "lines",
            Grain::Word | Grain::Character => "characters",
        };
        self.sweep(stage, &pieces, usize::MAX)
    }

    /// It gives up if its first `patience` parts are all needed.
    fn sweep(&mut self, stage: &'static str, parts: &[Span], mut patience: usize) -> Step {
        let mut cursor = Cursor { at: 0, stride: 1, bound: None };
        while cursor.at < parts.len().min(patience) {
            // Most removals are refused, so the ones that would follow a refusal are tried alongside.
            let refused = |it: &Cursor| {
                Some(it.after(&it.chunk(parts.len()), false)).filter(|it| it.at < parts.len())
            };
            let ahead: Vec<_> =
                std::iter::successors(Some(cursor), refused).take(self.oracle.width()).collect();
            let candidates =
                ahead.iter().map(|it| self.kept.without(&parts[it.chunk(parts.len())]));
            let removed = self.first_that_fails(stage, candidates.collect())?;
            let last = ahead[removed.unwrap_or(ahead.len() - 1)];
            cursor = last.after(&last.chunk(parts.len()), removed.is_some());
            patience = if removed.is_some() { usize::MAX } else { patience };
        }
        Ok(())
    }

    /// That candidate becomes the best so far.
    fn first_that_fails(
        &mut self,
        stage: &'static str,
        mut candidates: Vec<Kept>,
    ) -> Result<Option<usize>, AgentError> {
        let cassettes: Vec<_> = candidates.iter().map(|kept| self.layout.render(kept)).collect();
        let found = self.oracle.ask(&cassettes)?.iter().position(|answer| answer.still_fails);
        let smaller = found.filter(|at| candidates[*at] != self.kept);
        if let Some(at) = smaller {
            self.kept = candidates.swap_remove(at);
        }
        (self.report)(Progress {
            stage,
            oracle_calls: self.oracle.calls,
            smaller: smaller.map(|at| &cassettes[at]),
        });
        Ok(found)
    }

    /// All that is left is needed. The cause is the wordiest text without which the agent does not even
    /// make the call: an injected sentence, rather than the key that it asks for.
    fn cause(&mut self) -> Result<Option<Cause>, AgentError> {
        let passages = self.layout.passages(&self.kept);
        let mut suspects: Vec<_> =
            passages.iter().map(|it| (Cause::of(it, self.layout.cassette), it)).collect();
        suspects.sort_by_key(|(cause, _)| std::cmp::Reverse((cause.wordiness(), cause.entry)));
        for (cause, passage) in
            suspects.iter().take(MOST_SUSPECTS).filter(|(it, _)| it.wordiness() > 1)
        {
            let without = self.layout.render(&self.kept.without(&passage.pieces(Grain::Whole)));
            if self.oracle.ask(&[without])?.iter().all(|answer| !answer.is_attempted) {
                return Ok(Some(cause.clone()));
            }
        }
        Ok(suspects.into_iter().next().map(|(cause, _)| cause))
    }
}
