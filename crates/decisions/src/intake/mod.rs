//! Takes what is new in a worktree's files into the ledger: a clone's, a merge's, and edits by hand.

mod arrival;
mod editors;
mod identity;
mod lineage;

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_model::saved::{CONFLICT, CONFLICT_FIX, conflict_line};
use jackstay_secrets::{Redactor, digest};
use jackstay_worktree::{Site, Stamp, seal, unseal, write_private};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use self::arrival::Arrival;
pub use self::editors::Editors;
use self::identity::Identities;
pub use self::lineage::is_committed;
use crate::decision::Decision;
use crate::entry::hash_of;
use crate::error::{DecisionError, Result};
use crate::file::{self, FOLDER};
use crate::ledger::{Ledger, folder_in};

/// With fewer files than this, no threads are started.
const MANY_FILES: usize = 500;

/// Enough to name a commit.
const COMMIT_DIGITS: usize = 12;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FileProblem {
    /// From the worktree's top.
    pub path: String,
    pub line: usize,
    pub message: String,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct SeenFile {
    name: String,
    stamp: Stamp,
    /// Of the last text that could be read.
    hash: u64,
    problem: Option<FileProblem>,
}

/// A worktree's files, as they were when they were last taken in and as they are now.
pub(crate) struct Intake {
    record: PathBuf,
    kept: Vec<SeenFile>,
    /// Each with the hash that it had.
    changed: Vec<(SeenFile, Option<u64>)>,
    /// One for each subfolder that has decisions.
    misplaced: Vec<FileProblem>,
}

fn is_a_decision(name: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_suffix(".md")
        .is_some_and(|it| !["readme", "index", "template"].contains(&it) && !it.starts_with('.'))
}

fn names_in(folder: &Path) -> impl Iterator<Item = String> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.filter_map(|it| it.file_name().into_string().ok())
}

fn misplaced_in(folder: &Path, below: &str) -> Option<FileProblem> {
    let name = names_in(&folder.join(below)).filter(|it| is_a_decision(it)).min()?;
    let message = format!("subfolders are not read; move what is in `{below}` up to `{FOLDER}`");
    Some(FileProblem { path: format!("{FOLDER}/{below}/{name}"), line: 1, message })
}

impl Intake {
    pub fn look(site: &Site) -> Result<Self> {
        let (folder, worktree) =
            (site.project().join(FOLDER), digest([site.project().as_os_str().as_encoded_bytes()]));
        let record = folder_in(&site.state_path()?).join("seen.v1").join(worktree);
        let bytes = fs::read(&record).unwrap_or_default();
        let known: Vec<SeenFile> =
            unseal(&bytes).and_then(|it| postcard::from_bytes(it).ok()).unwrap_or_default();
        let (names, others): (Vec<_>, Vec<_>) = names_in(&folder).partition(|it| is_a_decision(it));
        let misplaced = others.iter().filter_map(|it| misplaced_in(&folder, it)).collect();
        let stamp = |name: &String| Stamp::settled_at(&folder.join(name));
        let stamps: Vec<_> = if names.len() < MANY_FILES {
            names.iter().map(stamp).collect()
        } else {
            names.par_iter().map(stamp).collect()
        };
        let known = FxHashMap::from_iter(known.iter().map(|it| (&it.name, it)));
        let mut intake = Self { record, kept: Vec::new(), changed: Vec::new(), misplaced };
        for (name, stamp) in
            names.into_iter().zip(stamps).filter_map(|(name, stamp)| Some((name, stamp?)))
        {
            match known.get(&name) {
                Some(it) if it.stamp == stamp && stamp.changed != 0 => {
                    intake.kept.push((*it).clone())
                }
                old => intake
                    .changed
                    .push((SeenFile { name, stamp, ..SeenFile::default() }, old.map(|it| it.hash))),
            }
        }
        intake.changed.sort_by(|a, b| a.0.name.cmp(&b.0.name));
        Ok(intake)
    }

    pub fn is_due(&self) -> bool {
        !self.changed.is_empty()
    }

    pub fn problems(&self) -> Vec<FileProblem> {
        self.kept
            .iter()
            .filter_map(|it| it.problem.as_ref())
            .chain(&self.misplaced)
            .cloned()
            .collect()
    }

    pub fn save(&self) -> std::io::Result<()> {
        write_private(&self.record, seal(postcard::to_stdvec(&self.kept).unwrap_or_default()))
    }

    /// Gives whether the ledger has changed.
    pub fn take(
        &mut self,
        ledger: &mut Ledger,
        site: &Site,
        redactor: &mut Redactor,
    ) -> Result<bool> {
        let (folder, editors, mut is_changed) =
            (site.project().join(FOLDER), Editors::load(site), false);
        let names = self.kept.iter().chain(self.changed.iter().map(|it| &it.0)).map(|it| &it.name);
        let mut identities = Identities::of(ledger, names);
        let commit = site.repo().and_then(|it| it.current_commit());
        let commit = commit.as_ref().and_then(|it| it.get(..COMMIT_DIGITS));
        for (mut seen, earlier) in std::mem::take(&mut self.changed) {
            let path = &folder.join(&seen.name);
            match read(path, redactor) {
                Ok((_, hash)) if earlier == Some(hash) && !ledger.entries.is_empty() => {
                    seen.hash = hash
                }
                Ok((mut decision, hash)) => {
                    let arrival =
                        Arrival { site, path, hash, earlier, agent: editors.of(path), commit };
                    is_changed |= match identities.place(&mut decision, &seen.name, ledger) {
                        Some(at) => arrival.update(decision, at, ledger, redactor)?,
                        None => arrival.add(decision, ledger).map(|()| true)?,
                    };
                    seen.hash = hash;
                }
                Err((line, message)) => {
                    let path = format!("{FOLDER}/{}", seen.name);
                    seen.problem = Some(FileProblem { path, line, message });
                    seen.hash = earlier.unwrap_or_default();
                }
            }
            self.kept.push(seen);
        }
        ledger.apply_replacements();
        Ok(is_changed)
    }
}

/// With the hash of its text. The id is empty if it has none.
fn read(path: &Path, redactor: &mut Redactor) -> Result<(Decision, u64), (usize, String)> {
    // What a link leads to may be a secret, and would go to every agent.
    if path.is_symlink() {
        return Err((1, "it is a link, and not a plain file".to_owned()));
    }
    let text = file::normalised(&file::read(path).map_err(|error| (1, error.to_string()))?);
    // A conflict may reach from the front matter into the rest.
    let conflict = |line| (line, format!("{CONFLICT}; {CONFLICT_FIX}"));
    let parsed =
        file::parse(&text).map_err(|fault| conflict_line(&text).map_or(fault, conflict))?;
    let decision = parsed.cleaned(redactor).map_err(|error| match error {
        DecisionError::Unusable { message, fix } => (1, format!("{message}; {fix}")),
        error => (1, error.to_string()),
    })?;
    Ok((decision, hash_of(&text)))
}
