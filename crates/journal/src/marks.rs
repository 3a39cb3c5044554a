//! A run's marks: a table from keys to numbers that only grow, in which a look-up is one small read.
//!
//! The file is a header, a set of 16-bit flags, and slots that are probed in order. Writers take
//! turns, and one that finds the table half full replaces the file. Readers need no lock.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use jackstay_model::AgentId;
use jackstay_worktree::{Site, write_private};

use crate::layout::{open_private, run_name};

pub(crate) const FOLDER: &str = "marks/v1";

const FLAGS_AT: usize = 16;
const SLOTS_AT: usize = FLAGS_AT + (1 << 16) / 8;
const SLOT_BYTES: usize = 16;
const FEWEST_SLOTS: usize = 256;
const SLOTS_AT_ONCE: usize = 8;

/// Writing one slot costs about as much as copying this many.
const SLOTS_PER_WRITE: usize = 64;

pub struct Marks {
    path: PathBuf,
    file: File,
    /// The header and the flags: the caller's label, the number of slots in use, and then the bits.
    head: Vec<u8>,
    slots: usize,
}

fn number(bytes: &[u8]) -> u64 {
    bytes.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// Zero is for a slot that is free.
fn stored(key: u64) -> u64 {
    key.max(1)
}

impl Marks {
    /// Those of `agent`'s whole session. It fails if they could not be added to.
    pub fn open(agent: &AgentId, site: &Site) -> io::Result<Self> {
        let open_in =
            |state: io::Result<PathBuf>| Self::at(state?.join(FOLDER).join(run_name(agent)));
        open_in(site.state_dir())
            .or_else(|cause| open_in(site.fallback_state_dir()).map_err(|_| cause))
    }

    fn at(path: PathBuf) -> io::Result<Self> {
        let file = open_private(&path, File::options().read(true).write(true))?;
        let mut marks = Self { path, file, head: vec![0; SLOTS_AT], slots: 0 };
        marks.read_head()?;
        Ok(marks)
    }

    /// A file that is new or cut short has no slots, and so counts as empty.
    fn read_head(&mut self) -> io::Result<()> {
        let slots = (self.file.metadata()?.len() as usize).saturating_sub(SLOTS_AT) / SLOT_BYTES;
        self.slots = if slots.is_power_of_two() && slots >= FEWEST_SLOTS { slots } else { 0 };
        if self.slots > 0 { self.file.read_exact_at(&mut self.head, 0) } else { Ok(()) }
    }

    /// What was last given to [`Self::add`]; zero at first.
    pub fn label(&self) -> u64 {
        number(&self.head)
    }

    pub fn flags(&self) -> impl Iterator<Item = u16> {
        let words =
            self.head[FLAGS_AT..].as_chunks::<8>().0.iter().map(|it| u64::from_le_bytes(*it));
        words.enumerate().filter(|(_, word)| *word != 0).flat_map(|(at, word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| (at * 64 + bit) as u16)
        })
    }

    pub fn get(&self, key: u64) -> Option<u64> {
        self.find(stored(key)).ok()?.1
    }

    /// The slot that has `key` and its value, or else the free one where it belongs.
    fn find(&self, key: u64) -> io::Result<(usize, Option<u64>)> {
        let groups = self.slots / SLOTS_AT_ONCE;
        let mut bytes = [[0; SLOT_BYTES]; SLOTS_AT_ONCE];
        for probe in 0..groups {
            let first = (key as usize).wrapping_add(probe) % groups * SLOTS_AT_ONCE;
            self.file.read_exact_at(bytes.as_flattened_mut(), offset_of(first))?;
            if let Some(at) = bytes.iter().position(|slot| [0, key].contains(&number(slot))) {
                return Ok((
                    first + at,
                    (number(&bytes[at]) == key).then(|| number(&bytes[at][8..])),
                ));
            }
        }
        Err(ErrorKind::NotFound.into())
    }

    /// Raises each key to at least its value, and sets the flags and the label.
    pub fn add(&mut self, marks: &[(u64, u64)], flags: &[u16], label: u64) -> io::Result<()> {
        self.lock()?;
        for flag in flags {
            self.head[FLAGS_AT + usize::from(flag / 8)] |= 1 << (flag % 8);
        }
        self.head[..8].copy_from_slice(&label.to_le_bytes());
        let used = number(&self.head[8..]) as usize;
        let has_room = used.saturating_add(marks.len()) < self.slots / 2;
        let added = if has_room && marks.len() * SLOTS_PER_WRITE < self.slots {
            self.add_in_place(marks, used)
        } else {
            self.rewrite(marks)
        };
        self.file.unlock().and(added)?;
        *self = Self::at(self.path.clone())?;
        Ok(())
    }

    fn lock(&mut self) -> io::Result<()> {
        loop {
            self.file.lock()?;
            if self.file.metadata()?.nlink() > 0 {
                return self.read_head();
            }
            *self = Self::at(self.path.clone())?;
        }
    }

    fn add_in_place(&mut self, marks: &[(u64, u64)], mut used: usize) -> io::Result<()> {
        for &(key, value) in marks {
            let (slot, known) = self.find(stored(key))?;
            if known < Some(value) {
                self.file.write_all_at(&slot_of(stored(key), value), offset_of(slot))?;
                used += usize::from(known.is_none());
            }
        }
        self.head[8..FLAGS_AT].copy_from_slice(&(used as u64).to_le_bytes());
        self.file.write_all_at(&self.head, 0)
    }

    fn rewrite(&mut self, marks: &[(u64, u64)]) -> io::Result<()> {
        let mut old = vec![[0; SLOT_BYTES]; self.slots];
        self.file.read_exact_at(old.as_flattened_mut(), offset_of(0))?;
        let old =
            old.iter().map(|slot| (number(slot), number(&slot[8..]))).filter(|(key, _)| *key != 0);
        let mut all = HashMap::new();
        for (key, value) in old.chain(marks.iter().map(|(key, value)| (stored(*key), *value))) {
            all.entry(key)
                .and_modify(|known: &mut u64| *known = value.max(*known))
                .or_insert(value);
        }
        let mut slots =
            vec![[0; SLOT_BYTES]; (all.len() * 3).next_power_of_two().max(FEWEST_SLOTS)];
        let groups = slots.len() / SLOTS_AT_ONCE;
        for (&key, &value) in &all {
            let mut places =
                (key as usize % groups * SLOTS_AT_ONCE..slots.len()).chain(0..slots.len());
            if let Some(free) = places.find(|at| number(&slots[*at]) == 0) {
                slots[free] = slot_of(key, value);
            }
        }
        self.head[8..FLAGS_AT].copy_from_slice(&(all.len() as u64).to_le_bytes());
        write_private(&self.path, [&self.head, slots.as_flattened()].concat())
    }
}

fn offset_of(slot: usize) -> u64 {
    (SLOTS_AT + slot * SLOT_BYTES) as u64
}

fn slot_of(key: u64, value: u64) -> [u8; SLOT_BYTES] {
    (u128::from(key) | u128::from(value) << 64).to_le_bytes()
}

pub(crate) fn remove(run: &str, state: &Path) {
    for folder in [FOLDER, crate::met::FOLDER] {
        let _ = std::fs::remove_file(state.join(folder).join(run));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writers_side_by_side_lose_nothing_as_the_table_grows() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("run");
        let key = |number: u64| number.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        std::thread::scope(|scope| {
            for writer in 0..4_u16 {
                let mut marks = Marks::at(path.clone()).unwrap();
                scope.spawn(move || {
                    let own: Vec<_> =
                        (0..3000).map(|it| (key(it), it + u64::from(writer))).collect();
                    for batch in own.chunks([1, 7, 50, 900][usize::from(writer)]) {
                        marks.add(batch, &[writer * 1000], 9).unwrap();
                    }
                });
            }
        });
        let marks = Marks::at(path).unwrap();
        assert!((0..3000).all(|it| marks.get(key(it)) == Some(it + 3)));
        assert_eq!((marks.get(key(3000)), marks.label()), (None, 9));
        assert_eq!(Vec::from_iter(marks.flags()), [0, 1000, 2000, 3000]);
    }
}
