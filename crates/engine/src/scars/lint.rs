//! What `policy lint` makes of scars' files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use jackstay_rules::policy::Problem;
use jackstay_rules::scars::{LARGEST_FILE, Origin, Scars, check_file};
use jackstay_worktree::{Site, read_leniently};

use super::{admitted, examples};
use crate::LintedFile;

/// Whether a file that a person names is meant as a scar.
pub(crate) fn is_scar(path: &Path) -> bool {
    let text = read_leniently(path, LARGEST_FILE).unwrap_or_default().text;
    path.parent().is_some_and(|it| it.ends_with("scars"))
        || text.lines().any(|it| it.starts_with("rule:"))
}

/// None if there is no such file.
pub(crate) fn file(site: &Site, path: &Path) -> Option<Vec<Problem>> {
    let all = |scar| [examples::problems(&scar, site), admitted::problems(&scar, site)].concat();
    Some(check_file(site, path)?.map_or_else(|problem| vec![problem], all))
}

/// The files that people edit, and any other that is damaged.
pub(crate) fn all(site: &Site) -> Vec<LintedFile> {
    let Scars { all, damaged } = Scars::load(site);
    let own = all.iter().filter(|it| matches!(it.origin, Origin::Global | Origin::Repository));
    let shared = all.iter().filter_map(|known| known.shared_file.as_ref());
    let files = own.map(|known| &known.file).chain(shared).chain(damaged.iter().map(|it| &it.file));
    let files: BTreeSet<_> = files.collect();
    let check = |path: &PathBuf| {
        Some(LintedFile { path: path.clone(), problems: file(site, path)?, needs_trust: false })
    };
    files.into_iter().filter_map(check).collect()
}
