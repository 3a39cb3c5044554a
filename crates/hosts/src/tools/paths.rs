//! The other spellings of a path that some hosts accept.

use jackstay_model::{Action, Search};
use percent_encoding::percent_decode_str;

use super::several;

/// The path of a `file://` URL.
pub(crate) fn of_url(url: &str) -> Option<String> {
    let rest = url.strip_prefix("file://")?;
    let path = rest.strip_prefix("localhost").unwrap_or(rest);
    Some(unescaped(path.split(['?', '#']).next().unwrap_or(path)))
}

fn unescaped(path: &str) -> String {
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// What a host makes of a path that does not exist as written, if that differs.
fn mended(written: &str) -> Option<String> {
    let path = written.replace('\0', "");
    let path = path.strip_prefix('@').map_or(path.as_str(), |rest| rest.trim_start_matches('/'));
    Some(of_url(path).unwrap_or_else(|| unescaped(path))).filter(|path| path != written)
}

/// Which spelling the host takes depends on the disk, so the action is judged under both.
pub(super) fn with_mended(mut action: Action) -> Action {
    if let Action::Several { actions } = action {
        return several(actions.into_iter().map(with_mended));
    }
    let Some(path) = path_of(&mut action).and_then(|path| mended(path)) else { return action };
    let mut other = action.clone();
    if let Some(slot) = path_of(&mut other) {
        *slot = path;
    }
    several([action, other])
}

/// A command runs in one folder, so there is no judging it under both spellings.
pub(super) fn unambiguous_folder(path: String) -> Result<String, String> {
    if path.starts_with('@') || mended(&path).is_none() {
        Ok(path)
    } else {
        Err("its working folder is not written as a plain path".to_owned())
    }
}

fn path_of(action: &mut Action) -> Option<&mut String> {
    match action {
        Action::Read { path }
        | Action::Write { path, .. }
        | Action::Edit { path, .. }
        | Action::List { path, .. }
        | Action::Search(Search { path, .. }) => Some(path),
        _ => None,
    }
}
