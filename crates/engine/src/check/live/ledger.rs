//! What one agent has broken in one worktree, from one hook to the next.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jackstay_chart::{Binder, Chart};
use jackstay_model::AgentId;
use jackstay_review::Handle;
use jackstay_secrets::digest;
use jackstay_worktree::{ContentId, Site, write_private};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

const FOLDER: &str = "checks/v1";
const KEPT_FOR: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// Past this, the names of earlier edits are forgotten.
const MOST_RECENT: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Ledger {
    pub root: PathBuf,
    pub open: Vec<Open>,
    /// The files whose changes are yet to be judged, each with what it held before them.
    pub owed: Vec<(String, Option<ContentId>)>,
    /// What each file that it has edited held before the first edit since it last left nothing broken.
    pub first: Vec<(String, Option<ContentId>)>,
    /// The names that its edits have taken away, or given other signatures.
    pub recent: BTreeSet<String>,
    /// The clashes with other worktrees that it has heard of.
    pub told: BTreeSet<String>,
    /// Its file, and what that held.
    #[serde(skip)]
    stored: Option<(PathBuf, Vec<u8>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Open {
    pub handle: Handle,
    pub message: String,
    pub was_sent_back: bool,
}

impl Open {
    /// Each place where it stands now, with what is wrong there.
    pub fn lines(&self, binder: &mut Binder) -> Vec<(String, u32, String)> {
        let line = |(line, text): (u32, Option<String>)| {
            (self.handle.path.clone(), line, text.unwrap_or(self.message.clone()))
        };
        self.handle.find(binder).into_iter().map(line).collect()
    }
}

fn folder_of(site: &Site, agent: &AgentId) -> Option<PathBuf> {
    let state = site.existing_state_dirs().pop().or_else(|| site.state_dir().ok())?;
    Some(state.join(FOLDER).join(&digest([agent.host.as_bytes(), agent.session.as_bytes()])[..32]))
}

impl Ledger {
    fn read(file: PathBuf, root: &Path) -> Self {
        let blank = Self { root: root.to_owned(), ..Self::default() };
        let it: Self = fs::read(&file)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok())
            .unwrap_or(blank);
        Self { stored: Some((file, serde_json::to_vec(&it).unwrap_or_default())), ..it }
    }

    pub fn load(site: &Site, agent: &AgentId, root: &Path) -> Self {
        let name = digest([
            agent.subagent.as_deref().unwrap_or_default().as_bytes(),
            root.as_os_str().as_encoded_bytes(),
        ]);
        folder_of(site, agent)
            .map_or_else(Self::default, |folder| Self::read(folder.join(&name[..16]), root))
    }

    /// Its sub-agents' too, in any worktree.
    pub fn all_of(site: &Site, agent: &AgentId) -> Vec<Self> {
        let files = folder_of(site, agent)
            .and_then(|it| it.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        files.map(|it| Self::read(it.path(), site.project())).collect()
    }

    /// If it cannot be saved, the agent is only not sent back.
    pub fn save(&self) {
        let bytes = serde_json::to_vec(self).unwrap_or_default();
        if let Some((file, _)) = self.stored.as_ref().filter(|(_, old)| *old != bytes) {
            let _ = write_private(file, bytes);
        }
    }

    pub fn save_at_turn_end(mut self) {
        if self.open.is_empty() {
            self.first.clear();
        }
        self.save();
    }

    /// A file that is listed already keeps what it held earlier.
    pub fn owe(&mut self, files: &[&(String, Option<ContentId>)]) {
        for list in [&mut self.owed, &mut self.first] {
            let mut known = FxHashSet::from_iter(list.iter().map(|(path, _)| path.clone()));
            let new = files.iter().filter(|(path, _)| known.insert(path.clone()));
            list.extend(new.map(|file| (*file).clone()));
        }
    }

    pub fn remember(&mut self, names: BTreeSet<String>) {
        if self.recent.len() + names.len() > MOST_RECENT {
            self.recent.clear();
        }
        self.recent.extend(names.into_iter().take(MOST_RECENT));
    }

    pub fn forget_the_mended(&mut self, chart: &Chart) {
        let mut binder = Binder::new(chart);
        self.open.retain(|it| !it.handle.find(&mut binder).is_empty());
    }

    pub fn remove_old(site: &Site) {
        let runs = site
            .existing_state_dirs()
            .into_iter()
            .flat_map(|it| it.join(FOLDER).read_dir())
            .flatten()
            .flatten();
        let is_old = |run: &fs::DirEntry| {
            run.metadata()
                .and_then(|it| it.modified())
                .is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        };
        runs.filter(is_old).for_each(|run| _ = fs::remove_dir_all(run.path()));
    }
}
