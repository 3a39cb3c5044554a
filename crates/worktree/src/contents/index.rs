//! Where each content lies: the `.index` files of a store, each a run of ids with their places.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::ContentId;

/// A hook asks after a file or two, and a table of all costs as much as this many searches.
const SEARCHES_WORTH_A_TABLE: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Place {
    pub frame_start: u64,
    pub frame_length: u64,
    /// Within the frame once it is unpacked.
    pub start: u64,
    pub length: u64,
    /// Its part of the frame's length.
    pub share: u64,
}

#[derive(Default)]
pub(super) struct Index {
    /// The bytes of each segment's file. A later copy of a content takes the place of an earlier one.
    segments: BTreeMap<u32, Vec<u8>>,
    searches: usize,
    table: Option<HashMap<ContentId, (u32, Place)>>,
}

/// The record that `bytes` start with, and what follows it.
fn first_record(bytes: &[u8]) -> Option<(ContentId, Place, &[u8])> {
    let (id, rest) = bytes.split_first_chunk()?;
    let (place, rest) = postcard::take_from_bytes(rest).ok()?;
    Some((ContentId(*id), place, rest))
}

fn records(bytes: &[u8]) -> impl Iterator<Item = (ContentId, Place, &[u8])> {
    std::iter::successors(first_record(bytes), |(.., rest)| first_record(rest))
}

impl Index {
    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut index = Self::default();
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if let Some(segment) =
                name.to_str().and_then(|it| it.strip_suffix(".index")?.parse().ok())
            {
                index.segments.insert(segment, fs::read(entry.path())?);
            }
        }
        Ok(index)
    }

    /// Its segment, and its place there.
    pub fn find(&mut self, id: ContentId) -> Option<(u32, Place)> {
        self.searches += 1;
        if self.table.is_some() || self.searches > SEARCHES_WORTH_A_TABLE {
            return self.all().get(&id).copied();
        }
        self.segments.iter().rev().find_map(|(segment, bytes)| {
            let (_, place, _) = first_record(&bytes[memchr::memmem::find(bytes, &id.0)?..])?;
            Some((*segment, place))
        })
    }

    pub fn all(&mut self) -> &HashMap<ContentId, (u32, Place)> {
        self.table.get_or_insert_with(|| {
            let all = self.segments.iter().flat_map(|(segment, bytes)| {
                records(bytes).map(|(id, place, _)| (id, (*segment, place)))
            });
            all.collect()
        })
    }

    pub fn segments(&self) -> impl DoubleEndedIterator<Item = u32> {
        self.segments.keys().copied()
    }

    /// Makes it the one that is added to, if it is later than all others.
    pub fn begin(&mut self, segment: u32) {
        self.segments.entry(segment).or_default();
    }

    pub fn remove(&mut self, segment: u32) {
        self.segments.remove(&segment);
        self.table.iter_mut().for_each(|table| table.retain(|_, (home, _)| *home != segment));
    }

    /// `write` gets the length to cut the segment's file to, and the bytes to append to it.
    pub fn add(
        &mut self,
        segment: u32,
        placed: &[(ContentId, Place)],
        write: impl FnOnce(u64, &[u8]) -> io::Result<()>,
    ) -> io::Result<()> {
        let new = placed.iter().try_fold(Vec::new(), |all, it| postcard::to_extend(it, all));
        let (new, bytes) =
            (new.map_err(io::Error::other)?, self.segments.entry(segment).or_default());
        // A record that a kill cut short would spoil all that follow it.
        let whole = records(bytes).last().map_or(0, |(.., rest)| bytes.len() - rest.len());
        write(whole as u64, &new)?;
        bytes.splice(whole.., new);
        if let Some(table) = &mut self.table {
            table.extend(placed.iter().map(|(id, place)| (*id, (segment, *place))));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn record(number: u64) -> (ContentId, Place) {
        let place =
            Place { frame_start: number << 9, frame_length: 9, start: 0, length: 1, share: 1 };
        (ContentId::of(&number.to_le_bytes()), place)
    }

    #[test]
    fn a_search_and_the_table_agree_after_a_record_was_cut_short() {
        let mut index = Index::default();
        index.add(0, &[record(1), record(2), record(3)], |_, _| Ok(())).unwrap();
        let length = index.segments[&0].len();
        index.segments.get_mut(&0).unwrap().pop();
        assert_eq!(index.find(record(3).0), None);

        let cuts_it_off = |kept, _: &[u8]| {
            assert_eq!(kept as usize, length / 3 * 2);
            Ok(())
        };
        index.add(0, &[record(4)], cuts_it_off).unwrap();
        index.add(1, &[record(1)], |_, _| Ok(())).unwrap();
        for _ in 0..SEARCHES_WORTH_A_TABLE {
            let homes = [1, 2, 3, 4].map(|it| index.find(record(it).0));
            let expected = |segment, number| Some((segment, record(number).1));
            assert_eq!(homes, [expected(1, 1), expected(0, 2), None, expected(0, 4)]);
        }
        assert!(index.table.is_some());
    }
}
