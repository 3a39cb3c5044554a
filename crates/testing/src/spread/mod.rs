//! From a change to the units that it may reach.
//!
//! A changed body reaches those that entered it. Anything else, such as a constant, a type, a header or
//! an import, is followed by name to the functions that use it, by each language's own rules.

mod caches;
mod python;
mod rust;
mod script;
mod whole_files;

use std::rc::Rc;

use jackstay_chart::facts::Reference;
use jackstay_chart::{Binder, Binding, Cause, Chart, Def, Dialect, Grade};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::changes::{Change, What};
use crate::error::Result;
use crate::log::DOCTESTS;
use crate::outline::{Outline, Piece, Span};
use crate::present::Present;
use crate::record::{Part, Record, SHARED, Source, Unit, Units};
use crate::suites::Suite;

/// A walk that takes more steps than this hits everything.
const MOST_STEPS: usize = 50_000;

/// Why a unit is hit.
#[derive(Clone)]
pub(crate) struct Hit {
    pub reason: Rc<str>,
    /// The path and the name of the piece through which it is, if that is known.
    pub through: Option<Rc<(String, String)>>,
}

/// Which references of a name may mean something else now.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Seek {
    /// It has gone, so nothing shows which they were.
    All,
    /// All but those that are proven to lead to another file.
    Data,
    /// The same, less those that lead out of the repository.
    Code,
}

/// A reference, with the piece that it lies in.
struct Place<'a> {
    path: &'a str,
    outline: &'a Outline,
    piece: &'a Piece,
    span: &'a Span,
    /// None for a name in a string.
    reference: Option<&'a Reference>,
    at: u32,
}

enum Step {
    /// The piece with this path and name may mean something else, even if it is never entered.
    Reshape(String, String),
    /// `home` is the file of what has the name, and only the files below `within` are looked at.
    Seek { word: String, seek: Seek, home: String, within: String },
}

pub(crate) struct Spread<'a> {
    present: &'a Present<'a>,
    record: &'a Record,
    units: &'a [Unit],
    suite: &'a Suite,
    binder: Option<Binder<'a>>,
    reach: FxHashMap<Source, Rc<Vec<(Part, Units)>>>,
    /// In words, the change that is being spread.
    cause: Rc<str>,
    steps: Vec<Step>,
    done: FxHashSet<(String, String, String)>,
    /// The functions that have been hit, for [`caches`].
    touched: Vec<(String, String)>,
    /// The functions that [`caches`] is in the middle of judging.
    judged: Vec<Vec<Def>>,
    /// With this, the spreading ends as soon as that test is hit.
    pub goal: Option<u32>,
    pub hits: Vec<Option<Hit>>,
}

impl<'a> Spread<'a> {
    pub fn new(
        present: &'a Present<'a>,
        record: &'a Record,
        units: &'a [Unit],
        suite: &'a Suite,
    ) -> Self {
        let (reach, cause, steps, done, touched) = Default::default();
        Self {
            present,
            record,
            units,
            suite,
            binder: None,
            reach,
            cause,
            steps,
            done,
            touched,
            judged: Vec::new(),
            goal: None,
            hits: vec![None; units.len()],
        }
    }

    /// Forgets what has been hit, so that the next change is seen alone.
    pub fn clear(&mut self) {
        self.hits.fill(None);
        self.done.clear();
    }

    pub fn add(&mut self, change: &Change) -> Result<()> {
        if self.has_hit_everything() {
            return Ok(());
        }
        self.cause = change.to_string().into();
        let path = change.source.name();
        match (&change.what, self.suite.runner.dialect()) {
            (&What::Bytes { was_there, is_there, is_outlined }, _) => {
                self.bytes_changed(&change.source, [was_there, is_there], is_outlined)?
            }
            (_, Dialect::Python) => self.python_change(path, change)?,
            (_, Dialect::Rust) => self.rust_change(path, change)?,
            _ => self.script_change(path, change),
        }
        while let Some(step) = self.steps.pop().filter(|_| !self.has_hit_everything()) {
            if self.done.len() > MOST_STEPS {
                self.hit_everything("the walk from it is over budget");
            }
            match step {
                Step::Reshape(path, name) => self.take_reshaping(&path, &name)?,
                Step::Seek { word, seek, home, within } => {
                    self.take_seeking(&word, seek, &home, &within)?
                }
            }
        }
        self.steps.clear();
        self.follow_caches()
    }

    /// The first reason that the test with this number has.
    pub fn hit_on(&self, test: u32) -> Option<&Hit> {
        self.units[test as usize].with_shared(test).find_map(|it| self.hits.get(it)?.as_ref())
    }

    fn has_hit_everything(&self) -> bool {
        self.hits.first().is_none_or(Option::is_some)
            || self.goal.is_some_and(|it| self.hit_on(it).is_some())
    }

    fn hit_everything(&mut self, why: &str) {
        if let Some(hit) = self.hits.get_mut(SHARED as usize) {
            hit.get_or_insert(Hit {
                reason: format!("{}, and {why}", self.cause).into(),
                through: None,
            });
        }
    }

    fn chart(&self) -> Result<&'a Chart> {
        self.present.chart()
    }

    fn binder(&mut self) -> Result<&mut Binder<'a>> {
        let chart = self.chart()?;
        Ok(self.binder.get_or_insert_with(|| Binder::new(chart)))
    }

    fn outline(&self, path: &str) -> Option<Rc<Outline>> {
        self.present.outline(path, self.record)
    }

    fn reach(&mut self, source: &Source) -> Rc<Vec<(Part, Units)>> {
        let decode =
            || Rc::new(self.record.entry(source).map(|it| it.reach.get()).unwrap_or_default());
        self.reach.entry(source.clone()).or_insert_with(decode).clone()
    }

    fn has_part(&mut self, path: &str, part: &Part) -> bool {
        self.reach(&Source::file(path)).iter().any(|(it, _)| it == part)
    }

    /// The units that entered a piece.
    pub fn entering(&mut self, path: &str, name: &str) -> Vec<u32> {
        let reach = self.reach(&Source::file(path));
        let found = reach.iter().find(|(it, _)| matches!(it, Part::Piece(own) if own == name));
        found.map(|(_, units)| units.below(self.units.len()).collect()).unwrap_or_default()
    }

    fn hit(&mut self, source: &Source, is_hit: impl Fn(&Part) -> bool) {
        for (part, units) in self.reach(source).iter().filter(|(part, _)| is_hit(part)) {
            self.hit_units(source.name(), part, units.below(self.units.len()));
        }
    }

    fn hit_units(&mut self, path: &str, part: &Part, units: impl Iterator<Item = u32>) {
        let (how, through) = match part {
            Part::Piece(name) if !name.is_empty() => {
                (format!("entered `{name}`"), Some((path.to_owned(), name.clone())))
            }
            Part::ReadBy(path, name) => {
                ("read that".to_owned(), Some((path.clone(), name.clone())))
            }
            Part::Bytes => ("depends on that".to_owned(), None),
            _ => (format!("loaded `{path}`"), None),
        };
        let (own, through): (Rc<str>, _) =
            (format!("{}, and the test {how}", self.cause).into(), through.map(Rc::new));
        for unit in units.map(|it| it as usize) {
            self.hits[unit].get_or_insert_with(|| {
                let reason = match &self.units[unit] {
                    it if it.is_test => own.clone(),
                    it if it.name.is_empty() => {
                        format!("{}, and what all tests share {how}", self.cause).into()
                    }
                    it if it.name == DOCTESTS => {
                        format!("{}, and a doctest may use that", self.cause).into()
                    }
                    it => format!("{}, and its {} {how}", self.cause, it.name).into(),
                };
                Hit { reason, through: through.clone() }
            });
        }
    }

    fn hit_load(&mut self, path: &str) {
        self.hit(&Source::file(path), |it| matches!(it, Part::Load | Part::LateLoad));
    }

    fn hit_file(&mut self, path: &str) {
        self.hit(&Source::file(path), |_| true);
    }

    /// For a piece that will do something else if it is entered.
    fn touch(&mut self, path: &str, name: &str) {
        if self.is_new("touch", path, name) {
            self.hit(&Source::file(path), |it| matches!(it, Part::Piece(own) if own == name));
            self.touched.push((path.to_owned(), name.to_owned()));
        }
    }

    fn is_new(&mut self, step: &str, path: &str, name: &str) -> bool {
        self.done.insert((step.to_owned(), path.to_owned(), name.to_owned()))
    }

    fn reshape(&mut self, path: &str, piece: &Piece) {
        if self.is_new("reshape", path, &piece.name) {
            self.steps.push(Step::Reshape(path.to_owned(), piece.name.clone()));
        }
    }

    fn seek(&mut self, word: &str, seek: Seek, home: &str, within: &str) {
        if !word.is_empty() && self.is_new(&format!("seek {} {within}", seek as u8), home, word) {
            let [word, home, within] = [word, home, within].map(str::to_owned);
            self.steps.push(Step::Seek { word, seek, home, within });
        }
    }

    fn take_reshaping(&mut self, path: &str, name: &str) -> Result<()> {
        let Some(outline) = self.outline(path) else { return Ok(()) };
        match (outline.piece(name), self.suite.runner.dialect()) {
            (None, _) => Ok(()),
            (Some(piece), Dialect::Python) => self.python_reshaping(path, &outline, piece),
            (Some(piece), _) => self.rust_reshaping(path, &outline, piece),
        }
    }

    fn take_seeking(&mut self, word: &str, seek: Seek, home: &str, within: &str) -> Result<()> {
        let chart = self.chart()?;
        for file in chart.files_naming(word) {
            let (path, facts) = (chart.path(file), chart.facts(file));
            let id = facts
                .name_id(word)
                .filter(|_| self.record.key.covers(path) && path.starts_with(within));
            for reference in facts.references.iter().filter(|it| Some(it.name) == id) {
                let is_other = match self.binder()?.bind(file, reference) {
                    Binding::Local => true,
                    _ if seek == Seek::All => false,
                    Binding::Bound(edge) => {
                        edge.grade == Grade::Proven
                            && edge.targets().all(|it| chart.path(it.file) != home)
                    }
                    Binding::Declined(cause) => seek == Seek::Code && cause == Cause::External,
                };
                if !is_other {
                    self.seek(facts.text(reference.alias), seek, home, "");
                    self.found(path, reference.at, Some(reference))?;
                }
            }
        }
        if self.suite.runner.dialect() == Dialect::Python {
            self.seek_in_strings(word, within)?;
        }
        Ok(())
    }

    fn found(&mut self, path: &str, at: u32, reference: Option<&Reference>) -> Result<()> {
        let outline = self.outline(path);
        let Some((outline, (piece, span))) =
            outline.as_deref().and_then(|it| Some((it, it.piece_at(at)?)))
        else {
            self.hit_file(path);
            return Ok(());
        };
        let place = Place { path, outline, piece, span, reference, at };
        match self.suite.runner.dialect() {
            Dialect::Python => self.python_use(&place),
            _ => self.rust_use(&place),
        }
    }

    /// Every function of that name, since a new one may override it or a removed one may have.
    fn touch_namesakes(&mut self, word: &str) -> Result<()> {
        let chart = self.chart()?;
        for def in chart.definitions_named(word).into_iter().filter(|it| chart.is_member(*it)) {
            self.touch(chart.path(def.file), &chart.name_in_file(def));
        }
        Ok(())
    }

    /// The chart's definitions that make up a piece.
    fn defs_of(&self, path: &str, piece: &Piece) -> Result<Vec<Def>> {
        let chart = self.chart()?;
        let Some(file) = chart.file_at(path) else { return Ok(Vec::new()) };
        let own = chart.facts(file).ids().filter(|(_, it)| {
            piece.spans.iter().any(|span| span.bytes.end == it.end && span.hash == it.body_hash)
        });
        Ok(own.map(|(id, _)| Def { file, id }).collect())
    }

    /// Those in any of its spans.
    fn references_in(&self, path: &str, piece: &Piece) -> Result<Vec<&'a Reference>> {
        let chart = self.chart()?;
        let all = chart.file_at(path).into_iter().flat_map(|file| chart.facts(file).references);
        Ok(all.filter(|it| piece.spans.iter().any(|span| span.bytes.contains(&it.at))).collect())
    }
}
