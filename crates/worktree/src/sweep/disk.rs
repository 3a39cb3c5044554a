//! How the disk differs from the index.
//!
//! One walk serves both questions, so each folder is opened once: its tracked files are compared
//! with their entries, and whatever else it lists is untracked or ignored.

use std::sync::Arc;

use gix_index::Entry;
use gix_index::entry::Flags;
use rustix::io::Errno;

use super::listing::Listing;
use super::selection::Selection;
use super::{Change, Look, State};
use crate::content::Comparer;
use crate::folder::{Folder, file_type, is_absence};
use crate::ignore::Rules;
use crate::index::{Child, Index, is_conflicted};
use crate::layout::Layout;
use crate::{Error, Repo, jobs};

pub(super) fn changes(
    repo: &Repo,
    index: &Index,
    selection: Selection,
    look: Look,
) -> Result<Vec<Change>, Error> {
    let walk = Walk { repo, index, look, comparer: Comparer::new(repo)? };
    let rules = (look.untracked || look.ignored).then(|| Rules::outermost(repo));
    let entries = index.state.entries();
    let root = Visit { parent: None, path: Vec::new(), entries, selection, rules };
    let outputs = jobs::run(root, |visit, later, found: &mut Findings| {
        if let Err(error) = walk.visit(&visit, later, found) {
            let cause = std::io::Error::from(error);
            found.push(Err(Error::unreadable("the folder", &repo.absolute(&visit.path), cause)));
        }
    });
    outputs.into_iter().flatten().collect()
}

type Findings = Vec<Result<Change, Error>>;

struct Walk<'a> {
    repo: &'a Repo,
    index: &'a Index,
    look: Look,
    comparer: Comparer<'a>,
}

/// A folder that is yet to be visited.
struct Visit<'a> {
    parent: Option<Arc<Folder>>,
    /// Empty, or with a final slash.
    path: Vec<u8>,
    /// Everything that is tracked below it.
    entries: &'a [Entry],
    selection: Selection<'a>,
    /// The inherited ignore rules, or `None` if the folder is not to be listed.
    rules: Option<Rules>,
}

impl<'a> Walk<'a> {
    fn visit(
        &self,
        visit: &Visit<'a>,
        later: &mut Vec<Visit<'a>>,
        found: &mut Findings,
    ) -> Result<(), Errno> {
        let Some(folder) = self.open(visit, found)? else { return Ok(()) };
        let tracked: Vec<Child> = self.index.children(visit.entries, visit.path.len()).collect();
        let listing = match visit.rules {
            Some(_) => Listing::read(&folder, visit.selection, &tracked)?,
            None => Listing::default(),
        };
        if listing.may_have_dot_git && !visit.path.is_empty() && self.is_repository(&visit.path) {
            let is_ignored = matches!(visit.rules, Some(Rules::Everything));
            let is_stranger = visit.entries.is_empty();
            if self.look.untracked && (visit.selection.is_whole() || is_stranger && !is_ignored) {
                found.push(self.change(&visit.path, true, State::Repository));
            }
            if is_stranger && !is_ignored {
                return Ok(());
            }
        }
        let rules = visit.rules.clone().map(|rules| match listing.may_have_ignore_file {
            true => rules.with_file_in(self.repo, &visit.path),
            false => rules,
        });

        for (place, child) in tracked.iter().enumerate() {
            let Some(selection) = visit.selection.child(child.name) else { continue };
            if child.is_dir {
                let is_listed = listing.tracked_folders.binary_search(&place).is_ok();
                let rules = rules.as_ref().filter(|_| is_listed);
                later.push(visit.child(&folder, child.name, child.entries, selection, rules));
            } else if let [entry] = child.entries {
                let state = self.tracked_state(&folder, child.name, entry, selection)?;
                let is_dir = state == Some(State::Repository);
                found.extend(state.map(|state| self.change(self.index.path(entry), is_dir, state)));
            }
        }

        let Some(rules) = rules else { return Ok(()) };
        for (name, is_dir) in listing.strangers {
            let Some(selection) = visit.selection.child(&name) else { continue };
            if is_dir {
                let child = visit.child(&folder, &name, &[], selection, Some(&rules));
                let is_one_entry = matches!(child.rules, Some(Rules::Everything))
                    && selection.is_whole()
                    && !self.index.has_other_spelling(&child.path);
                if !is_one_entry {
                    later.push(child);
                } else if self.look.ignored {
                    found.push(self.change(&child.path, true, State::Ignored));
                }
            } else if selection.is_whole() {
                let path = [visit.path.as_slice(), &name].concat();
                found.extend(
                    self.stranger_state(&path, &rules)
                        .map(|state| self.change(&path, false, state)),
                );
            }
        }
        Ok(())
    }

    /// Opens the folder, or reports what follows from there being none to open.
    fn open(&self, visit: &Visit, found: &mut Findings) -> Result<Option<Arc<Folder>>, Errno> {
        let opened = match &visit.parent {
            Some(parent) => parent.enter(visit.name()),
            None => Folder::open(self.repo.root()),
        };
        match opened {
            Ok(folder) => return Ok(Some(Arc::new(folder))),
            Err(error) if is_absence(error) => {
                for entry in visit.entries.iter().filter(|entry| self.is_missed(entry)) {
                    let path = self.index.path(entry);
                    if visit.selection.covers(&path[visit.path.len()..]) {
                        found.push(self.change(path, false, State::Missing));
                    }
                }
            }
            // A container's data folder is often closed to the user, and may hold anything.
            Err(Errno::ACCESS) if visit.entries.is_empty() => {
                let closed = self.change(&visit.path, true, State::Untracked);
                found.extend(self.look.untracked.then_some(closed));
            }
            Err(error) => return Err(error),
        }
        Ok(None)
    }

    fn tracked_state(
        &self,
        folder: &Folder,
        name: &[u8],
        entry: &Entry,
        selection: Selection,
    ) -> Result<Option<State>, Errno> {
        let is_submodule = entry.mode.is_submodule();
        if is_submodule && self.is_repository(self.index.path(entry)) {
            return Ok((self.look.unstaged || self.look.untracked).then_some(State::Repository));
        }
        if !self.look.unstaged || !selection.is_whole() || is_conflicted(entry) {
            return Ok(None);
        }
        let missing = self.is_missed(entry).then_some(State::Missing);
        Ok(match folder.lstat(name) {
            Err(error) if is_absence(error) => missing,
            Err(error) => return Err(error),
            Ok(stat) if file_type(&stat).is_dir() => missing.filter(|_| !is_submodule),
            Ok(stat) if self.comparer.matches_entry(self.index, entry, &stat) => None,
            Ok(_) => Some(State::Modified),
        })
    }

    fn stranger_state(&self, path: &[u8], rules: &Rules) -> Option<State> {
        if self.index.has_other_spelling(path) {
            None
        } else if rules.ignore(path, false) {
            self.look.ignored.then_some(State::Ignored)
        } else {
            self.look.untracked.then_some(State::Untracked)
        }
    }

    /// Whether the absence of this entry's file is to be reported.
    fn is_missed(&self, entry: &Entry) -> bool {
        self.look.unstaged && !entry.flags.contains(Flags::SKIP_WORKTREE) && !is_conflicted(entry)
    }

    fn is_repository(&self, path: &[u8]) -> bool {
        Layout::at(&self.repo.absolute(path)).is_some()
    }

    fn change(&self, path: &[u8], is_dir: bool, state: State) -> Result<Change, Error> {
        Ok(Change { path: self.repo.absolute(path), is_dir, state })
    }
}

impl<'a> Visit<'a> {
    fn name(&self) -> &[u8] {
        self.path.rsplit(|&byte| byte == b'/').nth(1).unwrap_or_default()
    }

    fn child(
        &self,
        folder: &Arc<Folder>,
        name: &[u8],
        entries: &'a [Entry],
        selection: Selection<'a>,
        rules: Option<&Rules>,
    ) -> Self {
        let path = [&self.path, name, b"/"].concat();
        let rules = rules.map(|rules| rules.inherited_by(&path[..path.len() - 1]));
        Self { parent: Some(Arc::clone(folder)), path, entries, selection, rules }
    }
}
