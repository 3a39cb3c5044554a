//! Whether a call has edited what a decision governs.

use std::path::Path;

use jackstay_chart::Binder;
use jackstay_worktree::{ContentId, Site};

use crate::chart::{ask, find};

/// A file from the worktree's top, with what it held before the call.
pub(super) type Edited = (String, Option<ContentId>);

/// `place` is a path, a folder, a pattern or a definition's name.
pub(super) fn is_edited(place: &str, files: &[Edited], site: &Site) -> bool {
    files.iter().any(|(path, _)| covers(place, path)) || is_definition_edited(place, files, site)
}

/// As in `.gitignore`, a pattern with no slash holds at any depth.
fn covers(place: &str, path: &str) -> bool {
    let pattern = place.trim_start_matches("./").trim_matches('/');
    let is_anchored = place.trim_end_matches('/').contains('/');
    Path::new(path).ancestors().filter_map(Path::to_str).any(|above| {
        let own = if is_anchored { above } else { above.rsplit('/').next().unwrap_or(above) };
        let mode = gix_glob::wildmatch::Mode::NO_MATCH_SLASH_LITERAL;
        own == pattern || pattern == "." || gix_glob::wildmatch(pattern.into(), own.into(), mode)
    })
}

fn is_definition_edited(name: &str, files: &[Edited], site: &Site) -> bool {
    let word = name.rsplit(['.', ':']).next().unwrap_or(name);
    let text_of =
        |path: &str| std::fs::read_to_string(site.project().join(path)).unwrap_or_default();
    let is_source = |path: &str| jackstay_chart::Dialect::of(path.as_bytes()).is_some();
    let is_plain = !word.contains(['*', '/']) && (name.contains(':') || !name.contains('/'));
    if !is_plain || !files.iter().any(|(path, _)| is_source(path) && text_of(path).contains(word)) {
        return false;
    }
    let contents = crate::checkpoints::timeline_at(site, site.project(), site.repo())
        .and_then(|it| it.contents())
        .ok();
    let edited = ask(site, |store| {
        let chart = store.worktree()?;
        let target = find(&mut Binder::new(&chart), name, site, site.project())?;
        Ok(target.into_iter().any(|def| {
            let Some((path, before)) = files.iter().find(|(path, _)| path == chart.path(def.file))
            else {
                return false;
            };
            let before = contents
                .as_ref()
                .zip(*before)
                .and_then(|(it, id)| it.read(id).ok())
                .unwrap_or_default();
            let now = text_of(path);
            // With the line's end, so that taking something off its last line shows.
            let own = chart
                .definition(def)
                .and_then(|it| now.get(it.start as usize..now.len().min(it.end as usize + 1)));
            own.is_none_or(|own| !String::from_utf8_lossy(&before).contains(own))
        }))
    });
    edited.unwrap_or_default()
}
