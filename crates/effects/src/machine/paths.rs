//! From a path as it was written, holes and all, to the files that it may name.

use std::path::{Path, PathBuf};

use jackstay_model::Target;
use jackstay_worktree::without_parents;

use super::{Kind, Machine, Place, escape};
use crate::marks;
use crate::shell::CWD;

/// The longest path that the kernel takes.
const LONGEST_PATH: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    Links,
    /// A link at the end is itself the file meant, as for `rm`.
    NotLast,
}

/// One thing that a written path may name.
#[derive(Clone)]
pub struct Spot {
    pub target: Target,
    /// Where it is on the imagined disk. Marks are kept, so one unknown name finds itself again.
    pub path: Option<PathBuf>,
    pub kind: Kind,
}

impl Machine<'_> {
    pub fn absolute(&self, path: &str) -> String {
        if starts_unknown(path) { path.to_owned() } else { join(&self.cwd(), path) }
    }

    /// Changes folder as `cd` does: `..` undoes the last name written, link or not.
    pub fn change_dir(&mut self, path: &str) {
        let absolute = self.absolute(path);
        let tidy = if starts_unknown(&absolute) {
            absolute
        } else {
            without_parents(Path::new(&absolute)).to_string_lossy().into_owned()
        };
        self.spend_on(&tidy);
        self.state.set(CWD, tidy);
    }

    /// The real local path, if there is one and we can tell.
    pub fn locate(&mut self, path: impl AsRef<Path>, follow: Follow) -> Option<PathBuf> {
        let path = path.as_ref();
        let absolute = Path::new(&self.cwd()).join(path);
        let text = path.to_string_lossy();
        if starts_unknown(&text) || !absolute.is_absolute() {
            return None;
        }
        let local = match &self.place {
            Place::Here => absolute,
            Place::Remote { .. } => return None,
            Place::Container { mounts, .. } => {
                let absolute = without_parents(&absolute);
                mounts.iter().find_map(|(inside, outside)| {
                    Some(outside.join(absolute.strip_prefix(inside).ok()?))
                })?
            }
        };
        if local.as_os_str().len() > LONGEST_PATH && text.len() > LONGEST_PATH {
            return None;
        }
        self.spend_on_bytes(local.as_os_str().len() * local.components().count() / 8);
        let follows = follow == Follow::Links || text.ends_with('/') || text.ends_with("/.");
        Some(self.disk.resolve(&local, follows))
    }

    pub fn kind_at(&mut self, path: impl AsRef<Path>, follow: Follow) -> Kind {
        self.locate(path, follow).map_or(Kind::Missing, |path| self.disk.kind(&path))
    }

    pub fn is_dir(&mut self, path: &str) -> bool {
        self.kind_at(path, Follow::Links) == Kind::Dir
    }

    /// What `text` names, and also what it names if the variables that we see unset are empty.
    pub fn spots(&mut self, text: &str, follow: Follow) -> Vec<Spot> {
        if text.is_empty() || text.contains(marks::NOTHING) && !text.contains('\n') {
            return Vec::new();
        }
        // Filters such as `head -1` are taken to let every line through; any may be the one.
        if text.contains('\n') && self.kind_at(text, follow) == Kind::Missing {
            return text.lines().flat_map(|line| self.spots(line, follow)).collect();
        }
        let mut spots = Vec::from_iter(self.spot(Path::new(text), follow));
        if text.contains(marks::UNSET) {
            let emptied = text.replace(marks::UNSET, "");
            if super::has_wildcard(&emptied) && marks::is_known(&emptied) {
                let matches = self.glob(&emptied, false);
                spots.extend(matches.iter().filter_map(|path| self.spot(path, follow)));
            } else {
                spots.extend(self.spots(&emptied, follow));
            }
        }
        spots
    }

    /// As [`Self::spots`], with every existing file that could fill the holes in `text`.
    pub fn possible_spots(&mut self, text: &str, follow: Follow) -> Vec<Spot> {
        let mut spots = self.spots(text, follow);
        let absolute = self.absolute(text);
        let made_here = spots.iter().flat_map(|spot| &spot.path).any(|it| self.disk.is_changed(it));
        let only_names = absolute.chars().all(|it| it == marks::NAME || !marks::is_mark(it));
        let has_no_hole = marks::is_known(&absolute) || absolute.contains(marks::NOTHING);
        if has_no_hole || starts_unknown(&absolute) || made_here && only_names {
            return spots;
        }
        let pattern: Vec<String> = marks::shown(&absolute).split('*').map(escape).collect();
        for path in self.glob(&pattern.join("*"), false) {
            spots.extend(self.spot(&path, follow));
        }
        spots
    }

    /// None for a file of another machine.
    pub fn spot(&mut self, written: &Path, follow: Follow) -> Option<Spot> {
        let Some(path) = self.locate(written, follow) else {
            let pattern = marks::shown(&self.absolute(&written.to_string_lossy())).into_owned();
            let target = Target::Unknown { pattern };
            let spot = Spot { target, path: None, kind: Kind::Missing };
            return (self.place == Place::Here).then_some(spot);
        };
        let written = without_parents(&Path::new(&self.cwd()).join(written));
        let differs = written != path && self.place == Place::Here;
        let target = Target::Path { path: shown(&path), written: differs.then(|| shown(&written)) };
        Some(Spot { target, kind: self.disk.kind(&path), path: Some(path) })
    }
}

pub fn shown(path: &Path) -> PathBuf {
    path.to_str().map_or_else(|| path.to_owned(), |text| marks::shown(text).as_ref().into())
}

/// Whether not even the folder that the path starts from is known.
fn starts_unknown(path: &str) -> bool {
    path.starts_with(|first| marks::is_mark(first) && first != marks::NAME)
}

pub fn join(dir: &str, path: &str) -> String {
    if path.starts_with('/') || dir.is_empty() || starts_unknown(path) && dir == "." {
        path.to_owned()
    } else {
        format!("{}/{path}", dir.trim_end_matches('/'))
    }
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
