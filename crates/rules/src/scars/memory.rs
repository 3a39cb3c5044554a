//! What rules remember of a run: numbers under keys, each of which only ever grows.
//!
//! So lessons can be learnt twice or out of order, as happens with hooks that run side by side.

use std::hash::Hasher;
use std::path::Path;

use jackstay_secrets::Fingerprinter;
use siphasher::sip::SipHasher13;

pub trait Memory: Sync {
    fn get(&self, key: u64) -> Option<u64>;

    /// None if its key cannot be had.
    fn fingerprinter(&self) -> Option<&Fingerprinter>;

    /// Whether the worktree's files are known to have changed after `time`, by whatever hand.
    fn has_changed_since(&self, _time: u64) -> bool {
        false
    }
}

/// What is to be added to a [`Memory`].
#[derive(Debug, Default)]
pub struct Lessons {
    /// Each key, and the value that it must at least have.
    pub marks: Vec<(u64, u64)>,
    /// For [`super::Features::add`]: the sources of taint that have given something.
    pub features: Vec<u16>,
}

/// What a key stands for. The first number is the id of a part of a rule.
#[derive(Clone, Copy)]
pub(super) enum Key<'a> {
    Seen(u64),
    /// The time of the last edit in a worktree.
    Edited(&'a Path),
    /// The time at which an editing tool was last let through, and at which one last failed.
    EditTried(&'a Path),
    EditFailed(&'a Path),
    /// The time at which a check last ended so in a worktree.
    Ended(u64, &'a Path, CheckResult),
    Value(u64, u64),
    File(u64, &'a Path),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum CheckResult {
    Passed,
    Failed,
    /// Its exit status was lost in a pipe or a list, and its output does not say.
    Hidden,
    /// The host left it running.
    Unfinished,
    /// Its filter left no test to run.
    Empty,
}

impl Key<'_> {
    pub fn number(self) -> u64 {
        let none = Path::new("");
        let (kind, id, value, path) = match self {
            Self::Seen(id) => (0, id, 0, none),
            Self::Edited(root) => (1, 0, 0, root),
            Self::Ended(id, root, result) => (2, id, result as u64, root),
            Self::Value(id, fingerprint) => (3, id, fingerprint, none),
            Self::File(id, path) => (4, id, 0, path),
            Self::EditTried(root) => (5, 0, 0, root),
            Self::EditFailed(root) => (6, 0, 0, root),
        };
        let mut hasher = SipHasher13::new();
        [kind, id, value].iter().for_each(|part| hasher.write(&part.to_le_bytes()));
        hasher.write(path.as_os_str().as_encoded_bytes());
        hasher.finish()
    }

    pub fn find(self, memory: &dyn Memory) -> Option<u64> {
        memory.get(self.number())
    }
}

impl Lessons {
    pub(super) fn mark(&mut self, key: Key, time: u64) {
        self.marks.push((key.number(), time));
    }
}

/// Parts of rules that are written alike share their marks.
pub(super) fn id_of(text: &str) -> u64 {
    SipHasher13::new().hash(text.trim().as_bytes())
}
