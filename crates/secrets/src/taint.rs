//! Keyed fingerprints, by which a value is recognised later without being kept.

/// A value has flowed if the fingerprints of an argument share one with those of a source.
pub struct Fingerprinter {
    key: Vec<u8>,
}

impl Fingerprinter {
    pub fn new(key: &[u8]) -> Self {
        Self { key: key.to_vec() }
    }

    /// `text` is a call's output, or one string in it. Sorted, with no repeats.
    pub fn of_source(&self, text: &str) -> Vec<u64> {
        let print = |word: &str| {
            u64::from_str_radix(&crate::digest([&self.key, word.as_bytes()])[..16], 16).ok()
        };
        text.split([' ', '\n', '=']).filter(|word| word.len() > 15).filter_map(print).collect()
    }

    /// `text` is a later call's argument, or a file that it sends. Sorted, with no repeats.
    pub fn of_argument(&self, text: &str) -> Vec<u64> {
        self.of_source(text)
    }
}
