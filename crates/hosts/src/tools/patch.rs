//! The `*** Begin Patch` format, by which GPT models write files on Codex, Copilot and OpenCode.

use jackstay_model::{Action, Replacement};

use super::several;

const BEGIN: &str = "*** Begin Patch";
const ADD: &str = "*** Add File:";
const DELETE: &str = "*** Delete File:";
const UPDATE: &str = "*** Update File:";
const MOVE: &str = "*** Move to:";

pub(super) fn is_patch(text: &str) -> bool {
    text.trim_start().starts_with(BEGIN)
}

pub(super) fn action(patch: &str) -> Result<Action, String> {
    let mut actions = changes(patch);
    // Copilot ends a line at a bare carriage return and the others do not, so both readings count.
    if patch.lines().any(|line| line.contains('\r')) {
        actions.extend(changes(&patch.replace("\r\n", "\n").replace('\r', "\n")));
    }
    if actions.is_empty() {
        return Err("its patch names no file".to_owned());
    }
    Ok(several(actions))
}

/// Hosts forgive different slips, so whatever one of them could take for a header counts as one.
fn changes(patch: &str) -> Vec<Action> {
    let mut actions = Vec::new();
    let mut moves = None;
    let mut in_hunk = false;
    for line in patch.lines() {
        // Within a hunk a leading space marks context, whatever follows.
        let header =
            if in_hunk && line.starts_with(' ') { line } else { line.trim_start_matches(is_blank) };
        let path_after = |mark| {
            header.strip_prefix(mark).map(|path: &str| path.trim_matches(is_blank).to_owned())
        };
        if let Some(next) = file_action(path_after) {
            actions.extend(moves.take().into_iter().chain([next]));
            in_hunk = false;
            continue;
        }
        match (actions.last_mut(), path_after(MOVE)) {
            (Some(Action::Edit { path, .. }), Some(to)) => {
                moves = Some(Action::Move { from: path.clone(), to });
            }
            (Some(Action::Edit { replacements, .. }), None) => {
                in_hunk = !header.starts_with("***");
                if in_hunk {
                    extend_hunks(replacements, line);
                }
            }
            (Some(Action::Write { content, .. }), _) => {
                content.extend(line.strip_prefix('+').into_iter().flat_map(|line| [line, "\n"]));
            }
            _ => {}
        }
    }
    actions.extend(moves);
    actions
}

/// The hosts that are written in JavaScript trim a byte-order mark too.
fn is_blank(character: char) -> bool {
    character.is_whitespace() || character == '\u{feff}'
}

fn file_action(path_after: impl Fn(&'static str) -> Option<String>) -> Option<Action> {
    path_after(ADD)
        .map(|path| Action::Write { path, content: String::new() })
        .or_else(|| path_after(DELETE).map(|path| Action::Delete { path }))
        .or_else(|| path_after(UPDATE).map(|path| Action::Edit { path, replacements: Vec::new() }))
}

fn extend_hunks(hunks: &mut Vec<Replacement>, line: &str) {
    let starts_hunk = line.starts_with("@@");
    if hunks.last().is_none_or(|last| starts_hunk && last.old.len() + last.new.len() > 0) {
        hunks.push(Replacement { old: String::new(), new: String::new() });
    }
    let Some(hunk) = hunks.last_mut().filter(|_| !starts_hunk) else { return };
    let text = line.strip_prefix([' ', '+', '-']).unwrap_or(line);
    if !line.starts_with('+') {
        hunk.old.extend([text, "\n"]);
    }
    if !line.starts_with('-') {
        hunk.new.extend([text, "\n"]);
    }
}

/// The patch that does `action`, if it only changes files.
pub(super) fn text(action: &Action) -> Option<String> {
    Some(format!("{BEGIN}\n{}*** End Patch\n", section(action)?))
}

fn section(action: &Action) -> Option<String> {
    let marked =
        |mark, text: &str| text.lines().map(|line| format!("{mark}{line}\n")).collect::<String>();
    Some(match action {
        Action::Write { path, content } => format!("{ADD} {path}\n{}", marked('+', content)),
        Action::Edit { path, replacements } => {
            let hunk =
                |it: &Replacement| format!("@@\n{}{}", marked('-', &it.old), marked('+', &it.new));
            format!("{UPDATE} {path}\n{}", replacements.iter().map(hunk).collect::<String>())
        }
        Action::Delete { path } => format!("{DELETE} {path}\n"),
        Action::Move { from, to } => format!("{UPDATE} {from}\n{MOVE} {to}\n"),
        Action::Several { actions } => actions.iter().map(section).collect::<Option<_>>()?,
        _ => return None,
    })
}
