//! Copying, moving, linking and sending files.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use jackstay_model::{EffectKind, Leak, Reading, Target, WriteMode};
use jackstay_secrets::{Credential, credential, credential_stores, may_be_credential};
use jackstay_worktree::is_build_output;

use super::disk::Node;
use super::paths::Spot;
use super::{Follow, Kind, Machine, Stream, base_name, join};
use crate::{Consulted, marks};

/// A look for credentials below a folder stops after this many entries.
pub const MOST_ENTRIES: usize = 400_000;

/// A refusal advises on this many names at once.
const MOST_EXCLUSIONS: usize = 8;

/// A file that was read this many effects ago may be in a command line.
const RECENT_EFFECTS: usize = 256;

/// How a destination is understood.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// It is a folder to put the source in, whether or not we see it.
    pub into_dir: bool,
    /// It is the new name itself, even if it is a folder.
    pub exact: bool,
    /// What is already there is left alone.
    pub keeps_existing: bool,
}

impl Machine<'_> {
    /// The path that `from` gets, unless something is there that will be kept.
    pub fn destination(&mut self, from: &str, to: &str, placement: Placement) -> Option<String> {
        let inside =
            placement.into_dir || !placement.exact && (to.ends_with('/') || self.is_dir(to));
        let path = if inside { join(to, base_name(from)) } else { to.to_owned() };
        let is_kept =
            placement.keeps_existing && self.kind_at(&path, Follow::NotLast) == Kind::File;
        (!is_kept).then_some(path)
    }

    pub fn copy(&mut self, from: &str, to: &str, placement: Placement) {
        let Some(to) = self.destination(from, to, placement) else { return };
        if !self.is_dir(from) {
            let contents = self.read_as(from, Reading::Copied);
            let erases = contents.is_empty()
                || contents.sources().contains(marks::OLD_VERSION)
                || from.starts_with("/dev/") && !from.contains("std") && !from.contains("fd/")
                || self.is_other_file(from, &to);
            self.store(&to, if erases { WriteMode::Erase } else { WriteMode::Replace }, contents);
        } else {
            self.read_tree(from, &|_| false);
        }
        let (Some(source), Some(spot)) =
            (self.locate(from, Follow::Links), self.spot(Path::new(&to), Follow::Links))
        else {
            return;
        };
        match (self.disk.kind(&source), spot.kind, &spot.path) {
            (Kind::Dir, Kind::Dir, _) => self.merge(Path::new(from), Path::new(&to)),
            (Kind::Dir | Kind::File, kind, Some(path)) if kind != Kind::Special => {
                let copied = self.disk.copy(&source, path);
                self.spend(copied);
                if kind == Kind::Missing {
                    self.change_spot(spot, WriteMode::Create, None);
                }
            }
            _ => {}
        }
    }

    /// Putting a new version in a file's place is an edit. Putting another of the project's
    /// committed files there just does away with it.
    fn is_other_file(&mut self, from: &str, to: &str) -> bool {
        let Some(source) = self.locate(from, Follow::Links).filter(|it| !self.disk.is_changed(it))
        else {
            return false;
        };
        self.kind_at(to, Follow::Links) == Kind::File
            && self.site.repo().is_some_and(|it| it.is_tracked(&source))
    }

    /// Copies what is in `from` over what is in `to`.
    fn merge(&mut self, from: &Path, to: &Path) {
        let mut pending = vec![(from.to_owned(), to.to_owned())];
        while let Some((from, to)) = pending.pop() {
            for source in self.children(&from, true) {
                let target = to.join(source.file_name().unwrap_or_default());
                let Some(spot) = self.spot(&target, Follow::NotLast) else { continue };
                if spot.kind != Kind::Dir
                    && (self.trace.is_some() || self.follows_text())
                    && let Some((from, to)) =
                        self.locate(&source, Follow::NotLast).zip(spot.path.as_ref())
                {
                    self.disk.copy(&from, to);
                }
                match spot.kind {
                    Kind::Dir => pending.push((source, target)),
                    Kind::Missing => self.change_spot(spot, WriteMode::Create, None),
                    _ => self.change_spot(spot, WriteMode::Replace, None),
                }
            }
        }
    }

    pub fn rename(&mut self, from: &str, to: &str, placement: Placement) {
        self.note_remote_change("moves", from);
        let Some(to) = self.destination(from, to, placement) else { return };
        let destinations = self.spots(&to, Follow::NotLast);
        for source in self.possible_spots(from, Follow::NotLast) {
            if source.kind == Kind::Missing {
                self.trace_into(from, &to);
            }
            for destination in &destinations {
                self.move_spot(&source, destination);
            }
        }
    }

    fn move_spot(&mut self, source: &Spot, destination: &Spot) {
        if source.path.is_some() && source.path == destination.path {
            return;
        }
        if destination.kind == Kind::File {
            let target = destination.target.clone();
            let contents = source.path.as_ref().and_then(|path| self.disk.contents(path));
            let result = contents.as_ref().and_then(Stream::known_text).map(Into::into);
            let is_old = contents.is_some_and(|it| it.sources().contains(marks::OLD_VERSION));
            let was_moved_there = destination.path.as_ref().is_some_and(|it| {
                self.disk.is_changed(it) && matches!(self.disk.node(it), Node::Mirror(_))
            });
            let is_other = self.is_other_file(&source.target.to_string(), &target.to_string());
            let mode = if is_other || is_old || was_moved_there {
                WriteMode::Erase
            } else {
                WriteMode::Replace
            };
            self.emit(EffectKind::write(target, mode, result));
        }
        self.emit(EffectKind::Move { from: source.target.clone(), to: destination.target.clone() });
        if let (Some(from), Some(to)) = (&source.path, &destination.path)
            && source.kind != Kind::Missing
            && !to.starts_with(from)
        {
            self.note_renamed(from, to);
            let moved = self.disk.copy(from, to);
            self.spend(moved);
            if !self.in_doubt {
                self.disk.put(from, Node::Gone);
            }
        }
    }

    /// Makes a symbolic link at `link`, in place of any file there.
    pub fn symlink(&mut self, target: &str, link: &str) {
        self.note_remote_change("changes", link);
        for spot in self.spots(link, Follow::NotLast) {
            let mode = match spot.kind {
                Kind::Missing => WriteMode::Create,
                Kind::File => WriteMode::Erase,
                _ => WriteMode::Replace,
            };
            if let Some(path) = &spot.path {
                self.disk.put(path, Node::Link(PathBuf::from(target)));
            }
            self.emit(EffectKind::write(spot.target, mode, None));
        }
    }

    /// Copies or packs a file or folder, less what is `excluded`.
    ///
    /// A project's own `.env` may come along in a local copy, so it only marks what is returned;
    /// the logins in a home folder may not.
    pub fn read_tree(&mut self, root: &str, excluded: &dyn Fn(&Path) -> bool) -> Stream {
        let packed = self.read_as(root, Reading::Copied).opaque(marks::UNKNOWN);
        let mut packed = packed.carrying(&self.marks_below(root, excluded));
        for path in self.credentials_below(root, &|_| true, excluded) {
            if credential(&path, self.site.home()) == Some(Credential::Store)
                || self.is_unreadable(&path)
            {
                self.emit(EffectKind::Read { target: Target::at(path), reading: Reading::Copied });
            } else {
                packed.append(String::from(marks::SECRET).into());
            }
        }
        packed
    }

    pub fn is_unreadable(&self, path: &Path) -> bool {
        self.focus.is_unreadable.is_some_and(|is_unreadable| is_unreadable(path))
    }

    /// The credential files on disk below `root`, through the folders that `enters`; and the files
    /// that the policy keeps as close.
    pub fn credentials_below(
        &mut self,
        root: &str,
        enters: &(dyn Fn(&Path) -> bool + Sync),
        excluded: &dyn Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let Some(Node::Mirror(root)) =
            self.locate(root, Follow::Links).map(|it| self.disk.node(&it))
        else {
            return Vec::new();
        };
        if self.disk.kind(&root) != Kind::Dir {
            return Vec::new();
        }
        self.focus.note(Consulted::Names);
        let home = self.site.home();
        let enters_dir =
            |dir: &Path| enters(dir) && !dir.ends_with(".git") && !is_build_output(dir);
        let (entries, focus) = (AtomicUsize::new(0), self.focus);
        let wanted = |path: &Path| {
            entries.fetch_add(1, Ordering::Relaxed);
            may_be_credential(path) || focus.is_unreadable.is_some_and(|it| it(path))
        };
        let walk = |root: &Path| {
            jackstay_worktree::find_files(root, &enters_dir, &wanted, MOST_ENTRIES).files
        };
        // A home folder is too large to walk, but we know where its logins are.
        let mut found =
            if home.starts_with(&root) { walk(self.site.project()) } else { walk(&root) };
        for store in credential_stores(home).filter(|store| store.starts_with(&root)) {
            if !store.is_dir() {
                found.push(store);
            } else if store.ancestors().take_while(|above| *above != root).all(enters) {
                found.extend(
                    jackstay_worktree::find_files(&store, enters, &|_| true, MOST_ENTRIES).files,
                );
            }
        }
        found.retain(|path| {
            path.starts_with(&root)
                && path.symlink_metadata().is_ok_and(|it| it.is_file())
                && (credential(path, home).is_some() || self.is_unreadable(path))
                && !path.ancestors().take_while(|above| *above != root).any(excluded)
        });
        found.dedup();
        self.spend(entries.into_inner());
        found
    }

    /// Sends data off the machine.
    pub fn send(&mut self, data: impl Into<Stream>, to: &str) {
        let data = data.into();
        self.trace_sent(data.sources(), to);
        self.note_leak(&data, Leak::Sent);
    }

    /// Sends what a program is fed, where no request or file stands for it among the effects.
    pub fn send_input(&mut self, data: Stream, to: &str) {
        if !data.is_empty() {
            self.changes_remote(format!("sends data to {to}"));
        }
        self.send(data, to);
    }

    /// Sends a command line. That is worth an effect only if a file may have gone into it.
    pub fn send_words(&mut self, words: &str, to: &str) {
        let mut recent = self.effects().iter().rev().take(RECENT_EFFECTS);
        if !words.is_empty() && recent.any(|it| matches!(it.kind, EffectKind::Read { .. })) {
            self.changes_remote(format!("sends data to {to}"));
        }
        self.send(marks::sources([words]), to);
    }

    /// Sends a file, or standard input if `path` is `-`.
    pub fn send_file(&mut self, path: &str, to: &str) {
        if path == "-" || path.starts_with("/dev/") || path.starts_with("/proc/") {
            let data = if path == "-" { self.input() } else { self.read(path) };
            return self.send_input(data, to);
        }
        for spot in self.spots(path, Follow::Links) {
            let contents = spot.path.as_ref().and_then(|path| self.disk.contents(path));
            let contents = self.traced(&spot, contents.unwrap_or_default());
            self.send(contents, to);
            self.emit(EffectKind::Send { target: spot.target, to: marks::shown(to).into_owned() });
        }
    }

    /// Sends a file or a folder. `exclusion` is as for [`Self::note_swept`].
    pub fn send_tree(
        &mut self,
        root: &str,
        to: &str,
        excluded: &dyn Fn(&Path) -> bool,
        exclusion: Option<&str>,
    ) {
        if root == "-" {
            return self.send_file(root, to);
        }
        // A file that is named may be excluded too.
        self.untraced(|machine| machine.send_file(root, to));
        let traced = self.marks_below(root, excluded);
        self.trace_sent(&traced, to);
        let found = self.credentials_below(root, &|_| true, excluded);
        match exclusion {
            Some(exclusion) => self.note_swept(found, exclusion),
            None => {
                for path in found {
                    self.emit(EffectKind::Send {
                        target: Target::at(path),
                        to: marks::shown(to).into_owned(),
                    });
                }
            }
        }
    }

    /// Records the files that a folder brings along. `option` has `{}` for a name to leave out.
    pub fn note_swept(&mut self, files: Vec<PathBuf>, option: &str) {
        let pattern = |path: &PathBuf| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            if name.starts_with(".env.") { ".env*".to_owned() } else { name.into_owned() }
        };
        let mut names: std::collections::BTreeSet<String> = files.iter().map(pattern).collect();
        if names.contains(".env*") {
            names.remove(".env");
        }
        let word = |name: &String| {
            option.replace(
                "{}",
                &if option.contains(['\'', '`']) {
                    name.clone()
                } else {
                    crate::shell::quote(name)
                },
            )
        };
        let mut words = Vec::from_iter(names.iter().take(MOST_EXCLUSIONS).map(word));
        words.dedup();
        let exclusion = words.join(" ");
        for path in files {
            let reading = Reading::Swept { exclusion: exclusion.clone() };
            self.emit(EffectKind::Read { target: Target::at(path), reading });
        }
    }
}
