//! Follows the contents of watched files, by giving each a mark of its own.
//!
//! Outside a play for [`super::passages`], everything here leaves the machine as it is.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use indexmap::IndexSet;

use super::{Destination, Passage};
use crate::machine::{Follow, Kind, MOST_ENTRIES, Machine, Node, Spot, Stream};
use crate::marks;

/// A walk is paid for at this rate, so that a call may pack a large folder many times.
const ENTRIES_PER_STEP: usize = 16;

pub struct Trace<'a> {
    is_watched: &'a (dyn Fn(&Path) -> bool + Sync),
    /// A watched file reads as its mark, which then survives in variables and arguments. Otherwise
    /// it reads as its text, which may name other files, and only streams carry the mark.
    hides_text: bool,
    /// Whether something asked for a text that was hidden.
    pub missed_text: bool,
    /// The files that each numbered mark stands for.
    origins: Vec<Vec<PathBuf>>,
    numbers: HashMap<Vec<PathBuf>, usize>,
    /// A mark, and where it went.
    arrivals: IndexSet<(char, Destination)>,
}

impl<'a> Trace<'a> {
    pub fn new(is_watched: &'a (dyn Fn(&Path) -> bool + Sync), hides_text: bool) -> Self {
        Self {
            is_watched,
            hides_text,
            missed_text: false,
            origins: Vec::new(),
            numbers: HashMap::new(),
            arrivals: IndexSet::new(),
        }
    }

    /// One mark for all of `files`, or nothing if there are none.
    fn mark(&mut self, files: Vec<PathBuf>) -> String {
        if files.is_empty() {
            return String::new();
        }
        let number = *self.numbers.entry(files).or_insert_with_key(|files| {
            if self.origins.len() < marks::NUMBERED {
                self.origins.push(Vec::new());
            }
            let last = self.origins.len() - 1;
            self.origins[last].extend_from_slice(files);
            last
        });
        marks::numbered(number).into()
    }

    fn arrive(&mut self, sources: &str, to: &Destination) {
        let traced = sources.chars().filter(|mark| marks::number_of(*mark).is_some());
        self.arrivals.extend(traced.map(|mark| (mark, to.clone())));
    }

    /// The watched files at or below a path on the real disk.
    fn watched_below(&self, real: &Path, entries: &AtomicUsize) -> Vec<PathBuf> {
        let is_watched = self.is_watched;
        let wanted = |path: &Path| {
            entries.fetch_add(1, Ordering::Relaxed);
            is_watched(path)
        };
        jackstay_worktree::find_files(real, &|dir| !dir.ends_with(".git"), &wanted, MOST_ENTRIES)
            .files
    }
}

impl Machine<'_> {
    /// The marks of the file at `spot`: its own, and those of what the call has put there.
    fn marks_at(&mut self, spot: &Spot) -> String {
        let (Some(trace), Some(path)) = (&mut self.trace, &spot.path) else { return String::new() };
        let mut files = Vec::new();
        if spot.kind != Kind::Dir && !path.starts_with("/dev") {
            files.extend(spot.target.names().find(|it| (trace.is_watched)(it)).map(Path::to_owned));
        }
        match self.disk.node(path) {
            Node::File(contents) => return trace.mark(files) + &marks::traced(contents.sources()),
            Node::Mirror(real) if real != *path && spot.kind != Kind::Dir => {
                files.extend((trace.is_watched)(&real).then_some(real));
            }
            _ => {}
        }
        trace.mark(files)
    }

    /// `contents`, which were read at `spot`, with the marks that they have from being there.
    pub fn traced(&mut self, spot: &Spot, contents: Stream) -> Stream {
        let found = self.marks_at(spot);
        let is_marked = found.chars().all(|mark| contents.sources().contains(mark));
        if is_marked || !self.trace.as_ref().is_some_and(|it| it.hides_text) {
            return contents.carrying(&found);
        }
        let hidden = marks::derived([found.as_str(), contents.sources()]);
        let sources = hidden.clone();
        let stream = Stream::deferred(move |machine| {
            machine.trace.iter_mut().for_each(|trace| trace.missed_text = true);
            hidden.clone()
        });
        stream.carrying(&sources)
    }

    /// Runs `inner` as if no file were watched: a script must be read for what it does.
    pub fn untraced<R>(&mut self, inner: impl FnOnce(&mut Self) -> R) -> R {
        self.with(|machine| &mut machine.trace, None, inner)
    }

    /// The marks of a file, or of the files in a folder that are not `excluded`.
    pub fn marks_below(&mut self, root: &str, excluded: &dyn Fn(&Path) -> bool) -> String {
        let mut found = String::new();
        if self.trace.is_none() {
            return found;
        }
        for spot in self.spots(root, Follow::Links) {
            match &spot.path {
                Some(dir) if spot.kind == Kind::Dir => found += &self.marks_in(dir, excluded),
                Some(file) if !excluded(file) => found += &self.marks_at(&spot),
                _ => {}
            }
        }
        found
    }

    fn marks_in(&mut self, dir: &Path, excluded: &dyn Fn(&Path) -> bool) -> String {
        let Some(trace) = &mut self.trace else { return String::new() };
        let is_left_out = |path: &Path| path.ancestors().take_while(|it| *it != dir).any(excluded);
        // A home folder is too large to walk, and the project is where the watched files are.
        let is_vast = self.site.home().starts_with(dir) && self.site.project().starts_with(dir);
        let top = if is_vast { self.site.project() } else { dir };
        let mut layers = vec![(top.to_owned(), self.disk.node(top))];
        let changes = self.disk.changes_below(dir).filter(|(path, _)| *path != top);
        layers.extend(changes.map(|(path, node)| (path.clone(), node.clone())));

        let (mut found, mut files, entries) = (String::new(), Vec::new(), AtomicUsize::new(0));
        for (path, node) in layers {
            match node {
                Node::File(contents) if !is_left_out(&path) => {
                    found += &marks::traced(contents.sources());
                    files.extend((trace.is_watched)(&path).then_some(path));
                }
                Node::Mirror(real) => {
                    files.extend(trace.watched_below(&real, &entries).into_iter().filter(|file| {
                        let here = rebased(file, &real, &path);
                        matches!(self.disk.node(&here), Node::Mirror(it) if it == *file)
                            && !is_left_out(&here)
                    }));
                }
                _ => {}
            }
        }
        found += &trace.mark(files);
        self.spend(entries.into_inner() / ENTRIES_PER_STEP);
        found
    }

    /// Notes that data with these `sources` reaches `host`.
    pub fn trace_sent(&mut self, sources: &str, host: &str) {
        if let Some(trace) = &mut self.trace {
            trace.arrive(sources, &Destination::Network(marks::shown(host).into_owned()));
        }
    }

    /// Notes that the file `to` comes to hold something made from `from`.
    pub fn trace_into(&mut self, from: &str, to: &str) {
        let found = self.marks_below(from, &|_| false);
        if !found.is_empty()
            && let Some(path) = self.locate(to, Follow::Links)
        {
            let mut contents = self.disk.contents(&path).unwrap_or_default();
            contents.append(marks::derived([found.as_str()]).into());
            self.disk.put(&path, Node::File(contents));
        }
    }

    /// Takes the watched files that are `excluded` out of `copy`, a folder just copied from `source`.
    pub fn trace_left_out(&mut self, source: &str, copy: &str, excluded: &dyn Fn(&Path) -> bool) {
        if self.trace.is_some()
            && let [Some(source), Some(copy)] =
                [source, copy].map(|it| self.locate(it, Follow::Links))
            && let Some(trace) = &self.trace
        {
            for file in trace.watched_below(&source, &AtomicUsize::new(0)) {
                if file.ancestors().take_while(|it| *it != source).any(excluded) {
                    self.disk.put(&rebased(&file, &source, &copy), Node::Gone);
                }
            }
        }
    }

    /// What was sent during the play, and the copies that stand at its end.
    pub fn into_passages(mut self) -> Vec<Passage> {
        let Some(mut trace) = self.trace.take() else { return Vec::new() };
        let changes: Vec<(PathBuf, Node)> = (self.disk.changes_below(Path::new("/")))
            .filter(|(path, _)| !path.starts_with("/dev/fd"))
            .map(|(path, node)| (path.clone(), node.clone()))
            .collect();
        let file = |path: &Path| Destination::File(crate::machine::shown(path));
        let mut passages = Vec::new();
        for (path, node) in changes {
            let real = match node {
                Node::File(contents) => {
                    trace.arrive(contents.sources(), &file(&path));
                    continue;
                }
                Node::Mirror(real) => real,
                Node::Link(_) => self.disk.resolve(&path, true),
                Node::Dir | Node::Gone => continue,
            };
            let mut originals = trace.watched_below(&real, &AtomicUsize::new(0));
            originals.extend((!real.exists() && (trace.is_watched)(&real)).then(|| real.clone()));
            for from in originals {
                let copy = rebased(&from, &real, &path);
                if copy == path || !self.disk.is_changed(&copy) {
                    passages.push(Passage { to: file(&copy), from });
                }
            }
        }
        for (mark, to) in trace.arrivals {
            let files = marks::number_of(mark).and_then(|number| trace.origins.get(number));
            let passage = |from: &PathBuf| Passage { from: from.clone(), to: to.clone() };
            passages.extend(files.into_iter().flatten().map(passage));
        }
        passages.retain(|it| !matches!(&it.to, Destination::File(to) if *to == it.from));
        passages
    }
}

/// Where `path`, which is at or below `from`, is once `from` has become `to`.
pub fn rebased(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.components().chain(path.strip_prefix(from).unwrap_or(path).components()).collect()
}
