//! From the tracers' lines to traces.

use indexmap::IndexMap;
use jackstay_chart::Dialect;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::log::{At, Line, Read};
use crate::outline::{Form, Outline, Piece};
use crate::present::Present;
use crate::record::{Part, Record, Source};
use crate::text::file_name;
use crate::traces::{Trace, Traces};

/// All that one run showed.
#[derive(Default)]
pub(crate) struct Seen {
    /// By whether it is a test, and its name.
    pub scopes: IndexMap<(bool, String), Scope>,
    pub listed: FxHashSet<String>,
    pub wrote: FxHashSet<String>,
    pub trouble: Option<String>,
}

#[derive(Default)]
pub(crate) struct Scope {
    trace: Trace,
    children: i32,
    has_entered: bool,
    /// How often it ran, and how often it failed.
    runs: i32,
    failures: i32,
}

struct Reader<'a> {
    present: &'a Present<'a>,
    record: &'a Record,
    traces: &'a mut Traces,
    /// The subjects of each place that has been met.
    known: FxHashMap<(String, At), std::rc::Rc<[u32]>>,
}

impl Seen {
    /// It adds subjects to `traces`, and no units.
    pub fn of(
        logs: Vec<Vec<Line>>,
        traces: &mut Traces,
        record: &Record,
        present: &Present,
    ) -> Self {
        let (mut seen, mut reader) =
            (Self::default(), Reader { present, record, traces, known: Default::default() });
        seen.wrote
            .extend(logs.iter().flatten().flat_map(|it| &it.wrote).map(|it| present.relative(it)));
        seen.scopes.insert((false, String::new()), Scope::default());
        for lines in logs {
            let (mut places, mut subjects) = (Vec::new(), Vec::new());
            for mut line in lines {
                places
                    .extend(line.places.drain(..).map(|(path, at)| (present.relative(&path), at)));
                subjects.resize(places.len(), None);
                reader.watch(line.watched.iter().filter_map(|it| places.get(*it as usize)));
                let key = (line.test().is_some(), line.test().unwrap_or(&line.scope).to_owned());
                let scope = seen.scopes.entry(key).or_default();
                for at in line.entered.iter().map(|it| *it as usize).filter(|it| *it < places.len())
                {
                    scope.trace.subjects.extend(
                        subjects[at].get_or_insert_with(|| reader.subjects_at(&places[at])).iter(),
                    );
                }
                for (kind, name, by) in &line.reads {
                    let by = by.and_then(|it| places.get(it as usize));
                    scope.trace.subjects.extend(reader.read(*kind, name, by, &seen.wrote));
                }
                let late = line.late.iter().map(|it| Source::File(present.relative(it)));
                scope
                    .trace
                    .subjects
                    .extend(late.map(|it| reader.traces.subject(it, Part::LateLoad)));
                seen.listed.extend(line.listed.drain(..));
                seen.trouble = seen.trouble.or(line.trouble.take());
                scope.take(line, present);
            }
        }
        let mut blind = FxHashMap::default();
        for (_, scope) in &mut seen.scopes {
            reader.finish(scope, &mut blind);
        }
        seen
    }

    pub fn verdicts(&self) -> impl Iterator<Item = (&str, bool, u32)> {
        self.scopes
            .iter()
            .filter_map(|((_, name), it)| Some((name.as_str(), it.passed()?, it.trace.unit.count)))
    }

    /// Puts what the tests that ran have shown in place of their older traces.
    pub fn apply(&mut self, traces: &mut Traces, started: u64) {
        let ran = FxHashSet::from_iter(self.verdicts().map(|(name, ..)| name.to_owned()));
        let rested =
            traces.all.values().filter(|it| it.unit.is_test && !ran.contains(&it.unit.name));
        let mut relied_on = FxHashSet::default();
        rested.for_each(|it| relied_on.extend(it.shares.iter().cloned().chain([String::new()])));
        let generation = traces.generation;
        for ((is_test, name), scope) in
            self.scopes.iter_mut().filter(|((is_test, _), it)| !is_test || it.passed().is_some())
        {
            let (old, mut new) = (traces.trace(*is_test, name), std::mem::take(&mut scope.trace));
            scope.trace.unit.count = new.unit.count;
            // A test that fails stops early, and its suspects lie in what it used to reach.
            let has_failed = scope.passed() == Some(false);
            if has_failed || !is_test && relied_on.contains(name) {
                new.subjects.append(&mut old.subjects);
                new.unit.blind = new.unit.blind.or(old.unit.blind.take());
                new.unit.uses_network |= old.unit.uses_network;
            }
            (new.unit.name, new.unit.is_test, new.unit.has_failed) =
                (name.clone(), *is_test, has_failed);
            new.unit.last_green = if has_failed { old.unit.last_green } else { Some(generation) };
            new.unit.passed_at = if has_failed { old.unit.passed_at } else { started };
            *old = new;
        }
    }
}

impl Scope {
    fn passed(&self) -> Option<bool> {
        (self.runs > 0).then_some(self.failures <= 0)
    }

    fn take(&mut self, line: Line, present: &Present) {
        let unit = &mut self.trace.unit;
        self.children += line.children;
        self.has_entered |= !line.entered.is_empty();
        if let Some(passed) = line.passed {
            (self.runs, self.failures) = (self.runs + 1, self.failures + i32::from(!passed));
            unit.count = line.count.map_or(1, |it| it + unit.count);
        }
        self.failures -= i32::from(line.is_retried);
        unit.uses_network |= line.network;
        unit.blind = unit.blind.take().or(line.blind);
        if let Some(file) = line.file {
            unit.file = present.relative(&file);
        }
        self.trace.shares.extend(line.shares);
    }
}

/// The functions that V8 may know by `word`, in their order. Each comes once for each body that it has.
fn named<'o>(outline: &'o Outline, word: &str) -> Vec<&'o Piece> {
    // A compiler may put a mark before a class's name.
    let is_class =
        |class: &Piece| class.word == word || word.strip_prefix('_') == Some(&class.word);
    let is_it = |it: &&Piece| match it.word.as_str() {
        "constructor" => outline.parent(it).is_some_and(is_class),
        own => own == word,
    };
    let pieces = outline.pieces.iter().filter(|it| it.form == Form::Function).filter(is_it);
    let spans = pieces.flat_map(|piece| piece.spans.iter().map(move |span| (span, piece)));
    let mut bodies = Vec::from_iter(spans.filter(|(it, _)| it.body_at + 1 < it.bytes.end));
    bodies.sort_by_key(|(it, _)| it.body_at);
    bodies.into_iter().map(|(_, piece)| piece).collect()
}

impl Reader<'_> {
    fn outline(&self, path: &str) -> Option<std::rc::Rc<Outline>> {
        self.record.key.covers(path).then(|| self.present.outline(path, self.record))?
    }

    fn subjects_at(&mut self, place: &(String, At)) -> std::rc::Rc<[u32]> {
        if let Some(known) = self.known.get(place) {
            return known.clone();
        }
        let ((path, at), outline) = (place, self.outline(&place.0));
        let entered = |pieces: Vec<&Piece>| {
            Vec::from_iter(pieces.iter().map(|it| Part::Piece(it.name.clone())))
        };
        let parts = match (at, outline.as_deref()) {
            (_, None) => vec![Part::Bytes],
            (At::Line(0), _) => vec![Part::Load],
            (At::Line(..0), _) => vec![Part::Load, Part::Piece(String::new())],
            (At::Line(line), Some(outline)) => entered(outline.pieces_on(*line as u32)),
            (At::Name(word, at, count), Some(outline)) => {
                let all = named(outline, word);
                // A compiler may move a function, and keeps the order of classes.
                let is_in_order = all.len() == *count
                    && all.iter().all(|it| outline.parent(it).is_some())
                    && all.is_sorted_by(|a, b| a.parent < b.parent);
                entered(if is_in_order { Vec::from_iter(all.get(*at).copied()) } else { all })
            }
        };
        let subjects =
            parts.into_iter().map(|part| self.traces.subject(Source::file(path), part)).collect();
        self.known.entry(place.clone()).or_insert(subjects).clone()
    }

    fn watch<'p>(&mut self, places: impl Iterator<Item = &'p (String, At)>) {
        for (path, at) in places {
            let Some(outline) = self.outline(path) else { continue };
            let pieces = match at {
                At::Line(0) => {
                    self.traces.subject(Source::file(path), Part::Load);
                    continue;
                }
                At::Line(line) => outline.pieces_on(*line as u32),
                // If a compiler took the name from one of them, it is not known which.
                At::Name(word, 0, count) => Some(named(&outline, word))
                    .filter(|all| all.len() <= *count)
                    .unwrap_or_default(),
                At::Name(..) => continue,
            };
            pieces.iter().for_each(|it| {
                _ = self.traces.subject(Source::file(path), Part::Watched(it.name.clone()))
            });
        }
    }

    fn read(
        &mut self,
        kind: Read,
        name: &str,
        by: Option<&(String, At)>,
        wrote: &FxHashSet<String>,
    ) -> Option<u32> {
        let source = match kind {
            Read::Variable => Source::Variable(name.to_owned()),
            Read::Folder => Source::Folder(self.present.relative(name)),
            // What the tests make for themselves is no input.
            Read::File => Source::File(Some(self.present.relative(name)).filter(|it| {
                !wrote.contains(it) || self.present.files.listed_content(it).is_some()
            })?),
        };
        let reader = by.and_then(|(path, at)| {
            let (outline, At::Line(line)) = (self.outline(path)?, at) else { return None };
            Some(Part::ReadBy(path.clone(), outline.pieces_on(*line as u32).first()?.name.clone()))
        });
        Some(self.traces.subject(source, reader.unwrap_or(Part::Bytes)))
    }

    /// What follows from a subject's text: variables, whether it is blind, and whether it is a test's own.
    fn signs_of(&mut self, subject: u32) -> Signs {
        let (source, part) = self.traces.subjects[subject as usize].clone();
        let Some(outline) =
            self.outline(source.name()).filter(|_| matches!(source, Source::File(_)))
        else {
            return Signs::default();
        };
        let is_script = Dialect::of(source.name().as_bytes()).is_some_and(Dialect::is_script);
        let pieces = match &part {
            Part::Load if is_script => Vec::from_iter(&outline.pieces),
            Part::Piece(name) if !is_script => Vec::from_iter(outline.piece(name)),
            _ => Vec::new(),
        };
        let variables = pieces.iter().flat_map(|it| &it.variables);
        let test = pieces.first().filter(|it| it.form == Form::Test || is_script);
        Signs {
            variables: variables
                .map(|it| self.traces.subject(Source::Variable(it.clone()), Part::Bytes))
                .collect(),
            blind: pieces.iter().find(|it| it.is_blind).map(|_| {
                format!("`{}` takes in code that is not traced", file_name(source.name()))
            }),
            test: test.and_then(|it| {
                Some((source.name().to_owned(), it.word.clone(), it.spans.last()?.hash))
            }),
        }
    }

    fn finish(&mut self, scope: &mut Scope, signs: &mut FxHashMap<u32, Signs>) {
        let passed = scope.passed();
        let Trace { unit, subjects, .. } = &mut scope.trace;
        subjects.sort_unstable();
        subjects.dedup();
        for subject in subjects.clone() {
            let it = signs.entry(subject).or_insert_with(|| self.signs_of(subject));
            subjects.extend(&it.variables);
            unit.blind = unit.blind.take().or_else(|| it.blind.clone());
            if let Some((path, word, hash)) =
                it.test.as_ref().filter(|(path, ..)| unit.file.is_empty() || unit.file == *path)
            {
                (unit.file, unit.own) = (path.clone(), Some((word.clone(), *hash)));
            }
        }
        let lost = match passed {
            _ if scope.children > 0 => Some("it starts a program that is not traced"),
            Some(_) if !scope.has_entered => Some("its profile is empty or lost"),
            _ => None,
        };
        unit.blind = unit.blind.take().or(lost.map(str::to_owned));
    }
}

#[derive(Default)]
struct Signs {
    variables: Vec<u32>,
    blind: Option<String>,
    test: Option<(String, String, u64)>,
}
