//! Takes what is new in a worktree's files into the ledger: a clone's, a merge's, and edits by hand.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jackstay_secrets::{Redactor, digest};
use jackstay_worktree::{Site, Stamp, write_private};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::decision::{Decision, Draft, PERSON, Status, id_from, now};
use crate::error::{DecisionError, Result};
use crate::file::{self, FOLDER};
use crate::judge::Judge;
use crate::ledger::{Entry, Ledger, Version, folder_in, hash_of};

const LARGEST_FILE: u64 = 256 << 10;

/// With fewer files than this, no threads are started.
const MANY_FILES: usize = 500;

/// A call whose result never comes is taken to have ended after this many milliseconds.
const LONGEST_EDIT: u64 = 10 * 60 * 1000;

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
    hash: u64,
    problem: Option<FileProblem>,
}

/// A worktree's files, as they were when they were last taken in and as they are now.
pub(crate) struct Intake {
    record: PathBuf,
    kept: Vec<SeenFile>,
    /// Each with the hash that it had.
    changed: Vec<(SeenFile, Option<u64>)>,
}

/// The files that agents' calls are changing, with each one's agent and the time.
#[derive(Default, Serialize, Deserialize)]
pub struct Editors(BTreeMap<PathBuf, (String, u64)>);

impl Editors {
    fn path(site: &Site) -> std::io::Result<PathBuf> {
        Ok(folder_in(&site.state_path()?).join("editors.v1.json"))
    }

    fn load(site: &Site) -> Self {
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

    fn of(&self, file: &Path) -> Option<&str> {
        self.0.get(file).filter(|(_, time)| now() < time + LONGEST_EDIT).map(|(agent, _)| &**agent)
    }
}

fn is_a_decision(name: &str) -> bool {
    let name = name.to_lowercase();
    name.strip_suffix(".md")
        .is_some_and(|it| !["readme", "index", "template"].contains(&it) && !it.starts_with('.'))
}

impl Intake {
    pub fn look(site: &Site) -> Result<Self> {
        let (folder, worktree) =
            (site.project().join(FOLDER), digest([site.project().as_os_str().as_encoded_bytes()]));
        let record = folder_in(&site.state_path()?).join("seen.v1").join(worktree);
        let known: Vec<SeenFile> =
            postcard::from_bytes(&fs::read(&record).unwrap_or_default()).unwrap_or_default();
        let entries = folder.read_dir().into_iter().flatten().flatten();
        let names = Vec::from_iter(
            entries
                .filter_map(|it| it.file_name().into_string().ok())
                .filter(|it| is_a_decision(it)),
        );
        let stamp = |name: &String| Stamp::settled_at(&folder.join(name));
        let stamps: Vec<_> = if names.len() < MANY_FILES {
            names.iter().map(stamp).collect()
        } else {
            names.par_iter().map(stamp).collect()
        };
        let known = FxHashMap::from_iter(known.iter().map(|it| (&it.name, it)));
        let mut intake = Self { record, kept: Vec::new(), changed: Vec::new() };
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
        self.kept.iter().filter_map(|it| it.problem.clone()).collect()
    }

    pub fn save(&self) -> std::io::Result<()> {
        write_private(&self.record, postcard::to_stdvec(&self.kept).unwrap_or_default())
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
        let mut places = FxHashMap::from_iter(
            ledger.decisions().enumerate().map(|(at, it)| (it.id.clone(), at)),
        );
        for (mut seen, earlier) in std::mem::take(&mut self.changed) {
            let path = folder.join(&seen.name);
            match read(&path, &mut seen, redactor) {
                Ok(_) if earlier == Some(seen.hash) && !ledger.entries.is_empty() => {}
                Ok(mut decision) => {
                    // A copy that was made to start another decision from.
                    let own = places
                        .get(&decision.id)
                        .and_then(|at| ledger.entries[*at].file.file_name());
                    if own.is_some_and(|it| *it != *seen.name && folder.join(it).exists()) {
                        decision.id = id_from(&[&seen.name]);
                    }
                    let arrival = Arrival {
                        at: places.get(&decision.id).copied(),
                        hash: seen.hash,
                        is_edit: earlier.is_some(),
                        path: &path,
                    };
                    let count = ledger.entries.len();
                    is_changed |=
                        arrival.take(decision, editors.of(&path), ledger, site, redactor)?;
                    places.extend(
                        ledger
                            .decisions()
                            .enumerate()
                            .skip(count)
                            .map(|(at, it)| (it.id.clone(), at)),
                    );
                }
                Err((line, message)) => {
                    seen.problem =
                        Some(FileProblem { path: format!("{FOLDER}/{}", seen.name), line, message })
                }
            }
            self.kept.push(seen);
        }
        ledger.apply_replacements();
        Ok(is_changed)
    }
}

fn read(
    path: &Path,
    seen: &mut SeenFile,
    redactor: &mut Redactor,
) -> Result<Decision, (usize, String)> {
    if !path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_FILE) {
        return Err((1, format!("it is not a plain file of at most {} KiB", LARGEST_FILE >> 10)));
    }
    let text = file::normalised(&fs::read_to_string(path).map_err(|error| (1, error.to_string()))?);
    seen.hash = hash_of(&text);
    let mut decision = file::parse(&text)?;
    if decision.id.is_empty() {
        decision.id = id_from(&[&seen.name]);
    }
    decision.cleaned(redactor).map_err(|error| match error {
        DecisionError::Unusable { message, fix } => (1, format!("{message}; {fix}")),
        error => (1, error.to_string()),
    })
}

/// A file whose text is not what it was.
struct Arrival<'p> {
    /// Its decision's place in the ledger, if it is known.
    at: Option<usize>,
    hash: u64,
    /// The worktree had the file before.
    is_edit: bool,
    path: &'p Path,
}

impl Arrival<'_> {
    fn take(
        &self,
        new: Decision,
        agent: Option<&str>,
        ledger: &mut Ledger,
        site: &Site,
        redactor: &mut Redactor,
    ) -> Result<bool> {
        let version = Version(self.hash, new.revision, Some(new.status));
        let Some(at) = self.at else {
            let decision = Decision { author: agent.map_or(new.author, str::to_owned), ..new };
            let clashes = agent
                .filter(|_| decision.is_active())
                .map(|_| Judge::offline().clashes(&decision, &ledger.active()));
            ledger.entries.push(Entry {
                decision,
                file: self.path.to_owned(),
                updated: now(),
                versions: vec![version],
            });
            let at = ledger.entries.len() - 1;
            if let Some(clashes) = clashes.clone().filter(|it| !it.is_empty()) {
                ledger.revise(at, site.project(), |it| {
                    (it.status, it.against) = (Status::Held, clashes)
                })?;
            }
            agent
                .filter(|_| clashes.is_some())
                .into_iter()
                .for_each(|agent| ledger.announce_record(at, agent, true));
            return Ok(true);
        };
        let entry = &mut ledger.entries[at];
        let known = entry.versions.iter().find(|it| it.0 == self.hash);
        let is_current = new.revision == entry.decision.revision;
        if known.is_some_and(|it| it.2.is_none() || agent.is_some() || !self.is_edit || !is_current)
        {
            return Ok(false);
        } else if let Some(agent) = agent {
            entry.versions.push(Version(self.hash, new.revision, None));
            return take_agents_edit(new, at, agent, ledger, site, redactor).map(|()| true);
        }
        // On an older copy, the status counts only if it is what was edited.
        let was = entry.versions.iter().find(|it| it.1 == new.revision).map(|it| it.2);
        let old = entry.decision.clone();
        entry.decision = match was {
            _ if new.revision > old.revision => new,
            None if new.revision < old.revision => old.clone(),
            Some(status) if !is_current && status == Some(new.status) => Decision {
                status: old.status,
                against: old.against.clone(),
                replaces: old.replaces.clone(),
                revision: old.revision,
                ..new
            },
            _ => Decision { revision: old.revision, against: old.against.clone(), ..new },
        };
        entry.versions.push(version);
        if entry.file.as_os_str().is_empty() {
            entry.file = self.path.to_owned();
        }
        if !entry.decision.says_the_same_as(&old) || entry.decision.status != old.status {
            let text =
                format!("Now {}: {}", entry.decision.status.name(), entry.decision.with_reason());
            entry.updated = now();
            ledger.announce(PERSON, text);
        }
        Ok(true)
    }
}

/// The decision stays as it was, and what the file now says is recorded in the agent's name.
fn take_agents_edit(
    new: Decision,
    at: usize,
    agent: &str,
    ledger: &mut Ledger,
    site: &Site,
    redactor: &mut Redactor,
) -> Result<()> {
    let old = &ledger.entries[at].decision;
    let is_new = !new.says_the_same_as(old);
    let text = format!(
        "An agent's edit of its file does not change {old}, which is still {}. Put the file back.",
        old.status.name()
    );
    ledger.announce(PERSON, text);
    if is_new {
        let Decision { topic, choice, reason, governs, .. } = new;
        let mut decision =
            Decision::new(Draft { topic, choice, reason, governs, rule: None }, agent, redactor)?;
        decision.against = Judge::offline().clashes(&decision, &ledger.active());
        decision.status = if decision.against.is_empty() { Status::Active } else { Status::Held };
        ledger.add(decision, site.project())?;
        ledger.announce_record(ledger.entries.len() - 1, agent, true);
    }
    Ok(())
}
