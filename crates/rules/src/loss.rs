//! Weighs deletions and discards against the state of the tree.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jackstay_model::WorkKinds;
use jackstay_worktree::{Change, Error, Look, Repo, State, Zone};

use crate::catalogue as rules;
use crate::judge::{Cause, Judge};
use crate::policy::PathAction;

/// A message names this many files.
const MOST_NAMED: usize = 3;

const EVERYTHING: WorkKinds =
    WorkKinds { unstaged: true, staged: true, untracked: true, ignored: true };

/// Work of some kinds that is about to go from below a path.
pub struct Threat {
    path: PathBuf,
    kinds: WorkKinds,
    /// The verb for a deletion; None where git discards the work.
    verb: Option<&'static str>,
    cause: Cause,
    /// How many of the call's moves had been made by then.
    moves: usize,
}

impl Threat {
    pub fn of_files(judge: &Judge, path: &Path, verb: &'static str) -> Self {
        Self { verb: Some(verb), ..Self::of_git(judge, path, EVERYTHING) }
    }

    pub fn of_git(judge: &Judge, path: &Path, kinds: WorkKinds) -> Self {
        let (cause, moves) = (judge.cause.clone(), judge.ledger.moves.len());
        Self { path: path.to_owned(), kinds, verb: None, cause, moves }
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
        if threats.is_empty() {
            return;
        }
        let paths = threats
            .iter()
            .map(|it| it.path.as_path())
            .chain(self.ledger.moves.iter().map(|it| it.0.as_path()));
        let swept = self.changes_below(paths, look_for(threats.iter().map(|threat| threat.kinds)));
        let present = self.cause.clone();
        match &swept {
            Ok(changes) => {
                if changes.is_empty() {
                    for threat in threats.iter().filter(|it| self.zone(&it.path) == Zone::Project) {
                        self.note(|| {
                            let kinds = threat.kinds.to_string().replace(" and ", " or ");
                            (self.short(&threat.path), format!("no {kinds} work"))
                        });
                    }
                }
                for (number, lost) in self.losses(&threats, changes) {
                    self.object_to_loss(&threats[number], &lost);
                }
            }
            Err(error) => self.object_to_doubt(error),
        }
        self.cause = present;
    }

    fn object_to_doubt(&mut self, error: &Error) {
        let what = format!("may lose work, and git's data cannot be read to tell: {error}");
        self.object_to_call(&rules::LOST_WORK, what);
    }

    /// The first few things of value that each threat takes.
    fn losses<'c>(
        &self,
        threats: &[Threat],
        changes: &'c [Change],
    ) -> BTreeMap<usize, Vec<&'c Change>> {
        let mut by_path: BTreeMap<&Path, Vec<usize>> = BTreeMap::new();
        for (number, threat) in threats.iter().enumerate() {
            by_path.entry(&threat.path).or_default().push(number);
        }
        let mut losses: BTreeMap<usize, Vec<&Change>> = BTreeMap::new();
        for change in changes {
            let mut is_precious = None;
            for (place, stay) in self.ledger.journey(&change.path) {
                for number in place.ancestors().filter_map(|path| by_path.get(path)).flatten() {
                    let is_named = losses.get(number).is_some_and(|lost| lost.len() > MOST_NAMED);
                    let threat = &threats[*number];
                    if !is_named
                        && stay.contains(&threat.moves)
                        && threat.takes(change.state)
                        && *is_precious.get_or_insert_with(|| self.is_precious(change))
                    {
                        losses.entry(*number).or_default().push(change);
                    }
                }
            }
        }
        losses
    }

    fn object_to_loss(&mut self, threat: &Threat, lost: &[&Change]) {
        let place = self.short(&threat.path);
        let place = if threat.path == self.site.project() { "the project" } else { &place };
        let subject = match threat.verb {
            Some(verb) => format!("{verb} {place}"),
            None => format!("discards {} work in {place}", threat.kinds),
        };
        let what = format!(
            "{} work that git cannot bring back: {}",
            threat.verb.unwrap_or("discards"),
            self.describe(lost)
        );
        let can_commit = self.site.repo().is_some()
            && lost.iter().all(|it| !matches!(it.state, State::Ignored | State::Repository));
        let instead = if can_commit {
            rules::LOST_WORK.instead
        } else {
            "Name only the files that you mean, or move these aside inside the project."
        };
        self.cause = threat.cause.clone();
        self.object_with(&rules::LOST_WORK, subject, what, instead.to_owned());
    }

    /// Work left in a temp or build folder is as good as lost: the next clean-up passes unasked.
    pub fn weigh_moves(&mut self) {
        let is_disposable = |path: &Path| {
            self.zone(path) == Zone::Temp || path.starts_with("/dev") || self.is_output(path)
        };
        let moves = self.ledger.moves.iter();
        let left = moves.filter(|(from, to)| is_disposable(to) && !is_disposable(from));
        let changes = match self.changes_below(left.map(|it| it.0.as_path()), Look::ALL) {
            Ok(changes) => changes,
            Err(error) => return self.object_to_doubt(&error),
        };
        let is_left = |change: &&Change| {
            self.ledger.journey(&change.path).last().is_some_and(|it| is_disposable(&it.0))
        };
        let lost: Vec<&Change> =
            changes.iter().filter(is_left).filter(|it| self.is_precious(it)).collect();
        self.cause = Cause::default();
        let what = format!(
            "leaves the only copy of some work in a folder for throwaway files: {}",
            self.describe(&lost)
        );
        for change in lost {
            self.object(
                &rules::LOST_WORK,
                format!("moves {} to a throwaway folder", self.short(&change.path)),
                what.clone(),
            );
        }
    }

    /// git changes files too, so the policy's paths hold against it.
    pub fn check_discarded(&mut self, repo: &Repo, paths: &[PathBuf], kinds: WorkKinds) {
        if ![PathAction::Write, PathAction::Edit, PathAction::Delete]
            .iter()
            .any(|it| self.policy.forbids_any(*it))
        {
            return;
        }
        for change in repo.sweep(paths, look_for([kinds])).unwrap_or_default() {
            let target = jackstay_model::Target::at(change.path);
            match change.state {
                State::Untracked | State::Ignored => {
                    self.is_forbidden(&target, PathAction::Delete, "deletes")
                }
                _ => self.check_reverted(&target),
            };
        }
    }

    fn describe(&self, changes: &[&Change]) -> String {
        let name = |change: &&Change| {
            let state = match change.state {
                State::Untracked if self.site.repo().is_none() => "not in git",
                State::Untracked => "untracked",
                State::Ignored => "ignored, not build output",
                State::Repository => "a repository with work of its own",
                _ => "uncommitted",
            };
            format!("{} ({state})", self.short(&change.path))
        };
        let mut names: Vec<String> = changes.iter().take(MOST_NAMED).map(name).collect();
        names.dedup();
        names.extend((changes.len() > MOST_NAMED).then(|| "and more".to_owned()));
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
            let whole = |state| Change { path: path.to_owned(), is_dir: metadata.is_dir(), state };
            let takes_everything = look.ignored && look.staged && path != self.site.project();
            match self.site.repo_at(path) {
                // A nested repository that goes whole takes its history along.
                Some(repo) if repo.root() == path && takes_everything => {
                    changes.push(whole(State::Repository))
                }
                Some(repo) => by_repo
                    .entry(repo.root().to_owned())
                    .or_insert((repo, Vec::new()))
                    .1
                    .push(path.to_owned()),
                None => changes.push(whole(State::Untracked)),
            }
        }
        for (repo, paths) in by_repo.into_values() {
            changes.extend(repo.sweep(&paths, look)?);
        }
        Ok(changes)
    }
}
