//! Whole runs: who has worked here, and removing a run on request or when it has grown old.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use jackstay_model::AgentId;
use jackstay_worktree::{LaterVersion, Site, write_private};
use schemars::JsonSchema;
use serde::Serialize;

use crate::backwards::Backwards;
use crate::counts::{calls_in, drop_cache};
use crate::entries::ChainEntries;
use crate::layout::{Chain, chains, run_name};
use crate::record::{VERSION, milliseconds, now};
use crate::{marks, met};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Its time is that of the last search for old runs.
const STAMP_FILE: &str = "steps-expired";

/// Folders of the state whose files mean nothing once the steps of their time are gone.
const NOTES: [&str; 3] = [DENIALS_FOLDER, TURNS_FOLDER, WARNED_FOLDER];
pub const DENIALS_FOLDER: &str = "denials/v1";
pub const TURNS_FOLDER: &str = "scars/hits/v1/turns";
pub const WARNED_FOLDER: &str = "warned/v1";

/// One agent's part in the journal.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Activity {
    pub agent: AgentId,
    /// Where its last step was made.
    pub worktree: String,
    pub calls: u64,
    /// Milliseconds since the Unix epoch.
    pub last_step: u64,
    pub is_imported: bool,
}

/// The most recently active first.
pub fn activities(site: &Site) -> Vec<Activity> {
    let of = |chain: &Chain| {
        let last = ChainEntries::new(chain).next()?;
        Some(Activity {
            agent: last.agent,
            worktree: last.worktree,
            calls: calls_in(chain, site),
            last_step: last.time,
            is_imported: chain.is_imported,
        })
    };
    let mut all: Vec<_> = chains(site).iter().filter_map(of).collect();
    all.sort_by_key(|activity| std::cmp::Reverse(activity.last_step));
    all
}

/// The chains that a later release was the last to add to. Readers skip its lines.
pub fn later_chains(site: &Site) -> Vec<(PathBuf, LaterVersion)> {
    let later = |chain: Chain| {
        let mut lines = Backwards::new(&chain.path, chain.metadata.len());
        let last = lines.find(|line| !line.trim_ascii().is_empty())?;
        Some((chain.path, LaterVersion::of(&last, VERSION)?))
    };
    chains(site).into_iter().filter_map(later).collect()
}

/// Removes every step of `agent`'s session, live or imported, with those of its sub-agents.
pub fn forget_run(site: &Site, agent: &AgentId) -> io::Result<()> {
    // A stored id may be redacted, and then no longer gives the name of its file.
    let is_named = |chain: &Chain| {
        let last = || ChainEntries::new(chain).next().map(|entry| run_name(&entry.agent));
        chain.run == run_name(agent) || last() == Some(run_name(agent))
    };
    chains(site).iter().filter(|chain| is_named(chain)).try_for_each(|chain| remove(chain, site))
}

/// Removes the runs that have been idle for `days`. It looks once a day, so a hook may call it.
pub fn expire_steps(site: &Site, days: u64) -> io::Result<()> {
    let state = site.state_path()?;
    let stamp = state.join(STAMP_FILE);
    let age = stamp.metadata().and_then(|found| found.modified()).map(|time| time.elapsed());
    if matches!(age, Ok(Ok(age)) if age < DAY) || !state.is_dir() {
        return Ok(());
    }
    // The stamp goes first: a store that cannot take it is not searched at every call.
    write_private(&stamp, "")?;
    let oldest_kept = now().saturating_sub(days.saturating_mul(DAY.as_millis() as u64));
    let mut runs = BTreeMap::<_, Vec<Chain>>::new();
    for chain in chains(site) {
        runs.entry((chain.run.clone(), chain.is_imported)).or_default().push(chain);
    }
    let old = runs.values().filter(|run| run.iter().all(|chain| last_used(chain) < oldest_kept));
    old.flatten().try_for_each(|chain| remove(chain, site))?;

    let is_stale = |file: &fs::DirEntry| {
        let run = file.file_name().to_string_lossy().into_owned();
        let changed = file.metadata().and_then(|it| it.modified()).map_or(u64::MAX, milliseconds);
        changed < oldest_kept && !runs.contains_key(&(run, false))
    };
    let states = site.existing_state_dirs();
    let folders = NOTES.into_iter().chain([marks::FOLDER, met::FOLDER]);
    let folders = folders.flat_map(|folder| states.iter().map(move |state| state.join(folder)));
    let files = folders.flat_map(fs::read_dir).flatten().flatten();
    files.filter(is_stale).try_for_each(|file| fs::remove_file(file.path()))
}

/// An import is as old as the day on which it was made, however old its steps are.
fn last_used(chain: &Chain) -> u64 {
    if chain.is_imported {
        return u64::try_from(chain.metadata.ctime()).unwrap_or(0).saturating_mul(1000);
    }
    chain.metadata.modified().map_or(u64::MAX, milliseconds)
}

fn remove(chain: &Chain, site: &Site) -> io::Result<()> {
    drop_cache(chain, site);
    if !chain.is_imported {
        site.existing_state_dirs().iter().for_each(|state| marks::remove(&chain.run, state));
    }
    match fs::remove_file(&chain.path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
        _ => {}
    }
    // This fails, as it should, until the run's last sub-agent is gone.
    let _ =
        chain.path.parent().filter(|it| it.ends_with(Path::new(&chain.run))).map(fs::remove_dir);
    Ok(())
}
