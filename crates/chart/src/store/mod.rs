//! The cache behind charts. All of it can be rebuilt, and nothing in it is trusted unchecked.
//!
//! A repository has one pack of facts, and a chart file for each worktree, recent commit and snapshot.
//! Chart files are replaced whole, so readers need no lock.

mod assembly;
mod pack;
mod readers;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use jackstay_syntax::facts::hash_of;
use jackstay_syntax::outline::{Dialect, Problem};
use jackstay_worktree::{BlobId, Listing, Repo, Site, write_private};

use self::assembly::{Assembly, Reader, Wanted};
use self::pack::Pack;
use self::readers::{Disk, Objects};
use crate::layout::{Bytes, Draft};
use crate::{Chart, FileId};

/// Of the pack and the chart files. That of the facts in them has a name of its own.
const FORMAT: u32 = 1;

/// A tree with more source files and folders than this is refused.
pub const MOST_NAMES: usize = 1_000_000;

const COMMITS_KEPT: usize = 16;
const SNAPSHOTS_KEPT: usize = 64;

/// The pack starts afresh once it is both this large and this many times what a worktree uses.
const LARGE_PACK_BYTES: u64 = 512 << 20;
const PACK_TO_USE: u64 = 8;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("`{0}` is no commit, and no snapshot that is still kept")]
    NoSuchVersion(String),
    #[error("`{}` has over {MOST_NAMES} source files and folders", .0.display())]
    TooLarge(PathBuf),
    #[error(transparent)]
    Git(#[from] jackstay_worktree::Error),
    #[error("the cache in `{}` is damaged, and cannot be rebuilt", .0.display())]
    Damaged(PathBuf),
}

pub struct Store<'s> {
    site: &'s Site,
    folder: PathBuf,
    /// None if there is nowhere to keep one. Every query then parses every file.
    pack: Option<Pack>,
    exclusions: Vec<gix_glob::Pattern>,
    /// Charts under other exclusions have other names.
    variant: u64,
    parsed: AtomicUsize,
    is_damaged: Arc<AtomicBool>,
}

impl<'s> Store<'s> {
    /// `exclusions` are patterns as in `.gitignore`.
    pub fn open(site: &'s Site, exclusions: &[String]) -> Self {
        let cache = Self::folder_of(site);
        let spare = || {
            let folder = site.fallback_state_dir().ok()?.join("charts").join(cache.file_name()?);
            Some((Pack::open(&folder).ok()?, folder))
        };
        // A cache that a sandbox only lets us read is still far better than an empty one.
        let (pack, folder) =
            Pack::open(&cache).ok().map(|pack| (pack, cache.clone())).or_else(spare).unzip();
        Self {
            site,
            folder: folder.unwrap_or(cache),
            pack,
            exclusions: exclusions.iter().filter_map(|it| gix_glob::parse(it.as_bytes())).collect(),
            variant: hash_of(&exclusions.join("\n")),
            parsed: 0.into(),
            is_damaged: Arc::default(),
        }
    }

    /// Where the cache is kept, if it can be. This makes nothing.
    pub fn folder_of(site: &Site) -> PathBuf {
        let state = site.state_path().unwrap_or_default();
        let project = site.cache_root().join("charts").join(state.file_name().unwrap_or_default());
        project.join(format!("{FORMAT}-{}", jackstay_syntax::facts::FORMAT))
    }

    /// False if what is parsed cannot be kept, so that every query parses it again.
    pub fn is_writable(&self) -> bool {
        self.pack.as_ref().is_some_and(Pack::is_writable)
    }

    fn name_of(&self, root: &Path) -> PathBuf {
        format!("worktrees/{:016x}", hash_of(&root.to_string_lossy()) ^ self.variant).into()
    }

    /// The project's files as they were when they were last asked about.
    pub fn last_worktree(&self) -> Option<Chart> {
        self.read(&self.name_of(self.site.project()))
    }

    /// If the cache proves damaged on the way, it is rebuilt and the question is asked again.
    pub fn ask<T, E: From<StoreError>>(
        &mut self,
        mut question: impl FnMut(&Self) -> Result<T, E>,
    ) -> Result<T, E> {
        for _ in 0..2 {
            let answer = question(self);
            if !self.is_damaged.swap(false, Relaxed) {
                return answer;
            }
            self.start_afresh();
        }
        Err(StoreError::Damaged(self.folder.clone()).into())
    }

    fn damaged(&self) -> StoreError {
        self.is_damaged.store(true, Relaxed);
        StoreError::Damaged(self.folder.clone())
    }

    /// The text of a file of the project's, unless it is no longer as it was charted.
    pub fn source(&self, chart: &Chart, file: FileId) -> Option<String> {
        let (repo, path) = (self.site.repo(), chart.path(file));
        let disk = Disk { root: self.site.project(), repo: repo.as_deref() };
        let bytes = disk
            .read(&Wanted { path, blob: None, stamp: 0 })
            .ok()
            .filter(|_| chart.problem(file).is_none())?;
        let is_same = chart.rows().get(file.0 as usize)?.key
            == assembly::key_of(disk.id_of(&bytes), chart.dialect(file));
        String::from_utf8(bytes).ok().filter(|_| is_same)
    }

    fn start_afresh(&mut self) {
        self.pack.take().iter().for_each(Pack::discard);
        self.pack = Pack::open(&self.folder).ok().filter(Pack::is_writable);
    }

    /// How many files have had to be parsed since it was opened.
    pub fn parsed(&self) -> usize {
        self.parsed.load(Relaxed)
    }

    fn wants(&self, path: &[u8]) -> bool {
        let is_excluded = |(end, is_folder): (usize, bool)| {
            let (path, case) = (&path[..end], gix_glob::pattern::Case::Sensitive);
            let name = path.iter().rposition(|byte| *byte == b'/').map(|slash| slash + 1);
            let mode = gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
            let last = self.exclusions.iter().rfind(|it| {
                it.matches_repo_relative_path(path.into(), name, Some(is_folder), case, mode)
            });
            last.is_some_and(|pattern| !pattern.is_negative())
        };
        let folders =
            path.iter().enumerate().filter(|(_, byte)| **byte == b'/').map(|(end, _)| (end, true));
        Dialect::of(path).is_some()
            && (self.exclusions.is_empty()
                || !folders.chain([(path.len(), false)]).any(is_excluded))
    }

    fn read(&self, name: &Path) -> Option<Chart> {
        let (pack, layout) = (self.pack.as_ref()?, Bytes::map_path(&self.folder.join(name))?);
        let chart = Chart::new(layout, pack.map(), Bytes::owned(&[]))?;
        (chart.pack_id() == pack.id).then(|| chart.reporting_to(&self.is_damaged))
    }

    /// Without the file, the next query only takes longer.
    fn write(&self, name: &Path, bytes: &[u8]) {
        if self.is_writable() {
            let _ = write_private(&self.folder.join(name), bytes);
        }
    }

    fn write_among(&self, name: &Path, chart: &Chart, most: usize) {
        self.write(name, chart.layout());
        let entries =
            fs::read_dir(self.folder.join(name).with_file_name("")).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|it| Some((it.metadata().ok()?.modified().ok()?, it.path())))
            .collect();
        files.sort();
        files.iter().rev().skip(most).for_each(|(_, old)| _ = fs::remove_file(old));
    }

    /// The project's files as they are now.
    pub fn worktree(&self) -> Result<Chart, StoreError> {
        self.worktree_at(self.site.project(), self.site.repo().as_deref())
    }

    /// The same for any worktree of the repository.
    pub fn worktree_at(&self, root: &Path, repo: Option<&Repo>) -> Result<Chart, StoreError> {
        let name = self.name_of(root);
        let listing_name = name.with_extension("listing");
        let stored = fs::read(self.folder.join(&listing_name)).unwrap_or_default();
        let intact = jackstay_syntax::sections::split(&stored)
            .filter(|_| jackstay_syntax::sections::is_intact(&stored));
        let mut listing: Listing =
            intact.and_then(|[bytes]| postcard::from_bytes(bytes).ok()).unwrap_or_default();
        let has_changed = listing.refresh(root, repo, &|path| self.wants(path), MOST_NAMES);
        if has_changed.ok_or_else(|| StoreError::TooLarge(root.to_owned()))? {
            let bytes = postcard::to_stdvec(&listing).unwrap_or_default();
            self.write(&listing_name, &jackstay_syntax::sections::join(&[&bytes]));
        }

        let earlier = self.read(&name);
        let (mut same, mut wanted) = (Vec::new(), Vec::new());
        for (path, stamp) in listing.files() {
            let Some(path) = path.as_path().to_str() else { continue };
            let stamp = readers::digest(stamp);
            let is_same = |chart: &Chart| {
                chart
                    .file_at(path)
                    .filter(|it| stamp != 0 && chart.rows()[it.0 as usize].stamp == stamp)
            };
            match earlier.as_ref().and_then(is_same) {
                Some(file) => same.push(file),
                None => wanted.push(Wanted { path, blob: None, stamp }),
            }
        }
        match earlier {
            Some(chart) if wanted.is_empty() && same.len() == chart.files().len() => Ok(chart),
            earlier => self.update(&name, earlier.as_ref(), same, &wanted, &Disk { root, repo }),
        }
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
        let mut assembly = Assembly::new(self.pack.as_ref());
        let (found, stored) = (assembly.obtain(wanted, disk), assembly.bytes());
        let mut drafts = stored.drafts(wanted, found).ok_or_else(damaged)?;

        // A file with a syntax error keeps the facts that it last had here, or else those of `HEAD`.
        let is_broken = |draft: &Draft| {
            matches!(draft.problem, Some(Problem::Syntax { .. })) && draft.row.facts.length == 0
        };
        for draft in drafts.iter_mut().filter(|draft| is_broken(draft)) {
            keep_facts(
                draft,
                earlier.and_then(|chart| Some(chart.draft(chart.file_at(draft.path)?))),
            );
        }
        let in_head = |draft: &Draft<'_>| disk.repo?.blob_at("HEAD", draft.path.as_ref());
        let committed: Vec<Wanted> = drafts
            .iter()
            .filter(|it| is_broken(it))
            .filter_map(|it| Some(Wanted { path: it.path, blob: Some(in_head(it)?), stamp: 0 }))
            .collect();
        let found =
            disk.repo.map(|repo| assembly.obtain(&committed, &Objects(repo))).unwrap_or_default();
        let later = assembly.bytes();
        for good in later.drafts(&committed, found).ok_or_else(damaged)? {
            drafts
                .iter_mut()
                .filter(|it| it.path == good.path)
                .for_each(|draft| keep_facts(draft, Some(good.clone())));
        }

        same.sort_unstable();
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

    /// A commit, by any of git's names for it, or a snapshot that was kept, by the start of its id.
    pub fn version(&self, name: &str) -> Result<Chart, StoreError> {
        let repo = self.site.repo();
        let Some((repo, commit)) =
            repo.as_ref().and_then(|repo| Some((repo, repo.commit_id(name)?)))
        else {
            return self.snapshot(name).ok_or_else(|| StoreError::NoSuchVersion(name.to_owned()));
        };
        let file = PathBuf::from(format!("commits/{commit}-{:016x}", self.variant));
        if let Some(chart) = self.read(&file) {
            return Ok(chart);
        }
        let added = repo.changed_blobs(None, &commit)?.into_iter();
        let files: Vec<_> = added.filter_map(|(path, [_, blob])| Some((path, blob?))).collect();
        let (chart, is_stored) = self.assemble(repo, &files)?;
        if is_stored {
            self.write_among(&file, &chart, COMMITS_KEPT);
        }
        Ok(chart)
    }

    /// Of these versions of these files alone, as for a walk through history.
    pub fn blobs(&self, repo: &Repo, files: &[(String, BlobId)]) -> Result<Chart, StoreError> {
        self.assemble(repo, files).map(|(chart, _)| chart)
    }

    fn assemble(
        &self,
        repo: &Repo,
        files: &[(String, BlobId)],
    ) -> Result<(Chart, bool), StoreError> {
        let wanted: Vec<_> = files
            .iter()
            .filter(|(path, _)| self.wants(path.as_bytes()))
            .map(|(path, blob)| Wanted { path, blob: Some(*blob), stamp: 0 })
            .collect();
        let mut assembly = Assembly::new(self.pack.as_ref());
        let (found, stored) =
            (assembly.obtain(&wanted, &Objects(repo) as &dyn Reader), assembly.bytes());
        self.parsed.fetch_add(assembly.parsed, Relaxed);
        let chart = stored.drafts(&wanted, found).and_then(|drafts| assembly.finish(drafts));
        Ok((
            chart.ok_or_else(|| self.damaged())?.reporting_to(&self.is_damaged),
            assembly.is_stored(),
        ))
    }

    /// Lets [`Self::version`] find it by its snapshot id, which this gives, for as long as it is recent.
    pub fn keep(&self, chart: &Chart) -> String {
        let (id, is_stored) = (
            chart.snapshot(),
            chart.rows().iter().all(|it| it.facts.start < crate::layout::Place::UNSTORED),
        );
        let name = Path::new("snapshots").join(&id);
        let is_kept = |old: Bytes| old.get(..8) == chart.layout().get(..8);
        if is_stored && !Bytes::map_path(&self.folder.join(&name)).is_some_and(is_kept) {
            self.write_among(&name, chart, SNAPSHOTS_KEPT);
        }
        id
    }

    fn snapshot(&self, start: &str) -> Option<Chart> {
        let names = fs::read_dir(self.folder.join("snapshots"))
            .ok()?
            .flatten()
            .map(|entry| entry.file_name());
        let mut fitting = names.filter(|name| {
            start.len() >= 6 && name.to_string_lossy().starts_with(&start.to_lowercase())
        });
        let only = fitting.next().filter(|_| fitting.next().is_none())?;
        self.read(&Path::new("snapshots").join(only))
    }
}

fn keep_facts<'a>(broken: &mut Draft<'a>, good: Option<Draft<'a>>) {
    if let Some(good) = good {
        (broken.row.facts, broken.filter, broken.announced) =
            (good.row.facts, good.filter, good.announced);
    }
}
