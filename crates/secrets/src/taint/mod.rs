//! Keyed fingerprints, by which a value is recognised later without being kept.
//!
//! The two sides are unequal. A source is choosy about what is distinctive, and prints that at
//! every offset. An argument cannot know where a value starts, so it is decoded and then sampled,
//! closely enough that a long enough value is sure to be hit. [`Kind`] gives the lengths.

mod argument;
mod decode;
mod lines;
mod pairs;
mod pieces;
mod shape;
mod source;
mod words;

use siphasher::sip::SipHasher13;

pub use self::decode::each_reading;

/// A value has flowed if the fingerprints of an argument share one with those of a source.
pub struct Fingerprinter {
    key: (u64, u64),
}

impl Fingerprinter {
    pub fn new(key: &[u8]) -> Self {
        let half = |which| SipHasher13::new_with_keys(which, 0).hash(key);
        Self { key: (half(0), half(1)) }
    }

    /// `text` is a call's output, or one string in it. Sorted, with no repeats.
    pub fn of_source(&self, text: &str) -> Vec<u64> {
        self.collect(|prints| source::print(text, prints))
    }

    /// As [`Self::of_source`], for a text that is known to be a secret, however plain it looks.
    pub fn of_secret(&self, secret: &str) -> Vec<u64> {
        self.collect(|prints| source::print_secret(secret, prints))
    }

    /// `text` is a later call's argument, or a file that it sends. Sorted, with no repeats.
    pub fn of_argument(&self, text: &str) -> Vec<u64> {
        self.collect(|prints| decode::each_reading(text, &mut |it| argument::print(it, prints)))
    }

    fn collect(&self, fill: impl FnOnce(&mut Prints)) -> Vec<u64> {
        let mut prints = Prints { key: self.key, all: Vec::new() };
        fill(&mut prints);
        prints.all.sort_unstable();
        prints.all.dedup();
        prints.all
    }
}

/// What a fingerprint is of. The numbers go into the hash, and so into stored state.
#[derive(Clone, Copy)]
enum Kind {
    /// Ten bytes of a key or password. Any twelve are found, whatever is hard against them.
    Window = 1,
    /// A short value, whole, between delimiters.
    Token = 2,
    /// The end of a variable's name, and its value.
    Assignment = 3,
    /// The digits of a card, account or id number, however they are grouped.
    Number = 4,
    /// The part of an e-mail address around its `@`.
    Address = 5,
    /// The tag of a redacted secret.
    Placeholder = 6,
    /// A word with the ends of its neighbours, for values of a few words.
    Joint = 7,
    /// About five words of a sentence or a row.
    Phrase = 8,
    /// About eight words of any text, code included, across lines. Some fourteen are always found.
    Passage = 9,
}

struct Prints {
    key: (u64, u64),
    all: Vec<u64>,
}

impl Prints {
    fn add(&mut self, kind: Kind, bytes: impl AsRef<[u8]>) {
        let hasher = SipHasher13::new_with_keys(self.key.0, self.key.1 ^ kind as u64);
        self.all.push(hasher.hash(bytes.as_ref()));
    }
}
