//! The ignore rules in force in a folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use gix_ignore::glob::pattern::Case;
use gix_ignore::glob::search::pattern::List;
use gix_ignore::search::{Ignore, pattern_matching_relative_path};
use gix_object::bstr::ByteSlice;

use crate::Repo;
use crate::layout::read_regular_file;

pub(crate) const IGNORE_FILE: &[u8] = b".gitignore";

/// The rules of the folders that [`Repo::is_ignored`] has passed through.
pub(crate) type IgnoreCache = Mutex<BTreeMap<Vec<u8>, Rules>>;

/// The rules in force in one folder. Clones are cheap.
#[derive(Clone)]
pub(crate) enum Rules {
    /// Inside an ignored folder, no pattern can bring a file back.
    Everything,
    /// Pattern files, with the one that takes precedence last.
    Patterns(Arc<Vec<Arc<List<Ignore>>>>, Case),
}

impl Rules {
    /// The user's and the repository's excludes, which every `.gitignore` overrides.
    pub fn outermost(repo: &Repo) -> Self {
        let lists = repo.exclude_files().filter_map(|path| read_patterns(path, None)).collect();
        Self::Patterns(Arc::new(lists), repo.case())
    }

    /// These rules and those of the `.gitignore` in `folder`, which is empty or ends in a slash.
    pub fn with_file_in(self, repo: &Repo, folder: &[u8]) -> Self {
        let Self::Patterns(lists, case) = &self else { return self };
        let path = repo.absolute(&[folder, IGNORE_FILE].concat());
        // Git does not follow a link here.
        let is_file = path.symlink_metadata().is_ok_and(|found| found.is_file());
        match is_file.then(|| read_patterns(path, Some(repo.root()))).flatten() {
            Some(own) => {
                Self::Patterns(Arc::new(lists.iter().cloned().chain([own]).collect()), *case)
            }
            None => self,
        }
    }

    /// Whether the rules ignore `path`, which is directly in their folder.
    pub fn ignore(&self, path: &[u8], is_dir: bool) -> bool {
        let Self::Patterns(lists, case) = self else { return true };
        let name_start = path.rfind_byte(b'/').map(|slash| slash + 1);
        let decisive = lists.iter().rev().find_map(|list| {
            pattern_matching_relative_path(list, path.as_bstr(), name_start, Some(is_dir), *case)
        });
        decisive.is_some_and(|found| !found.pattern.is_negative())
    }

    /// The rules that the folder at `path` inherits.
    pub fn inherited_by(&self, path: &[u8]) -> Self {
        if self.ignore(path, true) { Self::Everything } else { self.clone() }
    }
}

fn read_patterns(path: PathBuf, root: Option<&Path>) -> Option<Arc<List<Ignore>>> {
    let content = read_regular_file(&path)?;
    List::from_bytes(&content, path, root, Ignore::default()).ok().map(Arc::new)
}

impl Repo {
    /// The user's list of what to ignore, and the repository's own.
    pub(crate) fn exclude_files(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let config = self.settings().ok();
        let user = config.and_then(|config| config.user_file("core.excludesFile", "ignore"));
        user.map(|path| self.root().join(path))
            .into_iter()
            .chain([self.common_dir().join("info/exclude")])
    }

    /// Whether the ignore rules match `path` or a folder above it. The path need not exist, and
    /// whether it is tracked makes no difference.
    pub fn is_ignored(&self, path: &Path, is_dir: bool) -> bool {
        let Some(path) = self.relative(path).filter(|path| !path.is_empty()) else { return false };
        self.ignores_relative(&path, is_dir)
    }

    pub(crate) fn ignores_relative(&self, path: &[u8], is_dir: bool) -> bool {
        let mut cache = self.ignores.lock().unwrap_or_else(PoisonError::into_inner);
        let at_root = || Rules::outermost(self).with_file_in(self, b"");
        let mut rules = cache.entry(Vec::new()).or_insert_with(at_root).clone();
        for slash in path.find_iter("/") {
            let folder = &path[..=slash];
            let load = || rules.inherited_by(&path[..slash]).with_file_in(self, folder);
            rules = match cache.get(folder) {
                Some(known) => known.clone(),
                None => cache.entry(folder.to_vec()).or_insert_with(load).clone(),
            };
        }
        drop(cache);
        rules.ignore(path, is_dir)
    }
}
