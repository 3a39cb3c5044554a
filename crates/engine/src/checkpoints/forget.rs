//! Purges what checkpoints and notices quote. File names and contents stay, to restore exactly.

use std::cell::Cell;
use std::{fs, io};

use jackstay_journal::Eraser;
use jackstay_journal::checkpoints::{Cause, Timeline};
use jackstay_model::AgentId;
use jackstay_worktree::{Site, write_private};

use super::PATIENCE;
use crate::agents::is_same_run;
use crate::notices::{FOLDER, Reader};

/// Gives the number of records that held the text.
pub(crate) fn forget_quoted_text(
    site: &Site,
    eraser: &Eraser,
    is_dry_run: bool,
) -> io::Result<u64> {
    let erase = |text: &mut String| std::mem::replace(text, eraser.without(text)) != *text;
    let mut count = rewrite(site, is_dry_run, |cause| match cause {
        Cause::Before(note) => {
            note.lasting.iter_mut().fold(erase(&mut note.call), |any, it| erase(it) | any)
        }
        Cause::Restoring(note) => erase(&mut note.reason),
        Cause::Named(label) => erase(label),
        Cause::After(_) | Cause::Restored(_) => false,
    })?;
    let folders = site.existing_state_dirs().into_iter().map(|state| state.join(FOLDER));
    for notice in folders.flat_map(fs::read_dir).flatten().flatten() {
        let mut text = fs::read_to_string(notice.path()).unwrap_or_default();
        if erase(&mut text) {
            count += 1;
            if !is_dry_run {
                write_private(&notice.path(), &text)?;
            }
        }
    }
    Ok(count)
}

/// The run's checkpoints stay, so its changes can still be undone.
pub(crate) fn forget_quotes_of_run(site: &Site, agent: &AgentId) -> io::Result<()> {
    for state in site.existing_state_dirs() {
        for reader in [Reader::Run(agent), Reader::NextChance(agent)] {
            // There may be none.
            let _ = fs::remove_file(reader.file(&state));
        }
    }
    let forget = |cause: &mut Cause| match cause {
        Cause::Before(note) if is_same_run(&note.agent, agent) => {
            note.call = "[forgotten]".to_owned();
            note.lasting.fill("did something that cannot be undone".to_owned());
            true
        }
        _ => false,
    };
    rewrite(site, false, forget).map(drop)
}

fn rewrite(site: &Site, is_dry_run: bool, change: impl Fn(&mut Cause) -> bool) -> io::Result<u64> {
    let count = Cell::new(0);
    for state in site.existing_state_dirs() {
        let timeline = Timeline::new(&state, site.project(), site.repo());
        timeline.lock(PATIENCE)?.rewrite_causes(|cause| {
            let is_changed = change(cause);
            count.set(count.get() + u64::from(is_changed));
            is_changed && !is_dry_run
        })?;
    }
    Ok(count.get())
}
