//! What stands for a secret in a recording, and what it matches.

use crate::encoded::{Encoded, hidden_texts};

pub(crate) const OPENING: &str = "[redacted:";

pub(crate) fn placeholders_in(text: &str) -> impl Iterator<Item = std::ops::Range<usize>> {
    text.match_indices(OPENING).filter_map(|(start, _)| {
        let tag = &text[start + OPENING.len()..];
        let length = tag
            .find(|it: char| !it.is_ascii_hexdigit())
            .filter(|at| tag[*at..].starts_with(']'))?;
        Some(start..start + OPENING.len() + length + 1)
    })
}

pub(crate) fn outside_placeholders(text: &str, change: impl Fn(&str) -> String) -> String {
    let (mut changed, mut done) = (String::new(), 0);
    for place in placeholders_in(text) {
        changed += &change(&text[done..place.start]);
        changed += &text[place.clone()];
        done = place.end;
    }
    changed + &change(&text[done..])
}

/// Whether `given` is `recorded` with some text in the place of each placeholder, and of each
/// encoding that holds one.
pub(crate) fn fits_with_placeholders(recorded: &str, given: &str) -> bool {
    if recorded == given {
        return true;
    }
    let mut places = Vec::from_iter(placeholders_in(recorded));
    for run in Encoded::all_in(recorded) {
        if hidden_texts(&recorded[run.place.clone()]).iter().any(|it| it.contains(OPENING)) {
            places.push(run.place);
        }
    }
    places.sort_by_key(|place| place.start);
    places.dedup_by(|later, earlier| later.start < earlier.end);
    let (mut pieces, mut done) = (Vec::new(), 0);
    for place in places {
        pieces.push(&recorded[std::mem::replace(&mut done, place.end)..place.start]);
    }
    let Some((first, middle)) = pieces.split_first() else { return false };
    let inside = given.strip_prefix(first).and_then(|rest| rest.strip_suffix(&recorded[done..]));
    let rest = inside.and_then(|inside| {
        middle.iter().try_fold(inside, |rest, piece| Some(rest.split_once(piece)?.1))
    });
    rest.is_some_and(|rest| !rest.is_empty())
}
