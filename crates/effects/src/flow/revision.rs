//! Keeps track of the text that a call puts into files.
//!
//! An edit that cannot be placed in the text is kept aside, and a numbered mark takes it wherever
//! the text goes. Outside a play for [`super::text_changes`], nothing here changes the machine.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use jackstay_model::{EffectKind, Replacement, WriteMode};

use super::trace::rebased;
use super::{Moved, TextChange};
use crate::machine::{Follow, Kind, Machine, Node, Stream};
use crate::marks;
use crate::tools::unmarked;

const HOLE: &str = "\u{FFFD}";

/// Of a folder that is copied, the files among this many entries are read.
const MOST_COPIED: usize = 2000;

#[derive(Default)]
pub struct Revision {
    /// Files whose present text is not the one that the call met.
    outdated: HashSet<PathBuf>,
    /// What each numbered mark stands for.
    unplaced: Vec<Replacement>,
    /// The names that files and folders of the project had before the call.
    old_names: BTreeMap<PathBuf, PathBuf>,
}

impl Revision {
    pub fn without(outdated: HashSet<PathBuf>) -> Self {
        Self { outdated, ..Self::default() }
    }

    pub fn is_outdated(&self, path: &Path) -> bool {
        self.outdated.contains(path)
    }

    fn old_name(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().find_map(|above| Some(rebased(path, above, self.old_names.get(above)?)))
    }
}

impl Machine<'_> {
    pub fn follows_text(&self) -> bool {
        self.revision.is_some()
    }

    /// A mark which says that, somewhere in the text that holds it, `new` took the place of `old`.
    pub fn unplaced(&mut self, old: &str, new: &str) -> String {
        let Some(Revision { unplaced, .. }) = &mut self.revision else { return String::new() };
        let edit = Replacement { old: old.to_owned(), new: new.to_owned() };
        let number = unplaced.iter().position(|it| *it == edit).unwrap_or(unplaced.len());
        if number < marks::NUMBERED {
            unplaced.extend((number == unplaced.len()).then_some(edit));
        } else if let Some(last) = unplaced.last_mut() {
            last.old.extend([HOLE, old]);
            last.new.extend([HOLE, new]);
        }
        marks::numbered(number.min(marks::NUMBERED - 1)).into()
    }

    /// Gives the imagined file the result of `change`. The caller records the effect.
    pub fn revise(&mut self, path: &str, change: impl Fn(&mut Self, String) -> String) {
        if !self.follows_text() {
            return;
        }
        for spot in self.spots(path, Follow::Links) {
            if let Some(path) = spot.path.filter(|_| spot.kind != Kind::Dir) {
                let old = self.disk.contents(&path).unwrap_or_else(|| marks::derived([]).into());
                let old = old.text(self);
                let new = change(self, old);
                // Once the budget is spent, every file reads as empty.
                if self.spend_on(&new) {
                    self.disk.put(&path, Node::File(new.into()));
                }
            }
        }
    }

    /// Makes an edit tool's replacements, or a patch's.
    pub fn replace_in(&mut self, path: &str, replacements: &[Replacement]) {
        // No host passes on "replace all", but without it a lone `old` must be unique.
        let most = if replacements.len() == 1 { usize::MAX } else { 1 };
        self.revise(path, |machine, text| {
            replacements.iter().fold(text, |text, Replacement { old, new }| {
                machine.replaced(text, &marks::plain_lines(old), &marks::plain_lines(new), most)
            })
        });
    }

    /// `text` with `new` for the first `most` of `old`, or else with a mark for that edit.
    pub fn replaced(&mut self, text: String, old: &str, new: &str, most: usize) -> String {
        let count = if old.is_empty() { 0 } else { text.matches(old).take(most).count() };
        if count > 0 && count.saturating_mul(new.len()) <= jackstay_model::limits::CODE_BYTES {
            text.replacen(old, new, most)
        } else {
            text + &self.unplaced(old, new)
        }
    }

    pub fn note_renamed(&mut self, from: &Path, to: &Path) {
        if let Some(revision) = &mut self.revision {
            let original = revision.old_name(from).unwrap_or_else(|| from.to_owned());
            revision.old_names.remove(from);
            // A scratch file that the call has filled is no original, though an earlier run left it.
            let is_scratch = self.disk.is_changed(from) && original == from && to.exists();
            if original.starts_with(self.site.project()) && original.exists() && !is_scratch {
                revision.old_names.insert(to.to_owned(), original);
            }
        }
    }

    /// The files that the call has written and left standing.
    pub fn written_files(&mut self) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for (path, node) in self.disk.changes_below(Path::new("/")) {
            match node {
                Node::File(_) => drop(files.insert(path.clone())),
                Node::Mirror(real) => {
                    let enters = |dir: &Path| !dir.ends_with(".git");
                    let found =
                        jackstay_worktree::find_files(real, &enters, &|_| true, MOST_COPIED);
                    let copies = found.files.iter().take(MOST_COPIED);
                    files.extend(copies.map(|file| rebased(file, real, path)));
                }
                _ => {}
            }
        }
        for effect in self.effects() {
            if let EffectKind::Write { target, mode: WriteMode::Edit, .. } = &effect.kind {
                files.extend(target.path().map(Path::to_owned));
            }
        }
        files.retain(|path| !path.starts_with("/dev/fd") && self.disk.kind(path) == Kind::File);
        files
    }

    pub fn text_change(&mut self, path: &Path) -> TextChange {
        let original = self.revision.as_ref().and_then(|it| it.old_name(path));
        let moved = original.clone().filter(|from| from != path).map(|from| {
            let is_there =
                path.is_file() && self.revision.as_ref().is_some_and(|it| !it.is_outdated(path));
            let old = if is_there { Stream::of_file(path.to_owned()) } else { Stream::default() };
            self.renew_budget();
            Moved { from, overwritten: unmarked(&old.text(self)).into_owned() }
        });
        let original = original.unwrap_or_else(|| path.to_owned());
        let is_outdated = self.revision.as_ref().is_some_and(|it| it.is_outdated(&original));
        let old = (is_outdated || original.is_file()).then(|| Stream::of_file(original));
        let new = self.disk.contents(path).unwrap_or_default();
        let [old, text] = [&old.unwrap_or_default(), &new].map(|stream| {
            self.renew_budget();
            stream.text(self)
        });
        let carried = marks::traced(&marks::sources([text.as_str(), new.sources()]));
        let unplaced = self.revision.as_ref().map_or(&[][..], |it| &it.unplaced);
        let edits: Vec<&Replacement> =
            carried.chars().filter_map(|mark| unplaced.get(marks::number_of(mark)?)).collect();
        let text = text.replace(|it| marks::number_of(it).is_some(), "");
        let is_only_edits = !edits.is_empty()
            && text.trim_end_matches(marks::is_mark) == old.trim_end_matches(marks::is_mark);
        let side = |whole: &str, part: fn(&Replacement) -> &str| {
            let whole = Some(whole).filter(|_| !is_only_edits);
            let parts: Vec<&str> =
                whole.into_iter().chain(edits.iter().map(|it| part(it))).collect();
            unmarked(&parts.join(HOLE)).into_owned()
        };
        TextChange {
            path: crate::machine::shown(path),
            before: side(&old, |it| &it.old),
            after: side(&text, |it| &it.new),
            moved,
        }
    }
}
