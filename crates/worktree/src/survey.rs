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

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Targets,
    /// The targets, all that is known, and whatever is new and not ignored.
    Whole,
    /// The same after the ignore rules have changed, so every folder is listed again.
    Afresh,
}

pub struct Survey<'a> {
    pub root: &'a Path,
    pub repo: Option<&'a Repo>,
    pub known: &'a Tree,
    pub extent: Extent,
    /// Looked at with all that is in them, ignored or not, build output aside.
    pub targets: &'a [TreePath],
    /// Looked at whatever they are, but not entered.
    pub names: &'a [TreePath],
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

struct Visit {
    parent: Option<Arc<Folder>>,
    path: TreePath,
    is_target: bool,
    has_changed: bool,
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
        let top = Visit { parent: None, path: TreePath::default(), is_target, has_changed: true };
        let found =
            jobs::run(top, |visit, later, found: &mut Vec<_>| walk.visit(&visit, later, found));
        Surveyed {
            sightings: found.into_iter().flatten().collect(),
            is_too_large: walk.seen_outside.into_inner() > self.most,
            is_cut_short: walk.seen_inside.into_inner() > self.most,
        }
    }
}

impl Walk<'_> {
    fn visit(&self, visit: &Visit, later: &mut Vec<Visit>, found: &mut Vec<Sighting>) {
        let Survey { root, known, extent, most, .. } = *self.survey;
        let opened = match &visit.parent {
            Some(parent) => parent.enter(visit.path.split().1),
            None => Folder::open(root),
        };
        // What is in a folder that cannot be opened is taken to be as it was.
        let Some(folder) = opened.ok().filter(|_| self.seen_outside.load(Relaxed) <= most) else {
            return;
        };
        let folder = Arc::new(folder);
        let children = known.children(&visit.path);
        let mut seen = 0;
        for node in children {
            seen += usize::from(self.look(visit, &folder, &node.path, Some(node), later, found));
        }
        let is_aimed_at = visit.is_target || self.above.contains(&visit.path.0[..]);
        let counter = if visit.is_target { &self.seen_inside } else { &self.seen_outside };
        let has_room = counter.load(Relaxed) <= most;
        let is_due = visit.has_changed || is_aimed_at || extent == Extent::Afresh;
        if has_room && is_due && !self.is_other_worktree(&folder, &visit.path) {
            let _ = folder.list(|name, _| {
                let is_known = children.binary_search_by(|it| it.path.split().1.cmp(name)).is_ok();
                if !is_known && name != b".git" && name != STAGING_FILE.as_bytes() && seen <= most {
                    let path = visit.path.child(name);
                    seen += usize::from(self.look(visit, &folder, &path, None, later, found));
                }
            });
        }
        counter.fetch_add(seen, Relaxed);
    }

    /// False if the name is none of the survey's business.
    fn look(
        &self,
        visit: &Visit,
        folder: &Arc<Folder>,
        path: &TreePath,
        known: Option<&Node>,
        later: &mut Vec<Visit>,
        found: &mut Vec<Sighting>,
    ) -> bool {
        let is_target = visit.is_target || self.targets.contains(&path.0[..]);
        let is_aimed_at =
            is_target || self.above.contains(&path.0[..]) || self.names.contains(&path.0[..]);
        if self.survey.extent == Extent::Targets && !is_aimed_at {
            return false;
        }
        let stamp = match folder.lstat(path.split().1) {
            Ok(stat) => Some(Stamp::of(&stat)).filter(|stamp| stamp.kind().is_some()),
            Err(error) if is_absence(error) => None,
            Err(_) => return false,
        };
        let is_folder = stamp.is_some_and(|stamp| stamp.kind() == Some(Kind::Folder));
        let is_ignored = known.is_none() && self.is_ignored(path, is_folder);
        if is_ignored && !(is_aimed_at && self.is_worth_saving(path, is_folder)) {
            return false;
        }
        if known.is_some_and(|node| node.entry.kind == Kind::Folder) && !is_folder {
            self.lose_all_in(path, is_target, found);
        }
        let has_changed = stamp != known.map(|node| node.stamp);
        if has_changed {
            found.push(Sighting { path: path.clone(), stamp, is_target, is_ignored });
        }
        if is_folder {
            let parent = Some(Arc::clone(folder));
            later.push(Visit { parent, path: path.clone(), is_target, has_changed });
        }
        true
    }

    /// A linked worktree has checkpoints of its own. A submodule has a `.git` file too.
    fn is_other_worktree(&self, folder: &Folder, path: &TreePath) -> bool {
        let has_link = !path.0.is_empty() && folder.lstat(b".git").is_ok();
        let layout = has_link.then(|| Layout::at(&self.survey.root.join(path.as_path()))).flatten();
        layout.is_some_and(|layout| layout.git_dir != layout.common_dir)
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
