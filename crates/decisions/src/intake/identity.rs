//! Which decision a file is, though it may lack an id, be a copy, or have been renamed.

use std::ffi::OsString;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::decision::{Decision, id_from};
use crate::ledger::Ledger;

pub(super) struct Identities {
    /// The names of the worktree's files.
    present: FxHashSet<OsString>,
    /// In the ledger, by id.
    places: FxHashMap<String, usize>,
    /// Of those whose id was made from a file's name: the id for each name that it has had.
    by_name: FxHashMap<OsString, String>,
    /// The same for what they say, if they have no file here.
    by_words: FxHashMap<String, String>,
    counted: usize,
}

fn words_of(decision: &Decision) -> String {
    format!("{}\n{}", decision.topic, decision.choice).to_lowercase()
}

impl Identities {
    pub fn of<'n>(ledger: &Ledger, names: impl Iterator<Item = &'n String>) -> Self {
        let (places, by_name, by_words, counted) = Default::default();
        let present = names.map(OsString::from).collect();
        let mut all = Self { present, places, by_name, by_words, counted };
        for entry in &ledger.entries {
            let id = &entry.decision.id;
            if entry.names().any(|it| id_from(&[&it.to_string_lossy()]) == *id) {
                all.by_name.extend(entry.names().map(|it| (it.to_owned(), id.clone())));
                if !entry.names().any(|it| all.present.contains(it)) {
                    all.by_words.insert(words_of(&entry.decision), id.clone());
                }
            }
        }
        all
    }

    /// Gives `decision` its id, and returns its place in the ledger if it has one.
    pub fn place(&mut self, decision: &mut Decision, name: &str, ledger: &Ledger) -> Option<usize> {
        let added = ledger.decisions().enumerate().skip(self.counted);
        self.places.extend(added.map(|(at, it)| (it.id.clone(), at)));
        self.counted = ledger.entries.len();

        let named = self.by_name.get(std::ffi::OsStr::new(name)).cloned();
        // One that was made to start another decision from.
        let is_copy = self.places.get(&decision.id).is_some_and(|at| {
            let names = || ledger.entries[*at].names();
            named.is_some()
                || names().all(|it| it != name) && names().any(|it| self.present.contains(it))
        });
        if decision.id.is_empty() || is_copy {
            let renamed = || self.by_words.remove(&words_of(decision));
            decision.id = named.or_else(renamed).unwrap_or_else(|| id_from(&[name]));
        }
        self.places.get(&decision.id).copied()
    }
}
