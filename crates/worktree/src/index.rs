//! Git's index: which files are tracked, viewed as a sorted list or one folder at a time.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gix_ignore::glob::pattern::Case;
use gix_index::Entry;
use gix_index::entry::{Flags, Stage, Stat};
use gix_object::bstr::ByteSlice;

use crate::{Error, Repo};

pub(crate) struct Index {
    pub state: gix_index::State,
    folds_case: bool,
    precomposes: bool,
    /// Every tracked file, and every folder with a final slash, in lower case.
    folded_paths: OnceLock<HashSet<Vec<u8>>>,
}

/// A file or folder directly inside a folder, with the index entries at or below it.
#[derive(Clone, Copy)]
pub(crate) struct Child<'a> {
    pub name: &'a [u8],
    pub is_dir: bool,
    /// Never empty. A file has several while it is in conflict.
    pub entries: &'a [Entry],
}

impl Index {
    pub fn load(repo: &Repo) -> Result<Self, Error> {
        let path = repo.git_dir().join("index");
        let failed = |cause: &dyn std::fmt::Display| Error::unreadable("git's index", &path, cause);
        let hash = repo.hash_kind()?;
        let options = gix_index::decode::Options { thread_limit: Some(1), ..Default::default() };
        // Like git, skip the checksum, which takes longer than the parsing. The decoder then sees
        // damaged data, and does not promise to return from it without a panic.
        let skip_checksum = true;
        let decode = || gix_index::File::at_or_default(&path, hash, skip_checksum, options);
        let file = std::panic::catch_unwind(decode).map_err(|_| failed(&"it is damaged"))?;
        let mut state = gix_index::State::from(file.map_err(|cause| failed(&cause))?);
        if !state.entries().iter().map(|entry| entry.path(&state)).is_sorted() {
            return Err(failed(&"its entries are out of order"));
        }
        if state.is_sparse() {
            expand_present_folders(&mut state, repo)?;
        }
        Ok(Self {
            state,
            folds_case: repo.case() == Case::Fold,
            precomposes: repo.settings()?.flag("core.precomposeUnicode", false),
            folded_paths: OnceLock::new(),
        })
    }

    pub fn path(&self, entry: &Entry) -> &[u8] {
        entry.path(&self.state)
    }

    /// Groups `entries`, whose paths share a folder of `prefix_len` bytes, by their next name.
    pub fn children<'a>(
        &'a self,
        mut entries: &'a [Entry],
        prefix_len: usize,
    ) -> impl Iterator<Item = Child<'a>> {
        let below = move |entry: &Entry| self.path(entry).get(prefix_len..).unwrap_or_default();
        std::iter::from_fn(move || {
            let first = below(entries.first()?);
            let (name, count) = match first.find_byte(b'/') {
                Some(slash) => {
                    let inside = |entry: &Entry| below(entry).starts_with(&first[..=slash]);
                    (&first[..slash], entries.partition_point(inside))
                }
                None => (first, entries.iter().take_while(|entry| below(entry) == first).count()),
            };
            let (own, rest) = entries.split_at(count);
            entries = rest;
            Some(Child { name, is_dir: name.len() < first.len(), entries: own })
        })
    }

    /// The entries of the file at `path`, or those below it if it ends in a slash.
    pub fn entries_at(&self, path: &[u8]) -> &[Entry] {
        let all = self.state.entries();
        let from = &all[all.partition_point(|entry| self.path(entry) < path)..];
        let is_dir = path.is_empty() || path.ends_with(b"/");
        let belongs = |found: &[u8]| if is_dir { found.starts_with(path) } else { found == path };
        &from[..from.partition_point(|entry| belongs(self.path(entry)))]
    }

    /// Whether `path` is tracked in a spelling that the file system takes for the same.
    /// A folder's path ends in a slash.
    pub fn has_other_spelling(&self, path: &[u8]) -> bool {
        let composed = match path.to_str() {
            Ok(text) if self.precomposes => {
                gix_utils::str::precompose(text.into()).into_owned().into()
            }
            _ if self.folds_case => path.to_vec(),
            _ => return false,
        };
        if self.folds_case {
            self.folded_paths().contains(&composed.to_ascii_lowercase())
        } else {
            !self.entries_at(&composed).is_empty()
        }
    }

    /// How the index spells a file or folder that it knows only in another letter case.
    pub fn respell(&self, path: &[u8]) -> Option<&[u8]> {
        let known = |path: &[u8]| !self.entries_at(path).is_empty();
        let folder = [path, b"/"].concat();
        if !self.folds_case || known(path) || known(&folder) {
            return None;
        }
        if !self.has_other_spelling(path) && !self.has_other_spelling(&folder) {
            return None;
        }
        self.state.entries().iter().find_map(|entry| {
            let (start, rest) = self.path(entry).split_at_checked(path.len())?;
            let whole_name = matches!(rest.first(), None | Some(b'/'));
            (whole_name && start.eq_ignore_ascii_case(path)).then_some(start)
        })
    }

    fn folded_paths(&self) -> &HashSet<Vec<u8>> {
        self.folded_paths.get_or_init(|| {
            let mut paths = HashSet::with_capacity(self.state.entries().len());
            for entry in self.state.entries() {
                let path = self.path(entry).to_ascii_lowercase();
                for slash in path.rfind_iter("/") {
                    if !paths.insert(path[..=slash].to_vec()) {
                        break;
                    }
                }
                paths.insert(path);
            }
            paths
        })
    }
}

/// A sparse index has one entry for a whole folder that is not checked out. If the folder is on
/// disk all the same, its files need entries of their own to be compared with.
fn expand_present_folders(state: &mut gix_index::State, repo: &Repo) -> Result<(), Error> {
    let mut present = Vec::new();
    state.remove_entries(|_, path, entry| {
        let expands = entry.mode.is_sparse() && repo.absolute(path).symlink_metadata().is_ok();
        present.extend(expands.then(|| (path.to_owned(), entry.id)));
        expands
    });
    for (folder, tree) in present {
        for file in repo.objects()?.differences(None, Some(tree))? {
            let Some(version) = file.after else { continue };
            let path = [folder.as_slice(), &file.path].concat();
            let (stat, flags) = (Stat::default(), Flags::SKIP_WORKTREE);
            state.dangerously_push_entry(stat, version.id, flags, version.mode, path.as_bstr());
        }
    }
    state.sort_entries();
    Ok(())
}

impl Repo {
    /// The absolute path of every file and submodule in the index, in git's order. Folders that a
    /// sparse index keeps off the disk are left out.
    pub fn tracked_files(&self) -> Result<Vec<PathBuf>, Error> {
        let mut files: Vec<_> = self.tracked_paths()?.map(|path| self.absolute(&path.0)).collect();
        files.dedup();
        Ok(files)
    }

    /// The same, from the top of the worktree.
    pub fn tracked_paths(&self) -> Result<impl Iterator<Item = crate::TreePath>, Error> {
        let index = self.index()?;
        let files = index.state.entries().iter().filter(|entry| !entry.mode.is_sparse());
        Ok(files.map(|entry| crate::TreePath(index.path(entry).to_vec())))
    }

    /// Whether `path` is a tracked file, or a folder that holds one.
    pub fn is_tracked(&self, path: &Path) -> bool {
        let (Ok(index), Some(path)) = (self.index(), self.relative(path)) else { return false };
        [[path.as_slice(), b"/"].concat(), path]
            .iter()
            .any(|path| !index.entries_at(path).is_empty() || index.has_other_spelling(path))
    }

    pub fn has_conflicts(&self) -> bool {
        self.index().is_ok_and(|index| index.entries_at(b"").iter().any(is_conflicted))
    }

    /// Whether the file at `path` has an unresolved merge conflict.
    pub fn conflicted(&self, path: &Path) -> bool {
        let (Ok(index), Some(path)) = (self.index(), self.relative(path)) else { return false };
        let path = index.respell(&path).unwrap_or(&path);
        !path.is_empty() && index.entries_at(path).iter().any(is_conflicted)
    }
}

pub(crate) fn is_conflicted(entry: &Entry) -> bool {
    entry.stage() != Stage::Unconflicted
}
