//! What would be lost: the work that neither git nor a build can bring back.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_model::WorkKinds;
use jackstay_worktree::{
    Change, Error, Look, OutputFolder, Repo, State, Zone, find_files, is_derived_file,
    is_ignored_output, output_folder,
};

use crate::catalogue as rules;
use crate::judge::Judge;

/// A message names this many files.
const MOST_NAMED: usize = 3;

/// A folder that git knows nothing about is searched this far for something of value.
const MOST_ENTRIES: usize = 20_000;

const MANIFESTS: [&str; 6] =
    ["package.json", "Cargo.toml", "pyproject.toml", "setup.py", "pom.xml", "go.mod"];

const EVERYTHING: WorkKinds =
    WorkKinds { unstaged: true, staged: true, untracked: true, ignored: true };

/// Work of some kinds that is about to go from below a path.
pub struct Threat {
    path: PathBuf,
    kinds: WorkKinds,
    /// The verb for a deletion; None where git discards the work.
    verb: Option<&'static str>,
    origin: Arc<str>,
    /// How many of the call's moves had been made by then.
    moves: usize,
}

impl Threat {
    pub fn of_files(judge: &Judge, path: &Path, verb: &'static str) -> Self {
        Self { verb: Some(verb), ..Self::of_git(judge, path, EVERYTHING) }
    }

    pub fn of_git(judge: &Judge, path: &Path, kinds: WorkKinds) -> Self {
        let (origin, moves) = (Arc::clone(&judge.origin), judge.ledger.moves.len());
        Self { path: path.to_owned(), kinds, verb: None, origin, moves }
    }

    /// git's own commands leave nested repositories alone, and picking a side of a conflict is
    /// how one is resolved.
    fn takes(&self, state: State) -> bool {
        kinds_include(self.kinds, state)
            && (self.verb.is_some() || !matches!(state, State::Repository | State::Conflicted))
    }
}

/// The sweep that finds all these kinds of work.
pub fn look_for(all: impl IntoIterator<Item = WorkKinds>) -> Look {
    all.into_iter().fold(Look::default(), |look, kinds| Look {
        unstaged: look.unstaged || kinds.unstaged,
        staged: look.staged || kinds.staged,
        untracked: look.untracked || kinds.untracked,
        ignored: look.ignored || kinds.ignored,
    })
}

pub fn kinds_include(kinds: WorkKinds, state: State) -> bool {
    match state {
        State::Modified | State::Conflicted => kinds.unstaged,
        State::Staged => kinds.staged,
        State::Untracked | State::Repository => kinds.untracked,
        State::Ignored => kinds.ignored,
        State::Missing | State::StagedDeletion => false,
    }
}

impl Judge<'_> {
    /// Looks at the tree for the threats gathered so far.
    pub fn weigh_threats(&mut self) {
        let threats = std::mem::take(&mut self.threats);
        if threats.is_empty() || self.has_objection(&rules::LOST_WORK) {
            return;
        }
        let mut by_path: BTreeMap<&Path, Vec<&Threat>> = BTreeMap::new();
        threats.iter().for_each(|threat| by_path.entry(&threat.path).or_default().push(threat));
        let look = look_for(threats.iter().map(|threat| threat.kinds));
        let moments: BTreeSet<usize> = threats.iter().map(|threat| threat.moves).collect();
        let threat_to = |change: &Change| {
            moments.iter().find_map(|moment| {
                let place = self.ledger.whereabouts(&change.path, *moment);
                let mut above = place.ancestors().filter_map(|path| by_path.get(path)).flatten();
                above.find(|it| it.moves == *moment && it.takes(change.state)).copied()
            })
        };
        let paths =
            by_path.keys().copied().chain(self.ledger.moves.iter().map(|(from, _)| from.as_path()));
        let found = self.changes_below(paths, look).map(|changes| {
            let threatened =
                changes.into_iter().filter_map(|change| Some((threat_to(&change)?, change)));
            threatened
                .filter(|(_, change)| self.is_precious(change))
                .take(MOST_NAMED + 1)
                .collect::<Vec<_>>()
        });
        let (threat, what) = match &found {
            Err(error) => (
                &threats[0],
                format!("may lose work, and git's data cannot be read to tell: {error}"),
            ),
            Ok(lost) => {
                let Some((threat, _)) = lost.first() else { return };
                let names = self.describe(lost.iter().map(|(_, change)| change));
                (
                    *threat,
                    match threat.verb {
                        Some(verb) => format!("{verb} work that git cannot bring back: {names}"),
                        None => format!("discards work that git cannot bring back: {names}"),
                    },
                )
            }
        };
        let present = std::mem::replace(&mut self.origin, Arc::clone(&threat.origin));
        self.object(&rules::LOST_WORK, what);
        self.origin = present;
    }

    /// Work left in a temp or build folder is as good as lost: the next clean-up passes unasked.
    pub fn weigh_moves(&mut self) {
        let is_disposable = |path: &Path| {
            self.zone(path) == Zone::Temp || path.starts_with("/dev") || self.is_output(path)
        };
        let count = self.ledger.moves.len();
        let left = self
            .ledger
            .moves
            .iter()
            .filter(|(_, to)| is_disposable(to))
            .map(|(from, _)| from.as_path());
        let changes = self.changes_below(left, Look::ALL).unwrap_or_default();
        let is_left =
            |change: &&Change| is_disposable(&self.ledger.whereabouts(&change.path, count));
        let names = self.describe(changes.iter().filter(is_left).filter(|it| self.is_precious(it)));
        if !names.is_empty() {
            self.origin = Arc::from("");
            self.object(
                &rules::LOST_WORK,
                format!(
                    "leaves the only copy of some work in a folder for throwaway files: {names}"
                ),
            );
        }
    }

    fn describe<'c>(&self, changes: impl Iterator<Item = &'c Change>) -> String {
        let mut names: Vec<String> = changes
            .take(MOST_NAMED + 1)
            .map(|change| {
                let state = match change.state {
                    State::Untracked if self.site.repo().is_none() => "not in git",
                    State::Untracked => "untracked",
                    State::Ignored => "ignored, not build output",
                    State::Repository => "a repository with work of its own",
                    _ => "uncommitted",
                };
                format!("{} ({state})", self.short(&change.path))
            })
            .collect();
        if names.len() > MOST_NAMED {
            names[MOST_NAMED] = "and more".to_owned();
        }
        names.dedup();
        names.join(", ")
    }

    /// The changes below those of `paths` that are in the project, each from its own repository.
    fn changes_below<'p>(
        &self,
        paths: impl Iterator<Item = &'p Path>,
        look: Look,
    ) -> Result<Vec<Change>, Error> {
        let mut by_repo: BTreeMap<PathBuf, (Arc<Repo>, Vec<PathBuf>)> = BTreeMap::new();
        let mut changes = Vec::new();
        for path in paths.filter(|path| self.site.zone(path) == Zone::Project) {
            let Ok(metadata) = path.symlink_metadata() else { continue };
            match self.site.repo_at(path) {
                // A nested repository that goes whole takes its history along.
                Some(repo)
                    if repo.root() == path
                        && look.ignored
                        && look.staged
                        && path != self.site.project() =>
                {
                    changes.push(Change {
                        path: path.to_owned(),
                        is_dir: true,
                        state: State::Repository,
                    });
                }
                Some(repo) => by_repo
                    .entry(repo.root().to_owned())
                    .or_insert((repo, Vec::new()))
                    .1
                    .push(path.to_owned()),
                None => changes.push(Change {
                    path: path.to_owned(),
                    is_dir: metadata.is_dir(),
                    state: State::Untracked,
                }),
            }
        }
        for (repo, paths) in by_repo.into_values() {
            changes.extend(repo.sweep(&paths, look)?);
        }
        Ok(changes)
    }

    fn is_precious(&self, change: &Change) -> bool {
        let path = change.path.as_path();
        match change.state {
            State::Missing | State::StagedDeletion => false,
            _ if self.git.is_saved(change) => false,
            State::Modified | State::Conflicted => !is_derived_file(path),
            State::Staged => !is_derived_file(path) && !self.owns(path),
            _ if self.is_output(path) => false,
            State::Repository => !self.owns(path) && self.repository_holds_work(path),
            _ if change.is_dir => self.folder_holds_work(path),
            State::Ignored if is_ignored_output(path) => false,
            _ => holds_work(path) && !self.owns(path),
        }
    }

    fn folder_holds_work(&self, dir: &Path) -> bool {
        let enters = |dir: &Path| output_folder(dir) < Some(OutputFolder::Usually);
        let found = find_files(dir, &enters, &|_| true, MOST_ENTRIES);
        found.files.iter().any(|path| holds_work(path) && !self.owns(path))
            || !found.complete && !self.owns(dir)
    }

    fn repository_holds_work(&self, root: &Path) -> bool {
        let Some(repo) = self.site.repo_at(root).filter(|repo| repo.root() == root) else {
            return self.folder_holds_work(root);
        };
        let has_own_history = repo.common_dir().starts_with(root) && {
            let branches: Vec<String> =
                repo.refs().into_iter().filter(|it| it.starts_with("refs/heads/")).collect();
            repo.stash_count() > 0
                || repo.orphaned_commits(&branches, &[]).is_ok_and(|count| count > 0)
        };
        let changes = repo.sweep(&[root.to_owned()], Look::ALL);
        has_own_history
            || changes.map_or(true, |changes| {
                changes.iter().any(|it| it.path != root && self.is_precious(it))
            })
    }

    /// Whether the agent made `path` in this run.
    pub fn owns(&self, path: &Path) -> bool {
        let made_now = self.ledger.owns(path) && !path.exists();
        made_now || self.history().owns(path)
    }

    /// Whether `path` is in a folder of the project that a build fills.
    pub fn is_output(&self, path: &Path) -> bool {
        let Some(root) = self.site.root_of(path) else { return false };
        let repo = self.site.repo_at(&root);
        let is_folder = |dir: &&Path| *dir != path || path.is_dir();
        path.ancestors().take_while(|dir| *dir != root).filter(is_folder).any(|dir| {
            let is_ignored = || {
                repo.as_ref().is_some_and(|it| {
                    it.is_ignored(dir, true) || it.is_ignored(&dir.join("x"), false)
                })
            };
            let is_beside_manifest = || {
                dir.parent().is_some_and(|it| {
                    it == root || MANIFESTS.iter().any(|name| it.join(name).exists())
                })
            };
            let has_source = || repo.as_ref().is_some_and(|repo| repo.is_tracked(dir));
            match output_folder(dir) {
                Some(OutputFolder::Always) => true,
                Some(OutputFolder::Usually) => {
                    is_ignored() || is_beside_manifest() && !has_source()
                }
                Some(OutputFolder::IfIgnored) => {
                    (is_ignored() || repo.is_none() && dir.ends_with("build"))
                        && !holds_data(dir, path)
                }
                None => dir.join("CACHEDIR.TAG").exists() || dir.join("pyvenv.cfg").exists(),
            }
        })
    }
}

/// A folder such as `tmp` or `output` is not disposable if a database or a key lies at its top.
fn holds_data(dir: &Path, path: &Path) -> bool {
    const DATA_ENDINGS: [&str; 5] = ["db", "sqlite", "sqlite3", "duckdb", "dump"];
    let is_data = |file: &Path| {
        file.extension().is_some_and(|it| DATA_ENDINGS.iter().any(|ending| it == *ending))
            || jackstay_secrets::may_be_credential(file)
    };
    let is_build = dir.file_name().is_some_and(|name| name.to_string_lossy().contains("build"));
    !is_build
        && if path == dir {
            dir.read_dir().into_iter().flatten().flatten().any(|it| is_data(&it.path()))
        } else {
            is_data(path)
        }
}

/// Links and empty files hold nothing.
fn holds_work(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() > 0) && !is_derived_file(path)
}
