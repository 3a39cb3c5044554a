//! The files of one tree, with their facts.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use jackstay_syntax::facts::{DefId, Definition, Facts, hash_of, may_name};
use jackstay_syntax::outline::{Dialect, Problem, outline};
use jackstay_syntax::sections::{self, records};
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use crate::layout::{self, Announcement, Bytes, Draft, Key, Place, Row, range};

/// A file's place in one chart, whose files are in order of their paths.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A definition in one chart.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Def {
    pub file: FileId,
    pub id: DefId,
}

pub struct Chart {
    layout: Bytes,
    /// Where each section lies in the layout.
    sections: [Range<usize>; 6],
    paths: String,
    problems: Vec<(u32, Problem)>,
    pack: Bytes,
    unstored: Bytes,
    /// Whose facts have been held to their checksum.
    checked: Vec<AtomicBool>,
    /// Set when some facts prove damaged. The store that gave the chart shares it.
    is_damaged: Arc<AtomicBool>,
}

impl Chart {
    /// None if `layout` is damaged.
    pub(crate) fn new(layout: Bytes, pack: Bytes, unstored: Bytes) -> Option<Self> {
        let parts @ [_, rows, paths, _, _, problems] =
            sections::split(&layout).filter(|_| sections::is_intact(&layout))?;
        let offset = |part: &[u8]| part.as_ptr().addr() - layout.as_ptr().addr();
        Some(Self {
            sections: parts.map(|part| offset(part)..offset(part) + part.len()),
            paths: str::from_utf8(paths).ok()?.to_owned(),
            problems: postcard::from_bytes(problems).ok()?,
            checked: records::<Row>(rows).iter().map(|_| false.into()).collect(),
            is_damaged: Arc::default(),
            layout,
            pack,
            unstored,
        })
    }

    /// Of these files alone, with nothing stored. Those of no known language are left out.
    pub fn of_sources<'s>(sources: impl IntoIterator<Item = (&'s str, &'s str)>) -> Self {
        let parse = |(path, text): (&'s str, &'s str)| {
            let mut key = Key::default();
            key[..16].copy_from_slice(&xxh3_128(text.as_bytes()).to_le_bytes());
            Some((path, key, outline(Dialect::of(path.as_bytes())?, text.as_bytes())))
        };
        let parsed: Vec<_> = sources.into_iter().filter_map(parse).collect();
        let unstored = Bytes::owned(&Vec::from_iter(
            parsed.iter().flat_map(|(.., facts)| facts.iter().flatten().copied()),
        ));
        let mut start = Place::UNSTORED;
        let draft = |(path, key, facts): &(&'s str, Key, Result<Vec<u8>, Problem>)| {
            let place = Place { start, length: facts.as_ref().map_or(0, |it| it.len() as u64) };
            start += place.length;
            let (row, problem) =
                (Row { key: *key, ..Row::default() }, facts.as_ref().err().cloned());
            let draft = Draft { path, row, problem, ..Draft::default() };
            draft.with_facts(place, &Facts::new(&unstored[place.range()]))
        };
        let layout = Bytes::owned(&layout::write(0, parsed.iter().map(draft).collect()));
        Self::new(layout, Bytes::owned(&[]), unstored).unwrap_or_else(|| Self::of_sources([]))
    }

    fn section<T: bytemuck::Pod>(&self, number: usize) -> &[T] {
        records(&self.layout[self.sections[number].clone()])
    }

    pub(crate) fn pack_id(&self) -> u64 {
        self.section(0).first().copied().unwrap_or_default()
    }

    pub(crate) fn rows(&self) -> &[Row] {
        self.section(1)
    }

    /// Whether all its facts are in the pack, and none in its own memory.
    pub(crate) fn is_stored(&self) -> bool {
        self.rows().iter().all(|it| it.facts.start < Place::UNSTORED)
    }

    pub(crate) fn layout(&self) -> &[u8] {
        &self.layout
    }

    pub(crate) fn draft(&self, file: FileId) -> Draft<'_> {
        let row = self.rows()[file.0 as usize];
        let [filter, announced] =
            [row.filter, row.announced].map(|it| &self.section::<u64>(3)[range(it)]);
        Draft {
            path: self.path(file),
            row,
            problem: self.problem(file).cloned(),
            filter,
            announced,
        }
    }

    pub(crate) fn reporting_to(self, is_damaged: &Arc<AtomicBool>) -> Self {
        Self { is_damaged: Arc::clone(is_damaged), ..self }
    }

    pub fn files(
        &self,
    ) -> impl DoubleEndedIterator<Item = FileId> + ExactSizeIterator + Clone + use<> {
        (0..self.checked.len() as u32).map(FileId)
    }

    /// From the top of the tree, with `/` between names.
    pub fn path(&self, file: FileId) -> &str {
        self.rows().get(file.0 as usize).map_or("", |row| &self.paths[range(row.path)])
    }

    pub fn dialect(&self, file: FileId) -> Dialect {
        Dialect::of(self.path(file).as_bytes()).unwrap_or(Dialect::Manifest)
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        let found = self.rows().binary_search_by(|row| self.paths[range(row.path)].cmp(path));
        found.ok().map(|at| FileId(at as u32))
    }

    /// [`Self::file_at`] for many paths that come mostly in order.
    pub(crate) fn finder(&self) -> impl FnMut(&str) -> Option<FileId> {
        let (rows, mut next) = (self.rows(), 0);
        move |path| {
            let is_next = rows.get(next).is_some_and(|row| &self.paths[range(row.path)] == path);
            let file = if is_next { FileId(next as u32) } else { self.file_at(path)? };
            next = file.0 as usize + 1;
            Some(file)
        }
    }

    /// Those whose path starts with `prefix`.
    pub fn files_below(
        &self,
        prefix: &str,
    ) -> impl DoubleEndedIterator<Item = FileId> + ExactSizeIterator + use<> {
        let (rows, path) = (self.rows(), |row: &Row| &self.paths[range(row.path)]);
        let start = rows.partition_point(|row| path(row) < prefix);
        let length = rows[start..].partition_point(|row| path(row).starts_with(prefix));
        (start as u32..(start + length) as u32).map(FileId)
    }

    /// Every file that defines or refers to `name`, and a few others. It looks at each file's filter.
    pub fn files_naming(&self, name: &str) -> impl Iterator<Item = FileId> + use<'_> {
        let (name, words) = (hash_of(name), self.section::<u64>(3));
        let naming = self
            .files()
            .zip(self.rows())
            .filter(move |(_, row)| may_name(&words[range(row.filter)], name));
        naming.map(|(file, _)| file)
    }

    /// Whether any file defines or refers to `name`.
    pub fn has_name(&self, name: &str) -> bool {
        self.files_naming(name).any(|it| self.facts(it).name_id(name).is_some())
    }

    /// False only if the file neither defines nor refers to `name`.
    pub fn may_name(&self, file: FileId, name: &str) -> bool {
        let row = self.rows().get(file.0 as usize);
        row.is_some_and(|row| may_name(&self.section::<u64>(3)[range(row.filter)], hash_of(name)))
    }

    pub fn definitions_named(&self, name: &str) -> Vec<Def> {
        let in_file = |file: FileId| {
            let facts = self.facts(file);
            let named = facts
                .name_id(name)
                .into_iter()
                .flat_map(move |name| facts.ids().filter(move |(_, it)| it.name == name));
            named.map(move |(id, _)| Def { file, id })
        };
        self.files_naming(name).flat_map(in_file).collect()
    }

    pub fn files_announcing(&self, key: &str) -> impl Iterator<Item = FileId> + use<'_> {
        let (key, all) = (hash_of(key), self.section::<Announcement>(4));
        let later = &all[all.partition_point(|it| it.key < key)..];
        later.iter().take_while(move |it| it.key == key).map(|it| FileId(it.file as u32))
    }

    /// Empty for a file that was skipped. For one with a syntax error, its last good facts if it has any.
    pub fn facts(&self, file: FileId) -> Facts<'_> {
        let (Some(row), Some(checked)) =
            (self.rows().get(file.0 as usize), self.checked.get(file.0 as usize))
        else {
            return Facts::default();
        };
        let all = if row.facts.start < Place::UNSTORED { &self.pack } else { &self.unstored };
        let bytes = all.get(row.facts.range()).unwrap_or_default();
        if row.facts.length > 0 && !checked.load(Relaxed) {
            if !sections::is_intact(bytes) {
                self.is_damaged.store(true, Relaxed);
                return Facts::default();
            }
            checked.store(true, Relaxed);
        }
        Facts::new(bytes)
    }

    pub fn definition(&self, def: Def) -> Option<&Definition> {
        self.facts(def.file).definition(def.id)
    }

    /// The text of `Cargo.toml`, `package.json` or the like.
    pub fn manifest(&self, file: FileId) -> Option<&str> {
        self.facts(file).root().filter(|_| self.dialect(file) == Dialect::Manifest)
    }

    pub fn problem(&self, file: FileId) -> Option<&Problem> {
        let found = self.problems.binary_search_by_key(&file.0, |(file, _)| *file);
        found.ok().map(|at| &self.problems[at].1)
    }

    pub fn problems(&self) -> impl Iterator<Item = (FileId, &Problem)> {
        self.problems.iter().map(|(file, problem)| (FileId(*file), problem))
    }

    /// Whether the file has the same bytes as `theirs` has in `other`.
    pub fn has_same_bytes(&self, file: FileId, other: &Self, theirs: FileId) -> bool {
        let key = |chart: &Self, file: FileId| chart.rows().get(file.0 as usize).map(|row| row.key);
        key(self, file) == key(other, theirs)
    }

    /// The files of each chart that the other does not have with the same bytes, in order.
    pub fn files_unlike(&self, other: &Self) -> [Vec<FileId>; 2] {
        let (mut ours, mut theirs) = (self.files().peekable(), other.files().peekable());
        let mut found = [Vec::new(), Vec::new()];
        while let Some((&a, &b)) = ours.peek().zip(theirs.peek()) {
            let order = self.path(a).cmp(other.path(b));
            let differs = order.is_ne() || !self.has_same_bytes(a, other, b);
            found[0].extend(ours.next_if(|_| order.is_le()).filter(|_| differs));
            found[1].extend(theirs.next_if(|_| order.is_ge()).filter(|_| differs));
        }
        found[0].extend(ours);
        found[1].extend(theirs);
        found
    }

    /// The same for the same code, wherever it is and however it is formatted.
    pub fn snapshot(&self) -> String {
        let mut hasher = Xxh3::new();
        for row in self.rows() {
            hasher.update(self.paths[range(row.path)].as_bytes());
            hasher.update(&[0]);
            hasher.update(&row.digest.to_le_bytes());
        }
        format!("{:016x}", hasher.digest())
    }
}
