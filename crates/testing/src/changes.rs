//! What differs between the tree that a record knows and the present one.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::files::{ABSENT, is_output};
use crate::outline::{Outline, Piece, Taken};
use crate::present::Present;
use crate::record::{ALL_VARIABLES, Record, Source, State};

pub(crate) struct Change {
    pub source: Source,
    pub what: What,
}

#[allow(clippy::large_enum_variant, reason = "most changes are of pieces")]
pub(crate) enum What {
    /// Every source that differs has one of these. If it is outlined, before or after, the rest say how.
    Bytes { was_there: bool, is_there: bool, is_outlined: bool },
    /// `old` is the outline that `was` is in.
    Piece { was: Option<Piece>, now: Option<Piece>, old: Rc<Outline> },
    /// Definitions or imports have changed places.
    Order,
    /// A Rust file's doc comments differ.
    Documentation,
    /// `is_kept` says that the other version of the file loads all that this does.
    Import { taken: Taken, is_added: bool, is_kept: bool },
}

/// The sources that differ from `states`, with how each was.
pub(crate) fn differing<'r>(
    states: impl Iterator<Item = (&'r Source, &'r State)>,
    present: &Present,
) -> Vec<(Source, State)> {
    let (mut found, mut listed) = (Vec::new(), present.files.listed.iter().peekable());
    let mut added = Vec::new();
    for (source, state) in states {
        let mut content = None;
        if let Source::File(path) = source {
            added.extend(std::iter::from_fn(|| listed.next_if(|(it, _)| it < path)));
            content = listed.next_if(|(it, _)| it == path).map(|(_, content)| *content);
        }
        if content.unwrap_or_else(|| present.files.content(source)) != state.content {
            found.push((source.clone(), state.clone()));
        }
    }
    let added = added.into_iter().chain(listed).filter(|(path, _)| !is_output(path));
    found.extend(added.map(|(path, _)| (Source::file(path), State::default())));
    found
}

pub(crate) fn changes(
    differing: &[(Source, State)],
    record: &Record,
    present: &Present,
) -> Result<Vec<Change>> {
    let is_covered =
        |source: &Source| matches!(source, Source::File(path) if record.key.covers(path));
    present
        .draw(differing.iter().filter(|(it, _)| is_covered(it)).map(|(it, _)| it.name()), record)?;
    let mut all = Vec::new();
    for (source, state) in differing {
        let (was_there, is_there) =
            (state.content != ABSENT, present.files.content(source) != ABSENT);
        let old = if was_there { state.outline.get().map(Rc::new) } else { Some(Rc::default()) };
        let new = if is_there && is_covered(source) {
            present.outline(source.name(), record)
        } else {
            Some(Rc::default())
        };
        let both = old.zip(new).filter(|_| is_covered(source));
        let bytes = What::Bytes { was_there, is_there, is_outlined: both.is_some() };
        let inside = both.map(|(old, new)| between(&old, &new)).unwrap_or_default();
        all.extend(
            inside.into_iter().chain([bytes]).map(|what| Change { source: source.clone(), what }),
        );
    }
    Ok(all)
}

pub(crate) fn between(old: &Rc<Outline>, new: &Outline) -> Vec<What> {
    let mut olds = FxHashMap::from_iter(old.pieces.iter().map(|it| (&it.name, it)));
    let mut all = Vec::new();
    for now in &new.pieces {
        let was = olds.remove(&now.name);
        let differs =
            |was: &Piece| (was.head, was.body, was.form) != (now.head, now.body, now.form);
        // The coming or going of an inner function is a change to the one that it lies in.
        if was.map_or(!now.is_inner, differs) {
            all.push(What::Piece { was: was.cloned(), now: Some(now.clone()), old: old.clone() });
        }
    }
    let gone = old.pieces.iter().filter(|it| olds.contains_key(&it.name) && !it.is_inner);
    all.extend((old.documentation != new.documentation).then_some(What::Documentation));
    all.extend(gone.map(|was| What::Piece { was: Some(was.clone()), now: None, old: old.clone() }));
    let [was, now] = [(&**old, new), (new, &**old)].map(|(ours, theirs)| {
        let known = rustc_hash::FxHashSet::from_iter(&theirs.order);
        Vec::from_iter(ours.order.iter().filter(|it| known.contains(it)))
    });
    all.extend((was != now).then_some(What::Order));
    for (ours, theirs, is_added) in [(&**old, new, false), (new, &**old, true)] {
        let is_in_both = |it: &Taken| {
            theirs.imports.iter().any(|one| (&one.name, one.source) == (&it.name, it.source))
        };
        for taken in ours.imports.iter().filter(|it| !is_in_both(it)) {
            let is_kept = taken
                .loads
                .iter()
                .all(|path| theirs.imports.iter().any(|it| it.loads.contains(path)));
            all.push(What::Import { taken: taken.clone(), is_added, is_kept });
        }
    }
    all
}

impl Change {
    pub fn piece(&self) -> Option<&Piece> {
        let What::Piece { was, now, .. } = &self.what else { return None };
        now.as_ref().or(was.as_ref())
    }

    /// Whether it is in a function's body, and so matters only if that is entered.
    pub fn is_in_a_body(&self) -> bool {
        matches!(&self.what, What::Piece { was: Some(was), now: Some(now), .. }
            if now.is_callable() && (was.head, was.form) == (now.head, now.form))
    }

    /// Such as `Cart.total`, or else the file's path.
    pub fn subject(&self) -> String {
        match (&self.what, self.piece().filter(|it| !it.name.is_empty())) {
            (What::Import { taken, .. }, _) => format!("import {}", taken.name),
            (What::Order, _) => "the order of the code".to_owned(),
            (What::Documentation, _) => "a doc comment".to_owned(),
            (_, Some(piece)) => piece.name.clone(),
            _ => self.source.name().to_owned(),
        }
    }

    pub fn verb(&self) -> &'static str {
        match &self.what {
            What::Bytes { was_there: false, .. }
            | What::Piece { was: None, .. }
            | What::Import { is_added: true, .. } => "was added",
            What::Bytes { is_there: false, .. }
            | What::Piece { now: None, .. }
            | What::Import { .. } => "was removed",
            _ => "changed",
        }
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (subject, path, verb) = (self.subject(), self.source.name(), self.verb());
        match &self.source {
            Source::Variable(_) if path == ALL_VARIABLES => {
                write!(formatter, "some variable changed")
            }
            Source::Variable(_) => write!(formatter, "the variable `{path}` {verb}"),
            Source::Folder(_) => write!(formatter, "the names in `{path}` changed"),
            _ if matches!(self.what, What::Documentation | What::Order) => {
                write!(formatter, "{subject} in {path} changed")
            }
            Source::File(_) if subject == path => write!(formatter, "`{path}` {verb}"),
            Source::File(_) => write!(formatter, "`{subject}` in {path} {verb}"),
        }
    }
}
