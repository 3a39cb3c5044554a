//! Several arrays in one checked buffer, to be read in place from a mapped file.
//!
//! The buffer is a checksum, the length of each section, and the sections, each padded to 8 bytes.

use xxhash_rust::xxh3::xxh3_64;

const WORD: usize = 8;

pub fn join(sections: &[&[u8]]) -> Vec<u8> {
    let padded = sections.iter().map(|section| WORD + section.len().next_multiple_of(WORD));
    let mut bytes = Vec::with_capacity(WORD + padded.sum::<usize>());
    bytes.extend([0; WORD]);
    sections.iter().for_each(|section| bytes.extend((section.len() as u64).to_le_bytes()));
    for section in sections {
        bytes.extend_from_slice(section);
        bytes.resize(bytes.len().next_multiple_of(WORD), 0);
    }
    let checksum = xxh3_64(&bytes[WORD..]);
    bytes[..WORD].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

pub fn is_intact(bytes: &[u8]) -> bool {
    bytes.split_first_chunk().is_some_and(|(sum, rest)| u64::from_le_bytes(*sum) == xxh3_64(rest))
}

pub fn split<const N: usize>(bytes: &[u8]) -> Option<[&[u8]; N]> {
    let (lengths, mut rest) = bytes.get(WORD..)?.split_at_checked(N * WORD)?;
    let mut sections = [&[][..]; N];
    for (section, length) in sections.iter_mut().zip(lengths.as_chunks().0) {
        let length = usize::try_from(u64::from_le_bytes(*length)).ok()?;
        *section = rest.get(..length)?;
        rest = rest.get(length.next_multiple_of(WORD)..)?;
    }
    Some(sections)
}

/// Empty if the bytes are no such array.
pub fn records<T: bytemuck::Pod>(bytes: &[u8]) -> &[T] {
    bytemuck::try_cast_slice(bytes).unwrap_or_default()
}
