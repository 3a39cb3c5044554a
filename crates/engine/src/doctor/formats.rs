//! Finds what a later release has stored, where this one would pass over it in silence.

use std::fs;
use std::path::{Path, PathBuf};

use jackstay_worktree::{LaterVersion, Site};

use crate::setup::obstacles::Finding;

/// Of every format in the state and config folders.
const VERSION: u32 = 1;

/// A version in a name is no deeper than in `scars/hits/v1`.
const DEEPEST: usize = 3;

/// What lies in these is named by others, or belongs to other projects.
const PASSED_OVER: [&str; 4] = ["backups", "imported", "journal", "projects"];

pub(super) fn later(site: &Site) -> impl Iterator<Item = Finding> {
    let mut found = jackstay_journal::later_chains(site);
    for folder in [site.state_root(), site.config_dir()].iter().chain(&site.existing_state_dirs()) {
        search(folder, DEEPEST, &mut found);
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found.into_iter().map(|(path, later)| {
        Finding::new(format!("`{}` is not read: {later}", path.display()), LaterVersion::FIX)
    })
}

fn search(folder: &Path, depth: usize, found: &mut Vec<(PathBuf, LaterVersion)>) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, name) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let later = match version_in_name(&name) {
            // A scar's id is not a version, and its file's problems are told with the policy's.
            _ if name.ends_with(".yaml") => None,
            Some(version) => LaterVersion::new(version, VERSION),
            None if name.ends_with(".json") => {
                fs::read(&path).ok().and_then(|bytes| LaterVersion::of(&bytes, VERSION))
            }
            None if depth > 1 && !PASSED_OVER.contains(&&*name) => {
                search(&path, depth - 1, found);
                None
            }
            None => None,
        };
        found.extend(later.map(|later| (path, later)));
    }
}

/// As in `v1`, `secrets-v1` or `digest.v1.json`.
fn version_in_name(name: &str) -> Option<u64> {
    name.split(['.', '-']).find_map(|part| part.strip_prefix('v')?.parse().ok())
}
