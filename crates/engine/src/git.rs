//! Runs git itself, for the few commands off the hooks' path that need it.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use jackstay_worktree::Site;

/// Gives what it printed, or else what went wrong.
pub(crate) fn git(site: &Site, folder: &Path, arguments: &[&OsStr]) -> Result<Vec<u8>, String> {
    let mut git = Command::new("git");
    let is_harmless =
        |(name, _): &(&str, &str)| !["GIT_DIR", "GIT_INDEX_FILE", "GIT_WORK_TREE"].contains(name);
    git.args(arguments).current_dir(folder).env_clear().envs(site.env().iter().filter(is_harmless));
    let output = git.output().map_err(|error| format!("git does not start: {error}"))?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let said = String::from_utf8_lossy(&output.stderr);
    Err(format!("git failed: {}", Vec::from_iter(said.split_whitespace()).join(" ")))
}
