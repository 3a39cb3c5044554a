//! Tells that something has changed, from the names, sizes and times of files alone.

use std::fs;
use std::hash::{Hash, Hasher};
use std::path::{Path, PathBuf};

use jackstay_rules::scars::Scars;
use jackstay_worktree::Site;
use rustc_hash::FxHasher;
use schemars::JsonSchema;
use serde::Serialize;

use crate::checkpoints::timeline_at;

/// No folder that is watched is deeper.
const DEPTH: usize = 3;

/// A number for each topic, which differs whenever an answer on that topic may.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Pulse {
    pub steps: u32,
    /// Waiting calls, scars, decisions, and whether the guard is on.
    pub rules: u32,
    pub jobs: u32,
    pub worktrees: u32,
}

pub fn pulse(site: &Site) -> Pulse {
    let states = site.existing_state_dirs();
    let in_state = |names: &[&str]| {
        Vec::from_iter(states.iter().flat_map(|state| names.iter().map(|it| state.join(it))))
    };
    let worktrees = super::worktrees(site);
    let checkpoints = worktrees.iter().map(|it| {
        let timeline = timeline_at(site, &it.path, site.repo_at(&it.path)).ok();
        timeline.and_then(|it| it.last_added_to())
    });
    let mut rules = in_state(&[crate::scars::HITS_FILE]);
    rules.extend(states.iter().map(|state| jackstay_decisions::ledger_in(state)));
    rules.extend(Scars::folders(site).map(|(_, it)| it).chain(crate::waiting::folders(site)));
    rules.push(site.project().join(jackstay_decisions::FOLDER));
    let idle = crate::posture::why_idle(site, &jackstay_rules::Policy::load(site)).is_some();
    Pulse {
        steps: beat(&in_state(&jackstay_journal::AREAS), Vec::from_iter(checkpoints)),
        rules: beat(&rules, idle),
        jobs: beat(&in_state(&[crate::replay::JOBS_FOLDER]), crate::replay::running_jobs(site)),
        worktrees: beat(&[], &worktrees),
    }
}

fn beat(places: &[PathBuf], more: impl Hash) -> u32 {
    let stamps = Vec::from_iter(places.iter().map(|place| stamp(place, DEPTH)));
    hash((stamps, more)) as u32
}

/// A sum, since a folder lists its entries in no fixed order.
fn stamp(path: &Path, depth: usize) -> u64 {
    match path.metadata() {
        Ok(found) if found.is_file() => hash((path, found.len(), found.modified().ok())),
        Ok(_) if depth > 0 => {
            let entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.map(|it| stamp(&it.path(), depth - 1)).fold(0, u64::wrapping_add)
        }
        _ => 0,
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}
