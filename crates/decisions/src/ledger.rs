//! Every decision that any worktree of the repository has had, in one file of the state folder.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jackstay_worktree::{LaterVersion, Site, write_private};
use serde::{Deserialize, Serialize};

use crate::decision::{Decision, PERSON, Status, now};
use crate::digest::{Digest, News};
use crate::entry::{Entry, Version, hash_of};
use crate::error::{Result, unusable};
use crate::file::{self, FOLDER};

const VERSION: u32 = 1;
const FILE: &str = "ledger.json";
const NEWS_KEPT: usize = 50;

/// An id is given by at least this many of its characters.
const SHORTEST_ID: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ledger {
    version: u32,
    /// In the order in which they came.
    pub entries: Vec<Entry>,
    pub news: Vec<News>,
}

pub fn ledger_in(state: &Path) -> PathBuf {
    folder_in(state).join(FILE)
}

pub(crate) fn folder_in(state: &Path) -> PathBuf {
    state.join("decisions")
}

/// It is held until it is dropped, or its process ends.
pub(crate) fn lock(site: &Site) -> io::Result<File> {
    let folder = folder_in(&site.state_dir()?);
    let path = folder.join("lock");
    std::os::unix::fs::DirBuilderExt::mode(fs::DirBuilder::new().recursive(true), 0o700)
        .create(&folder)?;
    let file =
        std::os::unix::fs::OpenOptionsExt::mode(File::options().append(true).create(true), 0o600)
            .open(path)?;
    file.lock().map(|()| file)
}

impl Ledger {
    pub fn load(site: &Site) -> Result<Self> {
        let path = ledger_in(&site.state_path()?);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            read => read?,
        };
        let unreadable = || match LaterVersion::of(&bytes, VERSION) {
            Some(later) => unusable(format!("`{}`: {later}", path.display()), LaterVersion::FIX),
            None => unusable(
                format!("`{}` is damaged", path.display()),
                "delete its folder; the decisions' own files are then read afresh",
            ),
        };
        let ledger = serde_json::from_slice(&bytes).ok();
        ledger.filter(|it: &Self| it.version == VERSION).ok_or_else(unreadable)
    }

    pub fn save(&mut self, site: &Site) -> io::Result<()> {
        let folder = folder_in(&site.state_dir()?);
        self.version = VERSION;
        self.news.drain(..self.news.len().saturating_sub(NEWS_KEPT));
        write_private(&folder.join(FILE), serde_json::to_vec(self)?)?;
        Digest::of(self).save(&folder)
    }

    pub fn decisions(&self) -> impl Iterator<Item = &Decision> + Clone {
        self.entries.iter().map(|it| &it.decision)
    }

    pub fn active(&self) -> Vec<&Decision> {
        self.decisions().filter(|it| it.is_active()).collect()
    }

    pub fn position(&self, id: &str) -> Option<usize> {
        self.decisions().position(|it| it.id == id)
    }

    /// By its id, or the start of it.
    pub fn find(&self, name: &str) -> Result<usize> {
        let id = name.trim().trim_start_matches('#').to_lowercase();
        let is_it =
            |(_, it): &(usize, &Decision)| id.len() >= SHORTEST_ID && it.id.starts_with(&id);
        let mut all = self.decisions().enumerate().filter(is_it).map(|it| it.0);
        match (self.position(&id), all.next(), all.next()) {
            (Some(at), ..) | (_, Some(at), None) => Ok(at),
            (_, Some(_), Some(_)) => Err(unusable(
                format!("several decisions' ids start with `{id}`"),
                "give more of it",
            )),
            _ => Err(unusable(
                format!("no decision has the id `{id}`"),
                "`jackstay decision list --all` lists them",
            )),
        }
    }

    /// `by` is the one who need not be told.
    pub fn announce(&mut self, by: &str, text: String) {
        let number = self.news.last().map_or(0, |it| it.number).saturating_add(1);
        self.news.push(News { number, time: now(), by: by.to_owned(), to: None, text });
    }

    /// For that agent alone.
    pub fn tell(&mut self, agent: &str, text: String) {
        self.announce(PERSON, text);
        if let Some(news) = self.news.last_mut() {
            news.to = Some(agent.to_owned());
        }
    }

    /// Writes its file into `worktree`.
    pub fn add(&mut self, decision: Decision, worktree: &Path) -> io::Result<()> {
        let (file, text) =
            (worktree.join(FOLDER).join(file::name_for(&decision)), file::text_of(&decision));
        file::write(&file, &text)?;
        let versions = vec![Version(hash_of(&text), decision.revision, Some(decision.status))];
        self.entries.push(Entry { decision, file, updated: now(), versions, ..Entry::default() });
        Ok(())
    }

    /// Changes its status, also in its file: where that was written, and in `worktree`.
    pub fn revise(
        &mut self,
        at: usize,
        worktree: &Path,
        change: impl FnOnce(&mut Decision),
    ) -> io::Result<()> {
        let entry = &mut self.entries[at];
        change(&mut entry.decision);
        entry.raise_revision();
        entry.files(worktree).iter().try_for_each(|it| entry.write_status(it))
    }

    /// The loser's file may be on a branch that never learnt of its loss.
    pub fn apply_replacements(&mut self) {
        let winners = self.decisions().filter(|it| it.is_active());
        let lost = rustc_hash::FxHashSet::from_iter(winners.flat_map(|it| it.replaces.clone()));
        for Entry { decision, .. } in
            self.entries.iter_mut().filter(|it| lost.contains(&it.decision.id))
        {
            if decision.is_active() && decision.revision == 0 {
                (decision.status, decision.revision) = (Status::Superseded, 1);
            }
        }
    }
}
