//! The files behind a policy: its text, its last good version, and the user's trust in it.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use jackstay_secrets::{credential, digest};
use jackstay_worktree::{Site, read_leniently, write_private};

use super::{PolicyFile, Problem};

/// About 10,000 rules.
pub const LARGEST_FILE: u64 = 1 << 20;

/// As much of the text as can be read, and what is wrong with it. None if there is no such file.
pub fn read_policy(site: &Site, path: &Path) -> Option<(String, Option<Problem>)> {
    let unreadable = |cause: &dyn std::fmt::Display| {
        let problem = Problem::new(
            1,
            format!("it cannot be read: {cause}"),
            "make it a text file of at most 1 MiB that you can read",
        );
        (String::new(), Some(problem))
    };
    // A message about it could otherwise quote a secret.
    let leads_to_secret = || {
        path.is_symlink()
            && path.canonicalize().is_ok_and(|it| credential(&it, site.home()).is_some())
    };
    let not_text = |line| Problem::new(line, "the text is not UTF-8", "save the file as UTF-8");
    match read_leniently(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            None
        }
        Err(error) => Some(unreadable(&error)),
        Ok(_) if leads_to_secret() => Some(unreadable(&"it is a link to credentials")),
        Ok(file) => Some((file.text, file.broken_line.map(not_text))),
    }
}

/// The files of rules and of settings in `folder`, in any letter case, the rules first.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    const NAMES: [&str; 3] = ["policy.yaml", "policy.yml", "config.toml"];
    let entries = match fs::read_dir(folder) {
        Ok(entries) => entries,
        Err(error) if error.kind() == ErrorKind::NotFound => return Vec::new(),
        // A folder that cannot be listed may still give up a file by its name.
        Err(_) => return NAMES.map(|name| folder.join(name)).into(),
    };
    let ranked = entries.flatten().filter_map(|entry| {
        let name = entry.file_name();
        Some((NAMES.iter().position(|it| name.eq_ignore_ascii_case(it))?, entry.path()))
    });
    let mut files: Vec<_> = ranked.collect();
    files.sort();
    files.into_iter().map(|(_, path)| path).collect()
}

fn last_good_path(site: &Site, path: &Path) -> PathBuf {
    site.state_root().join("last-good/v1").join(digest([path.as_os_str().as_encoded_bytes()]))
}

pub fn last_good(site: &Site, path: &Path) -> Option<String> {
    fs::read_to_string(last_good_path(site, path)).ok()
}

pub fn keep_as_last_good(site: &Site, path: &Path, text: &str) {
    if last_good(site, path).is_none_or(|kept| kept != text) {
        // Without the copy, a file that breaks later keeps only what can still be read of it.
        let _ = write_private(&last_good_path(site, path), text);
    }
}

/// Trust is for these bytes, under this name, in any worktree of this repository.
fn trust_path(site: &Site, path: &Path, text: &str) -> PathBuf {
    let name = site.main_checkout().join(path.strip_prefix(site.project()).unwrap_or(path));
    site.config_dir()
        .join("trust/v1")
        .join(digest([name.as_os_str().as_encoded_bytes(), text.as_bytes()]))
}

pub fn is_trusted(site: &Site, path: &Path, text: &str) -> bool {
    trust_path(site, path, text).is_file()
}

/// For the bytes that were loaded, even if the file has changed since.
pub fn set_trust(site: &Site, file: &PolicyFile, is_trusted: bool) -> io::Result<()> {
    let record = trust_path(site, &file.path, &file.text);
    if is_trusted {
        write_private(&record, format!("{}\n", file.path.display()))
    } else {
        fs::remove_file(record)
    }
}
