//! Finds the file of the running program.

use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

/// Where the running program was loaded from, with links followed. An upgrade may since have
/// replaced or removed that file.
pub fn running_program() -> Option<PathBuf> {
    let path = std::env::current_exe().ok()?;
    if !cfg!(target_os = "linux") {
        // Only Linux follows the links itself.
        return Some(crate::real_path(&path));
    }
    let bytes = path.as_os_str().as_bytes();
    Some(std::ffi::OsStr::from_bytes(bytes.strip_suffix(b" (deleted)").unwrap_or(bytes)).into())
}

/// The path by which the program was started, unless it was looked up on `PATH`.
pub(crate) fn started_as() -> Option<PathBuf> {
    let name = std::env::args_os().next().filter(|name| name.as_bytes().contains(&b'/'))?;
    std::path::absolute(name).ok()
}
