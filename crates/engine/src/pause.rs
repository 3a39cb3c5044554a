//! A pause is a file with its end in it, so it needs no restart and ends by itself.

use std::path::PathBuf;
use std::time::Duration;
use std::{fs, io};

use jackstay_worktree::{LaterVersion, Site, write_private};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;
const FILE: &str = "pause.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
pub struct Pause {
    pub seconds_left: u64,
    /// For every project, rather than this one.
    pub is_global: bool,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    version: u32,
    /// Seconds since the Unix epoch.
    until: u64,
}

impl Pause {
    pub fn time_left(self) -> String {
        // Seconds are noise beside hours.
        let seconds = if self.seconds_left > 600 {
            self.seconds_left.checked_next_multiple_of(60).unwrap_or(u64::MAX)
        } else {
            self.seconds_left
        };
        humantime::format_duration(Duration::from_secs(seconds)).to_string()
    }
}

fn now() -> u64 {
    jackstay_journal::now() / 1000
}

fn file(site: &Site, is_global: bool) -> io::Result<PathBuf> {
    Ok(if is_global { site.state_root() } else { site.state_dir()? }.join(FILE))
}

/// The longer one, if there are both.
pub(crate) fn current(site: &Site) -> Option<Pause> {
    let read = |is_global| {
        let folder = if is_global { site.state_root() } else { site.state_path().ok()? };
        let stored: Stored = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()?;
        let seconds_left = stored
            .until
            .checked_sub(now())
            .filter(|left| *left > 0 && stored.version == VERSION)?;
        Some(Pause { seconds_left, is_global })
    };
    [false, true].into_iter().filter_map(read).max_by_key(|pause| pause.seconds_left)
}

pub fn pause(site: &Site, length: Duration, is_global: bool) -> io::Result<Pause> {
    let seconds_left = length.as_secs().max(1);
    let stored = Stored { version: VERSION, until: now().saturating_add(seconds_left) };
    let file = file(site, is_global)?;
    LaterVersion::spare(&file, VERSION)?;
    write_private(&file, &serde_json::to_string(&stored)?)?;
    Ok(Pause { seconds_left, is_global })
}

/// Ends any pause that covers this project, and says whether there was one.
pub fn end_pause(site: &Site) -> io::Result<bool> {
    let was_paused = current(site).is_some();
    for is_global in [false, true] {
        let file = file(site, is_global)?;
        match LaterVersion::spare(&file, VERSION).and_then(|()| fs::remove_file(&file)) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            _ => {}
        }
    }
    Ok(was_paused)
}
