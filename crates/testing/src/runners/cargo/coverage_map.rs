//! Where each function starts, from the map that the compiler puts into a binary.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;
use md5::{Digest, Md5};
use object::{Object, ObjectSection, ReadCache};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A file and a line.
type Place = (Arc<str>, u32);

#[derive(Default)]
pub(super) struct CoverageMap {
    /// By the hash of a function's name, its number among the places.
    pub functions: FxHashMap<u64, u32>,
    pub places: IndexSet<Place, FxBuildHasher>,
}

fn varint(bytes: &mut &[u8]) -> Option<usize> {
    leb128::read::unsigned(bytes).ok()?.try_into().ok()
}

fn fixed<const N: usize>(bytes: &mut &[u8]) -> Option<[u8; N]> {
    bytes.split_off(..N)?.try_into().ok()
}

/// Gives the next `length` bytes, and passes over the padding after a record that has `header` more.
fn padded<'b>(bytes: &mut &'b [u8], header: usize, length: usize) -> Option<&'b [u8]> {
    let own = bytes.split_off(..length)?;
    *bytes =
        bytes.get((header + length).next_multiple_of(8) - header - length..).unwrap_or_default();
    Some(own)
}

/// The next unit's files, with the hash by which its functions name them.
fn files(section: &mut &[u8], root: &Path) -> Option<([u8; 8], Vec<Arc<str>>)> {
    let length = u32::from_ne_bytes(*fixed::<16>(section)?[4..].first_chunk()?);
    let mut table = padded(section, 16, length as usize)?;
    let hash = *Md5::digest(table).first_chunk()?;
    let [count, _, packed] = [varint(&mut table)?, varint(&mut table)?, varint(&mut table)?];
    let table = if packed > 0 {
        miniz_oxide::inflate::decompress_to_vec_zlib(table).ok()?
    } else {
        table.to_vec()
    };
    let mut rest = table.as_slice();
    let mut name = || {
        let length = varint(&mut rest)?;
        Some(root.join(str::from_utf8(rest.split_off(..length)?).ok()?).to_string_lossy().into())
    };
    Some((hash, (0..count).map_while(|_| name()).collect()))
}

/// The place of a function's first region.
fn start_of(mut data: &[u8], files: &[Arc<str>]) -> Option<Place> {
    let data = &mut data;
    let (count, file) = (varint(data)?, varint(data)?);
    (1..count).try_for_each(|_| varint(data).map(drop))?;
    (0..varint(data)?.checked_mul(2)?).try_for_each(|_| varint(data).map(drop))?;
    let [_regions, _counter, line] = [varint(data)?, varint(data)?, varint(data)?];
    Some((files.get(file)?.clone(), line as u32))
}

fn read(binary: &Path, root: &Path) -> Option<Vec<(u64, Place)>> {
    let cache = ReadCache::new(std::fs::File::open(binary).ok()?);
    let file = object::File::parse(&cache).ok()?;
    let section = |name| file.section_by_name(name)?.data().ok();
    let (mut units, mut records) = (section("__llvm_covmap")?, section("__llvm_covfun")?);
    let units = FxHashMap::from_iter(std::iter::from_fn(|| files(&mut units, root)));
    let next = || {
        let (name, length) =
            (u64::from_ne_bytes(fixed(&mut records)?), u32::from_ne_bytes(fixed(&mut records)?));
        let (_, unit) = (fixed::<8>(&mut records)?, fixed::<8>(&mut records)?);
        let data = padded(&mut records, 28, length as usize)?;
        Some(units.get(&unit).and_then(|files| Some((name, start_of(data, files)?))))
    };
    Some(std::iter::from_fn(next).flatten().collect())
}

impl CoverageMap {
    /// Of two binaries that have a function, the later one counts. Paths in them start from `root`.
    pub fn of(binaries: &[PathBuf], root: &Path) -> Self {
        let found: Vec<_> = binaries.par_iter().filter_map(|it| read(it, root)).collect();
        let (mut map, newest) =
            (Self::default(), FxHashMap::from_iter(found.into_iter().flatten()));
        for (name, place) in newest {
            map.functions.insert(name, map.places.insert_full(place).0 as u32);
        }
        map
    }
}
