//! What the caller's policy makes worth looking for.

use std::path::Path;
use std::sync::OnceLock;

#[derive(Clone, Copy, Default)]
pub struct Focus<'a> {
    /// Files that may not be read, beside credentials. A search or an archive of a folder is then
    /// looked through for them too, and so are an unknown program's operands.
    pub is_unreadable: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
    /// Takes the first way in which the effects came to depend on the state of the disk.
    pub first_look: Option<&'a OnceLock<Consulted>>,
}

/// What was looked up to work a call out, whether or not it was there.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Consulted {
    /// The files in a folder, as for a wildcard or a search.
    Names,
    /// The text of a script, a task file or a list of arguments.
    Contents,
}

impl Focus<'_> {
    pub(crate) fn note(&self, consulted: Consulted) {
        if let Some(first) = self.first_look {
            first.get_or_init(|| consulted);
        }
    }
}
