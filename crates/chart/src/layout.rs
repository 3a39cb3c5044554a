//! The bytes of a chart: a row for each file, and what lets a query find files without opening them.

use std::ops::{Deref, Range};
use std::path::Path;

use bytemuck::{Pod, Zeroable, cast_slice};
use jackstay_syntax::facts::Facts;
use jackstay_syntax::outline::Problem;
use jackstay_syntax::sections;

pub(crate) enum Bytes {
    Mapped(memmap2::Mmap),
    /// In words, so that records in it are aligned.
    Owned(Vec<u64>),
}

impl Bytes {
    #[allow(
        unsafe_code,
        reason = "a query touches little of a large file, and must not read the rest"
    )]
    pub fn map(file: &std::fs::File) -> std::io::Result<Self> {
        // SAFETY: our files are only ever appended to or replaced, so mapped bytes do not change.
        unsafe { memmap2::Mmap::map(file) }.map(Self::Mapped)
    }

    pub fn map_path(path: &Path) -> Option<Self> {
        Self::map(&std::fs::File::open(path).ok()?).ok()
    }

    pub fn owned(bytes: &[u8]) -> Self {
        Self::Owned(bytemuck::pod_collect_to_vec(bytes))
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(bytes) => bytes,
            Self::Owned(words) => cast_slice(words),
        }
    }
}

/// A file's bytes as git names them, and how they are parsed.
pub(crate) type Key = [u8; 24];

/// Where some facts are: in the pack, or past [`Self::UNSTORED`] in the chart's own memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    pub start: u64,
    pub length: u64,
}

impl Place {
    pub const UNSTORED: u64 = 1 << 62;

    pub fn range(self) -> Range<usize> {
        let start = self.start % Self::UNSTORED;
        start as usize..start.saturating_add(self.length) as usize
    }
}

#[derive(Debug, Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Row {
    pub key: Key,
    /// For a file with a syntax error, its last good facts.
    pub facts: Place,
    /// Of its times, size and inode. Zero if they cannot be relied on.
    pub stamp: u64,
    /// Its part in the snapshot id.
    pub digest: u64,
    pub path: [u32; 2],
    pub filter: [u32; 2],
    pub announced: [u32; 2],
}

/// A key that a file announces.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Announcement {
    pub key: u64,
    pub file: u64,
}

pub(crate) fn range([start, end]: [u32; 2]) -> Range<usize> {
    start as usize..end as usize
}

/// One file of a chart that is being put together.
#[derive(Clone, Default)]
pub(crate) struct Draft<'a> {
    pub path: &'a str,
    pub row: Row,
    pub problem: Option<Problem>,
    pub filter: &'a [u64],
    pub announced: &'a [u64],
}

impl<'a> Draft<'a> {
    pub fn with_facts(self, place: Place, facts: &Facts<'a>) -> Self {
        let row = Row { facts: place, digest: facts.digest(), ..self.row };
        Self { row, filter: facts.name_filter, announced: facts.announced, ..self }
    }
}

/// `pack` names the pack that the places are in.
pub(crate) fn write(pack: u64, mut files: Vec<Draft>) -> Vec<u8> {
    // Most are in order already, which the stable sort makes use of.
    files.sort_by_key(|file| file.path);
    let total = |length: fn(&Draft) -> usize| files.iter().map(length).sum();
    let mut paths = Vec::with_capacity(total(|it| it.path.len()));
    let mut words = Vec::with_capacity(total(|it| it.filter.len() + it.announced.len()));
    let (mut announcements, mut problems) = (Vec::new(), Vec::new());
    fn append<T: Copy>(all: &mut Vec<T>, more: &[T]) -> [u32; 2] {
        all.extend_from_slice(more);
        [all.len() - more.len(), all.len()].map(|place| place as u32)
    }
    let mut rows = Vec::with_capacity(files.len());
    for (file, Draft { path, mut row, problem, filter, announced }) in (0_u32..).zip(files) {
        announcements
            .extend(announced.iter().map(|key| Announcement { key: *key, file: file.into() }));
        if let Some(problem) = problem {
            // Neither its line nor its last good facts: those depend on formatting and on history.
            let message = if let Problem::Syntax { message, .. } = &problem {
                message
            } else {
                problem.name()
            };
            row.digest = jackstay_syntax::facts::hash_of(message);
            problems.push((file, problem));
        }
        let path = append(&mut paths, path.as_bytes());
        rows.push(Row {
            path,
            filter: append(&mut words, filter),
            announced: append(&mut words, announced),
            ..row
        });
    }
    announcements.sort_unstable();
    let problems = postcard::to_stdvec(&problems).unwrap_or_default();
    sections::join(&[
        &pack.to_le_bytes(),
        cast_slice(&rows),
        &paths,
        cast_slice(&words),
        cast_slice(&announcements),
        &problems,
    ])
}
