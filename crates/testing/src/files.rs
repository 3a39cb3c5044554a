//! What every file, folder and variable holds now, as a number.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use jackstay_chart::{MOST_NAMES, StoreError};
use jackstay_worktree::{Listing, OutputFolder, Site, Stamp, output_folder, write_private};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::error::Result;
use crate::record::{ALL_VARIABLES, Source, VOLATILE_VARIABLES, seal, unseal};
use crate::shelf::Shelf;
use crate::text::{file_name, hash_of, is_listed};

/// A larger file is known by its size and times alone.
const LARGEST_READ: u64 = 256 << 20;

/// With fewer files to read than this, no threads are started.
const MANY_FILES: usize = 64;

pub(crate) const ABSENT: u64 = 0;

pub(crate) struct Files<'s> {
    site: &'s Site,
    cache: PathBuf,
    listing: Listing,
    /// Those that git tracks or does not ignore, in order of their paths.
    pub listed: Vec<(String, u64)>,
    /// By stamp: the contents, and whether they were asked for.
    contents: Mutex<FxHashMap<u64, (u64, bool)>>,
    is_cached: AtomicBool,
}

/// What a tool leaves behind, even where git does not ignore it.
pub(crate) fn is_output(path: &str) -> bool {
    let mut folders = path.split('/').rev().skip(1);
    folders.any(|it| output_folder(Path::new(it)) == Some(OutputFolder::Always))
        || ["target/debug/", "target/jackstay/", "target/release/"]
            .iter()
            .any(|it| path.contains(it))
        || [".coverage", ".rustc_info.json", "CACHEDIR.TAG", ".DS_Store", ".testmondata"]
            .iter()
            .any(|it| file_name(path).starts_with(it))
}

fn key_of(stamp: &Stamp) -> Option<u64> {
    (stamp.changed != 0)
        .then(|| hash_of([stamp.size, stamp.inode, stamp.modified as u64, stamp.changed as u64]))
}

fn read(path: &Path, stamp: &Stamp) -> u64 {
    match stamp.size > LARGEST_READ {
        true => hash_of((stamp.size, stamp.modified)),
        false => fs::read(path).map_or(ABSENT, |bytes| xxh3_64(&bytes)),
    }
}

impl<'s> Files<'s> {
    pub fn survey(site: &'s Site) -> Result<Self> {
        let (root, cache) = (site.project(), Shelf::of(site).own_folder().join("files"));
        let stored = fs::read(&cache).ok().and_then(|bytes| unseal(&bytes));
        let (mut listing, known): (Listing, Vec<[[u8; 8]; 2]>) = stored.unwrap_or_default();
        let has_changed = listing.refresh(root, site.repo().as_deref(), &|_| true, MOST_NAMES);
        let has_changed = has_changed.ok_or_else(|| StoreError::TooLarge(root.to_owned()))?;
        let known = known.into_iter().map(|pair| pair.map(u64::from_le_bytes));
        let mut contents =
            FxHashMap::from_iter(known.map(|[key, content]| (key, (content, false))));

        let (mut listed, mut unread) = (Vec::new(), Vec::new());
        for (path, stamp) in listing.files() {
            let Some(path) = path.as_path().to_str() else { continue };
            match key_of(stamp).and_then(|key| contents.get_mut(&key)) {
                Some((content, is_used)) => {
                    *is_used = true;
                    listed.push((path.to_owned(), *content));
                }
                None => unread.push((path, stamp)),
            }
        }
        let read = |(path, stamp): &(&str, &Stamp)| read(&root.join(path), stamp);
        let found: Vec<u64> = match unread.len() < MANY_FILES {
            true => unread.iter().map(read).collect(),
            false => unread.par_iter().map(read).collect(),
        };
        for ((path, stamp), content) in unread.iter().zip(found) {
            contents.extend(key_of(stamp).map(|key| (key, (content, true))));
            listed.push((path.to_string(), content));
        }
        listed.sort_by(|a, b| a.0.cmp(&b.0));
        let is_cached = AtomicBool::new(!has_changed && unread.is_empty());
        Ok(Self { site, cache, listing, listed, contents: contents.into(), is_cached })
    }

    pub fn stamps(&self) -> impl Iterator<Item = (&str, Stamp)> {
        self.listing.files().filter_map(|(path, stamp)| Some((path.as_path().to_str()?, *stamp)))
    }

    pub fn listed_content(&self, path: &str) -> Option<u64> {
        let found = self.listed.binary_search_by(|(it, _)| it.as_str().cmp(path));
        found.ok().map(|at| self.listed[at].1)
    }

    pub fn content(&self, source: &Source) -> u64 {
        match source {
            Source::File(path) => self.listed_content(path).unwrap_or_else(|| self.unlisted(path)),
            Source::Folder(path) => self.names_in(path),
            Source::Variable(name) => self.variable(name),
        }
    }

    /// One that is ignored, a link, or outside the project.
    fn unlisted(&self, path: &str) -> u64 {
        let Ok(path) = self.site.project().join(path).canonicalize() else { return ABSENT };
        let Some(stamp) = Stamp::settled_at(&path).filter(|_| path.is_file()) else {
            return ABSENT;
        };
        let Some(key) = key_of(&stamp) else { return read(&path, &stamp) };
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let (content, is_used) = contents.entry(key).or_insert_with(|| {
            self.is_cached.store(false, Relaxed);
            (read(&path, &stamp), true)
        });
        *is_used = true;
        *content
    }

    fn names_in(&self, path: &str) -> u64 {
        let Ok(entries) = self.site.project().join(path).read_dir() else { return ABSENT };
        let names = entries.flatten().map(|it| it.file_name().to_string_lossy().into_owned());
        let names = names.filter(|it| !it.starts_with('.') && it != "__pycache__");
        names.fold(1, |sum: u64, name| sum.wrapping_add(hash_of(name)))
    }

    fn variable(&self, name: &str) -> u64 {
        if name == ALL_VARIABLES {
            let steady =
                self.site.env().iter().filter(|(name, _)| !is_listed(VOLATILE_VARIABLES, name));
            return hash_of((Shelf::of(self.site).salt(), Vec::from_iter(steady)));
        }
        let Some(value) = self.site.env().get(name) else { return ABSENT };
        // Records are shared, and a plain hash of a short secret could be guessed from.
        let is_secret =
            jackstay_secrets::is_secret_name(name) || jackstay_secrets::redact(value) != value;
        let seed = if is_secret { Shelf::of(self.site).salt() } else { 0 };
        xxh3_64_with_seed(value.as_bytes(), seed)
    }

    /// Without this the next survey only takes longer.
    pub fn save(&self) {
        if !self.is_cached.swap(true, Relaxed) {
            let contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
            let used = contents.iter().filter(|(_, (_, is_used))| *is_used);
            let used = Vec::from_iter(
                used.map(|(key, (content, _))| [*key, *content].map(u64::to_le_bytes)),
            );
            let _ = write_private(&self.cache, seal(&(&self.listing, used)));
        }
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        self.save();
    }
}
