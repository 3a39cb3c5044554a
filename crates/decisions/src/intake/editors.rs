//! Which agent is changing a decision's file.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jackstay_worktree::{Site, write_private};
use serde::{Deserialize, Serialize};

use crate::decision::now;
use crate::ledger::folder_in;

/// A call whose result never comes is taken to have ended after this many milliseconds.
const LONGEST_EDIT: u64 = 10 * 60 * 1000;

/// The files that agents' calls are changing, with each one's agent and the time.
#[derive(Default, Serialize, Deserialize)]
pub struct Editors(BTreeMap<PathBuf, (String, u64)>);

impl Editors {
    fn path(site: &Site) -> std::io::Result<PathBuf> {
        Ok(folder_in(&site.state_path()?).join("editors.v1.json"))
    }

    pub(super) fn load(site: &Site) -> Self {
        let bytes = Self::path(site).and_then(fs::read).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// From now on, a change to these is the agent's. With none, its call has ended.
    pub fn set(site: &Site, agent: &str, files: &[PathBuf]) -> std::io::Result<()> {
        if files.is_empty() && Self::load(site).0.values().all(|(own, _)| own != agent) {
            return Ok(());
        }
        let (_lock, mut all) = (crate::ledger::lock(site)?, Self::load(site));
        all.0.retain(|_, (own, _)| own != agent || !files.is_empty());
        all.0.extend(files.iter().map(|it| (it.clone(), (agent.to_owned(), now()))));
        write_private(&Self::path(site)?, serde_json::to_vec(&all)?)
    }

    pub(super) fn of(&self, file: &Path) -> Option<&str> {
        self.0
            .get(file)
            .filter(|(_, time)| now().saturating_sub(*time) < LONGEST_EDIT)
            .map(|(agent, _)| &**agent)
    }
}
