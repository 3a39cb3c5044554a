//! Finds the moments at which the user objected, and the calls that each may be about.

use std::collections::{BTreeMap, HashMap};

use jackstay_hosts::rejection;
use jackstay_journal::checkpoints::{Cause, History, Timeline};
use jackstay_journal::{Content, Entries, Entry};
use jackstay_model::{AgentId, Outcome};
use jackstay_worktree::Site;

use super::Signal;
use crate::scars::correction::{is_correction, turned_down};
use crate::waiting::{denial_name, denials};

/// How many calls back a correction may reach.
const RECENT_CALLS: usize = 40;

/// A rewind over more calls than this does not say which of them was the mistake.
const FEW_CALLS: usize = 3;

pub(super) struct Complaint<'a> {
    pub signal: Signal,
    /// Oldest first. Where there are several, only the user's words can choose.
    pub suspects: Vec<&'a Entry>,
    pub said: &'a str,
    /// When the user objected, at the earliest.
    pub time: u64,
}

pub(super) struct Record {
    /// The entries of each session, oldest first. A recorded one and its import are apart.
    runs: Vec<Vec<Entry>>,
    restores: Vec<Restore>,
    denials: Vec<(u64, String)>,
}

struct Restore {
    time: u64,
    reason: String,
    calls: Vec<(AgentId, u64)>,
}

impl Record {
    pub(super) fn read(site: &Site) -> Self {
        let mut runs = BTreeMap::<_, Vec<Entry>>::new();
        for entry in Entries::of(site) {
            let run = (entry.agent.host.clone(), entry.agent.session.clone(), entry.is_imported);
            runs.entry(run).or_default().push(entry);
        }
        runs.values_mut().for_each(|run| run.reverse());
        let restores = histories(site).iter().flat_map(restores).collect();
        Self { runs: runs.into_values().collect(), restores, denials: denials(site) }
    }

    pub(super) fn calls(&self) -> impl Iterator<Item = &Entry> {
        self.runs.iter().flatten().filter(|entry| entry.call().is_some())
    }

    /// Whether the user named this file in a request, earlier in the session of `call`.
    pub(super) fn asked_for(&self, file: &std::path::Path, call: &Entry) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let runs = self.runs.iter().filter(|run| run[0].agent.session == call.agent.session);
        let mut earlier = runs.flatten().filter(|it| it.time <= call.time).filter_map(prompt);
        earlier.any(|said| said.contains(&*name) && !is_correction(said))
    }

    /// Those that name their call come before the corrections.
    pub(super) fn complaints(&self) -> Vec<Complaint<'_>> {
        let mut found = Vec::from_iter(self.runs.iter().flat_map(|run| refusals(run)));
        found.extend(self.denied_later());
        found.extend(self.undone());
        found.extend(self.runs.iter().flat_map(|run| corrections(run)));
        found
    }

    /// `approve --deny` comes after the call, which the journal has only as stopped.
    fn denied_later(&self) -> Vec<Complaint<'_>> {
        let stopped = self.calls().filter_map(|entry| {
            let step = entry.call().filter(|step| !step.outcome.runs())?;
            Some((denial_name(&step.call.to_string()), entry))
        });
        let stopped = Vec::from_iter(stopped);
        let complaint = |(time, name): &(u64, String)| {
            let earlier = stopped.iter().filter(|(it, entry)| it == name && entry.time <= *time);
            let (_, entry) = earlier.max_by_key(|(_, entry)| entry.time)?;
            Some(Complaint { signal: Signal::Denied, suspects: vec![entry], said: "", time: *time })
        };
        self.denials.iter().filter_map(complaint).collect()
    }

    fn undone(&self) -> Vec<Complaint<'_>> {
        let mut by_time = HashMap::<u64, Vec<&Entry>>::new();
        for entry in self.calls().filter(|entry| !entry.is_imported) {
            let times = entry.joined.iter().map(|(_, time)| *time).chain([entry.time]);
            times.for_each(|time| by_time.entry(time).or_default().push(entry));
        }
        let find = |(agent, time): &(AgentId, u64)| {
            by_time.get(time)?.iter().copied().find(|entry| entry.agent == *agent)
        };
        let mut found = Vec::new();
        for Restore { time, reason, calls } in &self.restores {
            let calls = Vec::from_iter(calls.iter().filter_map(find));
            let size = if calls.len() <= FEW_CALLS && reason.is_empty() { 1 } else { calls.len() };
            found.extend(calls.chunks(size.max(1)).map(|suspects| Complaint {
                signal: Signal::Undone,
                suspects: suspects.to_vec(),
                said: reason,
                time: *time,
            }));
        }
        found
    }
}

fn histories(site: &Site) -> Vec<History> {
    let roots = site.repo().map_or(vec![site.project().to_owned()], |it| it.worktrees().to_vec());
    let read = |state: &std::path::PathBuf| {
        let timelines = roots.iter().map(|root| Timeline::new(state, root, site.repo_at(root)));
        Vec::from_iter(timelines.filter_map(|timeline| timeline.history().ok()))
    };
    site.existing_state_dirs().iter().flat_map(read).collect()
}

/// A call that was brought back by a later rewind is no longer undone.
fn restores(history: &History) -> Vec<Restore> {
    let mut undone = history.undone_at(history.checkpoints.len());
    let places = history.checkpoints.iter().enumerate().map(|(at, it)| (it.id.as_str(), at));
    let places = HashMap::<_, _>::from_iter(places);
    let mut found = Vec::new();
    for checkpoint in history.checkpoints.iter().rev() {
        let Cause::Restoring(note) = &checkpoint.cause else { continue };
        if note.is_by_agent {
            continue;
        }
        let ids = note.undoes.iter().filter(|id| undone.remove(id.as_str()));
        let notes = ids.filter_map(|id| history.call(*places.get(id.as_str())?));
        let mut calls = Vec::from_iter(notes.map(|call| (call.agent.clone(), call.step_time)));
        calls.sort_by_key(|(_, time)| *time);
        found.push(Restore { time: checkpoint.time, reason: note.reason.clone(), calls });
    }
    found
}

fn prompt(entry: &Entry) -> Option<&str> {
    match &entry.content {
        // A sub-agent's prompt is written by the model.
        Content::Prompt(asked) if entry.agent.subagent.is_none() => Some(&asked.text),
        _ => None,
    }
}

fn refusals(run: &[Entry]) -> Vec<Complaint<'_>> {
    let has_results =
        run.iter().any(|it| matches!(it.content, Content::Call { result: Some(_), .. }));
    let mut found = Vec::new();
    for (at, entry) in run.iter().enumerate() {
        let Content::Call { step, result } = &entry.content else { continue };
        let answer = run.get(at + 1).and_then(prompt);
        let rejected = result.as_ref().and_then(|it| rejection(&it.text));
        // No hook hears of a no in the host's dialog: the call just never ends, and the user speaks.
        let was_turned_down =
            step.outcome == Outcome::Asked && has_results && result.is_none() && answer.is_some();
        let signal = if step.verdict.objections().iter().any(|it| it.rule == "denied-by-user") {
            Signal::Denied
        } else if rejected.is_some() || was_turned_down {
            Signal::Rejected
        } else {
            continue;
        };
        let feedback = rejected.map(|it| it.feedback).filter(|it| !it.is_empty());
        let said = feedback.or(answer.filter(|it| is_correction(it))).unwrap_or_default();
        found.push(Complaint { signal, suspects: vec![entry], said, time: entry.time });
    }
    found
}

fn corrections(run: &[Entry]) -> Vec<Complaint<'_>> {
    let (mut found, mut turn, mut is_over) = (Vec::new(), Vec::new(), false);
    for entry in run {
        if let Some(said) = prompt(entry) {
            is_over = true;
            // An imported call has no effects, so its own words have to tell.
            let has_run = |program: String| {
                let calls = turn.iter().filter_map(|it: &&Entry| it.call());
                calls
                    .into_iter()
                    .any(|step| step.call.to_string().split_whitespace().any(|it| it == program))
            };
            if is_correction(said) || turned_down(said).is_some_and(has_run) {
                let suspects = turn[turn.len().saturating_sub(RECENT_CALLS)..].to_vec();
                found.push(Complaint {
                    signal: Signal::Corrected,
                    suspects,
                    said,
                    time: entry.time,
                });
            }
        } else if entry.call().is_some() {
            if std::mem::take(&mut is_over) {
                turn.clear();
            }
            turn.push(entry);
        }
    }
    found
}
