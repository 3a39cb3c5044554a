//! Recorded calls, made ready for a rule to be tried on them.

use std::panic::{self, AssertUnwindSafe};
use std::path::{Path, PathBuf};

use jackstay_chart::on_all_cores;
use jackstay_effects::commands::commands;
use jackstay_effects::{Focus, analyse};
use jackstay_journal::{Content, Entries, Entry, Step, StepId};
use jackstay_model::text::shorten;
use jackstay_model::{Action, Outcome};
use jackstay_rules::scars::{Attempt, Ending};
use jackstay_worktree::Site;
use rayon::prelude::*;
use serde_json::Value;

use crate::backtest::into_project;

const OUTLINE_BYTES: usize = 300;

pub(super) struct PastCall {
    pub id: StepId,
    /// With its effects, even if it was imported.
    pub step: Box<Step>,
    pub is_imported: bool,
    result: Option<(Value, Option<bool>)>,
    /// When it was made and when it ended, in microseconds. No two are the same.
    times: [u64; 2],
}

impl PastCall {
    pub fn of(entry: Entry) -> Option<Self> {
        let Content::Call { step, result } = entry.content else { return None };
        // A command that proposes a rule quotes the mistake, and does not make it.
        if matches!(&step.call.action, Action::Shell { command } if command.contains("jackstay scar "))
        {
            return None;
        }
        let ended = entry.joined.iter().map(|(_, time)| *time).max().unwrap_or(entry.time);
        Some(Self {
            id: entry.id,
            step,
            is_imported: entry.is_imported,
            result: result.map(|it| (it.text.into(), it.failed)),
            times: [entry.time, ended].map(|time| time.saturating_mul(1000)),
        })
    }

    /// An import stores no effects, so they are worked out on today's disk.
    pub fn work_out(&mut self, site: &Site) {
        if !self.is_imported {
            return;
        }
        let event = into_project(&self.step, site);
        let play = || analyse(&event.call.action, &event.cwd, site, Focus::default());
        self.step.effects = panic::catch_unwind(AssertUnwindSafe(play)).unwrap_or_default();
        self.step.worktree = site.project().to_string_lossy().into_owned();
        (self.step.cwd, self.step.call) = (event.cwd.to_string_lossy().into_owned(), event.call);
    }

    pub fn attempt<'a>(&'a self, site: &'a Site) -> Attempt<'a> {
        let Step { call, cwd, effects, worktree, .. } = &*self.step;
        Attempt::new(site, call, Path::new(cwd), effects, self.times[0])
            .made_in(Path::new(worktree))
    }

    pub fn ending(&self) -> Option<Ending<'_>> {
        let (output, failed) = self.result.as_ref()?;
        Some(Ending { output, failed: *failed, time: self.times[1] })
    }

    pub fn has_run(&self) -> bool {
        self.step.outcome.runs() || self.step.outcome == Outcome::Asked && self.result.is_some()
    }

    /// Its commands without their values, if they are `what` broke a rule. Any other `what` names
    /// only files, hosts and tools.
    pub fn outline(&self, what: &str) -> String {
        let Step { call, cwd, effects, .. } = &*self.step;
        if !what.starts_with("runs ") || what.contains("data from") {
            return what.to_owned();
        }
        let is_path =
            |word: &str| Path::new(word).is_relative() && Path::new(cwd).join(word).exists();
        let all = commands(&call.action, effects);
        let mut lines = Vec::from_iter(all.iter().filter_map(|it| it.outline(&is_path)));
        lines.dedup();
        if lines.is_empty() {
            call.tool.clone()
        } else {
            shorten(&lines.join("; "), OUTLINE_BYTES).into_owned()
        }
    }

    /// The call in words, without the folders of this machine.
    pub fn text(&self, site: &Site) -> String {
        let inside = format!("{}/", PathBuf::from(&self.step.worktree).display());
        let home = format!("{}/", site.home().display());
        self.step.call.to_string().replace(&inside, "").replace(&home, "~/")
    }
}

/// The calls among one run's entries, oldest first.
pub(super) fn calls(entries: impl Iterator<Item = Entry>, site: &Site) -> Vec<PastCall> {
    let mut calls: Vec<_> = entries.filter_map(PastCall::of).collect();
    calls.reverse();
    let mut latest = 0_u64;
    for PastCall { times: [start, end], .. } in &mut calls {
        *start = latest.saturating_add(2).max(*start);
        (*end, latest) = (start.saturating_add(1).max(*end), *start);
    }
    if calls.iter().any(|call| call.is_imported) {
        calls.par_iter_mut().for_each(|call| call.work_out(site));
    }
    calls
}

/// What `each` makes of the calls of every run, side by side. A run that was both recorded and
/// imported counts once.
pub(super) fn map_runs<T: Send>(site: &Site, each: impl Fn(&[PastCall]) -> T + Sync) -> Vec<T> {
    on_all_cores(|| {
        Entries::runs(site).into_par_iter().map(|run| each(&calls(run, site))).collect()
    })
}
