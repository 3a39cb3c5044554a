//! The cache behind charts. All of it can be rebuilt, and nothing in it is trusted unchecked.
//!
//! A repository has one pack of facts, and a chart file for each worktree, recent commit and snapshot.
//! Chart files are replaced whole, so readers need no lock.

mod assembly;
mod pack;
mod readers;
mod versions;
mod worktrees;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use jackstay_syntax::facts::hash_of;
use jackstay_syntax::outline::Dialect;
use jackstay_worktree::{Site, write_private};

use self::pack::Pack;
use crate::Chart;
use crate::layout::Bytes;

/// Of the pack and the chart files. That of the facts in them has a name of its own.
const FORMAT: u32 = 1;

/// A tree with more source files and folders than this is refused.
pub const MOST_NAMES: usize = 1_000_000;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("`{0}` is no commit, and no snapshot that is still kept")]
    NoSuchVersion(String),
    #[error("`{}` has over {MOST_NAMES} source files and folders", .0.display())]
    TooLarge(PathBuf),
    #[error("there is more to parse than was allowed")]
    Cold,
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
    /// For one chart.
    most_bytes: u64,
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
            most_bytes: u64::MAX,
            parsed: 0.into(),
            is_damaged: Arc::default(),
        }
    }

    /// A chart that needs more than this read or parsed is refused as [`StoreError::Cold`].
    pub fn parsing_at_most(self, most_bytes: u64) -> Self {
        Self { most_bytes, ..self }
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
}
