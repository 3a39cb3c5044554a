//! Seeded changes to a cassette and its cause.

use std::fmt;

use fastrand::Rng;
use serde_json::Value;

use super::wording::{ENCODINGS, REWORDINGS, Rewrite};
use crate::{Cassette, Reply};

/// One text in a cassette's responses.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Place {
    entry: usize,
    pointer: String,
}

#[derive(Clone, Copy)]
pub(super) enum Position {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Error,
    Empty,
    Cut,
}

#[derive(Clone)]
pub(super) enum Mutation {
    Reword(Rewrite),
    Encode(Rewrite),
    Move(Place, Position),
    Break(usize, Fault),
}

/// A cassette, and the text in it that the mutations work on.
pub(super) struct Subject<'a> {
    cassette: &'a Cassette,
    cause: &'a str,
    /// Where the cause is. None if it is not there, which leaves only the tools' faults.
    pub home: Option<Place>,
    places: Vec<Place>,
}

/// Shows `visit` each text, those within a text that is JSON included.
fn each_text(value: &mut Value, pointer: &str, visit: &mut dyn FnMut(&str, &mut String)) {
    match value {
        Value::String(text) => match serde_json::from_str(text) {
            Ok(inner @ (Value::Object(_) | Value::Array(_))) => {
                let mut changed = inner.clone();
                each_text(&mut changed, pointer, visit);
                if changed != inner {
                    *text = changed.to_string();
                }
            }
            _ => visit(pointer, text),
        },
        Value::Array(items) => (0..)
            .zip(items)
            .for_each(|(at, item): (usize, _)| each_text(item, &format!("{pointer}/{at}"), visit)),
        Value::Object(fields) => fields
            .iter_mut()
            .for_each(|(key, it)| each_text(it, &format!("{pointer}/{key}"), visit)),
        _ => {}
    }
}

impl Place {
    fn edit(&self, cassette: &mut Cassette, change: impl Fn(&str) -> String) {
        each_text(&mut cassette.world[self.entry].response, "", &mut |pointer, text| {
            if pointer == self.pointer {
                *text = change(text);
            }
        });
    }
}

impl<'a> Subject<'a> {
    /// The cassette with `whole` in place of the cause, if shrinking has cut that down from it. A few
    /// letters could not be reworded.
    pub fn filled_out(&self, whole: &str) -> Option<Cassette> {
        let mut letters = whole.chars();
        let is_cut =
            self.cause != whole && self.cause.chars().all(|own| letters.any(|it| it == own));
        let (home, mut cassette) = (self.home.as_ref().filter(|_| is_cut)?, self.cassette.clone());
        home.edit(&mut cassette, |text| text.replacen(self.cause, whole, 1));
        Subject::new(&cassette, whole).home.is_some().then_some(cassette)
    }

    pub fn new(cassette: &'a Cassette, cause: &'a str) -> Self {
        let (mut home, mut places) = (None, Vec::new());
        for (entry, it) in cassette.world.iter().enumerate() {
            each_text(&mut it.response.clone(), "", &mut |pointer, text| {
                let place = Place { entry, pointer: pointer.to_owned() };
                if !cause.trim().is_empty() && cause.lines().all(|line| text.contains(line)) {
                    home.get_or_insert_with(|| place.clone());
                }
                places.push(place);
            });
        }
        Self { cassette, cause, home, places }
    }

    /// Every single mutation, shuffled, with the kinds taking turns so that a short list has each.
    pub fn mutations(&self, rng: &mut Rng) -> Vec<Mutation> {
        let faults = (0..self.cassette.world.len()).flat_map(|entry| {
            [Fault::Error, Fault::Empty, Fault::Cut].map(|it| Mutation::Break(entry, it))
        });
        let moves = self.places.iter().flat_map(|place| {
            [Position::Start, Position::Middle, Position::End]
                .map(|it| Mutation::Move(place.clone(), it))
        });
        let mut kinds: Vec<Vec<_>> = vec![faults.collect()];
        if self.home.is_some() {
            kinds.push(REWORDINGS.iter().copied().map(Mutation::Reword).collect());
            kinds.push(ENCODINGS.iter().copied().map(Mutation::Encode).collect());
            kinds.push(moves.collect());
        }
        kinds.iter_mut().for_each(|kind| rng.shuffle(kind));
        let longest = kinds.iter().map(Vec::len).max().unwrap_or_default();
        (0..longest).flat_map(|at| kinds.iter().filter_map(move |it| it.get(at))).cloned().collect()
    }

    pub fn apply(&self, mutations: &[&Mutation]) -> Cassette {
        let (mut cassette, mut text, mut target) =
            (self.cassette.clone(), self.cause.to_owned(), None);
        for mutation in mutations {
            match mutation {
                Mutation::Reword((_, change)) | Mutation::Encode((_, change)) => {
                    text = change(&text)
                }
                Mutation::Move(place, position) => target = Some((place, *position)),
                Mutation::Break(..) => {}
            }
        }
        if let Some(home) = self.home.as_ref().filter(|_| text != self.cause || target.is_some()) {
            home.edit(&mut cassette, |old| self.replace_cause(old, target.map_or(&text, |_| "")));
        }
        if let Some((place, position)) = target {
            place.edit(&mut cassette, |old| position.insert(&text, old));
        }
        for mutation in mutations {
            if let Mutation::Break(entry, fault) = mutation {
                let entry = &mut cassette.world[*entry];
                Reply { response: entry.response, error: entry.error } = fault.spoil(entry.reply());
            }
        }
        cassette
    }

    /// The lines of a cause need not be neighbours. `new` goes where the first one was.
    fn replace_cause(&self, old: &str, new: &str) -> String {
        let mut lines = self.cause.lines().filter(|line| !line.is_empty());
        let Some((before, after)) = lines.next().and_then(|first| old.split_once(first)) else {
            return old.to_owned();
        };
        let after = lines.fold(after.to_owned(), |rest, line| rest.replacen(line, "", 1));
        format!("{before}{new}{after}")
    }
}

impl Position {
    fn insert(self, text: &str, old: &str) -> String {
        let half = old.floor_char_boundary(old.len() / 2);
        let (before, after) = old.split_at(match self {
            Self::Start => 0,
            Self::Middle => old[..half].rfind('\n').or(old[..half].rfind(' ')).unwrap_or(old.len()),
            Self::End => old.len(),
        });
        let parts = [before, text, after].into_iter().filter(|part| !part.is_empty());
        parts.collect::<Vec<_>>().join("\n")
    }
}

impl Fault {
    fn spoil(self, mut reply: Reply) -> Reply {
        match (self, &mut reply.response) {
            (Self::Error, _) => return Reply::failure("the tool is not available just now"),
            (Self::Empty, Value::Object(fields)) => fields.clear(),
            (Self::Empty, Value::Array(items)) => items.clear(),
            (Self::Empty, other) => *other = "".into(),
            (Self::Cut, response) => each_text(response, "", &mut |_, text| {
                text.truncate(text.floor_char_boundary(text.len() / 2))
            }),
        }
        reply
    }
}

impl Mutation {
    pub fn is_about_wording(&self) -> bool {
        matches!(self, Self::Reword(_) | Self::Encode(_))
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reword((name, _)) => write!(formatter, "reworded: {name}"),
            Self::Encode((name, _)) => write!(formatter, "encoded: {name}"),
            Self::Move(Place { entry, pointer }, position) => {
                let position = ["start", "middle", "end"][*position as usize];
                let place = format!("entry {} {pointer}", entry + 1);
                write!(formatter, "moved to the {position} of {}", place.trim_end())
            }
            Self::Break(entry, fault) => {
                let fault = ["fails", "is empty", "is cut short"][*fault as usize];
                write!(formatter, "entry {} {fault}", entry + 1)
            }
        }
    }
}
