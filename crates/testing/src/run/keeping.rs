//! Which record a run starts from, and what it may keep.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::absorb::Seen;
use crate::changes::differing;
use crate::error::{Result, TestError};
use crate::present::{Present, is_code};
use crate::record::{Key, Packed, Record, Source, State};
use crate::selection::Selection;
use crate::shelf::Shelf;
use crate::suites::Suite;
use crate::traces::Traces;

/// What a file is taken to hold if it changed while tests ran. It differs from anything.
const UNSETTLED: u64 = 1;

/// This worktree's record, with the passes of any that are new to it.
pub(super) fn gather(key: Key, suite: &Suite, shelf: &Shelf, present: &Present) -> Result<Record> {
    let mut record = shelf
        .own(&key)
        .or_else(|| shelf.neighbours(&key))
        .unwrap_or(Record { key, ..Record::default() });
    let imports = shelf.imports(&record.key.id(), &record.absorbed);
    if imports.is_empty() {
        return Ok(record);
    }
    let carry = |it: &Record| {
        let selection = Selection::of(it, suite, present)?;
        // Rust is complete only if it is known to build.
        let is_complete = it.is_complete
            && !selection.changes.iter().any(|change| it.key.covers(change.source.name()));
        Ok::<_, TestError>((Traces::carried(it, &selection), is_complete))
    };
    let (mut traces, mut is_complete) = carry(&record)?;
    for (name, other) in imports {
        let (theirs, has_all) = carry(&other)?;
        traces.merge(theirs);
        is_complete |= has_all;
        record.absorbed.push(name);
    }
    present.draw_all(&record)?;
    let merged = Record { is_complete, ..traces.pack(&record, present, &FxHashMap::default()) };
    // Without it, the next run merges them again.
    let _ = shelf.save(&merged);
    Ok(merged)
}

/// After a run that went wrong: no pass is taken from it, and the runner has to be started again.
pub(super) fn distrusted(record: Record, seen: &Seen) -> Record {
    let failed = FxHashSet::from_iter(
        seen.verdicts().filter(|(_, has_passed, _)| !has_passed).map(|(name, ..)| name),
    );
    let mut units = record.units.get();
    for unit in units.iter_mut().filter(|it| it.is_test && failed.contains(it.name.as_str())) {
        unit.stale = Some("it failed in a run that did not finish".to_owned());
    }
    Record { is_complete: false, units: Packed::of(&units), ..record }
}

/// What to record of the files that changed while the tests ran.
pub(super) fn changed_meanwhile(before: &Present, seen: &Seen) -> Result<FxHashMap<Source, u64>> {
    let after = Present::new(before.site, before.store)?;
    let states = before.files.listed.iter().map(|(path, content)| {
        (Source::file(path), State { content: *content, ..State::default() })
    });
    let (states, repo) = (Vec::from_iter(states), before.site.repo());
    let content = |(source, _): (Source, State)| {
        let path = source.name();
        let is_committed =
            repo.as_ref().is_some_and(|it| it.blob_at("HEAD", path.as_ref()).is_some());
        // What the run itself leaves behind is no reason for another.
        let is_left_behind = seen.wrote.contains(path) || !is_committed || path.ends_with(".lock");
        let content =
            if is_left_behind && !is_code(path) { after.files.content(&source) } else { UNSETTLED };
        (source, content)
    };
    Ok(differing(states.iter().map(|(source, state)| (source, state)), &after)
        .into_iter()
        .map(content)
        .collect())
}
