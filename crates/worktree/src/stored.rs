//! What stored formats share: telling a later release's file, and a checksum for caches.

use std::path::Path;
use std::{fs, io};

use serde::Deserialize;
use xxhash_rust::xxh3::xxh3_64;

/// The bytes that [`seal`] adds.
pub const SEAL_BYTES: usize = 8;

/// A file was written by a later release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("it has version {found}, and this release reads version {known}")]
pub struct LaterVersion {
    found: u64,
    known: u32,
}

impl LaterVersion {
    pub const FIX: &str = "upgrade Jackstay";

    pub fn new(found: u64, known: u32) -> Option<Self> {
        (found > known.into()).then_some(Self { found, known })
    }

    /// By the top-level `version` of JSON, YAML, TOML or front matter, whatever else has changed.
    pub fn of(bytes: &[u8], known: u32) -> Option<Self> {
        Self::new(version_in(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes))?, known)
    }

    /// Fails if a later release wrote the file at `path`, which the caller is about to replace.
    pub fn spare(path: &Path, known: u32) -> io::Result<()> {
        let bytes = if path.is_file() { fs::read(path).unwrap_or_default() } else { Vec::new() };
        Self::of(&bytes, known).map_or(Ok(()), |later| {
            let message = format!("`{}` is left as it is: {later}; {}", path.display(), Self::FIX);
            Err(io::Error::new(io::ErrorKind::Unsupported, message))
        })
    }
}

fn version_in(bytes: &[u8]) -> Option<u64> {
    #[derive(Deserialize)]
    struct Head {
        version: u64,
    }
    if bytes.trim_ascii_start().starts_with(b"{") {
        let first: Head = serde_json::Deserializer::from_slice(bytes).into_iter().next()?.ok()?;
        return Some(first.version);
    }
    let lines = bytes.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end).enumerate();
    let mut head = lines.take_while(|(number, line)| *number == 0 || *line != b"---");
    head.find_map(|(_, line)| {
        let (key, rest) = line.split_at_checked("version".len())?;
        let rest = str::from_utf8(rest).ok().filter(|_| key.eq_ignore_ascii_case(b"version"))?;
        let value = rest.trim_start().strip_prefix([':', '='])?.split_whitespace().next()?;
        value.trim_matches(['"', '\'']).parse().ok()
    })
}

/// Adds a checksum at the end.
pub fn seal(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

/// None if it is not as it was sealed.
pub fn unseal(bytes: &[u8]) -> Option<&[u8]> {
    let (body, sum) = bytes.split_last_chunk::<SEAL_BYTES>()?;
    (xxh3_64(body).to_le_bytes() == *sum).then_some(body)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_version_is_found_in_each_syntax_and_only_at_the_top() {
        for (text, version) in [
            ("{\"kind\":\"new\",\"version\":2}\n{\"version\":3}", Some(2)),
            ("\u{FEFF}# Ours\r\nnew: 1\r\nVersion: '2' # later\r\n", Some(2)),
            ("version = 12\n[new]\n", Some(12)),
            ("---\nversion: 2\n---\n", Some(2)),
            ("version: 1\n", None),
            ("{\"body\":{\"version\":2}}", None),
            ("tests:\n  version: 2\nversions: 2\n", None),
            ("---\ntopic: node\n---\nVersion: 22\n", None),
        ] {
            assert_eq!(LaterVersion::of(text.as_bytes(), 1).map(|it| it.found), version, "{text}");
        }
    }
}
