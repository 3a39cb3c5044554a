//! Definitions through git's history. Only the files that a commit changed are ever charted.

use jackstay_worktree::{BlobId, Commit, Repo};
use rustc_hash::FxHashMap;

use crate::names::path_in_file;
use crate::{Binder, Change, Chart, Def, Store, StoreError, diff};

/// How far back a name is looked for.
const MOST_FOLLOWED: usize = 5000;

/// A definition by what stays the same from one chart to the next: its file, and its names there.
pub type Address = (String, Vec<String>);

pub struct Event {
    /// None for what is not committed yet.
    pub commit: Option<Commit>,
    pub changes: Vec<Change>,
    pub address: Address,
    /// Where it was before, if it was renamed or moved.
    pub earlier: Option<Address>,
}

impl Chart {
    pub fn address(&self, def: Def) -> Address {
        (self.path(def.file).to_owned(), path_in_file(&self.facts(def.file), def.id))
    }

    /// As `FILE:NAME`, which no definition elsewhere can make ambiguous.
    pub fn place_name(&self, def: Def) -> String {
        spelled(&self.address(def))
    }

    /// There are several for overloads and the like. The last has the code.
    pub fn all_at<'a>(&'a self, (path, names): &'a Address) -> impl Iterator<Item = Def> + 'a {
        self.file_at(path).into_iter().flat_map(move |file| {
            let facts = self.facts(file);
            let ids = facts.ids().filter(move |(id, it)| {
                names.last().is_none_or(|last| last.starts_with(facts.text(it.name)))
                    && path_in_file(&facts, *id) == *names
            });
            ids.map(move |(id, _)| Def { file, id })
        })
    }
}

/// As `FILE:NAME`.
pub fn spelled((path, names): &Address) -> String {
    if names.is_empty() { path.clone() } else { format!("{path}:{}", names.join(".")) }
}

/// What happened to the definition at `address` in `new`, and where it is in `old`.
fn step_back(old: &Chart, new: &Chart, address: &Address) -> (Vec<Change>, Option<Address>) {
    let Some(def) = new.all_at(address).last() else { return (Vec::new(), Some(address.clone())) };
    let found = diff(old, new);
    let own = found.differences.iter().find(|it| it.new == Some(def));
    let mut changes = own.map(|it| it.changes.clone()).unwrap_or_default();
    let Some(older) = found.older.get(&def).copied() else {
        return (changes.clone(), Some(address.clone()).filter(|_| changes.is_empty()));
    };
    let earlier = old.address(older);
    if changes.is_empty() && earlier != *address {
        changes.push(Change::Moved);
    } else if changes.is_empty() && old.whole_hash(older) != new.whole_hash(def) {
        changes.push(Change::Body);
    }
    (changes, Some(earlier))
}

impl Store<'_> {
    /// The two sides of what `commit` changed against its first parent.
    fn changed_by(&self, repo: &Repo, commit: &Commit) -> Result<[Chart; 2], StoreError> {
        let files = repo.changed_blobs(commit.parents.first().map(String::as_str), &commit.id)?;
        let side = |at: usize| {
            let versions =
                files.iter().filter_map(|(path, blobs)| Some((path.clone(), blobs[at]?)));
            self.blobs(repo, &versions.collect::<Vec<_>>())
        };
        Ok([side(0)?, side(1)?])
    }

    /// Up to `most` changes of a definition of `present`, newest first, through renames and moves.
    pub fn log(
        &self,
        repo: &Repo,
        present: &Chart,
        def: Def,
        most: usize,
    ) -> Result<Vec<Event>, StoreError> {
        let (mut events, mut address, mut next) =
            (Vec::new(), Some(present.address(def)), repo.commit_named("HEAD"));
        let mut note =
            |commit, (changes, earlier): (Vec<Change>, Option<Address>), address: Address| {
                let moved = earlier.clone().filter(|it| *it != address);
                events.extend((!changes.is_empty()).then_some(Event {
                    commit,
                    changes,
                    address,
                    earlier: moved,
                }));
                earlier.filter(|_| events.len() < most)
            };
        let head = if next.is_some() { self.version("HEAD")? } else { Chart::of_sources([]) };
        address = address.and_then(|it| note(None, step_back(&head, present, &it), it));

        while let Some((commit, now)) = next.take().zip(address.take()) {
            let blob_in = |commit: &str| repo.blob_at(commit, now.0.as_ref());
            let own = blob_in(&commit.id);
            // As in git's own log, a merge that took the file from one side is followed down that side.
            let same = commit.parents.iter().find(|parent| blob_in(parent) == own);
            next = same.or(commit.parents.first()).and_then(|parent| repo.commit_named(parent));
            if same.is_some() {
                address = Some(now);
                continue;
            }
            let alone = |blob: Option<BlobId>| {
                self.blobs(repo, &Vec::from_iter(blob.map(|it| (now.0.clone(), it))))
            };
            let before = alone(commit.parents.first().and_then(|parent| blob_in(parent)))?;
            let mut step = step_back(&before, &alone(own)?, &now);
            if before.problems().next().is_some() {
                // It may well have been there; the version before that will tell.
                step = (vec![Change::Body], Some(now.clone()));
            } else if step.1.is_none() && !commit.parents.is_empty() {
                let [old, new] = self.changed_by(repo, &commit)?;
                step = step_back(&old, &new, &now);
            }
            address = note(Some(commit), step, now);
        }
        Ok(events)
    }

    /// Where the definition that was once called `name`, as `FILE:NAME`, has come to be by `commit`.
    pub fn follow(
        &self,
        repo: &Repo,
        name: &str,
        commit: &str,
    ) -> Result<Option<Address>, StoreError> {
        let path = name.split(':').next().unwrap_or_default();
        let parent = |commit: &Commit| repo.commit_named(commit.parents.first()?);
        let (mut later, mut seen, mut address) = (Vec::new(), None, None);
        for commit in std::iter::successors(repo.commit_named(commit), parent).take(MOST_FOLLOWED) {
            let blob = repo.blob_at(&commit.id, path.as_ref());
            if let Some(blob) = blob.filter(|_| std::mem::replace(&mut seen, blob) != blob) {
                let chart = self.blobs(repo, &[(path.to_owned(), blob)])?;
                address =
                    Binder::new(&chart).resolve(name, "").ok().map(|defs| chart.address(defs[0]));
            }
            if address.is_some() {
                break;
            }
            later.push(commit);
        }
        while let Some((commit, now)) = later.pop().zip(address.clone()) {
            let blob_in = |commit: &String| repo.blob_at(commit, now.0.as_ref());
            if commit.parents.first().and_then(blob_in) != blob_in(&commit.id) {
                let [old, new] = self.changed_by(repo, &commit)?;
                let was = old.all_at(&now).last();
                let found =
                    diff(&old, &new).older.into_iter().find(|(_, older)| Some(*older) == was);
                address = found.map(|(def, _)| new.address(def));
            }
        }
        Ok(address)
    }

    /// In how many of the last `commits` each definition of `HEAD` was changed, and how many there were.
    pub fn churn(
        &self,
        repo: &Repo,
        commits: usize,
    ) -> Result<(FxHashMap<Address, usize>, usize), StoreError> {
        let parent = |commit: &Commit| repo.commit_named(commit.parents.first()?);
        let line = std::iter::successors(repo.commit_named("HEAD"), parent);
        // The first commit, or the first of a shallow clone, adds everything and changes nothing.
        let mut line: Vec<Commit> = line.take(commits).filter(|it| parent(it).is_some()).collect();
        let (mut counts, read) = (FxHashMap::<Address, usize>::default(), line.len());
        while let Some(commit) = line.pop() {
            let [old, new] = self.changed_by(repo, &commit)?;
            let found = diff(&old, &new);
            let carried = found.older.iter().filter_map(|(now, then)| {
                Some((new.address(*now), counts.remove(&old.address(*then))?))
            });
            let carried: Vec<_> = carried.collect();
            counts.extend(carried);
            let is_edit = |changes: &[Change]| changes.iter().any(|it| *it >= Change::Signature);
            for def in
                found.differences.iter().filter(|it| is_edit(&it.changes)).filter_map(|it| it.new)
            {
                *counts.entry(new.address(def)).or_default() += 1;
            }
        }
        Ok((counts, read))
    }
}
