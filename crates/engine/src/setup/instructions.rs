//! Chooses the instruction files: one block for each host, in as few files as will do.

use std::path::{Path, PathBuf};

use jackstay_hosts::{INSTALLERS, Installer, Places};

use super::draft::Draft;
use super::{Role, block, is_detected, text_of};

/// Whose instruction files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Level {
    Project,
    User,
}

impl Level {
    pub(super) fn files(self, host: &dyn Installer, places: &Places) -> Vec<PathBuf> {
        let instructions = host.instructions(places);
        if self == Level::Project { instructions.project } else { instructions.user }
    }

    /// The files that the host loads, given which ones exist.
    pub(super) fn loaded(
        self,
        host: &dyn Installer,
        places: &Places,
        exists: impl Fn(&Path) -> bool,
    ) -> Vec<PathBuf> {
        let most = if host.instructions(places).reads_all { usize::MAX } else { 1 };
        self.files(host, places).into_iter().filter(|path| exists(path)).take(most).collect()
    }
}

/// The files in which the host finds the block.
pub(crate) fn holding_block(host: &dyn Installer, places: &Places) -> Vec<PathBuf> {
    let loaded = [Level::Project, Level::User].map(|it| it.loaded(host, places, Path::exists));
    let holds_block = |path: &PathBuf| text_of(path).is_some_and(|text| block::is_in(&text));
    loaded.into_iter().flatten().filter(holds_block).collect()
}

/// Gives a warning for each host that gets no block. That is no error: the hook guards without.
pub(super) fn add(
    draft: &mut Draft,
    hosts: &[&'static dyn Installer],
    level: Level,
    places: &Places,
) -> Vec<String> {
    // Hosts with the least choice go first, so that the others can share their files.
    let mut ordered = hosts.to_vec();
    ordered.sort_by_key(|host| {
        (host.instructions(places).reads_all, makeable(level.files(*host, places)).count())
    });
    let mut warnings = Vec::new();
    for host in ordered {
        let added = choose(draft, host, hosts, level, places).and_then(|path| {
            draft.edit(&path, Role::Instructions, Some(host), block::add).map_err(|e| e.to_string())
        });
        warnings.extend(added.err().map(|cause| {
            format!(
                "{} gets no instruction block ({cause}); `jackstay setup --print-instructions` \
                 gives it to paste",
                host.title()
            )
        }));
    }
    warnings
}

/// An override is the user's to make.
fn makeable(files: Vec<PathBuf>) -> impl Iterator<Item = PathBuf> {
    files.into_iter().filter(|path| !path.ends_with("AGENTS.override.md"))
}

fn choose(
    draft: &Draft,
    host: &dyn Installer,
    chosen: &[&'static dyn Installer],
    level: Level,
    places: &Places,
) -> Result<PathBuf, String> {
    let loaded = level.loaded(host, places, |path| draft.exists(path));
    let has_block = |path: &&PathBuf| draft.text(path).is_some_and(|text| block::is_in(&text));
    if let Some(path) = loaded.iter().find(has_block).or(loaded.first()) {
        return Ok(path.clone());
    }
    let new = makeable(level.files(host, places)).next().ok_or("it has no file for that")?;
    let is_in_use = |other: &&&dyn Installer| {
        chosen.iter().any(|it| it.name() == other.name()) || is_detected(**other, places)
    };
    for other in INSTALLERS.iter().filter(is_in_use) {
        let then = level.loaded(*other, places, |path| path.exists() || path == new);
        let is_hidden = |path: &PathBuf| {
            let own_words = text_of(path).and_then(|text| block::remove(&text).ok());
            !then.contains(path) && own_words.is_none_or(|text| !text.trim().is_empty())
        };
        if let Some(hidden) = level.loaded(*other, places, Path::exists).into_iter().find(is_hidden)
        {
            let (new, title) = (new.display(), other.title());
            return Err(format!("a new `{new}` would stop {title} reading `{}`", hidden.display()));
        }
    }
    Ok(new)
}
