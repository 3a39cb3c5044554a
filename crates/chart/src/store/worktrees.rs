//! The charts of worktrees, each made from the last by looking at what has changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jackstay_syntax::facts::hash_of;
use jackstay_syntax::outline::{Dialect, Problem};
use jackstay_syntax::sections;
use jackstay_worktree::{BlobId, Kind, Listing, Repo, Stamp, Tree};
use rustc_hash::FxHashMap;

use super::assembly::{Assembly, Reader, Wanted, key_of};
use super::readers::{self, Disk, Given, Objects};
use super::{MOST_NAMES, Relaxed, Store, StoreError};
use crate::layout::Draft;
use crate::{Chart, FileId};

/// A file that is made this shortly before a chart is written may not be in it. In nanoseconds.
const CLOCK_SLACK: i64 = 2_000_000_000;

/// The pack starts afresh once it is both this large and this many times what a worktree uses.
const LARGE_PACK_BYTES: u64 = 512 << 20;
const PACK_TO_USE: u64 = 8;

impl Store<'_> {
    fn name_of(&self, root: &Path) -> PathBuf {
        format!("worktrees/{:016x}", hash_of(&root.to_string_lossy()) ^ self.variant).into()
    }

    /// A worktree's files as they were when they were last asked about.
    pub fn last_worktree_at(&self, root: &Path) -> Option<Chart> {
        self.read(&self.name_of(root))
    }

    /// How long ago that chart last changed.
    pub fn age_at(&self, root: &Path) -> Option<Duration> {
        self.folder.join(self.name_of(root)).metadata().ok()?.modified().ok()?.elapsed().ok()
    }

    /// The text of a file as it was charted, from the project's worktree or from git.
    pub fn source(&self, chart: &Chart, file: FileId) -> Option<String> {
        self.source_at(self.site.project(), chart, file)
    }

    pub fn source_at(&self, root: &Path, chart: &Chart, file: FileId) -> Option<String> {
        let (repo, row) = (
            self.site.repo(),
            chart.rows().get(file.0 as usize).filter(|_| chart.problem(file).is_none())?,
        );
        let disk = Disk { root, repo: repo.as_deref() };
        let bytes = disk.read(&Wanted { path: chart.path(file), ..Wanted::default() }).ok();
        let bytes = bytes.filter(|it| row.key == key_of(disk.id_of(it), chart.dialect(file)));
        String::from_utf8(bytes.or_else(|| repo?.blob_by_prefix(&hex::encode(&row.key[..20])))?)
            .ok()
    }

    /// The project's files as they are now.
    pub fn worktree(&self) -> Result<Chart, StoreError> {
        self.worktree_at(self.site.project(), self.site.repo().as_deref())
    }

    /// The same, for one who has just listed all the files.
    pub fn worktree_among<'p>(
        &self,
        files: impl Iterator<Item = (&'p str, Stamp)>,
    ) -> Result<Chart, StoreError> {
        let (root, repo) = (self.site.project(), self.site.repo());
        let files = files.filter(|(path, _)| self.wants(path.as_bytes()));
        self.refresh(self.last_worktree_at(root), files, &Disk { root, repo: repo.as_deref() })
    }

    /// The same for any worktree of the repository.
    pub fn worktree_at(&self, root: &Path, repo: Option<&Repo>) -> Result<Chart, StoreError> {
        let name = self.name_of(root);
        let listing_name = name.with_extension("listing");
        let stored = fs::read(self.folder.join(&listing_name)).unwrap_or_default();
        let intact = sections::split(&stored).filter(|_| sections::is_intact(&stored));
        let mut listing: Listing =
            intact.and_then(|[bytes]| postcard::from_bytes(bytes).ok()).unwrap_or_default();
        let has_changed = listing.refresh(root, repo, &|path| self.wants(path), MOST_NAMES);
        if has_changed.ok_or_else(|| StoreError::TooLarge(root.to_owned()))? {
            let bytes = postcard::to_stdvec(&listing).unwrap_or_default();
            self.write(&listing_name, &sections::join(&[&bytes]));
        }

        let files =
            listing.files().filter_map(|(path, stamp)| Some((path.as_path().to_str()?, *stamp)));
        self.refresh(self.read(&name), files, &Disk { root, repo })
    }

    /// The same with no sweep, from the chart as it `last` was. `known` is the tree as someone has just
    /// seen it, but for the files that were `touched` since.
    pub fn worktree_after(
        &self,
        root: &Path,
        repo: Option<&Repo>,
        known: &Tree,
        touched: &[&str],
    ) -> Result<Chart, StoreError> {
        let name = self.name_of(root);
        let Some((last, written)) = self.read(&name).zip(Stamp::at(&self.folder.join(&name)))
        else {
            return self.worktree_at(root, repo);
        };
        let (mut files, mut seen) = (Vec::with_capacity(last.files().len()), 0);
        let mut find = last.finder();
        let sources = known.nodes().iter().filter(|node| node.entry.kind != Kind::Folder);
        let sources = sources.filter(|node| Dialect::of(node.path.as_bytes()).is_some());
        let sources = sources.filter_map(|node| Some((node.path.as_path().to_str()?, node.stamp)));
        for (path, stamp) in sources.filter(|(path, _)| !touched.contains(path)) {
            match find(path) {
                Some(_) if stamp.changed != 0 => files.push((path, stamp)),
                Some(_) => {
                    files.extend(Stamp::settled_at(&root.join(path)).map(|stamp| (path, stamp)))
                }
                // An older one was left out on purpose.
                None if stamp.changed != 0 && stamp.changed < written.changed - CLOCK_SLACK => {
                    continue;
                }
                None if !self.wants(path.as_bytes()) => continue,
                None => return self.worktree_at(root, repo),
            }
            seen += 1;
        }
        drop(find);
        if seen + touched.iter().filter_map(|path| last.file_at(path)).count() != last.files().len()
        {
            return self.worktree_at(root, repo);
        }
        let touched = touched
            .iter()
            .filter(|path| last.file_at(path).is_some() || self.belongs(root, repo, path));
        files
            .extend(touched.filter_map(|path| Some((*path, Stamp::settled_at(&root.join(path))?))));
        files.retain(|(_, stamp)| stamp.kind() == Some(Kind::File));
        self.refresh(Some(last), files.into_iter(), &Disk { root, repo })
    }

    /// Whether a sweep would chart a file there.
    fn belongs(&self, root: &Path, repo: Option<&Repo>, path: &str) -> bool {
        let (whole, own) = (root.join(path), repo.map(Repo::root));
        self.wants(path.as_bytes())
            && !repo.is_some_and(|repo| repo.is_ignored(&whole, false))
            && self.site.repo_at(&whole).as_deref().map(Repo::root) == own
    }

    fn refresh<'p>(
        &self,
        earlier: Option<Chart>,
        files: impl Iterator<Item = (&'p str, Stamp)>,
        disk: &Disk,
    ) -> Result<Chart, StoreError> {
        let (mut same, mut wanted) = (Vec::new(), Vec::new());
        let mut known = earlier.as_ref().map(|chart| (chart.rows(), chart.finder()));
        for (path, stamp) in files {
            let (size, stamp) = (stamp.size, readers::digest(&stamp));
            let unchanged = known.as_mut().and_then(|(rows, find)| {
                find(path).filter(|it| stamp != 0 && rows[it.0 as usize].stamp == stamp)
            });
            match unchanged {
                Some(file) => same.push(file),
                None => wanted.push(Wanted { path, blob: None, stamp, size }),
            }
        }
        drop(known);
        match earlier {
            Some(chart) if wanted.is_empty() && same.len() == chart.files().len() => Ok(chart),
            earlier => self.update(&self.name_of(disk.root), earlier.as_ref(), same, &wanted, disk),
        }
    }

    /// `chart`, but with these files holding these bytes, or not there at all. The chart as it `last` was
    /// may be just that, and otherwise has the last good facts.
    pub fn as_it_was(
        &self,
        chart: &Chart,
        last: Option<Chart>,
        root: &Path,
        repo: Option<&Repo>,
        files: &[(String, Option<Vec<u8>>)],
    ) -> Result<Chart, StoreError> {
        let was_charted = |path: &str| {
            [Some(chart), last.as_ref()].iter().flatten().any(|it| it.file_at(path).is_some())
        };
        // It may have come and gone since the last chart was drawn.
        let is_gone = |path: &str| !root.join(path).exists() && self.belongs(root, repo, path);
        let kept = files.iter().filter(|(path, _)| was_charted(path) || is_gone(path));
        let wanted = kept.filter_map(|(path, bytes)| {
            Some(Wanted::blob(path, BlobId::of(bytes.as_ref()?, repo)))
        });
        let wanted = Vec::from_iter(wanted);
        let replaced = FxHashMap::from_iter(
            files.iter().map(|(path, bytes)| (path.as_str(), bytes.as_deref())),
        );
        let is_last = |last: &Chart| {
            let has = |it: &Wanted| {
                last.file_at(it.path).map(|file| last.rows()[file.0 as usize].key) == it.key()
            };
            let [ours, theirs] = chart.files_unlike(last);
            wanted.iter().all(has)
                && files.iter().all(|(path, bytes)| bytes.is_some() || last.file_at(path).is_none())
                && ours.iter().all(|it| replaced.contains_key(chart.path(*it)))
                && theirs.iter().all(|it| replaced.contains_key(last.path(*it)))
        };
        let last = match last {
            Some(last) if is_last(&last) => return Ok(last),
            last => last,
        };
        let mut assembly = Assembly::new(self.pack.as_ref(), self.most_bytes);
        let (found, stored) =
            (assembly.obtain(&wanted, &Given { files: &replaced, repo })?, assembly.bytes());
        let mut drafts = stored.drafts(&wanted, found).ok_or_else(|| self.damaged())?;
        keep_earlier_facts(&mut drafts, last.as_ref());
        drafts.extend(
            chart
                .files()
                .filter(|it| !replaced.contains_key(chart.path(*it)))
                .map(|it| chart.draft(it)),
        );
        // Facts that could not be stored are in each chart's own memory, which this one does not share.
        let older =
            assembly.finish(drafts).filter(|_| chart.is_stored()).ok_or(StoreError::Cold)?;
        Ok(older.reporting_to(&self.is_damaged))
    }

    fn update(
        &self,
        name: &Path,
        earlier: Option<&Chart>,
        mut same: Vec<FileId>,
        wanted: &[Wanted],
        disk: &Disk,
    ) -> Result<Chart, StoreError> {
        let damaged = || self.damaged();
        let mut assembly = Assembly::new(self.pack.as_ref(), self.most_bytes);
        let (found, stored) = (assembly.obtain(wanted, disk)?, assembly.bytes());
        let mut drafts = stored.drafts(wanted, found).ok_or_else(damaged)?;

        // A file with a syntax error keeps the facts that it last had here, or else those of `HEAD`.
        keep_earlier_facts(&mut drafts, earlier);
        let in_head = |draft: &Draft<'_>| disk.repo?.blob_at("HEAD", draft.path.as_ref());
        let committed: Vec<Wanted> = drafts
            .iter()
            .filter(|it| is_broken(it))
            .filter_map(|it| Some(Wanted::blob(it.path, in_head(it)?)))
            .collect();
        let found = disk
            .repo
            .map(|repo| assembly.obtain(&committed, &Objects(repo)))
            .transpose()?
            .unwrap_or_default();
        let later = assembly.bytes();
        for good in later.drafts(&committed, found).ok_or_else(damaged)? {
            drafts
                .iter_mut()
                .filter(|it| it.path == good.path)
                .for_each(|draft| keep_facts(draft, Some(good.clone())));
        }

        same.sort_unstable();
        drafts.reserve(same.len());
        drafts.extend(earlier.iter().flat_map(|chart| same.iter().map(|file| chart.draft(*file))));
        let chart = assembly.finish(drafts).ok_or_else(damaged)?.reporting_to(&self.is_damaged);
        self.parsed.fetch_add(assembly.parsed, Relaxed);
        let used: u64 = chart.rows().iter().map(|row| row.facts.length).sum();
        if let Some(pack) =
            self.pack.as_ref().filter(|it| it.bytes() > LARGE_PACK_BYTES.max(PACK_TO_USE * used))
        {
            pack.discard();
        } else if assembly.is_stored() {
            self.write(name, chart.layout());
        }
        Ok(chart)
    }
}

fn is_broken(draft: &Draft) -> bool {
    matches!(draft.problem, Some(Problem::Syntax { .. })) && draft.row.facts.length == 0
}

fn keep_earlier_facts<'a>(drafts: &mut [Draft<'a>], earlier: Option<&'a Chart>) {
    for draft in drafts.iter_mut().filter(|draft| is_broken(draft)) {
        keep_facts(draft, earlier.and_then(|chart| Some(chart.draft(chart.file_at(draft.path)?))));
    }
}

fn keep_facts<'a>(broken: &mut Draft<'a>, good: Option<Draft<'a>>) {
    if let Some(good) = good {
        (broken.row.facts, broken.filter, broken.announced) =
            (good.row.facts, good.filter, good.announced);
    }
}
