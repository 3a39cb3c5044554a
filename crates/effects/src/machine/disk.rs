//! The disk as the call would leave it: the real files under a layer of the call's own changes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use super::Stream;

/// The kernel gives up after as many.
const MOST_LINKS: usize = 40;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Missing,
    File,
    Dir,
    Link,
    /// A device, pipe or socket, which we never open.
    Special,
}

#[derive(Clone)]
pub enum Node {
    File(Stream),
    /// A new, empty folder.
    Dir,
    Link(PathBuf),
    Gone,
    /// Whatever is really on disk at that other path.
    Mirror(PathBuf),
}

#[derive(Default)]
pub struct Disk {
    /// A folder whose path is known to be resolved, so that most paths need few lookups.
    project: PathBuf,
    changes: BTreeMap<PathBuf, Node>,
    real_kinds: HashMap<PathBuf, Kind>,
    real_names: HashMap<PathBuf, OsString>,
}

impl Disk {
    pub fn around(project: &Path) -> Self {
        Self { project: project.to_owned(), ..Self::default() }
    }

    /// What stands at `path`, which must already be resolved.
    pub fn node(&self, path: &Path) -> Node {
        let changed = path.ancestors().find_map(|above| Some((above, self.changes.get(above)?)));
        match changed {
            None => Node::Mirror(path.to_owned()),
            Some((above, node)) if above == path => node.clone(),
            Some((above, Node::Mirror(source))) => {
                Node::Mirror(source.join(path.strip_prefix(above).unwrap_or(path)))
            }
            Some(_) => Node::Gone,
        }
    }

    pub fn is_changed(&self, path: &Path) -> bool {
        self.changes.contains_key(path)
    }

    pub fn kind(&mut self, path: &Path) -> Kind {
        match self.node(path) {
            Node::File(_) => Kind::File,
            Node::Dir => Kind::Dir,
            Node::Link(_) => Kind::Link,
            Node::Gone => Kind::Missing,
            Node::Mirror(real) => *self.real_kinds.entry(real).or_insert_with_key(|real| {
                fs::symlink_metadata(real).map_or(Kind::Missing, |it| kind_of(it.file_type()))
            }),
        }
    }

    pub fn contents(&mut self, path: &Path) -> Option<Stream> {
        match (self.kind(path), self.node(path)) {
            (_, Node::File(contents)) => Some(contents),
            (Kind::File, Node::Mirror(real)) => Some(Stream::of_file(real)),
            _ => None,
        }
    }

    /// The names in a folder, in order.
    pub fn names(&mut self, dir: &Path) -> Vec<OsString> {
        let mut names = BTreeSet::new();
        if let Node::Mirror(real) = self.node(dir) {
            for entry in fs::read_dir(real).into_iter().flatten().flatten() {
                if let Ok(file_type) = entry.file_type() {
                    self.real_kinds.insert(entry.path(), kind_of(file_type));
                }
                names.insert(entry.file_name());
            }
        }
        for (path, node) in self.changes_below(dir).filter(|(path, _)| path.parent() == Some(dir)) {
            let name = path.file_name().unwrap_or_default().to_owned();
            if matches!(node, Node::Gone) {
                names.remove(&name)
            } else {
                names.insert(name)
            };
        }
        names.into_iter().collect()
    }

    pub fn changes_below<'a>(
        &'a self,
        dir: &'a Path,
    ) -> impl Iterator<Item = (&'a PathBuf, &'a Node)> {
        self.changes.range(dir.to_owned()..).take_while(move |(path, _)| path.starts_with(dir))
    }

    pub fn put(&mut self, path: &Path, node: Node) {
        let covered: Vec<PathBuf> = self.changes_below(path).map(|(it, _)| it.clone()).collect();
        for below in covered {
            self.changes.remove(&below);
        }
        let missing_parents: Vec<&Path> = path
            .ancestors()
            .skip(1)
            .take_while(|above| self.kind(above) == Kind::Missing)
            .collect();
        if !matches!(node, Node::Gone) {
            self.changes.extend(missing_parents.into_iter().map(|it| (it.to_owned(), Node::Dir)));
        }
        self.changes.insert(path.to_owned(), node);
    }

    /// Copies `from`, and gives the number of changes that came along.
    pub fn copy(&mut self, from: &Path, to: &Path) -> usize {
        let below: Vec<(PathBuf, Node)> = self
            .changes_below(from)
            .filter(|(path, _)| *path != from)
            .map(|(path, node)| (to.join(path.strip_prefix(from).unwrap_or(path)), node.clone()))
            .collect();
        self.put(to, self.node(from));
        let count = below.len();
        self.changes.extend(below);
        count
    }

    /// Follows links and `..` as the kernel would, and spells each name as the disk does.
    pub fn resolve(&mut self, path: &Path, follow_last: bool) -> PathBuf {
        let is_intact = || !self.project.ancestors().any(|it| self.is_changed(it));
        let (mut resolved, rest) = match path.strip_prefix(&self.project) {
            Ok(rest) if is_intact() => (self.project.clone(), rest),
            _ => (PathBuf::from("/"), path),
        };
        let mut pending: Vec<OsString> = reversed_names(rest).collect();
        let mut links = 0;
        while let Some(name) = pending.pop() {
            if name == ".." {
                resolved.pop();
                continue;
            }
            resolved.push(name);
            let kind = self.kind(&resolved);
            if kind != Kind::Missing {
                self.correct_case(&mut resolved);
            }
            let follows = kind == Kind::Link && (follow_last || !pending.is_empty());
            if follows
                && links < MOST_LINKS
                && let Some(target) = self.link_target(&resolved)
            {
                links += 1;
                resolved.pop();
                if target.is_absolute() {
                    resolved = PathBuf::from("/");
                }
                pending.extend(reversed_names(&target));
            }
        }
        resolved
    }

    fn link_target(&self, link: &Path) -> Option<PathBuf> {
        match self.node(link) {
            Node::Link(target) => Some(target),
            // These links would describe the hook's process, not the agent's.
            Node::Mirror(real) if real.starts_with("/proc") || real.starts_with("/dev") => None,
            Node::Mirror(real) => fs::read_link(real).ok(),
            _ => None,
        }
    }

    fn correct_case(&mut self, path: &mut PathBuf) {
        if !self.real_names.contains_key(path) {
            let name = path.file_name().unwrap_or_default().to_owned();
            self.real_names.insert(path.clone(), name_on_disk(path).unwrap_or(name));
        }
        if let Some(name) = self.real_names.get(path) {
            path.set_file_name(name);
        }
    }
}

fn kind_of(file_type: fs::FileType) -> Kind {
    match () {
        () if file_type.is_file() => Kind::File,
        () if file_type.is_dir() => Kind::Dir,
        () if file_type.is_symlink() => Kind::Link,
        () => Kind::Special,
    }
}

fn reversed_names(path: &Path) -> impl Iterator<Item = OsString> {
    path.components()
        .rev()
        .filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir))
        .map(|part| part.as_os_str().to_owned())
}

/// The folder is only listed if the name is also there in the opposite case. Inode numbers would
/// not do: some file systems give each spelling its own.
fn name_on_disk(path: &Path) -> Option<OsString> {
    let name = path.file_name()?.to_str()?;
    let lower = name.to_lowercase();
    let opposite = if lower == name { name.to_uppercase() } else { lower.clone() };
    if opposite == name || path.with_file_name(opposite).symlink_metadata().is_err() {
        return None;
    }
    let names = fs::read_dir(path.parent()?).ok()?.flatten().map(|entry| entry.file_name());
    closest_spelling(name, names)
}

fn closest_spelling(name: &str, names: impl Iterator<Item = OsString>) -> Option<OsString> {
    let lower = name.to_lowercase();
    names.filter(|it| it.to_string_lossy().to_lowercase() == lower).min_by_key(|it| it != name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_is_respelt_only_if_the_folder_lacks_it_as_written() {
        let among = |name, names: &[&str]| closest_spelling(name, names.iter().map(OsString::from));
        assert_eq!(among("app", &["lib", "App"]), Some("App".into()));
        assert_eq!(among("app", &["APP", "app"]), Some("app".into()));
        assert_eq!(among("app", &["lib"]), None);
    }
}
