//! The names in one folder, set against those that the index has for it.

use rustix::fs::FileType;
use rustix::io::Errno;

use super::selection::Selection;
use crate::folder::{Folder, file_type, is_absence};
use crate::ignore::IGNORE_FILE;
use crate::index::Child;

#[derive(Default)]
pub(super) struct Listing {
    /// The places, among the tracked children, of the folders that are on disk. Sorted.
    pub tracked_folders: Vec<usize>,
    /// The names that the index does not have, and whether each is a folder.
    pub strangers: Vec<(Vec<u8>, bool)>,
    pub may_have_ignore_file: bool,
    pub may_have_dot_git: bool,
}

impl Listing {
    /// Lists the folder if all of it is selected, and otherwise looks up the selected names.
    pub fn read(folder: &Folder, selection: Selection, tracked: &[Child]) -> Result<Self, Errno> {
        let mut listing = Self::default();
        if selection.is_whole() {
            folder.list(|name, kind| listing.add(name, kind, tracked))?;
        } else {
            (listing.may_have_ignore_file, listing.may_have_dot_git) = (true, true);
            for name in selection.named_entries() {
                match folder.lstat(name) {
                    Ok(stat) => listing.add(name, file_type(&stat), tracked),
                    Err(error) if is_absence(error) => {}
                    Err(error) => return Err(error),
                }
            }
        }
        listing.tracked_folders.sort_unstable();
        Ok(listing)
    }

    fn add(&mut self, name: &[u8], kind: FileType, tracked: &[Child]) {
        self.may_have_ignore_file |= name == IGNORE_FILE;
        if name == b".git" {
            self.may_have_dot_git = true;
        } else if kind.is_dir() {
            let is_submodule = |place: usize| tracked[place].entries[0].mode.is_submodule();
            match place_of(tracked, name, true) {
                Some(place) => self.tracked_folders.push(place),
                None if place_of(tracked, name, false).is_some_and(is_submodule) => {}
                None => self.strangers.push((name.to_vec(), true)),
            }
        } else if (kind.is_file() || kind.is_symlink()) && place_of(tracked, name, false).is_none()
        {
            self.strangers.push((name.to_vec(), false));
        }
    }
}

/// Git sorts a folder as if its name ended in a slash.
fn place_of(tracked: &[Child], name: &[u8], is_dir: bool) -> Option<usize> {
    let order = |child: &Child| {
        let shared = child.name.len().min(name.len());
        let next = |name: &[u8], is_dir: bool| name.get(shared).copied().or(is_dir.then_some(b'/'));
        let start = child.name[..shared].cmp(&name[..shared]);
        start.then_with(|| next(child.name, child.is_dir).cmp(&next(name, is_dir)))
    };
    tracked.binary_search_by(order).ok()
}
