//! The files of a worktree as they were last seen.

use std::ffi::OsStr;
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rustix::fs::{FileType, Stat};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::ContentId;

/// A path below the top of a worktree. It need not be text.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TreePath(pub(crate) Vec<u8>);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub kind: Kind,
    /// The permission bits.
    pub mode: u32,
    pub size: u64,
    /// A file's bytes or a link's target. For an unsaved file it only tells versions apart.
    pub content: ContentId,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    File,
    Link,
    Folder,
    /// A file that is too large or cannot be read.
    Unsaved,
}

/// What `lstat` says of a file. While it stays the same, so does the file.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub mode: u32,
    pub size: u64,
    pub inode: u64,
    /// Nanoseconds since the Unix epoch.
    #[serde(with = "postcard::fixint::le")]
    pub modified: i64,
    #[serde(with = "postcard::fixint::le")]
    pub changed: i64,
    /// For a folder: its last listing passed over a name, such as an ignored one.
    pub has_others: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Node {
    pub path: TreePath,
    pub entry: Entry,
    pub stamp: Stamp,
}

/// Sorted by folder and then by name, so that the nodes of one folder lie together.
#[derive(Default, Serialize, Deserialize)]
pub struct Tree(Vec<Node>);

impl TreePath {
    /// None unless `path` is `root` or lies plainly below it.
    pub fn below(root: &Path, path: &Path) -> Option<Self> {
        let names = path
            .strip_prefix(root)
            .ok()?
            .iter()
            .map(|name| (name != "..").then(|| name.as_bytes()));
        Some(Self(names.collect::<Option<Vec<_>>>()?.join(&b'/')))
    }

    pub fn as_path(&self) -> &Path {
        Path::new(OsStr::from_bytes(&self.0))
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Whether this is `other`, or a folder above it.
    pub fn holds(&self, other: &Self) -> bool {
        other.as_path().starts_with(self.as_path())
    }

    pub(crate) fn split(&self) -> (&[u8], &[u8]) {
        match self.0.iter().rposition(|byte| *byte == b'/') {
            Some(slash) => (&self.0[..slash], &self.0[slash + 1..]),
            None => (&[], &self.0),
        }
    }

    pub(crate) fn child(&self, name: &[u8]) -> Self {
        Self(if self.0.is_empty() { name.to_vec() } else { [&self.0, name].join(&b'/') })
    }
}

impl fmt::Display for TreePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_path().display().fmt(formatter)
    }
}

/// In JSON it is a string, or an array of bytes if it is not UTF-8.
impl Serialize for TreePath {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match to.is_human_readable().then(|| str::from_utf8(&self.0)) {
            Some(Ok(text)) => to.serialize_str(text),
            _ => to.serialize_bytes(&self.0),
        }
    }
}

impl JsonSchema for TreePath {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "TreePath".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "description": "A path below the top of a worktree, as its bytes if it is not UTF-8.",
            "anyOf": [
                { "title": "Text", "type": "string" },
                { "title": "Bytes", "type": "array", "items": generator.subschema_for::<u8>() },
            ],
        })
    }
}

impl<'de> Deserialize<'de> for TreePath {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        // Our binary forms are caches with a checksum, which a hook has no time to check further.
        let is_text = from.is_human_readable();
        let path: Vec<u8> = serde_bytes::deserialize(from)?;
        let mut names = path.split(|byte| *byte == b'/');
        if is_text && !path.is_empty() && names.any(|name| name.is_empty() || name == b"..") {
            return Err(serde::de::Error::custom("a path leads out of the worktree"));
        }
        Ok(Self(path))
    }
}

impl Stamp {
    #[allow(clippy::unnecessary_cast, reason = "the types differ between platforms")]
    pub(crate) fn of(stat: &Stat) -> Self {
        let time = |seconds: i64, nanoseconds: i64| {
            seconds.saturating_mul(1_000_000_000).saturating_add(nanoseconds)
        };
        Self {
            mode: stat.st_mode as u32,
            size: stat.st_size as u64,
            inode: stat.st_ino as u64,
            modified: time(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: time(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
            has_others: false,
        }
    }

    pub fn at(path: &Path) -> Option<Self> {
        rustix::fs::lstat(path).ok().map(|stat| Self::of(&stat))
    }

    /// No file that changes from now on gets an earlier time than this.
    pub fn clock() -> i64 {
        /// Files are stamped by a clock that may be this far behind ours.
        const SLACK_NANOSECONDS: i64 = 12_000_000;
        let since_epoch = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        since_epoch.as_nanos() as i64 - SLACK_NANOSECONDS
    }

    /// Spoilt if it is too recent to be relied on.
    pub fn settled_at(path: &Path) -> Option<Self> {
        let now = Self::clock();
        Self::at(path).map(|stamp| stamp.unless_after(now))
    }

    /// False if the file could change again and keep it: if it changed within the tick of the
    /// clock in which `time` lies, or later.
    pub fn is_settled_by(self, time: i64) -> bool {
        const SECOND: i64 = 1_000_000_000;
        let tick = if self.changed % SECOND == 0 { 2 * SECOND } else { 0 };
        self.changed < time - tick
    }

    /// Spoils it unless it [is settled by](Self::is_settled_by) `time`.
    pub fn unless_after(self, time: i64) -> Self {
        if self.is_settled_by(time) { self } else { Self { changed: 0, ..self } }
    }

    /// None for a socket, a pipe or a device.
    pub fn kind(&self) -> Option<Kind> {
        match FileType::from_raw_mode(self.mode as _) {
            FileType::RegularFile => Some(Kind::File),
            FileType::Symlink => Some(Kind::Link),
            FileType::Directory => Some(Kind::Folder),
            _ => None,
        }
    }
}

impl Tree {
    pub fn get(&self, path: &TreePath) -> Option<&Node> {
        self.position(path).map(|at| &self.0[at])
    }

    pub fn nodes(&self) -> &[Node] {
        &self.0
    }

    pub(crate) fn children(&self, folder: &TreePath) -> &[Node] {
        let rest = &self.0[self.0.partition_point(|node| node.path.split().0 < &folder.0[..])..];
        &rest[..rest.iter().take_while(|node| node.path.split().0 == folder.0).count()]
    }

    /// Sets each path, or removes it. No path may come twice.
    pub fn update(
        &mut self,
        changes: impl IntoIterator<Item = (TreePath, Option<(Entry, Stamp)>)>,
    ) {
        let (mut added, mut removed) = (Vec::new(), Vec::new());
        for (path, found) in changes {
            match (self.position(&path), found) {
                (Some(at), Some((entry, stamp))) => self.0[at] = Node { path, entry, stamp },
                (None, Some((entry, stamp))) => added.push(Node { path, entry, stamp }),
                (at, None) => removed.extend(at),
            }
        }
        removed.sort_unstable();
        let mut positions = 0..;
        if !removed.is_empty() {
            self.0
                .retain(|_| positions.next().is_some_and(|at| removed.binary_search(&at).is_err()));
        }
        if !added.is_empty() {
            self.0.append(&mut added);
            self.0.sort_by(|a, b| a.path.split().cmp(&b.path.split()));
        }
    }

    fn position(&self, path: &TreePath) -> Option<usize> {
        let key = path.split();
        self.0.binary_search_by(|node| node.path.split().cmp(&key)).ok()
    }
}
