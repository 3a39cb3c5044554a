//! How the disk differs from a [`Tree`]: one `lstat` for each known name, and a listing only of the
//! folders that have changed.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::folder::{Folder, is_absence};
use crate::layout::Layout;
use crate::tree::{Kind, Node, Stamp, Tree, TreePath};
use crate::{OutputFolder, Repo, is_build_output, is_derived_file, jobs, output_folder};

/// A restore writes each file under this name first. No survey reports it.
pub const STAGING_FILE: &str = ".jackstay-restoring";

/// For no more than this, longer paths cost less than opening and closing their folder.
const NAMES_WORTH_AN_OPEN: usize = 6;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Targets,
    /// The targets, all that is known, and whatever is new and not ignored.
    Whole,
    /// The same after the ignore rules have changed, so every folder is listed again.
    Afresh,
}

/// Says by a file's path whether it is of interest.
pub type Wants<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

pub struct Survey<'a> {
    pub root: &'a Path,
    pub repo: Option<&'a Repo>,
    pub known: &'a Tree,
    pub extent: Extent,
    /// Looked at with all that is in them, ignored or not, build output aside.
    pub targets: &'a [TreePath],
    /// Looked at whatever they are, but not entered.
    pub names: &'a [TreePath],
    /// Folders of ours that are never looked at.
    pub ours: &'a [TreePath],
    /// If given, the only files that are looked at, by their paths. Other repositories are then not entered.
    pub only: Option<Wants<'a>>,
    /// How many names may be looked at inside the targets, and how many outside them.
    pub most: usize,
}

/// A name whose stamp is not the known one.
pub struct Sighting {
    pub path: TreePath,
    /// None if it is gone.
    pub stamp: Option<Stamp>,
    pub is_target: bool,
    /// It is new, and would have been passed over but for being a target.
    pub is_ignored: bool,
}

pub struct Surveyed {
    pub sightings: Vec<Sighting>,
    /// The tree is past the limit, and the sightings mean nothing.
    pub is_too_large: bool,
    /// The targets are past the limit, and some new names in them were left out.
    pub is_cut_short: bool,
}

struct Walk<'a> {
    survey: &'a Survey<'a>,
    targets: HashSet<&'a [u8]>,
    names: HashSet<&'a [u8]>,
    /// The folders that lead to either.
    above: HashSet<&'a [u8]>,
    seen_inside: AtomicUsize,
    seen_outside: AtomicUsize,
}

/// A folder that is yet to be visited.
struct Visit {
    base: Base,
    path: TreePath,
    is_target: bool,
    /// What is to be reported of the folder itself, if it has changed.
    sighting: Option<Sighting>,
    /// It may have names that are not known.
    has_others: bool,
}

/// The open folder from which paths are looked up.
#[derive(Clone)]
struct Base {
    folder: Arc<Folder>,
    /// How much of a path leads to it.
    length: usize,
}

impl Survey<'_> {
    pub fn run(&self) -> Surveyed {
        let mut walk = Walk {
            survey: self,
            targets: self.targets.iter().map(|path| &path.0[..]).collect(),
            names: self.names.iter().map(|path| &path.0[..]).collect(),
            above: HashSet::new(),
            seen_inside: 0.into(),
            seen_outside: 0.into(),
        };
        for TreePath(path) in self.targets.iter().chain(self.names) {
            let slashes = path.iter().enumerate().filter(|(_, byte)| **byte == b'/');
            walk.above.extend(slashes.map(|(at, _)| &path[..at]));
        }
        let is_target = walk.targets.contains(&b""[..]);
        let found = Folder::open(self.root).map(|folder| {
            let base = Base { folder: Arc::new(folder), length: 0 };
            let top = Visit {
                base,
                path: TreePath::default(),
                is_target,
                sighting: None,
                has_others: true,
            };
            jobs::run(top, |visit, later, found: &mut Vec<_>| walk.visit(visit, later, found))
        });
        Surveyed {
            sightings: found.into_iter().flatten().flatten().collect(),
            is_too_large: walk.seen_outside.into_inner() > self.most,
            is_cut_short: walk.seen_inside.into_inner() > self.most,
        }
    }
}

impl Walk<'_> {
    fn visit(&self, mut visit: Visit, later: &mut Vec<Visit>, found: &mut Vec<Sighting>) {
        let mut sighting = visit.sighting.take();
        let has_others = self.look_inside(visit, sighting.is_some(), later, found);
        if let Some(stamp) = sighting.as_mut().and_then(|it| it.stamp.as_mut()) {
            stamp.has_others = has_others;
        }
        found.extend(sighting);
    }

    /// False if the folder proves to hold nothing that was passed over.
    fn look_inside(
        &self,
        mut visit: Visit,
        has_changed: bool,
        later: &mut Vec<Visit>,
        found: &mut Vec<Sighting>,
    ) -> bool {
        let Survey { known, extent, most, .. } = *self.survey;
        if self.seen_outside.load(Relaxed) > most {
            return true;
        }
        let (children, is_top) = (known.children(&visit.path), visit.path.0.is_empty());
        let counter = if visit.is_target { &self.seen_inside } else { &self.seen_outside };
        let wants_others = || {
            visit.is_target || extent == Extent::Afresh || self.above.contains(&visit.path.0[..])
        };
        let is_due = (is_top || has_changed || visit.has_others && wants_others())
            && counter.load(Relaxed) <= most;
        if !is_top && (is_due || children.len() > NAMES_WORTH_AN_OPEN) {
            // What is in a folder that cannot be opened is taken to be as it was.
            let Ok(folder) = visit.base.folder.enter(&visit.path.0[visit.base.length..]) else {
                return true;
            };
            visit.base = Base { folder: Arc::new(folder), length: visit.path.0.len() + 1 };
        }
        let is_other = is_due && self.is_other_worktree(&visit.base.folder, &visit.path);
        if is_other && self.survey.only.is_some() {
            self.lose_all_in(&visit.path, false, found);
            return true;
        }
        let mut seen = 0;
        for node in children {
            seen += usize::from(self.look(&visit, &node.path, Some(node), later, found));
        }
        let mut has_others = !is_due || is_other;
        if !has_others {
            let listed = visit.base.folder.list(|name, kind| {
                let is_known = children.binary_search_by(|it| it.path.split().1.cmp(name)).is_ok();
                let is_unwanted = |wants: Wants| !wants(&visit.path.child(name).0);
                if !is_known && !kind.is_dir() && self.survey.only.is_some_and(is_unwanted) {
                    return;
                }
                if !is_known && name != b".git" && name != STAGING_FILE.as_bytes() {
                    let is_seen = seen <= most
                        && self.look(&visit, &visit.path.child(name), None, later, found);
                    seen += usize::from(is_seen);
                    has_others |= !is_seen;
                }
            });
            has_others |= listed.is_err();
        }
        counter.fetch_add(seen, Relaxed);
        has_others
    }

    /// False if the name is none of the survey's business.
    fn look(
        &self,
        visit: &Visit,
        path: &TreePath,
        known: Option<&Node>,
        later: &mut Vec<Visit>,
        found: &mut Vec<Sighting>,
    ) -> bool {
        if self.survey.ours.contains(path) {
            return false;
        }
        let is_target = visit.is_target || self.targets.contains(&path.0[..]);
        let is_aimed_at =
            || is_target || self.above.contains(&path.0[..]) || self.names.contains(&path.0[..]);
        if self.survey.extent == Extent::Targets && !is_aimed_at() {
            return false;
        }
        let has_others = known.is_some_and(|node| node.stamp.has_others);
        let stamp = match visit.base.folder.lstat(&path.0[visit.base.length..]) {
            Ok(stat) => Some(Stamp { has_others, ..Stamp::of(&stat) })
                .filter(|stamp| stamp.kind().is_some()),
            Err(error) if is_absence(error) => None,
            Err(_) => return false,
        };
        let is_folder = stamp.is_some_and(|stamp| stamp.kind() == Some(Kind::Folder));
        let is_ignored = known.is_none() && self.is_ignored(path, is_folder);
        if is_ignored && !(is_aimed_at() && self.is_worth_saving(path, is_folder)) {
            return false;
        }
        if known.is_some_and(|node| node.entry.kind == Kind::Folder) && !is_folder {
            self.lose_all_in(path, is_target, found);
        }
        let has_changed = stamp != known.map(|node| node.stamp);
        let sighting =
            has_changed.then(|| Sighting { path: path.clone(), stamp, is_target, is_ignored });
        if is_folder {
            later.push(Visit {
                base: visit.base.clone(),
                path: path.clone(),
                is_target,
                sighting,
                has_others,
            });
        } else {
            found.extend(sighting);
        }
        true
    }

    /// A linked worktree has checkpoints of its own. A submodule has a `.git` file too.
    fn is_other_worktree(&self, folder: &Folder, path: &TreePath) -> bool {
        let has_link = !path.0.is_empty() && folder.lstat(b".git").is_ok();
        let layout = has_link.then(|| Layout::at(&self.survey.root.join(path.as_path()))).flatten();
        layout.is_some_and(|it| {
            it.git_dir != it.common_dir || self.survey.only.is_some() && self.survey.repo.is_some()
        })
    }

    fn lose_all_in(&self, folder: &TreePath, is_target: bool, found: &mut Vec<Sighting>) {
        let mut folders = vec![folder];
        while let Some(folder) = folders.pop() {
            for Node { path, entry, .. } in self.survey.known.children(folder) {
                found.push(Sighting {
                    path: path.clone(),
                    stamp: None,
                    is_target,
                    is_ignored: false,
                });
                folders.extend((entry.kind == Kind::Folder).then_some(path));
            }
        }
    }

    /// A tool's own folder counts even where nothing says to ignore it.
    fn is_ignored(&self, path: &TreePath, is_folder: bool) -> bool {
        let name = path.as_path();
        match self.survey.repo {
            Some(repo) => {
                is_folder && output_folder(name) == Some(OutputFolder::Always)
                    || repo.ignores_relative(&path.0, is_folder)
            }
            None => is_folder && is_build_output(name),
        }
    }

    fn is_worth_saving(&self, path: &TreePath, is_folder: bool) -> bool {
        let leads_to_name = || {
            self.above.contains(&path.0[..])
                && self.survey.names.iter().any(|name| path.holds(name))
        };
        let is_output = || match is_folder {
            true => output_folder(path.as_path()).is_some(),
            false => is_derived_file(&self.survey.root.join(path.as_path())),
        };
        self.names.contains(&path.0[..]) || !is_output() || leads_to_name()
    }
}
