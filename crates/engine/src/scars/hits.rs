//! The calls that scars have caught: a line for each, and for each session those of its present turn.

use std::collections::{HashMap, HashSet};
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use jackstay_model::{AgentId, Event, Level, Outcome, Ruling};
use jackstay_secrets::digest;
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) const ALL: &str = "scars/hits/v1/all.jsonl";

#[derive(Serialize, Deserialize)]
pub(super) struct Hit {
    pub scar: String,
    pub level: Level,
    time: u64,
    host: String,
    /// The same for two deliveries of one call.
    pub call: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, JsonSchema)]
pub struct HitCount {
    pub hits: usize,
    /// Milliseconds since the Unix epoch.
    pub last_hit: Option<u64>,
    pub last_host: Option<String>,
}

fn turn_file(state: &Path, agent: &AgentId) -> PathBuf {
    state
        .join(jackstay_journal::TURNS_FOLDER)
        .join(&digest([agent.host.as_bytes(), agent.session.as_bytes()])[..32])
}

pub(crate) fn record_hits(site: &Site, event: &Event, ruling: &Ruling) {
    let objections = ruling.verdict.objections().iter();
    let mut scars: Vec<_> = objections.filter_map(|it| Some((it.scar()?, it.level))).collect();
    scars.dedup();
    if scars.is_empty() || matches!(ruling.outcome, Outcome::Observed | Outcome::Approved) {
        return;
    }
    let time = jackstay_journal::now();
    let id = event.call.id.clone().unwrap_or_else(|| format!("{time} {}", std::process::id()));
    let call =
        &digest([event.agent.session.as_bytes(), id.as_bytes(), event.call.to_string().as_bytes()])
            [..8];
    let line = |(scar, level): (&str, Level)| {
        let hit = Hit {
            scar: scar.into(),
            level,
            time,
            host: event.agent.host.clone(),
            call: call.into(),
        };
        serde_json::to_string(&hit).map(|line| line + "\n").ok()
    };
    let lines: String = scars.into_iter().filter_map(line).collect();
    let append_in = |state: io::Result<PathBuf>| {
        let state = state?;
        [state.join(ALL), turn_file(&state, &event.agent)]
            .iter()
            .try_for_each(|it| append(it, &lines))
    };
    // Only a count is lost; the journal reports a store that takes nothing.
    let _ = append_in(site.state_dir()).or_else(|_| append_in(site.fallback_state_dir()));
}

fn append(path: &Path, lines: &str) -> io::Result<()> {
    let open = || OpenOptions::new().append(true).create(true).mode(0o600).open(path);
    let make_folder =
        || DirBuilder::new().recursive(true).mode(0o700).create(path.parent().unwrap_or(path));
    open().or_else(|_| make_folder().and_then(|()| open()))?.write_all(lines.as_bytes())
}

fn read(files: impl Iterator<Item = PathBuf>) -> Vec<Hit> {
    let texts: Vec<_> = files.flat_map(fs::read).collect();
    let lines = texts.iter().flat_map(|text| text.split(|byte| *byte == b'\n'));
    let mut seen = HashSet::new();
    let hits = lines.flat_map(serde_json::from_slice::<Hit>);
    hits.filter(|hit| seen.insert((hit.scar.clone(), hit.call.clone()))).collect()
}

fn all(site: &Site) -> Vec<Hit> {
    read(site.existing_state_dirs().into_iter().map(|state| state.join(ALL)))
}

pub(crate) fn hit_times(scar: &str, site: &Site) -> Vec<u64> {
    all(site).into_iter().filter(|hit| hit.scar == scar).map(|hit| hit.time).collect()
}

/// By the scar's id, in this project.
pub(super) fn counts(site: &Site) -> HashMap<String, HitCount> {
    let mut counts = HashMap::<_, HitCount>::new();
    for hit in all(site) {
        let count = counts.entry(hit.scar).or_default();
        count.hits += 1;
        if count.last_hit <= Some(hit.time) {
            (count.last_hit, count.last_host) = (Some(hit.time), Some(hit.host));
        }
    }
    counts
}

/// Those since this was last asked.
pub(super) fn take_turn(site: &Site, agent: &AgentId) -> Vec<Hit> {
    let files: Vec<_> =
        site.existing_state_dirs().iter().map(|state| turn_file(state, agent)).collect();
    let hits = read(files.iter().cloned());
    let removed =
        files.iter().filter(|file| !hits.is_empty() && fs::remove_file(file).is_ok()).count();
    if removed > 0 { hits } else { Vec::new() }
}
