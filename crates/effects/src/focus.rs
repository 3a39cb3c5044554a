//! What the caller's policy makes worth looking for.

use std::path::Path;

#[derive(Clone, Copy, Default)]
pub struct Focus<'a> {
    /// Files that may not be read, beside credentials. A search or an archive of a folder is then
    /// looked through for them too, and so are an unknown program's operands.
    pub is_unreadable: Option<&'a (dyn Fn(&Path) -> bool + Sync)>,
}
