//! Which binary the hooks start, and whether that is the right one.

use std::path::PathBuf;

use jackstay_hosts::{BINARY_LINK, Places};

use crate::setup::obstacles::Finding;
use crate::setup::{is_program, is_same_build, on_search_path};

/// As the hooks look for it.
pub(super) fn of_hooks(places: &Places) -> Option<PathBuf> {
    let linked = places.home.join(BINARY_LINK).canonicalize().ok();
    linked.filter(|it| is_program(it)).or_else(|| on_search_path("jackstay", places))
}

/// `found` is what the hooks start, and `own` is the program that is running.
pub(super) fn finding(
    places: &Places,
    found: Option<&PathBuf>,
    own: Option<&PathBuf>,
) -> Option<Finding> {
    let link = places.home.join(BINARY_LINK);
    let problem = match (link.read_link().ok().filter(|_| !link.exists()), found) {
        (Some(target), _) => {
            format!("`{}` leads to `{}`, which is gone", link.display(), target.display())
        }
        (None, None) => "the hooks find no `jackstay` to run, so they let every call pass".into(),
        (None, Some(found)) if !is_same_build(found, own?) => {
            format!("the hooks run `{}`, which is not this binary", found.display())
        }
        (None, Some(_)) => return None,
    };
    Some(Finding::new(problem, "run `jackstay setup` to link this binary"))
}
