//! Names for content.

use sha2::{Digest, Sha256};

/// SHA-256 in hexadecimal. Each part's length goes in too, so that parts cannot run together.
pub fn digest<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> String {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_le_bytes());
        hasher.update(part);
    }
    hex::encode(hasher.finalize())
}
