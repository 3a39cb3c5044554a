//! What may not go ahead when no checkpoint could be taken.

use std::path::{Path, PathBuf};

use jackstay_model::{Effect, EffectKind, Objection, WriteMode};
use jackstay_worktree::{Look, Site, State, Zone, is_build_output, is_derived_file};

use crate::catalogue::NO_CHECKPOINT;

/// Objects if the effects destroy a file that only a checkpoint could have brought back.
pub fn without_checkpoint(effects: &[Effect], site: &Site, cause: &str) -> Option<Objection> {
    let destroyed = effects.iter().filter_map(|effect| match &effect.kind {
        EffectKind::Delete { target }
        | EffectKind::Write { target, mode: WriteMode::Replace | WriteMode::Erase, .. } => {
            target.path()
        }
        _ => None,
    });
    let is_work = |path: &Path| {
        let inside = path.strip_prefix(site.project()).unwrap_or(path);
        path.exists() && !inside.ancestors().any(is_build_output) && !is_derived_file(path)
    };
    let in_project = destroyed.filter(|path| site.zone(path) == Zone::Project && is_work(path));
    let paths: Vec<PathBuf> = in_project.map(Path::to_owned).collect();
    let lost = match site.repo().and_then(|repo| repo.sweep(&paths, Look::ALL).ok()) {
        Some(changes) => {
            changes.into_iter().find(|it| it.state != State::Staged && is_work(&it.path))?.path
        }
        None => paths.into_iter().next()?,
    };
    let name = lost.strip_prefix(site.project()).unwrap_or(&lost).display();
    Some(NO_CHECKPOINT.objection(format!(
        "This call destroys {name}, which git cannot bring back, and no checkpoint could be taken: {cause}."
    )))
}
