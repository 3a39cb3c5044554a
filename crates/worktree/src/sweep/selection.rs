//! The paths that a sweep was asked about, narrowed one folder at a time.

use std::path::PathBuf;

use crate::Repo;
use crate::index::Index;

/// The names on the way from the root to a path.
type Names = Vec<Vec<u8>>;

/// The requested paths, sorted, so that those in one folder are neighbours and it comes first.
pub(super) struct Wanted(Vec<Names>);

impl Wanted {
    pub fn new(repo: &Repo, index: &Index, paths: &[PathBuf]) -> Self {
        let mut wanted = Vec::with_capacity(paths.len());
        for path in paths.iter().filter_map(|path| repo.relative(path)) {
            let spellings = index.respell(&path).into_iter().chain([path.as_slice()]);
            wanted.extend(spellings.map(|path| names(path).map(<[u8]>::to_vec).collect::<Names>()));
        }
        wanted.sort();
        Self(wanted)
    }

    /// What is wanted in the root, if anything.
    pub fn selection(&self) -> Option<Selection<'_>> {
        Selection::of(&self.0, 0)
    }
}

/// What is wanted in one folder.
#[derive(Clone, Copy)]
pub(super) enum Selection<'a> {
    Whole,
    /// Only these paths, whose first `depth` names lead to the folder.
    Part {
        paths: &'a [Names],
        depth: usize,
    },
}

impl<'a> Selection<'a> {
    fn of(paths: &'a [Names], depth: usize) -> Option<Self> {
        Some(if paths.first()?.len() == depth { Self::Whole } else { Self::Part { paths, depth } })
    }

    pub fn is_whole(self) -> bool {
        matches!(self, Self::Whole)
    }

    /// What is wanted at or below the entry called `name`, if anything.
    pub fn child(self, name: &[u8]) -> Option<Self> {
        let Self::Part { paths, depth } = self else { return Some(self) };
        let from = &paths[paths.partition_point(|path| path[depth].as_slice() < name)..];
        Self::of(&from[..from.partition_point(|path| path[depth] == name)], depth + 1)
    }

    /// Whether `path`, relative to this folder, is wanted as a whole.
    pub fn covers(self, path: &[u8]) -> bool {
        names(path).try_fold(self, Self::child).is_some_and(Self::is_whole)
    }

    /// The entries that are singled out in this folder.
    pub fn named_entries(self) -> impl Iterator<Item = &'a [u8]> {
        let (paths, depth) = match self {
            Self::Whole => (&[][..], 0),
            Self::Part { paths, depth } => (paths, depth),
        };
        let groups = paths.chunk_by(move |left, right| left[depth] == right[depth]);
        groups.map(move |group| group[0][depth].as_slice())
    }
}

fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !name.is_empty())
}
