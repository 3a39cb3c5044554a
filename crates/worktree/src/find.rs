//! A search by name through any folder, in a repository or not.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use rustix::io::Errno;

use crate::folder::{Folder, is_absence};
use crate::jobs;

/// The result of [`find_files`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Found {
    /// Sorted.
    pub files: Vec<PathBuf>,
    /// False if the limit or a read error left entries unseen. A folder that this user may not
    /// open does not count, since the user's programs cannot search it either.
    pub complete: bool,
}

/// The `wanted` files at or below `root`, going into the folders that `enter` accepts.
///
/// Only names are read. `root` is always entered, even through a link; below it, links count as
/// files. No further folder is opened once more than `max_entries` entries have been seen.
pub fn find_files(
    root: &Path,
    enter: &(dyn Fn(&Path) -> bool + Sync),
    wanted: &(dyn Fn(&Path) -> bool + Sync),
    max_entries: usize,
) -> Found {
    if !root.is_dir() {
        let is_wanted = root.symlink_metadata().is_ok() && wanted(root);
        return Found { files: Vec::from_iter(is_wanted.then(|| root.to_owned())), complete: true };
    }
    let (seen, complete) = (AtomicUsize::new(0), AtomicBool::new(true));
    let top = Visit { parent: None, path: root.to_owned() };
    let outputs = jobs::run(top, |visit, later, files: &mut Vec<PathBuf>| {
        if seen.load(Relaxed) > max_entries {
            return complete.store(false, Relaxed);
        }
        match visit.list(enter, wanted, later, files) {
            Ok(count) => drop(seen.fetch_add(count, Relaxed)),
            Err(error) if is_absence(error) || error == Errno::ACCESS => {}
            Err(_) => complete.store(false, Relaxed),
        }
    });
    let mut files: Vec<PathBuf> = outputs.into_iter().flatten().collect();
    files.sort();
    Found { files, complete: complete.into_inner() }
}

struct Visit {
    parent: Option<Arc<Folder>>,
    path: PathBuf,
}

impl Visit {
    /// Sorts this folder's entries into `later` and `files`, and returns how many it has.
    fn list(
        self,
        enter: &dyn Fn(&Path) -> bool,
        wanted: &dyn Fn(&Path) -> bool,
        later: &mut Vec<Self>,
        files: &mut Vec<PathBuf>,
    ) -> Result<usize, Errno> {
        let folder = Arc::new(match self.parent.zip(self.path.file_name()) {
            Some((parent, name)) => parent.enter(name.as_bytes())?,
            None => Folder::open(&self.path)?,
        });
        let (mut path, mut count) = (PathBuf::new(), 0);
        folder.list(|name, kind| {
            count += 1;
            path.clone_from(&self.path);
            path.push(OsStr::from_bytes(name));
            if kind.is_dir() && enter(&path) {
                later.push(Self { parent: Some(Arc::clone(&folder)), path: path.clone() });
            } else if !kind.is_dir() && wanted(&path) {
                files.push(path.clone());
            }
        })?;
        Ok(count)
    }
}
