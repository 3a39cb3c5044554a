//! A cassette beside the one that it was shrunk from, with the cause marked in both.

use std::path::Path;

use jackstay_journal::redactor;
use jackstay_model::text::shorten;
use jackstay_replay::{Cassette, Cause, Recording, Scrubber};
use jackstay_worktree::Site;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::marks::{Piece, append};
use crate::replay::{JobWork, Shrink, fingerprint, jobs};

/// Of the text between two marks, and of a call's arguments.
const TEXT_BYTES: usize = 1200;
/// Of an entry, beside those that hold the cause.
const MOST_FIELDS: usize = 30;
/// Of the entries that shrinking dropped.
const MOST_DROPPED: usize = 200;

#[derive(Debug, Serialize, JsonSchema)]
pub struct Shrinking {
    /// None if it was shrunk elsewhere, or if that file has changed or gone.
    pub before: Option<MarkedCassette>,
    pub after: MarkedCassette,
    /// As it was before it was cut down.
    pub cause: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MarkedCassette {
    pub task: String,
    pub bytes: usize,
    /// How many entries it has, shown or not.
    pub length: usize,
    pub entries: Vec<MarkedEntry>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct MarkedEntry {
    /// From 1.
    pub number: usize,
    pub tool: String,
    pub arguments: String,
    /// Shrinking dropped it.
    pub is_dropped: bool,
    pub fields: Vec<Field>,
}

/// One value of a response.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Field {
    pub pointer: String,
    pub pieces: Vec<Piece>,
}

fn shrinks(site: &Site) -> impl Iterator<Item = (String, Shrink)> {
    jobs(site).into_iter().filter_map(|job| match job.work {
        JobWork::Shrink(shrink) => Some((job.id, shrink)),
        JobWork::Gate { .. } => None,
    })
}

fn load(path: &Path, expected: &str, site: &Site) -> Option<Cassette> {
    let cassette = Recording::load(path, redactor(site)).ok()?.cassette;
    (fingerprint(&cassette) == expected).then_some(cassette)
}

/// None until it has ended, or if its result has changed or gone.
pub fn shrinking_of_job(id: &str, site: &Site) -> Option<Shrinking> {
    let (_, shrink) = shrinks(site).find(|(it, _)| it == id)?;
    let result = shrink.result.as_ref()?;
    let after = load(&shrink.out, &result.fingerprint, site)?;
    Some(compare(&after, result.has_cause, Some(&shrink), site))
}

pub(super) fn shrinking_of_test(mut after: Cassette, cause: &str, site: &Site) -> Shrinking {
    let own = fingerprint(&after);
    let made_it = |it: &Shrink| it.result.as_ref().is_some_and(|it| it.fingerprint == own);
    let shrink = shrinks(site).map(|(_, it)| it).filter(made_it).max_by_key(|it| it.before.bytes);
    after.cause = Some(cause.to_owned());
    Scrubber::new(redactor(site)).cassette(&mut after);
    compare(&after, !cause.is_empty(), shrink.as_ref(), site)
}

fn compare(after: &Cassette, has_cause: bool, shrink: Option<&Shrink>, site: &Site) -> Shrinking {
    let cause = Cause::guess(after).filter(|_| has_cause);
    let readable = cause.as_ref().map(|it| it.readable(after));
    let before = shrink.and_then(|shrink| {
        let (cassette, kept) =
            (load(&shrink.file, &shrink.fingerprint, site)?, &shrink.result.as_ref()?.origins);
        let entry = cause.as_ref().and_then(|it| kept.get(it.entry).copied());
        Some(marked(&cassette, entry.zip(readable.as_deref()), |at| !kept.contains(&at)))
    });
    let cause = cause.map(|it| (it.entry, it.text()));
    let after = marked(after, cause.as_ref().map(|(entry, text)| (*entry, &**text)), |_| false);
    Shrinking { before, after, cause: readable }
}

/// The `cause` is an entry's place, and lines of its text.
fn marked(
    cassette: &Cassette,
    cause: Option<(usize, &str)>,
    is_dropped: impl Fn(usize) -> bool,
) -> MarkedCassette {
    let (mut entries, mut dropped) = (Vec::new(), 0);
    for (at, entry) in cassette.world.iter().enumerate() {
        let is_dropped = is_dropped(at);
        dropped += usize::from(is_dropped);
        if is_dropped && dropped > MOST_DROPPED {
            continue;
        }
        let lines = cause.filter(|(it, _)| *it == at).map(|(_, text)| text).unwrap_or_default();
        let mut fields = Vec::new();
        add_fields(&entry.response, String::new(), lines, &mut fields);
        let arguments = Value::from(entry.matcher.args.clone()).to_string();
        entries.push(MarkedEntry {
            number: at + 1,
            tool: entry.tool.clone(),
            arguments: shorten(&arguments, TEXT_BYTES).into_owned(),
            is_dropped,
            fields,
        });
    }
    let task = shorten(&cassette.task, TEXT_BYTES).into_owned();
    MarkedCassette { task, bytes: cassette.bytes(), length: cassette.world.len(), entries }
}

fn add_fields(value: &Value, pointer: String, cause: &str, fields: &mut Vec<Field>) {
    let mut below = |key: &dyn std::fmt::Display, value| {
        add_fields(value, format!("{pointer}/{key}"), cause, fields)
    };
    // Shrinking looks into a text that is JSON, and so the cause may lie in one.
    let embedded = value.as_str().and_then(|it| serde_json::from_str::<Value>(it).ok());
    let text = match embedded.as_ref().filter(|it| it.is_object() || it.is_array()).unwrap_or(value)
    {
        Value::Object(all) => return all.iter().for_each(|(key, value)| below(key, value)),
        Value::Array(all) => return all.iter().enumerate().for_each(|(at, it)| below(&at, it)),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let pieces = pieces(&text, cause);
    if fields.len() < MOST_FIELDS || pieces.iter().any(|it| it.is_marked) {
        fields.push(Field { pointer, pieces });
    }
}

fn pieces(mut text: &str, cause: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    for line in cause.lines().map(str::trim).filter(|it| !it.is_empty()) {
        if let Some((before, after)) = text.split_once(line) {
            append(&mut pieces, &shorten(before, TEXT_BYTES), false);
            append(&mut pieces, line, true);
            text = after;
        }
    }
    append(&mut pieces, &shorten(text, TEXT_BYTES), false);
    pieces
}
