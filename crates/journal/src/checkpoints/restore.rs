//! Writes saved files back.
//!
//! Each file changes at once, by a rename, and no link is followed on the way to it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use jackstay_worktree::{Contents, Entry, Kind, STAGING_FILE, TreePath};

use super::Timeline;

/// What one path is to become.
#[derive(Debug, Clone, PartialEq)]
pub struct Placement {
    pub path: TreePath,
    pub now: Option<Entry>,
    pub then: Option<Entry>,
    pub source: Source,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    Store,
    /// Contents that were never in the tree, such as the result of a merge.
    Bytes(Vec<u8>),
}

struct Restorer<'a> {
    root: &'a Path,
    contents: &'a Contents,
    /// Known to be real folders that can be written to.
    ready: HashSet<PathBuf>,
    /// The modes that folders get once all that is in them is in place.
    modes: Vec<(PathBuf, u32)>,
}

impl Timeline {
    /// Fails, naming the file, unless every saved content that is needed can be read.
    pub fn check(&self, placements: &[Placement]) -> io::Result<()> {
        let contents = self.contents()?;
        for (placement, entry) in files(&contents, placements) {
            if placement.source == Source::Store {
                contents.read(entry.content).map_err(|error| {
                    io::Error::new(error.kind(), format!("`{}`: {error}", placement.path))
                })?;
            }
        }
        Ok(())
    }

    /// Does all that it can below `root`, and gives the paths at which it failed.
    pub fn place(
        &self,
        root: &Path,
        placements: &[Placement],
    ) -> io::Result<Vec<(TreePath, io::Error)>> {
        let contents = self.contents()?;
        let mut restorer =
            Restorer { root, contents: &contents, ready: HashSet::new(), modes: Vec::new() };
        let mut failures = Vec::new();
        let mut attempt = |placement: &Placement, outcome: io::Result<()>| {
            failures.extend(outcome.err().map(|error| (placement.path.clone(), error)));
        };
        // One that was killed may have left it.
        let _ = fs::remove_file(root.join(STAGING_FILE));

        let mut by_path: Vec<&Placement> = placements.iter().collect();
        by_path.sort_by_key(|placement| &placement.path);
        for placement in by_path.iter().rev() {
            if placement.now.is_some()
                && (placement.then.is_none()
                    || is_folder(placement.now) != is_folder(placement.then))
            {
                attempt(placement, restorer.remove(placement));
            }
        }
        for placement in by_path.iter().filter(|placement| is_folder(placement.then)) {
            let folder = root.join(placement.path.as_path());
            attempt(
                placement,
                restorer.prepare(&folder).map(|()| {
                    restorer.modes.extend(placement.then.map(|entry| (folder, entry.mode)));
                }),
            );
        }
        for (placement, entry) in files(&contents, placements) {
            attempt(placement, restorer.write(placement, entry));
        }
        // Inner folders first, and for one folder the last mode wins.
        restorer.modes.sort_by(|a, b| b.0.cmp(&a.0));
        for (folder, mode) in
            restorer.modes.into_iter().filter(|(folder, _)| restorer.ready.contains(folder))
        {
            fs::set_permissions(folder, Permissions::from_mode(mode))?;
        }
        Ok(failures)
    }
}

fn is_folder(entry: Option<Entry>) -> bool {
    entry.is_some_and(|entry| entry.kind == Kind::Folder)
}

fn files<'p>(contents: &Contents, placements: &'p [Placement]) -> Vec<(&'p Placement, Entry)> {
    let files =
        placements.iter().filter(|it| !is_folder(it.then)).filter_map(|it| Some((it, it.then?)));
    let mut files: Vec<_> = files.collect();
    contents.sort_for_reading(&mut files, |(_, entry)| entry.content);
    files
}

impl Restorer<'_> {
    /// Makes `folder` and those above it, or opens them to writing.
    fn prepare(&mut self, folder: &Path) -> io::Result<()> {
        if folder == self.root || self.ready.contains(folder) {
            return Ok(());
        }
        self.prepare(folder.parent().unwrap_or(self.root))?;
        match folder.symlink_metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => fs::create_dir(folder)?,
            Err(error) => return Err(error),
            Ok(found) if !found.is_dir() => {
                return Err(io::Error::other(format!(
                    "`{}` is no longer a folder",
                    folder.display()
                )));
            }
            Ok(found) if found.permissions().mode() & 0o300 != 0o300 => {
                fs::set_permissions(folder, Permissions::from_mode(0o700))?;
                self.modes.push((folder.to_owned(), found.permissions().mode()));
            }
            Ok(_) => {}
        }
        self.ready.insert(folder.to_owned());
        Ok(())
    }

    fn remove(&mut self, placement: &Placement) -> io::Result<()> {
        let path = self.root.join(placement.path.as_path());
        self.prepare(path.parent().unwrap_or(self.root))?;
        if !is_folder(placement.now) {
            return fs::remove_file(path);
        }
        match fs::remove_dir(&path) {
            Ok(()) => Ok(_ = self.ready.remove(&path)),
            // What is left in it is ignored, or somebody else's.
            Err(error)
                if error.kind() == ErrorKind::DirectoryNotEmpty && placement.then.is_none() =>
            {
                Ok(())
            }
            Err(error) => Err(error),
        }
    }

    fn write(&mut self, placement: &Placement, entry: Entry) -> io::Result<()> {
        let path = self.root.join(placement.path.as_path());
        self.prepare(path.parent().unwrap_or(self.root))?;
        let bytes = match &placement.source {
            Source::Store => &self.contents.read(entry.content)?,
            Source::Bytes(bytes) => bytes,
        };
        let by_way_of = |staging: PathBuf| {
            let placed = stage(&staging, entry, bytes).and_then(|()| fs::rename(&staging, &path));
            placed.inspect_err(|_| _ = fs::remove_file(&staging))
        };
        match by_way_of(self.root.join(STAGING_FILE)) {
            Err(error) if error.kind() == ErrorKind::CrossesDevices => {
                by_way_of(path.with_file_name(STAGING_FILE))
            }
            placed => placed,
        }
    }
}

fn stage(staging: &Path, entry: Entry, bytes: &[u8]) -> io::Result<()> {
    if entry.kind == Kind::Link {
        return symlink(OsStr::from_bytes(bytes), staging);
    }
    let mut file = File::options().write(true).create_new(true).mode(0o600).open(staging)?;
    file.write_all(bytes)?;
    file.set_permissions(Permissions::from_mode(entry.mode))
}
